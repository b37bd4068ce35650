//! NumPy's broadcasting rule, two-sided and one-sided.

use super::dim::{Dim, DimParts, Dyn, Fixed, Unit};
use super::tuple::{Init, Last, Push, Shape, ShapeParts};

/// Shapes that broadcast together, by NumPy's rule. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Broadcasted, FixedShape};
/// let _: Broadcasted<shape![3, Unit], shape![4]> = <shape![3, 4]>::SHAPE;
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot broadcast shape `{Self}` with `{Rhs}`",
    label = "nothing is known of the axes of a generic shape",
    note = "spell out the axes, as in `shape![type B, N]`, or add the bound `Broadcast<{Rhs}>`"
)]
pub trait Broadcast<Rhs>: ShapeParts {
    /// The result's shape.
    type Out: Shape;
}

/// The shape to which `L` and `R` broadcast.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Broadcasted, FixedShape};
/// let _: Broadcasted<shape![], shape![4]> = <shape![4]>::SHAPE;
/// ```
pub type Broadcasted<L, R> = <L as Broadcast<R>>::Out;

/// A shape that stretches to `Target` and leaves it as it is: the rule of `+=`, `assign` and `broadcast_to`. This
/// trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn fits<S: shape::BroadcastInto<shape![2, 3]>>() {}
/// fits::<shape![3]>();
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot broadcast shape `{Self}` to `{Target}`",
    label = "nothing is known of the axes of a generic shape",
    note = "spell out the axes, as in `shape![type B, N]`, or add the bound `BroadcastInto<{Target}>`"
)]
pub trait BroadcastInto<Target>: ShapeParts {}

/// Shapes with the same lengths, where `Unit` equals `Fixed<1>`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn column<S: shape::SameShape<shape![3, 1]>>() {}
/// column::<shape![3, Unit]>();
/// ```
#[diagnostic::on_unimplemented(
    message = "shapes `{Self}` and `{Rhs}` must be equal here",
    label = "this operation does not broadcast"
)]
pub trait SameShape<Rhs>: Shape {}

#[diagnostic::do_not_recommend]
impl<L: Shape<Plain: Same<R::Plain>>, R: Shape> SameShape<R> for L {}

pub trait Same<Rhs> {}
impl<T> Same<T> for T {}

pub trait NotOne: Dim {}
impl<Name> NotOne for Dyn<Name> {}
impl NotOne for Unit {}

type Or<X, Y> = <X as DimParts>::Or<Y>;

#[diagnostic::on_unimplemented(
    message = "cannot broadcast shape `{Self}` with `{R}`",
    label = "`{X}` meets `{Y}`",
    note = "counted from the last axis, each pair of lengths must be equal, or one of them 1"
)]
pub trait Stretches<R, X, Y> {
    type Out: Dim;
    type Then;
}
impl<L, R, D: Dim> Stretches<R, D, D> for L {
    type Out = D;
    type Then = L;
}
impl<L, R, D: NotOne> Stretches<R, D, Fixed<1>> for L {
    type Out = D;
    type Then = L;
}
impl<L, R, D: NotOne> Stretches<R, Fixed<1>, D> for L {
    type Out = D;
    type Then = L;
}

#[diagnostic::on_unimplemented(
    message = "cannot broadcast shape `{Self}` to `{Target}`",
    label = "`{X}` would have to become `{Y}`",
    note = "counted from the last axis, each length must equal the target's, or be 1"
)]
pub trait StretchesTo<Target, X, Y> {
    type Then;
}
impl<S, Target, D: Dim> StretchesTo<Target, D, D> for S {
    type Then = S;
}
impl<S, Target, D: NotOne> StretchesTo<Target, Fixed<1>, D> for S {
    type Then = S;
}

#[diagnostic::do_not_recommend]
impl<R: Shape> Broadcast<R> for () {
    type Out = R;
}

#[diagnostic::do_not_recommend]
impl<Target: Shape> BroadcastInto<Target> for () {}

macro_rules! pushed {
    ($front:ty;) => { $front };
    ($front:ty; $last:ident $($rest:ident)*) => { Push<pushed!($front; $($rest)*), $last> };
}

type Init2<S> = Init<Init<S>>;
type Init4<S> = Init2<Init2<S>>;

macro_rules! broadcasts {
    ($(($($axis:ident)*) $front:ty: $($dim:ident $other:ty, $gate:ident $out:ident $next:ident),*;)*) => {$(
        impl<$($dim: Dim, $out: Dim, $next,)* R: Shape> Broadcast<R> for ($($axis,)*)
        where
            $($gate: Stretches<R, Or<$dim, Last<$other>>, Or<Last<$other>, $dim>, Out = $out, Then = $next>,)*
        {
            type Out = pushed!($front; $($out)*);
        }

        impl<$($dim: Dim, $next,)* R: Shape> BroadcastInto<R> for ($($axis,)*)
        where
            $($gate: StretchesTo<R, Or<$dim, Last<$other>>, Last<$other>, Then = $next>,)*
        {
        }
    )*};
}

broadcasts! {
    (A) Init<R>: A R, Self OA GA;
    (B A) Init2<R>: A R, Self OA GA, B Init<R>, GA OB GB;
    (C B A) Init<Init2<R>>: A R, Self OA GA, B Init<R>, GA OB GB, C Init2<R>, GB OC GC;
    (D C B A) Init4<R>: A R, Self OA GA, B Init<R>, GA OB GB, C Init2<R>, GB OC GC, D Init<Init2<R>>, GC OD GD;
    (E D C B A) Init<Init4<R>>: A R, Self OA GA, B Init<R>, GA OB GB, C Init2<R>, GB OC GC, D Init<Init2<R>>, GC OD GD,
        E Init4<R>, GD OE GE;
    (F E D C B A) (): A R, Self OA GA, B Init<R>, GA OB GB, C Init2<R>, GB OC GC, D Init<Init2<R>>, GC OD GD,
        E Init4<R>, GD OE GE, F Init<Init4<R>>, GE OF GF;
}
