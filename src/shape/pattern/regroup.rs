//! The rule of `rearrange!` and `reduce!`.
//!
//! A length is a product, so the order of its names does not matter here, and a set of them is a mask over a list.

use typenum::{B0, B1};

use super::Spelling;
use super::frame::{AtMostSix, Frame, Framed, HasRank, Outlined, Reformed, Step, same_dims};
use super::lengths::{Dividend, Factors, IsOne, Measure, Ratio};
use super::natural::{Flag, List, Natural};
use crate::shape::number::Tabled;
use crate::shape::require::{After, Claim, Done, requirements, terms};
use crate::shape::{AnyRank, Dim, Fixed, Shape, Unit};

/// An axis of the operand. The lowest bit of `KNOWN` says whether a name takes what the others leave. The rest pick
/// those others from `NUMBER`, which is the product of the axis's numbers, and the given lengths.
pub struct Split<const KNOWN: usize, const NUMBER: usize = 1>;

/// An axis of the result. `LEFT` picks from what each split leaves, and then from the axes of `...`. `KNOWN` picks
/// from `NUMBER` and the given lengths.
pub struct Merge<const LEFT: usize, const KNOWN: usize, const NUMBER: usize = 1>;

terms! {
    /// The operand's [`Frame`] and six of [`Split`]; the result's outline and six of [`Merge`].
    Sides<F, Splits, O, Merges>;
}

/// The shape of an operand that fits the pattern `P`, with the list of lengths `Given`.
pub trait Regroup<P, Given> {
    /// The result's shape, or `AnyRank` for a dynamic operand.
    type Shape;
}

#[diagnostic::do_not_recommend]
impl<P, Given> Regroup<P, Given> for AnyRank {
    type Shape = Self;
}

impl<
    S: Shape,
    P,
    Given,
    Splits,
    O,
    Merges,
    Named,
    Spread,
    Start,
    Left,
    Checks,
    Held,
    Axes,
    Out,
    const NAMED: usize,
    const BEFORE: usize,
    const AFTER: usize,
> Regroup<P, Given> for S
where
    P: Spelling<Arguments = Sides<Frame<NAMED, BEFORE, AFTER>, Splits, O, Merges>>,
    After<O, Framed<S, Frame<NAMED, BEFORE, AFTER>>>: HasRank<S, NAMED, Out = (Named, Spread)>,
    After<Spread, Dims<Given>>: AreDims<S, Out = Start>,
    After<Start, Splitting<Splits, Named, Spread, Given>>: SplitInTable<S, Out = (Left, Checks)>,
    Checks: Hold<S, Out = Held>,
    After<Held, Outlined<O, Merges, Spread>>: AtMostSix<Spread, Out = Axes>,
    After<Axes, Merging<Axes, Left, Given>>: MergeInTable<S, Out = Out>,
{
    type Shape = Out;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "a length beside the pattern has no name, which shape `{S}` needs for it",
        label = "after `dyn`, give a dimension: `x.shape().0`, or `Dyn::<Name>::new(len)`"
    )]
    AreDims<S>;
    #[diagnostic::on_unimplemented(
        message = "cannot split axes of shape `{S}`: a length is generic or beyond the number table",
        label = "name the result, as in `\"..\" as shape![..]`, and `cargo build` checks it"
    )]
    SplitInTable<S>;
    #[diagnostic::on_unimplemented(
        message = "cannot split `{X}` of shape `{S}`: it is not a multiple of `{By}`",
        label = "the lengths in brackets must divide their axis"
    )]
    Divides<S, X, By>;
    #[diagnostic::on_unimplemented(
        message = "cannot merge axes of shape `{S}`: a length or the product is generic or beyond the number table",
        label = "name the result, as in `\"..\" as shape![..]`, and `cargo build` checks it"
    )]
    MergeInTable<S>;
}

terms! {
    /// The claim that each of a list is a dimension.
    Dims<L>;
    /// The claim that the compiler can work out the splits of the named axes. It gives the lists of [`SplitAll`].
    Splitting<Splits, Named, Spread, Given>;
    /// The claim that the compiler can work out each of a tuple of [`Merge`] and dimensions. It gives the shape.
    Merging<Axes, Left, Given>;
    /// The check that `By` does not divide `X`, which always fails.
    Uneven<X, By>;
    /// The check that two dimensions are one.
    Same<X, By>;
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

/// A list of checks that all hold.
pub trait Hold<S> {
    type Out;
}

impl<S> Hold<S> for () {
    type Out = Done;
}

impl<S, X, By, Rest> Hold<S> for (Uneven<X, By>, Rest)
where
    Uneven<X, By>: Divides<S, X, By>,
{
    type Out = <Uneven<X, By> as Divides<S, X, By>>::Out;
}

impl<S, X, By, Rest, Proved, Out> Hold<S> for (Same<X, By>, Rest)
where
    Step: Equals<S, X, By, Out = Proved>,
    After<Proved, Rest>: Hold<S, Out = Out>,
{
    type Out = Out;
}

#[diagnostic::on_unimplemented(
    message = "the pattern has `{By}` where shape `{S}` has `{X}`",
    label = "where every length of an axis is given, they must multiply to it"
)]
pub trait Equals<S, X, By> {
    type Out;
}

same_dims!(Equals);

/// The bit that says whether a name takes the rest, for an axis `X` with a list of `Known` lengths.
pub trait SplitOne<X, Known> {
    type Left;
    /// `Later`, after this axis's check if it needs one.
    type Checks<Later: List>: List;
}

impl<X> SplitOne<X, ()> for B1 {
    type Left = X;
    type Checks<Later: List> = Later;
}

impl<X: Dividend<(Y, Rest)>, Y, Rest> SplitOne<X, (Y, Rest)> for B1
where
    (Y, Rest): Factors,
{
    type Left = X::Left;
    type Checks<Later: List> = Unless<X::IsWhole, Uneven<X, <(Y, Rest) as Factors>::Product>, Later>;
}

impl<X> SplitOne<X, ()> for B0 {
    type Left = Unit;
    type Checks<Later: List> = (Same<X, Fixed<1>>, Later);
}

impl<X, Y> SplitOne<X, (Y, ())> for B0 {
    type Left = Unit;
    type Checks<Later: List> = (Same<X, Y>, Later);
}

impl<X, Y, Z, Rest> SplitOne<X, (Y, (Z, Rest))> for B0
where
    (Y, (Z, Rest)): Factors,
    Ratio<X, (Y, (Z, Rest))>: Measure,
{
    type Left = Unit;
    type Checks<Later: List> =
        Unless<IsOne<Ratio<X, (Y, (Z, Rest))>>, Same<X, <(Y, (Z, Rest)) as Factors>::Product>, Later>;
}

type Unless<Holds, Check, Later> = <<Holds as Flag>::Not as Flag>::Keep<Check, Later>;
type Mask<const BITS: usize> = <Fixed<BITS> as Tabled>::Num;
type Known<Bits, const NUMBER: usize, Given> = <Bits as Natural>::Pick<(Fixed<NUMBER>, Given), ()>;
type Half<N> = <N as Natural>::Half;

/// A list of dimensions, under a list of [`Split`] that is at least as long.
pub trait SplitAll<Splits, Given> {
    /// What each leaves, followed by `Tail`.
    type Left<Tail: List>: List;
    type Checks: List;
}

impl<Splits, Given> SplitAll<Splits, Given> for () {
    type Left<Tail: List> = Tail;
    type Checks = ();
}

impl<X, Rest: SplitAll<Later, Given>, Later, Given: List, const KNOWN: usize, const NUMBER: usize>
    SplitAll<(Split<KNOWN, NUMBER>, Later), Given> for (X, Rest)
where
    Fixed<KNOWN>: Tabled<Num: Natural>,
    <Mask<KNOWN> as Natural>::Low: SplitOne<X, Known<Half<Mask<KNOWN>>, NUMBER, Given>>,
{
    type Left<Tail: List> = (
        <<Mask<KNOWN> as Natural>::Low as SplitOne<X, Known<Half<Mask<KNOWN>>, NUMBER, Given>>>::Left,
        Rest::Left<Tail>,
    );
    type Checks =
        <<Mask<KNOWN> as Natural>::Low as SplitOne<X, Known<Half<Mask<KNOWN>>, NUMBER, Given>>>::Checks<Rest::Checks>;
}

impl<Splits: Reformed, Named: Reformed, Spread: Reformed, Given> Claim for Splitting<Splits, Named, Spread, Given>
where
    Named::List: SplitAll<Splits::List, Given>,
{
    type Out = (
        <Named::List as SplitAll<Splits::List, Given>>::Left<Spread::List>,
        <Named::List as SplitAll<Splits::List, Given>>::Checks,
    );
}

/// An axis of the result: a [`Merge`], or a dimension from `...`.
pub trait MergeOne<Left, Given> {
    type Dim;
}

impl<D: Dim, Left, Given> MergeOne<Left, Given> for D {
    type Dim = D;
}

type Merged<const LEFT: usize, Left, Known> = <Mask<LEFT> as Natural>::Pick<Left, Known>;

impl<Left: List, Given: List, const LEFT: usize, const KNOWN: usize, const NUMBER: usize> MergeOne<Left, Given>
    for Merge<LEFT, KNOWN, NUMBER>
where
    Fixed<LEFT>: Tabled<Num: Natural>,
    Fixed<KNOWN>: Tabled<Num: Natural>,
    Merged<LEFT, Left, Known<Mask<KNOWN>, NUMBER, Given>>: Factors,
{
    type Dim = <Merged<LEFT, Left, Known<Mask<KNOWN>, NUMBER, Given>> as Factors>::Product;
}

macro_rules! merges {
    ($(($($axis:ident)*))*) => {$(
        impl<Left, Given, $($axis: MergeOne<Left, Given>),*> Claim for Merging<($($axis,)*), Left, Given> {
            type Out = ($($axis::Dim,)*);
        }
    )*};
}
merges!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F));
