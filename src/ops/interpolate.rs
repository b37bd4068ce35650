//! Resampling images and signals.

use crate::error::OrPanic;
use crate::exec::interpolate as exec;
pub use crate::exec::interpolate::Interpolation;
use crate::kinds::{Owned, Storage};
use crate::shape::{FixedShape, Interpolate, Shape};
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, Result, Tensor, kinds::DynStorage};
use crate::{Real, TensorBase};

/// # Resampling
impl<T: Real, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Resamples the last one or two axes to the lengths `Size`, as `F.interpolate(x, size)` does. Shrinking does not smooth
    /// first. Integers are blended as floats, and rounded to the nearest.
    ///
    /// # Panics
    /// If a resampled axis is empty and the result is not, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::{Interpolation, prelude::*};
    /// let larger = tensor![[[1, 2]]].interpolate::<shape![2, 4]>(Interpolation::Nearest);
    /// assert_eq!(larger, tensor![[[1, 1, 2, 2], [1, 1, 2, 2]]]);
    /// ```
    #[doc(alias = "upsample", alias = "resize")]
    #[track_caller]
    pub fn interpolate<Size: FixedShape>(&self, mode: Interpolation) -> Owned<T, <S as Interpolate<Size>>::Out, K>
    where
        S: Interpolate<Size>,
    {
        exec::interpolate(self.strided(), Size::SHAPE.dims().as_ref(), mode).and_then(Target::build).or_panic()
    }

    /// As [`interpolate`](Self::interpolate), where the size is a shape value. The result is always on the heap.
    ///
    /// # Errors
    /// If a resampled axis is empty and the result is not, or the result does not fit in memory or gives one `Dyn` name two
    /// lengths.
    ///
    /// ```
    /// # use shapebound::{Interpolation, prelude::*};
    /// struct Height;
    /// let image = Tensor::<f32, shape![3, 8, 8]>::ones();
    /// let tall = image.interpolate_in((Dyn::<Height>::new(20), Fixed::<8>), Interpolation::Bilinear)?;
    /// assert_eq!(tall.dims(), [3, 20, 8]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[cfg(feature = "alloc")]
    pub fn interpolate_in<Size: Shape>(
        &self,
        size: Size,
        mode: Interpolation,
    ) -> Result<Tensor<T, <S as Interpolate<Size>>::Out>>
    where
        S: Interpolate<Size>,
    {
        Target::build(exec::interpolate(self.strided(), size.dims().as_ref(), mode)?)
    }
}

/// # Resampling
#[cfg(feature = "alloc")]
impl<T: Real, K: DynStorage<T>> DynBase<T, K> {
    /// Resamples the last one or two axes to the lengths `size`, as in [`TensorBase::interpolate`].
    ///
    /// # Errors
    /// Unless `size` lists one or two axes that the tensor has; if one of those is empty and the result is not; or if the
    /// result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::{Interpolation, prelude::*};
    /// let image = tensor![[1.0, 2.0], [3.0, 6.0]].into_dyn();
    /// assert_eq!(image.interpolate(&[1, 1], Interpolation::Bilinear)?.to_vec(), [3.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn interpolate(&self, size: &[usize], mode: Interpolation) -> Result<DynTensor<T>> {
        Target::build(exec::interpolate(self.strided(), size, mode)?)
    }
}
