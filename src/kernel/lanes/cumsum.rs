//! Running totals. They start from negative zero, which leaves the first element as it is.

use num_traits::Zero;

use crate::element::{Arithmetic, Number, cast};
use crate::kernel::simd::vectorized;
use crate::storage::{BlankPlane, Plane, Scratch, Written};

#[inline(always)]
fn advanced<T: Number>(total: &mut T::Running, x: T) -> T {
    *total = T::Running::plus(*total, cast(x));
    cast(*total)
}

pub(crate) fn cumsum<'a, T: Number>(out: BlankPlane<'a, T>, src: Plane<'_, T>) -> Written<'a> {
    out.by_rows(|row, out| {
        let mut total = T::Running::negated(T::Running::zero());
        out.map(src.row(row), |&x| advanced(&mut total, x))
    })
}

pub(crate) fn cumsum_columns<'a, T: Number>(out: BlankPlane<'a, T>, src: Plane<'_, T>) -> Written<'a> {
    let mut room = Scratch::<T::Running>::new();
    let totals = room.filled(src.cols(), T::Running::negated(T::Running::zero()));
    vectorized!(_ => out.by_rows(#[inline(always)] |row, out| {
        out.map(src.row(row).iter().zip(&mut *totals), #[inline(always)] |(&x, total)| advanced(total, x))
    }))
}
