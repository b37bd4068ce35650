//! Elimination for users' own numbers, of which nothing is known but their arithmetic and their size.

use super::{swap_lines, two_lines};
use crate::element::CustomNumber;

/// Replaces the row-major `b`, of `n` rows, by the solution, and destroys `a`. Fails with the size of a pivot that is zero
/// or not finite.
pub(crate) fn solve<T: CustomNumber>(a: &mut [T], n: usize, b: &mut [T], width: usize) -> Result<(), f64> {
    // No multiple is skipped for being zero: a dual number's derivative may not be.
    let subtract =
        |row: &mut [T], weight: T, other: &[T]| row.iter_mut().zip(other).for_each(|(x, &y)| *x -= weight * y);
    for k in 0..n {
        let sizes = (k..n).map(|row| (row, a[row * n + k].pivot_size()));
        let (best, size) =
            sizes.fold((k, 0.0), |best, next| if next.1 > best.1 || next.1.is_nan() { next } else { best });
        if size == 0.0 || !size.is_finite() {
            return Err(size);
        }
        if best != k {
            swap_lines(a, n, k, best);
            swap_lines(b, width, k, best);
        }
        for row in k + 1..n {
            let (top, below) = two_lines(a, n, k, row);
            let weight = below[k] / top[k];
            subtract(&mut below[k + 1..], weight, &top[k + 1..]);
            let (top, below) = two_lines(b, width, k, row);
            subtract(below, weight, top);
        }
    }
    for k in (0..n).rev() {
        for later in k + 1..n {
            let (row, known) = two_lines(b, width, k, later);
            subtract(row, a[k * n + later], known);
        }
        b[k * width..][..width].iter_mut().for_each(|x| *x /= a[k * n + k]);
    }
    Ok(())
}
