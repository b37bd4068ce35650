//! Linear algebra: its shape rules, the working copies, the choice of kernel, and what a failure means.
//!
//! `UNROLLED` says that the matrix's sides are small constants. `LARGE` says that faer may take a large matrix; without
//! it, none of faer is compiled.

pub(crate) mod batch;
mod copies;
pub(crate) mod custom;
#[cfg(feature = "complex")]
pub(crate) mod eigen;
pub(crate) mod factors;
mod fault;
#[cfg(feature = "linalg")]
mod large;
pub(crate) mod least_squares;
pub(crate) mod norms;
pub(crate) mod systems;

use crate::element::Factorable;
use crate::error::{Result, error};
pub(crate) use crate::kernel::linalg::MOST_UNROLLED;
use crate::layout::{PerAxis, per_axis, rules};
use crate::storage::Strided;

/// What linear algebra on `T` computes in.
pub(crate) type Work<T> = <T as Factorable>::Field;

/// The side of a square matrix.
#[inline(always)]
pub(crate) fn side(op: &'static str, dims: impl AsRef<[usize]>) -> Result<usize> {
    match *dims.as_ref() {
        [rows, cols] if rows == cols => Ok(rows),
        ref dims => Err(error!(Shape, op, "shape {dims:?} is not a square matrix")),
    }
}

/// The lengths of the batch, and of each matrix.
#[inline(always)]
pub(crate) fn matrices<'d>(op: &'static str, dims: &'d [usize]) -> Result<(&'d [usize], [usize; 2])> {
    match *dims {
        [ref batch @ .., rows, cols] => Ok((batch, [rows, cols])),
        _ => Err(error!(Shape, op, "shape {dims:?} is not a matrix, or a batch of them")),
    }
}

/// The lengths of the batch, and the side of each matrix.
#[inline(always)]
pub(crate) fn squares<'d>(op: &'static str, dims: &'d [usize]) -> Result<(&'d [usize], usize)> {
    match *dims {
        [ref batch @ .., rows, cols] if rows == cols => Ok((batch, rows)),
        _ => Err(error!(Shape, op, "shape {dims:?} is not a square matrix, or a batch of them")),
    }
}

/// The number of columns of a right-hand side for matrices of these lengths. Only one of rank 1 is a vector.
#[inline(always)]
pub(crate) fn right_hand_columns(op: &'static str, left: &[usize], right: &[usize]) -> Result<usize> {
    let rows = left[left.len() - 2];
    match *right {
        [len] if len == rows => Ok(1),
        [.., len, cols] if len == rows => Ok(cols),
        _ => {
            let batch = if left.len().max(right.len()) > 2 { ".., " } else { "" };
            Err(error!(
                Shape,
                op, "shape {left:?} needs a right-hand side of [{rows}] or [{batch}{rows}, K], not {right:?}"
            ))
        }
    }
}

/// Gives matrices and their right-hand sides one batch, and makes a vector a column. Returns the solutions' lengths.
pub(crate) fn pair<T>(op: &'static str, a: &mut Strided<'_, T>, b: &mut Strided<'_, T>) -> Result<PerAxis<usize>> {
    let (left, right) = (per_axis(a.dims()), per_axis(b.dims()));
    let (batch, [rows, cols]) = matrices(op, &left)?;
    let width = right_hand_columns(op, &left, &right)?;
    let batch = rules::broadcast(op, batch, &right[..right.len().saturating_sub(2)]).map_err(|_| {
        let (left, right) = (&left[..], &right[..]);
        error!(
            Shape,
            op,
            "shapes {left:?} and {right:?} have different batches: before the last two axes, lengths must be equal or 1"
        )
    })?;
    if right.len() == 1 {
        b.relayout().insert_axis(1);
    }
    a.broadcast_to(op, &joined(&batch, &[rows, cols]))?;
    b.broadcast_to(op, &joined(&batch, &[rows, width]))?;
    Ok(joined(&batch, &[cols, width][..right.len().min(2)]))
}

pub(crate) fn joined(batch: &[usize], last: &[usize]) -> PerAxis<usize> {
    let mut dims = per_axis(batch);
    dims.extend_from_slice(last);
    dims
}
