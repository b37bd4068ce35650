//! A result that is checked, and yet to be computed.

use crate::storage::{Blank, Outcome, Written};

/// A result whose shape is checked, and whose elements are yet to be computed into whatever storage the caller has.
pub trait Job<T>: Sized {
    fn op(&self) -> &'static str;
    fn dims(&self) -> &[usize];
    /// Writes the row-major elements. It is not called if there are none.
    fn write<'a>(self, out: Blank<'a, T>) -> Outcome<'a>;

    /// The elements, on the heap. `dims` are the job's own, from a caller that may know them as constants.
    #[cfg(feature = "alloc")]
    #[inline]
    fn into_vec(self, dims: &[usize]) -> crate::Result<alloc::vec::Vec<T>> {
        crate::storage::fresh::written_vec(self.op(), dims, |out| self.write(out))
    }
}

/// `write` gets the row-major elements, unless there are none.
#[inline(always)]
pub(super) fn job<T>(
    op: &'static str,
    dims: impl AsRef<[usize]>,
    write: impl for<'a> FnOnce(Blank<'a, T>) -> Written<'a>,
) -> impl Job<T> {
    Infallible(op, dims, write)
}

/// A [`job`] that needs working memory.
#[inline(always)]
pub(super) fn try_job<T>(
    op: &'static str,
    dims: impl AsRef<[usize]>,
    write: impl for<'a> FnOnce(Blank<'a, T>) -> Outcome<'a>,
) -> impl Job<T> {
    Fallible(op, dims, write)
}

macro_rules! jobs {
    ($($name:ident -> $result:ident, $outcome:expr;)+) => {$(
        struct $name<D, F>(&'static str, D, F);

        impl<T, D: AsRef<[usize]>, F: for<'a> FnOnce(Blank<'a, T>) -> $result<'a>> Job<T> for $name<D, F> {
            #[inline(always)]
            fn op(&self) -> &'static str {
                self.0
            }
            #[inline(always)]
            fn dims(&self) -> &[usize] {
                self.1.as_ref()
            }
            #[inline(always)]
            fn write<'a>(self, out: Blank<'a, T>) -> Outcome<'a> {
                $outcome((self.2)(out))
            }
        }
    )+};
}
jobs! {
    Infallible -> Written, Ok;
    Fallible -> Outcome, core::convert::identity;
}
