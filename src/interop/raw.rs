//! All the unsafe code of the conversions: other crates' views as our strided borrows and back, behind safe functions.

#![allow(unsafe_code)]

/// Strided borrows as the pointers and strides that other crates take.
#[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
mod pointers {
    pub(super) use crate::error::Result;
    use crate::layout::{Layout, PerAxis, rules};
    pub(super) use crate::storage::{Strided, StridedMut};

    /// The first element's address, and the strides, with nothing left that means nothing to us.
    ///
    /// Other crates move pointers even where there is no element to reach. So an empty borrow gets an aligned address and
    /// strides of zero, and an axis of length one gets a stride of one.
    pub(super) fn parts<T>(strided: &Strided<'_, T>) -> (*mut T, PerAxis<isize>) {
        let axes = strided.dims().iter().zip(strided.layout().strides());
        if strided.dims().contains(&0) {
            return (core::ptr::dangling_mut(), axes.map(|_| 0).collect());
        }
        (strided.origin().cast_mut(), axes.map(|(&len, &stride)| if len == 1 { 1 } else { stride }).collect())
    }

    /// Fails only if strides of zero repeat elements more often than an `isize` can count.
    ///
    /// # Safety
    /// Each position, counted from `origin`, must address a `T` that may be read for `'a`.
    pub(super) unsafe fn shared<'a, T>(origin: *const T, dims: &[usize], strides: &[isize]) -> Result<Strided<'a, T>> {
        rules::count("try_from", dims)?;
        // SAFETY: as the caller promises.
        Ok(unsafe { Strided::new(origin, Layout::new(dims, strides)) })
    }

    /// Fails as [`shared`] does.
    ///
    /// # Safety
    /// Each position, counted from `origin`, must address its own `T`, which nothing else uses during `'a`.
    pub(super) unsafe fn exclusive<'a, T>(
        origin: *mut T,
        dims: &[usize],
        strides: &[isize],
    ) -> Result<StridedMut<'a, T>> {
        rules::count("try_from", dims)?;
        // SAFETY: as the caller promises.
        Ok(unsafe { StridedMut::new(origin, Layout::new(dims, strides)) })
    }
}

#[cfg(feature = "ndarray")]
pub(super) mod ndarray {
    use core::ptr;

    use ndarray::{ArrayView, ArrayViewMut, Axis, Dimension, LayoutRef, RawArrayView, RawRef, ShapeBuilder};

    use super::pointers::{Result, Strided, StridedMut, exclusive, parts, shared};

    pub fn dimension<D: Dimension>(lengths: impl ExactSizeIterator<Item = usize>) -> D {
        let mut dimension = D::zeros(lengths.len());
        lengths.enumerate().for_each(|(axis, len)| dimension[axis] = len);
        dimension
    }

    /// ndarray takes no negative stride from a pointer. So it gets the lowest address, and axes are reversed afterwards.
    fn to_raw<T, D: Dimension>(strided: &Strided<'_, T>) -> RawArrayView<T, D> {
        let ((origin, strides), dims) = (parts(strided), strided.dims());
        let reversed = || (0..dims.len()).filter(|&axis| strides[axis] < 0);
        let lowest = reversed().fold(origin, |at, axis| at.wrapping_offset(strides[axis] * (dims[axis] - 1) as isize));
        let steps = dimension(strides.iter().map(|stride| stride.unsigned_abs()));
        // SAFETY: the borrow's own elements, with an aligned address and no negative stride.
        let mut raw =
            unsafe { RawArrayView::from_shape_ptr(dimension::<D>(dims.iter().copied()).strides(steps), lowest) };
        reversed().for_each(|axis| raw.invert_axis(Axis(axis)));
        raw
    }

    pub fn to_view<T, D: Dimension>(strided: Strided<'_, T>) -> ArrayView<'_, T, D> {
        // SAFETY: the same elements for the same lifetime.
        unsafe { to_raw(&strided).deref_into_view() }
    }

    /// ndarray's constructors of mutable views take interleaved axes, such as 3 by 2 with strides (2, 3), for overlap, and
    /// panic in a debug build. Its views need only distinct elements, so this makes one from a shared view's layout.
    pub fn to_view_mut<T, D: Dimension>(strided: StridedMut<'_, T>) -> ArrayViewMut<'_, T, D> {
        let mut raw = to_raw::<T, D>(strided.shared());
        let layout: &mut LayoutRef<T, D> = raw.as_mut();
        // SAFETY: `RawRef` is `repr(transparent)` around `LayoutRef`. The pointer in it is that of `strided`, which may
        // write, whose elements are distinct, and which gives up its claim.
        unsafe { (*(ptr::from_mut(layout) as *mut RawRef<T, D>)).raw_view_mut().deref_into_view_mut() }
    }

    pub fn from_view<T, D: Dimension>(view: ArrayView<'_, T, D>) -> Result<Strided<'_, T>> {
        // SAFETY: the view's own elements, for its own lifetime.
        unsafe { shared(view.as_ptr(), view.shape(), view.strides()) }
    }

    pub fn from_view_mut<T, D: Dimension>(mut view: ArrayViewMut<'_, T, D>) -> Result<StridedMut<'_, T>> {
        // SAFETY: the view's own elements, which are distinct, and it gives up its claim.
        unsafe { exclusive(view.as_mut_ptr(), view.shape(), view.strides()) }
    }
}

#[cfg(feature = "nalgebra")]
pub(super) mod nalgebra {
    use nalgebra::{
        Const, Dim as Length, Matrix, MatrixView, MatrixViewMut, RawStorage, RawStorageMut, U1, ViewStorage,
        ViewStorageMut,
    };

    use super::pointers::{Result, Strided, StridedMut, exclusive, parts, shared};
    use crate::error::error;

    macro_rules! from_borrows {
        ($($name:ident[$($generics:tt)*] $theirs:ty => $ours:ident $make:ident $pointer:ident;)+) => {$(
            /// `rank` is two, or one for a single column.
            #[allow(unused_mut)]
            pub fn $name<'a, T, R: Length, C: Length, $($generics)*>(mut matrix: $theirs, rank: usize) -> Result<$ours<'a, T>> {
                assert!(rank == 2 || (rank, matrix.ncols()) == (1, 1));
                let dims = <[usize; 2]>::from(matrix.shape());
                // A stride beyond `isize` can belong only to an axis that is never stepped along.
                let strides = <[usize; 2]>::from(matrix.strides()).map(|stride| stride as isize);
                // SAFETY: the matrix's own elements, with the claim on them that its borrow gives up.
                unsafe { $make(matrix.data.$pointer(), &dims[..rank], &strides[..rank]) }
            }
        )+};
    }
    from_borrows! {
        from_ref[Data: RawStorage<T, R, C>] &'a Matrix<T, R, C, Data> => Strided shared ptr;
        from_mut[Data: RawStorageMut<T, R, C>] &'a mut Matrix<T, R, C, Data> => StridedMut exclusive ptr_mut;
        from_view[Down: Length, Across: Length] MatrixView<'a, T, R, C, Down, Across> => Strided shared ptr;
        from_view_mut[Down: Length, Across: Length] MatrixViewMut<'a, T, R, C, Down, Across> => StridedMut exclusive ptr_mut;
    }

    /// The address, and the stride between columns, if nalgebra can take them.
    ///
    /// Its type for views has room for a stride within columns too, but its products then read and write out of bounds.
    fn columns<T, Across: Length>(strided: &Strided<'_, T>) -> Result<(*mut T, Across)> {
        let ((origin, strides), dims) = (parts(strided), strided.dims());
        let wanted = Across::try_to_usize();
        let across = match *dims {
            [rows, cols] if rows > 0 && cols > 1 => usize::try_from(strides[1]).ok(),
            _ => Some(wanted.unwrap_or(dims[0])),
        };
        match across {
            Some(across) if (strides[0] == 1 || dims.contains(&0)) && wanted.is_none_or(|wanted| wanted == across) => {
                Ok((origin, Across::from_usize(across)))
            }
            _ => Err(error!(
                Shape,
                "try_from",
                "shape {dims:?} with strides {:?} is not column-major as nalgebra's view needs: convert to an \
                 owned matrix, which copies; a view of `t()` needs no copy, but is the transpose",
                &strides[..]
            )),
        }
    }

    /// A vector is one column. `from_usize` panics if a length is not the one that its type fixes.
    fn shape<R: Length, C: Length>(dims: &[usize]) -> (R, C) {
        assert!(dims.len() <= 2);
        (R::from_usize(dims[0]), C::from_usize(dims.get(1).copied().unwrap_or(1)))
    }

    pub fn to_view<T, R: Length, C: Length, Across: Length>(
        strided: Strided<'_, T>,
    ) -> Result<MatrixView<'_, T, R, C, U1, Across>> {
        let (origin, across) = columns(&strided)?;
        // SAFETY: the same elements for the same lifetime.
        Ok(Matrix::from_data(unsafe { ViewStorage::from_raw_parts(origin, shape(strided.dims()), (Const, across)) }))
    }

    pub fn to_view_mut<T, R: Length, C: Length, Across: Length>(
        strided: StridedMut<'_, T>,
    ) -> Result<MatrixViewMut<'_, T, R, C, U1, Across>> {
        let ((origin, across), shape) = (columns(strided.shared())?, shape(strided.shared().dims()));
        // SAFETY: the same elements, and `strided` gives up its claim.
        Ok(Matrix::from_data(unsafe { ViewStorageMut::from_raw_parts(origin, shape, (Const, across)) }))
    }
}

#[cfg(feature = "faer")]
pub(super) mod faer {
    use faer::{ColMut, ColRef, MatMut, MatRef, Stride};

    use super::pointers::{Result, Strided, StridedMut, exclusive, parts, shared};

    /// Each row is one of faer's view types, with the position, types and methods of each of its axes.
    macro_rules! views {
        ($($to:ident $from:ident: $theirs:ident $new:ident $pointer:ident, $ours:ident $make:ident $(.$shared:ident)?,
            $($at:literal $len_type:ident $stride_type:ident $len:ident $stride:ident),+;)+) => {$(
            pub fn $to<T>(strided: $ours<'_, T>) -> $theirs<'_, T> {
                let strided = (&strided)$(.$shared())?;
                let ((origin, strides), dims) = (parts(strided), strided.dims());
                assert!(dims.len() == [$($at),+].len());
                // SAFETY: the same elements with the same claim, at an address that is aligned even if there are none.
                unsafe { $theirs::$new(origin, $(dims[$at],)+ $(strides[$at]),+) }
            }

            pub fn $from<T, $($stride_type: Stride),+>(
                view: $theirs<'_, T, $($len_type,)+ $($stride_type),+>,
            ) -> Result<$ours<'_, T>> {
                let (dims, strides) = ([$(view.$len()),+], [$(view.$stride().element_stride()),+]);
                // SAFETY: the view's own elements, with its own claim on them.
                unsafe { $make(view.$pointer(), &dims, &strides) }
            }
        )+};
    }
    views! {
        to_matrix from_matrix: MatRef from_raw_parts as_ptr, Strided shared,
            0 usize Down nrows row_stride, 1 usize Across ncols col_stride;
        to_matrix_mut from_matrix_mut: MatMut from_raw_parts_mut as_ptr_mut, StridedMut exclusive .shared,
            0 usize Down nrows row_stride, 1 usize Across ncols col_stride;
        to_column from_column: ColRef from_raw_parts as_ptr, Strided shared, 0 usize Down nrows row_stride;
        to_column_mut from_column_mut: ColMut from_raw_parts_mut as_ptr_mut, StridedMut exclusive .shared,
            0 usize Down nrows row_stride;
    }
}

#[cfg(feature = "bytemuck")]
mod bytemuck {
    use bytemuck::{Pod, Zeroable};

    use crate::{FixedShape, Inline};

    // SAFETY: an `Inline` of a fixed shape is `repr(C)` around nested arrays of `T`. Its other fields have no size, an
    // alignment of one, and exactly one value.
    unsafe impl<T: Zeroable + Copy, S: FixedShape> Zeroable for Inline<T, S> {}
    // SAFETY: as above, and arrays have no padding.
    unsafe impl<T: Pod, S: FixedShape + 'static> Pod for Inline<T, S> {}
}
