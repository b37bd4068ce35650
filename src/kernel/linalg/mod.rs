//! LU and Cholesky factorisations of dense, row-major matrices.
//!
//! Each function is compiled two ways: `UNROLLED` into a caller whose lengths are small constants, and once for any
//! length with wide vectors. Both round alike, with no fused multiplication, so results have the same bits everywhere.

pub(crate) mod cofactors;
mod pivots;

use core::ops::Range;

use super::simd::vectorized_to_256;
use crate::element::{Float, cast};
use crate::storage::NoMemory;

/// The longest side that may be `UNROLLED`.
pub(crate) const MOST_UNROLLED: usize = 8;

/// The columns that are eliminated before the rest of the matrix is brought up to date.
const PANEL: usize = 16;

/// Calls a kernel inlined if it is `UNROLLED`, and else its one copy for any length.
macro_rules! unrolled_or_wide {
    ($kernel:ident($a:ident, $n:ident) -> $out:ty) => {{
        #[inline(never)]
        fn wide<W: Float>(a: &mut [W], n: usize) -> $out {
            vectorized_to_256!(_ => $kernel::<W, false>(a, n))
        }
        if const { UNROLLED } { $kernel::<W, true>($a, $n) } else { wide($a, $n) }
    }};
}

/// Gaussian elimination with partial pivoting. `a` becomes `L` and `U`, and the rows of `b` follow its rows.
///
/// Rows are first scaled to one size, so that a row's unit does not decide the pivots. `factor` gets numbers whose
/// product is the determinant. Stops, and returns `false`, at a pivot that is zero or NaN; any element that is not
/// finite leads to one.
#[inline(always)]
fn eliminate<W: Float, const UNROLLED: bool>(
    (a, n): (&mut [W], usize),
    (b, width): (&mut [W], usize),
    mut factor: impl FnMut(W),
) -> bool {
    each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |i| {
            let scale = row_scale(&a[i * n..][..n]);
            a[i * n..][..n].iter_mut().for_each(|x| *x *= scale);
            b[i * width..][..width].iter_mut().for_each(|x| *x *= scale);
            factor(scale.recip());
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
            let (mut best, mut largest) = (name(k), a[k * n + k].abs());
            for i in k + 1..n {
                if a[i * n + k].abs() > largest {
                    (best, largest) = (name(i), a[i * n + k].abs());
                }
            }
            for i in k + 1..n {
                if name(i) == best {
                    swap_rows(a, n, k, i);
                    swap_rows(b, width, k, i);
                }
            }
            let pivot = a[k * n + k];
            factor(if best == name(k) { pivot } else { -pivot });
            if pivot == W::zero() || pivot.is_nan() {
                return false;
            }

            let panel = k / PANEL * PANEL..n.min((k / PANEL + 1) * PANEL);
            for i in k + 1..n {
                let (above, row) = a.split_at_mut(i * n);
                let multiplier = row[k] / pivot;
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
pub(crate) fn det<W: Float, const UNROLLED: bool>(a: &mut [W], n: usize) -> f64 {
    unrolled_or_wide!(product_of_pivots(a, n) -> f64)
}

#[inline(always)]
fn product_of_pivots<W: Float, const UNROLLED: bool>(a: &mut [W], n: usize) -> f64 {
    let (mut product, mut exponent) = (1.0f64, 0i32);
    eliminate::<W, UNROLLED>(
        (a, n),
        (&mut [], 0),
        #[inline(always)]
        |factor| {
            let next = product * cast::<W, f64>(factor);
            (product, exponent) =
                if next.is_normal() { (next, exponent) } else { wide_product(product, exponent, cast(factor)) };
        },
    );
    // Adding zero makes a negative zero positive.
    (if exponent == 0 { product } else { libm::scalbn(product, exponent) }) + 0.0
}

/// Moves powers of two out of a running product, which may leave the range of `f64` and come back.
#[cold]
fn wide_product(product: f64, exponent: i32, factor: f64) -> (f64, i32) {
    let ((left, left_exponent), (right, right_exponent)) = (libm::frexp(product), libm::frexp(factor));
    (left * right, exponent.saturating_add(left_exponent + right_exponent))
}

/// Replaces `b`, of `n` rows, by the solution, and destroys `a`. Returns `false` if `a` is singular or not finite.
#[inline(never)]
pub(crate) fn solve<W: Float>(a: &mut [W], n: usize, b: &mut [W], width: usize) -> Result<bool, NoMemory> {
    vectorized_to_256!(_ => {
        let is_regular = eliminate::<W, false>((a, n), (b, width), |_| ()) && pivots::are_sound(a, n)?;
        if is_regular {
            substitute::<W, false>(a, n, b, width);
        }
        Ok(is_regular)
    })
}

/// As [`solve`], unrolled. It also returns `false` where only that can judge the pivots.
#[inline(always)]
pub(crate) fn solve_if_plainly_regular<W: Float>(a: &mut [W], n: usize, b: &mut [W], width: usize) -> bool {
    let is_regular = eliminate::<W, true>((a, n), (b, width), |_| ())
        && each::<true>(
            1..n,
            #[inline(always)]
            |k| !pivots::is_small(a, n, k),
        );
    if is_regular {
        substitute::<W, true>(a, n, b, width);
    }
    is_regular
}

/// Solves with `L` and then with `U`.
#[inline(always)]
fn substitute<W: Float, const UNROLLED: bool>(a: &[W], n: usize, b: &mut [W], width: usize) {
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
    each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |from_end| {
            let i = n - 1 - from_end;
            let (row, below) = b[i * width..].split_at_mut(width);
            subtract_rows::<W, UNROLLED>(row, &a[i * n..][i + 1..n], below, width);
            let pivot = a[i * n + i];
            row.iter_mut().for_each(|x| *x /= pivot);
            true
        },
    );
}

/// Replaces `a`, of which it reads the lower triangle, by its lower factor. Returns `false` if there is no finite one.
#[inline(always)]
pub(crate) fn cholesky<W: Float, const UNROLLED: bool>(a: &mut [W], n: usize) -> bool {
    unrolled_or_wide!(lower_factor(a, n) -> bool)
}

#[inline(always)]
fn lower_factor<W: Float, const UNROLLED: bool>(a: &mut [W], n: usize) -> bool {
    // The upper triangle mirrors the lower while the work lasts, so that a column of the factor is also a dense row.
    let definite = each::<UNROLLED>(
        0..n,
        #[inline(always)]
        |k| {
            let diagonal = a[k * n + k];
            for i in k + 1..n {
                a[k * n + i] = a[i * n + k];
            }
            let (above, row) = a.split_at_mut(k * n);
            let (left, right) = row[..n].split_at_mut(k);
            subtract_rows::<W, UNROLLED>(right, left, &above[k..], n);
            if !pivots::exceeds_rounding(right[0], diagonal.abs()) {
                return false;
            }
            let root = right[0].sqrt();
            right[0] = root;
            right[1..].iter_mut().for_each(|x| *x /= root);
            for i in k + 1..n {
                a[i * n + k] = a[k * n + i];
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

/// The power of two that brings a row's largest element between 2 and 4. For an infinite one it is zero.
#[inline(always)]
fn row_scale<W: Float>(row: &[W]) -> W {
    let mut largest = W::min_positive_value();
    for x in row {
        largest = if x.abs() > largest { x.abs() } else { largest };
    }
    cast(f64::from_bits(!cast::<W, f64>(largest).to_bits() & f64::INFINITY.to_bits()))
}

#[inline(always)]
fn swap_rows<W>(matrix: &mut [W], width: usize, upper: usize, lower: usize) {
    let (above, below) = matrix.split_at_mut(lower * width);
    above[upper * width..][..width].iter_mut().zip(below).for_each(|(x, y)| core::mem::swap(x, y));
}

/// Subtracts from `row` each weight times the start of one of `others`, which lie `stride` apart.
#[inline(always)]
fn subtract_rows<W: Float, const UNROLLED: bool>(mut row: &mut [W], weights: &[W], others: &[W], stride: usize) {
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

/// Calls `step` with each position while it returns `true`. The compiler will not unroll triangular loops by itself.
#[inline(always)]
fn each<const UNROLLED: bool>(positions: Range<usize>, mut step: impl FnMut(usize) -> bool) -> bool {
    if const { UNROLLED && !cfg!(debug_assertions) } {
        assert!(positions.end <= MOST_UNROLLED);
        macro_rules! unrolled {
            ($($at:literal)+) => { $((!positions.contains(&$at) || step($at)))&&+ };
        }
        return unrolled!(0 1 2 3 4 5 6 7);
    }
    for at in positions {
        if !step(at) {
            return false;
        }
    }
    true
}
