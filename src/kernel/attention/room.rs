//! The working memory of one thread.

use core::mem::{self, MaybeUninit};

use super::CHUNK;
use crate::kernel::packing::{MAX_BYTES, STACK_BYTES, has_large_room, with_packing_room};
use crate::storage::{NoMemory, with_buffer, write_into};

/// Memory that is handed out from the front, in whole cache lines.
pub(crate) struct Room<'r, W>(&'r mut [MaybeUninit<W>]);

impl<'r, W: Copy> Room<'r, W> {
    /// Lends room from which pieces of these lengths can be taken.
    pub(crate) fn with<R>(pieces: &[usize], body: impl FnOnce(Room<'_, W>) -> R) -> Result<R, NoMemory> {
        let len = pieces.iter().fold(0usize, |len, piece| len.saturating_add(piece.saturating_add(CHUNK)));
        let bytes = len.saturating_mul(size_of::<W>());
        if bytes > STACK_BYTES && (bytes > MAX_BYTES || !has_large_room()) {
            return with_buffer(len, |room| Ok(body(Room(room))));
        }
        let (mut body, mut result) = (Some(body), None);
        with_packing_room(len, &mut |room| result = body.take().map(|body| body(Room(room))));
        Ok(result.expect("one call"))
    }

    /// What is left, for pieces that are soon given back.
    #[inline]
    pub(crate) fn reborrow(&mut self) -> Room<'_, W> {
        Room(self.0)
    }

    #[inline]
    pub(crate) fn take(&mut self, len: usize) -> &'r mut [MaybeUninit<W>] {
        let (piece, rest) = mem::take(&mut self.0).split_at_mut(len.next_multiple_of(CHUNK));
        self.0 = rest;
        &mut piece[..len]
    }

    #[inline]
    pub(crate) fn filled(&mut self, len: usize, value: W) -> &'r mut [W] {
        write_into(self.take(len), |piece| piece.fill(value))
    }
}
