//! Products of `f32` with weights that may be stored narrower.

use super::copy::with_slice;
use super::job::{Job, try_job};
use super::matmul::{divide, threads_for};
use super::split;
use super::weights::{Encoding, weight_dims};
use crate::element::Float;
use crate::element::blocks::{BLOCK, Quantization};
use crate::error::{Result, error};
use crate::kernel::{gemm::mixed, quantized};
use crate::layout::{PerAxis, per_axis};
use crate::storage::{Blank, Outcome, Plane, Strided, Written, with_buffer, write_into};

/// `x * weight.t()`.
pub(crate) fn project<'a, E: Encoding>(
    x: &'a Strided<'a, f32>,
    weight: &'a Strided<'a, E::Unit>,
) -> Result<impl Job<f32> + use<'a, E>> {
    Ok(try_job("project", projected_dims(x.dims(), &weight_dims::<E>(weight.dims()))?, move |out| {
        by_rows(x, out, &|x, out| E::project(x, weight.plane(0), out))
    }))
}

/// `dy * weight`, where `dy` has the shape of a projection by that weight.
#[cfg(feature = "autodiff")]
pub(crate) fn project_back<'a, E: Encoding>(
    dy: &'a Strided<'a, f32>,
    weight: &'a Strided<'a, E::Unit>,
) -> impl Job<f32> + use<'a, E> {
    let mut dims = per_axis(&dy.dims()[..dy.dims().len() - 1]);
    dims.push(E::weights_in(weight.dims()[1]));
    try_job("project", dims, move |out| by_rows(dy, out, &|dy, out| Ok(E::project_back(dy, weight.plane(0), out))))
}

fn projected_dims(x: &[usize], weight: &[usize]) -> Result<PerAxis<usize>> {
    match (x, weight) {
        ([front @ .., features], [outputs, inputs]) if features == inputs => {
            let mut dims = per_axis(front);
            dims.push(*outputs);
            Ok(dims)
        }
        _ => Err(error!(Shape, "project", "the input {x:?} and weight {weight:?} must be [.., in] and [out, in]")),
    }
}

/// Has `multiply` write the product of the lanes of the last axis of `x`, as dense rows, unless it has no terms.
fn by_rows<'o>(
    x: &Strided<'_, f32>,
    out: Blank<'o, f32>,
    multiply: &dyn for<'b> Fn(Plane<'_, f32>, Blank<'b, f32>) -> Outcome<'b>,
) -> Outcome<'o> {
    let (&depth, front) = x.dims().split_last().expect("checked with the result's lengths");
    match x.folded(x.dims(), front.len()) {
        _ if depth == 0 => Ok(out.fill(0.0)),
        Some(rows) if rows.has_dense_rows() => multiply(rows, out),
        _ => with_slice(x, |dense| multiply(Plane::from_slice(dense, dense.len() / depth, depth), out)),
    }
}

/// The threads and tasks for so many rows against a weight of so many elements and bytes. A model's weights come from
/// memory, which is several times slower than the cache that work is counted in.
fn threads(rows: usize, weights: usize, bytes: usize) -> [usize; 2] {
    threads_for(
        weights.saturating_mul(rows.saturating_add(8)).saturating_add(bytes.saturating_mul(2)).saturating_mul(2),
    )
}

pub(super) fn by_floats<'o, T: Float>(x: Plane<'_, f32>, weight: Plane<'_, T>, out: Blank<'o, f32>) -> Written<'o> {
    let ([rows, depth], cols, method) = (x.dims(), weight.rows(), mixed::method(x.rows(), weight.t()));
    let threads = threads(rows, cols * depth, (cols * depth).saturating_mul(size_of::<T>()));
    divide(threads, [rows, depth, cols], out, &|_, rows, cols, out| {
        mixed::multiply(method, x.block(rows, 0..depth), weight.block(cols, 0..depth).t(), out)
    })
}

pub(super) fn by_blocks<'o, Q: Quantization>(
    x: Plane<'_, f32>,
    weight: Plane<'_, u8>,
    out: Blank<'o, f32>,
) -> Outcome<'o> {
    let ([rows, depth], [cols, row_bytes], blocks) = (x.dims(), weight.dims(), x.cols() / BLOCK);
    with_buffer(blocks * rows, |room| {
        let inputs = write_into(room, |out| {
            split::chunks(out, rows, (rows * depth).saturating_mul(16), &|first, out| {
                let count = out.len() / rows;
                quantized::round_inputs::<Q>(x.block(0..rows, first * BLOCK..depth), out.plane(count, rows))
            })
        });
        let inputs = Plane::from_slice(inputs, blocks, rows);
        Ok(divide(threads(rows, cols * depth, cols * row_bytes), [rows, depth, cols], out, &|_, rows, cols, out| {
            quantized::multiply::<Q>(inputs.block(0..blocks, rows), weight.block(cols, 0..row_bytes), out)
        }))
    })
}

/// The sums run across the blocks, so these are widened as they are packed.
#[cfg(feature = "autodiff")]
pub(super) fn back_by_blocks<'o, Q: Quantization>(
    dy: Plane<'_, f32>,
    weight: Plane<'_, u8>,
    out: Blank<'o, f32>,
) -> Written<'o> {
    let ([rows, depth], row_bytes, cols) = (dy.dims(), weight.cols(), out.len() / dy.rows());
    divide(threads(rows, cols * depth, depth * row_bytes), [rows, depth, cols], out, &|_, rows, cols, out| {
        let widen: &mixed::Widen<'_> =
            &|[ks, part], out| quantized::dequantize::<Q>(weight.block(ks, 0..row_bytes), cols.start + part.start, out);
        mixed::multiply_widened(dy.block(rows, 0..depth), [depth, cols.len()], widen, out)
    })
}
