//! Code that is generic over lengths, ranks and element types needs no where-clause.

#![cfg(feature = "std")]

use shapebound::prelude::*;
use static_assertions::{assert_eq_size, assert_impl_all, assert_not_impl_any, assert_type_eq_all};

struct Batch;
struct Seq;
struct Rows;

assert_type_eq_all!(shape![dyn Batch, 2 * 3, Unit, type Fixed<4>], (Dyn<Batch>, Fixed<6>, Unit, Fixed<4>));
assert_eq_size!(shape![dyn Batch, 784, Unit], usize);
assert_impl_all!(Dyn<*const u8>: Dim, Copy, Send, Sync);
assert_not_impl_any!(shape![dyn Batch, 3]: FixedShape);
assert_not_impl_any!(shape![1, 1, 1, 1, 1, 1, 1]: Shape);

struct Linear<T, const I: usize, const O: usize> {
    weight: Tensor<T, shape![I, O]>,
    bias: Tensor<T, shape![O]>,
}

impl<T: Float, const I: usize, const O: usize> Linear<T, I, O> {
    fn forward<B: Dim>(&self, x: View<'_, T, shape![type B, I]>) -> Tensor<T, shape![type B, O]> {
        x.matmul(&self.weight) + &self.bias
    }
}

fn layer_norm<T: Float, S: Axis<-1>>(x: View<'_, T, S>) -> Tensor<T, S> {
    let centred = x - x.mean_keepdim::<-1>();
    let variance = (&centred * &centred).mean_keepdim::<-1>();
    (variance + T::lit(1e-5)).sqrt().recip() * centred
}

fn built_in_layer_norm<T: Float, S: Axis<-1>>(x: View<'_, T, S>, ones: &Tensor<T, (S::Dim,)>) -> Tensor<T, S> {
    x.layer_norm(ones, Tensor::zeros_in(ones.shape()), 1e-5)
}

fn causal_attention<T: Float, S: Dim, const D: usize, const H: usize, const E: usize>(
    x: &Tensor<T, shape![type S, D]>,
) -> Tensor<T, shape![type S, D]> {
    let seq = x.shape().0;
    let mask = Tensor::from_fn_in((seq, seq), |[i, j]| T::lit(if j > i { f64::NEG_INFINITY } else { 0.0 }));
    let heads = x.reshape_as::<shape![type S, H, E]>().permute::<1, 0, 2>();
    let weights = (heads.matmul(heads.t()) / T::lit((E as f64).sqrt()) + mask).softmax::<-1>();
    weights.matmul(heads).permute::<1, 0, 2>().reshape_as()
}

fn squared_distances<T: Float, N: Dim, M: Dim, D: Dim>(
    a: &Tensor<T, (N, D)>,
    b: &Tensor<T, (M, D)>,
) -> Tensor<T, (N, M)> {
    let offsets = a.new_axis::<1>() - b;
    (&offsets * &offsets).sum::<-1>()
}

fn centre<B: Dim, const N: usize>(x: &Tensor<f32, shape![type B, N]>) -> Tensor<f32, shape![type B, N]> {
    x - x.mean_keepdim::<-1>()
}

fn normalise<S: Axis<-1>>(x: View<'_, f32, S>) -> Tensor<f32, S> {
    x / x.sum_keepdim::<-1>()
}

fn residual<T: Number, S: Shape>(mut x: Tensor<T, S>, y: &Tensor<T, S>) -> Tensor<T, S> {
    x += y;
    Scalar(T::one()) + x * y
}

fn doubled<B: Dim, const N: usize, const TWICE: usize>(
    x: &Tensor<u8, shape![type B, N]>,
) -> Tensor<u8, shape![type B, TWICE]> {
    x.cat_as::<1, _>(x)
}

#[track_caller]
fn assert_close<'a>(got: impl IntoIterator<Item = &'a f64>, want: &[f64]) {
    let got: Vec<_> = got.into_iter().collect();
    assert!(got.len() == want.len() && got.iter().zip(want).all(|(got, want)| (*got - want).abs() < 1e-9), "{got:?}");
}

#[test]
fn linear_takes_any_batch() {
    let layer = Linear { weight: tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], bias: tensor![0.5, 0.5, 0.5] };
    let x = tensor![[1.0, -1.0]];
    assert_eq!(layer.forward(x.view()), tensor![[-2.5, -2.5, -2.5]]);
    assert_eq!(layer.forward(x.fit::<shape![dyn Batch, 2]>()).to_vec(), [-2.5; 3]);
    assert_eq!(layer.forward(x.fit::<shape![Unit, 2]>()).to_vec(), [-2.5; 3]);
}

#[test]
fn layer_norm_takes_any_rank() {
    let x = Tensor::<f64, shape![2, dyn Seq, 5]>::from_fn_with([3], |[i, j, k]| ((i + 2 * j + k * k) % 7) as f64);
    assert_close(&layer_norm(x.view()), &built_in_layer_norm(x.view(), &Tensor::ones()).to_vec());
    let scale = 1.0 / (1.0f64 + 1e-5).sqrt();
    assert_close(&layer_norm(tensor![1.0, 3.0].view()), &[-scale, scale]);
}

#[test]
fn attention_splits_heads_of_a_generic_width() {
    let x = tensor![[1.0, 0.0], [2.0, 3.0]];
    let mix = |scores: [f64; 2], values: [f64; 2]| {
        (scores[0].exp() * values[0] + scores[1].exp() * values[1]) / (scores[0].exp() + scores[1].exp())
    };
    let expected = [1.0, 0.0, mix([2.0, 4.0], [1.0, 2.0]), mix([0.0, 9.0], [0.0, 3.0])];
    assert_close(&causal_attention::<_, _, 2, 2, 1>(&x), &expected);
    assert_close(&causal_attention::<_, Dyn<Seq>, 2, 2, 1>(&x.into_fit()), &expected);
}

#[test]
fn distances_broadcast_generic_lengths() {
    let (a, b) = (tensor![[0.0f32, 0.0], [3.0, 4.0]], tensor![[0.0, 4.0]]);
    assert_eq!(squared_distances(&a, &b), tensor![[16.0], [9.0]]);
}

#[test]
fn keepdim_and_whole_shapes_need_one_bound() {
    let x = tensor![[1.0, 3.0], [2.0, 6.0]];
    assert_eq!(centre(&x), tensor![[-1.0, 1.0], [-2.0, 2.0]]);
    assert_eq!(normalise(x.view()), tensor![[0.25, 0.75], [0.25, 0.75]]);
    assert_eq!(residual(tensor![1, 2], &tensor![3, 4]), tensor![13, 25]);
}

#[test]
fn lengths_outside_the_table_work() {
    let logits = Tensor::<f32, shape![dyn Batch, 50261]>::from_fn_with([2], |[i, j]| f32::from(j == 50259 + i));
    assert_eq!(centre(&logits).softmax::<-1>().argmax::<-1>().to_vec(), [50259, 50260]);
    assert_eq!(logits.matmul(logits.t()).to_vec(), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(doubled::<Fixed<1>, 50261, 100522>(&Tensor::ones()).dims(), [1, 100522]);
}

#[test]
fn vocabulary_sizes_are_in_the_table() {
    let table = Tensor::<u8, shape![30522, 4]>::ones();
    let _: View<'_, u8, shape![4, 30522]> = table.reshape();
    let shifted: Tensor<u8, shape![30522, 4]> = &table + tensor![[1, 2, 3, 4]];
    assert_eq!(shifted.narrow::<0, 30464, 58>()[[57, 3]], 5);
}

#[test]
fn shape_values_unflatten_run_time_axes() {
    let x = Tensor::<usize, shape![dyn Batch, dyn Seq, 8]>::from_fn_with([2, 3], |[i, j, k]| 100 * i + 10 * j + k);
    let rows = x.reshape_as::<shape![dyn Rows, 8]>();
    assert_eq!(rows.dims(), [6, 8]);
    assert_eq!(rows.reshape_in(x.shape()), x);
}

#[test]
fn unit_equals_one_wherever_lengths_must_match() {
    let mut column = tensor![[1, 2], [3, 4]].sum_keepdim::<1>();
    column += tensor![[1], [1]];
    assert_eq!(column.matmul(tensor![[1, 2]]), tensor![[4, 8], [8, 16]]);
    assert_eq!(column.cat::<0>(tensor![[0]]), tensor![[4], [8], [0]]);
}

#[test]
fn a_dyn_axis_keeps_its_name_when_joined() {
    let past = Tensor::<u8, shape![dyn Seq, 2]>::zeros_with([3]);
    let longer: Tensor<u8, shape![dyn Seq, 2]> = tensor![[1, 1]].cat::<0>(&past).cat::<0>(&past);
    assert_eq!(longer.dims(), [7, 2]);
}
