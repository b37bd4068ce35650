//! The rule of `einsum!`. It takes in one operand at a time, so that an error points at the operand.

use core::marker::PhantomData;

use super::Spelling;
use super::frame::{AtMostSix, Frame, Framed, Framing, HasRank, Outline, Outlined, Reformed, Step, same_dims};
use crate::shape::require::{After, Claim, Done, requirements, terms};
use crate::shape::{AnyRank, Broadcast, Shape};

/// An axis of an operand: six times how many operands ago it came, plus its position among that one's letters.
pub struct Place<const AT: usize>;

/// A letter of an operand, and the [`Place`] where it first comes.
pub struct Letter<const LETTER: char, const FIRST: usize>;

terms! {
    /// An operand's [`Frame`], and six of [`Letter`].
    Letters<F, Six>;
    /// The result's [`Outline`], and six of [`Place`].
    Output<O, Six>;
}

/// The state of the rule among fixed shapes. It starts as `((), Pattern)`, and each operand pairs it with its shape.
pub trait History {
    /// The [`Letters`] of the operands to come, and then the [`Output`].
    type Terms;
    /// The named axes of the operands so far, the latest outermost.
    type Operands;
    /// The shape to which their `...` broadcast.
    type Spread;
}

impl<P: Spelling> History for ((), P) {
    type Terms = P::Arguments;
    type Operands = ();
    type Spread = ();
}

impl<H: History<Terms: Upcoming<Frame: Framing<S>>>, S> History for (H, S)
where
    H::Spread: Widen<<FrameOf<H> as Framing<S>>::Spread>,
{
    type Terms = <H::Terms as Upcoming>::Rest;
    type Operands = (H::Operands, <<FrameOf<H> as Framing<S>>::Named as Reformed>::Six);
    type Spread = <H::Spread as Widen<<FrameOf<H> as Framing<S>>::Spread>>::Wider;
}

/// Terms that start with an operand's.
pub trait Upcoming {
    type Frame;
    type Rest;
}

type FrameOf<H> = <<H as History>::Terms as Upcoming>::Frame;

impl<F, Six, Rest> Upcoming for (Letters<F, Six>, Rest) {
    type Frame = F;
    type Rest = Rest;
}

/// [`Broadcast`], which is slow to prove, but only once two operands have axes for `...`.
pub trait Widen<Own> {
    type Wider;
}

impl<Own> Widen<Own> for () {
    type Wider = Own;
}

macro_rules! widens {
    ($(($($dim:ident)*))*) => {$(
        impl<Own, $($dim),*> Widen<Own> for ($($dim,)*)
        where
            Self: Broadcast<Own>,
        {
            type Wider = <Self as Broadcast<Own>>::Out;
        }
    )*};
}
widens!((A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F));

/// The state where the caller names the result. The build checks it.
pub struct Unchecked<To>(PhantomData<To>);

/// The dimension at a [`Place`].
pub trait Lookup<Operands> {
    type Dim;
}

type Found<Operands, const AT: usize> = <Place<AT> as Lookup<Operands>>::Dim;

macro_rules! places {
    ([$($later:ident)*] $operands:ty;) => {};
    ([$($later:ident)*] $operands:ty; $next:ident: $a:literal $b:literal $c:literal $d:literal $e:literal $f:literal, $($rest:tt)*) => {
        places!(@each [$($later)*] $operands; $a A, $b B, $c C, $d D, $e E, $f F);
        places!([$($later)* $next] ($operands, $next); $($rest)*);
    };
    (@each $later:tt $operands:ty; $($at:literal $dim:ident),*) => { $(places!(@one $later $operands; $at $dim);)* };
    (@one [$($later:ident)*] $operands:ty; $at:literal $dim:ident) => {
        impl<Earlier, A, B, C, D, E, F, $($later),*> Lookup<$operands> for Place<$at> {
            type Dim = $dim;
        }
    };
}

places! {
    [] (Earlier, (A, B, C, D, E, F));
    S: 0 1 2 3 4 5, T: 6 7 8 9 10 11, U: 12 13 14 15 16 17, V: 18 19 20 21 22 23,
    W: 24 25 26 27 28 29, X: 30 31 32 33 34 35, Y: 36 37 38 39 40 41, Z: 42 43 44 45 46 47,
}

#[diagnostic::on_unimplemented(
    message = "the letter {LETTER} has two lengths, `{First}` and `{Here}`",
    label = "this operand has shape `{S}`"
)]
pub trait OneLength<S, First, Here, const LETTER: char> {
    type Out;
}

same_dims!(OneLength, LETTER);

requirements! {
    #[diagnostic::on_unimplemented(
        message = "`...` stands for the axes `{Spread}`, so the pattern's output needs `...` too",
        label = "to sum over an axis, give it a letter"
    )]
    KeepsSpread<Spread>;
}

terms! {
    /// The claim that an [`Outline`] has a place for the axes of `...`.
    Placed<O, Spread>;
}

impl<Spread, const NAMED: usize, const BEFORE: usize> Claim for Placed<Outline<NAMED, BEFORE, true>, Spread> {
    type Out = Done;
}

impl<const NAMED: usize, const BEFORE: usize> Claim for Placed<Outline<NAMED, BEFORE, false>, ()> {
    type Out = Done;
}

/// The shape of an operand that may come next in this `State`.
pub trait Admit<State> {
    type Next;
}

/// A pattern whose last `State` gives the result's shape, or `AnyRank` after a dynamic operand.
pub trait Conclude<State> {
    type Shape;
}

impl<S> Admit<AnyRank> for S {
    type Next = AnyRank;
}

#[diagnostic::do_not_recommend]
impl<Earlier, Last> Admit<(Earlier, Last)> for AnyRank {
    type Next = Self;
}

impl<To, S: Shape> Admit<Unchecked<To>> for S {
    type Next = Unchecked<To>;
}

impl<P> Conclude<AnyRank> for P {
    type Shape = AnyRank;
}

/// Each row is an axis: its letter, where that first comes, both dimensions, the proof that it waits for, and its own.
macro_rules! rules {
    ($($letter:ident $at:ident $first:ident $here:ident $wait:ident $proved:ident;)*) => {
        impl<
            Earlier, Last, Seen, Spread, S: Shape, Rest, Named, Own, Wider, $($first, $here, $proved,)*
            const NAMED: usize, const BEFORE: usize, const AFTER: usize, $(const $letter: char, const $at: usize,)*
        > Admit<(Earlier, Last)> for S
        where
            (Earlier, Last): History<
                Terms = (Letters<Frame<NAMED, BEFORE, AFTER>, ($(Letter<$letter, $at>,)*)>, Rest),
                Operands = Seen,
                Spread = Spread,
            >,
            After<Rest, Framed<S, Frame<NAMED, BEFORE, AFTER>>>: HasRank<S, NAMED, Out = (Named, Own)>,
            Named: Reformed<Six = ($($here,)*)>,
            $(
                Place<$at>: Lookup<(Seen, (A, B, C, D, E, F)), Dim = $first>,
                After<$wait, Step>: OneLength<S, $first, $here, $letter, Out = $proved>,
            )*
            After<ProvedF, Spread>: Widen<Own, Wider = Wider>,
        {
            type Next = After<Wider, ((Earlier, Last), S)>;
        }

        impl<P, Earlier, Last, Seen, Spread, O, Kept, Out, $(const $at: usize),*> Conclude<(Earlier, Last)> for P
        where
            (Earlier, Last): History<Terms = Output<O, ($(Place<$at>,)*)>, Operands = Seen, Spread = Spread>,
            $(Place<$at>: Lookup<Seen>,)*
            After<O, Placed<O, Spread>>: KeepsSpread<Spread, Out = Kept>,
            After<Kept, Outlined<O, ($(Found<Seen, $at>,)*), Spread>>: AtMostSix<Spread, Out = Out>,
        {
            type Shape = Out;
        }
    };
}

rules! {
    LETTER_A AT_A FirstA A Own ProvedA;
    LETTER_B AT_B FirstB B ProvedA ProvedB;
    LETTER_C AT_C FirstC C ProvedB ProvedC;
    LETTER_D AT_D FirstD D ProvedC ProvedD;
    LETTER_E AT_E FirstE E ProvedD ProvedE;
    LETTER_F AT_F FirstF F ProvedE ProvedF;
}
