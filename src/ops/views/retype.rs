//! Giving a tensor another shape type with the same lengths.

use crate::TensorBase;
use crate::error::{OrPanic, Rejected, Result};
use crate::kinds::{Lent, Retyped, Storage};
use crate::shape::{Fit, Shape};
use crate::tensor::shape_from;

/// # Retyping a shape
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The same lengths under another type: `Unit` for `1` or back, or a `Dyn` of any name for any length.
    ///
    /// # Panics
    /// If `To` gives one `Dyn` name to two lengths that differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Batch;
    /// let a = tensor![[1], [2]];
    /// let _: View<'_, i32, shape![dyn Batch, Unit]> = a.fit();
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn fit<To: Shape>(&self) -> Lent<'_, T, To, S, K>
    where
        S: Fit<To>,
    {
        self.picked("fit", |_, _| Ok(()), |at, source| source.copy_from_slice(at)).or_panic()
    }

    /// As [`fit`](Self::fit), but it consumes the tensor and keeps its kind.
    ///
    /// # Panics
    /// If `To` gives one `Dyn` name to two lengths that differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Batch;
    /// let a: Tensor<i32, shape![dyn Batch]> = tensor![1, 2].into_fit();
    /// ```
    #[inline]
    #[track_caller]
    pub fn into_fit<To: Shape>(self) -> Retyped<T, To, S, K>
    where
        S: Fit<To>,
    {
        let dims = self.dims();
        K::retype(self, "into_fit", dims.as_ref()).or_panic()
    }

    /// As [`fit`](Self::fit), where only run time can tell: from a `Dyn` or generic length to a fixed one.
    ///
    /// # Errors
    /// If the lengths are not those of `To`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Batch;
    /// let a = Tensor::<u8, shape![dyn Batch]>::zeros_with([3]);
    /// assert!(a.try_fit::<shape![3]>().is_ok() && a.try_fit::<shape![4]>().is_err());
    /// ```
    pub fn try_fit<To: Shape>(&self) -> Result<Lent<'_, T, To, S, K>> {
        self.changed("try_fit", |_, _| Ok(()))
    }

    /// As [`try_fit`](Self::try_fit), but it consumes the tensor and keeps its kind.
    ///
    /// # Errors
    /// If the lengths are not those of `To`. The error hands the tensor back.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Batch;
    /// let a: Tensor<u8, shape![3]> = Tensor::<u8, shape![dyn Batch]>::zeros_with([3]).try_into_fit()?;
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[track_caller]
    pub fn try_into_fit<To: Shape>(self) -> Result<Retyped<T, To, S, K>, Rejected<Self>> {
        let (op, dims) = ("try_into_fit", self.dims());
        match shape_from::<To>(op, dims.as_ref()) {
            Ok(_) => Ok(K::retype(self, op, dims.as_ref()).or_panic()),
            Err(error) => Err(Rejected::new(error, self)),
        }
    }
}
