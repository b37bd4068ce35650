//! Iteration over the positions of one axis.

use crate::error::OrPanic;
#[cfg(feature = "alloc")]
use crate::error::Result;
use crate::exec::slices::Slices;
#[cfg(feature = "rayon")]
use crate::exec::slices::{IndexedParallelIterator, in_parallel};
#[cfg(feature = "alloc")]
use crate::kinds::{DynLent, DynStorage, DynStorageMut};
use crate::kinds::{Storage, StorageMut, Viewed};
#[cfg(feature = "alloc")]
use crate::layout::rules;
use crate::shape::{Axis, Shape};
#[cfg(feature = "rayon")]
use crate::storage::Strided;
use crate::storage::StridedMut;
#[cfg(feature = "rayon")]
use crate::tensor::Source;
use crate::tensor::SourceMut;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynViewMut};
#[cfg(feature = "rayon")]
use crate::{DynView, View};
use crate::{TensorBase, ViewMut};

#[cfg(feature = "rayon")]
#[inline]
fn typed<T, S: Shape>(slice: Strided<'_, T>) -> View<'_, T, S> {
    View::from_strided("axis_iter", &slice).or_panic()
}

#[inline]
fn typed_mut<T, S: Shape>(slice: StridedMut<'_, T>) -> ViewMut<'_, T, S> {
    ViewMut::from_strided_mut("axis_iter_mut", slice).or_panic()
}

/// # Iterating along an axis
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// A view of each position along an axis, without that axis: `axis_iter::<0>()` gives a matrix's rows.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let sums: Vec<i32> = tensor![[1, 2, 3], [4, 5, 6]].axis_iter::<0>().map(|row| row.sum_all()).collect();
    /// assert_eq!(sums, [6, 15]);
    /// ```
    #[doc(alias = "rows", alias = "outer_iter")]
    pub fn axis_iter<const AXIS: isize>(
        &self,
    ) -> impl ExactSizeIterator<Item = Viewed<'_, T, S::Without, S, K>> + DoubleEndedIterator + Clone
    where
        S: Axis<AXIS>,
    {
        let slice = move |at| self.viewed("axis_iter", |op, mut window| window.index_axis(op, S::INDEX, at)).or_panic();
        (0..self.dims()[S::INDEX]).map(slice)
    }

    /// As [`axis_iter`](Self::axis_iter), as a rayon iterator.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// use rayon::prelude::*;
    /// let sums: Vec<i32> = tensor![[1, 2, 3], [4, 5, 6]].par_axis_iter::<0>().map(|row| row.sum_all()).collect();
    /// assert_eq!(sums, [6, 15]);
    /// ```
    #[cfg(feature = "rayon")]
    pub fn par_axis_iter<const AXIS: isize>(&self) -> impl IndexedParallelIterator<Item = View<'_, T, S::Without>>
    where
        S: Axis<AXIS>,
        T: Sync,
    {
        in_parallel(Slices::new(self.strided(), S::INDEX), typed)
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// As [`axis_iter`](Self::axis_iter), to write through.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[1, 2], [3, 4]];
    /// a.axis_iter_mut::<0>().for_each(|mut row| row[[0]] = 0);
    /// assert_eq!(a, tensor![[0, 2], [0, 4]]);
    /// ```
    pub fn axis_iter_mut<const AXIS: isize>(
        &mut self,
    ) -> impl ExactSizeIterator<Item = ViewMut<'_, T, S::Without>> + DoubleEndedIterator
    where
        S: Axis<AXIS>,
    {
        Slices::new(self.strided_mut(), S::INDEX).map(typed_mut)
    }

    /// As [`axis_iter_mut`](Self::axis_iter_mut), as a rayon iterator.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// use rayon::prelude::*;
    /// let mut a = tensor![[1, 2], [3, 4]];
    /// a.par_axis_iter_mut::<0>().for_each(|mut row| row[[0]] = 0);
    /// assert_eq!(a, tensor![[0, 2], [0, 4]]);
    /// ```
    #[cfg(feature = "rayon")]
    pub fn par_axis_iter_mut<const AXIS: isize>(
        &mut self,
    ) -> impl IndexedParallelIterator<Item = ViewMut<'_, T, S::Without>>
    where
        S: Axis<AXIS>,
        T: Send,
    {
        in_parallel(Slices::new(self.strided_mut(), S::INDEX), typed_mut)
    }
}

/// # Iterating along an axis
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// A view of each position along an axis, without that axis.
    ///
    /// # Errors
    /// If there is no such axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[2, 3])?.axis_iter(-1)?.len(), 3);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn axis_iter(
        &self,
        axis: isize,
    ) -> Result<impl ExactSizeIterator<Item = DynLent<'_, T, K>> + DoubleEndedIterator + Clone> {
        let axis = rules::axis("axis_iter", self.dims(), axis)?;
        let slice = move |at| self.changed("axis_iter", |op, mut window| window.index_axis(op, axis, at)).or_panic();
        Ok((0..self.dims()[axis]).map(slice))
    }

    /// As [`axis_iter`](Self::axis_iter), as a rayon iterator.
    ///
    /// # Errors
    /// If there is no such axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// use rayon::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[2, 3])?.par_axis_iter(-1)?.count(), 3);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[cfg(feature = "rayon")]
    pub fn par_axis_iter(&self, axis: isize) -> Result<impl IndexedParallelIterator<Item = DynView<'_, T>>>
    where
        T: Sync,
    {
        let axis = rules::axis("par_axis_iter", self.dims(), axis)?;
        Ok(in_parallel(Slices::new(self.strided(), axis), DynView::from_strided))
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorageMut<T>> DynBase<T, K> {
    /// As [`axis_iter`](Self::axis_iter), to write through.
    ///
    /// # Errors
    /// If there is no such axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![[1, 2], [3, 4]].into_dyn();
    /// d.axis_iter_mut(0)?.for_each(|mut row| row[[0]] = 0);
    /// assert_eq!(d.to_vec(), [0, 2, 0, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn axis_iter_mut(
        &mut self,
        axis: isize,
    ) -> Result<impl ExactSizeIterator<Item = DynViewMut<'_, T>> + DoubleEndedIterator> {
        let axis = rules::axis("axis_iter_mut", self.dims(), axis)?;
        Ok(Slices::new(self.strided_mut(), axis).map(DynViewMut::from_strided_mut))
    }

    /// As [`axis_iter_mut`](Self::axis_iter_mut), as a rayon iterator.
    ///
    /// # Errors
    /// If there is no such axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// use rayon::prelude::*;
    /// let mut d = tensor![[1, 2], [3, 4]].into_dyn();
    /// d.par_axis_iter_mut(0)?.for_each(|mut row| row[[0]] = 0);
    /// assert_eq!(d.to_vec(), [0, 2, 0, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[cfg(feature = "rayon")]
    pub fn par_axis_iter_mut(&mut self, axis: isize) -> Result<impl IndexedParallelIterator<Item = DynViewMut<'_, T>>>
    where
        T: Send,
    {
        let axis = rules::axis("par_axis_iter_mut", self.dims(), axis)?;
        Ok(in_parallel(Slices::new(self.strided_mut(), axis), DynViewMut::from_strided_mut))
    }
}
