//! Adaptive pooling. Of `n` bins over `len` positions, bin `i` runs from `i * len / n` rounded down to
//! `(i + 1) * len / n` rounded up, as in PyTorch.

use core::ops::Range;

use super::{Mean, Slide, WindowFold};
use crate::element::{Arithmetic, Number, cast};
use crate::storage::{Blank, Plane, Written};

/// The positions of each bin. There must be one.
#[inline]
pub(super) fn bins(len: usize, count: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let (whole, part, mut start, mut remainder) = (len / count, len % count, 0, 0);
    (0..count).map(move |_| {
        let (first, carries) = (start, remainder + part >= count);
        start += whole + usize::from(carries);
        remainder = remainder + part - if carries { count } else { 0 };
        first..start + usize::from(remainder > 0)
    })
}

pub(crate) fn mean_of_bins<'o, T: Number>(input: Plane<'_, T>, counts: [usize; 2], out: Blank<'o, T>) -> Written<'o> {
    let (across, mut out) = (bins(input.cols(), counts[1]), out.writer());
    for rows in bins(input.rows(), counts[0]) {
        out.map(across.clone(), |cols| mean(input.block(rows.clone(), cols)));
    }
    out.finish()
}

#[inline(always)]
fn mean<T: Number>(bin: Plane<'_, T>) -> T {
    let fold = Mean::<T> { taps: cast(bin.rows() * bin.cols()) };
    // Each row has a sum of its own, so that the additions need not wait for each other.
    let of_row = |row| (0..bin.cols()).fold(fold.start(), |sum, col| Mean::<T>::add(sum, (), *bin.at(row, col)));
    let mut result = [fold.finish((0..bin.rows()).map(of_row).fold(fold.start(), T::Acc::plus))];
    fold.rescue(bin, &bin.dims().map(|len| Slide { input: len, taps: len, ..Slide::STILL }), [0..1, 0..1], &mut result);
    result[0]
}
