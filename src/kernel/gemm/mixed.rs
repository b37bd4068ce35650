//! Products of `f32` with a right operand that is stored narrower. That is widened in registers, or as it is packed.

#![allow(unsafe_code)]

use core::ops::Range;

use super::blocked::{self, PANEL};
use super::strip::{Addend, Output, Rows};
use super::{Method, Pack, Product, dots, streamed, widened};
use crate::element::{DType, Number};
use crate::kernel::copy::write_plane;
use crate::kernel::packing::with_packing_room;
use crate::kernel::simd::{vector::Vectors, vectorized};
use crate::storage::{Alike, BlankPlane, INLINE_BYTES, Plane, PlaneMut, Scratch, Written, write_into};

/// The most terms that one pass adds up, which bounds the rounding error of a thin product.
const THIN_DEPTH: usize = 4096;

const fn is_single_or_half<S: Number>() -> bool {
    matches!(S::DTYPE, DType::F32 | DType::F16 | DType::BF16)
}

/// The method for the whole of `a * b`, where `a` has dense rows.
#[inline]
pub(crate) fn method<S>(rows: usize, b: Plane<'_, S>) -> Method {
    let [depth, cols] = b.dims();
    // Dot products pack nothing, and so also suit columns that are too few to fill a panel.
    if b.t().has_dense_rows() && (rows <= (depth / 24).clamp(1, 24) || (cols <= 4 && depth >= 32)) {
        Method::FewRows
    } else if b.has_dense_rows() && rows <= streamed::MAX_ROWS && cols >= 128 {
        Method::Streamed
    } else {
        Method::Blocked
    }
}

/// `c = a * b`, where `b` is `f32`, `f16` or `bf16`. The rows of `a` and `c` must be dense, and no length zero.
#[inline(never)]
pub(crate) fn multiply<'c, S: Number>(
    method: Method,
    a: Plane<'_, f32>,
    b: Plane<'_, S>,
    c: BlankPlane<'c, f32>,
) -> Written<'c> {
    if method == Method::Blocked {
        return if const { matches!(S::DTYPE, DType::F32) } {
            super::multiply(method, Product { a, b: Alike::new().expect("`f32`").plane(b), bias: None, c })
        } else {
            multiply_widened(a, b.dims(), &|[rows, cols], out| widen(b.block(rows, cols), out), c)
        };
    }
    let ([rows, depth], cols, is_streamed) = (a.dims(), b.cols(), method == Method::Streamed);
    assert!(is_single_or_half::<S>() && [c.rows(), b.rows(), c.cols()] == [rows, depth, cols]);
    assert!(rows > 0 && depth > 0 && cols > 0);
    assert!(a.has_dense_rows() && c.has_dense_rows() && if is_streamed { b } else { b.t() }.has_dense_rows());
    // SAFETY: the lengths, strides and type were just checked, and the first pass stores every element.
    unsafe {
        let (mut c, written) = c.assume_written();
        let c = Rows { first: c.address(0, 0).cast(), stride: c.shared().row_stride() };
        if is_streamed {
            with_packing_room(streamed::SCRATCH_BYTES / size_of::<f32>(), &mut |room| {
                let room = &mut *room;
                vectorized!(isa => streamed::multiply_into(isa, a, b, Output::new(c, None), room));
            });
        } else {
            for ks in (0..depth).step_by(THIN_DEPTH).map(|k| k..depth.min(k + THIN_DEPTH)) {
                let out = Output { c, bias: if ks.start == 0 { Addend::Nothing } else { Addend::Matrix(c) } };
                vectorized!(isa => dots::multiply_into(isa, a.block(0..rows, ks.clone()), b.t().block(0..cols, ks), out));
            }
        }
        written
    }
}

/// Writes `f32`, `f16` or `bf16` of any strides as `f32`. The rows of `out` must be dense.
#[inline(never)]
pub(crate) fn widen<'a, S: Number>(from: Plane<'_, S>, out: BlankPlane<'a, f32>) -> Written<'a> {
    const TILE: [usize; 2] = [128, PANEL];
    if !from.has_dense_rows() {
        let mut stage = Scratch::<S, { TILE[0] * TILE[1] * 4 }>::new();
        return out.by_tiles(TILE, |[row, col], out| {
            let [rows, cols] = [out.rows(), out.cols()];
            let tile = from.block(row..row + rows, col..col + cols);
            let dense =
                write_into(stage.uninit(rows * cols), |dense| write_plane(dense.plane(rows, cols), tile, false));
            widen(Plane::from_slice(dense, rows, cols), out)
        });
    }
    assert!(is_single_or_half::<S>() && from.dims() == [out.rows(), out.cols()] && out.has_dense_rows());
    // SAFETY: both have dense rows of the same lengths, and every element is written.
    unsafe {
        let (mut out, written) = out.assume_written();
        let pitch = usize::try_from(out.shared().row_stride()).expect("rows in the order of memory");
        widened::widen(from, out.address(0, 0).cast(), pitch);
        written
    }
}

/// Writes these rows and columns of a right operand.
pub(crate) type Widen<'f> = dyn for<'b> Fn([Range<usize>; 2], BlankPlane<'b, f32>) -> Written<'b> + 'f;

/// `c = a * b`, where `widen` gives any part of `b`, which has the lengths `dims`.
#[inline]
pub(crate) fn multiply_widened<'c>(
    a: Plane<'_, f32>,
    dims: [usize; 2],
    widen: &Widen<'_>,
    c: BlankPlane<'c, f32>,
) -> Written<'c> {
    let product = Product { a, b: Widened { dims, widen }, bias: None, c };
    vectorized!(isa => blocked::multiply(isa, product))
}

struct Widened<'a> {
    dims: [usize; 2],
    widen: &'a Widen<'a>,
}

// SAFETY: `widen` proves the columns of each panel, and the rest of the last is zeroed.
unsafe impl Pack<f32> for Widened<'_> {
    #[inline]
    fn dims(&self) -> [usize; 2] {
        self.dims
    }

    unsafe fn pack<I: Vectors<f32>>(&self, _: I, rows: Range<usize>, cols: Range<usize>, to: *mut f32) {
        let (depth, width) = (rows.len(), 2 * I::LANES);
        for (number, col) in cols.clone().step_by(width).enumerate() {
            let part = col..cols.end.min(col + width);
            // SAFETY: the caller has room for whole panels.
            let room = unsafe {
                let panel = to.add(number * width * depth);
                if part.len() < width {
                    panel.write_bytes(0, width * depth);
                }
                PlaneMut::new(panel.cast(), [depth, part.len()], [width as isize, 1])
            };
            BlankPlane::write_into(room, |out| (self.widen)([rows.clone(), part], out));
        }
    }

    #[inline]
    fn stays_on_stack(&self) -> bool {
        self.dims[0] * self.dims[1] <= INLINE_BYTES / 2
    }
}
