//! Products with one thin side, as dot products of lines that are dense along the depth. Nothing large is packed.

use super::{Product, blocked::even_part};
use crate::element::Number;
use crate::kernel::copy::write_plane;
use crate::kernel::packing::with_packing_room;
use crate::kernel::simd::{cache::prefetch, vector::Vectors};
use crate::storage::{Plane, PlaneMut, Written, write_into};

/// The most lines that the thin side may have if they must be copied to be dense.
pub(super) const MAX_COPIED_LINES: usize = 4;
/// Lines of the wide side that are read together.
const GROUP: usize = 4;

/// What is added to the sums as they are stored.
#[derive(Clone, Copy)]
enum Addend<'a, T> {
    Nothing,
    Bias(Plane<'a, T>),
    /// What earlier blocks of the depth stored.
    Stored,
}

/// The thin side is the rows of `a`, or if `is_transposed` the columns of `b`. The wide side's lines must be dense, and so
/// must the thin side's unless it has at most [`MAX_COPIED_LINES`].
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
    // Results are stored out of order. Clearing them first is little beside the depth.
    let (c, written) = c.lend(|c| match c.into_run() {
        Ok(run) => run.fill(T::zero()),
        Err(c) => c.by_rows(|_, row| row.fill(T::zero())),
    });
    let (thin, wide, bias, mut c) =
        if is_transposed { (b.t(), a, bias.map(Plane::t), c.t()) } else { (a, b.t(), bias, c) };
    let is_copied = !thin.has_dense_rows();
    let block_depth = even_part(depth, if is_copied { 8192 / size_of::<T>() } else { 4096 }, 32);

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
            let addend = if k == 0 { bias.map_or(Addend::Nothing, Addend::Bias) } else { Addend::Stored };
            multiply_block(isa, thin, wide.block(0..wide.rows(), ks), c.reborrow(), addend);
        }
    });
    written
}

#[inline(never)]
fn multiply_block<T: Number, I: Vectors<T>>(
    isa: I,
    thin: Plane<'_, T>,
    wide: Plane<'_, T>,
    mut c: PlaneMut<'_, T>,
    addend: Addend<'_, T>,
) {
    isa.outlined(
        #[inline(always)]
        move || {
            // Checked once, so that the loops need not.
            assert!(thin.has_dense_rows() && wide.has_dense_rows() && thin.cols() == wide.cols());
            assert!(c.shared().rows() == thin.rows() && c.shared().cols() == wide.rows());
            // The lines of a group lie far apart, so that each is one long stream from memory.
            let (apart, ahead) = (wide.rows().div_ceil(GROUP), wide.row_stride());
            for first in 0..apart {
                let mut lines = [&[][..]; GROUP];
                for line in 0..GROUP {
                    // A short group reads the last line more than once.
                    lines[line] = wide.row((first + line * apart).min(wide.rows() - 1));
                }
                let mut row = 0;
                while row < thin.rows() {
                    let mut sums = [[T::zero(); GROUP]; 3];
                    let height = if thin.rows() - row == 4 { 2 } else { (thin.rows() - row).min(3) };
                    match height {
                        1 => dots::<T, I, 1>(isa, thin, row, lines, ahead, &mut sums),
                        2 => dots::<T, I, 2>(isa, thin, row, lines, ahead, &mut sums),
                        _ => dots::<T, I, 3>(isa, thin, row, lines, ahead, &mut sums),
                    }
                    for sums in &sums[..height] {
                        for line in (0..GROUP).filter(|line| first + line * apart < wide.rows()) {
                            let (col, sum) = (first + line * apart, sums[line]);
                            let stored = c.at(row, col);
                            *stored = match addend {
                                Addend::Nothing => sum,
                                Addend::Bias(bias) => T::plus(sum, *bias.at(row, col)),
                                Addend::Stored => T::plus(sum, *stored),
                            };
                        }
                        row += 1;
                    }
                }
            }
        },
    );
}

/// Sets `R` rows of `out` from those of `thin` from `first` on, and prefetches what lies `ahead` elements past each line.
#[inline(always)]
fn dots<T: Number, I: Vectors<T>, const R: usize>(
    isa: I,
    thin: Plane<'_, T>,
    first: usize,
    lines: [&[T]; GROUP],
    ahead: isize,
    out: &mut [[T; GROUP]; 3],
) {
    let (depth, zero) = (thin.cols(), isa.splat(T::zero()));
    let (pairs, mut sums) = (depth / (2 * I::LANES), [[zero; GROUP]; R]);
    let (mut row_pairs, mut line_pairs) = ([&[][..]; R], [&[][..]; GROUP]);
    for row in 0..R {
        row_pairs[row] = isa.pairs(thin.row(first + row), pairs);
    }
    for line in 0..GROUP {
        line_pairs[line] = isa.pairs(lines[line], pairs);
    }
    for pair in 0..pairs {
        if R > 1 {
            for line in lines {
                prefetch(line.as_ptr().wrapping_add(pair * 2 * I::LANES).wrapping_offset(ahead));
            }
        }
        for half in 0..2 {
            step(
                isa,
                &mut sums,
                #[inline(always)]
                |row| row_pairs[row][pair][half].0,
                #[inline(always)]
                |line| line_pairs[line][pair][half].0,
            );
        }
    }
    let mut k = pairs * 2 * I::LANES;
    while k < depth {
        step(
            isa,
            &mut sums,
            #[inline(always)]
            |row| isa.read_short(&thin.row(first + row)[k..]),
            #[inline(always)]
            |line| isa.read_short(&lines[line][k..]),
        );
        k += I::LANES;
    }
    for row in 0..R {
        out[row] = isa.totals(sums[row]);
    }
}

#[inline(always)]
fn step<T: Number, I: Vectors<T>, const R: usize>(
    isa: I,
    sums: &mut [[I::Vector; GROUP]; R],
    of_row: impl Fn(usize) -> I::Vector,
    of_line: impl Fn(usize) -> I::Vector,
) {
    let mut left = [isa.splat(T::zero()); R];
    for row in 0..R {
        left[row] = of_row(row);
    }
    for line in 0..GROUP {
        let right = of_line(line);
        for row in 0..R {
            sums[row][line] = isa.in_register(isa.mul_add(left[row], right, sums[row][line]));
        }
    }
}
