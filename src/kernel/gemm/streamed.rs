//! Products of few rows with a large matrix that has dense rows. That is read once, in place, as four long streams,
//! and multiples of its rows are added to sums that stay in the first-level cache.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use super::{
    Product,
    blocked::even_part,
    strip::{Addend, Output, Rows},
};
use crate::element::Number;
use crate::kernel::packing::with_packing_room;
use crate::{
    kernel::simd::{cache::prefetch, vector::Vectors},
    storage::{Plane, Written},
};

pub(super) const MAX_ROWS: usize = 12;
const STREAMS: usize = 4;
const SUMS_BYTES: usize = 24 * 1024;
/// The scratch that is enough for any product.
pub(super) const SCRATCH_BYTES: usize = SUMS_BYTES + MAX_ROWS * 128;
/// The most terms that are added one after another, which bounds the rounding error.
const BLOCK_DEPTH: usize = 1024;

/// `a` may have at most [`MAX_ROWS`], and `b` must have dense rows.
pub(super) fn multiply<'c, T: Number, I: Vectors<T>>(isa: I, product: Product<'_, 'c, T>) -> Written<'c> {
    if product.checked_dims().contains(&0) {
        return product.of_no_terms();
    }
    let Product { a, b, bias, c } = product;
    // SAFETY: the lengths were checked, and the blocks of columns cover `c`.
    unsafe {
        let (mut c, written) = c.assume_written();
        let out = Output::new(Rows { first: c.address(0, 0).cast(), stride: c.shared().row_stride() }, bias);
        let len = a.rows() * (block_cols::<T>(a.rows(), b.cols(), 2 * I::LANES) + 2 * I::LANES);
        with_packing_room::<T>(len, &mut |scratch| multiply_into(isa, a, b, out, scratch));
        written
    }
}

#[inline]
fn block_cols<T>(rows: usize, cols: usize, width: usize) -> usize {
    even_part(cols, SUMS_BYTES / size_of::<T>() / rows / width * width, width)
}

/// # Safety
/// The lengths of `a`, `b` and `out` must agree, and `S` be a type that [`Vectors::load_as`] takes.
pub(super) unsafe fn multiply_into<T: Number, S: Number, I: Vectors<T>>(
    isa: I,
    a: Plane<'_, T>,
    b: Plane<'_, S>,
    out: Output<T>,
    scratch: &mut [MaybeUninit<T>],
) {
    let ([rows, depth], cols, width) = (a.dims(), b.cols(), 2 * I::LANES);
    assert!(rows <= MAX_ROWS && b.has_dense_rows());
    let block_cols = block_cols::<T>(rows, cols, width);
    let block_depth = even_part(depth, BLOCK_DEPTH, STREAMS);
    // Of the two extra vectors, the first is for the head. They also keep rows of sums from sharing cache sets.
    let pitch = block_cols + width;
    assert!(rows * pitch <= scratch.len());
    let sums =
        Rows { first: scratch.as_mut_ptr().cast::<T>().cast_const().wrapping_add(I::LANES), stride: pitch as isize };
    for col in (0..cols).step_by(block_cols) {
        let c = out.c.starting_at(0, col);
        for k in (0..depth).step_by(block_depth) {
            let ks = k..depth.min(k + block_depth);
            let (a, b) = (a.block(0..rows, ks.clone()), b.block(ks, col..cols.min(col + block_cols)));
            let addend = if k == 0 { out.bias.starting_at(0, col) } else { Addend::Matrix(c) };
            // Loads that straddle cache lines are slower, so the columns before an aligned one are summed apart.
            let head = (b.address(0, 0).addr().wrapping_neg() / size_of::<S>() % I::LANES).min(b.cols());
            // SAFETY: the scratch has a row of whole vectors for each row of the block.
            unsafe {
                isa.outlined(
                    #[inline(always)]
                    || {
                        sum_block(isa, a, b, head, sums);
                        store(Rows { first: sums.first.sub(I::LANES), ..sums }, addend, c, [rows, head]);
                        store(sums, addend.starting_at(0, head), c.starting_at(0, head), [rows, b.cols() - head]);
                    },
                );
            }
        }
    }
}

/// The sums of the first `head` columns go in the vector before each row of `sums`.
#[inline(always)]
unsafe fn sum_block<T: Number, S: Number, I: Vectors<T>>(
    isa: I,
    a: Plane<'_, T>,
    b: Plane<'_, S>,
    head: usize,
    sums: Rows<T>,
) {
    let (rows, apart) = (a.rows(), a.cols() / STREAMS);
    // SAFETY: the caller vouches for the sums, and every index is inside `a` and `b`.
    unsafe {
        for row in 0..rows {
            for col in (0..b.cols() - head + I::LANES).step_by(I::LANES) {
                isa.store(sums.at(row, col).sub(I::LANES).cast_mut(), isa.splat(T::zero()));
            }
        }
        for k in 0..apart {
            let ks: [usize; STREAMS] = core::array::from_fn(|stream| k + stream * apart);
            let mut row = 0;
            while row < rows {
                row += match rows - row {
                    1 => add_rows::<T, S, I, 1, STREAMS>(isa, a, b, head, row, ks, sums),
                    2 | 4 => add_rows::<T, S, I, 2, STREAMS>(isa, a, b, head, row, ks, sums),
                    _ => add_rows::<T, S, I, 3, STREAMS>(isa, a, b, head, row, ks, sums),
                };
            }
        }
        for k in apart * STREAMS..a.cols() {
            for row in 0..rows {
                add_rows::<T, S, I, 1, 1>(isa, a, b, head, row, [k], sums);
            }
        }
    }
}

/// Adds the terms `ks` to `R` rows of sums, starting at `first`. Returns `R`.
#[cfg_attr(not(unoptimised), inline(always))]
unsafe fn add_rows<T: Number, S: Number, I: Vectors<T>, const R: usize, const N: usize>(
    isa: I,
    a: Plane<'_, T>,
    b: Plane<'_, S>,
    head: usize,
    first: usize,
    ks: [usize; N],
    sums: Rows<T>,
) -> usize {
    let mut factors = [[isa.splat(T::zero()); N]; R];
    let (lines, sums) = (ks.map(|k| b.address(k, head)), sums.starting_at(first, 0));
    let (mut col, cols) = (0, b.cols() - head);
    // SAFETY: the caller vouches for the rows and terms.
    unsafe {
        for row in 0..R {
            for stream in 0..N {
                factors[row][stream] = isa.splat(a.address(first + row, ks[stream]).read());
            }
        }
        if head > 0 {
            let sums = Rows { first: sums.first.sub(I::LANES), ..sums };
            let heads = ks.map(|k| b.address(k, 0));
            step(isa, &factors, heads, sums, 0, Some(head));
        }
        while col + 2 * I::LANES <= cols {
            if R > 1 {
                for line in lines {
                    prefetch(line.add(col).wrapping_offset(b.row_stride()));
                }
            }
            for _ in 0..2 {
                step(isa, &factors, lines, sums, col, None);
                col += I::LANES;
            }
        }
        while col < cols {
            let count = I::LANES.min(cols - col);
            step(isa, &factors, lines, sums, col, Some(count));
            col += I::LANES;
        }
    }
    R
}

#[cfg_attr(not(unoptimised), inline(always))]
unsafe fn step<T: Number, S: Number, I: Vectors<T>, const R: usize, const N: usize>(
    isa: I,
    factors: &[[I::Vector; N]; R],
    lines: [*const S; N],
    sums: Rows<T>,
    col: usize,
    short: Option<usize>,
) {
    let mut values = [isa.splat(T::zero()); R];
    // SAFETY: the caller vouches for a vector of each row of sums.
    unsafe {
        for row in 0..R {
            values[row] = isa.load(sums.at(row, col));
        }
        for stream in 0..N {
            let right = isa.load_as(lines[stream].add(col), short);
            for row in 0..R {
                values[row] = isa.in_register(isa.mul_add(factors[row][stream], right, values[row]));
            }
        }
        for row in 0..R {
            isa.store(sums.at(row, col).cast_mut(), values[row]);
        }
    }
}

#[inline(always)]
unsafe fn store<T: Number>(sums: Rows<T>, addend: Addend<T>, c: Rows<T>, [rows, cols]: [usize; 2]) {
    for row in 0..rows {
        // SAFETY: the caller vouches for this block of all three, and the sums are apart from the others.
        unsafe {
            let sums = core::slice::from_raw_parts_mut(sums.at(row, 0).cast_mut(), cols);
            match addend {
                Addend::Nothing => {}
                Addend::Column(column) => {
                    let value = column.at(row, 0).read();
                    sums.iter_mut().for_each(|sum| *sum = T::plus(*sum, value));
                }
                Addend::Matrix(matrix) => {
                    let values = core::slice::from_raw_parts(matrix.at(row, 0), cols);
                    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum = T::plus(*sum, value));
                }
            }
            c.at(row, 0).cast_mut().copy_from_nonoverlapping(sums.as_ptr(), cols);
        }
    }
}
