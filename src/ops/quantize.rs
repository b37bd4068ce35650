//! Making quantised weights.

use crate::element::Float;
use crate::element::blocks::Quantization;
use crate::error::{OrPanic, Result};
use crate::exec::weights as exec;
use crate::kinds::{DynStorage, Storage};
use crate::shape::project::{Decidable, whole_blocks};
use crate::shape::{Shape, WholeBlocks, at_build::keep_the_call};
use crate::tensor::{DynBase, DynQuantized, DynTensor, Quantized, Source, Target, TensorBase};

/// # Quantising
impl<T: Float, S: Shape<Last: Decidable>, K: Storage<T, S>> TensorBase<T, S, K> {
    /// These weights in blocks of 32 along the last axis, with the bytes that GGUF's tools give. They are read as `f32`,
    /// a block at a time.
    ///
    /// Nothing is clipped. If a block holds NaN, infinity or a weight too large for an `f16` scale, then none of its 32
    /// weights comes back finite, nor does any result that uses them. That starts at a magnitude of 8,321,040 for
    /// [`Q8`](crate::Q8), and of 524,160 for [`Q4`](crate::Q4).
    ///
    /// ```
    /// # use shapebound::{Q8, Quantized, prelude::*};
    /// let weight = Tensor::<f32, shape![4, 64]>::from_fn(|[row, col]| ((row * col) as f32).cos());
    /// let small: Quantized<Q8, shape![4, 64]> = weight.quantize();
    /// assert!((small.dequantize() - weight).abs().max_all() < 0.005);
    /// ```
    ///
    /// # Panics
    /// If the last axis is `Dyn` and 32 does not divide it, or there is no memory for the result.
    #[track_caller]
    pub fn quantize<Q: Quantization>(&self) -> Quantized<Q, S>
    where
        S: WholeBlocks,
    {
        quantized(self)
    }
}

/// Gives `quantize` to a tensor whose last length is generic or beyond the number table, where `cargo build` checks it.
/// It is in the prelude. This trait is sealed.
///
/// ```
/// # use shapebound::{Q4, Quantized, prelude::*};
/// fn shrink<const N: usize>(weight: &Tensor<f32, shape![2, N]>) -> Quantized<Q4, shape![2, N]> {
///     weight.quantize()
/// }
/// assert_eq!(shrink::<64>(&Tensor::ones()).as_bytes().len(), 72);
/// ```
pub trait Quantize<S: Shape> {
    #[doc(hidden)]
    const SEALED: crate::sealed::Sealed;

    /// As [`TensorBase::quantize`].
    #[track_caller]
    fn quantize<Q: Quantization>(&self) -> Quantized<Q, S>;
}

impl<T: Float, S: Shape, K: Storage<T, S>> Quantize<S> for TensorBase<T, S, K> {
    const SEALED: crate::sealed::Sealed = crate::sealed::Sealed;

    fn quantize<Q: Quantization>(&self) -> Quantized<Q, S> {
        const { whole_blocks(S::LENS) };
        keep_the_call!(S);
        quantized(self)
    }
}

/// # Quantising
impl<T: Float, K: DynStorage<T>> DynBase<T, K> {
    /// These weights in blocks, as in [`TensorBase::quantize`].
    ///
    /// ```
    /// # use shapebound::{Q8, prelude::*};
    /// assert!(DynTensor::<f32>::ones(&[4, 64])?.quantize::<Q8>().is_ok());
    /// assert!(DynTensor::<f32>::ones(&[64, 4])?.quantize::<Q8>().is_err());
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no axis, or 32 does not divide the last.
    pub fn quantize<Q: Quantization>(&self) -> Result<DynQuantized<Q>> {
        let bytes = DynTensor::build(exec::quantize::<T, Q>(self.strided())?)?;
        Ok(DynQuantized::new("quantize", bytes.into_vec(), self.dims())?)
    }
}

#[track_caller]
pub(super) fn quantized<T: Float, S: Shape, Q: Quantization>(
    weights: &TensorBase<T, S, impl Storage<T, S>>,
) -> Quantized<Q, S> {
    let bytes = weights.view().into_dyn().quantize::<Q>().or_panic().into_bytes();
    Quantized::new("quantize", bytes, weights.shape()).map_err(Into::into).or_panic()
}
