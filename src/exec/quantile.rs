//! Medians and quantiles of each lane along an axis, or of all the elements.

use core::mem::MaybeUninit;

use super::copy::with_slice;
use super::job::{Job, try_job};
use super::lanes::along;
use super::split::Lack;
use crate::element::Float;
use crate::error::{Result, error};
use crate::kernel::sort::keys::with_key;
use crate::kernel::sort::quantile as kernel;
pub(crate) use crate::kernel::sort::quantile::Ranks;
use crate::layout::PerAxis;
use crate::storage::{Blank, Outcome, Strided, try_write_into, with_buffer};

/// A selection's time, as a multiple of a copy's.
const COST: usize = 12;

/// Where a result has an axis for the quantiles.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum QuantileAxis {
    /// There is one quantile, and the reduced axis goes.
    None,
    /// There is one quantile, and the reduced axis stays.
    InPlace,
    #[cfg(feature = "alloc")]
    First,
}

/// With no axis, it takes all the elements.
pub(crate) fn quantiles<T: Float>(
    op: &'static str,
    src: Strided<'_, T>,
    axis: Option<usize>,
    ranks: Ranks<'_>,
    quantile_axis: QuantileAxis,
) -> Result<impl Job<T>> {
    let own = src.dims();
    if let Some(q) = ranks.fractions().iter().find(|q| !(0.0..=1.0).contains(*q)) {
        return Err(error!(Argument, op, "the quantile {q} is not between 0 and 1; divide a percentage by 100"));
    }
    let is_empty = axis.map_or(own.contains(&0), |axis| own[axis] == 0);
    if is_empty && matches!(ranks, Ranks::Quantiles(_)) {
        return Err(error!(Empty, op, "shape {own:?} has no elements to take a quantile of"));
    }
    let mut dims: PerAxis<usize> =
        (0..own.len()).filter(|&at| axis.is_some_and(|axis| at != axis)).map(|at| own[at]).collect();
    match quantile_axis {
        QuantileAxis::None => {}
        QuantileAxis::InPlace => dims.insert(axis.unwrap_or(0), 1),
        #[cfg(feature = "alloc")]
        QuantileAxis::First => dims.insert(0, ranks.fractions().len()),
    }
    Ok(try_job(op, dims, move |out| match axis {
        _ if is_empty => Ok(out.fill(T::nan())),
        None => with_slice(&src, |all| of_lanes(out, &Strided::from_slice(all, &[all.len()]), ranks)),
        Some(axis) => {
            let mut src = src;
            src.relayout().move_axis(axis, 0);
            of_lanes(out, &src, ranks)
        }
    }))
}

/// One quantile of all the elements.
pub(crate) fn whole<T: Float>(op: &'static str, src: Strided<'_, T>, ranks: Ranks<'_>) -> Result<T> {
    let job = quantiles(op, src, None, ranks, QuantileAxis::None)?;
    Ok(try_write_into(&mut [MaybeUninit::uninit()], |out| job.write(out)).map_err(|lack| lack.in_op(op))?[0])
}

/// The lanes lie along the first axis.
fn of_lanes<'a, T: Float>(out: Blank<'a, T>, src: &Strided<'_, T>, ranks: Ranks<'_>) -> Outcome<'a> {
    let lack = Lack::default();
    let written = along(out, src, (0, ranks.fractions().len()), COST, &|out, src| {
        let mut out = Some(out);
        let mut take = || out.take().expect("one writer");
        let outcome =
            with_key!(T, K => with_buffer(src.cols(), |room| Ok(kernel::quantiles::<T, K>(take(), src, ranks, room))));
        lack.note(outcome).unwrap_or_else(|| take().each(|_, _| T::nan()))
    })?;
    lack.or(written)
}
