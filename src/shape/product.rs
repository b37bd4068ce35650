//! The rules of matrix products and linear algebra.

use super::any_rank::{Checked, NotDynamic, OrElse};
use super::axis::{Axis, AxisOf, HasAxis};
use super::broadcast::{EachAxis, Init2, Init3, Init4, Init5, Met, NotOne, Tuple, stretch_requirements};
use super::dim::{Dim, Dyn, Fixed, Unit};
use super::matrices::{Answered, AreSquare, BatchFits, BatchWithin, EachSquare, Matrices, Squares, Stretches};
use super::number::{NotU1, Tabled};
use super::require::{After, Claim, Never, SameDim, SameDims, requirements, terms};
use super::tuple::{Awaiting, Init, Last, Push, Shape, ShapeParts};
use crate::sealed::Sealed;

/// Shapes that multiply as matrices, by NumPy's rule. This trait is sealed.
///
/// The last two axes are the matrix, and those before them broadcast. A vector is a row on the left and a column on
/// the right, and the result lacks that axis.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, MatMul};
/// let _: <shape![8, 2, 3] as MatMul<shape![3, 4]>>::Out = <shape![8, 2, 4]>::SHAPE;
/// ```
pub trait MatMul<Rhs>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The product's shape.
    type Out: Shape;
}

/// A shape `[.., I]` with a weight `[O, I]` and a bias `[O]`: the rule of `linear`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Linear};
/// let _: <shape![8, 3] as Linear<shape![5, 3], shape![5]>>::Out = <shape![8, 5]>::SHAPE;
/// ```
pub trait Linear<Weight, Bias>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// The shape of a square matrix. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Dim, Square};
/// assert_eq!(<shape![3, 3] as Square>::Side::LEN, Some(3));
/// ```
pub trait Square: Shape + Squares {
    /// The dimension of both axes.
    type Side: Dim;
}

/// Two vectors of one length: the rule of `dot`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Dot<shape![3]>>() {}
/// check::<shape![3]>();
/// ```
pub trait Dot<Rhs>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// Two vectors: the rule of `outer`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Outer};
/// let _: <shape![2] as Outer<shape![3]>>::Out = <shape![2, 3]>::SHAPE;
/// ```
pub trait Outer<Rhs>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The product's shape.
    type Out: Shape;
}

/// Two shapes `[.., 3]`, of which `Rhs` broadcasts to this one: the rule of `cross`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Cross<shape![3]>>() {}
/// check::<shape![3]>();
/// ```
pub trait Cross<Rhs>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// A square matrix, and a vector or matrix with as many rows: the rule of `solve`, whose result has the shape `Rhs`.
/// A batch of matrices must broadcast to the batch of `Rhs`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Solve<shape![3, 5]>>() {}
/// check::<shape![3, 3]>();
/// ```
pub trait Solve<Rhs>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot multiply shape `{S}` by `{R}` as matrices",
        label = "each side needs at least one axis, and a rank that is not generic; to scale by a scalar, use `*`"
    )]
    BothHaveAxes<S, R>;
    #[diagnostic::on_unimplemented(
        message = "cannot multiply shape `{S}` by `{R}` as matrices",
        label = "the left's `{Columns}` columns must equal the right's `{Rows}` rows; use `t()` only on an operand that is stored transposed"
    )]
    Inner<S, R, Columns, Rows>;
    #[diagnostic::on_unimplemented(
        message = "cannot apply `linear` to shape `{S}` with a weight of shape `{Weight}`",
        label = "the weight must be `[outputs, inputs]`, with as many inputs as the last axis; if it is stored `[inputs, outputs]`, pass its `t()`"
    )]
    LinearWeight<S, Weight>;
    #[diagnostic::on_unimplemented(
        message = "cannot apply `linear` with a weight of shape `{Weight}` and a bias of shape `{Bias}`",
        label = "the bias must be a vector with one element for each of the weight's rows"
    )]
    LinearBias<Weight, Bias>;
    #[diagnostic::on_unimplemented(
        message = "shape `{S}` is not a square matrix",
        label = "this needs two axes of one length"
    )]
    IsSquare<S>;
    #[diagnostic::on_unimplemented(
        message = "cannot take the dot product of shapes `{S}` and `{R}`",
        label = "this needs two vectors of one length; `matmul` multiplies matrices, and `(a * b).sum_all()` adds up the products of any shape"
    )]
    EqualVectors<S, R>;
    #[diagnostic::on_unimplemented(
        message = "cannot take the outer product of shapes `{S}` and `{R}`",
        label = "this needs two vectors; for other ranks, add axes with `new_axis` and use `*`"
    )]
    TwoVectors<S, R>;
    #[diagnostic::on_unimplemented(
        message = "cannot take the cross product of shapes `{S}` and `{R}`",
        label = "this needs two vectors of length 3"
    )]
    SpaceVectors<S, R>;
    #[diagnostic::on_unimplemented(
        message = "cannot take the cross product of shapes `{S}` and `{R}`",
        label = "the result has the left's shape, so the right must broadcast to it",
        note = "stretch the left with `broadcast_to`, or write `-b.cross(a)` for `a.cross(b)`"
    )]
    VectorsFit<S, R>;
    #[diagnostic::on_unimplemented(
        message = "cannot solve a system of shape `{S}` for a right-hand side of shape `{R}`",
        label = "an `[N, N]` matrix needs a right-hand side of `[N]` or `[N, K]`"
    )]
    RightHandSide<S, R>;
}

stretch_requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot multiply shape `{L}` by `{R}` as matrices",
        label = "batch length `{X}` meets `{Y}`: before the last two axes, lengths must be equal or one of them 1"
    )]
    Batch;
    #[diagnostic::on_unimplemented(
        message = "cannot multiply shape `{L}` by `{R}`: a batch length is generic or beyond the number table",
        label = "a literal 1 stretches only to `dyn` lengths and to numbers in the table",
        note = "`Unit` stretches to any length: make that axis with `new_axis`, or retype it with `fit`"
    )]
    BatchOne;
    Stretched
}

/// A shape with at least one axis, as one side of a product.
pub trait Factor: Shape {
    /// The length that is summed over when this is on the right.
    type Rows: Dim;
    /// `Front`, and then the axis that this gives the product from the left, if any.
    type AsLeft<Front: Shape>: Shape;
    /// Likewise from the right.
    type AsRight<Front: Shape>: Shape;
}

impl<K: Dim> Factor for (K,) {
    type Rows = K;
    type AsLeft<Front: Shape> = Front;
    type AsRight<Front: Shape> = Front;
}

macro_rules! factors {
    ($([$($batch:ident)*])*) => {$(
        impl<$($batch: Dim,)* M: Dim, N: Dim> Factor for ($($batch,)* M, N) {
            type Rows = M;
            type AsLeft<Front: Shape> = Push<Front, M>;
            type AsRight<Front: Shape> = Push<Front, N>;
        }
    )*};
}
factors!([] [A] [A B] [A B C] [A B C D]);

terms! {
    /// The claim that both shapes have axes. It gives itself.
    Factors<L, R>;
    /// The claim that `S` is a square matrix. It gives the side.
    Sides<S>;
    /// The claim that both shapes are vectors. It gives the pair of their dimensions.
    Vectors<L, R>;
    /// The claim that `S` is a matrix with `N` columns. It gives the rows.
    HasColumns<S, N>;
}

impl<L: Factor, R: Factor> Claim for Factors<L, R> {
    type Out = Self;
}

/// Names the two sides of `Factors` only once that claim holds, so that no bound on them fails a second time.
pub trait Sided {
    type Left: Factor;
    type Right: Factor;
}

impl<L: Factor, R: Factor> Sided for Factors<L, R> {
    type Left = L;
    type Right = R;
}

impl<M: Dim, N: Dim> Claim for Sides<(M, N)>
where
    SameDim<M, N>: Claim,
{
    type Out = M;
}

impl<M, K, N, Proved> Claim for HasColumns<(M, K), N>
where
    SameDim<K, N>: Claim<Out = Proved>,
{
    type Out = After<Proved, M>;
}

impl<M, N> Claim for Vectors<(M,), (N,)> {
    type Out = (M, N);
}

/// Each row is a batch axis, from the last: what is left of `L` and `R` there, the output that it waits for, and its
/// own.
macro_rules! matmul {
    ($($l:ty, $r:ty, $wait:ident $out:ident;)*) => {
        #[doc(hidden)]
        impl<L: Shape, Operand, R: Shape, Both, Left: Factor, Right, K, Start, $($out: Dim,)* Front: Tuple> MatMul<Operand> for L
        where
            Checked<Operand>: NotDynamic<L, Out = R>,
            After<R, Factors<L, R>>: BothHaveAxes<L, R, Out = Both>,
            Both: Sided<Left = Left, Right = Right>,
            Right: Factor<Rows = K>,
            After<K, SameDim<Last<L>, K>>: Inner<L, R, Last<L>, K, Out = Start>,
            $(After<$wait, EachAxis>: Batch<L, R, Last<$l>, Last<$r>, Met<$l, $r>, Met<$r, $l>, Out = $out>,)*
            Left::Init: ShapeParts<Init = Front>,
        {
            const SEALED: Sealed = Sealed;
            type Out = Awaiting<D, Right::AsRight<Left::AsLeft<Front::Joined<Init2<R>, $($out,)* Unit, Unit>>>>;
        }
    };
}

matmul! {
    Init2<L>, Init2<R>, Start A;
    Init3<L>, Init3<R>, A B;
    Init4<L>, Init4<R>, B C;
    Init5<L>, Init5<R>, C D;
}

#[doc(hidden)]
impl<S: Shape, Operand, Weight, Bias, Found, Inputs, Outputs: Dim, Proved> Linear<Operand, Bias> for S
where
    Checked<Operand>: NotDynamic<S, Out = Weight>,
    After<Weight, AxisOf<S, -1>>: HasAxis<S, -1, Out = Found>,
    Found: Axis<-1, Dim = Inputs>,
    After<Inputs, HasColumns<Weight, Inputs>>: LinearWeight<S, Weight, Out = Outputs>,
    After<Outputs, SameDims<(Outputs,), Bias>>: LinearBias<Weight, Bias, Out = Proved>,
{
    const SEALED: Sealed = Sealed;
    type Out = Found::With<After<Proved, Outputs>>;
}

#[doc(hidden)]
impl<S: Shape, Side: Dim> Square for S
where
    Sides<S>: IsSquare<S, Out = Side>,
    After<Side, S>: Squares,
{
    type Side = Side;
}

#[doc(hidden)]
impl<L: Shape, Operand, R: Shape> Dot<Operand> for L
where
    Checked<Operand>: NotDynamic<L, Out = R>,
    After<R, (Vectors<L, R>, SameDims<L, R>)>: EqualVectors<L, R>,
{
    const SEALED: Sealed = Sealed;
}

#[doc(hidden)]
impl<L: Shape, Operand, R: Shape, Out: Shape> Outer<Operand> for L
where
    Checked<Operand>: NotDynamic<L, Out = R>,
    After<R, Vectors<L, R>>: TwoVectors<L, R, Out = Out>,
{
    const SEALED: Sealed = Sealed;
    type Out = Out;
}

type InSpace<S> = SameDim<Last<S>, Fixed<3>>;

#[doc(hidden)]
impl<L: Shape, Operand, R: Shape, Proved> Cross<Operand> for L
where
    Checked<Operand>: NotDynamic<L, Out = R>,
    After<R, (InSpace<L>, InSpace<R>)>: SpaceVectors<L, R, Out = Proved>,
    After<Proved, Stretches<Init<R>, Init<L>>>: VectorsFit<L, R>,
{
    const SEALED: Sealed = Sealed;
}

#[doc(hidden)]
impl<L: Shape, Operand, R: Shape, Found, Side, Solution> Solve<Operand> for L
where
    Operand: OrElse<L, Shape = R>,
    EachSquare<L>: AreSquare<L, Out = Found>,
    Found: Matrices<Rows = Side>,
    After<Side, After<R, Answered<R, Side, Side>>>: RightHandSide<L, R, Out = Solution>,
    After<Solution, BatchWithin<L, R>>: BatchFits<L, R>,
{
    const SEALED: Sealed = Sealed;
}
