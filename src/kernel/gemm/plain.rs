//! Products of a user's numbers, which may be of any size and have padding. Each sum takes its terms in order.

use super::{Pack, Product, blocked};
use crate::element::Number;
use crate::kernel::simd::{Baseline, vector::Arrays};
use crate::storage::{Plane, PlaneMut, Scratch, Written};

pub(super) fn multiply<'c, T: Number>(product: Product<'_, 'c, T, impl Pack<T>>) -> Written<'c> {
    let [rows, depth, cols] = product.checked_dims();
    if rows == 0 || depth == 0 || cols == 0 {
        return product.of_no_terms();
    }
    let Product { a, b, bias, c } = product;
    let (mut c, written) = c.lend(|c| c.each(|row, col| bias.map_or(T::zero(), |bias| *bias.at(row, col))));
    match b.as_plane() {
        Some(b) => accumulate(a, b, c.reborrow()),
        None => accumulate_packed(a, &b, c.reborrow()),
    }
    written
}

/// `c += a * b`, reading `b` along its nearer axis.
fn accumulate<T: Number>(a: Plane<'_, T>, b: Plane<'_, T>, mut c: PlaneMut<'_, T>) {
    for row in 0..a.rows() {
        let sums = c.row(row);
        if b.has_dense_rows() && b.cols() > 2 {
            for k in 0..a.cols() {
                let left = *a.at(row, k);
                sums.iter_mut().zip(b.row(k)).for_each(|(sum, &right)| *sum = T::plus(*sum, T::times(left, right)));
            }
        } else {
            for (col, sum) in sums.iter_mut().enumerate() {
                *sum = (0..a.cols()).fold(*sum, |sum, k| T::plus(sum, T::times(*a.at(row, k), *b.at(k, col))));
            }
        }
    }
}

/// As [`accumulate`], for an operand that is gathered two columns at a time.
#[inline(never)]
fn accumulate_packed<T: Number>(a: Plane<'_, T>, b: &impl Pack<T>, mut c: PlaneMut<'_, T>) {
    let ([depth, cols], mut room) = (b.dims(), Scratch::<T>::new());
    let most_terms = depth.min(Scratch::<T>::CAPACITY / 2);
    let panel = room.filled(2 * most_terms, T::zero());
    for cols in (0..cols).step_by(2).map(|col| col..cols.min(col + 2)) {
        for terms in (0..depth).step_by(most_terms).map(|k| k..depth.min(k + most_terms)) {
            blocked::copy_panel(Arrays::<_, 1>(Baseline), b, [terms.clone(), cols.clone()], panel);
            let right = Plane::from_slice(panel, most_terms, 2).block(0..terms.len(), 0..cols.len());
            accumulate(a.block(0..a.rows(), terms), right, c.reborrow().block(0..a.rows(), cols.clone()));
        }
    }
}
