//! Adds whole windows to the planes that they lie in.

use super::Slide;
use crate::element::Number;
use crate::storage::{Plane, PlaneMut};

/// `values` has a dense row for each tap of each plane, and a column for each window from `first` on, which count through
/// all images. `images` has a dense row for each image, with its planes in turn. What falls in the padding is dropped.
pub(crate) fn add_windows<T: Number>(
    values: Plane<'_, T>,
    first: usize,
    [down, across]: &[Slide; 2],
    images: &mut PlaneMut<'_, T>,
) {
    let (taps, line) = (down.taps * across.taps, first / across.output);
    let start = [line / down.output, line % down.output, first % across.output];
    for plane in 0..values.rows() / taps {
        for tap_col in 0..across.taps {
            let inside = across.inside(tap_col, &(0..across.output));
            for tap_row in (0..down.taps).filter(|_| !inside.is_empty()) {
                let (mut values, [mut image, mut row, mut col]) =
                    (values.row(plane * taps + tap_row * across.taps + tap_col), start);
                while !values.is_empty() {
                    let (own, rest) = values.split_at(values.len().min(across.output - col));
                    let (kept, target) =
                        (inside.start.max(col)..inside.end.min(col + own.len()), down.source(row, tap_row));
                    if target < down.input && !kept.is_empty() {
                        let at = (plane * down.input + target) * across.input + across.source(kept.start, tap_col);
                        let sums = &mut images.row(image)[at..];
                        for (step, &value) in own[kept.start - col..kept.end - col].iter().enumerate() {
                            sums[step * across.stride] += value;
                        }
                    }
                    (image, row) = if row + 1 == down.output { (image + 1, 0) } else { (image, row + 1) };
                    (values, col) = (rest, 0);
                }
            }
        }
    }
}
