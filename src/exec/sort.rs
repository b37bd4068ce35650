//! Orders each lane along an axis.

use super::copy::write_clones;
use super::job::{Job, try_job};
use super::lanes::along;
use super::{parallel, split};
use crate::element::{Integer, Ordered};
use crate::error::{Result, error};
use crate::kernel::sort::keys::{self, with_key};
use crate::kernel::sort::{self as kernel, Sorter};
use crate::layout::{per_axis, per_axis_with};
use crate::storage::{Blank, INLINE_BYTES, Outcome, Strided, with_buffer, write_into};

/// A sort's time, as a multiple of a copy's.
const COST: usize = 48;
/// The work of sorting one key of a long lane.
const KEY_WORK: usize = 96;
/// The most parts that one lane is cut into for threads.
const MOST_PARTS: usize = 64;

/// Threads share the lanes, or else the only one.
fn sorter<K: Integer>(dims: &[usize], axis: usize) -> Sorter<K> {
    let is_alone = dims.iter().product::<usize>() == dims[axis];
    if is_alone && dims[axis] > INLINE_BYTES { sort_on_threads } else { keys::sort_first }
}

/// [`keys::sort_first`]. Each round cuts every part in two, until there are enough for threads to share evenly.
fn sort_on_threads<K: Integer>(all: &mut [K], count: usize) {
    let work = all.len().min(count).saturating_mul(KEY_WORK);
    let threads = parallel::threads(work);
    if threads == 1 {
        return keys::sort_first(all, count);
    }
    // Each part has its first position.
    let mut parts: [(usize, &mut [K]); MOST_PARTS] = core::array::from_fn(|_| Default::default());
    let parts = &mut parts[..(8 * threads).next_power_of_two().min(MOST_PARTS)];
    parts[0].1 = all;
    for round in 0..=parts.len().ilog2() {
        let places = parts.len() >> round;
        split::slices(parts, places, work, &|_, parts| {
            for parts in parts.chunks_mut(places) {
                let (start, part) = core::mem::take(&mut parts[0]);
                if start < count && places == 1 {
                    keys::sort_first(part, count - start);
                } else if start < count {
                    let done = keys::divide(part);
                    let (front, back) = part.split_at_mut(done.end);
                    (parts[0], parts[places / 2]) = ((start, &mut front[..done.start]), (start + done.end, back));
                }
            }
        });
    }
}

/// Whether each lane repeats one element, so that a stable sort moves nothing.
fn is_broadcast<T>(src: &Strided<'_, T>, axis: usize) -> bool {
    src.layout().strides()[axis] == 0
}

/// Writes the first `count` positions of each lane.
fn write_unmoved<'a>(out: Blank<'a, usize>, dims: &[usize], (axis, count): (usize, usize)) -> Outcome<'a> {
    if out.len() == count {
        return Ok(out.each(|at| at));
    }
    with_buffer(count, |room| {
        let own = per_axis_with(dims.len(), |each| if each == axis { count } else { 1 });
        let mut positions = Strided::from_slice(write_into(room, |room| room.each(|at| at)), &own);
        let dims = per_axis_with(dims.len(), |each| if each == axis { count } else { dims[each] });
        positions.broadcast_to("sort", &dims).expect("the other lengths are one");
        Ok(write_clones(out, &positions))
    })
}

pub(crate) fn sort<T: Ordered>(src: Strided<'_, T>, axis: usize) -> impl Job<T> {
    try_job("sort", per_axis(src.dims()), move |out| {
        if is_broadcast(&src, axis) {
            return Ok(write_clones(out, &src));
        }
        with_key!(T, K => {
            let sorter = sorter::<K>(src.dims(), axis);
            along(out, &src, (axis, src.dims()[axis]), COST, &|out, src| kernel::sort(out, src, sorter))
        })
    })
}

pub(crate) fn argsort<T: Ordered>(src: Strided<'_, T>, axis: usize) -> impl Job<usize> {
    try_job("argsort", per_axis(src.dims()), move |out| {
        let (sorter, lane) = (sorter(src.dims(), axis), (axis, src.dims()[axis]));
        if is_broadcast(&src, axis) {
            return write_unmoved(out, src.dims(), lane);
        }
        with_key!(T, K => along(out, &src, lane, COST, &|out, src| kernel::argsort::<T, K>(out, src, sorter)))
    })
}

pub(crate) fn top_positions<T: Ordered>(
    src: Strided<'_, T>,
    (axis, count): (usize, usize),
    may_allocate: bool,
) -> Result<impl Job<usize>> {
    let mut dims = per_axis(src.dims());
    if core::mem::replace(&mut dims[axis], count) < count {
        let dims = src.dims();
        return Err(error!(Shape, "topk", "cannot take the top {count} along axis {axis} of shape {dims:?}"));
    }
    Ok(try_job("topk", dims, move |out| {
        if is_broadcast(&src, axis) {
            return write_unmoved(out, src.dims(), (axis, count));
        }
        let sorter = sorter(src.dims(), axis);
        with_key!(T, K => along(out, &src, (axis, count), 8, &|out, src| {
            kernel::top_positions::<T, K>(out, src, sorter, may_allocate)
        }))
    }))
}

/// Writes the elements, which are not none, in order.
pub(super) fn write_sorted<'a, T: Ordered>(out: Blank<'a, T>, all: &[T]) -> Outcome<'a> {
    sort(Strided::from_slice(all, &[all.len()]), 0).write(out)
}
