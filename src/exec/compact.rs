//! Results with one entry for each element that is not zero: a pass that counts, and then a pass that writes.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ops::Range;

use super::{Job, copy, job, parallel};
use crate::element::{Element, cast};
use crate::error::Result;
use crate::layout::per_axis;
use crate::storage::{Disjoint, Strided, fresh};

/// The elements that one task looks at.
const BLOCK: usize = 1 << 14;
/// The work of looking at one element.
const WORK: usize = 64;

struct Counted<'a, M> {
    mask: Strided<'a, M>,
    /// For each block, the number of hits up to its end.
    ends: Vec<usize>,
}

impl<'a, M: Element> Counted<'a, M> {
    fn new(op: &'static str, mask: Strided<'a, M>) -> Result<Self> {
        let len = mask.layout().len();
        let mut ends = fresh::filled_vec(op, &[len.div_ceil(BLOCK)], |out| copy::fill(out, &0))?;
        parallel::chunks(&mut ends, 1, len.saturating_mul(2 * size_of::<M>()), &|first, counts| {
            for (count, block) in counts.iter_mut().zip(first..) {
                let (places, is_hit) = (places(block, len), |x: &&M| cast::<M, bool>(**x));
                *count = match mask.as_slice() {
                    Some(dense) => dense[places].iter().filter(is_hit).count(),
                    None => mask.iter().skip(places.start).take(BLOCK).filter(is_hit).count(),
                };
            }
        });
        (1..ends.len()).for_each(|block| ends[block] += ends[block - 1]);
        Ok(Self { mask, ends })
    }

    fn hits(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Calls `write` with each block's flat positions, and the room for `width` elements for each of its hits.
    #[allow(unsafe_code)]
    fn write<T: Send>(&self, out: &mut [T], width: usize, write: &(dyn Fn(Range<usize>, &mut [T]) + Sync)) {
        assert!(out.len() == self.hits() * width);
        let (out, len) = (Disjoint::from_slice(out), self.mask.layout().len());
        parallel::ranges(self.ends.len(), len.saturating_mul(WORK), &|blocks| {
            for block in blocks {
                let start = block.checked_sub(1).map_or(0, |before| self.ends[before]);
                // SAFETY: the ends never fall and the last is the number of hits, so these runs of `out` are disjoint.
                let mut run =
                    unsafe { out.plane((start * width) as isize, [1, (self.ends[block] - start) * width], [0, 1]) };
                write(places(block, len), run.row(0));
            }
        });
    }
}

fn places(block: usize, len: usize) -> Range<usize> {
    block * BLOCK..len.min((block + 1) * BLOCK)
}

/// Writes every candidate and moves on only after a hit, since a branch on a mask is hard to predict.
#[inline]
fn keep<'a, T: Copy + 'a>(out: &mut [MaybeUninit<T>], candidates: impl Iterator<Item = (&'a T, &'a bool)>) {
    let mut kept = 0;
    for (&value, &is_hit) in candidates {
        let Some(slot) = out.get_mut(kept) else { break };
        slot.write(value);
        kept += usize::from(is_hit);
    }
    assert!(kept == out.len());
}

pub(crate) fn masked_select<'a, T: Element>(src: Strided<'a, T>, mut mask: Strided<'a, bool>) -> Result<impl Job<T>> {
    mask.broadcast_to("masked_select", src.dims())?;
    let counted = Counted::new("masked_select", mask)?;
    Ok(job("masked_select", [counted.hits()], move |out| {
        counted.write(out, 1, &|places, out| match (src.as_slice(), counted.mask.as_slice()) {
            (Some(src), Some(mask)) => keep(out, src[places.clone()].iter().zip(&mask[places])),
            _ => keep(out, src.iter().skip(places.start).zip(counted.mask.iter().skip(places.start))),
        });
    }))
}

pub(crate) fn nonzero<M: Element>(src: Strided<'_, M>) -> Result<impl Job<usize>> {
    let rank = src.dims().len();
    let counted = Counted::new("nonzero", src)?;
    Ok(job("nonzero", [counted.hits(), rank], move |out| {
        let mask = &counted.mask;
        counted.write(out, rank, &|places, out| match mask.as_slice() {
            Some(dense) => locate(out, mask.dims(), places.clone().zip(&dense[places])),
            None => locate(out, mask.dims(), places.clone().zip(mask.iter().skip(places.start))),
        });
    }))
}

/// Writes the index of each hit among elements that come with their rising flat positions.
#[inline]
fn locate<'a, M: Element>(
    out: &mut [MaybeUninit<usize>],
    dims: &[usize],
    mut elements: impl ExactSizeIterator<Item = (usize, &'a M)>,
) {
    let mut index = per_axis(dims);
    index.fill(0);
    let (index, mut rows, mut reached, mut hits) = (&mut index[..], out.chunks_exact_mut(dims.len()), 0, [0; 256]);
    while elements.len() > 0 {
        // As in `keep`, with no branch on the mask.
        let mut found = 0;
        for (place, &x) in elements.by_ref().take(hits.len()) {
            hits[found] = place;
            found += usize::from(cast::<M, bool>(x));
        }
        for &place in &hits[..found] {
            let mut carry = place - core::mem::replace(&mut reached, place);
            let row = rows.next().expect("a row for each hit");
            for ((at, &len), out) in index.iter_mut().zip(dims).zip(row).rev() {
                (*at, carry) =
                    if *at + carry < len { (*at + carry, 0) } else { ((*at + carry) % len, (*at + carry) / len) };
                out.write(*at);
            }
        }
    }
    assert!(rows.next().is_none());
}
