//! The operand of a pattern.

use crate::TensorBase;
use crate::kinds::{Heap, StorageOf};
use crate::ops::follower::{Follower, Plain};
use crate::shape::pattern::{Claim, Never};
use crate::tensor::{Operand, Stored};

/// An [`Operand`] whose element type nothing else fixes. The compiler would take anything but a tensor for a scalar, and
/// report its rank too; the second impl, which never applies, makes it judge the operand first.
#[diagnostic::on_unimplemented(
    message = "a pattern cannot take `{Self}` as an operand",
    label = "expected a tensor, with the element type of any before it",
    note = "a `Result` needs its `?` first, and a `Fused` its `to_tensor()`; `cast` changes the element type"
)]
pub trait Argument<T> {
    /// The operand's type and shape, which are not known until it is judged.
    type Judged: Operand<T>;
    type Dims;
    type Follower: Follower;

    #[track_caller]
    fn judged(self) -> Self::Judged;
}

/// The storage of an argument.
pub(super) type KindOf<T, A> = StorageOf<<A as Argument<T>>::Judged, T>;

#[diagnostic::do_not_recommend]
impl<T, A: Operand<T> + Stored> Argument<T> for A {
    type Judged = A;
    type Dims = A::Shape;
    type Follower = Plain;

    #[inline(always)]
    fn judged(self) -> A {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T, A> Argument<T> for A
where
    Never<A>: Claim,
{
    type Judged = TensorBase<T, (), Heap<T>>;
    type Dims = ();
    type Follower = Plain;

    fn judged(self) -> Self::Judged {
        unreachable!("this impl never applies")
    }
}
