//! Runs users' closures, on any element type.

use core::mem::MaybeUninit;
use core::ops::Range;

use crate::storage::{Strided, fresh};

/// Writes the results for the row-major positions from `first`.
#[inline]
pub(crate) fn map_from<T: Clone, U>(
    out: &mut [MaybeUninit<U>],
    first: usize,
    src: &Strided<'_, T>,
    mut f: impl FnMut(T) -> U,
) {
    match src.as_slice() {
        Some(dense) => fresh::write_all(out, dense[span(first, out)].iter().map(|x| f(x.clone()))),
        None => fresh::write_all(out, src.iter().skip(first).map(|x| f(x.clone()))),
    }
}

/// As [`map_from`], for two operands of the same lengths.
#[inline]
pub(crate) fn zip_from<A: Clone, B: Clone, U>(
    out: &mut [MaybeUninit<U>],
    first: usize,
    (a, b): (&Strided<'_, A>, &Strided<'_, B>),
    mut f: impl FnMut(A, B) -> U,
) {
    let apply = |(a, b): (&A, &B)| f(a.clone(), b.clone());
    match (a.as_slice(), b.as_slice()) {
        (Some(a), Some(b)) => fresh::write_all(out, a[span(first, out)].iter().zip(&b[span(first, out)]).map(apply)),
        _ => fresh::write_all(out, a.iter().skip(first).zip(b.iter().skip(first)).map(apply)),
    }
}

#[inline]
fn span<U>(first: usize, out: &[U]) -> Range<usize> {
    first..first + out.len()
}

/// Lets several threads each write a run of `out` completely, or not at all. After a panic, finished runs are dropped.
#[cfg(feature = "rayon")]
#[allow(unsafe_code)]
pub(crate) fn in_parallel<U: Send>(out: &mut [MaybeUninit<U>], write: &(dyn Fn(usize, &mut [MaybeUninit<U>]) + Sync)) {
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
            finished.1.lock().unwrap_or_else(PoisonError::into_inner).push(span(first, run));
        }
    });
    finished.1.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
}
