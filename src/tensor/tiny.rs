//! Inline tensors so small that a plain loop, inlined with its constant lengths, beats a call to a kernel.
//!
//! An operation asks [`Source::TINY`](super::Source::TINY), reads its operands with [`elements`], and makes its result
//! with [`build`].

use super::{Source, Target};
use crate::error::Result;
use crate::exec::make;

/// The most elements that get an inlined loop.
pub(crate) const TINY_LEN: usize = 64;

/// The lengths that a type fixes, as constants. A run-time length counts as zero.
#[derive(Clone, Copy)]
pub struct FixedDims {
    dims: [usize; 6],
    rank: usize,
    count: usize,
}

impl FixedDims {
    pub(crate) const fn of(lens: &[Option<usize>]) -> Self {
        let (mut dims, mut count, mut axis) = ([0; 6], 1usize, 0);
        let mut is_fixed = true;
        while axis < lens.len() {
            match lens[axis] {
                Some(len) => (dims[axis], count) = (len, count.saturating_mul(len)),
                None => is_fixed = false,
            }
            axis += 1;
        }
        Self { dims, rank: lens.len(), count: if is_fixed { count } else { usize::MAX } }
    }

    /// The number of elements, or `usize::MAX` if a length is not fixed.
    pub(crate) const fn count(&self) -> usize {
        self.count
    }

    /// The length of an axis, or zero past the last.
    pub(crate) const fn at(&self, axis: usize) -> usize {
        self.dims[axis]
    }
}

impl AsRef<[usize]> for FixedDims {
    #[inline(always)]
    fn as_ref(&self) -> &[usize] {
        &self.dims[..self.rank]
    }
}

/// The row-major elements of an inline operand.
#[inline(always)]
pub(crate) fn elements<T>(operand: &impl Source<T>) -> &[T] {
    operand.dense().unwrap_or_default()
}

/// An inline result, with the value for each flat position.
#[inline(always)]
pub(crate) fn build<T, Out: Target<T>>(op: &'static str, value: impl FnMut(usize) -> T) -> Result<Out> {
    Out::build(make::each(op, const { Out::FIXED }, value))
}
