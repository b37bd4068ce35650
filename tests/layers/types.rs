//! The shapes that the compiler infers, in generic code too, and for every kind of storage.

use shapebound::{Interpolation, Padding, Rotary, RotaryPairs, prelude::*};

struct Batch;
struct Seq;

fn decode<H: Dim, Q: Dim, E: Dim>(x: View<'_, f32, (H, Q, E)>, table: &Rotary<f32, E>) -> Tensor<f32, (H, Q, E)> {
    x.rotary(table, 1).unwrap()
}

fn upsample<B: Dim, C: Dim, const GROUPS: usize, const SIDE: usize, const PADDED: usize>(
    x: &Tensor<f32, shape![type B, type C, 2, 2]>,
    weight: &Tensor<f32, (C,)>,
) -> Tensor<f32, shape![type B, type C, PADDED, PADDED]> {
    let larger =
        x.group_norm::<GROUPS>(weight, weight, 1e-5).interpolate::<shape![SIDE, SIDE]>(Interpolation::Bilinear);
    larger.pad_axes_as::<(shape![1, 1], shape![2, 0]), _>(Padding::Reflect)
}

fn frames<B: Dim, const LEN: usize, const COUNT: usize>(
    x: &Tensor<i32, shape![type B, LEN]>,
) -> View<'_, i32, shape![type B, COUNT, 3]> {
    x.unfold_as::<1, 3, 2, _>()
}

fn totals<N: Dim, W: Dim, const K: usize>(
    rows: &Tensor<f32, (N, W)>,
    labels: &Tensor<u8, (N,)>,
) -> Tensor<f32, (Fixed<K>, W)> {
    Tensor::zeros_in((Fixed::<K>, rows.shape().1)).index_add::<0>(labels, rows).unwrap()
}

#[test]
fn generic_code_needs_no_bounds() {
    let table = Rotary::new(Fixed, RotaryPairs::Halves, 1e4, 9).unwrap();
    let x = Tensor::<f32, shape![dyn Seq, 3, 4]>::ones_with([5]);
    assert_eq!(
        decode(x.transpose::<0, 1>(), &table).into_dyn(),
        DynTensor::ones(&[3, 5, 4]).unwrap().rotary(&table, 1).unwrap()
    );

    let image = Tensor::<f32, shape![dyn Batch, 4, 2, 2]>::ones_with([3]);
    assert_eq!(
        upsample::<_, _, 2, 5, 7>(&image, &Tensor::ones()).round(),
        Tensor::ones_in((image.shape().0, Fixed::<4>, Fixed::<7>, Fixed::<7>))
    );
    assert_eq!(frames::<_, 5, 2>(&tensor![[1, 2, 3, 4, 5]]), tensor![[[1, 2, 3], [3, 4, 5]]]);
    assert_eq!(totals::<_, _, 2>(&tensor![[1.0], [2.0], [4.0]], &tensor![1, 0, 1]), tensor![[2.0], [5.0]]);
}

#[test]
fn dyn_axes_keep_their_names() {
    let x = Tensor::<f32, shape![dyn Batch, 2, dyn Seq]>::ones_with([1, 9]);
    let windows: View<'_, f32, shape![dyn Batch, 2, dyn Seq, 4]> = x.unfold::<-1, 4, 2>();
    let padded: Tensor<f32, shape![dyn Batch, 3, dyn Seq]> = x.pad_axes::<(shape![0, 1], shape![2, 2])>(Padding::Wrap);
    let resized: Tensor<f32, shape![dyn Batch, 2, 5]> = x.interpolate::<shape![5]>(Interpolation::Nearest);
    assert_eq!((windows.dims(), padded.dims(), resized.dims()), ([1, 2, 3, 4], [1, 3, 13], [1, 2, 5]));
}

#[test]
fn inline_operands_give_inline_results() {
    let x = inline![[1.0f32, 3.0]];
    let table = Rotary::new(Fixed, RotaryPairs::Interleaved, 1e4, 1).unwrap();
    let same: [Inline<f32, shape![1, 2]>; 4] = [
        x.rotary(&table, 0).unwrap(),
        x.index_add::<1>(inline![1, 1], inline![2.0, -2.0]).unwrap(),
        x.group_norm::<1>(inline![1.0, 1.0], inline![2.0, 2.0], 0.0),
        x.interpolate::<shape![1, 2]>(Interpolation::Bilinear),
    ];
    assert_eq!(same, [x; 4]);
    let windows: Inline<f32, shape![1, 2, 2]> = x.pad_axes::<(shape![0, 1],)>(Padding::Wrap).unfold::<1, 2, 1>();
    assert_eq!(windows, inline![[[1.0, 3.0], [3.0, 1.0]]]);
}
