//! The rules of operations on each matrix of a batch.

use super::any_rank::{Checked, NotDynamic};
use super::broadcast::{BroadcastInto, Init2};
use super::dim::{Dim, DimParts, Dyn, Fixed};
use super::number::AtMost;
use super::require::{After, Claim, Done, No, SameDim, Yes, requirements, terms};
use super::tuple::{Awaiting, Shape};
use crate::sealed::Sealed;

/// The shape of a matrix, or of a batch of them: `[.., M, N]`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Matrices};
/// let _: <shape![8, 2, 3] as Matrices>::Batch = <shape![8]>::SHAPE;
/// ```
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` is not a matrix, or a batch of them",
    label = "this needs at least two axes, and a rank that is not generic"
)]
pub trait Matrices: Shape {
    /// The axes before the last two.
    type Batch: Shape;
    /// The second last axis.
    type Rows: Dim;
    /// The last axis.
    type Columns: Dim;
    /// The shape with the last two axes swapped.
    type Transposed: Shape;
    /// The same batch, of vectors.
    type Vectors<K: Dim>: Shape;
    /// The same batch, of other matrices.
    type Of<M: Dim, N: Dim>: Shape;
}

macro_rules! matrices {
    ($([$($batch:ident)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($batch: Dim,)* Rows: Dim, Columns: Dim> Matrices for ($($batch,)* Rows, Columns) {
            type Batch = ($($batch,)*);
            type Rows = Rows;
            type Columns = Columns;
            type Transposed = ($($batch,)* Columns, Rows);
            type Vectors<K: Dim> = ($($batch,)* K,);
            type Of<M: Dim, N: Dim> = ($($batch,)* M, N);
        }

        impl<$($batch,)* Rows, Columns, M, N, Proved> Claim for Answered<($($batch,)* Rows, Columns), M, N>
        where
            SameDim<Rows, M>: Claim<Out = Proved>,
        {
            type Out = After<Proved, ($($batch,)* N, Columns)>;
        }
    )*};
}
matrices!([] [A] [A B] [A B C] [A B C D]);

/// The shape of a square matrix, or of a batch of them: `[.., N, N]`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Squares};
/// let _: <shape![8, 3, 3] as Squares>::PerRow = <shape![8, 3]>::SHAPE;
/// ```
pub trait Squares: Shape {
    /// The shape of one number for each matrix.
    type PerMatrix: Shape;
    /// The shape of one number for each row: `[.., N]`.
    type PerRow: Shape;
}

/// A shape `[.., M, N]` of which the compiler can tell the lesser side, K: the rule of `qr` and `svd`. This trait is
/// sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Thin};
/// let _: <shape![8, 5, 3] as Thin>::Right = <shape![8, 3, 3]>::SHAPE;
/// ```
pub trait Thin: Shape {
    /// `[.., M, K]`.
    type Left: Shape;
    /// `[.., K]`.
    type Values: Shape;
    /// `[.., K, N]`.
    type Right: Shape;
}

/// A shape `[.., M, N]` whose lesser side is said to be `K`: the rule of `qr_as` and `svd_as`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Fixed, FixedShape, ThinAs};
/// let _: <shape![dyn (), 3] as ThinAs<Fixed<3>>>::Right = <shape![3, 3]>::SHAPE;
/// ```
pub trait ThinAs<K>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// `[.., M, K]`.
    type Left: Shape;
    /// `[.., K]`.
    type Values: Shape;
    /// `[.., K, N]`.
    type Right: Shape;
}

/// A shape `[.., M, N]`, with a right-hand side `[M]` or `[.., M, K]`: the rule of `lstsq`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, LeastSquares};
/// let _: <shape![9, 2] as LeastSquares<shape![9]>>::Out = <shape![2]>::SHAPE;
/// ```
pub trait LeastSquares<Rhs>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The solution's shape: the right-hand side's, with N in place of M.
    type Out: Shape;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "shape `{S}` is not a matrix, or a batch of them",
        label = "this needs at least two axes, and a rank that is not generic"
    )]
    AreMatrices<S>;
    #[diagnostic::on_unimplemented(
        message = "shape `{S}` is not a square matrix, or a batch of them",
        label = "the last two axes must have one length"
    )]
    AreSquare<S>;
    #[diagnostic::on_unimplemented(
        message = "cannot tell which of the last two axes of shape `{S}` is the shorter",
        label = "a length is `dyn`, generic or beyond the number table",
        note = "name the shorter one: `qr_as::<Fixed<3>>()`, `svd_as` or `svdvals_as`"
    )]
    KnownLesser<S>;
    #[diagnostic::on_unimplemented(
        message = "cannot fit a matrix of shape `{S}` to a right-hand side of shape `{R}`",
        label = "an `[M, N]` matrix needs a right-hand side of `[M]` or `[M, K]`"
    )]
    Observed<S, R>;
    #[diagnostic::on_unimplemented(
        message = "the batch of shape `{S}` does not fit a right-hand side of shape `{R}`",
        label = "the result has the right-hand side's batch, so the matrices' must broadcast to it",
        note = "a batch of vectors needs a last axis, from `new_axis::<-1>()`; `broadcast_to` gives one right-hand side to every matrix"
    )]
    BatchFits<S, R>;
}

terms! {
    /// The claim that `S` has at least two axes. It gives `S`.
    Stacked<S>;
    /// The claim that the last two axes of `S` have one length. It gives `S`.
    EachSquare<S>;
    /// The claim that the compiler can tell the lesser of two plain dimensions, which it gives.
    Lesser<M, N>;
    /// The claim that `R` is a vector, or matrices, of `M` rows. It gives the same with `N` rows.
    Answered<R, M, N>;
    /// The claim that `From` broadcasts to `To`.
    Stretches<From, To>;
}

/// The claim that the batch of `L` broadcasts to that of `R`.
pub type BatchWithin<L, R> = Stretches<Init2<L>, Init2<R>>;

impl<From: BroadcastInto<To>, To> Claim for Stretches<From, To> {
    type Out = Done;
}

impl<S: Matrices<Rows = M>, M> Claim for Stacked<S> {
    type Out = After<M, S>;
}

impl<S: Matrices, Proved> Claim for EachSquare<S>
where
    SameDim<S::Rows, S::Columns>: Claim<Out = Proved>,
{
    type Out = After<Proved, S>;
}

impl<Rows, M, N, Proved> Claim for Answered<(Rows,), M, N>
where
    SameDim<Rows, M>: Claim<Out = Proved>,
{
    type Out = After<Proved, (N,)>;
}

pub trait Verdict {
    type Either<IfYes, IfNo>;
}

impl Verdict for Yes {
    type Either<IfYes, IfNo> = IfYes;
}

impl Verdict for No {
    type Either<IfYes, IfNo> = IfNo;
}

impl<const M: usize, const N: usize, Tall: Verdict> Claim for Lesser<Fixed<M>, Fixed<N>>
where
    AtMost<Fixed<N>, Fixed<M>>: Claim<Out = Tall>,
{
    type Out = Tall::Either<Fixed<N>, Fixed<M>>;
}

impl<Name> Claim for Lesser<Dyn<Name>, Dyn<Name>> {
    type Out = Dyn<Name>;
}

type Plain<D> = <D as DimParts>::Plain;

#[doc(hidden)]
impl<S: Shape, Found: Matrices> Squares for S
where
    EachSquare<S>: AreSquare<S, Out = Found>,
{
    type PerMatrix = Found::Batch;
    type PerRow = Found::Vectors<Found::Rows>;
}

#[doc(hidden)]
impl<S: Shape, Found, M: Dim, N: Dim, K: Dim> Thin for S
where
    Stacked<S>: AreMatrices<S, Out = Found>,
    Found: Matrices<Rows = M, Columns = N>,
    After<M, Lesser<Plain<M>, Plain<N>>>: KnownLesser<S, Out = K>,
{
    type Left = Found::Of<M, K>;
    type Values = Found::Vectors<K>;
    type Right = Found::Of<K, N>;
}

#[doc(hidden)]
impl<S: Shape, Found: Matrices, K: Dim> ThinAs<K> for S
where
    After<K, Stacked<S>>: AreMatrices<S, Out = Found>,
{
    const SEALED: Sealed = Sealed;
    type Left = Found::Of<Found::Rows, K>;
    type Values = Found::Vectors<K>;
    type Right = Found::Of<K, Found::Columns>;
}

#[doc(hidden)]
impl<L: Shape, Operand, R: Shape, Found, M, N, Out: Shape, Proved> LeastSquares<Operand> for L
where
    Checked<Operand>: NotDynamic<L, Out = R>,
    After<R, Stacked<L>>: AreMatrices<L, Out = Found>,
    Found: Matrices<Rows = M, Columns = N>,
    After<M, Answered<R, M, N>>: Observed<L, R, Out = Out>,
    After<Out, BatchWithin<L, R>>: BatchFits<L, R, Out = Proved>,
{
    const SEALED: Sealed = Sealed;
    type Out = Awaiting<Proved, Out>;
}
