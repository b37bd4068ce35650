//! Copies between matrices of any strides and dense working room, and the checks that go with them.

use super::Work;
use crate::element::{Field, Inexact, Number, cast};
use crate::kernel::copy::write_plane;
use crate::storage::{Alike, BlankPlane, Plane, PlaneMut};

/// The column-major matrix at the start of `elements`.
#[inline(always)]
pub(super) fn by_columns<W>(elements: &[W], [rows, cols]: [usize; 2]) -> Plane<'_, W> {
    Plane::from_slice(elements, cols, rows).t()
}

/// The same matrix, if the element types are one.
#[inline(always)]
pub(super) fn retyped<T: Number, U: Number>(src: Plane<'_, T>) -> Option<Plane<'_, U>> {
    Alike::new().filter(|_| T::DTYPE == U::DTYPE).map(|alike| alike.plane(src))
}

/// Writes `src` to `dst` in row-major order.
#[inline(always)]
pub(super) fn copy<T: Number, U: Number, const UNROLLED: bool>(src: Plane<'_, T>, dst: &mut [U]) {
    /// Fewer elements do not repay the choice of a kernel.
    const TRANSPOSED_IN_REGISTERS_FROM: usize = 256;

    #[inline(never)]
    fn of_any_size<T: Number, U: Number>(src: Plane<'_, T>, dst: &mut [U]) {
        match retyped(src) {
            _ if dst.is_empty() => {}
            Some(src) if dst.len() >= TRANSPOSED_IN_REGISTERS_FROM => {
                BlankPlane::overwrite(PlaneMut::from_slice(dst, src.rows(), src.cols()), |out| {
                    write_plane(out, src, false)
                });
            }
            _ => copy::<T, U, true>(src, dst),
        }
    }

    if const { !UNROLLED } {
        return of_any_size(src, dst);
    }
    for row in 0..src.rows() {
        let slots = &mut dst[row * src.cols()..][..src.cols()];
        if src.has_dense_rows() {
            slots.iter_mut().zip(src.row(row)).for_each(|(slot, &x)| *slot = cast(x));
        } else {
            slots.iter_mut().enumerate().for_each(|(col, slot)| *slot = cast(*src.at(row, col)));
        }
    }
}

/// Whether every element will be finite as a `T`.
#[inline(always)]
pub(super) fn all_fit<W: Field, T: Inexact>(work: &[W]) -> bool {
    work.iter().fold(true, |finite, &x| finite & cast::<T, Work<T>>(cast(x)).is_bounded())
}

/// Whether the elements are finite in the rows and columns that were `read`.
#[cold]
pub(super) fn is_finite<T: Number>(a: Plane<'_, T>, read: fn(usize, usize) -> bool) -> bool {
    a.cols() == 0
        || (0..a.rows()).all(|row| (0..a.cols()).all(|col| !T::left_the_range(*a.at(row, col)) || !read(row, col)))
}
