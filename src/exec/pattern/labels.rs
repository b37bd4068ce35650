//! The axes of an `einsum`, by their labels.

use super::bit;
use super::formula::LABELS;

/// Labels in an order, from the outermost axis.
pub(super) type Labels = tinyvec::ArrayVec<[u8; LABELS]>;

/// The order in which a tensor is to be written.
pub(super) struct Order {
    pub(super) labels: Labels,
    /// Otherwise it is only a wish, and the writer leaves here the order that it chose.
    pub(super) is_required: bool,
}

impl Order {
    pub(super) fn get_or_choose(&mut self, choice: impl FnOnce() -> Labels) -> &Labels {
        if !self.is_required {
            self.labels = choice();
        }
        &self.labels
    }
}

pub(super) fn members(mut set: u64) -> impl Iterator<Item = u8> {
    core::iter::from_fn(move || {
        let label = (set != 0).then(|| set.trailing_zeros() as u8)?;
        set &= set - 1;
        Some(label)
    })
}

#[inline]
pub(super) fn set_of(labels: &[u8]) -> u64 {
    labels.iter().fold(0, |set, &label| set | bit(label.into()))
}

#[inline]
pub(super) fn has(set: u64, label: u8) -> bool {
    set & bit(label.into()) != 0
}

/// Those of `labels` that are in a set.
pub(super) fn within(labels: &[u8], set: u64) -> impl Iterator<Item = u8> {
    labels.iter().copied().filter(move |&label| has(set, label))
}

/// The length of each label.
#[derive(Clone, Copy)]
pub(super) struct LabelLens<'l>(pub(super) &'l [usize; LABELS]);

impl LabelLens<'_> {
    #[inline]
    pub(super) fn of(self, label: u8) -> usize {
        self.0[usize::from(label)]
    }

    /// The number of elements that a set of labels spans. An overflow gives more than any memory holds.
    #[inline]
    pub(super) fn size(self, set: u64) -> usize {
        members(set).fold(1, |size, label| size.saturating_mul(self.of(label)))
    }
}
