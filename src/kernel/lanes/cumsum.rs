//! Running totals and products.

use crate::element::{Number, cast};
use crate::kernel::simd::vectorized;
use crate::storage::{BlankPlane, Plane, Scratch, Written};

/// The operation of a running result.
pub(crate) trait Scan {
    /// What leaves the first element as it is.
    fn start<A: Number>() -> A;
    fn step<A: Number>(total: A, x: A) -> A;
}

pub(crate) struct Adding;
pub(crate) struct Multiplying;

impl Scan for Adding {
    #[inline(always)]
    fn start<A: Number>() -> A {
        A::negated(A::zero())
    }
    #[inline(always)]
    fn step<A: Number>(total: A, x: A) -> A {
        A::plus(total, x)
    }
}

impl Scan for Multiplying {
    #[inline(always)]
    fn start<A: Number>() -> A {
        A::one()
    }
    #[inline(always)]
    fn step<A: Number>(total: A, x: A) -> A {
        A::times(total, x)
    }
}

#[inline(always)]
fn advanced<T: Number, F: Scan>(total: &mut T::Running, x: T) -> T {
    *total = F::step(*total, cast(x));
    cast(*total)
}

/// Takes any strides. Each step waits for the one before, so several lanes advance together.
pub(crate) fn scan<'a, T: Number, F: Scan>(out: BlankPlane<'a, T>, src: Plane<'_, T>) -> Written<'a> {
    match src.cols() {
        2 => return scan_short::<T, F, 2>(out, src),
        3 => return scan_short::<T, F, 3>(out, src),
        4 => return scan_short::<T, F, 4>(out, src),
        _ => {}
    }
    out.by_tiles([4, src.cols()], |[first, _], out| {
        let (src, out) = (src.block(first..first + out.rows(), 0..out.cols()).t(), out.t());
        match out.cols() {
            4 => scan_together::<T, F, 4>(out, src),
            3 => scan_together::<T, F, 3>(out, src),
            2 => scan_together::<T, F, 2>(out, src),
            _ => scan_together::<T, F, 1>(out, src),
        }
    })
}

/// Lanes of `N` elements, which end before a tile could be set up.
fn scan_short<'a, T: Number, F: Scan, const N: usize>(out: BlankPlane<'a, T>, src: Plane<'_, T>) -> Written<'a> {
    assert!(src.cols() == N && out.rows() == src.rows());
    out.each_row(
        #[inline(always)]
        |row| {
            let (mut total, mut results) = (F::start(), [T::zero(); N]);
            for (col, result) in results.iter_mut().enumerate() {
                *result = advanced::<T, F>(&mut total, *src.at(row, col));
            }
            results
        },
    )
}

#[inline(always)]
fn scan_together<'a, T: Number, F: Scan, const N: usize>(out: BlankPlane<'a, T>, src: Plane<'_, T>) -> Written<'a> {
    assert!(src.cols() == N && out.rows() == src.rows());
    let mut totals = [F::start(); N];
    out.each_row(
        #[inline(always)]
        |row| {
            let mut results = [T::zero(); N];
            for lane in 0..N {
                results[lane] = advanced::<T, F>(&mut totals[lane], *src.at(row, lane));
            }
            results
        },
    )
}

pub(crate) fn scan_columns<'a, T: Number, F: Scan>(out: BlankPlane<'a, T>, src: Plane<'_, T>) -> Written<'a> {
    let mut room = Scratch::<T::Running>::new();
    let totals = room.filled(src.cols(), F::start());
    vectorized!(_ => out.by_rows(#[inline(always)] |row, out| {
        out.map(src.row(row).iter().zip(&mut *totals), #[inline(always)] |(&x, total)| advanced::<T, F>(total, x))
    }))
}
