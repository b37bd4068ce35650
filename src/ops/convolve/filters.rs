//! A convolution's weight, with or without a bias.

use crate::kinds::Keep;
use crate::shape::Biased;
use crate::storage::Strided;
use crate::tensor::{Operand, Source, Stored};

/// What a convolution takes: a weight, or a pair of a weight and a bias `[outputs]`. This trait is sealed.
///
/// ```
/// # use shapebound::prelude::*;
/// let (signal, weight, bias) = (tensor![[[1, 2, 4]]], tensor![[[-1, 1]]], tensor![100]);
/// assert_eq!(signal.conv1d::<1, 0, 1, 1>(&weight), tensor![[[1, 2]]]);
/// assert_eq!(signal.conv1d::<1, 0, 1, 1>((&weight, &bias)), tensor![[[101, 102]]]);
/// ```
#[diagnostic::on_unimplemented(
    message = "expected a weight of `{T}`, or a pair of a weight and a bias, found `{Self}`",
    label = "element types must be equal, and a bias goes with its weight, as in `(&weight, &bias)`"
)]
pub trait Filters<T>: FilterParts<T> {
    /// The weight's shape, or both shapes as a [`Biased`].
    type Shape;
    /// The storage that decides whether a result can be an `Inline`.
    type Storage: Keep<T>;
}

/// The machinery of [`Filters`]. Users cannot name it, which seals `Filters`.
pub trait FilterParts<T> {
    /// Those of the weight.
    const LENS: &'static [Option<usize>];

    fn weight_and_bias(&self) -> (Strided<'_, T>, Option<Strided<'_, T>>);
}

// `Stored` has no parameter, so the compiler can tell that a pair is none.
#[diagnostic::do_not_recommend]
impl<T, W: Operand<T> + Stored> Filters<T> for W {
    type Shape = W::Shape;
    type Storage = W::Storage;
}

impl<T, W: Source<T> + Stored> FilterParts<T> for W {
    const LENS: &'static [Option<usize>] = <W as Source<T>>::LENS;

    #[inline]
    fn weight_and_bias(&self) -> (Strided<'_, T>, Option<Strided<'_, T>>) {
        (self.strided(), None)
    }
}

#[diagnostic::do_not_recommend]
impl<T, W: Operand<T>, B: Operand<T>> Filters<T> for (W, B) {
    type Shape = Biased<W::Shape, B::Shape>;
    type Storage = <W::Storage as Keep<T>>::Both<B::Storage, ()>;
}

impl<T, W: Source<T>, B: Source<T>> FilterParts<T> for (W, B) {
    const LENS: &'static [Option<usize>] = <W as Source<T>>::LENS;

    #[inline]
    fn weight_and_bias(&self) -> (Strided<'_, T>, Option<Strided<'_, T>>) {
        (self.0.strided(), Some(self.1.strided()))
    }
}
