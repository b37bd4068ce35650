//! Products with weights that may be stored narrower than `f32`.

use super::WeightOperand;
use crate::error::{OrPanic, Result};
use crate::exec::project as exec;
use crate::kinds::{DynStorage, Joint, Storage};
use crate::shape::{Project, Shape};
use crate::tensor::{DynBase, DynTensor, Source, Target, TensorBase};

/// # Projecting with narrow weights
impl<S: Shape, K: Storage<f32, S>> TensorBase<f32, S, K> {
    /// `self.matmul(weight.t())`, for a weight `[out, in]` of `f32`, `bf16` or `f16`, or a [`Quantized`](crate::Quantized)
    /// one. The weight is read where it lies, and sums are `f32`.
    ///
    /// Against quantised weights, each block of 32 inputs is first rounded to 16-bit integers. That moves an input by
    /// at most 2^-15 of its block's largest magnitude, or by 2^-127 if that is more. A row with NaN or infinity gives
    /// no finite result.
    ///
    /// With quantised weights, a row's result does not depend on the other rows. With floats its last bits can depend
    /// on their number, as in `matmul`.
    ///
    /// ```
    /// # use shapebound::{Q4, prelude::*};
    /// let (x, weight) = (Tensor::<f32, shape![1, 32]>::full(0.5), Tensor::<f32, shape![2, 32]>::ones());
    /// assert_eq!(x.project(&weight), tensor![[16.0, 16.0]]);
    /// assert_eq!(x.project(weight.quantize::<Q4>()), tensor![[16.0, 16.0]]);
    /// ```
    ///
    /// # Panics
    /// If two lengths with one `Dyn` name differ, or there is no memory for the result.
    #[inline]
    #[track_caller]
    pub fn project<W: WeightOperand>(&self, weight: W) -> Joint<f32, <S as Project<W::Shape>>::Out, K, W::Storage>
    where
        S: Project<W::Shape>,
    {
        exec::project::<W::Encoding>(&self.strided(), &weight.stored_units()).and_then(Target::build).or_panic()
    }
}

/// # Projecting with narrow weights
impl<K: DynStorage<f32>> DynBase<f32, K> {
    /// The product with a weight's transpose, as in [`TensorBase::project`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![3.0, 4.0].into_dyn().project(tensor![[1.0, 1.0]])?.to_vec(), [7.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless the shapes are `[.., in]` and `[out, in]`.
    pub fn project<W: WeightOperand>(&self, weight: W) -> Result<DynTensor<f32>> {
        Target::build(exec::project::<W::Encoding>(&self.strided(), &weight.stored_units())?)
    }
}
