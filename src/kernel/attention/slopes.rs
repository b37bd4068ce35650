//! The gradient of the softmax.

use core::hint::{black_box, select_unpredictable};

use num_traits::Zero;

use super::CHUNK;
use super::weights::{normalizer, shift};
use crate::element::math::Math;
use crate::element::{Arithmetic, Float, cast};
use crate::kernel::lanes::exp;
use crate::kernel::reduce::fold_lanes;
use crate::kernel::simd::{Isa, auto_vectorized};
use crate::storage::{Plane, PlaneMut};

/// Divides each row of the result's gradient by the total of its weights, so that those need not be. Then takes its dot
/// product with the result, which is the weighted mean of those with the values.
#[inline(never)]
pub(crate) fn normalize<T: Float>(
    mut gradient: PlaneMut<'_, T::Work>,
    result: Plane<'_, T>,
    totals: &[T::Work],
    means: &mut [T::Work],
) {
    auto_vectorized!(_isa if false => for (row, (&total, mean)) in totals.iter().zip(means).enumerate() {
        let (factor, mut parts) = (normalizer(total), [T::Work::zero(); CHUNK]);
        let (chunks, rest) = gradient.row(row).as_chunks_mut::<CHUNK>();
        let (result_chunks, result_rest) = result.row(row).as_chunks::<CHUNK>();
        for (chunk, result) in chunks.iter_mut().zip(result_chunks) {
            let mut scaled = *chunk;
            for lane in 0..CHUNK {
                scaled[lane] *= factor;
                parts[lane] += scaled[lane] * cast(result[lane]);
            }
            *chunk = scaled;
        }
        *mean = fold_lanes(black_box(parts), T::Work::plus);
        for (each, &result) in rest.iter_mut().zip(result_rest) {
            *each *= factor;
            *mean += *each * cast(result);
        }
    });
}

/// Turns scores into weights, and the gradient of those into that of the scores. Both are zero for a hidden key. The
/// rows must be whole chunks.
#[inline(never)]
pub(crate) fn reweigh<W: Float + Math>(scores: PlaneMut<'_, W>, slopes: PlaneMut<'_, W>, peaks: &[W], means: &[W]) {
    auto_vectorized!(isa => reweigh_with(isa, scores, slopes, peaks, means));
}

#[inline(always)]
fn reweigh_with<I: Isa, W: Float + Math>(
    _: I,
    mut scores: PlaneMut<'_, W>,
    mut slopes: PlaneMut<'_, W>,
    peaks: &[W],
    means: &[W],
) {
    for (row, (&peak, &mean)) in peaks.iter().zip(means).enumerate() {
        let (scores, slopes) = (scores.row(row).as_chunks_mut::<CHUNK>().0, slopes.row(row).as_chunks_mut::<CHUNK>().0);
        let shift = shift(peak);
        for (scores, slopes) in scores.iter_mut().zip(slopes) {
            // In copies, the compiler need not fear that the two overlap.
            let (mut weights, mut products) = (*scores, *slopes);
            for lane in 0..CHUNK {
                let (is_hidden, weight) = (weights[lane] == W::neg_infinity(), exp::<I, W>(weights[lane] - shift));
                products[lane] = select_unpredictable(is_hidden, W::zero(), weight * (products[lane] - mean));
                weights[lane] = select_unpredictable(is_hidden, W::zero(), weight);
            }
            (*scores, *slopes) = (weights, products);
        }
    }
}
