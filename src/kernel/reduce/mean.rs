//! The mean, which fits its type even where the sum does not.

use num_traits::Zero;

use super::fold::{fold_columns, fold_run};
use super::{PerColumn, Positions, Reducer};
use crate::element::{Arithmetic, Inexact, Number, cast};
use crate::kernel::simd::{Isa, halves::widened, vectorized};
use crate::storage::{Blank, Plane, Written};

/// More than any count of elements, so no sum in this unit overflows.
const UNIT: f64 = (1u128 << 64) as f64;

pub(crate) struct Mean;

#[inline(always)]
pub(super) fn in_units<A: Number>(x: A) -> A {
    A::times_real(x, 1.0 / UNIT)
}

#[inline(always)]
fn divided<A: Number>(sum: A, count: usize) -> A {
    // As in NumPy, a sum starts from zero, so it is never a negative zero.
    A::quotient(A::plus(sum, A::zero()), cast(count))
}

#[inline(always)]
fn sum_columns<T: Number>(isa: impl Isa, plane: Plane<'_, T>, sums: &mut [T::Acc]) {
    fold_columns(
        plane,
        sums,
        #[inline(always)]
        |x, _| widened(isa, x),
        T::Acc::plus,
    );
}

#[cold]
#[inline(never)]
fn sum_run_in_units<T: Number>(run: &[T]) -> T::Acc {
    vectorized!(_ => fold_run((run, None), T::Acc::zero(), #[inline(always)] |x| in_units(cast(x)), T::Acc::plus))
}

#[cold]
#[inline(never)]
fn sum_columns_in_units<T: Number>(plane: Plane<'_, T>, sums: &mut [T::Acc]) {
    vectorized!(_ => fold_columns(plane, sums, #[inline(always)] |x, _| in_units(cast(x)), T::Acc::plus))
}

/// A partial result is the sum, and the same in multiples of [`UNIT`], which counts only if the first is not finite.
impl<T: Inexact> Reducer<T> for Mean {
    type Partial = [T::Acc; 2];
    type Out = T;
    const EXACT: bool = false;

    #[inline]
    fn of_nothing() -> Option<T> {
        Some(T::quotient(T::zero(), T::zero()))
    }

    #[inline(always)]
    fn of_run<I: Isa>(isa: I, run: &[T], ahead: Option<isize>, _: Positions) -> Self::Partial {
        let sum = fold_run(
            (run, ahead),
            T::Acc::zero(),
            #[inline(always)]
            |x| widened(isa, x),
            T::Acc::plus,
        );
        [sum, if T::Acc::left_the_range(sum) { sum_run_in_units(run) } else { in_units(sum) }]
    }

    #[inline(always)]
    fn of_columns<I: Isa>(isa: I, plane: Plane<'_, T>, _: Positions, out: &mut [Self::Partial]) {
        let mut room = PerColumn::new();
        let sums = room.filled(out.len(), T::Acc::zero());
        sum_columns(isa, plane, sums);
        let mut overflowed = false;
        for (out, &sum) in out.iter_mut().zip(&*sums) {
            overflowed |= T::Acc::left_the_range(sum);
            *out = [sum, in_units(sum)];
        }
        if overflowed {
            sum_columns_in_units(plane, sums);
            out.iter_mut().zip(&*sums).for_each(|(out, &sum)| out[1] = sum);
        }
    }

    #[inline(always)]
    fn of_whole_columns<'a, I: Isa>(
        isa: I,
        plane: Plane<'_, T>,
        room: &mut [Self::Partial],
        out: Blank<'a, T>,
    ) -> Written<'a> {
        let ((sums, in_units), count) = (room.as_flattened_mut().split_at_mut(out.len()), plane.rows());
        sum_columns(isa, plane, sums);
        let mut overflowed = false;
        let (means, written) = out.lend(
            #[inline(always)]
            |out| {
                out.map(
                    &*sums,
                    #[inline(always)]
                    |&sum| {
                        overflowed |= T::Acc::left_the_range(sum);
                        cast(divided(sum, count))
                    },
                )
            },
        );
        if overflowed {
            sum_columns_in_units(plane, in_units);
            for (col, mean) in means.iter_mut().enumerate() {
                *mean = <Self as Reducer<T>>::finish([sums[col], in_units[col]], count);
            }
        }
        written
    }

    #[inline(always)]
    fn merge(a: Self::Partial, b: Self::Partial) -> Self::Partial {
        [T::Acc::plus(a[0], b[0]), T::Acc::plus(a[1], b[1])]
    }

    #[inline(always)]
    fn finish([sum, in_units]: Self::Partial, count: usize) -> T {
        let overflowed = T::Acc::left_the_range(sum);
        let mean = divided(if overflowed { in_units } else { sum }, count);
        cast(if overflowed { T::Acc::times_real(mean, UNIT) } else { mean })
    }
}
