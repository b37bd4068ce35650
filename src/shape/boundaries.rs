//! The rule for a sorted list that other values are placed in.

use super::dim::Dim;
use crate::sealed::Sealed;

/// A shape of rank 1: that of the tensor that `searchsorted` searches, and of a histogram's edges. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Boundaries>() {}
/// check::<shape![3]>();
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot place values among boundaries of shape `{Self}`",
    label = "the sorted boundaries must be a vector",
    note = "dynamic ones, which print as `AnyRank`, need `Tensor::try_from` first"
)]
pub trait Boundaries {
    #[doc(hidden)]
    const SEALED: Sealed;
}

#[diagnostic::do_not_recommend]
impl<D: Dim> Boundaries for (D,) {
    const SEALED: Sealed = Sealed;
}
