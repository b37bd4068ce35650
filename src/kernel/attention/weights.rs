//! A softmax that meets its scores a block at a time.

use super::{CHUNK, MOST_QUERIES};
use crate::element::math::Math;
use crate::element::{Float, cast};
use crate::kernel::lanes::{exp, larger};
use crate::kernel::simd::{Isa, vectorized};
use crate::storage::{BlankPlane, Plane, PlaneMut, Written};

/// What is taken from a row's scores before their exponentials. A row that has seen no key keeps weights of zero.
#[inline(always)]
pub(crate) fn shift<W: Float>(peak: W) -> W {
    if peak == W::neg_infinity() { W::zero() } else { peak }
}

/// What brings a row's weights to a sum of one, unless it has none.
#[inline(always)]
pub(crate) fn normalizer<W: Float>(total: W) -> W {
    if total == W::zero() { total } else { total.recip() }
}

/// Turns scores into weights, relative to the highest score that each row has had. It brings the rows' earlier `totals`
/// and weighted `sums` to that peak too, and adds the new weights to the totals. The rows must be whole chunks.
#[inline(never)]
pub(crate) fn weigh<W: Float + Math>(
    scores: PlaneMut<'_, W>,
    peaks: &mut [W],
    totals: &mut [W],
    sums: PlaneMut<'_, W>,
) {
    vectorized!(isa => weigh_with(isa, scores, peaks, totals, sums));
}

#[inline(always)]
fn weigh_with<I: Isa, W: Float + Math>(
    _: I,
    mut scores: PlaneMut<'_, W>,
    peaks: &mut [W],
    totals: &mut [W],
    mut sums: PlaneMut<'_, W>,
) {
    // All the peaks come first, so that no exponential waits for one.
    let mut raised = [W::zero(); MOST_QUERIES];
    for (row, (raised, &peak)) in raised[..peaks.len()].iter_mut().zip(&*peaks).enumerate() {
        let mut highest = [peak; CHUNK];
        for chunk in scores.row(row).as_chunks::<CHUNK>().0 {
            for lane in 0..CHUNK {
                highest[lane] = larger(highest[lane], chunk[lane]);
            }
        }
        *raised = fold_lanes(highest, larger);
    }
    for (row, ((peak, total), &raised)) in peaks.iter_mut().zip(totals).zip(&raised).enumerate() {
        if *peak != raised && *peak != W::neg_infinity() {
            let fade = exp::<I, W>(*peak - raised);
            *total *= fade;
            for sum in sums.row(row) {
                *sum *= fade;
            }
        }
        let (shift, mut parts) = (shift(raised), [W::zero(); CHUNK]);
        for chunk in scores.row(row).as_chunks_mut::<CHUNK>().0 {
            for lane in 0..CHUNK {
                chunk[lane] = exp::<I, W>(chunk[lane] - shift);
                parts[lane] += chunk[lane];
            }
        }
        (*peak, *total) = (raised, *total + fold_lanes(parts, W::plus));
    }
}

#[inline(always)]
fn fold_lanes<W: Copy>(mut lanes: [W; CHUNK], merge: impl Fn(W, W) -> W) -> W {
    for half in [CHUNK / 2, CHUNK / 4, CHUNK / 8, CHUNK / 16] {
        for lane in 0..half {
            lanes[lane] = merge(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

/// Divides each row of weighted sums by the total of its weights.
#[inline(never)]
pub(crate) fn write_means<'o, T: Float>(
    out: BlankPlane<'o, T>,
    sums: Plane<'_, T::Work>,
    totals: &[T::Work],
) -> Written<'o> {
    vectorized!(_ => out.by_rows(
        #[inline(always)]
        |row, out| {
            let factor = normalizer(totals[row]);
            out.map(sums.row(row), #[inline(always)] |&sum| cast(sum * factor))
        }
    ))
}
