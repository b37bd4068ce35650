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

    /// Mends those results of a tile that fit, although their states overflowed.
    #[inline(always)]
    fn rescue(self, _: Plane<'_, T>, _: &[Slide; 2], _tile: [Range<usize>; 2], _: &mut [T]) {}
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
        cast(T::Acc::quotient(state, self.taps))
    }

    #[inline(always)]
    fn rescue(self, input: Plane<'_, T>, slides: &[Slide; 2], tile: [Range<usize>; 2], results: &mut [T]) {
        if !results.iter().fold(true, |all, &result| all & is_finite(result)) {
            ScaledMean(self).redo(input, slides, tile, results);
        }
    }
}

#[inline(always)]
fn is_finite<T: Number>(x: T) -> bool {
    T::minus(x, x) == T::zero()
}

/// A mean of terms that are scaled down so far that no sum of them overflows.
#[derive(Clone, Copy)]
struct ScaledMean<T: Number>(Mean<T>);

impl<T: Number> ScaledMean<T> {
    const SCALE: f64 = 1.0 / (1u128 << 64) as f64;

    #[cold]
    fn redo(self, input: Plane<'_, T>, slides: &[Slide; 2], [rows, cols]: [Range<usize>; 2], results: &mut [T]) {
        for (at, result) in results.iter_mut().enumerate().filter(|(_, result)| !is_finite(**result)) {
            let (row, col, mut state) = (rows.start + at / cols.len(), cols.start + at % cols.len(), [self.start()]);
            fold_tile(self, input, slides, [row..row + 1, col..col + 1], &mut state);
            *result = self.finish(state[0]);
        }
    }
}

impl<T: Number> WindowFold<T> for ScaledMean<T> {
    type State = T::Acc;
    type Tap = ();

    fn start(self) -> T::Acc {
        self.0.start()
    }
    fn tap(self, _: usize, _: usize) {}
    fn add(state: T::Acc, (): (), value: T) -> T::Acc {
        T::Acc::plus(state, T::Acc::times(cast(value), cast(Self::SCALE)))
    }
    fn finish(self, state: T::Acc) -> T {
        cast(T::Acc::quotient(T::Acc::quotient(state, self.0.taps), cast(Self::SCALE)))
    }
}

/// A weighted sum. The filter is one row, of the weights of a window that is `width` taps wide.
#[derive(Clone, Copy)]
pub(crate) struct Weighted<'a, T> {
    pub(crate) filter: Plane<'a, T>,
    pub(crate) width: usize,
    pub(crate) bias: T,
}

impl<T: Number> WindowFold<T> for Weighted<'_, T> {
    type State = T::Acc;
    type Tap = T::Acc;

    #[inline(always)]
    fn start(self) -> T::Acc {
        cast(self.bias)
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
            fold_tile(fold, input, slides, [rows.clone(), cols.clone()], states);
            let results = out.part(states.len(), #[inline(always)] |out| {
                out.map(&*states, #[inline(always)] |&state| fold.finish(state))
            });
            fold.rescue(input, slides, [rows, cols], results);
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
