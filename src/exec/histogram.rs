//! Counts the elements in each bin, or adds up their weights.

use alloc::vec::Vec;
use core::cmp::Reverse;
use core::mem::MaybeUninit;
use core::ops::Range;

use super::copy::with_slice;
use super::job::{Job, try_job};
use super::reduce::{self, Max, Min};
use crate::element::{Arithmetic, Float, Integer, Number, Real, cast};
use crate::error::{Result, error};
use crate::kernel::sort::bins::Bins;
use crate::kernel::sort::keys::{self, with_key};
use crate::layout::{PerAxis, rules};
use crate::storage::{Blank, Outcome, Strided, Written, fresh, with_buffer, write_into};

/// The most bins that the data may ask of `bincount`, so that one stray value cannot take all memory.
const MOST_BINS: usize = 1 << 28;
/// The elements whose bins are found at a time.
const BLOCK: usize = 512;

/// Writes the bin of each element at these flat positions, or for an element in no bin, the number after the last.
type Find<'f> = dyn for<'a> Fn(Blank<'a, usize>, Range<usize>) -> Written<'a> + 'f;

/// Each element weighs one, unless there are weights. Those are added in order.
fn totals<'a, W: Number>(
    out: Blank<'a, W>,
    len: usize,
    weights: Option<&Strided<'_, W>>,
    find: &Find<'_>,
) -> Outcome<'a> {
    with_buffer(out.len() + 1, |room| {
        let totals = write_into(room, |room| room.fill(W::Running::default()));
        let mut add_up = |weights: Option<&[W]>| {
            let mut room = [MaybeUninit::uninit(); BLOCK];
            for places in (0..len).step_by(BLOCK).map(|start| start..len.min(start + BLOCK)) {
                let bins = write_into(&mut room[..places.len()], |out| find(out, places.clone()));
                let mut add = |bin: usize, weight: W| totals[bin] = Arithmetic::plus(totals[bin], cast(weight));
                match weights {
                    Some(weights) => bins.iter().zip(&weights[places]).for_each(|(&bin, &weight)| add(bin, weight)),
                    None => bins.iter().for_each(|&bin| add(bin, W::one())),
                }
            }
            Ok(())
        };
        match weights {
            Some(weights) => with_slice(weights, |weights| add_up(Some(weights))),
            None => add_up(None),
        }?;
        Ok(out.map(&*totals, |&total| cast(total)))
    })
}

/// Gives the weights the elements' shape. With none the order of the elements is free, and that of memory may spare a copy.
fn align<T, W>(op: &'static str, src: &mut Strided<'_, T>, weights: &mut Option<Strided<'_, W>>) -> Result<()> {
    if let Some(weights) = weights {
        rules::broadcast_into(op, weights.dims(), src.dims())?;
        return weights.broadcast_to(op, src.dims());
    }
    let mut axes: PerAxis<isize> = (0..src.dims().len() as isize).collect();
    axes.sort_unstable_by_key(|&axis| Reverse(src.layout().strides()[axis as usize].unsigned_abs()));
    src.relayout().permute(op, &axes)
}

fn extremes<T: Real>(op: &'static str, src: &Strided<'_, T>) -> Result<Option<(T, T)>> {
    let distinct = src.without_repeats();
    if distinct.layout().len() == 0 {
        return Ok(None);
    }
    Ok(Some((reduce::whole::<T, Min>(op, distinct.clone())?, reduce::whole::<T, Max>(op, distinct)?)))
}

/// The edges of `bins` equal bins.
pub(crate) fn even_edges<T: Float>(
    op: &'static str,
    src: &Strided<'_, T>,
    bins: usize,
    range: Option<(f64, f64)>,
) -> Result<Vec<T>> {
    // NumPy works in `f64` on a range that is given, and in the element type on one that it finds.
    match range {
        Some((low, high)) if low > high => Err(error!(Argument, op, "the range from {low} to {high} is reversed")),
        Some((low, high)) if !low.is_finite() || !high.is_finite() => {
            Err(error!(NotFinite, op, "the range from {low} to {high} is not finite"))
        }
        Some(range) => spaced(op, bins, range),
        None => match extremes(op, src)? {
            None => spaced(op, bins, (0.0, 1.0)),
            Some((low, high)) if low.is_finite() && high.is_finite() => spaced(op, bins, (low, high)),
            Some((low, high)) => {
                Err(error!(NotFinite, op, "the elements range from {low} to {high}; give a finite range to count in"))
            }
        },
    }
}

/// The operations are those of NumPy's `linspace`, in its order.
fn spaced<T: Float, W: Float>(op: &'static str, bins: usize, (low, high): (W, W)) -> Result<Vec<T>> {
    if bins == 0 {
        return Err(error!(Argument, op, "there must be at least one bin"));
    }
    let (low, high) = if low == high { (low - W::lit(0.5), high + W::lit(0.5)) } else { (low, high) };
    let step = (high - low) / cast(bins);
    let edge = |at: usize| cast::<W, T>(if at == bins { high } else { cast::<usize, W>(at) * step + low });
    // The ends are asked first: they have the fewest digits to spare, and need no memory.
    let is_wide = |low: T, high: T| low < high && low.is_finite() && high.is_finite();
    if is_wide(edge(0), edge(1)) && is_wide(edge(bins - 1), edge(bins)) {
        let edges = fresh::written_vec(op, &[bins.saturating_add(1)], |out| Ok(out.each(edge)))?;
        if edges.is_sorted_by(|a, b| a < b) {
            return Ok(edges);
        }
    }
    Err(error!(Argument, op, "`{}` cannot hold the edges of {bins} equal bins from {low:e} to {high:e}", T::DTYPE))
}

pub(crate) fn histogram<T: Real, W: Number>(
    op: &'static str,
    mut src: Strided<'_, T>,
    edges: Strided<'_, T>,
    mut weights: Option<Strided<'_, W>>,
) -> Result<impl Job<W>> {
    let &[edge_count @ 1..=usize::MAX] = edges.dims() else {
        return Err(error!(Shape, op, "the edges must be a vector that is not empty, not shape {:?}", edges.dims()));
    };
    let distinct = edges.without_repeats();
    let mut pairs = distinct.iter().take(1).chain(distinct.iter()).zip(distinct.iter()).enumerate();
    if let Some((at, (_, edge))) = pairs.find(|&(_, (&before, &edge))| !T::precedes_or_ties(before, edge)) {
        return Err(error!(Argument, op, "the edges must be numbers that never fall, but edge {at} is {edge}"));
    }
    align(op, &mut src, &mut weights)?;
    Ok(try_job(op, [edge_count - 1], move |out| {
        with_slice(&edges, |edges| {
            let bins = Bins::new(edges);
            with_slice(&src, |all| totals(out, all.len(), weights.as_ref(), &|out, at| bins.find(out, &all[at])))
        })
    }))
}

pub(crate) fn bincount<I: Integer>(op: &'static str, mut src: Strided<'_, I>, min_len: usize) -> Result<Vec<usize>> {
    align::<I, usize>(op, &mut src, &mut None)?;
    write_bins(op, &src, min_len, &|out, all| {
        let (counts, written) = out.lend(|out| out.fill(0));
        all.iter().for_each(|&x| counts[cast::<I, usize>(x)] += 1);
        Ok(written)
    })
}

pub(crate) fn bincount_weighted<I: Integer, W: Number>(
    op: &'static str,
    mut src: Strided<'_, I>,
    weights: Strided<'_, W>,
    min_len: usize,
) -> Result<Vec<W>> {
    let mut weights = Some(weights);
    align(op, &mut src, &mut weights)?;
    write_bins(op, &src, min_len, &|out, all| {
        totals(out, all.len(), weights.as_ref(), &|out, at| out.map(&all[at], |&x| cast(x)))
    })
}

/// Has `write` fill a bin for each integer up to the largest element. It also gets the elements.
fn write_bins<I: Integer, W>(
    op: &'static str,
    src: &Strided<'_, I>,
    min_len: usize,
    write: &dyn for<'a> Fn(Blank<'a, W>, &[I]) -> Outcome<'a>,
) -> Result<Vec<W>> {
    let bins = with_slice(src, |all| {
        Ok(bins_for(op, all, min_len).and_then(|bins| fresh::written_vec(op, &[bins], |out| write(out, all))))
    });
    bins.map_err(|lack| lack.in_op(op))?
}

fn bins_for<I: Integer>(op: &'static str, all: &[I], min_len: usize) -> Result<usize> {
    if all.is_empty() {
        return Ok(min_len);
    }
    let (least, most): (I, I) = with_key!(I, K => {
        let (least, most) = keys::extremes::<I, K>(all);
        (keys::element(least), keys::element(most))
    });
    if least < I::zero() {
        return Err(error!(Index, op, "cannot count the negative value {least}; `unique_counts` takes any values"));
    }
    if cast::<I, u64>(most) >= MOST_BINS.max(min_len) as u64 {
        return Err(error!(
            Limit,
            op, "the value {most} needs more than {MOST_BINS} bins; `unique_counts` counts only the values that occur"
        ));
    }
    Ok(min_len.max(cast::<I, usize>(most) + 1))
}
