//! Reductions that sum squares. They overflow or vanish only if their result does.

use num_traits::{Float as _, One, Zero};

use super::fold::{fold_columns, fold_run};
use super::rescale::{self, Centre, Measured, Squares, all_trusted, is_trusted};
use super::{PerColumn, Positions, Reducer};
use crate::element::math::Math;
use crate::element::{Arithmetic, Float, cast};
use crate::kernel::simd::{Isa, halves::widened};
use crate::storage::{Blank, Plane, Written};

#[inline(always)]
fn square<W: Float>(x: W) -> W {
    x * x
}

pub(crate) struct Norm;

impl Norm {
    fn partial<W: Float>(lane: Measured) -> Squares<W> {
        [cast(lane.squares), cast(lane.unit)]
    }

    #[inline(always)]
    fn sum_columns<T: Float>(isa: impl Isa, plane: Plane<'_, T>, sums: &mut [T::Work]) {
        fold_columns(
            plane,
            sums,
            #[inline(always)]
            |x, _| square(widened(isa, x)),
            T::Work::plus,
        );
    }
}

impl<T: Float> Reducer<T> for Norm {
    type Partial = Squares<T::Work>;
    type Out = T;
    const EXACT: bool = false;

    #[inline]
    fn of_nothing() -> Option<T> {
        Some(T::zero())
    }

    #[inline(always)]
    fn of_run<I: Isa>(isa: I, run: &[T], ahead: Option<isize>, _: Positions) -> Self::Partial {
        let sum = fold_run(
            (run, ahead),
            T::Work::zero(),
            #[inline(always)]
            |x| square(widened(isa, x)),
            T::Work::plus,
        );
        if !is_trusted(sum)
            && let Some(lane) = rescale::redo_run(run, sum, Centre::Zero)
        {
            return Self::partial(lane);
        }
        [sum, T::Work::one()]
    }

    #[inline(always)]
    fn of_columns<I: Isa>(isa: I, plane: Plane<'_, T>, _: Positions, out: &mut [Self::Partial]) {
        let mut room = PerColumn::new();
        let sums = room.filled(out.len(), T::Work::zero());
        Self::sum_columns(isa, plane, sums);
        for (out, &sum) in out.iter_mut().zip(&*sums) {
            *out = [sum, T::Work::one()];
        }
        if !all_trusted(sums) {
            rescale::redo_columns(plane, sums, Centre::Zero, &mut |col, lane| out[col] = Self::partial(lane));
        }
    }

    #[inline(always)]
    fn of_whole_columns<'a, I: Isa>(
        isa: I,
        plane: Plane<'_, T>,
        room: &mut [Self::Partial],
        out: Blank<'a, T>,
    ) -> Written<'a> {
        let sums = &mut room.as_flattened_mut()[..out.len()];
        Self::sum_columns(isa, plane, sums);
        let mut trusted = true;
        let (norms, written) = out.lend(
            #[inline(always)]
            |out| {
                out.map(
                    &*sums,
                    #[inline(always)]
                    |&sum| {
                        trusted &= is_trusted(sum);
                        cast(sum.sqrt())
                    },
                )
            },
        );
        if !trusted {
            let put = &mut |col: usize, lane| norms[col] = <Self as Reducer<T>>::finish(Self::partial(lane), 0);
            rescale::redo_columns(plane, sums, Centre::Zero, put);
        }
        written
    }

    #[inline(always)]
    fn merge(a: Self::Partial, b: Self::Partial) -> Self::Partial {
        rescale::add(a, b)
    }

    /// Looks ahead, so that the usual loop has no branch and vectorises.
    #[inline(always)]
    fn merge_all(into: &mut [Self::Partial], from: &[Self::Partial]) {
        let mut are_plain = true;
        for (&a, &b) in into.iter().zip(from) {
            are_plain &= rescale::can_add_plainly(a, b);
        }
        for (a, &b) in into.iter_mut().zip(from) {
            *a = if are_plain { [a[0] + b[0], b[1]] } else { rescale::add(*a, b) };
        }
    }

    #[inline(always)]
    fn finish([sum, unit]: Self::Partial, _: usize) -> T {
        cast(sum.sqrt() * unit)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Moments {
    count: f64,
    mean: f64,
    /// The sum of squared distances from the mean.
    spread: Squares<f64>,
}

/// Whether `f64` holds every sum of squares of a `T`, so that [`Moments`] need no unit.
const fn is_narrow<T>() -> bool {
    size_of::<T>() < size_of::<f64>()
}

impl Moments {
    #[inline(always)]
    fn new<W: Float>(count: usize, [pivot, shift, spread]: [W; 3]) -> Self {
        Self { count: count as f64, mean: cast::<W, f64>(pivot) + cast::<W, f64>(shift), spread: [cast(spread), 1.0] }
    }

    fn measured<T>(count: usize, Measured { unit, pivot, shift, squares }: Measured) -> Self {
        let spread = if is_narrow::<T>() { [squares * unit * unit, 1.0] } else { [squares, unit] };
        Self { count: count as f64, mean: (pivot + shift) * unit, spread }
    }

    /// Chan, Golub and LeVeque's pairwise update, in multiples of `unit`: the mean, and what the spread gains.
    #[inline(always)]
    fn update(a: Self, b: Self, unit: f64) -> (f64, f64) {
        let (gap, share) = (b.mean / unit - a.mean / unit, b.count / (a.count + b.count));
        (a.mean / unit + gap * share, gap * gap * a.count * share)
    }

    #[cold]
    #[inline(never)]
    fn merge_extremes(a: Self, b: Self) -> Self {
        let unit = rescale::unit_near(a.mean.abs().max(b.mean.abs()).max(f64::MIN_POSITIVE));
        let (mean, gain) = Self::update(a, b, unit);
        let spread = rescale::add(rescale::add(a.spread, b.spread), [gain, unit]);
        Self { count: a.count + b.count, mean: mean * unit, spread }
    }
}

/// It divides by the count less `CORRECTION`, which is 0 or 1.
pub(crate) struct Spread<const ROOT: bool, const CORRECTION: u8 = 0>;
pub(crate) type Var = Spread<false>;
pub(crate) type Std = Spread<true>;

/// Each block is read twice while it is in cache. Distances are taken from its first element, so that a large mean costs
/// no precision.
impl<T: Float, const ROOT: bool, const CORRECTION: u8> Reducer<T> for Spread<ROOT, CORRECTION> {
    type Partial = Moments;
    type Out = T;
    const EXACT: bool = false;
    const COST: usize = 2;

    fn of_nothing() -> Option<T> {
        Some(T::nan())
    }

    #[inline(always)]
    fn of_run<I: Isa>(isa: I, run: &[T], ahead: Option<isize>, _: Positions) -> Moments {
        let (pivot, zero) = (cast::<T, T::Work>(run[0]), T::Work::zero());
        let shift =
            fold_run((run, ahead), zero, |x| widened::<_, T, T::Work>(isa, x) - pivot, T::Work::plus) / cast(run.len());
        let spread =
            fold_run((run, None), zero, |x| square(widened::<_, T, T::Work>(isa, x) - pivot - shift), T::Work::plus);
        if !is_trusted(spread)
            && let Some(lane) = rescale::redo_run(run, spread, Centre::Mean)
        {
            return Moments::measured::<T>(run.len(), lane);
        }
        Moments::new(run.len(), [pivot, shift, spread])
    }

    #[inline(always)]
    fn of_columns<I: Isa>(isa: I, plane: Plane<'_, T>, _: Positions, out: &mut [Moments]) {
        let mut shifts = PerColumn::new();
        let mut spreads = PerColumn::new();
        let (shifts, spreads) = (shifts.filled(out.len(), T::Work::zero()), spreads.filled(out.len(), T::Work::zero()));
        let (pivots, count) = (&plane.row(0)[..out.len()], plane.rows());
        let distance = |x: T, col: usize| widened::<_, T, T::Work>(isa, x) - widened(isa, pivots[col]);
        fold_columns(plane, shifts, distance, T::Work::plus);
        shifts.iter_mut().for_each(|shift| *shift /= cast(count));
        fold_columns(plane, spreads, |x, col| square(distance(x, col) - shifts[col]), T::Work::plus);
        for (col, out) in out.iter_mut().enumerate() {
            *out = Moments::new(count, [cast(pivots[col]), shifts[col], spreads[col]]);
        }
        if !all_trusted(spreads) {
            let put = &mut |col: usize, lane| out[col] = Moments::measured::<T>(count, lane);
            rescale::redo_columns(plane, spreads, Centre::Mean, put);
        }
    }

    #[inline(always)]
    fn merge(a: Moments, b: Moments) -> Moments {
        let (mean, gain) = Moments::update(a, b, 1.0);
        let sum = a.spread[0] + b.spread[0] + gain;
        let is_right = || is_trusted(sum) || sum == 0.0 && a.mean == b.mean;
        if is_narrow::<T>() || a.spread[1] == 1.0 && b.spread[1] == 1.0 && is_right() {
            Moments { count: a.count + b.count, mean, spread: [sum, 1.0] }
        } else {
            Moments::merge_extremes(a, b)
        }
    }

    #[inline(always)]
    fn finish(Moments { count, spread: [sum, unit], .. }: Moments, _: usize) -> T {
        let (unit, count) = (if is_narrow::<T>() { 1.0 } else { unit }, count - f64::from(CORRECTION));
        cast(if ROOT { f64::sqrt_of::<false>(sum / count) * unit } else { sum / count * unit * unit })
    }
}
