//! Views of a part: subscripts, slices, blocks, diagonals and splits.

use alloc::vec::Vec;
use core::ops::RangeBounds;

use super::{DynVar, Var};
use crate::Float;
use crate::error::{OrPanic, Result};
use crate::layout::subscript::Entries;
use crate::layout::views::{self, span};
use crate::layout::{per_axis, rules};
use crate::ops::views::{Diagonals, collect, keep_diagonal};
use crate::sealed::Sealed;
use crate::shape::subscript::{self, Loose, Subscript};
use crate::shape::{Axis, Block, Chunk, Dim, DimParts, Dyn, FixedShape, MakePiece, Narrow, Pieces, Resize};
use crate::shape::{Shape, Split, SplitAs, Square, at_build};

/// Gives consecutive parts of one axis.
pub struct Cutter<'t, T> {
    whole: DynVar<'t, T>,
    axis: usize,
    start: usize,
}

impl<'t, T: Float> MakePiece for Cutter<'t, T> {
    type Piece<To: Shape> = Var<'t, T, To>;

    #[track_caller]
    fn make<To: Shape>(&mut self) -> Var<'t, T, To> {
        let len = To::LENS[self.axis].expect("the rules ask for a fixed length");
        self.start += len;
        Var::of("narrow", self.whole.narrow(self.axis as isize, self.start - len, len))
    }
}

/// A tuple with a variable of each of the shapes.
type Each<'t, T, Shapes> = <Shapes as Pieces>::Each<Cutter<'t, T>>;
type Narrowed<S, const AXIS: isize, const START: usize, const LEN: usize> = <S as Narrow<AXIS, START, LEN>>::Out;
type Sliced<'t, T, S, const AXIS: isize, Name> = Var<'t, T, <S as Axis<AXIS>>::With<Dyn<Name>>>;

/// # Parts
///
/// A part's gradient is added where it belongs, so its cost is that of the part and not of the whole.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![1.0, 2.0, 4.0]);
/// let steps = x.at(ix![1..]) - x.at(ix![..-1]);
/// assert_eq!(steps.square().sum_all().backward().of(x), tensor![-2.0, -2.0, 4.0]);
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// Fails at the caller's line if the value is freed, which the closures that cut it could not.
    #[track_caller]
    fn cutter(self, op: &'static str, axis: usize, start: usize) -> Cutter<'t, T> {
        self.into_dyn().hold(op).or_panic();
        Cutter { whole: self.into_dyn(), axis, start }
    }

    /// As [`TensorBase::at`](crate::TensorBase::at).
    #[track_caller]
    pub fn at<I: Subscript<S>>(self, subscript: I) -> Var<'t, T, I::Out> {
        const { subscript::at_build(S::LENS, I::NEEDS) };
        at_build::keep_the_call!(S);
        Var::of("at", self.into_dyn().at(subscript))
    }

    /// As [`TensorBase::try_at`](crate::TensorBase::try_at).
    pub fn try_at<I: Subscript<S>>(self, subscript: I) -> Result<Var<'t, T, I::Out>> {
        const { subscript::at_build(S::LENS, I::NEEDS) };
        at_build::keep_the_call!(S);
        Var::new("at", self.into_dyn().at(subscript)?)
    }

    /// As [`TensorBase::at_dyn`](crate::TensorBase::at_dyn).
    #[track_caller]
    pub fn at_dyn<I: Subscript<S, Loose>>(self, subscript: I) -> Var<'t, T, I::Out> {
        Var::of("at_dyn", self.into_dyn().at(subscript))
    }

    /// As [`TensorBase::narrow`](crate::TensorBase::narrow).
    #[track_caller]
    pub fn narrow<const AXIS: isize, const START: usize, const LEN: usize>(
        self,
    ) -> Var<'t, T, Narrowed<S, AXIS, START, LEN>>
    where
        S: Narrow<AXIS, START, LEN>,
    {
        Var::of("narrow", self.into_dyn().narrow(AXIS, START, LEN))
    }

    /// As [`TensorBase::narrow_as`](crate::TensorBase::narrow_as).
    #[track_caller]
    pub fn narrow_as<const AXIS: isize, const START: usize, Out: Shape>(self) -> Var<'t, T, Out>
    where
        S: Resize<AXIS, Out>,
    {
        const { at_build::narrow(S::LENS, S::AXIS_INDEX, START, Out::LENS) };
        at_build::keep_the_call!(S);
        self.cutter("narrow_as", S::AXIS_INDEX, START).make()
    }

    /// As [`TensorBase::narrow_in`](crate::TensorBase::narrow_in).
    pub fn narrow_in<const AXIS: isize, D: Dim>(self, start: usize, len: D) -> Result<Var<'t, T, S::With<D>>>
    where
        S: Axis<AXIS>,
    {
        Var::new("narrow_in", self.into_dyn().narrow(AXIS, start, len.len())?)
    }

    /// As [`TensorBase::slice`](crate::TensorBase::slice).
    pub fn slice<const AXIS: isize, Name>(self, range: impl RangeBounds<usize>) -> Result<Sliced<'t, T, S, AXIS, Name>>
    where
        S: Axis<AXIS>,
    {
        Var::new("slice", self.into_dyn().slice(AXIS, range)?)
    }

    /// As [`TensorBase::slice_step`](crate::TensorBase::slice_step).
    pub fn slice_step<const AXIS: isize, Name>(
        self,
        range: impl RangeBounds<usize>,
        step: isize,
    ) -> Result<Sliced<'t, T, S, AXIS, Name>>
    where
        S: Axis<AXIS>,
    {
        Var::new("slice_step", self.into_dyn().slice_step(AXIS, range, step)?)
    }

    /// As [`TensorBase::index_axis`](crate::TensorBase::index_axis).
    pub fn index_axis<const AXIS: isize>(self, at: usize) -> Result<Var<'t, T, S::Without>>
    where
        S: Axis<AXIS>,
    {
        Var::new("index_axis", self.into_dyn().index_axis(AXIS, at)?)
    }

    /// As [`TensorBase::block`](crate::TensorBase::block).
    pub fn block<To: FixedShape>(self, start: S::Index) -> Result<Var<'t, T, To>>
    where
        (S, To): Block,
    {
        const { at_build::block(S::LENS, To::LENS) };
        at_build::keep_the_call!(S);
        Var::new("block", self.into_dyn().block(start.as_ref(), To::SHAPE.dims().as_ref())?)
    }

    /// As [`TensorBase::block_in`](crate::TensorBase::block_in).
    pub fn block_in<To>(self, start: S::Index, shape: To) -> Result<Var<'t, T, <(S, To) as Block>::Out>>
    where
        (S, To): Block,
    {
        let shape = (self.shape(), shape).block_shape(Sealed);
        Var::new("block_in", self.into_dyn().block(start.as_ref(), shape.dims().as_ref())?)
    }

    /// As [`TensorBase::diagonal`](crate::TensorBase::diagonal).
    #[track_caller]
    pub fn diagonal<N: Dim>(self) -> Var<'t, T, (N,)>
    where
        S: Square<Side = N>,
    {
        Var::of("diagonal", self.into_dyn().diagonal())
    }

    /// As [`TensorBase::diagonal_at`](crate::TensorBase::diagonal_at).
    #[track_caller]
    pub fn diagonal_at<Name>(self, offset: isize) -> Var<'t, T, Diagonals<S, Name>>
    where
        S: Axis<-2>,
    {
        Var::of("diagonal_at", self.into_dyn().diagonal_at(offset))
    }

    /// As [`TensorBase::trace`](crate::TensorBase::trace), giving a variable of rank 0.
    #[track_caller]
    pub fn trace(self) -> Var<'t, T, ()>
    where
        S: Square,
    {
        Var::of("trace", self.into_dyn().trace())
    }

    /// As [`TensorBase::split`](crate::TensorBase::split).
    #[track_caller]
    pub fn split<const AXIS: isize, Sizes>(self) -> Each<'t, T, <S as Split<AXIS, Sizes>>::Shapes>
    where
        S: Split<AXIS, Sizes>,
    {
        S::Shapes::each(self.cutter("split", S::AXIS_INDEX, 0))
    }

    /// As [`TensorBase::split_as`](crate::TensorBase::split_as).
    #[track_caller]
    pub fn split_as<const AXIS: isize, Sizes: Shape>(self) -> Each<'t, T, <S as SplitAs<AXIS, Sizes>>::Shapes>
    where
        S: SplitAs<AXIS, Sizes>,
    {
        const { at_build::split(S::LENS, S::AXIS_INDEX, Sizes::LENS) };
        at_build::keep_the_call!(S);
        S::Shapes::each(self.cutter("split_as", S::AXIS_INDEX, 0))
    }

    /// As [`TensorBase::chunk`](crate::TensorBase::chunk).
    #[track_caller]
    pub fn chunk<const AXIS: isize, const CHUNKS: usize>(self) -> [Var<'t, T, <S as Chunk<AXIS, CHUNKS>>::Out>; CHUNKS]
    where
        S: Chunk<AXIS, CHUNKS>,
    {
        let mut cutter = self.cutter("chunk", S::AXIS_INDEX, 0);
        core::array::from_fn(|_| cutter.make())
    }

    /// As [`TensorBase::chunk_as`](crate::TensorBase::chunk_as).
    #[track_caller]
    pub fn chunk_as<const AXIS: isize, const CHUNKS: usize, Out: Shape>(self) -> [Var<'t, T, Out>; CHUNKS]
    where
        S: Resize<AXIS, Out>,
    {
        const { at_build::chunk(S::LENS, S::AXIS_INDEX, CHUNKS, Out::LENS) };
        at_build::keep_the_call!(S);
        let mut cutter = self.cutter("chunk_as", S::AXIS_INDEX, 0);
        core::array::from_fn(|_| cutter.make())
    }

    /// As [`TensorBase::unbind`](crate::TensorBase::unbind).
    #[track_caller]
    pub fn unbind<const AXIS: isize>(self) -> <S::Dim as DimParts>::Each<Var<'t, T, S::Without>>
    where
        S: Axis<AXIS>,
    {
        let Cutter { whole, axis, .. } = self.cutter("unbind", S::INDEX, 0);
        <S::Dim as DimParts>::from_fn(|| whole.dims()[axis]).each(|at| Var::of("unbind", whole.index_axis(AXIS, at)))
    }
}

/// # Parts
impl<T: Float> DynVar<'_, T> {
    /// As [`DynBase::at`](crate::DynBase::at).
    pub fn at(self, subscript: impl Entries) -> Result<Self> {
        self.viewed("at", |op, mut window| match window.subscript(&subscript) {
            Ok(_) => Ok(()),
            Err(fault) => Err(fault.explain(op, &per_axis(window.dims()), subscript.entries(), &[])),
        })
    }

    /// As [`at`](Self::at).
    pub fn try_at(self, subscript: impl Entries) -> Result<Self> {
        self.at(subscript)
    }

    /// As [`at`](Self::at).
    pub fn at_dyn(self, subscript: impl Entries) -> Result<Self> {
        self.at(subscript)
    }

    /// As [`DynBase::narrow`](crate::DynBase::narrow).
    pub fn narrow(self, axis: isize, start: usize, len: usize) -> Result<Self> {
        self.viewed("narrow", |op, window| views::narrow(op, window, axis, start, len))
    }

    /// As [`DynBase::slice`](crate::DynBase::slice).
    pub fn slice(self, axis: isize, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = span(range);
        self.viewed("slice", |op, window| views::slice(op, window, axis, range, 1))
    }

    /// As [`DynBase::slice_step`](crate::DynBase::slice_step).
    pub fn slice_step(self, axis: isize, range: impl RangeBounds<usize>, step: isize) -> Result<Self> {
        let range = span(range);
        self.viewed("slice_step", |op, window| views::slice(op, window, axis, range, step))
    }

    /// As [`DynBase::index_axis`](crate::DynBase::index_axis).
    pub fn index_axis(self, axis: isize, at: usize) -> Result<Self> {
        self.viewed("index_axis", |op, window| views::index_axis(op, window, axis, at))
    }

    /// As [`DynBase::block`](crate::DynBase::block).
    pub fn block(self, start: &[usize], dims: &[usize]) -> Result<Self> {
        self.viewed("block", |op, window| views::block(op, window, start, dims))
    }

    /// As [`DynBase::diagonal`](crate::DynBase::diagonal).
    pub fn diagonal(self) -> Result<Self> {
        self.viewed("diagonal", keep_diagonal)
    }

    /// As [`DynBase::diagonal_at`](crate::DynBase::diagonal_at).
    pub fn diagonal_at(self, offset: isize) -> Result<Self> {
        self.viewed("diagonal_at", |op, window| views::diagonal_at(op, window, offset))
    }

    /// As [`DynBase::trace`](crate::DynBase::trace), giving a variable of rank 0.
    pub fn trace(self) -> Result<Self> {
        self.viewed("trace", keep_diagonal)?.sum(0)
    }

    /// As [`DynBase::split`](crate::DynBase::split).
    pub fn split(self, axis: isize, lens: &[usize]) -> Result<Vec<Self>> {
        views::sections("split", self.dims(), axis, lens)?;
        self.consecutive("split", axis, lens.iter().copied())
    }

    /// As [`DynBase::chunk`](crate::DynBase::chunk).
    pub fn chunk(self, axis: isize, chunks: usize) -> Result<Vec<Self>> {
        let whole = self.hold("chunk")?;
        let (parts, place) = (whole.view().chunk(axis, chunks)?, rules::axis("chunk", self.dims(), axis)?);
        self.consecutive("chunk", axis, parts.iter().map(|part| part.dims()[place]))
    }

    /// As [`DynBase::unbind`](crate::DynBase::unbind).
    pub fn unbind(self, axis: isize) -> Result<Vec<Self>> {
        let positions = 0..self.dims()[rules::axis("unbind", self.dims(), axis)?];
        collect("unbind", positions.map(|at| self.index_axis(axis, at)))
    }

    fn consecutive(
        self,
        op: &'static str,
        axis: isize,
        lens: impl ExactSizeIterator<Item = usize>,
    ) -> Result<Vec<Self>> {
        let mut end = 0;
        let parts = lens.map(|len| {
            end += len;
            self.narrow(axis, end - len, len)
        });
        collect(op, parts)
    }
}
