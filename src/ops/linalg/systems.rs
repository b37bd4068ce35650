//! Determinants, linear systems, Cholesky factors and powers of square matrices.

use core::marker::PhantomData;

use super::run::{self, Output, square};
use super::single::{self, Room};
use crate::element::{CustomNumber, Float, Inexact, Number, Solvable, Solver};
use crate::error::{Error, OrPanic, Result, error};
use crate::exec::linalg::systems::{Cholesky, Det, Solution, Triangular};
use crate::exec::linalg::{self as exec, batch::Routine, custom};
use crate::exec::{copy, matmul};
use crate::kinds::{Joint, Keep, Owned, Storage};
use crate::shape::{Shape, Solve, Square, Squares};
use crate::tensor::Source;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};
use crate::{Operand, TensorBase};

/// # Linear algebra
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The determinant. It overflows only if the result does, and is NaN if an element is not finite. For a batch
    /// there is [`det_batch`](Self::det_batch).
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
        T: Inexact,
        S: Square,
    {
        single::det::<T, _, Room<T, S>>(self).or_panic()
    }

    /// The `x` for which `self.matmul(x)` is `rhs`, a vector or a matrix. It is faster and more accurate than
    /// multiplying by the [`inverse`](Self::inverse).
    ///
    /// This is Gaussian elimination with partial pivoting, on rows that are first scaled to one size. A batch of matrices
    /// broadcasts to the batch of `rhs`, which is then `[.., N, K]`.
    ///
    /// The elements are floats, complex numbers or a [`CustomNumber`](crate::CustomNumber), whose own `pivot_size` says
    /// what is singular.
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
        T: Solvable,
        S: Solve<Rhs>,
    {
        T::run_solver(System::<_, _, (S, Rhs), _>(self, &rhs, PhantomData))
    }

    /// The inverse of each matrix.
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
        T: Solvable,
        S: Squares,
    {
        T::run_solver(Inverse::<_, S, _>("inverse", self, PhantomData))
    }

    /// The lower triangular `l` for which `l.matmul(l.t())` is this symmetric matrix. As in NumPy, only the lower
    /// triangle is read. For complex numbers the transpose is conjugated.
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
        T: Inexact,
        S: Squares,
    {
        cholesky::<T, _, S, _>(self)
    }

    /// The `x` for which the lower triangle of this matrix times `x` is `rhs`. The rest is not read. Shapes are as in
    /// [`solve`](Self::solve).
    ///
    /// # Errors
    /// [`Singular`](crate::ErrorKind::Singular) if the diagonal holds a zero, and [`NotFinite`](crate::ErrorKind::NotFinite)
    /// if an operand or the solution holds NaN or infinity.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[2.0, 9.0], [1.0, 4.0]].solve_lower(inline![2.0, 9.0])?, inline![1.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    #[doc(alias = "solve_triangular")]
    pub fn solve_lower<R: Operand<T, Shape = Rhs>, Rhs: Shape>(&self, rhs: R) -> Result<Joint<T, Rhs, K, R::Storage>>
    where
        T: Inexact,
        S: Solve<Rhs>,
    {
        triangular::<T, true, _>(self, &rhs)
    }

    /// The `x` for which the upper triangle of this matrix times `x` is `rhs`. The rest is not read. Shapes are as in
    /// [`solve`](Self::solve).
    ///
    /// # Errors
    /// [`Singular`](crate::ErrorKind::Singular) if the diagonal holds a zero, and [`NotFinite`](crate::ErrorKind::NotFinite)
    /// if an operand or the solution holds NaN or infinity.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[2.0, 1.0], [9.0, 4.0]].solve_upper(inline![4.0, 8.0])?, inline![1.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    #[doc(alias = "solve_triangular")]
    pub fn solve_upper<R: Operand<T, Shape = Rhs>, Rhs: Shape>(&self, rhs: R) -> Result<Joint<T, Rhs, K, R::Storage>>
    where
        T: Inexact,
        S: Solve<Rhs>,
    {
        triangular::<T, false, _>(self, &rhs)
    }

    /// The [determinant](Self::det) of each matrix.
    ///
    /// # Panics
    /// If there is no memory for the result or a working copy.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[[4.0, 2.0], [1.0, 3.0]], [[0.0, 1.0], [1.0, 0.0]]].det_batch(), inline![10.0, -1.0]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn det_batch<Batch: Shape>(&self) -> Owned<T, Batch, K>
    where
        T: Inexact,
        S: Squares<PerMatrix = Batch>,
    {
        det_batch(self).or_panic()
    }

    /// The sign of each determinant, and the logarithm of its magnitude, which does not overflow. A determinant of zero
    /// gives 0 and minus infinity, and a complex sign has the magnitude 1.
    ///
    /// # Panics
    /// If there is no memory for the result or a working copy.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (sign, logarithm) = inline![[0.0, 1e300f64], [1e300, 0.0]].slogdet();
    /// assert_eq!((sign.item(), logarithm.item().round()), (-1.0, 1382.0));
    /// ```
    #[inline]
    #[track_caller]
    pub fn slogdet<Part: Float, Batch: Shape>(&self) -> (Owned<T, Batch, K>, Owned<Part, Batch, K>)
    where
        T: Inexact<Part = Part>,
        S: Squares<PerMatrix = Batch>,
        K: Keep<Part>,
    {
        slogdet(self).or_panic()
    }

    /// Each matrix times itself, by repeated squaring. The power 0 is the identity, and a negative one is a power of the
    /// [`inverse`](Self::inverse). Integers wrap.
    ///
    /// # Errors
    /// Only for a negative `exponent`: if there is no inverse, or the elements are integers.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[1, 1], [1, 0]].matrix_power(10)?, inline![[89, 55], [55, 34]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn matrix_power(&self, exponent: i64) -> Result<Owned<T, S, K>>
    where
        T: Number,
        S: Squares,
    {
        power::<T, _, S, _>(self, exponent)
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
        T: Inexact,
    {
        single::det::<T, _, ()>(self)
    }

    /// The `x` for which `self.matmul(x)` is `rhs`, as in [`TensorBase::solve`].
    ///
    /// # Errors
    /// Unless the shapes are `[.., N, N]`, and `[N]` or `[.., N, K]`, with batches that broadcast. If a matrix is
    /// singular, or a value is not finite.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[2.0, 1.0], [1.0, 3.0]].into_dyn();
    /// assert_eq!(a.solve(tensor![4.0, 7.0])?.to_vec(), [1.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn solve(&self, rhs: impl Operand<T>) -> Result<DynTensor<T>>
    where
        T: Solvable,
    {
        T::run_solver(System::<_, _, ((), ()), _>(self, &rhs, PhantomData))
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
        T: Solvable,
    {
        T::run_solver(Inverse::<_, (), _>("inverse", self, PhantomData))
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
        T: Inexact,
    {
        cholesky::<T, _, (), _>(self)
    }

    /// The solution for the lower triangle, as in [`TensorBase::solve_lower`].
    ///
    /// # Errors
    /// As [`solve`](Self::solve).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[2.0, 9.0], [1.0, 4.0]].into_dyn().solve_lower(tensor![2.0, 9.0])?.to_vec(), [1.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn solve_lower(&self, rhs: impl Operand<T>) -> Result<DynTensor<T>>
    where
        T: Inexact,
    {
        triangular::<T, true, _>(self, &rhs)
    }

    /// The solution for the upper triangle, as in [`TensorBase::solve_upper`].
    ///
    /// # Errors
    /// As [`solve`](Self::solve).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[2.0, 1.0], [9.0, 4.0]].into_dyn().solve_upper(tensor![4.0, 8.0])?.to_vec(), [1.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn solve_upper(&self, rhs: impl Operand<T>) -> Result<DynTensor<T>>
    where
        T: Inexact,
    {
        triangular::<T, false, _>(self, &rhs)
    }

    /// The determinant of each matrix, as in [`TensorBase::det_batch`].
    ///
    /// # Errors
    /// Unless the last two axes have one length.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[[2.0]], [[3.0]]].into_dyn().det_batch()?.to_vec(), [2.0, 3.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn det_batch(&self) -> Result<DynTensor<T>>
    where
        T: Inexact,
    {
        det_batch(self)
    }

    /// The sign and the logarithm of each determinant, as in [`TensorBase::slogdet`].
    ///
    /// # Errors
    /// Unless the last two axes have one length.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (sign, logarithm) = tensor![[-1.0]].into_dyn().slogdet()?;
    /// assert_eq!((sign.to_vec(), logarithm.to_vec()), (vec![-1.0], vec![0.0]));
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn slogdet<Part: Float>(&self) -> Result<(DynTensor<T>, DynTensor<Part>)>
    where
        T: Inexact<Part = Part>,
    {
        slogdet(self)
    }

    /// A power of each matrix, as in [`TensorBase::matrix_power`].
    ///
    /// # Errors
    /// Unless the last two axes have one length. For a negative `exponent`, if there is no inverse.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[2.0]].into_dyn().matrix_power(-2)?.to_vec(), [0.25]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn matrix_power(&self, exponent: i64) -> Result<DynTensor<T>>
    where
        T: Number,
    {
        power::<T, _, (), _>(self, exponent)
    }
}

#[cold]
fn of_integers(op: &'static str) -> Error {
    error!(Argument, op, "integers cannot hold an inverse; convert with `cast::<f64>()`")
}

/// Matrices and their right-hand sides, with the pair of their `Shapes`, which mean nothing for dynamic tensors.
struct System<'s, A, B, Shapes, Out>(&'s A, &'s B, PhantomData<(Shapes, Out)>);

impl<T, A: Source<T>, B: Source<T>, S: Shape, Rhs: Shape, Out: Output<T>> Solver<T>
    for System<'_, A, B, (S, Rhs), Out>
{
    type Out = Result<Out>;

    #[inline(always)]
    fn of_inexact(self) -> Result<Out>
    where
        T: Inexact,
    {
        if const { S::RANK == 2 && Rhs::RANK <= 2 } {
            single::solve::<T, A, B, Room<T, S>, Room<T, Rhs>, Out>(self.0, self.1)
        } else {
            run::solutions(&Solution::<false>, square("solve", self.0)?, self.1)
        }
    }

    fn of_custom(self) -> Result<Out>
    where
        T: CustomNumber,
    {
        let op = "solve";
        let ([a, b], dims) = run::paired(op, square(op, self.0)?, self.1)?;
        let mut x = Out::blank(op, &dims, &[])?;
        custom::solve(op, &a, Some(&b), x.slots())?;
        Ok(x)
    }

    fn of_integer(self) -> Result<Out> {
        Err(of_integers("solve"))
    }
}

/// An operation, and the matrices of shape `S` that it inverts.
struct Inverse<'s, A, S, Out>(&'static str, &'s A, PhantomData<(S, Out)>);

impl<T, A: Source<T>, S: Shape, Out: Output<T>> Solver<T> for Inverse<'_, A, S, Out> {
    type Out = Result<Out>;

    #[inline(always)]
    fn of_inexact(self) -> Result<Out>
    where
        T: Inexact,
    {
        if const { S::RANK == 2 } {
            single::inverse::<T, A, Room<T, S>, Out>(self.1)
        } else {
            run::result(&Solution::<true>, square(self.0, self.1)?, |sides| sides)
        }
    }

    fn of_custom(self) -> Result<Out>
    where
        T: CustomNumber,
    {
        let a = square(self.0, self.1)?.strided();
        let mut inverse = Out::blank(self.0, a.dims(), &[])?;
        custom::solve(self.0, &a, None, inverse.slots())?;
        Ok(inverse)
    }

    fn of_integer(self) -> Result<Out> {
        Err(of_integers(self.0))
    }
}

#[inline(always)]
fn cholesky<T: Inexact, A: Source<T>, S: Shape, Out: Output<T>>(a: &A) -> Result<Out> {
    if const { S::RANK == 2 } {
        single::cholesky::<T, A, Room<T, S>, Out>(a)
    } else {
        run::result(&Cholesky, square("cholesky", a)?, |sides| sides)
    }
}

#[inline(always)]
fn triangular<T: Inexact, const LOWER: bool, Out: Output<T>>(a: &impl Source<T>, b: &impl Source<T>) -> Result<Out> {
    let routine = Triangular::<LOWER>;
    run::solutions(&routine, square(Routine::<T>::op(&routine), a)?, b)
}

#[inline(always)]
fn det_batch<T: Inexact, Out: Output<T>>(a: &impl Source<T>) -> Result<Out> {
    run::result(&Det::<false>, square("det_batch", a)?, |_| [])
}

#[inline(always)]
fn slogdet<T: Inexact, Sign: Output<T>, Log: Output<T::Part>>(a: &impl Source<T>) -> Result<(Sign, Log)> {
    let (op, dims) = ("slogdet", a.lengths());
    let batch = exec::squares(op, dims.as_ref())?.0;
    let (mut sign, mut logarithm) = (Sign::blank(op, batch, &[])?, Log::blank(op, batch, &[])?);
    run::each(&Det::<true>, a, (sign.slots(), logarithm.slots(), &mut []))?;
    Ok((sign, logarithm))
}

fn power<T: Number, A: Source<T>, S: Shape, Out: Output<T>>(a: &A, exponent: i64) -> Result<Out> {
    let (op, dims) = ("matrix_power", a.lengths());
    let n = exec::squares(op, dims.as_ref())?.1;
    let copied = |of| Out::build(copy::cloned(op, of, dims.as_ref()));
    let base = match exponent {
        0 => {
            let mut identity = Out::blank(op, dims.as_ref(), &[])?;
            identity.slots().fill(T::zero());
            for (row, elements) in identity.slots().chunks_mut(n.max(1)).enumerate() {
                elements[row % n] = T::one();
            }
            return Ok(identity);
        }
        1.. => copied(a.strided())?,
        _ => T::run_solver(Inverse::<A, S, Out>(op, a, PhantomData))?,
    };
    let product = |left: &Out, right: &Out| {
        let (left, right) = (left.strided(), right.strided());
        matmul::matmul(&left, &right).and_then(Out::build)
    };
    let (count, mut power) = (exponent.unsigned_abs(), None);
    for bit in (0..count.ilog2()).rev() {
        let so_far = power.as_ref().unwrap_or(&base);
        let squared = product(so_far, so_far)?;
        power = Some(if count >> bit & 1 == 1 { product(&squared, &base)? } else { squared });
    }
    Ok(power.unwrap_or(base))
}
