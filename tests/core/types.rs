use shapebound::prelude::*;
use static_assertions::{assert_impl_all, assert_not_impl_any};

use crate::panic_text;

struct Batch;
struct Seq;

assert_impl_all!(View<'static, f32, shape![dyn Batch, 3]>: Copy, Send, Sync);
assert_not_impl_any!(ViewMut<'static, f32, shape![3]>: Clone);
assert_not_impl_any!(View<'static, std::cell::Cell<u8>, shape![3]>: Send, Sync);
assert_not_impl_any!(DynViewMut<'static, std::rc::Rc<u8>>: Send, Sync);

#[test]
fn conversions_copy_nothing() {
    let elements = vec![1, 2, 3, 4, 5, 6];
    let start = elements.as_ptr();
    let dynamic = Tensor::<i32, shape![dyn Batch, 3]>::from_vec(elements).unwrap().into_dyn();
    let rejected = Tensor::<i32, shape![dyn Batch, 2]>::try_from(dynamic).unwrap_err();
    assert_eq!(rejected.to_string(), "try_from: expected shape [dyn, 2], found [2, 3]");
    let fixed = Tensor::<i32, shape![2, 3]>::try_from(rejected.into_inner()).unwrap();
    let view = View::<i32, shape![3, 2]>::try_from(fixed.t().into_dyn()).unwrap();
    assert_eq!((&raw const view[[0, 0]], view[[2, 1]]), (start, 6));
    let elements = fixed.into_vec();
    assert_eq!(elements.as_ptr(), start);
}

#[test]
fn one_name_has_one_length() {
    let error = Tensor::<u8, shape![dyn Seq, dyn Seq]>::try_from(DynTensor::zeros(&[2, 3]).unwrap()).unwrap_err();
    assert!(error.to_string().ends_with("axes with one `Dyn` name must have one length"));
    assert_eq!(Tensor::<u8, shape![dyn Batch, dyn Seq]>::zeros_with([2, 3]).dims(), [2, 3]);
}

#[test]
fn a_vector_of_the_wrong_length_is_handed_back() {
    let rejected = Tensor::<u8, shape![dyn Batch, 3]>::from_vec(vec![7; 4]).unwrap_err();
    assert_eq!(rejected.to_string(), "from_vec: shape [dyn, 3] holds a multiple of 3 elements, not 4");
    assert_eq!(rejected.into_inner(), [7; 4]);
    assert!(Tensor::<u8, shape![dyn Batch, 0]>::from_vec(vec![]).is_err());
    assert_eq!(Tensor::<u8, shape![dyn Batch, 3]>::from_vec(vec![]).unwrap().dims(), [0, 3]);
}

#[test]
fn indexing_checks_each_axis() {
    let mut a = tensor![[1, 2, 3], [4, 5, 6]];
    a[[0, 2]] = 9;
    assert_eq!((a[[0, 2]], a.t()[[2, 0]], a.get([0, 3])), (9, 9, None));
    assert_eq!(panic_text(|| a[[0, 3]]), "index: position [0, 3] is outside shape [2, 3]");
    assert_eq!(panic_text(|| a.into_dyn()[[0]]), "index: position [0] is outside shape [2, 3]");
}

#[test]
fn iteration_is_row_major_from_either_end() {
    let a = tensor![[1, 2, 3], [4, 5, 6]];
    let transposed = a.t();
    let mut iter = transposed.iter().copied();
    assert_eq!((iter.next(), iter.next_back(), iter.nth(1), iter.len()), (Some(1), Some(6), Some(2), 2));
    assert_eq!(iter.fold(0, |digits, next| 10 * digits + next), 53);
}

#[test]
fn dynamic_rank_has_no_limit() {
    let x = DynTensor::from_fn(&[2; 12], |index| index.iter().sum::<usize>()).unwrap();
    let reversed = x.permute(&(0..12).rev().collect::<Vec<_>>()).unwrap();
    assert_eq!((&x + &reversed).sum_axes(&[0, 2, 4, 6, 8, 10]).unwrap().sum_all(), 2 * 6 * 4096);
}

#[test]
fn any_element_type_can_be_made_viewed_permuted_and_joined() {
    let words = Tensor::<_, shape![2, 2]>::from_fn(|[row, column]| std::rc::Rc::new(format!("{row}{column}")));
    let joined = words.t().cat::<0>(&words).map(|word| word.to_string());
    assert_eq!(joined.to_vec(), ["00", "10", "01", "11", "00", "01", "10", "11"]);
    assert_eq!(Tensor::<(), shape![3, 2]>::full(()).t().to_vec().len(), 6);
}

#[test]
fn views_shorten_their_lifetime() {
    fn shorten<'short, 'long: 'short>(view: View<'long, u8, shape![2]>) -> View<'short, u8, shape![2]> {
        view
    }
    assert_eq!(shorten(tensor![1, 2].view()), tensor![1, 2]);
}

#[test]
#[cfg(feature = "half")]
fn narrowing_to_half_rounds_once() {
    let just_above_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
    assert_eq!(tensor![just_above_a_tie].cast::<half::f16>().cast::<f64>(), tensor![1.0 + 2f64.powi(-10)]);
}
