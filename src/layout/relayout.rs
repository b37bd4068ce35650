//! The changes of layout that make views.

use super::{Layout, PerAxis, per_axis, rules};
#[cfg(feature = "alloc")]
use super::{
    per_axis_with,
    subscript::{Cutter, Entries, Fault, Run, rank_after},
};
use crate::error::{Result, error};

/// Changes a layout so that each new position is one of the old, and no two are the same one. Whatever held for a
/// borrow's elements therefore still holds, which is what the safety of every view rests on.
///
/// A method that fails changes nothing. An `axis: usize` is already resolved, and panics if it is missing.
pub(crate) struct Relayout<'l>(&'l mut Layout);

impl<'l> Relayout<'l> {
    #[inline]
    pub(crate) fn new(layout: &'l mut Layout) -> Self {
        Self(layout)
    }

    #[inline]
    pub(crate) fn dims(&self) -> &[usize] {
        &self.0.dims
    }

    pub(crate) fn permute(&mut self, op: &'static str, axes: &[isize]) -> Result<()> {
        let Layout { dims, strides, .. } = self.0;
        let order = rules::distinct_axes(op, dims, axes)?;
        if order.len() != dims.len() {
            return Err(error!(Axis, op, "the axes {axes:?} must name each axis of shape {:?} once", &dims[..]));
        }
        *dims = order.iter().map(|&axis| dims[axis]).collect();
        *strides = order.iter().map(|&axis| strides[axis]).collect();
        Ok(())
    }

    #[inline]
    pub(crate) fn swap(&mut self, a: usize, b: usize) {
        self.0.dims.swap(a, b);
        self.0.strides.swap(a, b);
    }

    /// The other axes keep their order.
    #[inline]
    pub(crate) fn move_axis(&mut self, from: usize, to: usize) {
        (from..to).chain((to..from).rev()).for_each(|axis| self.swap(axis, axis + 1));
    }

    #[inline]
    pub(crate) fn narrow(&mut self, op: &'static str, axis: usize, start: usize, len: usize) -> Result<()> {
        let dims = self.dims();
        if start.checked_add(len).is_none_or(|end| end > dims[axis]) {
            let end = start as u128 + len as u128;
            return Err(error!(Index, op, "positions {start}..{end} are outside axis {axis} of shape {dims:?}"));
        }
        self.skip(axis, start);
        self.0.dims[axis] = len;
        Ok(())
    }

    /// Keeps every `step`th position, from the first. `step` must not be zero.
    #[inline]
    pub(crate) fn step(&mut self, axis: usize, step: usize) {
        self.0.dims[axis] = self.0.dims[axis].div_ceil(step);
        self.0.strides[axis] = self.0.strides[axis].wrapping_mul(step as isize);
    }

    #[inline]
    pub(crate) fn flip(&mut self, axis: usize) {
        self.skip(axis, self.0.dims[axis].saturating_sub(1));
        self.0.strides[axis] = self.0.strides[axis].wrapping_neg();
    }

    /// Keeps one position of an axis, and drops the axis.
    #[inline]
    pub(crate) fn index_axis(&mut self, op: &'static str, axis: usize, at: usize) -> Result<()> {
        let dims = self.dims();
        if at >= dims[axis] {
            return Err(super::views::outside(op, dims, axis, at));
        }
        self.skip(axis, at);
        self.0.dims.remove(axis);
        self.0.strides.remove(axis);
        Ok(())
    }

    /// Adds an axis of length one.
    #[inline]
    pub(crate) fn insert_axis(&mut self, axis: usize) {
        self.0.dims.insert(axis, 1);
        self.0.strides.insert(axis, 0);
    }

    /// Keeps what a subscript does, and gives the box that it kept.
    #[cfg(feature = "alloc")]
    pub(crate) fn subscript(&mut self, subscript: &impl Entries) -> Result<PerAxis<Run>, Fault> {
        let rank = rank_after(self.0.dims.len(), subscript.entries());
        let (mut dims, mut strides) = (per_axis_with(rank, |_| 0), per_axis_with(rank, |_| 0));
        let mut runs = per_axis_with(self.0.dims.len(), |_| Run::default());
        let offset =
            Cutter::new((&self.0.dims, &self.0.strides), (&mut dims, &mut strides), &mut runs).cut(subscript)?;
        *self.0 = Layout { dims, strides, offset: self.0.offset.wrapping_add(offset) };
        Ok(runs)
    }

    /// Replaces the last two axes by their diagonal.
    #[inline]
    pub(crate) fn diagonal(&mut self) {
        let last = self.0.dims.len() - 1;
        let (len, stride) = (self.0.dims.remove(last), self.0.strides.remove(last));
        self.0.dims[last - 1] = self.0.dims[last - 1].min(len);
        self.0.strides[last - 1] = self.0.strides[last - 1].wrapping_add(stride);
    }

    /// Gives the same elements, in row-major order, other lengths. Fails where no strides can.
    pub(crate) fn reshape(&mut self, op: &'static str, dims: &[usize]) -> Result<()> {
        let (old, old_strides) = (self.dims(), self.0.strides());
        rules::reshape(op, old, dims)?;
        let Some(strides) = self.strides_for(dims) else {
            return Err(error!(
                Shape,
                op, "shape {old:?} with strides {old_strides:?} needs a copy to become {dims:?}"
            ));
        };
        (self.0.dims, self.0.strides) = (per_axis(dims), strides);
        Ok(())
    }

    /// Each new axis, from the last, takes its length out of a run of old axes that have one common stride.
    fn strides_for(&self, dims: &[usize]) -> Option<PerAxis<isize>> {
        let mut strides: PerAxis<isize> = dims.iter().map(|_| 0).collect();
        if dims.contains(&0) {
            return Some(strides);
        }
        let mut old = self.0.dims.iter().zip(&self.0.strides).rev().filter(|(len, _)| **len != 1);
        let (mut left, mut stride) = (1usize, 1isize);
        for (slot, &len) in strides.iter_mut().zip(dims).rev() {
            while !left.is_multiple_of(len) {
                let (&old_len, &old_stride) = old.next()?;
                if left == 1 {
                    stride = old_stride;
                } else if old_stride != stride.wrapping_mul(left as isize) {
                    return None;
                }
                left *= old_len;
            }
            *slot = stride;
            (left, stride) = (left / len, stride.wrapping_mul(len as isize));
        }
        Some(strides)
    }

    #[inline]
    fn skip(&mut self, axis: usize, positions: usize) {
        self.0.offset = self.0.offset.wrapping_add(self.0.strides[axis].wrapping_mul(positions as isize));
    }
}
