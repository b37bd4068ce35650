//! One pass that updates every parameter and its moments.

use std::vec::Vec;

use super::settings::{Method, Settings};
use crate::element::Float;
use crate::exec::split;
use crate::kernel::simd::vectorized;

/// Parameters are cut into pieces of this many elements, so that threads share small and large ones alike.
const PIECE: usize = 8 << 10;

/// A parameter, or a piece of one.
pub(super) struct Update<'a, T> {
    pub(super) values: &'a mut [T],
    pub(super) gradient: &'a [T],
    /// Those that the method does not keep are empty.
    pub(super) moments: [&'a mut [T]; 2],
    /// The parameter's updates so far, with this one.
    pub(super) steps: u64,
}

pub(super) fn apply<T: Float>(settings: &Settings, updates: Vec<Update<'_, T>>) {
    let bytes: usize = updates.iter().map(|update| size_of_val(update.gradient)).sum();
    let mut pieces = Vec::new();
    for Update { values, gradient, moments, steps } in updates {
        let (rule, mut moments) = (Rule::new(settings, steps), moments.map(|moment| moment.chunks_mut(PIECE)));
        pieces.extend(values.chunks_mut(PIECE).zip(gradient.chunks(PIECE)).map(|(values, gradient)| {
            let moments = moments.each_mut().map(|moment| moment.next().unwrap_or_default());
            (rule, Update { values, gradient, moments, steps })
        }));
    }
    let work = bytes.saturating_mul(3 + 3 * settings.moments().len());
    split::slices(&mut pieces, 1, work, &|_, pieces| {
        for (rule, Update { values, gradient, moments: [first, second], .. }) in pieces {
            match (first.is_empty(), second.is_empty()) {
                (true, _) => rule.descend(values, gradient),
                (false, true) => rule.descend_with_momentum(values, gradient, first),
                (false, false) => rule.adam(values, gradient, first, second),
            }
        }
    });
}

/// The numbers of one parameter's step. No kernel fuses a product and a sum, so all processors give the same bits.
#[derive(Clone, Copy)]
struct Rule<T> {
    rate: T,
    /// The share of the parameter that joins its gradient.
    decay: T,
    /// The share of the parameter that stays.
    kept: T,
    looks_ahead: bool,
    /// What each moment keeps, and one minus that.
    betas: [(T, T); 2],
    /// Corrects the root of the second moment for its start at zero. `rate` does so for the first.
    correction: T,
    eps: T,
}

impl<T: Float> Rule<T> {
    fn new(settings: &Settings, steps: u64) -> Self {
        let &Settings { method, learning_rate, weight_decay, momentum, beta2, eps } = settings;
        let filled = |beta| if settings.is_adam() { 1.0 - libm::pow(beta, steps as f64) } else { 1.0 };
        let (decay, shrinkage) = if method == Method::AdamW { (0.0, weight_decay) } else { (weight_decay, 0.0) };
        Self {
            rate: T::lit(learning_rate / filled(momentum)),
            decay: T::lit(decay),
            kept: T::lit(1.0 - learning_rate * shrinkage),
            looks_ahead: method == Method::Nesterov,
            betas: [momentum, beta2].map(|beta| (T::lit(beta), T::lit(1.0 - beta))),
            correction: T::lit(1.0 / filled(beta2).sqrt()),
            eps: T::lit(eps),
        }
    }

    /// With no decay, an infinite parameter must not become NaN.
    #[inline(always)]
    fn decayed(self, gradient: T, value: T) -> T {
        if self.decay == T::zero() { gradient } else { gradient + self.decay * value }
    }

    fn descend(self, values: &mut [T], gradient: &[T]) {
        vectorized!(_ => for (value, &gradient) in values.iter_mut().zip(gradient) {
            *value -= self.rate * self.decayed(gradient, *value);
        })
    }

    fn descend_with_momentum(self, values: &mut [T], gradient: &[T], velocity: &mut [T]) {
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
