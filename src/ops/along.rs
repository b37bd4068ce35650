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

macro_rules! along {
    ($($(#[$doc:meta])+ fn $name:ident: $bound:ident, $input:literal => $output:literal;)+) => {
        /// # Along an axis
        impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {$(
            $(#[$doc])+
            ///
            /// ```
            /// # use shapebound::prelude::*;
            #[doc = concat!("assert_eq!(tensor!", $input, ".", stringify!($name), "::<-1>(), tensor!", $output, ");")]
            /// ```
            #[inline]
            #[track_caller]
            pub fn $name<const AXIS: isize>(&self) -> Owned<T, S, K>
            where
                T: $bound,
                S: Axis<AXIS>,
            {
                Target::build(lanes::$name(self.strided(), S::INDEX)).or_panic()
            }
        )+}

        /// # Along an axis
        #[cfg(feature = "alloc")]
        impl<T, K: DynStorage<T>> DynBase<T, K> {$(
            $(#[$doc])+
            ///
            /// # Errors
            /// If the axis is missing.
            ///
            /// ```
            /// # use shapebound::prelude::*;
            #[doc = concat!("assert_eq!(tensor!", $input, ".into_dyn().", stringify!($name), "(-1)?.to_vec(), ", $output, ");")]
            /// # Ok::<(), shapebound::Error>(())
            /// ```
            pub fn $name(&self, axis: isize) -> Result<DynTensor<T>>
            where
                T: $bound,
            {
                Target::build(lanes::$name(self.strided(), rules::axis(stringify!($name), self.dims(), axis)?))
            }
        )+}
    };
}

along! {
    /// Running totals. Floats accumulate in `f64`, and integers wrap.
    fn cumsum: Number, "[1, 2, 3]" => "[1, 3, 6]";
    /// `exp(x) / sum(exp(x))`, without overflow. A lane with a NaN, with infinity, or all minus infinity gives NaN.
    fn softmax: Float, "[1000.0, 1000.0, f32::NEG_INFINITY]" => "[0.5, 0.5, 0.0]";
    /// The logarithm of `softmax`, accurate where that underflows.
    fn log_softmax: Float, "[0.0, -1000.0]" => "[0.0, -1000.0]";
}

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
    #[allow(clippy::type_complexity)]
    pub fn layer_norm<W: Operand<T>, B: Operand<T, Shape = W::Shape>>(
        &self,
        weight: W,
        bias: B,
        eps: f64,
    ) -> Joint<T, S, K, <StorageOf<W, T> as Keep<T>>::Both<StorageOf<B, T>, S>>
    where
        S: AxisWeight<W::Shape, -1>,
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
