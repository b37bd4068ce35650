//! Giving the elements of a dynamic tensor, in row-major order, other lengths.

use crate::error::{OrPanic, Rejected, Result};
use crate::kinds::{DynLent, DynReshaped, DynStorage, DynStorageMut};
use crate::layout::{PerAxis, per_axis, rules, views};
use crate::{DynBase, DynTensor, DynViewMut};

/// # Reshaping
impl<T: Clone, K: DynStorage<T>> DynBase<T, K> {
    /// The same elements, in row-major order, with other lengths. A `DynTensor` lends a `DynView`, and a view is copied
    /// into a `DynTensor`.
    ///
    /// # Errors
    /// If the numbers of elements differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3, 4].into_dyn().reshape(&[2, 2])?[[1, 0]], 3);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn reshape(&self, dims: &[usize]) -> Result<DynReshaped<'_, T, K>> {
        self.reshaped("reshape", dims)
    }

    /// All elements on one axis.
    ///
    /// # Panics
    /// If there is no memory for the copy of a view.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[2, 3])?.flatten().dims(), [6]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "ravel")]
    #[track_caller]
    pub fn flatten(&self) -> DynReshaped<'_, T, K> {
        self.reshaped("flatten", &[self.len()]).or_panic()
    }

    /// Merges the axes from `axis` on into one.
    ///
    /// # Errors
    /// If there is no such axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[2, 3, 4])?.flatten_from(1)?.dims(), [2, 12]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn flatten_from(&self, axis: isize) -> Result<DynReshaped<'_, T, K>> {
        let axis = rules::axis("flatten_from", self.dims(), axis)?;
        self.reshaped("flatten_from", &views::flattened(self.dims(), axis))
    }
}

impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// As [`reshape`](Self::reshape), but a view is never copied.
    ///
    /// # Errors
    /// If the strides cannot give the new shape, or the numbers of elements differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let d = DynTensor::<u8>::zeros(&[2, 3])?;
    /// assert!(d.view().reshape_view(&[6]).is_ok());
    /// assert!(d.t()?.reshape_view(&[6]).is_err());
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn reshape_view(&self, dims: &[usize]) -> Result<DynLent<'_, T, K>> {
        self.changed("reshape_view", |op, mut window| window.reshape(op, dims))
    }
}

impl<T, K: DynStorageMut<T>> DynBase<T, K> {
    /// As [`reshape_view`](Self::reshape_view), to write through.
    ///
    /// # Errors
    /// If the strides cannot give the new shape, or the numbers of elements differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, 2, 3, 4].into_dyn();
    /// d.reshape_view_mut(&[2, 2])?[[1, 0]] = 0;
    /// assert_eq!(d.to_vec(), [1, 2, 0, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn reshape_view_mut(&mut self, dims: &[usize]) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("reshape_view_mut", |op, mut window| window.reshape(op, dims))
    }
}

#[allow(clippy::result_large_err, reason = "the error holds the tensor, which the `Ok` holds too")]
impl<T> DynTensor<T> {
    /// As [`reshape`](Self::reshape), but it consumes the tensor and keeps its buffer.
    ///
    /// # Errors
    /// If the numbers of elements differ. The error hands the tensor back.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let d: DynTensor<i32> = tensor![1, 2, 3, 4].into_dyn().into_reshape(&[2, 2])?;
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn into_reshape(self, dims: &[usize]) -> Result<Self, Rejected<Self>> {
        let checked = rules::reshape("into_reshape", self.dims(), dims);
        self.into_dims(checked.map(|()| per_axis(dims)))
    }

    /// As [`squeeze`](Self::squeeze), but it consumes the tensor and keeps its buffer.
    ///
    /// # Errors
    /// If the axis is missing, or its length is not 1. The error hands the tensor back.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2]].into_dyn().into_squeeze(0)?.dims(), [2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn into_squeeze(self, axis: isize) -> Result<Self, Rejected<Self>> {
        let dims = self.squeeze(axis).map(|view| per_axis(view.dims()));
        self.into_dims(dims)
    }

    /// As [`unsqueeze`](Self::unsqueeze), but it consumes the tensor and keeps its buffer.
    ///
    /// # Errors
    /// If the result has no such position. The error hands the tensor back.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].into_dyn().into_unsqueeze(0)?.dims(), [1, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn into_unsqueeze(self, axis: isize) -> Result<Self, Rejected<Self>> {
        let dims = self.unsqueeze(axis).map(|view| per_axis(view.dims()));
        self.into_dims(dims)
    }

    fn into_dims(self, dims: Result<PerAxis<usize>>) -> Result<Self, Rejected<Self>> {
        match dims {
            Ok(dims) => Ok(Self::from_parts(self.into_vec(), &dims)),
            Err(error) => Err(Rejected::new(error, self)),
        }
    }
}
