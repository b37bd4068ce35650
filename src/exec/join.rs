//! Results that are copies of several blocks: concatenation, stacking, padding and tiling.

use super::copy;
use super::job::{Job, job};
use crate::element::is_element;
use crate::error::{Result, error};
use crate::layout::{self, PerAxis, per_axis, rules};
use crate::storage::{Blank, INLINE_BYTES, Strided, Written};

fn first<'p, 'a, T>(op: &'static str, parts: &'p [Strided<'a, T>]) -> Result<&'p Strided<'a, T>> {
    parts.first().ok_or_else(|| error!(Empty, op, "there are no parts to join"))
}

/// The parts, one after another along `axis`.
pub(crate) fn cat<'a, T: Clone + 'a, List: AsRef<[Strided<'a, T>]>>(
    op: &'static str,
    parts: List,
    axis: isize,
) -> Result<impl Job<T> + use<'a, T, List>> {
    let expected = first(op, parts.as_ref())?.dims();
    let axis = rules::axis(op, expected, axis)?;
    let dims = joined_dims(op, expected, &mut parts.as_ref().iter().map(Strided::dims), axis)?;
    Ok(job(op, dims.clone(), move |out| write_parts(out, &dims, parts.as_ref(), axis)))
}

/// The parts, one at each position of a new axis.
pub(crate) fn stack<'a, T: Clone + 'a, List: AsRef<[Strided<'a, T>]> + AsMut<[Strided<'a, T>]>>(
    op: &'static str,
    mut parts: List,
    axis: isize,
) -> Result<impl Job<T> + use<'a, T, List>> {
    let expected = first(op, parts.as_ref())?.dims();
    let place = rules::new_axis(op, expected, axis)?;
    if let Some(other) = parts.as_ref().iter().map(Strided::dims).find(|dims| *dims != expected) {
        return Err(error!(Shape, op, "cannot stack shape {expected:?} with {other:?}: all parts must have one shape"));
    }
    parts.as_mut().iter_mut().for_each(|part| part.relayout().insert_axis(place));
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

fn write_parts<'o, T: Clone>(out: Blank<'o, T>, dims: &[usize], parts: &[Strided<'_, T>], axis: usize) -> Written<'o> {
    /// Below this many bytes, copying a block costs less than calling `memcpy`.
    const LONG_BLOCK: usize = 256;
    /// Up to this many calls to `memcpy` cost less than planning the loops.
    const FEW_BLOCKS: usize = 32;

    let rounds: usize = dims[..axis].iter().product();
    if !is_element::<T>() {
        // A clone can panic, so the elements are written in order, which can be undone.
        let blocks = (0..rounds).flat_map(|round| {
            parts.iter().flat_map(move |part| {
                let block = part.layout().len() / rounds;
                part.iter().skip(round * block).take(block)
            })
        });
        return out.map(blocks, T::clone);
    }
    let (blocks, bytes) = (rounds.saturating_mul(parts.len()), out.len() * size_of::<T>());
    // The list of parts must fit in place, unless the result is on the heap anyway.
    let listable = parts.len() <= PerAxis::<usize>::new().capacity() || bytes > INLINE_BYTES;
    let worthwhile = blocks <= FEW_BLOCKS || bytes / blocks >= LONG_BLOCK;
    if listable && worthwhile && parts.iter().all(|part| part.as_slice().is_some()) {
        return copy::interleave(out, parts, rounds);
    }
    let lens = parts.iter().map(|part| (part, part.dims()[axis])).filter(|&(_, len)| len > 0);
    out.strided(dims).along(axis, lens, |part, out| copy::write_elements(out, part))
}

/// Joins row-major parts along an axis. For tiny inline tensors, whose loops unroll.
#[inline(always)]
pub(crate) fn tiny<T: Clone>(op: &'static str, dims: impl AsRef<[usize]>, parts: &[&[T]], axis: usize) -> impl Job<T> {
    let rounds: usize = dims.as_ref()[..axis].iter().product();
    job(
        op,
        dims,
        #[inline(always)]
        move |out| {
            let mut writer = out.writer();
            for round in 0..rounds {
                for part in parts {
                    let block = part.len() / rounds;
                    writer.part(block, |out| out.clone_from(&part[round * block..][..block]));
                }
            }
            writer.finish()
        },
    )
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
fn write_tiles<'o, T: Clone>(
    out: Blank<'o, T>,
    dims: &[usize],
    mut src: Strided<'_, T>,
    counts: &[usize],
) -> Written<'o> {
    let mut tiles = per_axis(src.dims());
    if tiles.len() + counts.iter().filter(|&&count| count > 1).count() > tiles.capacity() {
        return write_tiles_by_index(out, dims, &src);
    }
    for (axis, &count) in counts.iter().enumerate().rev().filter(|&(_, &count)| count > 1) {
        src.relayout().insert_axis(axis);
        tiles.insert(axis, count);
    }
    src.broadcast_to("repeat", &tiles).expect("only the new axes stretch");
    copy::write_clones(out, &src)
}

/// For more axes than a layout holds without allocating.
fn write_tiles_by_index<'o, T: Clone>(out: Blank<'o, T>, dims: &[usize], src: &Strided<'_, T>) -> Written<'o> {
    let mut index: PerAxis<usize> = dims.iter().map(|_| 0).collect();
    let (mut within, len) = (index.clone(), out.len());
    out.map(0..len, |_| {
        within.iter_mut().zip(index.iter().zip(src.dims())).for_each(|(within, (at, len))| *within = at % len);
        layout::advance(&mut index, dims);
        src.get(&within).expect("a remainder is inside the axis").clone()
    })
}
