//! Which keys each query sees, and what keeps the others out of its result.

use core::ops::Range;

use num_traits::{Float as _, Zero};

use super::{Attention, pieces};
use crate::element::Float;
use crate::error::{Result, error};
use crate::kernel::attention::factor::{self, Factor};
use crate::kernel::attention::{CHUNK, MOST_KEYS, masks, room::Room};
use crate::layout::rules;
use crate::storage::{Plane, PlaneMut, Strided};

pub enum Hiding<'a, T> {
    Nothing,
    /// The last query sees every key, and each before it one fewer.
    Future,
    /// What is false.
    Mask(Strided<'a, bool>),
    /// What is minus infinity. The rest is added to the scores.
    Bias(Strided<'a, T>),
}

impl<T> Hiding<'_, T> {
    /// The lengths of the mask or bias, if there is one.
    pub(crate) fn dims(&self) -> &[usize] {
        match self {
            Self::Nothing | Self::Future => &[],
            Self::Mask(mask) => mask.dims(),
            Self::Bias(bias) => bias.dims(),
        }
    }

    pub(super) fn stretch_to(&mut self, op: &'static str, scores: &[usize]) -> Result<()> {
        let own = self.dims();
        if !rules::stretches(own, scores) {
            return Err(error!(
                Shape,
                op, "a mask or bias of shape {own:?} must broadcast to [.., heads, queries, keys], which is {scores:?}"
            ));
        }
        match self {
            Self::Nothing | Self::Future => Ok(()),
            Self::Mask(mask) => mask.broadcast_to(op, scores),
            Self::Bias(bias) => bias.broadcast_to(op, scores),
        }
    }
}

/// Rows, one for each key of a block, that are summed with the weights of those keys.
pub(super) struct Terms<'a, T: Float> {
    factor: Factor<'a, T>,
    first_key: usize,
    /// The rows, if one that may be hidden is not finite: even its weight of zero would spoil a sum.
    spoiled: Option<Plane<'a, T>>,
}

impl<T: Float> Attention<'_, T> {
    /// How many keys a query sees under the causal rule.
    fn past(&self, query: usize) -> usize {
        (query + 1 + self.lens.keys).saturating_sub(self.lens.queries)
    }

    /// These keys, without those at their end that none of the rows sees.
    pub(super) fn seen(&self, rows: Range<usize>, keys: Range<usize>) -> Range<usize> {
        fn reach<'m, M: Copy + PartialEq + 'm>(
            parts: impl Iterator<Item = (Range<usize>, Plane<'m, M>)>,
            keys: &Range<usize>,
            hidden: M,
        ) -> usize {
            parts.fold(0, |least, (_, part)| masks::reach(part.block(0..part.rows(), keys.clone()), hidden, least))
        }
        let len = match &self.hiding {
            Hiding::Nothing => keys.len(),
            Hiding::Future => {
                let last = self.lens.heads_of(rows).fold(0, |last, (_, _, queries)| last.max(queries.end - 1));
                self.past(last).saturating_sub(keys.start).min(keys.len())
            }
            Hiding::Mask(mask) => reach(self.by_heads(mask, rows), &keys, false),
            Hiding::Bias(bias) => reach(self.by_heads(bias, rows), &keys, T::neg_infinity()),
        };
        keys.start..keys.start + len
    }

    /// The strips of these rows that see any of these keys: their place among the rows, the rows, and the keys.
    pub(super) fn strips(
        &self,
        rows: Range<usize>,
        height: usize,
        keys: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, Range<usize>, Range<usize>)> {
        pieces(rows.clone(), height).filter_map(move |strip| {
            let seen = self.seen(strip.clone(), keys.clone());
            (!seen.is_empty()).then(|| (strip.start - rows.start..strip.end - rows.start, strip, seen))
        })
    }

    /// Applies the rule to the scores of these rows and keys, and hides any columns after theirs.
    fn hide(&self, rows: Range<usize>, keys: Range<usize>, mut scores: PlaneMut<'_, T::Work>) {
        let hidden = T::Work::neg_infinity();
        if keys.len() < scores.shared().cols() {
            (0..rows.len()).for_each(|row| scores.row(row)[keys.len()..].fill(hidden));
        }
        match &self.hiding {
            Hiding::Nothing => {}
            Hiding::Future => {
                for (place, _, queries) in self.lens.heads_of(rows) {
                    for (row, query) in place.zip(queries).take_while(|&(_, query)| self.past(query) < keys.end) {
                        scores.row(row)[self.past(query).saturating_sub(keys.start)..keys.len()].fill(hidden);
                    }
                }
            }
            Hiding::Mask(mask) => {
                for (place, part) in self.by_heads(mask, rows) {
                    let part = part.block(0..place.len(), keys.clone());
                    masks::keep_where(scores.reborrow().block(place, 0..keys.len()), part);
                }
            }
            Hiding::Bias(bias) => {
                for (place, part) in self.by_heads(bias, rows) {
                    let part = part.block(0..place.len(), keys.clone());
                    masks::add_bias(scores.reborrow().block(place, 0..keys.len()), part);
                }
            }
        }
    }

    /// The scores of these rows and keys, at the start of `room` and padded to whole chunks. `queries` are those rows,
    /// and `columns` starts with those keys.
    pub(super) fn scores<'r>(
        &self,
        (rows, queries): (Range<usize>, Plane<'_, T::Work>),
        (keys, columns): (Range<usize>, &Factor<'_, T>),
        room: PlaneMut<'r, T::Work>,
    ) -> PlaneMut<'r, T::Work> {
        let mut scores = room.block(0..rows.len(), 0..keys.len().next_multiple_of(CHUNK));
        columns.write_product(queries, scores.reborrow().block(0..rows.len(), 0..keys.len()));
        self.hide(rows, keys, scores.reborrow());
        scores
    }

    /// Prepares `block`, which starts at `first_key`, for the sums of these rows.
    pub(super) fn terms<'r>(
        &self,
        rows: Range<usize>,
        (first_key, block): (usize, Plane<'r, T>),
        is_packed: bool,
        room: &mut Room<'r, T::Work>,
    ) -> Terms<'r, T> {
        let seen_by_all = match self.hiding {
            Hiding::Nothing => usize::MAX,
            Hiding::Future => {
                self.past(self.lens.heads_of(rows).map(|(_, _, queries)| queries.start).min().unwrap_or(0))
            }
            Hiding::Mask(_) | Hiding::Bias(_) => 0,
        };
        let (factor, doubtful) = (Factor::new(block, is_packed, room), seen_by_all.saturating_sub(first_key));
        let is_spoiled =
            doubtful < block.rows() && !factor::is_finite(block.block(doubtful..block.rows(), 0..block.cols()));
        Terms { factor, first_key, spoiled: is_spoiled.then_some(block) }
    }

    /// `sums += weights * terms`, where no hidden key has a part.
    pub(super) fn add_terms(
        &self,
        rows: Range<usize>,
        weights: Plane<'_, T::Work>,
        terms: &Terms<'_, T>,
        mut sums: PlaneMut<'_, T::Work>,
    ) {
        let Some(block) = terms.spoiled else { return terms.factor.add_product(weights, sums) };
        let keys = terms.first_key..terms.first_key + weights.cols();
        for (at, row) in rows.enumerate() {
            let mut marks = [T::Work::zero(); MOST_KEYS];
            self.hide(row..row + 1, keys.clone(), PlaneMut::from_slice(&mut marks, 1, keys.len()));
            factor::add_visible(weights.row(at), &marks, block, sums.row(at));
        }
    }
}
