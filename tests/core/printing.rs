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

#[test]
fn long_rows_wrap() {
    let row = Tensor::<_, shape![2, 30]>::from_fn(|[i, j]| 10 + i + j).to_string();
    assert_eq!(row.lines().map(str::len).collect::<Vec<_>>(), [73, 20, 73, 21]);
}

#[test]
fn any_rank_prints_on_a_small_stack() {
    let print = || {
        let mut dims = vec![1; 200_000];
        (dims[7], dims[100_000]) = (2, 2);
        let deep = DynTensor::from_vec(vec![1, 2, 3, 4], &dims).unwrap();
        [format!("{deep:?}"), format!("{deep:#}"), DynTensor::full(&[1; 64], 7).unwrap().to_string()]
    };
    let [debug, whole, nested] = std::thread::Builder::new().stack_size(64 << 10).spawn(print).unwrap().join().unwrap();
    assert_eq!(debug, "[[1 2]\n [3 4]], shape of 200000 axes that starts [1, 1, 1, 1, 1, 1]");
    assert_eq!(whole, "[[1 2]\n [3 4]]");
    assert_eq!(nested, format!("{}7{}", "[".repeat(64), "]".repeat(64)));
}

#[test]
fn many_axes_and_huge_broadcasts_show_a_bounded_part() {
    let seven = tensor![7].into_dyn();
    for (dims, shown) in [(&[2; 60][..], 8192), (&[7; 20], 8192), (&[9; 5], 7776), (&[1 << 60], 6)] {
        let text = seven.broadcast_to(dims).unwrap().to_string();
        assert_eq!(text.matches('7').count(), shown);
        assert!(text.contains("...") && text.matches('[').count() == text.matches(']').count());
    }
    assert_eq!(format!("{:#}", seven.broadcast_to(&[1 << 60]).unwrap()), "[7 7 7 ... 7 7 7]");
    assert_eq!(format!("{:#}", seven.broadcast_to(&[2000]).unwrap()).matches('7').count(), 2000);
}

#[test]
fn an_error_about_huge_shapes_is_short_and_keeps_its_words() {
    let deep = DynTensor::<u8>::zeros(&vec![1; 100_000]).unwrap();
    let text = deep.permute(&(0..2000).collect::<Vec<_>>()).unwrap_err().to_string();
    assert!(text.len() < 400, "{text:.1000}");
    for part in ["the axes [0, 1, 2, ", ", ... 19", ", 1999] must name each axis of shape [1, 1, ", ", 1] once"] {
        assert!(text.contains(part), "{text}");
    }
}
