//! The kind of tensor that a pattern gives: a view where the pattern and the kind of operand make sure that strides can
//! express it, and else a new tensor.

use crate::error::{OrPanic, Result};
use crate::exec::pattern::Regrouping;
use crate::kinds::{Borrowed, BorrowedMut, Heap, Keep, Lent, Nested, Owned, Storage};
#[cfg(feature = "alloc")]
use crate::kinds::{DynBorrowed, DynBorrowedMut, DynHeap, DynLent, DynStorage};
use crate::ops::follower::Plain;
use crate::shape::Shape;
use crate::tensor::{Operand, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, DynView, shape::AnyRank};
use crate::{TensorBase, View};

/// A pattern that merges no axes. Any strides can express it.
pub(crate) const STRIDES: u8 = 0;
/// A pattern that merges only neighbours, in their order. Row-major strides can express it.
pub(crate) const RUNS: u8 = 1;
/// Any other pattern.
pub(super) const COPY: u8 = 2;

/// The shape of the operands, as how it reports failure: a fixed one panics, and `AnyRank` returns the error.
pub trait Report {
    type Reported<X>;

    #[track_caller]
    fn report<X>(result: Result<X>) -> Self::Reported<X>;
}

/// The same, as the new tensor of shape `To` that it gives where the operands have the storage `K`.
pub trait Owns<T, K, To>: Report {
    type Tensor: Target<T>;
}

impl<S: Shape> Report for S {
    type Reported<X> = X;

    #[inline(always)]
    fn report<X>(result: Result<X>) -> X {
        result.or_panic()
    }
}

impl<T, S: Shape, K: Keep<T>, To: Shape> Owns<T, K, To> for S {
    type Tensor = Owned<T, To, K>;
}

#[cfg(feature = "alloc")]
impl Report for AnyRank {
    type Reported<X> = Result<X>;

    #[inline(always)]
    fn report<X>(result: Result<X>) -> Result<X> {
        result
    }
}

#[cfg(feature = "alloc")]
impl<T, K> Owns<T, K, Self> for AnyRank {
    type Tensor = DynTensor<T>;
}

/// An operand, as the way to the result of a pattern that `NEEDS` [`STRIDES`], [`RUNS`] or a [`COPY`].
#[diagnostic::on_unimplemented(
    message = "cannot tell whether rearranging `{Self}` gives a view or a copy",
    label = "pass a tensor of a known kind, such as `x.view()`"
)]
pub trait Chooses<const NEEDS: u8> {
    type Way;
}

pub struct Lending;
pub struct Copying;

/// A way from the operand `A` to a result of shape `To`, for the operand's follower `F`.
pub trait Way<T, A, To, F = Plain> {
    type Tensor;

    fn follow(operand: A, plan: &Regrouping<'_>) -> Result<Self::Tensor>;
}

impl<T: Clone, A: Operand<T, Shape: Owns<T, A::Storage, To>>, To> Way<T, A, To> for Copying {
    type Tensor = <A::Shape as Owns<T, A::Storage, To>>::Tensor;

    #[inline]
    fn follow(operand: A, plan: &Regrouping<'_>) -> Result<Self::Tensor> {
        #[cfg(feature = "alloc")]
        if A::OWNS_HEAP && plan.keeps_order() {
            crate::layout::rules::count(plan.op, &plan.dims)?;
            return Target::adopt(plan.op, operand.into_buffer(), &plan.dims);
        }
        Target::build(plan.copied(operand.strided())?)
    }
}

impl<'a, T, S: Shape, To: Shape> Way<T, View<'a, T, S>, To> for Lending {
    type Tensor = View<'a, T, To>;

    #[inline]
    fn follow(operand: View<'a, T, S>, plan: &Regrouping<'_>) -> Result<Self::Tensor> {
        <Self as Way<T, _, To>>::follow(&operand, plan)
    }
}

#[cfg(feature = "alloc")]
impl<'a, T> Way<T, DynView<'a, T>, AnyRank> for Lending {
    type Tensor = DynView<'a, T>;

    fn follow(operand: DynView<'a, T>, plan: &Regrouping<'_>) -> Result<Self::Tensor> {
        operand.lend(|view| plan.view(view))
    }
}

macro_rules! ways {
    ($([$($generics:tt)*] $operand:ty: $needs:ident $way:ident;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Chooses<$needs> for $operand {
            type Way = $way;
        }
    )+};
}

ways! {
    [A] A: COPY Copying;
    [T, S] TensorBase<T, S, Heap<T>>: STRIDES Copying;
    [T: Copy, S: Shape] TensorBase<T, S, Nested<T, S>>: STRIDES Copying;
    [T, S: Shape] TensorBase<T, S, BorrowedMut<'_, T, S>>: STRIDES Copying;
    [T, S: Shape] TensorBase<T, S, Borrowed<'_, T, S>>: STRIDES Lending;
    [T, S, K] TensorBase<T, S, K>: RUNS Copying;
}

#[cfg(feature = "alloc")]
ways! {
    [T] DynBase<T, DynHeap<T>>: STRIDES Copying;
    [T] DynBase<T, DynBorrowedMut<'_, T>>: STRIDES Copying;
    [T] DynBase<T, DynBorrowed<'_, T>>: STRIDES Lending;
    [T, K] DynBase<T, K>: RUNS Copying;
}

/// A reference that lasts for `'s` lends as the tensor's own methods do.
macro_rules! references {
    ($([$($reference:tt)+])+) => {$(
        ways! {
            ['s, T, S, K] $($reference)+ TensorBase<T, S, K>: STRIDES Lending;
            ['s, T, S] $($reference)+ TensorBase<T, S, Heap<T>>: RUNS Lending;
            ['s, T: Copy, S: Shape] $($reference)+ TensorBase<T, S, Nested<T, S>>: RUNS Copying;
            ['s, T, S: Shape] $($reference)+ TensorBase<T, S, Borrowed<'_, T, S>>: RUNS Copying;
            ['s, T, S: Shape] $($reference)+ TensorBase<T, S, BorrowedMut<'_, T, S>>: RUNS Copying;
        }

        #[cfg(feature = "alloc")]
        ways! {
            ['s, T, K] $($reference)+ DynBase<T, K>: STRIDES Lending;
            ['s, T] $($reference)+ DynBase<T, DynHeap<T>>: RUNS Lending;
            ['s, T] $($reference)+ DynBase<T, DynBorrowed<'_, T>>: RUNS Copying;
            ['s, T] $($reference)+ DynBase<T, DynBorrowedMut<'_, T>>: RUNS Copying;
        }

        impl<'s, T, S: Shape, K: Storage<T, S>, To: Shape> Way<T, $($reference)+ TensorBase<T, S, K>, To> for Lending {
            type Tensor = Lent<'s, T, To, S, K>;

            #[inline]
            fn follow(operand: $($reference)+ TensorBase<T, S, K>, plan: &Regrouping<'_>) -> Result<Self::Tensor> {
                K::lend(operand, plan.op, |view| plan.view(view))
            }
        }

        #[cfg(feature = "alloc")]
        impl<'s, T, K: DynStorage<T>> Way<T, $($reference)+ DynBase<T, K>, AnyRank> for Lending {
            type Tensor = DynLent<'s, T, K>;

            fn follow(operand: $($reference)+ DynBase<T, K>, plan: &Regrouping<'_>) -> Result<Self::Tensor> {
                DynBase::lend(operand, |view| plan.view(view))
            }
        }
    )+};
}
references!([&'s] [&'s mut] [&&'s]);
