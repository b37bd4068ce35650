//! Reductions over any set of axes.
//!
//! The elements of one result are cut into blocks, whose partial results merge pairwise. Blocks and tree depend only on
//! the layout; threads take whole results or whole subtrees, so the bits are the same at every thread count.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;
use core::ops::Range;

use super::stage::Stage;
use super::{Job, job, parallel};
use crate::element::Element;
use crate::error::{Result, error};
pub(crate) use crate::kernel::reduce::{
    All, Any, ArgMax, ArgMin, LogSumExp, Max, Mean, Min, Norm, Prod, Reducer, Std, Sum, Var,
};
use crate::kernel::reduce::{
    LONGEST_ROUNDED_ROW, Loops, PAIRWISE_ROWS, PAIRWISE_RUN, Positions, lookahead, loops, most_rows, of_short_run,
};
use crate::kernel::simd::Baseline;
use crate::layout::{Loop, Nest, PerAxis, per_axis_with, row_major_strides};
use crate::storage::{Disjoint, Plane, PlaneMut, Scratch, Strided, TILE_BYTES};

/// Runs shorter than this are transposed, and reduced side by side. For narrow elements it counts four bytes.
const SHORT_RUN: usize = 48;
/// Fewer results than this do not fill vectors side by side.
const FEW_RESULTS: usize = 16;
/// The size of a block where nothing rounds. It only bounds the grain of parallel work.
const EXACT_BLOCK_BYTES: usize = 256 << 10;

/// Reduces the resolved `axes`. The result lacks them, or with `keep` has them with length one.
pub(crate) fn over<'a, T: Element, R: Reducer<T>>(
    op: &'static str,
    src: Strided<'a, T>,
    axes: &[usize],
    keep: bool,
) -> Result<impl Job<R::Out> + use<'a, T, R>> {
    let (dims, reduced, empty) = outline(src.dims(), axes, keep);
    let of_nothing = match R::of_nothing() {
        None if empty => return Err(nothing_to_choose(op, src.dims(), axes)),
        result => result.filter(|_| empty),
    };
    Ok(job(op, dims, move |out| match of_nothing {
        Some(result) => out.fill(MaybeUninit::new(result)),
        None if run_small(&src, &reduced, &loops::<T, R>(), out) => {}
        None => run(&src, &reduced, &loops::<T, R>(), out),
    }))
}

/// The result's lengths, which axes are reduced, and whether those hold no element.
fn outline(dims: &[usize], axes: &[usize], keep: bool) -> (PerAxis<usize>, PerAxis<bool>, bool) {
    let reduced = per_axis_with(dims.len(), |axis| axes.contains(&axis));
    let kept =
        dims.iter().zip(&reduced).filter_map(|(&len, &reduced)| if reduced { keep.then_some(1) } else { Some(len) });
    (kept.collect(), reduced, axes.iter().any(|&axis| dims[axis] == 0))
}

#[cold]
fn nothing_to_choose(op: &'static str, dims: &[usize], axes: &[usize]) -> crate::Error {
    let axis = axes.iter().find(|&&axis| dims[axis] == 0).unwrap_or(&0);
    error!(Empty, op, "axis {axis} of shape {dims:?} has no element to choose")
}

/// Reduces every element.
pub(crate) fn whole<T: Element, R: Reducer<T>>(op: &'static str, src: Strided<'_, T>) -> Result<R::Out> {
    let axes = per_axis_with(src.dims().len(), |axis| axis);
    let mut out = [MaybeUninit::uninit()];
    over::<T, R>(op, src, &axes, false)?.fill(&mut out);
    // SAFETY: a job writes every element.
    Ok(unsafe { out[0].assume_init() })
}

/// What [`whole`] gives, if the elements are few enough to need no planning.
#[inline(always)]
pub(crate) fn whole_if_small<T: Element, R: Reducer<T>, const INLINED: bool>(dense: &[T]) -> Option<R::Out> {
    if (1..=PAIRWISE_RUN).contains(&dense.len()) { Some(of_short_run::<T, R, INLINED>(dense)) } else { None }
}

/// Whether [`tiny`] reduces these axes: the first or the last alone, of a shape that is not empty.
#[inline(always)]
pub(crate) fn suits_tiny<T: Element, R: Reducer<T>>(dims: &[usize], axes: &[usize]) -> bool {
    let len: usize = dims.iter().product();
    R::SIMPLE
        && len > 0
        && match *axes {
            // Reducers keep up to 16 bytes for each column in a tile, which is small without `std`.
            [0] => len / dims[0] <= TILE_BYTES / 16,
            [axis] => axis + 1 == dims.len() && len / dims[axis] <= SHORT_RUN,
            _ => false,
        }
}

/// What [`run_small`] writes, inlined for at most `LEN` dense elements whose lengths are constants.
#[inline(always)]
pub(crate) fn tiny<T: Element, R: Reducer<T>, const LEN: usize>(
    dense: &[T],
    last_axis: bool,
    out: &mut [MaybeUninit<R::Out>],
) {
    let (results, count) = (out.len(), dense.len() / out.len());
    if last_axis {
        for (row, out) in out.iter_mut().enumerate() {
            out.write(of_short_run::<T, R, true>(&dense[row * count..][..count]));
        }
    } else {
        let partials = &mut [R::Partial::default(); LEN][..results];
        R::of_whole_columns(Baseline, Plane::from_slice(dense, count, results), partials, out);
    }
}

/// In each loop, operand 0 is the source. Operand 1 is the result in a kept loop, and the position in a reduced one.
struct Plan<'p, T, Partial, Out> {
    src: &'p Strided<'p, T>,
    loops: &'p Loops<T, Partial, Out>,
    kept_outer: Nest,
    kept: Loop,
    reduced_outer: Nest,
    reduced: Loop,
    /// Whether each result's elements form a row of a block, rather than a column.
    by_rows: bool,
    /// A block's extent along `kept`.
    strip_len: usize,
    /// A block's extent along `reduced`.
    block_len: usize,
    /// Where rows prefetch.
    ahead: isize,
}

/// Results that are computed together.
#[derive(Clone, Copy)]
struct Strip {
    offsets: [isize; 4],
    len: usize,
}

fn nest_of(dims: &[usize], strides: &[isize], reduced: &[bool], wanted: bool) -> Nest {
    let axes = || (0..dims.len()).filter(|&axis| reduced[axis] == wanted);
    let own_dims: PerAxis<usize> = axes().map(|axis| dims[axis]).collect();
    let mut own_strides: PerAxis<isize> = axes().map(|_| 0).collect();
    row_major_strides(&own_dims, &mut own_strides);
    Nest::in_memory_order(
        axes().zip(own_strides).map(|(axis, own)| Loop { len: dims[axis], strides: [strides[axis], own, 0, 0] }),
    )
}

impl<'p, T: Element, Partial: Copy + Default + Send + Sync, Out> Plan<'p, T, Partial, Out> {
    fn new(src: &'p Strided<'p, T>, reduced_axes: &[bool], loops: &'p Loops<T, Partial, Out>) -> Self {
        let mut kept_outer = nest_of(src.dims(), src.layout().strides(), reduced_axes, false);
        let mut reduced_outer = nest_of(src.dims(), src.layout().strides(), reduced_axes, true);
        let (kept, reduced) = (kept_outer.take_long(FEW_RESULTS), reduced_outer.take_long(FEW_RESULTS));
        let by_rows = if kept.len < FEW_RESULTS {
            kept.len == 1 || reduced.len > kept.len
        } else {
            reduced.len >= SHORT_RUN * (4 / size_of::<T>()).max(1) && reduced.reach(0) <= kept.reach(0)
        };

        let (tile, partials) = (Scratch::<T>::CAPACITY, Scratch::<Partial>::CAPACITY);
        let exact_len = EXACT_BLOCK_BYTES / size_of::<T>();
        let (strip_len, block_len);
        if by_rows {
            let (longest, staged) =
                (if loops.exact { exact_len } else { LONGEST_ROUNDED_ROW }, reduced.strides[0] != 1);
            // Interleaved results are gathered together, so that memory is read once.
            let interleaved = if kept.reach(0) < reduced.reach(0) { kept.len } else { 1 };
            block_len = reduced.len.min(longest).min(if staged { tile / interleaved } else { usize::MAX });
            let rows = if staged {
                tile / block_len
            } else if block_len < reduced.len {
                1
            } else {
                (exact_len / block_len).max(1)
            };
            strip_len = kept.len.min(rows).min(partials);
        } else {
            let staged = kept.strides[0] != 1;
            // A stepped source is still read along its rows, so its tiles are wide; a transposed one's are square.
            let rows = if kept.reach(0) < reduced.reach(0) { PAIRWISE_ROWS / 4 } else { PAIRWISE_ROWS };
            let widest = if staged { tile / reduced.len.min(rows).min(tile / FEW_RESULTS) } else { usize::MAX };
            let widest = widest.min(partials);
            strip_len = kept.len.min(if widest > 32 { widest / 32 * 32 } else { widest });
            let longest = if loops.exact {
                (4 * exact_len / strip_len).clamp(PAIRWISE_ROWS, most_rows::<T>())
            } else {
                PAIRWISE_ROWS
            };
            block_len = reduced.len.min(longest).min(if staged { tile / strip_len } else { usize::MAX });
        }
        let next_row = reduced_outer.loops().last().filter(|_| strip_len == 1).unwrap_or(&kept).strides[0];
        let ahead = if reduced.strides[0] == 1 { lookahead::<T>(reduced.len, next_row) } else { 0 };
        Self { src, loops, kept_outer, kept, reduced_outer, reduced, by_rows, strip_len, block_len, ahead }
    }

    fn strips(&self) -> usize {
        self.kept_outer.turns() * self.kept.len.div_ceil(self.strip_len)
    }

    fn strip(&self, number: usize) -> Strip {
        let per_turn = self.kept.len.div_ceil(self.strip_len);
        let start = number % per_turn * self.strip_len;
        let offsets = self.kept.advanced(self.kept_outer.offsets(number / per_turn), start);
        Strip { offsets, len: self.strip_len.min(self.kept.len - start) }
    }

    fn blocks(&self) -> usize {
        self.reduced_outer.turns() * self.reduced.len.div_ceil(self.block_len)
    }

    /// A row for each result.
    fn block(&self, strip: Strip, block: usize) -> (Plane<'p, T>, Positions) {
        let per_turn = self.reduced.len.div_ceil(self.block_len);
        let start = block % per_turn * self.block_len;
        let [offset, position, ..] = self.reduced.advanced(self.reduced_outer.offsets(block / per_turn), start);
        let origin = self.src.origin().wrapping_offset(strip.offsets[0].wrapping_add(offset));
        let dims = [strip.len, self.block_len.min(self.reduced.len - start)];
        // SAFETY: the four nests and loops together are the source's axes, and the block lies inside each of them.
        let plane = unsafe { Plane::new(origin, dims, [self.kept.strides[0], self.reduced.strides[0]]) };
        (plane, Positions { first: position as usize, step: self.reduced.strides[1] as usize })
    }

    fn reduce_block(&self, strip: Strip, block: usize, stage: &mut Stage<'p, '_, T>, out: &mut [Partial]) {
        let (plane, at) = self.block(strip, block);
        if self.by_rows {
            (self.loops.rows)(stage.rows(plane), self.ahead, at, out);
        } else {
            (self.loops.columns)(stage.rows(plane.t()), at, out);
        }
    }

    fn reduce_blocks(&self, strip: Strip, blocks: Range<usize>, stage: &mut Stage<'p, '_, T>, out: &mut [Partial]) {
        if blocks.len() == 1 {
            return self.reduce_block(strip, blocks.start, stage, out);
        }
        let [front, back] = halves(blocks);
        self.reduce_blocks(strip, front, stage, out);
        if let [only] = out {
            let mut later = [*only];
            self.reduce_blocks(strip, back, stage, &mut later);
            (self.loops.merge)(out, &later);
        } else {
            self.merge_blocks(strip, back, stage, out);
        }
    }

    /// Out of line, so that reductions to one result do not pay for its stack frame.
    #[inline(never)]
    fn merge_blocks(&self, strip: Strip, blocks: Range<usize>, stage: &mut Stage<'p, '_, T>, out: &mut [Partial]) {
        let mut later = Scratch::<Partial>::new();
        let later = later.filled(strip.len, Partial::default());
        self.reduce_blocks(strip, blocks, stage, later);
        (self.loops.merge)(out, later);
    }

    /// The partial results of every strip, with the subtrees at `depth` spread over the threads.
    #[cfg(feature = "rayon")]
    fn by_subtrees(&self, threads: usize, depth: u32) -> std::vec::Vec<Partial> {
        let mut partials = std::vec![Partial::default(); (self.strips() * self.strip_len) << depth];
        let per_subtree = self.strips() * self.strip_len;
        let shared = Disjoint::from_slice(&mut partials);
        parallel::tasks(threads, self.strips() << depth, &|task| {
            let (subtree, strip) = (task / self.strips(), self.strip(task % self.strips()));
            let blocks =
                (0..depth).rev().fold(0..self.blocks(), |blocks, bit| halves(blocks)[subtree >> bit & 1].clone());
            // SAFETY: each task has `strip_len` places of its own.
            let mut out = unsafe { shared.plane((task * self.strip_len) as isize, [1, strip.len], [0, 1]) };
            self.reduce_blocks(strip, blocks, &mut Stage::new(&mut Scratch::new()), out.row(0));
        });
        for level in 0..depth {
            for pair in partials.chunks_mut(per_subtree << (level + 1)) {
                let (front, back) = pair.split_at_mut(per_subtree << level);
                (self.loops.merge)(&mut front[..per_subtree], &back[..per_subtree]);
            }
        }
        partials
    }
}

fn halves(blocks: Range<usize>) -> [Range<usize>; 2] {
    let middle = blocks.start + blocks.len() / 2;
    [blocks.start..middle, middle..blocks.end]
}

/// Reduces the first or last axes of a dense matrix that is one small block, for which planning would cost more than the
/// work. Returns whether it is one.
fn run_small<T: Element, Partial: Copy + Default, Out>(
    src: &Strided<'_, T>,
    reduced_axes: &[bool],
    loops: &Loops<T, Partial, Out>,
    out: &mut [MaybeUninit<Out>],
) -> bool {
    let Some(dense) = src.as_slice().filter(|dense| dense.len() <= PAIRWISE_RUN) else { return false };
    let (results, count) = (out.len(), dense.len() / out.len());
    let mut room = Scratch::<Partial, { TILE_BYTES / 4 }>::new();
    if results > Scratch::<Partial, { TILE_BYTES / 4 }>::CAPACITY {
        return false;
    }
    let partials = room.filled(results, Partial::default());
    if reduced_axes.is_sorted() && results <= SHORT_RUN {
        (loops.rows)(Plane::from_slice(dense, results, count), 0, Positions::FROM_ZERO, partials);
        (loops.finish)(partials, count, PlaneMut::from_slice(out, 1, results));
    } else if reduced_axes.iter().rev().is_sorted() && count <= PAIRWISE_ROWS {
        (loops.whole_columns)(Plane::from_slice(dense, count, results), partials, out);
    } else {
        return false;
    }
    true
}

/// Neither the source nor `out` is empty.
fn run<T: Element, Partial: Copy + Default + Send + Sync, Out: Send>(
    src: &Strided<'_, T>,
    reduced_axes: &[bool],
    loops: &Loops<T, Partial, Out>,
    out: &mut [MaybeUninit<Out>],
) {
    let plan = Plan::new(src, reduced_axes, loops);
    let (len, results) = (src.layout().len(), plan.kept_outer.turns() * plan.kept.len);
    assert!(out.len() == results);
    let staged = if plan.by_rows { plan.reduced.strides[0] != 1 } else { plan.kept.strides[0] != 1 };
    let work = len.saturating_mul(size_of::<T>() * (loops.cost + 2 * usize::from(staged)));
    let out = Disjoint::from_slice(out);
    // SAFETY: operand 1 of the kept loops walks `out` in row-major order, and each strip is finished once.
    let places = |strip: Strip| unsafe { out.plane(strip.offsets[1], [1, strip.len], [0, plan.kept.strides[1]]) };
    let finish =
        |strip: Strip, partials: &[Partial]| (loops.finish)(&partials[..strip.len], len / results, places(strip));

    #[cfg(feature = "rayon")]
    {
        let threads = parallel::threads(work);
        let depth = (16 * threads / plan.strips()).min(plan.blocks()).checked_ilog2().unwrap_or(0);
        if threads > 1 && depth > 0 {
            let partials = plan.by_subtrees(threads, depth);
            return (0..plan.strips())
                .for_each(|number| finish(plan.strip(number), &partials[number * plan.strip_len..]));
        }
    }
    let is_whole = plan.blocks() == 1 && plan.kept.strides[1] == 1;
    parallel::ranges(plan.strips(), work, &|numbers| {
        let (mut room, mut partials) = (Scratch::new(), Scratch::<Partial>::new());
        let (mut stage, partials) = (Stage::new(&mut room), partials.filled(plan.strip_len, Partial::default()));
        for strip in numbers.map(|number| plan.strip(number)) {
            let partials = &mut partials[..strip.len];
            if is_whole && (loops.whole_rows)(plan.block(strip, 0).0, places(strip).row(0)) {
                continue;
            }
            if is_whole && !plan.by_rows {
                (loops.whole_columns)(stage.rows(plan.block(strip, 0).0.t()), partials, places(strip).row(0));
            } else {
                plan.reduce_blocks(strip, 0..plan.blocks(), &mut stage, partials);
                finish(strip, partials);
            }
        }
    });
}
