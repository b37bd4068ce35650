//! Bad input, and values at the ends of their range.

use shapebound::ErrorKind::{Argument, Empty, Index, OutOfMemory, Shape};
use shapebound::{Interpolation, Padding, Rotary, RotaryPairs::Halves, prelude::*};

use crate::refused;

#[test]
fn rotary_refuses_bad_tables_and_positions() {
    let new = |width, base, positions| Rotary::<f32, _>::new(Dyn::<()>::new(width), Halves, base, positions);
    refused(new(3, 1e4, 8), Shape, "a head of 3");
    [0.0, -1.0, f64::NAN, f64::INFINITY].into_iter().for_each(|base| refused(new(4, base, 8), Argument, "the base"));
    refused(new(4, 1e4, usize::MAX), Shape, "multiply to more");
    refused(new(4, 1e4, usize::MAX / 16), OutOfMemory, "Rotary::new");
    refused(Rotary::<f32, _>::from_frequencies(Fixed::<3>, Halves, &[1.0; 2], 8), Shape, "only 3");
    refused(Rotary::<f32, _>::from_frequencies(Fixed::<2>, Halves, &[f64::NAN], 8), Argument, "not finite");

    let (table, x) = (new(4, 1e4, 8).unwrap(), DynTensor::ones(&[2, 4]).unwrap());
    refused(x.rotary(&table, 7), Index, "positions 7..9 are outside the table, which has 8");
    refused(x.rotary(&table, usize::MAX), Index, "outside the table");
    refused(x.t().unwrap().rotary(&table, 0), Shape, "a head of 4");
}

#[test]
fn tokens_turned_one_at_a_time_have_the_same_bits() {
    let table = Rotary::new(Fixed::<8>, Halves, 1e4, 5).unwrap();
    let x = Tensor::<f32, shape![5, 8]>::from_fn(|[position, element]| (position * element) as f32 / 7.0).into_dyn();
    let whole = x.rotary(&table, 0).unwrap();
    for at in 0..5 {
        assert_eq!(x.narrow(0, at, 1).unwrap().rotary(&table, at).unwrap(), whole.narrow(0, at, 1).unwrap());
    }
}

#[test]
fn a_failed_index_add_changes_nothing() {
    let mut x = tensor![[1u8, 2], [3, 4]];
    refused(x.index_add_assign::<0>(tensor![0, 2], 1), Index, "index 2 is outside axis 0");
    refused(x.index_add_assign::<0>(tensor![0, -1], 1), Index, "index -1");
    refused(x.view_mut().into_dyn().index_add_assign(0, tensor![[0]], 1), Shape, "must be a vector");
    let (index, source) = (Tensor::<u8, shape![dyn ()]>::zeros_with([2]), Tensor::<u8, shape![dyn ()]>::ones_with([1]));
    refused(x.index_add_assign::<1>(&index, &source), Shape, "one `Dyn` name");
    assert_eq!(x, tensor![[1, 2], [3, 4]]);
    assert_eq!(x.index_add::<0>(&index, 200).unwrap(), tensor![[145, 146], [3, 4]]);
}

#[test]
fn lengths_that_overflow_are_errors() {
    let x = DynTensor::<u8>::ones(&[1, 1]).unwrap();
    refused(x.pad_axes(&[[usize::MAX, 1]], Padding::Edge), Shape, "overflow");
    refused(x.pad_axes(&[[usize::MAX / 4, 0]; 2], Padding::Wrap), Shape, "multiply to more");
    refused(x.pad_axes(&[[0, 0]; 3], Padding::Wrap), Shape, "more axes");
    refused(x.interpolate(&[usize::MAX, 2], Interpolation::Nearest), Shape, "multiply to more");
    refused(x.interpolate(&[], Interpolation::Nearest), Shape, "one or two axes");
    refused(x.narrow(1, 0, 0).unwrap().interpolate(&[2], Interpolation::Bilinear), Empty, "no elements");
    refused(x.broadcast_to(&[1, usize::MAX / 4]).unwrap().unfold(1, 100, 1), Shape, "multiply to more");
    assert_eq!(x.unfold(1, 1, usize::MAX).unwrap().to_vec(), [1]);
    assert_eq!(x.interpolate(&[0, 3], Interpolation::Bilinear).unwrap().dims(), [0, 3]);
}

#[test]
fn group_norm_takes_any_range() {
    let (weight, bias) = (tensor![1.0f32, 2.0], tensor![0.0f32, 1.0]);
    for scale in [1e-30, 1e30] {
        let y = (tensor![[[-1.0f32, 1.0], [1.0, -1.0]]] * scale).group_norm::<1>(&weight, &bias, 0.0);
        assert_eq!(y, tensor![[[-1.0, 1.0], [3.0, -1.0]]]);
    }
    let y = tensor![[[f32::NAN, 1.0], [5.0, 5.0]]].group_norm::<2>(&weight, &bias, 1e-5).to_vec();
    assert!(y[0].is_nan() && y[1].is_nan() && y[2..] == [1.0, 1.0]);
    assert_eq!(Tensor::<f32, shape![3, 2, 0]>::zeros().group_norm::<2>(&weight, &bias, 1e-5).dims(), [3, 2, 0]);
    refused(DynTensor::ones(&[1, 2]).unwrap().group_norm(0, &weight, &bias, 0.0), Shape, "into 0 groups");
}

#[test]
fn interpolated_integers_round_to_the_nearest() {
    assert_eq!(tensor![0u8, 255].interpolate::<shape![4]>(Interpolation::Bilinear), tensor![0, 64, 191, 255]);
    assert_eq!(tensor![0i32, -255].interpolate::<shape![4]>(Interpolation::Bilinear), tensor![0, -64, -191, -255]);
    assert_eq!(
        tensor![u64::MAX - 1].interpolate::<shape![2]>(Interpolation::Nearest),
        tensor![u64::MAX - 1, u64::MAX - 1]
    );
}

#[test]
fn views_fit_a_small_stack() {
    let run = || {
        let (x, weight) = (Tensor::<f64, shape![20, 8, 6]>::ones(), Tensor::<f64, shape![8]>::ones());
        let (x, weight) = (x.transpose::<0, 2>(), weight.flip::<0>());
        let table = Rotary::new(Fixed, Halves, 1e4, 8).unwrap();
        assert_eq!(x.rotary(&table, 0).unwrap()[[0, 0, 0]], 1.0);
        assert_eq!(x.group_norm::<2>(weight, weight, 1.0), x);
        assert_eq!(x.interpolate::<shape![16, 40]>(Interpolation::Bilinear).mean_all(), 1.0);
        assert_eq!(x.pad_axes::<(shape![1, 1],)>(Padding::Edge).mean_all(), 1.0);
        assert_eq!(x.index_add::<0>(tensor![0, 0, 0, 0, 0, 0], x).unwrap().mean_all(), 2.0);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap();
}
