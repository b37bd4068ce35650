//! Pooling.

use crate::element::{Float, Real};
use crate::error::OrPanic;
use crate::exec::window::{self as exec, Movement};
use crate::kinds::{Owned, Storage};
use crate::shape::{AdaptivePool2d, Pool2d, Pool2dAs, Shape, at_build};
use crate::tensor::{Source, Target, TensorBase};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, Result, kinds::DynStorage};

/// The settings of a dynamic tensor's pooling. Each array has one number for each pooled axis.
///
/// ```
/// # use shapebound::prelude::*;
/// let image = DynTensor::<f32>::ones(&[1, 4, 8, 8])?;
/// assert_eq!(image.max_pool2d(PoolOptions::new([3, 3]).stride([2, 1]).padding([1, 1]))?.dims(), [1, 4, 4, 8]);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct PoolOptions<const AXES: usize> {
    pub(crate) window: [usize; AXES],
    pub(crate) movement: Movement<AXES>,
}

impl<const AXES: usize> PoolOptions<AXES> {
    /// Windows that lie side by side, with no padding.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1, 2, 3, 4]]]].into_dyn();
    /// assert_eq!(image.max_pool2d(PoolOptions::new([1, 2]))?.to_vec(), [2, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn new(window: [usize; AXES]) -> Self {
        Self { window, movement: Movement::side_by_side(window) }
    }

    /// Sets how far the window moves.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1, 2, 3, 4]]]].into_dyn();
    /// assert_eq!(image.max_pool2d(PoolOptions::new([1, 2]).stride([1, 1]))?.to_vec(), [2, 3, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn stride(mut self, stride: [usize; AXES]) -> Self {
        self.movement.stride = stride;
        self
    }

    /// Sets how far the window may pass each edge, which is at most half its length.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1, 2, 3, 4]]]].into_dyn();
    /// assert_eq!(image.max_pool2d(PoolOptions::new([1, 2]).padding([0, 1]))?.to_vec(), [1, 3, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn padding(mut self, padding: [usize; AXES]) -> Self {
        self.movement.padding = padding;
        self
    }
}

#[cfg(feature = "autodiff")]
impl PoolOptions<2> {
    pub(crate) const fn square([window, stride, padding]: [usize; 3]) -> Self {
        Self { window: [window; 2], movement: square(stride, padding) }
    }
}

const fn square(stride: usize, padding: usize) -> Movement<2> {
    Movement { stride: [stride; 2], padding: [padding; 2], dilation: [1; 2] }
}

/// # Pooling
impl<T: Real, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The largest element of each square window over `[batch, channels, height, width]`. A NaN is kept, and the
    /// padding is never chosen.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]]];
    /// assert_eq!(image.max_pool2d::<2, 1, 0>(), tensor![[[[5.0, 6.0]]]]);
    /// ```
    ///
    /// # Panics
    /// If a `Dyn` height or width is zero or, when padded, less than the window, or there is no memory for the result.
    #[track_caller]
    pub fn max_pool2d<const WINDOW: usize, const STRIDE: usize, const PADDING: usize>(
        &self,
    ) -> Owned<T, <S as Pool2d<WINDOW, STRIDE, PADDING>>::Out, K>
    where
        S: Pool2d<WINDOW, STRIDE, PADDING>,
    {
        exec::max_pool("max_pool2d", self.strided(), [WINDOW; 2], square(STRIDE, PADDING))
            .and_then(Target::build)
            .or_panic()
    }

    /// [`max_pool2d`](Self::max_pool2d) for any number and for generic code: the result's shape is named, or inferred
    /// from its use, and `cargo build` checks it.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = Tensor::<f32, shape![1, 1, 2, 5003]>::ones();
    /// let pooled: Tensor<f32, shape![1, 1, 1, 2501]> = image.max_pool2d_as::<2, 2, 0, _>();
    /// ```
    ///
    /// # Panics
    /// As `max_pool2d` does.
    #[track_caller]
    pub fn max_pool2d_as<const WINDOW: usize, const STRIDE: usize, const PADDING: usize, To: Shape>(
        &self,
    ) -> Owned<T, To, K>
    where
        S: Pool2dAs<To>,
    {
        const { at_build::pool(S::LENS, [WINDOW, STRIDE, PADDING], To::LENS) };
        at_build::keep_the_call!(S);
        exec::max_pool("max_pool2d_as", self.strided(), [WINDOW; 2], square(STRIDE, PADDING))
            .and_then(Target::build)
            .or_panic()
    }
}

/// # Pooling
#[cfg(feature = "alloc")]
impl<T: Real, K: DynStorage<T>> DynBase<T, K> {
    /// The largest element of each window, as in [`TensorBase::max_pool2d`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]]].into_dyn();
    /// assert_eq!(image.max_pool2d(PoolOptions::new([2, 2]).stride([1, 1]))?.to_vec(), [5.0, 6.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rank is not 4, the height, width, window or stride is zero, the padding is more than half the window, or
    /// the window is larger than the padded input.
    pub fn max_pool2d(&self, options: PoolOptions<2>) -> Result<DynTensor<T>> {
        Target::build(exec::max_pool("max_pool2d", self.strided(), options.window, options.movement)?)
    }
}

impl<T: Float, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The mean of each square window over `[batch, channels, height, width]`. As in PyTorch, the padding counts as
    /// zeros.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]]];
    /// assert_eq!(image.avg_pool2d::<2, 1, 0>(), tensor![[[[3.0, 4.0]]]]);
    /// ```
    ///
    /// # Panics
    /// If a `Dyn` height or width is zero or, when padded, less than the window, or there is no memory for the result.
    #[track_caller]
    pub fn avg_pool2d<const WINDOW: usize, const STRIDE: usize, const PADDING: usize>(
        &self,
    ) -> Owned<T, <S as Pool2d<WINDOW, STRIDE, PADDING>>::Out, K>
    where
        S: Pool2d<WINDOW, STRIDE, PADDING>,
    {
        exec::avg_pool("avg_pool2d", self.strided(), [WINDOW; 2], square(STRIDE, PADDING))
            .and_then(Target::build)
            .or_panic()
    }

    /// [`avg_pool2d`](Self::avg_pool2d) for any number and for generic code: the result's shape is named, or inferred
    /// from its use, and `cargo build` checks it.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = Tensor::<f32, shape![1, 1, 2, 5003]>::ones();
    /// let pooled: Tensor<f32, shape![1, 1, 1, 2501]> = image.avg_pool2d_as::<2, 2, 0, _>();
    /// ```
    ///
    /// # Panics
    /// As `avg_pool2d` does.
    #[track_caller]
    pub fn avg_pool2d_as<const WINDOW: usize, const STRIDE: usize, const PADDING: usize, To: Shape>(
        &self,
    ) -> Owned<T, To, K>
    where
        S: Pool2dAs<To>,
    {
        const { at_build::pool(S::LENS, [WINDOW, STRIDE, PADDING], To::LENS) };
        at_build::keep_the_call!(S);
        exec::avg_pool("avg_pool2d_as", self.strided(), [WINDOW; 2], square(STRIDE, PADDING))
            .and_then(Target::build)
            .or_panic()
    }

    /// The means of `ROWS` by `COLS` bins that cover `[batch, channels, height, width]`, whatever its size. As in
    /// PyTorch, the ends of each bin are rounded outwards, so neighbours may share a position.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]]];
    /// assert_eq!(image.adaptive_avg_pool2d::<1, 2>(), tensor![[[[3.0, 4.0]]]]);
    /// ```
    ///
    /// # Panics
    /// If the height or width is zero, or there is no memory for the result.
    #[track_caller]
    pub fn adaptive_avg_pool2d<const ROWS: usize, const COLS: usize>(
        &self,
    ) -> Owned<T, <S as AdaptivePool2d<ROWS, COLS>>::Out, K>
    where
        S: AdaptivePool2d<ROWS, COLS>,
    {
        exec::adaptive_avg_pool("adaptive_avg_pool2d", self.strided(), [ROWS, COLS]).and_then(Target::build).or_panic()
    }
}

#[cfg(feature = "alloc")]
impl<T: Float, K: DynStorage<T>> DynBase<T, K> {
    /// The mean of each window, as in [`TensorBase::avg_pool2d`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]]].into_dyn();
    /// assert_eq!(image.avg_pool2d(PoolOptions::new([2, 2]).stride([1, 1]))?.to_vec(), [3.0, 4.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rank is not 4, the height, width, window or stride is zero, the padding is more than half the window, or
    /// the window is larger than the padded input.
    pub fn avg_pool2d(&self, options: PoolOptions<2>) -> Result<DynTensor<T>> {
        Target::build(exec::avg_pool("avg_pool2d", self.strided(), options.window, options.movement)?)
    }

    /// The means of so many bins down and across, as in [`TensorBase::adaptive_avg_pool2d`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]]].into_dyn();
    /// assert_eq!(image.adaptive_avg_pool2d([1, 1])?.to_vec(), [3.5]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rank is not 4, or the height or width is zero.
    pub fn adaptive_avg_pool2d(&self, bins: [usize; 2]) -> Result<DynTensor<T>> {
        Target::build(exec::adaptive_avg_pool("adaptive_avg_pool2d", self.strided(), bins)?)
    }
}
