//! Results that are read from shifted or stretched views of one source: rolls, differences, repeats and grids.

use super::elementwise::{self, Applied, Each};
use super::job::{Job, job};
use super::{copy, join, split};
use crate::element::{Element, Number, is_element};
use crate::error::{Result, error};
use crate::kernel::{copy::write_plane, functions::Sub};
use crate::layout::{PerAxis, per_axis, per_axis_with, rules};
use crate::storage::{Alike, Blank, Plane, Strided, TILE_BYTES, Written};
#[cfg(feature = "alloc")]
use crate::storage::{INLINE_BYTES, fresh, with_buffer, write_into};

/// `len` positions from `start`, which must be inside the axis.
fn part<'a, T>(src: &Strided<'a, T>, axis: usize, start: usize, len: usize) -> Strided<'a, T> {
    let mut part = src.clone();
    part.relayout().narrow("narrow", axis, start, len).expect("a part of the axis");
    part
}

pub(crate) fn roll<'a, T: Clone>(src: Strided<'a, T>, axis: isize, shift: isize) -> Result<impl Job<T> + use<'a, T>> {
    let place = rules::axis("roll", src.dims(), axis)?;
    let len = src.dims()[place];
    let wrapped = shift.checked_rem_euclid(len as isize).unwrap_or(0) as usize;
    join::cat("roll", [part(&src, place, len - wrapped, wrapped), part(&src, place, 0, len - wrapped)], axis)
}

pub(crate) fn diff<'a, T: Number>(
    op: &'static str,
    src: Strided<'a, T>,
    axis: isize,
) -> Result<impl Job<T> + use<'a, T>> {
    let axis = rules::axis(op, src.dims(), axis)?;
    let mut dims = per_axis(src.dims());
    dims[axis] = dims[axis].saturating_sub(1);
    Ok(job(op, dims.clone(), move |out| {
        let [later, earlier] = [1, 0].map(|start| part(&src, axis, start, dims[axis]));
        elementwise::write(out, (&dims, false), (&later, &earlier), &Each(Applied(Sub)))
    }))
}

/// `src`, with each position of an axis `count` times in a row.
pub(crate) fn repeat_interleave<'a, T: Clone>(
    op: &'static str,
    src: Strided<'a, T>,
    axis: isize,
    count: usize,
) -> Result<impl Job<T> + use<'a, T>> {
    let axis = rules::axis(op, src.dims(), axis)?;
    let dims = lengthened(op, src.dims(), axis, src.dims()[axis].checked_mul(count))?;
    Ok(job(op, dims, move |out| write_repeats(out, src, axis, count)))
}

/// `dims`, with `len` on an axis, where that did not overflow.
fn lengthened(op: &'static str, dims: &[usize], axis: usize, len: Option<usize>) -> Result<PerAxis<usize>> {
    let mut longer = per_axis(dims);
    longer[axis] = len.ok_or_else(|| error!(Shape, op, "the repeats of axis {axis} of shape {dims:?} overflow"))?;
    rules::count(op, &longer)?;
    Ok(longer)
}

fn write_repeats<'o, T: Clone>(out: Blank<'o, T>, mut src: Strided<'_, T>, axis: usize, count: usize) -> Written<'o> {
    /// Blocks of this many bytes repay a call to `memcpy`, which writes them in the order of memory.
    const LONG_BLOCK: usize = 256;
    /// More copies of a long block, or of a short one, are worth a tile of their own.
    const FEW_LONG: usize = 4;
    const FEW_SHORT: usize = 32;

    if is_element::<T>() && count > 1 {
        #[cfg(feature = "alloc")]
        if is_worth_gathering(&src)
            && let Some(mut room) = fresh::with_capacity(src.layout().len())
        {
            let len = src.layout().len();
            let dense = write_into(&mut room.spare_capacity_mut()[..len], |out| copy::write_clones(out, &src));
            let written = write_repeats(out, Strided::from_slice(dense, src.dims()), axis, count);
            fresh::release(room);
            return written;
        }
        let block: usize = src.dims()[axis + 1..].iter().product();
        let is_long = block * size_of::<T>() >= LONG_BLOCK;
        if let Some(dense) = src.as_slice().filter(|_| is_long && count <= FEW_LONG) {
            let parts: [_; FEW_LONG] = core::array::from_fn(|_| src.clone());
            return copy::interleave(out, &parts[..count], dense.len() / block);
        }
        if let Some(dense) = src.as_slice().filter(|_| !is_long && block > 1 && count <= FEW_SHORT) {
            return if const { size_of::<T>() == 1 } && Alike::<T, bool>::new().is_some() {
                write_blocks::<T, bool>(out, dense, block, count)
            } else {
                write_blocks::<T, u8>(out, dense, block, count)
            };
        }
    }
    // A broadcast axis after the repeated one makes repeating a plain copy.
    let mut dims = per_axis(src.dims());
    dims.insert(axis + 1, count);
    src.relayout().insert_axis(axis + 1);
    src.broadcast_to("repeat_interleave", &dims).expect("only the new axis stretches");
    copy::write_clones(out, &src)
}

/// Whether a view's rows are so scattered or short that it should be read only once. Inline tensors allocate nothing.
#[cfg(feature = "alloc")]
fn is_worth_gathering<T>(src: &Strided<'_, T>) -> bool {
    let last = src.dims().iter().zip(src.layout().strides()).rfind(|&(&len, _)| len > 1);
    src.layout().len().saturating_mul(size_of::<T>()) > INLINE_BYTES
        && src.as_slice().is_none()
        && last.is_some_and(|(&len, stride)| len < 64 || stride.unsigned_abs() > 1)
}

/// Writes each `block` elements `count` times: one copy of many blocks, then the next, while those stay in the cache.
fn write_blocks<'o, T, Byte: Element>(out: Blank<'o, T>, src: &[T], block: usize, count: usize) -> Written<'o> {
    fn of_bytes<'o, Byte: Element>(out: Blank<'o, Byte>, src: &[Byte], block: usize, count: usize) -> Written<'o> {
        let (row, work) = (block * count, out.len().saturating_mul(2));
        split::chunks(out, row, work, &|first, out| {
            let rows = out.len() / row;
            let src = Plane::from_slice(&src[first * block..][..rows * block], rows, block);
            out.plane(rows, row).by_tiles([TILE_BYTES.div_ceil(row), block], |[top, _], out| {
                let src = src.block(top..top + out.rows(), 0..block);
                write_plane(out, src, false)
            })
        })
    }
    let alike = Alike::<T, Byte>::new().expect("an element type");
    alike.write(out, |out| of_bytes(out, alike.slice(src), block * size_of::<T>(), count))
}

/// As [`repeat_interleave`], with one count, or a vector of one for each position.
#[cfg(feature = "alloc")]
pub(crate) fn repeat_interleave_by<'a, T: Element>(
    src: Strided<'a, T>,
    axis: isize,
    counts: &Strided<'_, usize>,
) -> Result<impl Job<T> + use<'a, T>> {
    const OP: &str = "repeat_interleave_by";
    let (dims, given) = (src.dims(), counts.dims());
    let axis = rules::axis(OP, dims, axis)?;
    if !rules::stretches(given, &dims[axis..=axis]) {
        let rule = "there must be one, or a vector of one for each position";
        return Err(error!(Shape, OP, "counts of shape {given:?} do not fit axis {axis} of shape {dims:?}: {rule}"));
    }
    let (len, counts) = match counts.without_repeats().as_slice() {
        Some(&[count]) => (dims[axis].checked_mul(count), Counts::Same(count)),
        _ => {
            let (mut total, mut ends) = (Some(0usize), counts.iter());
            let ends = fresh::written_vec(OP, given, |out| {
                Ok(out.map(&mut ends, |&count| {
                    total = total.and_then(|total| total.checked_add(count));
                    total.unwrap_or(0)
                }))
            })?;
            (total, Counts::Each(Repeats { len: [total.unwrap_or(0)], ends }))
        }
    };
    let is_last = dims[axis + 1..].iter().all(|&len| len == 1);
    Ok(super::job::try_job(OP, lengthened(OP, dims, axis, len)?, move |out| match counts {
        Counts::Same(count) => Ok(write_repeats(out, src, axis, count)),
        // Where many rows have short runs, listing the positions once is the least work.
        Counts::Each(repeats)
            if out.len() / repeats.len[0] >= 8 && is_last && repeats.len[0] / 8 < repeats.ends.len() =>
        {
            with_buffer(repeats.len[0], |room| {
                let positions = write_into(room, |out| out.fill(0));
                super::positions::Listed::read(&repeats, 0, positions);
                super::index::select_slices(out, &src, axis, &Strided::from_slice(positions, &repeats.len))
            })
        }
        Counts::Each(repeats) if is_last && repeats.suit_runs() => {
            copy::with_slice(&src, |dense| Ok(repeats.write_runs(out, dense)))
        }
        Counts::Each(repeats) => super::index::select_slices(out, &src, axis, &repeats),
    }))
}

#[cfg(feature = "alloc")]
enum Counts {
    Same(usize),
    Each(Repeats),
}

/// The positions of an axis, each as often as its count says.
#[cfg(feature = "alloc")]
struct Repeats {
    len: [usize; 1],
    /// For each position, the sum of the counts up to its own.
    ends: alloc::vec::Vec<usize>,
}

#[cfg(feature = "alloc")]
impl Repeats {
    /// Whether rows are written faster as runs. Few positions are listed once for all rows, and empty runs write nothing.
    fn suit_runs(&self) -> bool {
        self.len[0] > super::positions::BLOCK.max(self.ends.len())
    }

    /// Repeats the elements of each row, which has one for each count.
    fn write_runs<'o, T: Element>(&self, out: Blank<'o, T>, rows: &[T]) -> Written<'o> {
        /// A piece is written twice, while it is in the cache.
        const PIECE: usize = 2048;
        let work = out.len().saturating_mul(4 * size_of::<T>());
        split::chunks(out, 1, work, &|start, out| {
            let (end, mut out) = (start + out.len(), out.writer());
            for first in (start..end).step_by(PIECE) {
                self.overwrite(out.part(PIECE.min(end - first), |out| out.fill(rows[0])), first, rows);
            }
            out.finish()
        })
    }

    /// Replaces `piece` by the results from row-major place `first` on.
    fn overwrite<T: Copy>(&self, mut piece: &mut [T], first: usize, rows: &[T]) {
        /// Shorter runs are written this long and then partly overwritten, so that no branch depends on their counts.
        const SHORT_RUN: usize = 16;
        let ([len], ends) = (self.len, &self.ends[..]);
        let (mut row, mut done) = (first / len, first % len);
        let mut position = ends.partition_point(|&end| end <= done);
        while !piece.is_empty() {
            let (end, element) = (ends[position], rows[row * ends.len() + position]);
            let count = (end - done).min(piece.len());
            match piece.first_chunk_mut() {
                Some(run) if count <= SHORT_RUN => *run = [element; SHORT_RUN],
                _ => piece[..count].fill(element),
            }
            piece = &mut piece[count..];
            (row, position, done) = if end == len { (row + 1, 0, 0) } else { (row, position + 1, end) };
        }
    }
}

#[cfg(feature = "alloc")]
impl super::positions::Listed for Repeats {
    fn dims(&self) -> &[usize] {
        &self.len
    }

    /// Marks where each position starts and fills in the rest, so that no branch depends on a count.
    fn read(&self, first: usize, out: &mut [usize]) {
        let mut position = self.ends.partition_point(|&end| end <= first);
        out.fill(0);
        for (&end, next) in self.ends[position..].iter().zip(position + 1..) {
            let Some(start) = out.get_mut(end - first) else { break };
            *start = next;
        }
        for slot in out {
            position = position.max(*slot);
            *slot = position;
        }
    }
}

/// The grid of `vectors[number]`. With `xy`, the first two axes are swapped.
pub(crate) fn grid<'a, T: Clone>(
    op: &'static str,
    vectors: &[Strided<'a, T>],
    number: usize,
    xy: bool,
) -> Result<impl Job<T> + use<'a, T>> {
    if let Some(dims) = vectors.iter().map(Strided::dims).find(|dims| dims.len() != 1) {
        return Err(error!(Shape, op, "a grid is made of vectors, and shape {dims:?} is not one"));
    }
    let swapped = |axis: usize| if xy && axis < 2 && vectors.len() > 1 { 1 - axis } else { axis };
    let dims = per_axis_with(vectors.len(), |axis| vectors[swapped(axis)].dims()[0]);
    rules::count(op, &dims)?;
    let mut view = vectors[number].clone();
    (swapped(number) + 1..dims.len()).for_each(|_| view.relayout().insert_axis(1));
    view.broadcast_to(op, &dims)?;
    Ok(copy::cloned(op, view, &dims))
}
