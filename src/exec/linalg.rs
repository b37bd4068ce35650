//! Linear algebra: its shape rules, and the choice between unrolled and vectorised kernels.

use crate::element::Float;
use crate::error::{Result, error};
use crate::kernel::linalg as kernel;
pub(crate) use crate::kernel::linalg::{MOST_UNROLLED, cofactors};
use crate::kernel::simd::vectorized_to_256;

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

/// The lengths of two vectors, if they satisfy `rule`, which `needs` puts into words.
#[inline(always)]
pub(crate) fn vectors(
    op: &'static str,
    (left, right): (&[usize], &[usize]),
    needs: &'static str,
    rule: impl FnOnce(usize, usize) -> bool,
) -> Result<[usize; 2]> {
    match (left, right) {
        (&[left], &[right]) if rule(left, right) => Ok([left, right]),
        _ => Err(error!(Shape, op, "shapes {left:?} and {right:?} are not {needs}")),
    }
}

macro_rules! unrolled_or_wide {
    ($($name:ident($($argument:ident: $type:ty),+) -> $out:ty;)+) => {$(
        /// The kernel of this name. `UNROLLED` says that every length is a constant, and at most [`MOST_UNROLLED`].
        #[inline(always)]
        pub(crate) fn $name<W: Float, const UNROLLED: bool>($($argument: $type),+) -> $out {
            #[inline(never)]
            fn wide<W: Float>($($argument: $type),+) -> $out {
                vectorized_to_256!(_ => kernel::$name::<W, false>($($argument),+))
            }
            if UNROLLED { kernel::$name::<W, true>($($argument),+) } else { wide($($argument),+) }
        }
    )+};
}
unrolled_or_wide! {
    det(a: &mut [W], n: usize) -> f64;
    solve(a: &mut [W], n: usize, b: &mut [W], width: usize) -> bool;
    cholesky(a: &mut [W], n: usize) -> bool;
}
