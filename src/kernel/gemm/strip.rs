//! The innermost loops: a few rows of the left operand against panels of the right, summed in registers.

#![allow(unsafe_code)]

use crate::element::Number;
use crate::kernel::simd::cache::prefetch;
use crate::kernel::simd::vector::{Vectors, opaque};
use crate::storage::Plane;

/// With two vectors a row, this many rows of sums leave four of sixteen registers for the operands.
pub(super) const MAX_ROWS: usize = 6;
const UNROLL: usize = 4;

/// Rows that start `stride` elements apart.
#[derive(Clone, Copy)]
pub(super) struct Rows<T> {
    pub(super) first: *const T,
    pub(super) stride: isize,
}

impl<T> Rows<T> {
    #[inline(always)]
    pub(super) fn of(plane: Plane<'_, T>) -> Self {
        Self { first: plane.address(0, 0), stride: plane.row_stride() }
    }

    #[inline(always)]
    pub(super) fn at(&self, row: usize, col: usize) -> *const T {
        self.first.wrapping_offset((row as isize).wrapping_mul(self.stride)).wrapping_add(col)
    }

    #[inline(always)]
    pub(super) fn starting_at(&self, row: usize, col: usize) -> Self {
        Self { first: self.at(row, col), stride: self.stride }
    }
}

/// What is added to the sums as they are stored.
#[derive(Clone, Copy)]
pub(super) enum Addend<T> {
    Nothing,
    /// One element for all columns of each row.
    Column(Rows<T>),
    Matrix(Rows<T>),
}

impl<T> Addend<T> {
    #[inline(always)]
    pub(super) fn starting_at(&self, row: usize, col: usize) -> Self {
        match self {
            Self::Nothing => Self::Nothing,
            Self::Column(rows) => Self::Column(rows.starting_at(row, 0)),
            Self::Matrix(rows) => Self::Matrix(rows.starting_at(row, col)),
        }
    }
}

/// Where results go, and what is added to them.
#[derive(Clone, Copy)]
pub(super) struct Output<T> {
    pub(super) c: Rows<T>,
    pub(super) bias: Addend<T>,
}

impl<T> Output<T> {
    /// The rows of `bias` are dense, or one repeated element.
    #[inline(always)]
    pub(super) fn new(c: Rows<T>, bias: Option<Plane<'_, T>>) -> Self {
        let bias = match bias {
            None => Addend::Nothing,
            Some(bias) if bias.has_dense_rows() => Addend::Matrix(Rows::of(bias)),
            Some(bias) => Addend::Column(Rows::of(bias)),
        };
        Self { c, bias }
    }
}

/// Memory that will be packed next. Each tile prefetches one run of it while it computes.
#[derive(Clone, Copy)]
pub(super) struct Lookahead {
    /// The runs form a grid, whose rows are taken in turn.
    pub(super) grid: Rows<u8>,
    pub(super) grid_dims: [usize; 2],
    pub(super) grid_col_bytes: usize,
    /// The bytes between the addresses of a run, which has one for every four steps of depth.
    pub(super) step: isize,
    pub(super) col: usize,
}

impl Lookahead {
    pub(super) const NONE: Self = Self {
        grid: Rows { first: core::ptr::null(), stride: 0 },
        grid_dims: [0, 0],
        grid_col_bytes: 0,
        step: 0,
        col: 0,
    };

    #[inline(always)]
    fn next_run(&mut self) -> Option<Rows<u8>> {
        if self.grid_dims[0] == 0 {
            return None;
        }
        let run = Rows { first: self.grid.at(0, self.col * self.grid_col_bytes), stride: self.step };
        self.col += 1;
        if self.col == self.grid_dims[1] {
            (self.grid, self.col) = (self.grid.starting_at(1, 0), 0);
            self.grid_dims[0] -= 1;
        }
        Some(run)
    }
}

/// `c = a * b + addend`, for a few rows.
pub(super) struct Strip<T> {
    pub(super) depth: usize,
    pub(super) cols: usize,
    pub(super) a: Rows<T>,
    /// The first panel, which is two vectors wide. The last is readable up to a whole number of vectors.
    pub(super) b: Rows<T>,
    pub(super) panel_stride: usize,
    pub(super) c: Rows<T>,
    pub(super) addend: Addend<T>,
    pub(super) lookahead: Lookahead,
}

/// How many of the `left` rows the next strip takes. Two middling strips are faster than a full one and a thin one.
#[inline(always)]
pub(super) fn next_height(left: usize) -> usize {
    match left {
        ..=MAX_ROWS => left,
        7..=9 => left - 4,
        _ => MAX_ROWS,
    }
}

/// # Safety
/// The strip must describe `rows` rows, from 1 to [`MAX_ROWS`], of readable operands and of writable `c`.
#[inline(always)]
pub(super) unsafe fn multiply_strip<T: Number, I: Vectors<T>>(isa: I, rows: usize, strip: &mut Strip<T>) {
    // SAFETY: the caller vouches for the strip.
    unsafe {
        match rows {
            6 => sweep::<T, I, 6>(isa, strip),
            5 => sweep::<T, I, 5>(isa, strip),
            4 => sweep::<T, I, 4>(isa, strip),
            3 => sweep::<T, I, 3>(isa, strip),
            2 => sweep::<T, I, 2>(isa, strip),
            _ => sweep::<T, I, 1>(isa, strip),
        }
    }
}

#[inline(never)]
unsafe fn sweep<T: Number, I: Vectors<T>, const R: usize>(isa: I, strip: &mut Strip<T>) {
    isa.outlined(
        #[inline(always)]
        move || {
            let (mut col, mut panel) = (0, 0);
            while col < strip.cols {
                // Each tile prefetches a row of the next strip, and a run of the next block or else another row.
                let next_row = |row: usize| strip.a.at(R + row.min(MAX_ROWS - 1), 0);
                let last_rows = next_row((MAX_ROWS - 1).saturating_sub(panel));
                let spare = Rows { first: last_rows.cast(), stride: (UNROLL * size_of::<T>()) as isize };
                let ahead = (next_row(panel), strip.lookahead.next_run().unwrap_or(spare));
                let b = strip.b.starting_at(0, panel * strip.panel_stride);
                // SAFETY: the tile is part of the strip.
                unsafe {
                    if strip.cols - col > I::LANES {
                        tile::<T, I, R, 2>(isa, strip, b, col, ahead);
                    } else {
                        tile::<T, I, R, 1>(isa, strip, b, col, ahead);
                    }
                }
                (col, panel) = (col + 2 * I::LANES, panel + 1);
            }
        },
    );
}

/// `R` rows by `V` vectors, of which the last may be cut short by the strip's end.
#[inline(always)]
unsafe fn tile<T: Number, I: Vectors<T>, const R: usize, const V: usize>(
    isa: I,
    strip: &Strip<T>,
    mut b: Rows<T>,
    col: usize,
    (next_a, mut next_b): (*const T, Rows<u8>),
) {
    let mut sums = [[isa.splat(T::zero()); V]; R];
    let c = strip.c.starting_at(0, col);
    let (a, mut k) = (core::array::from_fn(|row| opaque(strip.a.at(row, 0))), 0);
    // SAFETY: the caller vouches for every row and column that is read or written.
    unsafe {
        if strip.depth >= 64 {
            for row in 0..R {
                prefetch(c.at(row, V * I::LANES - 1));
            }
        }
        let depth = strip.depth;
        while k < depth - depth % UNROLL {
            prefetch(next_a.wrapping_add(k));
            prefetch(next_b.first);
            for _ in 0..UNROLL {
                step(isa, &mut sums, a, &mut k, &mut b);
            }
            next_b = next_b.starting_at(1, 0);
        }
        while k < depth {
            step(isa, &mut sums, a, &mut k, &mut b);
        }

        let last = (strip.cols - col - (V - 1) * I::LANES).min(I::LANES);
        if last == I::LANES {
            finish::<T, I, R, V, true>(isa, sums, strip.addend.starting_at(0, col), c, last);
        } else {
            finish::<T, I, R, V, false>(isa, sums, strip.addend.starting_at(0, col), c, last);
        }
    }
}

#[inline(always)]
unsafe fn step<T: Number, I: Vectors<T>, const R: usize, const V: usize>(
    isa: I,
    sums: &mut [[I::Vector; V]; R],
    a: [*const T; R],
    k: &mut usize,
    b: &mut Rows<T>,
) {
    // SAFETY: the caller vouches for a column of `a` and a row of `b`.
    unsafe {
        let right = [isa.load(b.first), isa.load(b.first.add((V - 1) * I::LANES))];
        for row in 0..R {
            let left = isa.splat(a[row].add(*k).read());
            for v in 0..V {
                sums[row][v] = isa.in_register(isa.mul_add(left, right[v], sums[row][v]));
            }
        }
    }
    (*k, *b) = (*k + 1, b.starting_at(1, 0));
}

/// Adds the addend and stores. Unless the tile is `WHOLE`, its last vector has only `last` lanes.
#[inline(always)]
unsafe fn finish<T: Number, I: Vectors<T>, const R: usize, const V: usize, const WHOLE: bool>(
    isa: I,
    mut sums: [[I::Vector; V]; R],
    addend: Addend<T>,
    c: Rows<T>,
    last: usize,
) {
    // SAFETY: the caller vouches for the tile.
    unsafe {
        match addend {
            Addend::Nothing => {}
            Addend::Column(column) => {
                for row in 0..R {
                    for v in 0..V {
                        sums[row][v] = isa.add(sums[row][v], isa.splat(column.at(row, 0).read()));
                    }
                }
            }
            Addend::Matrix(matrix) => {
                for row in 0..R {
                    for v in 0..V {
                        let from = matrix.at(row, v * I::LANES);
                        let value = if WHOLE || v + 1 < V { isa.load(from) } else { isa.load_first(from, last) };
                        sums[row][v] = isa.add(sums[row][v], value);
                    }
                }
            }
        }
        for row in 0..R {
            for v in 0..V {
                let to = c.at(row, v * I::LANES).cast_mut();
                if WHOLE || v + 1 < V { isa.store(to, sums[row][v]) } else { isa.store_first(to, last, sums[row][v]) }
            }
        }
    }
}
