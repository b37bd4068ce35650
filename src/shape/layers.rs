//! Rules for rotary embeddings, `group_norm` and `interpolate`.

use super::along::AxisWeight;
use super::axis::{Axis, AxisOf};
use super::dim::Dim;
use super::require::{After, Claim, SameDim, requirements, terms};
use super::text::ConstText;
use super::tuple::{Init, Last, Push, Shape};
use crate::sealed::Sealed;

/// A shape `[.., positions, Width]`: the rule of `rotary`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Rotate<shape::Fixed<64>>>() {}
/// check::<shape![9, dyn (), 64]>();
/// ```
pub trait Rotate<Width>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// The shape of a vector with one element for each channel, which is axis 1, of `Input`: the rule of `group_norm`. This
/// trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::PerChannel<shape![1, 6, 8, 8]>>() {}
/// check::<shape![6]>();
/// ```
pub trait PerChannel<Input> {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// A shape whose last one or two axes become `Size`: the rule of `interpolate`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Interpolate};
/// let _: <shape![3, 4, 4] as Interpolate<shape![8, 6]>>::Out = <shape![3, 8, 6]>::SHAPE;
/// ```
pub trait Interpolate<Size>: Shape {
    /// The result's shape.
    type Out: Shape;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot rotate shape `{S}` with a table for heads of `{Width}`",
        label = "the shape must end in positions and then a head of that length, as `[heads, positions, head]` does; one token still needs its axis, from `unsqueeze::<-2>()`"
    )]
    EndsInHead<S, Width>;
    #[diagnostic::on_unimplemented(
        message = "cannot interpolate shape `{S}` to the size `{Size}`",
        label = "the size lists new lengths for the last one or two axes, which the shape must have"
    )]
    SizeFits<S, Size>;
}

terms! {
    /// The claim that `S` has the axes that `Size` replaces. It gives the result.
    Resampled<S, Size>;
}

impl<S: Axis<-1>, W: Dim> Claim for Resampled<S, (W,)> {
    type Out = S::With<W>;
}

impl<S: Axis<-2>, H: Dim, W: Dim> Claim for Resampled<S, (H, W)> {
    type Out = Push<Init<S::With<H>>, W>;
}

#[doc(hidden)]
impl<S: Shape, Width> Rotate<Width> for S
where
    After<Width, (AxisOf<S, -2>, SameDim<Last<S>, Width>)>: EndsInHead<S, Width>,
{
    const SEALED: Sealed = Sealed;
}

#[doc(hidden)]
impl<Weight, Input: AxisWeight<Weight, 1>> PerChannel<Input> for Weight {
    const SEALED: Sealed = Sealed;
}

#[doc(hidden)]
impl<S: Shape, Size, Out: Shape> Interpolate<Size> for S
where
    After<Size, Resampled<S, Size>>: SizeFits<S, Size, Out = Out>,
{
    type Out = Out;
}

/// What `cargo build` checks of `group_norm`.
#[track_caller]
pub(crate) const fn check_groups(lens: &[Option<usize>], groups: usize) {
    if groups == 0 || matches!(lens[1], Some(channels) if channels % groups != 0) {
        let text = ConstText::new("cannot normalise shape ").shape(lens).str(" in ").num(groups);
        text.str(" groups: their number must divide the channels (axis 1)").fail()
    }
}
