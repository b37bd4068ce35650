//! Masks and biases, applied to scores. A hidden key's score becomes minus infinity, whatever it was.

use num_traits::Float as _;

use crate::element::Float;
use crate::kernel::simd::{auto_vectorized, halves::widened};
use crate::storage::{Plane, PlaneMut};

#[inline(never)]
pub(crate) fn keep_where<W: Float>(scores: PlaneMut<'_, W>, mask: Plane<'_, bool>) {
    auto_vectorized!(_isa if false => combine(scores, mask, #[inline(always)] |score, keep| {
        // A score that stayed as it is would make this a masked store, which takes AMD processors many cycles.
        if keep { score + W::zero() } else { W::neg_infinity() }
    }));
}

#[inline(never)]
pub(crate) fn add_bias<T: Float>(scores: PlaneMut<'_, T::Work>, bias: Plane<'_, T>) {
    auto_vectorized!(isa => combine(scores, bias, #[inline(always)] |score, bias| {
        let bias: T::Work = widened(isa, bias);
        if bias == T::Work::neg_infinity() { bias } else { score + bias }
    }));
}

#[inline(always)]
fn combine<W: Copy, M: Copy>(mut scores: PlaneMut<'_, W>, mask: Plane<'_, M>, f: impl Fn(W, M) -> W) {
    for row in 0..mask.rows() {
        if mask.has_dense_rows() {
            for (score, &each) in scores.row(row).iter_mut().zip(mask.row(row)) {
                *score = f(*score, each);
            }
        } else if mask.col_stride() == 0 {
            let all = *mask.at(row, 0);
            for score in scores.row(row) {
                *score = f(*score, all);
            }
        } else {
            for (col, score) in scores.row(row).iter_mut().enumerate() {
                *score = f(*score, *mask.at(row, col));
            }
        }
    }
}

/// The column from which every element is `hidden`, or `least` if that is later.
pub(crate) fn reach<M: Copy + PartialEq>(mask: Plane<'_, M>, hidden: M, least: usize) -> usize {
    const RUN: usize = 32;
    let distinct_rows = if mask.row_stride() == 0 { mask.rows().min(1) } else { mask.rows() };
    // Later queries tend to see further.
    (0..distinct_rows).rev().fold(least, |least, row| {
        let mut end = mask.cols();
        let all_hidden = |run: &[M; RUN]| run.iter().fold(true, |all, &each| all & (each == hidden));
        while mask.has_dense_rows() && mask.row(row)[least..end].last_chunk().is_some_and(all_hidden) {
            end -= RUN;
        }
        (least..end).rfind(|&col| *mask.at(row, col) != hidden).map_or(least, |col| col + 1)
    })
}
