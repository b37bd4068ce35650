//! The gradient of `group_norm`.

use num_traits::Float as _;

use super::normalize::{centred, measured};
use super::{slopes::rescaled, total};
use crate::element::{Float, cast};
use crate::kernel::reduce::rescale::{Centre, is_trusted};
use crate::kernel::simd::{Isa, vectorized};

/// Turns the gradient of one group's result into that of its input `x`, in place. `sums` gets each channel's gradients of
/// its weight and of its bias.
pub(crate) fn group_slopes<T: Float>([gradient, sums]: [&mut [T]; 2], x: &[T], weight: &[T], eps: f64) {
    vectorized!(isa => of_group(isa, gradient, sums.as_chunks_mut().0, (x, weight), eps))
}

#[inline(always)]
fn of_group<T: Float>(isa: impl Isa, gradient: &mut [T], sums: &mut [[T; 2]], (x, weight): (&[T], &[T]), eps: f64) {
    /// How many products are summed at a time.
    const BLOCK: usize = 512;

    let ([pivot, shift, square], run, wide) = (centred(isa, x, eps), x.len() / weight.len(), cast::<T, T::Work>);
    if !is_trusted(square)
        && let Some(lane) = measured(x, Centre::Mean, eps)
    {
        return rescaled(gradient, (x, weight), (lane, Centre::Mean, eps), &mut |channel, own| sums[channel] = own);
    }
    let scale = square.sqrt().recip();
    let normalized = |x: T| (wide(x) - pivot - shift) * scale;
    let (mut products, mut weighted) = ([pivot; BLOCK], [0.0; 2]);
    for (((dy, x), &weight), sums) in gradient.chunks(run).zip(x.chunks(run)).zip(weight).zip(sums) {
        let mut own = [0.0, total(isa, dy, |dy| dy)];
        for (dy, x) in dy.chunks(BLOCK).zip(x.chunks(BLOCK)) {
            for ((product, &dy), &x) in products.iter_mut().zip(dy).zip(x) {
                *product = wide(dy) * normalized(x);
            }
            own[0] += total(isa, &products[..dy.len()], |product| product);
        }
        *sums = own.map(cast);
        weighted = [0, 1].map(|at| weighted[at] + own[at] * cast::<T, f64>(weight));
    }
    let [overlap, mean]: [T::Work; 2] = weighted.map(|sum| cast(sum / x.len() as f64));
    for ((dy, x), &weight) in gradient.chunks_mut(run).zip(x.chunks(run)).zip(weight) {
        for (dy, &x) in dy.iter_mut().zip(x) {
            *dy = cast((wide(*dy) * wide(weight) - mean - normalized(x) * overlap) * scale);
        }
    }
}
