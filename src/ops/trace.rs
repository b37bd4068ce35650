//! The diagonal of a square matrix, and its sum.

use crate::TensorBase;
use crate::element::{Arithmetic, Number, cast};
use crate::error::{OrPanic, Result};
use crate::exec::linalg as exec;
use crate::exec::reduce::{self, Sum};
use crate::kinds::{Lent, Storage};
use crate::shape::{Dim, Shape, Square};
use crate::storage::Strided;
use crate::tensor::{Source, tiny};
#[cfg(feature = "alloc")]
use crate::{DynBase, kinds::DynLent, kinds::DynStorage};

/// # Diagonals
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// A view of a square matrix's diagonal.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].diagonal(), tensor![1, 4]);
    /// ```
    #[inline]
    #[track_caller]
    #[doc(alias = "diag")]
    pub fn diagonal<N: Dim>(&self) -> Lent<'_, T, (N,), S, K>
    where
        S: Square<Side = N>,
    {
        K::pick(self, "diagonal", |view| keep_diagonal("diagonal", view), |at, source| source.fill(at[0])).or_panic()
    }

    /// The sum of a square matrix's diagonal.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[1, 2], [3, 4]].trace(), 5);
    /// ```
    #[inline]
    #[track_caller]
    pub fn trace(&self) -> T
    where
        T: Number,
        S: Square,
    {
        trace(self).or_panic()
    }
}

/// # Diagonals
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// A view of the diagonal.
    ///
    /// # Errors
    /// Unless this is a square matrix.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().diagonal()?.to_vec(), [1, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn diagonal(&self) -> Result<DynLent<'_, T, K>> {
        self.lend(|view| keep_diagonal("diagonal", view))
    }

    /// The sum of the diagonal.
    ///
    /// # Errors
    /// Unless this is a square matrix.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().trace()?, 5);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn trace(&self) -> Result<T>
    where
        T: Number,
    {
        trace(self)
    }
}

#[inline(always)]
fn keep_diagonal<T>(op: &'static str, view: &mut Strided<'_, T>) -> Result<()> {
    exec::side(op, view.dims())?;
    view.relayout().diagonal();
    Ok(())
}

#[inline(always)]
fn trace<T: Number, A: Source<T>>(a: &A) -> Result<T> {
    if const { A::TINY } {
        let (n, elements) = (exec::side("trace", a.lengths())?, tiny::elements(a));
        return Ok((0..n).map(|i| cast(elements[i * n + i])).reduce(T::Acc::plus).map_or(T::zero(), cast));
    }
    let mut view = a.strided();
    keep_diagonal("trace", &mut view)?;
    reduce::whole::<T, Sum>("trace", view)
}
