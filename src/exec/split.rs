//! Divides a blank result among threads, and joins their proofs into one.
//!
//! It relies on [`parallel::ranges`] to run each number once, and to have finished when it returns.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::parallel;
use crate::layout::{Loop, Nest};
use crate::storage::{Blank, BlankPlane, Disjoint, NoMemory, Outcome, Written, write_into};

/// Covers `out` with runs of whole units of `unit` elements. `write` also gets the number of its first unit.
pub(crate) fn chunks<'a, T: Send>(
    out: Blank<'a, T>,
    unit: usize,
    work: usize,
    write: &(dyn for<'b> Fn(usize, Blank<'b, T>) -> Written<'b> + Sync),
) -> Written<'a> {
    // SAFETY: the runs cover the blank, and `write` proves each.
    let (slots, written) = unsafe { out.assume_written() };
    parallel::chunks(slots, unit, work, &|first, run| _ = write_into(run, |run| write(first, run)));
    written
}

/// A row-major result, cut into tiles.
pub(crate) struct Grid<'g> {
    /// The loops that choose a plane.
    pub(crate) outer: &'g Nest,
    /// The loops over a plane's rows and columns.
    pub(crate) inner: [Loop; 2],
    /// Which operand of the loops the result is.
    pub(crate) operand: usize,
    /// The most rows and columns of a tile.
    pub(crate) tile: [usize; 2],
}

/// Where a tile lies. Tiles are numbered in the row-major order of turn, rows and columns.
pub(crate) struct Tile {
    pub(crate) number: usize,
    pub(crate) turn: usize,
    pub(crate) rows: Range<usize>,
    pub(crate) cols: Range<usize>,
}

/// One thread's tiles.
pub(crate) struct Share<'a, T> {
    grid: &'a Grid<'a>,
    slots: &'a Disjoint<'a, MaybeUninit<T>>,
    numbers: Range<usize>,
    proof: Written<'a>,
}

impl Grid<'_> {
    /// How many tiles a plane has, down and across.
    #[inline]
    fn per_plane(&self) -> [usize; 2] {
        [self.inner[0].len.div_ceil(self.tile[0]), self.inner[1].len.div_ceil(self.tile[1])]
    }

    /// Whether the loops visit each of `len` places once: each loop's stride is then the extent of the finer ones.
    fn covers(&self, len: usize) -> bool {
        let loops = || self.outer.loops().iter().chain(&self.inner).filter(|each| each.len != 1);
        let extent = loops().try_fold(1usize, |extent, _| {
            extent.checked_mul(loops().find(|each| usize::try_from(each.strides[self.operand]) == Ok(extent))?.len)
        });
        len > 0 && extent == Some(len)
    }

    /// Calls `worker` on each thread with its tiles. Panics unless the loops visit each element of `out` once.
    pub(crate) fn write<'a, T: Send>(
        &self,
        out: Blank<'a, T>,
        work: usize,
        worker: &(dyn for<'b> Fn(Share<'b, T>) -> Outcome<'b> + Sync),
    ) -> Outcome<'a> {
        assert!(self.covers(out.len()));
        // SAFETY: the tiles cover the blank, and the proof is passed on only if each worker proves its share.
        let (slots, written) = unsafe { out.assume_written() };
        let (slots, [down, across], lacking) = (Disjoint::from_slice(slots), self.per_plane(), AtomicUsize::new(0));
        parallel::ranges(self.outer.turns() * down * across, work, &|numbers| {
            // SAFETY: a share gives up its proof only when it has written its tiles.
            let proof = unsafe { Written::assumed() };
            if let Err(NoMemory(bytes)) = worker(Share { grid: self, slots: &slots, numbers, proof }) {
                lacking.store(bytes.max(1), Relaxed);
            }
        });
        match lacking.into_inner() {
            0 => Ok(written),
            bytes => Err(NoMemory(bytes)),
        }
    }
}

impl<'a, T> Share<'a, T> {
    /// Writes each tile, in order.
    #[inline]
    pub(crate) fn each(self, mut write: impl for<'b> FnMut(Tile, BlankPlane<'b, T>) -> Written<'b>) -> Written<'a> {
        let Grid { outer, inner: [rows, cols], operand, tile } = *self.grid;
        let [down, across] = self.grid.per_plane();
        for number in self.numbers {
            let (turn, row, col) =
                (number / across / down, number / across % down * tile[0], number % across * tile[1]);
            let offset = cols.advanced(rows.advanced(outer.offsets(turn), row), col)[operand];
            let dims = [tile[0].min(rows.len - row), tile[1].min(cols.len - col)];
            // SAFETY: the loops visit each place once, and no other share has this number.
            let room = unsafe { self.slots.plane(offset, dims, [rows.strides[operand], cols.strides[operand]]) };
            let tile = Tile { number, turn, rows: row..row + dims[0], cols: col..col + dims[1] };
            BlankPlane::write_into(room, |out| write(tile, out));
        }
        self.proof
    }
}
