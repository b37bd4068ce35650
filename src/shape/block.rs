//! The rule of a block.

use super::require::{After, Claim, requirements, terms};
use super::tuple::Shape;
use crate::sealed::Sealed;

/// A tensor's shape and a block's, which have one rank: the rule of `block` and `block_in`. This trait is sealed.
///
/// `(S, To)` has it wherever `To: Shape<Index = S::Index>`, so generic code may name that instead.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Block, FixedShape};
/// let _: <(shape![3, 3], shape![1, 2]) as Block>::Out = <shape![1, 2]>::SHAPE;
/// ```
pub trait Block {
    /// The block's shape.
    type Out: Shape;

    #[doc(hidden)]
    fn block_shape(self, _: Sealed) -> Self::Out;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot cut a block of `{To}` from shape `{S}`",
        label = "the block needs a shape, with one dimension for each axis of the tensor",
        note = "a shape value is not plain numbers: write `(Fixed::<4>, Dyn::<Columns>::new(n))`, or take `x.shape()`"
    )]
    BlockShape<S, To>;
}

terms! {
    /// The claim that `To` is a shape of the rank of `S`. It gives `To`.
    SameRank<S, To>;
}

impl<S: Shape, To: Shape<Index = S::Index>> Claim for SameRank<S, To> {
    type Out = To;
}

/// `Self` is `To`. It lets the compiler infer `To` from the result, as well as the result from `To`.
pub trait Is<To> {
    fn same(to: To) -> Self;
}

impl<To> Is<To> for To {
    #[inline(always)]
    fn same(to: To) -> To {
        to
    }
}

/// `(S, To)`. If `Block` were implemented for the tuple itself, every error would quote that impl.
pub trait Pair {
    type Whole;
    type Part;

    fn part(self) -> Self::Part;
}

impl<S, To> Pair for (S, To) {
    type Whole = S;
    type Part = To;

    #[inline(always)]
    fn part(self) -> To {
        self.1
    }
}

#[doc(hidden)]
impl<Both: Pair<Whole = S, Part = To>, S, To, Out: Shape + Is<To>> Block for Both
where
    After<To, SameRank<S, To>>: BlockShape<S, To, Out = Out>,
{
    type Out = Out;

    #[inline(always)]
    fn block_shape(self, _: Sealed) -> Out {
        Out::same(self.part())
    }
}
