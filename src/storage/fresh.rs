//! New buffers, written once and never zeroed first.
//!
//! A `fill` given to this module writes every element, or panics. Only this crate's jobs are ever passed as one.

#![allow(unsafe_code)]

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::mem::MaybeUninit;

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
    let Some(mut vec) = with_capacity(len) else {
        let bytes = len as u128 * size_of::<T>() as u128;
        return Err(error!(OutOfMemory, op, "cannot allocate {bytes} bytes for shape {dims:?}"));
    };
    if len > 0 {
        super::try_write_into(&mut vec.spare_capacity_mut()[..len], write).map_err(|lack| lack.in_op(op))?;
    }
    // SAFETY: `write` gave the proof.
    unsafe { vec.set_len(len) };
    Ok(vec)
}

/// `Vec::try_reserve_exact` does the same, but out of line: a tenth of the time of adding 1,024 floats.
#[cfg(feature = "alloc")]
#[inline]
pub(crate) fn with_capacity<T>(len: usize) -> Option<Vec<T>> {
    let layout = core::alloc::Layout::array::<T>(len).ok()?;
    if layout.size() == 0 {
        return Some(Vec::new());
    }
    // SAFETY: the size is not zero.
    let start = core::ptr::NonNull::new(unsafe { alloc::alloc::alloc(layout) })?.as_ptr();
    #[cfg(all(feature = "std", target_os = "linux"))]
    if layout.size() >= 64 << 10 {
        avoid_page_faults(start, layout.size());
    }
    // SAFETY: the global allocator gave room for exactly `len` elements.
    Some(unsafe { Vec::from_raw_parts(start.cast(), 0, len) })
}

#[cfg(all(feature = "std", target_os = "linux"))]
fn avoid_page_faults(start: *mut u8, size: usize) {
    #[cfg(target_env = "gnu")]
    keep_freed_pages();
    if size >= 4 << 20 {
        ask_for_huge_pages(start, size);
    }
}

/// glibc returns free memory to the system once there is twice as much as the largest block that the program has ever
/// freed. A network's temporaries pass that mark in every layer, and faulting them back in takes a sixth of its time.
/// So one block of 16 MiB is freed, untouched. This changes no setting, and does nothing where the user has made one.
#[cfg(all(feature = "std", target_os = "linux", target_env = "gnu"))]
fn keep_freed_pages() {
    use std::alloc::{GlobalAlloc, Layout, System};

    static ONCE: std::sync::Once = std::sync::Once::new();
    let layout = Layout::new::<[u8; 16 << 20]>();
    // SAFETY: the size is not zero, and the block is freed by the allocator that gave it.
    ONCE.call_once(|| unsafe {
        let block = core::hint::black_box(System.alloc(layout));
        if !block.is_null() {
            System.dealloc(block, layout);
        }
    });
}

/// Faulting a large buffer in by 4 KiB pages costs several times more than computing its elements.
#[cfg(all(feature = "std", target_os = "linux"))]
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

/// Writes all of `out` from an iterator that runs a user's code. If that panics, what was written is dropped.
#[inline]
pub(crate) fn write_all<T>(out: &mut [MaybeUninit<T>], values: impl Iterator<Item = T>) {
    let mut writer = Writer::new(out);
    writer.extend(values);
    writer.finish();
}

/// Writes a buffer in order. Unless it is finished, it drops what it wrote.
pub(crate) struct Writer<'a, T> {
    out: &'a mut [MaybeUninit<T>],
    written: usize,
}

impl<'a, T> Writer<'a, T> {
    #[inline]
    pub(crate) fn new(out: &'a mut [MaybeUninit<T>]) -> Self {
        Self { out, written: 0 }
    }

    #[inline]
    pub(crate) fn room(&self) -> usize {
        self.out.len() - self.written
    }

    /// Takes as many values as there is room for.
    #[inline]
    pub(crate) fn extend(&mut self, values: impl Iterator<Item = T>) {
        for (slot, value) in self.out[self.written..].iter_mut().zip(values) {
            slot.write(value);
            self.written += 1;
        }
    }

    #[inline]
    pub(crate) fn finish(self) {
        assert!(self.room() == 0);
        core::mem::forget(self);
    }
}

impl<T> Drop for Writer<'_, T> {
    fn drop(&mut self) {
        // SAFETY: exactly this many elements were written, and nothing else owns them yet.
        unsafe { self.out[..self.written].assume_init_drop() }
    }
}
