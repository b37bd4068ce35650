//! Products of two vectors.

use crate::element::Number;
use crate::error::{OrPanic, Result};
use crate::exec::elementwise::{self, Applied, Each};
use crate::exec::{matmul, vectors as exec};
use crate::kernel::functions::Mul;
use crate::kinds::{Joint, Storage};
use crate::shape::{Cross, Dot, Outer, Shape};
use crate::storage::Plane;
use crate::tensor::{Source, TINY_LEN, Target, same_named_lengths, tiny};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};
use crate::{Inline, Operand, TensorBase};

/// # Products of vectors
impl<T: Number, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The sum of the products of two vectors' elements. As in NumPy, complex numbers are not conjugated.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![1, 2, 3].dot(inline![4, 5, 6]), 32);
    /// ```
    #[inline]
    #[track_caller]
    pub fn dot<R: Operand<T>>(&self, rhs: R) -> T
    where
        S: Dot<R::Shape>,
    {
        dot(self, &rhs).or_panic()
    }

    /// The matrix of each element of this vector times each of another.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ, or there is no memory for the result.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![1, 2].outer(inline![1, 10, 100]), inline![[1, 10, 100], [2, 20, 200]]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn outer<R: Operand<T>>(&self, rhs: R) -> Joint<T, <S as Outer<R::Shape>>::Out, K, R::Storage>
    where
        S: Outer<R::Shape>,
    {
        outer(self, &rhs).or_panic()
    }

    /// The cross product of two vectors of length 3, or of each pair along the last axis. `rhs` broadcasts to this shape.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ, or there is no memory for the result.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![1, 0, 0].cross(inline![0, 1, 0]), inline![0, 0, 1]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn cross<R: Operand<T>>(&self, rhs: R) -> Joint<T, S, K, R::Storage>
    where
        S: Cross<R::Shape>,
    {
        cross(self, &rhs).or_panic()
    }
}

/// # Products of vectors
#[cfg(feature = "alloc")]
impl<T: Number, K: DynStorage<T>> DynBase<T, K> {
    /// The sum of the products of two vectors' elements, as in [`TensorBase::dot`].
    ///
    /// # Errors
    /// Unless both are vectors of one length.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].into_dyn().dot(tensor![4, 5, 6])?, 32);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn dot(&self, rhs: impl Operand<T>) -> Result<T> {
        dot(self, &rhs)
    }

    /// The matrix of each element of this vector times each of another.
    ///
    /// # Errors
    /// Unless both are vectors.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].into_dyn().outer(tensor![1, 10])?.to_vec(), [1, 10, 2, 20]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn outer(&self, rhs: impl Operand<T>) -> Result<DynTensor<T>> {
        outer(self, &rhs)
    }

    /// The cross product along the last axis.
    ///
    /// # Errors
    /// Unless both last axes have the length 3, and those before them broadcast.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 0, 0].into_dyn().cross(tensor![0, 1, 0])?.to_vec(), [0, 0, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn cross(&self, rhs: impl Operand<T>) -> Result<DynTensor<T>> {
        cross(self, &rhs)
    }
}

#[inline(always)]
fn row<T>(vector: &impl Source<T>, len: usize) -> Plane<'_, T> {
    vector.plane(&[len], 0).expect("a vector is one row")
}

#[inline(always)]
fn dot<T: Number, A: Source<T>, B: Source<T>>(a: &A, b: &B) -> Result<T> {
    let (left, right) = (a.lengths(), b.lengths());
    let [len, _] =
        exec::lengths("dot", (left.as_ref(), right.as_ref()), "two vectors of one length", |left, right| {
            left == right
        })?;
    if const { A::INLINE && B::INLINE && A::FIXED.count() <= TINY_LEN / 4 } {
        return Ok(exec::tiny_dot(tiny::elements(a), tiny::elements(b)));
    }
    let rows = (row(a, len), row(b, len));
    let sum = match exec::short_dot(rows.0, rows.1) {
        Some(sum) => sum,
        None => Inline::<T, ()>::build(matmul::matmul(&a.strided(), &b.strided())?)?.into_array(),
    };
    Ok(exec::dot_within_range(sum, rows.0, rows.1))
}

#[inline(always)]
fn outer<T: Number, Out: Target<T>>(a: &impl Source<T>, b: &impl Source<T>) -> Result<Out> {
    let dims = exec::lengths("outer", (a.lengths().as_ref(), b.lengths().as_ref()), "two vectors", |_, _| true)?;
    if const { Out::TINY } {
        let (a, b) = (tiny::elements(a), tiny::elements(b));
        return tiny::build(
            "outer",
            #[inline(always)]
            |at| T::times(a[at / dims[1]], b[at % dims[1]]),
        );
    }
    let mut column = a.strided();
    column.relayout().insert_axis(1);
    Out::build(elementwise::each("outer", (&dims, false), (&column, &b.strided()), Each(Applied(Mul))))
}

#[inline(always)]
fn cross<T: Number, A: Source<T>, B: Source<T>, Out: Target<T>>(a: &A, b: &B) -> Result<Out> {
    let (left, right) = (a.lengths(), b.lengths());
    if const { A::LENS.len() != 1 } {
        same_named_lengths("cross", (A::LENS, left.as_ref()), (B::LENS, right.as_ref()))?;
        return Out::build(exec::crosses(a.strided(), b.strided())?);
    }
    exec::lengths("cross", (left.as_ref(), right.as_ref()), "two vectors of length 3", |left, right| {
        left == 3 && right == 3
    })?;
    Out::build(exec::cross(row(a, 3), row(b, 3)))
}
