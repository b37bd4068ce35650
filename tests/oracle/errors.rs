//! Bad input gets an error with the operation, the cause, and the shapes or the index, and changes nothing.

use rand::{SeedableRng, rngs::SmallRng};
use shapebound::{Error, ErrorKind, prelude::*};

struct Batch;

#[track_caller]
fn refused<V>(result: Result<V, impl Into<Error>>, kind: ErrorKind, text: &str) {
    let error: Error = result.err().expect("an error").into();
    assert_eq!((error.kind(), &error.to_string()[..]), (kind, text));
}

#[test]
fn an_index_out_of_range() {
    let mut x = tensor![[1, 2, 3], [4, 5, 6]];
    let outside = |op: &str, at: &str| {
        format!("{op}: index {at} is outside axis 1 of shape [2, 3] (at flat position 1 of the index)")
    };
    refused(x.index_select::<1>(tensor![0i8, -1]), ErrorKind::Index, &outside("index_select", "-1"));
    refused(x.index_exclude::<1, Batch>(tensor![0u8, 3]), ErrorKind::Index, &outside("index_exclude", "3"));
    refused(x.gather::<1>(tensor![[0], [u64::MAX]]), ErrorKind::Index, &outside("gather", "18446744073709551615"));
    refused(x.spread::<1>(tensor![[0], [3]], 9), ErrorKind::Index, &outside("spread", "3"));
    refused(x.spread_assign::<1>(tensor![[0], [3]], 9), ErrorKind::Index, &outside("spread_assign", "3"));
    refused(x.spread_add_assign::<1>(tensor![[0], [3]], 9), ErrorKind::Index, &outside("spread_add_assign", "3"));
    refused(
        x.take(tensor![6]),
        ErrorKind::Index,
        "take: index 6 is outside the 6 elements of shape [2, 3] (at flat position 0 of the index)",
    );
    refused(
        x.embedding(tensor![[0, 2]]),
        ErrorKind::Index,
        "embedding: index 2 is outside the 2 rows of the table (at flat position 1 of the index)",
    );
    refused(
        x.one_hot::<f32, 6>(),
        ErrorKind::Index,
        "one_hot: index 6 is outside the 6 classes (at flat position 5 of the index)",
    );
    assert_eq!(x, tensor![[1, 2, 3], [4, 5, 6]]);
}

#[test]
fn an_index_or_a_mask_of_the_wrong_shape() {
    let x = tensor![[1, 2, 3], [4, 5, 6]].into_dyn();
    let text = "gather: the index has shape [1, 1], and must match shape [2, 3] on every axis but 1";
    refused(x.gather(1, tensor![[0]]), ErrorKind::Shape, text);
    let text = "index_select: the index has shape [1, 1], and must be a vector";
    refused(x.index_select(1, tensor![[0]]), ErrorKind::Shape, text);
    let text = "masked_fill: cannot broadcast shape [2] into [2, 3]: from the last axis, lengths must be equal or 1";
    refused(x.masked_fill(tensor![true, false], 0), ErrorKind::Shape, text);
    refused(x.topk(0, 3), ErrorKind::Shape, "topk: cannot take the top 3 along axis 0 of shape [2, 3]");
}

#[test]
#[should_panic(expected = "select: cannot broadcast shape [1] with [2]: lengths with one `Dyn` name must be equal")]
fn a_dyn_length_of_one_does_not_stretch_in_select() {
    let [one, two] = [1, 2].map(|len| Tensor::<f32, shape![dyn Batch]>::zeros_with([len]));
    let _ = inline![true].select(one, two);
}

#[test]
fn an_empty_argmax() {
    let x = Tensor::<f32, shape![dyn Batch, 3]>::zeros_with([0]);
    refused(x.try_argmax::<0>(), ErrorKind::Empty, "argmax: axis 0 of shape [0, 3] has no element to choose");
    refused(x.into_dyn().argmin_all(), ErrorKind::Empty, "argmin_all: axis 0 of shape [0, 3] has no element to choose");
}

#[test]
fn a_zero_integer_divisor() {
    let mut x = tensor![[6, 8], [2, 4]];
    let text = |op| format!("{op}: the integer divisor of shape [2] is zero at flat position 1");
    refused(x.try_div(tensor![2, 0]), ErrorKind::DivideByZero, &text("div"));
    refused(x.try_rem_assign(tensor![2, 0]), ErrorKind::DivideByZero, &text("rem_assign"));
    assert_eq!(x, tensor![[6, 8], [2, 4]]);
}

#[test]
fn lengths_whose_product_overflows() {
    let huge = 1 << (usize::BITS / 2);
    let text = |op| format!("{op}: the lengths [{huge}, {huge}] multiply to more than {} elements", isize::MAX);
    refused(DynTensor::<u8>::zeros(&[huge, huge]), ErrorKind::Shape, &text("zeros"));
    refused(DynTensor::<u8>::eye(huge, huge), ErrorKind::Shape, &text("eye"));
    refused(DynTensor::<u8>::from_vec(Vec::new(), &[huge, huge]), ErrorKind::Shape, &text("from_vec"));
    refused(DynTensor::<u8>::arange(0).unwrap().reshape(&[huge, huge]), ErrorKind::Shape, &text("reshape"));
    let one = tensor![[true]].into_dyn();
    let (column, row) = (one.broadcast_to(&[huge, 1]).unwrap(), one.broadcast_to(&[1, huge]).unwrap());
    refused(column.select(&row, false), ErrorKind::Shape, &text("select"));
}

#[test]
fn a_vector_of_the_wrong_length() {
    let text = "from_vec: shape [2, 2] holds 4 elements, not 3";
    refused(DynTensor::from_vec(vec![1, 2, 3], &[2, 2]), ErrorKind::Shape, text);
    let rejected = Tensor::<u8, shape![2, 2]>::from_vec(vec![1, 2, 3]).unwrap_err();
    assert_eq!((rejected.to_string(), rejected.into_inner()), (text.into(), vec![1, 2, 3]));
    let text = "rms_norm: the weight has shape [1], and must match the last axis of [2]";
    refused(tensor![1.0, 2.0].into_dyn().rms_norm(tensor![1.0], 0.0), ErrorKind::Shape, text);
    let text = "arange_step: expected shape [2], found [3]";
    refused(Tensor::<u8, shape![2]>::arange_step(0, 3, 1), ErrorKind::Shape, text);
}

#[test]
fn an_argument_out_of_range() {
    let rng = &mut SmallRng::seed_from_u64(0);
    let text = "arange_step: cannot go from 0 to 1 by 0: each must be finite, and the step not zero";
    refused(DynTensor::arange_step(0, 1, 0), ErrorKind::Argument, text);
    let text = "uniform: the range 1..1 must be finite and not empty";
    refused(DynTensor::uniform(&[1], 1.0, 1.0, rng), ErrorKind::Argument, text);
    let text = "normal: the mean 0 and the standard deviation -1 must be finite, and the latter not negative";
    refused(DynTensor::normal(&[1], 0.0, -1.0, rng), ErrorKind::Argument, text);
}
