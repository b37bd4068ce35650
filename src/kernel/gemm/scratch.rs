//! Working memory for packed operands: on the stack when that is enough, otherwise one buffer kept by each thread.

use core::mem::MaybeUninit;

/// Holds one strip of the left operand and one panel of the right, which is the least that a product needs.
pub(super) const STACK_BYTES: usize = 44 * 1024;
/// The most that [`with_scratch`] lends.
pub(super) const MAX_BYTES: usize = if cfg!(feature = "std") { 320 * 1024 } else { STACK_BYTES };
const SMALL_BYTES: usize = 3 * 1024;

#[repr(align(64))]
struct Aligned<const BYTES: usize>([u8; BYTES]);

/// Lends `bytes` uninitialised bytes, aligned to a cache line.
#[inline]
pub(super) fn with_scratch(bytes: usize, work: &mut dyn FnMut(*mut u8)) {
    assert!(bytes <= MAX_BYTES);
    if bytes <= SMALL_BYTES {
        on_stack::<SMALL_BYTES>(work);
    } else if bytes <= STACK_BYTES {
        on_stack::<STACK_BYTES>(work);
    } else {
        #[cfg(feature = "std")]
        on_heap(work);
    }
}

#[inline(never)]
fn on_stack<const BYTES: usize>(work: &mut dyn FnMut(*mut u8)) {
    let mut buffer = MaybeUninit::<Aligned<BYTES>>::uninit();
    work(buffer.as_mut_ptr().cast());
}

#[cfg(feature = "std")]
fn on_heap(work: &mut dyn FnMut(*mut u8)) {
    use std::{boxed::Box, cell::Cell};
    std::thread_local!(static KEPT: Cell<Option<Box<MaybeUninit<Aligned<MAX_BYTES>>>>> = const { Cell::new(None) });

    // A product may run in another thread-local's destructor, after this one's.
    let mut buffer = KEPT.try_with(Cell::take).ok().flatten().unwrap_or_else(Box::new_uninit);
    work(buffer.as_mut_ptr().cast());
    let _ = KEPT.try_with(|kept| kept.set(Some(buffer)));
}
