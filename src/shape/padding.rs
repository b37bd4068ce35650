//! Rules for padding several axes at once.

use super::at_build;
use super::axis::Axis;
use super::dim::{Dim, Fixed};
use super::number::{Resized, Total};
use super::require::{After, Claim, SameDims, requirements, terms};
use super::tuple::{Push, Shape};
use crate::sealed::Sealed;

/// A shape whose last axes grow by `Widths`, a tuple of one `shape![before, after]` for each: the rule of `pad_axes`. This
/// trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, PadAxes};
/// let _: <shape![3, 4, 4] as PadAxes<(shape![1, 1], shape![0, 3])>>::Out = <shape![3, 6, 7]>::SHAPE;
/// ```
pub trait PadAxes<Widths>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const PAIRS: &'static [[usize; 2]];

    /// The result's shape.
    type Out: Shape;
}

/// What `cargo check` sees of `pad_axes_as`: the rank of `Out`, and the axes that are not padded. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::PadAxesAs<(shape![1, 1],), shape![3, 5005]>>() {}
/// check::<shape![3, 5003]>();
/// ```
pub trait PadAxesAs<Widths, Out>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const PAIRS: &'static [[usize; 2]];
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot pad shape `{S}` by `{Widths}`",
        label = "the widths are a tuple of one fixed `shape![before, after]` for each of the last axes, which the shape must have",
        note = "for one axis, the tuple needs its comma: `(shape![1, 2],)`"
    )]
    WidthsListed<S, Widths>;
    #[diagnostic::on_unimplemented(
        message = "cannot pad shape `{S}` by `{Widths}`: a length is generic or beyond the number table",
        label = "`cargo check` adds only numbers in the table",
        note = "`pad_axes_as` takes any number, and is checked by `cargo build`"
    )]
    WidthsInTable<S, Widths>;
    #[diagnostic::on_unimplemented(
        message = "padding shape `{S}` by `{Widths}` cannot give shape `{Out}`",
        label = "the result keeps the rank, and the axes before the padded ones"
    )]
    WidthsResult<S, Widths, Out>;
}

terms! {
    /// The claim that `Widths` lists pairs for the last axes of `S`. It gives the axes before those, and `Widths`.
    Unpadded<S, Widths>;
    /// `S`, with its last axes padded.
    Padded<S, Widths>;
    /// The claim that `Out` is the axes `Front` and then the padded ones.
    FrontKept<Out, Widths, Front>;
}

/// The numbers in a tuple of widths.
pub trait Pairs {
    const PAIRS: &'static [[usize; 2]];
}

impl<S: Shape> Claim for Unpadded<S, ()> {
    type Out = (S, ());
}

impl<S: Shape> Claim for Padded<S, ()> {
    type Out = S;
}

impl Pairs for () {
    const PAIRS: &'static [[usize; 2]] = &[];
}

/// Each row lists the widths of all but the last axis.
macro_rules! widths {
    ($([$($before:ident $after:ident),*])*) => {$(
        widths!(@ [$(const $before: usize, const $after: usize,)*] [$((Fixed<$before>, Fixed<$after>),)*] [$([$before, $after],)*]);
    )*};
    (@ [$($generics:tt)*] [$($earlier:tt)*] [$($pairs:tt)*]) => {
        impl<$($generics)* const Y: usize, const Z: usize> Pairs for ($($earlier)* (Fixed<Y>, Fixed<Z>),) {
            const PAIRS: &'static [[usize; 2]] = &[$($pairs)* [Y, Z]];
        }

        impl<S: Axis<-1>, Front, $($generics)* const Y: usize, const Z: usize> Claim
            for Unpadded<S, ($($earlier)* (Fixed<Y>, Fixed<Z>),)>
        where
            Unpadded<S::Without, ($($earlier)*)>: Claim<Out = (Front, ($($earlier)*))>,
        {
            type Out = (Front, ($($earlier)* (Fixed<Y>, Fixed<Z>),));
        }

        impl<S: Axis<-1>, Front: Shape, Longer: Dim, $($generics)* const Y: usize, const Z: usize> Claim
            for Padded<S, ($($earlier)* (Fixed<Y>, Fixed<Z>),)>
        where
            Padded<S::Without, ($($earlier)*)>: Claim<Out = Front>,
            Resized<S::Dim, Total<(Fixed<Y>, S::Dim, Fixed<Z>)>>: Claim<Out = Longer>,
        {
            type Out = Push<Front, Longer>;
        }
    };
}

widths!([] [A B] [A B, C D] [A B, C D, E F] [A B, C D, E F, G H] [A B, C D, E F, G H, I J]);

impl<Out, Widths, Front, Own, Proved> Claim for FrontKept<Out, Widths, Front>
where
    Unpadded<Out, Widths>: Claim<Out = (Own, Widths)>,
    SameDims<Front, Own>: Claim<Out = Proved>,
{
    type Out = Proved;
}

#[doc(hidden)]
impl<S: Shape, Widths, Front, Listed: Pairs, Out: Shape> PadAxes<Widths> for S
where
    After<Widths, Unpadded<S, Widths>>: WidthsListed<S, Widths, Out = (Front, Listed)>,
    After<Listed, Padded<S, Listed>>: WidthsInTable<S, Widths, Out = Out>,
{
    const SEALED: Sealed = Sealed;
    const PAIRS: &'static [[usize; 2]] = Listed::PAIRS;
    type Out = Out;
}

#[doc(hidden)]
impl<S: Shape, Widths, Front, Listed: Pairs, Out> PadAxesAs<Widths, Out> for S
where
    After<Widths, Unpadded<S, Widths>>: WidthsListed<S, Widths, Out = (Front, Listed)>,
    After<Listed, After<Out, FrontKept<Out, Listed, Front>>>: WidthsResult<S, Widths, Out>,
{
    const SEALED: Sealed = Sealed;
    const PAIRS: &'static [[usize; 2]] = Listed::PAIRS;
}

/// What `cargo build` checks of `pad_axes_as`.
#[track_caller]
pub(crate) const fn check_widths(from: &'static [Option<usize>], pairs: &[[usize; 2]], out: &'static [Option<usize>]) {
    let mut pair = 0;
    while pair < pairs.len() {
        at_build::pad(from, from.len() - pairs.len() + pair, pairs[pair][0], pairs[pair][1], out);
        pair += 1;
    }
}
