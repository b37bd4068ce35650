//! Rules for convolutions and pooling. Inputs are `[batch, channels, positions..]`, as in PyTorch.
//!
//! A `Dyn` axis of positions keeps its name, and whether the window fits it is checked at run time.

use core::marker::PhantomData;

use super::any_rank::{Checked, IsShape, NotDynamic};
use super::dim::{Dim, Dyn, Fixed, Unit};
use super::number::{AtMost, Count, Minus, Multiple, Over, Plus, Resized, Scaled, Times, Total};
use super::require::{After, Claim, Done, SameDim, SameDims, Yes, requirements, terms};
use super::tuple::Shape;
use crate::sealed::Sealed;

/// A pair, or just the first.
macro_rules! both {
    ($first:ty) => {
        $first
    };
    ($first:ty, $second:ty) => {
        ($first, $second)
    };
}

mod per_axis;

pub use per_axis::{Conv2dPerAxis, ConvTranspose, ConvTransposeAs};

/// Stands for the weight's shape in the rule of a convolution that has a bias.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Conv1d<shape::Biased<shape![8, 3, 3], shape![8]>, 1, 0, 1, 1>>() {}
/// check::<shape![1, 3, 10]>();
/// ```
#[derive(Debug)]
pub struct Biased<Weight, Bias>(PhantomData<(Weight, Bias)>);

/// An input `[N, C, L]` that convolves with a weight `[O, C / GROUPS, K]`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Conv1d, FixedShape};
/// let _: <shape![1, 3, 10] as Conv1d<shape![8, 3, 3], 2, 1, 1, 1>>::Out = <shape![1, 8, 5]>::SHAPE;
/// ```
pub trait Conv1d<Weight, const STRIDE: usize, const PADDING: usize, const DILATION: usize, const GROUPS: usize>:
    Shape
{
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// An input `[N, C, H, W]` that convolves with a weight `[O, C / GROUPS, KH, KW]`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Conv2d, FixedShape};
/// let _: <shape![1, 3, 224, 224] as Conv2d<shape![64, 3, 7, 7], 2, 3, 1, 1>>::Out = <shape![1, 64, 112, 112]>::SHAPE;
/// ```
pub trait Conv2d<Weight, const STRIDE: usize, const PADDING: usize, const DILATION: usize, const GROUPS: usize>:
    Shape
{
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// An input `[N, C, H, W]` that pools with a square window. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Pool2d};
/// let _: <shape![1, 64, 112, 112] as Pool2d<3, 2, 1>>::Out = <shape![1, 64, 56, 56]>::SHAPE;
/// ```
pub trait Pool2d<const KERNEL: usize, const STRIDE: usize, const PADDING: usize>: Shape {
    /// The result's shape.
    type Out: Shape;
}

/// What `cargo check` sees of `conv1d_as`: the ranks, the bias, and the batch and channels of `Out`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Conv1dAs<shape![8, 3, 3], shape![1, 8, 5001]>>() {}
/// check::<shape![1, 3, 5003]>();
/// ```
pub trait Conv1dAs<Weight, Out>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// What `cargo check` sees of `conv2d_as`: the ranks, the bias, and the batch and channels of `Out`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Conv2dAs<shape![8, 3, 3, 3], shape![1, 8, 5001, 2]>>() {}
/// check::<shape![1, 3, 5003, 4]>();
/// ```
pub trait Conv2dAs<Weight, Out>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// What `cargo check` sees of the `_as` forms of pooling: the ranks, and the batch and channels of `Out`. This trait
/// is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<S: shape::Pool2dAs<shape![1, 3, 2501, 2]>>() {}
/// check::<shape![1, 3, 5003, 4]>();
/// ```
pub trait Pool2dAs<Out>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// An input `[N, C, H, W]` that pools into `ROWS` by `COLS` bins. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{AdaptivePool2d, FixedShape};
/// let _: <shape![1, 64, 13, 13] as AdaptivePool2d<6, 6>>::Out = <shape![1, 64, 6, 6]>::SHAPE;
/// ```
pub trait AdaptivePool2d<const ROWS: usize, const COLS: usize>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot convolve shape `{S}` with a weight of shape `{Weight}`",
        label = "`conv1d` needs 3 axes on each, and `conv2d` 4",
        note = "the input is `[batch, channels, positions..]`, and the weight `[outputs, channels / groups, window..]`"
    )]
    ConvRanks<S, Weight>;
    #[diagnostic::on_unimplemented(
        message = "cannot convolve shape `{S}` with `{Weight}`: a number is generic or beyond the number table",
        label = "`cargo check` computes only with fixed numbers in the table",
        note = "the forms that end in `_as`, such as `conv2d_as`, take any number, and are checked by `cargo build`"
    )]
    ConvInTable<S, Weight>;
    #[diagnostic::on_unimplemented(
        message = "cannot convolve shape `{S}` with `{Weight}` at stride {STRIDE} and dilation {DILATION} in {GROUPS} groups",
        label = "stride, dilation and groups must each be at least 1"
    )]
    ConvSettings<S, Weight; const STRIDE: usize, const DILATION: usize, const GROUPS: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot convolve shape `{S}` with a weight of shape `{Weight}` in {GROUPS} group(s)",
        label = "the input's channels (axis 1) must be {GROUPS} times the weight's (axis 1)",
        note = "the input is `[batch, channels, positions..]`, and the weight `[outputs, channels / groups, window..]`"
    )]
    ConvChannels<S, Weight; const GROUPS: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot convolve shape `{S}` with a weight of shape `{Weight}` in {GROUPS} groups",
        label = "the weight's outputs (axis 0) must be a multiple of {GROUPS}"
    )]
    ConvOutputs<S, Weight; const GROUPS: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot add a bias of shape `{Bias}` to the `{Outputs}` outputs of a convolution",
        label = "the bias must be a vector with one element for each output"
    )]
    ConvBias<Outputs, Bias>;
    #[diagnostic::on_unimplemented(
        message = "cannot convolve shape `{S}` with `{Weight}` at padding {PADDING} and dilation {DILATION}",
        label = "the window is empty, or larger than the padded input",
        note = "a window of K spans dilation * (K - 1) + 1 positions"
    )]
    ConvFits<S, Weight; const PADDING: usize, const DILATION: usize>;
    #[diagnostic::on_unimplemented(
        message = "convolving shape `{S}` with a weight of shape `{Weight}` cannot give shape `{Out}`",
        label = "the result has the input's rank and batch, and the weight's outputs (axis 0) as channels"
    )]
    ConvResult<S, Weight, Out>;
    #[diagnostic::on_unimplemented(
        message = "cannot pool shape `{S}`",
        label = "this needs 4 axes: `[batch, channels, height, width]`",
        note = "for one image of `[channels, height, width]`, use `unsqueeze::<0>()`; if its channels come last, `permute::<2, 0, 1>()` first"
    )]
    PoolRank<S>;
    #[diagnostic::on_unimplemented(
        message = "cannot pool shape `{S}` with a window of {KERNEL}: a number is generic or beyond the number table",
        label = "`cargo check` computes only with numbers in the table",
        note = "`max_pool2d_as` and `avg_pool2d_as` take any number, and are checked by `cargo build`"
    )]
    PoolInTable<S; const KERNEL: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot pool shape `{S}` with a window of {KERNEL} at stride {STRIDE} and padding {PADDING}",
        label = "window and stride must be at least 1, and the padding at most half the window"
    )]
    PoolSettings<S; const KERNEL: usize, const STRIDE: usize, const PADDING: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot pool shape `{S}` with a window of {KERNEL} at padding {PADDING}",
        label = "the input is empty, or the window is larger than the padded input"
    )]
    PoolFits<S; const KERNEL: usize, const PADDING: usize>;
    #[diagnostic::on_unimplemented(
        message = "pooling shape `{S}` cannot give shape `{Out}`",
        label = "the result keeps the rank, the batch and the channels"
    )]
    PoolResult<S, Out>;
}

terms! {
    /// The claim that `S` has `RANK` axes. It gives `S`, so that they can be named.
    Ranked<S; const RANK: usize>;
    /// The claim that `S` has `RANK` axes, of which the first two are `Front`.
    Begins<S, Front; const RANK: usize>;
    /// The claim that the compiler can tell whether a window of `K`, dilated by `D`, fits `X` padded by `P`.
    Spans<X, K, P, D>;
    /// The claim `C`, unless `X` is `Dyn`: then it gives `Yes`, and the check is left to run time.
    IfFixed<X, C>;
    /// The claim that gives the shape of an operand's bias, or one that suits `Outputs` if it has none.
    BiasOf<Operand, Outputs>;
    /// The claim that `S` has four axes. It gives the first two.
    Binned<S, Rows>;
}

impl<Weight: Shape, Bias: Shape> Claim for IsShape<Biased<Weight, Bias>> {
    type Out = Weight;
}

impl<Weight: Shape, Outputs> Claim for BiasOf<Weight, Outputs> {
    type Out = (Outputs,);
}

impl<Weight, Bias, Outputs> Claim for BiasOf<Biased<Weight, Bias>, Outputs> {
    type Out = Bias;
}

impl<A, B, C> Claim for Ranked<(A, B, C), 3> {
    type Out = (A, B, C);
}

impl<A, B, C, D> Claim for Ranked<(A, B, C, D), 4> {
    type Out = (A, B, C, D);
}

impl<A, B, C, Front> Claim for Begins<(A, B, C), Front, 3>
where
    SameDims<(A, B), Front>: Claim,
{
    type Out = Done;
}

impl<A, B, C, D, Front> Claim for Begins<(A, B, C, D), Front, 4>
where
    SameDims<(A, B), Front>: Claim,
{
    type Out = Done;
}

type Positive<X> = AtMost<Unit, X>;

/// `D * (K - 1) + 1 <= X + 2 * P`, with nothing subtracted.
type Fits<X, K, P, D> = (Positive<K>, AtMost<Plus<Times<D, K>, Unit>, Total<(X, P, P, D)>>);

/// `(X + 2 * P - D * (K - 1) - 1) / S + 1`.
type Steps<X, K, S, P, D> = Resized<X, Plus<Over<Minus<Total<(X, P, P, D)>, Plus<Times<D, K>, Unit>>, S>, Unit>>;

impl<X, K, P, D, Verdict> Claim for Spans<X, K, P, D>
where
    IfFixed<X, Fits<X, K, P, D>>: Claim<Out = Verdict>,
{
    type Out = Verdict;
}

impl<Name, C> Claim for IfFixed<Dyn<Name>, C> {
    type Out = Yes;
}

impl<const N: usize, C: Claim> Claim for IfFixed<Fixed<N>, C> {
    type Out = C::Out;
}

impl<C: Claim> Claim for IfFixed<Unit, C> {
    type Out = C::Out;
}

/// Implements the rules of one rank. Each row gives an axis of positions, its window, and the result's axis.
macro_rules! convolutions {
    ($rule:ident $rule_as:ident $rank:literal: $($x:ident $k:ident $y:ident),*) => {
        #[doc(hidden)]
        impl<
            S: Shape, Operand, Weight, N: Dim, C, O: Dim, PerGroup, $($x, $k, $y: Dim,)*
            Positives, Valid, Channels, Matched, Whole, Grouped, Bias, Added, Spanned, Fitted,
            const STRIDE: usize, const PADDING: usize, const DILATION: usize, const GROUPS: usize,
        > $rule<Operand, STRIDE, PADDING, DILATION, GROUPS> for S
        where
            Checked<Operand>: NotDynamic<S, Out = Weight>,
            After<Weight, (Ranked<S, $rank>, Ranked<Weight, $rank>)>: ConvRanks<S, Weight, Out = ((N, C, $($x),*), (O, PerGroup, $($k),*))>,
            After<N, Positive<Count<(Fixed<STRIDE>, Fixed<DILATION>, Fixed<GROUPS>)>>>: ConvInTable<S, Weight, Out = Positives>,
            Positives: ConvSettings<S, Weight, STRIDE, DILATION, GROUPS, Out = Valid>,
            After<Valid, Scaled<PerGroup, Fixed<GROUPS>>>: ConvInTable<S, Weight, Out = Channels>,
            After<Channels, SameDim<C, Channels>>: ConvChannels<S, Weight, GROUPS, Out = Matched>,
            After<Matched, Multiple<O, Fixed<GROUPS>>>: ConvInTable<S, Weight, Out = Whole>,
            Whole: ConvOutputs<S, Weight, GROUPS, Out = Grouped>,
            After<Grouped, BiasOf<Operand, O>>: Claim<Out = Bias>,
            After<Bias, SameDims<(O,), Bias>>: ConvBias<O, Bias, Out = Added>,
            After<Added, both!($(Spans<$x, $k, Fixed<PADDING>, Fixed<DILATION>>),*)>: ConvInTable<S, Weight, Out = Spanned>,
            Spanned: ConvFits<S, Weight, PADDING, DILATION, Out = Fitted>,
            After<Fitted, both!($(Steps<$x, $k, Fixed<STRIDE>, Fixed<PADDING>, Fixed<DILATION>>),*)>: ConvInTable<S, Weight, Out = both!($($y),*)>,
        {
            const SEALED: Sealed = Sealed;
            type Out = (N, O, $($y),*);
        }

        #[doc(hidden)]
        impl<S: Shape, Operand, Weight, Out, N, C, O, PerGroup, $($x, $k,)* Kept, Bias> $rule_as<Operand, Out> for S
        where
            Checked<Operand>: NotDynamic<S, Out = Weight>,
            After<Weight, (Ranked<S, $rank>, Ranked<Weight, $rank>)>: ConvRanks<S, Weight, Out = ((N, C, $($x),*), (O, PerGroup, $($k),*))>,
            After<N, After<Out, Begins<Out, (N, O), $rank>>>: ConvResult<S, Weight, Out, Out = Kept>,
            After<Kept, BiasOf<Operand, O>>: Claim<Out = Bias>,
            After<Bias, SameDims<(O,), Bias>>: ConvBias<O, Bias>,
        {
            const SEALED: Sealed = Sealed;
        }
    };
}

convolutions!(Conv1d Conv1dAs 3: L KernelL OutL);
convolutions!(Conv2d Conv2dAs 4: H KernelH OutH, W KernelW OutW);

/// A window of nothing but padding has no value, so the axis must also hold a window of 1 unpadded.
type PoolSpans<X, const KERNEL: usize, const PADDING: usize> =
    (Spans<X, Fixed<KERNEL>, Fixed<PADDING>, Unit>, Spans<X, Unit, Fixed<0>, Unit>);
type PoolSteps<X, const KERNEL: usize, const STRIDE: usize, const PADDING: usize> =
    Steps<X, Fixed<KERNEL>, Fixed<STRIDE>, Fixed<PADDING>, Unit>;
type PoolValid<K, S, P> = (Positive<Times<K, S>>, AtMost<Plus<P, P>, K>);

#[doc(hidden)]
impl<S: Shape, N, C, H, W, OutH, OutW, Verdict, Valid, Spanned, Fitted, const K: usize, const BY: usize, const P: usize>
    Pool2d<K, BY, P> for S
where
    // The settings come first: method lookup does not know them yet, and so leaves every error to the call.
    PoolValid<Fixed<K>, Fixed<BY>, Fixed<P>>: PoolInTable<S, K, Out = Verdict>,
    Verdict: PoolSettings<S, K, BY, P, Out = Valid>,
    After<Valid, Ranked<S, 4>>: PoolRank<S, Out = (N, C, H, W)>,
    After<N, (PoolSpans<H, K, P>, PoolSpans<W, K, P>)>: PoolInTable<S, K, Out = Spanned>,
    Spanned: PoolFits<S, K, P, Out = Fitted>,
    After<Fitted, (PoolSteps<H, K, BY, P>, PoolSteps<W, K, BY, P>)>: PoolInTable<S, K, Out = (OutH, OutW)>,
    (N, C, OutH, OutW): Shape,
{
    type Out = (N, C, OutH, OutW);
}

#[doc(hidden)]
impl<S: Shape, Out, N, C, H, W> Pool2dAs<Out> for S
where
    Ranked<S, 4>: PoolRank<S, Out = (N, C, H, W)>,
    After<N, After<Out, Begins<Out, (N, C), 4>>>: PoolResult<S, Out>,
{
    const SEALED: Sealed = Sealed;
}

#[doc(hidden)]
impl<S: Shape, N: Dim, C: Dim, const ROWS: usize, const COLS: usize> AdaptivePool2d<ROWS, COLS> for S
where
    Binned<S, Fixed<ROWS>>: PoolRank<S, Out = (N, C)>,
{
    const SEALED: Sealed = Sealed;
    type Out = (N, C, Fixed<ROWS>, Fixed<COLS>);
}

impl<N, C, H, W, Rows> Claim for Binned<(N, C, H, W), Rows> {
    type Out = (N, C);
}

/// These never apply, but method lookup cannot tell before it knows the rows, and so leaves the error to the call.
macro_rules! never_binned {
    ($(($($axis:ident)*))*) => {$(
        impl<$($axis,)* Rows> Claim for Binned<($($axis,)*), Rows>
        where
            Positive<Rows>: Claim<Out = Done>,
        {
            type Out = (Unit, Unit);
        }
    )*};
}
never_binned!(() (A) (A B) (A B C) (A B C D E) (A B C D E F));
