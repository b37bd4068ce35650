//! The positions of a lane's largest elements.
//!
//! Three passes find them whatever the order of the data: for a floor under the least of them, for that element itself
//! among the few above the floor, and for the positions.

use super::{key, order};
use crate::element::Ordered;
use crate::kernel::simd::vectorized;
use crate::storage::{BlankPlane, Plane, Written, with_buffer, write_into};

/// Whether a heap is faster than the passes, whose selections have a fixed cost: in a tiny lane, or a shallow heap in
/// a short one.
fn suits_heap(count: usize, len: usize) -> bool {
    len < 32 || len < 512 && count <= 8
}

/// As many positions as `out` has columns, from that of the largest element down.
pub(crate) fn top_positions<'a, T: Ordered>(out: BlankPlane<'a, usize>, src: Plane<'_, T>) -> Written<'a> {
    let (count, len) = (out.cols(), src.cols());
    let (mut out, written) = out.lend(|out| out.by_rows(|_, out| out.each(|at| at)));
    if count < len {
        let groups = groups(count, len);
        let room_len = groups.map_or(len, |groups| groups.max(count * len.div_ceil(groups)));
        let by_passes = |room: &mut _| {
            let room = write_into(room, |room| room.fill(T::default()));
            (0..src.rows()).for_each(|row| choose_in_passes(out.row(row), src.row(row), groups, room));
            Ok(())
        };
        // A heap needs no memory.
        if suits_heap(count, len) || with_buffer(room_len, by_passes).is_err() {
            (0..src.rows()).for_each(|row| choose_by_heap(out.row(row), src.row(row)));
        }
    }
    for row in 0..src.rows() {
        let lane = src.row(row);
        order(out.row(row), |at| !key(lane[at]));
    }
    written
}

/// Whether `x` comes after `other` in the order. It has no branches, so that loops over it vectorise.
#[inline(always)]
#[allow(clippy::neg_cmp_op_on_partial_ord, reason = "a NaN must count as larger")]
fn exceeds<T: Ordered>(x: T, other: T) -> bool {
    !(x <= other) & !T::unordered(other)
}

/// How many groups to deal a lane into, if it is long enough. This many balance their own cost with that of the
/// elements above the floor.
fn groups(count: usize, len: usize) -> Option<usize> {
    let groups = (2 * count).max(count.saturating_mul(len).isqrt() / 2).next_multiple_of(16);
    (groups <= len / 2).then_some(groups)
}

/// The least of the `count` largest values.
fn least_of_largest<T: Ordered>(values: &mut [T], count: usize) -> T {
    *values.select_nth_unstable_by_key(values.len() - count, |&x| key(x)).1
}

/// Writes the positions in rising order.
fn choose_in_passes<T: Ordered>(best: &mut [usize], lane: &[T], groups: Option<usize>, room: &mut [T]) {
    let count = best.len();
    let (floor, candidates) = match groups {
        None => {
            room.copy_from_slice(lane);
            (lane[0], room)
        }
        // `count` groups each hold an element of at least the floor, and fewer hold any above it.
        Some(groups) => {
            let floor = least_of_largest(peaks(lane, &mut room[..groups]), count);
            let mut found = 0;
            each_run_with(lane, |x| exceeds(x, floor), &mut |_, run| {
                for &x in run {
                    room[found] = x;
                    found += usize::from(exceeds(x, floor));
                }
                true
            });
            (floor, &mut room[..found])
        }
    };
    let least = if candidates.len() < count { floor } else { least_of_largest(candidates, count) };
    let (mut ties, mut found) = (count - candidates.iter().filter(|&&x| exceeds(x, least)).count(), 0);
    each_run_with(lane, |x| !exceeds(least, x), &mut |first, run| {
        for (at, &x) in (first..).zip(run) {
            let is_tie = !exceeds(x, least) & !exceeds(least, x) & (ties > 0);
            best[found] = at;
            (found, ties) = (found + usize::from(exceeds(x, least) | is_tie), ties - usize::from(is_tie));
            if found == count {
                return false;
            }
        }
        true
    });
}

/// The largest element of each group, where the lane is dealt into `peaks.len()` of them in turn.
fn peaks<'p, T: Ordered>(lane: &[T], peaks: &'p mut [T]) -> &'p mut [T] {
    let (first, rest) = lane.split_at(peaks.len());
    peaks.copy_from_slice(first);
    vectorized!(_ => {
        for round in rest.chunks(peaks.len()) {
            for (peak, &x) in peaks.iter_mut().zip(round) {
                *peak = T::larger(*peak, x);
            }
        }
        peaks
    })
}

/// Gives `visit` the start and the elements of short runs, while it returns `true`. It skips runs with nothing `wanted`.
#[inline(always)]
fn each_run_with<T: Copy>(lane: &[T], wanted: impl Fn(T) -> bool, visit: &mut dyn FnMut(usize, &[T]) -> bool) {
    const RUN: usize = 32;
    vectorized!(_ => {
        let (runs, rest) = lane.as_chunks::<RUN>();
        for (number, run) in runs.iter().enumerate() {
            let mut any = false;
            for &x in run {
                any |= wanted(x);
            }
            if any && !visit(number * RUN, run) {
                return;
            }
        }
        visit(runs.len() * RUN, rest);
    })
}

/// `best` starts as the first positions, and ends in no set order.
fn choose_by_heap<T: Ordered>(best: &mut [usize], lane: &[T]) {
    let rank = |at: usize| (!key(lane[at]), at);
    (0..best.len() / 2).rev().for_each(|node| sink(best, node, rank));
    let mut worst = lane[best[0]];
    for (at, &x) in lane.iter().enumerate().skip(best.len()) {
        if exceeds(x, worst) {
            best[0] = at;
            sink(best, 0, rank);
            worst = lane[best[0]];
        }
    }
}

/// Restores a heap whose root has the largest rank, after a change of `node`.
#[inline]
fn sink(heap: &mut [usize], mut node: usize, rank: impl Fn(usize) -> (u64, usize)) {
    while let Some(child) = (2 * node + 1..heap.len().min(2 * node + 3)).max_by_key(|&child| rank(heap[child]))
        && rank(heap[child]) > rank(heap[node])
    {
        heap.swap(node, child);
        node = child;
    }
}
