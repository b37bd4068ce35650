//! Results made from values, slices and closures, on the caller's thread unless one value is repeated.

use super::copy::write_repeated;
use super::job::{Job, job};
use crate::layout;

/// The value for each flat position. With constant lengths the loop unrolls. If `value` panics, nothing is dropped.
#[inline(always)]
pub(crate) fn each<T>(op: &'static str, dims: impl AsRef<[usize]>, value: impl FnMut(usize) -> T) -> impl Job<T> {
    job(
        op,
        dims,
        #[inline(always)]
        |out| out.each(value),
    )
}

/// `values` must be exactly the row-major elements.
#[inline(always)]
pub(crate) fn copied<T: Copy>(op: &'static str, dims: impl AsRef<[usize]>, values: &[T]) -> impl Job<T> {
    job(
        op,
        dims,
        #[inline(always)]
        |out| out.copy_from(values),
    )
}

/// Calls `next` for each element, in row-major order.
#[inline(always)]
pub(crate) fn in_turn<T>(op: &'static str, dims: impl AsRef<[usize]>, mut next: impl FnMut() -> T) -> impl Job<T> {
    job(op, dims, move |out| {
        let len = out.len();
        out.map(0..len, |_| next())
    })
}

#[inline(always)]
pub(crate) fn full<T: Clone>(op: &'static str, dims: impl AsRef<[usize]>, value: T) -> impl Job<T> {
    job(op, dims, move |out| write_repeated(out, &value))
}

/// `index` is all zeros.
#[inline(always)]
pub(crate) fn from_fn<T, I>(dims: I, mut index: I, mut f: impl FnMut(&I) -> T) -> impl Job<T>
where
    I: Clone + AsRef<[usize]> + AsMut<[usize]>,
{
    in_turn("from_fn", dims.clone(), move || {
        let value = f(&index);
        layout::advance(index.as_mut(), dims.as_ref());
        value
    })
}
