//! Products of a few rows with many short ones, such as a cache of keys or values. Those are read where they lie, and
//! widened in registers.

#![allow(unsafe_code)]

use super::dots::{GROUP, dots};
use super::panels::as_float;
use super::strip::Rows;
use crate::element::{Float, Number};
use crate::kernel::simd::{cache::prefetch_run, vector::Vectors, vectorized};
use crate::storage::{Plane, PlaneMut};

/// How many rows before its turn a row is asked for.
const AHEAD: usize = 16;

/// Runs a kernel on up to three rows at a time. The caller has checked the lengths.
macro_rules! by_strips {
    ($kernel:ident, $a:ident, $b:ident, $c:ident) => {{
        assert!($a.has_dense_rows() && $b.has_dense_rows() && $c.shared().has_dense_rows());
        as_float!(T::Work, F => {
            let (rows, a, c) = ($a.rows(), Rows::of($a).cast::<F>(), Rows::of($c.shared()).cast::<F>());
            let mut row = 0;
            while row < rows {
                let (a, c) = (a.starting_at(row, 0), c.starting_at(row, 0));
                // SAFETY: so many rows are left, `c` is ours to write, and `load_as` makes a float's `Work` of it.
                row += unsafe {
                    // Each has its own frame, since a debug build would add theirs up.
                    match rows - row {
                        1 => vectorized!(isa => $kernel::<F, T, _, 1>(isa, a, $b, c)),
                        2 | 4 => vectorized!(isa => $kernel::<F, T, _, 2>(isa, a, $b, c)),
                        _ => vectorized!(isa => $kernel::<F, T, _, 3>(isa, a, $b, c)),
                    }
                };
            }
        })
    }};
}

/// `c = a * b.t()`. All three must have dense rows.
#[inline(never)]
pub(crate) fn write_dots<T: Float>(a: Plane<'_, T::Work>, b: Plane<'_, T>, c: PlaneMut<'_, T::Work>) {
    assert!(a.cols() == b.cols() && c.shared().dims() == [a.rows(), b.rows()]);
    by_strips!(write_dots_of_rows, a, b, c);
}

/// `c += a * b`. All three must have dense rows. Each sum takes its terms in order.
#[inline(never)]
pub(crate) fn add_multiples<T: Float>(a: Plane<'_, T::Work>, b: Plane<'_, T>, c: PlaneMut<'_, T::Work>) {
    assert!(a.cols() == b.rows() && c.shared().dims() == [a.rows(), b.cols()]);
    by_strips!(add_to_rows, a, b, c);
}

/// Returns `R`.
///
/// # Safety
/// `a` and `c` must have `R` rows that suit `b`, and `S` be a type that [`Vectors::load_as`] takes.
#[inline(always)]
unsafe fn write_dots_of_rows<T: Number, S: Number, I: Vectors<T>, const R: usize>(
    isa: I,
    a: Rows<T>,
    b: Plane<'_, S>,
    c: Rows<T>,
) -> usize {
    let ([count, depth], b) = (b.dims(), Rows::of(b));
    let mut first = 0;
    while first < count {
        let (mut lines, mut sums) = ([b.first; GROUP], [[T::zero(); GROUP]; 3]);
        for line in 0..GROUP {
            // A short group reads the last line more than once.
            lines[line] = b.at((first + line).min(count - 1), 0);
            // With more rows, `dots` does so.
            if R == 1 {
                prefetch_run(b.at(first + line + AHEAD, 0), depth * size_of::<S>());
            }
        }
        // SAFETY: the lines are rows of `b`, and only their own results are stored.
        unsafe {
            dots::<T, S, I, R>(isa, a, lines, depth, b.stride.wrapping_mul(AHEAD as isize), &mut sums);
            for row in 0..R {
                let to = c.at(row, first).cast_mut();
                match count - first {
                    GROUP.. => to.cast::<[T; GROUP]>().write(sums[row]),
                    left => (0..GROUP).filter(|&line| line < left).for_each(|line| to.add(line).write(sums[row][line])),
                }
            }
        }
        first += GROUP;
    }
    R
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
