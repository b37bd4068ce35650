//! Keeps the elements, or the indices, where a mask is not zero. No loop branches on the mask, which is hard to predict.

use crate::element::{Element, cast};
use crate::layout::per_axis_with;
use crate::storage::{Blank, Writer, Written};

#[inline]
pub(crate) fn count<'a, M: Element>(mask: impl Iterator<Item = &'a M>) -> usize {
    mask.filter(|&&x| cast::<M, bool>(x)).count()
}

/// Writes every candidate, and moves on only after a hit.
#[inline]
pub(crate) fn keep<'o, 'a, T: Element>(
    out: Blank<'o, T>,
    candidates: impl Iterator<Item = (&'a T, &'a bool)>,
) -> Written<'o> {
    let mut out = out.writer();
    for (&value, &is_hit) in candidates {
        if out.room() == 0 {
            break;
        }
        out.push_if(is_hit, value);
    }
    out.finish()
}

/// Calls `visit` with runs of the flat positions of hits, among elements that come with theirs.
#[inline]
pub(crate) fn find<'a, M: Element>(
    mut elements: impl ExactSizeIterator<Item = (usize, &'a M)>,
    visit: &mut dyn FnMut(&[usize]),
) {
    let mut hits = [0; 256];
    while elements.len() > 0 {
        let mut found = 0;
        for (place, &x) in elements.by_ref().take(hits.len()) {
            hits[found] = place;
            found += usize::from(cast::<M, bool>(x));
        }
        visit(&hits[..found]);
    }
}

/// Writes the index of each of these rising flat positions.
pub(crate) fn locate(out: &mut Writer<'_, usize>, dims: &[usize], places: &[usize]) {
    let (&cols, outer_dims) = dims.split_last().expect("an axis");
    let (outer, mut row_start) = (&mut per_axis_with(outer_dims.len(), |_| 0)[..], 0);
    out.part(places.len() * dims.len(), |out| {
        out.plane(places.len(), dims.len()).by_rows(|hit, out| {
            let mut col = places[hit] - row_start;
            if col >= cols {
                let mut carry = col / cols;
                (row_start, col) = (row_start + carry * cols, col % cols);
                for (at, &len) in outer.iter_mut().zip(outer_dims).rev() {
                    (*at, carry) =
                        if *at + carry < len { (*at + carry, 0) } else { ((*at + carry) % len, (*at + carry) / len) };
                }
            }
            out.each(|axis| outer.get(axis).copied().unwrap_or(col))
        })
    });
}
