//! The gradients of attention. The weights are computed again, a strip at a time, from each row's log-sum-exp.

use alloc::vec::Vec;
use core::ops::Range;
use std::sync::{Mutex, PoisonError};

use num_traits::{One, Zero};

use super::plan::Plan;
use super::shares::{self, Lender, Share};
use super::{Attention, Hiding, Lens, pieces};
use crate::element::{Float, cast};
use crate::error::Result;
use crate::exec::job::{Job, try_job};
use crate::exec::{matmul::position, parallel, split::Lack};
use crate::kernel::attention::factor::{Factor, write_scaled};
use crate::kernel::attention::{MOST_KEYS, STRIP, room::Room, slopes, weights::Tally};
use crate::kernel::gemm::panels::Panels;
use crate::layout::{PerAxis, per_axis, per_axis_with, rules};
use crate::storage::fresh::{Elements, zeroed_vec};
use crate::storage::{Plane, PlaneMut, write_into};

/// Each row's log-sum-exp, as its highest score and the total of its weights relative to that. As one number, a bias
/// such as `f32::MIN` would swallow the total.
pub(crate) struct Softmaxes<W> {
    peaks: Elements<W>,
    totals: Elements<W>,
}

/// What all tasks read.
struct Pass<'p, T: Float> {
    attention: &'p Attention<'p, T>,
    plan: Plan,
    softmaxes: &'p Softmaxes<T::Work>,
    /// The result and its gradient, in row-major order.
    result: &'p [T],
    gradient: &'p [T],
    /// The bias's own lengths, with as many axes as the scores.
    bias_dims: PerAxis<usize>,
}

/// One task's part of the gradients of the queries, keys, values and bias. Those that are not wanted are empty.
type Shares<'t, W> = [Share<'t, W>; 4];

impl<T: Float> Attention<'_, T> {
    /// Room for what [`Self::gradients`] needs of the forward pass.
    pub(crate) fn softmaxes(&self) -> Result<Mutex<Softmaxes<T::Work>>> {
        let rows = rules::count(self.op, &self.result_dims())?.checked_div(self.lens.value_width).unwrap_or(0);
        let zeros = || zeroed_vec(self.op, &[rows]).map(Elements::new);
        Ok(Mutex::new(Softmaxes { peaks: zeros()?, totals: zeros()? }))
    }

    /// As [`Self::job`], and fills the softmaxes.
    pub(crate) fn recording_job(&self, softmaxes: &Mutex<Softmaxes<T::Work>>) -> impl Job<T> {
        try_job(self.op, self.result_dims(), move |out| {
            self.write(out, false, &|first, Tally { peaks, totals, .. }| {
                let mut all = softmaxes.lock().unwrap_or_else(PoisonError::into_inner);
                all.peaks[first..][..peaks.len()].copy_from_slice(peaks);
                all.totals[first..][..totals.len()].copy_from_slice(totals);
            })
        })
    }

    /// The row-major gradients and lengths of the queries, keys and values, as those were broadcast, and of a bias with
    /// the lengths `bias_dims`. One that is not `wanted` has no elements.
    pub(crate) fn gradients(
        &self,
        softmaxes: &Softmaxes<T::Work>,
        [result, gradient]: [&[T]; 2],
        bias_dims: &[usize],
        wanted: [bool; 4],
    ) -> Result<[(Vec<T::Work>, PerAxis<usize>); 4]> {
        let dims = [self.queries.dims(), self.keys.dims(), self.values.dims(), bias_dims];
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| zeroed_vec(self.op, if wanted[at] { dims[at] } else { &[0] }));
        let mut totals = [a?, b?, c?, d?];
        if !result.is_empty() && self.lens.keys > 0 {
            let (plan, rank) = (self.plan(false), self.score_dims.len());
            // A strip is the depth of the sums for keys and values, so it is taller unless much of that would be hidden.
            let strip =
                if matches!(self.hiding, Hiding::Future) && self.lens.keys <= 8 * STRIP { STRIP } else { 2 * STRIP };
            let plan = Plan { block: plan.block.min(MOST_KEYS / 2), tile: plan.tile.min(8 * STRIP), strip, ..plan };
            let padding = rank - bias_dims.len();
            let bias_dims = per_axis_with(rank, |axis| axis.checked_sub(padding).map_or(1, |own| bias_dims[own]));
            Pass { attention: self, plan, softmaxes, result, gradient, bias_dims }.add_to(&mut totals)?;
        }
        Ok([0, 1, 2, 3].map(|at| (core::mem::take(&mut totals[at]), per_axis(dims[at]))))
    }
}

impl<T: Float> Pass<'_, T> {
    fn add_to(&self, totals: &mut [Vec<T::Work>; 4]) -> Result<()> {
        let (op, work) = (self.attention.op, self.attention.work().saturating_mul(3));
        let wanted = totals.each_ref().map(|total| !total.is_empty());
        let mut lenders = totals.each_mut().map(|total| Lender::new(total));
        let mut tasks = Vec::new();
        for rows in self.task_rows(work, wanted[3]) {
            let mut lend = |at: usize| lenders[at].lend(op, if wanted[at] { self.reach(&rows, at) } else { 0..0 });
            let shares = Mutex::new([lend(0)?, lend(1)?, lend(2)?, lend(3)?]);
            tasks.push((rows, shares));
        }

        let lack = Lack::default();
        parallel::tasks(parallel::threads(work), tasks.len(), &|task| {
            let (rows, shares) = &tasks[task];
            let mut shares = shares.lock().unwrap_or_else(PoisonError::into_inner);
            lack.note(Room::with(&self.room(), |room| self.add_rows(rows.clone(), &mut shares, room)));
        });
        lack.or(()).map_err(|lack| lack.in_op(op))?;

        let shares = tasks.into_iter().map(|(_, shares)| shares.into_inner().unwrap_or_else(PoisonError::into_inner));
        for debts in shares.map(|shares| shares.map(Share::into_debt)).collect::<Vec<_>>() {
            for (total, debt) in totals.iter_mut().zip(debts) {
                debt.into_iter().for_each(|debt| shares::settle(total, debt));
            }
        }
        Ok(())
    }

    /// The rows of each task. They decide the order of sums, so they do not depend on the threads.
    ///
    /// Whole groups share nothing but a bias. Each task that does share needs memory of its own, so those are few.
    fn task_rows(&self, work: usize, has_bias: bool) -> impl Iterator<Item = Range<usize>> {
        let Lens { groups, group_rows, .. } = self.attention.lens;
        let tasks = (work / (parallel::PARALLEL_FROM / 2)).clamp(1, if has_bias { 8 } else { 256 });
        let run = groups.div_ceil(tasks) * group_rows;
        let part = run.div_ceil(tasks.min(4).div_ceil(groups)).next_multiple_of(self.plan.strip);
        pieces(0..groups * group_rows, run).flat_map(move |rows| pieces(rows, part))
    }

    /// The elements of one of the four gradients to which these rows add.
    fn reach(&self, rows: &Range<usize>, gradient: usize) -> Range<usize> {
        let Lens { group_rows, keys, key_width, value_width, .. } = self.attention.lens;
        let groups = rows.start / group_rows..rows.end.div_ceil(group_rows);
        let (units, len) = match gradient {
            0 => (rows.clone(), key_width),
            1 => (groups, keys * key_width),
            2 => (groups, keys * value_width),
            _ => {
                let each = rows.clone().map(|row| self.bias_row(row)).map(|own| own..own + 1);
                let all = each.reduce(|all, each| all.start.min(each.start)..all.end.max(each.end));
                (all.expect("a row"), self.bias_dims[self.bias_dims.len() - 1])
            }
        };
        units.start * len..units.end * len
    }

    /// The row of the bias that a row of the scores gets.
    fn bias_row(&self, row: usize) -> usize {
        let (scores, last) = (&self.attention.score_dims, self.bias_dims.len() - 1);
        position(&self.bias_dims[..last], &scores[..last], row)
    }

    fn room(&self) -> [usize; 9] {
        let (Lens { key_width, value_width, .. }, Plan { is_packed, block, tile, .. }) =
            (self.attention.lens, self.plan);
        [
            self.plan.scores_len(),
            self.plan.scores_len(),
            tile.saturating_mul(key_width),
            tile * value_width,
            tile,
            self.panels_len(),
            Factor::<T>::room([key_width, block], is_packed),
            Factor::<T>::room([value_width, block], is_packed),
            Factor::<T>::room([block, key_width], is_packed),
        ]
    }

    /// Room for a strip of the queries, or of the result's gradient.
    fn panels_len(&self) -> usize {
        let (Lens { key_width, value_width, .. }, Plan { tile, strip, .. }) = (self.attention.lens, self.plan);
        Panels::<T::Work>::room([tile.min(strip), key_width.max(value_width)])
    }

    fn add_rows(&self, rows: Range<usize>, shares: &mut Shares<'_, T::Work>, mut room: Room<'_, T::Work>) {
        let mut strips = [(); 2].map(|()| self.plan.scores(&mut room));
        for tile in pieces(rows, self.attention.lens.group_rows).flat_map(|group| pieces(group, self.plan.tile)) {
            self.add_tile(tile, shares, strips.each_mut().map(PlaneMut::reborrow), room.reborrow());
        }
    }

    /// These rows of the scaled queries, and of the result's gradient with the means that `slopes::normalize` gives.
    fn prepare<'r>(
        &self,
        rows: Range<usize>,
        room: &mut Room<'r, T::Work>,
    ) -> ([Plane<'r, T::Work>; 2], &'r [T::Work]) {
        let (attention @ &Attention { lens: Lens { key_width, value_width, .. }, .. }, len) =
            (self.attention, rows.len());
        let totals = &self.softmaxes.totals[rows.clone()];
        let [result, gradient] = [self.result, self.gradient]
            .map(|all| Plane::from_slice(&all[rows.start * value_width..], len, value_width));
        let gradient = write_into(room.take(len * value_width), |out| write_scaled(out, gradient, T::Work::one()));
        let means = room.filled(len, T::Work::zero());
        slopes::normalize(PlaneMut::from_slice(gradient, len, value_width), result, totals, means);

        let queries = attention.gather(&attention.queries, rows, attention.scale, room);
        // A query that sees nothing may be padding, and hold anything.
        for row in (0..len).filter(|&row| totals[row].is_zero()) {
            queries[row * key_width..][..key_width].fill(T::Work::zero());
        }
        ([Plane::from_slice(queries, len, key_width), Plane::from_slice(gradient, len, value_width)], means)
    }

    fn add_tile(
        &self,
        rows: Range<usize>,
        [to_queries, to_keys, to_values, to_bias]: &mut Shares<'_, T::Work>,
        [mut scores, mut slopes]: [PlaneMut<'_, T::Work>; 2],
        mut room: Room<'_, T::Work>,
    ) {
        let (attention, is_packed) = (self.attention, self.plan.is_packed);
        let Lens { group_rows, keys: all_keys, key_width, value_width, .. } = attention.lens;
        let ([queries, gradient], means) = self.prepare(rows.clone(), &mut room);
        let (group, panels) = (rows.start / group_rows, room.take(self.panels_len()));
        let (keys, values) = (attention.keys.plane(group), attention.values.plane(group));
        for block in pieces(attention.seen(rows.clone(), 0..all_keys), self.plan.block) {
            let (keys, mut room) = (keys.block(block.clone(), 0..key_width), room.reborrow());
            let key_columns = Factor::new(keys.t(), is_packed, &mut room);
            let value_columns = Factor::new(values.block(block.clone(), 0..value_width).t(), is_packed, &mut room);
            let terms = attention.terms(rows.clone(), (block.start, keys), is_packed, &mut room);
            for (place, strip, seen) in attention.strips(rows.clone(), self.plan.strip, block.clone()) {
                let queries = queries.block(place.clone(), 0..key_width);
                let gradient = gradient.block(place.clone(), 0..value_width);
                let mut scores =
                    attention.scores((strip.clone(), queries), (seen.clone(), &key_columns), scores.reborrow());
                let mut slopes = slopes.reborrow().block(0..strip.len(), 0..scores.shared().cols());
                value_columns.write_product(gradient, slopes.reborrow().block(0..strip.len(), 0..seen.len()));
                slopes::reweigh(
                    scores.reborrow(),
                    slopes.reborrow(),
                    &self.softmaxes.peaks[strip.clone()],
                    &means[place],
                );
                let [weights, slopes] = [&scores, &slopes].map(|all| all.shared().block(0..strip.len(), 0..seen.len()));

                if let Some(sums) = to_queries.rows(strip.clone(), key_width) {
                    attention.add_terms(strip.clone(), slopes, &terms, sums);
                }
                let key_rows = group * all_keys + seen.start..group * all_keys + seen.end;
                for (share, left, right) in [(&mut *to_keys, slopes, queries), (&mut *to_values, weights, gradient)] {
                    if let Some(sums) = share.rows(key_rows.clone(), right.cols()) {
                        Panels::new(right, panels).multiply(left.t(), sums, true);
                    }
                }
                self.add_to_bias(to_bias, strip, seen.start, slopes);
            }
        }
        if let Some(Ok(sums)) = to_queries.rows(rows, key_width).map(PlaneMut::into_slice) {
            let scale: T::Work = cast(attention.scale);
            sums.iter_mut().for_each(|sum| *sum *= scale);
        }
    }

    fn add_to_bias(
        &self,
        share: &mut Share<'_, T::Work>,
        rows: Range<usize>,
        first_key: usize,
        slopes: Plane<'_, T::Work>,
    ) {
        let width = self.bias_dims[self.bias_dims.len() - 1];
        for (at, row) in rows.enumerate() {
            let own = self.bias_row(row);
            let Some(mut sums) = share.rows(own..own + 1, width) else { return };
            match sums.row(0) {
                [sum] => *sum += slopes.row(at).iter().copied().sum(),
                sums => shares::add(&mut sums[first_key..], slopes.row(at)),
            }
        }
    }
}
