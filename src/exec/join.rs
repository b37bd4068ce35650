//! Results that are copies of several blocks: concatenation, stacking, padding and tiling.

use core::mem::MaybeUninit;

use super::{Job, copy, job};
use crate::element::is_plain;
use crate::error::{Result, error};
use crate::layout::{self, PerAxis, per_axis, rules};
use crate::storage::{Strided, StridedMut, fresh};

fn first<'p, 'a, T>(op: &'static str, parts: &'p [Strided<'a, T>]) -> Result<&'p Strided<'a, T>> {
    parts.first().ok_or_else(|| error!(Empty, op, "there are no parts to join"))
}

/// The parts, one after another along `axis`.
pub(crate) fn cat<'a, T: Clone + 'a, Parts: AsRef<[Strided<'a, T>]>>(
    op: &'static str,
    parts: Parts,
    axis: isize,
) -> Result<impl Job<T> + use<'a, T, Parts>> {
    let expected = first(op, parts.as_ref())?.dims();
    let axis = rules::axis(op, expected, axis)?;
    let dims = joined_dims(op, expected, &mut parts.as_ref().iter().map(Strided::dims), axis)?;
    Ok(job(op, dims.clone(), move |out| write_parts(out, &dims, parts.as_ref(), axis)))
}

/// The parts, one at each position of a new axis.
pub(crate) fn stack<'a, T: Clone + 'a, Parts: AsRef<[Strided<'a, T>]> + AsMut<[Strided<'a, T>]>>(
    op: &'static str,
    mut parts: Parts,
    axis: isize,
) -> Result<impl Job<T> + use<'a, T, Parts>> {
    let expected = first(op, parts.as_ref())?.dims();
    let place = rules::new_axis(op, expected, axis)?;
    if let Some(other) = parts.as_ref().iter().map(Strided::dims).find(|dims| *dims != expected) {
        return Err(error!(Shape, op, "cannot stack shape {expected:?} with {other:?}: all parts must have one shape"));
    }
    parts.as_mut().iter_mut().for_each(|part| part.window().insert_axis(place));
    cat(op, parts, axis)
}

/// `src`, with `value` at `before` new positions at the start of `axis` and `after` at its end.
pub(crate) fn pad<'a, T: Clone>(
    op: &'static str,
    src: Strided<'a, T>,
    axis: isize,
    [before, after]: [usize; 2],
    value: &'a T,
) -> Result<impl Job<T> + use<'a, T>> {
    let place = rules::axis(op, src.dims(), axis)?;
    let margin = |len| {
        let (mut margin, mut dims) = (Strided::scalar(value), per_axis(src.dims()));
        dims[place] = len;
        margin.broadcast_to(op, &dims).map(|()| margin)
    };
    let (before, after) = (margin(before)?, margin(after)?);
    cat(op, [before, src, after], axis)
}

fn joined_dims(
    op: &'static str,
    expected: &[usize],
    parts: &mut dyn Iterator<Item = &[usize]>,
    axis: usize,
) -> Result<PerAxis<usize>> {
    let mut dims = per_axis(expected);
    dims[axis] = 0;
    for part in parts {
        if part.len() != expected.len() || part[..axis] != expected[..axis] || part[axis + 1..] != expected[axis + 1..]
        {
            let rule = "all other axes must be equal";
            return Err(error!(Shape, op, "cannot join shape {expected:?} with {part:?} along axis {axis}: {rule}"));
        }
        let Some(total) = dims[axis].checked_add(part[axis]) else {
            return Err(error!(Shape, op, "the lengths overflow along axis {axis}, from shape {expected:?} on"));
        };
        dims[axis] = total;
    }
    rules::count(op, &dims)?;
    Ok(dims)
}

fn write_parts<T: Clone>(out: &mut [MaybeUninit<T>], dims: &[usize], parts: &[Strided<'_, T>], axis: usize) {
    /// Below this many bytes, copying a block costs less than calling `memcpy`.
    const LONG_BLOCK: usize = 256;
    /// Up to this many calls to `memcpy` cost less than planning the loops.
    const FEW_BLOCKS: usize = 32;

    let rounds: usize = dims[..axis].iter().product();
    let blocks = rounds.saturating_mul(parts.len());
    // The list of parts must fit in place, unless the result is on the heap anyway.
    let listable = parts.len() <= PerAxis::<usize>::new().capacity() || size_of_val(out) > fresh::INLINE_BYTES;
    let worthwhile = blocks <= FEW_BLOCKS || size_of_val(out) / blocks >= LONG_BLOCK;
    if listable && worthwhile && copy::interleave_if_plain(out, parts, rounds) {
        return;
    }
    if is_plain::<T>() {
        let (mut whole, mut start) = (StridedMut::from_slice(out, dims), 0);
        for part in parts {
            let (mut dst, len) = (whole.reborrow(), part.dims()[axis]);
            dst.window().narrow("cat", axis, start, len).expect("the parts add up to the axis");
            assert!(part.layout().len() == 0 || copy::copy_if_plain(dst, part));
            start += len;
        }
        assert!(start == dims[axis]);
    } else {
        // A clone can panic, so the elements are written in order, which `write_all` can undo.
        let blocks = (0..rounds).flat_map(|round| {
            parts.iter().flat_map(move |part| {
                let block = part.layout().len() / rounds;
                part.iter().skip(round * block).take(block)
            })
        });
        fresh::write_all(out, blocks.cloned());
    }
}

/// Joins row-major parts in `rounds` rounds of one block from each. For tiny inline tensors, whose loops unroll.
#[inline(always)]
pub(crate) fn interleave<T: Clone>(mut out: &mut [MaybeUninit<T>], parts: &[&[T]], rounds: usize) {
    for round in 0..rounds {
        for part in parts {
            let block = part.len() / rounds;
            let (front, rest) = out.split_at_mut(block);
            front.write_clone_of_slice(&part[round * block..][..block]);
            out = rest;
        }
    }
    assert!(out.is_empty());
}

/// `src`, tiled `counts[axis]` times along each axis.
pub(crate) fn repeat<'a, T: Clone>(
    op: &'static str,
    src: Strided<'a, T>,
    counts: &[usize],
) -> Result<impl Job<T> + use<'a, T>> {
    let (dims, counts) = (repeated_dims(op, src.dims(), counts)?, per_axis(counts));
    Ok(job(op, dims.clone(), move |out| write_tiles(out, &dims, src, &counts)))
}

fn repeated_dims(op: &'static str, dims: &[usize], counts: &[usize]) -> Result<PerAxis<usize>> {
    if counts.len() != dims.len() {
        return Err(error!(Shape, op, "shape {dims:?} needs one count for each axis, not {counts:?}"));
    }
    let products: Option<PerAxis<usize>> =
        dims.iter().zip(counts).map(|(len, &count)| len.checked_mul(count)).collect();
    let products = products.ok_or_else(|| error!(Shape, op, "the lengths {dims:?} times {counts:?} overflow"))?;
    rules::count(op, &products)?;
    Ok(products)
}

/// Gives each repeated axis a broadcast axis before it, which makes tiling a plain copy.
fn write_tiles<T: Clone>(out: &mut [MaybeUninit<T>], dims: &[usize], mut src: Strided<'_, T>, counts: &[usize]) {
    let mut tiles = per_axis(src.dims());
    if tiles.len() + counts.iter().filter(|&&count| count > 1).count() > tiles.capacity() {
        return write_tiles_by_index(out, dims, &src);
    }
    for (axis, &count) in counts.iter().enumerate().rev().filter(|&(_, &count)| count > 1) {
        src.window().insert_axis(axis);
        tiles.insert(axis, count);
    }
    src.broadcast_to("repeat", &tiles).expect("only the new axes stretch");
    copy::clone_into(out, &src);
}

/// For more axes than a layout holds without allocating.
fn write_tiles_by_index<T: Clone>(out: &mut [MaybeUninit<T>], dims: &[usize], src: &Strided<'_, T>) {
    let mut index: PerAxis<usize> = dims.iter().map(|_| 0).collect();
    let mut within = index.clone();
    let elements = (0..out.len()).map(|_| {
        within.iter_mut().zip(index.iter().zip(src.dims())).for_each(|(within, (at, len))| *within = at % len);
        layout::advance(&mut index, dims);
        src.get(&within).expect("a remainder is inside the axis").clone()
    });
    fresh::write_all(out, elements);
}
