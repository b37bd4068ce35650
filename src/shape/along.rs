//! Rules for an operand that lines up with one axis of a tensor.

use super::any_rank::{Checked, NotDynamic, OrElse};
use super::axis::{Axis, AxisOf, HasAxis, SameOffAxis};
use super::require::{After, SameDims, requirements};
use super::tuple::Shape;
use crate::sealed::Sealed;

/// A shape that equals `Index` on every axis but `AXIS`: the rule of `gather` and `spread`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Gather<shape![8, 1], -1>>() {}
/// check::<shape![8, 10]>();
/// ```
pub trait Gather<Index, const AXIS: isize>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const AXIS_INDEX: usize;
}

/// A shape whose axis `AXIS` is as long as the vectors `Weight` and `Bias`: the rule of `layer_norm` and `rms_norm`. This trait
/// is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::AxisWeight<shape![384], -1>>() {}
/// check::<shape![8, 384]>();
/// ```
pub trait AxisWeight<Weight, const AXIS: isize, Bias = Weight>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const AXIS_INDEX: usize;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot gather or spread along axis {AXIS} of shape `{S}` with an index of shape `{Index}`",
        label = "the index must have the same rank, and the same length on every other axis; for whole slices, use `index_select`"
    )]
    IndexMatches<S, Index; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot normalise axis {AXIS} of shape `{S}` with a weight or bias of shape `{Weight}`",
        label = "it must be a vector as long as that axis"
    )]
    WeightMatches<S, Weight; const AXIS: isize>;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Operand, Index, const AXIS: isize> Gather<Operand, AXIS> for S
where
    Operand: OrElse<S, Shape = Index>,
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, SameOffAxis<S, Index, AXIS>>: IndexMatches<S, Index, AXIS>,
{
    const SEALED: Sealed = Sealed;
    const AXIS_INDEX: usize = Found::INDEX;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Operand, Weight, Bias, Proved, const AXIS: isize> AxisWeight<Operand, AXIS, Bias> for S
where
    Checked<Operand>: NotDynamic<S, Out = Weight>,
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, SameDims<(X,), Weight>>: WeightMatches<S, Weight, AXIS, Out = Proved>,
    After<Proved, SameDims<(X,), Bias>>: WeightMatches<S, Bias, AXIS>,
{
    const SEALED: Sealed = Sealed;
    const AXIS_INDEX: usize = Found::INDEX;
}
