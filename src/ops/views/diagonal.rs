//! The diagonal of a matrix, to write through.

use crate::error::{OrPanic, Result};
use crate::exec::linalg::side;
use crate::kinds::StorageMut;
use crate::layout::Relayout;
use crate::shape::{Dim, Shape, Square};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynViewMut, kinds::DynStorageMut};
use crate::{TensorBase, ViewMut};

#[inline]
pub(crate) fn keep_diagonal(op: &'static str, mut window: Relayout<'_>) -> Result<()> {
    side(op, window.dims())?;
    window.diagonal();
    Ok(())
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// As [`diagonal`](Self::diagonal), to write through.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[1, 2], [3, 4]];
    /// a.diagonal_mut().fill(0);
    /// assert_eq!(a, tensor![[0, 2], [3, 0]]);
    /// ```
    #[inline]
    #[track_caller]
    #[doc(alias = "fill_diagonal", alias = "diag_mut")]
    pub fn diagonal_mut<N: Dim>(&mut self) -> ViewMut<'_, T, (N,)>
    where
        S: Square<Side = N>,
    {
        self.changed_mut("diagonal_mut", keep_diagonal).or_panic()
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorageMut<T>> DynBase<T, K> {
    /// As [`diagonal`](Self::diagonal), to write through.
    ///
    /// # Errors
    /// Unless this is a square matrix.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![[1, 2], [3, 4]].into_dyn();
    /// d.diagonal_mut()?.fill(0);
    /// assert_eq!(d.to_vec(), [0, 2, 3, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "fill_diagonal", alias = "diag_mut")]
    pub fn diagonal_mut(&mut self) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("diagonal_mut", keep_diagonal)
    }
}
