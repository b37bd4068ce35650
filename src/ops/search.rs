//! Looking elements up among others.

use crate::element::Ordered;
use crate::error::OrPanic;
use crate::exec::search::{self as exec, Side};
use crate::kinds::{Owned, Storage};
use crate::shape::{Boundaries, Shape};
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, Result, kinds::DynStorage};
use crate::{Operand, TensorBase};

/// # Searching
impl<T: Ordered, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// For each value, the first position of this sorted vector at which inserting it keeps the order. The order is
    /// that of [`sort`](Self::sort), and is not checked.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 3, 3, 7].searchsorted(tensor![[3, 0], [9, 4]]), tensor![[1, 0], [4, 3]]);
    /// ```
    #[doc(alias("bucketize"))]
    #[track_caller]
    pub fn searchsorted<R: Operand<T, Shape: Shape>>(&self, values: R) -> Owned<usize, R::Shape, R::Storage>
    where
        S: Boundaries,
    {
        exec::searchsorted("searchsorted", self.strided(), values.strided(), Side::Left)
            .and_then(Target::build)
            .or_panic()
    }

    /// As [`searchsorted`](Self::searchsorted), but the last such position: the one after any equal elements.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 3, 3, 7].searchsorted_right(tensor![3, 0]), tensor![3, 0]);
    /// ```
    #[doc(alias("digitize"))]
    #[track_caller]
    pub fn searchsorted_right<R: Operand<T, Shape: Shape>>(&self, values: R) -> Owned<usize, R::Shape, R::Storage>
    where
        S: Boundaries,
    {
        exec::searchsorted("searchsorted_right", self.strided(), values.strided(), Side::Right)
            .and_then(Target::build)
            .or_panic()
    }

    /// Whether each element equals any of `members`, which may have any shape. NaN equals nothing.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3]].isin(tensor![3, 1]), tensor![[true, false, true]]);
    /// ```
    #[track_caller]
    pub fn isin(&self, members: impl Operand<T>) -> Owned<bool, S, K> {
        Target::build(exec::isin(self.strided(), members.strided())).or_panic()
    }
}

/// # Searching
#[cfg(feature = "alloc")]
impl<T: Ordered, K: DynStorage<T>> DynBase<T, K> {
    /// For each value, the first position of this sorted vector at which inserting it keeps the order. The order is
    /// that of [`sort`](Self::sort), and is not checked.
    ///
    /// # Errors
    /// If this is not a vector.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 3, 3, 7].into_dyn().searchsorted(tensor![3, 9])?.to_vec(), [1, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias("bucketize"))]
    pub fn searchsorted(&self, values: impl Operand<T>) -> Result<DynTensor<usize>> {
        exec::searchsorted("searchsorted", self.strided(), values.strided(), Side::Left).and_then(Target::build)
    }

    /// As [`searchsorted`](Self::searchsorted), but the last such position: the one after any equal elements.
    ///
    /// # Errors
    /// If this is not a vector.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 3, 3, 7].into_dyn().searchsorted_right(tensor![3, 0])?.to_vec(), [3, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias("digitize"))]
    pub fn searchsorted_right(&self, values: impl Operand<T>) -> Result<DynTensor<usize>> {
        exec::searchsorted("searchsorted_right", self.strided(), values.strided(), Side::Right).and_then(Target::build)
    }

    /// Whether each element equals any of `members`, which may have any shape. NaN equals nothing.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].into_dyn().isin(tensor![3, 1]).to_vec(), [true, false, true]);
    /// ```
    #[track_caller]
    pub fn isin(&self, members: impl Operand<T>) -> DynTensor<bool> {
        Target::build(exec::isin(self.strided(), members.strided())).or_panic()
    }
}
