//! The shape of a subscript's result.

use super::kinds::{Lending, List, Mode, OnAxis, Outcome, Wholes, Written};
use super::value::Typed;
use crate::layout::subscript::Entries;
use crate::shape::ConstText;
use crate::shape::dim::{Dim, Fixed, Unit};
use crate::shape::number::{AtMost, Length, Minus};
use crate::shape::require::{After, Claim, Done, No, requirements, terms};
use crate::shape::tuple::Shape;

/// A subscript that fits the shape `S`: the rule of `at`, and with [`Loose`] of `at_dyn`. This trait is sealed.
///
/// ```
/// # use shapebound::prelude::*;
/// use shapebound::shape::subscript::Subscript;
/// fn check<I: Subscript<shape![5, 3], Out = shape![3]>>(_: I) {}
/// check(ix![1..-1, 0]);
/// ```
pub trait Subscript<S, M = Exact>: Entries {
    /// The result's shape.
    type Out: Shape;

    #[doc(hidden)]
    type Lending: Lending;

    /// The length that each axis needs to have the literals.
    #[doc(hidden)]
    const NEEDS: [usize; 6];
}

/// Marks the rule of `at`, under which fixed lengths stay fixed.
///
/// ```
/// # use shapebound::{prelude::*, shape::subscript::*};
/// fn check<I: Subscript<shape![5], Exact, Out = shape![4]>>(_: I) {}
/// check(ix![1..]);
/// ```
pub struct Exact(());

/// Marks the rule of `at_dyn`, under which a length that depends on the axis's becomes a `Dyn`.
///
/// ```
/// # use shapebound::{prelude::*, shape::subscript::*};
/// fn check<I: Subscript<shape![5], Loose, Out = shape![dyn Less<Fixed<5>>]>>(_: I) {}
/// check(ix![1..]);
/// ```
pub struct Loose(());

// `Probe` is a type that is still open when the requirement fails, which keeps the compiler from advising a `where` clause.
requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot subscript shape `{S}`",
        label = "nothing is known of the axes of a generic shape",
        note = "spell out the axes, as in `shape![type B, N]`, or subscript `view().into_dyn()`"
    )]
    HasAxes<S, Probe>;
    #[diagnostic::on_unimplemented(
        message = "the subscript takes more axes than shape `{S}` has",
        label = "it takes {AXES}: one for each entry but `None` and `...`"
    )]
    EnoughAxes<S; const AXES: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot work out what is left of axis {AXIS} of shape `{S}`: a length is generic or beyond the number table",
        label = "`at_dyn` and `at_dyn_mut` take any length, and so does a range with `=> Name`"
    )]
    InTable<S, Probe; const AXIS: usize>;
    #[diagnostic::on_unimplemented(
        message = "the range for axis {AXIS} does not fit shape `{S}`",
        label = "it needs a length of at least {NEEDS}, and must not end before it starts"
    )]
    RangeFits<S; const AXIS: usize, const NEEDS: usize>;
    #[diagnostic::on_unimplemented(
        message = "the subscript gives shape `{S}` more than six axes",
        label = "each `None` adds one",
        note = "`DynTensor` takes any rank"
    )]
    AtMostSix<S>;
}

// A literal must be within a fixed axis, but generic code must need no proof of that. So the rule has to fail where the
// compiler can prove the opposite, and no bound says that. The fallback of integer literals does: a subscript carries
// an untyped `0` for each axis. Where nothing is proved, only `u8` is left for its type. Where the entry is provably
// outside, `i32` fits as well, the literal falls back to that, and `Inside` refuses it.

pub trait Settles<Probe> {}

impl<C> Settles<u8> for C {}
impl<C: Claim<Out = No>> Settles<i32> for C {}

#[diagnostic::on_unimplemented(
    message = "the subscript is outside axis {AXIS} of shape `{S}`",
    label = "its entry for that axis needs a length of at least {NEEDS}"
)]
pub trait Inside<S, const AXIS: usize, const NEEDS: usize> {}

#[diagnostic::do_not_recommend]
impl<S, const AXIS: usize, const NEEDS: usize> Inside<S, AXIS, NEEDS> for u8 {}
// Never used. It keeps the compiler from taking `u8` as the only choice.
#[diagnostic::do_not_recommend]
impl<S, const AXIS: usize, const NEEDS: usize> Inside<S, AXIS, NEEDS> for u16 {}

terms! {
    /// The claim that `S` is a tuple. It gives the rank, and the axes padded to six.
    Padded<S>;
    /// The claim that nested pairs hold at most six axes. It gives their shape.
    Gathered<Axes>;
}

macro_rules! pairs {
    ($front:ty;) => { $front };
    ($front:ty; $next:ident $($rest:ident)*) => { pairs!(($front, $next); $($rest)*) };
}

macro_rules! ranks {
    ($($rank:literal: $($dim:ident)*, $($pad:ident)*;)*) => {$(
        impl<$($dim),*> Claim for Padded<($($dim,)*)> {
            type Out = (Fixed<$rank>, $($dim,)* $($pad,)*);
        }

        impl<$($dim),*> Claim for Gathered<pairs!((); $($dim)*)> {
            type Out = ($($dim,)*);
        }
    )*};
}
ranks! {
    0: , Unit Unit Unit Unit Unit Unit;
    1: A, Unit Unit Unit Unit Unit;
    2: A B, Unit Unit Unit Unit;
    3: A B C, Unit Unit Unit;
    4: A B C D, Unit Unit;
    5: A B C D E, Unit;
    6: A B C D E F, ;
}

// The impl is for any type, since the compiler would quote one for `Ix` in every error.
/// Each row takes the entry for one axis off a list, and adds its outcome to the axes built so far.
macro_rules! rule {
    ($($axis:literal: $wait:ident $list:ident $built:ty => $dim:ident $entry:ident $needs:ident $outcome:ident
        $probe:ident $done:ident $later:ident $more:ident;)*) => {
        #[doc(hidden)]
        impl<
            I, S, M: Mode, Kinds: Written, Rank, Spare: Wholes, L0: List, Out: Shape,
            $($dim: Dim, $entry: OnAxis, $outcome: Outcome, $probe, $done, $later: List, $more,)*
            $(const $needs: usize,)* const AXES: usize,
        > Subscript<S, M> for I
        where
            I: Typed<Summary = (Kinds, ($($probe,)*), Fixed<AXES>)>,
            After<Kinds, After<S, Padded<S>>>: HasAxes<S, P0, Out = (Rank, $($dim,)*)>,
            After<Rank, Length<Minus<Rank, Fixed<AXES>>>>: EnoughAxes<S, AXES, Out = Spare>,
            Kinds: Written<Spelt<Spare> = L0>,
            $(
                $list: List<Next = $entry, Later = $later>,
                $entry: OnAxis<Needs = Fixed<$needs>>,
                After<$wait, After<$dim, $entry::Outcome<$dim, M>>>: InTable<S, $probe, $axis, Out = $outcome>,
                $outcome: RangeFits<S, $axis, $needs, Out = $done> + Outcome<Onto<$list::Lead<$built>> = $more>,
                After<$done, AtMost<Fixed<$needs>, $dim>>: Settles<$probe>,
                After<$done, $probe>: Inside<S, $axis, $needs>,
            )*
            After<D5, Gathered<L6::Lead<A6>>>: AtMostSix<S, Out = Out>,
        {
            type Out = Out;
            type Lending = Kinds::Lending;
            const NEEDS: [usize; 6] = [$($needs),*];
        }
    };
}

rule! {
    0: Done L0 () => X0 E0 N0 O0 P0 D0 L1 A1;
    1: D0 L1 A1 => X1 E1 N1 O1 P1 D1 L2 A2;
    2: D1 L2 A2 => X2 E2 N2 O2 P2 D2 L3 A3;
    3: D2 L3 A3 => X3 E3 N3 O3 P3 D3 L4 A4;
    4: D3 L4 A4 => X4 E4 N4 O4 P4 D4 L5 A5;
    5: D4 L5 A5 => X5 E5 N5 O5 P5 D5 L6 A6;
}

/// Checks the literals that `cargo check` could not, where a length is generic or beyond the number table.
#[track_caller]
pub(crate) const fn at_build(lens: &[Option<usize>], needs: [usize; 6]) {
    let mut axis = 0;
    while axis < lens.len() {
        if matches!(lens[axis], Some(len) if len < needs[axis]) {
            let text = ConstText::new("the subscript is outside axis ").num(axis).str(" of shape ").shape(lens);
            text.str(": its entry for that axis needs a length of at least ").num(needs[axis]).fail();
        }
        axis += 1;
    }
}
