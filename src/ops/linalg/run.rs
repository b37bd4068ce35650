//! Makes the results of a routine, and chooses its path by what the operands' types say.

use crate::element::Inexact;
use crate::error::Result;
use crate::exec::linalg::batch::{self, AnySides, Outputs, Routine};
use crate::exec::linalg::{self as exec, joined};
use crate::exec::make;
use crate::layout::PerAxis;
use crate::storage::{Plane, Strided};
use crate::tensor::{Source, SourceMut, Target, same_named_lengths};

/// A result that a routine fills in.
pub(super) trait Output<T>: Target<T> + SourceMut<T> {
    /// The lengths are those of the `batch`, and then the `last`.
    #[inline(always)]
    fn blank(op: &'static str, batch: &[usize], last: &[usize]) -> Result<Self>
    where
        T: Default,
    {
        if const { Self::INLINE } {
            Self::build(make::each(op, const { Self::FIXED }, |_| T::default()))
        } else {
            Self::build(make::defaults(op, joined(batch, last)))
        }
    }

    #[inline(always)]
    fn slots(&mut self) -> &mut [T] {
        self.dense_mut().expect("a new tensor is dense")
    }
}

impl<T, Out: Target<T> + SourceMut<T>> Output<T> for Out {}

/// Whether the type fixes one vector or matrix, whose lengths are worth a kernel of their own.
pub(super) const fn unrolls(lens: &[Option<usize>], most: usize) -> bool {
    match *lens {
        [Some(len)] => 0 < len && len <= most,
        [Some(rows), Some(cols)] => 0 < rows && rows <= most && 0 < cols && cols <= most,
        _ => false,
    }
}

/// Whether faer may get a matrix of `A`, which it does if neither side is shorter than `from`.
pub(super) const fn may_be_large<T, A: Source<T>>(from: usize) -> bool {
    let is_short = matches!(*A::LENS, [.., Some(side), _] | [.., _, Some(side)] if side < from);
    cfg!(feature = "linalg") && !A::INLINE && !is_short && from < usize::MAX
}

/// A matrix, or a vector as one column.
#[inline(always)]
pub(super) fn plane<T>(source: &impl Source<T>) -> Plane<'_, T> {
    source.plane(source.lengths().as_ref(), 1).expect("at most two axes")
}

/// Runs the routine on each matrix.
#[inline(always)]
pub(super) fn each<T: Inexact, R: Routine<T>, A: Source<T>>(routine: &R, a: &A, out: Outputs<'_, T, R>) -> Result<()> {
    if const { unrolls(A::LENS, R::MOST_UNROLLED) } {
        batch::one(routine, plane(a), None, out)
    } else {
        each_of::<T, R, A>(routine, (&a.strided(), None), A::INLINE, out)
    }
}

/// As [`each`], for a view of an `A`.
#[inline(always)]
pub(super) fn each_of<T: Inexact, R: Routine<T>, A: Source<T>>(
    routine: &R,
    operands: (&Strided<'_, T>, Option<&Strided<'_, T>>),
    is_inline: bool,
    out: Outputs<'_, T, R>,
) -> Result<()> {
    if const { may_be_large::<T, A>(R::LARGE_FROM) } {
        batch::each::<T, R, AnySides<true>>(routine, operands, is_inline, out)
    } else {
        batch::each::<T, R, AnySides<false>>(routine, operands, is_inline, out)
    }
}

/// Matrices and their right-hand sides with one batch, and the lengths of the solutions.
pub(super) fn paired<'a, T, A: Source<T>, B: Source<T>>(
    op: &'static str,
    a: &'a A,
    b: &'a B,
) -> Result<([Strided<'a, T>; 2], PerAxis<usize>)> {
    fn batch<X>(axes: &[X]) -> &[X] {
        &axes[..axes.len().saturating_sub(2)]
    }
    let (mut a, mut b) = (a.strided(), b.strided());
    same_named_lengths(op, (batch(A::LENS), batch(a.dims())), (batch(B::LENS), batch(b.dims())))?;
    let dims = exec::pair(op, &mut a, &mut b)?;
    Ok(([a, b], dims))
}

/// The solution that the routine finds for each matrix and its right-hand side.
#[inline(always)]
pub(super) fn solutions<T, R, A: Source<T>, B: Source<T>, Out: Output<T>>(routine: &R, a: &A, b: &B) -> Result<Out>
where
    T: Inexact,
    R: Routine<T, First = T>,
{
    let op = routine.op();
    if const { unrolls(A::LENS, R::MOST_UNROLLED) && unrolls(B::LENS, R::MOST_UNROLLED) } {
        let mut x = Out::blank(op, Out::FIXED.as_ref(), &[])?;
        batch::one(routine, plane(a), Some(plane(b)), (x.slots(), &mut [], &mut []))?;
        return Ok(x);
    }
    let ([a, b], dims) = paired(op, a, b)?;
    let mut x = Out::blank(op, &dims, &[])?;
    each_of::<T, R, A>(routine, (&a, Some(&b)), Out::INLINE, (x.slots(), &mut [], &mut []))?;
    Ok(x)
}

/// The one result of a routine, whose lengths after the batch are `last` of the matrix's.
#[inline(always)]
pub(super) fn result<T: Inexact, R: Routine<T, First: Default>, Out: Output<R::First>, const RANK: usize>(
    routine: &R,
    a: &impl Source<T>,
    last: impl FnOnce([usize; 2]) -> [usize; RANK],
) -> Result<Out> {
    let dims = a.lengths();
    let (batch, sides) = exec::matrices(routine.op(), dims.as_ref())?;
    let mut out = Out::blank(routine.op(), batch, &last(sides))?;
    each(routine, a, (out.slots(), &mut [], &mut []))?;
    Ok(out)
}

/// Passes on an operand whose matrices are square.
#[inline(always)]
pub(super) fn square<'a, T, A: Source<T>>(op: &'static str, a: &'a A) -> Result<&'a A> {
    exec::squares(op, a.lengths().as_ref())?;
    Ok(a)
}
