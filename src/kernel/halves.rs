//! Kernels for `f16` that compute a block in `f32` and then round it whole, since no loop over single elements compiles to
//! the processor's narrowing instruction. Each gives the bits of the loop that it replaces.

use super::each::{Kernel, PlaneSet};
use super::elementwise::{Binary, BinaryRow, Mapped, Unary, UnaryRow};
use super::simd::auto_vectorized;
use super::simd::halves::{is_f16, map_narrowed, narrow, widened};
use crate::element::{DType, Element};
use crate::storage::{Alike, Blank, BlankPlane, Plane, Scratch, TILE_BYTES, Written, write_into};

type Block = Scratch<f32, { TILE_BYTES / 2 }>;

/// The most elements that [`in_f32`] takes.
pub(crate) const BLOCK_LEN: usize = Block::CAPACITY;

/// Runs a kernel of `f32` on a plane with dense rows.
#[inline(never)]
pub(crate) fn in_f32<'a, T: Element>(
    out: BlankPlane<'a, T>,
    src: Plane<'_, T>,
    kernel: &dyn for<'b> Fn(BlankPlane<'b, f32>, Plane<'_, f32>) -> Written<'b>,
) -> Written<'a> {
    // In a tuple, a debug build would copy them.
    let mut operand = Block::new();
    let mut result = Block::new();
    let [rows, cols] = src.dims();
    let operand = write_into(operand.uninit(rows * cols), |wide| match src.is_dense() {
        true => converted(wide, src.as_slice()),
        false => wide.chunks(cols, |row, wide| converted(wide, src.row(row))),
    });
    let result = write_into(result.uninit(rows * cols), |wide| {
        kernel(wide.plane(rows, cols), Plane::from_slice(operand, rows, cols))
    });
    match out.into_run() {
        Ok(out) => converted(out, result),
        Err(out) => out.by_rows(|row, out| converted(out, &result[row * cols..][..cols])),
    }
}

/// One of the two types must be `f32`.
#[inline(never)]
fn converted<'a, T: Element, U: Element>(out: Blank<'a, U>, src: &[T]) -> Written<'a> {
    if const { matches!(T::DTYPE, DType::F32) } {
        let wide = Alike::<T, f32>::new().expect("`f32`").slice(src);
        auto_vectorized!(isa => narrow(isa, out, wide))
    } else {
        auto_vectorized!(isa => out.map(src, #[inline(always)] |&x| widened(isa, x)))
    }
}

pub(crate) const fn cast_row<T: Element, U: Element>() -> Option<UnaryRow<T, U>> {
    match (T::DTYPE, U::DTYPE) {
        (DType::F16, DType::F32) | (DType::F32, DType::F16) => Some(converted),
        _ => None,
    }
}

pub(crate) const fn unary_row<T: Element, F: Unary<f32, Out = f32> + Default>() -> Option<UnaryRow<T, T>> {
    if !is_f16::<T>() {
        return None;
    }
    Some(|out, src| {
        out.chunks(BLOCK_LEN, |number, out| {
            let src = Plane::from_slice(&src[number * BLOCK_LEN..], 1, out.len());
            in_f32(out.plane(1, src.cols()), src, &|out, src| Mapped(F::default()).run(out, &mut PlaneSet::read(src)))
        })
    })
}

pub(crate) const fn binary_row<T: Element, F: Binary<f32, Out = f32> + Default>() -> Option<BinaryRow<T, T, T>> {
    if is_f16::<T>() { Some(zipped::<T, F>) } else { None }
}

fn zipped<'a, T: Element, F: Binary<f32, Out = f32> + Default>(out: Blank<'a, T>, a: &[T], b: &[T]) -> Written<'a> {
    auto_vectorized!(isa => {
        let pair = |a: T, b: T| F::default().apply(widened(isa, a), widened(isa, b));
        match (a, b) {
            (&[a], _) if b.len() > 1 => map_narrowed(isa, out, |part| b[part].iter(), #[inline(always)] |&b| pair(a, b)),
            (_, &[b]) => map_narrowed(isa, out, |part| a[part].iter(), #[inline(always)] |&a| pair(a, b)),
            _ => map_narrowed(isa, out, |part| a[part.clone()].iter().zip(&b[part]), #[inline(always)] |(&a, &b)| pair(a, b)),
        }
    })
}
