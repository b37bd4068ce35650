//! Splits work among threads.
//!
//! `work` is always the size of the whole operation, as the number of bytes that a core streams from cache in the same
//! time: about 80 to the nanosecond.

#[cfg(feature = "rayon")]
mod crew;

use core::ops::Range;

/// What the tasks run, which decides how their caller waits for the last of them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Code {
    /// It waits for nothing, so the caller runs no other job meanwhile, and may hold any lock.
    Kernel,
    /// A user's closure may wait for every thread of the pool, so a caller that is one runs its own jobs meanwhile.
    Closure,
}

/// Below this, waking a thread costs more than it saves. No operation on inline tensors reaches it.
pub(crate) const PARALLEL_FROM: usize = 2 << 20;

/// How many threads will share this much work. For small work it is one, and rayon is not touched.
#[inline]
pub(crate) fn threads(work: usize) -> usize {
    #[cfg(feature = "rayon")]
    if work >= PARALLEL_FROM {
        return crew::pool_size().min(work / (PARALLEL_FROM / 2));
    }
    let _ = work;
    1
}

/// Runs each task once, on up to `threads` threads, the caller's among them.
pub(crate) fn tasks(threads: usize, count: usize, task: &(dyn Fn(usize) + Sync)) {
    tasks_of(Code::Kernel, threads, count, task);
}

fn tasks_of(code: Code, threads: usize, count: usize, task: &(dyn Fn(usize) + Sync)) {
    #[cfg(feature = "rayon")]
    if threads > 1 && count > 1 {
        return crew::run(code, threads.min(count), count, task);
    }
    let _ = (code, threads);
    (0..count).for_each(task);
}

/// Covers `0..len` with ranges. Where they are cut depends on the thread count, so results must not depend on it.
pub(crate) fn ranges(len: usize, work: usize, body: &(dyn Fn(Range<usize>) + Sync)) {
    ranges_of(Code::Kernel, len, work, body);
}

/// As [`ranges`], for any kind of code.
pub(crate) fn ranges_of(code: Code, len: usize, work: usize, body: &(dyn Fn(Range<usize>) + Sync)) {
    let threads = threads(work);
    if threads == 1 || len <= 1 {
        return body(0..len);
    }
    // Many more pieces than threads, so that one that starts late or runs slowly delays little.
    let piece = len.div_ceil((work / (PARALLEL_FROM / 8)).min(threads * 16));
    tasks_of(code, threads, len.div_ceil(piece), &|task| body(task * piece..len.min((task + 1) * piece)));
}
