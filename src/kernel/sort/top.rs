//! The positions of a lane's largest elements: a partial sort of packed words.
//!
//! Where few are wanted, two passes first leave out most of the lane, whatever the order of the data: one finds a floor
//! under the least of them, and one the elements above it.

use super::keys::{key, sort_where};
use super::packed::Packing;
use super::{Sorter, Trend, backwards, ranks, trend};
use crate::element::{Integer, Ordered};
use crate::kernel::simd::vectorized;
use crate::storage::{Alike, Blank, BlankPlane, INLINE_BYTES, Plane, Written, with_buffer, write_into};

/// As many positions as `out` has columns, from that of the largest element down.
pub(crate) fn top_positions<'a, T: Ordered, K: Integer>(
    out: BlankPlane<'a, usize>,
    src: Plane<'_, T>,
    sorter: Sorter<i64>,
    may_allocate: bool,
) -> Written<'a> {
    if ranks::suit(src) {
        return ranks::write(out, src, |x| !key::<T, K>(x), |_, at| at);
    }
    let (count, len) = (out.cols(), src.cols());
    let groups = groups(count, len);
    let room_len = groups.map_or(len, |groups| groups.max(count * len.div_ceil(groups)));
    let (mut out, written) = out.lend(|out| out.by_rows(|_, out| out.each(|at| at)));
    let by_sorting = |room: &mut _| {
        let room = write_into(room, |room| room.fill(0));
        (0..src.rows()).for_each(|row| choose_by_sorting::<T, K>(out.row(row), src.row(row), groups, room, sorter));
        Ok(())
    };
    // A heap needs no memory.
    if !may_allocate && room_len > INLINE_BYTES / size_of::<i64>() || with_buffer(room_len, by_sorting).is_err() {
        (0..src.rows()).for_each(|row| choose_by_heap::<T, K>(out.row(row), src.row(row)));
    }
    written
}

/// How many groups to deal a lane into, if a floor is worth its passes. This many balance their own cost with that of
/// the elements above the floor.
fn groups(count: usize, len: usize) -> Option<usize> {
    let groups = (2 * count).max(count.saturating_mul(len).isqrt() / 2).next_multiple_of(16);
    (groups <= len / 4).then_some(groups)
}

/// `best` starts as the first positions.
fn choose_by_sorting<T: Ordered, K: Integer>(
    best: &mut [usize],
    lane: &[T],
    groups: Option<usize>,
    room: &mut [i64],
    sorter: Sorter<i64>,
) {
    let (count, falling_key) = (best.len(), |x| !key::<T, K>(x));
    match trend::<T, K>(lane) {
        Trend::Falling => return,
        Trend::Rising if lane[0] == lane[lane.len() - 1] => return,
        Trend::Rising => return Blank::overwrite(best, |out| backwards::<T, K>(out, lane)),
        Trend::Unknown => {}
    }
    let mut choose = |packing: Packing<i64>, words: &mut [i64]| {
        sorter(words, count);
        // The rest of a key may yet put a later word before the last chosen one.
        let mut chosen = count;
        for at in count..if packing.is_exact() { count } else { words.len() } {
            if packing.tie(words[at], words[count - 1]) {
                words.swap(chosen, at);
                chosen += 1;
            }
        }
        packing.unpack(&mut words[..chosen], &|at| falling_key(lane[at]));
        best.iter_mut().zip(words).for_each(|(slot, at)| *slot = *at as usize);
    };
    let Some(groups) = groups else {
        return Blank::overwrite(room, |room| {
            let (packing, words, written) = Packing::of_lane(room, lane, falling_key);
            choose(packing, words);
            written
        });
    };
    let floor = floor::<T, K>(lane, count, &mut room[..groups * size_of::<K>() / size_of::<i64>()]);
    let above = find(lane, |x| key::<T, K>(x) > floor, room);
    let words = &mut room[..above.max(count)];
    find(lane, |x| key::<T, K>(x) == floor, &mut words[above..]);
    let packing = Packing::new(lane.len(), words.iter().map(|&at| falling_key(lane[at as usize])));
    words.iter_mut().for_each(|word| *word = packing.word(falling_key(lane[*word as usize]), *word as usize));
    choose(packing, words);
}

/// Deals the lane into a group for each key that fits the room. At least `count` of them hold a key that reaches the
/// result, and fewer hold one above it.
fn floor<T: Ordered, K: Integer>(lane: &[T], count: usize, room: &mut [i64]) -> K {
    let (as_keys, mut floor) = (Alike::<i64, K>::new().expect("integers"), K::zero());
    Blank::overwrite(room, |room| {
        as_keys.write(room, |room| {
            let (peaks, written) = room.lend(|room| room.fill(K::min_value()));
            let peaks = vectorized!(_ => {
                for round in lane.chunks(peaks.len()) {
                    let ((runs, rest), peaks) = (round.as_chunks::<16>(), peaks.as_chunks_mut::<16>().0);
                    for (peaks, run) in peaks.iter_mut().zip(runs) {
                        let mut raised = *peaks;
                        for at in 0..16 {
                            raised[at] = raised[at].max(key(run[at]));
                        }
                        *peaks = raised;
                    }
                    for (at, &x) in rest.iter().enumerate() {
                        peaks[runs.len()][at] = peaks[runs.len()][at].max(key(x));
                    }
                }
                peaks
            });
            let rank = peaks.len() - count;
            sort_where(peaks, &|part| part.contains(&rank));
            floor = peaks[rank];
            written
        })
    });
    floor
}

/// Writes the positions of wanted elements until `room` is full, and counts them.
#[inline(always)]
fn find<T: Copy>(lane: &[T], wanted: impl Fn(T) -> bool, room: &mut [i64]) -> usize {
    const RUN: usize = u32::BITS as usize;
    vectorized!(_ => {
        let ((runs, rest), mut found) = (lane.as_chunks::<RUN>(), 0);
        for (number, run) in runs.iter().enumerate() {
            let mut hits = 0u32;
            for (at, &x) in run.iter().enumerate() {
                hits |= u32::from(wanted(x)) << at;
            }
            while hits != 0 && found < room.len() {
                room[found] = (number * RUN + hits.trailing_zeros() as usize) as i64;
                (found, hits) = (found + 1, hits & (hits - 1));
            }
            if found == room.len() {
                return found;
            }
        }
        for (at, &x) in (runs.len() * RUN..).zip(rest) {
            if found < room.len() {
                room[found] = at as i64;
                found += usize::from(wanted(x));
            }
        }
        found
    })
}

/// `best` starts as the first positions.
fn choose_by_heap<T: Ordered, K: Integer>(best: &mut [usize], lane: &[T]) {
    let rank = |at: usize| (!key::<T, K>(lane[at]), at);
    (0..best.len() / 2).rev().for_each(|node| sink(best, node, rank));
    for at in best.len()..lane.len() {
        if rank(at) < rank(best[0]) {
            best[0] = at;
            sink(best, 0, rank);
        }
    }
    for end in (1..best.len()).rev() {
        best.swap(0, end);
        sink(&mut best[..end], 0, rank);
    }
}

/// Restores a heap whose root has the largest rank, after a change of `node`.
#[inline]
fn sink<K: Ord>(heap: &mut [usize], mut node: usize, rank: impl Fn(usize) -> (K, usize)) {
    while let Some(child) = (2 * node + 1..heap.len().min(2 * node + 3)).max_by_key(|&child| rank(heap[child]))
        && rank(heap[child]) > rank(heap[node])
    {
        heap.swap(node, child);
        node = child;
    }
}
