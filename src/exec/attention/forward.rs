//! The result of attention. A row's bits do not depend on the tile that it falls in.

use core::ops::Range;

use num_traits::{Float as _, Zero};

use super::plan::{Plan, STRIP};
use super::{Attention, Lens, pieces};
use crate::element::Float;
use crate::exec::{parallel, split::Grid};
use crate::kernel::attention::{factor::Factor, room::Room, weights};
use crate::layout::{Loop, Nest};
use crate::storage::{Blank, BlankPlane, Outcome, Plane, PlaneMut, Written};

/// Gets the first row of each tile, and for each of its rows the highest score and the total of the weights relative to that.
pub(super) type Observer<'f, W> = dyn Fn(usize, &[W], &[W]) + Sync + 'f;

impl<T: Float> Attention<'_, T> {
    /// The result must not be empty.
    #[inline(never)]
    pub(super) fn write<'o>(&self, out: Blank<'o, T>, is_inline: bool, observe: &Observer<'_, T::Work>) -> Outcome<'o> {
        let Lens { groups, group_rows, key_width, value_width, .. } = self.lens;
        let (mut plan, work) = (self.plan(is_inline), if is_inline { 0 } else { self.work() });
        if plan.is_packed {
            let tasks = if parallel::threads(work) == 1 { 1 } else { 4 * parallel::threads(work) };
            let tiles = group_rows.div_ceil(plan.tile).max(tasks.div_ceil(groups));
            plan.tile = group_rows.div_ceil(tiles).next_multiple_of(STRIP).max(2 * STRIP).min(group_rows);
        }
        let Plan { is_packed, block, tile } = plan;
        let room = [
            tile.saturating_mul(key_width),
            tile * value_width,
            tile,
            tile,
            tile.min(STRIP) * plan.pitch(),
            Factor::<T>::room([key_width, block], is_packed),
            Factor::<T>::room([block, value_width], is_packed),
        ];
        let each = |len: usize, stride: usize| Loop { len, strides: [stride as isize, 0, 0, 0] };
        let grid = Grid {
            outer: &Nest::new([each(groups, group_rows * value_width)].into_iter()),
            inner: [each(group_rows, value_width), each(value_width, 1)],
            operand: 0,
            tile: [tile, value_width],
        };
        grid.write(out, work, &|share| {
            Room::with(&room, |mut room| {
                share.each(|tile, out| {
                    let first = tile.turn * group_rows;
                    let rows = first + tile.rows.start..first + tile.rows.end;
                    self.write_tile(plan, (tile.turn, rows), room.reborrow(), observe, out)
                })
            })
        })
    }

    fn write_tile<'o>(
        &self,
        plan: Plan,
        (group, rows): (usize, Range<usize>),
        mut room: Room<'_, T::Work>,
        observe: &Observer<'_, T::Work>,
        out: BlankPlane<'o, T>,
    ) -> Written<'o> {
        let (Lens { key_width, value_width, .. }, len, zero) = (self.lens, rows.len(), T::Work::zero());
        let queries = self.gather(&self.queries, rows.clone(), self.scale, &mut room);
        let queries = Plane::from_slice(queries, len, key_width);
        let mut sums = PlaneMut::from_slice(room.filled(len * value_width, zero), len, value_width);
        let (peaks, totals) = (room.filled(len, T::Work::neg_infinity()), room.filled(len, zero));
        let (height, pitch) = (len.min(STRIP), plan.pitch());
        let mut scores = PlaneMut::from_slice(room.filled(height * pitch, zero), height, pitch);

        let (keys, values) = (self.keys.plane(group), self.values.plane(group));
        for block in pieces(self.seen(rows.clone(), 0..self.lens.keys), plan.block) {
            let mut room = room.reborrow();
            let columns = Factor::new(keys.block(block.clone(), 0..key_width).t(), plan.is_packed, &mut room);
            let values = (block.start, values.block(block.clone(), 0..value_width));
            let terms = self.terms(rows.clone(), values, plan.is_packed, &mut room);
            for place in pieces(0..len, STRIP) {
                let strip = rows.start + place.start..rows.start + place.end;
                let seen = self.seen(strip.clone(), block.clone());
                if seen.is_empty() {
                    continue;
                }
                let queries = (strip.clone(), queries.block(place.clone(), 0..key_width));
                let mut scores = self.scores(queries, (seen.clone(), &columns), scores.reborrow());
                let mut sums = sums.reborrow().block(place.clone(), 0..value_width);
                weights::weigh(scores.reborrow(), &mut peaks[place.clone()], &mut totals[place], sums.reborrow());
                self.add_terms(strip.clone(), scores.shared().block(0..strip.len(), 0..seen.len()), &terms, sums);
            }
        }
        observe(rows.start, peaks, totals);
        weights::write_means(out, sums.shared(), totals)
    }
}
