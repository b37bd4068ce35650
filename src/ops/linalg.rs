//! Linear algebra on square matrices.

use num_traits::One;

use super::apply::fixed_count;
use crate::element::{Arithmetic, Float, Number, cast};
use crate::error::{Error, OrPanic, Result, error};
use crate::exec::job;
use crate::exec::linalg::{self as exec, MOST_UNROLLED, cofactors};
use crate::exec::reduce::{self, Sum};
use crate::kinds::{Joint, Lent, Owned, Storage};
use crate::shape::{Dim, Shape, ShapeParts, Solve, Square};
use crate::storage::{Strided, with_room};
use crate::tensor::{Source, TINY_LEN, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynLent, kinds::DynStorage};
use crate::{Operand, TensorBase};

/// Room on the stack for a working copy of a tensor of shape `S`. It is empty if a length is `Dyn`.
type Room<T, S> = <S as ShapeParts>::Array<<T as crate::element::Floating>::Work>;

/// # Linear algebra
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// A view of a square matrix's diagonal.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].diagonal(), tensor![1, 4]);
    /// ```
    #[inline]
    #[track_caller]
    #[doc(alias = "diag")]
    pub fn diagonal<N: Dim>(&self) -> Lent<'_, T, (N,), S, K>
    where
        S: Square<Side = N>,
    {
        K::pick(self, "diagonal", |view| keep_diagonal("diagonal", view), |at, source| source.fill(at[0])).or_panic()
    }

    /// The sum of a square matrix's diagonal.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[1, 2], [3, 4]].trace(), 5);
    /// ```
    #[inline]
    #[track_caller]
    pub fn trace(&self) -> T
    where
        T: Number,
        S: Square,
    {
        trace(self).or_panic()
    }

    /// The determinant. It overflows only if the result does, and is NaN if an element is not finite.
    ///
    /// Rounding can leave that of a singular matrix a little off zero, so ask [`inverse`](Self::inverse) or
    /// [`solve`](Self::solve) whether a matrix is singular.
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
    /// [`Singular`](crate::ErrorKind::Singular) if a pivot is no more than the rounding error of the terms that gave
    /// it, which does not depend on the scale of rows or columns. [`NotFinite`](crate::ErrorKind::NotFinite) if an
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
    /// [`NotPositiveDefinite`](crate::ErrorKind::NotPositiveDefinite) if the matrix is indefinite or singular, and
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
    /// A view of the diagonal.
    ///
    /// # Errors
    /// Unless this is a square matrix.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().diagonal()?.to_vec(), [1, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn diagonal(&self) -> Result<DynLent<'_, T, K>> {
        self.lend(|view| keep_diagonal("diagonal", view))
    }

    /// The sum of the diagonal.
    ///
    /// # Errors
    /// Unless this is a square matrix.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().trace()?, 5);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn trace(&self) -> Result<T>
    where
        T: Number,
    {
        trace(self)
    }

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

#[inline(always)]
fn keep_diagonal<T>(op: &'static str, view: &mut Strided<'_, T>) -> Result<()> {
    exec::side(op, view.dims())?;
    view.window().diagonal();
    Ok(())
}

#[inline(always)]
fn trace<T: Number, A: Source<T>>(a: &A) -> Result<T> {
    if const { A::INLINE && fixed_count(A::LENS) <= TINY_LEN } {
        let (n, elements) = (exec::side("trace", a.lengths())?, a.dense().unwrap_or_default());
        return Ok((0..n).map(|i| cast(elements[i * n + i])).reduce(T::Acc::plus).map_or(T::zero(), cast));
    }
    let mut view = a.strided();
    keep_diagonal("trace", &mut view)?;
    reduce::whole::<T, Sum>("trace", view)
}

/// Whether the type fixes every length, to one that is worth a kernel of its own.
const fn unrolls(lens: &[Option<usize>], most: usize) -> bool {
    match lens {
        [] => false,
        [Some(len)] => *len <= most,
        [first, rest @ ..] => matches!(first, Some(len) if *len <= most) && unrolls(rest, most),
    }
}

/// Calls a kernel, unrolled if the matrix `$A` is small and `$also` holds.
macro_rules! kernel {
    ($name:ident($($argument:expr),+), $A:ty $(, $also:expr)?) => {
        if const { unrolls(<$A>::LENS, MOST_UNROLLED) $(&& $also)? } {
            exec::$name::<_, true>($($argument),+)
        } else {
            exec::$name::<_, false>($($argument),+)
        }
    };
}

#[inline(always)]
fn det<T: Float, A: Source<T>, Room>(a: &A) -> Result<T> {
    let n = exec::side("det", a.lengths())?;
    if let Some(det) = few(a, n).and_then(
        #[inline(always)]
        |work| cofactors::det(&work[..n * n]),
    ) {
        return Ok(cast(det));
    }
    eliminated_det::<T, A, Room>(a)
}

/// Not `inline(always)`, so that a caller with a closed formula stays small.
#[inline]
fn eliminated_det<T: Float, A: Source<T>, Room>(a: &A) -> Result<T> {
    let n = exec::side("det", a.lengths())?;
    with_room::<Room, _, _>(
        "det",
        n * n,
        #[inline(always)]
        |work| {
            let det = kernel!(det(load(a, work), n), A);
            Ok(if det == 0.0 && !is_finite(a.strided(), |_| true) { T::nan() } else { cast(det) })
        },
    )
}

#[inline(always)]
fn solve<T: Float, A: Source<T>, B: Source<T>, Room, RhsRoom, Out: Target<T>>(a: &A, b: &B) -> Result<Out> {
    let (op, dims) = ("solve", b.lengths());
    let n = exec::side(op, a.lengths())?;
    let width = exec::right_hand_columns(n, dims.as_ref())?;
    with_room::<Room, _, _>(
        op,
        n * n,
        #[inline(always)]
        |work| {
            with_room::<RhsRoom, _, _>(
                op,
                n * width,
                #[inline(always)]
                |x| {
                    if !kernel!(solve(load(a, work), n, load(b, x), width), A, unrolls(B::LENS, 2 * MOST_UNROLLED)) {
                        return Err(unsolvable(op, a));
                    }
                    if all_finite::<T>(x) { store(op, dims, x) } else { Err(overflow(op, b)) }
                },
            )
        },
    )
}

#[inline(always)]
fn inverse<T: Float, A: Source<T>, Room, Out: Target<T>>(a: &A) -> Result<Out> {
    let (n, mut inverse) = (exec::side("inverse", a.lengths())?, [T::Work::default(); 9]);
    if let Some(work) = few(a, n)
        && cofactors::invert(&work[..n * n], &mut inverse[..n * n])
        && (size_of::<T>() == size_of::<T::Work>() || all_finite::<T>(&inverse))
    {
        return store("inverse", [n, n], &inverse);
    }
    eliminated_inverse::<T, A, Room, Out>(a)
}

#[inline]
fn eliminated_inverse<T: Float, A: Source<T>, Room, Out: Target<T>>(a: &A) -> Result<Out> {
    let op = "inverse";
    let n = exec::side(op, a.lengths())?;
    with_room::<Room, _, _>(
        op,
        n * n,
        #[inline(always)]
        |work| {
            with_room::<Room, _, _>(
                op,
                n * n,
                #[inline(always)]
                |x| {
                    (0..n).for_each(|i| x[i * n + i] = T::Work::one());
                    if !kernel!(solve(load(a, work), n, x, n), A) {
                        return Err(unsolvable(op, a));
                    }
                    if all_finite::<T>(x) { store(op, [n, n], x) } else { Err(overflow(op, a)) }
                },
            )
        },
    )
}

#[inline(always)]
fn cholesky<T: Float, A: Source<T>, Room, Out: Target<T>>(a: &A) -> Result<Out> {
    let op = "cholesky";
    let n = exec::side(op, a.lengths())?;
    with_room::<Room, _, _>(
        op,
        n * n,
        #[inline(always)]
        |work| {
            if kernel!(cholesky(load(a, work), n), A) { store(op, [n, n], work) } else { Err(indefinite(a, n)) }
        },
    )
}

#[inline(always)]
fn load<'w, T: Float>(src: &impl Source<T>, work: &'w mut [T::Work]) -> &'w mut [T::Work] {
    match src.dense() {
        Some(dense) => work.iter_mut().zip(dense).for_each(|(slot, &x)| *slot = cast(x)),
        None => src.strided().iter().enumerate().for_each(|(at, &x)| work[at] = cast(x)),
    }
    work
}

#[inline(always)]
fn store<T: Float, Out: Target<T>>(op: &'static str, dims: impl AsRef<[usize]>, work: &[T::Work]) -> Result<Out> {
    Out::build(job(
        op,
        dims,
        #[inline(always)]
        |out| out.iter_mut().enumerate().for_each(|(at, out)| _ = out.write(cast(work[at]))),
    ))
}

/// Whether every element will be finite as a `T`.
#[inline(always)]
fn all_finite<T: Float>(work: &[T::Work]) -> bool {
    work.iter().fold(true, |finite, &x| finite & (cast::<_, T>(x).abs() < T::infinity()))
}

/// The elements of a matrix that is small enough for [`cofactors`].
#[inline(always)]
fn few<T: Float>(a: &impl Source<T>, n: usize) -> Option<[T::Work; 9]> {
    if n != 2 && n != 3 {
        return None;
    }
    let mut work = [T::Work::default(); 9];
    load(a, &mut work[..n * n]);
    Some(work)
}

/// Whether the elements at the flat positions that were `read` are finite.
#[cold]
fn is_finite<T: Float>(elements: Strided<'_, T>, read: impl Fn(usize) -> bool) -> bool {
    elements.iter().enumerate().all(|(at, x)| x.is_finite() || !read(at))
}

// These messages have no arguments, so that inline tensors fail without allocating.

#[cold]
fn unsolvable<T: Float>(op: &'static str, a: &impl Source<T>) -> Error {
    if is_finite(a.strided(), |_| true) {
        error!(Singular, op, "the matrix is singular, to the precision of its elements")
    } else {
        error!(NotFinite, op, "the matrix holds NaN or infinity")
    }
}

#[cold]
fn overflow<T: Float>(op: &'static str, rhs: &impl Source<T>) -> Error {
    if is_finite(rhs.strided(), |_| true) {
        error!(NotFinite, op, "the result is too large for its element type")
    } else {
        error!(NotFinite, op, "the right-hand side holds NaN or infinity")
    }
}

#[cold]
fn indefinite<T: Float>(a: &impl Source<T>, n: usize) -> Error {
    if is_finite(a.strided(), |at| at % n <= at / n) {
        error!(NotPositiveDefinite, "cholesky", "the matrix is not positive definite")
    } else {
        error!(NotFinite, "cholesky", "the matrix holds NaN or infinity")
    }
}
