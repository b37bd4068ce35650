//! The general method. The right operand is packed a block at a time, to stay in the second-level cache while strips
//! of the left operand pass over it.

#![allow(unsafe_code)]

use core::{mem::MaybeUninit, ops::Range};

use super::{
    Product,
    strip::{Addend, Block, Lookahead, Output, Rows, SHORT, TALL, multiply_rows, rows_collide},
};
use crate::element::Number;
use crate::kernel::packing::{MAX_BYTES, STACK_BYTES, has_large_room, with_packing_room};
use crate::{
    kernel::{
        copy::write_plane,
        simd::{cache::second_level_bytes, vector::Vectors},
    },
    storage::{BlankPlane, Plane, PlaneMut, Written},
};

/// A right operand that spans no more than this is read where it lies.
const IN_PLACE_BYTES: usize = 32 * 1024;
/// Rows of the left operand that are made dense at once. Those that are dense already are copied a strip at a time.
const COPIED_ROWS: usize = 2 * TALL;

/// The columns of a panel of 16-bit floats, whatever the instruction set.
pub(super) const PANEL: usize = 32;

/// A right operand.
///
/// # Safety
/// `pack` must write all that it promises.
pub(crate) unsafe trait Pack<T: Number> {
    fn dims(&self) -> [usize; 2];

    /// Writes a block as row-major panels two vectors wide, one after another. The last is padded with zeros to a
    /// whole number of vectors.
    ///
    /// # Safety
    /// The ranges must be inside the operand and not empty, and `to` have room for whole panels.
    unsafe fn pack<I: Vectors<T>>(&self, isa: I, rows: Range<usize>, cols: Range<usize>, to: *mut T);

    /// Whether the product must not allocate, however large the operand.
    fn stays_on_stack(&self) -> bool {
        false
    }

    /// The operand, if it lies in memory as a matrix.
    fn as_plane(&self) -> Option<Plane<'_, T>> {
        None
    }
}

// SAFETY: both arms write every row of every panel.
unsafe impl<T: Number> Pack<T> for Plane<'_, T> {
    fn dims(&self) -> [usize; 2] {
        [self.rows(), self.cols()]
    }

    #[inline(never)]
    unsafe fn pack<I: Vectors<T>>(&self, isa: I, rows: Range<usize>, cols: Range<usize>, to: *mut T) {
        let block = self.block(rows, cols);
        // SAFETY: every address is inside the block, or inside the panels that the caller has room for.
        isa.outlined(
            #[inline(always)]
            move || unsafe {
                // Captured, the width would be no constant, and each row of a panel a call to `memcpy`.
                let (depth, cols, width) = (block.rows(), block.cols(), 2 * I::LANES);
                let whole = cols - cols % width;
                if block.has_dense_rows() {
                    for first in (0..depth).step_by(8) {
                        for col in (0..whole).step_by(width) {
                            for row in first..depth.min(first + 8) {
                                block
                                    .address(row, col)
                                    .copy_to_nonoverlapping(to.add(col * depth + row * width), width);
                            }
                        }
                    }
                    if I::HAS_MASKS {
                        for col in (whole..cols).step_by(I::LANES) {
                            for row in 0..depth {
                                let value = isa.load_first(block.address(row, col), I::LANES.min(cols - col));
                                isa.store(to.add(whole * depth + row * width + col - whole), value);
                            }
                        }
                        return;
                    }
                }
                if cols % I::LANES != 0 {
                    let last_vector = to.add(whole * depth + (cols - whole) / I::LANES * I::LANES);
                    for row in 0..depth {
                        isa.store(last_vector.add(row * width), isa.splat(T::zero()));
                    }
                }
                for col in (if block.has_dense_rows() { whole } else { 0 }..cols).step_by(width) {
                    let panel = block.block(0..depth, col..cols.min(col + width));
                    let room = PlaneMut::new(to.add(col * depth).cast(), panel.dims(), [width as isize, 1]);
                    BlankPlane::write_into(room, |out| write_plane(out, panel, false));
                }
            },
        );
    }

    fn as_plane(&self) -> Option<Plane<'_, T>> {
        Some(*self)
    }
}

/// The length of each of the fewest near-equal parts, of at most `most`, that cover `len`. Both are multiples of `unit`.
#[inline]
pub(super) fn even_part(len: usize, most: usize, unit: usize) -> usize {
    if len <= most { len.next_multiple_of(unit) } else { len.div_ceil(len.div_ceil(most)).next_multiple_of(unit) }
}

/// Depends on nothing but the depth, its stride and the instruction set, so that splitting a product never changes its bits.
#[inline]
fn block_depth<T: Number, I: Vectors<T>>(a: Plane<'_, T>) -> usize {
    let depth = a.cols();
    let row_bytes = (2 * I::LANES + SHORT) * size_of::<T>();
    // Strips of a narrow transposed matrix share its cache lines, and these must stay from one strip to the next.
    let is_narrow = (65..=512).contains(&a.col_stride().unsigned_abs().saturating_mul(size_of::<T>()));
    let most = if is_narrow {
        128
    } else if size_of::<T>() <= 4 && 384 * row_bytes <= STACK_BYTES {
        384
    } else {
        256
    };
    even_part(depth, most.min((STACK_BYTES / row_bytes) & !15), 4).min(depth)
}

/// The size of a packed block, which shares the second-level cache with the next block and the rows that pass over it.
/// Beside a left operand that is no larger it is halved, so that all of that stays too. A larger one that `is_copied`
/// is copied again for each block, so that fewer blocks are worth more than room for the next.
#[inline]
fn block_bytes(left_bytes: usize, is_copied: bool) -> usize {
    let eighths = |count: usize| (second_level_bytes() / 8 * count).clamp(128 * 1024, 512 * 1024);
    if left_bytes <= eighths(3) { eighths(3) / 2 } else { eighths(if is_copied { 5 } else { 3 }) }
}

/// Copies a block of `b`, at most two vectors wide, to rows of that width.
pub(super) fn copy_panel<T: Number, I: Vectors<T>>(
    isa: I,
    b: &impl Pack<T>,
    [rows, cols]: [Range<usize>; 2],
    to: &mut [T],
) {
    let ([depth, all_cols], width) = (b.dims(), 2 * I::LANES);
    assert!(!rows.is_empty() && rows.end <= depth && !cols.is_empty() && cols.end <= all_cols);
    assert!(cols.len() <= width && rows.len() <= to.len() / width);
    // SAFETY: as just checked.
    unsafe { b.pack(isa, rows, cols, to.as_mut_ptr()) }
}

#[inline(always)]
pub(super) fn multiply<'c, T: Number, I: Vectors<T>>(isa: I, product: Product<'_, 'c, T, impl Pack<T>>) -> Written<'c> {
    let [rows, depth, cols] = product.checked_dims();
    if rows == 0 || depth == 0 || cols == 0 {
        return product.of_no_terms();
    }
    // SAFETY: the lengths were checked, and the blocks cover `c`.
    unsafe {
        let (mut c, written) = product.c.assume_written();
        let c = Rows { first: c.address(0, 0).cast(), stride: c.shared().row_stride() };
        multiply_into(isa, product.a, &product.b, Output::new(c, product.bias));
        written
    }
}

/// Runs `a` over one panel, which is read where it lies.
///
/// # Safety
/// The panel's rows must be dense, and whole vectors. The lengths of `a`, the panel and `out` must agree.
#[inline(always)]
pub(super) unsafe fn multiply_panel<T: Number, I: Vectors<T>>(
    isa: I,
    a: Plane<'_, T>,
    panel: Plane<'_, T>,
    out: Output<T>,
) {
    let block = Block { b: Rows::of(panel), panel_stride: 2 * I::LANES, ..out.block([0, a.cols()], [0, panel.cols()]) };
    // SAFETY: the caller vouches for the lengths.
    unsafe { pass_over(isa, a, block, Copies::NONE) }
}

/// # Safety
/// The lengths of `a`, `b` and `out` must agree, and none be zero.
unsafe fn multiply_into<T: Number, I: Vectors<T>>(isa: I, a: Plane<'_, T>, b: &impl Pack<T>, out: Output<T>) {
    let ([rows, depth], cols, width) = (a.dims(), b.dims()[1], 2 * I::LANES);
    let block_depth = block_depth::<T, I>(a);
    let line_bytes = block_depth * size_of::<T>();

    let in_place = b.as_plane().filter(|b| {
        let span = b.row_stride().unsigned_abs().max(cols).saturating_mul(line_bytes);
        b.has_dense_rows() && (span <= IN_PLACE_BYTES || rows <= SHORT)
    });
    let first_packed = in_place.map_or(0, |_| if I::HAS_MASKS { cols } else { cols - cols % I::LANES });
    // A copy of `a` is repaid only by passing over several panels. Dense rows are copied if they collide, and are
    // too many to stay in the second-level cache. With 32 registers, their strips are made shorter instead.
    let needs_copy = match a.has_dense_rows() {
        true => I::REGISTERS < 32 && rows >= 128 && cols >= 8 * width && rows_collide::<T>(a.row_stride()),
        false => cols > 2 * width,
    };
    if let Some(b) = in_place.filter(|_| first_packed == cols && block_depth == depth && !needs_copy) {
        let block = Block { b: Rows::of(b), panel_stride: width, ..out.block([0, depth], [0, cols]) };
        // SAFETY: the block describes all of `b`, in whole vectors unless there are masks.
        return unsafe { pass_over(isa, a, block, Copies::NONE) };
    }
    // The columns of a block, and the rows of `a` that are copied at once with their pitch, within so many bytes.
    let plan = |most_bytes: usize| {
        let is_roomy = most_bytes > STACK_BYTES;
        let most_copied = if is_roomy && !a.has_dense_rows() { COPIED_ROWS } else { SHORT };
        let copied_rows = if needs_copy { rows.min(most_copied) } else { 0 };
        // A further cache line keeps the copies from colliding in their turn.
        let pitch = block_depth + if is_roomy && line_bytes.is_multiple_of(1024) { 64 / size_of::<T>() } else { 0 };
        let room = block_bytes(rows.saturating_mul(line_bytes), needs_copy)
            .min(most_bytes - copied_rows * pitch * size_of::<T>());
        let mut block_cols = (cols - first_packed).next_multiple_of(width);
        if block_cols.saturating_mul(line_bytes) > room {
            block_cols = even_part(block_cols, room / line_bytes / width * width, width);
        }
        [block_cols, copied_rows, pitch]
    };
    let len = |[block_cols, copied_rows, pitch]: [usize; 3]| block_cols * block_depth + copied_rows * pitch;
    let mut planned = plan(if b.stays_on_stack() { STACK_BYTES } else { MAX_BYTES });
    if len(planned) * size_of::<T>() > STACK_BYTES && !has_large_room() {
        planned = plan(STACK_BYTES);
    }
    let [block_cols, copied_rows, pitch] = planned;

    with_packing_room::<T>(len(planned), &mut |scratch| {
        let packed = scratch.as_mut_ptr().cast::<T>();
        let copies = Copies { room: packed.wrapping_add(block_cols * block_depth).cast(), rows: copied_rows, pitch };
        let mut col = 0;
        while col < cols {
            let col_end = if col < first_packed { first_packed } else { cols.min(col + block_cols) };
            let mut k = 0;
            while k < depth {
                let k_end = depth.min(k + block_depth);
                let mut block = out.block([k, k_end], [col, col_end]);
                if let Some(b) = in_place.filter(|_| col < first_packed) {
                    (block.b, block.panel_stride) = (Rows::of(b).starting_at(k, col), width);
                } else {
                    // SAFETY: the block is inside `b`, and no larger than the scratch was sized for.
                    unsafe { b.pack(isa, k..k_end, col..col_end, packed) };
                    (block.b, block.panel_stride) =
                        (Rows { first: packed, stride: width as isize }, width * block.depth);
                    if let Some(b) = b.as_plane() {
                        let [k, col] = if k_end < depth { [k_end, col] } else { [0, col_end] };
                        let next = b.block(k..depth.min(k + block_depth), col..cols.min(col + block_cols));
                        block.lookaheads[1] = lookahead(next);
                    }
                }
                // SAFETY: the block describes this part of `b`, and the matching columns of the output.
                unsafe { pass_over(isa, a.block(0..rows, k..k_end), block, copies) };
                k = k_end;
            }
            col = col_end;
        }
    });
}

/// Room for so many rows of the left operand, `pitch` apart. With no rows, that is read where it lies.
#[derive(Clone, Copy)]
struct Copies<T> {
    room: *mut MaybeUninit<T>,
    rows: usize,
    pitch: usize,
}

impl<T> Copies<T> {
    const NONE: Self = Self { room: core::ptr::null_mut(), rows: 0, pitch: 0 };
}

/// Runs every row of `a` over one block.
#[inline(always)]
unsafe fn pass_over<T: Number, I: Vectors<T>>(isa: I, a: Plane<'_, T>, mut block: Block<T>, copies: Copies<T>) {
    let mut row = 0;
    while row < a.rows() {
        let end = if copies.rows == 0 { a.rows() } else { a.rows().min(row + copies.rows) };
        let part = a.block(row..end, 0..a.cols());
        (block.a, block.a_step) = (Rows::of(part), a.col_stride());
        // SAFETY: the caller vouches for the block, and for room in `copies`.
        unsafe {
            if copies.rows != 0 {
                (block.a, block.a_step) = (Rows { first: copies.room.cast(), stride: copies.pitch as isize }, 1);
                let room = PlaneMut::new(copies.room, part.dims(), [block.a.stride, 1]);
                BlankPlane::write_into(room, |out| write_plane(out, part, false));
                block.lookaheads[0] = lookahead(a.block(end..a.rows().min(end + copies.rows), 0..a.cols()).t());
            }
            multiply_rows(isa, end - row, &mut block);
        }
        (block.c, block.addend) = (block.c.starting_at(end - row, 0), block.addend.starting_at(end - row, 0));
        row = end;
    }
}

/// Cuts a block into runs along its depth.
fn lookahead<T>(block: Plane<'_, T>) -> Lookahead {
    let size = size_of::<T>() as isize;
    let first = block.address(0, 0).cast();
    if block.cols() == 0 {
        Lookahead::NONE
    } else if block.row_stride() == 1 {
        let grid = Rows { first, stride: block.col_stride().wrapping_mul(size) };
        Lookahead { grid, grid_dims: [block.cols(), 1], step: 4 * size, ..Lookahead::NONE }
    } else if block.col_stride() == 1 {
        let step = block.row_stride().wrapping_mul(size);
        let grid = Rows { first, stride: step.wrapping_mul(block.rows() as isize / 4) };
        let lines = (block.cols() * size_of::<T>()).div_ceil(64) + 1;
        Lookahead { grid, grid_dims: [4, lines], grid_col_bytes: 64, step, col: 0 }
    } else {
        Lookahead::NONE
    }
}

impl<T: Copy> Output<T> {
    /// A block, as yet without its operands. Later blocks add to what earlier ones stored.
    #[inline(always)]
    pub(super) fn block(&self, [k, k_end]: [usize; 2], [col, col_end]: [usize; 2]) -> Block<T> {
        let c = self.c.starting_at(0, col);
        let addend = if k == 0 { self.bias.starting_at(0, col) } else { Addend::Matrix(c) };
        Block {
            depth: k_end - k,
            cols: col_end - col,
            a: c,
            a_step: 1,
            b: c,
            panel_stride: 0,
            c,
            addend,
            lookaheads: [Lookahead::NONE; 2],
        }
    }
}
