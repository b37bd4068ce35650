//! nalgebra's matrices. They are column-major, so owned ones are copied, and only views and vectors are not.

#![allow(unsafe_code)]

use nalgebra::{
    ArrayStorage, Const, Dim as Length, Dyn as Open, Matrix, MatrixView, MatrixViewMut, RawStorage, RawStorageMut,
    SMatrix, SVector, U1, ViewStorage, ViewStorageMut,
};

use super::raw::{self, fits, try_from};
use crate::error::{OrPanic, Result, error};
use crate::storage::Strided;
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

/// The lengths and strides of a matrix. A stride beyond `isize` can belong only to an axis that is never stepped along.
fn layout<T, R: Length, C: Length, S: RawStorage<T, R, C>>(matrix: &Matrix<T, R, C, S>) -> ([usize; 2], [isize; 2]) {
    (matrix.shape().into(), <[usize; 2]>::from(matrix.strides()).map(|stride| stride as isize))
}

/// Each row is a way to borrow one of nalgebra's matrices, with `R` rows and `C` columns.
macro_rules! from_borrows {
    ($($generics:tt $theirs:ident => $fixed:ident $dynamic:ident $from:ident $raw:ident $pointer:ident;)+) => {$(
        from_borrows!(@ $generics $theirs $fixed $dynamic $from $raw $pointer);
    )+};
    (@ [$($strides:ident)* $(; $storage:ident: $bound:ident)?] $theirs:ident $fixed:ident $dynamic:ident $from:ident $raw:ident $pointer:ident) => { const _: () = {
        /// With a `rank` of one, this is the first column.
        #[allow(unused_mut)]
        fn borrow<'a, T, R: Length, C: Length, $($strides: Length,)* $($storage: $bound<T, R, C>,)? S: crate::Shape>(
            mut matrix: $theirs<'a, T, R, C, $($strides,)* $($storage)?>,
        ) -> Result<$fixed<'a, T, S>> {
            let (dims, strides) = layout(&matrix);
            assert!(S::RANK == 2 || dims[1] == 1);
            // SAFETY: the matrix's own elements, with the claim on them that its borrow gives up.
            let strided = unsafe { raw::$raw(matrix.data.$pointer(), &dims[..S::RANK], &strides[..S::RANK]) }?;
            $fixed::$from("try_from", pass!($raw strided))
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
            |matrix| fits::<(Rows, Cols)>(&layout(&matrix).0), borrow(matrix));
        try_from!(['a, T, $($strides: Length,)* $($storage: $bound<T, Const<R>, Open>,)? Cols: Dim, const R: usize]
            $theirs<'a, T, Const<R>, Open, $($strides,)* $($storage)?> => $fixed<'a, T, (Fixed<R>, Cols)>,
            |matrix| fits::<(Fixed<R>, Cols)>(&layout(&matrix).0), borrow(matrix));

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
    [; Data: RawStorage] Ref => View DynView from_strided shared ptr;
    [; Data: RawStorageMut] Mut => ViewMut DynViewMut from_strided_mut exclusive ptr_mut;
    [Down Across] MatrixView => View DynView from_strided shared ptr;
    [Down Across] MatrixViewMut => ViewMut DynViewMut from_strided_mut exclusive ptr_mut;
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

/// The address, and the stride between columns, if nalgebra can take them.
///
/// Its type for views has room for a stride within columns too, but its products then read and write out of bounds.
fn columns<T, Across: Length>(strided: &Strided<'_, T>) -> Result<(*mut T, Across)> {
    let ((origin, strides), dims) = (raw::parts(strided), strided.dims());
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
            "shape {dims:?} with strides {:?} is not column-major as nalgebra's view needs: convert `t()`, or a copy",
            &strides[..]
        )),
    }
}

macro_rules! to_views {
    ($($fixed:ident => $theirs:ident $storage:ident;)+) => {$(
        try_from!(['a, T, Rows: Dim, Cols: Dim, R: StandsFor<Rows>, C: StandsFor<Cols>, Across: Length]
            $fixed<'a, T, (Rows, Cols)> => $theirs<'a, T, R, C, U1, Across>,
            |view| columns::<T, Across>(&view.view().into_strided()),
            to_views!(@ $storage, view, (R::from_usize(view.dims()[0]), C::from_usize(view.dims()[1]))));
        try_from!(['a, T, N: Dim, R: StandsFor<N>, Across: Length] $fixed<'a, T, (N,)> => $theirs<'a, T, R, U1, U1, Across>,
            |view| columns::<T, Across>(&view.view().into_strided()),
            to_views!(@ $storage, view, (R::from_usize(view.len()), Const)));
    )+};
    (@ $storage:ident, $view:ident, $shape:expr) => {
        columns(&$view.view().into_strided()).map(|(origin, across)| {
            // SAFETY: the same elements, with the claim on them that the view gives up.
            Matrix::from_data(unsafe { $storage::from_raw_parts(origin, $shape, (Const, across)) })
        })
    };
}
to_views! {
    View => MatrixView ViewStorage;
    ViewMut => MatrixViewMut ViewStorageMut;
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
