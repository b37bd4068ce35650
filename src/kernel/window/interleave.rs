//! Copies part of an image so that the channels of each pixel lie side by side.

use core::ops::Range;

use crate::kernel::copy::write_plane;
use crate::storage::{BlankPlane, Plane, PlaneMut, Planes};

/// Writes each column of `from` to the start of a row of `to`. The last row need not be whole.
#[inline]
pub(super) fn transpose<T: Copy>(from: Plane<'_, T>, to: &mut [T], pitch: usize) {
    let to = PlaneMut::from_rows(to, [from.cols(), from.rows()], pitch);
    BlankPlane::overwrite(to, |to| write_plane(to, from.t(), false));
}

/// `pitches` are the distances in `to` between rows and between pixels.
pub(super) fn interleave<T: Copy>(
    image: Planes<'_, T>,
    channels: Range<usize>,
    [rows, cols]: [Range<usize>; 2],
    to: &mut [T],
    pitches: [usize; 2],
) {
    let ([_, _, width], [_, down, across]) = (image.dims(), image.strides());
    if let Some(planes) = image.flattened().filter(|_| cols.len() == width && pitches[0] == width * pitches[1]) {
        return transpose(planes.block(channels, rows.start * width..rows.end * width), to, pitches[1]);
    }
    // Each copy runs along the axis whose elements are nearer.
    let (image, rows, cols, pitches) = if rows.len() > 1 && down.unsigned_abs() < across.unsigned_abs() {
        (image.t(), cols, rows, [pitches[1], pitches[0]])
    } else {
        (image, rows, cols, pitches)
    };
    for (number, row) in rows.enumerate() {
        let from = image.row_of_each(row).block(channels.clone(), cols.clone());
        transpose(from, &mut to[number * pitches[0]..], pitches[1]);
    }
}
