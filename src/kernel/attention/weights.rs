//! A softmax that meets its scores a block at a time.

use core::{hint::black_box, ops::Range};

use super::{CHUNK, STRIP};
use crate::element::math::Math;
use crate::element::{Float, cast};
use crate::kernel::lanes::{exp, larger};
use crate::kernel::reduce::fold_lanes;
use crate::kernel::simd::{Baseline, Isa, auto_vectorized};
use crate::storage::{BlankPlane, PlaneMut, Written};

/// What is taken from a row's scores before their exponentials. A row that has seen no key keeps weights of zero.
#[inline(always)]
pub(super) fn shift<W: Float>(peak: W) -> W {
    if peak == W::neg_infinity() { W::zero() } else { peak }
}

/// What brings a row's weights to a sum of one, unless it has none.
#[inline(always)]
pub(super) fn normalizer<W: Float>(total: W) -> W {
    if total == W::zero() { total } else { total.recip() }
}

/// What some rows have made of the keys so far.
pub(crate) struct Tally<'t, W> {
    /// The highest score of each. All weights are relative to it.
    pub(crate) peaks: &'t mut [W],
    /// Those of the weights.
    pub(crate) totals: &'t mut [W],
    /// The weighted sums of the values.
    sums: PlaneMut<'t, W>,
}

impl<'t, W: Float + Math> Tally<'t, W> {
    /// `all` has two elements for each row, beside its sums.
    pub(crate) fn new(all: &'t mut [W], rows: usize) -> Self {
        let width = all.len() / rows - 2;
        let (sums, rest) = all.split_at_mut(rows * width);
        let (peaks, totals) = rest.split_at_mut(rows);
        Self { peaks, totals, sums: PlaneMut::from_slice(sums, rows, width) }
    }

    /// Turns zeros into the tally of no keys.
    pub(crate) fn started(self) -> Self {
        self.peaks.fill(W::neg_infinity());
        self
    }

    /// Turns a strip's scores, which must be whole chunks, into weights and counts them. Returns the sums, to which the
    /// caller adds the weighted values.
    #[inline(never)]
    pub(crate) fn weigh(&mut self, rows: Range<usize>, scores: PlaneMut<'_, W>) -> PlaneMut<'_, W> {
        let (peaks, totals) = (&mut self.peaks[rows.clone()], &mut self.totals[rows.clone()]);
        let width = self.sums.shared().cols();
        let mut sums = self.sums.reborrow().block(rows, 0..width);
        let earlier = sums.reborrow();
        auto_vectorized!(isa => weigh_with(isa, scores, peaks, totals, earlier));
        sums
    }

    /// The tally of the keys of both.
    pub(crate) fn merged(mut self, other: Self) -> Self {
        for (row, (peak, total)) in self.peaks.iter_mut().zip(&mut *self.totals).enumerate() {
            let raised = larger(*peak, other.peaks[row]);
            let [own, theirs] = [*peak, other.peaks[row]].map(|peak| exp::<Baseline, W>(peak - shift(raised)));
            (*peak, *total) = (raised, own * *total + theirs * other.totals[row]);
            for (sum, &term) in self.sums.row(row).iter_mut().zip(other.sums.shared().row(row)) {
                *sum = own * *sum + theirs * term;
            }
        }
        self
    }

    /// Divides each row of sums by the total of its weights.
    #[inline(never)]
    pub(crate) fn write_means<'o, T: Float>(&self, out: BlankPlane<'o, T>) -> Written<'o> {
        let (sums, totals) = (self.sums.shared(), &*self.totals);
        auto_vectorized!(_isa if false => out.by_rows(
            #[inline(always)]
            |row, out| {
                let factor = normalizer(totals[row]);
                out.map(sums.row(row), #[inline(always)] |&sum| cast(sum * factor))
            }
        ))
    }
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
    let mut raised = [W::zero(); STRIP];
    for (row, (raised, &peak)) in raised[..peaks.len()].iter_mut().zip(&*peaks).enumerate() {
        let mut highest = [peak; CHUNK];
        for chunk in scores.row(row).as_chunks::<CHUNK>().0 {
            for lane in 0..CHUNK {
                highest[lane] = larger(highest[lane], chunk[lane]);
            }
        }
        *raised = fold_lanes(black_box(highest), larger);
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
        (*peak, *total) = (raised, *total + fold_lanes(black_box(parts), W::plus));
    }
}
