//! What the iterations for eigenvalues and singular values share: plane rotations, and the order of the work.
//!
//! Their matrices are scaled so that the largest element is about one.

use super::{is_middling, swap_lines, two_lines};
use crate::element::{Field, Float};

/// The matrix `[[cos, sin], [-sin, cos]]`.
#[derive(Clone, Copy)]
pub(super) struct Rotation<R> {
    pub(super) cos: R,
    pub(super) sin: R,
}

impl<R: Float> Rotation<R> {
    /// The rotation that takes `(x, y)` to `(length, 0)`, and that length.
    #[inline(always)]
    pub(super) fn aligning(x: R, y: R) -> (Self, R) {
        let squares = x * x + y * y;
        if !is_middling(squares) {
            return Self::aligning_extremes(x, y);
        }
        // The root and the reciprocal do not wait for each other.
        let (length, reciprocal) = (squares.sqrt(), squares.recip());
        (Self { cos: x * reciprocal * length, sin: y * reciprocal * length }, length)
    }

    #[cold]
    #[inline(never)]
    fn aligning_extremes(x: R, y: R) -> (Self, R) {
        let size = x.abs().max(y.abs());
        if size == R::zero() {
            return (Self { cos: R::one(), sin: R::zero() }, size);
        }
        let (x, y) = (x / size, y / size);
        let length = (x * x + y * y).sqrt();
        (Self { cos: x / length, sin: y / length }, length * size)
    }

    /// The rotation that makes `[[a, b], [b, d]]` diagonal, and what that adds to `a` and takes from `d`.
    #[inline(always)]
    pub(super) fn diagonalising(a: R, b: R, d: R) -> (Self, R) {
        let (along, change) = eigenvector(a, b, d);
        (Self::aligning(along.abs(), b * R::one().copysign(along)).0, change)
    }

    /// This rotation, followed by another.
    #[inline(always)]
    pub(super) fn then(self, next: Self) -> Self {
        let (cos, sin) = self.turn(next.cos, -next.sin);
        Self { cos, sin: -sin }
    }

    #[inline(always)]
    pub(super) fn turn(self, x: R, y: R) -> (R, R) {
        (self.cos * x + self.sin * y, self.cos * y - self.sin * x)
    }

    /// Turns two neighbouring columns of `rows` elements each.
    #[inline(always)]
    pub(super) fn turn_columns<W: Field<Re = R>>(self, vectors: &mut [W], rows: usize, first: usize) {
        let (left, right) = two_lines(vectors, rows, first, first + 1);
        for (x, y) in left.iter_mut().zip(right) {
            (*x, *y) = (x.scaled(self.cos) + y.scaled(self.sin), y.scaled(self.cos) - x.scaled(self.sin));
        }
    }
}

/// Of `[[a, b], [b, d]]`, the `x` for which `(x, b)` is an eigenvector, and how far its eigenvalue is above `a`. The other
/// eigenvalue is as far below `d`, and is the nearer to it: Wilkinson's shift.
#[inline(always)]
pub(super) fn eigenvector<R: Float>(a: R, b: R, d: R) -> (R, R) {
    let half = (a - d) * R::lit(0.5);
    let along = half + Rotation::aligning(half, b).1.copysign(half);
    (along, if along == R::zero() { along } else { b * (b / along) })
}

/// Counts the sweeps of an iteration, and says what may be taken for zero.
pub(super) struct Patience {
    sweeps: usize,
    side: usize,
}

impl Patience {
    /// Two or three sweeps find a value, as a rule.
    const FUSSY_SWEEPS: usize = 8;
    const MOST_SWEEPS: usize = 100;

    #[inline(always)]
    pub(super) fn new(side: usize) -> Self {
        Self { sweeps: 0, side }
    }

    /// Whether there may be another sweep.
    #[inline(always)]
    pub(super) fn allows_sweep(&mut self) -> bool {
        self.sweeps += 1;
        self.sweeps <= Self::MOST_SWEEPS * self.side
    }

    /// What is zero beside the whole matrix. It is far less than rounding at first, so that small values keep their digits.
    #[inline(always)]
    pub(super) fn floor<R: Float>(&self) -> R {
        if self.sweeps < Self::FUSSY_SWEEPS * self.side { R::epsilon() * R::epsilon() } else { R::epsilon() }
    }

    /// Whether an element off the diagonal is zero beside its two neighbours on it.
    #[inline(always)]
    pub(super) fn neglects<R: Float>(&self, off: R, neighbours: R) -> bool {
        off <= neighbours * (R::epsilon() * R::lit(0.5)) + self.floor::<R>()
    }

    /// Where the block that ends at `last` begins, in a matrix with this diagonal and one other. It cuts the block off.
    #[inline(always)]
    pub(super) fn block_start<R: Float>(&self, diagonal: &[R], off: &mut [R], last: usize) -> usize {
        for first in (1..=last).rev() {
            if self.neglects(off[first - 1].abs(), diagonal[first - 1].abs() + diagonal[first].abs()) {
                off[first - 1] = R::zero();
                return first;
            }
        }
        0
    }
}

/// Orders `values` so that none `precedes` an earlier one. The columns of both matrices follow them.
#[inline(always)]
pub(super) fn sort<W: Field>(
    values: &mut [W::Re],
    precedes: impl Fn(W::Re, W::Re) -> bool,
    mut matrices: [(&mut [W], usize); 2],
) {
    for at in 1..values.len() {
        let best = (at..values.len()).fold(at - 1, |best, i| if precedes(values[i], values[best]) { i } else { best });
        if best >= at {
            values.swap(at - 1, best);
            for (matrix, rows) in &mut matrices {
                swap_lines(matrix, *rows, at - 1, best);
            }
        }
    }
}
