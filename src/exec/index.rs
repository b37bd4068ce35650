//! Reads and writes elements at the positions that an index tensor lists.
//!
//! Every position is checked before anything is written, and asserted again where it becomes an address.

use super::job::{Job, job, try_job};
use super::positions::{self, Index, Listed};
use super::{copy, make, split};
use crate::element::{Element, cast};
use crate::error::{Result, error};
use crate::kernel::elementwise::Binary;
use crate::kernel::index as kernel;
use crate::layout::{PerAxis, per_axis, rules};
use crate::storage::{AxisSlices, Blank, Outcome, Strided, StridedMut, Targets, TargetsMut, Written};

/// The work of reaching one listed position. It keeps every inline tensor off the thread pool.
const LOOKUP_WORK: usize = 96;
/// Copying fewer elements than this takes less time than planning the copy.
const FEW_ELEMENTS: usize = 512;

pub(super) fn refuse_unless_vector(op: &'static str, index: &[usize]) -> Result<()> {
    match index {
        [_] => Ok(()),
        _ => Err(error!(Shape, op, "the index has shape {index:?}, and must be a vector")),
    }
}

pub(crate) fn index_select<'a, T: Element>(
    src: Strided<'a, T>,
    axis: usize,
    index: &'a dyn Index,
) -> Result<impl Job<T>> {
    refuse_unless_vector("index_select", index.dims())?;
    positions::check_axis("index_select", index, src.dims(), axis)?;
    Ok(try_job("index_select", dims_of_slices(src.dims(), axis, index), move |out| {
        select_slices(out, &src, axis, index)
    }))
}

pub(crate) fn embedding<'a, T: Element>(table: Strided<'a, T>, ids: &'a dyn Index) -> Result<impl Job<T>> {
    Ok(try_job("embedding", embedded_dims(table.dims(), ids)?, move |out| select_slices(out, &table, 0, ids)))
}

/// Checks the table and the ids of `embedding`, and gives the result's lengths.
pub(super) fn embedded_dims(table: &[usize], ids: &dyn Index) -> Result<PerAxis<usize>> {
    let &[rows, _] = table else {
        return Err(error!(Shape, "embedding", "the table has shape {table:?}, and must be a matrix"));
    };
    positions::check("embedding", ids, rows, format_args!("the {rows} rows of the table"))?;
    Ok(dims_of_slices(table, 0, ids))
}

#[cfg(feature = "alloc")]
pub(crate) fn index_exclude<'a, T: Element>(
    src: Strided<'a, T>,
    axis: usize,
    index: &'a dyn Index,
) -> Result<impl Job<T>> {
    const OP: &str = "index_exclude";
    refuse_unless_vector(OP, index.dims())?;
    positions::check_axis(OP, index, src.dims(), axis)?;
    let remaining = positions::Remaining::new(OP, src.dims()[axis], index)?;
    Ok(try_job(OP, dims_of_slices(src.dims(), axis, &remaining), move |out| select_slices(out, &src, axis, &remaining)))
}

/// The index's axes take the place of `axis`.
fn dims_of_slices(dims: &[usize], axis: usize, index: &dyn Listed) -> PerAxis<usize> {
    dims[..axis].iter().chain(index.dims()).chain(&dims[axis + 1..]).copied().collect()
}

/// Where a view's slices come in small or scattered parts, and much of it is wanted, copying it whole is the faster start.
pub(super) fn select_slices<'o, T: Element>(
    out: Blank<'o, T>,
    src: &Strided<'_, T>,
    axis: usize,
    index: &dyn Listed,
) -> Outcome<'o> {
    if cfg!(feature = "alloc") && src.as_slice().is_none() && out.len() >= (src.layout().len() / 4).max(FEW_ELEMENTS) {
        let slices = AxisSlices::new(src, axis);
        let ([count, rows, cols], step) = (slices.slice_dims(), slices.planes(0, 0).strides()[2]);
        let is_one_run = count * rows == 1 && (cols == 1 || step == 1);
        if !is_one_run && (step != 1 || rows * cols < FEW_ELEMENTS) {
            return copy::with_slice(src, |dense| {
                Ok(copy_slices(out, &Strided::from_slice(dense, src.dims()), axis, index))
            });
        }
    }
    Ok(copy_slices(out, src, axis, index))
}

fn copy_slices<'o, T: Element>(
    out: Blank<'o, T>,
    src: &Strided<'_, T>,
    axis: usize,
    index: &dyn Listed,
) -> Written<'o> {
    let (slices, listed) = (AxisSlices::new(src, axis), index.len());
    let slice_len: usize = slices.slice_dims().iter().product();
    let (dense, len) = (src.as_slice(), src.dims()[axis]);
    let work = (out.len() / slice_len).saturating_mul(LOOKUP_WORK.max(slice_len.saturating_mul(4 * size_of::<T>())));
    split::chunks(out, slice_len, work, &|first, out| {
        let (mut turn, mut place, mut out) = (first / listed, first % listed, out.writer());
        while out.room() > 0 {
            // An index of one block is read once, for all the whole turns that follow.
            let turns = if place == 0 && listed <= positions::BLOCK { out.room() / slice_len / listed } else { 0 };
            index.blocks(place..listed.min(place + out.room() / slice_len), &mut |_, block| {
                out.part(turns.max(1) * block.len() * slice_len, |out| match (dense, turns) {
                    (Some(dense), _) => {
                        kernel::copy_dense_slices(out, &dense[turn * len * slice_len..], [len, slice_len], block)
                    }
                    (_, 0 | 1) => kernel::copy_slices(out, &slices, turn, block),
                    _ => kernel::copy_slices_of_turns(out, &slices, turn, block),
                });
            });
            (turn, place) = (turn + turns.max(1), 0);
        }
        out.finish()
    })
}

/// Writes one element for each position of the index, a block at a time. `write` also gets the block's first place.
fn by_blocks<'o, T: Element>(
    out: Blank<'o, T>,
    index: &dyn Listed,
    write: &(dyn for<'b> Fn(Blank<'b, T>, usize, &[usize]) -> Written<'b> + Sync),
) -> Written<'o> {
    let work = out.len().saturating_mul(LOOKUP_WORK);
    split::chunks(out, 1, work, &|first, out| {
        let mut out = out.writer();
        index.blocks(first..first + out.room(), &mut |places, block| {
            out.part(block.len(), |out| write(out, places.start, block));
        });
        out.finish()
    })
}

pub(crate) fn take<'a, T: Element>(src: Strided<'a, T>, index: &'a dyn Index) -> Result<impl Job<T>> {
    let (len, dims) = (src.layout().len(), src.dims());
    positions::check("take", index, len, format_args!("the {len} elements of shape {dims:?}"))?;
    Ok(job("take", per_axis(index.dims()), move |out| match src.as_slice() {
        Some(dense) => by_blocks(out, index, &|out, _, block| kernel::take_dense(out, dense, block)),
        None => {
            let elements = AxisSlices::new(&src, src.dims().len());
            by_blocks(out, index, &|out, _, block| kernel::take(out, &elements, block))
        }
    }))
}

fn refuse_unless_matching(op: &'static str, dims: &[usize], axis: usize, index: &[usize]) -> Result<()> {
    if index.len() != dims.len() || (0..dims.len()).any(|other| other != axis && index[other] != dims[other]) {
        return Err(error!(
            Shape,
            op, "the index has shape {index:?}, and must match shape {dims:?} on every axis but {axis}"
        ));
    }
    Ok(())
}

pub(crate) fn gather<'a, T: Element>(src: Strided<'a, T>, axis: usize, index: &'a dyn Index) -> Result<impl Job<T>> {
    refuse_unless_matching("gather", src.dims(), axis, index.dims())?;
    positions::check_axis("gather", index, src.dims(), axis)?;
    Ok(job("gather", per_axis(index.dims()), move |out| {
        let targets = Targets::new(&src, axis, index.dims()[axis]);
        by_blocks(out, index, &|out, first, block| kernel::gather(out, &targets, first, block))
    }))
}

/// Replaces each element that the index points at by `f` of it and of the source's, in the index's row-major order.
pub(crate) fn spread<T: Element, F: Binary<T, Out = T>>(
    op: &'static str,
    f: F,
    dst: StridedMut<'_, T>,
    axis: usize,
    (index, mut source): (&dyn Index, Strided<'_, T>),
) -> Result<()> {
    refuse_unless_matching(op, dst.dims(), axis, index.dims())?;
    rules::broadcast_into(op, source.dims(), index.dims())?;
    positions::check_axis(op, index, dst.dims(), axis)?;
    let constant = if let Some(&[only]) = source.as_slice() { Some(only) } else { None };
    source.broadcast_to(op, index.dims())?;
    let (index, dense): (&dyn Listed, _) = (index, source.as_slice());
    TargetsMut::lend(dst, axis, index.dims()[axis], |all| {
        split::targets(all, index.len().saturating_mul(LOOKUP_WORK), &|mut targets| {
            let (mut values, mut room) = (source.iter(), [constant.unwrap_or_default(); positions::BLOCK]);
            if let Some(skipped) = targets.places().start.checked_sub(1) {
                values.nth(skipped);
            }
            index.blocks(targets.places(), &mut |places, block| {
                let values = match dense {
                    Some(dense) => &dense[places.clone()],
                    None if constant.is_some() => &room,
                    None => kernel::next_values(&mut values, &mut room[..block.len()]),
                };
                kernel::spread(f, &mut targets, places.start, block, values);
            });
        });
    });
    Ok(())
}

pub(crate) fn one_hot<U: Element>(index: &dyn Index, classes: usize) -> Result<impl Job<U>> {
    positions::check("one_hot", index, classes, format_args!("the {classes} classes"))?;
    let dims: PerAxis<usize> = index.dims().iter().copied().chain([classes]).collect();
    let index: &dyn Listed = index;
    Ok(make::marked("one_hot", dims, cast(false), move |out| {
        index.blocks(0..index.len(), &mut |places, block| {
            kernel::mark(&mut out[places.start * classes..], classes, block)
        });
    }))
}
