//! Operations that turn each lane along an axis into a new one of the same length.

use crate::element::{Float, Number};
use crate::error::OrPanic;
use crate::exec::lanes;
use crate::kinds::{Joint, Owned, Storage, StorageOf};
use crate::shape::{Axis, AxisWeight, Shape};
use crate::tensor::{Keep, Source, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, Result, kinds::DynStorage, layout::rules};
use crate::{Operand, TensorBase};

/// # Along an axis
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Running totals. Floats accumulate in `f64`, and integers wrap.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].cumsum::<-1>(), tensor![1, 3, 6]);
    /// ```
    #[doc(alias = "cumulative_sum")]
    #[inline]
    #[track_caller]
    pub fn cumsum<const AXIS: isize>(&self) -> Owned<T, S, K>
    where
        T: Number,
        S: Axis<AXIS>,
    {
        Target::build(lanes::cumsum(self.strided(), S::INDEX)).or_panic()
    }

    /// Running products. Floats accumulate in `f64`, and integers wrap.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![2, 3, 4].cumprod::<-1>(), tensor![2, 6, 24]);
    /// ```
    #[doc(alias = "cumulative_prod")]
    #[inline]
    #[track_caller]
    pub fn cumprod<const AXIS: isize>(&self) -> Owned<T, S, K>
    where
        T: Number,
        S: Axis<AXIS>,
    {
        Target::build(lanes::cumprod(self.strided(), S::INDEX)).or_panic()
    }

    /// `exp(x) / sum(exp(x))`, without overflow. A lane with a NaN, with infinity, or all minus infinity gives NaN.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1000.0, 1000.0, f32::NEG_INFINITY].softmax::<-1>(), tensor![0.5, 0.5, 0.0]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn softmax<const AXIS: isize>(&self) -> Owned<T, S, K>
    where
        T: Float,
        S: Axis<AXIS>,
    {
        Target::build(lanes::softmax(self.strided(), S::INDEX)).or_panic()
    }

    /// The logarithm of `softmax`, accurate where that underflows.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![0.0, -1000.0].log_softmax::<-1>(), tensor![0.0, -1000.0]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn log_softmax<const AXIS: isize>(&self) -> Owned<T, S, K>
    where
        T: Float,
        S: Axis<AXIS>,
    {
        Target::build(lanes::log_softmax(self.strided(), S::INDEX)).or_panic()
    }
}

/// # Along an axis
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// Running totals. Floats accumulate in `f64`, and integers wrap.
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].into_dyn().cumsum(-1)?.to_vec(), [1, 3, 6]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn cumsum(&self, axis: isize) -> Result<DynTensor<T>>
    where
        T: Number,
    {
        Target::build(lanes::cumsum(self.strided(), rules::axis("cumsum", self.dims(), axis)?))
    }

    /// Running products. Floats accumulate in `f64`, and integers wrap.
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![2, 3, 4].into_dyn().cumprod(-1)?.to_vec(), [2, 6, 24]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "cumulative_prod")]
    pub fn cumprod(&self, axis: isize) -> Result<DynTensor<T>>
    where
        T: Number,
    {
        Target::build(lanes::cumprod(self.strided(), rules::axis("cumprod", self.dims(), axis)?))
    }

    /// `exp(x) / sum(exp(x))`, without overflow. A lane with a NaN, with infinity, or all minus infinity gives NaN.
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1000.0, 1000.0, f32::NEG_INFINITY].into_dyn().softmax(-1)?.to_vec(), [0.5, 0.5, 0.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn softmax(&self, axis: isize) -> Result<DynTensor<T>>
    where
        T: Float,
    {
        Target::build(lanes::softmax(self.strided(), rules::axis("softmax", self.dims(), axis)?))
    }

    /// The logarithm of `softmax`, accurate where that underflows.
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![0.0, -1000.0].into_dyn().log_softmax(-1)?.to_vec(), [0.0, -1000.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn log_softmax(&self, axis: isize) -> Result<DynTensor<T>>
    where
        T: Float,
    {
        Target::build(lanes::log_softmax(self.strided(), rules::axis("log_softmax", self.dims(), axis)?))
    }
}

/// # Normalising layers
impl<T: Float, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// `(x - mean) / sqrt(variance + eps) * weight + bias`, along the last axis.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (weight, bias) = (tensor![2.0, 2.0], tensor![0.0, 1.0]);
    /// assert_eq!(tensor![[1.0, 5.0]].layer_norm(&weight, &bias, 0.0), tensor![[-2.0, 3.0]]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn layer_norm<W: Operand<T>, B: Operand<T>>(
        &self,
        weight: W,
        bias: B,
        eps: f64,
    ) -> Joint<T, S, K, <StorageOf<W, T> as Keep<T>>::Both<StorageOf<B, T>, S>>
    where
        S: AxisWeight<W::Shape, -1, B::Shape>,
    {
        let job = lanes::normalize("layer_norm", self.strided(), (weight.strided(), Some(bias.strided())), eps);
        job.and_then(Target::build).or_panic()
    }

    /// `x / sqrt(mean(x * x) + eps) * weight`, along the last axis.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[4.0, -4.0]].rms_norm(tensor![1.0, 2.0], 0.0), tensor![[1.0, -2.0]]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn rms_norm<W: Operand<T>>(&self, weight: W, eps: f64) -> Joint<T, S, K, StorageOf<W, T>>
    where
        S: AxisWeight<W::Shape, -1>,
    {
        lanes::normalize("rms_norm", self.strided(), (weight.strided(), None), eps).and_then(Target::build).or_panic()
    }
}

/// # Normalising layers
#[cfg(feature = "alloc")]
impl<T: Float, K: DynStorage<T>> DynBase<T, K> {
    /// `(x - mean) / sqrt(variance + eps) * weight + bias`, along the last axis.
    ///
    /// # Errors
    /// Unless the weight and the bias are vectors as long as the last axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let x = tensor![[1.0, 5.0]].into_dyn();
    /// assert_eq!(x.layer_norm(tensor![2.0, 2.0], tensor![0.0, 1.0], 0.0)?.to_vec(), [-2.0, 3.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn layer_norm(&self, weight: impl Operand<T>, bias: impl Operand<T>, eps: f64) -> Result<DynTensor<T>> {
        Target::build(lanes::normalize("layer_norm", self.strided(), (weight.strided(), Some(bias.strided())), eps)?)
    }

    /// `x / sqrt(mean(x * x) + eps) * weight`, along the last axis.
    ///
    /// # Errors
    /// Unless the weight is a vector as long as the last axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[4.0, -4.0]].into_dyn().rms_norm(tensor![1.0, 2.0], 0.0)?.to_vec(), [1.0, -2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn rms_norm(&self, weight: impl Operand<T>, eps: f64) -> Result<DynTensor<T>> {
        Target::build(lanes::normalize("rms_norm", self.strided(), (weight.strided(), None), eps)?)
    }
}
