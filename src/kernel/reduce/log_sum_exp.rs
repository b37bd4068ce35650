//! `ln(sum(exp(x)))`. Each block is read twice while it is in cache, and memory only once.

use num_traits::{Float as _, Zero};

use super::fold::{fold_columns, fold_run};
use super::{PerColumn, Positions, Reducer};
use crate::element::math::Math;
use crate::element::{Arithmetic, Float, Order, cast};
use crate::kernel::simd::Isa;
use crate::storage::Plane;

#[inline(always)]
fn exp_below<I: Isa, W: Float + Math>(x: W, peak: W) -> W {
    if I::FMA { W::exp_nonpositive_of::<true>(x - peak) } else { W::exp_nonpositive_of::<false>(x - peak) }
}

pub(crate) struct LogSumExp;

/// A partial result is the largest element and the sum of `exp(x - largest)`. Where the first is not finite, it is the
/// result, and the second is ignored.
impl<T: Float> Reducer<T> for LogSumExp {
    type Partial = (T::Work, T::Work);
    type Out = T;
    const EXACT: bool = false;
    const SIMPLE: bool = false;
    const COST: usize = 6;

    fn of_nothing() -> Option<T> {
        Some(T::neg_infinity())
    }

    #[inline(always)]
    fn of_run<I: Isa>(_: I, run: &[T], ahead: Option<isize>, _: Positions) -> Self::Partial {
        let peak = fold_run((run, ahead), cast(run[0]), cast::<T, T::Work>, T::Work::larger);
        (
            peak,
            fold_run(
                (run, None),
                T::Work::zero(),
                #[inline(always)]
                |x| exp_below::<I, _>(cast(x), peak),
                T::Work::plus,
            ),
        )
    }

    #[inline(always)]
    fn of_columns<I: Isa>(_: I, plane: Plane<'_, T>, _: Positions, out: &mut [Self::Partial]) {
        let mut peaks = PerColumn::new();
        let mut sums = PerColumn::new();
        let (peaks, sums) = (peaks.filled(out.len(), T::Work::zero()), sums.filled(out.len(), T::Work::zero()));
        fold_columns(plane, peaks, |x, _| cast(x), T::Work::larger);
        fold_columns(
            plane,
            sums,
            #[inline(always)]
            |x, col| exp_below::<I, _>(cast(x), peaks[col]),
            T::Work::plus,
        );
        for ((out, &peak), &sum) in out.iter_mut().zip(&*peaks).zip(&*sums) {
            *out = (peak, sum);
        }
    }

    #[inline(always)]
    fn merge(a: Self::Partial, b: Self::Partial) -> Self::Partial {
        let peak = T::Work::larger(a.0, b.0);
        let rescaled = |(own_peak, sum): Self::Partial| {
            if own_peak.is_finite() {
                sum * T::Work::exp_nonpositive_of::<false>(own_peak - peak)
            } else {
                T::Work::zero()
            }
        };
        (peak, rescaled(a) + rescaled(b))
    }

    #[inline(always)]
    fn finish((peak, sum): Self::Partial, _: usize) -> T {
        cast(if peak.is_finite() { peak + T::Work::ln_of::<false>(sum) } else { peak })
    }
}
