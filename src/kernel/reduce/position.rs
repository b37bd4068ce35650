//! The position of the first NaN, or else of the first extreme element.

use core::hint::select_unpredictable;

use super::fold::choose_in_run;
use super::{Positions, Reducer};
use crate::element::{Integer, Ordered, cast};
use crate::kernel::simd::{Isa, cache::prefetch_run};
use crate::storage::{Blank, Plane, Scratch, TILE_BYTES, Written};

pub(crate) struct Extreme<const MAX: bool>;
pub(crate) type ArgMax = Extreme<true>;
pub(crate) type ArgMin = Extreme<false>;

/// A run is searched in blocks of this size: only the best block is read twice.
const BLOCK_BYTES: usize = 2048;

impl<const MAX: bool> Extreme<MAX> {
    /// Whether `x`, coming later, displaces `best`. It has no branches, so that loops over it vectorise.
    #[inline(always)]
    #[allow(clippy::neg_cmp_op_on_partial_ord, reason = "a NaN must count as better")]
    fn beats<T: Ordered>(x: T, best: T) -> bool {
        (if MAX { !(x <= best) } else { !(x >= best) }) & !T::unordered(best)
    }

    #[inline(always)]
    fn better<T: Ordered>(a: T, b: T) -> T {
        if MAX { T::larger(a, b) } else { T::smaller(a, b) }
    }

    /// Writes what `result` makes of each column's best element, and its row.
    #[inline(always)]
    fn search_columns<'a, T: Ordered, X>(
        plane: Plane<'_, T>,
        out: Blank<'a, X>,
        result: impl Fn(T, usize) -> X,
    ) -> Written<'a> {
        if const { size_of::<T>() == 1 } {
            Self::search_numbering::<T, u8, X>(plane, out, result)
        } else if const { size_of::<T>() == 2 } {
            Self::search_numbering::<T, u16, X>(plane, out, result)
        } else {
            Self::search_numbering::<T, u32, X>(plane, out, result)
        }
    }

    /// Rows are numbered in a type as narrow as the elements, so that both fill equally many vectors.
    #[inline(always)]
    fn search_numbering<'a, T: Ordered, Row: Ordered, X>(
        plane: Plane<'_, T>,
        out: Blank<'a, X>,
        result: impl Fn(T, usize) -> X,
    ) -> Written<'a> {
        let rows = plane.rows();
        assert!(rows <= super::most_rows::<T>());
        // A value is at most two thirds of a partial result, as where it is twice as wide as a position.
        let mut values = Scratch::<T, { TILE_BYTES * 2 / 3 }>::new();
        let mut positions = Scratch::<Row, { TILE_BYTES / 2 }>::new();
        let (best, best_row) =
            (values.uninit(out.len()).write_copy_of_slice(plane.row(0)), positions.filled(out.len(), Row::default()));
        let mut next = 1;
        while next + 4 <= rows {
            let four = [plane.row(next), plane.row(next + 1), plane.row(next + 2), plane.row(next + 3)];
            // Rows of a block may be far apart, and the processor would find each only after several misses.
            for row in next + 4..next + 8 {
                prefetch_run(plane.address(row, 0), 256);
            }
            Self::challenge(best, best_row, four, next);
            next += 4;
        }
        // The last row may come twice, and cannot beat itself. One row alone compiles to masked stores, which are slow.
        for row in (next..rows).step_by(2) {
            Self::challenge(best, best_row, [plane.row(row), plane.row((row + 1).min(rows - 1))], row);
        }
        out.map(
            best.iter().zip(&*best_row),
            #[inline(always)]
            |(&value, &row)| result(value, cast(row)),
        )
    }

    #[inline(always)]
    fn challenge<T: Ordered, Row: Ordered, const ROWS: usize>(
        best: &mut [T],
        best_row: &mut [Row],
        rows: [&[T]; ROWS],
        first: usize,
    ) {
        let cols = best.len();
        let (best_row, mut rows) = (&mut best_row[..cols], rows);
        for row in &mut rows {
            *row = &row[..cols];
        }
        for col in 0..cols {
            let (mut value, mut row) = (best[col], best_row[col]);
            for (offset, elements) in rows.iter().enumerate() {
                let beats = Self::beats(elements[col], value);
                value = select_unpredictable(beats, elements[col], value);
                row = select_unpredictable(beats, cast(first + offset), row);
            }
            (best[col], best_row[col]) = (value, row);
        }
    }
}

/// The first position of `wanted`, which is in `block` and is not NaN. Where it lies is hard to predict, so no branch
/// depends on that.
#[inline(always)]
fn find<T: Ordered>(block: &[T], wanted: T) -> usize {
    if const { size_of::<T>() == 1 } {
        find_in_lanes::<T, u8, u16, 32>(block, wanted)
    } else if const { size_of::<T>() == 2 } {
        find_in_lanes::<T, u16, u16, 16>(block, wanted)
    } else if const { size_of::<T>() == 4 } {
        find_in_lanes::<T, u32, u32, 8>(block, wanted)
    } else {
        find_in_lanes::<T, u64, u32, 4>(block, wanted)
    }
}

/// Each lane notes the first chunk in which it matches, as a `Chunk`, which is as wide as `T`.
#[inline(always)]
fn find_in_lanes<T: Ordered, Chunk: Integer, Position: Integer, const N: usize>(block: &[T], wanted: T) -> usize {
    let Some(last) = block.last_chunk::<N>() else {
        return block.iter().take_while(|&&x| x != wanted).count();
    };
    let (chunks, _) = block.as_chunks::<N>();
    // The last elements count as one more chunk, which overlaps the one before.
    let mut number: Chunk = cast(chunks.len());
    let mut firsts = [number; N];
    for lane in 0..N {
        firsts[lane] = select_unpredictable(last[lane] == wanted, number, number + Chunk::one());
    }
    for chunk in chunks.iter().rev() {
        number -= Chunk::one();
        for lane in 0..N {
            firsts[lane] = select_unpredictable(chunk[lane] == wanted, number, firsts[lane]);
        }
    }
    let firsts = core::hint::black_box(firsts);
    let place = |lane: usize| cast::<_, Position>(firsts[lane]) * cast(N) + cast(lane);
    let first: usize = cast((1..N).map(place).fold(place(0), Position::smaller));
    select_unpredictable(first < chunks.len() * N, first, (first + block.len()).wrapping_sub((chunks.len() + 1) * N))
}

impl<T: Ordered, const MAX: bool> Reducer<T> for Extreme<MAX> {
    type Partial = (T, usize);
    type Out = usize;
    const EXACT: bool = true;
    const POSITIONAL: bool = true;

    fn of_nothing() -> Option<usize> {
        None
    }

    #[inline(always)]
    fn of_run<I: Isa>(_: I, run: &[T], ahead: Option<isize>, at: Positions) -> (T, usize) {
        let block_len = BLOCK_BYTES / size_of::<T>();
        let (mut best, mut start) = (run[0], 0);
        for (number, block) in run.chunks(block_len).enumerate() {
            let candidate = choose_in_run((block, ahead), core::convert::identity, Self::better);
            start = select_unpredictable(Self::beats(candidate, best), number * block_len, start);
            best = Self::better(best, candidate);
        }
        let block = &run[start..run.len().min(start + block_len)];
        let within = if T::unordered(best) {
            block.iter().take_while(|&&x| !T::unordered(x)).count()
        } else {
            find(block, best)
        };
        (best, at.first + (start + within) * at.step)
    }

    #[inline(always)]
    fn of_columns<I: Isa>(_: I, plane: Plane<'_, T>, at: Positions, out: &mut [(T, usize)]) {
        Blank::overwrite(
            out,
            #[inline(always)]
            |out| Self::search_columns(plane, out, |value, row| (value, at.first + row * at.step)),
        );
    }

    #[inline(always)]
    fn of_whole_columns<'a, I: Isa>(
        _: I,
        plane: Plane<'_, T>,
        _: &mut [(T, usize)],
        out: Blank<'a, usize>,
    ) -> Written<'a> {
        Self::search_columns(plane, out, |_, row| row)
    }

    #[cfg(all(target_arch = "x86_64", target_feature = "sse2", target_pointer_width = "64"))]
    fn of_whole_rows<'a>(
        plane: Plane<'_, T>,
        out: Blank<'a, usize>,
        otherwise: super::Otherwise<'_, usize>,
    ) -> Written<'a> {
        super::short_rows::search_rows::<T, MAX>(plane, out, otherwise)
    }

    /// Blocks of a permuted view arrive in the order of memory, so a tie goes by position, not by arrival.
    #[inline(always)]
    fn merge(a: (T, usize), b: (T, usize)) -> (T, usize) {
        let b_wins = Self::beats(b.0, a.0) | (!Self::beats(a.0, b.0) & (b.1 < a.1));
        // Choosing between the values themselves would compile to a branch.
        (Self::better(a.0, b.0), select_unpredictable(b_wins, b.1, a.1))
    }

    #[inline(always)]
    fn finish((_, position): (T, usize), _: usize) -> usize {
        position
    }
}
