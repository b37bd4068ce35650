//! The ways in which weights are stored, and the conversions between them and `f32`.

use super::job::{Job, job};
use super::positions::{Index, Listed};
use super::{index, project, split};
use crate::element::blocks::{BLOCK, Quantization};
use crate::element::{Element, Float};
use crate::error::{Result, error};
use crate::kernel::{gemm::mixed, quantized};
use crate::layout::{PerAxis, per_axis, rules};
use crate::storage::{Blank, BlankPlane, Outcome, Plane, Strided, Written};

/// How a row of weights is stored: as floats, or as the bytes of blocks.
pub trait Encoding: 'static {
    type Unit: Element;

    /// How many weights a row of so many units holds.
    fn weights_in(units: usize) -> usize;

    /// Writes the weights of each row, from the one at `first`.
    fn widen<'a>(rows: Plane<'_, Self::Unit>, first: usize, out: BlankPlane<'a, f32>) -> Written<'a>;

    /// `x * weight.t()`, where `x` has dense rows and no length is zero.
    fn project<'a>(x: Plane<'_, f32>, weight: Plane<'_, Self::Unit>, out: Blank<'a, f32>) -> Outcome<'a>;

    /// `dy * weight`, likewise.
    #[cfg(feature = "autodiff")]
    fn project_back<'a>(dy: Plane<'_, f32>, weight: Plane<'_, Self::Unit>, out: Blank<'a, f32>) -> Written<'a>;
}

/// The [`Encoding`] of each weight as one `T`.
pub struct Floats<T>(T);
/// The [`Encoding`] of weights in blocks.
pub struct Blocks<Q>(Q);

impl<T: Float> Encoding for Floats<T> {
    type Unit = T;

    fn weights_in(units: usize) -> usize {
        units
    }

    fn widen<'a>(rows: Plane<'_, T>, first: usize, out: BlankPlane<'a, f32>) -> Written<'a> {
        mixed::widen(rows.block(0..rows.rows(), first..first + out.cols()), out)
    }

    fn project<'a>(x: Plane<'_, f32>, weight: Plane<'_, T>, out: Blank<'a, f32>) -> Outcome<'a> {
        Ok(project::by_floats(x, weight, out))
    }

    #[cfg(feature = "autodiff")]
    fn project_back<'a>(dy: Plane<'_, f32>, weight: Plane<'_, T>, out: Blank<'a, f32>) -> Written<'a> {
        project::by_floats(dy, weight.t(), out)
    }
}

impl<Q: Quantization> Encoding for Blocks<Q> {
    type Unit = u8;

    fn weights_in(units: usize) -> usize {
        units / Q::BYTES * BLOCK
    }

    fn widen<'a>(rows: Plane<'_, u8>, first: usize, out: BlankPlane<'a, f32>) -> Written<'a> {
        quantized::dequantize::<Q>(rows, first, out)
    }

    fn project<'a>(x: Plane<'_, f32>, weight: Plane<'_, u8>, out: Blank<'a, f32>) -> Outcome<'a> {
        project::by_blocks::<Q>(x, weight, out)
    }

    #[cfg(feature = "autodiff")]
    fn project_back<'a>(dy: Plane<'_, f32>, weight: Plane<'_, u8>, out: Blank<'a, f32>) -> Written<'a> {
        project::back_by_blocks::<Q>(dy, weight, out)
    }
}

/// The lengths of the weights that units of these lengths hold.
pub(crate) fn weight_dims<E: Encoding>(units: &[usize]) -> PerAxis<usize> {
    let mut dims = per_axis(units);
    if let Some(last) = dims.last_mut() {
        *last = E::weights_in(*last);
    }
    dims
}

/// The lengths of the bytes that hold weights of these lengths, in blocks of `block_bytes`.
pub(crate) fn byte_dims(op: &'static str, weights: &[usize], block_bytes: usize) -> Result<PerAxis<usize>> {
    rules::count(op, weights)?;
    let mut dims = per_axis(weights);
    match dims.last_mut() {
        Some(last) if last.is_multiple_of(BLOCK) => *last = *last / BLOCK * block_bytes,
        _ => return Err(error!(Shape, op, "shape {weights:?} must end in an axis that is a multiple of {BLOCK}")),
    }
    rules::count(op, &dims)?;
    Ok(dims)
}

/// The bytes of the blocks.
pub(crate) fn quantize<T: Element, Q: Quantization>(mut weights: Strided<'_, T>) -> Result<impl Job<u8>> {
    let dims = byte_dims("quantize", weights.dims(), Q::BYTES)?;
    let row_bytes = dims[dims.len() - 1];
    Ok(job("quantize", dims, move |out| {
        // Each row is then a plane.
        let last = weights.dims().len() - 1;
        weights.relayout().insert_axis(last);
        split::chunks(out, row_bytes, weights.layout().len().saturating_mul(32), &|first, out| {
            out.chunks(row_bytes, |row, out| {
                let (bytes, written) = out.lend(|out| out.fill(0));
                quantized::quantize::<T, Q>(weights.plane(first + row), bytes);
                written
            })
        })
    }))
}

/// The weights that the bytes of blocks hold, which have the lengths `dims`.
pub(crate) fn dequantize<Q: Quantization>(bytes: &[u8], dims: &[usize]) -> impl Job<f32> {
    job("dequantize", dims, move |out| {
        let work = out.len().saturating_mul(8);
        split::chunks(out, BLOCK, work, &|first, out| {
            let (bytes, len) = (&bytes[first * Q::BYTES..], out.len());
            quantized::dequantize::<Q>(Plane::from_slice(bytes, 1, bytes.len()), 0, out.plane(1, len))
        })
    })
}

/// The row of the table for each id, as `f32`.
pub(crate) fn embedding<'a, E: Encoding>(table: Strided<'a, E::Unit>, ids: &'a dyn Index) -> Result<impl Job<f32>> {
    let dims = index::embedded_dims(&weight_dims::<E>(table.dims()), ids)?;
    let (width, ids): (_, &dyn Listed) = (dims[dims.len() - 1], ids);
    Ok(job("embedding", dims, move |out| {
        let (table, work) = (table.plane(0), out.len().saturating_mul(16));
        split::chunks(out, width, work, &|first, out| {
            let mut out = out.writer();
            ids.blocks(first..first + out.room() / width, &mut |_, ids| {
                for &id in ids {
                    out.part(width, |out| E::widen(table.block(id..id + 1, 0..table.cols()), 0, out.plane(1, width)));
                }
            });
            out.finish()
        })
    }))
}
