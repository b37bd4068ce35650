//! Explicit vectors, for the kernels that must keep many accumulators in registers.

#![allow(unsafe_code)]

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
use core::arch::aarch64::*;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use core::arch::x86_64::*;

use super::Baseline;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use super::{Avx2, Avx512};
use crate::element::{Number, cast};
use crate::storage::{Blank, Written};

/// An instruction set's vectors of `T`.
///
/// # Safety
/// A vector must be `LANES` elements and nothing else.
pub(crate) unsafe trait Vectors<T: Number>: Copy {
    type Vector: Copy;
    const LANES: usize;
    /// How many vectors the registers hold.
    const REGISTERS: usize = 16;
    /// Whether [`Self::load_first`] is about as fast as a whole load.
    const HAS_MASKS: bool = false;

    /// Runs `kernel` as a function of its own, compiled for this instruction set.
    fn outlined<R>(self, kernel: impl FnOnce() -> R) -> R;
    fn splat(self, value: T) -> Self::Vector;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `a * b + c`, rounded once where the processor can.
    fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector;

    /// The same value, which must be in a register before any later load. Without this the compiler hoists the loads
    /// of an unrolled loop above its arithmetic, runs out of registers, and halves the speed.
    #[inline(always)]
    fn in_register(self, value: Self::Vector) -> Self::Vector {
        value
    }

    /// # Safety
    /// `from` must start `LANES` readable elements.
    #[inline(always)]
    unsafe fn load(self, from: *const T) -> Self::Vector {
        // SAFETY: a vector is `LANES` elements.
        unsafe { from.cast::<Self::Vector>().read_unaligned() }
    }

    /// # Safety
    /// `to` must start `LANES` writable elements.
    #[inline(always)]
    unsafe fn store(self, to: *mut T, value: Self::Vector) {
        // SAFETY: a vector is `LANES` elements.
        unsafe { to.cast::<Self::Vector>().write_unaligned(value) }
    }

    /// Fills the first `count` lanes, and zeroes the rest.
    ///
    /// # Safety
    /// `from` must start `count` readable elements, and `count` be at most `LANES`.
    #[inline(always)]
    unsafe fn load_first(self, from: *const T, count: usize) -> Self::Vector {
        let mut value = self.splat(T::zero());
        for lane in (0..Self::LANES).filter(|&lane| lane < count) {
            // SAFETY: the lane is in the vector, and the caller vouches for the element.
            unsafe { (&raw mut value).cast::<T>().add(lane).write(from.add(lane).read()) }
        }
        value
    }

    /// # Safety
    /// `to` must start `count` writable elements, and `count` be at most `LANES`.
    #[inline(always)]
    unsafe fn store_first(self, to: *mut T, count: usize, value: Self::Vector) {
        for lane in (0..Self::LANES).filter(|&lane| lane < count) {
            // SAFETY: the lane is in the vector, and the caller vouches for the element.
            unsafe { to.add(lane).write((&raw const value).cast::<T>().add(lane).read()) }
        }
    }

    /// As [`Self::load_first`], of at least one 16-bit float.
    #[inline(always)]
    unsafe fn widen_first<S: Number>(self, from: *const S, count: usize) -> Self::Vector {
        let mut value = self.splat(T::zero());
        for lane in 0..Self::LANES {
            if lane < count {
                // SAFETY: the lane is in the vector, and the caller vouches for the element.
                unsafe { (&raw mut value).cast::<T>().add(lane).write(cast(from.add(lane).read())) }
            }
        }
        value
    }

    /// A whole vector, or a `short` one as [`Self::load_first`] gives it.
    ///
    /// # Safety
    /// The elements must be readable, and `S` be `T`, or a 16-bit float where that is `f32`.
    #[inline(always)]
    unsafe fn load_as<S: Number>(self, from: *const S, short: Option<usize>) -> Self::Vector {
        // SAFETY: the caller vouches for the elements.
        unsafe {
            if const { size_of::<S>() != size_of::<T>() } {
                self.widen_first(from, short.unwrap_or(Self::LANES))
            } else if let Some(count) = short {
                self.load_first(from.cast(), count)
            } else {
                self.load(from.cast())
            }
        }
    }

    /// As many of `values` as fit, and then zeros.
    #[inline(always)]
    fn read_short(self, values: &[T]) -> Self::Vector {
        // SAFETY: no more is read than the slice and the vector have.
        unsafe { self.load_first(values.as_ptr(), values.len().min(Self::LANES)) }
    }

    /// Writes the first lanes. Panics if `out` is longer than a vector.
    #[inline(always)]
    fn write_short<'a>(self, out: Blank<'a, T>, value: Self::Vector) -> Written<'a> {
        assert!(out.len() <= Self::LANES);
        // SAFETY: every slot gets its lane.
        unsafe {
            let (slots, written) = out.assume_written();
            self.store_first(slots.as_mut_ptr().cast(), slots.len(), value);
            written
        }
    }

    /// Adds up the lanes of each vector, all in one order.
    #[inline(always)]
    fn totals(self, vectors: [Self::Vector; 4]) -> [T; 4] {
        vectors.map(|vector| {
            // SAFETY: a vector is `LANES` elements.
            let lanes = unsafe { core::slice::from_raw_parts((&raw const vector).cast::<T>(), Self::LANES) };
            lanes.iter().copied().fold(T::zero(), T::plus)
        })
    }
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: the target has SSE, and a prefetch never faults.
    unsafe {
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    let _ = address;
}

/// The same number, which the compiler then keeps in a register rather than derives from another in every loop.
#[inline(always)]
#[allow(unused_mut)]
pub(crate) fn opaque_index(mut index: usize) -> usize {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
    // SAFETY: the assembly is empty.
    unsafe {
        core::arch::asm!("/* {} */", inout(reg) index, options(pure, nomem, nostack, preserves_flags));
    }
    index
}

/// As [`opaque_index`], of a pointer.
#[inline(always)]
pub(crate) fn opaque<T>(pointer: *const T) -> *const T {
    pointer.map_addr(opaque_index)
}

/// Arrays of `L` elements of any type, which the compiler vectorizes for `I` as far as it can.
#[derive(Clone, Copy)]
pub(crate) struct Arrays<I, const L: usize>(pub(crate) I);

macro_rules! arrays {
    ($isa:ty) => {
        // SAFETY: an array is its elements.
        unsafe impl<T: Number, const L: usize> Vectors<T> for Arrays<$isa, L> {
            type Vector = [T; L];
            const LANES: usize = L;

            #[inline(always)]
            fn outlined<R>(self, kernel: impl FnOnce() -> R) -> R {
                self.0.enter(kernel)
            }

            #[inline(always)]
            fn splat(self, value: T) -> [T; L] {
                [value; L]
            }

            #[inline(always)]
            fn add(self, mut a: [T; L], b: [T; L]) -> [T; L] {
                for lane in 0..L {
                    a[lane] = T::plus(a[lane], b[lane]);
                }
                a
            }

            #[inline(always)]
            fn mul_add(self, a: [T; L], b: [T; L], mut c: [T; L]) -> [T; L] {
                for lane in 0..L {
                    c[lane] = T::plus(c[lane], T::times(a[lane], b[lane]));
                }
                c
            }
        }
    };
}
arrays!(Baseline);
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
arrays!(Avx2);

/// One row of the table below. Every body may assume the instruction set.
macro_rules! vectors {
    (
        $isa:ty, $elem:ty, $vector:ty, splat($x:ident) $splat:expr, add($a:ident, $b:ident) $add:expr,
        mul_add($c:ident) $mul_add:expr $(, in_register ($feature:literal, $class:ident, $v:ident: $($part:expr),+))?
        $(, first($at:ident, $count:ident) $load:expr, $store:expr, totals($four:ident) $totals:expr)?
        $(; $($item:item)+)?
    ) => {
        // SAFETY: each row names a register, or an array, of its element type.
        #[allow(unused_unsafe)]
        unsafe impl Vectors<$elem> for $isa {
            type Vector = $vector;
            const LANES: usize = size_of::<$vector>() / size_of::<$elem>();
            $($($item)+)?

            #[inline(always)]
            fn outlined<R>(self, kernel: impl FnOnce() -> R) -> R {
                self.enter(kernel)
            }

            #[inline(always)]
            fn splat(self, $x: $elem) -> $vector {
                // SAFETY: `self` proves the instruction set.
                unsafe { $splat }
            }

            #[inline(always)]
            fn add(self, $a: $vector, $b: $vector) -> $vector {
                // SAFETY: as above.
                unsafe { $add }
            }

            #[inline(always)]
            fn mul_add(self, $a: $vector, $b: $vector, $c: $vector) -> $vector {
                // SAFETY: as above.
                unsafe { $mul_add }
            }

            $(
                #[cfg(not(miri))]
                #[inline(always)]
                fn in_register(self, value: $vector) -> $vector {
                    #[inline]
                    #[target_feature(enable = $feature)]
                    #[allow(asm_sub_register)]
                    fn require($v: $vector) {
                        // SAFETY: the assembly is empty.
                        $(unsafe { core::arch::asm!("/* {} */", in($class) $part, options(nostack, preserves_flags)) };)+
                    }
                    // SAFETY: `self` proves the instruction set.
                    unsafe { require(value) };
                    value
                }
            )?

            $(
                const HAS_MASKS: bool = true;

                #[inline(always)]
                unsafe fn load_first(self, $at: *const $elem, $count: usize) -> $vector {
                    // SAFETY: as above, and lanes outside the mask are not touched.
                    unsafe { $load }
                }

                #[inline(always)]
                unsafe fn store_first(self, $at: *mut $elem, $count: usize, $x: $vector) {
                    // SAFETY: as above.
                    unsafe { $store }
                }

                #[inline(always)]
                fn totals(self, $four: [$vector; 4]) -> [$elem; 4] {
                    // SAFETY: `self` proves the instruction set.
                    unsafe { $totals }
                }
            )?
        }
    };
}

/// AVX2's fused arithmetic, on vectors of 16 bytes.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[derive(Clone, Copy)]
pub(crate) struct HalfAvx2(pub(crate) Avx2);

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86 {
    use core::mem::transmute;

    use super::*;
    use crate::element::DType;

    /// A mask of the first `words` 32-bit lanes, of at most eight.
    #[inline(always)]
    unsafe fn mask(words: usize) -> __m256i {
        const EDGE: &[i32; 16] = &[-1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0];
        // SAFETY: eight words from there lie inside the table.
        unsafe { EDGE.as_ptr().add(8 - words).cast::<__m256i>().read_unaligned() }
    }

    /// Stores the first `words` lanes in pieces, since a masked store takes AMD processors many cycles.
    #[inline(always)]
    unsafe fn store_words(mut to: *mut f32, words: usize, value: __m256) {
        // SAFETY: the caller vouches for AVX2 and for `words` elements, and the pieces add up to that.
        unsafe {
            if words == 8 {
                return _mm256_storeu_ps(to, value);
            }
            let mut rest = _mm256_castps256_ps128(value);
            if words & 4 != 0 {
                _mm_storeu_ps(to, rest);
                (to, rest) = (to.add(4), _mm256_extractf128_ps::<1>(value));
            }
            if words & 2 != 0 {
                to.cast::<f64>().write_unaligned(_mm_cvtsd_f64(_mm_castps_pd(rest)));
                (to, rest) = (to.add(2), _mm_movehl_ps(rest, rest));
            }
            if words & 1 != 0 {
                to.write(_mm_cvtss_f32(rest));
            }
        }
    }

    vectors!(Avx2, f32, __m256, splat(x) _mm256_set1_ps(x), add(a, b) _mm256_add_ps(a, b),
        mul_add(c) _mm256_fmadd_ps(a, b, c), in_register("avx", ymm_reg, v: v),
        first(at, n) _mm256_maskload_ps(at, mask(n)), store_words(at, n, x),
    totals(v) {
        let halves = _mm256_hadd_ps(_mm256_hadd_ps(v[0], v[1]), _mm256_hadd_ps(v[2], v[3]));
        transmute::<__m128, [f32; 4]>(_mm_add_ps(_mm256_castps256_ps128(halves), _mm256_extractf128_ps::<1>(halves)))
    };
        #[inline(always)]
        unsafe fn widen_first<S: Number>(self, from: *const S, count: usize) -> __m256 {
            // SAFETY: `self` proves the instruction set, and only the first `count` elements are touched.
            unsafe {
                let bits = if count == 8 {
                    _mm_loadu_si128(from.cast())
                } else {
                    // A mask takes pairs, which may leave out the last element.
                    let pairs = _mm_maskload_epi32(from.cast(), _mm256_castsi256_si128(mask(count / 2)));
                    let is_last = _mm_cmpeq_epi16(_mm_setr_epi16(1, 2, 3, 4, 5, 6, 7, 8), _mm_set1_epi16(count as i16));
                    _mm_blendv_epi8(pairs, _mm_set1_epi16(from.add(count - 1).cast::<i16>().read()), is_last)
                };
                if const { matches!(S::DTYPE, DType::F16) } {
                    _mm256_cvtph_ps(bits)
                } else {
                    _mm256_castsi256_ps(_mm256_slli_epi32::<16>(_mm256_cvtepu16_epi32(bits)))
                }
            }
        }
    );
    vectors!(Avx2, f64, __m256d, splat(x) _mm256_set1_pd(x), add(a, b) _mm256_add_pd(a, b),
        mul_add(c) _mm256_fmadd_pd(a, b, c), in_register("avx", ymm_reg, v: v),
        first(at, n) _mm256_maskload_pd(at, mask(2 * n)), store_words(at.cast(), 2 * n, _mm256_castpd_ps(x)),
    totals(v) {
        let (front, back) = (_mm256_hadd_pd(v[0], v[1]), _mm256_hadd_pd(v[2], v[3]));
        let (low, high) = (_mm256_permute2f128_pd::<0x20>(front, back), _mm256_permute2f128_pd::<0x31>(front, back));
        transmute::<__m256d, [f64; 4]>(_mm256_add_pd(low, high))
    });
    impl HalfAvx2 {
        #[inline(always)]
        fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
            self.0.enter(kernel)
        }
    }
    vectors!(HalfAvx2, f32, __m128, splat(x) _mm_set1_ps(x), add(a, b) _mm_add_ps(a, b),
        mul_add(c) _mm_fmadd_ps(a, b, c), in_register("avx", xmm_reg, v: v));
    vectors!(HalfAvx2, f64, __m128d, splat(x) _mm_set1_pd(x), add(a, b) _mm_add_pd(a, b),
        mul_add(c) _mm_fmadd_pd(a, b, c), in_register("avx", xmm_reg, v: v));
    vectors!(Avx512, f32, __m512, splat(x) _mm512_set1_ps(x), add(a, b) _mm512_add_ps(a, b),
        mul_add(c) _mm512_fmadd_ps(a, b, c), in_register("avx512f", zmm_reg, v: v),
        first(at, n) _mm512_maskz_loadu_ps(((1u32 << n) - 1) as u16, at),
        _mm512_mask_storeu_ps(at, ((1u32 << n) - 1) as u16, x),
        totals(v) [_mm512_reduce_add_ps(v[0]), _mm512_reduce_add_ps(v[1]), _mm512_reduce_add_ps(v[2]), _mm512_reduce_add_ps(v[3])];
        const REGISTERS: usize = 32;

        #[inline(always)]
        unsafe fn widen_first<S: Number>(self, from: *const S, count: usize) -> __m512 {
            // SAFETY: `self` proves the instruction set, and lanes outside the mask are not touched.
            unsafe {
                let bits = _mm256_maskz_loadu_epi16(((1u32 << count) - 1) as u16, from.cast());
                if const { matches!(S::DTYPE, DType::F16) } {
                    _mm512_cvtph_ps(bits)
                } else {
                    _mm512_castsi512_ps(_mm512_slli_epi32::<16>(_mm512_cvtepu16_epi32(bits)))
                }
            }
        }
    );
    vectors!(Avx512, f64, __m512d, splat(x) _mm512_set1_pd(x), add(a, b) _mm512_add_pd(a, b),
        mul_add(c) _mm512_fmadd_pd(a, b, c), in_register("avx512f", zmm_reg, v: v),
        first(at, n) _mm512_maskz_loadu_pd(((1u32 << n) - 1) as u8, at),
        _mm512_mask_storeu_pd(at, ((1u32 << n) - 1) as u8, x),
        totals(v) [_mm512_reduce_add_pd(v[0]), _mm512_reduce_add_pd(v[1]), _mm512_reduce_add_pd(v[2]), _mm512_reduce_add_pd(v[3])];
        const REGISTERS: usize = 32;
    );
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod baseline {
    use super::*;

    vectors!(Baseline, f32, __m128, splat(x) _mm_set1_ps(x), add(a, b) _mm_add_ps(a, b),
        mul_add(c) _mm_add_ps(_mm_mul_ps(a, b), c), in_register("sse2", xmm_reg, v: v));
    vectors!(Baseline, f64, __m128d, splat(x) _mm_set1_pd(x), add(a, b) _mm_add_pd(a, b),
        mul_add(c) _mm_add_pd(_mm_mul_pd(a, b), c), in_register("sse2", xmm_reg, v: v));
}

/// NEON has twice as many registers as AVX2, of half the width, so a vector is a pair.
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod baseline {
    use super::*;

    vectors!(Baseline, f32, [float32x4_t; 2], splat(x) [vdupq_n_f32(x); 2],
        add(a, b) [vaddq_f32(a[0], b[0]), vaddq_f32(a[1], b[1])],
        mul_add(c) [vfmaq_f32(c[0], a[0], b[0]), vfmaq_f32(c[1], a[1], b[1])], in_register("neon", vreg, v: v[0], v[1]));
    vectors!(Baseline, f64, [float64x2_t; 2], splat(x) [vdupq_n_f64(x); 2],
        add(a, b) [vaddq_f64(a[0], b[0]), vaddq_f64(a[1], b[1])],
        mul_add(c) [vfmaq_f64(c[0], a[0], b[0]), vfmaq_f64(c[1], a[1], b[1])], in_register("neon", vreg, v: v[0], v[1]));
}

#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon")
)))]
mod baseline {
    use super::*;

    vectors!(Baseline, f32, [f32; 4], splat(x) [x; 4], add(a, b) Arrays(Baseline).add(a, b),
        mul_add(c) Arrays(Baseline).mul_add(a, b, c));
    vectors!(Baseline, f64, [f64; 2], splat(x) [x; 2], add(a, b) Arrays(Baseline).add(a, b),
        mul_add(c) Arrays(Baseline).mul_add(a, b, c));
}
