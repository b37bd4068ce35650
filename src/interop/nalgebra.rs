//! nalgebra's matrices. They are column-major, so owned ones are copied, and only views and vectors are not.

use nalgebra::{
    ArrayStorage, Const, Dim as Length, Dyn as Open, Matrix, MatrixView, MatrixViewMut, RawStorage, RawStorageMut,
    SMatrix, SVector, U1,
};

use super::checked::{fits, try_from};
use super::raw::nalgebra as raw;
use crate::error::{OrPanic, Result};
use crate::{Dim, Fixed, Inline, Unit, View, ViewMut};

impl<T: Copy, const R: usize, const C: usize> From<Inline<T, (Fixed<R>, Fixed<C>)>> for SMatrix<T, R, C> {
    #[inline]
    fn from(tensor: Inline<T, (Fixed<R>, Fixed<C>)>) -> Self {
        Self::from_data(ArrayStorage(tensor.t().into_array()))
    }
}

impl<T: Copy, const R: usize, const C: usize> From<SMatrix<T, R, C>> for Inline<T, (Fixed<R>, Fixed<C>)> {
    #[inline]
    fn from(matrix: SMatrix<T, R, C>) -> Self {
        Inline::<T, (Fixed<C>, Fixed<R>)>::new(matrix.data.0).t()
    }
}

impl<T: Copy, const N: usize> From<Inline<T, (Fixed<N>,)>> for SVector<T, N> {
    #[inline]
    fn from(tensor: Inline<T, (Fixed<N>,)>) -> Self {
        Self::from_data(ArrayStorage([tensor.into_array()]))
    }
}

impl<T: Copy, const N: usize> From<SVector<T, N>> for Inline<T, (Fixed<N>,)> {
    #[inline]
    fn from(vector: SVector<T, N>) -> Self {
        Self::new(vector.data.0[0])
    }
}

/// Each row is a way to borrow one of nalgebra's matrices, with `R` rows and `C` columns.
macro_rules! from_borrows {
    ($($generics:tt $theirs:ident => $fixed:ident $dynamic:ident $from:ident $pass:ident $raw:ident;)+) => {$(
        from_borrows!(@ $generics $theirs $fixed $dynamic $from $pass $raw);
    )+};
    (@ [$($strides:ident)* $(; $storage:ident: $bound:ident)?] $theirs:ident $fixed:ident $dynamic:ident $from:ident $pass:ident $raw:ident) => { const _: () = {
        fn borrow<'a, T, R: Length, C: Length, $($strides: Length,)* $($storage: $bound<T, R, C>,)? S: crate::Shape>(
            matrix: $theirs<'a, T, R, C, $($strides,)* $($storage)?>,
        ) -> Result<$fixed<'a, T, S>> {
            let strided = raw::$raw(matrix, S::RANK)?;
            $fixed::$from("try_from", pass!($pass strided))
        }

        impl<'a, T, $($strides: Length,)* $($storage: $bound<T, Const<R>, Const<C>>,)? const R: usize, const C: usize>
            From<$theirs<'a, T, Const<R>, Const<C>, $($strides,)* $($storage)?>> for $fixed<'a, T, (Fixed<R>, Fixed<C>)>
        {
            fn from(matrix: $theirs<'a, T, Const<R>, Const<C>, $($strides,)* $($storage)?>) -> Self {
                borrow(matrix).or_panic()
            }
        }

        impl<'a, T, $($strides: Length,)* $($storage: $bound<T, Const<N>, U1>,)? const N: usize>
            From<$theirs<'a, T, Const<N>, U1, $($strides,)* $($storage)?>> for $fixed<'a, T, (Fixed<N>,)>
        {
            fn from(vector: $theirs<'a, T, Const<N>, U1, $($strides,)* $($storage)?>) -> Self {
                borrow(vector).or_panic()
            }
        }

        try_from!(['a, T, $($strides: Length,)* $($storage: $bound<T, Open, U1>,)? N: Dim]
            $theirs<'a, T, Open, U1, $($strides,)* $($storage)?> => $fixed<'a, T, (N,)>,
            |vector| fits::<(N,)>(&[vector.nrows()]), borrow(vector));
        try_from!(['a, T, $($strides: Length,)* $($storage: $bound<T, Open, C>,)? C: Length, Rows: Dim, Cols: Dim]
            $theirs<'a, T, Open, C, $($strides,)* $($storage)?> => $fixed<'a, T, (Rows, Cols)>,
            |matrix| fits::<(Rows, Cols)>(&[matrix.nrows(), matrix.ncols()]), borrow(matrix));
        try_from!(['a, T, $($strides: Length,)* $($storage: $bound<T, Const<R>, Open>,)? Cols: Dim, const R: usize]
            $theirs<'a, T, Const<R>, Open, $($strides,)* $($storage)?> => $fixed<'a, T, (Fixed<R>, Cols)>,
            |matrix| fits::<(Fixed<R>, Cols)>(&[matrix.nrows(), matrix.ncols()]), borrow(matrix));

        /// The result has two axes, also for a vector.
        #[cfg(feature = "alloc")]
        impl<'a, T, R: Length, C: Length, $($strides: Length,)* $($storage: $bound<T, R, C>)?>
            From<$theirs<'a, T, R, C, $($strides,)* $($storage)?>> for crate::$dynamic<'a, T>
        {
            fn from(matrix: $theirs<'a, T, R, C, $($strides,)* $($storage)?>) -> Self {
                let view: $fixed<'a, T, AnyMatrix> = borrow(matrix).or_panic();
                view.into_dyn()
            }
        }
    }; };
}

macro_rules! pass {
    (shared $strided:ident) => {
        &$strided
    };
    (exclusive $strided:ident) => {
        $strided
    };
}

type Ref<'a, T, R, C, S> = &'a Matrix<T, R, C, S>;
type Mut<'a, T, R, C, S> = &'a mut Matrix<T, R, C, S>;
#[cfg(feature = "alloc")]
type AnyMatrix = (crate::Dyn<Const<0>>, crate::Dyn<Const<1>>);

from_borrows! {
    [; Data: RawStorage] Ref => View DynView from_strided shared from_ref;
    [; Data: RawStorageMut] Mut => ViewMut DynViewMut from_strided_mut exclusive from_mut;
    [Down Across] MatrixView => View DynView from_strided shared from_view;
    [Down Across] MatrixViewMut => ViewMut DynViewMut from_strided_mut exclusive from_view_mut;
}

/// One of nalgebra's lengths that can stand for our dimension `D`.
#[diagnostic::on_unimplemented(
    message = "nalgebra's length `{Self}` cannot stand for `{D}`",
    label = "this needs the same number, or nalgebra's `Dyn`"
)]
pub trait StandsFor<D>: Length {}
impl<D: Dim> StandsFor<D> for Open {}
impl<const N: usize> StandsFor<Fixed<N>> for Const<N> {}
impl StandsFor<Unit> for U1 {}

macro_rules! to_views {
    ($($fixed:ident $into:ident => $theirs:ident $raw:ident;)+) => {$(
        to_views!(@ [Rows: Dim, Cols: Dim, R: StandsFor<Rows>, C: StandsFor<Cols>] $fixed (Rows, Cols), $into => $theirs C $raw);
        to_views!(@ [N: Dim, R: StandsFor<N>] $fixed (N,), $into => $theirs U1 $raw);
    )+};
    (@ [$($generics:tt)*] $fixed:ident $shape:ty, $into:ident => $theirs:ident $cols:ident $raw:ident) => {
        impl<'a, T, $($generics)*, Across: Length> TryFrom<$fixed<'a, T, $shape>> for $theirs<'a, T, R, $cols, U1, Across> {
            type Error = crate::Error;

            fn try_from(view: $fixed<'a, T, $shape>) -> Result<Self> {
                raw::$raw(view.$into())
            }
        }
    };
}
to_views! {
    View into_strided => MatrixView to_view;
    ViewMut into_strided_mut => MatrixViewMut to_view_mut;
}

#[cfg(feature = "alloc")]
mod heap {
    use alloc::vec::Vec;

    use nalgebra::{Const, DMatrix, DVector, Dyn as Open, VecStorage};

    use super::{fits, try_from};
    use crate::{Dim, DynTensor, DynView, Error, Tensor, View};

    impl<T: Clone, Rows: Dim, Cols: Dim> From<View<'_, T, (Rows, Cols)>> for DMatrix<T> {
        fn from(view: View<'_, T, (Rows, Cols)>) -> Self {
            let [rows, cols] = view.dims();
            Self::from_data(VecStorage::new(Open(rows), Open(cols), view.t().to_vec()))
        }
    }

    impl<T, N: Dim> From<Tensor<T, (N,)>> for DVector<T> {
        fn from(tensor: Tensor<T, (N,)>) -> Self {
            Self::from_data(VecStorage::new(Open(tensor.len()), Const, tensor.into_vec()))
        }
    }

    impl<T: Clone> From<DMatrix<T>> for DynTensor<T> {
        fn from(matrix: DMatrix<T>) -> Self {
            DynView::from(&matrix).to_tensor()
        }
    }

    impl<T> From<DVector<T>> for DynTensor<T> {
        fn from(vector: DVector<T>) -> Self {
            Vec::from(vector.data).into()
        }
    }

    try_from!([T: Clone, Rows: Dim, Cols: Dim] DMatrix<T> => Tensor<T, (Rows, Cols)>,
        |matrix| fits::<(Rows, Cols)>(&[matrix.nrows(), matrix.ncols()]),
        Self::try_from(DynTensor::from(matrix)).map_err(Error::from));
    try_from!([T, N: Dim] DVector<T> => Tensor<T, (N,)>,
        |vector| fits::<(N,)>(&[vector.data.len()]),
        Self::try_from(DynTensor::from(vector)).map_err(Error::from));
}
