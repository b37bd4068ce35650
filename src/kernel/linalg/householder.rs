//! Householder reflections of column-major matrices, and the QR factorisation that is made of them.
//!
//! A reflection is `I - tau v v*`. The first element of `v` is one, and only its tail is stored.

use num_traits::{Float as _, One, Zero};

use super::{each, is_middling, largest, two_lines, unit_scale};
use crate::element::{Field, Re};

/// Adds to `sum` the products of `x` with the conjugates of `v`.
#[inline(always)]
pub(crate) fn add_dot<W: Field>(mut sum: W, v: &[W], x: &[W]) -> W {
    const LANES: usize = 8;
    /// Sums of blocks keep the error of a long column small.
    const BLOCK: usize = 64;
    let ((v, v_rest), (x, x_rest)) = (v.as_chunks::<LANES>(), x[..v.len()].as_chunks::<LANES>());
    for (v, x) in v.chunks(BLOCK).zip(x.chunks(BLOCK)) {
        let mut sums = [W::zero(); LANES];
        for (v, x) in v.iter().zip(x) {
            for lane in 0..LANES {
                sums[lane] += v[lane].conjugate() * x[lane];
            }
        }
        sum += ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    }
    v_rest.iter().zip(x_rest).fold(sum, |sum, (&v, &x)| sum + v.conjugate() * x)
}

/// Adds `weight` times `v` to `x`.
#[inline(always)]
pub(crate) fn add_multiple<W: Field>(x: &mut [W], weight: W, v: &[W]) {
    x.iter_mut().zip(v).for_each(|(x, &v)| *x += weight * v);
}

/// Finds the reflection whose adjoint leaves of `x` only a real first element. `x` becomes that and the tail of `v`, and
/// this gives `tau`. Signs are LAPACK's.
#[inline(always)]
pub(super) fn reflector<W: Field>(x: &mut [W]) -> W {
    if !W::IS_COMPLEX && x.len() == 1 {
        return W::zero();
    }
    let (unwanted, all) = squares(x);
    if (unwanted > Re::<W>::zero()) & is_middling(all) { finish_reflector(x, all) } else { rescaled_reflector(x) }
}

/// The sum of the squares of what a reflection removes, and of all.
#[inline(always)]
fn squares<W: Field>(x: &[W]) -> (W::Re, W::Re) {
    let start = if W::IS_COMPLEX { W::of_real(x[0].imag().squared()) } else { -W::zero() };
    let unwanted = add_dot(start, &x[1..], &x[1..]).real();
    (unwanted, unwanted + x[0].real().squared())
}

#[inline(always)]
fn finish_reflector<W: Field>(x: &mut [W], squares: W::Re) -> W {
    let norm = squares.sqrt().copysign(x[0].real());
    let head = x[0] + W::of_real(norm);
    let reciprocal = if W::IS_COMPLEX { head.conjugate().unscaled(head.squared()) } else { W::one() / head };
    x[0] = W::of_real(-norm);
    x[1..].iter_mut().for_each(|x| *x *= reciprocal);
    head.unscaled(norm)
}

#[cold]
#[inline(never)]
fn rescaled_reflector<W: Field>(x: &mut [W]) -> W {
    if x[0].imag().is_zero() && x[1..].iter().all(W::is_zero) {
        return W::zero();
    }
    let scale = unit_scale(largest(x));
    x.iter_mut().for_each(|x| *x = x.scaled(scale));
    let tau = finish_reflector(x, squares(x).1);
    x[0] = x[0].scaled(Re::<W>::one() / scale);
    tau
}

/// Multiplies `x` by a reflection.
#[inline(always)]
pub(super) fn reflect<W: Field>(tail: &[W], tau: W, x: &mut [W]) {
    let (head, x) = x.split_first_mut().expect("an element for the head");
    let weight = -(tau * add_dot(*head, tail, x));
    *head += weight;
    add_multiple(x, weight, tail);
}

/// Multiplies by a reflection the columns after `col`, from the row `head` down. Its tail lies under `head` in `col`.
#[inline(always)]
pub(super) fn reflect_later_columns<W: Field>(a: &mut [W], [rows, cols]: [usize; 2], [head, col]: [usize; 2], tau: W) {
    if !tau.is_zero() {
        for later in col + 1..cols {
            let (v, x) = two_lines(a, rows, col, later);
            reflect(&v[head + 1..], tau, &mut x[head..]);
        }
    }
}

/// Multiplies by a reflection, from the right, the columns that `a` begins with, from the row `top` down.
#[inline(always)]
pub(super) fn reflect_rows<W: Field>(a: &mut [W], [rows, top]: [usize; 2], tail: &[W], tau: W, room: &mut [W]) {
    if tau.is_zero() {
        return;
    }
    let products = &mut room[top..rows];
    products.copy_from_slice(&a[top..rows]);
    for (col, &v) in tail.iter().enumerate() {
        add_multiple(products, v, &a[(col + 1) * rows..][top..rows]);
    }
    add_multiple(&mut a[top..rows], -tau, products);
    for (col, &v) in tail.iter().enumerate() {
        add_multiple(&mut a[(col + 1) * rows..][top..rows], -(tau * v.conjugate()), products);
    }
}

/// Makes one column of `R` for each of `taus`, with the tail of its reflection under it. The other columns follow.
#[inline(always)]
pub(crate) fn triangularise<W: Field, const UNROLLED: bool>(a: &mut [W], dims: [usize; 2], taus: &mut [W]) {
    unrolled_or_wide!(reflect_columns(a: &mut [W], dims: [usize; 2], taus: &mut [W]) -> ())
}

#[inline(always)]
fn reflect_columns<W: Field, const UNROLLED: bool>(a: &mut [W], [rows, cols]: [usize; 2], taus: &mut [W]) {
    each::<UNROLLED>(
        0..taus.len(),
        #[inline(always)]
        |col| {
            taus[col] = reflector(&mut a[col * rows..][col..rows]);
            reflect_later_columns(a, [rows, cols], [col, col], taus[col].conjugate());
            true
        },
    );
}

/// Replaces the columns that hold reflections by the first columns of their product, `Q`.
#[inline(always)]
pub(crate) fn expand<W: Field, const UNROLLED: bool>(a: &mut [W], rows: usize, taus: &[W]) {
    unrolled_or_wide!(multiply_out(a: &mut [W], rows: usize, taus: &[W]) -> ())
}

#[inline(always)]
fn multiply_out<W: Field, const UNROLLED: bool>(a: &mut [W], rows: usize, taus: &[W]) {
    each::<UNROLLED>(
        0..taus.len(),
        #[inline(always)]
        |from_end| {
            let col = taus.len() - 1 - from_end;
            reflect_later_columns(a, [rows, taus.len()], [col, col], taus[col]);
            let column = &mut a[col * rows..][..rows];
            column[..col].fill(W::zero());
            column[col] = W::one() - taus[col];
            // A subtraction leaves no negative zero.
            column[col + 1..].iter_mut().for_each(|x| *x = W::zero() - *x * taus[col]);
            true
        },
    );
}

/// As [`expand`], for a square matrix whose first row and column no reflection touches. The first of `taus` means nothing.
#[inline(always)]
pub(super) fn expand_bordered<W: Field, const UNROLLED: bool>(a: &mut [W], taus: &mut [W]) {
    taus[0] = W::zero();
    a[..taus.len()].fill(W::zero());
    expand::<W, UNROLLED>(a, taus.len(), taus);
}
