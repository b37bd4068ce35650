//! Words that hold the leading bits of a key above its position, so that a sort of words is a stable sort of positions.

use core::hint::select_unpredictable;
use core::marker::PhantomData;

use super::keys::sort_first;
use crate::element::{Integer, cast};
use crate::kernel::simd::vectorized;
use crate::storage::{Blank, Written};

/// Shorter lanes are packed in less time than it takes to choose an instruction set.
const SHORTEST_VECTOR_LOOP: usize = 16;

/// How keys go into words of the type `W`.
#[derive(Clone, Copy)]
pub(super) struct Packing<W> {
    least: i64,
    /// The leading bits that are zero in every key, once the least is taken off.
    spare: u32,
    /// The bits that hold the position.
    positions: u64,
    word: PhantomData<W>,
}

impl<W: Integer> Packing<W> {
    /// The bits that a word has fewer than 64.
    const LACKING: u32 = u64::BITS - 8 * size_of::<W>() as u32;

    /// For keys at positions below `len`. They are read only if their type is too wide to fit whole.
    #[inline(always)]
    pub(super) fn new<K: Integer>(len: usize, keys: impl Iterator<Item = K>) -> Self {
        let positions = u64::MAX >> ((len as u64).saturating_sub(1) | 1).leading_zeros();
        let between = |least: K, most: K| {
            let (least, most) = (cast::<K, i64>(least), cast::<K, i64>(most));
            Self { least, spare: (most.wrapping_sub(least) | 1).leading_zeros(), positions, word: PhantomData }
        };
        let (mut least, mut most) = (K::max_value(), K::min_value());
        if between(most, least).is_exact() {
            return between(most, least);
        }
        for key in keys {
            (least, most) = (least.min(key), most.max(key));
        }
        between(least, most)
    }

    /// Writes a word for each element.
    #[inline(always)]
    pub(super) fn of_lane<'a, T: Copy, K: Integer>(
        out: Blank<'a, W>,
        lane: &[T],
        key: impl Fn(T) -> K,
    ) -> (Self, &'a mut [W], Written<'a>) {
        macro_rules! packed {
            () => {{
                let packing = Self::new(lane.len(), lane.iter().map(|&x| key(x)));
                let (words, written) = out.lend(
                    #[inline(always)]
                    |out| out.map(lane.iter().enumerate(), |(at, &x)| packing.word(key(x), at)),
                );
                (packing, words, written)
            }};
        }
        if lane.len() < SHORTEST_VECTOR_LOOP { packed!() } else { vectorized!(_ => packed!()) }
    }

    /// Whether the words hold the whole keys.
    #[inline(always)]
    pub(super) fn is_exact(self) -> bool {
        self.spare >= Self::LACKING + self.positions.trailing_ones()
    }

    #[inline(always)]
    pub(super) fn word<K: Integer>(self, key: K, at: usize) -> W {
        let leading = (cast::<K, i64>(key).wrapping_sub(self.least) as u64) << self.spare >> Self::LACKING;
        cast::<u64, W>(leading & !self.positions | at as u64) ^ W::min_value()
    }

    /// Whether two words hold the same bits of their keys.
    #[inline(always)]
    pub(super) fn tie(self, a: W, b: W) -> bool {
        (a ^ b) & !cast::<u64, W>(self.positions) == W::zero()
    }

    #[inline(always)]
    fn position(self, word: W) -> W {
        (word ^ W::min_value()) & cast(self.positions)
    }

    /// Turns sorted words into positions, in the order of the whole keys.
    #[inline]
    pub(super) fn unpack<K: Integer>(self, words: &mut [W], key: &impl Fn(usize) -> K) {
        self.break_ties(words, key);
        words.iter_mut().for_each(|word| *word = self.position(*word));
    }

    /// Packs the keys that tie again. They lie so close together that more of their bits then fit.
    fn break_ties<K: Integer>(self, mut words: &mut [W], key: &impl Fn(usize) -> K) {
        if self.is_exact() {
            return;
        }
        let key_of = |word: W| key(cast(self.position(word)));
        while let Some(start) = words.windows(2).position(|pair| self.tie(pair[0], pair[1])) {
            let len = 2 + words[start + 2..].iter().take_while(|&&word| self.tie(word, words[start])).count();
            let run;
            (run, words) = words[start..].split_at_mut(len);
            if let [a, b] = run {
                let in_order = (key_of(*a), *a) < (key_of(*b), *b);
                (*a, *b) = select_unpredictable(in_order, (*a, *b), (*b, *a));
            } else if !run.is_sorted_by_key(|&word| (key_of(word), word)) {
                let closer = Self::new(self.positions as usize + 1, run.iter().map(|&word| key_of(word)));
                run.iter_mut().for_each(|word| *word = closer.word(key_of(*word), cast(self.position(*word))));
                sort_first(run, len);
                closer.break_ties(run, key);
            }
        }
    }
}
