//! Gathers strided tiles into dense ones, so that kernels only ever loop over slices.

use core::mem::MaybeUninit;

use crate::kernel::copy::write_plane;
use crate::storage::{BlankPlane, Plane, Reused, Scratch, Written, write_into};

/// Copies a plane to the start of `room`, in row-major order.
#[inline]
pub(super) fn gathered<'r, T: Copy>(plane: Plane<'_, T>, room: &'r mut [MaybeUninit<T>]) -> Plane<'r, T> {
    let [rows, cols] = plane.dims();
    let copy = write_into(&mut room[..rows * cols], |out| write_plane(out.plane(rows, cols), plane, false));
    Plane::from_slice(copy, rows, cols)
}

/// Room for tiles of one operand, which lives for `'a` and so cannot change meanwhile.
pub(super) struct Stage<'a, 'r, T> {
    room: Reused<'r, T>,
    holds: Option<Plane<'a, T>>,
}

impl<'a, 'r, T: Copy> Stage<'a, 'r, T> {
    #[inline]
    pub(super) fn new(scratch: &'r mut Scratch<T>) -> Self {
        Self { room: Reused::new(scratch.uninit(Scratch::<T>::CAPACITY)), holds: None }
    }

    /// A dense copy. A broadcast operand gives the same tile again and again, and is gathered once.
    pub(super) fn copy(&mut self, tile: Plane<'a, T>) -> Plane<'_, T> {
        let [rows, cols] = tile.dims();
        let identity =
            |plane: &Plane<'a, T>| (plane.address(0, 0), plane.cols(), plane.row_stride(), plane.col_stride());
        if self.holds.is_none_or(|held| identity(&held) != identity(&tile) || held.rows() < tile.rows()) {
            self.room.write(rows * cols, |out| write_plane(out.plane(rows, cols), tile, false));
            self.holds = Some(tile);
        }
        Plane::from_slice(self.room.values(), rows, cols)
    }

    /// A tile that `write` computes.
    pub(super) fn computed(
        &mut self,
        [rows, cols]: [usize; 2],
        write: impl for<'b> FnOnce(BlankPlane<'b, T>) -> Written<'b>,
    ) -> Plane<'_, T> {
        self.holds = None;
        self.room.write(rows * cols, |out| write(out.plane(rows, cols)));
        Plane::from_slice(self.room.values(), rows, cols)
    }

    /// The tile with rows that are slices.
    #[inline]
    pub(super) fn rows(&mut self, tile: Plane<'a, T>) -> Plane<'_, T> {
        if tile.has_dense_rows() { tile } else { self.copy(tile) }
    }
}
