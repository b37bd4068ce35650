//! Shape rules that many operations share. `op` names the operation in the error.

use super::PerAxis;
use crate::error::{Result, error};

/// The number of elements. As in NumPy, the lengths that are not zero must multiply to an `isize`, so no stride overflows.
#[inline]
pub(crate) fn count(op: &'static str, dims: &[usize]) -> Result<usize> {
    let product = dims.iter().try_fold(1usize, |product, &len| product.checked_mul(len.max(1)));
    match product {
        Some(product) if isize::try_from(product).is_ok() => Ok(if dims.contains(&0) { 0 } else { product }),
        _ => Err(error!(Shape, op, "the lengths {dims:?} multiply to more than {} elements", isize::MAX)),
    }
}

/// Checks that a shape holds exactly `len` elements.
#[inline]
pub(crate) fn holds(op: &'static str, dims: &[usize], len: usize) -> Result<()> {
    match count(op, dims)? {
        count if count == len => Ok(()),
        count => Err(error!(Shape, op, "shape {dims:?} holds {count} elements, not {len}")),
    }
}

/// Checks that two shapes hold equally many elements.
#[inline]
pub(crate) fn reshape(op: &'static str, from: &[usize], to: &[usize]) -> Result<()> {
    match (count(op, from)?, count(op, to)?) {
        (old, new) if old == new => Ok(()),
        (old, new) => Err(error!(Shape, op, "cannot reshape {from:?} into {to:?}: they hold {old} and {new} elements")),
    }
}

/// Resolves an axis that may count from the end.
#[inline]
pub(crate) fn axis(op: &'static str, dims: &[usize], axis: isize) -> Result<usize> {
    resolve(axis, dims.len()).ok_or_else(|| error!(Axis, op, "shape {dims:?} has no axis {axis}"))
}

/// Resolves the place of a new axis, which may also be after the last.
#[inline]
pub(crate) fn new_axis(op: &'static str, dims: &[usize], axis: isize) -> Result<usize> {
    resolve(axis, dims.len() + 1).ok_or_else(|| error!(Axis, op, "shape {dims:?} has no place {axis} for a new axis"))
}

/// Resolves a list of axes, in which none may stand twice.
pub(crate) fn distinct_axes(op: &'static str, dims: &[usize], axes: &[isize]) -> Result<PerAxis<usize>> {
    let mut resolved = PerAxis::new();
    for &given in axes {
        let at = axis(op, dims, given)?;
        if resolved.contains(&at) {
            return Err(error!(Axis, op, "the axes {axes:?} name axis {at} of shape {dims:?} twice"));
        }
        resolved.push(at);
    }
    Ok(resolved)
}

#[inline]
fn resolve(axis: isize, places: usize) -> Option<usize> {
    if axis < 0 { places.checked_add_signed(axis) } else { Some(axis as usize).filter(|&axis| axis < places) }
}

/// NumPy's two-sided broadcasting.
pub(crate) fn broadcast(op: &'static str, left: &[usize], right: &[usize]) -> Result<PerAxis<usize>> {
    let (long, short) = if left.len() >= right.len() { (left, right) } else { (right, left) };
    let mut dims = super::per_axis(long);
    for (len, &other) in dims.iter_mut().rev().zip(short.iter().rev()) {
        if *len == 1 {
            *len = other;
        } else if other != 1 && other != *len {
            return Err(error!(
                Shape,
                op, "cannot broadcast shape {left:?} with {right:?}: from the last axis, lengths must be equal or 1"
            ));
        }
    }
    Ok(dims)
}

/// Whether `from` broadcasts to `to` without making it grow.
#[inline]
pub(crate) fn stretches(from: &[usize], to: &[usize]) -> bool {
    from.len() <= to.len() && from.iter().rev().zip(to.iter().rev()).all(|(from, to)| from == to || *from == 1)
}

/// Checks that `from` [`stretches`] to `to`.
#[inline]
pub(crate) fn broadcast_into(op: &'static str, from: &[usize], to: &[usize]) -> Result<()> {
    if stretches(from, to) {
        return Ok(());
    }
    Err(error!(
        Shape,
        op, "cannot broadcast shape {from:?} into {to:?}: from the last axis, lengths must be equal or 1"
    ))
}
