//! A product whose right operand has its rows at any offsets of one slice. They may overlap, as the taps of an image do.

#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

use core::ops::Range;

use super::Bias;
use super::bands::{Kernel, read, write};
use crate::element::Number;
use crate::kernel::simd::{
    cache::{prefetch, prefetch_run},
    vector::{Vectors, opaque, opaque_index},
};
use crate::storage::Plane;

/// The most rows whose sums are in registers together.
pub(super) const STRIP: usize = 6;
const UNROLL: usize = 4;

/// `c = a * b + bias`, or `c += a * b`. Each sum takes its terms in order, whatever the tile that it falls in.
pub(super) struct Shifted<'a, T> {
    /// Has dense rows, and a column for each offset.
    pub(super) a: Plane<'a, T>,
    pub(super) b: &'a [T],
    pub(super) offsets: &'a [usize],
    /// Rows of `cols` elements, which is a whole number of vectors.
    pub(super) c: &'a mut [T],
    pub(super) cols: usize,
    pub(super) adds: bool,
    pub(super) bias: Bias<'a, T>,
    /// Dense rows that will be needed later. Each tile prefetches a piece while it computes.
    pub(super) ahead: Plane<'a, T>,
    /// The elements of the first of those that need no more prefetching.
    pub(super) fetched: usize,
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
        let last = self.b.len().checked_sub(self.cols).expect("room for a row");
        assert!(self.offsets.iter().fold(true, |all, &offset| all & (offset <= last)));
        let mut row = 0;
        while row < self.a.rows() {
            // SAFETY: as just checked.
            row += unsafe {
                // Two middling strips are faster than a full one and a thin one.
                match self.a.rows() - row {
                    1 => self.strip::<I, 1>(isa, row),
                    2 => self.strip::<I, 2>(isa, row),
                    3 | 5 => self.strip::<I, 3>(isa, row),
                    4 | 7 | 8 => self.strip::<I, 4>(isa, row),
                    _ => self.strip::<I, STRIP>(isa, row),
                }
            };
        }
    }
}

impl<T: Number> Shifted<'_, T> {
    /// # Safety
    /// As for [`Self::tile`].
    #[inline(always)]
    unsafe fn strip<I: Vectors<T>, const R: usize>(&mut self, isa: I, row: usize) -> usize {
        // What a tile skips must not depend on its rows, which depend on the threads.
        let may_be_wide = I::REGISTERS >= 32 || self.skips.is_none();
        let mut col = 0;
        while col < self.cols {
            let vectors = (self.cols - col) / I::LANES;
            // SAFETY: the caller vouches for `b`.
            col += unsafe {
                if const { R <= 2 || I::REGISTERS >= 32 } && may_be_wide && vectors >= 4 {
                    self.tile::<I, R, 4>(isa, row, col)
                } else if vectors >= 2 {
                    self.tile::<I, R, 2>(isa, row, col)
                } else {
                    self.tile::<I, R, 1>(isa, row, col)
                }
            };
        }
        R
    }

    /// Takes the next piece of `ahead`, as so many addresses: the first, and the elements between them.
    #[inline(always)]
    fn next_ahead(&mut self, count: usize) -> (*const T, usize) {
        let [rows, cols] = self.ahead.dims();
        if rows == 0 || count == 0 {
            return (self.b.as_ptr(), 0);
        }
        let (first, len) =
            (self.ahead.address(0, self.fetched), (cols - self.fetched).min(count * 64 / size_of::<T>()));
        self.fetched += len;
        if self.fetched == cols {
            (self.ahead, self.fetched) = (self.ahead.block(1..rows, 0..cols), 0);
        }
        (first, len.div_ceil(count))
    }

    /// `R` rows by `V` vectors. Gives its columns.
    ///
    /// # Safety
    /// `b` must have `cols` elements from each offset.
    #[inline]
    unsafe fn tile<I: Vectors<T>, const R: usize, const V: usize>(&mut self, isa: I, row: usize, col: usize) -> usize {
        isa.outlined(
            #[inline(always)]
            move || {
                let (offsets, b, width) = (self.offsets, self.b.as_ptr().wrapping_add(col), V * I::LANES);
                assert!(col + width <= self.cols && row + R <= self.a.rows());
                assert!(self.a.has_dense_rows() && self.a.cols() == offsets.len());
                let mut a = [self.a.address(row, 0); R];
                for r in 1..R {
                    a[r] = opaque(self.a.address(row + r, 0));
                }
                if let Some(targets) = self.targets.get(row..row + R) {
                    for target in targets {
                        prefetch_run(target.wrapping_add(col), width * size_of::<T>());
                    }
                }
                let (period, kept) = match self.skips {
                    Some(Skips { period, kept }) => (period, kept(col..col + width)),
                    None => (offsets.len(), 0..offsets.len()),
                };
                let (mut ahead, step) = self.next_ahead(offsets.len() / UNROLL);

                let (mut sums, mut first) = ([[isa.splat(T::zero()); V]; R], 0);
                macro_rules! add_term {
                    ($k:expr) => {
                        // SAFETY: each use is below the count of offsets, which is that of the columns of `a`. The
                        // assertions keep the tile within its rows and `cols`, and the caller vouches for those in `b`.
                        unsafe {
                            let b = b.add(*offsets.get_unchecked($k));
                            let mut right = [isa.load(b); V];
                            for v in 1..V {
                                right[v] = isa.load(b.add(v * I::LANES));
                            }
                            for r in 0..R {
                                let left = isa.splat(a[r].add($k).read());
                                for v in 0..V {
                                    sums[r][v] = isa.in_register(isa.mul_add(left, right[v], sums[r][v]));
                                }
                            }
                        }
                    };
                }
                while first < offsets.len() {
                    let [mut k, end] = [kept.start, kept.end].map(|term| first + term.min(offsets.len() - first));
                    while k + UNROLL <= end {
                        prefetch(ahead);
                        ahead = ahead.wrapping_add(step);
                        let _: [(); UNROLL] = [add_term!(k), add_term!(k + 1), add_term!(k + 2), add_term!(k + 3)];
                        k = opaque_index(k + UNROLL);
                    }
                    while k < end {
                        add_term!(k);
                        k = opaque_index(k + 1);
                    }
                    first += period;
                }

                let (c, cols, adds, bias) = (&mut *self.c, self.cols, self.adds, self.bias);
                for r in 0..R {
                    let (c, bias) = (&mut c[(row + r) * cols + col..][..width], isa.splat(bias.at(row + r)));
                    for v in 0..V {
                        let before = if adds { read(isa, c, v * I::LANES) } else { bias };
                        write(isa, c, v * I::LANES, isa.add(sums[r][v], before));
                    }
                }
                width
            },
        )
    }
}
