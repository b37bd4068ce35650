//! Buffers on the heap: making them with no needless write, and giving them up.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ops::{Deref, DerefMut};
use core::{alloc::Layout, marker::PhantomData, ptr::NonNull};

#[cfg(feature = "std")]
use super::spare;
use super::{Blank, BlankStrided, Outcome, Strided, StridedMut, Written, try_write_into};
use crate::error::{Result, error};
use crate::layout::{self, PerAxis, rules};

/// The row-major elements of these lengths. `write` is not called if there are none.
#[inline]
pub(crate) fn written_vec<T>(
    op: &'static str,
    dims: &[usize],
    write: impl for<'a> FnOnce(Blank<'a, T>) -> Outcome<'a>,
) -> Result<Vec<T>> {
    let len = rules::count(op, dims)?;
    let Some(mut vec) = with_capacity(len) else { return Err(too_large(op, dims, size_of::<T>())) };
    if len > 0 {
        try_write_into(&mut vec.spare_capacity_mut()[..len], write).map_err(|lack| lack.in_op(op))?;
    }
    // SAFETY: `write` gave the proof.
    unsafe { vec.set_len(len) };
    Ok(vec)
}

/// Zeros of an element type. Pages that are never written take no memory.
pub(crate) fn zeroed_vec<T>(op: &'static str, dims: &[usize]) -> Result<Vec<T>> {
    assert!(crate::element::is_element::<T>());
    let len = rules::count(op, dims)?;
    let Some(mut vec) = allocate(len, true) else { return Err(too_large(op, dims, size_of::<T>())) };
    // SAFETY: these bytes are zero, which is a value of every element type.
    unsafe { vec.set_len(len) };
    Ok(vec)
}

#[cold]
fn too_large(op: &'static str, dims: &[usize], element_bytes: usize) -> crate::Error {
    let bytes = dims.iter().product::<usize>() as u128 * element_bytes as u128;
    error!(OutOfMemory, op, "cannot allocate {bytes} bytes for shape {dims:?}")
}

/// `Vec::try_reserve_exact` does the same, but out of line: a tenth of the time of adding 1,024 floats.
#[inline]
pub(crate) fn with_capacity<T>(len: usize) -> Option<Vec<T>> {
    allocate(len, false)
}

/// Room for exactly `len` elements, for what is kept for long.
#[cfg(any(feature = "npy", feature = "safetensors"))]
pub(crate) fn with_exact_capacity<T>(len: usize) -> Option<Vec<T>> {
    let mut vec = Vec::<T>::new();
    vec.try_reserve_exact(len).ok()?;
    advise_pages(vec.as_mut_ptr().cast(), len * size_of::<T>(), Pages::Huge);
    Some(vec)
}

/// Room for at least `len` elements. If `zeroed`, the bytes of those are zero.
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
pub(super) struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a block holds no values, and any thread may free it.
unsafe impl Send for Block {}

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
        let block = Self::new(spare::about_to_allocate(layout, element_bytes), zeroed).or_else(|| {
            spare::clear();
            Self::new(layout, zeroed)
        })?;
        advise_pages(block.start.as_ptr(), block.layout.size(), Pages::Huge);
        Some(block)
    }

    #[cfg(feature = "std")]
    pub(super) fn layout(&self) -> Layout {
        self.layout
    }
}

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
pub(crate) struct Elements<T>(ErasedVec, PhantomData<Vec<T>>);

struct ErasedVec {
    start: NonNull<u8>,
    len: usize,
    capacity: usize,
    release: unsafe fn(NonNull<u8>, usize, usize),
}

// SAFETY: it lives only in `Elements`, whose marker asks of `T` what `Vec` does.
unsafe impl Send for ErasedVec {}
// SAFETY: as above.
unsafe impl Sync for ErasedVec {}

impl Drop for ErasedVec {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the function is the one for this vector's type, and the parts are not used again.
        unsafe { (self.release)(self.start, self.len, self.capacity) }
    }
}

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

impl<T> Deref for Elements<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: these are the vector's elements.
        unsafe { NonNull::slice_from_raw_parts(self.0.start.cast(), self.0.len).as_ref() }
    }
}

impl<T> DerefMut for Elements<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `self` is borrowed mutably.
        unsafe { NonNull::slice_from_raw_parts(self.0.start.cast(), self.0.len).as_mut() }
    }
}

/// Panics if there is no memory, where a `Vec` would abort.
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

/// The values are Linux's `MADV_HUGEPAGE` and `MADV_NOHUGEPAGE`.
enum Pages {
    /// Faulting a large buffer in by 4 KiB pages costs several times more than computing its elements.
    #[cfg(feature = "std")]
    Huge = 14,
    Small = 15,
}

#[cfg(not(all(feature = "std", target_os = "linux", not(miri))))]
fn advise_pages(_start: *mut u8, _size: usize, _pages: Pages) {}

/// Tells the system which pages suit a buffer, if that is large.
#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
fn advise_pages(start: *mut u8, size: usize, pages: Pages) {
    use core::ffi::{c_int, c_void};

    // The crate `libc` would add a tenth to a clean build, for this one function.
    unsafe extern "C" {
        fn madvise(start: *mut c_void, size: usize, advice: c_int) -> c_int;
    }
    if size < 4 << 20 {
        return;
    }
    // No Linux target has larger pages than this.
    const PAGE: usize = 64 << 10;
    let skipped = start.addr().wrapping_neg() % PAGE;
    // SAFETY: the range is inside our allocation, and the advice changes no contents. A refusal does no harm.
    unsafe { madvise(start.add(skipped).cast(), (size - skipped) / PAGE * PAGE, pages as c_int) };
}

/// A row-major buffer with spare room at the end of one axis.
pub(crate) struct Growable<T> {
    elements: Elements<MaybeUninit<T>>,
    /// The lengths of `elements`, with the capacity at `axis`.
    room: PerAxis<usize>,
    axis: usize,
    /// The positions of `axis` before this are written.
    len: usize,
}

impl<T: Copy> Growable<T> {
    /// An empty buffer. Pages that are never written take no memory.
    pub(crate) fn new(op: &'static str, room: PerAxis<usize>, axis: usize) -> Result<Self> {
        let len = rules::count(op, &room)?;
        let Some(mut elements) = with_capacity(len) else { return Err(too_large(op, &room, size_of::<T>())) };
        // SAFETY: there is room, and a `MaybeUninit` needs no value.
        unsafe { elements.set_len(len) };
        Ok(Self { elements: Elements::new(elements), room, axis, len: 0 })
    }

    /// Keeps the spare room from taking memory. It lies between the written runs, which would each fill a huge page.
    pub(crate) fn keep_room_free(&mut self) {
        if self.room[..self.axis].iter().any(|&len| len > 1) {
            advise_pages(self.elements.as_mut_ptr().cast(), size_of_val(&self.elements[..]), Pages::Small);
        }
    }

    pub(crate) fn axis(&self) -> usize {
        self.axis
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn capacity(&self) -> usize {
        self.room[self.axis]
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// The lengths with `len` positions on the growing axis.
    pub(crate) fn dims_at(&self, len: usize) -> PerAxis<usize> {
        let mut dims = self.room.clone();
        dims[self.axis] = len;
        dims
    }

    fn layout(&self) -> layout::Layout {
        layout::Layout::new(&self.dims_at(self.len), layout::Layout::row_major(&self.room).strides())
    }

    pub(crate) fn strided(&self) -> Strided<'_, T> {
        // SAFETY: these positions are inside the buffer, and written.
        unsafe { Strided::new(self.elements.as_ptr().cast(), self.layout()) }
    }

    pub(crate) fn strided_mut(&mut self) -> StridedMut<'_, T> {
        // SAFETY: as above, and row-major positions are distinct.
        unsafe { StridedMut::new(self.elements.as_mut_ptr().cast(), self.layout()) }
    }

    /// Writes `added` more positions. Panics unless there is room.
    pub(crate) fn extend(&mut self, added: usize, write: impl for<'a> FnOnce(BlankStrided<'a, T>) -> Written<'a>) {
        let mut end = StridedMut::from_slice(&mut self.elements, &self.room);
        end.relayout().narrow("append", self.axis, self.len, added).expect("room for the part");
        BlankStrided::write_into(end, write);
        self.len += added;
    }
}
