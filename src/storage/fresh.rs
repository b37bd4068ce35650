//! Buffers on the heap: making them with no needless write, and giving them up.

#![allow(unsafe_code)]

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::mem::MaybeUninit;
#[cfg(feature = "alloc")]
use core::{
    alloc::Layout,
    marker::PhantomData,
    mem::ManuallyDrop,
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

#[cfg(feature = "std")]
use super::spare;
#[cfg(feature = "alloc")]
use crate::error::{Result, error};
#[cfg(feature = "alloc")]
use crate::layout::rules;

/// The largest inline tensor.
pub(crate) const INLINE_BYTES: usize = 16 << 10;

#[cfg(feature = "alloc")]
#[inline]
pub(crate) fn filled_vec<T>(
    op: &'static str,
    dims: &[usize],
    fill: impl FnOnce(&mut [MaybeUninit<T>]),
) -> Result<Vec<T>> {
    written_vec(op, dims, |out| {
        // SAFETY: as the caller promises.
        let (slots, written) = unsafe { out.assume_written() };
        fill(slots);
        Ok(written)
    })
}

/// The row-major elements of these lengths. `write` is not called if there are none.
#[cfg(feature = "alloc")]
#[inline]
pub(crate) fn written_vec<T>(
    op: &'static str,
    dims: &[usize],
    write: impl for<'a> FnOnce(super::Blank<'a, T>) -> super::Outcome<'a>,
) -> Result<Vec<T>> {
    let len = rules::count(op, dims)?;
    let Some(mut vec) = with_capacity(len) else { return Err(too_large(op, dims, size_of::<T>())) };
    if len > 0 {
        super::try_write_into(&mut vec.spare_capacity_mut()[..len], write).map_err(|lack| lack.in_op(op))?;
    }
    // SAFETY: `write` gave the proof.
    unsafe { vec.set_len(len) };
    Ok(vec)
}

/// Zeros of an element type. Pages that are never written take no memory.
#[cfg(feature = "alloc")]
pub(crate) fn zeroed_vec<T>(op: &'static str, dims: &[usize]) -> Result<Vec<T>> {
    assert!(crate::element::is_plain::<T>());
    let len = rules::count(op, dims)?;
    let Some(mut vec) = allocate(len, true) else { return Err(too_large(op, dims, size_of::<T>())) };
    // SAFETY: these bytes are zero, which is a value of every element type.
    unsafe { vec.set_len(len) };
    Ok(vec)
}

#[cfg(feature = "alloc")]
#[cold]
fn too_large(op: &'static str, dims: &[usize], element_bytes: usize) -> crate::Error {
    let bytes = dims.iter().product::<usize>() as u128 * element_bytes as u128;
    error!(OutOfMemory, op, "cannot allocate {bytes} bytes for shape {dims:?}")
}

/// `Vec::try_reserve_exact` does the same, but out of line: a tenth of the time of adding 1,024 floats.
#[cfg(feature = "alloc")]
#[inline]
pub(crate) fn with_capacity<T>(len: usize) -> Option<Vec<T>> {
    allocate(len, false)
}

/// Room for at least `len` elements. If `zeroed`, the bytes of those are zero.
#[cfg(feature = "alloc")]
#[inline(always)]
fn allocate<T>(len: usize, zeroed: bool) -> Option<Vec<T>> {
    let layout = Layout::array::<T>(len).ok()?;
    let (start, capacity) = match layout.size() {
        0 => return Some(Vec::new()),
        #[cfg(feature = "std")]
        bytes if bytes >= *spare::SIZES.start() => {
            let block = ManuallyDrop::new(Block::large(layout, size_of::<T>(), zeroed)?);
            (block.start, block.layout.size() / size_of::<T>())
        }
        _ => (ManuallyDrop::new(Block::new(layout, zeroed)?).start, len),
    };
    // SAFETY: the global allocator gave the block, with the layout of this many elements.
    Some(unsafe { Vec::from_raw_parts(start.as_ptr().cast(), 0, capacity) })
}

/// Drops a vector, and keeps its memory for another result if that is worth while.
#[cfg(feature = "alloc")]
#[inline]
pub(crate) fn release<T>(vec: Vec<T>) {
    #[cfg(feature = "std")]
    if let Ok(layout) = Layout::array::<T>(vec.capacity())
        && spare::SIZES.contains(&layout.size())
    {
        let mut vec = vec;
        vec.clear();
        let start = NonNull::new(ManuallyDrop::new(vec).as_mut_ptr().cast()).expect("an allocation");
        return spare::keep(Block { start, layout });
    }
    drop(vec);
}

/// Memory from the global allocator, which is freed on drop.
#[cfg(feature = "alloc")]
pub(super) struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a block holds no values, and any thread may free it.
#[cfg(feature = "alloc")]
unsafe impl Send for Block {}

#[cfg(feature = "alloc")]
impl Block {
    #[inline(always)]
    fn new(layout: Layout, zeroed: bool) -> Option<Self> {
        assert!(layout.size() > 0);
        // SAFETY: the size is not zero.
        let start = unsafe { if zeroed { alloc::alloc::alloc_zeroed(layout) } else { alloc::alloc::alloc(layout) } };
        Some(Self { start: NonNull::new(start)?, layout })
    }

    /// A block of whole elements, which may be more than `layout` asks for.
    #[cfg(feature = "std")]
    #[inline(never)]
    fn large(layout: Layout, element_bytes: usize, zeroed: bool) -> Option<Self> {
        if let Some(block) = spare::take(layout, element_bytes) {
            if zeroed {
                // SAFETY: the block is at least this large.
                unsafe { block.start.write_bytes(0, layout.size()) };
            }
            return Some(block);
        }
        let block = Self::new(layout, zeroed).or_else(|| {
            spare::clear();
            Self::new(layout, zeroed)
        })?;
        #[cfg(all(target_os = "linux", not(miri)))]
        if layout.size() >= 4 << 20 {
            ask_for_huge_pages(block.start.as_ptr(), layout.size());
        }
        Some(block)
    }

    #[cfg(feature = "std")]
    pub(super) fn layout(&self) -> Layout {
        self.layout
    }
}

#[cfg(feature = "alloc")]
impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the global allocator gave this block, with this layout.
        unsafe { alloc::alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

/// A `Vec` that goes to [`release`] when it is dropped.
///
/// A `Drop` for a generic type would demand that whatever the elements borrow outlive it, which `Vec` does not. So the
/// part that has one knows no `T`, and the marker tells the compiler that elements are dropped.
#[cfg(feature = "alloc")]
pub(crate) struct Elements<T>(ErasedVec, PhantomData<Vec<T>>);

#[cfg(feature = "alloc")]
struct ErasedVec {
    start: NonNull<u8>,
    len: usize,
    capacity: usize,
    release: unsafe fn(NonNull<u8>, usize, usize),
}

// SAFETY: it lives only in `Elements`, whose marker asks of `T` what `Vec` does.
#[cfg(feature = "alloc")]
unsafe impl Send for ErasedVec {}
// SAFETY: as above.
#[cfg(feature = "alloc")]
unsafe impl Sync for ErasedVec {}

#[cfg(feature = "alloc")]
impl Drop for ErasedVec {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the function is the one for this vector's type, and the parts are not used again.
        unsafe { (self.release)(self.start, self.len, self.capacity) }
    }
}

#[cfg(feature = "alloc")]
impl<T> Elements<T> {
    #[inline(always)]
    pub(crate) fn new(vec: Vec<T>) -> Self {
        unsafe fn release_parts<T>(start: NonNull<u8>, len: usize, capacity: usize) {
            // SAFETY: the caller gives up the parts of a `Vec<T>`.
            release(unsafe { Vec::<T>::from_raw_parts(start.as_ptr().cast(), len, capacity) });
        }
        let (start, len, capacity) = vec.into_raw_parts();
        let start = NonNull::new(start.cast()).expect("a vector's address");
        Self(ErasedVec { start, len, capacity, release: release_parts::<T> }, PhantomData)
    }

    #[inline(always)]
    pub(crate) fn into_vec(self) -> Vec<T> {
        let parts = ManuallyDrop::new(self.0);
        // SAFETY: these are the parts of a `Vec<T>`, which nothing else drops.
        unsafe { Vec::from_raw_parts(parts.start.as_ptr().cast(), parts.len, parts.capacity) }
    }
}

#[cfg(feature = "alloc")]
impl<T> Deref for Elements<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: these are the vector's elements.
        unsafe { NonNull::slice_from_raw_parts(self.0.start.cast(), self.0.len).as_ref() }
    }
}

#[cfg(feature = "alloc")]
impl<T> DerefMut for Elements<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `self` is borrowed mutably.
        unsafe { NonNull::slice_from_raw_parts(self.0.start.cast(), self.0.len).as_mut() }
    }
}

/// Panics if there is no memory, where a `Vec` would abort.
#[cfg(feature = "alloc")]
impl<T: Clone> Clone for Elements<T> {
    #[inline]
    #[track_caller]
    fn clone(&self) -> Self {
        let Some(mut vec) = with_capacity(self.len()) else {
            let bytes = size_of_val::<[T]>(self);
            crate::error::fail(error!(OutOfMemory, "clone", "cannot allocate {bytes} bytes"))
        };
        vec.extend_from_slice(self);
        Self::new(vec)
    }
}

/// Faulting a large buffer in by 4 KiB pages costs several times more than computing its elements.
#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
fn ask_for_huge_pages(start: *mut u8, size: usize) {
    use core::ffi::{c_int, c_void};

    // The crate `libc` would add a tenth to a clean build, for this one function.
    unsafe extern "C" {
        fn madvise(start: *mut c_void, size: usize, advice: c_int) -> c_int;
    }
    const MADV_HUGEPAGE: c_int = 14;
    // No Linux target has larger pages than this.
    const PAGE: usize = 64 << 10;
    let skipped = start.addr().wrapping_neg() % PAGE;
    // SAFETY: the range is inside our allocation, and the advice changes no contents. A refusal does no harm.
    unsafe { madvise(start.add(skipped).cast(), (size - skipped) / PAGE * PAGE, MADV_HUGEPAGE) };
}

#[inline]
pub(crate) fn write_all<T>(out: &mut [MaybeUninit<T>], values: impl Iterator<Item = T>) {
    super::write_into(out, |out| out.collect(values));
}
