//! Elements that follow from their position.

use super::{Job, copy, job, parallel};
use crate::element::{Element, Float, Real, cast};
use crate::error::{Result, error};

fn by_position<T: Element>(op: &'static str, len: usize, element: impl Fn(usize) -> T + Sync) -> impl Job<T> {
    job(op, [len], move |out| {
        parallel::chunks(out, 1, len.saturating_mul(32), &|first, out| {
            out.iter_mut().zip(first..).for_each(|(out, at)| _ = out.write(element(at)));
        });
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
    let len = if T::IS_INTEGER {
        let span = (wide(stop) - wide(start)) * wide(step).signum();
        usize::try_from(span.max(0).unsigned_abs().div_ceil(wide(step).unsigned_abs())).unwrap_or(usize::MAX)
    } else {
        num_traits::Float::ceil((to - from) / by) as usize
    };
    Ok(by_position("arange_step", len, move |at| {
        if T::IS_INTEGER { T::plus(start, T::times(cast(at), step)) } else { cast(from + at as f64 * by) }
    }))
}

pub(crate) fn linspace<T: Float>(len: usize, first: T, last: T) -> impl Job<T> {
    let (from, to, steps) = (cast::<T, f64>(first), cast::<T, f64>(last), len.saturating_sub(1));
    let step = (to - from) / steps as f64;
    by_position("linspace", len, move |at| match at {
        0 => first,
        _ if at == steps => last,
        _ => cast(from + at as f64 * step),
    })
}

#[inline(always)]
pub(crate) fn eye<T: Element>(rows: usize, cols: usize) -> impl Job<T> {
    job("eye", [rows, cols], move |out| {
        copy::fill(out, &cast(false));
        (0..rows.min(cols)).for_each(|at| _ = out[at * cols + at].write(cast(true)));
    })
}
