//! Gathers strided tiles into dense ones, so that kernels only ever loop over slices.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use crate::kernel::copy::copy_plane;
use crate::storage::{Plane, PlaneMut, Scratch};

/// Copies a plane to the start of `room`, in row-major order.
#[inline]
pub(super) fn gathered<'r, T: Copy>(plane: Plane<'_, T>, room: &'r mut [MaybeUninit<T>]) -> Plane<'r, T> {
    let (rows, cols) = (plane.rows(), plane.cols());
    let room = &mut room[..rows * cols];
    copy_plane(plane, PlaneMut::from_slice(room, rows, cols));
    // SAFETY: the copy wrote every element.
    Plane::from_slice(unsafe { room.assume_init_ref() }, rows, cols)
}

/// Room for tiles of one operand, which lives for `'a` and so cannot change meanwhile.
pub(super) struct Stage<'a, 'r, T> {
    room: &'r mut [MaybeUninit<T>],
    holds: Option<Plane<'a, T>>,
}

impl<'a, 'r, T: Copy> Stage<'a, 'r, T> {
    #[inline]
    pub(super) fn new(scratch: &'r mut Scratch<T>) -> Self {
        Self { room: scratch.uninit(Scratch::<T>::CAPACITY), holds: None }
    }

    /// A dense copy. A broadcast operand gives the same tile again and again, and is gathered once.
    pub(super) fn copy(&mut self, tile: Plane<'a, T>) -> Plane<'_, T> {
        let identity =
            |plane: &Plane<'a, T>| (plane.address(0, 0), plane.cols(), plane.row_stride(), plane.col_stride());
        if self.holds.is_none_or(|held| identity(&held) != identity(&tile) || held.rows() < tile.rows()) {
            gathered(tile, self.room);
            self.holds = Some(tile);
        }
        // SAFETY: these rows were gathered now, or by an earlier call.
        Plane::from_slice(unsafe { self.room[..tile.rows() * tile.cols()].assume_init_ref() }, tile.rows(), tile.cols())
    }

    /// The tile with rows that are slices.
    #[inline]
    pub(super) fn rows(&mut self, tile: Plane<'a, T>) -> Plane<'_, T> {
        if tile.has_dense_rows() { tile } else { self.copy(tile) }
    }
}
