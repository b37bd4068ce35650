//! Reductions of one block of elements. The order of their arithmetic depends only on the block's lengths.

mod count;
mod fold;
mod log_sum_exp;
mod mean;
mod position;
pub(crate) mod rescale;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2", target_pointer_width = "64"))]
mod short_rows;
mod simple;
mod skip_nan;
mod squares;

pub(crate) use count::CountNonzero;
pub(crate) use fold::{choose_in_run, fold_columns, fold_lanes, fold_run, lookahead};
pub(crate) use log_sum_exp::LogSumExp;
pub(crate) use mean::Mean;
pub(crate) use position::{ArgMax, ArgMin};
pub(crate) use simple::{All, Any, Max, Min, Prod, Sum};
pub(crate) use skip_nan::{NanMax, NanMean, NanMin, NanSum};
pub(crate) use squares::{Norm, Spread, Std, Var};

use super::simd::{Baseline, Isa, auto_vectorized, vectorized};
use crate::storage::{Blank, BlankPlane, Plane, Scratch, TILE_BYTES, Written};

/// Room for one number per column, of as many columns as a tile of partial results holds, if each is two such numbers.
type PerColumn<W> = Scratch<W, { TILE_BYTES / 2 }>;

/// The general way to write some results.
pub(crate) type Otherwise<'f, Out> = &'f mut dyn for<'a> FnMut(Blank<'a, Out>) -> Written<'a>;

/// The longest run that is summed without splitting: 64 additions in each of 32 lanes keep `f32` within 1e-6.
pub(crate) const PAIRWISE_RUN: usize = 2048;
/// The longest row in a block. Its runs merge in order, which adds little to their own error.
pub(crate) const LONGEST_ROUNDED_ROW: usize = 8 * PAIRWISE_RUN;
/// The most rows that are summed down without splitting.
pub(crate) const PAIRWISE_ROWS: usize = 64;

/// The most rows in a block of columns: few enough to be numbered in a type as narrow as the elements.
pub(crate) const fn most_rows<T>() -> usize {
    if size_of::<T>() == 1 { 1 << 8 } else { u16::MAX as usize }
}

/// Where a block's elements stand among all that are reduced to one result: at `first`, `first + step`, and so on.
#[derive(Clone, Copy)]
pub(crate) struct Positions {
    pub(crate) first: usize,
    pub(crate) step: usize,
}

impl Positions {
    pub(crate) const FROM_ZERO: Self = Self { first: 0, step: 1 };
}

/// A reduction, as partial results that can be merged. No block is empty.
pub(crate) trait Reducer<T: Copy> {
    type Partial: Copy + Default + Send + Sync;
    type Out: Copy + Send + Sync;
    /// Whether the arithmetic is free of rounding, so that blocks may be long.
    const EXACT: bool;
    /// Whether it is a few instructions, with one result on every instruction set, so that it may be inlined anywhere.
    const SIMPLE: bool = true;
    /// Its time, as a multiple of a sum's.
    const COST: usize = 1;
    /// Whether it reads its [`Positions`].
    const POSITIONAL: bool = false;

    /// The result for no elements, if there is one.
    fn of_nothing() -> Option<Self::Out>;
    /// See [`fold_run`] for `ahead`.
    fn of_run<I: Isa>(isa: I, run: &[T], ahead: Option<isize>, at: Positions) -> Self::Partial;
    /// Reduces each column of a plane with dense rows. A tile must have room for `out`.
    fn of_columns<I: Isa>(isa: I, plane: Plane<'_, T>, at: Positions, out: &mut [Self::Partial]);
    /// The results for columns that are whole. `partials` is only room to work in.
    #[inline(always)]
    fn of_whole_columns<'a, I: Isa>(
        isa: I,
        plane: Plane<'_, T>,
        partials: &mut [Self::Partial],
        out: Blank<'a, Self::Out>,
    ) -> Written<'a> {
        Self::of_columns(isa, plane, Positions::FROM_ZERO, partials);
        out.map(
            &*partials,
            #[inline(always)]
            |&partial| Self::finish(partial, plane.rows()),
        )
    }
    /// The results for rows that are whole, where there may be a faster way for this plane.
    fn of_whole_rows<'a>(
        _: Plane<'_, T>,
        out: Blank<'a, Self::Out>,
        otherwise: Otherwise<'_, Self::Out>,
    ) -> Written<'a> {
        otherwise(out)
    }
    fn merge(a: Self::Partial, b: Self::Partial) -> Self::Partial;
    #[inline(always)]
    fn merge_all(into: &mut [Self::Partial], from: &[Self::Partial]) {
        for (into, &from) in into.iter_mut().zip(from) {
            *into = Self::merge(*into, from);
        }
    }
    fn finish(partial: Self::Partial, count: usize) -> Self::Out;
}

/// A reducer's loops behind pointers, so that the code that drives them is shared among reducers.
pub(crate) struct Loops<T, Partial, Out> {
    pub(crate) rows: fn(Plane<'_, T>, isize, Positions, &mut [Partial]),
    pub(crate) whole_rows: for<'a> fn(Plane<'_, T>, Blank<'a, Out>, Otherwise<'_, Out>) -> Written<'a>,
    pub(crate) columns: fn(Plane<'_, T>, Positions, &mut [Partial]),
    pub(crate) whole_columns: for<'a> fn(Plane<'_, T>, &mut [Partial], Blank<'a, Out>) -> Written<'a>,
    pub(crate) merge: fn(&mut [Partial], &[Partial]),
    /// Takes the count of each result's elements, and one row of any stride.
    pub(crate) finish: for<'a> fn(&[Partial], usize, BlankPlane<'a, Out>) -> Written<'a>,
    pub(crate) exact: bool,
    pub(crate) cost: usize,
    pub(crate) positional: bool,
}

/// Whether a reducer's steps depend on the instruction set, as those that widen an `f16` do.
#[cfg(unoptimised)]
const fn asks_isa<T: Copy, R: Reducer<T>>() -> bool {
    !R::SIMPLE || size_of::<T>() == 2
}

pub(crate) fn loops<T: Copy, R: Reducer<T>>() -> Loops<T, R::Partial, R::Out> {
    Loops {
        rows: of_rows::<T, R>,
        whole_rows: R::of_whole_rows,
        columns: |plane, at, out| auto_vectorized!(isa if asks_isa::<T, R>() => R::of_columns(isa, plane, at, out)),
        whole_columns: |plane, partials, out| auto_vectorized!(isa if asks_isa::<T, R>() => R::of_whole_columns(isa, plane, partials, out)),
        merge: |into, from| vectorized!(_ => R::merge_all(into, from)),
        finish: |partials, count, out| match out.into_run() {
            Ok(out) => out.map(partials, |&partial| R::finish(partial, count)),
            Err(out) => out.each(|_, at| R::finish(partials[at], count)),
        },
        exact: R::EXACT,
        cost: R::COST,
        positional: R::POSITIONAL,
    }
}

/// `ahead` comes from [`lookahead`].
fn of_rows<T: Copy, R: Reducer<T>>(plane: Plane<'_, T>, ahead: isize, at: Positions, out: &mut [R::Partial]) {
    auto_vectorized!(isa if asks_isa::<T, R>() => {
        for (row, out) in out.iter_mut().enumerate() {
            for (number, run) in plane.row(row).chunks(if R::EXACT { usize::MAX } else { PAIRWISE_RUN }).enumerate() {
                let partial = R::of_run(isa, run, Some(ahead), at);
                *out = if number == 0 { partial } else { R::merge(*out, partial) };
            }
        }
    })
}

/// The whole reduction of at most [`PAIRWISE_RUN`] elements. `INLINED` trades vector width for the cost of a call.
#[inline(always)]
pub(crate) fn of_short_run<T: Copy, R: Reducer<T>, const INLINED: bool>(run: &[T]) -> R::Out {
    let at = Positions::FROM_ZERO;
    if const { INLINED && R::SIMPLE } {
        return R::finish(R::of_run(Baseline, run, None, at), run.len());
    }
    let mut partial = [R::Partial::default()];
    of_rows::<T, R>(Plane::from_slice(run, 1, run.len()), 0, at, &mut partial);
    R::finish(partial[0], run.len())
}
