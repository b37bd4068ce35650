use std::cell::Cell;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::rc::Rc;

use shapebound::iter::{InlineIter, Iter, IterMut};
use shapebound::prelude::*;
use shapebound::{Error, Rejected, Result};
use static_assertions::{assert_eq_align, assert_eq_size, assert_impl_all, assert_not_impl_any};

use crate::Rows;

type Square = shape![2, 2];
/// A name that is neither `Send` nor `Sync` must not make its tensors so.
type Named = shape![dyn Rc<()>, 2];

assert_impl_all!(Tensor<f32, Named>: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe, Clone, Default);
assert_impl_all!(Inline<f32, Square>: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe, Copy, Default);
assert_impl_all!(View<'static, f32, Named>: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe, Copy);
assert_impl_all!(ViewMut<'static, f32, Named>: Send, Sync, Unpin, RefUnwindSafe);
assert_impl_all!(DynTensor<f32>: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe, Clone, Default);
assert_impl_all!(DynView<'static, f32>: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe, Clone);
assert_impl_all!(DynViewMut<'static, f32>: Send, Sync, Unpin, RefUnwindSafe);
assert_impl_all!(Iter<'static, f32>: Send, Sync);
assert_impl_all!(IterMut<'static, f32>: Send, Sync);
assert_impl_all!(InlineIter<f32, Square>: Send, Sync);
assert_impl_all!(Error: Send, Sync, UnwindSafe, RefUnwindSafe, std::error::Error);
assert_impl_all!(Rejected<Vec<f32>>: Send, Sync, std::error::Error);

// Views follow references: `&Cell` may not be sent, and `&mut Cell` may.
assert_not_impl_any!(View<'static, Cell<u8>, Square>: Send, Sync, UnwindSafe);
assert_not_impl_any!(DynView<'static, Cell<u8>>: Send, Sync, UnwindSafe);
assert_impl_all!(ViewMut<'static, Cell<u8>, Square>: Send);
assert_impl_all!(DynViewMut<'static, Cell<u8>>: Send);
assert_not_impl_any!(ViewMut<'static, Cell<u8>, Square>: Sync, Clone, UnwindSafe);
assert_not_impl_any!(DynViewMut<'static, Cell<u8>>: Sync, Clone, UnwindSafe);
assert_not_impl_any!(Tensor<Rc<u8>, Square>: Send, Sync);
assert_not_impl_any!(DynTensor<Rc<u8>>: Send, Sync);
assert_not_impl_any!(Inline<*const u8, Square>: Send, Sync);

assert_eq_size!(Inline<u8, shape![3, Unit, 5]>, [u8; 15]);
assert_eq_align!(Inline<u16, shape![3, 5]>, u16);

#[test]
fn vectors_keep_their_buffers() -> Result<()> {
    let elements = vec![1, 2, 3, 4];
    let address = elements.as_ptr();
    let rejected = Tensor::<i32, shape![3]>::try_from(elements).unwrap_err();
    let fixed = Tensor::<i32, shape![dyn Rows, 2]>::try_from(rejected.into_inner())?;
    assert_eq!(fixed.dims(), [2, 2]);
    let dynamic = DynTensor::from(Vec::from(fixed));
    assert_eq!(dynamic.dims(), [4]);
    let elements = Vec::from(dynamic);
    assert_eq!(elements.as_ptr(), address);
    Ok(())
}

#[test]
fn slices_go_both_ways() -> Result<()> {
    let mut data = [1, 2, 3, 4];
    ViewMut::<_, Square>::try_from(&mut data[..])?[[1, 0]] = 7;
    let mut small = Inline::<_, Square>::try_from(&data[..])?;
    assert_eq!(small, View::<_, Square>::try_from(&data[..])?);
    assert_eq!(Tensor::from(small), Tensor::<_, Square>::try_from(&data[..])?);
    small.as_mut().reverse();
    assert_eq!((small.as_ref(), small.into_dyn().as_ref()), (&[4, 7, 2, 1][..], &[4, 7, 2, 1][..]));
    assert_eq!(View::from(&small), inline![[4, 7], [2, 1]]);
    assert!(Inline::<_, Square>::try_from(&data[1..]).is_err());
    Ok(())
}

#[test]
fn defaults_have_no_run_time_length() {
    assert_eq!(Inline::<u8, Square>::default(), inline![[0; 2]; 2]);
    assert_eq!(Tensor::<String, shape![2]>::default().into_vec(), ["", ""]);
    assert_eq!(Tensor::<u8, shape![dyn Rows, 3]>::default().dims(), [0, 3]);
    assert_eq!(DynTensor::<u8>::default().dims(), [0]);
}

#[test]
fn iterators_go_both_ways() {
    let rows: Tensor<_, shape![dyn Rows, 2]> = (0..3).map(|i| [i, 10 * i]).collect();
    assert!(rows.t().into_iter().eq(&[0, 1, 2, 0, 10, 20]));
    let mut flat: Tensor<_, shape![dyn Rows]> = rows.into_iter().collect();
    flat.view_mut().into_iter().for_each(|x| *x += 1);
    let dynamic: DynTensor<_> = flat.into_iter().map(|x: i32| x.to_string()).collect();
    assert!(dynamic.into_iter().eq(["1", "1", "2", "11", "3", "21"]));
    let mut small = inline![[1, 2], [3, 4]].into_iter();
    assert_eq!((small.next_back(), small.next(), small.len()), (Some(4), Some(1), 2));
}

#[test]
fn sums_and_products_take_any_kind() {
    let points = [inline![1, 2], inline![3, 4]];
    assert_eq!(points.iter().sum::<Inline<_, _>>(), inline![4, 6]);
    assert_eq!(points.iter().map(Inline::view).product::<Tensor<_, _>>(), tensor![3, 8]);
    assert_eq!(points[..0].iter().product::<Inline<_, _>>(), inline![1, 1]);
    let batches = (1..4).map(|value| Tensor::<_, shape![dyn Rows]>::full_with([2], value));
    assert_eq!(batches.sum::<Tensor<i32, _>>().to_vec(), [6, 6]);
    let dynamic = [tensor![1, 2].into_dyn(), tensor![[10], [20]].into_dyn()];
    assert_eq!(dynamic.iter().sum::<DynTensor<_>>(), tensor![[11, 12], [21, 22]].into_dyn());
}

#[test]
#[should_panic(expected = "lengths with one `Dyn` name must be equal")]
fn a_sum_does_not_stretch_named_lengths() {
    let _: Tensor<u8, _> = [2, 1].map(|len| Tensor::<u8, shape![dyn Rows]>::ones_with([len])).iter().sum();
}
