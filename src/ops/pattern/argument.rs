//! The operand of a pattern.

use crate::kinds::Keep;
use crate::shape::pattern::{Claim, Never};
use crate::tensor::Operand;

/// An [`Operand`] whose element type nothing else fixes. The compiler would take anything but a tensor for a scalar, and
/// report its rank too; the second impl, which never applies, makes it judge the operand first.
#[diagnostic::on_unimplemented(
    message = "a pattern cannot take `{Self}` as an operand",
    label = "expected a tensor, with the element type of any before it",
    note = "a `Result` needs its `?` first, and `cast` changes the element type"
)]
pub trait Argument<T>: Operand<T> {
    /// Its shape and storage, which are not known until it is judged.
    type Dims;
    type Kind: Keep<T>;
}

#[diagnostic::do_not_recommend]
impl<T, A: Operand<T>> Argument<T> for A {
    type Dims = A::Shape;
    type Kind = A::Storage;
}

#[diagnostic::do_not_recommend]
impl<T, A: Operand<T>> Argument<T> for A
where
    Never<A>: Claim,
{
    type Dims = A::Shape;
    type Kind = A::Storage;
}
