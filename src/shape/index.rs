//! Rules for lists of positions, and for an axis that grows.

use super::any_rank::{Checked, NotDynamic};
use super::axis::{Axis, AxisOf, HasAxis, NewAxis, SameOffAxis};
use super::dim::{Dim, Dyn};
use super::require::{After, requirements};
use super::tuple::Shape;
use crate::sealed::Sealed;

/// A shape of rank 1: that of the index of `index_select` and `index_exclude`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Fixed, IndexList};
/// let _: <shape![3] as IndexList>::Dim = Fixed::<3>;
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot list positions of an axis with an index of shape `{Self}`",
    label = "the index must be a vector; a dynamic one, which prints as `AnyRank`, needs `Tensor::try_from` first",
    note = "`embedding` takes the rows of a matrix by an index of any rank; for other axes, `flatten` the index"
)]
pub trait IndexList: Shape {
    /// Its one dimension.
    type Dim: Dim;
}

#[diagnostic::do_not_recommend]
impl<D: Dim> IndexList for (D,) {
    type Dim = D;
}

/// The shape of the ids of `embedding`: every shape that is `NewAxis<-1>`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Fixed, FixedShape, Ids};
/// let _: <shape![2, 3] as Ids>::Embedded<Fixed<8>> = <shape![2, 3, 8]>::SHAPE;
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot embed ids of shape `{Self}`",
    label = "the result has one axis more than the ids, so their rank must be known and below 6",
    note = "dynamic ids, which print as `AnyRank`, need `Tensor::try_from` first; a generic shape needs the bound `NewAxis<-1>`"
)]
pub trait Ids: Shape {
    /// The shape with `Width` as a new last axis.
    type Embedded<Width: Dim>: Shape;
}

#[diagnostic::do_not_recommend]
impl<S: NewAxis<-1>> Ids for S {
    type Embedded<Width: Dim> = S::With<Width>;
}

/// A [`Dyn`] dimension, the only kind that can grow. This trait is sealed.
///
/// ```
/// use shapebound::shape::{Dyn, DynDim};
/// fn check<D: DynDim>() {}
/// check::<Dyn<()>>();
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot grow an axis of length `{Self}`",
    label = "the growing axis must be `dyn`",
    note = "name it in the shape, and give its position last: `Growing<f32, shape![12, dyn Seq, 64], 1>`"
)]
pub trait DynDim: Dim {}

#[diagnostic::do_not_recommend]
impl<Name> DynDim for Dyn<Name> {}

/// A shape that equals `Part` on every axis but `AXIS`: the rule of `Growing::append`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Append<shape![12, 1], 1>>() {}
/// check::<shape![12, dyn ()]>();
/// ```
pub trait Append<Part, const AXIS: isize>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot append shape `{Part}` to `{S}` along axis {AXIS}",
        label = "the ranks must be equal, and so must the lengths on every other axis",
        note = "to append one position, give it that axis with `new_axis`"
    )]
    PartMatches<S, Part; const AXIS: isize>;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Operand, Part, const AXIS: isize> Append<Operand, AXIS> for S
where
    Checked<Operand>: NotDynamic<S, Out = Part>,
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, SameOffAxis<S, Part, AXIS>>: PartMatches<S, Part, AXIS>,
{
    const SEALED: Sealed = Sealed;
}
