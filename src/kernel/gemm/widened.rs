//! Products of 16-bit floats. Each tile of the result is summed in `f32`, by the kernels for `f32`, and rounded once.

#![allow(unsafe_code)]

use core::{mem::MaybeUninit, ops::Range, slice};

use super::blocked::{self, PANEL, even_part};
use super::{
    Method, Pack, Product, dots, streamed,
    strip::{Addend, Output, Rows, TALL},
};
use crate::element::{Number, cast};
use crate::kernel::copy::write_plane;
use crate::kernel::packing::{MAX_BYTES, STACK_BYTES, has_large_room, with_packing_room};
use crate::kernel::simd::vector::{Arrays, Vectors};
use crate::kernel::simd::{Baseline, cache::second_level_bytes, halves, vectorized};
use crate::storage::{Blank, BlankPlane, INLINE_BYTES, Plane, Written, write_into};

/// The rows of a widened panel, which then fills half of a first-level cache.
const PANEL_ROWS: usize = 128;

pub(super) fn multiply<'c, T: Number>(method: Method, product: Product<'_, 'c, T>) -> Written<'c> {
    let [rows, depth, cols] = product.checked_dims();
    if rows == 0 || depth == 0 || cols == 0 {
        return product.of_no_terms();
    }
    let Product { a, b, bias, c } = product;
    match method {
        Method::FewRows if b.t().has_dense_rows() => multiply_thin(a, b, bias, c, false),
        Method::FewCols if a.has_dense_rows() => multiply_thin(b.t(), a.t(), bias.map(Plane::t), c.t(), false),
        Method::Streamed if b.has_dense_rows() => multiply_thin(a, b, bias, c, true),
        _ => multiply_panels(Product { a, b, bias, c }),
    }
}

/// The large operand is widened in registers, as it is read. It has dense rows if it `is_streamed`, or else dense columns.
fn multiply_thin<'c, T: Number>(
    a: Plane<'_, T>,
    b: Plane<'_, T>,
    bias: Option<Plane<'_, T>>,
    c: BlankPlane<'c, T>,
    is_streamed: bool,
) -> Written<'c> {
    assert!(if is_streamed { b } else { b.t() }.has_dense_rows());
    let terms = even_part(a.cols(), if is_streamed { 1024 } else { 4096 }, 32);
    let tiles = |is_large: bool| {
        let most_cols = match (is_large, is_streamed) {
            (true, true) => (32 * 1024 / a.rows().clamp(4, streamed::MAX_ROWS)).next_multiple_of(PANEL),
            (true, false) => 1024,
            (false, _) => 256,
        };
        let scratch = if is_streamed { streamed::SCRATCH_BYTES / size_of::<f32>() } else { 0 };
        Tiles { most: [streamed::MAX_ROWS, most_cols], terms, scratch, has_panels: false }
    };
    multiply_tiles(tiles, false, a, bias, c, &|left, [ks, cols], Room { scratch, .. }, sums| {
        let b = b.block(ks, cols);
        // SAFETY: `b` is dense along that axis, and the tile's lengths agree.
        vectorized!(isa => unsafe {
            match is_streamed {
                true => streamed::multiply_into(isa, left, b, sums, scratch),
                false => dots::multiply_into(isa, left, b.t(), sums),
            }
        });
    })
}

/// For a right operand that is not a plane.
pub(super) fn multiply_packed<'c, T: Number>(product: Product<'_, 'c, T, impl Pack<T>>) -> Written<'c> {
    if product.checked_dims().contains(&0) { product.of_no_terms() } else { multiply_panels(product) }
}

/// The right operand is packed as it is, and each panel is widened just before the rows pass over it.
fn multiply_panels<'c, T: Number>(product: Product<'_, 'c, T, impl Pack<T>>) -> Written<'c> {
    /// Not generic, so that it is compiled once, in this crate.
    #[inline(never)]
    unsafe fn multiply_panel(a: Plane<'_, f32>, panel: Plane<'_, f32>, out: Output<f32>) {
        // SAFETY: the caller vouches for all of it.
        vectorized!(isa => unsafe { blocked::multiply_panel(isa, a, panel, out) });
    }

    let Product { a, b, bias, c } = product;
    // Each tile of rows packs the right operand again. Beside a single panel, the sums had better stay in the first cache.
    let most_rows = if c.cols() <= PANEL { 10 * TALL } else { 40 * TALL };
    let terms = even_part(a.cols(), PANEL_ROWS, 4);
    let tiles = |is_large: bool| Tiles {
        most: [most_rows, if is_large { 8 * PANEL } else { PANEL }],
        terms,
        scratch: terms * PANEL,
        has_panels: true,
    };
    multiply_tiles(tiles, b.stays_on_stack(), a, bias, c, &|left, [ks, cols], Room { stage, scratch }, sums| {
        let (stage, panel, terms) = (stage.as_mut_ptr().cast::<T>(), scratch.as_mut_ptr().cast::<f32>(), ks.len());
        // SAFETY: the stage has room for the tile's panels and `panel` for one, and only whole vectors that `pack` wrote
        // are read.
        unsafe {
            b.pack(Arrays::<_, { PANEL / 2 }>(Baseline), ks, cols.clone(), stage);
            for col in (0..cols.len()).step_by(PANEL) {
                let (from, end) = (stage.add(col * terms), cols.len().min(col + PANEL));
                let width = (end - col).next_multiple_of(PANEL / 2);
                widen(Plane::new(from, [terms, width], [PANEL as isize, 1]), panel, PANEL);
                let right = Plane::new(panel, [left.cols(), width], [PANEL as isize, 1]);
                let sums = Output { c: sums.c.starting_at(0, col), bias: sums.bias.starting_at(0, col) };
                multiply_panel(left, right, sums);
            }
        }
    })
}

/// How a result is cut. Only `terms` decides the order of additions.
struct Tiles {
    /// The most rows and columns.
    most: [usize; 2],
    /// The terms of each sum that are added in one pass.
    terms: usize,
    /// The `f32` that a pass needs for itself.
    scratch: usize,
    has_panels: bool,
}

impl Tiles {
    /// The rows and columns of a tile, and the `f32` of its stage, scratch, left operand and sums, within so many bytes.
    fn plan(&self, [rows, cols]: [usize; 2], bytes: usize) -> ([usize; 2], [usize; 4]) {
        let (cols, pitch) = (even_part(cols, self.most[1], PANEL), self.terms);
        let packed = if self.has_panels { self.terms * cols } else { 0 };
        let stage = packed.max(4096).max(cols) / 2;
        let most_rows = ((bytes / 4 - stage - self.scratch - 16) / (pitch + cols)).min(self.most[0]);
        let unit = if most_rows >= TALL { TALL } else { 1 };
        let rows = even_part(rows, most_rows / unit * unit, unit).min(rows);
        ([rows, cols], [stage, self.scratch, (rows * pitch).next_multiple_of(16), rows * cols])
    }
}

/// Working memory that a tile's pass may use as it likes.
struct Room<'r, T> {
    stage: &'r mut [MaybeUninit<T>],
    scratch: &'r mut [MaybeUninit<f32>],
}

/// Stores the product of a tile's widened left operand, and these rows and columns of the right, in the tile's sums.
/// With panels, it fills their rows up to a whole number of half panels.
type Pass<'f, T> = dyn Fn(Plane<'_, f32>, [Range<usize>; 2], Room<'_, T>, Output<f32>) + 'f;

/// `tiles` is told whether there is more room than the stack's. No length may be zero.
fn multiply_tiles<'c, T: Number>(
    tiles: impl Fn(bool) -> Tiles,
    stays_on_stack: bool,
    a: Plane<'_, T>,
    bias: Option<Plane<'_, T>>,
    c: BlankPlane<'c, T>,
    pass: &Pass<'_, T>,
) -> Written<'c> {
    assert!(size_of::<T>() == 2);
    let ([rows, depth], cols, Tiles { terms, has_panels, .. }) = (a.dims(), c.cols(), tiles(false));
    let may_be_inline = rows.max(cols).saturating_mul(depth).max(rows * cols) <= INLINE_BYTES / 2;
    let (tile, lens) = if stays_on_stack || may_be_inline || !has_large_room() {
        tiles(false).plan([rows, cols], STACK_BYTES)
    } else {
        tiles(true).plan([rows, cols], (second_level_bytes() / 2).clamp(256 * 1024, 512 * 1024).min(MAX_BYTES))
    };
    let (mut blank, mut proof) = (Some(c), None);
    with_packing_room::<f32>(lens.iter().sum(), &mut |room| {
        let (stage, rest) = room.split_at_mut(lens[0]);
        let (scratch, rest) = rest.split_at_mut(lens[1]);
        let (left, sums) = rest.split_at_mut(lens[2]);
        // SAFETY: two elements fill the place of an `f32`, and neither needs its bytes to be anything.
        let stage: &mut [MaybeUninit<T>] = unsafe { slice::from_raw_parts_mut(stage.as_mut_ptr().cast(), 2 * lens[0]) };
        proof = Some(blank.take().expect("one call").by_tiles(tile, |[row, col], c| {
            let (height, width) = (c.rows(), c.cols());
            let pitch = if has_panels { width.next_multiple_of(PANEL / 2) } else { width };
            let sums = &mut sums[..height * pitch];
            if let Some(bias) = bias {
                write_into(sums, |sums| write_bias(bias.block(row..row + height, col..col + width), pitch, sums));
            }
            let to = Rows { first: sums.as_mut_ptr().cast::<f32>().cast_const(), stride: pitch as isize };
            for ks in (0..depth).step_by(terms).map(|k| k..depth.min(k + terms)) {
                let part = a.block(row..row + height, ks.clone());
                let left = widened_rows(part, stage, left);
                let addend = if ks.start > 0 || bias.is_some() { Addend::Matrix(to) } else { Addend::Nothing };
                pass(left, [ks, col..col + width], Room { stage, scratch }, Output { c: to, bias: addend });
            }
            // SAFETY: there was a pass, and each stores every sum.
            let sums = unsafe { sums.assume_init_ref() };
            write_rounded(sums, pitch, stage, c)
        }));
    });
    proof.expect("one call")
}

/// Rows of `pitch` sums, of which those past the bias are zero.
fn write_bias<'o, T: Number>(bias: Plane<'_, T>, pitch: usize, sums: Blank<'o, f32>) -> Written<'o> {
    sums.chunks(pitch, |row, sums| {
        let (sums, written) = sums.lend(|sums| sums.fill(0.0));
        if bias.has_dense_rows() {
            sums.iter_mut().zip(bias.row(row)).for_each(|(sum, &bias)| *sum = cast(bias));
        } else {
            sums[..bias.cols()].iter_mut().enumerate().for_each(|(col, sum)| *sum = cast(*bias.at(row, col)));
        }
        written
    })
}

/// Writes the first columns of rows of `pitch` sums. The stage must hold such a row.
fn write_rounded<'c, T: Number>(
    sums: &[f32],
    pitch: usize,
    stage: &mut [MaybeUninit<T>],
    c: BlankPlane<'c, T>,
) -> Written<'c> {
    let width = c.cols();
    c.by_tiles([stage.len() / pitch, width], |[first, _], c| {
        let (height, sums) = (c.rows(), &sums[first * pitch..]);
        let rounded = write_into(&mut stage[..height * pitch], |out| narrow(sums, out));
        write_plane(c, Plane::from_slice(rounded, height, pitch).block(0..height, 0..width), false)
    })
}

/// The stage must hold a row.
fn widened_rows<'r, T: Number>(
    from: Plane<'_, T>,
    stage: &mut [MaybeUninit<T>],
    room: &'r mut [MaybeUninit<f32>],
) -> Plane<'r, f32> {
    let [rows, terms] = from.dims();
    let (to, at_once) = (&mut room[..rows * terms], if from.has_dense_rows() { rows } else { stage.len() / terms });
    for (first, to) in (0..rows).step_by(at_once).zip(to.chunks_mut(at_once * terms)) {
        let height = to.len() / terms;
        let mut part = from.block(first..first + height, 0..terms);
        if !from.has_dense_rows() {
            let dense = write_into(&mut stage[..to.len()], |out| write_plane(out.plane(height, terms), part, false));
            part = Plane::from_slice(dense, height, terms);
        }
        // SAFETY: the rows are dense, and `to` is as long as they are.
        unsafe { widen(part, to.as_mut_ptr().cast(), terms) }
    }
    // SAFETY: the parts covered the rows.
    Plane::from_slice(unsafe { to.assume_init_ref() }, rows, terms)
}

/// # Safety
/// The rows of `from` must be dense, and `to` have room for them, `pitch` apart.
#[inline(never)]
pub(super) unsafe fn widen<T: Number>(from: Plane<'_, T>, to: *mut f32, pitch: usize) {
    #[inline(always)]
    unsafe fn run<T: Number, I: Vectors<f32>>(isa: I, from: *const T, len: usize, to: *mut f32) {
        let whole = len - len % I::LANES;
        // SAFETY: the caller vouches for `len` elements on each side.
        unsafe {
            for at in (0..whole).step_by(I::LANES) {
                isa.store(to.add(at), isa.load_as(from.add(at), None));
            }
            if whole < len {
                isa.store_first(to.add(whole), len - whole, isa.load_as(from.add(whole), Some(len - whole)));
            }
        }
    }
    let [runs, len] = if from.is_dense() && pitch == from.cols() { [1, from.rows() * pitch] } else { from.dims() };
    vectorized!(isa => for row in 0..runs {
        // SAFETY: the caller vouches for each row.
        unsafe { run(isa, from.address(row, 0), len, to.add(row * pitch)) }
    });
}

#[inline(never)]
pub(super) fn narrow<'o, T: Number>(sums: &[f32], out: Blank<'o, T>) -> Written<'o> {
    let sums = &sums[..out.len()];
    vectorized!(isa => halves::narrow(isa, out, sums))
}
