//! Reading and writing elements by an index tensor, where the shape is a value.

use super::IndexOperand;
use super::index::{spread, spread_into_copy};
use crate::element::{Element, Integer, Number};
use crate::exec::{copy, index as exec, index_add::index_add};
use crate::kernel::functions::{Add, Right};
use crate::kinds::{DynStorage, DynStorageMut};
use crate::layout::rules;
use crate::tensor::{Source, SourceMut, Target};
use crate::{DynBase, DynTensor, Operand, Result};

/// # Reading and writing by an index
///
/// An index is any kind of tensor, of any integer type.
impl<T: Element, K: DynStorage<T>> DynBase<T, K> {
    /// The listed positions of an axis, in the list's order.
    ///
    /// # Errors
    /// If the axis is missing, the index is no vector, or a position is negative or past the end of the axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].into_dyn().index_select(1, tensor![2, 0])?.to_vec(), [3, 1, 6, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn index_select<I>(&self, axis: isize, index: impl IndexOperand<I>) -> Result<DynTensor<T>> {
        let axis = rules::axis("index_select", self.dims(), axis)?;
        Target::build(exec::index_select(self.strided(), axis, &index.positions())?)
    }

    /// The positions of an axis that are not listed. The list may repeat them.
    ///
    /// # Errors
    /// As for [`index_select`](Self::index_select).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![5, 6, 7].into_dyn().index_exclude(0, tensor![1, 1])?.to_vec(), [5, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn index_exclude<I>(&self, axis: isize, index: impl IndexOperand<I>) -> Result<DynTensor<T>> {
        let axis = rules::axis("index_exclude", self.dims(), axis)?;
        Target::build(exec::index_exclude(self.strided(), axis, &index.positions())?)
    }

    /// A copy, with `source` added where [`index_select`](Self::index_select) would read. Where an index repeats, the slices
    /// add up in the list's order.
    ///
    /// # Errors
    /// As for [`index_select`](Self::index_select), and if the source does not broadcast to the shape that it would give.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![0, 0].into_dyn().index_add(0, tensor![1, 0, 1], tensor![1, 2, 3])?.to_vec(), [2, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn index_add<I>(
        &self,
        axis: isize,
        index: impl IndexOperand<I>,
        source: impl Operand<T>,
    ) -> Result<DynTensor<T>>
    where
        T: Number,
    {
        let axis = rules::axis("index_add", self.dims(), axis)?;
        let mut out = DynTensor::build(copy::cloned("index_add", self.strided(), self.dims()))?;
        index_add("index_add", out.strided_mut(), axis, (index.positions(), source.strided())).map(|()| out)
    }

    /// The row of this table for each id. The result has the axes of `ids`, and then the row's.
    ///
    /// # Errors
    /// If the table is no matrix, or an id is negative or past the last row.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().embedding(tensor![[1, 1, 0]])?.dims(), [1, 3, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn embedding<I>(&self, ids: impl IndexOperand<I>) -> Result<DynTensor<T>> {
        Target::build(exec::embedding(self.strided(), &ids.positions())?)
    }

    /// The elements at flat, row-major positions, in the index's shape.
    ///
    /// # Errors
    /// If an index is negative or past the last element.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[5, 6], [7, 8]].into_dyn().take(tensor![3, 0, 3])?.to_vec(), [8, 5, 8]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn take<I>(&self, index: impl IndexOperand<I>) -> Result<DynTensor<T>> {
        Target::build(exec::take(self.strided(), &index.positions())?)
    }

    /// For each element of the index, the element at that position of its lane. Along axis 1 of a matrix,
    /// `out[i, j] = self[i, index[i, j]]`.
    ///
    /// # Errors
    /// If the axis is missing, the shapes differ on another axis, or an index is negative or past the end of the axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().gather(1, tensor![[1], [0]])?.to_vec(), [2, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn gather<I>(&self, axis: isize, index: impl IndexOperand<I>) -> Result<DynTensor<T>> {
        Target::build(exec::gather(self.strided(), rules::axis("gather", self.dims(), axis)?, &index.positions())?)
    }

    /// A copy, with `source` written where [`gather`](Self::gather) would read. Where an index repeats, the last write
    /// stays.
    ///
    /// # Errors
    /// As for [`gather`](Self::gather), and if the source does not broadcast to the index's shape.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 1, 1].into_dyn().spread(0, tensor![2, 2], tensor![8, 9])?.to_vec(), [1, 1, 9]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn spread<I>(&self, axis: isize, index: impl IndexOperand<I>, source: impl Operand<T>) -> Result<DynTensor<T>> {
        spread_into_copy("spread", Right, self, rules::axis("spread", self.dims(), axis)?, (index, source))
    }

    /// [`spread`](Self::spread), adding to what is there, in the index's row-major order.
    ///
    /// # Errors
    /// As for [`spread`](Self::spread).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![0, 0, 0].into_dyn().spread_add(0, tensor![2, 0, 2], 1)?.to_vec(), [1, 0, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn spread_add<I>(
        &self,
        axis: isize,
        index: impl IndexOperand<I>,
        source: impl Operand<T>,
    ) -> Result<DynTensor<T>>
    where
        T: Number,
    {
        spread_into_copy("spread_add", Add, self, rules::axis("spread_add", self.dims(), axis)?, (index, source))
    }

    /// Adds a last axis of `classes` elements of type `U`, with a one at each element's value and zeros elsewhere.
    ///
    /// # Errors
    /// If an element is negative, or not below `classes`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![2, 0].into_dyn().one_hot::<u8>(3)?.to_vec(), [0, 0, 1, 1, 0, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn one_hot<U: Element>(&self, classes: usize) -> Result<DynTensor<U>>
    where
        T: Integer,
    {
        Target::build(exec::one_hot(&self.strided(), classes)?)
    }
}

impl<T: Element, K: DynStorageMut<T>> DynBase<T, K> {
    /// [`index_add`](Self::index_add), in place.
    ///
    /// # Errors
    /// As for [`index_add`](Self::index_add). Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[0, 0], [0, 0]].into_dyn();
    /// a.index_add_assign(0, tensor![1, 1], tensor![1, 2])?;
    /// assert_eq!(a.to_vec(), [0, 0, 2, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn index_add_assign<I>(
        &mut self,
        axis: isize,
        index: impl IndexOperand<I>,
        source: impl Operand<T>,
    ) -> Result<()>
    where
        T: Number,
    {
        let axis = rules::axis("index_add_assign", self.dims(), axis)?;
        index_add("index_add_assign", self.strided_mut(), axis, (index.positions(), source.strided()))
    }

    /// [`spread`](Self::spread), in place.
    ///
    /// # Errors
    /// As for [`spread`](Self::spread). Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 1, 1].into_dyn();
    /// a.spread_assign(0, tensor![2, 0], 7)?;
    /// assert_eq!(a.to_vec(), [7, 1, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn spread_assign<I>(
        &mut self,
        axis: isize,
        index: impl IndexOperand<I>,
        source: impl Operand<T>,
    ) -> Result<()> {
        let axis = rules::axis("spread_assign", self.dims(), axis)?;
        spread("spread_assign", Right, self, axis, (index, source))
    }

    /// [`spread_add`](Self::spread_add), in place.
    ///
    /// # Errors
    /// As for [`spread`](Self::spread). Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 1, 1].into_dyn();
    /// a.spread_add_assign(0, tensor![2, 2], tensor![8, 9])?;
    /// assert_eq!(a.to_vec(), [1, 1, 18]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn spread_add_assign<I>(
        &mut self,
        axis: isize,
        index: impl IndexOperand<I>,
        source: impl Operand<T>,
    ) -> Result<()>
    where
        T: Number,
    {
        let axis = rules::axis("spread_add_assign", self.dims(), axis)?;
        spread("spread_add_assign", Add, self, axis, (index, source))
    }
}
