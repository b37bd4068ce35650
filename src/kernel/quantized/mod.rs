//! Rows of quantised blocks: making them, reading them, and multiplying by them.

mod inputs;
mod product;

pub(crate) use inputs::{Inputs, round_inputs};
pub(crate) use product::multiply;

use super::simd::vectorized_to_256;
use crate::element::blocks::{self, BLOCK, Format};
use crate::element::{Element, cast};
use crate::storage::{BlankPlane, Plane, Written};

/// Writes the blocks of a row of weights.
#[inline(never)]
pub(crate) fn quantize<T: Element, Q: Format>(row: Plane<'_, T>, out: &mut [u8]) {
    vectorized_to_256!(_ => for (number, block) in out.chunks_exact_mut(Q::BYTES).enumerate() {
        let (source, mut weights) = (row.block(0..1, number * BLOCK..(number + 1) * BLOCK), [0.0; BLOCK]);
        if source.has_dense_rows() {
            weights.iter_mut().zip(source.row(0)).for_each(|(weight, &value)| *weight = cast(value));
        } else {
            weights.iter_mut().enumerate().for_each(|(at, weight)| *weight = cast(*source.at(0, at)));
        }
        blocks::encode::<Q>(&weights, block);
    });
}

/// Writes the weights of each row of blocks, from the one at `first`. The rows of both must be dense.
#[inline(never)]
pub(crate) fn dequantize<'a, Q: Format>(rows: Plane<'_, u8>, first: usize, out: BlankPlane<'a, f32>) -> Written<'a> {
    vectorized_to_256!(_ => out.by_rows(
        #[inline(always)]
        |row, out| {
            let (mut out, mut at) = (out.writer(), first);
            while out.room() > 0 {
                let weights = blocks::decode::<Q>(&rows.row(row)[at / BLOCK * Q::BYTES..]);
                out.map(&weights[at % BLOCK..], |&weight| weight);
                at = (at / BLOCK + 1) * BLOCK;
            }
            out.finish()
        },
    ))
}
