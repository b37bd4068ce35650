//! Eigenvalues and eigenvectors of a symmetric or Hermitian matrix: reflections make it tridiagonal and real, and
//! shifted QR steps make that diagonal.

use super::householder::{add_dot, add_multiple, expand_bordered, reflector};
use super::rotations::{Patience, Rotation, eigenvector, sort};
use super::{each, take, take_reals};
use crate::element::{Field, Number, Re};

/// The elements of room for each row.
pub(crate) const ROOM: usize = 3;

/// Finds the ascending `values` of the lower triangle of `a`, which is column-major, normalised and not empty. If
/// `vectors` are wanted, they replace it. Returns whether the iteration converged.
#[inline(always)]
pub(crate) fn decompose<W: Field, const UNROLLED: bool>(
    a: &mut [W],
    values: &mut [W::Re],
    vectors: bool,
    room: &mut [W],
) -> bool {
    unrolled_or_wide!(in_stages(a: &mut [W], values: &mut [W::Re], vectors: bool, room: &mut [W]) -> bool)
}

#[inline(always)]
fn in_stages<W: Field, const UNROLLED: bool>(
    a: &mut [W],
    values: &mut [W::Re],
    vectors: bool,
    mut room: &mut [W],
) -> bool {
    let n = values.len();
    let (off, taus) = (take_reals(&mut room, n), take(&mut room, n));
    each::<UNROLLED>(
        0..n - 1,
        #[inline(always)]
        |col| {
            let (done, rest) = a.split_at_mut((col + 1) * n);
            let v = &mut done[col * n + col + 1..];
            let tau = reflector(v);
            (taus[col + 1], off[col], v[0]) = (tau, v[0].real(), W::one());
            if !tau.is_zero() {
                reflect_both_sides::<W, UNROLLED>(&mut rest[col + 1..], n, v, tau, &mut room[..v.len()]);
            }
            true
        },
    );
    values.iter_mut().enumerate().for_each(|(at, value)| *value = a[at * n + at].real());
    if vectors {
        for col in (1..n).rev() {
            (col + 1..n).for_each(|row| a[col * n + row] = a[(col - 1) * n + row]);
        }
        expand_bordered::<W, UNROLLED>(a, taus);
    }
    let rows = if vectors { n } else { 0 };
    let converged = diagonalise(values, off, a, rows);
    sort(values, |x, y| x < y, [(a, rows), (&mut [], 0)]);
    converged
}

/// Replaces the lower triangle of `A`, whose columns are `stride` apart, by that of `H* A H`.
#[inline(always)]
fn reflect_both_sides<W: Field, const UNROLLED: bool>(a: &mut [W], stride: usize, v: &[W], tau: W, w: &mut [W]) {
    let n = v.len();
    w.fill(-W::zero());
    each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |col| {
            let (diagonal, below) = (a[col * stride + col].real(), &a[col * stride..][col + 1..n]);
            w[col] = add_dot(w[col] + v[col].scaled(diagonal), below, &v[col + 1..]);
            add_multiple(&mut w[col + 1..], v[col], below);
            true
        },
    );
    w.iter_mut().for_each(|w| *w *= tau);
    let correction = (tau * add_dot(-W::zero(), w, v)).scaled(Re::<W>::lit(-0.5));
    add_multiple(w, correction, v);
    each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |col| {
            let (v_across, w_across) = (v[col].conjugate(), w[col].conjugate());
            for ((x, &v), &w) in a[col * stride..][col..n].iter_mut().zip(&v[col..]).zip(&w[col..]) {
                *x -= v * w_across + w * v_across;
            }
            true
        },
    );
}

/// Turns the columns of `vectors`, of `rows` elements each, as it turns the tridiagonal matrix.
#[inline(always)]
fn diagonalise<W: Field>(diagonal: &mut [W::Re], off: &mut [W::Re], vectors: &mut [W], rows: usize) -> bool {
    let (mut last, mut patience) = (diagonal.len() - 1, Patience::new(diagonal.len()));
    while last > 0 {
        let first = patience.block_start(diagonal, off, last);
        if first == last {
            last -= 1;
        } else if first + 1 == last {
            let (rotation, change) = Rotation::diagonalising(diagonal[first], off[first], diagonal[last]);
            (diagonal[first], diagonal[last]) = (diagonal[first] + change, diagonal[last] - change);
            rotation.turn_columns(vectors, rows, first);
            last = first.saturating_sub(1);
        } else if patience.allows_sweep() {
            let shift = diagonal[last] - eigenvector(diagonal[last - 1], off[last - 1], diagonal[last]).1;
            let (mut kept, mut bulge) = (diagonal[first] - shift, off[first]);
            for at in first..last {
                let (rotation @ Rotation { cos, sin }, length) = Rotation::aligning(kept, bulge);
                if at > first {
                    off[at - 1] = length;
                }
                let mixed = (diagonal[at + 1] - diagonal[at]) * sin + (off[at] + off[at]) * cos;
                (diagonal[at], diagonal[at + 1]) = (diagonal[at] + sin * mixed, diagonal[at + 1] - sin * mixed);
                kept = cos * mixed - off[at];
                if at + 1 < last {
                    (bulge, off[at + 1]) = (sin * off[at + 1], cos * off[at + 1]);
                }
                rotation.turn_columns(vectors, rows, at);
            }
            off[last - 1] = kept;
        } else {
            return false;
        }
    }
    true
}
