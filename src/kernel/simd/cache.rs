//! The size of the cache, and hints that steer it. Only x86-64 is asked or steered.

pub(crate) use super::vector::prefetch;

/// Asks for one address in every 64 of these bytes. A run that starts inside a line may end in one more.
#[inline(always)]
pub(crate) fn prefetch_run<T>(start: *const T, bytes: usize) {
    (0..bytes.div_ceil(64)).for_each(|line| prefetch(start.wrapping_byte_add(64 * line)));
}

/// The size of a core's second-level cache, or a modest guess. It may decide speed, but never a result.
pub(crate) fn second_level_bytes() -> usize {
    const GUESS: usize = 512 * 1024;
    #[cfg(all(target_arch = "x86_64", not(target_env = "sgx"), not(miri)))]
    {
        use core::arch::x86_64::{__cpuid, __cpuid_count};
        use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
        static KNOWN: AtomicUsize = AtomicUsize::new(0);

        if KNOWN.load(Relaxed) == 0 {
            // Intel lists its caches in leaf 4, which AMD leaves empty. Hypervisors often misreport AMD's leaf on Intel.
            let lists = if __cpuid(0).eax >= 4 { 0..4 } else { 0..0 };
            let bytes = match lists.map(|at| __cpuid_count(4, at)).find(|cache| (cache.eax >> 5) & 7 == 2) {
                Some(cache) => [cache.ebx >> 22, (cache.ebx >> 12) & 0x3ff, cache.ebx & 0xfff, cache.ecx]
                    .iter()
                    .fold(1usize, |bytes, &less_one| bytes.saturating_mul((less_one as usize).saturating_add(1))),
                None => (__cpuid(0x8000_0006).ecx >> 16) as usize * 1024,
            };
            KNOWN.store(if bytes == 0 { GUESS } else { bytes }, Relaxed);
        }
        KNOWN.load(Relaxed)
    }
    #[cfg(not(all(target_arch = "x86_64", not(target_env = "sgx"), not(miri))))]
    GUESS
}
