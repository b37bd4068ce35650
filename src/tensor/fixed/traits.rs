//! What each kind of storage can do, and which kind its results have.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::lend::Lend;
use super::{Borrowed, BorrowedMut, Heap, Nested, TensorBase};
use crate::error::{OrPanic, Result};
use crate::exec::Job;
use crate::kinds::{Lent, Reshaped, Retyped, Viewed};
use crate::sealed::Sealed;
use crate::shape::Shape;
use crate::storage::Strided;

/// Any of the four kinds of storage.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// fn total<S: Shape>(x: &shapebound::TensorBase<i32, S, impl Storage<i32, S>>) -> i32 {
///     x.sum_all()
/// }
/// assert_eq!(total(&tensor![1, 2]), total(&inline![3]));
/// ```
pub trait Storage<T, S: Shape>: Parts<T, S> + Lend<T, S> + Keep<T> + Keep<bool> + Keep<usize> {}

/// Storage that can be written: that of `Tensor`, `ViewMut` and `Inline`.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// fn clear<S: Shape>(x: &mut shapebound::TensorBase<i32, S, impl StorageMut<i32, S>>) {
///     x.fill(0);
/// }
/// clear(&mut inline![1, 2]);
/// ```
#[diagnostic::on_unimplemented(message = "cannot write through a `View`", label = "borrow the owner with `view_mut()`")]
pub trait StorageMut<T, S: Shape>: Storage<T, S> + PartsMut<T, S> {}

/// Storage that owns its elements: that of `Tensor` and `Inline`.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// fn origin<K: OwnedStorage<i32, shape![2]>>() -> shapebound::TensorBase<i32, shape![2], K> {
///     shapebound::TensorBase::zeros()
/// }
/// let _: Inline<i32, shape![2]> = origin();
/// ```
#[diagnostic::on_unimplemented(message = "a view cannot own new elements", label = "make a `Tensor` or an `Inline`")]
pub trait OwnedStorage<T, S: Shape>: StorageMut<T, S> + Build<T, S> {}

/// Storage whose results may have elements of type `U`: any, except that an `Inline`'s must be `Copy`.
///
/// ```
/// # use shapebound::{TensorBase, kinds::*, prelude::*};
/// fn precise_total<S: Shape>(x: &TensorBase<f32, S, impl Storage<f32, S> + Keep<f64>>) -> f64 {
///     x.cast::<f64>().sum_all()
/// }
/// assert_eq!(precise_total(&inline![1.0, 2.0]), 3.0);
/// ```
#[diagnostic::on_unimplemented(
    message = "an `Inline` cannot hold `{U}`, which is not `Copy`",
    label = "call this on `.view()`, which gives a `Tensor`"
)]
pub trait Keep<U> {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The storage of a result of shape `To`.
    #[doc(hidden)]
    type Own<To: Shape>: OwnedStorage<U, To>;
    /// The same, where another operand has the storage `Other`.
    #[doc(hidden)]
    type Both<Other: Keep<U>, To: Shape>: OwnedStorage<U, To>;
    #[doc(hidden)]
    type Residence: Residence;
}

/// Where results live, as [`Keep`] says, but for every element type at once.
pub trait Residence {
    /// On the stack only if both are.
    type With<Other: Residence>: Residence;
    type Storage<U: Copy, To: Shape>: OwnedStorage<U, To>;
}

pub struct OnHeap;
pub struct OnStack;

impl Residence for OnHeap {
    type With<Other: Residence> = Self;
    type Storage<U: Copy, To: Shape> = Heap<U>;
}

impl Residence for OnStack {
    type With<Other: Residence> = Other;
    type Storage<U: Copy, To: Shape> = Nested<U, To>;
}

// These take whole tensors, so that a user who reaches them through a bound cannot pair storage with another shape.
pub trait Parts<T, S: Shape>: Sized {
    const INLINE: bool = false;
    const OWNS_HEAP: bool = false;
    type Lent<'s, To: Shape>: Storage<T, To>
    where
        Self: 's,
        T: 's,
        S: 's;
    type Reshaped<'s, To: Shape>: Storage<T, To>
    where
        Self: 's,
        T: 's,
        S: 's;
    type Viewed<'s, To: Shape>: Storage<T, To>
    where
        Self: 's,
        T: 's,
        S: 's;
    type Same<To: Shape>: Storage<T, To>;

    /// The first element, and the strides.
    fn raw(tensor: &TensorBase<T, S, Self>) -> (*const T, S::Strides);

    /// Makes a view by changing the layout.
    fn lend<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>,
    ) -> Result<Lent<'s, T, To, S, Self>>;

    /// As `lend`, but an `Inline` is borrowed too.
    fn view<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>,
    ) -> Result<Viewed<'s, T, To, S, Self>>;

    /// As `lend`, where `source` does to one position what `change`, which cannot fail, does to the layout.
    #[inline(always)]
    fn pick<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>,
        _source: impl Fn(&[usize], &mut [usize]),
    ) -> Result<Lent<'s, T, To, S, Self>> {
        Self::lend(tensor, op, change)
    }

    /// `dims` must hold as many elements as the tensor.
    fn reshape<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        dims: &[usize],
    ) -> Result<Reshaped<'s, T, To, S, Self>>
    where
        T: Clone;

    /// Gives the same elements other lengths, with no copy. For a view this fails where no strides can do it.
    fn retype<To: Shape>(
        tensor: TensorBase<T, S, Self>,
        op: &'static str,
        dims: &[usize],
    ) -> Result<Retyped<T, To, S, Self>>;

    /// Only for storage that [`Self::OWNS_HEAP`].
    #[cfg(feature = "alloc")]
    fn into_buffer(_: TensorBase<T, S, Self>) -> Vec<T> {
        unreachable!("this storage owns no buffer")
    }
}

pub trait PartsMut<T, S: Shape>: Sized {
    fn origin_mut(tensor: &mut TensorBase<T, S, Self>) -> *mut T;
}

pub trait Build<T, S: Shape>: Sized {
    /// Fails the build if this storage cannot hold the shape. Name it in a public method to blame its caller.
    const FITS: ();

    fn build(job: impl Job<T>) -> Result<TensorBase<T, S, Self>>;

    #[inline(always)]
    #[track_caller]
    fn build_or_panic(job: impl Job<T>) -> TensorBase<T, S, Self> {
        Self::build(job).or_panic()
    }

    /// As `build_or_panic`, for a caller that has named [`Self::FITS`] itself.
    #[inline(always)]
    #[track_caller]
    fn build_fitting(job: impl Job<T>) -> TensorBase<T, S, Self> {
        Self::build_or_panic(job)
    }

    /// Only for storage that [`Parts::OWNS_HEAP`].
    #[cfg(feature = "alloc")]
    fn adopt(_: Vec<T>, _: S) -> TensorBase<T, S, Self> {
        unreachable!("this storage owns no buffer")
    }
}

macro_rules! keeps_on_the_heap {
    ($($kind:ty, [$($generics:tt)*];)+) => {$(
        impl<$($generics)*, U> Keep<U> for $kind {
            const SEALED: Sealed = Sealed;
            type Own<To: Shape> = Heap<U>;
            type Both<Other: Keep<U>, To: Shape> = Heap<U>;
            type Residence = OnHeap;
        }
    )+};
}
keeps_on_the_heap! {
    Heap<T>, [T];
    Borrowed<'_, T, S>, [T, S: Shape];
    BorrowedMut<'_, T, S>, [T, S: Shape];
}

#[diagnostic::do_not_recommend]
impl<T: Copy, S: Shape, U: Copy> Keep<U> for Nested<T, S> {
    const SEALED: Sealed = Sealed;
    type Own<To: Shape> = Nested<U, To>;
    type Both<Other: Keep<U>, To: Shape> = Other::Own<To>;
    type Residence = OnStack;
}

impl<T, S: Shape> Storage<T, S> for Heap<T> {}
impl<T, S: Shape> Storage<T, S> for Borrowed<'_, T, S> {}
impl<T, S: Shape> Storage<T, S> for BorrowedMut<'_, T, S> {}
impl<T: Copy, S: Shape> Storage<T, S> for Nested<T, S> {}
impl<T, S: Shape> StorageMut<T, S> for Heap<T> {}
impl<T, S: Shape> StorageMut<T, S> for BorrowedMut<'_, T, S> {}
impl<T: Copy, S: Shape> StorageMut<T, S> for Nested<T, S> {}
impl<T, S: Shape> OwnedStorage<T, S> for Heap<T> {}
impl<T: Copy, S: Shape> OwnedStorage<T, S> for Nested<T, S> {}
