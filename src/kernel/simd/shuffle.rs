//! What a transposition needs: registers of raw bytes that can be interleaved, and stores that pass the cache.

#![allow(unsafe_code)]

#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
use core::arch::aarch64::*;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use core::arch::x86_64::*;

/// An instruction set whose registers are made of 16-byte lanes.
pub(crate) trait Shuffle: Copy {
    type Register: Copy;
    const LANES: usize;

    /// Reads lane `i` from `first + i * step`.
    ///
    /// # Safety
    /// Each of those addresses must start 16 readable, initialised bytes.
    unsafe fn load_lanes(self, first: *const u8, step: isize) -> Self::Register;

    /// # Safety
    /// `to` must start `16 * LANES` writable bytes.
    unsafe fn store(self, to: *mut u8, value: Self::Register);

    /// Interleaves the `W`-byte elements of `a` and `b` within each lane: the lower halves, then the upper ones.
    fn zip<const W: usize>(self, a: Self::Register, b: Self::Register) -> [Self::Register; 2];

    /// Transposes the square of `N` by `N` elements that each lane of `lines` holds.
    #[inline(always)]
    fn transpose_lanes<const W: usize, const N: usize>(self, mut lines: [Self::Register; N]) -> [Self::Register; N] {
        for _ in 0..N.ilog2() {
            let before = lines;
            for i in 0..N / 2 {
                [lines[2 * i], lines[2 * i + 1]] = self.zip::<W>(before[i], before[i + N / 2]);
            }
        }
        lines
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
impl Shuffle for super::Avx2 {
    type Register = __m256i;
    const LANES: usize = 2;

    #[inline(always)]
    unsafe fn load_lanes(self, first: *const u8, step: isize) -> __m256i {
        // SAFETY: the token proves AVX2, and the caller vouches for the addresses.
        unsafe { _mm256_loadu2_m128i(first.offset(step).cast(), first.cast()) }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u8, value: __m256i) {
        // SAFETY: as above.
        unsafe { _mm256_storeu_si256(to.cast(), value) }
    }

    #[inline(always)]
    fn zip<const W: usize>(self, a: __m256i, b: __m256i) -> [__m256i; 2] {
        // SAFETY: the token proves AVX2.
        unsafe {
            match W {
                1 => [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)],
                2 => [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)],
                4 => [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)],
                8 => [_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)],
                _ => [a, b],
            }
        }
    }
}

impl Shuffle for super::Baseline {
    type Register = [u8; 16];
    const LANES: usize = 1;

    #[inline(always)]
    unsafe fn load_lanes(self, first: *const u8, _: isize) -> [u8; 16] {
        // SAFETY: the caller vouches for the address.
        unsafe { first.cast::<[u8; 16]>().read() }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u8, value: [u8; 16]) {
        // SAFETY: the caller vouches for the address.
        unsafe { to.cast::<[u8; 16]>().write(value) }
    }

    #[inline(always)]
    #[allow(unreachable_code, clippy::missing_transmute_annotations)]
    fn zip<const W: usize>(self, a: [u8; 16], b: [u8; 16]) -> [[u8; 16]; 2] {
        #[allow(unused_macros)]
        macro_rules! halves {
            ($low:ident, $high:ident) => {{
                use core::mem::transmute;
                // SAFETY: the target has these instructions, and any 16 bytes are a register.
                unsafe { transmute([$low(transmute(a), transmute(b)), $high(transmute(a), transmute(b))]) }
            }};
        }
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        return match W {
            1 => halves!(_mm_unpacklo_epi8, _mm_unpackhi_epi8),
            2 => halves!(_mm_unpacklo_epi16, _mm_unpackhi_epi16),
            4 => halves!(_mm_unpacklo_epi32, _mm_unpackhi_epi32),
            8 => halves!(_mm_unpacklo_epi64, _mm_unpackhi_epi64),
            _ => [a, b],
        };
        #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
        return match W {
            1 => halves!(vzip1q_u8, vzip2q_u8),
            2 => halves!(vzip1q_u16, vzip2q_u16),
            4 => halves!(vzip1q_u32, vzip2q_u32),
            8 => halves!(vzip1q_u64, vzip2q_u64),
            _ => [a, b],
        };
        let byte = |at: usize| [a, b][at / W % 2][at / W / 2 * W + at % W];
        [core::array::from_fn(byte), core::array::from_fn(|at| byte(16 + at))]
    }
}

/// Copies 64 bytes straight to memory.
///
/// # Safety
/// `from` must start 64 initialised bytes, and `to` a writable cache line. Nothing may use that line until this thread has
/// called [`finish_streaming`].
#[inline(always)]
pub(crate) unsafe fn stream_line(to: *mut u8, from: *const u8) {
    // SAFETY: the target has SSE2, and the caller vouches for the rest.
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    unsafe {
        (0..4).for_each(|part| _mm_stream_si128(to.add(16 * part).cast(), _mm_loadu_si128(from.add(16 * part).cast())));
    }
    // SAFETY: the caller vouches for both sides.
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    unsafe {
        to.copy_from_nonoverlapping(from, 64);
    }
}

#[inline(always)]
pub(crate) fn finish_streaming() {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: the target has SSE2.
    unsafe {
        _mm_sfence();
    }
}
