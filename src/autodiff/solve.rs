//! Linear systems and inverses.

use super::products::hold_batches;
use super::{DynVar, Held, Var, VarOperand, record};
use crate::error::{ErrorKind, Result};
use crate::shape::{Shape, Solve, Squares};
use crate::{DynTensor, Float};

fn solve<'t, T: Float>([a, b]: [Held<'t, T>; 2]) -> Result<DynVar<'t, T>> {
    let (x, is_vector) = (Held::from(a.view().solve(b.view())?), b.dims().len() == 1);
    record("solve", &[&a, &b], x.clone(), (a.clone(), x.kept_if(a.is_tracked())), move |(a, x), dx, to| {
        let dx = if is_vector { dx.unsqueeze(-1)? } else { dx.view() };
        // Like any other, this gradient passes NaN on where the forward operation would refuse it.
        let db = a.view().t()?.solve(&dx).or_else(|error| match error.kind() {
            ErrorKind::NotFinite | ErrorKind::Singular => DynTensor::full(dx.dims(), T::nan()),
            _ => Err(error),
        })?;
        if let Some(x) = x {
            let rows = if is_vector { x.view().unsqueeze(-2) } else { x.view().t() };
            to.add(0, -db.matmul(&rows?)?)?;
        }
        to.add(1, if is_vector { db.into_squeeze(-1)? } else { db })
    })
}

/// # Linear algebra
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let (a, b) = (tape.var(tensor![[2.0, 0.0], [0.0, 4.0]]), tape.var(tensor![2.0, 4.0]));
/// assert_eq!(a.solve(b)?.sum_all().backward().of(b), tensor![0.5, 0.25]);
/// # Ok::<(), shapebound::Error>(())
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// As [`TensorBase::solve`](crate::TensorBase::solve).
    pub fn solve<R: VarOperand<'t, T, Shape = Rhs>, Rhs: Shape>(self, rhs: R) -> Result<Var<'t, T, Rhs>>
    where
        S: Solve<Rhs>,
    {
        Var::new("solve", solve(hold_batches("solve", self, rhs)?)?)
    }

    /// As [`TensorBase::inverse`](crate::TensorBase::inverse).
    pub fn inverse(self) -> Result<Self>
    where
        S: Squares,
    {
        Var::new("inverse", self.into_dyn().inverse()?)
    }
}

/// # Linear algebra
impl<'t, T: Float> DynVar<'t, T> {
    /// As [`DynBase::solve`](crate::DynBase::solve).
    pub fn solve(self, rhs: impl VarOperand<'t, T>) -> Result<Self> {
        solve(hold_batches("solve", self, rhs)?)
    }

    /// As [`DynBase::inverse`](crate::DynBase::inverse).
    pub fn inverse(self) -> Result<Self> {
        let a = self.hold("inverse")?;
        let y = Held::from(a.view().inverse()?);
        record("inverse", &[&a], y.clone(), y, |y, dy, to| {
            let turned = &y.view().t()?;
            to.add(0, -turned.matmul(dy.matmul(turned)?.view())?)
        })
    }
}
