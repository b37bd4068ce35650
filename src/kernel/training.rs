//! The loops of the optimisers and of dropout, and a hash of floats.

use super::simd::{vectorized, vectorized_to_256};
use crate::element::{Float, cast};

/// The numbers of one parameter's step. No kernel fuses a product and a sum, so all processors give the same bits.
#[derive(Clone, Copy)]
pub(crate) struct Descent<T> {
    pub(crate) rate: T,
    /// The share of the parameter that joins its gradient.
    pub(crate) decay: T,
    /// The share of the parameter that stays.
    pub(crate) kept: T,
    pub(crate) looks_ahead: bool,
    /// What each moment keeps, and one minus that.
    pub(crate) betas: [(T, T); 2],
    /// Corrects the root of the second moment for its start at zero. `rate` does so for the first.
    pub(crate) correction: T,
    pub(crate) eps: T,
}

impl<T: Float> Descent<T> {
    /// The moments that are not empty choose the method: none for plain descent, one for momentum, and two for Adam.
    pub(crate) fn step(self, values: &mut [T], gradient: &[T], [first, second]: [&mut [T]; 2]) {
        match (first.is_empty(), second.is_empty()) {
            (true, _) => self.plain(values, gradient),
            (false, true) => self.with_momentum(values, gradient, first),
            (false, false) => self.adam(values, gradient, first, second),
        }
    }

    /// With no decay, an infinite parameter must not become NaN.
    #[inline(always)]
    fn decayed(self, gradient: T, value: T) -> T {
        if self.decay == T::zero() { gradient } else { gradient + self.decay * value }
    }

    fn plain(self, values: &mut [T], gradient: &[T]) {
        vectorized!(_ => for (value, &gradient) in values.iter_mut().zip(gradient) {
            *value -= self.rate * self.decayed(gradient, *value);
        })
    }

    fn with_momentum(self, values: &mut [T], gradient: &[T], velocity: &mut [T]) {
        let momentum = self.betas[0].0;
        vectorized!(_ => for ((value, &gradient), velocity) in values.iter_mut().zip(gradient).zip(velocity) {
            let gradient = self.decayed(gradient, *value);
            *velocity = flushed(momentum * *velocity + gradient);
            *value -= self.rate * if self.looks_ahead { gradient + momentum * *velocity } else { *velocity };
        })
    }

    fn adam(self, values: &mut [T], gradient: &[T], means: &mut [T], squares: &mut [T]) {
        let [(_, new_mean), (old_square, new_square)] = self.betas;
        vectorized!(_ => for (((value, &gradient), mean), square) in values.iter_mut().zip(gradient).zip(means).zip(squares) {
            let gradient = self.decayed(gradient, *value);
            let next_mean = flushed(*mean + new_mean * (gradient - *mean));
            let next_square = old_square * *square + new_square * gradient * gradient;
            let root = num_traits::Float::sqrt(next_square);
            *value = self.kept * *value - self.rate * next_mean / (root * self.correction + self.eps);
            (*mean, *square) = (next_mean, next_square);
        })
    }
}

/// The moment of a dead unit would decay to a subnormal number and stay there, and many processors are slow on those.
#[inline(always)]
fn flushed<T: Float>(moment: T) -> T {
    if moment.abs() < T::min_positive_value() { T::zero() } else { moment }
}

/// Draw `number` of the SplitMix64 generator that starts at `state`.
pub(crate) fn draw(state: u64, number: u64) -> u64 {
    let mut bits = state.wrapping_add(number.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// Scales each element whose position's hash is at least `threshold`. The others are multiplied by zero, as in PyTorch, so
/// that a NaN still shows.
pub(crate) fn dropout<T: Float>(run: &mut [T], key: u64, threshold: u32, scale: T) {
    vectorized_to_256!(_ => {
        let mut counter = key as u32;
        for element in run {
            counter = counter.wrapping_add(0x9E37_79B9);
            let hash = (counter ^ counter >> 16).wrapping_mul(0x85EB_CA6B) ^ (key >> 32) as u32;
            let hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
            *element *= if hash ^ hash >> 16 >= threshold { scale } else { T::zero() };
        }
    })
}

/// A hash of the elements' bits. Each of its steps can be undone, so a change to any one `f32` always changes it.
pub(crate) fn checksum<T: Float>(start: u64, block: &[T]) -> u64 {
    const LANES: usize = 32;
    let (rows, rest) = block.as_chunks::<LANES>();
    let mut lanes = vectorized_to_256!(_ => {
        let mut lanes = [0; LANES];
        for row in rows {
            for lane in 0..LANES {
                lanes[lane] = absorbed(lanes[lane], row[lane]);
            }
        }
        lanes
    });
    lanes.iter_mut().zip(rest).for_each(|(lane, &element)| *lane = absorbed(*lane, element));
    let mixed = |hash: u64, lane: u32| (hash ^ u64::from(lane)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    lanes.into_iter().fold(start, mixed)
}

#[inline(always)]
fn absorbed<T: Float>(lane: u32, element: T) -> u32 {
    // The shift carries a changed sign down, where another cannot cancel it.
    let step = |lane: u32, word: u32| (lane ^ lane >> 15).wrapping_add(word);
    if const { size_of::<T>() <= 4 } {
        return step(lane, cast::<T, f32>(element).to_bits());
    }
    let bits = cast::<T, f64>(element).to_bits();
    step(step(lane, bits as u32), (bits >> 32) as u32)
}
