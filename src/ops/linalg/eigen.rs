//! The eigenvalues and eigenvectors of any square matrices.

use super::run::{self, Output, square};
use crate::TensorBase;
use crate::element::Inexact;
use crate::error::Result;
use crate::exec::linalg::{self as exec, eigen::Eig};
use crate::kinds::{Keep, Owned, Storage};
use crate::shape::{Shape, Squares};
use crate::tensor::Source;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};

/// # Eigenvalues of any matrix
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The eigenvalues, in no set order, and the eigenvectors as columns of length 1. Both are complex, whatever the
    /// elements are; for a symmetric matrix, [`eigh`](Self::eigh) is real and faster.
    ///
    /// A real matrix's eigenvalues are exactly real, or exact conjugates side by side.
    ///
    /// # Errors
    /// [`NotFinite`](crate::ErrorKind::NotFinite) if the matrix holds NaN or infinity, and
    /// [`NoConvergence`](crate::ErrorKind::NoConvergence) if the iteration gives up.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let quarter_turn = inline![[0.0f64, -1.0], [1.0, 0.0]];
    /// let (w, v) = quarter_turn.eig()?;
    /// assert_eq!(w.im(), inline![1.0, -1.0]);
    /// assert!((v.magnitude() - 0.5f64.sqrt()).norm_all() < 1e-15);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn eig<Value: Inexact, Values: Shape>(&self) -> Result<(Owned<Value, Values, K>, Owned<Value, S, K>)>
    where
        T: Inexact<Eigenvalue = Value>,
        S: Squares<PerRow = Values>,
        K: Keep<Value>,
    {
        eig(self)
    }

    /// The eigenvalues alone.
    ///
    /// # Errors
    /// As [`eig`](Self::eig).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[1.0f64, 5.0], [0.0, 2.0]].eigvals()?.re(), inline![1.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn eigvals<Value: Inexact, Values: Shape>(&self) -> Result<Owned<Value, Values, K>>
    where
        T: Inexact<Eigenvalue = Value>,
        S: Squares<PerRow = Values>,
        K: Keep<Value>,
    {
        eigvals(self)
    }
}

/// # Eigenvalues of any matrix
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// The complex eigenvalues and eigenvectors, as in [`TensorBase::eig`].
    ///
    /// # Errors
    /// Unless the last two axes have one length. If a value is not finite, or the iteration gives up.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (w, v) = tensor![[3.0f64]].into_dyn().eig()?;
    /// assert_eq!((w[[0]].re, v[[0, 0]].re), (3.0, 1.0));
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn eig<Value: Inexact>(&self) -> Result<(DynTensor<Value>, DynTensor<Value>)>
    where
        T: Inexact<Eigenvalue = Value>,
    {
        eig(self)
    }

    /// The complex eigenvalues, as in [`TensorBase::eigvals`].
    ///
    /// # Errors
    /// As [`eig`](Self::eig).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[0.0f64, -1.0], [1.0, 0.0]].into_dyn().eigvals()?.im().to_vec(), [1.0, -1.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn eigvals<Value: Inexact>(&self) -> Result<DynTensor<Value>>
    where
        T: Inexact<Eigenvalue = Value>,
    {
        eigvals(self)
    }
}

fn eig<T: Inexact, W: Output<T::Eigenvalue>, V: Output<T::Eigenvalue>>(a: &impl Source<T>) -> Result<(W, V)> {
    let (op, dims) = ("eig", a.lengths());
    let (batch, n) = exec::squares(op, dims.as_ref())?;
    let (mut w, mut v) = (W::blank(op, batch, &[n])?, V::blank(op, batch, &[n, n])?);
    run::each(&Eig::<true>, a, (w.slots(), v.slots(), &mut []))?;
    Ok((w, v))
}

fn eigvals<T: Inexact, W: Output<T::Eigenvalue>>(a: &impl Source<T>) -> Result<W> {
    run::result(&Eig::<false>, square("eigvals", a)?, |[n, _]| [n])
}
