//! The rule of `rearrange!` and `reduce!`.
//!
//! A length is a product, so the order of its names does not matter here, and a set of them is a mask over a list.

use typenum::{B0, B1, UInt, UTerm};

use super::Spelling;
use super::frame::{AtMostSix, Frame, Framed, HasRank, Outlined, Reformed};
use super::lengths::{Judged, Merged, Ratio, Spelt};
use crate::shape::number::{Halve, Just, Number};
use crate::shape::require::{After, Claim, Done, No, SameDim, Yes, requirements, terms};
use crate::shape::{AnyRank, Dim, Fixed, Shape};

/// An axis of the operand. The lowest bit of `KNOWN` says whether a name takes what the others leave. The rest pick
/// those others from `NUMBER`, which is the product of the axis's numbers, and the given lengths.
pub struct Split<const KNOWN: usize, const NUMBER: usize>;

/// An axis of the result. `LEFT` picks from what each of six splits leaves, and then from the axes of `...`. `KNOWN`
/// picks from `NUMBER` and the given lengths.
pub struct Merge<const LEFT: usize, const KNOWN: usize, const NUMBER: usize>;

terms! {
    /// The operand's [`Frame`] and six of [`Split`]; the result's outline and six of [`Merge`].
    Sides<F, Splits, O, Merges>;
}

/// The shape of an operand that fits the pattern `P`, with the list of lengths `Given`.
pub trait Regroup<P, Given> {
    /// The result's shape, or `AnyRank` for a dynamic operand.
    type Shape;
}

/// A mask, as the entries that it picks from `List`, followed by `Tail`.
pub trait Pick<List, Tail> {
    type Picked;
}

impl<List, Tail> Pick<List, Tail> for UTerm {
    type Picked = Tail;
}

impl<High, Low, Tail> Pick<(), Tail> for UInt<High, Low> {
    type Picked = Tail;
}

impl<High: Pick<Rest, Tail>, X, Rest, Tail> Pick<(X, Rest), Tail> for UInt<High, B0> {
    type Picked = High::Picked;
}

impl<High: Pick<Rest, Tail>, X, Rest, Tail> Pick<(X, Rest), Tail> for UInt<High, B1> {
    type Picked = (X, High::Picked);
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "a length beside the pattern has no name, which shape `{S}` needs for it",
        label = "after `dyn`, give a dimension: `x.shape().0`, or `Dyn::<Name>::new(len)`"
    )]
    AreDims<S>;
    #[diagnostic::on_unimplemented(
        message = "cannot split `{X}` of shape `{S}`: a length is generic or beyond the number table",
        label = "name the result, as in `\"..\" as shape![..]`, and `cargo build` checks it"
    )]
    SplitInTable<S, X>;
    #[diagnostic::on_unimplemented(
        message = "cannot split `{X}` of shape `{S}`: it is not a multiple of `{By}`",
        label = "the lengths in brackets must divide their axis"
    )]
    Divides<S, X, By>;
    #[diagnostic::on_unimplemented(
        message = "the pattern has `{By}` where shape `{S}` has `{X}`",
        label = "where every length of an axis is given, they must multiply to it"
    )]
    Equals<S, X, By>;
    #[diagnostic::on_unimplemented(
        message = "cannot merge axes of shape `{S}`: a length or the product is generic or beyond the number table",
        label = "name the result, as in `\"..\" as shape![..]`, and `cargo build` checks it"
    )]
    MergeInTable<S>;
}

terms! {
    /// The claim that each of a list is a dimension.
    Dims<List>;
    /// The claim that the compiler can work out a [`Split`] of `X`. It gives the product of the known lengths, the
    /// claim that this divides `X`, which gives what is left, and the claim that it equals `X`.
    Splitting<How, X, Given>;
    /// The same, for a list of known lengths. `Open` is the bit that says whether a name takes the rest.
    Dividing<Open, X, Known>;
    /// The claim that the compiler can work out a [`Merge`]. It gives the dimension.
    Merging<How, Left, Given>;
    /// The claim that a ratio can be spelt, if it is whole. It gives the claim that it is, which gives the dimension.
    Leaving<Whole, R>;
}

impl Claim for Dims<()> {
    type Out = Done;
}

impl<X: Dim, Rest> Claim for Dims<(X, Rest)>
where
    Dims<Rest>: Claim,
{
    type Out = Done;
}

impl<X, Given, Mask, Known, Out, const KNOWN: usize, const NUMBER: usize> Claim
    for Splitting<Split<KNOWN, NUMBER>, X, Given>
where
    Fixed<KNOWN>: Number<Num = Mask>,
    Mask: Halve<Half: Pick<(Fixed<NUMBER>, Given), (), Picked = Known>>,
    Dividing<Mask::Bit, X, Known>: Claim<Out = Out>,
{
    type Out = Out;
}

impl<X> Claim for Dividing<B1, X, ()> {
    type Out = (X, Just<X>, Yes);
}

impl<X, Y, Rest, By, Whole, One, Left> Claim for Dividing<B1, X, (Y, Rest)>
where
    Merged<(Y, Rest)>: Claim<Out = By>,
    Judged<Ratio<X, (Y, Rest)>>: Claim<Out = (Whole, One)>,
    Leaving<Whole, Ratio<X, (Y, Rest)>>: Claim<Out = Left>,
{
    type Out = (By, Left, Yes);
}

impl<X> Claim for Dividing<B0, X, ()> {
    type Out = (Fixed<1>, Yes, SameDim<X, Fixed<1>>);
}

impl<X, Y> Claim for Dividing<B0, X, (Y, ())> {
    type Out = (Y, Yes, SameDim<X, Y>);
}

impl<X, Y, Z, Rest, By, Whole, One> Claim for Dividing<B0, X, (Y, (Z, Rest))>
where
    Merged<(Y, (Z, Rest))>: Claim<Out = By>,
    Judged<Ratio<X, (Y, (Z, Rest))>>: Claim<Out = (Whole, One)>,
{
    type Out = (By, Yes, One);
}

impl<R> Claim for Leaving<No, R> {
    type Out = No;
}

impl<R, Left> Claim for Leaving<Yes, R>
where
    Spelt<R>: Claim<Out = Left>,
{
    type Out = Just<Left>;
}

impl<Left, Given, Known, All, Out, const LEFT: usize, const KNOWN: usize, const NUMBER: usize> Claim
    for Merging<Merge<LEFT, KNOWN, NUMBER>, Left, Given>
where
    Fixed<KNOWN>: Number<Num: Pick<(Fixed<NUMBER>, Given), (), Picked = Known>>,
    Fixed<LEFT>: Number<Num: Pick<Left, Known, Picked = All>>,
    Merged<All>: Claim<Out = Out>,
{
    type Out = Out;
}

#[diagnostic::do_not_recommend]
impl<P, Given> Regroup<P, Given> for AnyRank {
    type Shape = AnyRank;
}

type Lefts<A, B, C, D, E, F, Rest> = (A, (B, (C, (D, (E, (F, Rest))))));

/// Each row is a place on both sides. In the operand: the dimension, its split, what [`Splitting`] gives, what is left,
/// the proof that it waits for and its own. In the result: the merge, what it waits for, and the dimension.
macro_rules! rule {
    ($(
        $x:ident $split:ident $by:ident $divides:ident $equals:ident $left:ident $wait:ident $proved:ident,
        $merge:ident $earlier:ident $out:ident;
    )*) => {
        impl<
            S: Shape, P, Given, O, Spread, Rest, Start, Out,
            $($x, $split, $by, $divides, $equals, $left, $proved, $merge, $out,)*
            const NAMED: usize, const BEFORE: usize, const AFTER: usize,
        > Regroup<P, Given> for S
        where
            P: Spelling<Arguments = Sides<Frame<NAMED, BEFORE, AFTER>, ($($split,)*), O, ($($merge,)*)>>,
            After<O, Framed<S, Frame<NAMED, BEFORE, AFTER>>>: HasRank<S, NAMED, Out = (($($x,)*), Spread)>,
            Spread: Reformed<List = Rest>,
            After<Spread, Dims<Given>>: AreDims<S, Out = Start>,
            $(
                After<$wait, Splitting<$split, $x, Given>>: SplitInTable<S, $x, Out = ($by, $divides, $equals)>,
                $divides: Divides<S, $x, $by, Out = $left>,
                After<$left, $equals>: Equals<S, $x, $by, Out = $proved>,
                After<$earlier, Merging<$merge, Lefts<LeftA, LeftB, LeftC, LeftD, LeftE, LeftF, Rest>, Given>>:
                    MergeInTable<S, Out = $out>,
            )*
            After<OutF, Outlined<O, ($($out,)*), Spread>>: AtMostSix<Spread, Out = Out>,
        {
            type Shape = Out;
        }
    };
}

rule! {
    A SplitA ByA DividesA EqualsA LeftA Start ProvedA, MergeA ProvedF OutA;
    B SplitB ByB DividesB EqualsB LeftB ProvedA ProvedB, MergeB OutA OutB;
    C SplitC ByC DividesC EqualsC LeftC ProvedB ProvedC, MergeC OutB OutC;
    D SplitD ByD DividesD EqualsD LeftD ProvedC ProvedD, MergeD OutC OutD;
    E SplitE ByE DividesE EqualsE LeftE ProvedD ProvedE, MergeE OutD OutE;
    F SplitF ByF DividesF EqualsF LeftF ProvedE ProvedF, MergeF OutE OutF;
}
