//! Naming an axis by its position.

use super::axes::At;
use super::broadcast::{Broadcast, BroadcastInto};
use super::dim::{Dim, Unit};
use super::require::{After, Claim, Never, No, SameDims, requirements, terms};
use super::tuple::Shape;

/// A shape that has axis `AXIS`. A negative axis counts from the end. This trait is sealed.
///
/// It is the one bound that code over any rank needs to work along that axis, and to broadcast the result of a
/// `_keepdim` reduction back against its input.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::Axis;
/// assert_eq!(<shape![2, 3, 4] as Axis<-1>>::INDEX, 2);
/// ```
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` has no axis {AXIS}",
    label = "the axes of a shape of rank R are 0 to R - 1, or -R to -1 from the end",
    note = "a generic shape needs the bound `Axis<{AXIS}>`"
)]
pub trait Axis<const AXIS: isize>: Shape + Broadcast<<Self as Axis<AXIS>>::Kept, Out = Self> {
    /// The axis's position, counted from the front.
    const INDEX: usize;

    /// The axis's dimension.
    type Dim: Dim;
    /// The shape without the axis.
    type Without: Shape;
    /// The shape with `New` in the axis's place.
    type With<New: Dim>: Shape;
    /// The shape of a `_keepdim` reduction: `With<Unit>`, known to broadcast against `Self` in generic code too.
    type Kept: Shape + Broadcast<Self, Out = Self> + BroadcastInto<Self>;
}

/// A shape that can take a new axis at position `AXIS` of the result: the rule of `unsqueeze`, `new_axis`, `stack`
/// and `one_hot`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Fixed, FixedShape, NewAxis};
/// let _: <shape![2, 3] as NewAxis<-1>>::With<Fixed<4>> = <shape![2, 3, 4]>::SHAPE;
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot add an axis to shape `{Self}` at position {AXIS}",
    label = "a shape of rank R takes one at 0 to R, or at -R - 1 to -1 from the end, while R is below 6",
    note = "`DynTensor` takes any rank"
)]
pub trait NewAxis<const AXIS: isize>: Shape {
    /// The new axis's position, counted from the front.
    const INDEX: usize;

    /// The shape with `New` inserted.
    type With<New: Dim>: Shape;
}

/// The position of an axis, as a type.
pub struct Position<const INDEX: usize>;

/// What rules need to know of an axis, beyond [`Axis`]. That is no supertrait, since each impl would prove it again.
pub trait Locate<const AXIS: isize> {
    type Position;
    /// The axes before it.
    type Before: Shape;
    /// The axis and those after it.
    type Onward: Shape;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "shape `{S}` has no axis {AXIS}",
        label = "the axes of a shape of rank R are 0 to R - 1, or -R to -1 from the end",
        note = "a generic shape needs the bound `Axis<{AXIS}>`"
    )]
    HasAxis<S; const AXIS: isize>;
}

terms! {
    /// The claim that `S` has the axis. It gives `S`.
    AxisOf<S; const AXIS: isize>;
    /// The claim that `R` has the axis, and equals `L` on all others. It gives `R`'s dimension there.
    SameOffAxis<L, R; const AXIS: isize>;
}

impl<S: Axis<AXIS, Dim = X>, X, const AXIS: isize> Claim for AxisOf<S, AXIS> {
    type Out = After<X, S>;
}

impl<L: Axis<AXIS>, R: Axis<AXIS>, Proved, const AXIS: isize> Claim for SameOffAxis<L, R, AXIS>
where
    SameDims<L::Without, R::Without>: Claim<Out = Proved>,
{
    type Out = After<Proved, R::Dim>;
}

/// Holds for no axis, but the compiler cannot tell until it knows which axis is meant.
///
/// Method lookup does not yet know it. Without the impls below it would find that a scalar has no axes at all, or
/// that rank 6 has no room, and refuse the method in the compiler's words and not ours.
pub trait Undecided {
    type Verdict;
}

impl Undecided for At<0> {
    type Verdict = No;
}

impl Undecided for At<1> {
    type Verdict = No;
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<const AXIS: isize> Axis<AXIS> for ()
where
    At<AXIS>: Undecided<Verdict: Claim>,
{
    const INDEX: usize = 0;
    type Dim = Unit;
    type Without = ();
    type With<New: Dim> = ();
    type Kept = ();
}

impl<const AXIS: isize> Locate<AXIS> for ()
where
    At<AXIS>: Undecided<Verdict: Claim>,
{
    type Position = ();
    type Before = ();
    type Onward = (Unit,);
}

/// [`NewAxis`] without its supertraits, which are slow to prove for each of its many impls.
pub trait Insert<const AXIS: isize> {
    const INDEX: usize;
    type With<New: Dim>: Shape;
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<S: Shape + Insert<AXIS>, const AXIS: isize> NewAxis<AXIS> for S {
    const INDEX: usize = <S as Insert<AXIS>>::INDEX;
    type With<New: Dim> = <S as Insert<AXIS>>::With<New>;
}

// A second candidate makes the compiler stop at `NewAxis`, as in `requirements!`.
#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<S: Shape, const AXIS: isize> NewAxis<AXIS> for S
where
    Never<S>: Claim,
{
    const INDEX: usize = 0;
    type With<New: Dim> = S;
}

impl<A: Dim, B: Dim, C: Dim, D: Dim, E: Dim, F: Dim, const AXIS: isize> Insert<AXIS> for (A, B, C, D, E, F)
where
    At<AXIS>: Undecided<Verdict: Claim>,
{
    const INDEX: usize = 0;
    type With<New: Dim> = Self;
}

macro_rules! positions {
    ($($front:literal $back:literal: $before:tt $dim:ident $after:tt;)*) => {$(
        positions!(@ $front $front $before $dim $after);
        positions!(@ $back $front $before $dim $after);
    )*};
    (@ $axis:literal $index:literal [$($before:ident)*] $dim:ident [$($after:ident)*]) => {
        #[diagnostic::do_not_recommend]
        impl<$($before: Dim,)* $dim: Dim, $($after: Dim,)*> Axis<$axis> for ($($before,)* $dim, $($after,)*) {
            const INDEX: usize = $index;
            type Dim = $dim;
            type Without = ($($before,)* $($after,)*);
            type With<New: Dim> = ($($before,)* New, $($after,)*);
            type Kept = ($($before,)* Unit, $($after,)*);
        }

        impl<$($before: Dim,)* $dim: Dim, $($after: Dim,)*> Locate<$axis> for ($($before,)* $dim, $($after,)*) {
            type Position = Position<$index>;
            type Before = ($($before,)*);
            type Onward = ($dim, $($after,)*);
        }

        impl<$($before: Dim,)* $($after: Dim,)*> Insert<$axis> for ($($before,)* $($after,)*) {
            const INDEX: usize = $index;
            type With<New: Dim> = ($($before,)* New, $($after,)*);
        }
    };
}

positions! {
    0 -1: [] A [];
    0 -2: [] A [B];
    1 -1: [A] B [];
    0 -3: [] A [B C];
    1 -2: [A] B [C];
    2 -1: [A B] C [];
    0 -4: [] A [B C D];
    1 -3: [A] B [C D];
    2 -2: [A B] C [D];
    3 -1: [A B C] D [];
    0 -5: [] A [B C D E];
    1 -4: [A] B [C D E];
    2 -3: [A B] C [D E];
    3 -2: [A B C] D [E];
    4 -1: [A B C D] E [];
    0 -6: [] A [B C D E F];
    1 -5: [A] B [C D E F];
    2 -4: [A B] C [D E F];
    3 -3: [A B C] D [E F];
    4 -2: [A B C D] E [F];
    5 -1: [A B C D E] F [];
}
