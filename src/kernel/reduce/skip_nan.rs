//! Reductions that leave out NaN.

use core::hint::select_unpredictable;

use num_traits::Zero;

use super::fold::{choose_in_run, fold_columns, fold_run};
use super::mean::in_units;
use super::{Mean, PerColumn, Positions, Reducer, Sum, count};
use crate::element::{Arithmetic, Inexact, Number, Ordered, cast};
use crate::kernel::simd::{Isa, vectorized};
use crate::storage::Plane;

/// Whether no part is NaN.
#[inline(always)]
#[allow(clippy::eq_op, reason = "only NaN differs from itself")]
fn is_number<T: Number>(x: T) -> bool {
    let x = cast::<T, T::Acc>(x);
    x == x
}

#[inline(always)]
fn term<T: Number>(x: T) -> T::Acc {
    select_unpredictable(is_number(x), cast(x), T::Acc::zero())
}

pub(crate) struct NanSum;

impl<T: Number> Reducer<T> for NanSum {
    type Partial = T::Acc;
    type Out = T;
    const EXACT: bool = T::IS_INTEGER;

    #[inline]
    fn of_nothing() -> Option<T> {
        Some(T::zero())
    }
    #[inline(always)]
    fn of_run<I: Isa>(_: I, run: &[T], ahead: Option<isize>, _: Positions) -> T::Acc {
        fold_run((run, ahead), T::Acc::zero(), term, T::Acc::plus)
    }
    #[inline(always)]
    fn of_columns<I: Isa>(_: I, plane: Plane<'_, T>, _: Positions, out: &mut [T::Acc]) {
        fold_columns(
            plane,
            out,
            #[inline(always)]
            |x, _| term(x),
            T::Acc::plus,
        );
    }
    #[inline(always)]
    fn merge(a: T::Acc, b: T::Acc) -> T::Acc {
        T::Acc::plus(a, b)
    }
    #[inline(always)]
    fn finish(sum: T::Acc, count: usize) -> T {
        <Sum as Reducer<T>>::finish(sum, count)
    }
}

#[cold]
#[inline(never)]
fn sum_run_in_units<T: Number>(run: &[T]) -> T::Acc {
    vectorized!(_ => fold_run((run, None), T::Acc::zero(), #[inline(always)] |x| in_units(term(x)), T::Acc::plus))
}

#[cold]
#[inline(never)]
fn sum_columns_in_units<T: Number>(plane: Plane<'_, T>, sums: &mut [T::Acc]) {
    vectorized!(_ => fold_columns(plane, sums, #[inline(always)] |x, _| in_units(term(x)), T::Acc::plus))
}

pub(crate) struct NanMean;

/// A partial result is that of [`Mean`], and the count of numbers. Each block is read twice while it is in cache.
impl<T: Inexact> Reducer<T> for NanMean {
    type Partial = ([T::Acc; 2], usize);
    type Out = T;
    const EXACT: bool = false;
    const COST: usize = 2;

    #[inline]
    fn of_nothing() -> Option<T> {
        <Mean as Reducer<T>>::of_nothing()
    }
    #[inline(always)]
    fn of_run<I: Isa>(isa: I, run: &[T], ahead: Option<isize>, at: Positions) -> Self::Partial {
        let sum = NanSum::of_run(isa, run, ahead, at);
        let in_units = if T::Acc::left_the_range(sum) { sum_run_in_units(run) } else { in_units(sum) };
        ([sum, in_units], count::in_run(run, None, is_number))
    }
    #[inline(always)]
    fn of_columns<I: Isa>(isa: I, plane: Plane<'_, T>, at: Positions, out: &mut [Self::Partial]) {
        let mut room = PerColumn::new();
        let sums = room.filled(out.len(), T::Acc::zero());
        NanSum::of_columns(isa, plane, at, sums);
        let mut overflowed = false;
        for (out, &sum) in out.iter_mut().zip(&*sums) {
            overflowed |= T::Acc::left_the_range(sum);
            *out = ([sum, in_units(sum)], 0);
        }
        if overflowed {
            sum_columns_in_units(plane, sums);
            out.iter_mut().zip(&*sums).for_each(|(out, &sum)| out.0[1] = sum);
        }
        count::in_columns(plane, out, is_number, |out, count| out.1 += count);
    }
    #[inline(always)]
    fn merge(a: Self::Partial, b: Self::Partial) -> Self::Partial {
        (<Mean as Reducer<T>>::merge(a.0, b.0), a.1 + b.1)
    }
    #[inline(always)]
    fn finish((sums, count): Self::Partial, _: usize) -> T {
        <Mean as Reducer<T>>::finish(sums, count)
    }
}

pub(crate) struct NanExtreme<const LARGEST: bool>;
pub(crate) type NanMax = NanExtreme<true>;
pub(crate) type NanMin = NanExtreme<false>;

impl<T: Ordered, const LARGEST: bool> Reducer<T> for NanExtreme<LARGEST> {
    type Partial = T;
    type Out = T;
    const EXACT: bool = true;

    #[inline]
    fn of_nothing() -> Option<T> {
        None
    }
    #[inline(always)]
    fn of_run<I: Isa>(_: I, run: &[T], ahead: Option<isize>, _: Positions) -> T {
        choose_in_run((run, ahead), core::convert::identity, <Self as Reducer<T>>::merge)
    }
    #[inline(always)]
    fn of_columns<I: Isa>(_: I, plane: Plane<'_, T>, _: Positions, out: &mut [T]) {
        fold_columns(
            plane,
            out,
            #[inline(always)]
            |x, _| x,
            <Self as Reducer<T>>::merge,
        );
    }
    #[inline(always)]
    fn merge(a: T, b: T) -> T {
        let is_beaten = if LARGEST { T::precedes(a, b) } else { T::precedes(b, a) };
        select_unpredictable(is_beaten | T::unordered(a), b, a)
    }
    #[inline(always)]
    fn finish(best: T, _: usize) -> T {
        best
    }
}
