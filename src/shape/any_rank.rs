//! The shape of a dynamic operand, which fixed shapes refuse.

use super::require::{Claim, Never};
use super::{BroadcastInto, ShapeParts};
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
