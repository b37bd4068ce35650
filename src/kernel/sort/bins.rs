//! Finds the bin of each element of a histogram.

use core::hint::select_unpredictable;

use super::search::search;
use crate::element::{Real, cast};
use crate::kernel::simd::vectorized;
use crate::storage::{Blank, Written};

/// Bin `i` holds `edges[i] <= x < edges[i + 1]`, and the last one its right edge too.
pub(crate) struct Bins<'e, T> {
    edges: &'e [T],
    /// The bins in each unit, if they are so even that a product finds nearly every element's.
    scale: Option<f64>,
}

impl<'e, T: Real> Bins<'e, T> {
    /// There are at least two edges, and they never fall.
    pub(crate) fn new(edges: &'e [T]) -> Self {
        let from_first = |edge: T| cast::<T, f64>(edge) - cast::<T, f64>(edges[0]);
        let scale = (edges.len() - 1) as f64 / from_first(edges[edges.len() - 1]);
        let are_even = edges.iter().enumerate().all(|(at, &edge)| (from_first(edge) * scale - at as f64).abs() < 0.05);
        Self { edges, scale: (are_even && i32::try_from(edges.len()).is_ok()).then_some(scale) }
    }

    /// An element that is in no bin gets the number after the last.
    pub(crate) fn find<'a>(&self, out: Blank<'a, usize>, values: &[T]) -> Written<'a> {
        let (edges, count) = (self.edges, self.edges.len() - 1);
        let (first, inner, last) = (edges[0], &edges[1..count], edges[count]);
        let is_inside = move |x| T::precedes_or_ties(first, x) & T::precedes_or_ties(x, last);
        let Some(scale) = self.scale else {
            let is_before = |at: usize, x| T::precedes_or_ties(inner[at], x);
            return search(out, values, inner.len(), is_before, |bin, x| {
                select_unpredictable(is_inside(x), bin, count)
            });
        };
        let (bins, written) = vectorized!(_ => out.lend(#[inline(always)] |out| out.map(values, #[inline(always)] |&x| {
            let guess = cast::<f64, i32>((cast::<T, f64>(x) - cast::<T, f64>(first)) * scale);
            guess.max(0).min(count as i32 - 1) as usize
        })));
        // The edges have the last word, since they were rounded.
        for (bin, &x) in bins.iter_mut().zip(values) {
            let fits = T::precedes_or_ties(edges[*bin], x) & T::precedes(x, edges[*bin + 1]);
            *bin = if fits != is_inside(x) { searched(inner, x) } else { select_unpredictable(fits, *bin, count) };
        }
        written
    }
}

#[cold]
fn searched<T: Real>(inner_edges: &[T], x: T) -> usize {
    inner_edges.partition_point(|&edge| edge <= x)
}
