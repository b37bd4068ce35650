//! Working memory on the stack.

#![allow(unsafe_code)]

use core::{marker::PhantomData, mem::MaybeUninit, slice};

/// The size of a staged tile: half of a usual L1 cache, and far less where stacks are small.
pub(crate) const TILE_BYTES: usize = if cfg!(feature = "std") { 16 << 10 } else { 512 };

/// Uninitialised room for `BYTES` bytes of `T`, aligned to a cache line.
#[repr(C, align(64))]
pub(crate) struct Scratch<T, const BYTES: usize = TILE_BYTES>(MaybeUninit<[u8; BYTES]>, PhantomData<T>);

impl<T: Copy, const BYTES: usize> Scratch<T, BYTES> {
    pub(crate) const CAPACITY: usize = match size_of::<T>() {
        0 => usize::MAX,
        size if align_of::<T>() <= 64 => BYTES / size,
        _ => 0,
    };

    #[inline(always)]
    pub(crate) fn new() -> Self {
        // SAFETY: both fields are valid uninitialised. Building them in place makes debug builds copy the bytes.
        #[allow(clippy::uninit_assumed_init)]
        unsafe {
            MaybeUninit::uninit().assume_init()
        }
    }

    #[inline(always)]
    pub(crate) fn uninit(&mut self, len: usize) -> &mut [MaybeUninit<T>] {
        assert!(len <= Self::CAPACITY);
        let start =
            if len == 0 || size_of::<T>() == 0 { core::ptr::dangling_mut() } else { self.0.as_mut_ptr().cast() };
        // SAFETY: `CAPACITY` accounts for size and alignment.
        unsafe { slice::from_raw_parts_mut(start, len) }
    }

    #[inline(always)]
    pub(crate) fn filled(&mut self, len: usize, value: T) -> &mut [T] {
        let room = self.uninit(len);
        room.fill(MaybeUninit::new(value));
        // SAFETY: just written.
        unsafe { room.assume_init_mut() }
    }
}

/// Lends room for `len` elements. It is on the stack up to the size of the largest inline tensor, and on the heap above.
#[inline(never)]
pub(crate) fn with_scratch<T: Copy, R>(len: usize, body: impl FnOnce(&mut [MaybeUninit<T>]) -> R) -> R {
    let mut stack = Scratch::<T, { super::fresh::INLINE_BYTES }>::new();
    #[cfg(feature = "alloc")]
    let mut heap;
    body(match len {
        #[cfg(feature = "alloc")]
        _ if len > Scratch::<T, { super::fresh::INLINE_BYTES }>::CAPACITY => {
            heap = alloc::boxed::Box::new_uninit_slice(len);
            &mut heap[..]
        }
        _ => stack.uninit(len),
    })
}
