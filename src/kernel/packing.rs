//! Working memory for packed operands and transposed tiles: on the stack when that is enough, otherwise one buffer kept by each thread.

use core::mem::MaybeUninit;

use crate::storage::slots_in;

/// Holds one strip of the left operand and one panel of the right, which is the least that a product needs.
pub(super) const STACK_BYTES: usize = 44 * 1024;
/// The most that [`with_packing_room`] lends.
pub(super) const MAX_BYTES: usize = if cfg!(feature = "std") { 640 * 1024 } else { STACK_BYTES };
const SMALL_BYTES: usize = 3 * 1024;

#[repr(align(64))]
struct Aligned<const BYTES: usize>([u8; BYTES]);

/// Whether [`with_packing_room`] can lend more than [`STACK_BYTES`] on this thread.
#[inline]
pub(super) fn has_large_room() -> bool {
    #[cfg(feature = "std")]
    return kept::reserve();
    #[cfg(not(feature = "std"))]
    false
}

/// Lends room for `len` elements, aligned to a cache line. Above [`STACK_BYTES`], ask [`has_large_room`] first.
#[inline]
pub(super) fn with_packing_room<T>(len: usize, work: &mut dyn FnMut(&mut [MaybeUninit<T>])) {
    match len.saturating_mul(size_of::<T>()) {
        ..=SMALL_BYTES => on_stack::<T, SMALL_BYTES>(len, work),
        #[cfg(feature = "std")]
        bytes if bytes > STACK_BYTES => kept::lend(&mut |room| work(slots_in(room, len))),
        _ => on_stack::<T, STACK_BYTES>(len, work),
    }
}

#[inline(never)]
fn on_stack<T, const BYTES: usize>(len: usize, work: &mut dyn FnMut(&mut [MaybeUninit<T>])) {
    work(slots_in(&mut MaybeUninit::<Aligned<BYTES>>::uninit(), len));
}

#[cfg(feature = "std")]
mod kept {
    use std::{cell::RefCell, mem::MaybeUninit, vec::Vec};

    use super::{Aligned, MAX_BYTES};

    std::thread_local!(static KEPT: RefCell<Vec<Aligned<MAX_BYTES>>> = const { RefCell::new(Vec::new()) });

    /// Fails if there is no memory, if the buffer is in use, or in another thread-local's destructor, after this one's.
    pub(super) fn reserve() -> bool {
        KEPT.try_with(|kept| kept.try_borrow_mut().is_ok_and(|mut kept| kept.try_reserve_exact(1).is_ok())) == Ok(true)
    }

    pub(super) fn lend(work: &mut dyn FnMut(&mut MaybeUninit<Aligned<MAX_BYTES>>)) {
        KEPT.with_borrow_mut(|kept| work(&mut kept.spare_capacity_mut()[0]));
    }
}
