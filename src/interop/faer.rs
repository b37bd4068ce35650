//! faer's matrices and columns. Views take any strides on both sides; owned matrices are column-major, and so copied.

use faer::{Col, ColMut, ColRef, Mat, MatMut, MatRef, Stride};

use super::checked::{fits, try_from};
use super::raw::faer as raw;
use crate::error::{OrPanic, Result, error};
use crate::{Dim, DynTensor, DynView, DynViewMut, Tensor, View, ViewMut};

fn has_rank(dims: &[usize], rank: usize) -> Result<()> {
    if dims.len() == rank {
        Ok(())
    } else {
        Err(error!(Shape, "try_from", "expected rank {rank}, found shape {dims:?}"))
    }
}

/// Each row is one of faer's view types. Its axes give our dimension, faer's stride type, and the method for its length.
macro_rules! views {
    ($($theirs:ident $to_theirs:ident $to_ours:ident, $fixed:ident $dynamic:ident $from:ident $into:ident $($mutable:ident)?,
        $rank:literal: $($dim:ident $len_type:ident $stride_type:ident $len:ident),+;)+) => {$(
        impl<'a, T, $($dim: Dim),+> From<$fixed<'a, T, ($($dim,)+)>> for $theirs<'a, T> {
            fn from(view: $fixed<'a, T, ($($dim,)+)>) -> Self {
                raw::$to_theirs(view.$into())
            }
        }

        try_from!(['a, T] $dynamic<'a, T> => $theirs<'a, T>, |view| has_rank(view.dims(), $rank), {
            $(enum $dim {})+
            $fixed::<T, ($(crate::Dyn<$dim>,)+)>::$from("try_from", views!(@pass view.$into() $(, $mutable)?)).map(Self::from)
        });

        /// # Panics
        /// If strides of zero give it more than `isize::MAX` elements.
        impl<'a, T, $($stride_type: Stride),+> From<$theirs<'a, T, $($len_type,)+ $($stride_type),+>> for $dynamic<'a, T> {
            fn from(view: $theirs<'a, T, $($len_type,)+ $($stride_type),+>) -> Self {
                Self::$from(raw::$to_ours(view).or_panic())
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
    MatRef to_matrix from_matrix, View DynView from_strided into_strided,
        2: Rows usize Down nrows, Cols usize Across ncols;
    MatMut to_matrix_mut from_matrix_mut, ViewMut DynViewMut from_strided_mut into_strided_mut mutable,
        2: Rows usize Down nrows, Cols usize Across ncols;
    ColRef to_column from_column, View DynView from_strided into_strided, 1: Rows usize Down nrows;
    ColMut to_column_mut from_column_mut, ViewMut DynViewMut from_strided_mut into_strided_mut mutable,
        1: Rows usize Down nrows;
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
