//! Reads and writes elements at the positions that an index tensor lists.
//!
//! Every position is checked before anything is written, and asserted again where it becomes an address.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use super::positions::{self, Index, Positions};
use super::{Job, copy, job, parallel};
use crate::element::{Element, cast};
use crate::error::{Result, error};
use crate::kernel::copy::copy_plane;
use crate::kernel::elementwise::Binary;
use crate::kernel::simd::cache::prefetch_run;
use crate::layout::{Layout, Loop, Nest, PerAxis, per_axis, rules};
use crate::storage::{Plane, PlaneMut, Strided, StridedMut};

/// The work of reaching one listed position. It keeps every inline tensor off the thread pool.
const LOOKUP_WORK: usize = 96;
/// The start of a listed slice is fetched early, and the processor finds the rest.
const PREFETCHED_BYTES: usize = 2048;

fn nest(layout: &Layout, axes: core::ops::Range<usize>) -> Nest {
    Nest::new(axes.map(|axis| Loop { len: layout.dims()[axis], strides: [layout.strides()[axis], 0, 0, 0] }))
}

fn refuse_unless_vector(op: &'static str, index: &[usize]) -> Result<()> {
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
    Ok(job("index_select", dims_of_slices(src.dims(), axis, index), move |out| copy_slices(out, &src, axis, index)))
}

pub(crate) fn embedding<'a, T: Element>(table: Strided<'a, T>, ids: &'a dyn Index) -> Result<impl Job<T>> {
    if table.dims().len() != 2 {
        return Err(error!(Shape, "embedding", "the table has shape {:?}, and must be a matrix", table.dims()));
    }
    positions::check_axis("embedding", ids, table.dims(), 0)?;
    Ok(job("embedding", dims_of_slices(table.dims(), 0, ids), move |out| copy_slices(out, &table, 0, ids)))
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
    Ok(job(OP, dims_of_slices(src.dims(), axis, &remaining), move |out| copy_slices(out, &src, axis, &remaining)))
}

/// The index's axes take the place of `axis`.
fn dims_of_slices(dims: &[usize], axis: usize, index: &dyn Positions) -> PerAxis<usize> {
    dims[..axis].iter().chain(index.dims()).chain(&dims[axis + 1..]).copied().collect()
}

fn copy_slices<T: Element>(out: &mut [MaybeUninit<T>], src: &Strided<'_, T>, axis: usize, index: &dyn Positions) {
    let (len, stride, listed) = (src.dims()[axis], src.layout().strides()[axis], index.len());
    let outer = nest(src.layout(), 0..axis);
    let mut planes = nest(src.layout(), axis + 1..src.dims().len());
    let (cols, rows) = (planes.take_innermost(), planes.take_innermost());
    let (plane_len, plane_strides) = (rows.len * cols.len, [rows.strides[0], cols.strides[0]]);
    let slice_len = planes.turns() * plane_len;
    let is_dense = slice_len == cols.len && cols.strides[0] == 1;
    assert!(out.len() == outer.turns() * listed * slice_len);

    let ahead = (PREFETCHED_BYTES / size_of::<T>() / slice_len).clamp(2, 16);
    let work = (out.len() / slice_len).saturating_mul(LOOKUP_WORK.max(slice_len.saturating_mul(4 * size_of::<T>())));
    parallel::chunks(out, slice_len, work, &|first, mut out| {
        let (mut turn, mut place) = (first / listed, first % listed);
        while !out.is_empty() {
            let base = src.origin().wrapping_offset(outer.offsets(turn)[0]);
            let start = |at: usize| {
                assert!(at < len);
                base.wrapping_offset(stride.wrapping_mul(at as isize))
            };
            index.blocks(place..listed.min(place + out.len() / slice_len), &mut |_, block| {
                let out = out.split_off_mut(..block.len() * slice_len).expect("room for the block");
                if slice_len == 1 {
                    // SAFETY: the outer turn and the position are inside `src`, and the later axes have length one.
                    return out.iter_mut().zip(block).for_each(|(out, &at)| _ = out.write(unsafe { *start(at) }));
                }
                for (number, (out, &at)) in out.chunks_exact_mut(slice_len).zip(block).enumerate() {
                    if is_dense {
                        if let Some(&later) = block.get(number + ahead) {
                            prefetch_run(start(later), size_of_val(out).min(PREFETCHED_BYTES) + 1);
                        }
                        // SAFETY: as above, and the elements of the later axes are adjacent.
                        out.write_copy_of_slice(unsafe { core::slice::from_raw_parts(start(at), slice_len) });
                        continue;
                    }
                    for (plane, out) in out.chunks_exact_mut(plane_len).enumerate() {
                        let origin = start(at).wrapping_offset(planes.offsets(plane)[0]);
                        // SAFETY: as above, and `planes`, `rows` and `cols` are the later axes.
                        let plane = unsafe { Plane::new(origin, [rows.len, cols.len], plane_strides) };
                        copy_plane(plane, PlaneMut::from_slice(out, rows.len, cols.len));
                    }
                }
            });
            (turn, place) = (turn + 1, 0);
        }
    });
}

pub(crate) fn take<'a, T: Element>(src: Strided<'a, T>, index: &'a dyn Index) -> Result<impl Job<T>> {
    let (len, dims) = (src.layout().len(), src.dims());
    positions::check("take", index, len, format_args!("the {len} elements of shape {dims:?}"))?;
    Ok(job("take", per_axis(index.dims()), move |out| take_into(out, &src, index)))
}

fn take_into<T: Element>(out: &mut [MaybeUninit<T>], src: &Strided<'_, T>, index: &dyn Positions) {
    let (dense, len, loops) = (src.as_slice(), src.layout().len(), nest(src.layout(), 0..src.dims().len()));
    let element = |at: usize| {
        assert!(at < len);
        // SAFETY: the flat position is inside `src`.
        dense.map_or_else(|| unsafe { *src.origin().offset(loops.offsets(at)[0]) }, |dense| dense[at])
    };
    parallel::chunks(out, 1, out.len().saturating_mul(LOOKUP_WORK), &|first, out| {
        index.blocks(first..first + out.len(), &mut |places, block| {
            out[places.start - first..].iter_mut().zip(block).for_each(|(out, &at)| _ = out.write(element(at)));
        });
    });
}

/// Where the elements of an index point, in a tensor that matches it on every axis but one.
struct Pointers {
    /// Loops over the places of the index, which move to the start of each one's lane.
    rows: Nest,
    row: Loop,
    len: usize,
    stride: isize,
}

impl Pointers {
    fn new(op: &'static str, tensor: &Layout, axis: usize, index: &[usize]) -> Result<Self> {
        let dims = tensor.dims();
        if index.len() != dims.len() || (0..dims.len()).any(|other| other != axis && index[other] != dims[other]) {
            return Err(error!(
                Shape,
                op, "the index has shape {index:?}, and must match shape {dims:?} on every axis but {axis}"
            ));
        }
        let mut strides = per_axis(tensor.strides());
        let stride = core::mem::take(&mut strides[axis]);
        let mut rows = nest(&Layout::new(index, &strides), 0..index.len());
        Ok(Self { row: rows.take_innermost(), rows, len: dims[axis], stride })
    }

    /// For each position of a block that starts at row-major place `first`, calls `f` with its place and the offset
    /// of an element of the tensor.
    #[inline]
    fn each(&self, mut first: usize, mut block: &[usize], mut f: impl FnMut(usize, isize)) {
        let Self { row, len, stride, .. } = *self;
        let (mut turn, mut col) = (first / row.len, first % row.len);
        while !block.is_empty() {
            let run = block.split_off(..block.len().min(row.len - col)).expect("a part of the block");
            let mut lane = row.advanced(self.rows.offsets(turn), col)[0];
            for (&at, place) in run.iter().zip(first..) {
                assert!(at < len);
                f(place, lane + stride * at as isize);
                lane = lane.wrapping_add(row.strides[0]);
            }
            (first, turn, col) = (first + run.len(), turn + 1, 0);
        }
    }
}

pub(crate) fn gather<'a, T: Element>(src: Strided<'a, T>, axis: usize, index: &'a dyn Index) -> Result<impl Job<T>> {
    let pointers = Pointers::new("gather", src.layout(), axis, index.dims())?;
    positions::check_axis("gather", index, src.dims(), axis)?;
    // SAFETY: the pointers were made for `src`.
    Ok(job("gather", per_axis(index.dims()), move |out| unsafe { gather_into(out, &src, &pointers, index) }))
}

/// # Safety
/// The pointers must be those of `src`.
unsafe fn gather_into<T: Element>(
    out: &mut [MaybeUninit<T>],
    src: &Strided<'_, T>,
    pointers: &Pointers,
    index: &dyn Positions,
) {
    parallel::chunks(out, 1, out.len().saturating_mul(LOOKUP_WORK), &|first, out| {
        index.blocks(first..first + out.len(), &mut |places, block| {
            let (out, origin) = (&mut *out, src.origin());
            // SAFETY: the offset is that of an element of `src`.
            let read = |offset| unsafe { *origin.offset(offset) };
            pointers.each(places.start, block, |at, offset| _ = out[at - first].write(read(offset)));
        });
    });
}

/// Replaces each element that the index points at by `f` of it and of the source's, in the index's row-major order.
pub(crate) fn spread<T: Element, F: Binary<T, Out = T>>(
    op: &'static str,
    f: F,
    dst: StridedMut<'_, T>,
    axis: usize,
    (index, mut source): (&dyn Index, Strided<'_, T>),
) -> Result<()> {
    let pointers = Pointers::new(op, dst.shared().layout(), axis, index.dims())?;
    rules::broadcast_into(op, source.dims(), index.dims())?;
    positions::check_axis(op, index, dst.dims(), axis)?;
    source.broadcast_to(op, index.dims())?;
    // SAFETY: the pointers were made for `dst` and this axis.
    unsafe { spread_into(f, dst, (axis, &pointers), index, &source) };
    Ok(())
}

/// # Safety
/// The pointers must be those of `dst` along `axis`, for this index.
unsafe fn spread_into<T: Element, F: Binary<T, Out = T>>(
    f: F,
    mut dst: StridedMut<'_, T>,
    (axis, pointers): (usize, &Pointers),
    index: &dyn Positions,
    source: &Strided<'_, T>,
) {
    let (dst, per_turn) = (dst.disjoint(), index.dims()[axis..].iter().product::<usize>());
    let (turns, dense) = (index.len().checked_div(per_turn).unwrap_or(0), source.as_slice());
    parallel::ranges(turns, index.len().saturating_mul(LOOKUP_WORK), &|turns| {
        let mut values = source.iter().skip(turns.start * per_turn);
        index.blocks(turns.start * per_turn..turns.end * per_turn, &mut |places, block| {
            let update = |offset: isize, value: T| {
                // SAFETY: the offset is that of an element of `dst`, and threads differ on the axes before `axis`.
                let mut element = unsafe { dst.plane(offset, [1, 1], [0, 0]) };
                let element = element.at(0, 0);
                *element = f.apply(*element, value);
            };
            match dense {
                Some(dense) => pointers.each(places.start, block, |place, offset| update(offset, dense[place])),
                None => {
                    pointers.each(places.start, block, |_, offset| update(offset, *values.next().expect("a value")))
                }
            }
        });
    });
}

pub(crate) fn one_hot<U: Element>(index: &dyn Index, classes: usize) -> Result<impl Job<U>> {
    positions::check("one_hot", index, classes, format_args!("the {classes} classes"))?;
    let dims: PerAxis<usize> = index.dims().iter().copied().chain([classes]).collect();
    Ok(job("one_hot", dims, move |out| mark(out, classes, index)))
}

fn mark<U: Element>(out: &mut [MaybeUninit<U>], classes: usize, index: &dyn Positions) {
    copy::fill(out, &cast(false));
    index.blocks(0..index.len(), &mut |places, block| {
        places.zip(block).for_each(|(row, &at)| _ = out[row * classes..][..classes][at].write(cast(true)));
    });
}
