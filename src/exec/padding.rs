//! Pads several axes at once, with one value or with the tensor's own elements.

use core::ops::Range;

use super::copy::with_slice;
use super::job::{Job, try_job};
use super::matmul::may_be_inline;
use super::split;
use crate::element::Element;
use crate::error::{Result, error};
use crate::kernel::padding as kernel;
use crate::layout::{PerAxis, per_axis, per_axis_with, rules};
use crate::storage::{Blank, INLINE_BYTES, Outcome, Plane, Strided, with_buffer, write_into};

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
    /// The position of the source that position `at` of a padded axis copies, unless it is a constant. The axis had `len`
    /// positions, and got `before` at its start.
    #[inline]
    pub(crate) fn source(self, at: usize, before: usize, len: usize) -> Option<usize> {
        if at.wrapping_sub(before) < len {
            return Some(at - before);
        }
        // Counted outward from 0, and mirrored at the far end.
        let (outside, is_far) = if at < before { (before - 1 - at, false) } else { (at - before - len, true) };
        let inside = match self {
            Self::Constant(_) => return None,
            Self::Edge => 0,
            Self::Reflect => len - 1 - ((outside + 1) % (2 * len - 2).max(1)).abs_diff(len - 1),
            Self::Symmetric => (outside % (2 * len)).min(2 * len - 1 - outside % (2 * len)),
            Self::Wrap => len - 1 - outside % len,
        };
        Some(if is_far { len - 1 - inside } else { inside })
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
    Ok(try_job(op, plan.dims.clone(), move |out| with_slice(&src, |src| plan.write(out, src, padding))))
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

    /// Where flat position `place` of the result lies in the source, unless it is a constant. Both are counted over the axes
    /// up to the end of `axes`, and no earlier axis may be padded.
    #[inline]
    fn source<T: Copy>(&self, axes: Range<usize>, mut place: usize, padding: Padding<T>) -> Option<usize> {
        let (mut offset, mut stride) = (0, 1);
        for axis in axes.rev() {
            let (len, padded) = (self.lens[axis], self.dims[axis]);
            offset += stride * padding.source(place % padded, self.before[axis], len)?;
            (place, stride) = (place / padded, stride * len);
        }
        Some(offset + stride * place)
    }

    /// The first padded axis, the axis at which rows start, and whether rows are gathered whole.
    fn rows(&self) -> Option<(usize, usize, bool)> {
        /// Later axes of this many elements are a row by themselves, so that threads can share few long rows.
        const LONG_BLOCK: usize = 1024;
        /// Rows up to this long take less time to gather than to start, if there are many to share a table.
        const SHORT_ROW: usize = 16;
        const MANY_ROWS: usize = 32;

        let (dims, is_padded) = (&self.dims, |axis: &usize| self.dims[*axis] != self.lens[*axis]);
        let (first, last) = ((0..dims.len()).find(is_padded)?, (0..dims.len()).rfind(is_padded)?);
        let most = (count(dims, 0) / MANY_ROWS).min(INLINE_BYTES / size_of::<usize>());
        Some(match (first..=last).find(|&axis| count(dims, last) <= SHORT_ROW && count(dims, axis) <= most) {
            Some(axis) => (first, axis, true),
            None => (first, last + usize::from(count(dims, last + 1) >= LONG_BLOCK), false),
        })
    }

    /// A row is the axes from some axis on. Its middle is copied whole, and its margins by a table that all rows share.
    fn write<'o, T: Element>(&self, out: Blank<'o, T>, src: &[T], padding: Padding<T>) -> Outcome<'o> {
        /// From this many elements, a row's constant margins are filled with no table.
        const WIDE_MARGINS: usize = 16;

        let Self { lens, dims, before } = self;
        let Some((first, axis, is_gathered)) = self.rows() else { return Ok(out.copy_from(src)) };
        let (row_len, src_len) = (count(dims, axis), count(lens, axis));
        let (front, middle) = if is_gathered { (row_len, 0) } else { (before[axis] * count(dims, axis + 1), src_len) };
        let constant = if let Padding::Constant(value) = padding { Some(value) } else { None };
        let is_filled = constant.is_some() && !is_gathered && row_len - middle >= WIDE_MARGINS;
        let table_len = if is_filled { 0 } else { row_len - middle };
        // Inline tensors must not need the heap.
        if table_len > INLINE_BYTES / size_of::<usize>() && may_be_inline::<T>([out.len(), 0, 0]) {
            let source = |place| self.source(first..dims.len(), place, padding);
            return Ok(out.each(|place| source(place).map_or(constant.unwrap_or_default(), |at| src[at])));
        }
        with_buffer(table_len, |room| {
            let source = |place| self.source(axis..dims.len(), place, padding).unwrap_or(usize::MAX);
            let table = write_into(room, |out| out.map((0..front).chain(front + middle..), source));
            let (table, value) = ((!is_filled).then_some(&*table), constant.unwrap_or_default());
            let work = out.len().saturating_mul(if is_gathered { 32 } else { 4 * size_of::<T>() });
            Ok(split::chunks(out, row_len, work, &|mut place, out| {
                let mut out = out.writer();
                while out.room() > 0 {
                    let rows = self.run(first..axis, place).min(out.room() / row_len);
                    out.part(rows * row_len, |out| match self.source(first..axis, place, padding) {
                        Some(row) => {
                            let src = Plane::from_slice(&src[row * src_len..], rows, src_len);
                            kernel::pad_rows(out.plane(rows, row_len), src, [front, middle], table, value)
                        }
                        None => out.fill(value),
                    });
                    place += rows;
                }
                out.finish()
            }))
        })
    }

    /// How many rows from `place` on are known to follow each other in the source. The arguments are those of `source`.
    fn run(&self, mut axes: Range<usize>, place: usize) -> usize {
        let Some(axis) = axes.next_back() else { return usize::MAX };
        let inside = (place % self.dims[axis]).wrapping_sub(self.before[axis]);
        self.lens[axis].saturating_sub(inside).max(1)
    }
}

/// The elements of the axes from `axis` on.
fn count(lens: &[usize], axis: usize) -> usize {
    lens[axis..].iter().product()
}
