//! The QR factorisation, the singular value decomposition, and the eigenvalues of Hermitian matrices.

use super::run::{self, Output, square};
use crate::TensorBase;
use crate::element::{Float, Inexact};
use crate::error::{OrPanic, Result, error};
use crate::exec::linalg as exec;
use crate::exec::linalg::factors::{Eigh, Qr, Svd};
use crate::kinds::{Keep, Owned, Storage};
use crate::shape::{Dim, Shape, Squares, Thin, ThinAs, at_build};
use crate::tensor::Source;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};

/// # Decompositions
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The factors `q`, with orthonormal columns, and `r`, which is upper triangular. `[.., M, N]` gives `[.., M, K]` and
    /// `[.., K, N]`, where K is the lesser. As in NumPy, the diagonal of `r` has either sign, and NaN spreads.
    ///
    /// # Panics
    /// If there is no memory for the results or a working copy.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = inline![[3.0, 1.0], [4.0, 2.0], [0.0, 2.0]];
    /// let (q, r) = a.qr();
    /// assert!((q.matmul(r) - a).norm_all() < 1e-14 && r[[1, 0]] == 0.0);
    /// ```
    #[inline]
    #[track_caller]
    pub fn qr<Left: Shape, Right: Shape>(&self) -> (Owned<T, Left, K>, Owned<T, Right, K>)
    where
        T: Inexact,
        S: Thin<Left = Left, Right = Right>,
    {
        qr(self).or_panic()
    }

    /// [`qr`](Self::qr), where you name the shorter side: for generic code, `Dyn` lengths and unusual numbers.
    ///
    /// # Panics
    /// If a `Dyn` side makes another length the shorter, or there is no memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<f64, shape![dyn (), 2]>::ones_with([8]);
    /// let (q, r) = a.qr_as::<Fixed<2>>();
    /// assert_eq!((q.dims(), r.dims()), ([8, 2], [2, 2]));
    /// ```
    #[track_caller]
    pub fn qr_as<Lesser: Dim>(&self) -> (Owned<T, S::Left, K>, Owned<T, S::Right, K>)
    where
        T: Inexact,
        S: ThinAs<Lesser>,
    {
        const { at_build::lesser_side(S::LENS, Lesser::LEN) };
        at_build::keep_the_call!(S);
        named::<T, Lesser, _>("qr_as", self).and_then(qr).or_panic()
    }

    /// The singular value decomposition `(u, s, vt)`, for which `(u * s).matmul(vt)` is this matrix. `[.., M, N]` gives
    /// `[.., M, K]`, `[.., K]` and `[.., K, N]`, where K is the lesser, as NumPy's `full_matrices=False` does. `s` descends.
    ///
    /// # Errors
    /// [`NotFinite`](crate::ErrorKind::NotFinite) if the matrix holds NaN or infinity, and
    /// [`NoConvergence`](crate::ErrorKind::NoConvergence) if the iteration gives up.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = inline![[0.0, 2.0], [3.0, 0.0], [0.0, 0.0]];
    /// let (u, s, vt) = a.svd()?;
    /// assert_eq!((s, (u * s).matmul(vt)), (inline![3.0, 2.0], a));
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn svd<Part: Float, Left: Shape, Values: Shape, Right: Shape>(
        &self,
    ) -> Result<(Owned<T, Left, K>, Owned<Part, Values, K>, Owned<T, Right, K>)>
    where
        T: Inexact<Part = Part>,
        S: Thin<Left = Left, Values = Values, Right = Right>,
        K: Keep<Part>,
    {
        svd(self)
    }

    /// [`svd`](Self::svd), where you name the shorter side: for generic code, `Dyn` lengths and unusual numbers.
    ///
    /// # Errors
    /// As `svd`, and if a `Dyn` side makes another length the shorter.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<f64, shape![dyn (), 2]>::ones_with([8]);
    /// let (u, s, vt) = a.svd_as::<Fixed<2>>()?;
    /// assert_eq!((u.dims(), s.dims(), vt.dims()), ([8, 2], [2], [2, 2]));
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn svd_as<Lesser: Dim>(
        &self,
    ) -> Result<(Owned<T, S::Left, K>, Owned<T::Part, S::Values, K>, Owned<T, S::Right, K>)>
    where
        T: Inexact,
        S: ThinAs<Lesser>,
        K: Keep<T::Part>,
    {
        const { at_build::lesser_side(S::LENS, Lesser::LEN) };
        at_build::keep_the_call!(S);
        svd(named::<T, Lesser, _>("svd_as", self)?)
    }

    /// The descending singular values alone.
    ///
    /// # Errors
    /// As [`svd`](Self::svd).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[0.0, 2.0], [-3.0, 0.0]].svdvals()?, inline![3.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    #[doc(alias = "singular_values")]
    pub fn svdvals<Part: Float, Values: Shape>(&self) -> Result<Owned<Part, Values, K>>
    where
        T: Inexact<Part = Part>,
        S: Thin<Values = Values>,
        K: Keep<Part>,
    {
        svdvals(self)
    }

    /// [`svdvals`](Self::svdvals), where you name the shorter side: for generic code, `Dyn` lengths and unusual numbers.
    ///
    /// # Errors
    /// As [`svd_as`](Self::svd_as).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<f64, shape![dyn (), 2]>::ones_with([8]);
    /// assert!((a.svdvals_as::<Fixed<2>>()?[[0]] - 4.0).abs() < 1e-14);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn svdvals_as<Lesser: Dim>(&self) -> Result<Owned<T::Part, S::Values, K>>
    where
        T: Inexact,
        S: ThinAs<Lesser>,
        K: Keep<T::Part>,
    {
        const { at_build::lesser_side(S::LENS, Lesser::LEN) };
        at_build::keep_the_call!(S);
        svdvals(named::<T, Lesser, _>("svdvals_as", self)?)
    }

    /// The ascending eigenvalues of a symmetric or Hermitian matrix, and its orthonormal eigenvectors as columns. As in
    /// NumPy, only the lower triangle is read.
    ///
    /// # Errors
    /// [`NotFinite`](crate::ErrorKind::NotFinite) if the matrix holds NaN or infinity, and
    /// [`NoConvergence`](crate::ErrorKind::NoConvergence) if the iteration gives up.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = inline![[2.0, 1.0], [1.0, 2.0]];
    /// let (w, v) = a.eigh()?;
    /// assert!(w == inline![1.0, 3.0] && (a.matmul(v) - v * w).norm_all() < 1e-14);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    #[doc(alias = "symmetric_eigen")]
    pub fn eigh<Part: Float, Values: Shape>(&self) -> Result<(Owned<Part, Values, K>, Owned<T, S, K>)>
    where
        T: Inexact<Part = Part>,
        S: Squares<PerRow = Values>,
        K: Keep<Part>,
    {
        eigh(self)
    }

    /// The ascending eigenvalues of a symmetric or Hermitian matrix alone.
    ///
    /// # Errors
    /// As [`eigh`](Self::eigh).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[2.0, 1.0], [1.0, 2.0]].eigvalsh()?, inline![1.0, 3.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn eigvalsh<Part: Float, Values: Shape>(&self) -> Result<Owned<Part, Values, K>>
    where
        T: Inexact<Part = Part>,
        S: Squares<PerRow = Values>,
        K: Keep<Part>,
    {
        eigvalsh(self)
    }
}

/// # Decompositions
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// The factors `q` and `r`, as in [`TensorBase::qr`].
    ///
    /// # Errors
    /// Unless there are at least two axes.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (q, r) = DynTensor::<f64>::ones(&[5, 3, 2])?.qr()?;
    /// assert_eq!([q.dims(), r.dims()], [[5, 3, 2], [5, 2, 2]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn qr(&self) -> Result<(DynTensor<T>, DynTensor<T>)>
    where
        T: Inexact,
    {
        qr(self)
    }

    /// The singular value decomposition, as in [`TensorBase::svd`].
    ///
    /// # Errors
    /// Unless there are at least two axes. If a value is not finite, or the iteration gives up.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (u, s, vt) = tensor![[0.0, 2.0]].into_dyn().svd()?;
    /// assert_eq!((u * s).matmul(vt)?.to_vec(), [0.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn svd<Part: Float>(&self) -> Result<(DynTensor<T>, DynTensor<Part>, DynTensor<T>)>
    where
        T: Inexact<Part = Part>,
    {
        svd(self)
    }

    /// The singular values, as in [`TensorBase::svdvals`].
    ///
    /// # Errors
    /// As [`svd`](Self::svd).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[3.0, 4.0]].into_dyn().svdvals()?.to_vec(), [5.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn svdvals<Part: Float>(&self) -> Result<DynTensor<Part>>
    where
        T: Inexact<Part = Part>,
    {
        svdvals(self)
    }

    /// The eigenvalues and eigenvectors of symmetric or Hermitian matrices, as in [`TensorBase::eigh`].
    ///
    /// # Errors
    /// Unless the last two axes have one length. If a value is not finite, or the iteration gives up.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (w, v) = tensor![[2.0, 0.0], [0.0, 1.0]].into_dyn().eigh()?;
    /// assert_eq!((w.to_vec(), v.to_vec()), (vec![1.0, 2.0], vec![0.0, 1.0, 1.0, 0.0]));
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn eigh<Part: Float>(&self) -> Result<(DynTensor<Part>, DynTensor<T>)>
    where
        T: Inexact<Part = Part>,
    {
        eigh(self)
    }

    /// The eigenvalues of symmetric or Hermitian matrices, as in [`TensorBase::eigvalsh`].
    ///
    /// # Errors
    /// As [`eigh`](Self::eigh).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[2.0, 1.0], [1.0, 2.0]].into_dyn().eigvalsh()?.to_vec(), [1.0, 3.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn eigvalsh<Part: Float>(&self) -> Result<DynTensor<Part>>
    where
        T: Inexact<Part = Part>,
    {
        eigvalsh(self)
    }
}

/// Passes on an operand whose shorter side can be a `Lesser`.
#[inline(always)]
fn named<'a, T, Lesser: Dim, A: Source<T>>(op: &'static str, a: &'a A) -> Result<&'a A> {
    let [rows, cols] = exec::matrices(op, a.lengths().as_ref())?.1;
    match Lesser::LEN {
        Some(len) if len != rows.min(cols) => {
            Err(error!(Shape, op, "the shorter side of a matrix of shape [{rows}, {cols}] is not {len}"))
        }
        _ => Ok(a),
    }
}

#[inline(always)]
fn qr<T: Inexact, Q: Output<T>, R: Output<T>>(a: &impl Source<T>) -> Result<(Q, R)> {
    let (op, dims) = ("qr", a.lengths());
    let (batch, [m, n]) = exec::matrices(op, dims.as_ref())?;
    let (mut q, mut r) = (Q::blank(op, batch, &[m, m.min(n)])?, R::blank(op, batch, &[m.min(n), n])?);
    run::each(&Qr, a, (q.slots(), r.slots(), &mut []))?;
    Ok((q, r))
}

#[inline(always)]
fn svd<T: Inexact, U: Output<T>, S: Output<T::Part>, V: Output<T>>(a: &impl Source<T>) -> Result<(U, S, V)> {
    let (op, dims) = ("svd", a.lengths());
    let (batch, [m, n]) = exec::matrices(op, dims.as_ref())?;
    let k = m.min(n);
    let mut all = (U::blank(op, batch, &[m, k])?, S::blank(op, batch, &[k])?, V::blank(op, batch, &[k, n])?);
    run::each(&Svd::<true>, a, (all.0.slots(), all.1.slots(), all.2.slots()))?;
    Ok(all)
}

#[inline(always)]
fn svdvals<T: Inexact, S: Output<T::Part>>(a: &impl Source<T>) -> Result<S> {
    let (op, dims) = ("svdvals", a.lengths());
    let (batch, [m, n]) = exec::matrices(op, dims.as_ref())?;
    let mut s = S::blank(op, batch, &[m.min(n)])?;
    run::each(&Svd::<false>, a, (&mut [], s.slots(), &mut []))?;
    Ok(s)
}

#[inline(always)]
fn eigh<T: Inexact, W: Output<T::Part>, V: Output<T>>(a: &impl Source<T>) -> Result<(W, V)> {
    let (op, dims) = ("eigh", a.lengths());
    let (batch, n) = exec::squares(op, dims.as_ref())?;
    let (mut w, mut v) = (W::blank(op, batch, &[n])?, V::blank(op, batch, &[n, n])?);
    run::each(&Eigh::<true>, a, (w.slots(), v.slots(), &mut []))?;
    Ok((w, v))
}

#[inline(always)]
fn eigvalsh<T: Inexact, W: Output<T::Part>>(a: &impl Source<T>) -> Result<W> {
    run::result(&Eigh::<false>, square("eigvalsh", a)?, |[n, _]| [n])
}
