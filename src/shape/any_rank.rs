//! The shape of a dynamic operand, which fixed shapes refuse.

use super::require::{After, Claim, Never, requirements, terms};
use super::{BroadcastInto, Shape, ShapeParts};
use crate::sealed::Sealed;

/// Stands for the shape of a `DynTensor` where an operation takes fixed and dynamic operands alike. It is not a
/// [`Shape`](super::Shape).
///
/// ```
/// # use shapebound::{Operand, prelude::*, shape::AnyRank};
/// fn dynamic_only(_: impl Operand<i32, Shape = AnyRank>) {}
/// dynamic_only(tensor![1].into_dyn());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AnyRank;

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot combine shape `{S}` with a dynamic tensor",
        label = "its shape is known only at run time",
        note = "check its shape with `Tensor::try_from`, or make the other side dynamic with `view().into_dyn()`"
    )]
    NotDynamic<S>;
}

terms! {
    /// The claim that an operand's shape is a type. It gives that shape.
    IsShape<R>;
}

/// A rule asks this of an operand first, and then works on the output. Its other requirements thus stay silent about a
/// dynamic operand.
pub type Checked<Operand> = After<Operand, IsShape<Operand>>;

impl<R: Shape> Claim for IsShape<R> {
    type Out = R;
}

/// The shape itself, and `Stand` for a dynamic operand, so that a rule says nothing of one.
///
/// Broadcasting, which is proved far more often than other rules, works on this, since waiting for [`Checked`] would
/// double its time. So do the rules whose result has the operand's shape, since that must be a `Shape` anyway.
pub trait OrElse<Stand> {
    type Shape: Shape;
}

impl<R: Shape, Stand> OrElse<Stand> for R {
    type Shape = R;
}

impl<Stand: Shape> OrElse<Stand> for AnyRank {
    type Shape = Stand;
}

// Never applies. As a second candidate, it makes the compiler give the rule's own message, and not that of a step in
// the proof for tuples.
#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<S> BroadcastInto<S> for AnyRank
where
    Never<S>: Claim,
    for<'deferred> Self: ShapeParts,
{
    const SEALED: Sealed = Sealed;
}
