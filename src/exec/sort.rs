//! Orders each lane along an axis.

use super::job::{Job, try_job};
use super::lanes::{along, same_length};
use crate::element::Ordered;
use crate::error::{Result, error};
use crate::kernel::sort as kernel;
use crate::layout::per_axis;
use crate::storage::Strided;

/// A sort's time, as a multiple of a copy's.
const COST: usize = 48;

pub(crate) fn sort<T: Ordered>(src: Strided<'_, T>, axis: usize) -> impl Job<T> {
    same_length("sort", src, axis, COST, kernel::sort)
}

pub(crate) fn argsort<T: Ordered>(src: Strided<'_, T>, axis: usize) -> impl Job<usize> {
    same_length("argsort", src, axis, COST, kernel::argsort)
}

pub(crate) fn top_positions<T: Ordered>(src: Strided<'_, T>, axis: usize, count: usize) -> Result<impl Job<usize>> {
    let mut dims = per_axis(src.dims());
    if core::mem::replace(&mut dims[axis], count) < count {
        let dims = src.dims();
        return Err(error!(Shape, "topk", "cannot take the top {count} along axis {axis} of shape {dims:?}"));
    }
    Ok(try_job("topk", dims, move |out| along(out, &src, (axis, count), 8, &kernel::top_positions)))
}
