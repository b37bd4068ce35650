//! Quicksort, over two steps that each instruction set does in its own way. It also selects, by leaving parts out.

use core::ops::Range;

use crate::element::Integer;

/// Up to this length a scalar network is faster than one vector, whose stages wait for each other.
const TINY: usize = 8;
/// The most keys that a pivot is the median of.
const MOST_SAMPLES: usize = 64;

/// Whoever makes a value vouches that the processor can run its functions.
#[derive(Clone, Copy)]
pub(super) struct Steps<K> {
    /// At least [`MOST_SAMPLES`].
    pub(super) short_len: usize,
    /// Sorts up to `short_len` keys.
    pub(super) sort_short: unsafe fn(&mut [K]),
    /// Of more keys, moves those below the pivot to the front, and counts them.
    pub(super) partition: unsafe fn(&mut [K], K) -> usize,
}

impl<K: Integer> Steps<K> {
    #[inline]
    fn of_vectors() -> Option<Self> {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        return super::x86::steps();
        #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
        None
    }

    fn of_scalars() -> Self {
        fn partition<K: Integer>(keys: &mut [K], pivot: K) -> usize {
            let mut below = 0;
            for at in 0..keys.len() {
                let is_below = keys[at] < pivot;
                keys.swap(below, at);
                below += usize::from(is_below);
            }
            below
        }
        Self { short_len: MOST_SAMPLES, sort_short: <[K]>::sort_unstable, partition }
    }

    fn sort_short(&self, keys: &mut [K]) {
        // SAFETY: the processor can run it.
        unsafe { (self.sort_short)(keys) }
    }

    fn partition(&self, keys: &mut [K], pivot: K) -> usize {
        // SAFETY: the processor can run it.
        unsafe { (self.partition)(keys, pivot) }
    }

    /// The median of one key from each of several stretches, at uneven places so that no period of the data misleads it.
    /// It is `None` if all the keys are equal.
    fn pivot(&self, keys: &[K]) -> Option<K> {
        let mut sample = [K::zero(); MOST_SAMPLES];
        let sample = &mut sample[..if keys.len() < 32 * self.short_len { 16 } else { MOST_SAMPLES }];
        let (stretch, mut noise) = (keys.len() >> sample.len().ilog2(), keys.len() as u32);
        for (number, slot) in sample.iter_mut().enumerate() {
            noise = noise.wrapping_add(0x9E37_79B9);
            *slot = keys[number * stretch + ((u64::from(noise) * u64::from(stretch as u32)) >> 32) as usize];
        }
        self.sort_short(sample);
        let (least, median, most) = (sample[0], sample[sample.len() / 2], sample[sample.len() - 1]);
        if least == most && are_all(keys, median) {
            return None;
        }
        // Few keys would be below the least of the sample.
        Some(if least == median && median < most { median + K::one() } else { median })
    }

    /// Gives positions that are in their final order, with no larger key before them and no smaller one after. Neither
    /// side is left with all the keys.
    fn divide(&self, keys: &mut [K]) -> Range<usize> {
        if keys.len() <= self.short_len {
            self.sort_short(keys);
            return 0..keys.len();
        }
        let Some(pivot) = self.pivot(keys) else { return 0..keys.len() };
        match self.partition(keys, pivot) {
            0 if pivot == K::max_value() => 0..keys.len(),
            0 => 0..self.partition(keys, pivot + K::one()),
            below => below..below,
        }
    }

    /// `start` is the position of the first key, and `tries` bounds the depth.
    fn sort(&self, mut keys: &mut [K], mut start: usize, mut tries: u32, wanted: &dyn Fn(Range<usize>) -> bool) {
        while keys.len() > 1 && wanted(start..start + keys.len()) {
            if tries == 0 {
                return keys.sort_unstable();
            }
            let done = self.divide(keys);
            tries -= 1;
            self.sort(&mut keys[..done.start], start, tries, wanted);
            (keys, start) = (&mut keys[done.end..], start + done.end);
        }
    }
}

fn are_all<K: Integer>(keys: &[K], value: K) -> bool {
    keys.chunks(1024)
        .all(|run| run.iter().fold(K::zero(), |differences, &key| differences | (key ^ value)) == K::zero())
}

#[inline(always)]
fn sort_tiny<K: Integer>(keys: &mut [K]) {
    for end in 1..keys.len() {
        let mut carried = keys[end];
        for key in &mut keys[..end] {
            (*key, carried) = (carried.min(*key), carried.max(*key));
        }
        keys[end] = carried;
    }
}

/// Gives at least the first `count` positions the keys that a sort would.
#[inline]
pub(crate) fn sort_first<K: Integer>(keys: &mut [K], count: usize) {
    if keys.len() <= TINY {
        return sort_tiny(keys);
    }
    match Steps::of_vectors() {
        Some(steps) if keys.len() <= steps.short_len => steps.sort_short(keys),
        None if count >= keys.len() => keys.sort_unstable(),
        _ => sort_where(keys, &|part| part.start < count),
    }
}

/// Gives some positions the keys that a sort would. `wanted` says whether a range holds any of them.
pub(crate) fn sort_where<K: Integer>(keys: &mut [K], wanted: &dyn Fn(Range<usize>) -> bool) {
    if keys.len() <= TINY {
        return sort_tiny(keys);
    }
    Steps::of_vectors().unwrap_or_else(Steps::of_scalars).sort(keys, 0, 2 * keys.len().ilog2(), wanted);
}

/// One step of a sort. What remains is to sort the keys before the range, and those after it.
pub(crate) fn divide<K: Integer>(keys: &mut [K]) -> Range<usize> {
    Steps::of_vectors().unwrap_or_else(Steps::of_scalars).divide(keys)
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::element::cast;

    fn check<K: Integer>() {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        let narrower = super::super::x86::narrower_steps();
        #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
        let narrower = None;
        for steps in [Some(Steps::<K>::of_scalars()), narrower, Steps::of_vectors()].into_iter().flatten() {
            for len in (0..20).chain((20..420).step_by(13)).chain([63, 64, 65, 127, 128, 129, 255, 256, 257, 2100]) {
                let noise = |at: usize| ((at + len) as u64).pow(3).wrapping_mul(0x9E37_79B9_7F4A_7C15) as i64;
                let extreme = |at| [K::max_value(), K::min_value(), K::max_value()][noise(at) as usize % 3];
                let any = |at| cast::<i64, K>(noise(at) >> (64 - 8 * size_of::<K>()));
                // Of 64-bit keys, the ends of those that floats have, and their neighbours.
                let infinity = f64::INFINITY.to_bits() as i64 + i64::from(len % 3 == 0);
                let floats =
                    |at| cast::<i64, K>([-infinity, -2, -1, 0, 1, noise(at) / 2, infinity][noise(at) as usize % 7]);
                let kinds: [&dyn Fn(usize) -> K; 3] = [&any, &extreme, &floats];
                for key in kinds {
                    let tries = if len == 257 { 1 } else { 64 };
                    // The keys at the ends are not the sort's to touch.
                    let mut keys: Vec<K> = (0..len + 2).map(key).collect();
                    let mut sorted = keys.clone();
                    sorted[1..=len].sort();
                    steps.sort(&mut keys[1..=len], 0, tries, &|_| true);
                    assert_eq!(keys, sorted, "{len} keys, of which {} are short", steps.short_len);
                }
            }
        }
    }

    #[test]
    fn each_instruction_set_sorts_each_width() {
        check::<i8>();
        check::<i16>();
        check::<i32>();
        check::<i64>();
    }
}
