//! The run-time rules of masks that line up with the first axes, as in NumPy's `a[m]`.

use crate::error::{Result, error};

/// Checks that a mask has the lengths of the first axes, and gives those of the others.
pub(crate) fn rest<'d>(op: &'static str, dims: &'d [usize], mask: &[usize]) -> Result<&'d [usize]> {
    dims.strip_prefix(mask).ok_or_else(|| {
        error!(Shape, op, "a mask of shape {mask:?} must have the shape {dims:?}, or that of its first axes")
    })
}

/// Whether a value of rank `value` can only be meant to broadcast. One that reaches into the mask's axes without having
/// them all is what NumPy's `a[m] = x` reads as a value for each true flag.
pub(crate) const fn rank_is_clear(rank: usize, mask: usize, value: usize) -> bool {
    value >= rank || value + mask <= rank
}

pub(crate) const UNCLEAR_RANK: &str = " has two readings: for one value for each true flag use `assign_selected`, and \
                                       to broadcast it give it every axis, as `at(ix![None])` does";
