//! Convolution.

use crate::element::Number;
use crate::error::{OrPanic, Result};
use crate::exec::window::{self as exec, Movement};
use crate::kinds::{Joint, Storage};
use crate::shape::{Conv1d, Conv1dAs, Conv2d, Conv2dAs, Shape, at_build};
use crate::tensor::{Operand, Source, Target, TensorBase};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};

mod sealed {
    pub trait Sealed {}
    impl<T, S, K> Sealed for crate::TensorBase<T, S, K> {}
}

/// Convolution of tensors with fixed shapes. It is a trait, in the prelude, so that calls need not name the weight's
/// type. This trait is sealed.
///
/// As in PyTorch, the window is not flipped, the padding is zeros, and the four numbers are **stride, padding,
/// dilation and groups**. For settings that differ between the axes, use [`DynBase::conv2d`](crate::DynBase::conv2d).
///
/// ```
/// # use shapebound::prelude::*;
/// let image = Tensor::<f32, shape![1, 3, 32, 32]>::ones();
/// let weight = Tensor::<f32, shape![8, 3, 7, 7]>::ones();
/// let features: Tensor<f32, shape![1, 8, 16, 16]> = image.conv2d::<2, 3, 1, 1>(&weight);
/// ```
pub trait Convolve<T: Number, S: Shape, K: Storage<T, S>, W: Operand<T>>: sealed::Sealed + Source<T> {
    /// Convolves `[batch, channels, length]` with a weight `[outputs, channels / GROUPS, window]`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[[1, 2, 4]]].conv1d::<1, 0, 1, 1>(tensor![[[-1, 1]]]), tensor![[[1, 2]]]);
    /// ```
    ///
    /// # Panics
    /// If the window is larger than a padded `Dyn` axis, or there is no memory for the result.
    #[track_caller]
    fn conv1d<const STRIDE: usize, const PADDING: usize, const DILATION: usize, const GROUPS: usize>(
        &self,
        weight: W,
    ) -> Joint<T, <S as Conv1d<W::Shape, STRIDE, PADDING, DILATION, GROUPS>>::Out, K, W::Storage>
    where
        S: Conv1d<W::Shape, STRIDE, PADDING, DILATION, GROUPS>,
    {
        convolve("conv1d", self, &weight, ConvOptions::<1>::uniform([STRIDE, PADDING, DILATION, GROUPS])).or_panic()
    }

    /// Convolves `[batch, channels, height, width]` with a weight `[outputs, channels / GROUPS, rows, columns]`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1, 2, 3], [4, 5, 6]]]];
    /// assert_eq!(image.conv2d::<1, 0, 1, 1>(tensor![[[[1, 0], [0, 1]]]]), tensor![[[[6, 8]]]]);
    /// ```
    ///
    /// # Panics
    /// If the window is larger than a padded `Dyn` axis, two axes with one `Dyn` name come out with different lengths,
    /// or there is no memory for the result.
    #[track_caller]
    fn conv2d<const STRIDE: usize, const PADDING: usize, const DILATION: usize, const GROUPS: usize>(
        &self,
        weight: W,
    ) -> Joint<T, <S as Conv2d<W::Shape, STRIDE, PADDING, DILATION, GROUPS>>::Out, K, W::Storage>
    where
        S: Conv2d<W::Shape, STRIDE, PADDING, DILATION, GROUPS>,
    {
        convolve("conv2d", self, &weight, ConvOptions::<2>::uniform([STRIDE, PADDING, DILATION, GROUPS])).or_panic()
    }

    /// [`conv1d`](Self::conv1d) for any number and for generic code: the result's shape is named, or inferred from its
    /// use, and `cargo build` checks it.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = Tensor::<f32, shape![1, 1, 5003]>::ones();
    /// let smooth: Tensor<f32, shape![1, 1, 5002]> = signal.conv1d_as::<1, 0, 1, 1, _>(tensor![[[0.5, 0.5]]]);
    /// ```
    ///
    /// # Panics
    /// As `conv1d` does.
    #[track_caller]
    fn conv1d_as<const STRIDE: usize, const PADDING: usize, const DILATION: usize, const GROUPS: usize, To: Shape>(
        &self,
        weight: W,
    ) -> Joint<T, To, K, W::Storage>
    where
        S: Conv1dAs<W::Shape, To>,
    {
        const { at_build::conv(S::LENS, W::LENS, [STRIDE, PADDING, DILATION, GROUPS], To::LENS) };
        at_build::keep_the_call!(S);
        convolve("conv1d_as", self, &weight, ConvOptions::<1>::uniform([STRIDE, PADDING, DILATION, GROUPS])).or_panic()
    }

    /// [`conv2d`](Self::conv2d) for any number and for generic code: the result's shape is named, or inferred from its
    /// use, and `cargo build` checks it.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// fn blur<const N: usize>(image: &Tensor<f32, shape![1, 1, N, N]>) -> Tensor<f32, shape![1, 1, N, N]> {
    ///     image.conv2d_as::<1, 1, 1, 1, _>(Tensor::<f32, shape![1, 1, 3, 3]>::full(0.125))
    /// }
    /// assert_eq!(blur(&tensor![[[[8.0]]]]), tensor![[[[1.0]]]]);
    /// ```
    ///
    /// # Panics
    /// As `conv2d` does.
    #[track_caller]
    fn conv2d_as<const STRIDE: usize, const PADDING: usize, const DILATION: usize, const GROUPS: usize, To: Shape>(
        &self,
        weight: W,
    ) -> Joint<T, To, K, W::Storage>
    where
        S: Conv2dAs<W::Shape, To>,
    {
        const { at_build::conv(S::LENS, W::LENS, [STRIDE, PADDING, DILATION, GROUPS], To::LENS) };
        at_build::keep_the_call!(S);
        convolve("conv2d_as", self, &weight, ConvOptions::<2>::uniform([STRIDE, PADDING, DILATION, GROUPS])).or_panic()
    }
}

impl<T: Number, S: Shape, K: Storage<T, S>, W: Operand<T>> Convolve<T, S, K, W> for TensorBase<T, S, K> {}

/// The settings of a dynamic tensor's convolution along `AXES` axes.
///
/// ```
/// # use shapebound::prelude::*;
/// let (image, weight) = (DynTensor::<f32>::ones(&[1, 4, 8, 8])?, DynTensor::ones(&[6, 2, 1, 3])?);
/// let options = ConvOptions::new().stride([2, 1]).padding([0, 2]).dilation([1, 2]).groups(2);
/// assert_eq!(image.conv2d(&weight, options)?.dims(), [1, 6, 4, 8]);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct ConvOptions<const AXES: usize> {
    movement: Movement<AXES>,
    groups: usize,
}

impl<const AXES: usize> ConvOptions<AXES> {
    /// Stride 1, no padding, dilation 1 and one group.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = tensor![[[1, 2, 3, 4]]].into_dyn();
    /// assert_eq!(signal.conv1d(tensor![[[1, 1]]], ConvOptions::new())?.to_vec(), [3, 5, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn new() -> Self {
        Self::uniform([1, 0, 1, 1])
    }

    /// Sets how far the window moves along each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = tensor![[[1, 2, 3, 4]]].into_dyn();
    /// assert_eq!(signal.conv1d(tensor![[[1, 1]]], ConvOptions::new().stride([2]))?.to_vec(), [3, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn stride(mut self, stride: [usize; AXES]) -> Self {
        self.movement.stride = stride;
        self
    }

    /// Sets how many zeros stand at both ends of each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = tensor![[[1, 2, 3, 4]]].into_dyn();
    /// assert_eq!(signal.conv1d(tensor![[[1, 1]]], ConvOptions::new().padding([1]))?.to_vec(), [1, 3, 5, 7, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn padding(mut self, padding: [usize; AXES]) -> Self {
        self.movement.padding = padding;
        self
    }

    /// Sets how far apart the window's elements are along each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = tensor![[[1, 2, 3, 4]]].into_dyn();
    /// assert_eq!(signal.conv1d(tensor![[[1, 1]]], ConvOptions::new().dilation([2]))?.to_vec(), [4, 6]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn dilation(mut self, dilation: [usize; AXES]) -> Self {
        self.movement.dilation = dilation;
        self
    }

    /// Sets into how many equal, separate parts the channels and the outputs are cut.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = tensor![[[1], [2]]].into_dyn();
    /// assert_eq!(signal.conv1d(tensor![[[3]], [[4]]], ConvOptions::new().groups(2))?.to_vec(), [3, 8]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn groups(mut self, groups: usize) -> Self {
        self.groups = groups;
        self
    }

    const fn uniform([stride, padding, dilation, groups]: [usize; 4]) -> Self {
        Self {
            movement: Movement { stride: [stride; AXES], padding: [padding; AXES], dilation: [dilation; AXES] },
            groups,
        }
    }
}

impl<const AXES: usize> Default for ConvOptions<AXES> {
    fn default() -> Self {
        Self::new()
    }
}

/// # Convolution
#[cfg(feature = "alloc")]
impl<T: Number, K: DynStorage<T>> DynBase<T, K> {
    /// Convolves along one axis, as in [`Convolve::conv1d`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = tensor![[[1, 2, 4]]].into_dyn();
    /// assert_eq!(signal.conv1d(tensor![[[-1, 1]]], ConvOptions::new().padding([1]))?.to_vec(), [1, 1, 2, -4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a rank is not 3, the channels or groups do not match, the window is empty or larger than the padded input,
    /// or the stride, dilation or groups are zero.
    pub fn conv1d(&self, weight: impl Operand<T>, options: ConvOptions<1>) -> Result<DynTensor<T>> {
        convolve("conv1d", self, &weight, options)
    }

    /// Convolves along two axes, as in [`Convolve::conv2d`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1, 2, 3], [4, 5, 6]]]].into_dyn();
    /// assert_eq!(image.conv2d(tensor![[[[1, 0], [0, 1]]]], ConvOptions::new())?.to_vec(), [6, 8]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a rank is not 4, and otherwise as [`conv1d`](Self::conv1d).
    pub fn conv2d(&self, weight: impl Operand<T>, options: ConvOptions<2>) -> Result<DynTensor<T>> {
        convolve("conv2d", self, &weight, options)
    }
}

fn convolve<T: Number, Out: Target<T>, const AXES: usize>(
    op: &'static str,
    input: &impl Source<T>,
    weight: &impl Source<T>,
    options: ConvOptions<AXES>,
) -> Result<Out> {
    Out::build(exec::convolve(op, input.strided(), weight.strided(), options.movement, options.groups)?)
}
