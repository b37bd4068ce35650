use shapebound::{ErrorKind, prelude::*};

struct Rows;

#[test]
fn a_large_fixed_shape_needs_no_large_stack() {
    let body = || {
        let a = Tensor::<f32, shape![4096, 4096]>::ones();
        let column_sums = (a.t() + &a).sum::<0>();
        (column_sums.max_all(), column_sums.min_all())
    };
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(body).unwrap();
    assert_eq!(thread.join().unwrap(), (8192.0, 8192.0));
}

#[test]
fn shapes_that_are_too_large_are_errors() {
    assert_eq!(DynTensor::<u8>::zeros(&[usize::MAX, 2]).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(DynTensor::<u8>::zeros(&[0, usize::MAX, 2]).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(DynTensor::<f64>::zeros(&[isize::MAX as usize]).unwrap_err().kind(), ErrorKind::OutOfMemory);
    let error = Tensor::try_full_in((Dyn::<Rows>::new(1 << 50), Fixed::<2>), 0f32).unwrap_err();
    assert_eq!(error.to_string(), "full: cannot allocate 9007199254740992 bytes for shape [1125899906842624, 2]");

    let one = DynTensor::<f32>::ones(&[1]).unwrap();
    let (column, row) = (one.broadcast_to(&[1 << 40, 1]).unwrap(), one.broadcast_to(&[1 << 40]).unwrap());
    assert_eq!(column.try_add(&row).unwrap_err().kind(), ErrorKind::Shape);
}

#[test]
fn checks_read_a_broadcast_axis_once() {
    const LONG: usize = 1 << 55;
    let (good, bad) = (tensor![[[1i64]], [[2]]].into_dyn(), tensor![[[1i64, 1]], [[1, 0]]].into_dyn());
    let (good, bad) = (good.broadcast_to(&[2, LONG, 2]).unwrap(), bad.broadcast_to(&[2, LONG, 2]).unwrap());
    assert_eq!(good.try_div(&good).unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert!(good.try_div(&bad).unwrap_err().to_string().ends_with(&format!("position {}", 2 * LONG + 1)));

    let no_columns = DynTensor::<f32>::zeros(&[3, 0]).unwrap();
    assert_eq!(no_columns.embedding(&good).unwrap().dims(), [2, LONG, 2, 0]);
    let error = good.one_hot::<u8>(2).unwrap_err().to_string();
    assert!(error.contains(&format!("index 2 is outside the 2 classes (at flat position {}", 2 * LONG)), "{error}");
}

#[test]
fn a_broadcast_view_may_be_larger_than_memory() {
    let two = DynTensor::full(&[1], 2f32).unwrap();
    let signal = two.broadcast_to(&[1, 1, 1 << 62]).unwrap();
    let sparse = shapebound::ConvOptions::new().stride([1 << 61]);
    assert_eq!(signal.conv1d(tensor![[[1.0, 2.0]]], sparse).unwrap().to_vec(), [6.0, 6.0]);

    let lane = two.broadcast_to(&[1 << 58]).unwrap();
    assert_eq!(crate::panic_text(|| lane.topk(0, 1)), "cannot allocate a working copy of 288230376151711744 elements");
}

#[test]
#[ignore = "needs 5 GB: cargo test --release --test core -- --ignored"]
fn more_than_four_billion_elements() {
    const ROW: usize = (1 << 31) + 5;
    let mut x = Tensor::<u8, shape![2, ROW]>::ones();
    x[[1, ROW - 2]] = 9;
    assert_eq!(x.sum_all(), (2 * ROW + 8) as u8);
    assert_eq!(x.sum::<1>(), tensor![ROW as u8, (ROW + 8) as u8]);
    assert_eq!(x.argmax_all(), 2 * ROW - 2);
    assert_eq!(x.t().argmax_all(), 2 * (ROW - 2) + 1);
    assert_eq!(x.argmax::<1>(), tensor![0, ROW - 2]);
    assert_eq!(x.take(tensor![2 * ROW - 2, 0]).unwrap(), tensor![9, 1]);
    let flat = x.reshape_as::<shape![2 * ROW]>();
    assert_eq!((flat[[2 * ROW - 2]], flat.flip::<0>()[[1]], flat.iter().nth(2 * ROW - 2)), (9, 9, Some(&9)));
}
