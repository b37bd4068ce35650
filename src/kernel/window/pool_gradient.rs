//! Adds the row-major gradient of a pooled plane to `sums`, that of its input.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps the lanes in registers")]

use core::hint::{black_box, select_unpredictable};
use core::ops::Range;

use super::bins::bins;
use super::pairs::{each_piece, fold_pair};
use super::{Slide, WindowFold};
use crate::element::{Arithmetic, Float, cast};
use crate::kernel::{lanes::larger, simd::vectorized_to_256};
use crate::storage::Plane;

/// Whether an element replaces the largest so far. As in PyTorch, the first of equal ones wins, and the last NaN.
#[inline(always)]
fn wins<T: Float>(value: T, largest: T) -> bool {
    (value > largest) | value.is_nan()
}

/// Finds how far the largest element lies from the corner of its window, in a row-major plane of this width. It gives -1
/// if no element is above negative infinity, which stands in the padding.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    width: usize,
}

impl Choice {
    /// Nothing unless a `T` holds every distance exactly.
    pub(crate) fn new<T: Float>([down, across]: &[Slide; 2]) -> Option<Self> {
        let farthest = down.span() as f64 * across.input as f64 + across.span() as f64;
        (farthest * cast::<T, f64>(T::epsilon()) <= 1.0 && farthest <= f64::from(i32::MAX))
            .then_some(Self { width: across.input })
    }
}

impl<T: Float> WindowFold<T> for Choice {
    type State = (T, T);
    type Tap = T;

    #[inline(always)]
    fn start(self) -> (T, T) {
        (T::neg_infinity(), -T::one())
    }
    #[inline(always)]
    fn tap(self, row: usize, col: usize) -> T {
        cast((row * self.width + col) as i32)
    }
    #[inline(always)]
    fn add((largest, chosen): (T, T), tap: T, value: T) -> (T, T) {
        let wins = wins(value, largest);
        (if wins { value } else { largest }, if wins { tap } else { chosen })
    }
    #[inline(always)]
    fn finish(self, (_, chosen): (T, T)) -> T {
        chosen
    }
}

/// For the largest elements of windows, from the results of [`Choice`].
pub(crate) fn of_choices<T: Float>(choices: &[T], gradient: &[T], [down, across]: &[Slide; 2], sums: &mut [T]) {
    for row in 0..down.output {
        let (own, start) =
            (row * across.output..(row + 1) * across.output, down.source(row, 0).wrapping_mul(across.input));
        for (col, (&choice, &gradient)) in choices[own.clone()].iter().zip(&gradient[own]).enumerate() {
            let at = match usize::try_from(cast::<T, i32>(choice)) {
                Ok(distance) => start.wrapping_add(across.source(col, 0)).wrapping_add(distance),
                Err(_) => window(down, row).start * across.input + window(across, col).start,
            };
            sums[at] += gradient;
        }
    }
}

/// For the largest of [pairs](super::are_pairs), in a plane with dense rows and an even height. No two of these windows
/// meet, so each is written whole, in vectors.
pub(crate) fn of_pairs<T: Float>(input: Plane<'_, T>, gradient: &[T], sums: &mut [T]) {
    vectorized_to_256!(_ => match input.cols() / 2 {
        8.. => pairs_in_pieces::<T, 8>(input, gradient, sums),
        4.. => pairs_in_pieces::<T, 4>(input, gradient, sums),
        _ => pairs_in_pieces::<T, 1>(input, gradient, sums),
    });
}

#[inline(always)]
fn pairs_in_pieces<T: Float, const N: usize>(input: Plane<'_, T>, gradient: &[T], sums: &mut [T]) {
    let (width, choice) = (input.cols(), Choice { width: 2 });
    each_piece::<T, N>(
        input,
        #[inline(always)]
        |[row, col], pairs| {
            let mut chosen = [T::zero(); N];
            for lane in 0..N {
                chosen[lane] = larger(fold_pair(choice, &pairs, lane), T::zero());
            }
            // Taken together with the stores below, the choices would not be vectorised.
            let (chosen, gradient) =
                (black_box(chosen), *gradient[row * (width / 2) + col..].first_chunk::<N>().expect("a piece"));
            for line in 0..2 {
                let shares = &mut sums[(2 * row + line) * width + 2 * col..][..2 * N];
                for at in 0..2 * N {
                    shares[at] =
                        select_unpredictable(chosen[at / 2] == choice.tap(line, at % 2), gradient[at / 2], T::zero());
                }
            }
        },
    );
}

/// As [`of_choices`] from the input, where there is no [`Choice`].
pub(crate) fn of_largest<T: Float>(input: Plane<'_, T>, gradient: &[T], slides: &[Slide; 2], sums: &mut [T]) {
    each_block(gradient, slides.map(windows), |[rows, cols], gradient| {
        let mut largest = [rows.start, cols.start];
        for [row, col] in rows.flat_map(|row| cols.clone().map(move |col| [row, col])) {
            if wins(*input.at(row, col), *input.at(largest[0], largest[1])) {
                largest = [row, col];
            }
        }
        sums[largest[0] * input.cols() + largest[1]] += gradient;
    });
}

/// For means of windows, in which the padding counts.
pub(crate) fn of_windows<T: Float>(gradient: &[T], slides: &[Slide; 2], sums: &mut [T]) {
    let taps = cast(slides[0].taps as f64 * slides[1].taps as f64);
    each_block(gradient, slides.map(windows), |block, gradient| {
        add_to_block(sums, slides[1].input, block, divided(gradient, taps));
    });
}

/// For means of so many bins, of a plane with these lengths.
pub(crate) fn of_bins<T: Float>(gradient: &[T], counts: [usize; 2], lens: [usize; 2], sums: &mut [T]) {
    each_block(gradient, [bins(lens[0], counts[0]), bins(lens[1], counts[1])], |block, gradient| {
        let share = divided(gradient, cast(block[0].len() * block[1].len()));
        add_to_block(sums, lens[1], block, share);
    });
}

/// A 16-bit float may not hold the divisor.
#[inline(always)]
pub(crate) fn divided<T: Float>(value: T, divisor: T::Acc) -> T {
    cast(T::Acc::quotient(cast(value), divisor))
}

/// The positions of the input in a window.
#[inline]
fn window(slide: &Slide, number: usize) -> Range<usize> {
    slide.held(number * slide.stride, slide.taps)
}

#[inline]
fn windows(slide: Slide) -> impl Iterator<Item = Range<usize>> + Clone {
    (0..slide.output).map(move |number| window(&slide, number))
}

/// Calls `body` with the rows and columns that each result covers, and its gradient.
#[inline(always)]
fn each_block<T: Copy>(
    gradient: &[T],
    [down, across]: [impl Iterator<Item = Range<usize>> + Clone; 2],
    mut body: impl FnMut([Range<usize>; 2], T),
) {
    let mut gradient = gradient.iter();
    for rows in down {
        across.clone().zip(&mut gradient).for_each(|(cols, &gradient)| body([rows.clone(), cols], gradient));
    }
}

#[inline(always)]
fn add_to_block<T: Float>(sums: &mut [T], width: usize, [rows, cols]: [Range<usize>; 2], share: T) {
    for row in rows {
        sums[row * width..][cols.clone()].iter_mut().for_each(|sum| *sum += share);
    }
}
