//! Norms of matrices and of vectors.

use super::run::{self, Output};
use crate::TensorBase;
use crate::element::{Float, Inexact};
use crate::error::Result;
use crate::exec::linalg::norms::{ColumnNorms, MatrixNorm, Norm};
use crate::kinds::{Keep, Owned, Storage};
use crate::layout::per_axis;
use crate::shape::{Axis, Matrices, Shape};
use crate::tensor::Source;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage, layout::rules};

/// # Matrix and vector norms
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// A norm of each matrix.
    ///
    /// # Errors
    /// [`Empty`](crate::ErrorKind::Empty) for the least of no values. The norms of singular values fail as
    /// [`svd`](Self::svd) does; in the others NaN spreads.
    ///
    /// ```
    /// # use shapebound::{MatrixNorm, prelude::*};
    /// assert_eq!(inline![[3.0, 0.0], [0.0, -4.0]].matrix_norm(MatrixNorm::Nuclear)?.item(), 7.0);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn matrix_norm<Part: Float, Batch: Shape>(&self, norm: MatrixNorm) -> Result<Owned<Part, Batch, K>>
    where
        T: Inexact<Part = Part>,
        S: Matrices<Batch = Batch>,
        K: Keep<Part>,
    {
        run::result(&Norm(norm), self, |_| [])
    }

    /// The norm of any `order` along an axis, which the result lacks: the sum of the magnitudes to that power, to the
    /// reciprocal power. Infinity gives the largest magnitude, minus infinity the least, and 0 counts what is not zero.
    /// It overflows or vanishes only if the result does. For the order 2, [`norm`](Self::norm) is faster.
    ///
    /// # Errors
    /// If `order` is NaN, or is minus infinity and the axis is empty.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = inline![[3.0, -4.0], [0.0, 1.0]];
    /// assert_eq!(a.vector_norm::<1>(1.0)?, inline![7.0, 1.0]);
    /// assert_eq!(a.vector_norm::<0>(f64::INFINITY)?, inline![3.0, 4.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn vector_norm<const AXIS: isize>(&self, order: f64) -> Result<Owned<T::Part, S::Without, K>>
    where
        T: Inexact,
        S: Axis<AXIS>,
        K: Keep<T::Part>,
    {
        vector_norm(self, S::INDEX, order)
    }
}

/// # Matrix and vector norms
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// A norm of each matrix, as in [`TensorBase::matrix_norm`].
    ///
    /// # Errors
    /// Unless there are at least two axes. Otherwise as with a fixed shape.
    ///
    /// ```
    /// # use shapebound::{MatrixNorm, prelude::*};
    /// assert_eq!(tensor![[3.0, 4.0]].into_dyn().matrix_norm(MatrixNorm::Frobenius)?.to_vec(), [5.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn matrix_norm<Part: Float>(&self, norm: MatrixNorm) -> Result<DynTensor<Part>>
    where
        T: Inexact<Part = Part>,
    {
        run::result(&Norm(norm), self, |_| [])
    }

    /// The norm of any `order` along an axis, as in [`TensorBase::vector_norm`].
    ///
    /// # Errors
    /// If there is no such axis. Otherwise as with a fixed shape.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[3.0, -4.0]].into_dyn().vector_norm(-1, 1.0)?.to_vec(), [7.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn vector_norm<Part: Float>(&self, axis: isize, order: f64) -> Result<DynTensor<Part>>
    where
        T: Inexact<Part = Part>,
    {
        vector_norm(self, rules::axis("vector_norm", self.dims(), axis)?, order)
    }
}

fn vector_norm<T: Inexact, A: Source<T>, Out: Output<T::Part>>(a: &A, axis: usize, order: f64) -> Result<Out> {
    let (routine, mut columns) = (ColumnNorms::new(order)?, a.strided());
    let dims = per_axis(columns.dims());
    let mut out = Out::blank("vector_norm", &dims[..axis], &dims[axis + 1..])?;
    match dims.len() {
        1 => columns.relayout().insert_axis(1),
        rank => columns.relayout().move_axis(axis, rank - 2),
    }
    run::each_of::<T, _, A>(&routine, (&columns, None), A::INLINE, (out.slots(), &mut [], &mut []))?;
    Ok(out)
}
