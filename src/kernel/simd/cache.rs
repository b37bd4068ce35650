//! Hints that steer the cache. They act only on x86-64.

pub(crate) use super::vector::prefetch;

/// Asks for one address in every 64 of these bytes. A run that starts inside a line may end in one more.
#[inline(always)]
pub(crate) fn prefetch_run<T>(start: *const T, bytes: usize) {
    (0..bytes.div_ceil(64)).for_each(|line| prefetch(start.wrapping_byte_add(64 * line)));
}
