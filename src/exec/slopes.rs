//! Shares the gradients of softmax and the norms among threads.

use alloc::vec::Vec;

use super::copy::with_slice;
use super::split;
use crate::element::Float;
use crate::kernel::lanes::slopes as kernel;
use crate::storage::{NoMemory, Strided};

/// Shorter rows spend their time outside vector loops.
pub(crate) const SHORTEST_ROW: usize = 8;
/// The rows whose parts of a weight's gradient are summed together, whatever the number of threads.
pub(crate) const ROWS_AT_ONCE: usize = 64;

/// See [`kernel::softmax`].
pub(crate) fn softmax<T: Float, const LOG: bool>(gradient: &mut [T], results: &[T], len: usize) {
    let work = size_of_val(results).saturating_mul(8);
    split::slices(gradient, len, work, &|first, rows| kernel::softmax::<T, LOG>(rows, &results[first * len..], len));
}

/// See [`kernel::normalize`]. `x` is not empty, and `sums` has three rows of zeros for each [`ROWS_AT_ONCE`] of it.
pub(crate) fn normalize<T: Float>(
    [gradient, sums]: [&mut [T]; 2],
    x: &Strided<'_, T>,
    weight: &Strided<'_, T>,
    settings: (bool, f64),
) -> Result<(), NoMemory> {
    let (width, work) = (weight.dims()[0], size_of_val(gradient).saturating_mul(16));
    let block = width.saturating_mul(ROWS_AT_ONCE);
    let mut blocks: Vec<_> = gradient.chunks_mut(block).zip(sums.chunks_mut(3 * width)).collect();
    with_slice(x, |x| {
        with_slice(weight, |weight| {
            split::slices(&mut blocks, 1, work, &|first, blocks| {
                for (number, (gradient, sums)) in (first..).zip(blocks) {
                    kernel::normalize([gradient, sums], &x[number * block..], weight, settings);
                }
            });
            Ok(())
        })
    })
}
