//! Taking a shape apart around a pattern's `...`, and putting one together.

use super::natural::List;
use crate::shape::Unit;
use crate::shape::require::{Claim, requirements, terms};

/// In place of the number of axes after `...`, where there is no `...`.
pub const CLOSED: usize = usize::MAX;

/// How many axes a pattern names in an operand: in all, before `...` and after it.
pub struct Frame<const NAMED: usize, const BEFORE: usize, const AFTER: usize>;

/// How many axes a pattern names in the result, how many of them come before `...`, and whether that is there.
pub struct Outline<const NAMED: usize, const BEFORE: usize, const OPEN: bool>;

pub trait CutFront<const LEN: usize> {
    type Front;
    type Rest;
}

pub trait CutBack<const LEN: usize> {
    type Rest: Reformed;
    type Back;
}

pub trait Join<Back> {
    type Joined: Reformed;
}

impl CutBack<CLOSED> for () {
    type Rest = ();
    type Back = ();
}

macro_rules! cuts {
    ($($front_len:literal $front:tt $back_len:literal $back:tt)*) => {$(
        cuts!(@one $front_len $front $back_len $back);
    )*};
    (@one $front_len:literal ($($front:ident)*) $back_len:literal ($($back:ident)*)) => {
        impl<$($front,)* $($back),*> CutFront<$front_len> for ($($front,)* $($back,)*) {
            type Front = ($($front,)*);
            type Rest = ($($back,)*);
        }
        impl<$($front,)* $($back),*> CutBack<$back_len> for ($($front,)* $($back,)*) {
            type Rest = ($($front,)*);
            type Back = ($($back,)*);
        }
        impl<$($front,)* $($back),*> Join<($($back,)*)> for ($($front,)*) {
            type Joined = ($($front,)* $($back,)*);
        }
    };
}

cuts! {
    0 () 0 ()  0 () 1 (U)  0 () 2 (U V)  0 () 3 (U V W)  0 () 4 (U V W X)  0 () 5 (U V W X Y)  0 () 6 (U V W X Y Z)
    1 (A) 0 ()  1 (A) 1 (U)  1 (A) 2 (U V)  1 (A) 3 (U V W)  1 (A) 4 (U V W X)  1 (A) 5 (U V W X Y)
    2 (A B) 0 ()  2 (A B) 1 (U)  2 (A B) 2 (U V)  2 (A B) 3 (U V W)  2 (A B) 4 (U V W X)
    3 (A B C) 0 ()  3 (A B C) 1 (U)  3 (A B C) 2 (U V)  3 (A B C) 3 (U V W)
    4 (A B C D) 0 ()  4 (A B C D) 1 (U)  4 (A B C D) 2 (U V)
    5 (A B C D E) 0 ()  5 (A B C D E) 1 (U)
    6 (A B C D E F) 0 ()
}

/// Other forms of a tuple of dimensions.
pub trait Reformed {
    /// Filled up to six with `Unit`.
    type Six;
    /// As pairs that end in `()`.
    type List: List;
}

macro_rules! list {
    () => { () };
    ($first:ident $($rest:ident)*) => { ($first, list!($($rest)*)) };
}

macro_rules! forms {
    ($($($dim:ident)*, $($filler:ident)*;)*) => {$(
        impl<$($dim),*> Reformed for ($($dim,)*) {
            type Six = ($($dim,)* $($filler,)*);
            type List = list!($($dim)*);
        }
    )*};
}

forms! {
    , Unit Unit Unit Unit Unit Unit;
    A, Unit Unit Unit Unit Unit;
    A B, Unit Unit Unit Unit;
    A B C, Unit Unit Unit;
    A B C D, Unit Unit;
    A B C D E, Unit;
    A B C D E F, ;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "the pattern names {NAMED} axes in an operand of shape `{S}`",
        label = "name each axis, or write `...` for the rest; for a generic shape, name the result with `as`"
    )]
    HasRank<S; const NAMED: usize>;
    #[diagnostic::on_unimplemented(
        message = "the pattern's result has more than six axes",
        label = "`into_dyn()` gives a `DynTensor`, which takes any rank"
    )]
    AtMostSix<Spread>;
}

terms! {
    /// The claim that `S` fits a [`Frame`]. It gives both parts of its [`Framing`].
    Framed<S, F>;
    /// The claim that a tuple holds as many of `Six` as an [`Outline`] names, with `Spread` for its `...`.
    Outlined<O, Six, Spread>;
}

/// A [`Frame`] that fits shape `S`.
pub trait Framing<S> {
    /// The axes that the pattern names.
    type Named: Reformed;
    /// The axes of `...`.
    type Spread: Reformed;
}

type Back<S, const BEFORE: usize, const AFTER: usize> = <<S as CutFront<BEFORE>>::Rest as CutBack<AFTER>>::Back;

impl<S, const NAMED: usize, const BEFORE: usize, const AFTER: usize> Framing<S> for Frame<NAMED, BEFORE, AFTER>
where
    S: CutFront<BEFORE, Rest: CutBack<AFTER>>,
    S::Front: Join<Back<S, BEFORE, AFTER>>,
{
    type Named = <S::Front as Join<Back<S, BEFORE, AFTER>>>::Joined;
    type Spread = <S::Rest as CutBack<AFTER>>::Rest;
}

impl<S, F: Framing<S>> Claim for Framed<S, F> {
    type Out = (F::Named, F::Spread);
}

impl<Six: CutFront<NAMED>, Spread, const NAMED: usize, const BEFORE: usize> Claim
    for Outlined<Outline<NAMED, BEFORE, false>, Six, Spread>
{
    type Out = Six::Front;
}

impl<Six, Spread, Named, Start, const NAMED: usize, const BEFORE: usize> Claim
    for Outlined<Outline<NAMED, BEFORE, true>, Six, Spread>
where
    Six: CutFront<NAMED, Front = Named>,
    Named: CutFront<BEFORE, Front: Join<Spread, Joined = Start>>,
    Start: Join<Named::Rest>,
{
    type Out = Start::Joined;
}

/// Stands before a requirement on single axes, so that it can wait for the one before.
pub struct Step;

/// Implements a requirement `Name<S, X, Y>` where the two dimensions are one, and `Unit` equals `Fixed<1>`. That is
/// quicker to prove than a claim.
macro_rules! same_dims {
    ($name:ident $(, $letter:ident)?) => {
        same_dims!(@each $name [$($letter)?] [D] D, D);
        same_dims!(@each $name [$($letter)?] [] $crate::shape::Unit, $crate::shape::Fixed<1>);
        same_dims!(@each $name [$($letter)?] [] $crate::shape::Fixed<1>, $crate::shape::Unit);
    };
    (@each $name:ident [$($letter:ident)?] [$($dim:ident)?] $x:ty, $y:ty) => {
        #[diagnostic::do_not_recommend]
        impl<S, $($dim,)? $(const $letter: char)?> $name<S, $x, $y, $($letter)?> for Step {
            type Out = $crate::shape::require::Done;
        }
    };
}
pub(super) use same_dims;
