//! Products of a few rows with many short ones, such as a cache of keys or values. Those are read where they lie, and
//! widened in registers.

#![allow(unsafe_code)]

use super::dots;
use super::panels::as_float;
use super::strip::{Output, Rows};
use crate::element::{Float, Number};
use crate::kernel::simd::{cache::prefetch_run, vector::Vectors, vectorized};
use crate::storage::{Alike, Plane, PlaneMut};

/// How many rows before its turn a row is asked for.
const AHEAD: usize = 16;

/// `c = a * b.t()`. All three must have dense rows.
#[inline(never)]
pub(crate) fn write_dots<T: Float>(a: Plane<'_, T::Work>, b: Plane<'_, T>, c: PlaneMut<'_, T::Work>) {
    let c = c.shared();
    assert!(a.cols() == b.cols() && c.dims() == [a.rows(), b.rows()]);
    assert!(a.has_dense_rows() && b.has_dense_rows() && c.has_dense_rows());
    as_float!(T::Work, F => {
        let (a, out) = (Alike::<_, F>::new().expect("one type").plane(a), Output::new(Rows::of(c).cast(), None));
        // SAFETY: the lengths were checked, `c` is ours to write, and a float's `Work` is what `load_as` makes of it.
        vectorized!(isa => unsafe { dots::multiply_into(isa, a, b, out) })
    });
}

/// `c += a * b`. All three must have dense rows. Each sum takes its terms in order.
#[inline(never)]
pub(crate) fn add_multiples<T: Float>(a: Plane<'_, T::Work>, b: Plane<'_, T>, c: PlaneMut<'_, T::Work>) {
    let c = c.shared();
    assert!(a.cols() == b.rows() && c.dims() == [a.rows(), b.cols()]);
    assert!(a.has_dense_rows() && b.has_dense_rows() && c.has_dense_rows());
    as_float!(T::Work, F => {
        let (rows, a, c) = (a.rows(), Rows::of(a).cast::<F>(), Rows::of(c).cast::<F>());
        vectorized!(isa => {
            let mut row = 0;
            while row < rows {
                let (a, c) = (a.starting_at(row, 0), c.starting_at(row, 0));
                // SAFETY: as in `write_dots`, and so many rows are left.
                row += unsafe {
                    match rows - row {
                        1 => add_to_rows::<F, T, _, 1>(isa, a, b, c),
                        2 | 4 => add_to_rows::<F, T, _, 2>(isa, a, b, c),
                        _ => add_to_rows::<F, T, _, 3>(isa, a, b, c),
                    }
                };
            }
        })
    });
}

/// Returns `R`.
///
/// # Safety
/// `a` and `c` must have `R` rows that suit `b`, and `S` be a type that [`Vectors::load_as`] takes.
#[inline(always)]
unsafe fn add_to_rows<T: Number, S: Number, I: Vectors<T>, const R: usize>(
    isa: I,
    a: Rows<T>,
    b: Plane<'_, S>,
    c: Rows<T>,
) -> usize {
    let mut col = 0;
    while col < b.cols() {
        let (left, depth) = (b.cols() - col, b.rows());
        let (b, c) = (Rows::of(b).starting_at(0, col), c.starting_at(0, col));
        // SAFETY: each tile is no wider than what is left.
        col += unsafe {
            if const { R == 1 } && left >= 8 * I::LANES {
                add_to_tile::<T, S, I, 1, 8>(isa, a, b, c, depth, None)
            } else if left >= 4 * I::LANES {
                add_to_tile::<T, S, I, R, 4>(isa, a, b, c, depth, None)
            } else if left >= 2 * I::LANES {
                add_to_tile::<T, S, I, R, 2>(isa, a, b, c, depth, None)
            } else {
                add_to_tile::<T, S, I, R, 1>(isa, a, b, c, depth, Some(left.min(I::LANES)))
            }
        };
    }
    R
}

/// `R` rows of `V` vectors, or of one `short` one. Returns the columns of `V` whole vectors.
#[inline(always)]
unsafe fn add_to_tile<T: Number, S: Number, I: Vectors<T>, const R: usize, const V: usize>(
    isa: I,
    a: Rows<T>,
    b: Rows<S>,
    c: Rows<T>,
    depth: usize,
    short: Option<usize>,
) -> usize {
    let zero = isa.splat(T::zero());
    let (mut sums, mut factors) = ([[zero; V]; R], [zero; R]);
    // SAFETY: the caller vouches for the tile.
    unsafe {
        for k in 0..depth {
            prefetch_run(b.at(k + AHEAD, 0), V * I::LANES * size_of::<S>());
            for row in 0..R {
                factors[row] = isa.splat(a.at(row, k).read());
            }
            for v in 0..V {
                let right = isa.load_as(b.at(k, v * I::LANES), short);
                for row in 0..R {
                    sums[row][v] = isa.in_register(isa.mul_add(factors[row], right, sums[row][v]));
                }
            }
        }
        for row in 0..R {
            for v in 0..V {
                let to = c.at(row, v * I::LANES).cast_mut();
                let sum = isa.add(sums[row][v], isa.load_as(to, short));
                match short {
                    Some(count) => isa.store_first(to, count, sum),
                    None => isa.store(to, sum),
                }
            }
        }
    }
    V * I::LANES
}
