//! The rules of the view operations, on axes that may count from the end.

use core::ops::{Bound, RangeBounds};

use super::{PerAxis, Relayout, rules};
use crate::error::{Result, error};

/// A range of positions with its type erased.
pub(crate) type Span = (Bound<usize>, Bound<usize>);

#[inline]
pub(crate) fn span(range: impl RangeBounds<usize>) -> Span {
    (range.start_bound().cloned(), range.end_bound().cloned())
}

pub(crate) fn transpose(op: &'static str, mut window: Relayout<'_>, a: isize, b: isize) -> Result<()> {
    window.swap(rules::axis(op, window.dims(), a)?, rules::axis(op, window.dims(), b)?);
    Ok(())
}

pub(crate) fn moveaxis(op: &'static str, mut window: Relayout<'_>, from: isize, to: isize) -> Result<()> {
    window.move_axis(rules::axis(op, window.dims(), from)?, rules::axis(op, window.dims(), to)?);
    Ok(())
}

/// Replaces the last two axes by the diagonal that lies `offset` above the main one.
pub(crate) fn diagonal_at(op: &'static str, mut window: Relayout<'_>, offset: isize) -> Result<()> {
    let axis = rules::axis(op, window.dims(), -2)? + usize::from(offset > 0);
    let len = window.dims()[axis];
    let start = offset.unsigned_abs().min(len);
    window.narrow(op, axis, start, len - start)?;
    window.diagonal();
    Ok(())
}

pub(crate) fn flip(op: &'static str, mut window: Relayout<'_>, axis: isize) -> Result<()> {
    window.flip(rules::axis(op, window.dims(), axis)?);
    Ok(())
}

pub(crate) fn narrow(op: &'static str, mut window: Relayout<'_>, axis: isize, start: usize, len: usize) -> Result<()> {
    window.narrow(op, rules::axis(op, window.dims(), axis)?, start, len)
}

/// Keeps the box of lengths `lens` whose first corner is `start`.
pub(crate) fn block(op: &'static str, mut window: Relayout<'_>, start: &[usize], lens: &[usize]) -> Result<()> {
    let dims = window.dims();
    if start.len() != dims.len() || lens.len() != dims.len() {
        return Err(error!(Shape, op, "the start {start:?} and lengths {lens:?} need the rank of shape {dims:?}"));
    }
    if (0..dims.len()).any(|axis| start[axis].checked_add(lens[axis]).is_none_or(|end| end > dims[axis])) {
        return Err(error!(Index, op, "a block of shape {lens:?} at {start:?} is not within shape {dims:?}"));
    }
    (0..start.len()).try_for_each(|axis| window.narrow(op, axis, start[axis], lens[axis]))
}

/// Keeps every `step`th position of `range`, from its last if `step` is negative.
pub(crate) fn slice(op: &'static str, mut window: Relayout<'_>, axis: isize, range: Span, step: isize) -> Result<()> {
    let dims = window.dims();
    let axis = rules::axis(op, dims, axis)?;
    if step == 0 {
        return Err(error!(Argument, op, "the step along axis {axis} of shape {dims:?} is 0"));
    }
    let start = match range.0 {
        Bound::Included(start) => start as u128,
        Bound::Excluded(before) => before as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.1 {
        Bound::Included(last) => last as u128 + 1,
        Bound::Excluded(end) => end as u128,
        Bound::Unbounded => dims[axis] as u128,
    };
    if start > end || end > dims[axis] as u128 {
        return Err(error!(Index, op, "positions {start}..{end} are not a range within axis {axis} of shape {dims:?}"));
    }
    window.narrow(op, axis, start as usize, (end - start) as usize)?;
    if step < 0 {
        window.flip(axis);
    }
    window.step(axis, step.unsigned_abs());
    Ok(())
}

pub(crate) fn index_axis(op: &'static str, mut window: Relayout<'_>, axis: isize, at: usize) -> Result<()> {
    window.index_axis(op, rules::axis(op, window.dims(), axis)?, at)
}

#[cold]
pub(crate) fn outside(op: &'static str, dims: &[usize], axis: usize, at: usize) -> crate::Error {
    error!(Index, op, "position {at} is outside axis {axis} of shape {dims:?}")
}

pub(crate) fn squeeze(op: &'static str, mut window: Relayout<'_>, axis: isize) -> Result<()> {
    let dims = window.dims();
    let axis = rules::axis(op, dims, axis)?;
    if dims[axis] != 1 {
        return Err(error!(Shape, op, "axis {axis} of shape {dims:?} does not have length 1"));
    }
    window.index_axis(op, axis, 0)
}

pub(crate) fn unsqueeze(op: &'static str, mut window: Relayout<'_>, axis: isize) -> Result<()> {
    window.insert_axis(rules::new_axis(op, window.dims(), axis)?);
    Ok(())
}

/// The lengths with the axes from `axis` on merged into one.
#[inline]
pub(crate) fn flattened(dims: &[usize], axis: usize) -> PerAxis<usize> {
    let (front, merged) = dims.split_at(axis);
    front.iter().copied().chain([merged.iter().product()]).collect()
}

/// Checks that `lens` add up to an axis, and resolves it.
#[cfg(feature = "alloc")]
pub(crate) fn sections(op: &'static str, dims: &[usize], axis: isize, lens: &[usize]) -> Result<usize> {
    let axis = rules::axis(op, dims, axis)?;
    if lens.iter().try_fold(0usize, |total, &len| total.checked_add(len)) != Some(dims[axis]) {
        return Err(error!(Shape, op, "the lengths {lens:?} do not add up to axis {axis} of shape {dims:?}"));
    }
    Ok(axis)
}
