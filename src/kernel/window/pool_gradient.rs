//! Adds the gradient of each result of a pooled plane to `sums`, the row-major gradient of its input.

use core::hint::select_unpredictable;
use core::ops::Range;

use super::bins::bins;
use super::{Slide, are_pairs};
use crate::element::{Arithmetic, Float, cast};
use crate::storage::Plane;

/// The positions of the input in each window.
#[inline]
fn windows(slide: Slide) -> impl Iterator<Item = Range<usize>> + Clone {
    (0..slide.output).map(move |window| slide.held(window * slide.stride, slide.taps))
}

/// The largest element so far, and where it lies. As in PyTorch, the first of equal ones wins, and the last NaN.
struct Largest<T>(T, usize);

impl<T: Float> Largest<T> {
    #[inline(always)]
    fn meet(&mut self, value: T, at: usize) {
        self.1 = select_unpredictable((value > self.0) | value.is_nan(), at, self.1);
        // A NaN leaves infinity here, which no number exceeds. Each of the two choices is then one instruction.
        let value = if value < T::infinity() { value } else { T::infinity() };
        self.0 = if value > self.0 { value } else { self.0 };
    }
}

pub(crate) fn of_largest<T: Float>(input: Plane<'_, T>, gradient: Plane<'_, T>, slides: &[Slide; 2], sums: &mut [T]) {
    let width = input.cols();
    if are_pairs(slides) && input.has_dense_rows() && gradient.has_dense_rows() {
        for row in 0..gradient.rows() {
            let [above, below] = [input.row(2 * row).as_chunks::<2>().0, input.row(2 * row + 1).as_chunks::<2>().0];
            for (col, ((above, below), &gradient)) in above.iter().zip(below).zip(gradient.row(row)).enumerate() {
                let mut largest = Largest(T::neg_infinity(), 0);
                largest.meet(above[0], 0);
                largest.meet(above[1], 1);
                largest.meet(below[0], width);
                largest.meet(below[1], width + 1);
                sums[2 * (row * width + col) + largest.1] = gradient;
            }
        }
        return;
    }
    for (down, rows) in windows(slides[0]).enumerate() {
        for (across, cols) in windows(slides[1]).enumerate() {
            let window = input.block(rows.clone(), cols.clone());
            let mut largest = Largest(T::neg_infinity(), 0);
            for row in 0..window.rows() {
                (0..window.cols()).for_each(|col| largest.meet(*window.at(row, col), row * width + col));
            }
            sums[rows.start * width + cols.start + largest.1] += *gradient.at(down, across);
        }
    }
}

/// For means of windows, in which the padding counts.
pub(crate) fn of_windows<T: Float>(gradient: Plane<'_, T>, slides: &[Slide; 2], sums: &mut [T]) {
    let taps = cast(slides[0].taps as f64 * slides[1].taps as f64);
    share_out(gradient, [windows(slides[0]), windows(slides[1])], |_| taps, (sums, slides[1].input));
}

/// For means of the bins of a plane with these lengths.
pub(crate) fn of_bins<T: Float>(gradient: Plane<'_, T>, [height, width]: [usize; 2], sums: &mut [T]) {
    match gradient.dims() {
        [0, _] | [_, 0] => {}
        [1, 1] => sums.fill(divided(*gradient.at(0, 0), cast(sums.len()))),
        [down, across] => share_out(gradient, [bins(height, down), bins(width, across)], cast, (sums, width)),
    }
}

/// A 16-bit float may not hold the divisor.
#[inline(always)]
fn divided<T: Float>(value: T, divisor: T::Acc) -> T {
    cast(T::Acc::quotient(cast(value), divisor))
}

/// `divisor` takes the number of positions in a block.
#[inline(always)]
fn share_out<T: Float>(
    gradient: Plane<'_, T>,
    [down, across]: [impl Iterator<Item = Range<usize>> + Clone; 2],
    divisor: impl Fn(usize) -> T::Acc,
    (sums, width): (&mut [T], usize),
) {
    for (down, rows) in down.enumerate() {
        for (across, cols) in across.clone().enumerate() {
            let share = divided(*gradient.at(down, across), divisor(rows.len() * cols.len()));
            for row in rows.clone() {
                sums[row * width..][cols.clone()].iter_mut().for_each(|sum| *sum += share);
            }
        }
    }
}
