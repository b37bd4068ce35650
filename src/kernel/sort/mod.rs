//! Stable sorts. NaN is the largest value, and the two zeros are equal.

mod top;

pub(crate) use top::top_positions;

use crate::element::{Ordered, Value};
use crate::storage::{BlankPlane, Plane, Written};

/// An integer with the element's place in the order.
#[inline(always)]
fn key<T: Ordered>(x: T) -> u64 {
    const SIGN: u64 = 1 << 63;
    let of_float = |x: f64| match (x + 0.0).to_bits() {
        _ if x.is_nan() => u64::MAX,
        bits => bits ^ ((bits as i64 >> 63) as u64 | SIGN),
    };
    match T::to_value(x) {
        Value::Signed(x) => x as u64 ^ SIGN,
        Value::Unsigned(x) => x,
        Value::Single(x) => match (x + 0.0).to_bits() {
            _ if x.is_nan() => u32::MAX.into(),
            bits => (bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)).into(),
        },
        Value::Double(x) | Value::Complex(x, _) => of_float(x),
    }
}

pub(crate) fn sort<'a, T: Ordered>(out: BlankPlane<'a, T>, src: Plane<'_, T>) -> Written<'a> {
    out.by_rows(|row, out| {
        let (lane, zero) = (src.row(row).iter().copied(), T::default());
        let (numbers, nans) = (lane.clone().filter(|&x| !T::unordered(x)), lane.clone().filter(|&x| T::unordered(x)));
        let (nans_last, written) = out.lend(|out| out.collect(numbers.chain(nans.clone())));
        let sorted = &mut nans_last[..src.cols() - nans.count()];
        // The library notices a falling lane only if it has no ties.
        if sorted.is_sorted_by(|a, b| a >= b) {
            sorted.reverse();
        } else {
            sorted.sort_unstable_by(|a, b| if a < b { core::cmp::Ordering::Less } else { (a > b).cmp(&false) });
        }
        // Zeros are the only equal numbers that can be told apart.
        let zeros = sorted.partition_point(|&x| x < zero)..sorted.partition_point(|&x| x <= zero);
        sorted[zeros].iter_mut().zip(lane.filter(|&x| x == zero)).for_each(|(slot, x)| *slot = x);
        written
    })
}

pub(crate) fn argsort<'a, T: Ordered>(out: BlankPlane<'a, usize>, src: Plane<'_, T>) -> Written<'a> {
    out.by_rows(|row, out| {
        let (lane, (positions, written)) = (src.row(row), out.lend(|out| out.each(|at| at)));
        if lane.is_sorted_by(|a, b| a > b) {
            positions.reverse();
        } else if !lane.is_sorted() {
            order(positions, |at| key(lane[at]));
        }
        written
    })
}

/// Sorts positions by their keys, and equal ones by position.
///
/// The leading bits of each key go into the spare bits of its position, so that most comparisons look nothing up.
#[inline]
fn order(positions: &mut [usize], key: impl Fn(usize) -> u64) {
    let (least, most, used) = positions.iter().fold((u64::MAX, 0, 1), |(least, most, used), &at| {
        let key = key(at);
        (least.min(key), most.max(key), used | at)
    });
    let position_bits = usize::MAX >> used.leading_zeros();
    let spare = (most.wrapping_sub(least) | 1).leading_zeros();
    for at in positions.iter_mut() {
        *at |= ((key(*at) - least) << spare >> (u64::BITS - usize::BITS)) as usize & !position_bits;
    }
    positions.sort_unstable();
    for run in positions.chunk_by_mut(|a, b| a ^ b <= position_bits) {
        run.iter_mut().for_each(|at| *at &= position_bits);
        if run.len() > 1 {
            run.sort_unstable_by_key(|&at| (key(at), at));
        }
    }
}
