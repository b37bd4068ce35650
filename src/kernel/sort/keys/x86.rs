//! Vectors of keys with AVX2 and AVX-512. Keys of 8 and 16 bits are widened to 32 while they are in a register.

use core::arch::x86_64::*;

use super::lanes::{self, MOST_ROWS, Network, Partition};
use super::quick::Steps;
use crate::element::{Integer, cast};
use crate::kernel::simd::{Level, level};

/// The steps of the chosen instruction set, unless that is the baseline.
#[inline]
pub(super) fn steps<K: Integer>() -> Option<Steps<K>> {
    #[cfg(feature = "std")]
    let has_popcnt = std::arch::is_x86_feature_detected!("popcnt");
    #[cfg(not(feature = "std"))]
    let has_popcnt = cfg!(target_feature = "popcnt");
    match level() {
        Level::Avx512(_) if has_popcnt => Some(Zmm::steps()),
        Level::Avx2(_) if has_popcnt => Some(Ymm::steps()),
        _ => None,
    }
}

#[cfg(test)]
pub(super) fn narrower_steps<K: Integer>() -> Option<Steps<K>> {
    steps::<K>().map(|_| Ymm::steps())
}

macro_rules! instruction_sets {
    ($($name:ident $features:literal $sort_short:path;)+) => {$(
        /// Made only in functions that have these instructions.
        #[derive(Clone, Copy)]
        struct $name;

        impl $name {
            #[inline]
            fn steps<K: Integer>() -> Steps<K> {
                #[target_feature(enable = $features)]
                fn sort_short<K: Integer>(keys: &mut [K]) {
                    $sort_short($name, keys);
                }
                #[target_feature(enable = $features)]
                fn partition<K: Integer>(keys: &mut [K], pivot: K) -> usize {
                    lanes::partition($name, keys, pivot)
                }
                Steps { short_len: MOST_ROWS * <Self as Network<K>>::COUNT, sort_short, partition }
            }
        }
    )+};
}
instruction_sets! {
    Ymm "avx2,popcnt" Doubles::sort_short;
    Zmm "avx512f,avx512bw,avx512dq,avx512vl,popcnt" lanes::sort_short;
}

/// For each mask of eight lanes, the numbers of the clear lanes and then of the set ones.
static CLEAR_FIRST: [[u8; 8]; 256] = {
    let (mut table, mut mask) = ([[0; 8]; 256], 0);
    while mask < table.len() {
        let (mut next, mut lane) = ([0, 8 - mask.count_ones() as usize], 0);
        while lane < 8 {
            table[mask][next[mask >> lane & 1]] = lane as u8;
            next[mask >> lane & 1] += 1;
            lane += 1;
        }
        mask += 1;
    }
    table
};

/// The mask of the first `count` lanes.
#[inline(always)]
fn first(count: usize) -> u16 {
    ((1u32 << count) - 1) as u16
}

/// Declares methods whose bodies are intrinsics.
macro_rules! methods {
    ($($($word:ident)+ ($self:ident, $($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)+) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        #[cfg_attr(debug_assertions, inline)]
        $($word)+($self, $($argument: $type),*) $(-> $result)? {
            // SAFETY: `self` proves the instructions, and the caller vouches for the keys at its pointers.
            unsafe { $body }
        }
    )+};
}

/// Chooses by the key's size in bytes, and compiles only that.
macro_rules! by_size {
    ($($size:literal => $choice:expr,)+ _ => $otherwise:expr $(,)?) => {
        $(if const { size_of::<K>() == $size } { $choice } else)+ { $otherwise }
    };
}

impl<K: Integer> Network<K> for Zmm {
    type Vector = __m512i;
    const COUNT: usize = if size_of::<K>() == 8 { 8 } else { 16 };

    methods! {
        unsafe fn load(self, from: *const K, count: usize) -> __m512i {
            let (mask, rest) = (first(count), self.splat(K::max_value()));
            by_size! {
                1 => _mm512_mask_cvtepi8_epi32(rest, mask, _mm_maskz_loadu_epi8(mask, from.cast())),
                2 => _mm512_mask_cvtepi16_epi32(rest, mask, _mm256_maskz_loadu_epi16(mask, from.cast())),
                4 => _mm512_mask_loadu_epi32(rest, mask, from.cast()),
                _ => _mm512_mask_loadu_epi64(rest, mask as u8, from.cast()),
            }
        }

        unsafe fn store(self, to: *mut K, count: usize, keys: __m512i) {
            by_size! {
                1 => _mm_mask_storeu_epi8(to.cast(), first(count), _mm512_cvtepi32_epi8(keys)),
                2 => _mm256_mask_storeu_epi16(to.cast(), first(count), _mm512_cvtepi32_epi16(keys)),
                4 => _mm512_mask_storeu_epi32(to.cast(), first(count), keys),
                _ => _mm512_mask_storeu_epi64(to.cast(), first(count) as u8, keys),
            }
        }

        fn min_max(self, a: __m512i, b: __m512i) -> (__m512i, __m512i) {
            by_size! {
                8 => (_mm512_min_epi64(a, b), _mm512_max_epi64(a, b)),
                _ => (_mm512_min_epi32(a, b), _mm512_max_epi32(a, b)),
            }
        }

        fn exchanged(self, keys: __m512i, bits: usize) -> __m512i {
            let words = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            let bits = _mm512_set1_epi32(by_size!(8 => 2 * bits, _ => bits) as i32);
            _mm512_permutexvar_epi32(_mm512_xor_si512(words, bits), keys)
        }

        fn blend(self, clear: __m512i, set: __m512i, bit: usize) -> __m512i {
            let mask = [0xAAAA, 0xCCCC, 0xF0F0, 0xFF00][bit.trailing_zeros() as usize % 4];
            by_size! {
                8 => _mm512_mask_blend_epi64(mask as u8, clear, set),
                _ => _mm512_mask_blend_epi32(mask, clear, set),
            }
        }

        fn zip(self, a: __m512i, b: __m512i) -> (__m512i, __m512i) {
            let front = by_size! {
                8 => _mm512_setr_epi32(0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23),
                _ => _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23),
            };
            let back = _mm512_add_epi32(front, _mm512_set1_epi32(8));
            (_mm512_permutex2var_epi32(a, front, b), _mm512_permutex2var_epi32(a, back, b))
        }
    }
}

impl<K: Integer> Partition<K> for Zmm {
    methods! {
        unsafe fn split(self, keys: __m512i, count: usize, pivot: __m512i, front: *mut K, back: *mut K) -> usize {
            by_size! {
                8 => {
                    let mask = _mm512_mask_cmpge_epi64_mask(first(count) as u8, keys, pivot);
                    let order = _mm512_cvtepu8_epi64(_mm_loadu_si64(CLEAR_FIRST[usize::from(mask)].as_ptr()));
                    let keys = _mm512_permutexvar_epi64(order, keys);
                    self.store(front, 8, keys);
                    self.store(back.sub(8), 8, keys);
                    mask.count_ones() as usize
                },
                _ => {
                    // Compressing straight to memory is very slow on Zen 4.
                    let mask = _mm512_mask_cmpge_epi32_mask(first(count), keys, pivot);
                    let others = mask.count_ones() as usize;
                    self.store(front, 16, _mm512_mask_compress_epi32(keys, !mask, keys));
                    self.store(back.sub(others), others, _mm512_mask_compress_epi32(keys, mask, keys));
                    others
                },
            }
        }

        fn splat(self, key: K) -> __m512i {
            by_size!(8 => _mm512_set1_epi64(cast(key)), _ => _mm512_set1_epi32(cast(key)))
        }
    }
}

impl<K: Integer> Network<K> for Ymm {
    type Vector = __m256i;
    const COUNT: usize = if size_of::<K>() == 8 { 4 } else { 8 };

    methods! {
        unsafe fn load(self, from: *const K, count: usize) -> __m256i {
            let rest = self.splat(K::max_value());
            if count == <Self as Network<K>>::COUNT {
                self.load_whole(from)
            } else if count == 0 {
                rest
            } else if const { size_of::<K>() >= 4 } {
                let mask = self.first_words(count * size_of::<K>() / 4);
                _mm256_blendv_epi8(rest, _mm256_maskload_epi32(from.cast(), mask), mask)
            } else {
                let mut padded = [K::max_value(); 8];
                from.copy_to_nonoverlapping(padded.as_mut_ptr(), count);
                self.load_whole(padded.as_ptr())
            }
        }

        unsafe fn store(self, to: *mut K, count: usize, keys: __m256i) {
            if count == <Self as Network<K>>::COUNT {
                self.store_whole(to, keys);
            } else if count == 0 {
            } else if const { size_of::<K>() >= 4 } {
                _mm256_maskstore_epi32(to.cast(), self.first_words(count * size_of::<K>() / 4), keys);
            } else {
                let mut padded = [K::zero(); 8];
                self.store_whole(padded.as_mut_ptr(), keys);
                to.copy_from_nonoverlapping(padded.as_ptr(), count);
            }
        }

        fn min_max(self, a: __m256i, b: __m256i) -> (__m256i, __m256i) {
            by_size! {
                8 => {
                    let swap = _mm256_and_si256(_mm256_cmpgt_epi64(a, b), _mm256_xor_si256(a, b));
                    (_mm256_xor_si256(a, swap), _mm256_xor_si256(b, swap))
                },
                _ => (_mm256_min_epi32(a, b), _mm256_max_epi32(a, b)),
            }
        }

        fn exchanged(self, keys: __m256i, bits: usize) -> __m256i {
            let bits = _mm256_set1_epi32(by_size!(8 => 2 * bits, _ => bits) as i32);
            _mm256_permutevar8x32_epi32(keys, _mm256_xor_si256(self.words(), bits))
        }

        fn blend(self, clear: __m256i, set: __m256i, bit: usize) -> __m256i {
            let bit = _mm256_set1_epi32(by_size!(8 => 2 * bit, _ => bit) as i32);
            _mm256_blendv_epi8(clear, set, _mm256_cmpeq_epi32(_mm256_and_si256(self.words(), bit), bit))
        }

        fn zip(self, a: __m256i, b: __m256i) -> (__m256i, __m256i) {
            let (low, high) = by_size! {
                8 => (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)),
                _ => (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)),
            };
            (_mm256_permute2x128_si256::<0x20>(low, high), _mm256_permute2x128_si256::<0x31>(low, high))
        }
    }
}

impl<K: Integer> Partition<K> for Ymm {
    methods! {
        unsafe fn split(self, keys: __m256i, count: usize, pivot: __m256i, front: *mut K, back: *mut K) -> usize {
            let below = by_size!(8 => _mm256_cmpgt_epi64(pivot, keys), _ => _mm256_cmpgt_epi32(pivot, keys));
            let words = size_of::<K>().div_ceil(4);
            let mask = !_mm256_movemask_ps(_mm256_castsi256_ps(below)) as usize & usize::from(first(count * words));
            let order = _mm256_cvtepu8_epi32(_mm_loadu_si64(CLEAR_FIRST[mask & 0xFF].as_ptr()));
            let keys = _mm256_permutevar8x32_epi32(keys, order);
            self.store_whole(front, keys);
            self.store_whole(back.sub(8 / words), keys);
            mask.count_ones() as usize / words
        }

        fn splat(self, key: K) -> __m256i {
            by_size!(8 => _mm256_set1_epi64x(cast(key)), _ => _mm256_set1_epi32(cast(key)))
        }
    }
}

/// AVX2 has a minimum of floats but none of 64-bit integers. So while such keys are in a register, they are the floats
/// that have those keys.
#[derive(Clone, Copy)]
struct Doubles(Ymm);

impl Doubles {
    /// The key of infinity. Those further from zero have no float.
    const LARGEST: i64 = f64::INFINITY.to_bits() as i64;

    #[inline(always)]
    fn sort_short<K: Integer>(isa: Ymm, keys: &mut [K]) {
        // It is negative for a key that has no float.
        let margin = |key: i64| Self::LARGEST.wrapping_sub(key.wrapping_abs());
        if const { size_of::<K>() == 8 } && keys.iter().fold(0, |any, &key| any | margin(cast(key))) >= 0 {
            lanes::sort_short(Self(isa), keys);
        } else {
            lanes::sort_short(isa, keys);
        }
    }

    /// From two's complement to a sign and a magnitude, or back.
    #[inline(always)]
    fn recoded(self, bits: __m256i) -> __m256i {
        // SAFETY: `self` proves the instructions.
        unsafe {
            let negative = _mm256_castsi256_pd(_mm256_sub_epi64(_mm256_set1_epi64x(i64::MIN), bits));
            _mm256_castpd_si256(_mm256_blendv_pd(_mm256_castsi256_pd(bits), negative, _mm256_castsi256_pd(bits)))
        }
    }
}

impl<K: Integer> Network<K> for Doubles {
    type Vector = __m256i;
    const COUNT: usize = 4;

    methods! {
        unsafe fn load(self, from: *const K, count: usize) -> __m256i {
            let floats = _mm256_castsi256_pd(self.recoded(self.0.load(from, count)));
            // The lanes that were not read hold a NaN, for which a minimum gives its second operand.
            _mm256_castpd_si256(if count == 4 { floats } else { _mm256_min_pd(floats, _mm256_set1_pd(f64::INFINITY)) })
        }

        unsafe fn store(self, to: *mut K, count: usize, keys: __m256i) {
            self.0.store(to, count, self.recoded(keys));
        }

        fn min_max(self, a: __m256i, b: __m256i) -> (__m256i, __m256i) {
            let (a, b) = (_mm256_castsi256_pd(a), _mm256_castsi256_pd(b));
            (_mm256_castpd_si256(_mm256_min_pd(a, b)), _mm256_castpd_si256(_mm256_max_pd(a, b)))
        }
    }

    #[inline(always)]
    fn exchanged(self, keys: __m256i, bits: usize) -> __m256i {
        Network::<K>::exchanged(self.0, keys, bits)
    }

    #[inline(always)]
    fn blend(self, clear: __m256i, set: __m256i, bit: usize) -> __m256i {
        Network::<K>::blend(self.0, clear, set, bit)
    }

    #[inline(always)]
    fn zip(self, a: __m256i, b: __m256i) -> (__m256i, __m256i) {
        Network::<K>::zip(self.0, a, b)
    }
}

impl Ymm {
    /// The number of each 32-bit word.
    #[inline(always)]
    fn words(self) -> __m256i {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7) }
    }

    #[inline(always)]
    fn first_words(self, count: usize) -> __m256i {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), self.words()) }
    }

    #[inline(always)]
    unsafe fn load_whole<K>(self, from: *const K) -> __m256i {
        // SAFETY: `self` proves the instructions, and the caller vouches for a vector of keys.
        unsafe {
            by_size! {
                1 => _mm256_cvtepi8_epi32(_mm_loadu_si64(from.cast())),
                2 => _mm256_cvtepi16_epi32(_mm_loadu_si128(from.cast())),
                _ => _mm256_loadu_si256(from.cast()),
            }
        }
    }

    #[inline(always)]
    unsafe fn store_whole<K>(self, to: *mut K, keys: __m256i) {
        // SAFETY: `self` proves the instructions, and the caller vouches for a vector of keys.
        unsafe {
            if const { size_of::<K>() >= 4 } {
                return _mm256_storeu_si256(to.cast(), keys);
            }
            let halves = _mm_packs_epi32(_mm256_castsi256_si128(keys), _mm256_extracti128_si256::<1>(keys));
            by_size! {
                1 => _mm_storeu_si64(to.cast(), _mm_packs_epi16(halves, halves)),
                _ => _mm_storeu_si128(to.cast(), halves),
            }
        }
    }
}
