//! Rules for what a loss compares a prediction with.

use super::any_rank::{Checked, NotDynamic};
use super::axis::{Axis, AxisOf, HasAxis};
use super::require::{After, SameDims, requirements};
use super::tuple::Shape;
use crate::sealed::Sealed;

/// A shape that is `Labels` and then an axis of classes: the rule of `cross_entropy`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Logits<shape![8, 128]>>() {}
/// check::<shape![8, 128, 1000]>();
/// ```
pub trait Logits<Labels>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// A shape that equals `Target`: the rule of `mse_loss` and the binary cross-entropies. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Prediction<shape![8, 1]>>() {}
/// check::<shape![8, Unit]>();
/// ```
pub trait Prediction<Target>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "logits of shape `{S}` cannot have labels of shape `{Labels}`",
        label = "the last axis of the logits is the classes, and the labels have all the other axes"
    )]
    LabelsMatch<S, Labels>;
    #[diagnostic::on_unimplemented(
        message = "cannot compare a prediction of shape `{S}` with a target of shape `{Target}`",
        label = "a loss does not broadcast: the shapes must be equal, and `squeeze` drops an axis of length 1"
    )]
    TargetMatches<S, Target>;
}

#[doc(hidden)]
impl<S: Shape, Found, Rows, Operand, Labels> Logits<Operand> for S
where
    Checked<Operand>: NotDynamic<S, Out = Labels>,
    After<Labels, AxisOf<S, -1>>: HasAxis<S, -1, Out = Found>,
    Found: Axis<-1, Without = Rows>,
    After<Rows, SameDims<Rows, Labels>>: LabelsMatch<S, Labels>,
{
    const SEALED: Sealed = Sealed;
}

#[doc(hidden)]
impl<S: Shape, Operand, Target> Prediction<Operand> for S
where
    Checked<Operand>: NotDynamic<S, Out = Target>,
    After<Target, SameDims<S, Target>>: TargetMatches<S, Target>,
{
    const SEALED: Sealed = Sealed;
}
