//! Reductions that read each block twice, while it is in cache, and memory only once.

use num_traits::{Float as _, Zero};

use super::fold::{fold_columns, fold_run};
use super::{Positions, Reducer};
use crate::element::math::Math;
use crate::element::{Arithmetic, Float, Order, cast};
use crate::kernel::simd::Isa;
use crate::storage::{Plane, Scratch, TILE_BYTES};

/// Room for one number per column, of as many columns as a tile of partial results holds.
type PerColumn<W> = Scratch<W, { TILE_BYTES / 2 }>;

#[derive(Clone, Copy, Default)]
pub(crate) struct Moments {
    count: f64,
    mean: f64,
    /// The sum of squared distances from the mean.
    spread: f64,
}

pub(crate) struct Spread<const ROOT: bool>;
pub(crate) type Var = Spread<false>;
pub(crate) type Std = Spread<true>;

/// Distances are taken from the block's first element, so that a large mean costs no precision.
impl<T: Float, const ROOT: bool> Reducer<T> for Spread<ROOT> {
    type Partial = Moments;
    type Out = T;
    const EXACT: bool = false;
    const COST: usize = 2;

    fn of_nothing() -> Option<T> {
        Some(T::nan())
    }

    #[inline(always)]
    fn of_run<I: Isa>(_: I, run: &[T], ahead: Option<isize>, _: Positions) -> Moments {
        let (pivot, zero) = (cast::<T, T::Work>(run[0]), T::Work::zero());
        let shift = fold_run((run, ahead), zero, |x| cast::<T, T::Work>(x) - pivot, T::Work::plus) / cast(run.len());
        let spread = fold_run((run, None), zero, |x| square(cast::<T, T::Work>(x) - pivot - shift), T::Work::plus);
        Moments { count: run.len() as f64, mean: cast::<_, f64>(pivot) + cast::<_, f64>(shift), spread: cast(spread) }
    }

    #[inline(always)]
    fn of_columns<I: Isa>(_: I, plane: Plane<'_, T>, _: Positions, out: &mut [Moments]) {
        let (mut shifts, mut spreads) = (PerColumn::new(), PerColumn::new());
        let (shifts, spreads) = (shifts.filled(out.len(), T::Work::zero()), spreads.filled(out.len(), T::Work::zero()));
        let pivots = &plane.row(0)[..out.len()];
        let distance = |x: T, col: usize| cast::<T, T::Work>(x) - cast(pivots[col]);
        fold_columns(plane, shifts, distance, T::Work::plus);
        shifts.iter_mut().for_each(|shift| *shift /= cast(plane.rows()));
        fold_columns(plane, spreads, |x, col| square(distance(x, col) - shifts[col]), T::Work::plus);
        for (col, out) in out.iter_mut().enumerate() {
            let mean = cast::<_, f64>(pivots[col]) + cast::<_, f64>(shifts[col]);
            *out = Moments { count: plane.rows() as f64, mean, spread: cast(spreads[col]) };
        }
    }

    /// Chan, Golub and LeVeque's pairwise update.
    #[inline(always)]
    fn merge(a: Moments, b: Moments) -> Moments {
        let (count, gap) = (a.count + b.count, b.mean - a.mean);
        let share = b.count / count;
        Moments { count, mean: a.mean + gap * share, spread: a.spread + b.spread + gap * gap * a.count * share }
    }

    #[inline(always)]
    fn finish(moments: Moments, _: usize) -> T {
        let variance = moments.spread / moments.count;
        cast(if ROOT { f64::sqrt_of::<false>(variance) } else { variance })
    }
}

#[inline(always)]
fn square<W: Float>(x: W) -> W {
    x * x
}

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
        let (mut peaks, mut sums) = (PerColumn::new(), PerColumn::new());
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
