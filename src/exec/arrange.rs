//! Results that are read from shifted or stretched views of one source: rolls, differences, repeats and grids.

use super::elementwise::{self, Applied, Each};
use super::job::{Job, job};
use super::{copy, join};
use crate::element::Number;
use crate::error::{Result, error};
use crate::kernel::functions::Sub;
use crate::layout::{PerAxis, per_axis, per_axis_with, rules};
use crate::storage::{Blank, Strided, Written};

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

/// Puts a broadcast axis after the repeated one, which makes repeating a plain copy.
fn write_repeats<'o, T: Clone>(out: Blank<'o, T>, mut src: Strided<'_, T>, axis: usize, count: usize) -> Written<'o> {
    let mut dims = per_axis(src.dims());
    dims.insert(axis + 1, count);
    src.relayout().insert_axis(axis + 1);
    src.broadcast_to("repeat_interleave", &dims).expect("only the new axis stretches");
    copy::write_clones(out, &src)
}

/// As [`repeat_interleave`], with one count, or a vector of one for each position.
#[cfg(feature = "alloc")]
pub(crate) fn repeat_interleave_by<'a, T: crate::element::Element>(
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
            let ends = crate::storage::fresh::written_vec(OP, given, |out| {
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
        Counts::Each(repeats) if is_last && repeats.are_long() => {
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
    /// Whether filling a run saves more than the mispredicted branch at its end costs.
    fn are_long(&self) -> bool {
        self.len[0] / 12 >= self.ends.len()
    }

    /// Repeats the elements of each row, which has one for each count.
    fn write_runs<'o, T: crate::element::Element>(&self, out: Blank<'o, T>, rows: &[T]) -> Written<'o> {
        let ([len], work) = (self.len, out.len().saturating_mul(4 * size_of::<T>()));
        super::split::chunks(out, 1, work, &|first, out| {
            let (mut done, mut out) = (first % len, out.writer());
            let (mut row, mut position) = (first / len, self.ends.partition_point(|&end| end <= done));
            while out.room() > 0 {
                let (end, element) = (self.ends[position], rows[row * self.ends.len() + position]);
                out.part((end - done).min(out.room()), |out| out.fill(element));
                (row, position, done) = if end == len { (row + 1, 0, 0) } else { (row, position + 1, end) };
            }
            out.finish()
        })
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
