//! The result of attention. A row's bits do not depend on the tile that it falls in.

use core::ops::Range;

use num_traits::Zero;

use super::plan::Plan;
use super::{Attention, Lens, pieces};
use crate::element::Float;
use crate::exec::parallel;
use crate::exec::split::{self, Grid, Lack};
use crate::kernel::attention::{STRIP, factor::Factor, room::Room, weights::Tally};
use crate::layout::{Loop, Nest};
use crate::storage::{Blank, Outcome, Plane, PlaneMut, with_buffer, write_into};

/// Gets the first row of each tile, and its finished tally.
pub(super) type Observer<'f, W> = dyn Fn(usize, &Tally<'_, W>) + Sync + 'f;

impl<T: Float> Attention<'_, T> {
    /// The result must not be empty.
    #[inline(never)]
    pub(super) fn write<'o>(&self, out: Blank<'o, T>, is_inline: bool, observe: &Observer<'_, T::Work>) -> Outcome<'o> {
        let Lens { groups, group_rows, keys, value_width, .. } = self.lens;
        let (mut plan, work) = (self.plan(is_inline), if is_inline { 0 } else { self.work() });
        if plan.is_packed {
            let tasks = if parallel::threads(work) == 1 { 1 } else { 4 * parallel::threads(work) };
            let tiles = group_rows.div_ceil(plan.tile).max(tasks.div_ceil(groups));
            plan.tile = group_rows.div_ceil(tiles).next_multiple_of(STRIP).max(2 * STRIP).min(group_rows);
        } else if let parts @ 2.. = (keys / 384).min(24 / groups)
            && plan.tile == group_rows
            && !is_inline
        {
            return self.write_in_parts(out, plan, 1 << parts.ilog2(), observe);
        }
        let each = |len: usize, stride: usize| Loop { len, strides: [stride as isize, 0, 0, 0] };
        let grid = Grid {
            outer: &Nest::new([each(groups, group_rows * value_width)].into_iter()),
            inner: [each(group_rows, value_width), each(value_width, 1)],
            operand: 0,
            tile: [plan.tile, value_width],
        };
        grid.write(out, work, &|share| {
            Room::with(&self.room(plan), |mut room| {
                let mut scores = plan.scores(&mut room);
                share.each(|tile, out| {
                    let (mut room, len) = (room.reborrow(), tile.rows.len());
                    let first = tile.turn * group_rows + tile.rows.start;
                    let mut tally = Tally::new(room.filled(self.tally_len(len), T::Work::zero()), len).started();
                    self.add_keys(plan, first..first + len, 0..keys, &mut tally, (scores.reborrow(), room));
                    observe(first, &tally);
                    tally.write_means(out)
                })
            })
        })
    }

    /// For groups of one tile that are too few to share among threads. Their keys are cut into parts, which do not depend
    /// on the threads.
    fn write_in_parts<'o>(
        &self,
        out: Blank<'o, T>,
        plan: Plan,
        parts: usize,
        observe: &Observer<'_, T::Work>,
    ) -> Outcome<'o> {
        let Lens { groups, group_rows, keys, value_width, .. } = self.lens;
        let (len, part_keys) = (self.tally_len(group_rows), keys.div_ceil(parts));
        with_buffer(len.saturating_mul(groups * parts), |all| {
            let (all, lack) = (write_into(all, |all| all.fill(T::Work::zero())), Lack::default());
            split::slices(all, len, self.work(), &|first, some| {
                lack.note(Room::with(&self.room(plan), |mut room| {
                    let mut scores = plan.scores(&mut room);
                    for (number, each) in (first..).zip(some.chunks_mut(len)) {
                        let (row, key) = (number / parts * group_rows, number % parts * part_keys);
                        let (rows, keys) = (row..row + group_rows, key..keys.min(key + part_keys));
                        let tally = &mut Tally::new(each, group_rows).started();
                        self.add_keys(plan, rows, keys, tally, (scores.reborrow(), room.reborrow()));
                    }
                }));
            });
            lack.or(())?;
            let mut tallies = all.chunks_mut(len).map(|each| Tally::new(each, group_rows));
            Ok(out.chunks(group_rows * value_width, |group, out| {
                let tally = tallies.by_ref().take(parts).reduce(Tally::merged).expect("a part");
                observe(group * group_rows, &tally);
                tally.write_means(out.plane(group_rows, value_width))
            }))
        })
    }

    fn tally_len(&self, rows: usize) -> usize {
        rows.saturating_mul(self.lens.value_width + 2)
    }

    fn room(&self, plan: Plan) -> [usize; 5] {
        let (Lens { key_width, value_width, .. }, Plan { is_packed, block, tile, .. }) = (self.lens, plan);
        [
            self.tally_len(tile),
            tile.saturating_mul(key_width),
            plan.scores_len(),
            Factor::<T>::room([key_width, block], is_packed),
            Factor::<T>::room([block, value_width], is_packed),
        ]
    }

    /// Adds these keys to the tally of a tile's rows.
    fn add_keys(
        &self,
        plan: Plan,
        rows: Range<usize>,
        keys: Range<usize>,
        tally: &mut Tally<'_, T::Work>,
        (mut scores, mut room): (PlaneMut<'_, T::Work>, Room<'_, T::Work>),
    ) {
        let Lens { group_rows, key_width, value_width, .. } = self.lens;
        let queries = self.gather(&self.queries, rows.clone(), self.scale, &mut room);
        let queries = Plane::from_slice(queries, rows.len(), key_width);
        let [all_keys, values] = [&self.keys, &self.values].map(|all| all.plane(rows.start / group_rows));
        for block in pieces(self.seen(rows.clone(), keys), plan.block) {
            let mut room = room.reborrow();
            let columns = Factor::new(all_keys.block(block.clone(), 0..key_width).t(), plan.is_packed, &mut room);
            let values = (block.start, values.block(block.clone(), 0..value_width));
            let terms = self.terms(rows.clone(), values, plan.is_packed, &mut room);
            for (place, strip, seen) in self.strips(rows.clone(), plan.strip, block) {
                let queries = (strip.clone(), queries.block(place.clone(), 0..key_width));
                let mut scores = self.scores(queries, (seen.clone(), &columns), scores.reborrow());
                let sums = tally.weigh(place, scores.reborrow());
                self.add_terms(strip.clone(), scores.shared().block(0..strip.len(), 0..seen.len()), &terms, sums);
            }
        }
    }
}
