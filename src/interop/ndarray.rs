//! ndarray's arrays and views. Only an owned array that is not row-major is copied.

use ndarray::{Array, ArrayView, ArrayViewMut, Dim, Dimension, IxDyn};

use super::checked::{fits, try_from};
use super::raw::ndarray::{dimension, from_view, from_view_mut, to_view, to_view_mut};
use crate::error::OrPanic;
use crate::layout::per_axis;
use crate::{DynTensor, DynView, DynViewMut, Shape, Tensor, View, ViewMut};

fn to_array<T, D: Dimension>(tensor: DynTensor<T>) -> Array<T, D> {
    let (elements, dims) = tensor.into_parts();
    Array::from_shape_vec(dimension::<D>(dims.iter().copied()), elements).expect("both crates count elements alike")
}

impl<'a, T, D: Dimension> From<ArrayView<'a, T, D>> for DynView<'a, T> {
    fn from(view: ArrayView<'a, T, D>) -> Self {
        Self::from_strided(from_view(view).or_panic())
    }
}

impl<'a, T, D: Dimension> From<ArrayViewMut<'a, T, D>> for DynViewMut<'a, T> {
    fn from(view: ArrayViewMut<'a, T, D>) -> Self {
        Self::from_strided_mut(from_view_mut(view).or_panic())
    }
}

/// Keeps the buffer of a row-major array, moving the elements to its start if the array was sliced. Copies any other.
impl<T: Clone, D: Dimension> From<Array<T, D>> for DynTensor<T> {
    fn from(array: Array<T, D>) -> Self {
        if !array.is_standard_layout() {
            return DynView::from(array.view()).to_tensor();
        }
        let (dims, len) = (per_axis(array.shape()), array.len());
        let (mut elements, first) = array.into_raw_vec_and_offset();
        let first = first.unwrap_or(0);
        elements.truncate(first + len);
        elements.drain(..first);
        Self::from_parts(elements, &dims)
    }
}

macro_rules! to_ndarray {
    ($([$($life:lifetime)?] $fixed:ident $dynamic:ident => $theirs:ident, $convert:expr;)+) => {$(
        impl<$($life,)? T, S: Shape<Index = [usize; RANK]>, const RANK: usize> From<$fixed<$($life,)? T, S>>
            for $theirs<$($life,)? T, Dim<[usize; RANK]>>
        where
            Dim<[usize; RANK]>: Dimension,
        {
            fn from(tensor: $fixed<$($life,)? T, S>) -> Self {
                $convert(tensor.into_dyn())
            }
        }

        impl<$($life,)? T> From<$dynamic<$($life,)? T>> for $theirs<$($life,)? T, IxDyn> {
            fn from(tensor: $dynamic<$($life,)? T>) -> Self {
                $convert(tensor)
            }
        }
    )+};
}
to_ndarray! {
    [] Tensor DynTensor => Array, to_array;
    ['a] View DynView => ArrayView, |view: DynView<'a, T>| to_view(view.into_strided());
    ['a] ViewMut DynViewMut => ArrayViewMut, |view: DynViewMut<'a, T>| to_view_mut(view.into_strided_mut());
}

/// The compiler checks a rank that ndarray's type knows, and the lengths are checked at run time.
macro_rules! to_fixed {
    ($([$($generics:tt)*] $theirs:ident[$($life:lifetime)?] => $dynamic:ident $fixed:ident;)+) => {$(
        to_fixed!(@ [$($generics)*, S: Shape] $theirs<$($life,)? T, IxDyn> => $dynamic $fixed<$($life,)? T, S>);
        to_fixed!(@ranks [$($generics)*] $theirs[$($life)?] => $dynamic $fixed, 0 1 2 3 4 5 6);
    )+};
    (@ranks $generics:tt $theirs:ident $life:tt => $dynamic:ident $fixed:ident, $($rank:literal)+) => {
        $(to_fixed!(@rank $generics $theirs $life => $dynamic $fixed, $rank);)+
    };
    (@rank [$($generics:tt)*] $theirs:ident[$($life:lifetime)?] => $dynamic:ident $fixed:ident, $rank:literal) => {
        to_fixed!(@ [$($generics)*, S: Shape<Index = [usize; $rank]>]
            $theirs<$($life,)? T, Dim<[usize; $rank]>> => $dynamic $fixed<$($life,)? T, S>);
    };
    (@ $generics:tt $theirs:ty => $dynamic:ident $fixed:ty) => {
        try_from!($generics $theirs => $fixed, |array| fits::<S>(array.shape()),
            Self::try_from($dynamic::from(array)).map_err(crate::Error::from));
    };
}
to_fixed! {
    [T: Clone] Array[] => DynTensor Tensor;
    ['a, T] ArrayView['a] => DynView View;
    ['a, T] ArrayViewMut['a] => DynViewMut ViewMut;
}
