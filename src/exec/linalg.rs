//! Linear algebra: its shape rules, the working copies, and what a failure means.
//!
//! `UNROLLED` says that every length is a constant, and a side at most [`MOST_UNROLLED`].

use num_traits::{One, Zero};

use super::job::Job;
use super::make;
use crate::element::{Float, cast};
use crate::error::{Error, Result, error};
pub(crate) use crate::kernel::linalg::MOST_UNROLLED;
use crate::kernel::linalg::{self as kernel, cofactors};
use crate::storage::Plane;

/// The side of a square matrix.
#[inline(always)]
pub(crate) fn side(op: &'static str, dims: impl AsRef<[usize]>) -> Result<usize> {
    match *dims.as_ref() {
        [rows, cols] if rows == cols => Ok(rows),
        ref dims => Err(error!(Shape, op, "shape {dims:?} is not a square matrix")),
    }
}

/// The number of columns of a right-hand side for a matrix of side `n`.
#[inline(always)]
pub(crate) fn right_hand_columns(n: usize, dims: &[usize]) -> Result<usize> {
    match *dims {
        [rows] if rows == n => Ok(1),
        [rows, cols] if rows == n => Ok(cols),
        _ => Err(error!(Shape, "solve", "shape [{n}, {n}] needs a right-hand side of [{n}] or [{n}, K], not {dims:?}")),
    }
}

/// The determinant, if a closed formula is accurate for this matrix.
#[inline(always)]
pub(crate) fn det_by_formula<T: Float>(a: Plane<'_, T>) -> Option<T> {
    cofactors::det(&few(a)?[..a.rows() * a.cols()]).map(cast)
}

/// The inverse in the first elements, if a closed formula is accurate for this matrix.
#[inline(always)]
pub(crate) fn inverse_by_formula<T: Float>(a: Plane<'_, T>) -> Option<[T::Work; 9]> {
    let (work, mut inverse, len) = (few(a)?, [T::Work::zero(); 9], a.rows() * a.cols());
    let is_accurate = cofactors::invert(&work[..len], &mut inverse[..len]);
    (is_accurate && (size_of::<T>() == size_of::<T::Work>() || all_fit::<T>(&inverse))).then_some(inverse)
}

/// The elements of a matrix that is small enough for [`cofactors`].
#[inline(always)]
fn few<T: Float>(a: Plane<'_, T>) -> Option<[T::Work; 9]> {
    let n @ (2 | 3) = a.rows() else { return None };
    let mut work = [T::Work::zero(); 9];
    load(a, &mut work[..n * n]);
    Some(work)
}

#[inline(always)]
pub(crate) fn det<T: Float, const UNROLLED: bool>(a: Plane<'_, T>, work: &mut [T::Work]) -> T {
    let det = kernel::det::<_, UNROLLED>(load(a, work), a.rows());
    if det == 0.0 && !is_finite(a, |_, _| true) { T::nan() } else { cast(det) }
}

/// Leaves in `x` the solution for the right-hand side `b`, or without one, the inverse. It starts as zeros.
#[inline(always)]
pub(crate) fn solve<T: Float, const UNROLLED: bool>(
    op: &'static str,
    a: Plane<'_, T>,
    b: Option<Plane<'_, T>>,
    work: &mut [T::Work],
    x: &mut [T::Work],
) -> Result<()> {
    let (n, width) = (a.rows(), b.unwrap_or(a).cols());
    match b {
        Some(b) => _ = load(b, x),
        None => (0..n).for_each(|i| x[i * n + i] = T::Work::one()),
    }
    if const { UNROLLED } {
        if !kernel::solve_if_plainly_regular(load(a, work), n, x, width) {
            x.copy_from_slice(&solve_small_out_of_line(op, a, b)?[..n * width]);
        }
    } else if !kernel::solve(load(a, work), n, x, width).map_err(|lack| lack.in_op(op))? {
        return Err(unsolvable(op, a));
    }
    if all_fit::<T>(x) { Ok(()) } else { Err(overflow(op, b.unwrap_or(a))) }
}

/// It has room of its own, so that the caller's can stay in registers.
#[cold]
#[inline(never)]
fn solve_small_out_of_line<T: Float>(
    op: &'static str,
    a: Plane<'_, T>,
    b: Option<Plane<'_, T>>,
) -> Result<[T::Work; 2 * MOST_UNROLLED * MOST_UNROLLED]> {
    let (mut work, mut x) = ([T::Work::zero(); MOST_UNROLLED * MOST_UNROLLED], [T::Work::zero(); _]);
    let (n, width) = (a.rows(), b.unwrap_or(a).cols());
    solve::<T, false>(op, a, b, &mut work[..n * n], &mut x[..n * width])?;
    Ok(x)
}

/// Leaves the lower factor in `work`.
#[inline(always)]
pub(crate) fn cholesky<T: Float, const UNROLLED: bool>(a: Plane<'_, T>, work: &mut [T::Work]) -> Result<()> {
    if kernel::cholesky::<_, UNROLLED>(load(a, work), a.rows()) { Ok(()) } else { Err(indefinite(a)) }
}

#[inline(always)]
fn load<'w, T: Float>(src: Plane<'_, T>, work: &'w mut [T::Work]) -> &'w mut [T::Work] {
    for row in 0..src.rows() {
        let slots = &mut work[row * src.cols()..][..src.cols()];
        if src.has_dense_rows() {
            slots.iter_mut().zip(src.row(row)).for_each(|(slot, &x)| *slot = cast(x));
        } else {
            slots.iter_mut().enumerate().for_each(|(col, slot)| *slot = cast(*src.at(row, col)));
        }
    }
    work
}

/// The result that the start of a working copy holds.
#[inline(always)]
pub(crate) fn rounded<T: Float>(op: &'static str, dims: impl AsRef<[usize]>, work: &[T::Work]) -> impl Job<T> {
    make::each(
        op,
        dims,
        #[inline(always)]
        |at| cast(work[at]),
    )
}

/// Whether every element will be finite as a `T`.
#[inline(always)]
fn all_fit<T: Float>(work: &[T::Work]) -> bool {
    work.iter().fold(true, |finite, &x| finite & (cast::<_, T>(x).abs() < T::infinity()))
}

/// Whether the elements are finite in the rows and columns that were `read`.
#[cold]
fn is_finite<T: Float>(a: Plane<'_, T>, read: fn(usize, usize) -> bool) -> bool {
    (0..a.rows()).all(|row| (0..a.cols()).all(|col| a.at(row, col).is_finite() || !read(row, col)))
}

// These messages have no arguments, so that inline tensors fail without allocating.

#[cold]
fn unsolvable<T: Float>(op: &'static str, a: Plane<'_, T>) -> Error {
    if is_finite(a, |_, _| true) {
        error!(Singular, op, "the matrix is singular, to the precision of its elements")
    } else {
        error!(NotFinite, op, "the matrix holds NaN or infinity")
    }
}

#[cold]
fn overflow<T: Float>(op: &'static str, rhs: Plane<'_, T>) -> Error {
    if is_finite(rhs, |_, _| true) {
        error!(NotFinite, op, "the result is too large for its element type")
    } else {
        error!(NotFinite, op, "the right-hand side holds NaN or infinity")
    }
}

#[cold]
fn indefinite<T: Float>(a: Plane<'_, T>) -> Error {
    if is_finite(a, |row, col| col <= row) {
        error!(NotPositiveDefinite, "cholesky", "the matrix is not positive definite")
    } else {
        error!(NotFinite, "cholesky", "the matrix holds NaN or infinity")
    }
}
