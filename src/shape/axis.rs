//! Naming an axis by its position.

use super::broadcast::{Broadcast, BroadcastInto};
use super::dim::{Dim, Unit};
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

macro_rules! axes {
    ($($front:literal $back:literal: $before:tt $dim:ident $after:tt;)*) => {$(
        axes!(@ $front $front $before $dim $after);
        axes!(@ $back $front $before $dim $after);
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
    };
}

axes! {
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
