//! Conversions between fixed and dynamic shapes. Only those from an `Inline` copy anything.

use alloc::vec::Vec;

use super::{DynTensor, DynView, DynViewMut, Inline, Source, Target, Tensor, View, ViewMut, shape_from};
use crate::error::{Error, OrPanic, Rejected, Result};
use crate::shape::Shape;

/// # Converting
impl<T, S: Shape> Tensor<T, S> {
    /// Moves the shape from the type to run time, with no copy. `try_from` leads back.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let d: DynTensor<i32> = tensor![[1, 2]].into_dyn();
    /// let error = Tensor::<i32, shape![2, 1]>::try_from(d).unwrap_err();
    /// assert_eq!(error.to_string(), "try_from: expected shape [2, 1], found [1, 2]");
    /// ```
    pub fn into_dyn(self) -> DynTensor<T> {
        let dims = self.dims();
        DynTensor::from_parts(self.into_buffer(), dims.as_ref())
    }

    /// The row-major elements, with no copy.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_vec(), [1, 2, 3, 4]);
    /// ```
    pub fn into_vec(self) -> Vec<T> {
        self.into_buffer()
    }
}

/// # Converting
impl<T> DynTensor<T> {
    /// The row-major elements, with no copy.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().into_vec(), [1, 2, 3, 4]);
    /// ```
    pub fn into_vec(self) -> Vec<T> {
        self.into_buffer()
    }
}

impl<'a, T, S: Shape> View<'a, T, S> {
    /// Moves the shape from the type to run time. `try_from` leads back.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2]].view().into_dyn().dims(), [1, 2]);
    /// ```
    pub fn into_dyn(self) -> DynView<'a, T> {
        DynView::from_strided(self.into_strided())
    }
}

impl<'a, T, S: Shape> ViewMut<'a, T, S> {
    /// Moves the shape from the type to run time. `try_from` leads back.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 2];
    /// a.view_mut().into_dyn()[[0]] = 5;
    /// assert_eq!(a, tensor![5, 2]);
    /// ```
    pub fn into_dyn(self) -> DynViewMut<'a, T> {
        DynViewMut::from_strided_mut(self.into_strided_mut())
    }
}

impl<T: Copy, S: Shape> Inline<T, S> {
    /// Copies the elements into a [`DynTensor`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[1, 2]].into_dyn().dims(), [1, 2]);
    /// ```
    pub fn into_dyn(self) -> DynTensor<T> {
        self.to_tensor().into_dyn()
    }
}

macro_rules! to_dynamic {
    ($([$($generics:tt)*] $fixed:ty => $dynamic:ty;)+) => {$(
        impl<$($generics)*, S: Shape> From<$fixed> for $dynamic {
            fn from(tensor: $fixed) -> Self {
                tensor.into_dyn()
            }
        }
    )+};
}
to_dynamic! {
    [T] Tensor<T, S> => DynTensor<T>;
    [T: Copy] Inline<T, S> => DynTensor<T>;
    ['a, T] View<'a, T, S> => DynView<'a, T>;
    ['a, T] ViewMut<'a, T, S> => DynViewMut<'a, T>;
}

/// Checks the shape, with no copy. The error shows both shapes, and hands the tensor back.
impl<T, S: Shape> TryFrom<DynTensor<T>> for Tensor<T, S> {
    type Error = Rejected<DynTensor<T>>;

    fn try_from(tensor: DynTensor<T>) -> Result<Self, Self::Error> {
        if let Err(error) = shape_from::<S>("try_from", tensor.dims()) {
            return Err(Rejected::new(error, tensor));
        }
        let (elements, dims) = tensor.into_parts();
        Ok(Self::adopt("try_from", elements, &dims).or_panic())
    }
}

/// Checks the shape. The error shows both shapes.
impl<'a, T, S: Shape> TryFrom<DynView<'a, T>> for View<'a, T, S> {
    type Error = Error;

    fn try_from(view: DynView<'a, T>) -> Result<Self> {
        Self::from_strided("try_from", &view.into_strided())
    }
}

/// Checks the shape. The error shows both shapes.
impl<'a, T, S: Shape> TryFrom<DynViewMut<'a, T>> for ViewMut<'a, T, S> {
    type Error = Error;

    fn try_from(view: DynViewMut<'a, T>) -> Result<Self> {
        Self::from_strided_mut("try_from", view.into_strided_mut())
    }
}
