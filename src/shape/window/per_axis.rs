//! The rules whose settings have a number for each axis, and are spelt as shapes.

use super::{BiasOf, ConvBias, ConvChannels, ConvInTable, ConvOutputs, ConvRanks};
use super::{IfFixed, Positive, Ranked, Spans, Steps};
use crate::sealed::Sealed;
use crate::shape::any_rank::{Checked, NotDynamic};
use crate::shape::dim::{Dim, Fixed, Unit};
use crate::shape::number::{AtMost, Count, Equal, Minus, Multiple, Over, Resized, Scaled, Times, Total};
use crate::shape::require::{After, Claim, SameDim, SameDims, requirements, terms};
use crate::shape::tuple::Shape;

/// As [`Conv2d`](super::Conv2d), with two numbers in each setting. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Conv2dPerAxis, FixedShape};
/// type Out<S, Weight> = <S as Conv2dPerAxis<Weight, shape![2, 1], shape![0, 3], shape![1, 1], 1>>::Out;
/// let _: Out<shape![1, 3, 8, 8], shape![4, 3, 1, 7]> = <shape![1, 4, 4, 8]>::SHAPE;
/// ```
pub trait Conv2dPerAxis<Weight, Stride, Padding, Dilation, const GROUPS: usize>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// An input `[N, C, positions..]` whose transposed convolution takes a weight `[C, O / GROUPS, window..]`. Each setting
/// has a number for each of the `AXES` axes of positions. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{ConvTranspose, FixedShape};
/// type Out<S, Weight> = <S as ConvTranspose<Weight, shape![2], shape![1], shape![0], shape![1], 1, 1>>::Out;
/// let _: Out<shape![1, 3, 5], shape![3, 8, 4]> = <shape![1, 8, 10]>::SHAPE;
/// ```
pub trait ConvTranspose<Weight, Stride, Padding, OutputPadding, Dilation, const GROUPS: usize, const AXES: usize>:
    Shape
{
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// What `cargo check` sees of the `_as` forms of transposed convolution: the ranks, the input's channels, the bias, and
/// the batch of `Out`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::ConvTransposeAs<shape![3, 8, 3], shape![1, 8, 5005], 1>>() {}
/// check::<shape![1, 3, 5003]>();
/// ```
pub trait ConvTransposeAs<Weight, Out, const AXES: usize>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot convolve with the setting `{Setting}`",
        label = "each setting is two fixed numbers, for the height and the width, such as `shape![2, 1]`"
    )]
    ConvNumbers<Setting>;
    #[diagnostic::on_unimplemented(
        message = "cannot convolve at stride `{Stride}` and dilation `{Dilation}` in {GROUPS} groups",
        label = "stride, dilation and groups must each be at least 1"
    )]
    ConvSteps<Stride, Dilation; const GROUPS: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot convolve shape `{S}` with `{Weight}` at padding `{Padding}` and dilation `{Dilation}`",
        label = "the window is empty, or larger than the padded input",
        note = "a window of K spans dilation * (K - 1) + 1 positions"
    )]
    ConvFitsEach<S, Weight, Padding, Dilation>;
    #[diagnostic::on_unimplemented(
        message = "cannot take the transposed convolution of shape `{S}` with a weight of shape `{Weight}`",
        label = "both need {RANK} axes, and the weight's axis 0 must be the input's channels (axis 1)",
        note = "the input is `[batch, channels, positions..]`, and the weight `[channels, outputs / groups, window..]`"
    )]
    TransposedWeight<S, Weight; const RANK: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot take the transposed convolution of shape `{S}` in {GROUPS} groups",
        label = "the input's channels (axis 1) must be a multiple of {GROUPS}"
    )]
    TransposedGroups<S; const GROUPS: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot add an output padding of `{OutputPadding}` at stride `{Stride}` and dilation `{Dilation}`",
        label = "it must be less than the stride or the dilation"
    )]
    TransposedExtra<OutputPadding, Stride, Dilation>;
    #[diagnostic::on_unimplemented(
        message = "the transposed convolution of shape `{S}` with `{Weight}` at padding `{Padding}` has no positions",
        label = "the input or the window is empty, or the padding leaves nothing",
        note = "the padding is cut from both ends of the result"
    )]
    TransposedFits<S, Weight, Padding>;
    #[diagnostic::on_unimplemented(
        message = "the transposed convolution of shape `{S}` cannot give shape `{Out}`",
        label = "the result has the input's rank and batch"
    )]
    TransposedResult<S, Out>;
}

terms! {
    /// The claim that a setting is `AXES` fixed numbers. It gives them.
    Numbers<Setting; const AXES: usize>;
}

impl<const A: usize> Claim for Numbers<(Fixed<A>,), 1> {
    type Out = Fixed<A>;
}

impl<const A: usize, const B: usize> Claim for Numbers<(Fixed<A>, Fixed<B>), 2> {
    type Out = (Fixed<A>, Fixed<B>);
}

#[doc(hidden)]
impl<
    S: Shape,
    Operand,
    Weight,
    Stride,
    Padding,
    Dilation,
    N: Dim,
    C,
    O: Dim,
    PerGroup,
    H,
    KH,
    SH,
    PH,
    DH,
    OutH: Dim,
    W,
    KW,
    SW,
    PW,
    DW,
    OutW: Dim,
    Positives,
    Valid,
    Channels,
    Matched,
    Whole,
    Grouped,
    Bias,
    Added,
    Spanned,
    Fitted,
    const GROUPS: usize,
> Conv2dPerAxis<Operand, Stride, Padding, Dilation, GROUPS> for S
where
    Checked<Operand>: NotDynamic<S, Out = Weight>,
    After<Weight, (Ranked<S, 4>, Ranked<Weight, 4>)>: ConvRanks<S, Weight, Out = ((N, C, H, W), (O, PerGroup, KH, KW))>,
    After<N, Numbers<Stride, 2>>: ConvNumbers<Stride, Out = (SH, SW)>,
    After<SH, Numbers<Padding, 2>>: ConvNumbers<Padding, Out = (PH, PW)>,
    After<PH, Numbers<Dilation, 2>>: ConvNumbers<Dilation, Out = (DH, DW)>,
    After<DH, Positive<Count<(SH, SW, DH, DW, Fixed<GROUPS>)>>>: ConvInTable<S, Weight, Out = Positives>,
    Positives: ConvSteps<Stride, Dilation, GROUPS, Out = Valid>,
    After<Valid, Scaled<PerGroup, Fixed<GROUPS>>>: ConvInTable<S, Weight, Out = Channels>,
    After<Channels, SameDim<C, Channels>>: ConvChannels<S, Weight, GROUPS, Out = Matched>,
    After<Matched, Multiple<O, Fixed<GROUPS>>>: ConvInTable<S, Weight, Out = Whole>,
    Whole: ConvOutputs<S, Weight, GROUPS, Out = Grouped>,
    After<Grouped, BiasOf<Operand, O>>: Claim<Out = Bias>,
    After<Bias, SameDims<(O,), Bias>>: ConvBias<O, Bias, Out = Added>,
    After<Added, (Spans<H, KH, PH, DH>, Spans<W, KW, PW, DW>)>: ConvInTable<S, Weight, Out = Spanned>,
    Spanned: ConvFitsEach<S, Weight, Padding, Dilation, Out = Fitted>,
    After<Fitted, (Steps<H, KH, SH, PH, DH>, Steps<W, KW, SW, PW, DW>)>: ConvInTable<S, Weight, Out = (OutH, OutW)>,
{
    const SEALED: Sealed = Sealed;
    type Out = (N, O, OutH, OutW);
}

/// The output padding `E` is less than the stride or the dilation.
type IsShort<E, S, D> = Equal<Times<Over<E, S>, Over<E, D>>, Fixed<0>>;
/// The result's length, `(X - 1) * S - 2 * P + D * (K - 1) + E + 1`, is `Gained - Lost`.
type Gained<X, K, S, E, D> = Total<(Times<X, S>, Times<D, K>, E, Unit)>;
type Lost<S, P, D> = Total<(S, P, P, D)>;
type Remains<X, K, S, P, E, D> =
    IfFixed<X, (Positive<Times<X, K>>, AtMost<Total<(Lost<S, P, D>, Unit)>, Gained<X, K, S, E, D>>)>;
type Spread<X, K, S, P, E, D> = Resized<X, Minus<Gained<X, K, S, E, D>, Lost<S, P, D>>>;

/// Implements the rules of one rank. Each row gives an axis of positions, its window, its settings and the result's axis.
macro_rules! transposed {
    ($axes:literal $rank:literal: $($x:ident $k:ident $s:ident $p:ident $e:ident $d:ident $y:ident),*) => {
        #[doc(hidden)]
        impl<
            S: Shape, Operand, Weight, Stride, Padding, Extra, Dilation, N: Dim, C, Inputs, PerGroup, O: Dim,
            $($x, $k, $s, $p, $e, $d, $y: Dim,)*
            Matched, Positives, Valid, Whole, Grouped, Bias, Added, Short, Allowed, Remaining, Fitted, const GROUPS: usize,
        > ConvTranspose<Operand, Stride, Padding, Extra, Dilation, GROUPS, $axes> for S
        where
            Checked<Operand>: NotDynamic<S, Out = Weight>,
            After<Weight, (Ranked<S, $rank>, Ranked<Weight, $rank>)>: TransposedWeight<S, Weight, $rank, Out = ((N, C, $($x),*), (Inputs, PerGroup, $($k),*))>,
            After<N, SameDim<C, Inputs>>: TransposedWeight<S, Weight, $rank, Out = Matched>,
            After<Matched, Numbers<Stride, $axes>>: ConvNumbers<Stride, Out = both!($($s),*)>,
            After<first!($($s),*), Numbers<Padding, $axes>>: ConvNumbers<Padding, Out = both!($($p),*)>,
            After<first!($($p),*), Numbers<Extra, $axes>>: ConvNumbers<Extra, Out = both!($($e),*)>,
            After<first!($($e),*), Numbers<Dilation, $axes>>: ConvNumbers<Dilation, Out = both!($($d),*)>,
            After<first!($($d),*), Positive<Count<($($s, $d,)* Fixed<GROUPS>)>>>: ConvInTable<S, Weight, Out = Positives>,
            Positives: ConvSteps<Stride, Dilation, GROUPS, Out = Valid>,
            After<Valid, Multiple<C, Fixed<GROUPS>>>: ConvInTable<S, Weight, Out = Whole>,
            Whole: TransposedGroups<S, GROUPS, Out = Grouped>,
            After<Grouped, Scaled<PerGroup, Fixed<GROUPS>>>: ConvInTable<S, Weight, Out = O>,
            After<O, BiasOf<Operand, O>>: Claim<Out = Bias>,
            After<Bias, SameDims<(O,), Bias>>: ConvBias<O, Bias, Out = Added>,
            After<Added, both!($(IsShort<$e, $s, $d>),*)>: ConvInTable<S, Weight, Out = Short>,
            Short: TransposedExtra<Extra, Stride, Dilation, Out = Allowed>,
            After<Allowed, both!($(Remains<$x, $k, $s, $p, $e, $d>),*)>: ConvInTable<S, Weight, Out = Remaining>,
            Remaining: TransposedFits<S, Weight, Padding, Out = Fitted>,
            After<Fitted, both!($(Spread<$x, $k, $s, $p, $e, $d>),*)>: ConvInTable<S, Weight, Out = both!($($y),*)>,
        {
            const SEALED: Sealed = Sealed;
            type Out = (N, O, $($y),*);
        }

        #[doc(hidden)]
        impl<S: Shape, Operand, Weight, Out, N, C, Inputs, PerGroup, Batch, O, $($x, $k, $y,)* Matched, Kept, Bias>
            ConvTransposeAs<Operand, Out, $axes> for S
        where
            Checked<Operand>: NotDynamic<S, Out = Weight>,
            After<Weight, (Ranked<S, $rank>, Ranked<Weight, $rank>)>: TransposedWeight<S, Weight, $rank, Out = ((N, C, $($x),*), (Inputs, PerGroup, $($k),*))>,
            After<N, SameDim<C, Inputs>>: TransposedWeight<S, Weight, $rank, Out = Matched>,
            After<Matched, After<Out, Ranked<Out, $rank>>>: TransposedResult<S, Out, Out = (Batch, O, $($y),*)>,
            After<Batch, SameDim<N, Batch>>: TransposedResult<S, Out, Out = Kept>,
            After<Kept, BiasOf<Operand, O>>: Claim<Out = Bias>,
            After<Bias, SameDims<(O,), Bias>>: ConvBias<O, Bias>,
        {
            const SEALED: Sealed = Sealed;
        }
    };
}

macro_rules! first {
    ($first:ty $(, $second:ty)?) => {
        $first
    };
}

transposed!(1 3: L KL SL PL EL DL OutL);
transposed!(2 4: H KH SH PH EH DH OutH, W KW SW PW EW DW OutW);
