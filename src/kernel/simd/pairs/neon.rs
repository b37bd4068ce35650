//! NEON multiplies and widens one half at a time, so once they are transposed, the eight lanes' low halves have a
//! register, and so do their high ones. Before that, each register is a line.

use core::arch::aarch64::*;
use core::mem::transmute;

use super::{Floats, Lines, Pair, Pairs};
use crate::element::binary16;
use crate::kernel::simd::{Baseline, shuffle::Shuffle, vector::Vectors};

impl Pairs for Baseline {
    type Isa = Self;
    type Words = [int16x8_t; 2];
    type Sums = [int32x4_t; 2];

    #[inline(always)]
    fn isa(self) -> Self {
        self
    }

    #[inline(always)]
    fn zeros(self) -> Self::Words {
        // SAFETY: the target has NEON.
        unsafe { [vdupq_n_s16(0); 2] }
    }

    #[inline(always)]
    fn read_words(self, lines: &Lines<'_>, offset: usize) -> [Self::Words; 4] {
        let line = lines.at::<16>(offset);
        let lines = [line(0), line(1), line(2), line(3), line(4), line(5), line(6), line(7)];
        // SAFETY: any 16 bytes are a register.
        unsafe { transmute::<[[u8; 16]; 8], [Self::Words; 4]>(lines) }
    }

    #[inline(always)]
    fn transposed(self, words: [Self::Words; 4]) -> [Self::Words; 4] {
        // SAFETY: a register is any 16 bytes.
        unsafe {
            let lines = transmute::<[Self::Words; 4], [[u8; 16]; 8]>(words);
            transmute::<[[u8; 16]; 8], [Self::Words; 4]>(self.transpose_lanes::<2, 8>(lines))
        }
    }

    #[inline(always)]
    fn read_scales(self, lines: &Lines<'_>, offset: usize) -> Floats<Self> {
        let (line, mut scales) = (lines.at(offset), [0.0; 8]);
        for lane in 0..8 {
            scales[lane] = binary16::widened(u16::from_le_bytes(line(lane)));
        }
        self.read_short(&scales)
    }

    #[inline(always)]
    fn bytes(self, [low, high]: Self::Words) -> [Self::Words; 2] {
        // SAFETY: the target has NEON.
        unsafe {
            let (even, odd) = (|halves| vshrq_n_s16::<8>(vshlq_n_s16::<8>(halves)), |halves| vshrq_n_s16::<8>(halves));
            [[even(low), even(high)], [odd(low), odd(high)]]
        }
    }

    #[inline(always)]
    fn nibbles(self, [low, high]: Self::Words) -> [Self::Words; 4] {
        // SAFETY: as above.
        let nibble = |halves, at: i16| unsafe { vandq_s16(vshlq_s16(halves, vdupq_n_s16(-4 * at)), vdupq_n_s16(15)) };
        let both = |at| [nibble(low, at), nibble(high, at)];
        [both(0), both(1), both(2), both(3)]
    }

    #[inline(always)]
    fn sums(self, start: i32) -> Self::Sums {
        // SAFETY: as above.
        unsafe { [vdupq_n_s32(start); 2] }
    }

    #[inline(always)]
    fn add_products(self, [front, back]: Self::Sums, [low, high]: Self::Words, pair: &Pair) -> Self::Sums {
        // SAFETY: as above, and a pair is four plain bytes.
        unsafe {
            let pair = vreinterpret_s16_s32(vdup_n_s32(transmute::<Pair, i32>(*pair)));
            [
                vmlal_lane_s16::<1>(vmlal_lane_s16::<0>(front, vget_low_s16(low), pair), vget_low_s16(high), pair),
                vmlal_high_lane_s16::<1>(vmlal_high_lane_s16::<0>(back, low, pair), high, pair),
            ]
        }
    }

    #[inline(always)]
    fn add_line_products(self, sums: Self::Sums, words: Self::Words, pairs: &[Pair; 4]) -> Self::Sums {
        // SAFETY: as above.
        unsafe {
            let pairs = transmute::<[Pair; 4], int16x8_t>(*pairs);
            let add =
                |sums, line| vmlal_high_s16(vmlal_s16(sums, vget_low_s16(line), vget_low_s16(pairs)), line, pairs);
            [add(sums[0], words[0]), add(sums[1], words[1])]
        }
    }

    #[inline(always)]
    fn folded(self, [a, b, c, d]: [Self::Sums; 4], start: i32) -> Self::Sums {
        // SAFETY: the target has NEON.
        let fold = |[a, b]: Self::Sums, [c, d]: Self::Sums| unsafe {
            vaddq_s32(vpaddq_s32(vpaddq_s32(a, b), vpaddq_s32(c, d)), vdupq_n_s32(start))
        };
        [fold(a, b), fold(c, d)]
    }

    #[inline(always)]
    fn to_floats(self, [front, back]: Self::Sums) -> Floats<Self> {
        // SAFETY: the target has NEON.
        unsafe { [vcvtq_f32_s32(front), vcvtq_f32_s32(back)] }
    }
}
