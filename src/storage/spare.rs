//! Large buffers that tensors have finished with, kept for the next results.
//!
//! Allocators give large freed blocks back to the system, so a loop that makes temporaries would fault every page in
//! again on each turn.

use core::alloc::Layout;
use core::ops::RangeInclusive;
use std::sync::Mutex;

use super::fresh::Block;

/// The bytes of a buffer that is kept. Allocators keep smaller ones themselves.
pub(super) const SIZES: RangeInclusive<usize> = 128 << 10..=16 << 20;
/// The most that the whole process keeps.
const MOST_BYTES: usize = 32 << 20;
const MOST_BLOCKS: usize = 32;

/// The newest first. No thread ever waits for the lock: it uses the allocator instead.
static KEPT: Mutex<[Option<Block>; MOST_BLOCKS]> = Mutex::new([const { None }; MOST_BLOCKS]);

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

/// Keeps a block, and frees the oldest that no longer fit.
pub(super) fn keep(block: Block) {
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
