//! Folds each window of one plane into one value: pooling, and convolution of a single channel.

use core::ops::Range;

use super::Slide;
use crate::element::{Arithmetic, Number, Real, cast};
use crate::kernel::simd::vectorized_to_256;
use crate::storage::{Blank, Plane, Scratch, TILE_BYTES, Written};

/// Taps are taken in row-major order, and those in the padding are skipped.
pub(crate) trait WindowFold<T>: Copy {
    type State: Copy;
    /// What one tap needs, looked up once for many windows.
    type Tap: Copy;

    fn start(self) -> Self::State;
    fn tap(self, row: usize, col: usize) -> Self::Tap;
    fn add(state: Self::State, tap: Self::Tap, value: T) -> Self::State;
    fn finish(self, state: Self::State) -> T;
}

#[derive(Clone, Copy)]
pub(crate) struct Largest;

impl<T: Real> WindowFold<T> for Largest {
    type State = T;
    type Tap = ();

    #[inline(always)]
    fn start(self) -> T {
        cast(f64::NEG_INFINITY)
    }
    #[inline(always)]
    fn tap(self, _: usize, _: usize) {}
    #[inline(always)]
    fn add(state: T, (): (), value: T) -> T {
        T::larger(state, value)
    }
    #[inline(always)]
    fn finish(self, state: T) -> T {
        state
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Mean<T: Number> {
    pub(crate) taps: T::Acc,
}

impl<T: Number> WindowFold<T> for Mean<T> {
    type State = T::Acc;
    type Tap = ();

    #[inline(always)]
    fn start(self) -> T::Acc {
        cast(T::zero())
    }
    #[inline(always)]
    fn tap(self, _: usize, _: usize) {}
    #[inline(always)]
    fn add(state: T::Acc, (): (), value: T) -> T::Acc {
        T::Acc::plus(state, cast(value))
    }
    #[inline(always)]
    fn finish(self, state: T::Acc) -> T {
        cast(T::Acc::over(state, self.taps))
    }
}

/// A weighted sum. The filter is one row, of the weights of a window that is `width` taps wide.
#[derive(Clone, Copy)]
pub(crate) struct Weighted<'a, T> {
    pub(crate) filter: Plane<'a, T>,
    pub(crate) width: usize,
}

impl<T: Number> WindowFold<T> for Weighted<'_, T> {
    type State = T::Acc;
    type Tap = T::Acc;

    #[inline(always)]
    fn start(self) -> T::Acc {
        cast(T::zero())
    }
    #[inline(always)]
    fn tap(self, row: usize, col: usize) -> T::Acc {
        cast(*self.filter.at(0, row * self.width + col))
    }
    #[inline(always)]
    fn add(state: T::Acc, weight: T::Acc, value: T) -> T::Acc {
        T::Acc::plus(state, T::Acc::times(weight, cast(value)))
    }
    #[inline(always)]
    fn finish(self, state: T::Acc) -> T {
        cast(state)
    }
}

/// `out` is whole rows of the result, from `first_row` on.
pub(crate) fn fold_windows<'o, T: Copy, F: WindowFold<T>>(
    fold: F,
    input: Plane<'_, T>,
    slides: &[Slide; 2],
    first_row: usize,
    out: Blank<'o, T>,
) -> Written<'o> {
    let (capacity, width) = (Scratch::<F::State, TILE_BYTES>::CAPACITY, slides[1].output);
    let band = (capacity / width).max(1);
    let mut scratch = Scratch::<F::State, TILE_BYTES>::new();
    let scratch = &mut scratch;
    vectorized_to_256!(_ => {
        let (mut out, mut row, mut col) = (out.writer(), first_row, 0);
        while out.room() > 0 {
            // A tile is whole rows, or else part of one.
            let (rows, cols) = (row..row + band.min(out.room().div_ceil(width)), col..width.min(col + capacity));
            (row, col) = if cols.end == width { (rows.end, 0) } else { (row, cols.end) };
            let states = scratch.filled(rows.len() * cols.len(), fold.start());
            fold_tile(fold, input, slides, [rows, cols], states);
            out.map(&*states, #[inline(always)] |&state| fold.finish(state));
        }
        out.finish()
    })
}

#[inline(always)]
fn fold_tile<T: Copy, F: WindowFold<T>>(
    fold: F,
    input: Plane<'_, T>,
    [down, across]: &[Slide; 2],
    [rows, cols]: [Range<usize>; 2],
    states: &mut [F::State],
) {
    let tap_cols = across.live_taps(&cols);
    for tap_row in down.live_taps(&rows) {
        let inner_rows = down.inside(tap_row, &rows);
        if inner_rows.is_empty() {
            continue;
        }
        for tap_col in tap_cols.clone() {
            let inner = across.inside(tap_col, &cols);
            if inner.is_empty() {
                continue;
            }
            let (tap, first) = (fold.tap(tap_row, tap_col), across.source(inner.start, tap_col));
            for row in inner_rows.clone() {
                let states = &mut states[(row - rows.start) * cols.len() + inner.start - cols.start..][..inner.len()];
                let source = down.source(row, tap_row);
                match across.stride {
                    1 if input.has_dense_rows() => add_row::<T, F, 1>(states, tap, &input.row(source)[first..]),
                    2 if input.has_dense_rows() => add_row::<T, F, 2>(states, tap, &input.row(source)[first..]),
                    stride => {
                        for (at, state) in states.iter_mut().enumerate() {
                            *state = F::add(*state, tap, *input.at(source, first + at * stride));
                        }
                    }
                }
            }
        }
    }
}

/// Rows are often short, so this takes pieces of fixed sizes, where a compiler's loop would leave a long scalar tail.
#[inline(always)]
fn add_row<T: Copy, F: WindowFold<T>, const STEP: usize>(states: &mut [F::State], tap: F::Tap, values: &[T]) {
    #[inline(always)]
    fn add_pieces<T: Copy, F: WindowFold<T>, const STEP: usize, const N: usize>(
        states: &mut [F::State],
        tap: F::Tap,
        values: &[T],
        done: &mut usize,
    ) {
        while let Some(piece) = states[*done..].first_chunk_mut::<N>() {
            let (values, mut sums) = (&values[*done * STEP..][..(N - 1) * STEP + 1], *piece);
            for (at, state) in sums.iter_mut().enumerate() {
                *state = F::add(*state, tap, values[at * STEP]);
            }
            (*piece, *done) = (sums, *done + N);
        }
    }
    let mut done = 0;
    add_pieces::<T, F, STEP, 8>(states, tap, values, &mut done);
    add_pieces::<T, F, STEP, 4>(states, tap, values, &mut done);
    add_pieces::<T, F, STEP, 1>(states, tap, values, &mut done);
}
