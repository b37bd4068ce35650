//! Rules for moving an axis, for changing its length by differences or repeats, and for grids.

use super::axes::At;
use super::axis::{Axis, AxisOf, HasAxis, NewAxis};
use super::dim::{Dim, Dyn, Fixed, Unit};
use super::number::{Length, Minus, Scaled};
use super::require::{After, Claim, requirements, terms};
use super::subscript::Less;
use super::tuple::Shape;
use crate::sealed::Sealed;

/// A shape that has both axes: the rule of `moveaxis`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, MoveAxis};
/// let _: <shape![2, 3, 4] as MoveAxis<0, -1>>::Out = <shape![3, 4, 2]>::SHAPE;
/// ```
pub trait MoveAxis<const FROM: isize, const TO: isize>: Shape {
    /// The result's shape.
    type Out: Shape;
}

/// A shape whose axis `AXIS` gets one shorter: the rule of `diff`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Diff, FixedShape};
/// let _: <shape![2, 3] as Diff<1>>::Out = <shape![2, 2]>::SHAPE;
/// ```
pub trait Diff<const AXIS: isize>: Shape {
    /// The result's shape.
    type Out: Shape;
}

/// A shape whose axis `AXIS` gets `COUNT` times as long: the rule of `repeat_interleave`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Interleave};
/// let _: <shape![2, 3] as Interleave<1, 2>>::Out = <shape![2, 6]>::SHAPE;
/// ```
pub trait Interleave<const AXIS: isize, const COUNT: usize>: Shape {
    /// The result's shape.
    type Out: Shape;
}

/// A tuple or an array of the shapes of `N` vectors, two to six: the rule of `meshgrid`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Mesh};
/// let _: <(shape![2], shape![3]) as Mesh<2>>::Xy = <shape![3, 2]>::SHAPE;
/// ```
pub trait Mesh<const N: usize> {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The vectors' dimensions, in order.
    type Ij: Shape;
    /// The same, with the first two swapped.
    type Xy: Shape;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot move axis {FROM} of shape `{S}` to position {TO}",
        label = "the shape must have both: one of rank R has the axes 0 to R - 1, or -R to -1"
    )]
    HasBothPlaces<S; const FROM: isize, const TO: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot take differences along axis {AXIS} of shape `{S}`: its length is 0, generic or beyond the number table",
        label = "`cargo check` subtracts only numbers in the table",
        note = "`diff_as` takes any number, and is checked by `cargo build`"
    )]
    DiffInTable<S; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot repeat each position on axis {AXIS} of shape `{S}` {COUNT} times: a length is generic or beyond the number table",
        label = "`cargo check` multiplies only numbers in the table",
        note = "`repeat_interleave_as` takes any number, and is checked by `cargo build`"
    )]
    InterleaveInTable<S; const AXIS: isize, const COUNT: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot make a grid of the shapes `{Parts}`",
        label = "this needs two to six vectors",
        note = "`flatten` a part of another rank; `DynTensor::meshgrid` takes dynamic ones, which print as `AnyRank`"
    )]
    AllVectors<Parts>;
}

terms! {
    /// The claim that `S` has the axes in `Pair`. It gives the shape with the first moved to the second.
    Moved<S, Pair>;
    /// `X`, less one.
    Shortened<X>;
    /// The claim that `Parts` lists vectors. It gives both orders of the grid's axes, and their number.
    Gridded<Parts>;
}

impl<S, const FROM: isize, const TO: isize> Claim for Moved<S, (At<FROM>, At<TO>)>
where
    S: Axis<FROM, Without: NewAxis<TO>>,
{
    type Out = <S::Without as NewAxis<TO>>::With<S::Dim>;
}

impl<Name> Claim for Shortened<Dyn<Name>> {
    type Out = Dyn<Less<Name>>;
}

impl Claim for Shortened<Unit> {
    type Out = Fixed<0>;
}

impl<const N: usize, Out> Claim for Shortened<Fixed<N>>
where
    Length<Minus<Fixed<N>, Unit>>: Claim<Out = Out>,
{
    type Out = Out;
}

macro_rules! grids {
    ($($count:literal: $($dim:ident)*;)*) => {$(
        impl<A, B, $($dim),*> Claim for Gridded<((A,), (B,), $(($dim,)),*)> {
            type Out = ((A, B, $($dim),*), (B, A, $($dim),*), Fixed<$count>);
        }

        impl<A> Claim for Gridded<[(A,); $count]> {
            type Out = ((A, A, $(grids!(@same $dim A)),*), (A, A, $(grids!(@same $dim A)),*), Fixed<$count>);
        }
    )*};
    (@same $_:ident $dim:ident) => { $dim };
}

grids! {
    2: ;
    3: C;
    4: C D;
    5: C D E;
    6: C D E F;
}

#[doc(hidden)]
impl<S: Shape, Out: Shape, const FROM: isize, const TO: isize> MoveAxis<FROM, TO> for S
where
    Moved<S, (At<FROM>, At<TO>)>: HasBothPlaces<S, FROM, TO, Out = Out>,
{
    type Out = Out;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Shorter: Dim, const AXIS: isize> Diff<AXIS> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, Shortened<X>>: DiffInTable<S, AXIS, Out = Shorter>,
{
    type Out = Found::With<Shorter>;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Longer: Dim, const AXIS: isize, const COUNT: usize> Interleave<AXIS, COUNT> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, Scaled<X, Fixed<COUNT>>>: InterleaveInTable<S, AXIS, COUNT, Out = Longer>,
{
    type Out = Found::With<Longer>;
}

#[doc(hidden)]
impl<Parts, Ij: Shape, Xy: Shape, const N: usize> Mesh<N> for Parts
where
    Gridded<Parts>: AllVectors<Parts, Out = (Ij, Xy, Fixed<N>)>,
{
    const SEALED: Sealed = Sealed;
    type Ij = Ij;
    type Xy = Xy;
}
