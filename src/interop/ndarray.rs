//! ndarray's arrays and views. Only an owned array that is not row-major is copied.

#![allow(unsafe_code)]

use ndarray::{
    Array, ArrayBase, ArrayView, ArrayViewMut, Axis, Dim, Dimension, IxDyn, RawData, ShapeBuilder, StrideShape,
};

use super::raw::{self, fits, try_from};
use crate::error::OrPanic;
use crate::layout::per_axis;
use crate::storage::{Strided, StridedMut};
use crate::{DynTensor, DynView, DynViewMut, Shape, Tensor, View, ViewMut};

fn dimension<D: Dimension>(lengths: impl ExactSizeIterator<Item = usize>) -> D {
    let mut dimension = D::zeros(lengths.len());
    lengths.enumerate().for_each(|(axis, len)| dimension[axis] = len);
    dimension
}

/// ndarray takes no negative stride from a pointer. So `make` gets the lowest address, and axes are reversed afterwards.
fn from_lowest<T, Data: RawData, D: Dimension>(
    strided: &Strided<'_, T>,
    make: impl FnOnce(StrideShape<D>, *mut T) -> ArrayBase<Data, D>,
) -> ArrayBase<Data, D> {
    let ((origin, strides), dims) = (raw::parts(strided), strided.dims());
    let reversed = || (0..dims.len()).filter(|&axis| strides[axis] < 0);
    let lowest = reversed().fold(origin, |at, axis| at.wrapping_offset(strides[axis] * (dims[axis] - 1) as isize));
    let (lengths, steps) = (dimension::<D>(dims.iter().copied()), dimension(strides.iter().map(|s| s.unsigned_abs())));
    // Its own strides for an empty array are zeros too, but from a caller it takes those for overlap.
    let shape = if dims.contains(&0) { lengths.into() } else { lengths.strides(steps) };
    let mut array = make(shape, lowest);
    reversed().for_each(|axis| array.invert_axis(Axis(axis)));
    array
}

fn to_view<T, D: Dimension>(strided: Strided<'_, T>) -> ArrayView<'_, T, D> {
    // SAFETY: the same elements for the same lifetime, with an aligned address and no negative stride.
    from_lowest(&strided, |shape, lowest| unsafe { ArrayView::from_shape_ptr(shape, lowest) })
}

fn to_view_mut<T, D: Dimension>(strided: StridedMut<'_, T>) -> ArrayViewMut<'_, T, D> {
    // SAFETY: as in `to_view`, and `strided` gives up its claim.
    from_lowest(strided.shared(), |shape, lowest| unsafe { ArrayViewMut::from_shape_ptr(shape, lowest) })
}

fn to_array<T, D: Dimension>(tensor: DynTensor<T>) -> Array<T, D> {
    let (elements, dims) = tensor.into_parts();
    Array::from_shape_vec(dimension::<D>(dims.iter().copied()), elements).expect("both crates count elements alike")
}

impl<'a, T, D: Dimension> From<ArrayView<'a, T, D>> for DynView<'a, T> {
    fn from(view: ArrayView<'a, T, D>) -> Self {
        // SAFETY: the view's own elements, for its own lifetime.
        Self::from_strided(unsafe { raw::shared(view.as_ptr(), view.shape(), view.strides()) }.or_panic())
    }
}

impl<'a, T, D: Dimension> From<ArrayViewMut<'a, T, D>> for DynViewMut<'a, T> {
    fn from(mut view: ArrayViewMut<'a, T, D>) -> Self {
        // SAFETY: the view's own elements, which are distinct, and it gives up its claim.
        Self::from_strided_mut(unsafe { raw::exclusive(view.as_mut_ptr(), view.shape(), view.strides()) }.or_panic())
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
