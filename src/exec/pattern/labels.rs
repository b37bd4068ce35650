//! The axes of an `einsum`, by their labels.

use super::bit;
use super::formula::LABELS;

/// Labels in an order, from the outermost axis.
pub(super) type Labels = tinyvec::ArrayVec<[u8; LABELS]>;

pub(super) fn set_of(labels: &[u8]) -> u64 {
    labels.iter().fold(0, |set, &label| set | bit(label.into()))
}

pub(super) fn has(set: u64, label: u8) -> bool {
    set & bit(label.into()) != 0
}

/// Those of `labels` that are in a set.
pub(super) fn within(labels: &[u8], set: u64) -> impl Iterator<Item = u8> {
    labels.iter().copied().filter(move |&label| has(set, label))
}

/// The length of each label.
#[derive(Clone, Copy)]
pub(super) struct Lens<'l>(pub(super) &'l [usize; LABELS]);

impl Lens<'_> {
    pub(super) fn of(self, label: u8) -> usize {
        self.0[usize::from(label)]
    }

    /// The number of elements that a set of labels spans. An overflow gives more than any memory holds.
    pub(super) fn size(self, mut set: u64) -> usize {
        let mut size = 1usize;
        while set != 0 {
            (size, set) = (size.saturating_mul(self.0[set.trailing_zeros() as usize]), set & (set - 1));
        }
        size
    }
}
