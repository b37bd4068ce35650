//! The gradients of softmax and the norms. Each turns the result's gradient into the input's, in place, a row at a time.

use num_traits::{Float as _, Zero};

use super::normalize::{centred, deviation, measured};
use super::total;
use crate::element::math::Math;
use crate::element::{Float, cast};
use crate::kernel::reduce::rescale::{Centre, Measured, is_trusted};
use crate::kernel::simd::{Isa, vectorized};

/// `results` are those of `softmax`, or with `LOG` of `log_softmax`, in rows of `len`.
pub(crate) fn softmax<T: Float, const LOG: bool>(gradient: &mut [T], results: &[T], len: usize) {
    vectorized!(isa => for (gradient, results) in gradient.chunks_mut(len).zip(results.chunks(len)) {
        softmax_row::<_, T, LOG>(isa, gradient, results);
    })
}

#[inline(always)]
fn softmax_row<I: Isa, T: Float, const LOG: bool>(isa: I, gradient: &mut [T], results: &[T]) {
    if !LOG {
        for (dy, &y) in gradient.iter_mut().zip(results) {
            *dy *= y;
        }
    }
    let sum: T::Work = cast(total(isa, gradient, |term| term));
    for (dy, &y) in gradient.iter_mut().zip(results) {
        let probability = match (LOG, I::FMA) {
            (false, _) => cast(y),
            (true, true) => T::Work::exp_nonpositive_of::<true>(cast(y)),
            (true, false) => T::Work::exp_nonpositive_of::<false>(cast(y)),
        };
        *dy = cast(cast::<T, T::Work>(*dy) - probability * sum);
    }
}

/// For `layer_norm` if `is_centred`, and else for `rms_norm`. `sums` has three rows: this adds the weight's gradient to the
/// first and the bias's to the second, and works in the third.
pub(crate) fn normalize<T: Float>([gradient, sums]: [&mut [T]; 2], x: &[T], weight: &[T], settings: (bool, f64)) {
    let len = weight.len();
    let (of_weight, sums) = sums.split_at_mut(len);
    let (of_bias, room) = sums.split_at_mut(len);
    vectorized!(isa => for (gradient, x) in gradient.chunks_mut(len).zip(x.chunks(len)) {
        normalize_row(isa, [gradient, of_weight, of_bias, room], x, weight, settings);
    })
}

#[inline(always)]
fn normalize_row<I: Isa, T: Float>(
    isa: I,
    [gradient, of_weight, of_bias, room]: [&mut [T]; 4],
    x: &[T],
    weight: &[T],
    (is_centred, eps): (bool, f64),
) {
    let per_element = 1.0 / x.len() as f64;
    let (centre, [pivot, shift, square]) = if is_centred {
        (Centre::Mean, centred(isa, x, eps))
    } else {
        (Centre::Zero, [T::Work::zero(), T::Work::zero(), cast(total(isa, x, |x| x * x) * per_element + eps)])
    };
    if !is_trusted(square)
        && let Some(lane) = measured(x, centre, eps)
    {
        return rescaled(gradient, (x, weight), (lane, centre, eps), &mut |at, sums| {
            of_weight[at] += sums[0];
            of_bias[at] += sums[1];
        });
    }
    let (scale, wide) = (square.sqrt().recip(), cast::<T, T::Work>);
    let normalized = |x: T| cast::<T::Work, T>((wide(x) - pivot - shift) * scale);

    for (((of_weight, of_bias), &dy), &x) in of_weight.iter_mut().zip(of_bias).zip(&*gradient).zip(x) {
        *of_weight += dy * normalized(x);
        *of_bias += dy;
    }
    for (((dy, product), &weight), &x) in gradient.iter_mut().zip(&mut *room).zip(weight).zip(x) {
        *dy *= weight;
        *product = *dy * normalized(x);
    }
    let mean: T::Work = cast(if is_centred { total(isa, gradient, |term| term) * per_element } else { 0.0 });
    let overlap: T::Work = cast(total(isa, room, |term| term) * per_element);
    // The scale of nearly equal elements may be too large for an `f16`.
    for (dy, &x) in gradient.iter_mut().zip(x) {
        *dy = cast((wide(*dy) - mean - wide(normalized(x)) * overlap) * scale);
    }
}

/// The gradient of a row whose squares left the range, and which is a run of elements for each weight. `put` gets each
/// weight's number, and the gradients of it and of its bias.
#[cold]
#[inline(never)]
pub(super) fn rescaled<T: Float>(
    gradient: &mut [T],
    (x, weight): (&[T], &[T]),
    (lane, centre, eps): (Measured, Centre, f64),
    put: &mut dyn FnMut(usize, [T; 2]),
) {
    let (deviation, run, wide) = (deviation(&lane, x.len(), eps), x.len() / weight.len(), cast::<T, f64>);
    let normalized = |at: usize| (wide(x[at]) / lane.unit - lane.pivot - lane.shift) / deviation;
    let mut weighted = [0.0; 2];
    for (number, &weight) in weight.iter().enumerate() {
        let own = (number * run..(number + 1) * run)
            .fold([0.0; 2], |sums, at| [sums[0] + wide(gradient[at]) * normalized(at), sums[1] + wide(gradient[at])]);
        put(number, own.map(cast));
        weighted = [0, 1].map(|at| weighted[at] + own[at] * wide(weight) / x.len() as f64);
    }
    let (overlap, mean) = (weighted[0], if centre == Centre::Mean { weighted[1] } else { 0.0 });
    for (at, dy) in gradient.iter_mut().enumerate() {
        *dy = cast((wide(*dy) * wide(weight[at / run]) - mean - normalized(at) * overlap) / deviation / lane.unit);
    }
}
