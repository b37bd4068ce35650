//! Convolution.

use super::{DynVar, Held, Var, VarOperand, record};
use crate::element::DType;
use crate::error::Result;
use crate::exec::reduce::{self, Sum};
use crate::exec::window::Geometry;
use crate::ops::convolve::{NoPadding, Once, Twice};
use crate::shape::{Biased, Conv1d, Conv1dAs, Conv2d, Conv2dAs, Conv2dPerAxis, ConvTranspose, ConvTransposeAs};
use crate::shape::{Shape, at_build};
use crate::tensor::{Source, Target};
use crate::{ConvOptions, DynTensor, DynView, Float};

mod sealed {
    pub trait Sealed {}
    impl<T, S> Sealed for super::Var<'_, T, S> {}
}

/// What the convolution of a variable takes: a weight, or a pair of a weight and a bias. Each is a [`VarOperand`]. This
/// trait is sealed.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let (frozen, bias) = (tensor![[[1.0, 1.0]]], tape.var(tensor![0.0]));
/// let sum = tape.constant(tensor![[[1.0, 2.0, 4.0]]]).conv1d::<1, 0, 1, 1>((&frozen, bias)).sum_all();
/// assert_eq!(sum.backward().of(bias), tensor![2.0]);
/// ```
#[diagnostic::on_unimplemented(
    message = "expected a weight of `{T}`, or a pair of a weight and a bias, found `{Self}`",
    label = "element types must be equal, and a bias goes with its weight, as in `(weight, bias)`"
)]
pub trait VarFilters<'t, T> {
    /// The weight's shape, or both shapes as a [`Biased`].
    type Shape;
    #[doc(hidden)]
    const LENS: &'static [Option<usize>];

    #[doc(hidden)]
    fn weight_and_bias(self, op: &'static str) -> Result<(Held<'t, T>, Option<Held<'t, T>>)>;
}

#[diagnostic::do_not_recommend]
impl<'t, T, W: VarOperand<'t, T>> VarFilters<'t, T> for W {
    type Shape = W::Shape;
    const LENS: &'static [Option<usize>] = <W as VarOperand<'t, T>>::LENS;

    fn weight_and_bias(self, op: &'static str) -> Result<(Held<'t, T>, Option<Held<'t, T>>)> {
        Ok((self.hold(op)?, None))
    }
}

#[diagnostic::do_not_recommend]
impl<'t, T, W: VarOperand<'t, T>, B: VarOperand<'t, T>> VarFilters<'t, T> for (W, B) {
    type Shape = Biased<W::Shape, B::Shape>;
    const LENS: &'static [Option<usize>] = <W as VarOperand<'t, T>>::LENS;

    fn weight_and_bias(self, op: &'static str) -> Result<(Held<'t, T>, Option<Held<'t, T>>)> {
        Ok((self.0.hold(op)?, Some(self.1.hold(op)?)))
    }
}

/// The methods of [`Convolve`](crate::Convolve), for a [`Var`]. It is in the prelude. This trait is sealed.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let (image, weight) = (tape.var(tensor![[[[1.0, 2.0, 4.0]]]]), tape.var(tensor![[[[-1.0, 1.0]]]]));
/// let gradients = image.conv2d::<1, 0, 1, 1>(weight).sum_all().backward();
/// assert_eq!(gradients.of(image), tensor![[[[-1.0, 0.0, 1.0]]]]);
/// assert_eq!(gradients.of(weight), tensor![[[[3.0, 6.0]]]]);
/// ```
pub trait VarConvolve<'t, T: Float, S: Shape, W: VarFilters<'t, T>>: sealed::Sealed + Into<DynVar<'t, T>> {
    /// As [`Convolve::conv1d`](crate::Convolve::conv1d).
    #[track_caller]
    fn conv1d<const STRIDE: usize, const PADDING: usize, const DILATION: usize, const GROUPS: usize>(
        self,
        weight: W,
    ) -> Var<'t, T, <S as Conv1d<W::Shape, STRIDE, PADDING, DILATION, GROUPS>>::Out>
    where
        S: Conv1d<W::Shape, STRIDE, PADDING, DILATION, GROUPS>,
    {
        let options = ConvOptions::<1>::uniform([STRIDE, PADDING, DILATION, GROUPS]);
        Var::of("conv1d", convolve("conv1d", self.into(), weight, options))
    }

    /// As [`Convolve::conv2d`](crate::Convolve::conv2d).
    #[track_caller]
    fn conv2d<const STRIDE: usize, const PADDING: usize, const DILATION: usize, const GROUPS: usize>(
        self,
        weight: W,
    ) -> Var<'t, T, <S as Conv2d<W::Shape, STRIDE, PADDING, DILATION, GROUPS>>::Out>
    where
        S: Conv2d<W::Shape, STRIDE, PADDING, DILATION, GROUPS>,
    {
        let options = ConvOptions::<2>::uniform([STRIDE, PADDING, DILATION, GROUPS]);
        Var::of("conv2d", convolve("conv2d", self.into(), weight, options))
    }

    /// As [`Convolve::conv1d_as`](crate::Convolve::conv1d_as).
    #[track_caller]
    fn conv1d_as<const STRIDE: usize, const PADDING: usize, const DILATION: usize, const GROUPS: usize, To: Shape>(
        self,
        weight: W,
    ) -> Var<'t, T, To>
    where
        S: Conv1dAs<W::Shape, To>,
    {
        const { at_build::conv(S::LENS, W::LENS, [STRIDE, PADDING, DILATION, GROUPS], To::LENS) };
        at_build::keep_the_call!(S);
        let options = ConvOptions::<1>::uniform([STRIDE, PADDING, DILATION, GROUPS]);
        Var::of("conv1d_as", convolve("conv1d_as", self.into(), weight, options))
    }

    /// As [`Convolve::conv2d_as`](crate::Convolve::conv2d_as).
    #[track_caller]
    fn conv2d_as<const STRIDE: usize, const PADDING: usize, const DILATION: usize, const GROUPS: usize, To: Shape>(
        self,
        weight: W,
    ) -> Var<'t, T, To>
    where
        S: Conv2dAs<W::Shape, To>,
    {
        const { at_build::conv(S::LENS, W::LENS, [STRIDE, PADDING, DILATION, GROUPS], To::LENS) };
        at_build::keep_the_call!(S);
        let options = ConvOptions::<2>::uniform([STRIDE, PADDING, DILATION, GROUPS]);
        Var::of("conv2d_as", convolve("conv2d_as", self.into(), weight, options))
    }

    /// As [`Convolve::conv2d_per_axis`](crate::Convolve::conv2d_per_axis).
    #[track_caller]
    fn conv2d_per_axis<Stride: Shape, Padding: Shape, Dilation: Shape, const GROUPS: usize>(
        self,
        weight: W,
    ) -> Var<'t, T, <S as Conv2dPerAxis<W::Shape, Stride, Padding, Dilation, GROUPS>>::Out>
    where
        S: Conv2dPerAxis<W::Shape, Stride, Padding, Dilation, GROUPS>,
    {
        let options = ConvOptions::of_shapes::<Stride, Padding, NoPadding, Dilation>(GROUPS);
        Var::of("conv2d_per_axis", convolve("conv2d_per_axis", self.into(), weight, options))
    }

    /// As [`Convolve::conv2d_per_axis_as`](crate::Convolve::conv2d_per_axis_as).
    #[track_caller]
    fn conv2d_per_axis_as<Stride: Shape, Padding: Shape, Dilation: Shape, const GROUPS: usize, To: Shape>(
        self,
        weight: W,
    ) -> Var<'t, T, To>
    where
        S: Conv2dAs<W::Shape, To>,
    {
        const { at_build::conv_per_axis(S::LENS, W::LENS, [Stride::LENS, Padding::LENS, Dilation::LENS], GROUPS, To::LENS) };
        at_build::keep_the_call!(S);
        let options = ConvOptions::of_shapes::<Stride, Padding, NoPadding, Dilation>(GROUPS);
        Var::of("conv2d_per_axis_as", convolve("conv2d_per_axis_as", self.into(), weight, options))
    }

    /// As [`Convolve::conv_transpose1d`](crate::Convolve::conv_transpose1d).
    #[track_caller]
    fn conv_transpose1d<const STRIDE: usize, const PADDING: usize, const OUTPUT_PADDING: usize, const DILATION: usize, const GROUPS: usize>(self, weight: W) -> Var<'t, T, <S as ConvTranspose<W::Shape, Once<STRIDE>, Once<PADDING>, Once<OUTPUT_PADDING>, Once<DILATION>, GROUPS, 1>>::Out>
    where S: ConvTranspose<W::Shape, Once<STRIDE>, Once<PADDING>, Once<OUTPUT_PADDING>, Once<DILATION>, GROUPS, 1>,
    {
        let options = ConvOptions::uniform([STRIDE, PADDING, DILATION, GROUPS]).output_padding([OUTPUT_PADDING; 1]);
        Var::of("conv_transpose1d", convolve_transposed("conv_transpose1d", self.into(), weight, options))
    }

    /// As [`Convolve::conv_transpose1d_as`](crate::Convolve::conv_transpose1d_as).
    #[track_caller]
    fn conv_transpose1d_as<
        const STRIDE: usize,
        const PADDING: usize,
        const OUTPUT_PADDING: usize,
        const DILATION: usize,
        const GROUPS: usize,
        To: Shape,
    >(
        self,
        weight: W,
    ) -> Var<'t, T, To>
    where
        S: ConvTransposeAs<W::Shape, To, 1>,
    {
        const { at_build::conv_transpose(S::LENS, W::LENS, [STRIDE, PADDING, OUTPUT_PADDING, DILATION, GROUPS], To::LENS) };
        at_build::keep_the_call!(S);
        let options = ConvOptions::uniform([STRIDE, PADDING, DILATION, GROUPS]).output_padding([OUTPUT_PADDING; 1]);
        Var::of("conv_transpose1d_as", convolve_transposed("conv_transpose1d_as", self.into(), weight, options))
    }

    /// As [`Convolve::conv_transpose2d`](crate::Convolve::conv_transpose2d).
    #[track_caller]
    fn conv_transpose2d<
        const STRIDE: usize,
        const PADDING: usize,
        const OUTPUT_PADDING: usize,
        const DILATION: usize,
        const GROUPS: usize,
    >(
        self,
        weight: W,
    ) -> Var<
        't,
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
    >
    where
        S: ConvTranspose<W::Shape, Twice<STRIDE>, Twice<PADDING>, Twice<OUTPUT_PADDING>, Twice<DILATION>, GROUPS, 2>,
    {
        let options = ConvOptions::uniform([STRIDE, PADDING, DILATION, GROUPS]).output_padding([OUTPUT_PADDING; 2]);
        Var::of("conv_transpose2d", convolve_transposed("conv_transpose2d", self.into(), weight, options))
    }

    /// As [`Convolve::conv_transpose2d_as`](crate::Convolve::conv_transpose2d_as).
    #[track_caller]
    fn conv_transpose2d_as<
        const STRIDE: usize,
        const PADDING: usize,
        const OUTPUT_PADDING: usize,
        const DILATION: usize,
        const GROUPS: usize,
        To: Shape,
    >(
        self,
        weight: W,
    ) -> Var<'t, T, To>
    where
        S: ConvTransposeAs<W::Shape, To, 2>,
    {
        const { at_build::conv_transpose(S::LENS, W::LENS, [STRIDE, PADDING, OUTPUT_PADDING, DILATION, GROUPS], To::LENS) };
        at_build::keep_the_call!(S);
        let options = ConvOptions::uniform([STRIDE, PADDING, DILATION, GROUPS]).output_padding([OUTPUT_PADDING; 2]);
        Var::of("conv_transpose2d_as", convolve_transposed("conv_transpose2d_as", self.into(), weight, options))
    }

    /// As [`Convolve::conv_transpose2d_per_axis`](crate::Convolve::conv_transpose2d_per_axis).
    #[track_caller]
    fn conv_transpose2d_per_axis<
        Stride: Shape,
        Padding: Shape,
        OutputPadding: Shape,
        Dilation: Shape,
        const GROUPS: usize,
    >(
        self,
        weight: W,
    ) -> Var<'t, T, <S as ConvTranspose<W::Shape, Stride, Padding, OutputPadding, Dilation, GROUPS, 2>>::Out>
    where
        S: ConvTranspose<W::Shape, Stride, Padding, OutputPadding, Dilation, GROUPS, 2>,
    {
        let options = ConvOptions::of_shapes::<Stride, Padding, OutputPadding, Dilation>(GROUPS);
        Var::of(
            "conv_transpose2d_per_axis",
            convolve_transposed("conv_transpose2d_per_axis", self.into(), weight, options),
        )
    }

    /// As [`Convolve::conv_transpose2d_per_axis_as`](crate::Convolve::conv_transpose2d_per_axis_as).
    #[track_caller]
    fn conv_transpose2d_per_axis_as<
        Stride: Shape,
        Padding: Shape,
        OutputPadding: Shape,
        Dilation: Shape,
        const GROUPS: usize,
        To: Shape,
    >(
        self,
        weight: W,
    ) -> Var<'t, T, To>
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
        Var::of(
            "conv_transpose2d_per_axis_as",
            convolve_transposed("conv_transpose2d_per_axis_as", self.into(), weight, options),
        )
    }
}

impl<'t, T: Float, S: Shape, W: VarFilters<'t, T>> VarConvolve<'t, T, S, W> for Var<'t, T, S> {}

/// # Convolution
impl<'t, T: Float> DynVar<'t, T> {
    /// As [`DynBase::conv1d`](crate::DynBase::conv1d).
    pub fn conv1d(self, weight: impl VarFilters<'t, T>, options: ConvOptions<1>) -> Result<Self> {
        convolve("conv1d", self, weight, options)
    }

    /// As [`DynBase::conv2d`](crate::DynBase::conv2d).
    pub fn conv2d(self, weight: impl VarFilters<'t, T>, options: ConvOptions<2>) -> Result<Self> {
        convolve("conv2d", self, weight, options)
    }

    /// As [`DynBase::conv_transpose1d`](crate::DynBase::conv_transpose1d).
    pub fn conv_transpose1d(self, weight: impl VarFilters<'t, T>, options: ConvOptions<1>) -> Result<Self> {
        convolve_transposed("conv_transpose1d", self, weight, options)
    }

    /// As [`DynBase::conv_transpose2d`](crate::DynBase::conv_transpose2d).
    pub fn conv_transpose2d(self, weight: impl VarFilters<'t, T>, options: ConvOptions<2>) -> Result<Self> {
        convolve_transposed("conv_transpose2d", self, weight, options)
    }
}

fn convolve<'t, T: Float, const AXES: usize>(
    op: &'static str,
    input: DynVar<'t, T>,
    filters: impl VarFilters<'t, T>,
    options: ConvOptions<AXES>,
) -> Result<DynVar<'t, T>> {
    let (input, (weight, bias)) = (input.hold(op)?, filters.weight_and_bias(op)?);
    let geometry =
        Geometry::of_convolution(op, [input.dims(), weight.dims()], bias.as_ref().map(Held::dims), options.0)?;
    along(op, geometry, Direction::Forward, [input, weight], bias)
}

fn convolve_transposed<'t, T: Float, const AXES: usize>(
    op: &'static str,
    input: DynVar<'t, T>,
    filters: impl VarFilters<'t, T>,
    options: ConvOptions<AXES>,
) -> Result<DynVar<'t, T>> {
    let (input, (weight, bias)) = (input.hold(op)?, filters.weight_and_bias(op)?);
    let geometry =
        Geometry::of_transposed(op, [input.dims(), weight.dims()], bias.as_ref().map(Held::dims), options.0)?;
    along(op, geometry, Direction::Transposed, [input, weight], bias)
}

/// Each gives the gradient of the other's input.
#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forward,
    Transposed,
}

impl Direction {
    fn run<T: Float>(
        self,
        geometry: Geometry,
        [x, weight]: [&DynView<'_, T>; 2],
        bias: Option<&Held<'_, T>>,
    ) -> Result<DynTensor<T>> {
        let (x, weight, bias) = (x.strided(), weight.strided(), bias.map(Held::strided));
        match self {
            Self::Forward => Target::build(geometry.convolve(x, weight, bias)),
            Self::Transposed => Target::build(geometry.convolve_transposed(x, weight, bias)),
        }
    }
}

fn along<'t, T: Float>(
    op: &'static str,
    geometry: Geometry,
    direction: Direction,
    [x, weight]: [Held<'t, T>; 2],
    bias: Option<Held<'t, T>>,
) -> Result<DynVar<'t, T>> {
    let y = direction.run(geometry, [x.view(), weight.view()], bias.as_ref())?;
    let kept = [x.kept_if(weight.is_tracked()), weight.kept_if(x.is_tracked())];
    let wants_bias = bias.as_ref().is_some_and(Held::is_tracked);
    let inputs: &[_] = if let Some(bias) = &bias { &[&x, &weight, bias] } else { &[&x, &weight] };
    record(op, inputs, y, kept, move |[x, weight], dy, to| {
        let dy = &dy.view();
        if wants_bias {
            to.add(2, Target::build(reduce::along::<T, Sum>(op, dy.strided(), &[0, 2, 3][..dy.rank() - 1], false)?)?)?;
        }
        if let Some(x) = x {
            let sides = if direction == Direction::Forward { [x.view(), dy] } else { [dy, x.view()] };
            to.add(1, weight_gradient(geometry, sides)?)?;
        }
        let back = if direction == Direction::Forward { Direction::Transposed } else { Direction::Forward };
        weight.as_ref().map_or(Ok(()), |weight| to.add(0, back.run(geometry, [dy, weight.view()], None)?))
    })
}

fn weight_gradient<T: Float>(geometry: Geometry, [input, result]: [&DynView<'_, T>; 2]) -> Result<DynTensor<T>> {
    if const { matches!(T::DTYPE, DType::F32 | DType::F64) } {
        Target::build(geometry.weight_gradient(input.strided(), result.strided()))
    } else {
        Ok(weight_gradient::<f32>(geometry, [&input.cast().view(), &result.cast().view()])?.cast())
    }
}
