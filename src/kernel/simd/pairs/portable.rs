//! Arrays, which the compiler vectorises as far as it can. It does not find SSE2's multiplication of pairs by itself.

use super::{Floats, Lines, Pair, Pairs};
use crate::element::binary16;
use crate::kernel::simd::{Baseline, shuffle::Shuffle, vector::Vectors};

const LANES: usize = 4;
const _: () = assert!(LANES == <Baseline as Vectors<f32>>::LANES);

/// Changes each little-endian half.
#[inline]
fn each_half(mut words: [u8; 16], change: impl Fn(i16) -> i16) -> [u8; 16] {
    for half in words.as_chunks_mut().0 {
        *half = change(i16::from_le_bytes(*half)).to_le_bytes();
    }
    words
}

impl Pairs for Baseline {
    type Isa = Self;
    type Words = [u8; 16];
    type Sums = [i32; LANES];

    #[inline(always)]
    fn isa(self) -> Self {
        self
    }

    #[inline(always)]
    fn zeros(self) -> Self::Words {
        [0; 16]
    }

    #[inline(always)]
    fn read_words(self, lines: &Lines<'_>, offset: usize) -> [Self::Words; 4] {
        let line = lines.at(offset);
        [line(0), line(1), line(2), line(3)]
    }

    #[inline(always)]
    fn transposed(self, words: [Self::Words; 4]) -> [Self::Words; 4] {
        self.transpose_lanes::<4, 4>(words)
    }

    #[inline(always)]
    fn read_scales(self, lines: &Lines<'_>, offset: usize) -> Floats<Self> {
        let (line, mut scales) = (lines.at(offset), [0.0; LANES]);
        for lane in 0..LANES {
            scales[lane] = binary16::widened(u16::from_le_bytes(line(lane)));
        }
        self.read_short(&scales)
    }

    #[inline(always)]
    fn bytes(self, words: Self::Words) -> [Self::Words; 2] {
        [each_half(words, |half| half << 8 >> 8), each_half(words, |half| half >> 8)]
    }

    #[inline(always)]
    fn nibbles(self, words: Self::Words) -> [Self::Words; 4] {
        let nibble = |at: u32| each_half(words, |half| half >> (4 * at) & 15);
        [nibble(0), nibble(1), nibble(2), nibble(3)]
    }

    #[inline(always)]
    fn sums(self, start: i32) -> Self::Sums {
        [start; LANES]
    }

    #[inline(always)]
    fn add_products(self, sums: Self::Sums, words: Self::Words, &pair: &Pair) -> Self::Sums {
        self.add_line_products(sums, words, &[pair; 4])
    }

    #[inline(always)]
    #[allow(unreachable_code, unused_mut, clippy::missing_transmute_annotations)]
    fn add_line_products(self, mut sums: Self::Sums, words: Self::Words, pairs: &[Pair; 4]) -> Self::Sums {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        // SAFETY: the target has SSE2, and all four are 16 plain bytes.
        unsafe {
            use core::{arch::x86_64::*, mem::transmute};
            return transmute(_mm_add_epi32(transmute(sums), _mm_madd_epi16(transmute(words), transmute(*pairs))));
        }
        let half = |at: usize| i32::from(i16::from_le_bytes([words[2 * at], words[2 * at + 1]]));
        for lane in 0..LANES {
            let Pair([first, second]) = pairs[lane];
            sums[lane] += half(2 * lane) * i32::from(first) + half(2 * lane + 1) * i32::from(second);
        }
        sums
    }

    #[inline(always)]
    fn folded(self, lines: [Self::Sums; 4], start: i32) -> Self::Sums {
        let total = |[a, b, c, d]: Self::Sums| start + a + b + c + d;
        [total(lines[0]), total(lines[1]), total(lines[2]), total(lines[3])]
    }

    #[inline(always)]
    fn to_floats(self, [a, b, c, d]: Self::Sums) -> Floats<Self> {
        self.read_short(&[a as f32, b as f32, c as f32, d as f32])
    }
}
