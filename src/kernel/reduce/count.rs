//! Counts the elements that pass a test, in 16-bit lanes, of which a vector holds many.

use super::fold::{fold_columns, fold_run};
use super::{PerColumn, Positions, Reducer};
use crate::element::{Element, cast};
use crate::kernel::simd::Isa;
use crate::storage::Plane;

/// The most elements whose count fits a lane, in whole vectors.
const MOST: usize = 1 << 15;

#[inline(always)]
pub(super) fn in_run<T: Copy>(run: &[T], ahead: Option<isize>, test: impl Fn(T) -> bool + Copy) -> usize {
    let mut count = 0;
    for part in run.chunks(MOST) {
        count += usize::from(fold_run(
            (part, ahead),
            0,
            #[inline(always)]
            |x| u16::from(test(x)),
            u16::wrapping_add,
        ));
    }
    count
}

/// Has `add` put the count of each column into its partial result, in one or more parts.
#[inline(always)]
pub(super) fn in_columns<T: Copy, Partial>(
    plane: Plane<'_, T>,
    out: &mut [Partial],
    test: impl Fn(T) -> bool,
    add: impl Fn(&mut Partial, usize),
) {
    let mut room = PerColumn::new();
    let counts = room.filled(out.len(), 0u16);
    for first in (0..plane.rows()).step_by(MOST) {
        fold_columns(
            plane.block(first..plane.rows().min(first + MOST), 0..out.len()),
            counts,
            #[inline(always)]
            |x, _| u16::from(test(x)),
            u16::wrapping_add,
        );
        for (out, &count) in out.iter_mut().zip(&*counts) {
            add(out, count.into());
        }
    }
}

#[inline(always)]
fn is_nonzero<T: Element>(x: T) -> bool {
    x != cast(false)
}

pub(crate) struct CountNonzero;

impl<T: Element> Reducer<T> for CountNonzero {
    type Partial = usize;
    type Out = usize;
    const EXACT: bool = true;

    #[inline]
    fn of_nothing() -> Option<usize> {
        Some(0)
    }
    #[inline(always)]
    fn of_run<I: Isa>(_: I, run: &[T], ahead: Option<isize>, _: Positions) -> usize {
        in_run(run, ahead, is_nonzero)
    }
    #[inline(always)]
    fn of_columns<I: Isa>(_: I, plane: Plane<'_, T>, _: Positions, out: &mut [usize]) {
        out.fill(0);
        in_columns(plane, out, is_nonzero, |total, count| *total += count);
    }
    #[inline(always)]
    fn merge(a: usize, b: usize) -> usize {
        a + b
    }
    #[inline(always)]
    fn finish(count: usize, _: usize) -> usize {
        count
    }
}
