//! Slices, vectors, references and default values.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use crate::error::{Error, OrPanic, Result};
use crate::exec::make;
use crate::kinds::{OwnedStorage, Storage, StorageMut};
use crate::layout::rules;
use crate::tensor::Target;
#[cfg(feature = "alloc")]
use crate::{
    DynBase, DynTensor, DynView, DynViewMut, Rejected, Tensor,
    kinds::{DynStorage, DynStorageMut},
};
use crate::{Inline, Shape, TensorBase, View, ViewMut};

/// Every element has its default value, and every `Dyn` length is zero.
impl<T: Default, S: Shape, K: OwnedStorage<T, S>> Default for TensorBase<T, S, K> {
    #[inline]
    fn default() -> Self {
        let dims = S::with_lens(Default::default()).dims();
        Self::build(make::defaults("default", dims)).or_panic()
    }
}

/// An empty vector.
#[cfg(feature = "alloc")]
impl<T> Default for DynTensor<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

macro_rules! as_slices {
    ($([$($generics:tt)*] $tensor:ty),+) => {$(
        /// The row-major elements.
        impl<$($generics)*> AsRef<[T]> for $tensor {
            #[inline]
            fn as_ref(&self) -> &[T] {
                self.as_slice().expect("an owner is dense")
            }
        }

        /// The row-major elements.
        impl<$($generics)*> AsMut<[T]> for $tensor {
            #[inline]
            fn as_mut(&mut self) -> &mut [T] {
                self.as_mut_slice().expect("an owner is dense")
            }
        }
    )+};
}
as_slices!([T, S: Shape, K: OwnedStorage<T, S>] TensorBase<T, S, K>);
#[cfg(feature = "alloc")]
as_slices!([T] DynTensor<T>);

macro_rules! conversions {
    ($($(#[$doc:meta])* [$($generics:tt)*] $from:ty => $to:ty, $convert:expr;)+) => {$(
        $(#[$doc])*
        impl<$($generics)*> From<$from> for $to {
            #[inline]
            fn from(input: $from) -> Self {
                $convert(input)
            }
        }
    )+};
    ($($(#[$doc:meta])* try [$($generics:tt)*] $from:ty => $to:ty, $error:ty, $convert:expr;)+) => {$(
        $(#[$doc])*
        impl<$($generics)*> TryFrom<$from> for $to {
            type Error = $error;

            #[inline]
            fn try_from(input: $from) -> Result<Self, $error> {
                $convert(input)
            }
        }
    )+};
}

conversions! {
    ['a, T, S: Shape, K: Storage<T, S>] &'a TensorBase<T, S, K> => View<'a, T, S>, TensorBase::view;
    ['a, T, S: Shape, K: StorageMut<T, S>] &'a mut TensorBase<T, S, K> => ViewMut<'a, T, S>, TensorBase::view_mut;
}

conversions! {
    /// As [`View::from_slice`].
    try ['a, T, S: Shape] &'a [T] => View<'a, T, S>, Error, Self::from_slice;
    /// As [`ViewMut::from_slice`].
    try ['a, T, S: Shape] &'a mut [T] => ViewMut<'a, T, S>, Error, Self::from_slice;
    /// Copies row-major elements.
    try [T: Copy, S: Shape] &[T] => Inline<T, S>, Error, |slice: &[T]| {
        let dims = S::with_lens(Default::default()).dims();
        rules::holds("try_from", dims.as_ref(), slice.len())?;
        Self::build(make::copied("try_from", dims, slice))
    };
}

#[cfg(feature = "alloc")]
conversions! {
    ['a, T, K: DynStorage<T>] &'a DynBase<T, K> => DynView<'a, T>, DynBase::view;
    ['a, T, K: DynStorageMut<T>] &'a mut DynBase<T, K> => DynViewMut<'a, T>, DynBase::view_mut;
    [T: Copy, S: Shape] Inline<T, S> => Tensor<T, S>, |tensor: Inline<T, S>| tensor.to_tensor();
    /// The row-major elements, with no copy.
    [T, S: Shape] Tensor<T, S> => Vec<T>, Tensor::<T, S>::into_vec;
    /// The row-major elements, with no copy.
    [T] DynTensor<T> => Vec<T>, DynTensor::into_vec;
    /// A tensor of rank 1, with no copy.
    [T] Vec<T> => DynTensor<T>, |elements: Vec<T>| {
        let dims = [elements.len()];
        Self::from_parts(elements, &dims)
    };
}

#[cfg(feature = "alloc")]
conversions! {
    /// As [`Tensor::from_vec`].
    try [T, S: Shape] Vec<T> => Tensor<T, S>, Rejected<Vec<T>>, Self::from_vec;
    /// Copies row-major elements. One `Dyn` length follows from their number.
    try [T: Clone, S: Shape] &[T] => Tensor<T, S>, Error, |slice| View::from_slice(slice).map(|view| view.to_tensor());
}
