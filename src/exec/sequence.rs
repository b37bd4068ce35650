//! Elements that follow from their position.

use super::job::{Job, job};
use super::{make, split};
use crate::element::{Element, Float, Real, cast};
use crate::error::{Result, error};

pub(super) fn by_position<T: Element>(
    op: &'static str,
    len: usize,
    element: impl Fn(usize) -> T + Sync,
) -> impl Job<T> {
    job(op, [len], move |out| {
        split::chunks(out, 1, len.saturating_mul(32), &|first, out| out.each(|at| element(first + at)))
    })
}

pub(crate) fn arange<T: Real>(len: usize) -> impl Job<T> {
    by_position("arange", len, cast)
}

/// Integers count exactly, and floats in `f64`.
pub(crate) fn arange_step<T: Real>(start: T, stop: T, step: T) -> Result<impl Job<T>> {
    let wide = |x: T| if x < T::zero() { i128::from(cast::<T, i64>(x)) } else { i128::from(cast::<T, u64>(x)) };
    let [from, to, by] = [start, stop, step].map(cast::<T, f64>);
    if by == 0.0 || ![from, to, by].iter().all(|x| x.is_finite()) {
        return Err(error!(
            Argument,
            "arange_step", "cannot go from {start} to {stop} by {step}: each must be finite, and the step not zero"
        ));
    }
    // Counting in twos keeps a span that overflows, and every distance within it, in range.
    let unit = if (to - from).is_finite() { 1.0 } else { 2.0 };
    let [from, to, by] = [from / unit, to / unit, by / unit];
    let element = move |at: usize| {
        if T::IS_INTEGER { T::plus(start, T::times(cast(at), step)) } else { cast((from + at as f64 * by) * unit) }
    };
    let len = if T::IS_INTEGER {
        let span = (wide(stop) - wide(start)) * wide(step).signum();
        usize::try_from(span.max(0).unsigned_abs().div_ceil(wide(step).unsigned_abs())).unwrap_or(usize::MAX)
    } else {
        // The quotient may underflow, and the last elements may round to the end.
        let most = (num_traits::Float::ceil((to - from) / by) as usize).max(1);
        count_while(most, |at| if step > T::zero() { element(at) < stop } else { element(at) > stop })
    };
    Ok(by_position("arange_step", len, element))
}

/// How many of the positions below `most` pass a test, which fails for every position after one that fails it.
fn count_while(most: usize, passes: impl Fn(usize) -> bool) -> usize {
    let (mut passing, mut failing) = (if passes(most - 1) { most } else { 0 }, most);
    while passing < failing {
        let middle = passing.midpoint(failing);
        (passing, failing) = if passes(middle) { (middle + 1, failing) } else { (passing, middle) };
    }
    passing
}

pub(crate) fn linspace<T: Float>(len: usize, first: T, last: T) -> impl Job<T> {
    let (from, to, steps) = (cast::<T, f64>(first), cast::<T, f64>(last), len.saturating_sub(1));
    let step = (to - from) / steps as f64;
    let is_usual = step.is_normal() || !(from.is_finite() && to.is_finite());
    by_position("linspace", len, move |at| match at {
        0 => first,
        _ if at == steps => last,
        _ if is_usual => cast(from + at as f64 * step),
        // Measures from the nearer end, since the span overflows or the step underflows.
        _ if at <= steps / 2 => cast(towards(from, to, at as f64 / steps as f64)),
        _ => cast(towards(to, from, (steps - at) as f64 / steps as f64)),
    })
}

/// The point at `share` of the way, which is at most a half.
#[inline]
fn towards(from: f64, to: f64, share: f64) -> f64 {
    from + if (to - from).is_finite() { (to - from) * share } else { to * share - from * share }
}

#[inline(always)]
pub(crate) fn eye<T: Element>(rows: usize, cols: usize) -> impl Job<T> {
    make::marked("eye", [rows, cols], cast(false), move |elements| {
        (0..rows.min(cols)).for_each(|at| elements[at * cols + at] = cast(true));
    })
}
