//! faer's matrices and columns. Views take any strides on both sides; owned matrices are column-major, and so copied.

#![allow(unsafe_code)]

use faer::{Col, ColMut, ColRef, Mat, MatMut, MatRef, Stride};

use super::raw::{self, fits, try_from};
use crate::error::{OrPanic, Result, error};
use crate::{Dim, DynTensor, DynView, DynViewMut, Tensor, View, ViewMut};

fn has_rank(dims: &[usize], rank: usize) -> Result<()> {
    if dims.len() == rank {
        Ok(())
    } else {
        Err(error!(Shape, "try_from", "expected rank {rank}, found shape {dims:?}"))
    }
}

/// Each row is one of faer's view types. Its axes give our dimension, faer's stride type, and the methods for both.
macro_rules! views {
    ($($theirs:ident $make:ident $pointer:ident, $fixed:ident $dynamic:ident $from:ident $into:ident $raw:ident $(.$shared:ident)?,
        $rank:literal: $($at:literal $dim:ident $len_type:ident $stride_type:ident $len:ident $stride:ident),+;)+) => {$(
        impl<'a, T, $($dim: Dim),+> From<$fixed<'a, T, ($($dim,)+)>> for $theirs<'a, T> {
            fn from(view: $fixed<'a, T, ($($dim,)+)>) -> Self {
                let (dims, strided) = (view.dims(), view.$into());
                let (origin, strides) = raw::parts((&strided)$(.$shared())?);
                // SAFETY: the same elements with the same claim, at an address that is aligned even if there are none.
                unsafe { Self::$make(origin, $(dims[$at],)+ $(strides[$at]),+) }
            }
        }

        try_from!(['a, T] $dynamic<'a, T> => $theirs<'a, T>, |view| has_rank(view.dims(), $rank), {
            $(enum $dim {})+
            $fixed::<T, ($(crate::Dyn<$dim>,)+)>::$from("try_from", views!(@pass view.$into() $(, $shared)?)).map(Self::from)
        });

        /// # Panics
        /// If strides of zero give it more than `isize::MAX` elements.
        impl<'a, T, $($stride_type: Stride),+> From<$theirs<'a, T, $($len_type,)+ $($stride_type),+>> for $dynamic<'a, T> {
            fn from(view: $theirs<'a, T, $($len_type,)+ $($stride_type),+>) -> Self {
                let (dims, strides) = ([$(view.$len()),+], [$(view.$stride().element_stride()),+]);
                // SAFETY: the view's own elements, with its own claim on them.
                Self::$from(unsafe { raw::$raw(view.$pointer(), &dims, &strides) }.or_panic())
            }
        }

        try_from!(['a, T, $($dim: Dim, $stride_type: Stride),+]
            $theirs<'a, T, $($len_type,)+ $($stride_type),+> => $fixed<'a, T, ($($dim,)+)>,
            |view| fits::<($($dim,)+)>(&[$(view.$len()),+]),
            Self::try_from($dynamic::from(view)));
    )+};
    (@pass $strided:expr) => { &$strided };
    (@pass $strided:expr, $mutable:ident) => { $strided };
}
views! {
    MatRef from_raw_parts as_ptr, View DynView from_strided into_strided shared,
        2: 0 Rows usize Down nrows row_stride, 1 Cols usize Across ncols col_stride;
    MatMut from_raw_parts_mut as_ptr_mut, ViewMut DynViewMut from_strided_mut into_strided_mut exclusive .shared,
        2: 0 Rows usize Down nrows row_stride, 1 Cols usize Across ncols col_stride;
    ColRef from_raw_parts as_ptr, View DynView from_strided into_strided shared,
        1: 0 Rows usize Down nrows row_stride;
    ColMut from_raw_parts_mut as_ptr_mut, ViewMut DynViewMut from_strided_mut into_strided_mut exclusive .shared,
        1: 0 Rows usize Down nrows row_stride;
}

impl<T: Clone, Rows: Dim, Cols: Dim> From<View<'_, T, (Rows, Cols)>> for Mat<T> {
    fn from(view: View<'_, T, (Rows, Cols)>) -> Self {
        let [rows, cols] = view.dims();
        Self::from_fn(rows, cols, |row, col| view[[row, col]].clone())
    }
}

impl<T: Clone, Rows: Dim> From<View<'_, T, (Rows,)>> for Col<T> {
    fn from(view: View<'_, T, (Rows,)>) -> Self {
        Self::from_fn(view.len(), |row| view[[row]].clone())
    }
}

macro_rules! owned {
    ($($theirs:ident: $($dim:ident $len:ident),+;)+) => {$(
        impl<T: Clone> From<$theirs<T>> for DynTensor<T> {
            fn from(matrix: $theirs<T>) -> Self {
                DynView::from(matrix.as_ref()).to_tensor()
            }
        }

        try_from!([T: Clone, $($dim: Dim),+] $theirs<T> => Tensor<T, ($($dim,)+)>,
            |matrix| fits::<($($dim,)+)>(&[$(matrix.$len()),+]),
            Self::try_from(DynTensor::from(matrix)).map_err(crate::Error::from));
    )+};
}
owned! {
    Mat: Rows nrows, Cols ncols;
    Col: Rows nrows;
}
