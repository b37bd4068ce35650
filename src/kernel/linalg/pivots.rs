//! Tells the pivots of a singular matrix from those of a regular one. `a` holds `L` and `U`, of side `n`.
//!
//! Rounding leaves a singular matrix with a pivot that is noise and not zero. Most of that noise can come from earlier
//! steps, magnified, so a pivot that is small beside its column is weighed against an estimate of all of it.

use core::mem::MaybeUninit;

use crate::element::{Float, cast};
use crate::storage::{NoMemory, with_buffer, write_into};

/// A pivot within this many epsilons of the terms that gave it is only their rounding error.
const NOISE: f64 = 4.0;

#[inline(always)]
pub(super) fn exceeds_rounding<W: Float>(pivot: W, terms: W) -> bool {
    pivot > terms * (W::epsilon() * W::lit(NOISE))
}

/// The largest magnitude above pivot `k`.
#[inline(always)]
fn column_size<W: Float>(a: &[W], n: usize, k: usize) -> W {
    let mut largest = W::zero();
    for j in 0..k {
        largest = if a[j * n + k].abs() > largest { a[j * n + k].abs() } else { largest };
    }
    largest
}

/// Whether pivot `k` has lost about half of its digits, or fewer in a large matrix, where noise is magnified more.
#[inline(always)]
pub(super) fn is_small<W: Float>(a: &[W], n: usize, k: usize) -> bool {
    let share = (W::epsilon().sqrt() * cast(n * n)).min(W::lit(1.0 / 16.0));
    a[k * n + k].abs() <= column_size(a, n, k) * share
}

/// Whether no pivot is noise. None is zero or NaN.
#[inline(always)]
pub(super) fn are_sound<W: Float>(a: &[W], n: usize) -> Result<bool, NoMemory> {
    if (1..n).any(
        #[inline(always)]
        |k| is_small(a, n, k),
    ) {
        weigh_small_ones(a, n)
    } else {
        Ok(true)
    }
}

/// Weighs each pivot against its own terms, and the smallest and the last in full, which takes `n * n` steps each.
#[cold]
#[inline(never)]
fn weigh_small_ones<W: Float>(a: &[W], n: usize) -> Result<bool, NoMemory> {
    let pivot = |k: usize| a[k * n + k].abs();
    let terms = |k: usize| (0..k).map(|j| (a[k * n + j] * a[j * n + k]).abs()).sum();
    if !(1..n).all(|k| exceeds_rounding(pivot(k), terms(k))) {
        return Ok(false);
    }
    let shares = (1..n).map(|k| (k, cast::<W, f64>(pivot(k) / column_size(a, n, k))));
    let smallest = shares.min_by(|x, y| x.1.total_cmp(&y.1)).map_or(n - 1, |(k, _)| k);
    let weigh = |room: &mut [MaybeUninit<f64>]| {
        let room = write_into(room, |room| room.fill(0.0));
        // An estimate that overflows, between columns of very different scales, says nothing.
        let mut is_noise = |k: usize| {
            let terms = magnified_terms(a, n, k, room);
            terms.is_finite() && !exceeds_rounding(W::one(), cast(terms))
        };
        Ok(!(is_noise(smallest) || smallest != n - 1 && is_noise(n - 1)))
    };
    // Small matrices are solved on small stacks too.
    match [MaybeUninit::uninit(); 64].get_mut(..2 * n) {
        Some(room) => weigh(room),
        None => with_buffer(2 * n, weigh),
    }
}

/// The size of all the terms whose rounding reaches pivot `k`, as a multiple of the pivot.
///
/// An error `e` in row `i` and column `j` moves the pivot by `y[i] * e * x[j]`, where `y` and `x` would be null vectors of
/// the leading block if the pivot were zero. Each term `L[i][m] * U[m][j]` brings an error in proportion to its size.
/// Those have any sign, so they add as squares.
fn magnified_terms<W: Float>(a: &[W], n: usize, k: usize, room: &mut [f64]) -> f64 {
    let at = |row: usize, col: usize| cast::<W, f64>(a[row * n + col]);
    let ((x, y), pivot) = (room.split_at_mut(n), at(k, k));
    (x[k], y[k]) = (1.0, 1.0);
    let mut squares = 1.0;
    for m in (0..k).rev() {
        let (mut upper, mut upper_squares, mut lower, mut lower_squares) = (0.0, 0.0, 0.0, 0.0);
        for other in m + 1..=k {
            let (u, l) = (at(m, other) * x[other], at(other, m) * y[other]);
            (upper, upper_squares) = (upper + u, upper_squares + (u / pivot) * (u / pivot));
            (lower, lower_squares) = (lower + l, lower_squares + l * l);
        }
        (x[m], y[m]) = (-upper / at(m, m), -lower);
        squares += (upper_squares + (upper / pivot) * (upper / pivot)) * (lower_squares + lower * lower);
    }
    libm::sqrt(squares)
}
