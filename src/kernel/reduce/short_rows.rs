//! Searches short rows several at a time, one in each lane of an AVX2 register, transposing them as they are read.
//!
//! The compiler does not keep such code in whole vectors, so it is written with intrinsics.

#![allow(unsafe_code)]

use core::arch::x86_64::*;
use core::mem::MaybeUninit;

use super::{Otherwise, lookahead};
use crate::element::{DType, Element};
use crate::kernel::simd::{Avx2, cache::prefetch_run, shuffle::Shuffle};
use crate::storage::{Blank, Plane, Written, write_into};

/// Longer rows are faster searched one at a time.
const LONGEST_ROW_BYTES: usize = 1024;

/// Writes the position of each row's first extreme element, or has `otherwise` do so if the plane does not suit or has
/// a NaN.
pub(super) fn search_rows<'a, T: Element, const MAX: bool>(
    plane: Plane<'_, T>,
    out: Blank<'a, usize>,
    otherwise: Otherwise<'_, usize>,
) -> Written<'a> {
    // SAFETY: a search that succeeds has written every position, and else `otherwise` proves that it has.
    let (slots, written) = unsafe { out.assume_written() };
    if !try_search::<T, MAX>(plane, slots) {
        write_into(slots, otherwise);
    }
    written
}

fn try_search<T: Element, const MAX: bool>(plane: Plane<'_, T>, out: &mut [MaybeUninit<usize>]) -> bool {
    let Some(isa) = Avx2::chosen() else { return false };
    if const { matches!(T::DTYPE, DType::F32 | DType::I32) } {
        isa.enter(
            #[inline(always)]
            move || search::<T, MAX, 4, 4>(isa, plane, out),
        )
    } else if const { matches!(T::DTYPE, DType::F64 | DType::I64) } {
        isa.enter(
            #[inline(always)]
            move || search::<T, MAX, 8, 2>(isa, plane, out),
        )
    } else {
        false
    }
}

/// `T` is `W` bytes wide, and `N` of them fill half a register.
#[inline(always)]
fn search<T: Element, const MAX: bool, const W: usize, const N: usize>(
    isa: Avx2,
    plane: Plane<'_, T>,
    out: &mut [MaybeUninit<usize>],
) -> bool {
    let ([rows, cols], group_rows) = (plane.dims(), 2 * N);
    if !plane.has_dense_rows() || !(N..=LONGEST_ROW_BYTES / W).contains(&cols) || rows < group_rows {
        return false;
    }
    assert!(out.len() == rows && size_of::<T>() == W && N * W == 16);
    let (row_step, ahead) = (plane.row_stride() * W as isize, lookahead::<T>(cols, plane.row_stride()));
    // SAFETY: the token proves AVX2. Each group lies inside the plane and `out`, and each square inside its group.
    unsafe {
        let mut nans = _mm256_setzero_si256();
        // The last group of rows, and each group's last square, overlap the one before.
        for group in 0..rows.div_ceil(group_rows) {
            let first = (group * group_rows).min(rows - group_rows);
            let origin = plane.address(first, 0);
            let (mut best, mut best_col, mut col) = (_mm256_setzero_si256(), _mm256_setzero_si256(), 0);
            let mut upcoming = origin.wrapping_byte_offset(ahead);
            loop {
                prefetch_run(upcoming, size_of::<[__m256i; N]>());
                upcoming = upcoming.wrapping_add(group_rows * N);
                let mut lines = [best; N];
                for (row, line) in lines.iter_mut().enumerate() {
                    let start = origin.add(col).byte_offset(row as isize * row_step);
                    *line = isa.load_lanes(start.cast(), N as isize * row_step);
                }
                let columns = isa.transpose_lanes::<W, N>(lines);
                if col == 0 {
                    best = columns[0];
                }
                let mut number = splat::<W>(col);
                for column in columns {
                    let beats;
                    (beats, best) = challenge::<T, MAX>(column, best);
                    // Numbers only grow, but for those met twice, which cannot win.
                    best_col = _mm256_max_epu32(best_col, _mm256_and_si256(beats, number));
                    number = _mm256_add_epi32(number, splat::<W>(1));
                }
                for &[a, b] in columns.as_chunks::<2>().0 {
                    nans = _mm256_or_si256(nans, either_is_nan::<T>(a, b));
                }
                if col == cols - N {
                    break;
                }
                col = (col + N).min(cols - N);
            }
            let to = out.as_mut_ptr().add(first).cast::<__m256i>();
            if W == 4 {
                to.write_unaligned(_mm256_cvtepu32_epi64(_mm256_castsi256_si128(best_col)));
                to.add(1).write_unaligned(_mm256_cvtepu32_epi64(_mm256_extracti128_si256::<1>(best_col)));
            } else {
                to.write_unaligned(best_col);
            }
        }
        _mm256_testz_si256(nans, nans) == 1
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn splat<const W: usize>(number: usize) -> __m256i {
    if W == 4 { _mm256_set1_epi32(number as i32) } else { _mm256_set1_epi64x(number as i64) }
}

/// The mask of the lanes where `x` beats `best`, and the winners.
#[inline]
#[target_feature(enable = "avx2")]
fn challenge<T: Element, const MAX: bool>(x: __m256i, best: __m256i) -> (__m256i, __m256i) {
    let (high, low) = if MAX { (x, best) } else { (best, x) };
    match T::DTYPE {
        DType::F32 => {
            let (high, low) = (_mm256_castsi256_ps(high), _mm256_castsi256_ps(low));
            let winners = if MAX { _mm256_max_ps(high, low) } else { _mm256_min_ps(high, low) };
            (_mm256_castps_si256(_mm256_cmp_ps::<_CMP_GT_OQ>(high, low)), _mm256_castps_si256(winners))
        }
        DType::F64 => {
            let (high, low) = (_mm256_castsi256_pd(high), _mm256_castsi256_pd(low));
            let winners = if MAX { _mm256_max_pd(high, low) } else { _mm256_min_pd(high, low) };
            (_mm256_castpd_si256(_mm256_cmp_pd::<_CMP_GT_OQ>(high, low)), _mm256_castpd_si256(winners))
        }
        dtype => {
            let beats = if dtype == DType::I32 { _mm256_cmpgt_epi32(high, low) } else { _mm256_cmpgt_epi64(high, low) };
            (beats, _mm256_blendv_epi8(best, x, beats))
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn either_is_nan<T: Element>(a: __m256i, b: __m256i) -> __m256i {
    match T::DTYPE {
        DType::F32 => {
            _mm256_castps_si256(_mm256_cmp_ps::<_CMP_UNORD_Q>(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b)))
        }
        DType::F64 => {
            _mm256_castpd_si256(_mm256_cmp_pd::<_CMP_UNORD_Q>(_mm256_castsi256_pd(a), _mm256_castsi256_pd(b)))
        }
        _ => _mm256_setzero_si256(),
    }
}
