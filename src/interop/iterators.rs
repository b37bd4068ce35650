//! Tensors into iterators, and iterators into tensors.

#[cfg(feature = "alloc")]
use alloc::vec::{self, Vec};
use core::iter::{FusedIterator, Product, Sum};
use core::ops::Range;

use crate::iter::{Iter, IterMut};
use crate::kinds::OwnedStorage;
#[cfg(feature = "alloc")]
use crate::{Dyn, DynTensor, DynView, DynViewMut, Fixed, Tensor, error::OrPanic, shape::AnyRank, tensor::Target};
use crate::{Inline, Number, Operand, Shape, TensorBase, View, ViewMut};

/// The elements of an [`Inline`] by value, in row-major order.
///
/// ```
/// # use shapebound::prelude::*;
/// assert!(inline![[1, 2], [3, 4]].into_iter().eq([1, 2, 3, 4]));
/// ```
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct InlineIter<T: Copy, S: Shape> {
    tensor: Inline<T, S>,
    remaining: Range<usize>,
}

impl<T: Copy, S: Shape> Iterator for InlineIter<T, S> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.remaining.next().map(|at| self.tensor.as_ref()[at])
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.remaining.size_hint()
    }
}

impl<T: Copy, S: Shape> DoubleEndedIterator for InlineIter<T, S> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.remaining.next_back().map(|at| self.tensor.as_ref()[at])
    }
}

impl<T: Copy, S: Shape> ExactSizeIterator for InlineIter<T, S> {}
impl<T: Copy, S: Shape> FusedIterator for InlineIter<T, S> {}

macro_rules! into_iterators {
    ($([$($generics:tt)*] $tensor:ty => $item:ty, $iter:ty, |$self:ident| $convert:expr;)+) => {$(
        /// The elements, in row-major order.
        impl<$($generics)*> IntoIterator for $tensor {
            type Item = $item;
            type IntoIter = $iter;

            #[inline]
            fn into_iter($self) -> $iter {
                $convert
            }
        }
    )+};
}
into_iterators! {
    [T: Copy, S: Shape] Inline<T, S> => T, InlineIter<T, S>, |self| InlineIter { remaining: 0..self.len(), tensor: self };
    ['a, T, S: Shape] View<'a, T, S> => &'a T, Iter<'a, T>, |self| self.into_strided().iter();
    ['a, T, S: Shape] ViewMut<'a, T, S> => &'a mut T, IterMut<'a, T>, |self| self.into_strided_mut().into_elements();
}
#[cfg(feature = "alloc")]
into_iterators! {
    [T, S: Shape] Tensor<T, S> => T, vec::IntoIter<T>, |self| self.into_vec().into_iter();
    [T] DynTensor<T> => T, vec::IntoIter<T>, |self| self.into_vec().into_iter();
    ['a, T] DynView<'a, T> => &'a T, Iter<'a, T>, |self| self.into_strided().iter();
    ['a, T] DynViewMut<'a, T> => &'a mut T, IterMut<'a, T>, |self| self.into_strided_mut().into_elements();
}

/// A tensor of rank 1.
#[cfg(feature = "alloc")]
impl<T> FromIterator<T> for DynTensor<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Vec::from_iter(elements).into()
    }
}

#[cfg(feature = "alloc")]
impl<T, Name> FromIterator<T> for Tensor<T, (Dyn<Name>,)> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        let elements = Vec::from_iter(elements);
        let dims = [elements.len()];
        Self::adopt("collect", elements, &dims).or_panic()
    }
}

/// Each array is a row.
#[cfg(feature = "alloc")]
impl<T, Name, const N: usize> FromIterator<[T; N]> for Tensor<T, (Dyn<Name>, Fixed<N>)> {
    fn from_iter<I: IntoIterator<Item = [T; N]>>(rows: I) -> Self {
        let rows = Vec::from_iter(rows);
        let dims = [rows.len(), N];
        Self::adopt("collect", rows.into_flattened(), &dims).or_panic()
    }
}

macro_rules! folds {
    ($($trait:ident $method:ident $neutral:ident $operator:tt $assign:tt $what:literal;)+) => {$(
        #[doc = concat!($what, " tensors of one shape, element by element. With none, every `Dyn` length is zero.")]
        ///
        /// # Panics
        /// If two lengths of one `Dyn` name differ.
        impl<T: Number, S: Shape, K: OwnedStorage<T, S>, R: Operand<T, Shape = S>> $trait<R> for TensorBase<T, S, K> {
            #[inline]
            #[track_caller]
            fn $method<I: Iterator<Item = R>>(mut tensors: I) -> Self {
                let first = tensors.next();
                let shape = first.as_ref().and_then(|first| S::from_dims(first.lengths().as_ref()));
                let mut total = Self::full_in(shape.unwrap_or(S::with_lens(Default::default())), T::$neutral());
                for tensor in first.into_iter().chain(tensors) {
                    total $assign tensor;
                }
                total
            }
        }

        #[doc = concat!($what, " tensors element by element, with broadcasting. With none, the result has rank 0.")]
        ///
        /// # Panics
        /// If the shapes do not broadcast.
        #[cfg(feature = "alloc")]
        impl<T: Number, R: Operand<T, Shape = AnyRank>> $trait<R> for DynTensor<T> {
            #[track_caller]
            fn $method<I: Iterator<Item = R>>(tensors: I) -> Self {
                tensors.fold(Self::full(&[], T::$neutral()).or_panic(), |total, tensor| total $operator tensor)
            }
        }
    )+};
}
folds! {
    Sum sum zero + += "Adds";
    Product product one * *= "Multiplies";
}
