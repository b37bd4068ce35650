//! Least squares, the pseudo-inverse and the rank.

use super::run::{self, Output};
use crate::element::Inexact;
use crate::error::Result;
use crate::exec::linalg::least_squares::{self as exec, PseudoInverse, Rank, Tolerance};
use crate::kinds::{Joint, Owned, Storage};
use crate::shape::{LeastSquares, Matrices, Shape};
use crate::tensor::Source;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};
use crate::{Operand, TensorBase};

/// # Least squares
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The `x` for which `self.matmul(x)` is nearest to `rhs`, and the shortest where there are many. `[M, N]` and `[M]`
    /// give `[N]`; `[.., M, N]` and `[.., M, K]` give `[.., N, K]`, with the batch of `rhs`.
    ///
    /// Singular values up to epsilon times the longer side times the largest count as zero, as in NumPy.
    ///
    /// # Errors
    /// As [`svd`](Self::svd), and if `rhs` or the solution is not finite, or two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let line = inline![[0.0, 1.0], [1.0, 1.0], [2.0, 1.0]].lstsq(inline![1.0, 3.0, 5.0])?;
    /// assert!((line - inline![2.0, 1.0]).norm_all() < 1e-14);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn lstsq<R: Operand<T>>(&self, rhs: R) -> Result<Joint<T, <S as LeastSquares<R::Shape>>::Out, K, R::Storage>>
    where
        T: Inexact,
        S: LeastSquares<R::Shape>,
    {
        lstsq(self, &rhs, None)
    }

    /// [`lstsq`](Self::lstsq), where singular values up to `rtol` times the largest count as zero.
    ///
    /// # Errors
    /// As `lstsq`, and if `rtol` is negative or NaN.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[1.0, 0.0], [0.0, 1e-9]].lstsq_rtol(inline![1.0, 1.0], 1e-6)?, inline![1.0, 0.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn lstsq_rtol<R: Operand<T>>(
        &self,
        rhs: R,
        rtol: f64,
    ) -> Result<Joint<T, <S as LeastSquares<R::Shape>>::Out, K, R::Storage>>
    where
        T: Inexact,
        S: LeastSquares<R::Shape>,
    {
        lstsq(self, &rhs, Some(rtol))
    }

    /// The Moore-Penrose pseudo-inverse: `[.., M, N]` gives `[.., N, M]`. It takes for zero what [`lstsq`](Self::lstsq) does.
    ///
    /// # Errors
    /// As [`svd`](Self::svd), and if the result is not finite.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[2.0, 0.0]].pinv()?, inline![[0.5], [0.0]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    #[doc(alias = "pseudo_inverse")]
    pub fn pinv<Out: Shape>(&self) -> Result<Owned<T, Out, K>>
    where
        T: Inexact,
        S: Matrices<Transposed = Out>,
    {
        pinv(self, None)
    }

    /// [`pinv`](Self::pinv), where singular values up to `rtol` times the largest count as zero.
    ///
    /// # Errors
    /// As `pinv`, and if `rtol` is negative or NaN.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[1.0, 0.0], [0.0, 1e-9]].pinv_rtol(1e-6)?, inline![[1.0, 0.0], [0.0, 0.0]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn pinv_rtol<Out: Shape>(&self, rtol: f64) -> Result<Owned<T, Out, K>>
    where
        T: Inexact,
        S: Matrices<Transposed = Out>,
    {
        pinv(self, Some(rtol))
    }

    /// How many singular values of each matrix [`lstsq`](Self::lstsq) would not take for zero.
    ///
    /// # Errors
    /// As [`svd`](Self::svd).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[1.0, 2.0], [2.0, 4.0]].matrix_rank()?.item(), 1);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn matrix_rank<Batch: Shape>(&self) -> Result<Owned<usize, Batch, K>>
    where
        T: Inexact,
        S: Matrices<Batch = Batch>,
    {
        rank(self, None)
    }

    /// [`matrix_rank`](Self::matrix_rank), where singular values up to `rtol` times the largest count as zero.
    ///
    /// # Errors
    /// As `matrix_rank`, and if `rtol` is negative or NaN.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[1.0, 0.0], [0.0, 1e-9]].matrix_rank_rtol(1e-6)?.item(), 1);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn matrix_rank_rtol<Batch: Shape>(&self, rtol: f64) -> Result<Owned<usize, Batch, K>>
    where
        T: Inexact,
        S: Matrices<Batch = Batch>,
    {
        rank(self, Some(rtol))
    }
}

/// # Least squares
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// The shortest of the best solutions, as in [`TensorBase::lstsq`].
    ///
    /// # Errors
    /// Unless the shapes are `[.., M, N]`, and `[M]` or `[.., M, K]`, with batches that broadcast.
    /// If a value is not finite, or the iteration gives up.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[2.0], [0.0]].into_dyn().lstsq(tensor![6.0, 1.0])?.to_vec(), [3.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn lstsq(&self, rhs: impl Operand<T>) -> Result<DynTensor<T>>
    where
        T: Inexact,
    {
        lstsq(self, &rhs, None)
    }

    /// [`lstsq`](Self::lstsq) with a tolerance, as in [`TensorBase::lstsq_rtol`].
    ///
    /// # Errors
    /// As `lstsq`, and if `rtol` is negative or NaN.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1.0, 0.0], [0.0, 1e-9]].into_dyn();
    /// assert_eq!(a.lstsq_rtol(tensor![1.0, 1.0], 1e-6)?.to_vec(), [1.0, 0.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn lstsq_rtol(&self, rhs: impl Operand<T>, rtol: f64) -> Result<DynTensor<T>>
    where
        T: Inexact,
    {
        lstsq(self, &rhs, Some(rtol))
    }

    /// The pseudo-inverse, as in [`TensorBase::pinv`].
    ///
    /// # Errors
    /// Unless there are at least two axes. If a value is not finite, or the iteration gives up.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[2.0, 0.0]].into_dyn().pinv()?.to_vec(), [0.5, 0.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn pinv(&self) -> Result<DynTensor<T>>
    where
        T: Inexact,
    {
        pinv(self, None)
    }

    /// [`pinv`](Self::pinv) with a tolerance, as in [`TensorBase::pinv_rtol`].
    ///
    /// # Errors
    /// As `pinv`, and if `rtol` is negative or NaN.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1.0, 0.0], [0.0, 1e-9]].into_dyn().pinv_rtol(1e-6)?.to_vec(), [1.0, 0.0, 0.0, 0.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn pinv_rtol(&self, rtol: f64) -> Result<DynTensor<T>>
    where
        T: Inexact,
    {
        pinv(self, Some(rtol))
    }

    /// The rank of each matrix, as in [`TensorBase::matrix_rank`].
    ///
    /// # Errors
    /// Unless there are at least two axes. If a value is not finite, or the iteration gives up.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<f64>::ones(&[2, 3, 3])?.matrix_rank()?.to_vec(), [1, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn matrix_rank(&self) -> Result<DynTensor<usize>>
    where
        T: Inexact,
    {
        rank(self, None)
    }

    /// [`matrix_rank`](Self::matrix_rank) with a tolerance, as in [`TensorBase::matrix_rank_rtol`].
    ///
    /// # Errors
    /// As `matrix_rank`, and if `rtol` is negative or NaN.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1.0, 0.0], [0.0, 1e-9]].into_dyn().matrix_rank_rtol(1e-6)?.to_vec(), [1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn matrix_rank_rtol(&self, rtol: f64) -> Result<DynTensor<usize>>
    where
        T: Inexact,
    {
        rank(self, Some(rtol))
    }
}

#[inline(always)]
fn lstsq<T: Inexact, Out: Output<T>>(a: &impl Source<T>, b: &impl Source<T>, rtol: Option<f64>) -> Result<Out> {
    run::solutions(&exec::LeastSquares(Tolerance::new("lstsq", rtol)?), a, b)
}

#[inline(always)]
fn pinv<T: Inexact, Out: Output<T>>(a: &impl Source<T>, rtol: Option<f64>) -> Result<Out> {
    run::result(&PseudoInverse(Tolerance::new("pinv", rtol)?), a, |[m, n]| [n, m])
}

#[inline(always)]
fn rank<T: Inexact, Out: Output<usize>>(a: &impl Source<T>, rtol: Option<f64>) -> Result<Out> {
    run::result(&Rank(Tolerance::new("matrix_rank", rtol)?), a, |_| [])
}
