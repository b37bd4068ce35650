//! AVX2, and AVX-512 with VNNI, which multiplies and adds in one instruction. They give the same bits.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::{Floats, Lines, Pair, Pairs};
use crate::kernel::simd::{Avx2, Avx512, shuffle::Shuffle, vector::Vectors};

impl Pair {
    #[inline(always)]
    fn bits(&self) -> i32 {
        // SAFETY: a pair is four plain bytes.
        unsafe { transmute::<Self, i32>(*self) }
    }
}

#[inline(always)]
fn four_pairs(pairs: &[Pair; 4]) -> __m128i {
    // SAFETY: they are 16 plain bytes.
    unsafe { transmute::<[Pair; 4], __m128i>(*pairs) }
}

/// The `f16` at `offset` of eight lines, from the `first`.
#[inline(always)]
fn eight_halves(lines: &Lines<'_>, offset: usize, first: usize) -> __m128i {
    let line = lines.at(offset);
    macro_rules! halves {
        ($($lane:literal)+) => { _mm_setr_epi16($(i16::from_le_bytes(line(first + $lane))),+) };
    }
    // SAFETY: the target has SSE2.
    unsafe { halves!(0 1 2 3 4 5 6 7) }
}

/// The 16 bytes from `offset` of a line, and of the fourth after it.
#[inline(always)]
fn two_lines(_: Avx2, lines: &Lines<'_>, offset: usize, first: usize) -> __m256i {
    let line = lines.at::<16>(offset);
    // SAFETY: the token proves AVX2, and any 16 bytes are a register.
    unsafe {
        let [low, high] = transmute::<[[u8; 16]; 2], [__m128i; 2]>([line(first), line(first + 4)]);
        _mm256_setr_m128i(low, high)
    }
}

impl Pairs for Avx2 {
    type Isa = Self;
    type Words = __m256i;
    type Sums = __m256i;
    const STRIP_ROWS: usize = 6;

    #[inline(always)]
    fn isa(self) -> Self {
        self
    }

    #[inline(always)]
    fn zeros(self) -> Self::Words {
        self.sums(0)
    }

    #[inline(always)]
    fn read_words(self, lines: &Lines<'_>, offset: usize) -> [__m256i; 4] {
        let mut rows = [self.zeros(); 4];
        for row in 0..4 {
            rows[row] = two_lines(self, lines, offset, row);
        }
        rows
    }

    #[inline(always)]
    fn transposed(self, words: [__m256i; 4]) -> [__m256i; 4] {
        self.transpose_lanes::<4, 4>(words)
    }

    #[inline(always)]
    fn read_scales(self, lines: &Lines<'_>, offset: usize) -> __m256 {
        // SAFETY: `self` proves the instruction set.
        unsafe { _mm256_cvtph_ps(eight_halves(lines, offset, 0)) }
    }

    #[inline(always)]
    fn bytes(self, words: __m256i) -> [__m256i; 2] {
        // SAFETY: as above.
        unsafe { [_mm256_maddubs_epi16(_mm256_set1_epi16(1), words), _mm256_srai_epi16::<8>(words)] }
    }

    #[inline(always)]
    fn nibbles(self, words: __m256i) -> [__m256i; 4] {
        // SAFETY: as above.
        unsafe {
            let mask = _mm256_set1_epi16(15);
            [
                _mm256_and_si256(words, mask),
                _mm256_and_si256(_mm256_srli_epi16::<4>(words), mask),
                _mm256_and_si256(_mm256_srli_epi16::<8>(words), mask),
                _mm256_srli_epi16::<12>(words),
            ]
        }
    }

    #[inline(always)]
    fn sums(self, start: i32) -> __m256i {
        // SAFETY: as above.
        unsafe { _mm256_set1_epi32(start) }
    }

    #[inline(always)]
    fn add_products(self, sums: __m256i, words: __m256i, pair: &Pair) -> __m256i {
        // SAFETY: as above.
        unsafe {
            let sums = _mm256_add_epi32(sums, _mm256_madd_epi16(words, _mm256_set1_epi32(pair.bits())));
            Vectors::<f32>::in_register(self, _mm256_castsi256_ps(sums));
            sums
        }
    }

    #[inline(always)]
    fn add_line_products(self, sums: __m256i, words: __m256i, pairs: &[Pair; 4]) -> __m256i {
        // SAFETY: as above.
        unsafe { _mm256_add_epi32(sums, _mm256_madd_epi16(words, _mm256_broadcastsi128_si256(four_pairs(pairs)))) }
    }

    #[inline(always)]
    fn folded(self, [a, b, c, d]: [__m256i; 4], start: i32) -> __m256i {
        // SAFETY: as above.
        unsafe {
            let ab = _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
            let cd = _mm256_add_epi32(_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
            let all = _mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd));
            _mm256_add_epi32(all, self.sums(start))
        }
    }

    #[inline(always)]
    fn to_floats(self, sums: __m256i) -> __m256 {
        // SAFETY: as above.
        unsafe { _mm256_cvtepi32_ps(sums) }
    }
}

/// Holding a value proves that the processor has AVX-512 and its VNNI.
#[derive(Clone, Copy)]
pub(crate) struct Vnni(Avx512);

impl Vnni {
    #[inline]
    pub(crate) fn new(isa: Avx512) -> Option<Self> {
        #[cfg(feature = "std")]
        let is_present = std::arch::is_x86_feature_detected!("avx512vnni");
        #[cfg(not(feature = "std"))]
        let is_present = cfg!(target_feature = "avx512vnni");
        is_present.then_some(Self(isa))
    }
}

/// Given the intrinsic, the compiler would split this into a multiplication and an addition, at half the speed.
#[inline]
#[target_feature(enable = "avx512f,avx512vnni")]
fn fused_products(mut sums: __m512i, a: __m512i, b: __m512i) -> __m512i {
    // SAFETY: the instruction is enabled, and touches only these registers.
    unsafe {
        core::arch::asm!(
            "vpdpwssd {}, {}, {}",
            inout(zmm_reg) sums,
            in(zmm_reg) a,
            in(zmm_reg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

impl Pairs for Vnni {
    type Isa = Avx512;
    type Words = __m512i;
    type Sums = __m512i;
    const STRIP_ROWS: usize = 8;

    #[inline(always)]
    fn isa(self) -> Avx512 {
        self.0
    }

    #[inline(always)]
    fn enter_pairs<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")]
        fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` proves these features.
        unsafe { enabled(kernel) }
    }

    #[inline(always)]
    fn zeros(self) -> Self::Words {
        self.sums(0)
    }

    #[inline(always)]
    fn read_words(self, lines: &Lines<'_>, offset: usize) -> [__m512i; 4] {
        let (narrow, mut rows) = (self.0.into(), [self.zeros(); 4]);
        // SAFETY: `self` proves the instruction set.
        unsafe {
            for row in 0..4 {
                let front = _mm512_castsi256_si512(two_lines(narrow, lines, offset, row));
                rows[row] = _mm512_inserti64x4::<1>(front, two_lines(narrow, lines, offset, row + 8));
            }
        }
        rows
    }

    #[inline(always)]
    fn transposed(self, [a, b, c, d]: [__m512i; 4]) -> [__m512i; 4] {
        // SAFETY: as above.
        unsafe {
            let (ab_low, ab_high) = (_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
            let (cd_low, cd_high) = (_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
            [
                _mm512_unpacklo_epi64(ab_low, cd_low),
                _mm512_unpackhi_epi64(ab_low, cd_low),
                _mm512_unpacklo_epi64(ab_high, cd_high),
                _mm512_unpackhi_epi64(ab_high, cd_high),
            ]
        }
    }

    #[inline(always)]
    fn read_scales(self, lines: &Lines<'_>, offset: usize) -> Floats<Self> {
        // SAFETY: as above.
        unsafe { _mm512_cvtph_ps(_mm256_setr_m128i(eight_halves(lines, offset, 0), eight_halves(lines, offset, 8))) }
    }

    #[inline(always)]
    fn bytes(self, words: __m512i) -> [__m512i; 2] {
        // SAFETY: as above.
        unsafe { [_mm512_maddubs_epi16(_mm512_set1_epi16(1), words), _mm512_srai_epi16::<8>(words)] }
    }

    #[inline(always)]
    fn nibbles(self, words: __m512i) -> [__m512i; 4] {
        // SAFETY: as above.
        unsafe {
            let mask = _mm512_set1_epi16(15);
            [
                _mm512_and_si512(words, mask),
                _mm512_and_si512(_mm512_srli_epi16::<4>(words), mask),
                _mm512_and_si512(_mm512_srli_epi16::<8>(words), mask),
                _mm512_srli_epi16::<12>(words),
            ]
        }
    }

    #[inline(always)]
    fn sums(self, start: i32) -> __m512i {
        // SAFETY: as above.
        unsafe { _mm512_set1_epi32(start) }
    }

    #[inline(always)]
    fn add_products(self, sums: __m512i, words: __m512i, pair: &Pair) -> __m512i {
        // SAFETY: as above.
        unsafe {
            let sums = fused_products(sums, words, _mm512_set1_epi32(pair.bits()));
            Vectors::<f32>::in_register(self.0, _mm512_castsi512_ps(sums));
            sums
        }
    }

    #[inline(always)]
    fn add_line_products(self, sums: __m512i, words: __m512i, pairs: &[Pair; 4]) -> __m512i {
        // SAFETY: as above.
        unsafe { fused_products(sums, words, _mm512_broadcast_i32x4(four_pairs(pairs))) }
    }

    #[inline(always)]
    fn folded(self, [a, b, c, d]: [__m512i; 4], start: i32) -> __m512i {
        // SAFETY: as above.
        unsafe {
            let ab = _mm512_add_epi32(_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
            let cd = _mm512_add_epi32(_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
            let all = _mm512_add_epi32(_mm512_unpacklo_epi64(ab, cd), _mm512_unpackhi_epi64(ab, cd));
            _mm512_add_epi32(all, self.sums(start))
        }
    }

    #[inline(always)]
    fn to_floats(self, sums: __m512i) -> Floats<Self> {
        // SAFETY: as above.
        unsafe { _mm512_cvtepi32_ps(sums) }
    }
}
