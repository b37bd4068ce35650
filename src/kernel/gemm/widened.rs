//! Products of 16-bit floats. Tiles of them are widened and multiplied as `f32`, and each result is rounded once.

use super::{Pack, Product, blocked};
use crate::element::{Number, cast};
use crate::kernel::simd::{Baseline, vector::Arrays, vectorized};
use crate::storage::{Plane, PlaneMut, Scratch, Written};

const ROWS: usize = 64;
const DEPTH: usize = 64;
const PANEL: usize = 32;
const COLS: usize = 4 * PANEL;

/// Not generic, so that it is compiled once, in this crate.
#[inline(never)]
fn accumulate(a: Plane<'_, f32>, b: Plane<'_, f32>, c: PlaneMut<'_, f32>) {
    vectorized!(isa => blocked::accumulate(isa, a, b, c));
}

pub(super) fn multiply_widened<'c, T: Number>(product: Product<'_, 'c, T, impl Pack<T>>) -> Written<'c> {
    let [rows, depth, cols] = product.checked_dims();
    if rows == 0 || depth == 0 || cols == 0 {
        return product.of_no_terms();
    }
    let Product { a, b, bias, c } = product;
    let mut sums = Scratch::<f32, { 4 * ROWS * COLS }>::new();
    let mut left = Scratch::<f32, { 4 * ROWS * DEPTH }>::new();
    let mut packed = [T::zero(); DEPTH * PANEL];
    let mut right = [0f32; DEPTH * PANEL];

    c.by_tiles([ROWS, COLS], |[row, col], c| {
        let [height, width] = [c.rows(), c.cols()];
        // Panels are padded to whole vectors, which the product then reads in place, with no room of its own.
        let pitch = width.next_multiple_of(PANEL / 2);
        let sums = sums.filled(height * pitch, 0.0);
        for k in (0..depth).step_by(DEPTH) {
            let terms = DEPTH.min(depth - k);
            let left = left.filled(height * terms, 0.0);
            for (i, line) in left.chunks_exact_mut(terms).enumerate() {
                line.iter_mut().enumerate().for_each(|(j, wide)| *wide = cast(*a.at(row + i, k + j)));
            }
            for first in (0..width).step_by(PANEL) {
                let count = PANEL.min(pitch - first);
                let panel = [k..k + terms, col + first..col + width.min(first + count)];
                blocked::copy_panel(Arrays::<_, { PANEL / 2 }>(Baseline), &b, panel, &mut packed);
                right.iter_mut().zip(&packed[..terms * PANEL]).for_each(|(wide, &narrow)| *wide = cast(narrow));
                accumulate(
                    Plane::from_slice(left, height, terms),
                    Plane::from_slice(&right, terms, PANEL).block(0..terms, 0..count),
                    PlaneMut::from_slice(sums, height, pitch).block(0..height, first..first + count),
                );
            }
        }
        c.by_rows(|i, c| {
            c.map(sums[i * pitch..][..width].iter().enumerate(), |(j, &sum)| {
                cast(bias.map_or(sum, |bias| sum + cast::<T, f32>(*bias.at(row + i, col + j))))
            })
        })
    })
}
