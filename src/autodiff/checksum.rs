//! Tells whether a tensor is still the one that a gradient was computed at.
//!
//! Its address alone would not do: a freed buffer is soon another tensor's, and a step changes a tensor where it lies.

use std::sync::{Mutex, PoisonError};

use crate::element::{Float, cast};
use crate::exec::parallel;
use crate::kernel::simd::vectorized_to_256;

/// The sum of each element's bits times an odd number for its position, so a change to any one element changes it.
pub(super) fn checksum<T: Float>(elements: &[T]) -> u64 {
    let total = Mutex::new(0u64);
    parallel::ranges(elements.len(), 2 * size_of_val(elements), &|range| {
        let part = of_run(range.start, &elements[range]);
        let mut total = total.lock().unwrap_or_else(PoisonError::into_inner);
        *total = total.wrapping_add(part);
    });
    total.into_inner().unwrap_or_else(PoisonError::into_inner)
}

fn of_run<T: Float>(first: usize, elements: &[T]) -> u64 {
    const EVEN_STEP: u32 = 0x9E37_79BA;
    vectorized_to_256!(_ => {
        let (mut sum, mut key) = (0u64, (first as u32).wrapping_mul(EVEN_STEP) | 1);
        for &element in elements {
            let bits = if const { size_of::<T>() <= 4 } {
                cast::<T, f32>(element).to_bits().into()
            } else {
                // Folded, or two changes of sign would cancel.
                let bits = cast::<T, f64>(element).to_bits();
                bits ^ bits >> 32
            };
            sum = sum.wrapping_add(u64::wrapping_mul(bits, key.into()));
            key = key.wrapping_add(EVEN_STEP);
        }
        sum
    })
}
