//! LU and Cholesky factorisations and triangular systems, of row-major matrices.

use super::determinant::Determinant;
use super::{each, largest, pivots, swap_lines, unit_scale};
use crate::element::Field;
use crate::kernel::simd::vectorized_to_256;
use crate::storage::NoMemory;
use num_traits::Float as _;

/// The columns that are eliminated before the rest of the matrix is brought up to date.
const PANEL: usize = 16;

/// Gaussian elimination with partial pivoting. `a` becomes `L` and `U`, and the rows of `b` follow its rows.
///
/// Rows are first scaled to one size, so that a row's unit does not decide the pivots. `factor` gets numbers whose
/// product is the determinant. Stops, and returns `false`, at a pivot that is zero or NaN; any element that is not
/// finite leads to one.
#[inline(always)]
fn eliminate<W: Field, const UNROLLED: bool>(
    (a, n): (&mut [W], usize),
    (b, width): (&mut [W], usize),
    mut factor: impl FnMut(W),
) -> bool {
    each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |i| {
            let scale = unit_scale(largest(&a[i * n..][..n]));
            a[i * n..][..n].iter_mut().for_each(|x| *x = x.scaled(scale));
            b[i * width..][..width].iter_mut().for_each(|x| *x = x.scaled(scale));
            factor(W::of_real(scale.recip()));
            true
        },
    );
    each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |k| {
            // Unrolled code names the best row by a bit. The compiler would turn its number into an address, and the matrix
            // could then not stay in registers.
            let name = |row: usize| if UNROLLED { 1 << row } else { row };
            let (mut best, mut largest) = (name(k), a[k * n + k].size());
            for i in k + 1..n {
                if a[i * n + k].size() > largest {
                    (best, largest) = (name(i), a[i * n + k].size());
                }
            }
            for i in k + 1..n {
                if name(i) == best {
                    swap_lines(a, n, k, i);
                    swap_lines(b, width, k, i);
                }
            }
            let pivot = a[k * n + k];
            factor(if best == name(k) { pivot } else { -pivot });
            if pivot == W::zero() || pivot.holds_nan() {
                return false;
            }

            let panel = k / PANEL * PANEL..n.min((k / PANEL + 1) * PANEL);
            for i in k + 1..n {
                let (above, row) = a.split_at_mut(i * n);
                let multiplier = W::quotient(row[k], pivot);
                row[k] = multiplier;
                let (row, top) = (&mut row[k + 1..panel.end], &above[k * n..][k + 1..panel.end]);
                row.iter_mut().zip(top).for_each(|(x, &top)| *x -= multiplier * top);
            }
            if !UNROLLED && k + 1 == panel.end && panel.end < n {
                for i in panel.start + 1..n {
                    let (above, row) = a.split_at_mut(i * n);
                    let (left, right) = row[..n].split_at_mut(panel.end);
                    let multipliers = &left[panel.start..panel.end.min(i)];
                    subtract_rows::<W, false>(right, multipliers, &above[panel.start * n + panel.end..], n);
                }
            }
            true
        },
    )
}

/// Destroys `a`. An element that is not finite gives NaN or zero.
#[inline(always)]
pub(crate) fn det<W: Field, const UNROLLED: bool>(a: &mut [W], n: usize) -> Determinant<W> {
    unrolled_or_wide!(product_of_pivots(a: &mut [W], n: usize) -> Determinant<W>)
}

#[inline(always)]
fn product_of_pivots<W: Field, const UNROLLED: bool>(a: &mut [W], n: usize) -> Determinant<W> {
    let mut product = Determinant::of(W::one());
    eliminate::<W, UNROLLED>(
        (a, n),
        (&mut [], 0),
        #[inline(always)]
        |factor| product = product.times(factor),
    );
    product
}

/// Replaces `b`, of `n` rows, by the solution, and destroys `a`. Returns `false` if `a` is singular or not finite.
#[inline(never)]
pub(crate) fn solve<W: Field>(a: &mut [W], n: usize, b: &mut [W], width: usize) -> Result<bool, NoMemory> {
    vectorized_to_256!(_ => {
        let is_regular = eliminate::<W, false>((a, n), (b, width), |_| ()) && pivots::are_sound::<W, false>(a, n)?;
        if is_regular {
            substitute::<W, false>(a, n, b, width);
        }
        Ok(is_regular)
    })
}

/// As [`solve`], unrolled. It also returns `false` where only that can judge the pivots.
#[inline(always)]
pub(crate) fn solve_if_plainly_regular<W: Field>(a: &mut [W], n: usize, b: &mut [W], width: usize) -> bool {
    let is_regular = eliminate::<W, true>((a, n), (b, width), |_| ())
        && each::<true>(
            1..n,
            #[inline(always)]
            |k| !pivots::is_small::<W, false>(a, n, k),
        );
    if is_regular {
        substitute::<W, true>(a, n, b, width);
    }
    is_regular
}

/// Solves with `L` and then with `U`.
#[inline(always)]
fn substitute<W: Field, const UNROLLED: bool>(a: &[W], n: usize, b: &mut [W], width: usize) {
    if width == 0 {
        return;
    }
    each::<UNROLLED>(
        1..n,
        #[inline(always)]
        |i| {
            let (above, row) = b.split_at_mut(i * width);
            subtract_rows::<W, UNROLLED>(&mut row[..width], &a[i * n..][..i], above, width);
            true
        },
    );
    substitute_upward::<W, UNROLLED>(a, n, b, width);
}

/// Replaces `b` by the solution for the upper triangle of `a`, whose diagonal holds no zero.
#[inline(always)]
pub(crate) fn solve_upper<W: Field, const UNROLLED: bool>(a: &[W], n: usize, b: &mut [W], width: usize) {
    unrolled_or_wide!(substitute_upward(a: &[W], n: usize, b: &mut [W], width: usize) -> ())
}

#[inline(always)]
fn substitute_upward<W: Field, const UNROLLED: bool>(a: &[W], n: usize, b: &mut [W], width: usize) {
    each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |from_end| {
            let i = n - 1 - from_end;
            let (row, below) = b[i * width..].split_at_mut(width);
            subtract_rows::<W, UNROLLED>(row, &a[i * n..][i + 1..n], below, width);
            let pivot = a[i * n + i];
            row.iter_mut().for_each(|x| *x = W::quotient(*x, pivot));
            true
        },
    );
}

/// As [`solve_upper`], for the lower triangle.
#[inline(always)]
pub(crate) fn solve_lower<W: Field, const UNROLLED: bool>(a: &[W], n: usize, b: &mut [W], width: usize) {
    unrolled_or_wide!(substitute_downward(a: &[W], n: usize, b: &mut [W], width: usize) -> ())
}

#[inline(always)]
fn substitute_downward<W: Field, const UNROLLED: bool>(a: &[W], n: usize, b: &mut [W], width: usize) {
    each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |i| {
            let (above, row) = b.split_at_mut(i * width);
            subtract_rows::<W, UNROLLED>(&mut row[..width], &a[i * n..][..i], above, width);
            row[..width].iter_mut().for_each(|x| *x = W::quotient(*x, a[i * n + i]));
            true
        },
    );
}

/// Replaces `a`, of which it reads the lower triangle, by its lower factor. Returns `false` if there is no finite one.
#[inline(always)]
pub(crate) fn cholesky<W: Field, const UNROLLED: bool>(a: &mut [W], n: usize) -> bool {
    unrolled_or_wide!(lower_factor(a: &mut [W], n: usize) -> bool)
}

#[inline(always)]
fn lower_factor<W: Field, const UNROLLED: bool>(a: &mut [W], n: usize) -> bool {
    // The upper triangle mirrors the lower while the work lasts, so that a column of the factor is also a dense row.
    let definite = each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |k| {
            let diagonal = a[k * n + k].real();
            for i in k + 1..n {
                a[k * n + i] = a[i * n + k].conjugate();
            }
            let (above, row) = a.split_at_mut(k * n);
            let (left, right) = row[..n].split_at_mut(k);
            subtract_rows::<W, UNROLLED>(right, left, &above[k..], n);
            if !pivots::exceeds_rounding(right[0].real(), diagonal.abs()) {
                return false;
            }
            let root = right[0].real().sqrt();
            right[0] = W::of_real(root);
            right[1..].iter_mut().for_each(|x| *x = x.unscaled(root));
            for i in k + 1..n {
                a[i * n + k] = a[k * n + i].conjugate();
            }
            true
        },
    );
    each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |k| {
            a[k * n..][k + 1..n].fill(W::zero());
            definite
        },
    )
}

/// Subtracts from `row` each weight times the start of one of `others`, which lie `stride` apart.
#[inline(always)]
fn subtract_rows<W: Field, const UNROLLED: bool>(mut row: &mut [W], weights: &[W], others: &[W], stride: usize) {
    if UNROLLED {
        for (j, &weight) in weights.iter().enumerate() {
            row.iter_mut().zip(&others[j * stride..]).for_each(|(x, &other)| *x -= weight * other);
        }
        return;
    }
    let mut col = 0;
    macro_rules! in_registers {
        ($($len:literal)+) => {$(
            let (tiles, rest) = row.as_chunks_mut::<$len>();
            for tile in tiles {
                let mut sums = *tile;
                for (j, &weight) in weights.iter().enumerate() {
                    let other = &others[j * stride + col..][..$len];
                    for lane in 0..$len {
                        sums[lane] -= weight * other[lane];
                    }
                }
                (*tile, col) = (sums, col + $len);
            }
            row = rest;
        )+};
    }
    in_registers!(32 16 8 4 1);
    debug_assert!(row.is_empty());
}
