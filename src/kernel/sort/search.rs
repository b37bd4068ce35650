//! Binary searches with no branch on the data, several at a time so that their loads overlap.

use core::hint::select_unpredictable;

use super::keys::{extremes, key};
use crate::element::{Integer, Ordered};
use crate::storage::{Blank, Plane, Written};

/// As many searches as keep their positions in registers.
const TOGETHER: usize = 8;
/// The values that share the two searches for their extremes.
const BLOCK: usize = 512;

/// Where a value goes among equal elements.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Left,
    Right,
}

/// Writes `result` of each value and the number of the `len` elements for which `is_before` holds, which are the first.
#[inline(always)]
pub(super) fn search<'a, T: Copy, U>(
    out: Blank<'a, U>,
    values: &[T],
    len: usize,
    is_before: impl Fn(usize, T) -> bool,
    result: impl Fn(usize, T) -> U,
) -> Written<'a> {
    out.chunks(TOGETHER, |number, out| {
        let given = &values[number * TOGETHER..];
        let padded = || core::array::from_fn(|at| given[at.min(given.len() - 1)]);
        let values: [T; TOGETHER] = given.first_chunk().map_or_else(padded, |&whole| whole);
        // Each result is in `start..=start + unknown`.
        let (mut starts, mut unknown) = ([0; TOGETHER], len);
        while unknown > 0 {
            let step = unknown.div_ceil(2);
            for at in 0..TOGETHER {
                let later = starts[at] + step;
                starts[at] = select_unpredictable(is_before(later - 1, values[at]), later, starts[at]);
            }
            unknown -= step;
        }
        out.each(|at| result(starts[at], values[at]))
    })
}

/// `sorted` is one row, with any stride. Each block of values is searched only between the places of its extremes, which
/// lie close if the values have an order of their own.
pub(crate) fn searchsorted<'a, T: Ordered, K: Integer>(
    out: Blank<'a, usize>,
    values: &[T],
    sorted: Plane<'_, T>,
    side: Side,
) -> Written<'a> {
    let place_of = |wanted: K| {
        let (mut start, mut end) = (0, sorted.cols());
        while start < end {
            let middle = start.midpoint(end);
            let found = key::<T, K>(*sorted.at(0, middle));
            let is_before = (found < wanted) | (side == Side::Right) & (found == wanted);
            (start, end) = select_unpredictable(is_before, (middle + 1, end), (start, middle));
        }
        start
    };
    out.chunks(BLOCK, |number, out| {
        let values = &values[number * BLOCK..][..out.len()];
        let (least, most) = extremes::<T, K>(values);
        let (start, end) = (place_of(least), place_of(most));
        if start >= end {
            return out.fill(start);
        }
        // No comparison holds for a NaN, but it is the largest.
        let result = |found, x| if T::unordered(x) { end } else { start + found };
        let part = sorted.block(0..1, start..end);
        match side {
            Side::Left => search(out, values, part.cols(), |at, x| T::precedes(*part.at(0, at), x), result),
            Side::Right => search(out, values, part.cols(), |at, x| T::precedes_or_ties(*part.at(0, at), x), result),
        }
    })
}
