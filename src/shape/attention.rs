//! The rule of attention.

use super::any_rank::{Checked, NotDynamic};
use super::broadcast::{Broadcast, Init2, Init3};
use super::dim::Dim;
use super::require::{After, Claim, SameDim, SameDims, requirements, terms};
use super::text::ConstText;
use super::tuple::{Awaiting, Init, Last, Shape};
use crate::sealed::Sealed;

/// Queries `[.., H, Q, E]` with keys `[.., G, K, E]` and values `[.., G, K, V]`: the rule of `attention`. This trait
/// is sealed.
///
/// That `G` divides `H` is left to `cargo build`, so that generic code needs no bound.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Attend, FixedShape};
/// let _: <shape![6, 5, 8] as Attend<shape![2, 7, 8], shape![2, 7, 4]>>::Out = <shape![6, 5, 4]>::SHAPE;
/// ```
pub trait Attend<Keys, Values>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape: `[.., H, Q, V]`.
    type Out: Shape;
    /// What a mask or bias broadcasts to: `[.., H, Q, K]`.
    type Scores: Shape;

    /// The lengths that the type of the keys fixes.
    #[doc(hidden)]
    const KEY_LENS: &'static [Option<usize>];

    /// Whether no `Dyn` axis stretches or is grouped.
    #[doc(hidden)]
    fn names_agree(queries: &[usize], keys: &[usize]) -> bool;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "queries of shape `{S}` cannot attend to keys of shape `{Keys}`",
        label = "both must be `[.., heads, positions, width]`, or both `[positions, width]`, with one rank that is not generic"
    )]
    AttentionRanks<S, Keys>;
    #[diagnostic::on_unimplemented(
        message = "queries of shape `{S}` cannot attend to keys of shape `{Keys}`",
        label = "their last axes must be equal: keys are `[.., heads, positions, width]`, and take no `t()`"
    )]
    KeyWidth<S, Keys>;
    #[diagnostic::on_unimplemented(
        message = "queries of shape `{S}` cannot attend to keys of shape `{Keys}`",
        label = "before the last three axes, lengths must be equal or one of them a `Unit`"
    )]
    KeyBatch<S, Keys>;
    #[diagnostic::on_unimplemented(
        message = "keys of shape `{Keys}` do not go with values of shape `{Values}`",
        label = "keys and values must be equal on every axis but the last"
    )]
    ValueForEachKey<Keys, Values>;
}

terms! {
    /// The claim that both shapes have one rank, of at least two. It gives the first.
    OneRank<S, Keys>;
    /// The claim that two shapes broadcast. It gives their result.
    Together<L, R>;
}

impl<L: Broadcast<R>, R> Claim for Together<L, R> {
    type Out = L::Out;
}

/// The shape of queries.
pub trait Queries {
    /// The same heads and positions, after another batch and before another last axis.
    type Between<Batch: Shape, End: Dim>: Shape;
}

impl<Q: Dim, E> Queries for (Q, E) {
    type Between<Batch: Shape, End: Dim> = (Q, End);
}

impl<Q, E, K, F> Claim for OneRank<(Q, E), (K, F)> {
    type Out = (Q, E);
}

// The axes are spelt out, so that the rank is known even if the batches do not broadcast.
macro_rules! with_heads {
    ($([$($own:ident $other:ident $both:ty),*])*) => {$(
        impl<$($own,)* H: Dim, Q: Dim, E> Queries for ($($own,)* H, Q, E) {
            type Between<Batch: Shape, End: Dim> = ($(Last<$both>,)* H, Q, End);
        }

        impl<$($own, $other,)* H, Q, E, G, K, F> Claim for OneRank<($($own,)* H, Q, E), ($($other,)* G, K, F)> {
            type Out = ($($own,)* H, Q, E);
        }
    )*};
}
with_heads!([] [A X Batch] [A X Init<Batch>, B Y Batch] [A X Init2<Batch>, B Y Init<Batch>, C Z Batch]);

#[doc(hidden)]
impl<S: Shape, KeyOperand, ValueOperand, Keys: Shape, Values: Shape, Found: Queries, Wide, Paired, Batch: Shape>
    Attend<KeyOperand, ValueOperand> for S
where
    Checked<KeyOperand>: NotDynamic<S, Out = Keys>,
    After<Keys, Checked<ValueOperand>>: NotDynamic<S, Out = Values>,
    After<Values, OneRank<S, Keys>>: AttentionRanks<S, Keys, Out = Found>,
    After<Found, SameDim<Last<S>, Last<Keys>>>: KeyWidth<S, Keys, Out = Wide>,
    After<Wide, SameDims<Init<Keys>, Init<Values>>>: ValueForEachKey<Keys, Values, Out = Paired>,
    After<Paired, Together<Init3<S>, Init3<Keys>>>: KeyBatch<S, Keys, Out = Batch>,
{
    const SEALED: Sealed = Sealed;
    type Out = Awaiting<Batch, Found::Between<Batch, Last<Values>>>;
    type Scores = After<Batch, Found::Between<Batch, Last<Init<Keys>>>>;
    const KEY_LENS: &'static [Option<usize>] = Keys::LENS;

    #[inline]
    fn names_agree(queries: &[usize], keys: &[usize]) -> bool {
        // Heads and groups may have names of their own.
        let is_one_name = |axis: usize| {
            S::LENS[axis].is_none()
                && Keys::LENS[axis].is_none()
                && (axis + 3 < S::RANK || S::axis_name(axis).is_some_and(|name| Keys::axis_name(axis) == Some(name)))
        };
        (0..S::RANK - 2).all(|axis| queries[axis] == keys[axis] || !is_one_name(axis))
    }
}

/// The part of [`Attend`] that waits for `cargo build`. It is called as the checks in `at_build` are.
#[track_caller]
pub(crate) const fn heads_divide(queries: &[Option<usize>], keys: &[Option<usize>]) {
    if let ([.., Some(heads), _, _], [.., Some(groups), _, _]) = (queries, keys)
        && !heads.is_multiple_of(*groups)
    {
        let start = ConstText::new("queries of shape ").shape(queries).str(" cannot attend to keys of shape ");
        let cause = start.shape(keys).str(": ").num(*groups).str(" heads of keys do not divide ").num(*heads);
        cause.str(" heads of queries; the axes are [.., heads, positions, width]").fail()
    }
}
