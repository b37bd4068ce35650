//! Runs users' closures, on any element type.

use core::mem::MaybeUninit;

use crate::storage::{Iter, Strided, fresh::Writer};

/// Writes the results for the row-major positions from `first`.
#[inline]
pub(crate) fn map_from<T: Clone, U>(
    out: &mut [MaybeUninit<U>],
    first: usize,
    src: &Strided<'_, T>,
    mut f: impl FnMut(T) -> U,
) {
    let (mut writer, mut src) = (Writer::new(out), iter_from(first, src));
    while src.run_len().min(writer.room()) > 0 {
        writer.extend(src.run(writer.room()).map(|x| f(x.clone())));
    }
    writer.finish();
}

/// As [`map_from`], for two operands of the same lengths.
#[inline]
pub(crate) fn zip_from<A: Clone, B: Clone, U>(
    out: &mut [MaybeUninit<U>],
    first: usize,
    (a, b): (&Strided<'_, A>, &Strided<'_, B>),
    mut f: impl FnMut(A, B) -> U,
) {
    let (mut writer, mut a, mut b) = (Writer::new(out), iter_from(first, a), iter_from(first, b));
    while let len @ 1.. = a.run_len().min(b.run_len()).min(writer.room()) {
        writer.extend(a.run(len).zip(b.run(len)).map(|(a, b)| f(a.clone(), b.clone())));
    }
    writer.finish();
}

#[inline]
fn iter_from<'a, T>(first: usize, src: &Strided<'a, T>) -> Iter<'a, T> {
    let mut iter = src.as_slice().map_or_else(|| src.iter(), Iter::dense);
    if first > 0 {
        iter.nth(first - 1);
    }
    iter
}

/// Lets several threads each write a run of `out` completely, or not at all. After a panic, finished runs are dropped.
#[cfg(feature = "rayon")]
#[allow(unsafe_code)]
pub(crate) fn in_parallel<U: Send>(out: &mut [MaybeUninit<U>], write: &(dyn Fn(usize, &mut [MaybeUninit<U>]) + Sync)) {
    use core::ops::Range;
    use std::sync::{Mutex, PoisonError};

    struct Finished<'a, U>(&'a mut [MaybeUninit<U>], Mutex<std::vec::Vec<Range<usize>>>);
    impl<U> Drop for Finished<'_, U> {
        fn drop(&mut self) {
            for run in self.1.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
                // SAFETY: the run was written completely, every thread has stopped, and nothing else owns it yet.
                unsafe { self.0[run].assume_init_drop() }
            }
        }
    }

    // A closure's cost is unknown, and its caller asked for threads: count an element as about 13 ns.
    let work = out.len().saturating_mul(1024);
    let mut finished = Finished(out, Mutex::default());
    super::parallel::chunks(finished.0, 1, work, &|first, run| {
        write(first, run);
        if core::mem::needs_drop::<U>() {
            finished.1.lock().unwrap_or_else(PoisonError::into_inner).push(first..first + run.len());
        }
    });
    finished.1.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
}
