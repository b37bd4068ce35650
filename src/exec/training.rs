//! Shares an optimiser's step, dropout and checksums among threads.

use alloc::vec::Vec;
use std::sync::{Mutex, PoisonError};

use super::{parallel, split};
use crate::element::Float;
use crate::kernel::training as kernel;
pub(crate) use crate::kernel::training::{Descent, draw};

/// Threads share pieces of this many elements. Dropout's masks depend on it, since each piece has a key of its own.
const PIECE: usize = 8 << 10;

/// A parameter, or a piece of one.
pub(crate) struct Update<'a, T> {
    pub(crate) descent: Descent<T>,
    pub(crate) values: &'a mut [T],
    pub(crate) gradient: &'a [T],
    /// Those that the method does not keep are empty.
    pub(crate) moments: [&'a mut [T]; 2],
}

/// One pass over all of a model's parameters, so that threads share the small ones too.
pub(crate) fn step<T: Float>(updates: Vec<Update<'_, T>>) {
    let (mut pieces, mut work) = (Vec::new(), 0usize);
    for Update { descent, values, gradient, moments } in updates {
        work = work
            .saturating_add((values.len() + moments[0].len() + moments[1].len()).saturating_mul(3 * size_of::<T>()));
        let mut moments = moments.map(|moment| moment.chunks_mut(PIECE));
        pieces.extend(values.chunks_mut(PIECE).zip(gradient.chunks(PIECE)).map(|(values, gradient)| Update {
            descent,
            values,
            gradient,
            moments: moments.each_mut().map(|moment| moment.next().unwrap_or_default()),
        }));
    }
    split::slices(&mut pieces, 1, work, &|_, pieces| {
        for Update { descent, values, gradient, moments: [first, second] } in pieces {
            descent.step(values, gradient, [first, second]);
        }
    });
}

/// Which elements are dropped depends only on the key and their positions.
pub(crate) fn dropout<T: Float>(elements: &mut [T], key: u64, probability: f64) {
    let threshold = (probability * (1u64 << 32) as f64) as u32;
    let scale = T::lit(if probability < 1.0 { 1.0 / (1.0 - probability) } else { 0.0 });
    split::slices(elements, PIECE, size_of_val(elements).saturating_mul(6), &|first, pieces| {
        for (number, piece) in (first as u64..).zip(pieces.chunks_mut(PIECE)) {
            kernel::dropout(piece, draw(key, number), threshold, scale);
        }
    });
}

/// Tells whether a tensor is still the one that a gradient was computed at. Its address alone would not do: a freed buffer
/// is soon another tensor's, and a step changes a tensor where it lies.
pub(crate) fn checksum<T: Float>(elements: &[T]) -> u64 {
    let total = Mutex::new(0u64);
    parallel::ranges(elements.len().div_ceil(PIECE), size_of_val(elements), &|numbers| {
        let pieces = elements[numbers.start * PIECE..].chunks(PIECE).zip(numbers);
        let part = pieces.fold(0, |sum, (piece, number)| kernel::checksum(number as u64, piece).wrapping_add(sum));
        let mut total = total.lock().unwrap_or_else(PoisonError::into_inner);
        *total = total.wrapping_add(part);
    });
    total.into_inner().unwrap_or_else(PoisonError::into_inner)
}
