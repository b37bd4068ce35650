//! Copies the elements of a plane that a stride picks.

use crate::kernel::{copy::write_plane, simd::vectorized_to_256};
use crate::storage::{BlankPlane, Plane, PlaneMut};

/// Fills `to` with the elements of `from` at these steps from its first. Neither is empty.
#[inline]
pub(super) fn copy_phase<T: Copy>(to: PlaneMut<'_, T>, from: Plane<'_, T>, steps: [usize; 2]) {
    let [rows, cols] = to.shared().dims();
    if steps[1] == 2 && from.has_dense_rows() {
        let from = from.stepped([rows, from.cols()], [steps[0], 1]);
        vectorized_to_256!(_ => match cols {
            9.. => copy_every_second::<T, 8>(to, from),
            5.. => copy_every_second::<T, 4>(to, from),
            _ => copy_every_second::<T, 1>(to, from),
        });
    } else {
        BlankPlane::overwrite(to, |to| write_plane(to, from.stepped([rows, cols], steps), false));
    }
}

/// Rows are often short, so this takes pieces that overlap, where a compiler's loop would leave a long scalar tail.
#[inline(always)]
fn copy_every_second<T: Copy, const PIECE: usize>(mut to: PlaneMut<'_, T>, from: Plane<'_, T>) {
    for row in 0..from.rows() {
        // The last element has no pair, if it ends the row.
        let (last, to) = to.row(row).split_last_mut().expect("an element");
        let (pairs, _) = from.row(row)[..2 * to.len()].as_chunks::<2>();
        let mut at = 0;
        while at < to.len() {
            at = at.min(to.len() - PIECE);
            let pairs: [[T; 2]; PIECE] = *pairs[at..].first_chunk().expect("a piece");
            to[at..at + PIECE].copy_from_slice(&core::array::from_fn::<_, PIECE, _>(|lane| pairs[lane][0]));
            at += PIECE;
        }
        *last = from.row(row)[2 * to.len()];
    }
}
