//! Determinants, linear systems and factors of square matrices.

use crate::element::Float;
use crate::error::{OrPanic, Result};
use crate::exec::linalg::{self as exec, MOST_UNROLLED};
use crate::kinds::{Joint, Owned, Storage};
use crate::shape::{Shape, ShapeParts, Solve, Square};
use crate::storage::{Plane, with_defaults};
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};
use crate::{Operand, TensorBase};

/// Room on the stack for a working copy of a tensor of shape `S`. It is empty if a length is `Dyn`.
type Room<T, S> = <S as ShapeParts>::Array<<T as crate::element::Floating>::Work>;

/// # Linear algebra
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The determinant. It overflows only if the result does, and is NaN if an element is not finite.
    ///
    /// It is no test for a singular matrix: rounding can leave that of one off zero, and that of a regular one can
    /// underflow. [`inverse`](Self::inverse) and [`solve`](Self::solve) weigh the pivots against an estimate of their
    /// rounding error instead, and refuse a matrix that they cannot tell from a singular one.
    ///
    /// # Panics
    /// If there is no memory for a working copy.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[4.0, 2.0], [1.0, 3.0]].det(), 10.0);
    /// ```
    #[inline]
    #[track_caller]
    #[doc(alias = "determinant")]
    pub fn det(&self) -> T
    where
        T: Float,
        S: Square,
    {
        det::<T, _, Room<T, S>>(self).or_panic()
    }

    /// The `x` for which `self.matmul(x)` is `rhs`, a vector or a matrix. It is faster and more accurate than
    /// multiplying by the [`inverse`](Self::inverse).
    ///
    /// This is Gaussian elimination with partial pivoting, on rows that are first scaled to one size.
    ///
    /// # Errors
    /// [`Singular`](crate::ErrorKind::Singular) if a pivot is no more than its estimated rounding error, which does
    /// not depend on the scale of rows or columns. [`NotFinite`](crate::ErrorKind::NotFinite) if an
    /// operand or the solution holds NaN or infinity. Also if two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[2.0, 1.0], [1.0, 3.0]].solve(inline![4.0, 7.0])?, inline![1.0, 2.0]);
    /// assert!(inline![[1.0, 2.0], [2.0, 4.0]].solve(inline![1.0, 1.0]).is_err());
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn solve<R: Operand<T, Shape = Rhs>, Rhs: Shape>(&self, rhs: R) -> Result<Joint<T, Rhs, K, R::Storage>>
    where
        T: Float,
        S: Solve<Rhs>,
    {
        solve::<T, _, _, Room<T, S>, Room<T, Rhs>, _>(self, &rhs)
    }

    /// The inverse matrix.
    ///
    /// # Errors
    /// As [`solve`](Self::solve): if the matrix is singular, or it or its inverse is not finite.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[2.0, 1.0], [1.0, 1.0]].inverse()?, inline![[1.0, -1.0], [-1.0, 2.0]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    #[doc(alias = "inv", alias = "try_inverse")]
    pub fn inverse(&self) -> Result<Owned<T, S, K>>
    where
        T: Float,
        S: Square,
    {
        inverse::<T, _, Room<T, S>, _>(self)
    }

    /// The lower triangular `l` for which `l.matmul(l.t())` is this symmetric matrix. As in NumPy, only the lower
    /// triangle is read.
    ///
    /// # Errors
    /// [`NotPositiveDefinite`](crate::ErrorKind::NotPositiveDefinite) if a pivot is negative or lost in rounding, and
    /// [`NotFinite`](crate::ErrorKind::NotFinite) if it holds NaN or infinity.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[4.0, 2.0], [2.0, 10.0]].cholesky()?, inline![[2.0, 0.0], [1.0, 3.0]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn cholesky(&self) -> Result<Owned<T, S, K>>
    where
        T: Float,
        S: Square,
    {
        cholesky::<T, _, Room<T, S>, _>(self)
    }
}

/// # Linear algebra
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// The determinant, as in [`TensorBase::det`].
    ///
    /// # Errors
    /// Unless this is a square matrix.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[4.0, 2.0], [1.0, 3.0]].into_dyn().det()?, 10.0);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn det(&self) -> Result<T>
    where
        T: Float,
    {
        det::<T, _, ()>(self)
    }

    /// The `x` for which `self.matmul(x)` is `rhs`, as in [`TensorBase::solve`].
    ///
    /// # Errors
    /// Unless the shapes are `[N, N]`, and `[N]` or `[N, K]`. If the matrix is singular, or a value is not finite.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[2.0, 1.0], [1.0, 3.0]].into_dyn();
    /// assert_eq!(a.solve(tensor![4.0, 7.0])?.to_vec(), [1.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn solve(&self, rhs: impl Operand<T>) -> Result<DynTensor<T>>
    where
        T: Float,
    {
        solve::<T, _, _, (), (), _>(self, &rhs)
    }

    /// The inverse matrix, as in [`TensorBase::inverse`].
    ///
    /// # Errors
    /// If the matrix is not square or is singular, or it or its inverse is not finite.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[4.0]].into_dyn().inverse()?.to_vec(), [0.25]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn inverse(&self) -> Result<DynTensor<T>>
    where
        T: Float,
    {
        inverse::<T, _, (), _>(self)
    }

    /// The lower Cholesky factor, as in [`TensorBase::cholesky`].
    ///
    /// # Errors
    /// Unless the matrix is square, finite and positive definite.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[4.0, 2.0], [2.0, 10.0]].into_dyn().cholesky()?.to_vec(), [2.0, 0.0, 1.0, 3.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn cholesky(&self) -> Result<DynTensor<T>>
    where
        T: Float,
    {
        cholesky::<T, _, (), _>(self)
    }
}

/// Whether the type fixes every length, to one that is worth a kernel of its own.
const fn unrolls(lens: &[Option<usize>], most: usize) -> bool {
    match lens {
        [] => false,
        [Some(len)] => *len <= most,
        [first, rest @ ..] => matches!(first, Some(len) if *len <= most) && unrolls(rest, most),
    }
}

/// Calls a function of `exec`, unrolled if the matrix `$A` is small and `$also` holds.
macro_rules! by_size {
    ($name:ident($($argument:expr),+), $A:ty $(, $also:expr)?) => {
        if const { unrolls(<$A>::LENS, MOST_UNROLLED) $(&& $also)? } {
            exec::$name::<_, true>($($argument),+)
        } else {
            exec::$name::<_, false>($($argument),+)
        }
    };
}

/// Lends zeros for a working copy of an operand `A`. Stacks may be small, so it is on the heap unless it is small itself,
/// or the operation may not allocate.
#[inline(always)]
fn with_copy<T: Float, A: Source<T>, Room, R>(
    op: &'static str,
    len: usize,
    body: impl FnOnce(&mut [T::Work]) -> Result<R>,
) -> Result<R> {
    if const { A::INLINE || size_of::<Room>() <= 8 << 10 || !cfg!(feature = "alloc") } {
        with_defaults::<Room, _, _>(op, len, body)
    } else {
        with_defaults::<(), _, _>(op, len, body)
    }
}

/// A matrix, or a vector as one column.
#[inline(always)]
fn plane<T>(source: &impl Source<T>) -> Plane<'_, T> {
    source.plane(source.lengths().as_ref(), 1).expect("at most two axes")
}

#[inline(always)]
fn square<'a, T>(op: &'static str, a: &'a impl Source<T>) -> Result<(Plane<'a, T>, usize)> {
    let n = exec::side(op, a.lengths())?;
    Ok((plane(a), n))
}

#[inline(always)]
fn det<T: Float, A: Source<T>, Room>(a: &A) -> Result<T> {
    match exec::det_by_formula(square("det", a)?.0) {
        Some(det) => Ok(det),
        None => eliminated_det::<T, A, Room>(a),
    }
}

/// Not `inline(always)`, so that a caller with a closed formula stays small.
#[inline]
fn eliminated_det<T: Float, A: Source<T>, Room>(a: &A) -> Result<T> {
    let (a, n) = square("det", a)?;
    with_copy::<T, A, Room, _>(
        "det",
        n * n,
        #[inline(always)]
        |work| Ok(by_size!(det(a, work), A)),
    )
}

#[inline(always)]
fn solve<T: Float, A: Source<T>, B: Source<T>, Room, RhsRoom, Out: Target<T>>(a: &A, b: &B) -> Result<Out> {
    let (op, dims) = ("solve", b.lengths());
    let (a, n) = square(op, a)?;
    let width = exec::right_hand_columns(n, dims.as_ref())?;
    with_copy::<T, B, RhsRoom, _>(
        op,
        n * width,
        #[inline(always)]
        |x| {
            with_copy::<T, A, Room, _>(
                op,
                n * n,
                #[inline(always)]
                |work| by_size!(solve(op, a, Some(plane(b)), work, x), A, unrolls(B::LENS, 2 * MOST_UNROLLED)),
            )?;
            Out::build(exec::rounded(op, dims, x))
        },
    )
}

#[inline(always)]
fn inverse<T: Float, A: Source<T>, Room, Out: Target<T>>(a: &A) -> Result<Out> {
    // The test is a constant, so that a debug build reserves no stack for a large result that cannot come from here.
    if const { !matches!(A::LENS, [Some(4..), _]) } {
        let (matrix, n) = square("inverse", a)?;
        if let Some(inverse) = exec::inverse_by_formula(matrix) {
            return Out::build(exec::rounded("inverse", [n, n], &inverse));
        }
    }
    eliminated_inverse::<T, A, Room, Out>(a)
}

#[inline]
fn eliminated_inverse<T: Float, A: Source<T>, Room, Out: Target<T>>(a: &A) -> Result<Out> {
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
                |work| by_size!(solve(op, a, None, work, x), A),
            )?;
            Out::build(exec::rounded(op, [n, n], x))
        },
    )
}

#[inline(always)]
fn cholesky<T: Float, A: Source<T>, Room, Out: Target<T>>(a: &A) -> Result<Out> {
    let op = "cholesky";
    let (a, n) = square(op, a)?;
    with_copy::<T, A, Room, _>(
        op,
        n * n,
        #[inline(always)]
        |work| {
            by_size!(cholesky(a, work), A)?;
            Out::build(exec::rounded(op, [n, n], work))
        },
    )
}
