//! Whether each value is one of some members: by a table of bits, by comparing it with each, or by a search.

use core::mem::MaybeUninit;

use super::keys::{extremes, key};
use super::search::search;
use crate::element::{Integer, Ordered, cast};
use crate::kernel::simd::vectorized;
use crate::storage::{Blank, Written, write_into};

/// Up to so many bytes of members, comparing vectors of values with each is faster than a search.
const FEW_BYTES: usize = 256;
/// Up to so many, it is faster than a table too.
const VERY_FEW_BYTES: usize = 32;

/// Whether [`isin`] needs so many members to be sorted.
pub(crate) fn are_many<T>(members: usize) -> bool {
    members > FEW_BYTES / size_of::<T>()
}

pub(crate) fn isin<'a, T: Ordered>(out: Blank<'a, bool>, values: &[T], members: &[T]) -> Written<'a> {
    if are_many::<T>(members.len()) {
        let is_before = |at: usize, x| T::precedes(members[at], x);
        return search(out, values, members.len() - 1, is_before, |at, x| members[at] == x);
    }
    const RUN: usize = 1024;
    let (hits, written) = out.lend(|out| out.fill(false));
    vectorized!(_ => for (hits, values) in hits.chunks_mut(RUN).zip(values.chunks(RUN)) {
        for &member in members {
            for (hit, &x) in hits.iter_mut().zip(values) {
                *hit |= x == member;
            }
        }
    });
    written
}

/// The keys that a table has a bit for: those from the least member's to the largest's.
#[derive(Clone, Copy)]
pub(crate) struct Span<K> {
    least: K,
    /// One more than the keys fill. It stays zero, and stands for all the other keys.
    pub(crate) words: usize,
}

impl<K: Integer> Span<K> {
    /// If a table is the fastest way for so many values. It then has at most half the bytes of them and the members.
    pub(crate) fn of<T: Ordered>(members: &[T], values: usize) -> Option<Self> {
        if size_of_val(members) <= VERY_FEW_BYTES {
            return None;
        }
        let (least, most) = extremes::<T, K>(members);
        let words = usize::try_from(distance(least, most) / 64 + 2).ok()?;
        let most_words = values.saturating_add(members.len()).saturating_mul(size_of::<T>()) / (2 * size_of::<u64>());
        (words <= most_words).then_some(Self { least, words })
    }

    /// `room` has [`Self::words`] words.
    pub(crate) fn table<'r, T: Ordered>(self, room: &'r mut [MaybeUninit<u64>], members: &[T]) -> &'r [u64] {
        let table = write_into(room, |room| room.fill(0));
        for &member in members.iter().filter(|&&member| !T::unordered(member)) {
            let bit = distance(self.least, key(member));
            table[(bit / 64) as usize] |= 1 << (bit % 64);
        }
        table
    }

    pub(crate) fn isin<'a, T: Ordered>(self, out: Blank<'a, bool>, values: &[T], table: &[u64]) -> Written<'a> {
        let last = table.len() as u64 - 1;
        out.map(values, |&x| {
            let bit = distance(self.least, key(x));
            table[(bit / 64).min(last) as usize] >> (bit % 64) & 1 == 1
        })
    }
}

/// For a key below the least it wraps, to more than that of any key above.
#[inline(always)]
fn distance<K: Integer>(least: K, key: K) -> u64 {
    cast::<K, u64>(key).wrapping_sub(cast(least))
}
