//! Sorts that count the bytes of keys of 8 and 16 bits, and so take the same time for each element at any length.

use super::keys::key;
use crate::element::{Integer, Ordered, cast};
use crate::storage::{Blank, Written};

const BYTE_VALUES: usize = 256;
/// From this length, a lane pays for writing a run of each value in [`sort`].
pub(super) const SORT_FROM: usize = 4 * BYTE_VALUES;
/// Between its passes, a slot holds one position in each half.
const HALF: u32 = usize::BITS / 2;

/// One byte of a key's distance from the least.
#[inline(always)]
fn byte<K: Integer>(key: K, number: usize) -> usize {
    usize::from((cast::<K, u64>(key ^ K::min_value()) >> (8 * number)) as u8)
}

/// For keys of one byte.
pub(super) fn sort<K: Integer>(mut keys: &mut [K]) {
    let mut counts = [0; BYTE_VALUES];
    keys.iter().for_each(|&key| counts[byte(key, 0)] += 1);
    for (value, &count) in counts.iter().enumerate() {
        let (run, later) = keys.split_at_mut(count);
        run.fill(cast::<usize, K>(value) ^ K::min_value());
        keys = later;
    }
}

/// Whether a lane is long enough to pay for the tables of [`argsort`], and its positions fit.
pub(super) fn suits_argsort<K>(len: usize) -> bool {
    if size_of::<K>() == 1 { len >= BYTE_VALUES / 4 } else { len >= BYTE_VALUES && len >> HALF == 0 }
}

/// For keys of one byte or two.
#[inline(never)]
pub(super) fn argsort<'a, T: Ordered, K: Integer>(out: Blank<'a, usize>, lane: &[T]) -> Written<'a> {
    let (slots, written) = out.lend(|out| out.fill(0));
    let mut tables = [[0; BYTE_VALUES]; 2];
    let next_slots = &mut tables[..size_of::<K>()];
    for &x in lane {
        next_slots.iter_mut().enumerate().for_each(|(number, counts)| counts[byte(key::<T, K>(x), number)] += 1);
    }
    for counts in &mut *next_slots {
        counts.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
    }
    let mut take_slot = |x: T, number: usize| {
        let next = &mut next_slots[number][byte(key::<T, K>(x), number)];
        *next += 1;
        *next - 1
    };
    if size_of::<K>() == 1 {
        lane.iter().enumerate().for_each(|(at, &x)| slots[take_slot(x, 0)] = at);
        return written;
    }
    lane.iter().enumerate().for_each(|(at, &x)| slots[take_slot(x, 0)] = at << HALF);
    for rank in 0..lane.len() {
        let at = slots[rank] >> HALF;
        slots[take_slot(lane[at], 1)] |= at;
    }
    slots.iter_mut().for_each(|slot| *slot &= usize::MAX >> HALF);
    written
}
