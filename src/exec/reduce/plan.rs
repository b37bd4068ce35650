//! The reduction of a source that is more than one small block.
//!
//! The elements of one result are cut into blocks, whose partial results merge pairwise. Blocks and tree depend only on
//! the layout; threads take whole results or whole subtrees, so the bits are the same at every thread count.

use core::ops::Range;

use super::SHORT_RUN;
use super::source::{Part, SourceBlocks, Supply};
use crate::element::Element;
use crate::exec::split::{Grid, Tile};
use crate::exec::stage::Stage;
use crate::kernel::reduce::{LONGEST_ROUNDED_ROW, Loops, PAIRWISE_ROWS, Positions, lookahead, most_rows};
use crate::layout::Loop;
use crate::storage::{Blank, BlankPlane, Blocks, NoMemory, Outcome, Plane, Scratch, TILE_BYTES, Written};

/// Fewer results than this do not fill vectors side by side.
const FEW_RESULTS: usize = 16;
/// The size of a block where nothing rounds. It only bounds the grain of parallel work.
const EXACT_BLOCK_BYTES: usize = 256 << 10;
/// A source of this size takes a hundred times as long to read as an allocation does.
const HEAP_FROM_BYTES: usize = 256 << 10;

/// Starting a block takes about as long as gathering this many bytes does.
const WORTH_A_BLOCK_BYTES: usize = 2048;

/// And starting a run, as long as this many.
const WORTH_A_RUN_BYTES: usize = 512;

/// The partial results of a row that is made of several short ones.
type WideRow<Partial> = Scratch<Partial, { TILE_BYTES / 16 }>;

/// How the elements of a block reach the kernel.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Each result has a row.
    Rows,
    /// Each result has a row that is gathered from so many short runs, one at each turn of the next loop.
    JoinedRuns(usize),
    /// Each result has so many dense runs, one at each turn of the next loop, which are reduced where they lie.
    StackedRuns(usize),
    /// Each result has a column.
    Columns,
    /// The results are few and interleaved with no gaps, so this many of their rows count as one.
    JoinedRows(usize),
}

/// One thread's partial results, for every level of the tree at once. So the stack it takes is the same at any size.
type Levels<Partial> = Scratch<Partial, { 2 * TILE_BYTES }>;

struct Plan<'p, T, Partial, Out> {
    src: SourceBlocks<'p, T>,
    loops: &'p Loops<T, Partial, Out>,
    form: Form,
    /// How many results are computed together.
    width: usize,
    /// How many elements of each result are in a block.
    block_len: usize,
    /// How many blocks each result has.
    blocks: usize,
    /// Where rows prefetch.
    ahead: isize,
}

/// Results that are computed together: a range of the inner kept loop, at one turn of the outer ones.
type Results = (usize, Range<usize>);

impl<'p, T: Element, Partial: Copy + Default + Send + Sync, Out> Plan<'p, T, Partial, Out> {
    fn new(src: SourceBlocks<'p, T>, len: usize, loops: &'p Loops<T, Partial, Out>) -> Self {
        let bytes = len.saturating_mul(size_of::<T>());
        let ([kept, reduced], [_, reduced_outer]) = (src.inner(), src.outer());
        // A broadcast loop counts as the farthest, since it is no use to run along.
        let distance = |each: &Loop| each.reach(0).wrapping_sub(1);
        let by_rows = if kept.len < FEW_RESULTS {
            kept.len == 1 || reduced.len > kept.len
        } else {
            reduced.len >= SHORT_RUN * (4 / size_of::<T>()).max(1) && distance(reduced) <= distance(kept)
        };

        let (tile, partials) = (Scratch::<T>::CAPACITY, Scratch::<Partial>::CAPACITY);
        let exact_len = EXACT_BLOCK_BYTES / size_of::<T>();
        let (mut form, width, block_len);
        if let Some(rows) = Self::rows_to_join(kept, reduced, loops) {
            (form, width, block_len) = (Form::JoinedRows(rows), kept.len, reduced.len.min(rows * PAIRWISE_ROWS));
        } else if by_rows {
            form = Form::Rows;
            let (longest, staged) =
                (if loops.exact { exact_len } else { LONGEST_ROUNDED_ROW }, reduced.strides[0] != 1);
            // Interleaved results are gathered together, so that memory is read once.
            let interleaved = if kept.reach(0) < reduced.reach(0) { kept.len } else { 1 };
            block_len = reduced.len.min(longest).min(if staged { (tile / interleaved).max(1) } else { usize::MAX });
            let rows = if staged {
                tile / block_len
            } else if block_len < reduced.len {
                1
            } else {
                (exact_len / block_len).max(1)
            };
            width = kept.len.min(rows).min(partials);
        } else {
            form = Form::Columns;
            let staged = kept.strides[0] != 1;
            // A stepped source is still read along its rows, so its tiles are wide; a transposed one's are square.
            let rows = if kept.reach(0) < reduced.reach(0) { PAIRWISE_ROWS / 4 } else { PAIRWISE_ROWS };
            let widest = if staged { tile / reduced.len.min(rows).min(tile / FEW_RESULTS).max(1) } else { usize::MAX };
            let widest = widest.min(partials);
            width = kept.len.min(if widest > 32 { widest / 32 * 32 } else { widest });
            let longest = if loops.exact {
                (4 * exact_len / width).clamp(PAIRWISE_ROWS, most_rows::<T>())
            } else {
                PAIRWISE_ROWS
            };
            block_len = reduced.len.min(longest).min(if staged { tile / width } else { usize::MAX });
        }
        let mut blocks = reduced_outer.turns() * reduced.len.div_ceil(block_len);
        if let (Form::Rows, SourceBlocks::Stored(_), Some(next)) = (form, src, reduced_outer.loops().last())
            && let Some(joined @ (Form::JoinedRuns(runs) | Form::StackedRuns(runs))) =
                Self::runs_together([next, reduced], [width, block_len], loops)
        {
            (form, blocks) = (joined, reduced_outer.turns() / next.len * next.len.div_ceil(runs));
        }
        // Narrower blocks read memory more slowly, so a large source takes its levels to the heap.
        let on_stack = bytes < HEAP_FROM_BYTES || !cfg!(feature = "alloc");
        let width =
            if on_stack { within_levels(width, kept.len, Levels::<Partial>::CAPACITY / levels(blocks)) } else { width };
        let next_row = reduced_outer.loops().last().filter(|_| width == 1).unwrap_or(kept).strides[0];
        let ahead = if reduced.strides[0] == 1 { lookahead::<T>(reduced.len, next_row) } else { 0 };
        Self { src, loops, form, width, block_len, blocks, ahead }
    }

    /// How to take several turns of the `next` loop at once, where a block of `width` runs would be mostly its start.
    fn runs_together(
        [next, run]: [&Loop; 2],
        [width, block_len]: [usize; 2],
        loops: &Loops<T, Partial, Out>,
    ) -> Option<Form> {
        let bytes = run.len.saturating_mul(size_of::<T>());
        let is_whole = run.strides[0] == 1 && run.len == block_len && bytes >= WORTH_A_RUN_BYTES;
        let (stacked, joined) =
            (next.len.min(WideRow::<Partial>::CAPACITY), next.len.min(Scratch::<T>::CAPACITY / run.len));
        if is_whole && !loops.positional && stacked > width && bytes.saturating_mul(width) < 8 * WORTH_A_BLOCK_BYTES {
            return Some(Form::StackedRuns(stacked));
        }
        let counts_on = next.strides[1] == run.strides[1].wrapping_mul(run.len as isize);
        (counts_on && joined > width && bytes.saturating_mul(width) < WORTH_A_BLOCK_BYTES)
            .then_some(Form::JoinedRuns(joined))
    }

    /// A power of two, so that the joined row is whole vectors. Its columns would not know their positions.
    fn rows_to_join(kept: &Loop, reduced: &Loop, loops: &Loops<T, Partial, Out>) -> Option<usize> {
        let rows = 1 << (WideRow::<Partial>::CAPACITY.min(256) / kept.len).checked_ilog2()?;
        let is_dense = kept.len > 1 && kept.strides[0] == 1 && reduced.strides[0] == kept.len as isize;
        (is_dense && !loops.positional && rows >= 4 && reduced.len >= 8 * rows).then_some(rows)
    }

    fn part(&self, (turn, results): &Results, block: usize) -> Part {
        let reduced = self.src.inner()[1].len;
        let per_turn = reduced.div_ceil(self.block_len);
        let start = block % per_turn * self.block_len;
        ([*turn, block / per_turn], [results.clone(), start..reduced.min(start + self.block_len)])
    }

    /// A block with dense rows. Each result has a row of it, or a column.
    fn block<'s>(&self, results: &Results, block: usize, stage: &'s mut Stage<'p, '_, T>) -> (Plane<'s, T>, Positions) {
        let (plane, first) = self.src.dense_block(self.part(results, block), self.form == Form::Rows, stage);
        (plane, Positions { first, step: self.src.inner()[1].strides[1] as usize })
    }

    fn reduce_block(&self, results: &Results, block: usize, stage: &mut Stage<'p, '_, T>, out: &mut [Partial]) {
        if let (Form::JoinedRuns(runs) | Form::StackedRuns(runs), SourceBlocks::Stored(src)) = (self.form, self.src) {
            return self.reduce_joined_runs((src, runs), results, block, stage, out);
        }
        let (plane, at) = self.block(results, block, stage);
        match self.form {
            Form::Rows => (self.loops.rows)(plane, self.ahead, at, out),
            Form::JoinedRows(rows) if plane.rows() >= rows && plane.is_dense() => {
                self.reduce_joined_rows(plane, rows, out)
            }
            _ => (self.loops.columns)(plane, at, out),
        }
    }

    fn reduce_joined_runs(
        &self,
        (src, runs): (&Blocks<'p, T>, usize),
        (turn, results): &Results,
        block: usize,
        stage: &mut Stage<'p, '_, T>,
        out: &mut [Partial],
    ) {
        let next = src.outer()[1].loops().last().expect("a loop over the runs").len;
        let turns = [*turn, block / next.div_ceil(runs) * next + block % next.div_ceil(runs) * runs];
        for (result, out) in results.clone().zip(out.chunks_mut(1)) {
            let (plane, first) = src.row_of_planes(turns, result, runs);
            if self.form == Form::StackedRuns(runs) {
                self.reduce_stacked_runs(plane, out);
                continue;
            }
            let (row, step) = (stage.copy(plane).as_slice(), src.inner()[1].strides[1] as usize);
            (self.loops.rows)(Plane::from_slice(row, 1, row.len()), 0, Positions { first: first as usize, step }, out);
        }
    }

    #[inline(never)]
    fn reduce_stacked_runs(&self, plane: Plane<'_, T>, out: &mut [Partial]) {
        let mut room = WideRow::new();
        let mut partials = room.filled(plane.rows(), Partial::default());
        (self.loops.rows)(plane, lookahead::<T>(plane.cols(), plane.row_stride()), Positions::FROM_ZERO, partials);
        while partials.len() > 1 {
            let (front, back) = partials.split_at_mut(partials.len().div_ceil(2));
            (self.loops.merge)(&mut front[..back.len()], back);
            partials = front;
        }
        out.copy_from_slice(partials);
    }

    #[inline(never)]
    fn reduce_joined_rows(&self, plane: Plane<'_, T>, rows: usize, out: &mut [Partial]) {
        let mut room = WideRow::new();
        let at = Positions::FROM_ZERO;
        let (mut wide, whole) = (room.filled(rows * out.len(), Partial::default()), plane.rows() / rows);
        (self.loops.columns)(Plane::from_slice(plane.as_slice(), whole, wide.len()), at, wide);
        while wide.len() > out.len() {
            let (front, back) = wide.split_at_mut(wide.len() / 2);
            (self.loops.merge)(front, back);
            wide = front;
        }
        out.copy_from_slice(wide);
        if whole * rows < plane.rows() {
            (self.loops.columns)(plane.block(whole * rows..plane.rows(), 0..out.len()), at, wide);
            (self.loops.merge)(out, wide);
        }
    }

    /// `spare` is room for the lower levels of the tree, unless there is only one result.
    fn reduce_blocks(
        &self,
        results: &Results,
        blocks: Range<usize>,
        stage: &mut Stage<'p, '_, T>,
        (out, spare): (&mut [Partial], &mut [Partial]),
    ) {
        if blocks.len() == 1 {
            return self.reduce_block(results, blocks.start, stage, out);
        }
        let [front, back] = halves(blocks);
        self.reduce_blocks(results, front, stage, (out, spare));
        let mut only = [Partial::default()];
        let (later, spare) = if out.len() == 1 { (&mut only[..], spare) } else { spare.split_at_mut(out.len()) };
        self.reduce_blocks(results, back, stage, (later, spare));
        (self.loops.merge)(out, later);
    }

    /// Lends a stage, and room for every level's partial results.
    #[inline(never)]
    fn with_workspace<R>(&self, body: impl FnOnce(&mut Stage<'p, '_, T>, &mut [Partial]) -> R) -> Result<R, NoMemory> {
        // A debug build would copy a tuple of these, twice.
        let mut room = Scratch::new();
        let mut partials = Levels::new();
        let len = if self.width == 1 { 1 } else { self.width * levels(self.blocks) };
        #[cfg(feature = "alloc")]
        if len > Levels::<Partial>::CAPACITY {
            return Ok(body(&mut Stage::new(&mut room), &mut on_heap(len)?));
        }
        Ok(body(&mut Stage::new(&mut room), partials.filled(len, Partial::default())))
    }

    /// Each result has `count` elements.
    fn write<'a>(
        &self,
        (tile, out): (Tile, BlankPlane<'a, Out>),
        count: usize,
        stage: &mut Stage<'p, '_, T>,
        partials: &mut [Partial],
    ) -> Written<'a> {
        let (results, loops) = ((tile.turn, tile.cols), self.loops);
        let (partials, spare) = partials.split_at_mut(out.cols());
        if self.blocks > 1 || !matches!(self.form, Form::Rows | Form::Columns) {
            self.reduce_blocks(&results, 0..self.blocks, stage, (partials, spare));
            return (loops.finish)(partials, count, out);
        }
        match out.into_run() {
            Ok(out) => {
                let in_general: &mut dyn for<'b> FnMut(Blank<'b, Out>) -> Written<'b> = &mut |out| {
                    let (plane, at) = self.block(&results, 0, stage);
                    if self.form == Form::Columns {
                        return (loops.whole_columns)(plane, partials, out);
                    }
                    (loops.rows)(plane, self.ahead, at, partials);
                    (loops.finish)(partials, count, out.plane(1, partials.len()))
                };
                match self.src.stored_block(self.part(&results, 0)) {
                    Some(plane) => (loops.whole_rows)(plane, out, in_general),
                    None => in_general(out),
                }
            }
            Err(out) => {
                self.reduce_block(&results, 0, stage, partials);
                (loops.finish)(partials, count, out)
            }
        }
    }

    /// `width` partial results for each tile, if the tiles are so few that threads must share out subtrees.
    #[cfg(feature = "rayon")]
    fn by_subtrees(&self, code: crate::exec::parallel::Code, work: usize) -> Option<std::vec::Vec<Partial>> {
        use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

        let (threads @ 2.., kept) = (crate::exec::parallel::threads(work), self.src.inner()[0].len) else {
            return None;
        };
        let per_turn = kept.div_ceil(self.width);
        let tiles = self.src.outer()[0].turns() * per_turn;
        let depth = (16 * threads / tiles).min(self.blocks).checked_ilog2().filter(|&depth| depth > 0)?;
        let (per_subtree, lacks_memory) = (tiles * self.width, AtomicBool::new(false));
        let mut partials = on_heap(per_subtree << depth).ok()?;
        crate::exec::split::slices_of(code, &mut partials, self.width, work, &|first, run| {
            let outcome = self.with_workspace(|stage, spare| {
                for (task, out) in (first..).zip(run.chunks_mut(self.width)) {
                    let (subtree, tile) = (task / tiles, task % tiles);
                    let half = |blocks, bit: u32| halves(blocks)[subtree >> bit & 1].clone();
                    let start = tile % per_turn * self.width;
                    let results = (tile / per_turn, start..kept.min(start + self.width));
                    let out = &mut out[..results.1.len()];
                    self.reduce_blocks(&results, (0..depth).rev().fold(0..self.blocks, half), stage, (out, spare));
                }
            });
            lacks_memory.fetch_or(outcome.is_err(), Relaxed);
        });
        for level in 0..depth {
            for pair in partials.chunks_mut(per_subtree << (level + 1)) {
                let (front, back) = pair.split_at_mut(per_subtree << level);
                (self.loops.merge)(&mut front[..per_subtree], &back[..per_subtree]);
            }
        }
        (!lacks_memory.into_inner()).then_some(partials)
    }
}

#[cfg(feature = "alloc")]
fn on_heap<Partial: Copy + Default>(len: usize) -> Result<alloc::vec::Vec<Partial>, NoMemory> {
    let mut partials = alloc::vec::Vec::new();
    partials.try_reserve_exact(len).map_err(|_| NoMemory(len * size_of::<Partial>()))?;
    partials.resize(len, Partial::default());
    Ok(partials)
}

fn halves(blocks: Range<usize>) -> [Range<usize>; 2] {
    let middle = blocks.start + blocks.len() / 2;
    [blocks.start..middle, middle..blocks.end]
}

/// The height of the tree that [`halves`] makes.
fn levels(blocks: usize) -> usize {
    blocks.next_power_of_two().ilog2() as usize + 1
}

/// `width`, or if that is more than `most`, one that cuts `results` into nearly equal runs of whole vectors.
fn within_levels(width: usize, results: usize, most: usize) -> usize {
    match most {
        _ if width <= most => width,
        ..32 => most.max(1),
        _ => results.div_ceil(results.div_ceil(most / 32 * 32)).next_multiple_of(32),
    }
}

/// Neither the source nor `out` is empty.
pub(super) fn run<'a, T: Element, Partial: Copy + Default + Send + Sync, Out: Send>(
    src: Supply<'_, T>,
    reduced_axes: &[bool],
    loops: &Loops<T, Partial, Out>,
    out: Blank<'a, Out>,
) -> Outcome<'a> {
    src.with_blocks((reduced_axes, loops.positional), FEW_RESULTS, |blocks| run_on_blocks(src, blocks, loops, out))
}

fn run_on_blocks<'a, T: Element, Partial: Copy + Default + Send + Sync, Out: Send>(
    src: Supply<'_, T>,
    blocks: SourceBlocks<'_, T>,
    loops: &Loops<T, Partial, Out>,
    out: Blank<'a, Out>,
) -> Outcome<'a> {
    let len = src.dims().iter().product();
    let plan = Plan::new(blocks, len, loops);
    let (&[kept, reduced], count) = (plan.src.inner(), len / out.len());
    let staged = match plan.form {
        Form::Rows | Form::StackedRuns(_) => reduced.strides[0] != 1,
        Form::JoinedRuns(_) => true,
        Form::Columns | Form::JoinedRows(_) => kept.strides[0] != 1,
    };
    let work = len.saturating_mul(size_of::<T>() * loops.cost + src.work_per_element(staged));
    let grid = Grid { outer: &plan.src.outer()[0], inner: [Loop::ONCE, kept], operand: 1, tile: [1, plan.width] };
    #[cfg(feature = "rayon")]
    if let Some(partials) = plan.by_subtrees(src.code(), work) {
        return grid.write(out, 0, &|share| {
            Ok(share.each(|tile, out| (loops.finish)(&partials[tile.number * plan.width..][..out.cols()], count, out)))
        });
    }
    grid.write_of(src.code(), out, work, &|share| {
        plan.with_workspace(|stage, partials| share.each(|tile, out| plan.write((tile, out), count, stage, partials)))
    })
}
