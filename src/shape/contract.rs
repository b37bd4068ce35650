//! Rules for sums of products over chosen axes.

use super::any_rank::{Checked, NotDynamic};
use super::axes::{Listed, Select, Selection};
use super::axis::{Axis, AxisOf, HasAxis, NewAxis};
use super::broadcast::Broadcast;
use super::dim::Dim;
use super::require::{After, Claim, SameDim, SameDims, requirements, terms};
use super::tuple::Shape;
use crate::sealed::Sealed;

/// A shape whose axes `Own` are as long as the axes `Other` of `Rhs`: the rule of `tensordot`. This trait is sealed.
///
/// ```
/// use shapebound::shape::{FixedShape, TensorDot};
/// use shapebound::{axes, shape};
/// let _: <shape![2, 3] as TensorDot<shape![4, 2], axes![0], axes![1]>>::Out = <shape![3, 4]>::SHAPE;
/// ```
pub trait TensorDot<Rhs, Own, Other>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const INDICES: [&'static [usize]; 2];

    /// The result's shape.
    type Out: Shape;
}

/// Shapes with one length on the axis `AXIS` of each, whose other axes broadcast: the rule of `vecdot`. This trait is
/// sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, VecDot};
/// let _: <shape![2, 3] as VecDot<shape![3], -1>>::Out = <shape![2]>::SHAPE;
/// ```
pub trait VecDot<Rhs, const AXIS: isize>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// The shape of a matrix with a row for each variable: the rule of `cov` and `corrcoef`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Dim, Observations};
/// assert_eq!(<shape![3, 100] as Observations>::Variables::LEN, Some(3));
/// ```
pub trait Observations: Shape {
    /// The dimension of the rows.
    type Variables: Dim;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot contract shape `{S}` over the axes `{List}`",
        label = "each must be an axis of the shape, and none may come twice",
        note = "write each list as `axes![0, -1]`; a shape of rank R has the axes 0 to R - 1, or -R to -1"
    )]
    SummedAxes<S, List>;
    #[diagnostic::on_unimplemented(
        message = "cannot contract shape `{S}` with `{R}`",
        label = "the listed axes have the lengths `{Own}` and `{Other}`, which must be equal, in that order"
    )]
    SummedEqual<S, R, Own, Other>;
    #[diagnostic::on_unimplemented(
        message = "cannot contract shape `{S}` with `{R}`: the result would have more than 6 axes",
        label = "it has every axis that is not listed",
        note = "`DynTensor` takes any rank"
    )]
    RoomForAxes<S, R>;
    #[diagnostic::on_unimplemented(
        message = "cannot take dot products along axis {AXIS} of shapes `{S}` and `{R}`",
        label = "both need one length on that axis, which does not broadcast"
    )]
    LanesEqual<S, R; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "shape `{S}` is not a matrix of variables and observations",
        label = "this needs a row for each variable, and a column for each observation",
        note = "make one of vectors with `(&x, &y).stack::<0>()`"
    )]
    RowPerVariable<S>;
}

terms! {
    /// The claim that the axes of `Front` and then those of `Back` make a shape, which it gives.
    Chained<Front, Back>;
    /// The claim that `S` is a matrix. It gives the rows.
    Rows<S>;
}

/// The dimensions that a [`Listed`] names.
pub trait Summed: Selection {
    type Dims;
}

impl<S, List: Select<S>> Summed for Listed<S, List>
where
    Self: Selection,
{
    type Dims = List::Dims;
}

macro_rules! chains {
    () => {
        impl<Front> Claim for Chained<Front, ()> {
            type Out = Front;
        }
    };
    ($first:ident $($rest:ident)*) => {
        impl<Front: NewAxis<-1>, $first: Dim, $($rest,)* Out> Claim for Chained<Front, ($first, $($rest,)*)>
        where
            Chained<Front::With<$first>, ($($rest,)*)>: Claim<Out = Out>,
        {
            type Out = Out;
        }
        chains!($($rest)*);
    };
}
chains!(A B C D E F);

impl<V, N> Claim for Rows<(V, N)> {
    type Out = V;
}

#[doc(hidden)]
impl<L: Shape, Operand, R, Own, Other, Left, Right, X, Y, Proved, Out: Shape> TensorDot<Operand, Own, Other> for L
where
    Checked<Operand>: NotDynamic<L, Out = R>,
    After<R, Listed<L, Own>>: SummedAxes<L, Own, Out = Left>,
    Left: Summed<Dims = X>,
    After<X, Listed<R, Other>>: SummedAxes<R, Other, Out = Right>,
    Right: Summed<Dims = Y>,
    After<Y, SameDims<X, Y>>: SummedEqual<L, R, X, Y, Out = Proved>,
    After<Proved, Chained<Left::Without, Right::Without>>: RoomForAxes<L, R, Out = Out>,
{
    const SEALED: Sealed = Sealed;
    const INDICES: [&'static [usize]; 2] = [Left::INDICES, Right::INDICES];
    type Out = Out;
}

#[doc(hidden)]
impl<L: Shape, Operand, R, Left, Right, X, Y, Proved, Out: Shape, const AXIS: isize> VecDot<Operand, AXIS> for L
where
    Checked<Operand>: NotDynamic<L, Out = R>,
    After<R, AxisOf<L, AXIS>>: HasAxis<L, AXIS, Out = Left>,
    Left: Axis<AXIS, Dim = X>,
    After<X, AxisOf<R, AXIS>>: HasAxis<R, AXIS, Out = Right>,
    Right: Axis<AXIS, Dim = Y>,
    After<Y, SameDim<X, Y>>: LanesEqual<L, R, AXIS, Out = Proved>,
    After<Proved, Left::Without>: Broadcast<After<Proved, Right::Without>, Out = Out>,
{
    const SEALED: Sealed = Sealed;
    type Out = Out;
}

#[doc(hidden)]
impl<S: Shape, Variables: Dim> Observations for S
where
    Rows<S>: RowPerVariable<S, Out = Variables>,
{
    type Variables = Variables;
}
