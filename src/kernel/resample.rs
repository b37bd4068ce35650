//! Blends neighbouring elements and rows.

use super::simd::vectorized_to_256;
use crate::element::{Float, Real, cast};
use crate::storage::{Blank, Written};

/// Where one position of a resampled axis reads: two neighbours, and the share of the second.
#[derive(Clone, Copy)]
pub(crate) struct Tap<W> {
    pub(crate) at: [usize; 2],
    pub(crate) share: W,
}

impl<W: Float> Tap<W> {
    #[inline(always)]
    pub(crate) fn blend(self, first: W, second: W) -> W {
        first * (W::one() - self.share) + second * self.share
    }
}

/// Gives one element for each tap. A row that has so many already is only widened.
#[inline(never)]
pub(crate) fn blend_along<T: Real, W: Float>(out: &mut [W], row: &[T], taps: &[Tap<W>]) {
    if row.len() == out.len() {
        return out.iter_mut().zip(row).for_each(|(out, &x)| *out = cast(x));
    }
    out.iter_mut().zip(taps).for_each(|(out, tap)| *out = tap.blend(cast(row[tap.at[0]]), cast(row[tap.at[1]])));
}

/// Integers are rounded to the nearest.
#[inline(always)]
pub(crate) fn narrowed<T: Real, W: Float>(x: W) -> T {
    cast(if T::IS_INTEGER { x + W::lit(0.5).copysign(x) } else { x })
}

/// Blends two rows, or with no tap takes the first.
#[inline]
pub(crate) fn blend_rows<'a, T: Real, W: Float>(
    out: Blank<'a, T>,
    rows: [&[W]; 2],
    tap: Option<Tap<W>>,
) -> Written<'a> {
    let Some(tap) = tap else { return out.map(rows[0], |&x| narrowed(x)) };
    vectorized_to_256!(_ => out.map(rows[0].iter().zip(rows[1]), #[inline(always)] |(&x, &y)| narrowed(tap.blend(x, y))))
}
