//! What `cargo check` sees of a `rearrange!` or `reduce!` whose result the caller names: both ranks, and the axes that
//! carry over. Those need no arithmetic.

use core::marker::PhantomData;

use super::Spelling;
use super::einsum::{Lookup, Place};
use super::frame::{CLOSED, Frame, Framed, HasRank, Reformed};
use crate::shape::Shape;
use crate::shape::require::{After, Claim, Done, requirements, terms};

/// In place of the operand's axis, for an axis of the result that is split, merged or new.
pub const COMPUTED: usize = usize::MAX;

/// The ranks of both sides, and for six axes of the result the [`Place`] of each in the operand. With `...`, which
/// makes it `OPEN`, the shapes may be generic, and all is left to the build.
pub struct Carried<const OPEN: bool, const FROM: usize, const TO: usize, Six>(PhantomData<Six>);

/// A shape that the pattern `P` may turn into `To`.
pub trait Gives<P, To> {}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "the pattern gives {RANK} axes, not shape `{To}`",
        label = "the shape after `as` is that of the result"
    )]
    GivesRank<To; const RANK: usize>;
    #[diagnostic::on_unimplemented(
        message = "the pattern cannot turn shape `{S}` into `{To}`",
        label = "an axis that is neither split nor merged keeps its dimension, which `{X}` does not"
    )]
    KeepsDim<S, To, X>;
}

terms! {
    /// The claim that `X` is the dimension at a [`Place`] of `Six`.
    Keeps<At, Six, X>;
}

/// The claim `F` that a shape is [`Framed`], which is not asked of an `OPEN` pattern.
pub struct Ranked<const OPEN: bool, F>(PhantomData<F>);

impl<Six, X> Claim for Keeps<Place<COMPUTED>, Six, X> {
    type Out = Done;
}

macro_rules! keeps {
    ($($at:literal)*) => {$(
        impl<Six, X> Claim for Keeps<Place<$at>, Six, X>
        where
            Place<$at>: Lookup<((), Six), Dim = X>,
        {
            type Out = Done;
        }
    )*};
}
keeps!(0 1 2 3 4 5);

impl<F> Claim for Ranked<true, F> {
    type Out = ((), ());
}

impl<S, F, Out> Claim for Ranked<false, Framed<S, F>>
where
    Framed<S, F>: Claim<Out = Out>,
{
    type Out = Out;
}

/// Each row is an axis of the result: its place, its dimension, the proof that it waits for, and its own.
macro_rules! rule {
    ($($at:ident $x:ident $wait:ident $proved:ident;)*) => {
        impl<S: Shape, P, To, Named, Six, Result, Rest, $($at, $x, $proved,)* const OPEN: bool, const FROM: usize, const TO: usize>
            Gives<P, To> for S
        where
            P: Spelling<Arguments = Carried<OPEN, FROM, TO, ($($at,)*)>>,
            After<AtA, Ranked<OPEN, Framed<S, Frame<FROM, FROM, CLOSED>>>>: HasRank<S, FROM, Out = (Named, ())>,
            After<Named, After<To, Ranked<OPEN, Framed<To, Frame<TO, TO, CLOSED>>>>>:
                GivesRank<To, TO, Out = (Result, Rest)>,
            Named: Reformed<Six = Six>,
            Result: Reformed<Six = ($($x,)*)>,
            $(After<$wait, Keeps<$at, Six, $x>>: KeepsDim<S, To, $x, Out = $proved>,)*
        {
        }
    };
}

rule! {
    AtA A Rest ProvedA;
    AtB B ProvedA ProvedB;
    AtC C ProvedB ProvedC;
    AtD D ProvedC ProvedD;
    AtE E ProvedD ProvedE;
    AtF F ProvedE ProvedF;
}
