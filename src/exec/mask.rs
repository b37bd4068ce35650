//! Chooses elements by a condition, or by their place in a matrix.

use super::elementwise::{self, Unary};
use super::job::{Job, job};
use super::{copy, split};
use crate::element::{Element, cast};
use crate::error::Result;
use crate::layout::{per_axis, rules};
use crate::storage::Strided;

/// All three operands broadcast together.
pub(crate) fn select<'a, C: Element, T: Element, F: Unary<C, Out = bool>>(
    op: &'static str,
    test: F,
    condition: Strided<'a, C>,
    [yes, no]: [Strided<'a, T>; 2],
) -> Result<impl Job<T>> {
    // Pair by pair, so that an error shows two shapes that the caller gave.
    rules::broadcast(op, condition.dims(), no.dims())?;
    rules::broadcast(op, yes.dims(), no.dims())?;
    let dims = rules::broadcast(op, &rules::broadcast(op, condition.dims(), yes.dims())?, no.dims())?;
    Ok(job(op, dims.clone(), move |out| elementwise::select(test, (out, &dims), &condition, [&yes, &no])))
}

#[derive(Clone, Copy)]
pub(crate) enum Triangle {
    Lower,
    Upper,
}

/// Keeps one side of a diagonal of the last two axes, and the diagonal itself.
pub(crate) fn triangle<'a, T: Element>(
    op: &'static str,
    src: Strided<'a, T>,
    kept: Triangle,
    diagonal: isize,
) -> Result<impl Job<T> + use<'a, T>> {
    let axis = rules::axis(op, src.dims(), -2)?;
    let (rows, cols) = (src.dims()[axis], src.dims()[axis + 1]);
    Ok(job(op, per_axis(src.dims()), move |out| {
        let (out, written) = out.lend(|out| copy::write_clones(out, &src));
        split::slices(out, cols, size_of_val(out), &|first, out| {
            for (out, row) in out.chunks_exact_mut(cols).zip(first..) {
                let edge = |past: usize| (row % rows + past).saturating_add_signed(diagonal).min(cols);
                let cleared = match kept {
                    Triangle::Lower => &mut out[edge(1)..],
                    Triangle::Upper => &mut out[..edge(0)],
                };
                cleared.fill(cast(false));
            }
        });
        written
    }))
}
