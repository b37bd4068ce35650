//! Rules for Fourier transforms. A real signal of `n` points has `n / 2 + 1` bins.

use super::axes::{At, Listed, Selection};
use super::axis::{Axis, AxisOf, HasAxis, SameOffAxis};
use super::dim::{Dim, Dyn, Fixed, Unit};
use super::number::{AtMost, Length, Over, Plus};
use super::require::{After, Claim, No, SameDim, Yes, requirements, terms};
use super::text::ConstText;
use super::tuple::Shape;
use crate::sealed::Sealed;

/// The name of the number of bins that `rfft` makes of a length named `Name`.
///
/// ```
/// # use shapebound::{prelude::*, shape::Bins};
/// struct Time;
/// let bins: Tensor<f32, shape![dyn Bins<Time>]> = Tensor::<f32, shape![dyn Time]>::ones_with([9]).rfft::<0>().re();
/// assert_eq!(bins.dims(), [5]);
/// ```
pub struct Bins<Name>([Name; 0]);

/// A shape whose axis `AXIS` the compiler can halve: the rule of `rfft` and `ihfft`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Rfft};
/// let _: <shape![3, 400] as Rfft<-1>>::Out = <shape![3, 201]>::SHAPE;
/// ```
pub trait Rfft<const AXIS: isize>: Shape {
    #[doc(hidden)]
    const AXES: &'static [usize];
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// A shape whose axis `AXIS` can hold the bins of `N` points: the rule of `irfft` and `hfft`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Irfft};
/// let _: <shape![3, 201] as Irfft<-1, 401>>::Out = <shape![3, 401]>::SHAPE;
/// ```
pub trait Irfft<const AXIS: isize, const N: usize>: Shape {
    #[doc(hidden)]
    const AXES: &'static [usize];
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// A shape that has each axis of an [`axes!`](crate::axes!) list, which is not empty and has none twice: the rule of
/// `fftn`. This trait is sealed.
///
/// ```
/// use shapebound::shape::{Fftn, Fixed, FixedShape};
/// use shapebound::{axes, shape};
/// let _: <shape![2, 3, 4] as Fftn<axes![0, 1]>>::WithLast<Fixed<9>> = <shape![2, 9, 4]>::SHAPE;
/// ```
pub trait Fftn<List>: Shape {
    #[doc(hidden)]
    const AXES: &'static [usize];
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The shape with `New` in the place of the last listed axis.
    type WithLast<New: Dim>: Shape;
}

/// [`Fftn`], and [`Rfft`] on the last listed axis: the rule of `rfftn`. This trait is sealed.
///
/// ```
/// use shapebound::shape::{FixedShape, Rfftn};
/// use shapebound::{axes, shape};
/// let _: <shape![8, 8] as Rfftn<axes![0, 1]>>::Out = <shape![8, 5]>::SHAPE;
/// ```
pub trait Rfftn<List>: Shape {
    #[doc(hidden)]
    const AXES: &'static [usize];
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// [`Fftn`], where `Out` differs only on the last listed axis: what `cargo check` sees of `rfftn_as`. This trait is
/// sealed.
///
/// ```
/// use shapebound::{axes, shape};
/// fn check<S: shape::RfftnAs<axes![0, 1], shape![8, 22051]>>() {}
/// check::<shape![8, 44100]>();
/// ```
pub trait RfftnAs<List, Out>: Shape {
    #[doc(hidden)]
    const AXES: &'static [usize];
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// [`Fftn`], and [`Irfft`] on the last listed axis: the rule of `irfftn`. This trait is sealed.
///
/// ```
/// use shapebound::shape::{FixedShape, Irfftn};
/// use shapebound::{axes, shape};
/// let _: <shape![8, 5] as Irfftn<axes![0, 1], 8>>::Out = <shape![8, 8]>::SHAPE;
/// ```
pub trait Irfftn<List, const N: usize>: Shape {
    #[doc(hidden)]
    const AXES: &'static [usize];
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot transform shape `{S}` along the axes `{List}`",
        label = "there must be at least one, each an axis of the shape, and none twice",
        note = "write the list as `axes![-2, -1]`; a shape of rank R has the axes 0 to R - 1, or -R to -1"
    )]
    AxesToTransform<S, List>;
    #[diagnostic::on_unimplemented(
        message = "cannot count the bins of length `{X}` in shape `{S}`: it is generic or unusual",
        label = "`cargo check` halves lengths to 4096, powers of two to 2^24, and a few others",
        note = "the `_as` form, such as `rfft_as`, takes any length, and is checked by `cargo build`"
    )]
    BinsInTable<S, X>;
    #[diagnostic::on_unimplemented(
        message = "cannot tell if `{X}` bins give {N} points: that number is generic or unusual",
        label = "`cargo check` halves lengths to 4096, powers of two to 2^24, and a few others",
        note = "the `_in` form takes any length, as in `irfft_in::<-1, _>(Fixed::<{N}>)`, and is checked by `cargo build`"
    )]
    PointsInTable<X; const N: usize>;
    #[diagnostic::on_unimplemented(
        message = "cannot transform `{X}` bins of shape `{S}` into {N} points",
        label = "`n` points have `n / 2 + 1` bins, so `b` bins give `2b - 2` or `2b - 1` points",
        note = "to resample, `narrow` or `pad` the bins first"
    )]
    BinsGivePoints<S, X; const N: usize>;
    #[diagnostic::on_unimplemented(
        message = "transforming shape `{S}` along the axes `{List}` cannot give shape `{To}`",
        label = "only the last listed axis changes its length"
    )]
    KeepsAllButLast<S, List, To>;
}

terms! {
    /// The claim that the compiler can count the bins of `X` points. It gives their dimension.
    BinsOf<X>;
    /// As `BinsOf`, given whether `N` is short enough that the number table has its bins.
    BinsOfFixed<IsShort; const N: usize>;
    /// The claim that the compiler knows what `X` must be to hold the bins of `N` points. A `Dyn` may be itself.
    Expected<X; const N: usize>;
    /// The claim that `List` names at least one axis of `S`, and none twice. It gives itself, as a `Transformed`.
    Along<S, List>;
}

impl<Name> Claim for BinsOf<Dyn<Name>> {
    type Out = Dyn<Bins<Name>>;
}

impl Claim for BinsOf<Unit> {
    type Out = Unit;
}

impl<const N: usize, IsShort, Count> Claim for BinsOf<Fixed<N>>
where
    AtMost<Fixed<N>, Fixed<8128>>: Claim<Out = IsShort>,
    BinsOfFixed<IsShort, N>: Claim<Out = Count>,
{
    type Out = Count;
}

impl<const N: usize, Count> Claim for BinsOfFixed<Yes, N>
where
    Length<Plus<Over<Fixed<N>, Fixed<2>>, Unit>>: Claim<Out = Count>,
{
    type Out = Count;
}

/// The bins of these are not in the number table.
macro_rules! long_lengths {
    ($($points:expr),+) => {$(
        impl Claim for BinsOfFixed<No, { $points }> {
            type Out = Fixed<{ $points / 2 + 1 }>;
        }
    )+};
}
long_lengths!(
    1 << 13,
    1 << 14,
    1 << 15,
    1 << 16,
    1 << 17,
    1 << 18,
    1 << 19,
    1 << 20,
    1 << 21,
    1 << 22,
    1 << 23,
    1 << 24
);
long_lengths!(16_000, 24_000, 32_000, 48_000);

impl<Name, const N: usize> Claim for Expected<Dyn<Name>, N> {
    type Out = Dyn<Name>;
}

impl<const N: usize, Count> Claim for Expected<Unit, N>
where
    BinsOf<Fixed<N>>: Claim<Out = Count>,
{
    type Out = Count;
}

impl<const BINS: usize, const N: usize, Count> Claim for Expected<Fixed<BINS>, N>
where
    BinsOf<Fixed<N>>: Claim<Out = Count>,
{
    type Out = Count;
}

/// A shape's axes to transform, and what the rules need of the last.
pub trait Transformed {
    const AXES: &'static [usize];
    type Last: Dim;
    type WithLast<New: Dim>: Shape;
    /// The claim that `To` differs on no other axis.
    type SameOffLast<To>;
}

macro_rules! lists {
    ($([$($earlier:ident)*])+) => {$(
        impl<S: Axis<LAST>, $(const $earlier: isize,)* const LAST: isize> Transformed for Along<S, ($(At<$earlier>,)* At<LAST>,)>
        where
            Listed<S, ($(At<$earlier>,)* At<LAST>,)>: Selection,
        {
            const AXES: &'static [usize] = <Listed<S, ($(At<$earlier>,)* At<LAST>,)> as Selection>::INDICES;
            type Last = S::Dim;
            type WithLast<New: Dim> = S::With<New>;
            type SameOffLast<To> = SameOffAxis<S, To, LAST>;
        }
    )+};
}
lists!([] [A] [A B] [A B C] [A B C D] [A B C D E]);

impl<S, List> Claim for Along<S, List>
where
    Self: Transformed,
{
    type Out = Self;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Halved: Dim, const AXIS: isize> Rfft<AXIS> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, BinsOf<X>>: BinsInTable<S, X, Out = Halved>,
{
    const AXES: &'static [usize] = &[Found::INDEX];
    const SEALED: Sealed = Sealed;
    type Out = Found::With<Halved>;
}

#[doc(hidden)]
impl<S: Shape, Found, X, Count, Fits, const AXIS: isize, const N: usize> Irfft<AXIS, N> for S
where
    AxisOf<S, AXIS>: HasAxis<S, AXIS, Out = Found>,
    Found: Axis<AXIS, Dim = X>,
    After<X, Expected<X, N>>: PointsInTable<X, N, Out = Count>,
    After<Count, SameDim<X, Count>>: BinsGivePoints<S, X, N, Out = Fits>,
{
    const AXES: &'static [usize] = &[Found::INDEX];
    const SEALED: Sealed = Sealed;
    type Out = Found::With<After<Fits, Fixed<N>>>;
}

#[doc(hidden)]
impl<S: Shape, List, Found: Transformed> Fftn<List> for S
where
    Along<S, List>: AxesToTransform<S, List, Out = Found>,
{
    const AXES: &'static [usize] = Found::AXES;
    const SEALED: Sealed = Sealed;
    type WithLast<New: Dim> = Found::WithLast<New>;
}

#[doc(hidden)]
impl<S: Shape, List, Found: Transformed<Last = X>, X, Halved: Dim> Rfftn<List> for S
where
    Along<S, List>: AxesToTransform<S, List, Out = Found>,
    After<X, BinsOf<X>>: BinsInTable<S, X, Out = Halved>,
{
    const AXES: &'static [usize] = Found::AXES;
    const SEALED: Sealed = Sealed;
    type Out = Found::WithLast<Halved>;
}

#[doc(hidden)]
impl<S: Shape, List, Found: Transformed, Out> RfftnAs<List, Out> for S
where
    Along<S, List>: AxesToTransform<S, List, Out = Found>,
    Found::SameOffLast<Out>: KeepsAllButLast<S, List, Out>,
{
    const AXES: &'static [usize] = Found::AXES;
    const SEALED: Sealed = Sealed;
}

#[doc(hidden)]
impl<S: Shape, List, Found: Transformed<Last = X>, X, Count, Fits, const N: usize> Irfftn<List, N> for S
where
    Along<S, List>: AxesToTransform<S, List, Out = Found>,
    After<X, Expected<X, N>>: PointsInTable<X, N, Out = Count>,
    After<Count, SameDim<X, Count>>: BinsGivePoints<S, X, N, Out = Fits>,
{
    const AXES: &'static [usize] = Found::AXES;
    const SEALED: Sealed = Sealed;
    type Out = Found::WithLast<After<Fits, Fixed<N>>>;
}

/// The check of the `_as` forms, under `cargo build`.
#[track_caller]
pub(crate) const fn check_bins(from: &[Option<usize>], axes: &[usize], out: &[Option<usize>]) {
    let axis = axes[axes.len() - 1];
    let bins = if let Some(points) = from[axis] { Some(points / 2 + 1) } else { None };
    if let Some(named) = out[axis]
        && !matches!(bins, Some(bins) if bins == named)
    {
        let text = ConstText::new("transforming ").shape(from).str(" gives length ").dim(bins);
        text.str(" on axis ").num(axis).str(", not shape ").shape(out).fail()
    }
}

/// The check of the `_in` forms, under `cargo build`.
#[track_caller]
pub(crate) const fn check_points(from: &[Option<usize>], axes: &[usize], points: Option<usize>) {
    if let (Some(bins), Some(points)) = (from[axes[axes.len() - 1]], points)
        && bins != points / 2 + 1
    {
        let text = ConstText::new("cannot transform ").num(bins).str(" bins of shape ").shape(from).str(" into ");
        text.num(points).str(" points, which have ").num(points / 2 + 1).str(" bins").fail()
    }
}
