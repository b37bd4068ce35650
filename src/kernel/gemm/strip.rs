//! The innermost loops: a few rows of the left operand against panels of the right, summed in registers.

#![allow(unsafe_code)]

use core::ops::Range;

use crate::element::Number;
use crate::kernel::simd::cache::{prefetch, prefetch_run};
use crate::kernel::simd::vector::{Vectors, opaque, opaque_index};
use crate::storage::Plane;

/// With two vectors a row, this many rows of sums leave four of sixteen registers for the operands.
pub(super) const SHORT: usize = 6;
/// With 32 registers a strip has twice the rows. That halves what each multiplication draws from the second-level
/// cache, which a core that multiplies two whole vectors a cycle would otherwise wait for.
pub(super) const TALL: usize = 2 * SHORT;
/// The fewest lines that one set of a first-level cache holds, and so the rows of a strip whose rows share a set.
const WAYS: usize = 8;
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

/// `c = a * b + addend`, for one block of the depth and the columns.
pub(super) struct Block<T> {
    pub(super) depth: usize,
    pub(super) cols: usize,
    pub(super) a: Rows<T>,
    /// The elements from one column of `a` to the next.
    pub(super) a_step: isize,
    /// The first panel, which is two vectors wide. Without masks, the last is readable up to a whole number of vectors.
    pub(super) b: Rows<T>,
    pub(super) panel_stride: usize,
    pub(super) c: Rows<T>,
    pub(super) addend: Addend<T>,
    /// What will be copied next of the left operand, and of the right.
    pub(super) lookaheads: [Lookahead; 2],
}

/// Whether the rows of a strip, this many elements apart, would evict each other from the first-level cache. Its
/// sets repeat every 4 KiB.
#[inline(always)]
pub(super) fn rows_collide<T>(stride: isize) -> bool {
    let bytes = stride.unsigned_abs().wrapping_mul(size_of::<T>());
    bytes > 2048 && bytes.wrapping_add(12) % 4096 <= 24
}

/// # Safety
/// The block must describe so many rows of readable operands and of writable `c`.
#[inline(always)]
pub(super) unsafe fn multiply_rows<T: Number, I: Vectors<T>>(isa: I, rows: usize, block: &mut Block<T>) {
    let mut row = 0;
    // SAFETY: the caller vouches for the block, and each sweep stays within its rows.
    unsafe {
        // Two middling strips are faster than a full one and a thin one.
        if const { I::REGISTERS >= 2 * TALL + 4 } {
            let end = |height: usize| if matches!(rows % height, 1 | 2) { rows.saturating_sub(height) } else { rows };
            if rows_collide::<T>(block.a.stride) {
                row = sweep::<T, I, WAYS>(isa, block, 0..end(WAYS));
            } else if end(TALL) >= TALL {
                row = sweep::<T, I, TALL>(isa, block, 0..end(TALL));
            }
            if matches!(rows - row, 8 | 13 | 14) {
                row = sweep::<T, I, WAYS>(isa, block, row..rows);
            }
        }
        while row < rows {
            row = match rows - row {
                1 => sweep::<T, I, 1>(isa, block, row..rows),
                2 => sweep::<T, I, 2>(isa, block, row..rows),
                3 | 7 => sweep::<T, I, 3>(isa, block, row..row + 3),
                4 | 8 => sweep::<T, I, 4>(isa, block, row..rows),
                5 | 9 => sweep::<T, I, 5>(isa, block, row..rows),
                SHORT => sweep::<T, I, SHORT>(isa, block, row..rows),
                _ => sweep::<T, I, SHORT>(isa, block, row..rows - 4),
            };
        }
    }
}

/// Computes as many strips of `R` rows as fit in `rows`, and returns the row after them.
#[inline(never)]
unsafe fn sweep<T: Number, I: Vectors<T>, const R: usize>(isa: I, block: &mut Block<T>, rows: Range<usize>) -> usize {
    isa.outlined(
        #[inline(always)]
        move || {
            let mut row = rows.start;
            while row + R <= rows.end {
                let (a, next_strip) = (Column::first(block.a, row), block.a.starting_at(row + R, 0));
                let (c, addend) = (block.c.starting_at(row, 0), block.addend.starting_at(row, 0));
                let (mut col, mut panel, mut b) = (0, 0, block.b);
                while col < block.cols {
                    let (left, depth) = (block.cols - col, block.depth);
                    let out = Output { c: c.starting_at(0, col), bias: addend.starting_at(0, col) };
                    let next_row = |row: usize| next_strip.at(row.min(R - 1), 0);
                    // SAFETY: the tile is part of the block.
                    unsafe {
                        if left >= 2 * I::LANES && block.a_step == 1 {
                            // It prefetches a row of the next strip, and a run of the next block or else another row.
                            let first = next_row((R - 1).saturating_sub(panel)).cast();
                            let spare = Rows { first, stride: (UNROLL * size_of::<T>()) as isize };
                            let [of_a, of_b] = &mut block.lookaheads;
                            let ahead = (next_row(panel), of_a.next_run().or_else(|| of_b.next_run()).unwrap_or(spare));
                            whole_tile::<T, I, R>(isa, a, b, depth, out, ahead);
                        } else if left > I::LANES {
                            any_tile::<T, I, R, 2>(isa, (a, block.a_step), b, [depth, left], out, next_row(R));
                        } else {
                            any_tile::<T, I, R, 1>(isa, (a, block.a_step), b, [depth, left], out, next_row(R));
                        }
                    }
                    (col, panel, b) = (col + 2 * I::LANES, panel + 1, b.starting_at(0, block.panel_stride));
                }
                row += R;
            }
            row
        },
    )
}

/// A column of a strip. Each address is a start plus an offset, since twelve addresses would not fit the registers.
#[derive(Clone, Copy)]
struct Column<T> {
    starts: [*const T; SHORT],
    offsets: [isize; 2],
}

impl<T: Number> Column<T> {
    #[inline(always)]
    fn first(a: Rows<T>, row: usize) -> Self {
        let lower_half = a.stride.wrapping_mul(SHORT as isize);
        Self { starts: core::array::from_fn(|at| opaque(a.at(row + at, 0))), offsets: [0, lower_half] }
    }

    /// Keeps the compiler from giving each of the lower rows a start of its own.
    #[inline(always)]
    fn hide_offsets<const R: usize>(&mut self) {
        if R > SHORT {
            self.offsets =
                [opaque_index(self.offsets[0] as usize) as isize, opaque_index(self.offsets[1] as usize) as isize];
        }
    }

    /// Adds its products with a row of `b` to the sums, and moves on by `step` elements.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn add_terms<I: Vectors<T>, const R: usize, const V: usize>(
        &mut self,
        isa: I,
        sums: &mut [[I::Vector; V]; R],
        right: [I::Vector; 2],
        step: isize,
    ) {
        for row in 0..R {
            // SAFETY: the caller vouches for the column.
            let left = isa.splat(unsafe { self.starts[row % SHORT].offset(self.offsets[row / SHORT]).read() });
            for v in 0..V {
                sums[row][v] = isa.in_register(isa.mul_add(left, right[v], sums[row][v]));
            }
        }
        self.offsets = [self.offsets[0].wrapping_add(step), self.offsets[1].wrapping_add(step)];
    }
}

/// `R` dense rows by two whole vectors.
#[inline(always)]
unsafe fn whole_tile<T: Number, I: Vectors<T>, const R: usize>(
    isa: I,
    mut a: Column<T>,
    mut b: Rows<T>,
    depth: usize,
    out: Output<T>,
    (next_a, mut next_b): (*const T, Rows<u8>),
) {
    let mut sums = [[isa.splat(T::zero()); 2]; R];
    // SAFETY: the caller vouches for every row and column that is read or written.
    unsafe {
        if depth >= 64 {
            for row in 0..R {
                prefetch(out.c.at(row, I::LANES - 1));
                prefetch(out.c.at(row, 2 * I::LANES - 1));
            }
        }
        macro_rules! step {
            () => {{
                a.add_terms(isa, &mut sums, [isa.load(b.first), isa.load(b.first.add(I::LANES))], 1);
                b = b.starting_at(1, 0);
            }};
        }
        while (a.offsets[0] as usize) < depth - depth % UNROLL {
            prefetch(next_a.wrapping_offset(a.offsets[0]));
            prefetch(next_b.first);
            // A short strip gets through a packed panel faster than the processor fetches it from the second cache.
            if const { I::REGISTERS < 32 } {
                prefetch_run(b.first.wrapping_byte_add(512), UNROLL * 2 * size_of::<I::Vector>());
            }
            a.hide_offsets::<R>();
            // Written out, since the compiler finds a tall strip too long to unroll.
            let _: [(); UNROLL] = [step!(), step!(), step!(), step!()];
            next_b = next_b.starting_at(1, 0);
        }
        while (a.offsets[0] as usize) < depth {
            a.hide_offsets::<R>();
            step!();
        }
        finish::<T, I, R, 2, true>(isa, sums, out.bias, out.c, I::LANES);
    }
}

/// `R` rows, whose columns are `step` apart, by `V` vectors, of which the last is cut short if `cols` end there.
#[inline(always)]
unsafe fn any_tile<T: Number, I: Vectors<T>, const R: usize, const V: usize>(
    isa: I,
    (mut a, step): (Column<T>, isize),
    mut b: Rows<T>,
    [depth, cols]: [usize; 2],
    out: Output<T>,
    next_a: *const T,
) {
    let mut sums = [[isa.splat(T::zero()); V]; R];
    let last = (cols - (V - 1) * I::LANES).min(I::LANES);
    // SAFETY: the caller vouches for every row and column that is read or written.
    unsafe {
        for _ in 0..depth {
            prefetch(next_a.wrapping_offset(a.offsets[0]));
            a.hide_offsets::<R>();
            let end = b.first.add((V - 1) * I::LANES);
            let end = if I::HAS_MASKS { isa.load_first(end, last) } else { isa.load(end) };
            a.add_terms(isa, &mut sums, [if V == 1 { end } else { isa.load(b.first) }, end], step);
            b = b.starting_at(1, 0);
        }
        // Only 512-bit vectors are stored as fast under a mask.
        if const { size_of::<I::Vector>() < 64 } && last == I::LANES {
            finish::<T, I, R, V, true>(isa, sums, out.bias, out.c, last);
        } else {
            finish::<T, I, R, V, false>(isa, sums, out.bias, out.c, last);
        }
    }
}

/// Adds the addend and stores. Unless the tile is `WHOLE`, its last vector has only `last` lanes.
#[cfg_attr(not(unoptimised), inline(always))]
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
