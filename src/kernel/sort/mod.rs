//! Stable sorts, and what rests on an order. NaN is the largest value, and the two zeros are equal.

#[cfg(feature = "alloc")]
pub(crate) mod bins;
pub(crate) mod keys;
pub(crate) mod members;
mod merge;
mod packed;
pub(crate) mod quantile;
mod radix;
mod ranks;
#[cfg(feature = "alloc")]
pub(crate) mod runs;
pub(crate) mod search;
mod top;

pub(crate) use top::top_positions;

use super::copy::write_plane;
use super::simd::vectorized;
use crate::element::{Integer, Ordered, cast};
use crate::storage::{Alike, Blank, BlankPlane, Plane, Written};
use keys::{decoded, encoded, key};
use packed::Packing;

/// [`keys::sort_first`], or the same on several threads.
pub(crate) type Sorter<K> = fn(&mut [K], usize);

/// The key that is as wide as a position.
#[cfg(target_pointer_width = "64")]
pub(crate) type Word = i64;
#[cfg(not(target_pointer_width = "64"))]
pub(crate) type Word = i32;

/// Shorter lanes are sorted in less time than it takes to look for a [`Trend`].
const TREND_FROM: usize = 32;
/// Shorter lanes change to keys and back all together, which fills vectors.
const ALONE_FROM: usize = 512;

#[derive(Clone, Copy, PartialEq)]
enum Trend {
    /// No element is less than the one before it.
    Rising,
    /// No element is greater than the one before it, and some are less.
    Falling,
    Unknown,
}

#[inline(always)]
fn trend<T: Ordered, K: Integer>(lane: &[T]) -> Trend {
    if lane.len() < TREND_FROM {
        return Trend::Unknown;
    }
    // Nearly all random lanes show it at once.
    let ([mut rises, mut falls], mut start) = (rises_and_falls::<T, K>(&lane[..6]), 0);
    if rises & falls {
        return Trend::Unknown;
    }
    vectorized!(_ => {
        while start + 1 < lane.len() && !(rises & falls) {
            let end = lane.len().min((4 * start).clamp(64, start + 4096) + 1);
            let part = rises_and_falls::<T, K>(&lane[start..end]);
            (rises, falls, start) = (rises | part[0], falls | part[1], end - 1);
        }
        if !falls { Trend::Rising } else if !rises { Trend::Falling } else { Trend::Unknown }
    })
}

#[inline(always)]
fn rises_and_falls<T: Ordered, K: Integer>(part: &[T]) -> [bool; 2] {
    // Flags as wide as the keys need no shuffles.
    let (mut rises, mut falls, flag) = (K::zero(), K::zero(), |set| if set { !K::zero() } else { K::zero() });
    for (&a, &b) in part.iter().zip(&part[1..]) {
        let (a, b) = (key::<T, K>(a), key::<T, K>(b));
        (rises, falls) = (rises | flag(a < b), falls | flag(a > b));
    }
    [rises != K::zero(), falls != K::zero()]
}

/// Writes positions of a lane with a [`Trend`] from its end back, but those of equal elements forwards.
fn backwards<'a, T: Ordered, K: Integer>(out: Blank<'a, usize>, lane: &[T]) -> Written<'a> {
    let (mut out, mut end) = (out.writer(), lane.len());
    while out.room() > 0 {
        let (last, mut start) = (key::<T, K>(lane[end - 1]), end - 1);
        while start > 0 && key::<T, K>(lane[start - 1]) == last {
            start -= 1;
        }
        if start + 1 == end {
            out.push(start)
        } else {
            out.map(start..end, |at| at)
        }
        end = start;
    }
    out.finish()
}

pub(crate) fn sort<'a, T: Ordered, K: Integer>(
    out: BlankPlane<'a, T>,
    src: Plane<'_, T>,
    sorter: Sorter<K>,
) -> Written<'a> {
    let Some(as_bits) = Alike::<T, K>::new() else {
        return out.by_rows(|row, out| {
            let falses = src.row(row).iter().filter(|&&x| !cast::<T, bool>(x)).count();
            out.each(|at| cast(at >= falses))
        });
    };
    // The networks are as fast for keys that fill their vectors' lanes.
    if const { size_of::<K>() < 4 } && ranks::suit(src) {
        return ranks::write(out, src, key::<T, K>, |lane, at| lane[at]);
    }
    as_bits.write_plane(out, |out| {
        let bits = as_bits.plane(src);
        let (mut out, written) = out.lend(|out| write_plane(out, bits, false));
        if src.cols() < ALONE_FROM
            && let Ok(all) = out.reborrow().into_slice()
        {
            sort_lanes::<T, K>(all, bits, |keys, _| match trend::<K, K>(keys) {
                Trend::Rising => {}
                Trend::Falling => keys.reverse(),
                Trend::Unknown => keys::sort_first(keys, usize::MAX),
            });
            return written;
        }
        for row in 0..src.rows() {
            let sorter = match trend::<T, K>(src.row(row)) {
                Trend::Rising => continue,
                Trend::Falling => |keys: &mut [K], _| keys.reverse(),
                Trend::Unknown if const { size_of::<K>() == 1 } && src.cols() >= radix::SORT_FROM => {
                    |keys: &mut [K], _| radix::sort(keys)
                }
                Trend::Unknown => sorter,
            };
            sort_lanes::<T, K>(out.row(row), bits.block(row..row + 1, 0..src.cols()), sorter);
        }
        written
    })
}

/// `lanes` are a copy of the rows of `bits`, which are those of elements.
fn sort_lanes<T: Ordered, K: Integer>(lanes: &mut [K], bits: Plane<'_, K>, sorter: Sorter<K>) {
    let all = &mut *lanes;
    let lost = vectorized!(_ => {
        let mut lost = K::zero();
        for x in all {
            let key = encoded::<T, K>(*x);
            (*x, lost) = (key, lost | (decoded::<T, K>(key) ^ *x));
        }
        lost
    });
    lanes.chunks_exact_mut(bits.cols()).for_each(|keys| sorter(keys, usize::MAX));
    if lost == K::zero() {
        return vectorized!(_ => for x in lanes {
            *x = decoded::<T, K>(*x);
        });
    }
    // Zeros and NaNs are the only elements with one key that can be told apart. They come again from the source.
    for (row, lane) in lanes.chunks_exact_mut(bits.cols()).enumerate() {
        let shared = [K::zero(), K::max_value()].map(|shared| (shared, lane.partition_point(|&key| key < shared)));
        let shared = shared.map(|(shared, start)| (shared, start..lane.partition_point(|&key| key <= shared)));
        lane.iter_mut().for_each(|x| *x = decoded::<T, K>(*x));
        for (shared, places) in shared {
            let originals = bits.row(row).iter().filter(|&&x| encoded::<T, K>(x) == shared);
            lane[places].iter_mut().zip(originals).for_each(|(slot, &x)| *slot = x);
        }
    }
}

pub(crate) fn argsort<'a, T: Ordered, K: Integer>(
    out: BlankPlane<'a, usize>,
    src: Plane<'_, T>,
    sorter: Sorter<Word>,
) -> Written<'a> {
    if ranks::suit(src) {
        return ranks::write(out, src, key::<T, K>, |_, at| at);
    }
    let as_words = Alike::<usize, Word>::new().expect("integers of one size");
    out.by_rows(|row, out| {
        let lane = src.row(row);
        match trend::<T, K>(lane) {
            Trend::Rising => out.each(|at| at),
            Trend::Falling => backwards::<T, K>(out, lane),
            Trend::Unknown if const { size_of::<K>() <= 2 } && radix::suits_argsort::<K>(lane.len()) => {
                radix::argsort::<T, K>(out, lane)
            }
            Trend::Unknown => as_words.write(out, |out| {
                let (packing, words, written) = Packing::of_lane(out, lane, key::<T, K>);
                merge::sort(words, sorter);
                packing.unpack(words, &|at| key::<T, K>(lane[at]));
                written
            }),
        }
    })
}
