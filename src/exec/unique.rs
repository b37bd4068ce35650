//! The distinct elements of a tensor: a sort, and then a pass over its runs for each result.

use alloc::vec::Vec;

use super::copy::with_slice;
use super::job::{Job, job};
use super::sort;
use crate::element::Ordered;
use crate::error::Result;
use crate::kernel::sort::runs as kernel;
use crate::layout::per_axis;
use crate::storage::{Strided, fresh};

/// All the elements in order, as runs of equal ones. Each NaN is a run of its own.
pub(crate) struct Distinct<T> {
    op: &'static str,
    sorted: Vec<T>,
    /// The flat position of each sorted element, if those were asked for.
    positions: Vec<usize>,
    count: usize,
}

impl<T: Ordered> Distinct<T> {
    pub(crate) fn new(op: &'static str, src: Strided<'_, T>) -> Result<Self> {
        Ok(Self::counted(op, Self::sorted(op, &src)?, Vec::new()))
    }

    /// For [`Self::values`] only, which then has at most one NaN.
    pub(crate) fn with_one_nan(op: &'static str, src: Strided<'_, T>) -> Result<Self> {
        let mut sorted = Self::sorted(op, &src.without_repeats())?;
        sorted.truncate(sorted.partition_point(|&x| !T::unordered(x)) + 1);
        Ok(Self::counted(op, sorted, Vec::new()))
    }

    /// For [`Self::first_positions`] and [`Self::inverse`].
    pub(crate) fn with_positions(op: &'static str, src: Strided<'_, T>) -> Result<Self> {
        let runs = with_slice(&src, |all| {
            let dims = [all.len()];
            let positions =
                fresh::written_vec(op, &dims, |out| sort::argsort(Strided::from_slice(all, &dims), 0).write(out));
            Ok(positions.and_then(|positions| {
                let sorted = fresh::written_vec(op, &dims, |out| Ok(out.map(&positions, |&at| all[at])))?;
                Ok(Self::counted(op, sorted, positions))
            }))
        });
        runs.map_err(|lack| lack.in_op(op))?
    }

    fn sorted(op: &'static str, src: &Strided<'_, T>) -> Result<Vec<T>> {
        fresh::written_vec(op, src.dims(), |out| with_slice(src, |all| sort::write_sorted(out, all)))
    }

    fn counted(op: &'static str, sorted: Vec<T>, positions: Vec<usize>) -> Self {
        let count = kernel::count(&sorted);
        Self { op, sorted, positions, count }
    }

    pub(crate) fn values(&self) -> impl Job<T> {
        job(self.op, [self.count], |out| kernel::firsts(out, &self.sorted, |rank| self.sorted[rank]))
    }

    pub(crate) fn first_positions(&self) -> impl Job<usize> {
        job(self.op, [self.count], |out| kernel::firsts(out, &self.sorted, |rank| self.positions[rank]))
    }

    pub(crate) fn lengths(&self) -> impl Job<usize> {
        job(self.op, [self.count], |out| kernel::lengths(out, &self.sorted))
    }

    /// The number of each element's run. `dims` are those of the source.
    pub(crate) fn inverse(&self, dims: &[usize]) -> impl Job<usize> {
        job(self.op, per_axis(dims), |out| kernel::numbers(out, &self.sorted, &self.positions))
    }
}

impl<T> Drop for Distinct<T> {
    fn drop(&mut self) {
        fresh::release(core::mem::take(&mut self.sorted));
        fresh::release(core::mem::take(&mut self.positions));
    }
}
