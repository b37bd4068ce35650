//! A product whose right operand has its rows at any offsets of one slice. They may overlap, as the taps of an image do.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

use core::ops::Range;

use super::bands::{Kernel, read, write};
use crate::element::Number;
use crate::kernel::simd::{
    cache::{prefetch, prefetch_run},
    vector::Vectors,
};
use crate::storage::Plane;

/// The most rows whose sums are in registers together.
pub(super) const STRIP: usize = 6;

/// `c = a * b`, or `c += a * b`. Each sum takes its terms in order, whatever the tile that it falls in.
pub(super) struct Shifted<'a, T> {
    /// Has dense rows, and a column for each offset.
    pub(super) a: Plane<'a, T>,
    pub(super) b: &'a [T],
    pub(super) offsets: &'a [usize],
    /// Rows of `cols` elements, which is a whole number of vectors.
    pub(super) c: &'a mut [T],
    pub(super) cols: usize,
    pub(super) adds: bool,
    /// Dense rows that will be needed later. Each tile prefetches one while it computes.
    pub(super) ahead: Plane<'a, T>,
    /// Where each row of `c` will be copied, if anywhere. Each tile prefetches its part.
    pub(super) targets: &'a [*const T],
    pub(super) skips: Option<Skips<'a>>,
}

/// Terms that are left out, since their elements of `b` are zeros.
#[derive(Clone, Copy)]
pub(super) struct Skips<'a> {
    pub(super) period: usize,
    /// Which terms of each period some columns keep.
    pub(super) kept: &'a dyn Fn(Range<usize>) -> Range<usize>,
}

impl<T: Number> Kernel<T> for Shifted<'_, T> {
    type Out = ();

    #[inline(always)]
    fn run<I: Vectors<T>>(mut self, isa: I) {
        let mut row = 0;
        while row < self.a.rows() {
            // Two middling strips are faster than a full one and a thin one.
            row += match self.a.rows() - row {
                1 => self.strip::<I, 1>(isa, row),
                2 => self.strip::<I, 2>(isa, row),
                3 | 5 => self.strip::<I, 3>(isa, row),
                4 | 7 | 8 => self.strip::<I, 4>(isa, row),
                _ => self.strip::<I, STRIP>(isa, row),
            };
        }
    }
}

impl<T: Number> Shifted<'_, T> {
    #[inline(always)]
    fn strip<I: Vectors<T>, const R: usize>(&mut self, isa: I, row: usize) -> usize {
        let mut col = 0;
        while col < self.cols {
            let vectors = (self.cols - col) / I::LANES;
            // What a tile skips must not depend on its rows, which depend on the threads.
            let may_be_wide = I::REGISTERS >= 32 || self.skips.is_none();
            col += if const { R <= 2 || I::REGISTERS >= 32 } && may_be_wide && vectors >= 4 {
                self.tile::<I, R, 4>(isa, row, col)
            } else if vectors >= 2 {
                self.tile::<I, R, 2>(isa, row, col)
            } else {
                self.tile::<I, R, 1>(isa, row, col)
            };
        }
        R
    }

    /// `R` rows by `V` vectors. Gives its columns.
    #[inline]
    fn tile<I: Vectors<T>, const R: usize, const V: usize>(&mut self, isa: I, row: usize, col: usize) -> usize {
        isa.outlined(
            #[inline(always)]
            move || {
                let (offsets, b, width) = (self.offsets, &self.b[col..], V * I::LANES);
                let mut a = [&self.a.row(row)[..offsets.len()]; R];
                for r in 1..R {
                    a[r] = &self.a.row(row + r)[..offsets.len()];
                }
                let (mut ahead, mut step) = (b.as_ptr(), 0);
                let [rows, cols] = self.ahead.dims();
                if rows > 0 {
                    (ahead, step) = (self.ahead.address(0, 0), cols.div_ceil(offsets.len()));
                    self.ahead = self.ahead.block(1..rows, 0..cols);
                }

                for target in self.targets.iter().skip(row).take(R) {
                    prefetch_run(target.wrapping_add(col), width * size_of::<T>());
                }
                let (period, kept) = match self.skips {
                    Some(Skips { period, kept }) => (period, kept(col..col + width)),
                    None => (offsets.len(), 0..offsets.len()),
                };

                let last = b.len().checked_sub(width).expect("room for a row");
                let mut sums = [[isa.splat(T::zero()); V]; R];
                let mut first = 0;
                while first < offsets.len() {
                    for k in first + kept.start..offsets.len().min(first + kept.end) {
                        assert!(offsets[k] <= last);
                        let b = &b[offsets[k]..][..width];
                        let mut right = [read(isa, b, 0); V];
                        for v in 1..V {
                            right[v] = read(isa, b, v * I::LANES);
                        }
                        prefetch(ahead);
                        ahead = ahead.wrapping_add(step);
                        for r in 0..R {
                            let left = isa.splat(a[r][k]);
                            for v in 0..V {
                                sums[r][v] = isa.in_register(isa.mul_add(left, right[v], sums[r][v]));
                            }
                        }
                    }
                    first += period;
                }

                let (c, cols, adds) = (&mut *self.c, self.cols, self.adds);
                for r in 0..R {
                    let c = &mut c[(row + r) * cols + col..][..width];
                    for v in 0..V {
                        let sum = if adds { isa.add(sums[r][v], read(isa, c, v * I::LANES)) } else { sums[r][v] };
                        write(isa, c, v * I::LANES, sum);
                    }
                }
                width
            },
        )
    }
}
