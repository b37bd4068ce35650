//! Working memory on the stack.

use core::{marker::PhantomData, mem::MaybeUninit};

use super::{NoMemory, slots_in, write_into};
use crate::error::Result;

/// The largest inline tensor.
pub(crate) const INLINE_BYTES: usize = 16 << 10;
/// The size of a staged tile: half of a usual L1 cache, and far less where stacks are small.
pub(crate) const TILE_BYTES: usize = if cfg!(feature = "std") { 16 << 10 } else { 512 };

/// Bytes that start a cache line.
#[repr(align(64))]
struct Lines<const BYTES: usize>([u8; BYTES]);

/// Uninitialised room for `BYTES` bytes of `T`, aligned to a cache line.
pub(crate) struct Scratch<T, const BYTES: usize = TILE_BYTES>(MaybeUninit<Lines<BYTES>>, PhantomData<T>);

impl<T: Copy, const BYTES: usize> Scratch<T, BYTES> {
    pub(crate) const CAPACITY: usize = match size_of::<T>() {
        0 => usize::MAX,
        size if align_of::<T>() <= 64 => BYTES / size,
        _ => 0,
    };

    /// Not inlined in a debug build, which would then keep a second copy in the caller's frame.
    #[inline]
    pub(crate) fn new() -> Self {
        const { Self(MaybeUninit::uninit(), PhantomData) }
    }

    #[inline(always)]
    pub(crate) fn uninit(&mut self, len: usize) -> &mut [MaybeUninit<T>] {
        slots_in(&mut self.0, len)
    }

    #[inline(always)]
    pub(crate) fn filled(&mut self, len: usize, value: T) -> &mut [T] {
        filled(self.uninit(len), value)
    }
}

#[inline(always)]
fn filled<T: Copy>(room: &mut [MaybeUninit<T>], value: T) -> &mut [T] {
    write_into(
        room,
        #[inline(always)]
        |room| room.fill(value),
    )
}

/// Lends room for `len` elements. It is on the stack up to the size of the largest inline tensor, and on the heap above.
#[inline(never)]
pub(crate) fn with_buffer<T: Copy, R>(
    len: usize,
    body: impl FnOnce(&mut [MaybeUninit<T>]) -> core::result::Result<R, NoMemory>,
) -> core::result::Result<R, NoMemory> {
    let mut stack = Scratch::<T, INLINE_BYTES>::new();
    if len <= Scratch::<T, INLINE_BYTES>::CAPACITY {
        return body(stack.uninit(len));
    }
    #[cfg(feature = "alloc")]
    if let Some(mut heap) = super::fresh::with_capacity(len) {
        let result = body(&mut heap.spare_capacity_mut()[..len]);
        super::fresh::release(heap);
        return result;
    }
    Err(NoMemory(len.saturating_mul(size_of::<T>())))
}

/// Lends `len` default elements. `Room` is an array of exactly those, or has no size. If it is small they lie in one on
/// the stack, and else on the heap.
#[inline(always)]
pub(crate) fn with_defaults<Room, T: Copy + Default, R>(
    op: &'static str,
    len: usize,
    body: impl FnOnce(&mut [T]) -> Result<R>,
) -> Result<R> {
    // A function of its own, so that a debug build reserves no `Room` that is too large to use.
    #[inline(always)]
    fn on_stack<Room, T: Copy + Default, R>(len: usize, body: impl FnOnce(&mut [T]) -> R) -> R {
        body(filled(slots_in(&mut MaybeUninit::<Room>::uninit(), len), T::default()))
    }

    // Twice the largest inline tensor, so that its 16-bit floats can widen.
    if const { size_of::<Room>() > 0 && size_of::<Room>() <= 2 * INLINE_BYTES } {
        return on_stack::<Room, T, _>(len, body);
    }
    #[cfg(feature = "alloc")]
    return body(&mut super::fresh::written_vec(op, &[len], |room| Ok(room.fill(T::default())))?);
    #[cfg(not(feature = "alloc"))]
    match len {
        0 => body(&mut []),
        _ => Err(crate::error::error!(OutOfMemory, op, "working on {len} elements needs the feature `alloc`")),
    }
}
