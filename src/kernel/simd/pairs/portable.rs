//! Arrays, which the compiler vectorises as far as it can.

use core::array::from_fn;

use super::{Floats, Lines, Pair, Pairs};
use crate::element::binary16;
use crate::kernel::simd::{Baseline, vector::Vectors};

const LANES: usize = <Baseline as Vectors<f32>>::LANES;

/// Where a lane's word lies among the four vectors, on the other side of a transposition.
const fn across(vector: usize, lane: usize) -> (usize, usize) {
    (lane % 4, lane / 4 * 4 + vector)
}

impl Pairs for Baseline {
    type Isa = Self;
    type Words = [i16; 2 * LANES];
    type Sums = [i32; LANES];

    #[inline(always)]
    fn isa(self) -> Self {
        self
    }

    #[inline(always)]
    fn zeros(self) -> Self::Words {
        [0; 2 * LANES]
    }

    #[inline]
    fn read_words(self, lines: &Lines<'_>, offset: usize) -> [Self::Words; 4] {
        let lines: [[u8; 16]; LANES] = from_fn(lines.at(offset));
        from_fn(|turn| from_fn(|half| i16::from_le_bytes(lines[half / 8 * 4 + turn].as_chunks().0[half % 8])))
    }

    #[inline]
    fn transposed(self, words: [Self::Words; 4]) -> [Self::Words; 4] {
        from_fn(|vector| {
            from_fn(|half| {
                let (vector, lane) = across(vector, half / 2);
                words[vector][2 * lane + half % 2]
            })
        })
    }

    #[inline]
    fn read_scales(self, lines: &Lines<'_>, offset: usize) -> Floats<Self> {
        let scales: [[u8; 2]; LANES] = from_fn(lines.at(offset));
        self.read_short(&scales.map(|bytes| binary16::widened(u16::from_le_bytes(bytes))))
    }

    #[inline]
    fn bytes(self, words: Self::Words) -> [Self::Words; 2] {
        [words.map(|half| half << 8 >> 8), words.map(|half| half >> 8)]
    }

    #[inline]
    fn nibbles(self, words: Self::Words) -> [Self::Words; 4] {
        from_fn(|nibble| words.map(|half| half >> (4 * nibble) & 15))
    }

    #[inline(always)]
    fn sums(self, start: i32) -> Self::Sums {
        [start; LANES]
    }

    #[inline]
    fn add_products(self, sums: Self::Sums, words: Self::Words, &pair: &Pair) -> Self::Sums {
        self.add_line_products(sums, words, &[pair; 4])
    }

    #[inline]
    fn add_line_products(self, mut sums: Self::Sums, words: Self::Words, pairs: &[Pair; 4]) -> Self::Sums {
        for lane in 0..LANES {
            let Pair([first, second]) = pairs[lane % 4];
            sums[lane] += words[2 * lane] as i32 * first as i32 + words[2 * lane + 1] as i32 * second as i32;
        }
        sums
    }

    #[inline]
    fn folded(self, sums: [Self::Sums; 4], start: i32) -> Self::Sums {
        from_fn(|lane| {
            (0..4).map(|word| across(word, lane)).fold(start, |sum, (vector, lane)| sum + sums[vector][lane])
        })
    }

    #[inline]
    fn to_floats(self, sums: Self::Sums) -> Floats<Self> {
        self.read_short(&sums.map(|sum| sum as f32))
    }
}
