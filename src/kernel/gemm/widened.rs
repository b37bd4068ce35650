//! Products of 16-bit floats. Tiles of them are widened and multiplied as `f32`, and each result is rounded once.

use super::{Method, Pack, Product, multiply};
use crate::element::{Number, cast};
use crate::kernel::simd::{Baseline, vector::Arrays};
use crate::storage::{Plane, PlaneMut, Scratch};

const ROWS: usize = 64;
const DEPTH: usize = 64;
const PANEL: usize = 32;
const COLS: usize = 4 * PANEL;

pub(super) fn multiply_widened<T: Number>(mut product: Product<'_, T, impl Pack<T>>) {
    if product.begin().is_none() {
        return;
    }
    let Product { a, b, bias, mut c } = product;
    let ([rows, depth], cols) = (a.dims(), b.dims()[1]);
    let mut sums = Scratch::<f32, { 4 * ROWS * COLS }>::new();
    let mut left = Scratch::<f32, { 4 * ROWS * DEPTH }>::new();
    let (mut packed, mut right) = ([T::zero(); DEPTH * PANEL], [0f32; DEPTH * PANEL]);

    for (row, col) in (0..rows).step_by(ROWS).flat_map(|row| (0..cols).step_by(COLS).map(move |col| (row, col))) {
        let [height, width] = [ROWS.min(rows - row), COLS.min(cols - col)];
        let sums = sums.filled(height * width, 0.0);
        for k in (0..depth).step_by(DEPTH) {
            let terms = DEPTH.min(depth - k);
            let left = left.filled(height * terms, 0.0);
            for (i, line) in left.chunks_exact_mut(terms).enumerate() {
                line.iter_mut().enumerate().for_each(|(j, wide)| *wide = cast(*a.at(row + i, k + j)));
            }
            for first in (0..width).step_by(PANEL) {
                let count = PANEL.min(width - first);
                let panel = col + first..col + first + count;
                // SAFETY: the block is inside `b`, and `packed` holds one panel.
                unsafe { b.pack(Arrays::<_, { PANEL / 2 }>(Baseline), k..k + terms, panel, packed.as_mut_ptr()) };
                right.iter_mut().zip(&packed[..terms * PANEL]).for_each(|(wide, &narrow)| *wide = cast(narrow));
                let (at, strides) = (sums[first..].as_mut_ptr(), [width as isize, 1]);
                // SAFETY: these columns are inside `sums`. A product reads each bias before it writes that element,
                // and only through pointers, so the two may be the same.
                let (bias, c) = unsafe {
                    (Plane::new(at, [height, count], strides), PlaneMut::new(at.cast(), [height, count], strides))
                };
                let b = Plane::from_slice(&right, terms, PANEL).block(0..terms, 0..count);
                multiply(
                    Method::Blocked,
                    Product { a: Plane::from_slice(left, height, terms), b, bias: Some(bias), c },
                );
            }
        }
        for (i, line) in sums.chunks_exact(width).enumerate() {
            for (j, &sum) in line.iter().enumerate() {
                c.at(row + i, col + j)
                    .write(cast(bias.map_or(sum, |bias| sum + cast::<T, f32>(*bias.at(row + i, col + j)))));
            }
        }
    }
}
