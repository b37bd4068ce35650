//! The singular value decomposition, by Golub and Kahan's method: reflections make the matrix bidiagonal and real, and
//! shifted QR steps make that diagonal.

use num_traits::{Float as _, Zero};

use super::householder::{expand, expand_bordered, reflect_later_columns, reflect_rows, reflector};
use super::rotations::{Patience, Rotation, eigenvector, sort};
use super::{each, take, take_reals, two_lines};
use crate::element::{Field, Re};

/// The elements of room for a matrix of these lengths.
#[inline(always)]
pub(crate) fn room([rows, cols]: [usize; 2]) -> usize {
    rows + 3 * cols
}

/// Finds the descending `values` of `a`, which is column-major, normalised, not empty, and no wider than it is tall. If
/// `vectors` are wanted, `U` replaces it and `V` fills `right`. Returns whether the iteration converged.
#[inline(always)]
pub(crate) fn decompose<W: Field, const UNROLLED: bool>(
    a: &mut [W],
    values: &mut [W::Re],
    right: &mut [W],
    vectors: bool,
    room: &mut [W],
) -> bool {
    unrolled_or_wide!(
        in_stages(a: &mut [W], values: &mut [W::Re], right: &mut [W], vectors: bool, room: &mut [W]) -> bool
    )
}

#[inline(always)]
fn in_stages<W: Field, const UNROLLED: bool>(
    a: &mut [W],
    values: &mut [W::Re],
    right: &mut [W],
    vectors: bool,
    mut room: &mut [W],
) -> bool {
    let (m, n) = (a.len() / values.len(), values.len());
    let (off, left_taus, right_taus) = (take_reals(&mut room, n), take(&mut room, n), take(&mut room, n));
    each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |at| {
            left_taus[at] = reflector(&mut a[at * m..][at..m]);
            values[at] = a[at * m + at].real();
            reflect_later_columns(a, [m, n], [at, at], left_taus[at].conjugate());
            let next = at + 1;
            if next < n {
                let v = &mut right[next * n..][next..n];
                v.iter_mut().enumerate().for_each(|(col, v)| *v = a[(next + col) * m + at].conjugate());
                right_taus[next] = reflector(v);
                off[at] = v[0].real();
                reflect_rows(&mut a[next * m..], [m, next], &v[1..], right_taus[next], room);
            }
            true
        },
    );
    if vectors {
        expand::<W, UNROLLED>(a, m, left_taus);
        expand_bordered::<W, UNROLLED>(right, right_taus);
    }
    let [m, n] = if vectors { [m, n] } else { [0, 0] };
    let mut factors = Factors { diagonal: values, off, left: (a, m), right: (right, n) };
    let converged = factors.diagonalise();
    factors.order();
    converged
}

/// An upper bidiagonal matrix, and those on its two sides with the length of their columns.
struct Factors<'f, W: Field> {
    diagonal: &'f mut [W::Re],
    off: &'f mut [W::Re],
    left: (&'f mut [W], usize),
    right: (&'f mut [W], usize),
}

impl<W: Field> Factors<'_, W> {
    #[inline(always)]
    fn diagonalise(&mut self) -> bool {
        let (mut last, mut patience) = (self.diagonal.len() - 1, Patience::new(self.diagonal.len()));
        while last > 0 {
            let first = patience.block_start(self.diagonal, self.off, last);
            if first == last {
                last -= 1;
            } else if first + 1 == last {
                self.finish_pair(first);
                last = first.saturating_sub(1);
            } else if !patience.allows_sweep() {
                return false;
            } else if let Some(zero) = (first..last).rfind(|&at| self.diagonal[at].abs() <= patience.floor()) {
                clear_row(self.diagonal, self.off, [zero, last], (&mut *self.left.0, self.left.1));
            } else {
                self.sweep(first, last);
            }
        }
        true
    }

    /// One rotation makes a block of two symmetric, and another makes that diagonal.
    #[inline(always)]
    fn finish_pair(&mut self, first: usize) {
        let (f, g, h) = (self.diagonal[first], self.off[first], self.diagonal[first + 1]);
        let symmetrise = Rotation::aligning(f + h, -g).0;
        let (a, b, d) = (symmetrise.cos * f, -symmetrise.sin * f, symmetrise.turn(g, h).1);
        let (rotation, change) = Rotation::diagonalising(a, b, d);
        let (upper, lower) = (a + change, d - change);
        // The determinant gives the smaller value to more digits than a difference does.
        (self.diagonal[first], self.diagonal[first + 1]) =
            if upper.abs() >= lower.abs() { (upper, f * (h / upper)) } else { (f * (h / lower), lower) };
        symmetrise.then(rotation).turn_columns(self.left.0, self.left.1, first);
        rotation.turn_columns(self.right.0, self.right.1, first);
    }

    /// Chases a bulge down the block, which is a QR step on its product with its transpose.
    #[inline(always)]
    fn sweep(&mut self, first: usize, last: usize) {
        let (d, e) = (&mut *self.diagonal, &mut *self.off);
        let (corner, before) =
            (d[last].squared() + e[last - 1].squared(), d[last - 1].squared() + e[last - 2].squared());
        let shift = corner - eigenvector(before, d[last - 1] * e[last - 1], corner).1;
        let (mut kept, mut bulge) = (d[first].squared() - shift, d[first] * e[first]);
        for at in first..last {
            let (of_columns, length) = Rotation::aligning(kept, bulge);
            if at > first {
                e[at - 1] = length;
            }
            let (head, beside) = of_columns.turn(d[at], e[at]);
            let of_rows;
            (of_rows, d[at]) = Rotation::aligning(head, of_columns.sin * d[at + 1]);
            (kept, d[at + 1]) = of_rows.turn(beside, of_columns.cos * d[at + 1]);
            if at + 1 < last {
                (bulge, e[at + 1]) = (of_rows.sin * e[at + 1], of_rows.cos * e[at + 1]);
            }
            of_columns.turn_columns(self.right.0, self.right.1, at);
            of_rows.turn_columns(self.left.0, self.left.1, at);
        }
        e[last - 1] = kept;
    }

    #[inline(always)]
    fn order(&mut self) {
        let (right, rows) = (&mut *self.right.0, self.right.1);
        for (at, value) in self.diagonal.iter_mut().enumerate() {
            let sign = W::one().real().copysign(*value);
            right[at * rows..][..rows].iter_mut().for_each(|x| *x = x.scaled(sign));
            *value = value.abs();
        }
        sort(self.diagonal, |x, y| x > y, [(&mut *self.left.0, self.left.1), (right, rows)]);
    }
}

/// A sweep cannot pass a zero on the diagonal. This splits the block there, by turning the rest of its row into those below.
#[cold]
#[inline(never)]
fn clear_row<W: Field>(d: &mut [W::Re], e: &mut [W::Re], [row, last]: [usize; 2], (left, rows): (&mut [W], usize)) {
    d[row] = Re::<W>::zero();
    let mut bulge = core::mem::take(&mut e[row]);
    for at in row + 1..=last {
        let (Rotation { cos, sin }, length) = Rotation::aligning(d[at], bulge);
        d[at] = length;
        if at < last {
            (bulge, e[at]) = (-sin * e[at], cos * e[at]);
        }
        let (cleared, below) = two_lines(left, rows, row, at);
        for (y, x) in cleared.iter_mut().zip(below) {
            (*x, *y) = (x.scaled(cos) + y.scaled(sin), y.scaled(cos) - x.scaled(sin));
        }
    }
}
