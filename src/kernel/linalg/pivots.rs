//! Tells the pivots of a singular matrix from those of a regular one. `a` holds `L` and `U`, of side `n`, and
//! is column-major if `BY_COLUMNS`.
//!
//! Rounding leaves a singular matrix with a pivot that is noise and not zero. Most of that noise can come from earlier
//! steps, magnified, so a pivot that is small beside its column is weighed against an estimate of all of it.

use core::mem::MaybeUninit;

use num_traits::{Float as _, One, Zero};

use super::greater;
use crate::element::{Arithmetic, Field, Float, Number, Re, cast};
use crate::storage::{NoMemory, with_buffer, write_into};

/// A pivot within this many epsilons of the terms that gave it is only their rounding error.
const NOISE: f64 = 4.0;

#[inline(always)]
pub(crate) fn exceeds_rounding<R: Float>(pivot: R, terms: R) -> bool {
    pivot > terms * (R::epsilon() * R::lit(NOISE))
}

#[inline(always)]
fn element<W: Field, const BY_COLUMNS: bool>(a: &[W], n: usize, row: usize, col: usize) -> W {
    a[if BY_COLUMNS { col * n + row } else { row * n + col }]
}

/// The largest magnitude above pivot `k`.
#[inline(always)]
fn column_size<W: Field, const BY_COLUMNS: bool>(a: &[W], n: usize, k: usize) -> W::Re {
    let mut largest = Re::<W>::zero();
    for j in 0..k {
        largest = greater(element::<W, BY_COLUMNS>(a, n, j, k).size(), largest);
    }
    largest
}

/// Whether pivot `k` has lost about half of its digits, or fewer in a large matrix, where noise is magnified more.
#[inline(always)]
pub(super) fn is_small<W: Field, const BY_COLUMNS: bool>(a: &[W], n: usize, k: usize) -> bool {
    let share = (Re::<W>::epsilon().sqrt() * cast::<_, W::Re>(n * n)).min(Re::<W>::lit(1.0 / 16.0));
    a[k * n + k].size() <= column_size::<W, BY_COLUMNS>(a, n, k) * share
}

/// Whether no pivot is noise. None is zero or NaN.
#[inline(always)]
pub(crate) fn are_sound<W: Field, const BY_COLUMNS: bool>(a: &[W], n: usize) -> Result<bool, NoMemory> {
    if (1..n).any(
        #[inline(always)]
        |k| is_small::<W, BY_COLUMNS>(a, n, k),
    ) {
        weigh_small_ones::<W, BY_COLUMNS>(a, n)
    } else {
        Ok(true)
    }
}

/// Weighs each pivot against its own terms, and the smallest and the last in full, which takes `n * n` steps each.
#[cold]
#[inline(never)]
fn weigh_small_ones<W: Field, const BY_COLUMNS: bool>(a: &[W], n: usize) -> Result<bool, NoMemory> {
    let pivot = |k: usize| a[k * n + k].size();
    let terms = |k: usize| (0..k).map(|j| (a[k * n + j] * a[j * n + k]).size()).sum();
    if !(1..n).all(|k| exceeds_rounding(pivot(k), terms(k))) {
        return Ok(false);
    }
    let shares = (1..n).map(|k| (k, cast::<W::Re, f64>(pivot(k) / column_size::<W, BY_COLUMNS>(a, n, k))));
    let smallest = shares.min_by(|x, y| x.1.total_cmp(&y.1)).map_or(n - 1, |(k, _)| k);
    let weigh = |room: &mut [MaybeUninit<W::Wide>]| {
        let room = write_into(room, |room| room.fill(W::Wide::zero()));
        // An estimate that overflows, between columns of very different scales, says nothing.
        let mut is_noise = |k: usize| {
            let terms = magnified_terms::<W, BY_COLUMNS>(a, n, k, room);
            terms.is_finite() && !exceeds_rounding(Re::<W>::one(), cast(terms))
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
fn magnified_terms<W: Field, const BY_COLUMNS: bool>(a: &[W], n: usize, k: usize, room: &mut [W::Wide]) -> f64 {
    let at = |row: usize, col: usize| cast::<W, W::Wide>(element::<W, BY_COLUMNS>(a, n, row, col));
    let ((x, y), pivot) = (room.split_at_mut(n), at(k, k).modulus());
    (x[k], y[k]) = (W::Wide::one(), W::Wide::one());
    let mut squares = 1.0;
    for m in (0..k).rev() {
        let (mut upper, mut upper_squares, mut lower, mut lower_squares) = (W::Wide::zero(), 0.0, W::Wide::zero(), 0.0);
        for other in m + 1..=k {
            let (u, l) = (at(m, other) * x[other], at(other, m) * y[other]);
            (upper, upper_squares) = (upper + u, upper_squares + u.unscaled(pivot).squared());
            (lower, lower_squares) = (lower + l, lower_squares + l.squared());
        }
        (x[m], y[m]) = (W::Wide::quotient(-upper, at(m, m)), -lower);
        squares += (upper_squares + upper.unscaled(pivot).squared()) * (lower_squares + lower.squared());
    }
    libm::sqrt(squares)
}
