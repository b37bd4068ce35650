//! Rules for the operations that make an axis longer, or stack along a new one.

use super::any_rank::{Checked, NotDynamic};
use super::axis::{Axis, AxisOf, HasAxis, NewAxis, SameOffAxis};
use super::dim::{Dim, Dyn, Fixed, Known};
use super::number::{Plus, Resized, Scaled, Total};
use super::require::{After, Claim, Done, SameDims, requirements, terms};
use super::tuple::Shape;
use crate::sealed::Sealed;

/// Shapes that join along `AXIS`: the rule of `cat`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Cat, FixedShape};
/// let _: <shape![2, 3] as Cat<shape![2, 4], 1>>::Out = <shape![2, 7]>::SHAPE;
/// ```
pub trait Cat<Rhs, const AXIS: isize>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const AXIS_INDEX: usize;

    /// The result's shape.
    type Out: Shape;
}

/// A tuple or an array of shapes that join along `AXIS`: the rule of `cat_all`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{CatAll, FixedShape};
/// let _: <[shape![2, 3]; 3] as CatAll<1>>::Out = <shape![2, 9]>::SHAPE;
/// ```
pub trait CatAll<const AXIS: isize>: ShapeList {
    #[doc(hidden)]
    const AXIS_INDEX: usize;

    /// The result's shape.
    type Out: Shape;
}

/// A tuple or an array of shapes that equal each other and `Out` on every axis but `AXIS`: what `cargo check` sees
/// of `cat_as` and `cat_all_as`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<Parts: shape::CatAllAs<0, shape![5010, 3]>>() {}
/// check::<(shape![5003, 3], shape![7, 3])>();
/// ```
pub trait CatAllAs<const AXIS: isize, Out>: ShapeList {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const AXIS_INDEX: usize;
}

/// A tuple or an array of equal shapes, with room for a new axis at `AXIS`: the rule of `stack`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Stack};
/// let _: <[shape![2, 3]; 4] as Stack<1>>::Out = <shape![2, 4, 3]>::SHAPE;
/// ```
pub trait Stack<const AXIS: isize>: ShapeList {
    #[doc(hidden)]
    const AXIS_INDEX: usize;

    /// The result's shape.
    type Out: Shape;
}

/// A shape with one count in `Counts` for each axis: the rule of `repeat`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Repeat};
/// let _: <shape![2, 3] as Repeat<shape![2, 1]>>::Out = <shape![4, 3]>::SHAPE;
/// ```
pub trait Repeat<Counts>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// What `cargo check` sees of `repeat_as`: that `Counts` has one fixed count for each axis. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::RepeatAs<shape![2, 1]>>() {}
/// check::<shape![5003, 3]>();
/// ```
pub trait RepeatAs<Counts>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// A shape whose axis `AXIS` grows by `BEFORE + AFTER`: the rule of `pad`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Pad};
/// let _: <shape![2, 3] as Pad<1, 1, 2>>::Out = <shape![2, 6]>::SHAPE;
/// ```
pub trait Pad<const AXIS: isize, const BEFORE: usize, const AFTER: usize>: Shape {
    #[doc(hidden)]
    const AXIS_INDEX: usize;

    /// The result's shape.
    type Out: Shape;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot concatenate shape `{S}` with `{R}` along axis {AXIS}",
        label = "the ranks must be equal, and so must the lengths on every other axis",
        note = "check the axis; `cat` does not broadcast, so a part that should repeat needs `broadcast_to`"
    )]
    OtherAxesEqual<S, R; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot infer the result of concatenating shape `{S}` with `{R}` along axis {AXIS}",
        label = "it joins `dyn` lengths of different names, or a generic dimension",
        note = "name the result yourself, with `cat_as`"
    )]
    PairHasOneName<S, R; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot concatenate shape `{S}` with `{R}` along axis {AXIS}: a length or the sum is generic or beyond the number table",
        label = "`cargo check` adds only numbers in the table",
        note = "`cat_as` takes any number, and is checked by `cargo build`"
    )]
    PairInTable<S, R; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot infer the result of concatenating the shapes `{S}` along axis {AXIS}",
        label = "it joins `dyn` lengths of different names, or a generic dimension",
        note = "name the result yourself, with `cat_all_as`"
    )]
    OneName<S; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot concatenate the shapes `{S}` along axis {AXIS}: a length or their sum is generic or beyond the number table",
        label = "`cargo check` adds only numbers in the table",
        note = "`cat_all_as` takes any number, and is checked by `cargo build`"
    )]
    CatInTable<S; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "concatenating to shape `{S}` along axis {AXIS} cannot give shape `{Out}`",
        label = "the result keeps the rank, and the length on every other axis"
    )]
    CatKeepsOthers<S, Out; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot stack shape `{S}` with `{R}`",
        label = "all parts must have the same shape",
        note = "to join along an axis that is already there, use `cat`"
    )]
    EqualParts<S, R>;
    #[diagnostic::on_unimplemented(
        message = "cannot repeat shape `{S}` by the counts `{Counts}`",
        label = "there must be one fixed count for each axis",
        note = "write the counts as a shape, with 1 for an axis that stays: `repeat::<shape![2, 1]>()`"
    )]
    CountPerAxis<S, Counts>;
    #[diagnostic::on_unimplemented(
        message = "cannot repeat shape `{S}` by `{Counts}`: a length or product is generic or beyond the number table",
        label = "`cargo check` multiplies only numbers in the table",
        note = "`repeat_as` takes any number, and is checked by `cargo build`"
    )]
    RepeatInTable<S, Counts>;
    #[diagnostic::on_unimplemented(
        message = "cannot pad axis {AXIS} of shape `{S}` by {BEFORE} and {AFTER}: a length is generic or beyond the number table",
        label = "`cargo check` adds only numbers in the table",
        note = "`pad_as` takes any number, and is checked by `cargo build`"
    )]
    PadInTable<S; const AXIS: isize, const BEFORE: usize, const AFTER: usize>;
}

terms! {
    /// The claim that a tuple of dimensions has at most one `Dyn` name. It gives that `Dyn`, or else a `Fixed`.
    SharedName<Dims>;
    /// The claim that `Counts` has a fixed count for each axis of `S`.
    Counted<S, Counts>;
    /// `S`, with each axis scaled by its count.
    Tiled<S, Counts>;
}

/// Joins the names of two dimensions. Only the name of the output counts, not a fixed length.
pub trait JoinName<Rhs> {
    type Out;
}

impl<const N: usize, const M: usize> JoinName<Fixed<M>> for Fixed<N> {
    type Out = Self;
}

impl<const N: usize, Name> JoinName<Dyn<Name>> for Fixed<N> {
    type Out = Dyn<Name>;
}

impl<const N: usize, Name> JoinName<Fixed<N>> for Dyn<Name> {
    type Out = Self;
}

impl<Name> JoinName<Dyn<Name>> for Dyn<Name> {
    type Out = Self;
}

/// A tuple or an array of shapes.
pub trait ShapeList {
    /// The number of parts.
    const COUNT: usize;

    /// The `LENS` of each different part: all of a tuple's, and one for an array.
    const SHAPES: &'static [&'static [Option<usize>]];
}

// Each public rule has a single impl, over one of these, or the compiler would list every tuple's in an error.
pub trait CatAllOf<const AXIS: isize> {
    const AXIS_INDEX: usize;
    type Out: Shape;
}

pub trait CatAllAsOf<const AXIS: isize, Out> {
    const AXIS_INDEX: usize;
}

pub trait StackOf<const AXIS: isize> {
    const AXIS_INDEX: usize;
    type Out: Shape;
}

#[doc(hidden)]
impl<P: ShapeList + CatAllOf<AXIS>, const AXIS: isize> CatAll<AXIS> for P {
    const AXIS_INDEX: usize = <P as CatAllOf<AXIS>>::AXIS_INDEX;
    type Out = <P as CatAllOf<AXIS>>::Out;
}

#[doc(hidden)]
impl<P: ShapeList + CatAllAsOf<AXIS, Out>, Out, const AXIS: isize> CatAllAs<AXIS, Out> for P {
    const SEALED: Sealed = Sealed;
    const AXIS_INDEX: usize = <P as CatAllAsOf<AXIS, Out>>::AXIS_INDEX;
}

#[doc(hidden)]
impl<P: ShapeList + StackOf<AXIS>, const AXIS: isize> Stack<AXIS> for P {
    const AXIS_INDEX: usize = <P as StackOf<AXIS>>::AXIS_INDEX;
    type Out = <P as StackOf<AXIS>>::Out;
}

impl<S: Shape, const N: usize> ShapeList for [S; N] {
    const COUNT: usize = N;
    const SHAPES: &'static [&'static [Option<usize>]] = &[S::LENS];
}

#[doc(hidden)]
impl<S: Shape, Found, X, Joined: Dim, const N: usize, const AXIS: isize> CatAllOf<AXIS> for [S; N]
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, Scaled<X, Fixed<N>>>: CatInTable<Self, AXIS, Out = Joined>,
{
    const AXIS_INDEX: usize = Found::INDEX;
    type Out = Found::With<Joined>;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Out, const N: usize, const AXIS: isize> CatAllAsOf<AXIS, Out> for [S; N]
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, SameOffAxis<S, Out, AXIS>>: CatKeepsOthers<S, Out, AXIS>,
{
    const AXIS_INDEX: usize = Found::INDEX;
}

#[doc(hidden)]
impl<S: NewAxis<AXIS>, const N: usize, const AXIS: isize> StackOf<AXIS> for [S; N] {
    const AXIS_INDEX: usize = S::INDEX;
    type Out = S::With<Fixed<N>>;
}

#[doc(hidden)]
impl<L: Shape, Found, Operand, R, X, Y, Named, Joined: Dim, const AXIS: isize> Cat<Operand, AXIS> for L
where
    Checked<Operand>: NotDynamic<L, Out = R>,
    AxisOf<L, AXIS>: HasAxis<L, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, SameOffAxis<L, R, AXIS>>: OtherAxesEqual<L, R, AXIS, Out = Y>,
    After<Y, SharedName<(X, Y)>>: PairHasOneName<L, R, AXIS, Out = Named>,
    After<Named, Resized<Named, Plus<X, Y>>>: PairInTable<L, R, AXIS, Out = Joined>,
{
    const SEALED: Sealed = Sealed;
    const AXIS_INDEX: usize = Found::INDEX;
    type Out = Found::With<Joined>;
}

impl<X: Dim> Claim for SharedName<(X,)> {
    type Out = X::Plain;
}

/// Implements the rules for each size of tuple. A row gives a part after the first, as given and once checked, the
/// dimension that its requirement waits for, and its own.
macro_rules! tuples {
    ($done:tt) => {};
    ([$($done:tt)*] $count:literal $operand:ident $part:ident $wait:ident $dim:ident; $($more:tt)*) => {
        tuples!(@ $count $dim $($done)* $operand $part $wait $dim;);
        tuples!([$($done)* $operand $part $wait $dim;] $($more)*);
    };
    (@ $count:literal $last:ident $($operand:ident $part:ident $wait:ident $dim:ident;)*) => {
        impl<A: Shape, $($operand, $part: Shape),*> ShapeList for (A, $($operand),*)
        where
            $(Checked<$operand>: NotDynamic<A, Out = $part>,)*
        {
            const COUNT: usize = $count;
            const SHAPES: &'static [&'static [Option<usize>]] = &[A::LENS, $($part::LENS),*];
        }

        impl<DimA: Dim, $($dim,)* Rest> Claim for SharedName<(DimA, $($dim),*)>
        where
            SharedName<($($dim,)*)>: Claim<Out = Rest>,
            DimA::Plain: JoinName<Rest>,
        {
            type Out = <DimA::Plain as JoinName<Rest>>::Out;
        }

        #[doc(hidden)]
        impl<A: Shape, Found, DimA, $($operand, $part: Shape, $dim,)* Named, Joined: Dim, const AXIS: isize> CatAllOf<AXIS> for (A, $($operand),*)
        where
            AxisOf<A, AXIS>: HasAxis<A, AXIS, Out = Found>,
            Found: Axis<AXIS, Dim = DimA>,
            $(Checked<$operand>: NotDynamic<A, Out = $part>,)*
            $(After<$wait, SameOffAxis<A, $part, AXIS>>: OtherAxesEqual<A, $part, AXIS, Out = $dim>,)*
            After<$last, SharedName<(DimA, $($dim),*)>>: OneName<Self, AXIS, Out = Named>,
            After<Named, Resized<Named, Total<(DimA, $($dim),*)>>>: CatInTable<Self, AXIS, Out = Joined>,
        {
            const AXIS_INDEX: usize = Found::INDEX;
            type Out = Found::With<Joined>;
        }

        #[doc(hidden)]
        impl<A: Shape, Found, DimA, $($operand, $part: Shape, $dim,)* Out, const AXIS: isize> CatAllAsOf<AXIS, Out> for (A, $($operand),*)
        where
            AxisOf<A, AXIS>: HasAxis<A, AXIS, Out = Found>,
            Found: Axis<AXIS, Dim = DimA>,
            $(Checked<$operand>: NotDynamic<A, Out = $part>,)*
            $(After<$wait, SameOffAxis<A, $part, AXIS>>: OtherAxesEqual<A, $part, AXIS, Out = $dim>,)*
            After<$last, SameOffAxis<A, Out, AXIS>>: CatKeepsOthers<A, Out, AXIS>,
        {
            const AXIS_INDEX: usize = Found::INDEX;
        }

        #[doc(hidden)]
        impl<A, DimA: Shape, $($operand, $part: Shape, $dim,)* const AXIS: isize> StackOf<AXIS> for (A, $($operand),*)
        where
            A: NewAxis<AXIS, With<Fixed<$count>> = DimA>,
            $(Checked<$operand>: NotDynamic<A, Out = $part>,)*
            $(After<$wait, SameDims<A, $part>>: EqualParts<A, $part, Out = $dim>,)*
        {
            const AXIS_INDEX: usize = A::INDEX;
            type Out = After<$last, DimA>;
        }
    };
}

tuples! {
    []
    2 GivenB B DimA DimB;
    3 GivenC C DimB DimC;
    4 GivenD D DimC DimD;
    5 GivenE E DimD DimE;
    6 GivenF F DimE DimF;
    7 GivenG G DimF DimG;
    8 GivenH H DimG DimH;
}

macro_rules! tilings {
    ($(($($dim:ident $count:ident $out:ident),*))*) => {$(
        impl<$($dim, $count: Known),*> Claim for Counted<($($dim,)*), ($($count,)*)> {
            type Out = Done;
        }

        impl<$($dim, $count, $out),*> Claim for Tiled<($($dim,)*), ($($count,)*)>
        where
            $(Scaled<$dim, $count>: Claim<Out = $out>,)*
        {
            type Out = ($($out,)*);
        }
    )*};
}

tilings! {
    ()
    (A I U)
    (A I U, B J V)
    (A I U, B J V, C K W)
    (A I U, B J V, C K W, D L X)
    (A I U, B J V, C K W, D L X, E M Y)
    (A I U, B J V, C K W, D L X, E M Y, F N Z)
}

#[doc(hidden)]
impl<S: Shape, Counts> RepeatAs<Counts> for S
where
    Counted<S, Counts>: CountPerAxis<S, Counts>,
{
    const SEALED: Sealed = Sealed;
}

#[doc(hidden)]
impl<S: Shape, Counts, Ranked, Out: Shape> Repeat<Counts> for S
where
    Counted<S, Counts>: CountPerAxis<S, Counts, Out = Ranked>,
    After<Ranked, Tiled<S, Counts>>: RepeatInTable<S, Counts, Out = Out>,
{
    const SEALED: Sealed = Sealed;
    type Out = Out;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Padded: Dim, const AXIS: isize, const BEFORE: usize, const AFTER: usize>
    Pad<AXIS, BEFORE, AFTER> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, Resized<X, Total<(Fixed<BEFORE>, X, Fixed<AFTER>)>>>: PadInTable<S, AXIS, BEFORE, AFTER, Out = Padded>,
{
    const AXIS_INDEX: usize = Found::INDEX;
    type Out = Found::With<Padded>;
}
