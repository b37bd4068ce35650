//! Rules for giving the same elements another shape.

use super::axis::{Axis, AxisOf, HasAxis, Locate, SameOffAxis};
use super::dim::{Dim, Fixed};
use super::number::{Count, Equal, Length};
use super::require::{After, Claim, Done, Never, SameDim, requirements, terms};
use super::tuple::{FixedShape, Push, Shape};
use crate::sealed::Sealed;

/// A fixed shape with as many elements as `To`: the rule of `reshape`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Reshape<shape![3, 8]>>() {}
/// check::<shape![6, 4]>();
/// ```
pub trait Reshape<To>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// A shape whose axes from `AXIS` on merge into one: the rule of `flatten` and `flatten_from`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Flatten};
/// let _: <shape![2, 3, 4] as Flatten<1>>::Out = <shape![2, 12]>::SHAPE;
/// ```
pub trait Flatten<const AXIS: isize>: Shape {
    #[doc(hidden)]
    const AXIS_INDEX: usize;

    /// The result's shape.
    type Out: Shape;
}

/// A shape whose axis `AXIS` has length 1: the rule of `squeeze`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Squeeze};
/// let _: <shape![2, 1] as Squeeze<1>>::Out = <shape![2]>::SHAPE;
/// ```
pub trait Squeeze<const AXIS: isize>: Shape {
    #[doc(hidden)]
    const AXIS_INDEX: usize;

    /// The result's shape.
    type Out: Shape;
}

/// A shape that is sure to have the lengths of `To`: the rule of `fit`. Each axis of `To` is the same, or a `Dyn`.
/// This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// struct Batch;
/// fn check<S: shape::Fit<shape![dyn Batch, 1]>>() {}
/// check::<shape![8, Unit]>();
/// ```
pub trait Fit<To>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// A shape that equals `Out` on every axis but `AXIS`: what `cargo check` sees of `narrow_as`, `chunk_as` and
/// `pad_as`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Resize<0, shape![7, 3]>>() {}
/// check::<shape![5003, 3]>();
/// ```
pub trait Resize<const AXIS: isize, Out>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const AXIS_INDEX: usize;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot reshape `{S}` into `{To}` with `reshape`: a length may be known only at run time",
        label = "`reshape` needs every length to be fixed",
        note = "`reshape_as` carries `dyn` lengths over by name, and `reshape_in` takes a shape value"
    )]
    AllFixed<S, To>;
    #[diagnostic::on_unimplemented(
        message = "cannot reshape `{S}` into `{To}`",
        label = "the numbers of elements differ",
        note = "a reshape keeps every element: to drop or add some, use `narrow` or `pad`"
    )]
    SameCount<S, To>;
    #[diagnostic::on_unimplemented(
        message = "cannot flatten shape `{S}` from axis {AXIS}: a length there is `dyn`, or it or the product is generic or beyond the number table",
        label = "`cargo check` multiplies only numbers in the table",
        note = "name the result with `reshape_as`, which takes any length"
    )]
    FlattenInTable<S; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot squeeze axis {AXIS} of shape `{S}`",
        label = "its length must be 1 or `Unit`",
        note = "to take one position of a longer or `dyn` axis, use `index_axis`"
    )]
    IsOne<S; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot fit shape `{S}` to `{To}`",
        label = "each axis must keep its length, or become `dyn`",
        note = "`try_fit` checks a `dyn` length at run time; `t` and `permute` reorder axes, which `reshape` does not: it only regroups the elements"
    )]
    SameLengths<S, To>;
    #[diagnostic::on_unimplemented(
        message = "resizing axis {AXIS} of shape `{S}` cannot give shape `{Out}`",
        label = "the result keeps the rank, and the length on every other axis"
    )]
    KeepsOthers<S, Out; const AXIS: isize>;
}

/// A requirement that is not asked of its claim, which is so long that the compiler would add notes on a file to hold it.
#[diagnostic::on_unimplemented(
    message = "cannot reshape `{S}` into `{To}`: a length is generic or beyond the number table",
    label = "`cargo check` multiplies only numbers in the table",
    note = "`reshape_as` takes any number, and is checked by `cargo build`"
)]
pub trait ReshapeInTable<S, To> {
    type Out;
}

#[diagnostic::do_not_recommend]
impl<Step, S, To, Verdict> ReshapeInTable<S, To> for Step
where
    Equal<Count<S>, Count<To>>: Claim<Out = Verdict>,
{
    type Out = Verdict;
}

#[diagnostic::do_not_recommend]
impl<Step, S, To> ReshapeInTable<S, To> for Step
where
    Never<Step>: Claim,
{
    type Out = Step;
}

terms! {
    /// The claim that neither shape has a `Dyn` axis.
    BothFixed<L, R>;
    /// The one dimension that a shape's axes merge into.
    Merged<S>;
    /// The claim that `S` fits `To`.
    Fits<S, To>;
}

impl<L: FixedShape, R: FixedShape> Claim for BothFixed<L, R> {
    type Out = Done;
}

impl<A> Claim for Merged<(A,)> {
    type Out = A;
}

macro_rules! merges {
    ($(($($dim:ident)*))*) => {$(
        impl<$($dim,)* Out> Claim for Merged<($($dim,)*)>
        where
            Length<Count<($($dim,)*)>>: Claim<Out = Out>,
        {
            type Out = Out;
        }
    )*};
}
merges!((A B) (A B C) (A B C D) (A B C D E) (A B C D E F));

macro_rules! fits {
    ($(($($from:ident $to:ident),*))*) => {$(
        impl<$($from: Dim, $to: Dim),*> Claim for Fits<($($from,)*), ($($to,)*)>
        where
            $(SameDim<$to::Fitted<$from>, $to>: Claim,)*
        {
            type Out = Done;
        }
    )*};
}

fits! {
    ()
    (A U)
    (A U, B V)
    (A U, B V, C W)
    (A U, B V, C W, D X)
    (A U, B V, C W, D X, E Y)
    (A U, B V, C W, D X, E Y, F Z)
}

#[doc(hidden)]
impl<S: Shape, To, Known, Verdict> Reshape<To> for S
where
    BothFixed<S, To>: AllFixed<S, To, Out = Known>,
    Known: ReshapeInTable<S, To, Out = Verdict>,
    Verdict: SameCount<S, To>,
{
    const SEALED: Sealed = Sealed;
}

#[doc(hidden)]
impl<S: Shape, Found, Tail, Merge: Dim, const AXIS: isize> Flatten<AXIS> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS> + Locate<AXIS, Onward = Tail>,
    After<Tail, Merged<Tail>>: FlattenInTable<S, AXIS, Out = Merge>,
{
    const AXIS_INDEX: usize = Found::INDEX;
    type Out = Push<Found::Before, Merge>;
}

#[doc(hidden)]
impl<S: Shape, Found, X, One, const AXIS: isize> Squeeze<AXIS> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, SameDim<X, Fixed<1>>>: IsOne<S, AXIS, Out = One>,
{
    const AXIS_INDEX: usize = Found::INDEX;
    type Out = After<One, Found::Without>;
}

#[doc(hidden)]
impl<S: Shape, To> Fit<To> for S
where
    After<To, Fits<S, To>>: SameLengths<S, To>,
{
    const SEALED: Sealed = Sealed;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Out, const AXIS: isize> Resize<AXIS, Out> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, SameOffAxis<S, Out, AXIS>>: KeepsOthers<S, Out, AXIS>,
{
    const SEALED: Sealed = Sealed;
    const AXIS_INDEX: usize = Found::INDEX;
}
