//! Pads several axes at once, with one value or with the tensor's own elements.

use super::copy::with_slice;
use super::job::{Job, try_job};
use super::split;
use crate::element::Element;
use crate::error::{Result, error};
use crate::layout::{self, PerAxis, per_axis, per_axis_with, rules};
use crate::storage::{Blank, Strided, Written};

/// What [`pad_axes`](crate::TensorBase::pad_axes) puts in the margins. The names are NumPy's. A margin that is wider than
/// its axis goes on in the same pattern.
///
/// ```
/// # use shapebound::{Padding, prelude::*};
/// let padded = |padding| tensor![1, 2, 3].pad_axes::<(shape![2, 2],)>(padding);
/// assert_eq!(padded(Padding::Constant(0)), tensor![0, 0, 1, 2, 3, 0, 0]);
/// assert_eq!(padded(Padding::Edge), tensor![1, 1, 1, 2, 3, 3, 3]);
/// assert_eq!(padded(Padding::Reflect), tensor![3, 2, 1, 2, 3, 2, 1]);
/// assert_eq!(padded(Padding::Symmetric), tensor![2, 1, 1, 2, 3, 3, 2]);
/// assert_eq!(padded(Padding::Wrap), tensor![2, 3, 1, 2, 3, 1, 2]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Padding<T> {
    /// This value.
    Constant(T),
    /// The nearest element: PyTorch's `replicate`.
    #[doc(alias = "replicate")]
    Edge,
    /// The mirror image, without the first or last element.
    Reflect,
    /// The mirror image, with the first or last element.
    Symmetric,
    /// The other end: PyTorch's `circular`.
    #[doc(alias = "circular")]
    Wrap,
}

impl<T: Copy> Padding<T> {
    /// The position of the source that position `at` of a padded axis copies, or else its constant. The axis had `len`
    /// positions, and got `before` at its start.
    #[inline]
    pub(crate) fn source(self, at: usize, before: usize, len: usize) -> Result<usize, T> {
        if at.wrapping_sub(before) < len {
            return Ok(at - before);
        }
        // Counted outward from 0, and mirrored at the far end.
        let (outside, is_far) = if at < before { (before - 1 - at, false) } else { (at - before - len, true) };
        let within = |at: usize, period: usize| if at < period { at } else { at % period };
        let inside = match self {
            Self::Constant(value) => return Err(value),
            Self::Edge => 0,
            Self::Reflect => len - 1 - within(outside + 1, (2 * len - 2).max(1)).abs_diff(len - 1),
            Self::Symmetric => within(outside, 2 * len).min(2 * len - 1 - within(outside, 2 * len)),
            Self::Wrap => len - 1 - within(outside, len),
        };
        Ok(if is_far { len - 1 - inside } else { inside })
    }
}

/// `widths` has the margins before and after each of the last axes.
pub(crate) fn pad_axes<'a, T: Element>(
    op: &'static str,
    src: Strided<'a, T>,
    widths: &[[usize; 2]],
    padding: Padding<T>,
) -> Result<impl Job<T> + use<'a, T>> {
    let plan = Plan::new(op, src.dims(), widths, matches!(padding, Padding::Constant(_)))?;
    Ok(try_job(op, plan.dims.clone(), move |out| with_slice(&src, |src| Ok(plan.write(out, src, padding)))))
}

/// The lengths of the source and of the result, and the margin at the start of each axis.
struct Plan {
    lens: PerAxis<usize>,
    dims: PerAxis<usize>,
    before: PerAxis<usize>,
}

impl Plan {
    fn new(op: &'static str, lens: &[usize], widths: &[[usize; 2]], is_constant: bool) -> Result<Self> {
        let Some(first) = lens.len().checked_sub(widths.len()) else {
            return Err(error!(Shape, op, "the widths {widths:?} are for more axes than shape {lens:?} has"));
        };
        let (mut dims, mut before) = (per_axis(lens), per_axis_with(lens.len(), |_| 0));
        for (axis, &[start, end]) in (first..).zip(widths) {
            let len = lens[axis].checked_add(start).and_then(|len| len.checked_add(end));
            dims[axis] = len.ok_or_else(|| error!(Shape, op, "the lengths {lens:?} padded by {widths:?} overflow"))?;
            before[axis] = start;
            if lens[axis] == 0 && dims[axis] > 0 && !is_constant {
                return Err(error!(Empty, op, "axis {axis} of shape {lens:?} is empty, so only a constant can pad it"));
            }
        }
        rules::count(op, &dims)?;
        Ok(Self { lens: per_axis(lens), dims, before })
    }

    /// A row is the last padded axis, with a block of the later axes at each position.
    fn write<'o, T: Element>(&self, out: Blank<'o, T>, src: &[T], padding: Padding<T>) -> Written<'o> {
        /// A block of this many elements is a row by itself, so that threads can share few long rows.
        const LONG_BLOCK: usize = 1024;

        let Self { lens, dims, before } = self;
        let Some(mut axis) = (0..dims.len()).rfind(|&axis| dims[axis] != lens[axis]) else { return out.copy_from(src) };
        let block_after = |axis: usize| dims[axis + 1..].iter().product::<usize>();
        axis += usize::from(block_after(axis) >= LONG_BLOCK);
        let (block, start, len) = (block_after(axis), before[axis], lens[axis]);
        let (row_len, work) = (dims[axis] * block, out.len().saturating_mul(3 * size_of::<T>()));
        split::chunks(out, row_len, work, &|mut first, out| {
            let mut index = per_axis(&dims[..axis]);
            index.iter_mut().rev().for_each(|at| (*at, first) = (first % *at, first / *at));
            let (index, outer) = (&mut index[..], (&before[..axis], &lens[..axis], &dims[..axis]));
            out.chunks(row_len, |_, out| {
                let mut axes = index.iter().zip(outer.0).zip(outer.1);
                let row =
                    axes.try_fold(0, |row, ((&at, &start), &len)| Ok(row * len + padding.source(at, start, len)?));
                layout::advance(index, outer.2);
                match row {
                    Ok(row) => write_row(out, &src[row * len * block..][..len * block], [start, len, block], padding),
                    Err(value) => out.fill(value),
                }
            })
        })
    }
}

#[inline]
fn write_row<'o, T: Element>(
    out: Blank<'o, T>,
    row: &[T],
    [before, len, block]: [usize; 3],
    padding: Padding<T>,
) -> Written<'o> {
    let mut out = out.writer();
    out.part(before * block, |out| write_margin(out, row, 0, [before, len, block], padding));
    out.part(row.len(), |out| out.copy_from(row));
    out.part(out.room(), |out| write_margin(out, row, before + len, [before, len, block], padding));
    out.finish()
}

/// The margin starts at position `first` of the padded axis.
#[inline]
fn write_margin<'o, T: Element>(
    out: Blank<'o, T>,
    row: &[T],
    first: usize,
    [before, len, block]: [usize; 3],
    padding: Padding<T>,
) -> Written<'o> {
    let source = |at: usize| padding.source(first + at, before, len).unwrap_or(0);
    match padding {
        Padding::Constant(value) => out.fill(value),
        _ if block == 1 => out.each(|at| row[source(at)]),
        _ => out.chunks(block, |at, out| out.copy_from(&row[source(at) * block..][..block])),
    }
}
