//! Rules for the sliding windows of one axis.

use super::at_build::expect_len;
use super::axis::{Axis, AxisOf, HasAxis, NewAxis, SameOffAxis};
use super::dim::{Dim, Fixed, Unit};
use super::number::{AtMost, Minus, Over, Plus, Resized};
use super::require::{After, Claim, requirements, terms};
use super::text::ConstText;
use super::tuple::{Init, Shape};
use super::window::Spans;
use crate::sealed::Sealed;

/// A shape whose axis `AXIS` holds a window of `SIZE`: the rule of `unfold`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Unfold};
/// let _: <shape![10, 7] as Unfold<0, 4, 2>>::Out = <shape![4, 7, 4]>::SHAPE;
/// ```
pub trait Unfold<const AXIS: isize, const SIZE: usize, const STEP: usize>: Shape {
    /// The result's shape.
    type Out: Shape;
}

/// What `cargo check` sees of `unfold_as`: `Out` has one axis more, and keeps all but `AXIS`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::UnfoldAs<0, shape![5001, 7, 3]>>() {}
/// check::<shape![5003, 7]>();
/// ```
pub trait UnfoldAs<const AXIS: isize, Out>: Shape {
    #[doc(hidden)]
    const AXIS_INDEX: usize;

    #[doc(hidden)]
    const SEALED: Sealed;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot unfold axis {AXIS} of shape `{S}`: a number is generic or beyond the number table",
        label = "`cargo check` computes only with numbers in the table",
        note = "`unfold_as` takes any number, and is checked by `cargo build`"
    )]
    UnfoldInTable<S; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot unfold axis {AXIS} of shape `{S}` into windows of {SIZE} at a step of {STEP}",
        label = "size and step must be at least 1, and the size at most the axis's length"
    )]
    UnfoldFits<S; const AXIS: isize, const SIZE: usize, const STEP: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot unfold shape `{S}`",
        label = "the windows add an axis, so the rank must be known and below 6",
        note = "`DynTensor` takes any rank"
    )]
    UnfoldRank<S>;
    #[diagnostic::on_unimplemented(
        message = "unfolding axis {AXIS} of shape `{S}` cannot give shape `{Out}`",
        label = "the result keeps the other axes, and has the window as a new last one"
    )]
    UnfoldResult<S, Out; const AXIS: isize>;
}

terms! {
    /// The claim that `S` has room for a last axis `D`. It gives the shape with that.
    Extended<S, D>;
}

impl<S: NewAxis<-1>, D: Dim> Claim for Extended<S, D> {
    type Out = S::With<D>;
}

#[doc(hidden)]
impl<
    S: Shape,
    Found,
    X,
    Verdict,
    Fitted,
    Count: Dim,
    Out: Shape,
    const AXIS: isize,
    const SIZE: usize,
    const STEP: usize,
> Unfold<AXIS, SIZE, STEP> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, (AtMost<Unit, Fixed<STEP>>, Spans<X, Fixed<SIZE>, Fixed<0>, Unit>)>: UnfoldInTable<S, AXIS, Out = Verdict>,
    Verdict: UnfoldFits<S, AXIS, SIZE, STEP, Out = Fitted>,
    After<Fitted, Resized<X, Plus<Over<Minus<X, Fixed<SIZE>>, Fixed<STEP>>, Unit>>>:
        UnfoldInTable<S, AXIS, Out = Count>,
    After<Count, Extended<Found::With<Count>, Fixed<SIZE>>>: UnfoldRank<S, Out = Out>,
{
    type Out = Out;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Out: Shape, const AXIS: isize> UnfoldAs<AXIS, Out> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, After<Out, SameOffAxis<S, Init<Out>, AXIS>>>: UnfoldResult<S, Out, AXIS>,
{
    const AXIS_INDEX: usize = Found::INDEX;
    const SEALED: Sealed = Sealed;
}

/// What `cargo build` checks of `unfold_as`.
#[track_caller]
pub(crate) const fn check_windows(
    from: &[Option<usize>],
    axis: usize,
    [size, step]: [usize; 2],
    out: &'static [Option<usize>],
) {
    if size == 0 || step == 0 || matches!(from[axis], Some(len) if size > len) {
        let text = ConstText::new("cannot unfold axis ").num(axis).str(" of shape ").shape(from);
        text.str(": size and step must be at least 1, and the size at most the axis's length").fail()
    }
    let count = match from[axis] {
        Some(len) => Some((len - size) / step + 1),
        None => None,
    };
    expect_len(ConstText::new("unfolding ").shape(from), out, axis, count);
    expect_len(ConstText::new("unfolding ").shape(from), out, from.len(), Some(size));
}
