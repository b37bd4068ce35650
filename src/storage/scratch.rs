//! Working memory on the stack.

#![allow(unsafe_code)]

use core::{marker::PhantomData, mem::MaybeUninit, slice};

use super::NoMemory;
use crate::error::Result;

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
pub(crate) fn with_buffer<T: Copy, R>(
    len: usize,
    body: impl FnOnce(&mut [MaybeUninit<T>]) -> core::result::Result<R, NoMemory>,
) -> core::result::Result<R, NoMemory> {
    let mut stack = Scratch::<T, { super::fresh::INLINE_BYTES }>::new();
    let lacking = NoMemory(len.saturating_mul(size_of::<T>()));
    #[cfg(feature = "alloc")]
    let mut heap;
    body(if len <= Scratch::<T, { super::fresh::INLINE_BYTES }>::CAPACITY {
        stack.uninit(len)
    } else {
        #[cfg(not(feature = "alloc"))]
        return Err(lacking);
        #[cfg(feature = "alloc")]
        {
            heap = super::fresh::with_capacity(len).ok_or(lacking)?;
            &mut heap.spare_capacity_mut()[..len]
        }
    })
}

pub(crate) fn with_scratch<T: Copy, R>(len: usize, body: impl FnOnce(&mut [MaybeUninit<T>]) -> R) -> R {
    with_buffer(len, |room| Ok(body(room)))
        .unwrap_or_else(|_| panic!("cannot allocate a working copy of {len} elements"))
}

/// Lends `len` default elements. `Room` is an array of exactly those, or has no size. If it is small they lie in one on
/// the stack, and else on the heap.
#[inline(always)]
pub(crate) fn with_room<Room, T: Copy + Default, R>(
    op: &'static str,
    len: usize,
    body: impl FnOnce(&mut [T]) -> Result<R>,
) -> Result<R> {
    // A function of its own, so that a debug build reserves no `Room` that is too large to use.
    #[inline(always)]
    fn on_stack<Room, T: Copy + Default, R>(len: usize, body: impl FnOnce(&mut [T]) -> R) -> R {
        assert!(len <= size_of::<Room>() / size_of::<T>() && align_of::<Room>() >= align_of::<T>());
        let mut room = MaybeUninit::<Room>::uninit();
        // SAFETY: size and alignment were just checked.
        let room: &mut [MaybeUninit<T>] = unsafe { slice::from_raw_parts_mut(room.as_mut_ptr().cast(), len) };
        room.fill(MaybeUninit::new(T::default()));
        // SAFETY: just written.
        body(unsafe { room.assume_init_mut() })
    }

    // Twice the largest inline tensor, so that its 16-bit floats can widen.
    if const { size_of::<Room>() > 0 && size_of::<Room>() <= 2 * super::fresh::INLINE_BYTES } {
        return on_stack::<Room, T, _>(len, body);
    }
    #[cfg(feature = "alloc")]
    return body(&mut super::fresh::filled_vec(op, &[len], |room| room.fill(MaybeUninit::new(T::default())))?);
    #[cfg(not(feature = "alloc"))]
    match len {
        0 => body(&mut []),
        _ => Err(crate::error::error!(OutOfMemory, op, "working on {len} elements needs the feature `alloc`")),
    }
}
