//! Products of two vectors.

use super::apply::fixed_count;
use crate::element::{Arithmetic, Number, cast};
use crate::error::{OrPanic, Result};
use crate::exec::elementwise::{Applied, Each};
use crate::exec::linalg::vectors;
use crate::exec::{elementwise, job, matmul};
use crate::kernel::functions::Mul;
use crate::kinds::{Joint, Storage};
use crate::shape::{Cross, Dot, Outer, Shape};
use crate::tensor::{Source, TINY_LEN, Target};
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

    /// The cross product of two vectors of length 3.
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

    /// The cross product.
    ///
    /// # Errors
    /// Unless both are vectors of length 3.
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
fn dot<T: Number, A: Source<T>, B: Source<T>>(a: &A, b: &B) -> Result<T> {
    let (left, right) = (a.lengths(), b.lengths());
    vectors("dot", (left.as_ref(), right.as_ref()), "two vectors of one length", |left, right| left == right)?;
    if const { A::INLINE && B::INLINE && fixed_count(A::LENS) <= TINY_LEN / 4 } {
        let pairs = a.dense().unwrap_or_default().iter().zip(b.dense().unwrap_or_default());
        let terms = pairs.map(|(&x, &y)| T::Acc::times(cast(x), cast(y)));
        return Ok(terms.reduce(T::Acc::plus).map_or(T::zero(), cast));
    }
    Ok(Inline::<T, ()>::build(matmul::matmul(&a.strided(), &b.strided())?)?.into_array())
}

#[inline(always)]
fn outer<T: Number, Out: Target<T>>(a: &impl Source<T>, b: &impl Source<T>) -> Result<Out> {
    let dims = vectors("outer", (a.lengths().as_ref(), b.lengths().as_ref()), "two vectors", |_, _| true)?;
    if const { Out::TINY } {
        let (a, b) = (crate::tensor::tiny::elements(a), crate::tensor::tiny::elements(b));
        return crate::tensor::tiny::build(
            "outer",
            #[inline(always)]
            |at| T::times(a[at / dims[1]], b[at % dims[1]]),
        );
    }
    let mut column = a.strided();
    column.window().insert_axis(1);
    Out::build(elementwise::each("outer", (&dims, false), (&column, &b.strided()), Each(Applied(Mul))))
}

#[inline(always)]
fn cross<T: Number, Out: Target<T>>(a: &impl Source<T>, b: &impl Source<T>) -> Result<Out> {
    #[inline(always)]
    fn widened<T: Number>(vector: &impl Source<T>) -> [T::Acc; 3] {
        match vector.dense() {
            Some(&[x, y, z]) => [cast(x), cast(y), cast(z)],
            _ => [0, 1, 2].map(|at| cast(*vector.strided().get(&[at]).expect("a vector of length 3"))),
        }
    }
    let (left, right) = (a.lengths(), b.lengths());
    vectors("cross", (left.as_ref(), right.as_ref()), "two vectors of length 3", |left, right| {
        left == 3 && right == 3
    })?;
    let (a, b) = (widened(a), widened(b));
    let minor = |i: usize, j: usize| cast(T::Acc::minus(T::Acc::times(a[i], b[j]), T::Acc::times(a[j], b[i])));
    Out::build(job("cross", [3], |out| _ = out.write_copy_of_slice(&[minor(1, 2), minor(2, 0), minor(0, 1)])))
}
