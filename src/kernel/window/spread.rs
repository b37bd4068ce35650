//! Adds whole windows to the planes that they lie in.

use super::Slide;
use crate::element::Number;
use crate::storage::{Plane, PlaneMut};

/// The most windows of one image that [`add_windows`] takes.
pub(crate) const MOST_ADDED: usize = 256;

/// `images` has a dense row for each image, with its planes in turn. `values` has a dense row for each tap of each plane,
/// and in that the same windows of each image, from `first` on. What falls in the padding is dropped.
pub(crate) fn add_windows<T: Number>(
    values: Plane<'_, T>,
    first: usize,
    [down, across]: &[Slide; 2],
    images: &mut PlaneMut<'_, T>,
) {
    let (taps, windows) = (down.taps * across.taps, values.cols() / images.shared().rows());
    // Rows may be very short, so each tap lists its windows and their places, for all planes and images.
    let mut places = [[0; 2]; MOST_ADDED];
    for tap in 0..taps {
        let (tap_row, tap_col) = (tap / across.taps, tap % across.taps);
        let (mut row, mut col, mut count) = (first / across.output, first % across.output, 0);
        for window in 0..windows {
            let at = [down.source(row, tap_row), across.source(col, tap_col)];
            if at[0] < down.input && at[1] < across.input {
                places[count] = [window, at[0] * across.input + at[1]];
                count += 1;
            }
            (row, col) = if col + 1 == across.output { (row + 1, 0) } else { (row, col + 1) };
        }
        for plane in 0..values.rows() / taps {
            for (image, values) in values.row(plane * taps + tap).chunks(windows).enumerate() {
                let sums = &mut images.row(image)[plane * down.input * across.input..];
                places[..count].iter().for_each(|&[window, place]| sums[place] += values[window]);
            }
        }
    }
}
