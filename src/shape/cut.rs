//! Rules for cutting an axis into pieces.

use super::axis::{Axis, AxisOf, HasAxis};
use super::dim::{Dim, Fixed, Known, Unit};
use super::number::{AtMost, Equal, Length, Multiple, Over, Plus, Total};
use super::require::{After, Claim, Done, requirements, terms};
use super::tuple::Shape;
use crate::sealed::Sealed;

/// A shape whose axis `AXIS` holds the positions `START..START + LEN`: the rule of `narrow`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Narrow};
/// let _: <shape![5, 3] as Narrow<0, 1, 2>>::Out = <shape![2, 3]>::SHAPE;
/// ```
pub trait Narrow<const AXIS: isize, const START: usize, const LEN: usize>: Shape {
    #[doc(hidden)]
    const AXIS_INDEX: usize;

    /// The result's shape.
    type Out: Shape;
}

/// A shape whose axis `AXIS` is as long as the lengths in `Sizes` together: the rule of `split`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Split<0, shape![2, 0, 3]>>() {}
/// check::<shape![5, 3]>();
/// ```
pub trait Split<const AXIS: isize, Sizes>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const AXIS_INDEX: usize;

    /// A tuple of the pieces' shapes.
    type Shapes: Pieces;
}

/// What `cargo check` sees of `split_as`: the axis, and that `Sizes` is one to six fixed lengths. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::SplitAs<0, shape![2, 5001]>>() {}
/// check::<shape![5003, 3]>();
/// ```
pub trait SplitAs<const AXIS: isize, Sizes>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    #[doc(hidden)]
    const AXIS_INDEX: usize;

    /// A tuple of the pieces' shapes.
    type Shapes: Pieces;
}

/// A shape whose axis `AXIS` divides into `CHUNKS` equal pieces: the rule of `chunk`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Chunk, FixedShape};
/// let _: <shape![2, 6] as Chunk<1, 3>>::Out = <shape![2, 2]>::SHAPE;
/// ```
pub trait Chunk<const AXIS: isize, const CHUNKS: usize>: Shape {
    #[doc(hidden)]
    const AXIS_INDEX: usize;

    /// The shape of each piece.
    type Out: Shape;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot cut axis {AXIS} of shape `{S}` at fixed positions",
        label = "its length may be known only at run time",
        note = "use `narrow_in` or `slice`, which check the bounds at run time"
    )]
    FixedAxis<S; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot narrow axis {AXIS} of shape `{S}` to {LEN} from {START}: a number is generic or beyond the number table",
        label = "`cargo check` compares only numbers in the table",
        note = "`narrow_as` takes any number, and is checked by `cargo build`"
    )]
    NarrowInTable<S; const AXIS: isize, const START: usize, const LEN: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot narrow axis {AXIS} of shape `{S}` to {LEN} positions from {START}",
        label = "{START} + {LEN} is past the end of the axis",
        note = "the arguments are `narrow::<AXIS, START, LEN>`"
    )]
    NarrowInBounds<S; const AXIS: isize, const START: usize, const LEN: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot split axis {AXIS} of shape `{S}` into `{Sizes}`: a length is generic or beyond the number table",
        label = "`cargo check` adds only numbers in the table",
        note = "`split_as` takes any fixed length, generic ones too, and is checked by `cargo build`"
    )]
    SplitInTable<S, Sizes; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot split axis {AXIS} of shape `{S}` into `{Sizes}`",
        label = "the lengths must be one to six fixed ones, as in `shape![2, 3]`",
        note = "for run-time lengths, use `slice` or `narrow_in`"
    )]
    FixedLens<S, Sizes; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot split axis {AXIS} of shape `{S}` into the lengths `{Sizes}`",
        label = "they must add up to the length of the axis",
        note = "to take only a part, use `narrow`"
    )]
    SplitAddsUp<S, Sizes; const AXIS: isize>;
    #[diagnostic::on_unimplemented(
        message = "cannot cut axis {AXIS} of shape `{S}` into {CHUNKS} chunks: a number is generic or beyond the number table",
        label = "`cargo check` divides only numbers in the table",
        note = "`chunk_as` takes any number, and is checked by `cargo build`"
    )]
    ChunkInTable<S; const AXIS: isize, const CHUNKS: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot cut axis {AXIS} of shape `{S}` into {CHUNKS} equal chunks",
        label = "the count must be at least 1, and divide the length of the axis",
        note = "for pieces of different lengths, use `split`"
    )]
    ChunksAreEqual<S; const AXIS: isize, const CHUNKS: usize>;
}

terms! {
    /// The claim that the compiler knows the length of `X`.
    IsFixed<X>;
    /// The claim that `Sizes` is a tuple of fixed lengths. It gives the tuple of `S` with each on the axis.
    Cut<S, Sizes; const AXIS: isize>;
}

impl<const N: usize> Claim for IsFixed<Fixed<N>> {
    type Out = Done;
}

/// Makes one value for each shape in a tuple.
pub trait MakePiece {
    type Piece<S: Shape>;

    fn make<S: Shape>(&mut self) -> Self::Piece<S>;
}

/// A tuple of shapes.
pub trait Pieces {
    type Each<Maker: MakePiece>;

    /// Makes the pieces in order.
    fn each<Maker: MakePiece>(maker: Maker) -> Self::Each<Maker>;
}

macro_rules! pieces {
    ($(($($piece:ident)+))+) => {$(
        impl<$($piece: Shape),+> Pieces for ($($piece,)+) {
            type Each<Maker: MakePiece> = ($(Maker::Piece<$piece>,)+);

            #[inline(always)]
            fn each<Maker: MakePiece>(mut maker: Maker) -> Self::Each<Maker> {
                ($(maker.make::<$piece>(),)+)
            }
        }

        impl<S: Axis<AXIS>, $($piece: Known,)+ const AXIS: isize> Claim for Cut<S, ($($piece,)+), AXIS> {
            type Out = ($(S::With<$piece>,)+);
        }
    )+};
}
pieces!((A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F));

impl Claim for IsFixed<Unit> {
    type Out = Done;
}

#[doc(hidden)]
impl<S: Shape, Found, X, IsKnown, Verdict, Fits, const AXIS: isize, const START: usize, const LEN: usize>
    Narrow<AXIS, START, LEN> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, IsFixed<X>>: FixedAxis<S, AXIS, Out = IsKnown>,
    After<IsKnown, AtMost<Plus<Fixed<START>, Fixed<LEN>>, X>>: NarrowInTable<S, AXIS, START, LEN, Out = Verdict>,
    Verdict: NarrowInBounds<S, AXIS, START, LEN, Out = Fits>,
{
    const AXIS_INDEX: usize = Found::INDEX;
    type Out = Found::With<After<Fits, Fixed<LEN>>>;
}

#[doc(hidden)]
impl<S: Shape, Found: Axis<AXIS>, Sizes, Shapes: Pieces, const AXIS: isize> SplitAs<AXIS, Sizes> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    After<Found, Cut<S, Sizes, AXIS>>: FixedLens<S, Sizes, AXIS, Out = Shapes>,
{
    const SEALED: Sealed = Sealed;
    const AXIS_INDEX: usize = Found::INDEX;
    type Shapes = Shapes;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Sizes, IsKnown, Shapes: Pieces, Verdict, const AXIS: isize> Split<AXIS, Sizes> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, IsFixed<X>>: FixedAxis<S, AXIS, Out = IsKnown>,
    After<IsKnown, Cut<S, Sizes, AXIS>>: FixedLens<S, Sizes, AXIS, Out = Shapes>,
    After<Shapes, Equal<Total<Sizes>, X>>: SplitInTable<S, Sizes, AXIS, Out = Verdict>,
    Verdict: SplitAddsUp<S, Sizes, AXIS>,
{
    const SEALED: Sealed = Sealed;
    const AXIS_INDEX: usize = Found::INDEX;
    type Shapes = Shapes;
}

#[doc(hidden)]
impl<S: Shape, Found, X, IsKnown, AnyChunks, Nonzero, Whole, Even, Piece: Dim, const AXIS: isize, const CHUNKS: usize>
    Chunk<AXIS, CHUNKS> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, IsFixed<X>>: FixedAxis<S, AXIS, Out = IsKnown>,
    After<IsKnown, AtMost<Unit, Fixed<CHUNKS>>>: ChunkInTable<S, AXIS, CHUNKS, Out = AnyChunks>,
    AnyChunks: ChunksAreEqual<S, AXIS, CHUNKS, Out = Nonzero>,
    After<Nonzero, Multiple<X, Fixed<CHUNKS>>>: ChunkInTable<S, AXIS, CHUNKS, Out = Whole>,
    Whole: ChunksAreEqual<S, AXIS, CHUNKS, Out = Even>,
    After<Even, Length<Over<X, Fixed<CHUNKS>>>>: ChunkInTable<S, AXIS, CHUNKS, Out = Piece>,
{
    const AXIS_INDEX: usize = Found::INDEX;
    type Out = Found::With<Piece>;
}
