use shapebound::prelude::*;

#[test]
fn small_tensors_print_whole() {
    let cube = Tensor::<_, shape![2, 2, 2]>::from_fn(|[i, j, k]| 10 * i + 2 * j + k);
    assert_eq!(cube.to_string(), "[[[ 0  1]\n  [ 2  3]]\n\n [[10 11]\n  [12 13]]]");
    assert_eq!(tensor![1.0, 1e-30, f32::NAN].to_string(), "[  1.0 1e-30   NaN]");
    assert_eq!(format!("{:5.2}", tensor![0.5f64]), "[ 0.50]");
    assert_eq!(format!("{:?}", tensor!["a", "b"].into_dyn()), r#"["a" "b"], shape [2]"#);
    assert_eq!(format!("{:?}", Tensor::<u8, shape![0, 3]>::zeros()), "[], shape [0, 3]");
    assert_eq!(tensor![3, 4].sum::<0>().to_string(), "7");
}

#[test]
fn large_tensors_are_elided() {
    let large = Tensor::<_, shape![7, 200]>::from_fn(|[row, _]| row);
    let rows = [0, 1, 2, 4, 5, 6].map(|n| format!("[{n} {n} {n} ... {n} {n} {n}]"));
    assert_eq!(large.to_string(), format!("[{}\n ...\n {}]", rows[..3].join("\n "), rows[3..].join("\n ")));
    let whole = format!("{large:#}");
    assert_eq!(whole.chars().filter(char::is_ascii_digit).count(), 1400);
    assert!(whole.lines().all(|line| line.len() <= 76));
}

#[test]
fn elements_may_be_wider_than_a_format_can_pad() {
    let long = "x".repeat(70_000);
    assert!(tensor!["y", &long].to_string() == format!("[{}y\n {long}]", " ".repeat(69_999)));
}
