//! Elimination on one matrix. Its type sizes the working copies, so that those of a small one stay in registers.

use super::run::{may_be_large, plane, unrolls};
use crate::element::{Inexact, cast};
use crate::error::Result;
use crate::exec::linalg::batch::Task;
use crate::exec::linalg::{self as exec, MOST_UNROLLED, Work, systems};
use crate::shape::ShapeParts;
use crate::storage::{Plane, with_defaults};
use crate::tensor::{Source, Target};

/// Room on the stack for a working copy of a tensor of shape `S`. It is empty if a length is `Dyn`.
pub(super) type Room<T, S> = <S as ShapeParts>::Array<Work<T>>;

/// Calls a function of `exec`, unrolled if the matrix `$A` is small and `$also` holds.
macro_rules! by_size {
    ($name:ident($($argument:expr),+), $op:expr, $A:ty $(, $also:expr)?) => {
        if const { unrolls(<$A>::LENS, MOST_UNROLLED) $(&& $also)? } {
            systems::$name::<_, true, false>($($argument),+)
        } else if const { may_be_large::<T, $A>(systems::LARGE_FROM) } {
            systems::$name::<_, false, true>($($argument),+)
        } else {
            systems::$name::<_, false, false>($($argument),+)
        }
        .map_err(|fault| fault.in_op($op))
    };
}

/// Lends zeros for a working copy of an operand `A`. Stacks may be small, so it is on the heap unless it is small itself,
/// or the operation may not allocate.
#[inline(always)]
fn with_copy<T: Inexact, A: Source<T>, Room, R>(
    op: &'static str,
    len: usize,
    body: impl FnOnce(&mut [Work<T>]) -> Result<R>,
) -> Result<R> {
    if const { A::INLINE || size_of::<Room>() <= 8 << 10 || !cfg!(feature = "alloc") } {
        with_defaults::<Room, _, _>(op, len, body)
    } else {
        with_defaults::<(), _, _>(op, len, body)
    }
}

#[inline(always)]
fn square<'a, T>(op: &'static str, a: &'a impl Source<T>) -> Result<(Plane<'a, T>, usize)> {
    let n = exec::side(op, a.lengths())?;
    Ok((plane(a), n))
}

#[inline(always)]
pub(super) fn det<T: Inexact, A: Source<T>, Room>(a: &A) -> Result<T> {
    match systems::det_by_formula(square("det", a)?.0) {
        Some(det) => Ok(det),
        None => eliminated_det::<T, A, Room>(a),
    }
}

/// Not `inline(always)`, so that a caller with a closed formula stays small.
#[inline]
fn eliminated_det<T: Inexact, A: Source<T>, Room>(a: &A) -> Result<T> {
    let (a, n) = square("det", a)?;
    with_copy::<T, A, Room, _>(
        "det",
        n * n,
        #[inline(always)]
        |work| Ok(cast(by_size!(det(Task::alone(a, None, work)), "det", A)?.value())),
    )
}

#[inline(always)]
pub(super) fn solve<T: Inexact, A: Source<T>, B: Source<T>, Room, RhsRoom, Out: Target<T>>(
    a: &A,
    b: &B,
) -> Result<Out> {
    let (op, dims) = ("solve", b.lengths());
    let (a, n) = square(op, a)?;
    let width = exec::right_hand_columns(op, &[n, n], dims.as_ref())?;
    with_copy::<T, B, RhsRoom, _>(
        op,
        n * width,
        #[inline(always)]
        |x| {
            with_copy::<T, A, Room, _>(
                op,
                n * n,
                #[inline(always)]
                |work| {
                    by_size!(
                        solve(Task::alone(a, Some(plane(b)), work), false, x),
                        op,
                        A,
                        unrolls(B::LENS, 2 * MOST_UNROLLED)
                    )
                },
            )?;
            Out::build(systems::rounded(op, dims, x))
        },
    )
}

#[inline(always)]
pub(super) fn inverse<T: Inexact, A: Source<T>, Room, Out: Target<T>>(a: &A) -> Result<Out> {
    // The test is a constant, so that a debug build reserves no stack for a large result that cannot come from here.
    if const { !matches!(A::LENS, [Some(4..), _]) } {
        let (matrix, n) = square("inverse", a)?;
        if let Some(inverse) = systems::inverse_by_formula(matrix) {
            return Out::build(systems::rounded("inverse", [n, n], &inverse));
        }
    }
    eliminated_inverse::<T, A, Room, Out>(a)
}

#[inline]
fn eliminated_inverse<T: Inexact, A: Source<T>, Room, Out: Target<T>>(a: &A) -> Result<Out> {
    let op = "inverse";
    let (a, n) = square(op, a)?;
    with_copy::<T, A, Room, _>(
        op,
        n * n,
        #[inline(always)]
        |x| {
            with_copy::<T, A, Room, _>(
                op,
                n * n,
                #[inline(always)]
                |work| by_size!(solve(Task::alone(a, None, work), true, x), op, A),
            )?;
            Out::build(systems::rounded(op, [n, n], x))
        },
    )
}

#[inline(always)]
pub(super) fn cholesky<T: Inexact, A: Source<T>, Room, Out: Target<T>>(a: &A) -> Result<Out> {
    let op = "cholesky";
    let (a, n) = square(op, a)?;
    with_copy::<T, A, Room, _>(
        op,
        n * n,
        #[inline(always)]
        |work| {
            by_size!(cholesky(Task::alone(a, None, work)), op, A)?;
            Out::build(systems::rounded(op, [n, n], work))
        },
    )
}
