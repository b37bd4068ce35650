//! Large buffers that tensors have finished with, kept for the next results.
//!
//! Allocators give large freed blocks back to the system, so a loop that makes temporaries would fault every page in
//! again on each turn.

use core::alloc::Layout;
use core::cell::Cell;
use core::ops::RangeInclusive;
use std::sync::Mutex;

use super::fresh::Block;

/// The bytes of a buffer that may be kept.
pub(super) const SIZES: RangeInclusive<usize> = 32 << 10..=16 << 20;
/// Allocators keep less free memory than this themselves.
const ALLOCATORS_KEEP: usize = 128 << 10;
/// The most that the whole process keeps.
const MOST_BYTES: usize = 32 << 20;
const MOST_BLOCKS: usize = 32;

/// The newest first. No thread ever waits for the lock: it uses the allocator instead.
static KEPT: Mutex<[Option<Block>; MOST_BLOCKS]> = Mutex::new([const { None }; MOST_BLOCKS]);

std::thread_local! {
    /// The bytes that this thread has left with the allocator, and not asked for again.
    static FREED: Cell<usize> = const { Cell::new(0) };
}

/// What to allocate for `wanted`. A buffer that is always kept is up to an eighth larger, so that it still serves when
/// lengths creep up from one turn to the next.
pub(super) fn about_to_allocate(wanted: Layout, element_bytes: usize) -> Layout {
    FREED.set(FREED.get().saturating_sub(wanted.size()));
    if !(ALLOCATORS_KEEP..*SIZES.end()).contains(&wanted.size()) {
        return wanted;
    }
    let len = wanted.size() / element_bytes;
    let bytes = len.next_multiple_of(1 << len.ilog2().saturating_sub(3)) * element_bytes;
    Layout::from_size_align(bytes, wanted.align()).ok().filter(|_| SIZES.contains(&bytes)).unwrap_or(wanted)
}

/// The smallest block for these elements that is at most half as large again, and of equal ones the newest.
pub(super) fn take(wanted: Layout, element_bytes: usize) -> Option<Block> {
    let suits = |own: Layout| {
        own.align() == wanted.align()
            && own.size().is_multiple_of(element_bytes)
            && (wanted.size()..=wanted.size() + wanted.size() / 2).contains(&own.size())
    };
    let mut kept = KEPT.try_lock().ok()?;
    let layouts = kept.iter().map_while(Option::as_ref).map(Block::layout);
    let (at, _) = layouts.enumerate().filter(|&(_, own)| suits(own)).min_by_key(|(_, own)| own.size())?;
    kept[at..].rotate_left(1);
    kept[MOST_BLOCKS - 1].take()
}

/// Keeps a block unless the allocator would, and frees the oldest that no longer fit.
pub(super) fn keep(block: Block) {
    let freed = FREED.get() + block.layout().size();
    if freed < ALLOCATORS_KEEP {
        return FREED.set(freed);
    }
    let Ok(mut kept) = KEPT.try_lock() else { return };
    kept.rotate_right(1);
    kept[0] = Some(block);
    let mut bytes = 0;
    for slot in kept.iter_mut() {
        bytes += slot.as_ref().map_or(0, |block| block.layout().size());
        if bytes > MOST_BYTES {
            *slot = None;
        }
    }
}

/// Frees every block.
pub(super) fn clear() {
    if let Ok(mut kept) = KEPT.try_lock() {
        kept.fill_with(|| None);
    }
}
