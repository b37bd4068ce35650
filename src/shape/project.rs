//! The rules of `project` and of quantised weights.

use super::any_rank::{Checked, NotDynamic};
use super::axis::{Axis, AxisOf, HasAxis};
use super::dim::{Dim, Dyn, Fixed, Unit};
use super::number::{Multiple, Tabled};
use super::product::HasColumns;
use super::require::{After, Claim, Done, requirements, terms};
use super::text::ConstText;
use super::tuple::{Last, Shape};
use crate::element::blocks::BLOCK;
use crate::sealed::Sealed;

/// A shape `[.., I]` with a weight `[O, I]`: the rule of `project`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Project};
/// let _: <shape![8, 3] as Project<shape![5, 3]>>::Out = <shape![8, 5]>::SHAPE;
/// ```
pub trait Project<Weight>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// A shape whose last axis is `Dyn` or a multiple of 32: the rule of `quantize`. Generic code needs no such bound.
/// This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::WholeBlocks>() {}
/// check::<shape![3, 64]>();
/// ```
pub trait WholeBlocks: Shape {}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot project shape `{S}` with a weight of shape `{Weight}`",
        label = "the weight must be `[outputs, inputs]`, with as many inputs as the last axis; if it is stored `[inputs, outputs]`, take its `t()` first"
    )]
    ProjectWeight<S, Weight>;
    #[diagnostic::on_unimplemented(
        message = "cannot quantize shape `{S}`",
        label = "weights are stored in blocks of 32 along the last axis, so 32 must divide it"
    )]
    FillsBlocks<S>;
}

#[doc(hidden)]
impl<S: Shape, Operand, Weight, Found, Inputs, Outputs: Dim> Project<Operand> for S
where
    Checked<Operand>: NotDynamic<S, Out = Weight>,
    After<Weight, AxisOf<S, -1>>: HasAxis<S, -1, Out = Found>,
    Found: Axis<-1, Dim = Inputs>,
    After<Inputs, HasColumns<Weight, Inputs>>: ProjectWeight<S, Weight, Out = Outputs>,
{
    const SEALED: Sealed = Sealed;
    type Out = Found::With<Outputs>;
}

terms! {
    /// The claim that 32 divides a length, unless that is `Dyn`.
    InBlocks<X>;
}

impl<Name> Claim for InBlocks<Dyn<Name>> {
    type Out = Done;
}

impl<const N: usize> Claim for InBlocks<Fixed<N>>
where
    Multiple<Fixed<N>, Fixed<BLOCK>>: Claim<Out: Claim>,
{
    type Out = Done;
}

#[doc(hidden)]
impl<S: Shape> WholeBlocks for S where InBlocks<Last<S>>: FillsBlocks<S> {}

/// The lengths of which the compiler can tell whether they are [`WholeBlocks`].
pub trait Decidable {}

impl<const N: usize> Decidable for Fixed<N> where Self: Tabled {}
impl<Name> Decidable for Dyn<Name> {}
impl Decidable for Unit {}

/// [`WholeBlocks`] for any number, as a check of [`at_build`](super::at_build).
#[track_caller]
pub(crate) const fn whole_blocks(lens: &[Option<usize>]) {
    let is_whole = match lens.last() {
        Some(Some(len)) => len.is_multiple_of(BLOCK),
        last => last.is_some(),
    };
    if !is_whole {
        ConstText::new("cannot quantize shape ").shape(lens).str(": 32 must divide its last axis").fail()
    }
}
