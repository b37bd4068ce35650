//! Reductions over any set of axes: their rules, and the shortcuts for few elements.

#[cfg(feature = "alloc")]
mod distinct;
mod plan;
mod source;

use core::mem::MaybeUninit;

use source::Supply;
pub(crate) use source::{Terms, with_terms};

use super::job::{Job, job, try_job};
use super::tiles::Computation;
use crate::element::Element;
use crate::error::{Result, error};
pub(crate) use crate::kernel::reduce::{
    All, Any, ArgMax, ArgMin, CountNonzero, LogSumExp, Max, Mean, Min, NanMax, NanMean, NanMin, NanSum, Norm, Prod,
    Reducer, Std, Sum, Var,
};
use crate::kernel::reduce::{Loops, PAIRWISE_ROWS, PAIRWISE_RUN, Positions, loops, of_short_run};
use crate::kernel::simd::Baseline;
use crate::layout::{PerAxis, per_axis_with};
use crate::storage::{Blank, Plane, Scratch, Strided, TILE_BYTES, Written, try_write_into};

/// Runs shorter than this are transposed, and reduced side by side. For narrow elements it counts four bytes.
const SHORT_RUN: usize = 48;

/// Reduces the resolved `axes`. The result lacks them, or with `keep` has them with length one.
pub(crate) fn along<'a, T: Element, R: Reducer<T>>(
    op: &'static str,
    src: Strided<'a, T>,
    axes: &[usize],
    keep: bool,
) -> Result<impl Job<R::Out> + use<'a, T, R>> {
    let (dims, reduced, empty) = outline(src.dims(), axes, keep);
    let of_nothing = match R::of_nothing() {
        None if empty => return Err(nothing_to_choose(op, src.dims(), axes)),
        result => result.filter(|_| empty),
    };
    Ok(try_job(op, dims, move |out| match of_nothing {
        Some(result) => Ok(out.fill(result)),
        None => {
            let loops = loops::<T, R>();
            run_small(&src, &reduced, &loops, out).or_else(|out| {
                #[cfg(feature = "alloc")]
                if let Some(order) = distinct::worthwhile_order(&src, &reduced) {
                    return distinct::run(&src, (&reduced, &order), &loops, out);
                }
                plan::run(Supply::Stored(&src), &reduced, &loops, out)
            })
        }
    }))
}

/// As [`along`], for terms that are computed a block at a time, and are not empty.
pub(crate) fn along_computed<'a, T: Element, R: Reducer<T>>(
    op: &'static str,
    src: &'a Computation<'a, T>,
    axes: &[usize],
    keep: bool,
) -> impl Job<R::Out> + use<'a, T, R> {
    let (dims, reduced, _) = outline(src.dims(), axes, keep);
    try_job(op, dims, move |out| plan::run(Supply::Computed(src), &reduced, &loops::<T, R>(), out))
}

/// The result's lengths, which axes are reduced, and whether those hold no element.
fn outline(dims: &[usize], axes: &[usize], keep: bool) -> (PerAxis<usize>, PerAxis<bool>, bool) {
    let reduced = per_axis_with(dims.len(), |axis| axes.contains(&axis));
    let kept =
        dims.iter().zip(&reduced).filter_map(|(&len, &reduced)| if reduced { keep.then_some(1) } else { Some(len) });
    (kept.collect(), reduced, axes.iter().any(|&axis| dims[axis] == 0))
}

#[cold]
fn nothing_to_choose(op: &'static str, dims: &[usize], axes: &[usize]) -> crate::Error {
    let axis = axes.iter().find(|&&axis| dims[axis] == 0).unwrap_or(&0);
    error!(Empty, op, "axis {axis} of shape {dims:?} has no element to choose")
}

/// Reduces every element.
pub(crate) fn whole<T: Element, R: Reducer<T>>(op: &'static str, src: Strided<'_, T>) -> Result<R::Out> {
    let axes = per_axis_with(src.dims().len(), |axis| axis);
    only_element(along::<T, R>(op, src, &axes, false)?)
}

pub(crate) fn whole_computed<T: Element, R: Reducer<T>>(op: &'static str, src: &Computation<'_, T>) -> Result<R::Out> {
    only_element(along_computed::<T, R>(op, src, &per_axis_with(src.dims().len(), |axis| axis), false))
}

fn only_element<T: Copy>(job: impl Job<T>) -> Result<T> {
    let op = job.op();
    Ok(try_write_into(&mut [MaybeUninit::uninit()], |out| job.write(out)).map_err(|lack| lack.in_op(op))?[0])
}

/// What [`whole`] gives, if the elements are few enough to need no planning.
#[inline(always)]
pub(crate) fn whole_if_small<T: Element, R: Reducer<T>, const INLINED: bool>(dense: &[T]) -> Option<R::Out> {
    if (1..=PAIRWISE_RUN).contains(&dense.len()) { Some(of_short_run::<T, R, INLINED>(dense)) } else { None }
}

/// Whether [`tiny`] reduces these axes: the first or the last alone, of a shape that is not empty.
#[inline(always)]
pub(crate) fn suits_tiny<T: Element, R: Reducer<T>>(dims: &[usize], axes: &[usize]) -> bool {
    let len: usize = dims.iter().product();
    R::SIMPLE
        && len > 0
        && match *axes {
            // A tile is small without `std`.
            [0] => len / dims[0] <= Scratch::<R::Partial>::CAPACITY,
            [axis] => axis + 1 == dims.len() && len / dims[axis] <= SHORT_RUN,
            _ => false,
        }
}

/// What [`run_small`] writes, inlined for at most `LEN` dense elements whose lengths are constants.
#[inline(always)]
pub(crate) fn tiny<T: Element, R: Reducer<T>, const LEN: usize>(
    op: &'static str,
    dims: impl AsRef<[usize]>,
    dense: &[T],
    last_axis: bool,
) -> impl Job<R::Out> {
    job(
        op,
        dims,
        #[inline(always)]
        move |out| {
            let (results, count) = (out.len(), dense.len() / out.len());
            if last_axis {
                out.each(
                    #[inline(always)]
                    |row| of_short_run::<T, R, true>(&dense[row * count..][..count]),
                )
            } else {
                let partials = &mut [R::Partial::default(); LEN][..results];
                R::of_whole_columns(Baseline, Plane::from_slice(dense, count, results), partials, out)
            }
        },
    )
}

/// Reduces the first or last axes of a dense matrix that is one small block, for which planning would cost more than the
/// work. Hands `out` back if it is not one.
fn run_small<'a, T: Element, Partial: Copy + Default, Out>(
    src: &Strided<'_, T>,
    reduced_axes: &[bool],
    loops: &Loops<T, Partial, Out>,
    out: Blank<'a, Out>,
) -> Result<Written<'a>, Blank<'a, Out>> {
    type Partials<P> = Scratch<P, { TILE_BYTES / 4 }>;
    let fits = |dense: &&[T]| dense.len() <= PAIRWISE_RUN && out.len() <= Partials::<Partial>::CAPACITY;
    let Some(dense) = src.as_slice().filter(fits) else { return Err(out) };
    let (results, count) = (out.len(), dense.len() / out.len());
    let mut room = Partials::new();
    let partials = room.filled(results, Partial::default());
    if reduced_axes.is_sorted() && results <= SHORT_RUN {
        (loops.rows)(Plane::from_slice(dense, results, count), 0, Positions::FROM_ZERO, partials);
        Ok((loops.finish)(partials, count, out.plane(1, results)))
    } else if reduced_axes.iter().rev().is_sorted() && count <= PAIRWISE_ROWS {
        Ok((loops.whole_columns)(Plane::from_slice(dense, count, results), partials, out))
    } else {
        Err(out)
    }
}
