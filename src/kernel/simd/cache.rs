//! Hints and stores that steer the cache. They act only on x86-64.

#![allow(unsafe_code)]

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use core::arch::x86_64::*;

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: the target has SSE, and a prefetch never faults.
    unsafe {
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    let _ = address;
}

/// Asks for one address in every 64 of these bytes. A run that starts inside a line may end in one more.
#[inline(always)]
pub(crate) fn prefetch_run<T>(start: *const T, bytes: usize) {
    (0..bytes.div_ceil(64)).for_each(|line| prefetch(start.wrapping_byte_add(64 * line)));
}

/// Copies 64 bytes straight to memory.
///
/// # Safety
/// `from` must start 64 initialised bytes, and `to` a writable cache line. Nothing may use that line until this thread has
/// called [`finish_streaming`].
#[inline(always)]
pub(crate) unsafe fn stream_line(to: *mut u8, from: *const u8) {
    // SAFETY: the target has SSE2, and the caller vouches for the rest.
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    unsafe {
        (0..4).for_each(|part| _mm_stream_si128(to.add(16 * part).cast(), _mm_loadu_si128(from.add(16 * part).cast())));
    }
    // SAFETY: the caller vouches for both sides.
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    unsafe {
        to.copy_from_nonoverlapping(from, 64);
    }
}

#[inline(always)]
pub(crate) fn finish_streaming() {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: the target has SSE2.
    unsafe {
        _mm_sfence();
    }
}
