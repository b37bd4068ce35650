//! Sorts of short lanes, several at a time with one in each lane of a vector. An element's rank is a count of
//! comparisons, which is stable and needs no branch or shuffle.

use crate::element::{Integer, cast};
use crate::kernel::simd::vectorized_to_256;
use crate::storage::{BlankPlane, Plane, Written};

/// The comparisons grow with the square of the length, and beyond this a sort of each lane is faster.
pub(super) const LONGEST: usize = 32;
const TOGETHER: usize = 8;

/// Whether the lanes are short, and fill enough of a vector.
pub(super) fn suit<T>(src: Plane<'_, T>) -> bool {
    src.cols() <= LONGEST && src.rows() >= TOGETHER / 2
}

/// Writes `value` of each row's positions, in the stable order of their keys, for as many as `out` has columns.
#[inline(always)]
pub(super) fn write<'a, T: Copy, K: Integer, U>(
    out: BlankPlane<'a, U>,
    src: Plane<'_, T>,
    key: impl Fn(T) -> K + Copy,
    value: impl Fn(&[T], usize) -> U,
) -> Written<'a> {
    let (mut keys, mut orders) = ([[K::zero(); TOGETHER]; LONGEST], [[0; LONGEST]; TOGETHER]);
    out.by_rows(|row, out| {
        if row % TOGETHER == 0 {
            let (keys, orders) = (&mut keys[..src.cols()], &mut orders);
            vectorized_to_256!(_ => {
                let mut lanes = [src.row(row); TOGETHER];
                for (row, lane) in (row..).zip(&mut lanes) {
                    *lane = &src.row(row.min(src.rows() - 1))[..keys.len()];
                }
                for (at, keys) in keys.iter_mut().enumerate() {
                    for row in 0..TOGETHER {
                        keys[row] = key(lanes[row][at]);
                    }
                }
                order(keys, orders);
            });
        }
        let lane = src.row(row);
        out.map(&orders[row % TOGETHER], |&at| value(lane, at.into()))
    })
}

#[inline(always)]
fn order<K: Integer>(keys: &[[K; TOGETHER]], orders: &mut [[u8; LONGEST]; TOGETHER]) {
    let mut falls = [K::zero(); TOGETHER];
    for (before, after) in keys.iter().zip(&keys[1..]) {
        count_less(&mut falls, after, before);
    }
    if falls == [K::zero(); TOGETHER] {
        return orders.fill(const { ramp(false) });
    }
    if falls == [cast(keys.len() - 1); TOGETHER] {
        let backwards = &const { ramp(true) }[LONGEST - keys.len()..];
        return orders.iter_mut().for_each(|order| order[..keys.len()].copy_from_slice(backwards));
    }
    for (at, own) in keys.iter().enumerate() {
        let (mut passed, mut overtaken) = ([K::zero(); TOGETHER], [K::zero(); TOGETHER]);
        for earlier in &keys[..at] {
            count_less(&mut passed, own, earlier);
        }
        for later in &keys[at + 1..] {
            count_less(&mut overtaken, later, own);
        }
        for row in 0..TOGETHER {
            let rank = at.wrapping_add(cast(K::minus(overtaken[row], passed[row])));
            orders[row][rank % LONGEST] = at as u8;
        }
    }
}

#[inline(always)]
fn count_less<K: Integer>(counts: &mut [K; TOGETHER], a: &[K; TOGETHER], b: &[K; TOGETHER]) {
    // This keeps the compiler from making vectors of the loop around this one.
    core::hint::black_box(());
    for row in 0..TOGETHER {
        counts[row] = K::plus(counts[row], if a[row] < b[row] { K::one() } else { K::zero() });
    }
}

const fn ramp(backwards: bool) -> [u8; LONGEST] {
    let (mut all, mut at) = ([0; LONGEST], 0);
    while at < LONGEST {
        all[at] = if backwards { LONGEST - 1 - at } else { at } as u8;
        at += 1;
    }
    all
}
