//! Results with one entry for each element that is not zero: a pass that counts, and then a pass that writes.
//!
//! A broadcast mask can be longer than anyone could read. Its hits are counted with each broadcast axis read once, so the
//! time is bounded by the memory that the mask and the result take.

use alloc::vec::Vec;

use super::copy::with_piece;
use super::job::{Job, try_job};
use super::split::{self, Lack};
use crate::element::Element;
use crate::error::Result;
use crate::kernel::compact as kernel;
use crate::layout::{PerAxis, Pieces, per_axis_with, row_major_strides};
use crate::storage::{AxisSlices, Blank, NoMemory, Outcome, Strided, fresh};

/// The elements that one task looks at.
const BLOCK: usize = 1 << 15;
/// The work of looking at one element.
const WORK: usize = 16;
/// Where fewer than one element in so many is a hit, listing the hits of a broadcast mask is faster than reading it.
const SPARSE: usize = 64;

fn reserved(len: usize) -> core::result::Result<Vec<usize>, NoMemory> {
    fresh::with_capacity(len).ok_or(NoMemory(len.saturating_mul(size_of::<usize>())))
}

fn blocks<M>(mask: &Strided<'_, M>) -> Pieces {
    Pieces::new(mask.dims(), BLOCK)
}

/// For each block, the number of hits up to its end.
fn block_ends<M: Element>(mask: &Strided<'_, M>) -> core::result::Result<Vec<usize>, NoMemory> {
    let (blocks, lack) = (blocks(mask), Lack::default());
    let mut ends = reserved(blocks.count())?;
    ends.resize(blocks.count(), 0);
    split::slices(&mut ends, 1, mask.layout().len().saturating_mul(size_of::<M>()), &|first, counts| {
        for (count, block) in counts.iter_mut().zip(first..) {
            *count = lack.note(with_piece(mask, (&blocks, block), |mask| Ok(kernel::count(mask)))).unwrap_or(0);
        }
    });
    (1..ends.len()).for_each(|block| ends[block] += ends[block - 1]);
    lack.or(ends)
}

/// Calls `visit` with runs of the flat positions of the hits in a block.
fn find<M: Element>(
    mask: &Strided<'_, M>,
    (blocks, block): (&Pieces, usize),
    visit: &mut dyn FnMut(&[usize]),
) -> core::result::Result<(), NoMemory> {
    with_piece(mask, (blocks, block), |mask| {
        kernel::find(mask, blocks.places(block).start, visit);
        Ok(())
    })
}

struct Counted<'a, M> {
    mask: Strided<'a, M>,
    /// The mask with one position of each broadcast axis.
    distinct: Strided<'a, M>,
    /// The [`block_ends`] of `distinct`.
    ends: Vec<usize>,
    /// How often the mask holds each element of `distinct`.
    repeats: usize,
}

impl<'a, M: Element> Counted<'a, M> {
    fn new(op: &'static str, mask: Strided<'a, M>) -> Result<Self> {
        let distinct = mask.without_repeats();
        let ends = block_ends(&distinct).map_err(|lack| lack.in_op(op))?;
        let repeats = mask.layout().len().checked_div(distinct.layout().len()).unwrap_or(0);
        Ok(Self { mask, distinct, ends, repeats })
    }

    fn hits(&self) -> usize {
        self.ends.last().map_or(0, |distinct| distinct * self.repeats)
    }

    fn is_sparse(&self) -> bool {
        self.repeats > 1 && self.hits() < self.mask.layout().len() / SPARSE
    }

    /// Calls `write` with each block, and the room for `width` elements for each of its hits.
    fn write_blocks<'o, T: Send>(
        &self,
        out: Blank<'o, T>,
        width: usize,
        write: &(dyn for<'b> Fn((&Pieces, usize), Blank<'b, T>) -> Outcome<'b> + Sync),
    ) -> Outcome<'o> {
        let (len, whole) = (self.mask.layout().len(), (self.repeats > 1).then(|| block_ends(&self.mask)).transpose()?);
        let ends = whole.as_ref().unwrap_or(&self.ends);
        let blocks = blocks(&self.mask);
        split::at_ends(out, (ends, width), len.saturating_mul(WORK), &|block, out| write((&blocks, block), out))
    }

    /// Calls `visit` with the flat position of each hit, in order, and reads each broadcast axis once.
    fn each_hit(&self, visit: &mut dyn FnMut(usize)) -> core::result::Result<(), NoMemory> {
        let mut hits = reserved(self.hits() / self.repeats)?;
        let blocks = blocks(&self.distinct);
        for block in 0..blocks.count() {
            find(&self.distinct, (&blocks, block), &mut |found| hits.extend_from_slice(found))?;
        }
        repeat_hits(&axes(self.mask.dims(), self.distinct.dims()), &hits, 0, visit);
        Ok(())
    }
}

/// An axis of a mask that has more than one position.
#[derive(Clone, Copy, Default)]
struct Axis {
    len: usize,
    /// The flat positions between two of its own, in the whole mask.
    step: usize,
    /// The same among the distinct elements, unless the axis is broadcast.
    distinct_step: Option<usize>,
}

fn axes(dims: &[usize], distinct: &[usize]) -> PerAxis<Axis> {
    let [steps, distinct_steps] = [dims, distinct].map(|dims| {
        let mut steps = per_axis_with(dims.len(), |_| 0);
        row_major_strides(dims, &mut steps);
        steps
    });
    let axis = |at: usize| Axis {
        len: dims[at],
        step: steps[at] as usize,
        distinct_step: (distinct[at] > 1).then_some(distinct_steps[at] as usize),
    };
    (0..dims.len()).filter(|&at| dims[at] > 1).map(axis).collect()
}

/// `hits` are rising positions among the distinct elements, which agree on the axes before these. Those put them at `start`.
fn repeat_hits(axes: &[Axis], hits: &[usize], start: usize, visit: &mut dyn FnMut(usize)) {
    let [axis, later @ ..] = axes else { return visit(start) };
    match axis.distinct_step {
        None => (0..axis.len).for_each(|at| repeat_hits(later, hits, start + at * axis.step, visit)),
        Some(step) => hits.chunk_by(|a, b| a / step == b / step).for_each(|group| {
            repeat_hits(later, group, start + group[0] / step % axis.len * axis.step, visit);
        }),
    }
}

pub(crate) fn masked_select<'a, T: Element>(src: Strided<'a, T>, mut mask: Strided<'a, bool>) -> Result<impl Job<T>> {
    mask.broadcast_to("masked_select", src.dims())?;
    let counted = Counted::new("masked_select", mask)?;
    Ok(try_job("masked_select", [counted.hits()], move |out| {
        if counted.is_sparse() {
            let (elements, mut out) = (AxisSlices::new(&src, src.dims().len()), out.writer());
            counted.each_hit(&mut |place| out.push(*elements.element(place)))?;
            return Ok(out.finish());
        }
        counted.write_blocks(out, 1, &|block, out| {
            with_piece(&counted.mask, block, |mask| with_piece(&src, block, |src| Ok(kernel::keep(out, src, mask))))
        })
    }))
}

pub(crate) fn nonzero<M: Element>(src: Strided<'_, M>) -> Result<impl Job<usize>> {
    let rank = src.dims().len();
    let counted = Counted::new("nonzero", src)?;
    Ok(try_job("nonzero", [counted.hits(), rank], move |out| {
        let mask = &counted.mask;
        if counted.is_sparse() {
            let mut out = out.writer();
            counted.each_hit(&mut |place| kernel::locate(&mut out, mask.dims(), &[place]))?;
            return Ok(out.finish());
        }
        counted.write_blocks(out, rank, &|block, out| {
            let mut out = out.writer();
            find(mask, block, &mut |hits| kernel::locate(&mut out, mask.dims(), hits))?;
            Ok(out.finish())
        })
    }))
}
