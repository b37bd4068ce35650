//! Divides a blank result among threads, and joins their proofs into one.
//!
//! It relies on [`parallel::ranges`] and [`parallel::tasks`] to run each number once, and to have finished when they return.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::parallel::{self, Code};
use crate::layout::{Loop, Nest};
use crate::storage::{Blank, BlankPlane, Disjoint, NoMemory, Outcome, TargetsMut, Written, write_into};

/// Remembers that some thread lacked working memory.
#[derive(Default)]
pub(super) struct Lack(AtomicUsize);

impl Lack {
    #[inline]
    pub(super) fn note<X>(&self, outcome: Result<X, NoMemory>) -> Option<X> {
        outcome.inspect_err(|&NoMemory(bytes)| self.0.store(bytes.max(1), Relaxed)).ok()
    }

    #[inline]
    pub(super) fn or<X>(self, value: X) -> Result<X, NoMemory> {
        match self.0.into_inner() {
            0 => Ok(value),
            bytes => Err(NoMemory(bytes)),
        }
    }
}

/// Covers `all` with runs of whole units of `unit` elements. The body also gets the number of its first unit.
pub(crate) fn slices<T: Send>(all: &mut [T], unit: usize, work: usize, body: &(dyn Fn(usize, &mut [T]) + Sync)) {
    slices_of(Code::Kernel, all, unit, work, body);
}

pub(crate) fn slices_of<T: Send>(
    code: Code,
    all: &mut [T],
    unit: usize,
    work: usize,
    body: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    let (len, shared) = (all.len(), Disjoint::from_slice(all));
    parallel::ranges_of(code, len.div_ceil(unit), work, &|units| {
        let (start, end) = (units.start * unit, len.min(units.end * unit));
        // SAFETY: the ranges are inside `all` and do not overlap.
        let mut run = unsafe { shared.plane(start as isize, [1, end - start], [0, 1]) };
        body(units.start, run.row(0));
    });
}

/// As [`slices`], of a blank.
pub(crate) fn chunks<'a, T: Send>(
    out: Blank<'a, T>,
    unit: usize,
    work: usize,
    write: &(dyn for<'b> Fn(usize, Blank<'b, T>) -> Written<'b> + Sync),
) -> Written<'a> {
    // SAFETY: the runs cover the blank, and `write` proves each.
    let (slots, written) = unsafe { out.assume_written() };
    slices(slots, unit, work, &|first, run| _ = write_into(run, |run| write(first, run)));
    written
}

/// As [`chunks`], for a writer that needs working memory.
pub(super) fn try_chunks<'a, T: Send>(
    out: Blank<'a, T>,
    unit: usize,
    work: usize,
    write: &(dyn for<'b> Fn(usize, Blank<'b, T>) -> Outcome<'b> + Sync),
) -> Outcome<'a> {
    // SAFETY: the runs cover the blank, and the proof is passed on only if `write` proves each.
    let ((slots, written), lack) = (unsafe { out.assume_written() }, Lack::default());
    slices(slots, unit, work, &|first, run| {
        _ = lack.note(crate::storage::try_write_into(run, |run| write(first, run)))
    });
    lack.or(written)
}

/// As [`chunks`], for a writer that runs a user's code. If that panics, it must drop what it wrote, and the runs that
/// were finished are dropped here.
#[cfg(feature = "rayon")]
pub(super) fn chunks_or_drop<'a, T: Send>(
    out: Blank<'a, T>,
    work: usize,
    write: &(dyn for<'b> Fn(usize, Blank<'b, T>) -> Written<'b> + Sync),
) -> Written<'a> {
    use std::sync::{Mutex, PoisonError};

    struct Finished<'a, T>(&'a mut [MaybeUninit<T>], Mutex<std::vec::Vec<Range<usize>>>);
    impl<T> Drop for Finished<'_, T> {
        fn drop(&mut self) {
            for run in self.1.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
                // SAFETY: the run was written completely, every thread has stopped, and nothing else owns it yet.
                unsafe { self.0[run].assume_init_drop() }
            }
        }
    }

    // SAFETY: the runs cover the blank, and `write` proves each.
    let (slots, written) = unsafe { out.assume_written() };
    let mut finished = Finished(slots, Mutex::default());
    slices_of(Code::Closure, finished.0, 1, work, &|first, run| {
        let len = write_into(run, |run| write(first, run)).len();
        if core::mem::needs_drop::<T>() {
            finished.1.lock().unwrap_or_else(PoisonError::into_inner).push(first..first + len);
        }
    });
    finished.1.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    written
}

/// Covers `out` with runs that end at `ends`, in units of `unit` elements. `write` also gets each run's number.
#[cfg(feature = "alloc")]
pub(super) fn at_ends<'a, T: Send>(
    out: Blank<'a, T>,
    (ends, unit): (&[usize], usize),
    work: usize,
    write: &(dyn for<'b> Fn(usize, Blank<'b, T>) -> Outcome<'b> + Sync),
) -> Outcome<'a> {
    assert!(ends.is_sorted() && ends.last().and_then(|last| last.checked_mul(unit)) == Some(out.len()));
    // SAFETY: the runs cover the blank, and the proof is passed on only if `write` proves each.
    let (slots, written) = unsafe { out.assume_written() };
    let (slots, lack) = (Disjoint::from_slice(slots), Lack::default());
    parallel::ranges(ends.len(), work, &|numbers| {
        for number in numbers {
            let start = number.checked_sub(1).map_or(0, |before| ends[before]);
            // SAFETY: the ends never fall and the last is that of `out`, so the runs are inside it and do not overlap.
            let mut run = unsafe { slots.plane((start * unit) as isize, [1, (ends[number] - start) * unit], [0, 1]) };
            lack.note(crate::storage::try_write_into(run.row(0), |run| write(number, run)));
        }
    });
    lack.or(written)
}

/// Covers `all` with parts that share no element.
pub(super) fn targets<T: Send>(all: TargetsMut<'_, T>, work: usize, body: &(dyn Fn(TargetsMut<'_, T>) + Sync)) {
    // SAFETY: the ranges are among the turns, and do not overlap.
    parallel::ranges(all.turns(), work, &|turns| body(unsafe { all.part(turns) }));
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
    #[cfg_attr(not(feature = "rayon"), allow(dead_code))]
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
        self.write_of(Code::Kernel, out, work, worker)
    }

    /// As [`Self::write`], for any kind of code.
    pub(crate) fn write_of<'a, T: Send>(
        &self,
        code: Code,
        out: Blank<'a, T>,
        work: usize,
        worker: &(dyn for<'b> Fn(Share<'b, T>) -> Outcome<'b> + Sync),
    ) -> Outcome<'a> {
        self.write_by(out, &|count, body| parallel::ranges_of(code, count, work, body), worker)
    }

    /// As [`Self::write`], on so many threads, and in shares of so many tiles.
    pub(crate) fn write_in_shares<'a, T: Send>(
        &self,
        out: Blank<'a, T>,
        [threads, tiles]: [usize; 2],
        worker: &(dyn for<'b> Fn(Share<'b, T>) -> Outcome<'b> + Sync),
    ) -> Outcome<'a> {
        let spread = |count: usize, body: &(dyn Fn(Range<usize>) + Sync)| {
            parallel::tasks(threads, count.div_ceil(tiles), &|task| body(task * tiles..count.min((task + 1) * tiles)));
        };
        self.write_by(out, &spread, worker)
    }

    /// `spread` covers the tiles' numbers with ranges that do not overlap.
    fn write_by<'a, T: Send>(
        &self,
        out: Blank<'a, T>,
        spread: &dyn Fn(usize, &(dyn Fn(Range<usize>) + Sync)),
        worker: &(dyn for<'b> Fn(Share<'b, T>) -> Outcome<'b> + Sync),
    ) -> Outcome<'a> {
        assert!(self.covers(out.len()));
        // SAFETY: the tiles cover the blank, and the proof is passed on only if each worker proves its share.
        let (slots, written) = unsafe { out.assume_written() };
        let (slots, [down, across], lack) = (Disjoint::from_slice(slots), self.per_plane(), Lack::default());
        spread(self.outer.turns() * down * across, &|numbers| {
            // SAFETY: a share gives up its proof only when it has written its tiles.
            let proof = unsafe { Written::assumed() };
            lack.note(worker(Share { grid: self, slots: &slots, numbers, proof }));
        });
        lack.or(written)
    }
}

impl<'a, T> Share<'a, T> {
    /// Writes each tile, in an order that suits the memory of operand 0.
    #[inline]
    pub(crate) fn each(self, mut write: impl for<'b> FnMut(Tile, BlankPlane<'b, T>) -> Written<'b>) -> Written<'a> {
        let Grid { outer, inner: [rows, cols], operand, tile } = *self.grid;
        let [down, across] = self.grid.per_plane();
        let turns_first = (down > 1 && outer.turns_within(&rows, 0)) || (across > 1 && outer.turns_within(&cols, 0));
        for number in self.numbers {
            let number =
                if turns_first { number % outer.turns() * down * across + number / outer.turns() } else { number };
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

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(len: usize, loops: [(usize, isize); 3]) -> std::vec::Vec<usize> {
        let [outer, rows, cols] = loops.map(|(len, stride)| Loop { len, strides: core::array::from_fn(|_| stride) });
        let grid = Grid { outer: &Nest::new([outer].into_iter()), inner: [rows, cols], operand: 0, tile: [2, 1] };
        let mut room = std::vec![MaybeUninit::uninit(); len];
        let write = write_into(&mut room, |out| {
            grid.write(out, 0, &|share| Ok(share.each(|tile, out| out.each(|_, _| tile.number)))).unwrap()
        });
        write.to_vec()
    }

    #[test]
    fn a_grid_takes_its_loops_in_any_order() {
        assert_eq!(numbered(12, [(2, 3), (3, 1), (2, 6)]), [0, 0, 2, 4, 4, 6, 1, 1, 3, 5, 5, 7]);
    }

    #[test]
    fn a_grid_refuses_loops_that_skip_or_repeat_an_element() {
        let wrong = [(13, [(2, 3), (3, 1), (2, 6)]), (12, [(2, 2), (3, 1), (2, 6)]), (12, [(2, 0), (3, 1), (2, 3)])];
        for (len, loops) in wrong {
            assert!(std::panic::catch_unwind(|| numbered(len, loops)).is_err(), "{loops:?}");
        }
    }

    #[test]
    #[should_panic = "room() == 0"]
    fn a_run_that_is_left_short_panics() {
        write_into(&mut [MaybeUninit::uninit(); 3], |out| chunks(out, 1, 0, &|_, run| run.collect([1, 2])));
    }
}
