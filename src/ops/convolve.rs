//! Convolution.

mod filters;
mod options;

pub(crate) use self::options::{NoPadding, Once, Twice};
pub use self::{filters::Filters, options::ConvOptions};
use crate::element::Number;
use crate::error::{OrPanic, Result};
use crate::exec::window::Geometry;
use crate::kinds::{Joint, Storage};
use crate::shape::{
    Conv1d, Conv1dAs, Conv2d, Conv2dAs, Conv2dPerAxis, ConvTranspose, ConvTransposeAs, Shape, at_build,
};
use crate::storage::Strided;
use crate::tensor::{Source, Target, TensorBase};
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
/// dilation and groups**. A transposed convolution has its output padding as a fifth, after the padding. The forms
/// `_per_axis` take two numbers in each setting. A bias goes with its weight as a pair, and is added in the same pass.
///
/// ```
/// # use shapebound::prelude::*;
/// let image = Tensor::<f32, shape![1, 3, 32, 32]>::ones();
/// let weight = Tensor::<f32, shape![8, 3, 7, 7]>::ones();
/// let features: Tensor<f32, shape![1, 8, 16, 16]> = image.conv2d::<2, 3, 1, 1>(&weight);
/// let bias = Tensor::<f32, shape![8]>::ones();
/// assert_eq!(image.conv2d::<2, 3, 1, 1>((&weight, &bias)), features + 1.0);
/// ```
pub trait Convolve<T: Number, S: Shape, K: Storage<T, S>, W: Filters<T>>: sealed::Sealed + Source<T> {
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

    /// [`conv2d`](Self::conv2d) with a stride, a padding and a dilation for the height, and others for the width.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (image, weight) = (Tensor::<f32, shape![1, 3, 8, 8]>::ones(), Tensor::<f32, shape![4, 3, 1, 7]>::ones());
    /// let features = image.conv2d_per_axis::<shape![2, 1], shape![0, 3], shape![1, 1], 1>(&weight);
    /// let _: Tensor<f32, shape![1, 4, 4, 8]> = features;
    /// ```
    ///
    /// # Panics
    /// As `conv2d` does.
    #[track_caller]
    fn conv2d_per_axis<Stride: Shape, Padding: Shape, Dilation: Shape, const GROUPS: usize>(
        &self,
        weight: W,
    ) -> Joint<T, <S as Conv2dPerAxis<W::Shape, Stride, Padding, Dilation, GROUPS>>::Out, K, W::Storage>
    where
        S: Conv2dPerAxis<W::Shape, Stride, Padding, Dilation, GROUPS>,
    {
        let options = ConvOptions::of_shapes::<Stride, Padding, NoPadding, Dilation>(GROUPS);
        convolve("conv2d_per_axis", self, &weight, options).or_panic()
    }

    /// [`conv2d_per_axis`](Self::conv2d_per_axis) for any number and for generic code.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// fn along_rows<const N: usize>(image: &Tensor<i32, shape![1, 1, N, N]>) -> Tensor<i32, shape![1, 1, N, N]> {
    ///     image.conv2d_per_axis_as::<shape![1, 1], shape![0, 1], shape![1, 1], 1, _>(tensor![[[[1, 1, 1]]]])
    /// }
    /// assert_eq!(along_rows(&tensor![[[[1, 2], [3, 4]]]]), tensor![[[[3, 3], [7, 7]]]]);
    /// ```
    ///
    /// # Panics
    /// As `conv2d` does.
    #[track_caller]
    fn conv2d_per_axis_as<Stride: Shape, Padding: Shape, Dilation: Shape, const GROUPS: usize, To: Shape>(
        &self,
        weight: W,
    ) -> Joint<T, To, K, W::Storage>
    where
        S: Conv2dAs<W::Shape, To>,
    {
        const { at_build::conv_per_axis(S::LENS, W::LENS, [Stride::LENS, Padding::LENS, Dilation::LENS], GROUPS, To::LENS) };
        at_build::keep_the_call!(S);
        let options = ConvOptions::of_shapes::<Stride, Padding, NoPadding, Dilation>(GROUPS);
        convolve("conv2d_per_axis_as", self, &weight, options).or_panic()
    }

    /// The transposed convolution of `[batch, channels, length]` with a weight `[channels, outputs / GROUPS, window]`:
    /// each position adds a scaled copy of the window to the result, `STRIDE` after the last. Then `PADDING` results are
    /// cut from both ends, and `OUTPUT_PADDING` more are kept at the far one.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[[1, 10]]].conv_transpose1d::<2, 0, 0, 1, 1>(tensor![[[1, 2, 3]]]), tensor![[[1, 2, 13, 20, 30]]]);
    /// ```
    ///
    /// # Panics
    /// If a `Dyn` axis of positions is empty, or the padding leaves nothing of it, and otherwise as `conv2d` does.
    #[track_caller]
    fn conv_transpose1d<const STRIDE: usize, const PADDING: usize, const OUTPUT_PADDING: usize, const DILATION: usize, const GROUPS: usize>(&self, weight: W) -> Joint<T, <S as ConvTranspose<W::Shape, Once<STRIDE>, Once<PADDING>, Once<OUTPUT_PADDING>, Once<DILATION>, GROUPS, 1>>::Out, K, W::Storage>
    where S: ConvTranspose<W::Shape, Once<STRIDE>, Once<PADDING>, Once<OUTPUT_PADDING>, Once<DILATION>, GROUPS, 1>,
    {
        let options = ConvOptions::uniform([STRIDE, PADDING, DILATION, GROUPS]).output_padding([OUTPUT_PADDING; 1]);
        convolve_transposed("conv_transpose1d", self, &weight, options).or_panic()
    }

    /// [`conv_transpose1d`](Self::conv_transpose1d) for any number and for generic code.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = Tensor::<f32, shape![1, 1, 5003]>::ones();
    /// let doubled: Tensor<f32, shape![1, 1, 10_006]> = signal.conv_transpose1d_as::<2, 0, 0, 1, 1, _>(tensor![[[1.0, 1.0]]]);
    /// ```
    ///
    /// # Panics
    /// As `conv_transpose1d` does.
    #[track_caller]
    fn conv_transpose1d_as<
        const STRIDE: usize,
        const PADDING: usize,
        const OUTPUT_PADDING: usize,
        const DILATION: usize,
        const GROUPS: usize,
        To: Shape,
    >(
        &self,
        weight: W,
    ) -> Joint<T, To, K, W::Storage>
    where
        S: ConvTransposeAs<W::Shape, To, 1>,
    {
        const { at_build::conv_transpose(S::LENS, W::LENS, [STRIDE, PADDING, OUTPUT_PADDING, DILATION, GROUPS], To::LENS) };
        at_build::keep_the_call!(S);
        let options = ConvOptions::uniform([STRIDE, PADDING, DILATION, GROUPS]).output_padding([OUTPUT_PADDING; 1]);
        convolve_transposed("conv_transpose1d_as", self, &weight, options).or_panic()
    }

    /// As [`conv_transpose1d`](Self::conv_transpose1d), of `[batch, channels, height, width]` with a weight
    /// `[channels, outputs / GROUPS, rows, columns]`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (weight, bias) = (Tensor::<f32, shape![8, 3, 3, 3]>::ones(), Tensor::<f32, shape![3]>::zeros());
    /// let features = Tensor::<f32, shape![1, 8, 7, 7]>::ones();
    /// let image: Tensor<f32, shape![1, 3, 14, 14]> = features.conv_transpose2d::<2, 1, 1, 1, 1>((&weight, &bias));
    /// ```
    ///
    /// # Panics
    /// As `conv_transpose1d` does.
    #[track_caller]
    fn conv_transpose2d<
        const STRIDE: usize,
        const PADDING: usize,
        const OUTPUT_PADDING: usize,
        const DILATION: usize,
        const GROUPS: usize,
    >(
        &self,
        weight: W,
    ) -> Joint<
        T,
        <S as ConvTranspose<
            W::Shape,
            Twice<STRIDE>,
            Twice<PADDING>,
            Twice<OUTPUT_PADDING>,
            Twice<DILATION>,
            GROUPS,
            2,
        >>::Out,
        K,
        W::Storage,
    >
    where
        S: ConvTranspose<W::Shape, Twice<STRIDE>, Twice<PADDING>, Twice<OUTPUT_PADDING>, Twice<DILATION>, GROUPS, 2>,
    {
        let options = ConvOptions::uniform([STRIDE, PADDING, DILATION, GROUPS]).output_padding([OUTPUT_PADDING; 2]);
        convolve_transposed("conv_transpose2d", self, &weight, options).or_panic()
    }

    /// [`conv_transpose2d`](Self::conv_transpose2d) for any number and for generic code.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// fn double<const N: usize, const M: usize>(image: &Tensor<i32, shape![1, 1, N, N]>) -> Tensor<i32, shape![1, 1, M, M]> {
    ///     image.conv_transpose2d_as::<2, 0, 0, 1, 1, _>(tensor![[[[1, 1], [1, 1]]]])
    /// }
    /// assert_eq!(double::<1, 2>(&tensor![[[[7]]]]), tensor![[[[7, 7], [7, 7]]]]);
    /// ```
    ///
    /// # Panics
    /// As `conv_transpose1d` does.
    #[track_caller]
    fn conv_transpose2d_as<
        const STRIDE: usize,
        const PADDING: usize,
        const OUTPUT_PADDING: usize,
        const DILATION: usize,
        const GROUPS: usize,
        To: Shape,
    >(
        &self,
        weight: W,
    ) -> Joint<T, To, K, W::Storage>
    where
        S: ConvTransposeAs<W::Shape, To, 2>,
    {
        const { at_build::conv_transpose(S::LENS, W::LENS, [STRIDE, PADDING, OUTPUT_PADDING, DILATION, GROUPS], To::LENS) };
        at_build::keep_the_call!(S);
        let options = ConvOptions::uniform([STRIDE, PADDING, DILATION, GROUPS]).output_padding([OUTPUT_PADDING; 2]);
        convolve_transposed("conv_transpose2d_as", self, &weight, options).or_panic()
    }

    /// [`conv_transpose2d`](Self::conv_transpose2d) with settings for the height, and others for the width.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (image, weight) = (tensor![[[[1, 2]]]], tensor![[[[1], [10]]]]);
    /// let taller = image.conv_transpose2d_per_axis::<shape![2, 1], shape![0, 0], shape![0, 0], shape![1, 1], 1>(weight);
    /// assert_eq!(taller, tensor![[[[1, 2], [10, 20]]]]);
    /// ```
    ///
    /// # Panics
    /// As `conv_transpose1d` does.
    #[track_caller]
    fn conv_transpose2d_per_axis<
        Stride: Shape,
        Padding: Shape,
        OutputPadding: Shape,
        Dilation: Shape,
        const GROUPS: usize,
    >(
        &self,
        weight: W,
    ) -> Joint<T, <S as ConvTranspose<W::Shape, Stride, Padding, OutputPadding, Dilation, GROUPS, 2>>::Out, K, W::Storage>
    where
        S: ConvTranspose<W::Shape, Stride, Padding, OutputPadding, Dilation, GROUPS, 2>,
    {
        let options = ConvOptions::of_shapes::<Stride, Padding, OutputPadding, Dilation>(GROUPS);
        convolve_transposed("conv_transpose2d_per_axis", self, &weight, options).or_panic()
    }

    /// [`conv_transpose2d_per_axis`](Self::conv_transpose2d_per_axis) for any number and for generic code.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// type Zeros = shape![0, 0];
    /// let (image, weight) = (Tensor::<f32, shape![1, 1, 1, 5003]>::ones(), tensor![[[[1.0], [2.0]]]]);
    /// let taller: Tensor<f32, shape![1, 1, 2, 5003]> =
    ///     image.conv_transpose2d_per_axis_as::<shape![2, 1], Zeros, Zeros, shape![1, 1], 1, _>(weight);
    /// ```
    ///
    /// # Panics
    /// As `conv_transpose1d` does.
    #[track_caller]
    fn conv_transpose2d_per_axis_as<
        Stride: Shape,
        Padding: Shape,
        OutputPadding: Shape,
        Dilation: Shape,
        const GROUPS: usize,
        To: Shape,
    >(
        &self,
        weight: W,
    ) -> Joint<T, To, K, W::Storage>
    where
        S: ConvTransposeAs<W::Shape, To, 2>,
    {
        const {
            at_build::conv_transpose_per_axis(
                S::LENS,
                W::LENS,
                [Stride::LENS, Padding::LENS, OutputPadding::LENS, Dilation::LENS],
                GROUPS,
                To::LENS,
            )
        };
        at_build::keep_the_call!(S);
        let options = ConvOptions::of_shapes::<Stride, Padding, OutputPadding, Dilation>(GROUPS);
        convolve_transposed("conv_transpose2d_per_axis_as", self, &weight, options).or_panic()
    }
}

impl<T: Number, S: Shape, K: Storage<T, S>, W: Filters<T>> Convolve<T, S, K, W> for TensorBase<T, S, K> {}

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
    /// If a rank is not 3, the channels, groups or bias do not match, the window is empty or larger than the padded input,
    /// or the stride, dilation or groups are zero.
    pub fn conv1d(&self, weight: impl Filters<T>, options: ConvOptions<1>) -> Result<DynTensor<T>> {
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
    pub fn conv2d(&self, weight: impl Filters<T>, options: ConvOptions<2>) -> Result<DynTensor<T>> {
        convolve("conv2d", self, &weight, options)
    }

    /// The transposed convolution along one axis, as in [`Convolve::conv_transpose1d`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (signal, options) = (tensor![[[1, 10]]].into_dyn(), ConvOptions::new().stride([2]));
    /// assert_eq!(signal.conv_transpose1d(tensor![[[1, 2, 3]]], options)?.to_vec(), [1, 2, 13, 20, 30]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a rank is not 3, the channels, groups or bias do not match, the input, the window or the result has no
    /// positions, the stride, dilation or groups are zero, or the output padding is too large.
    pub fn conv_transpose1d(&self, weight: impl Filters<T>, options: ConvOptions<1>) -> Result<DynTensor<T>> {
        convolve_transposed("conv_transpose1d", self, &weight, options)
    }

    /// The transposed convolution along two axes, as in [`Convolve::conv_transpose2d`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (image, filters) = (tensor![[[[1, 10]]]].into_dyn(), (tensor![[[[1], [2]]]], tensor![100]));
    /// assert_eq!(image.conv_transpose2d(filters, ConvOptions::new())?.to_vec(), [101, 110, 102, 120]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a rank is not 4, and otherwise as [`conv_transpose1d`](Self::conv_transpose1d).
    pub fn conv_transpose2d(&self, weight: impl Filters<T>, options: ConvOptions<2>) -> Result<DynTensor<T>> {
        convolve_transposed("conv_transpose2d", self, &weight, options)
    }
}

fn convolve<T: Number, Out: Target<T>, const AXES: usize>(
    op: &'static str,
    input: &impl Source<T>,
    filters: &impl Filters<T>,
    options: ConvOptions<AXES>,
) -> Result<Out> {
    let (input, (weight, bias)) = (input.strided(), filters.weight_and_bias());
    let geometry =
        Geometry::of_convolution(op, [input.dims(), weight.dims()], bias.as_ref().map(Strided::dims), options.0)?;
    Out::build(geometry.convolve(input, weight, bias))
}

fn convolve_transposed<T: Number, Out: Target<T>, const AXES: usize>(
    op: &'static str,
    input: &impl Source<T>,
    filters: &impl Filters<T>,
    options: ConvOptions<AXES>,
) -> Result<Out> {
    let (input, (weight, bias)) = (input.strided(), filters.weight_and_bias());
    let geometry =
        Geometry::of_transposed(op, [input.dims(), weight.dims()], bias.as_ref().map(Strided::dims), options.0)?;
    Out::build(geometry.convolve_transposed(input, weight, bias))
}
