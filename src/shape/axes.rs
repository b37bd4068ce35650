//! Rules over several axes at once: reductions, permutations and swaps.

use super::axis::{Axis, Locate, Position};
use super::dim::{Dim, Unit};
use super::require::{Claim, Same, requirements, terms};
use super::tuple::{Push, Shape};
use crate::sealed::Sealed;

/// One entry of an [`axes!`](crate::axes!) list.
///
/// ```
/// use shapebound::{axes, shape::At};
/// let _: axes![0, -1] = (At::<0>, At::<-1>);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct At<const AXIS: isize>;

/// Spells a list of axes as a type, as in `x.sum_axes::<axes![2, 3]>()`.
///
/// ```
/// use shapebound::{axes, shape, shape::Axes};
/// assert_eq!(<shape![2, 3, 4] as Axes<axes![0, -1]>>::INDICES, [0, 2]);
/// ```
#[macro_export]
macro_rules! axes {
    ($($axis:expr),* $(,)?) => { ($($crate::shape::At<{ $axis }>,)*) };
}

/// A shape that has every axis of an [`axes!`](crate::axes!) list, in which none comes twice. This trait is sealed.
///
/// ```
/// use shapebound::shape::{Axes, FixedShape};
/// use shapebound::{axes, shape};
/// let _: <shape![2, 3, 4] as Axes<axes![0, -1]>>::Without = <shape![3]>::SHAPE;
/// ```
pub trait Axes<List>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const INDICES: &'static [usize];

    /// The shape without these axes.
    type Without: Shape;
    /// The shape with `Unit` for these axes.
    type Kept: Shape;
}

/// A shape whose axes an [`axes!`](crate::axes!) list names once each: the rule of `permute`. This trait is sealed.
///
/// ```
/// use shapebound::shape::{FixedShape, Permute};
/// use shapebound::{axes, shape};
/// let _: <shape![2, 3, 4] as Permute<axes![2, 0, 1]>>::Out = <shape![4, 2, 3]>::SHAPE;
/// ```
pub trait Permute<Order>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// A shape that has both axes: the rule of `transpose` and `t`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Transpose};
/// let _: <shape![2, 3, 4] as Transpose<0, -1>>::Out = <shape![4, 3, 2]>::SHAPE;
/// ```
pub trait Transpose<const A: isize, const B: isize>: Shape {
    /// The result's shape.
    type Out: Shape;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot reduce shape `{S}` over the axes `{List}`",
        label = "each must be an axis of the shape, and none may come twice",
        note = "write the list as `axes![0, -1]`; a shape of rank R has the axes 0 to R - 1, or -R to -1"
    )]
    DistinctAxes<S, List>;
    #[diagnostic::on_unimplemented(
        message = "cannot permute shape `{S}` into the order `{Order}`",
        label = "the order must name each axis once",
        note = "a shape of rank R has the axes 0 to R - 1, or -R to -1 from the end"
    )]
    EachAxisOnce<S, Order>;
    #[diagnostic::on_unimplemented(
        message = "cannot swap axes {A} and {B} of shape `{S}`",
        label = "the shape must have both: one of rank R has the axes 0 to R - 1, or -R to -1",
        note = "to turn a vector into a column, use `unsqueeze::<1>()`"
    )]
    HasBoth<S; const A: isize, const B: isize>;
}

/// Whether a list names an axis.
pub trait Flag {
    /// `Front`, and then `D` unless it is named.
    type Without<Front: Shape, D: Dim>: Shape;
    type Kept<D: Dim>: Dim;
}

pub struct Named;
pub struct Free;

impl Flag for Named {
    type Without<Front: Shape, D: Dim> = Front;
    type Kept<D: Dim> = Unit;
}

impl Flag for Free {
    type Without<Front: Shape, D: Dim> = Push<Front, D>;
    type Kept<D: Dim> = D;
}

/// Six flags, in which the one at `P` is still free.
pub trait Mark<P> {
    type Out;
}

macro_rules! marks {
    ($($at:literal: [$($before:ident)*] [$($after:ident)*];)*) => {$(
        impl<$($before,)* $($after,)*> Mark<Position<$at>> for ($($before,)* Free, $($after,)*) {
            type Out = ($($before,)* Named, $($after,)*);
        }
    )*};
}

marks! {
    0: [] [B C D E F];
    1: [A] [C D E F];
    2: [A B] [D E F];
    3: [A B C] [E F];
    4: [A B C D] [F];
    5: [A B C D E] [];
}

/// A list of distinct axes of `S`.
pub trait Select<S> {
    const INDICES: &'static [usize];
    type Flags;
    /// The listed dimensions, in the list's order.
    type Dims: Shape;
}

impl<S> Select<S> for () {
    const INDICES: &'static [usize] = &[];
    type Flags = (Free, Free, Free, Free, Free, Free);
    type Dims = ();
}

/// A shape, with the flagged axes dropped or set to `Unit`.
pub trait Reduce<Flags> {
    type Without: Shape;
    type Kept: Shape;
}

impl<Flags> Reduce<Flags> for () {
    type Without = ();
    type Kept = ();
}

macro_rules! without {
    ($front:ty;) => { $front };
    ($front:ty; $flag:ident $dim:ident $($rest:ident)*) => { without!($flag::Without<$front, $dim>; $($rest)*) };
}

macro_rules! lists {
    ($([$($earlier:ident)*] $axis:ident; $($flag:ident $dim:ident)*, $($spare:ident)*;)*) => {$(
        impl<S, Flags, $(const $earlier: isize,)* const $axis: isize> Select<S> for ($(At<$earlier>,)* At<$axis>,)
        where
            S: $(Axis<$earlier> +)* Axis<$axis> + Locate<$axis>,
            ($(At<$earlier>,)*): Select<S, Flags: Mark<S::Position, Out = Flags>>,
        {
            const INDICES: &'static [usize] = &[$(<S as Axis<$earlier>>::INDEX,)* <S as Axis<$axis>>::INDEX];
            type Flags = Flags;
            type Dims = ($(<S as Axis<$earlier>>::Dim,)* <S as Axis<$axis>>::Dim,);
        }

        impl<$($flag: Flag, $dim: Dim,)* $($spare,)*> Reduce<($($flag,)* $($spare,)*)> for ($($dim,)*) {
            type Without = without!((); $($flag $dim)*);
            type Kept = ($($flag::Kept<$dim>,)*);
        }
    )*};
}

lists! {
    [] I; U A, V W X Y Z;
    [I] J; U A V B, W X Y Z;
    [I J] K; U A V B W C, X Y Z;
    [I J K] L; U A V B W C X D, Y Z;
    [I J K L] M; U A V B W C X D Y E, Z;
    [I J K L M] N; U A V B W C X D Y E Z F, ;
}

terms! {
    /// The claim that `List` names distinct axes of `S`. It gives itself, as a `Selection`.
    Listed<S, List>;
    /// The claim that `Order` names each axis of `S` once. It gives the permuted shape.
    Permuted<S, Order>;
    /// The claim that `S` has the axes in `Pair`. It gives the shape with them swapped.
    Swapped<S, Pair>;
}

pub trait Selection {
    const INDICES: &'static [usize];
    type Without: Shape;
    type Kept: Shape;
}

impl<S: Reduce<List::Flags>, List: Select<S>> Selection for Listed<S, List> {
    const INDICES: &'static [usize] = List::INDICES;
    type Without = S::Without;
    type Kept = S::Kept;
}

impl<S, List> Claim for Listed<S, List>
where
    Self: Selection,
{
    type Out = Self;
}

impl<S: Reduce<Order::Flags>, Order: Select<S>> Claim for Permuted<S, Order>
where
    S::Without: Same<()>,
{
    type Out = Order::Dims;
}

impl<S, X: Dim, Y: Dim, const A: isize, const B: isize> Claim for Swapped<S, (At<A>, At<B>)>
where
    S: Axis<A, Dim = X> + Axis<B, Dim = Y>,
    <S as Axis<A>>::With<Y>: Axis<B>,
{
    type Out = <<S as Axis<A>>::With<Y> as Axis<B>>::With<X>;
}

#[doc(hidden)]
impl<S: Shape, List, Chosen: Selection> Axes<List> for S
where
    Listed<S, List>: DistinctAxes<S, List, Out = Chosen>,
{
    const SEALED: Sealed = Sealed;
    const INDICES: &'static [usize] = Chosen::INDICES;
    type Without = Chosen::Without;
    type Kept = Chosen::Kept;
}

#[doc(hidden)]
impl<S: Shape, Order, Out: Shape> Permute<Order> for S
where
    Permuted<S, Order>: EachAxisOnce<S, Order, Out = Out>,
{
    const SEALED: Sealed = Sealed;
    type Out = Out;
}

#[doc(hidden)]
impl<S: Shape, Out: Shape, const A: isize, const B: isize> Transpose<A, B> for S
where
    Swapped<S, (At<A>, At<B>)>: HasBoth<S, A, B, Out = Out>,
{
    type Out = Out;
}
