//! A sum to which several threads add, with the same bits however many they are.

use core::ops::Range;

use crate::element::Number;
use crate::error::Result;
use crate::storage::PlaneMut;
use crate::storage::fresh::{Elements, zeroed_vec};

/// What one task adds to: a range of the total, or zeros of its own where an earlier task has some of that range.
pub(super) struct Share<'t, W> {
    start: usize,
    lent: &'t mut [W],
    own: Option<Elements<W>>,
}

impl<W> Share<'_, W> {
    /// Some rows of the total, unless this share is empty.
    pub(super) fn rows(&mut self, rows: Range<usize>, width: usize) -> Option<PlaneMut<'_, W>> {
        let all = Some(self.own.as_deref_mut().unwrap_or(self.lent)).filter(|all| !all.is_empty())?;
        Some(PlaneMut::from_slice(&mut all[rows.start * width - self.start..], rows.len(), width))
    }

    /// What [`settle`] must add to the total.
    pub(super) fn into_debt(self) -> Option<(usize, Elements<W>)> {
        self.own.map(|own| (self.start, own))
    }
}

/// Hands out ranges of a total, in the order of the tasks.
pub(super) struct Lender<'t, W> {
    rest: &'t mut [W],
    start: usize,
}

impl<'t, W: Number> Lender<'t, W> {
    pub(super) fn new(total: &'t mut [W]) -> Self {
        Self { rest: total, start: 0 }
    }

    pub(super) fn lend(&mut self, op: &'static str, range: Range<usize>) -> Result<Share<'t, W>> {
        if range.start < self.start {
            let own = Some(Elements::new(zeroed_vec(op, &[range.len()])?));
            return Ok(Share { start: range.start, lent: &mut [], own });
        }
        let front = self.rest.split_off_mut(..range.end - self.start).expect("a range of the total");
        let lent = &mut front[range.start - self.start..];
        self.start = range.end;
        Ok(Share { start: range.start, lent, own: None })
    }
}

pub(super) fn settle<W: Number>(total: &mut [W], (start, debt): (usize, Elements<W>)) {
    add(&mut total[start..], &debt);
}

pub(super) fn add<W: Number>(sums: &mut [W], terms: &[W]) {
    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += term);
}
