//! Linear systems of users' own numbers, on the caller's thread.

use super::copies::copy;
use super::fault::Fault;
use crate::element::CustomNumber;
use crate::error::Result;
use crate::kernel::linalg::plain;
use crate::storage::{Strided, with_buffer, write_into};

/// Writes the solution for each matrix of `a` and that of `b`, which has the same batch, or without one, the inverse.
pub(crate) fn solve<T: CustomNumber>(
    op: &'static str,
    a: &Strided<'_, T>,
    b: Option<&Strided<'_, T>>,
    out: &mut [T],
) -> Result<()> {
    if out.is_empty() {
        return Ok(());
    }
    let (batch, &[n, _]) = a.dims().split_last_chunk().expect("matrices");
    let width = b.map_or(n, |b| b.dims()[batch.len() + 1]);
    let outcome = with_buffer(n * n, |room| {
        let room = write_into(room, |room| room.fill(T::zero()));
        Ok(out.chunks_mut(n * width).enumerate().try_for_each(|(position, x)| {
            match b {
                Some(b) => copy::<T, T, true>(b.plane(position), x),
                None => x
                    .iter_mut()
                    .enumerate()
                    .for_each(|(at, x)| *x = if at % (n + 1) == 0 { T::one() } else { T::zero() }),
            }
            copy::<T, T, true>(a.plane(position), room);
            let fault = |size: f64| if size == 0.0 { Fault::Singular } else { Fault::MatrixNotFinite };
            plain::solve(room, n, x, width).map_err(|size| fault(size).in_batch(op, batch, position))
        }))
    });
    outcome.map_err(|lack| lack.in_op(op))?
}
