//! Taking a shape apart around a pattern's `...`, and putting one together.

use crate::shape::require::{Claim, requirements, terms};
use crate::shape::{Shape, Unit};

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
    type Rest;
    type Back;
}

pub trait Join<Back> {
    type Joined;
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
    type List;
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
    /// The claim that `S` fits a [`Frame`]. It gives the named axes, filled up to six, and the shape of `...`.
    Framed<S, F>;
    /// The claim that a shape holds as many of `Six` as an [`Outline`] names, with `Spread` for its `...`.
    Outlined<O, Six, Spread>;
}

impl<S, Rest, Named, const NAMED: usize, const BEFORE: usize, const AFTER: usize> Claim
    for Framed<S, Frame<NAMED, BEFORE, AFTER>>
where
    S: CutFront<BEFORE, Rest = Rest, Front: Join<Rest::Back, Joined = Named>>,
    Rest: CutBack<AFTER>,
    Named: Reformed,
{
    type Out = (Named::Six, Rest::Rest);
}

impl<Six: CutFront<NAMED, Front: Shape>, Spread, const NAMED: usize, const BEFORE: usize> Claim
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
