//! Adds the row-major gradient of a pooled plane to `sums`, that of its input.

use core::ops::Range;

use super::bins::bins;
use super::{Slide, WindowFold};
use crate::element::{Arithmetic, Float, cast};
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

/// The same from the input, where there is no [`Choice`].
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
