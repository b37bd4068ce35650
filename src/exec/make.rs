//! Results made from values, slices and closures, on the caller's thread unless one value is repeated.

use core::slice;

use super::copy::write_repeated;
use super::job::{Job, job};
use crate::element::is_element;
use crate::layout;
use crate::storage::downcast_ref;
use crate::storage::{Alike, Blank, Outcome, Written};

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

/// As [`copied`], for any type.
#[inline(always)]
pub(crate) fn cloned<T: Clone>(op: &'static str, dims: impl AsRef<[usize]>, values: &[T]) -> impl Job<T> {
    job(
        op,
        dims,
        #[inline(always)]
        |out| out.clone_from(values),
    )
}

/// The element for each index, in row-major order. If `element` panics, nothing is dropped.
///
/// The loops carry no index from one turn to the next, so with constant lengths they unroll into plain moves.
#[inline(always)]
pub(crate) fn tabulated<T, I: Copy + AsRef<[usize]> + AsMut<[usize]>>(
    op: &'static str,
    dims: I,
    element: impl FnMut(I) -> T,
) -> impl Job<T> {
    #[inline(always)]
    fn write<'a, T, I: Copy + AsRef<[usize]> + AsMut<[usize]>>(
        out: Blank<'a, T>,
        dims: I,
        mut element: impl FnMut(I) -> T,
    ) -> Written<'a> {
        let (&cols, outer) = dims.as_ref().split_last().unwrap_or((&1, &[]));
        let rows = out.len() / cols;
        out.plane(rows, cols).by_rows(
            #[inline(always)]
            |mut rest, out| {
                let mut index = dims;
                for axis in (0..outer.len()).rev() {
                    (index.as_mut()[axis], rest) =
                        (if axis == 0 { rest } else { rest % outer[axis] }, rest / outer[axis]);
                }
                out.each(
                    #[inline(always)]
                    |col| {
                        if let Some(last) = index.as_mut().last_mut() {
                            *last = col;
                        }
                        element(index)
                    },
                )
            },
        )
    }
    job(
        op,
        dims,
        #[inline(always)]
        move |out| write(out, dims, element),
    )
}

#[inline(always)]
pub(crate) fn full<T: Clone>(op: &'static str, dims: impl AsRef<[usize]>, value: T) -> impl Job<T> {
    marked(op, dims, value, |_| ())
}

#[inline(always)]
pub(crate) fn defaults<T: Default>(op: &'static str, dims: impl AsRef<[usize]>) -> impl Job<T> {
    OnZeros { job: in_turn(op, dims, T::default), is_zero: is_element::<T>(), mark: |_: &mut [T]| () }
}

/// One value everywhere, and then the few changes that `mark` makes, unless there are no elements.
#[inline(always)]
pub(crate) fn marked<T: Clone>(
    op: &'static str,
    dims: impl AsRef<[usize]>,
    value: T,
    mark: impl FnOnce(&mut [T]),
) -> impl Job<T> {
    let bytes = Alike::<T, u8>::new().map(|alike| alike.slice(slice::from_ref(&value)));
    let is_zero =
        bytes.is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0)) || downcast_ref(&value) == Some(&false);
    OnZeros { job: job(op, dims, move |out| write_repeated(out, &value)), is_zero, mark }
}

/// A job and a second pass. If the job would write only zero bytes, a large result comes zeroed from the allocator
/// instead, and the pages that nobody writes take no memory.
struct OnZeros<J, M> {
    job: J,
    #[cfg_attr(not(feature = "alloc"), expect(dead_code))]
    is_zero: bool,
    mark: M,
}

impl<T, J: Job<T>, M: FnOnce(&mut [T])> Job<T> for OnZeros<J, M> {
    #[inline(always)]
    fn op(&self) -> &'static str {
        self.job.op()
    }

    #[inline(always)]
    fn dims(&self) -> &[usize] {
        self.job.dims()
    }

    #[inline(always)]
    fn write<'a>(self, out: Blank<'a, T>) -> Outcome<'a> {
        let (values, written) = out.try_lend(
            #[inline(always)]
            |out| self.job.write(out),
        )?;
        (self.mark)(values);
        Ok(written)
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn into_vec(self, dims: &[usize]) -> crate::Result<alloc::vec::Vec<T>> {
        use crate::storage::fresh;
        /// Smaller blocks come faster from `alloc`, and have few whole pages to spare.
        const ZEROED_FROM: usize = 64 << 10;

        if !self.is_zero || dims.iter().fold(size_of::<T>(), |bytes, &len| bytes.saturating_mul(len)) < ZEROED_FROM {
            return fresh::written_vec(
                self.op(),
                dims,
                #[inline(always)]
                |out| self.write(out),
            );
        }
        let mut values = fresh::zeroed_vec(self.op(), dims)?;
        (self.mark)(&mut values);
        Ok(values)
    }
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
