//! Choosing elements by a condition, or by their place in a matrix.

use core::marker::PhantomData;

use super::operand::{OnTape, copied};
use super::{DynVar, Held, Var, VarOperand, record};
use crate::error::Result;
use crate::exec::mask as exec;
use crate::kernel::functions::Cast;
use crate::kinds::Storage;
use crate::layout::rules;
use crate::ops::mask::{Choice, Selects};
use crate::shape::{Axis, Mask, Shape};
use crate::tensor::{Source, Target, same_named_lengths};
use crate::{DynTensor, DynView, Float, Operand, TensorBase};

fn select<'t, T: Float, M: Source<bool>, X: VarOperand<'t, T>, Y: VarOperand<'t, T>>(
    op: &'static str,
    mask: &M,
    x: X,
    y: Y,
) -> Result<DynVar<'t, T>> {
    let (mask, x, y) = (DynView::from_strided(mask.strided()), x.hold(op)?, y.hold(op)?);
    same_named_lengths(op, (M::LENS, mask.dims()), (X::LENS, x.dims()))?;
    same_named_lengths(op, (M::LENS, mask.dims()), (Y::LENS, y.dims()))?;
    same_named_lengths(op, (X::LENS, x.dims()), (Y::LENS, y.dims()))?;
    selected(op, mask, [x, y])
}

/// The mask is copied, so that it need not outlive the result.
fn selected<'t, T: Float>(
    op: &'static str,
    mask: DynView<'_, bool>,
    [x, y]: [Held<'t, T>; 2],
) -> Result<DynVar<'t, T>> {
    let chosen =
        DynTensor::build(exec::select(op, Cast::<bool>(PhantomData), mask.strided(), [x.strided(), y.strided()])?)?;
    let distinct = DynView::from_strided(mask.strided().without_repeats());
    let mask: Option<DynTensor<bool>> =
        (x.is_tracked() || y.is_tracked()).then(|| copied(op, &distinct)).transpose()?;
    record(op, &[&x, &y], chosen, (), move |_, dy, to| {
        let mask = mask.as_ref().expect("one side is tracked");
        if to.wants(0) {
            to.add(0, mask.select(&dy, T::zero())?)?;
        }
        if to.wants(1) { to.add(1, mask.select(T::zero(), &dy)?) } else { Ok(()) }
    })
}

#[diagnostic::do_not_recommend]
impl<'t, T, S> Choice<T> for Var<'t, T, S> {
    type Shape = S;
    type Follower = OnTape<'t>;
}

#[diagnostic::do_not_recommend]
impl<'t, T, S> Choice<T> for &Var<'t, T, S> {
    type Shape = S;
    type Follower = OnTape<'t>;
}

impl<'t, T: Float, S: Shape, K: Storage<bool, S>, X, Y, To: Shape> Selects<T, S, K, X, Y, To> for OnTape<'t>
where
    X: VarOperand<'t, T>,
    Y: VarOperand<'t, T>,
{
    type Result = Var<'t, T, To>;

    fn select(mask: &TensorBase<bool, S, K>, x: X, y: Y) -> Result<Var<'t, T, To>> {
        Var::new("select", select("select", mask, x, y)?)
    }
}

/// # Masks
///
/// A plain mask's own [`select`](crate::TensorBase::select) takes variables too.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![-1.0, 2.0]);
/// assert_eq!(x.greater(0.0).select(x, x * 0.25).sum_all().backward().of(x), tensor![0.25, 1.0]);
/// ```
impl<T: Float, S: Shape> Var<'_, T, S> {
    /// As [`TensorBase::masked_fill`](crate::TensorBase::masked_fill).
    #[track_caller]
    pub fn masked_fill<M: Operand<bool, Shape: Mask<S>>>(self, mask: M, value: T) -> Self {
        Self::of("masked_fill", select("masked_fill", &mask, value, self))
    }

    /// As [`TensorBase::tril`](crate::TensorBase::tril).
    #[track_caller]
    pub fn tril(self, diagonal: isize) -> Self
    where
        S: Axis<-2>,
    {
        Self::of("tril", self.into_dyn().tril(diagonal))
    }

    /// As [`TensorBase::triu`](crate::TensorBase::triu).
    #[track_caller]
    pub fn triu(self, diagonal: isize) -> Self
    where
        S: Axis<-2>,
    {
        Self::of("triu", self.into_dyn().triu(diagonal))
    }
}

/// # Masks
impl<'t, T: Float> DynVar<'t, T> {
    /// As [`DynBase::select`](crate::DynBase::select) of `mask`, where one choice at least is a variable.
    ///
    /// ```
    /// # use shapebound::{autodiff::*, prelude::*};
    /// let tape = Tape::new();
    /// let x = tape.var(tensor![-1.0, 2.0].into_dyn());
    /// assert_eq!(DynVar::select(x.greater(0.0)?, x, 0.0)?.sum_all().backward()?.of(x).to_vec(), [0.0, 1.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "where")]
    pub fn select(mask: impl Operand<bool>, x: impl VarOperand<'t, T>, y: impl VarOperand<'t, T>) -> Result<Self> {
        select("select", &mask, x, y)
    }

    /// As [`DynBase::masked_fill`](crate::DynBase::masked_fill).
    pub fn masked_fill(self, mask: impl Operand<bool>, value: T) -> Result<Self> {
        rules::broadcast_into("masked_fill", mask.lengths().as_ref(), self.dims())?;
        select("masked_fill", &mask, value, self)
    }

    /// As [`DynBase::tril`](crate::DynBase::tril).
    pub fn tril(self, diagonal: isize) -> Result<Self> {
        let x = self.hold("tril")?;
        record("tril", &[&x], x.view().tril(diagonal)?, (), move |_, dy, to| to.add(0, dy.tril(diagonal)?))
    }

    /// As [`DynBase::triu`](crate::DynBase::triu).
    pub fn triu(self, diagonal: isize) -> Result<Self> {
        let x = self.hold("triu")?;
        record("triu", &[&x], x.view().triu(diagonal)?, (), move |_, dy, to| to.add(0, dy.triu(diagonal)?))
    }
}
