//! Products with one thin side, as dot products of lines that are dense along the depth. Nothing large is packed.

#![allow(unsafe_code)]

use super::strip::{Addend, Output, Rows};
use super::{Product, blocked::even_part};
use crate::element::Number;
use crate::kernel::copy::write_plane;
use crate::kernel::packing::with_packing_room;
use crate::kernel::simd::{cache::prefetch, vector::Vectors};
use crate::storage::{Plane, Written, write_into};

/// The most lines that the thin side may have if they must be copied to be dense.
pub(super) const MAX_COPIED_LINES: usize = 4;
/// Lines of the wide side that are read together.
pub(super) const GROUP: usize = 4;

/// The thin side is the rows of `a`, or if `is_transposed` the columns of `b`. The wide side's lines must be dense, and so
/// must the thin side's unless it has at most [`MAX_COPIED_LINES`].
#[inline(always)]
pub(super) fn multiply<'c, T: Number, I: Vectors<T>>(
    isa: I,
    product: Product<'_, 'c, T>,
    is_transposed: bool,
) -> Written<'c> {
    let [rows, depth, cols] = product.checked_dims();
    if rows == 0 || depth == 0 || cols == 0 {
        return product.of_no_terms();
    }
    let Product { a, b, bias, c } = product;
    let (thin, wide, bias, c) = if is_transposed { (b.t(), a, bias.map(Plane::t), c.t()) } else { (a, b.t(), bias, c) };
    assert!(wide.has_dense_rows());
    let is_copied = !thin.has_dense_rows();
    let block_depth = even_part(depth, if is_copied { 8192 / size_of::<T>() } else { 4096 }, 32);
    // SAFETY: each block of the depth stores every element.
    let (mut c, written) = unsafe { c.assume_written() };
    let c = Cells { first: c.address(0, 0).cast(), strides: c.shared().strides() };
    let bias = bias.map(|bias| Cells { first: bias.address(0, 0), strides: bias.strides() });

    with_packing_room(usize::from(is_copied) * thin.rows() * block_depth, &mut |room| {
        for k in (0..depth).step_by(block_depth) {
            let (lines, ks) = (thin.rows(), k..depth.min(k + block_depth));
            let mut thin = thin.block(0..lines, ks.clone());
            if is_copied {
                let copy = write_into(&mut room[..lines * ks.len()], |out| {
                    write_plane(out.plane(lines, ks.len()), thin, false)
                });
                thin = Plane::from_slice(copy, lines, ks.len());
            }
            // SAFETY: the lengths were checked, both sides have dense rows, and only later blocks read `c`.
            unsafe { multiply_block(isa, thin, wide.block(0..wide.rows(), ks), c, if k == 0 { bias } else { Some(c) }) }
        }
    });
    written
}

/// `thin * wide.t()`, in one pass over the depth.
///
/// # Safety
/// Both must have dense rows, and their lengths agree with `out`, whose addend is no column. `S` must be a type that
/// [`Vectors::load_as`] takes.
#[inline(always)]
pub(super) unsafe fn multiply_into<T: Number, S: Number, I: Vectors<T>>(
    isa: I,
    thin: Plane<'_, T>,
    wide: Plane<'_, S>,
    out: Output<T>,
) {
    let cells = |rows: Rows<T>| Cells { first: rows.first, strides: [rows.stride, 1] };
    let addend = if let Addend::Matrix(rows) = out.bias { Some(cells(rows)) } else { None };
    // SAFETY: the caller vouches for all of it.
    unsafe { multiply_block(isa, thin, wide, cells(out.c), addend) }
}

#[derive(Clone, Copy)]
struct Cells<T> {
    first: *const T,
    strides: [isize; 2],
}

impl<T> Cells<T> {
    #[inline(always)]
    fn at(&self, row: usize, col: usize) -> *const T {
        self.first.wrapping_offset(row as isize * self.strides[0] + col as isize * self.strides[1])
    }
}

#[inline(never)]
unsafe fn multiply_block<T: Number, S: Number, I: Vectors<T>>(
    isa: I,
    thin: Plane<'_, T>,
    wide: Plane<'_, S>,
    c: Cells<T>,
    addend: Option<Cells<T>>,
) {
    isa.outlined(
        #[inline(always)]
        move || {
            // The lines of a group lie far apart, so that each is one long stream from memory.
            let (apart, ahead) = (wide.rows().div_ceil(GROUP), wide.row_stride());
            for first in 0..apart {
                // A short group reads the last line more than once.
                let lines = core::array::from_fn(|line| wide.address((first + line * apart).min(wide.rows() - 1), 0));
                let mut row = 0;
                while row < thin.rows() {
                    let rows = Rows::of(thin).starting_at(row, 0);
                    let mut sums = [[T::zero(); GROUP]; 3];
                    let height = if thin.rows() - row == 4 { 2 } else { (thin.rows() - row).min(3) };
                    // SAFETY: the rows and lines are inside their planes, and the positions inside the output.
                    unsafe {
                        match height {
                            1 => dots::<T, S, I, 1>(isa, rows, lines, thin.cols(), ahead, &mut sums),
                            2 => dots::<T, S, I, 2>(isa, rows, lines, thin.cols(), ahead, &mut sums),
                            _ => dots::<T, S, I, 3>(isa, rows, lines, thin.cols(), ahead, &mut sums),
                        }
                        for sums in &sums[..height] {
                            for line in (0..GROUP).filter(|line| first + line * apart < wide.rows()) {
                                let (col, sum) = (first + line * apart, sums[line]);
                                let sum = addend.map_or(sum, |addend| T::plus(sum, addend.at(row, col).read()));
                                c.at(row, col).cast_mut().write(sum);
                            }
                            row += 1;
                        }
                    }
                }
            }
        },
    );
}

/// Sets the first `R` rows of `out`, and prefetches what lies `ahead` elements past each line.
#[inline(always)]
pub(super) unsafe fn dots<T: Number, S: Number, I: Vectors<T>, const R: usize>(
    isa: I,
    rows: Rows<T>,
    lines: [*const S; GROUP],
    depth: usize,
    ahead: isize,
    out: &mut [[T; GROUP]; 3],
) {
    let mut sums = [[isa.splat(T::zero()); GROUP]; R];
    let mut k = 0;
    // SAFETY: the caller vouches for `depth` elements of each row and line.
    unsafe {
        while k + 2 * I::LANES <= depth {
            if R > 1 || size_of::<S>() < size_of::<T>() {
                for line in lines {
                    prefetch(line.add(k).wrapping_offset(ahead));
                }
            }
            for _ in 0..2 {
                step(isa, &mut sums, rows, lines, k, None);
                k += I::LANES;
            }
        }
        while k < depth {
            step(isa, &mut sums, rows, lines, k, Some(I::LANES.min(depth - k)));
            k += I::LANES;
        }
    }
    for row in 0..R {
        out[row] = isa.totals(sums[row]);
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
unsafe fn step<T: Number, S: Number, I: Vectors<T>, const R: usize>(
    isa: I,
    sums: &mut [[I::Vector; GROUP]; R],
    rows: Rows<T>,
    lines: [*const S; GROUP],
    k: usize,
    short: Option<usize>,
) {
    let mut left = [isa.splat(T::zero()); R];
    // SAFETY: the caller vouches for a vector of each row and line, or for a `short` one.
    unsafe {
        for row in 0..R {
            left[row] = isa.load_as(rows.at(row, k), short);
        }
        for line in 0..GROUP {
            let right = isa.load_as(lines[line].add(k), short);
            for row in 0..R {
                sums[row][line] = isa.in_register(isa.mul_add(left[row], right, sums[row][line]));
            }
        }
    }
}
