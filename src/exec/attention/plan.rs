//! How attention is cut into tiles, strips and blocks.

use super::{Attention, Hiding, Lens};
use crate::element::Float;
use crate::kernel::attention::{CHUNK, MOST_KEYS, STRIP, room::Room};
use crate::storage::PlaneMut;

/// Up to this many rows of a group, its keys and values are read where they lie.
const FEW_ROWS: usize = 8;

/// The method and the blocks decide the order of a row's sums, so they depend on the operands alone.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) is_packed: bool,
    /// The keys that are prepared at once.
    pub(super) block: usize,
    /// The most rows that pass over a prepared block.
    pub(super) tile: usize,
    /// The most rows whose scores are held at once.
    pub(super) strip: usize,
}

impl Plan {
    /// The rows of the room for scores, and their pitch. A further chunk keeps them out of each other's cache sets.
    fn score_room(self) -> [usize; 2] {
        [self.strip.min(self.tile), self.block.next_multiple_of(CHUNK) + CHUNK]
    }

    /// The piece that [`Self::scores`] takes.
    pub(super) fn scores_len(self) -> usize {
        self.score_room().iter().product()
    }

    pub(super) fn scores<'r, W: Float>(self, room: &mut Room<'r, W>) -> PlaneMut<'r, W> {
        let [rows, pitch] = self.score_room();
        PlaneMut::from_slice(room.filled(rows * pitch, W::zero()), rows, pitch)
    }
}

impl<T: Float> Attention<'_, T> {
    /// There must be a row. A tile and a block together stay in the second-level cache, or if not packed on the stack.
    pub(super) fn plan(&self, is_inline: bool) -> Plan {
        let Lens { group_rows, keys, key_width, value_width, .. } = self.lens;
        let is_dense = self.keys.plane(0).has_dense_rows() && self.values.plane(0).has_dense_rows();
        let is_packed = !(is_dense && (is_inline || group_rows <= FEW_ROWS));
        let row_bytes = (key_width + value_width).max(1).saturating_mul(size_of::<T::Work>());
        let (block, tile) = if is_packed {
            let whole = |bytes: usize, unit: usize| (bytes / row_bytes / unit).max(2) * unit;
            (whole(128 << 10, 32).min(MOST_KEYS), whole(192 << 10, STRIP).min(16 * STRIP))
        } else {
            (MOST_KEYS / 2, ((16 << 10) / row_bytes).clamp(1, FEW_ROWS))
        };
        Plan { is_packed, block: block.min(keys).max(1), tile: tile.min(group_rows), strip: STRIP }
    }

    /// The work of the forward pass, as `parallel` counts it.
    pub(super) fn work(&self) -> usize {
        let Lens { groups, group_rows, queries, keys, key_width, value_width } = self.lens;
        let seen = if matches!(self.hiding, Hiding::Future) { keys - keys.min(queries) / 2 } else { keys };
        // Reading a key costs as much as four rows' use of it, and an exponential as sixteen terms of a product.
        let factors = [groups, group_rows + 4, seen, (key_width + value_width) / 2 + 8];
        factors.into_iter().fold(size_of::<T::Work>(), usize::saturating_mul)
    }
}
