//! Medians and quantiles, by selection.

use core::mem::MaybeUninit;

use super::keys::{element, key, sort_first, sort_where};
use super::{Trend, trend};
use crate::element::{Float, Integer, Number, cast};
use crate::kernel::simd::vectorized;
use crate::storage::{Blank, BlankPlane, Plane, Written, write_into};

/// More quantiles than this leave too little of a sort out.
const MOST_SELECTED: usize = 32;

#[derive(Clone, Copy)]
pub(crate) enum Ranks<'q> {
    /// The middle element, or the mean of the middle two. That rounds otherwise than the quantile 0.5.
    Median,
    /// Each is in `0..=1`.
    Quantiles(&'q [f64]),
}

impl Ranks<'_> {
    #[inline]
    pub(crate) fn fractions(&self) -> &[f64] {
        match self {
            Self::Median => &[0.5],
            Self::Quantiles(fractions) => fractions,
        }
    }
}

/// The two ranks around a quantile of `len` elements, and how far it lies from the first.
#[inline]
fn place(fraction: f64, len: usize) -> ([usize; 2], f64) {
    let exact = (len - 1) as f64 * fraction;
    let before = (exact as usize).min(len - 1);
    ([before, (before + 1).min(len - 1)], exact - before as f64)
}

/// Writes a row of results for each lane. `room` is as long as one, and they are not empty.
pub(crate) fn quantiles<'a, T: Float, K: Integer>(
    out: BlankPlane<'a, T>,
    src: Plane<'_, T>,
    ranks: Ranks<'_>,
    room: &mut [MaybeUninit<K>],
) -> Written<'a> {
    let (len, fractions) = (src.cols(), ranks.fractions());
    let mut around = [[0; 2]; MOST_SELECTED];
    around.iter_mut().zip(fractions).for_each(|(slot, &fraction)| *slot = place(fraction, len).0);
    out.by_rows(|row, out| {
        let lane = src.row(row);
        match trend::<T, K>(lane) {
            Trend::Rising if !lane[len - 1].is_nan() => return interpolate(out, ranks, len, |rank| lane[rank]),
            Trend::Falling if !lane[0].is_nan() => return interpolate(out, ranks, len, |rank| lane[len - 1 - rank]),
            _ => {}
        }
        let room = &mut *room;
        let (keys, has_nan) = vectorized!(_ => {
            let mut largest = K::min_value();
            let keys = write_into(room, #[inline(always)] |room| room.map(lane, #[inline(always)] |&x| {
                let key = key::<T, K>(x);
                largest = largest.max(key);
                key
            }));
            (keys, largest == K::max_value())
        });
        if has_nan {
            return out.fill(T::nan());
        }
        match around.get(..fractions.len()) {
            Some(around) => sort_where(keys, &|part| around.iter().any(|&[a, b]| a < part.end && part.start <= b)),
            None => sort_first(keys, len),
        }
        interpolate(out, ranks, len, |rank| element(keys[rank]))
    })
}

/// The operations are NumPy's, in its order.
#[inline(always)]
fn interpolate<'a, T: Float>(
    out: Blank<'a, T>,
    ranks: Ranks<'_>,
    len: usize,
    of_rank: impl Fn(usize) -> T,
) -> Written<'a> {
    out.map(ranks.fractions(), |&fraction| {
        let (around, along) = place(fraction, len);
        let [a, b] = around.map(|rank| cast::<T, T::Work>(of_rank(rank)));
        cast(match ranks {
            Ranks::Median if len % 2 == 1 => a,
            Ranks::Median => (a + b) * T::Work::lit(0.5),
            Ranks::Quantiles(_) if along < 0.5 => a + (b - a) * T::Work::lit(along),
            Ranks::Quantiles(_) => b - (b - a) * T::Work::lit(1.0 - along),
        })
    })
}
