//! Looks each element up among others.

use super::copy::with_slice;
use super::job::{Job, try_job};
use super::{sort, split};
use crate::element::{Integer, Ordered};
use crate::error::{Result, error};
use crate::kernel::sort::keys::with_key;
use crate::kernel::sort::members::{self, Span};
use crate::kernel::sort::search as kernel;
pub(crate) use crate::kernel::sort::search::Side;
use crate::layout::per_axis;
use crate::storage::{Blank, Outcome, Strided, Written, try_write_into, with_buffer};

/// The work of one step of one search.
const STEP_WORK: usize = 48;

/// Shares the values among threads. Each is looked up among `len` elements.
fn each_run<'a, T: Sync, U: Send>(
    out: Blank<'a, U>,
    values: &[T],
    len: usize,
    write: &(dyn for<'b> Fn(Blank<'b, U>, &[T]) -> Written<'b> + Sync),
) -> Written<'a> {
    // No inline tensor reaches the thread pool.
    const RUN: usize = crate::storage::INLINE_BYTES / 8;
    let steps = if size_of::<U>() * values.len() > 8 * RUN { (len | 1).ilog2() as usize + 1 } else { 0 };
    split::chunks(out, RUN, values.len().saturating_mul(steps * STEP_WORK), &|first, out| {
        let values = &values[first * RUN..][..out.len()];
        write(out, values)
    })
}

pub(crate) fn searchsorted<T: Ordered>(
    op: &'static str,
    mut sorted: Strided<'_, T>,
    values: Strided<'_, T>,
    side: Side,
) -> Result<impl Job<usize>> {
    let &[len] = sorted.dims() else {
        return Err(error!(Shape, op, "cannot search in shape {:?}, which is not a vector", sorted.dims()));
    };
    sorted.relayout().insert_axis(0);
    Ok(try_job(op, per_axis(values.dims()), move |out| {
        with_slice(&values, |values| {
            Ok(each_run(
                out,
                values,
                len,
                &|out, values| with_key!(T, K => kernel::searchsorted::<T, K>(out, values, sorted.plane(0), side)),
            ))
        })
    }))
}

pub(crate) fn isin<T: Ordered>(values: Strided<'_, T>, members: Strided<'_, T>) -> impl Job<bool> {
    try_job("isin", per_axis(values.dims()), move |out| {
        with_slice(&members.without_repeats(), |members| {
            with_slice(&values, |values| with_key!(T, K => look_up::<T, K>(out, values, members)))
        })
    })
}

fn look_up<'a, T: Ordered, K: Integer>(out: Blank<'a, bool>, values: &[T], members: &[T]) -> Outcome<'a> {
    if let Some(span) = Span::<K>::of(members, values.len()) {
        return with_buffer(span.words, |room| {
            let table = span.table(room, members);
            Ok(each_run(out, values, 1, &|out, values| span.isin(out, values, table)))
        });
    }
    let among =
        |members: &[T]| Ok(each_run(out, values, members.len(), &|out, values| members::isin(out, values, members)));
    if !members::are_many::<T>(members.len()) {
        return among(members);
    }
    with_buffer(members.len(), |room| among(try_write_into(room, |out| sort::write_sorted(out, members))?))
}
