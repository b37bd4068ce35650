//! Runs users' closures, on any element type. If one panics, the results so far are dropped.

use super::job::{Job, job};
use crate::error::Result;
use crate::layout::{PerAxis, rules};
use crate::storage::{Blank, Iter, Strided, Written};

#[inline(always)]
pub(crate) fn map_dense<T: Clone, U>(dims: impl AsRef<[usize]>, src: &[T], mut f: impl FnMut(T) -> U) -> impl Job<U> {
    job("map", dims, move |out| out.map(src, |x| f(x.clone())))
}

#[inline]
pub(crate) fn map<T: Clone, U>(src: &Strided<'_, T>, f: impl FnMut(T) -> U) -> impl Job<U> {
    job("map", src.dims(), move |out| map_from(out, 0, src, f))
}

#[cfg(feature = "rayon")]
pub(crate) fn par_map<T: Clone + Sync, U: Send>(src: &Strided<'_, T>, f: impl Fn(T) -> U + Sync) -> impl Job<U> {
    job("par_map", src.dims(), move |out| in_parallel(out, &|first, out| map_from(out, first, src, &f)))
}

/// Two operands that are broadcast to the same lengths.
pub(crate) struct Pair<'a, A, B>(Strided<'a, A>, Strided<'a, B>);

impl<'a, A: Clone, B: Clone> Pair<'a, A, B> {
    #[inline]
    pub(crate) fn new(op: &'static str, mut a: Strided<'a, A>, mut b: Strided<'a, B>) -> Result<Self> {
        let dims: PerAxis<usize> = rules::broadcast(op, a.dims(), b.dims())?;
        a.broadcast_to(op, &dims)?;
        b.broadcast_to(op, &dims)?;
        Ok(Self(a, b))
    }

    #[inline]
    pub(crate) fn map<U>(&self, f: impl FnMut(A, B) -> U) -> impl Job<U> {
        job("zip_map", self.0.dims(), move |out| self.map_from(out, 0, f))
    }

    #[cfg(feature = "rayon")]
    pub(crate) fn par_map<U: Send>(&self, f: impl Fn(A, B) -> U + Sync) -> impl Job<U>
    where
        A: Sync,
        B: Sync,
    {
        job("par_zip_map", self.0.dims(), move |out| in_parallel(out, &|first, out| self.map_from(out, first, &f)))
    }

    /// Writes the results for the row-major positions from `first`.
    #[inline]
    fn map_from<'o, U>(&self, out: Blank<'o, U>, first: usize, mut f: impl FnMut(A, B) -> U) -> Written<'o> {
        let (mut writer, mut a, mut b) = (out.writer(), iter_from(first, &self.0), iter_from(first, &self.1));
        while let len @ 1.. = a.run_len().min(b.run_len()).min(writer.room()) {
            writer.map(a.run(len).zip(b.run(len)), |(a, b)| f(a.clone(), b.clone()));
        }
        writer.finish()
    }
}

/// Writes the results for the row-major positions from `first`.
#[inline]
fn map_from<'o, T: Clone, U>(
    out: Blank<'o, U>,
    first: usize,
    src: &Strided<'_, T>,
    mut f: impl FnMut(T) -> U,
) -> Written<'o> {
    let (mut writer, mut src) = (out.writer(), iter_from(first, src));
    while src.run_len().min(writer.room()) > 0 {
        writer.map(src.run(writer.room()), |x| f(x.clone()));
    }
    writer.finish()
}

#[inline]
fn iter_from<'a, T>(first: usize, src: &Strided<'a, T>) -> Iter<'a, T> {
    let mut iter = src.as_slice().map_or_else(|| src.iter(), Iter::dense);
    if first > 0 {
        iter.nth(first - 1);
    }
    iter
}

#[cfg(feature = "rayon")]
fn in_parallel<'o, U: Send>(
    out: Blank<'o, U>,
    write: &(dyn for<'b> Fn(usize, Blank<'b, U>) -> Written<'b> + Sync),
) -> Written<'o> {
    // A closure's cost is unknown, and its caller asked for threads: count an element as about 13 ns.
    let work = out.len().saturating_mul(1024);
    super::split::chunks_or_drop(out, work, write)
}
