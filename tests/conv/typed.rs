//! The forms for fixed shapes: their types, and that they give the dynamic values.

use shapebound::shape::{Conv2d, Conv2dAs};
use shapebound::{Operand, prelude::*};

use crate::support::Draws;

pub struct Batch;
struct Time;

pub fn draw<S: Shape>(draws: &mut Draws, dims: &[usize]) -> Tensor<f32, S> {
    Tensor::try_from(draws.tensor::<f32>(dims)).unwrap()
}

#[test]
fn convolutions_take_a_bias_and_settings_for_each_axis() {
    let draws = &mut Draws::new(6);
    let x = draw::<shape![dyn Batch, 4, 9, 8]>(draws, &[2, 4, 9, 8]);
    let filters = (&draw::<shape![6, 2, 3, 2]>(draws, &[6, 2, 3, 2]), &draw::<shape![6]>(draws, &[6]));
    let found: Tensor<f32, shape![dyn Batch, 6, 4, 11]> =
        x.conv2d_per_axis::<shape![2, 1], shape![0, 3], shape![1, 3], 2>(filters);
    let named: Tensor<f32, shape![dyn Batch, 6, 4, 11]> =
        x.conv2d_per_axis_as::<shape![2, 1], shape![0, 3], shape![1, 3], 2, _>(filters);
    assert_eq!(found, named);
    let options = ConvOptions::new().stride([2, 1]).padding([0, 3]).dilation([1, 3]).groups(2);
    assert_eq!(found.into_dyn(), x.view().into_dyn().conv2d(filters, options).unwrap());
    assert_eq!(
        x.conv2d::<2, 1, 1, 2>(filters),
        x.conv2d_per_axis::<shape![2, 2], shape![1, 1], shape![1, 1], 2>(filters)
    );
}

#[test]
fn transposed_convolutions_compute_their_lengths() {
    let draws = &mut Draws::new(7);
    let x = draw::<shape![dyn Batch, 4, 3, 5]>(draws, &[2, 4, 3, 5]);
    let filters = (&draw::<shape![4, 3, 3, 2]>(draws, &[4, 3, 3, 2]), &draw::<shape![6]>(draws, &[6]));
    let dynamic = |options: ConvOptions<2>| x.view().into_dyn().conv_transpose2d(filters, options.groups(2)).unwrap();

    let found: Tensor<f32, shape![dyn Batch, 6, 14, 16]> = x.conv_transpose2d::<3, 1, 1, 4, 2>(filters);
    assert_eq!(found, x.conv_transpose2d_as::<3, 1, 1, 4, 2, shape![dyn Batch, 6, 14, 16]>(filters));
    let options = ConvOptions::new().stride([3, 3]).padding([1, 1]).output_padding([1, 1]).dilation([4, 4]);
    assert_eq!(found.into_dyn(), dynamic(options));

    type Out = shape![dyn Batch, 6, 8, 8];
    let found: Tensor<f32, Out> =
        x.conv_transpose2d_per_axis::<shape![2, 1], shape![0, 1], shape![1, 2], shape![1, 3], 2>(filters);
    let named =
        x.conv_transpose2d_per_axis_as::<shape![2, 1], shape![0, 1], shape![1, 2], shape![1, 3], 2, Out>(filters);
    assert_eq!(found, named);
    let options = ConvOptions::new().stride([2, 1]).padding([0, 1]).output_padding([1, 2]).dilation([1, 3]);
    assert_eq!(found.into_dyn(), dynamic(options));
}

#[test]
fn a_dyn_axis_keeps_its_name_and_inline_operands_stay_inline() {
    let (w, bias) = (inline![[[1.0f32, 2.0, 3.0]]], inline![100.0]);
    let found: Inline<f32, shape![1, 1, 4]> = inline![[[1.0, 10.0]]].conv_transpose1d::<2, 1, 1, 1, 1>((w, bias));
    assert_eq!(found, inline![[[102.0, 113.0, 120.0, 130.0]]]);

    let x = Tensor::<f32, shape![1, 1, dyn Time]>::ones_with([50]);
    let found: Tensor<f32, shape![1, 1, dyn Time]> = x.conv_transpose1d::<2, 1, 1, 1, 1>((w, bias));
    assert_eq!(found.dims(), [1, 1, 100]);
}

#[test]
fn generic_code_needs_no_where_clause() {
    fn there_and_back<B: Dim, const C: usize, const O: usize, const N: usize, const M: usize>(
        x: &Tensor<f32, shape![type B, C, N, N]>,
        (weight, down, up): (&Tensor<f32, shape![O, C, 2, 2]>, &Tensor<f32, shape![O]>, &Tensor<f32, shape![C]>),
    ) -> Tensor<f32, shape![type B, C, 1, 1]> {
        let small = x.conv2d_as::<2, 0, 1, 1, shape![type B, O, M, M]>((weight, down));
        small.conv_transpose2d_as::<2, 0, 0, 1, 1, shape![type B, C, N, N]>((weight, up)).adaptive_avg_pool2d::<1, 1>()
    }
    let filters = (&Tensor::ones(), &tensor![1.0, 2.0], &tensor![100.0]);
    assert_eq!(there_and_back::<Fixed<1>, 1, 2, 4, 2>(&Tensor::ones(), filters), tensor![[[[111.0]]]]);
}

#[test]
fn a_weight_may_be_any_operand_in_generic_code() {
    fn first<S, W: Operand<f32>>(x: &Tensor<f32, S>, weights: [W; 2]) -> [f32; 2]
    where
        S: Conv2d<W::Shape, 1, 0, 1, 1> + Conv2dAs<W::Shape, S>,
    {
        let [a, b] = weights;
        [x.conv2d::<1, 0, 1, 1>(a).to_vec()[0], x.conv2d_as::<1, 0, 1, 1, S>(b).to_vec()[0]]
    }
    assert_eq!(first(&tensor![[[[2.0]]]], [tensor![[[[3.0]]]], tensor![[[[4.0]]]]]), [6.0, 8.0]);
}
