//! NumPy's broadcasting rule, two-sided and one-sided.

use super::any_rank::{Checked, NotDynamic, OrElse};
use super::dim::{Dim, DimParts, Dyn, Fixed, Unit};
use super::number::{NotU1, Tabled};
use super::require::{After, Claim, Done, Never, Same, Yes, requirements, terms};
use super::tuple::{Awaiting, Init, Last, Push, Shape, ShapeParts};
use crate::sealed::Sealed;

/// Shapes that broadcast together, by NumPy's rule. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Broadcasted, FixedShape};
/// let _: Broadcasted<shape![3, Unit], shape![4]> = <shape![3, 4]>::SHAPE;
/// ```
pub trait Broadcast<Rhs>: ShapeParts {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The result's shape.
    type Out: Shape;
}

/// The shape to which `L` and `R` broadcast.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Broadcasted, FixedShape};
/// let _: Broadcasted<shape![], shape![4]> = <shape![4]>::SHAPE;
/// ```
pub type Broadcasted<L, R> = <L as Broadcast<R>>::Out;

/// A shape that stretches to `Target` and leaves it as it is: the rule of `+=`, `assign` and `broadcast_to`. This
/// trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn fits<S: shape::BroadcastInto<shape![2, 3]>>() {}
/// fits::<shape![3]>();
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot broadcast a dynamic tensor to shape `{Target}`",
    label = "its shape is known only at run time",
    note = "check its shape with `Tensor::try_from`, or make the target dynamic with `view_mut().into_dyn()`"
)]
pub trait BroadcastInto<Target>: ShapeParts {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// The shape of a mask for a tensor of shape `Target`: every shape that is `BroadcastInto<Target>`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn covers<S: shape::Mask<shape![2, 3]>>() {}
/// covers::<shape![2, Unit]>();
/// ```
#[diagnostic::on_unimplemented(
    message = "a mask of shape `{Self}` does not fit a tensor of shape `{Target}`",
    label = "a mask lines up with the last axes, has no more than the tensor, and each length is the tensor's, or a `Unit` of 1",
    note = "for one flag a row, add a last axis with `new_axis::<-1>()`; `filter_rows` keeps whole rows, as NumPy's `a[m]` does",
    note = "a dynamic mask, which prints as `AnyRank`, needs `Tensor::try_from` first"
)]
pub trait Mask<Target>: ShapeParts {
    #[doc(hidden)]
    const SEALED: Sealed;
}

#[diagnostic::do_not_recommend]
impl<S: BroadcastInto<Target>, Target> Mask<Target> for S {
    const SEALED: Sealed = Sealed;
}

/// Shapes with the same lengths, where `Unit` equals `Fixed<1>`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn column<S: shape::SameShape<shape![3, 1]>>() {}
/// column::<shape![3, Unit]>();
/// ```
#[diagnostic::on_unimplemented(
    message = "shapes `{Self}` and `{Rhs}` must be equal here",
    label = "this operation does not broadcast"
)]
pub trait SameShape<Rhs>: Shape {
    #[doc(hidden)]
    const SEALED: Sealed;
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<L: Shape<Plain: Same<R::Plain>>, R: Shape> SameShape<R> for L {
    const SEALED: Sealed = Sealed;
}

/// The dimension types other than `Fixed<1>`. The compiler can tell that only of numbers in the table.
pub trait NotOne: Dim {
    /// `Self`, for a later requirement to wait for.
    type Out: Dim;
}

impl NotOne for Unit {
    type Out = Self;
}

impl<Name> NotOne for Dyn<Name> {
    type Out = Self;
}

impl<const N: usize> NotOne for Fixed<N>
where
    Self: Tabled<Num: NotU1>,
{
    type Out = Self;
}

// A second candidate makes the compiler stop at `NotOne`, as in `requirements!`.
impl<const N: usize> NotOne for Fixed<N>
where
    Never<Self>: Claim,
{
    type Out = Self;
}

/// `Y` if `X` is `Unit`, else `X`.
type Or<X, Y> = <X as DimParts>::Or<Y>;

/// Declares the requirement that dimensions `X` and `Y` of shapes `L` and `R` broadcast; `Left` and `Right` are
/// the same two after `Or`. A second requirement explains a literal 1 against a length outside the table.
///
/// The impls ask for `NotOne` beside the second, because coherence cannot see through a trait with open parameters.
/// As its supertrait, `NotOne` gets no error of its own.
macro_rules! stretch_requirements {
    ($(#[$attr:meta])* $name:ident; $(#[$one_attr:meta])* $one:ident; $($side:ident)*) => {
        $(#[$attr])*
        pub trait $name<L, R, X, Y, Left, Right> {
            type Out: Dim;
        }

        impl<Step, L, R, X, Y, D: Dim> $name<L, R, X, Y, D, D> for Step {
            type Out = D;
        }

        impl<Step, L, R, X, Y, D: $one<L, R> + NotOne> $name<L, R, X, Y, Fixed<1>, D> for Step {
            type Out = D::Out;
        }

        $(impl<Step, L, R, X, Y, $side: $one<L, R> + NotOne> $name<L, R, X, Y, $side, Fixed<1>> for Step {
            type Out = $side::Out;
        })*

        $(#[$one_attr])*
        pub trait $one<L, R>: NotOne {}

        #[diagnostic::do_not_recommend]
        impl<L, R> $one<L, R> for Unit {}
        #[diagnostic::do_not_recommend]
        impl<L, R, Name> $one<L, R> for Dyn<Name> {}
        #[diagnostic::do_not_recommend]
        impl<L, R, const N: usize> $one<L, R> for Fixed<N> where Self: Tabled<Num: NotU1> {}
        #[diagnostic::do_not_recommend]
        impl<L, R, const N: usize> $one<L, R> for Fixed<N> where Never<Self>: Claim {}
    };
}
pub(super) use stretch_requirements;

stretch_requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot broadcast shape `{L}` with `{R}`",
        label = "`{X}` meets `{Y}`: from the last axis, lengths must be equal or one of them 1; `new_axis` or `permute` lines them up"
    )]
    Meets;
    #[diagnostic::on_unimplemented(
        message = "cannot broadcast shape `{L}` with `{R}`: a length is generic or beyond the number table",
        label = "a literal 1 stretches only to `dyn` lengths and to numbers in the table",
        note = "`Unit` stretches to any length: make that axis with `new_axis` or `_keepdim`, or retype it with `fit`"
    )]
    MeetsOne;
    Stretched
}

stretch_requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot broadcast shape `{L}` to `{R}`",
        label = "`{X}` cannot become `{Y}`: the target keeps its shape, so each length must equal the target's, or be 1"
    )]
    Becomes;
    #[diagnostic::on_unimplemented(
        message = "cannot broadcast shape `{L}` to `{R}`: a length is generic or beyond the number table",
        label = "a literal 1 stretches only to `dyn` lengths and to numbers in the table",
        note = "`Unit` stretches to any length: make that axis with `new_axis` or `_keepdim`, or retype it with `fit`"
    )]
    OneBecomes;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "cannot broadcast shape `{S}` to `{Target}`",
        label = "the target needs at least as many axes: drop leading axes of length 1 with `squeeze`"
    )]
    NoMoreAxes<S, Target>;
    #[diagnostic::on_unimplemented(
        message = "cannot broadcast shape `{S}` with `{R}`",
        label = "nothing is known of the axes of a generic shape",
        note = "spell out the axes, as in `shape![type B, N]`, or add a `Broadcast` or `BroadcastInto` bound"
    )]
    Spelt<S, R>;
}

terms! {
    /// The claim that a shape has an axis.
    NotScalar<S>;
    /// The claim that a shape is a tuple, and not a type parameter. It gives the shape.
    IsTuple<S>;
}

/// Stands before the requirements on single axes, so that each can wait for the last.
pub struct EachAxis;

pub type Init2<S> = Init<Init<S>>;
pub type Init3<S> = Init<Init2<S>>;
pub type Init4<S> = Init<Init3<S>>;
pub type Init5<S> = Init<Init4<S>>;

/// A shape that is spelt out, and not a type parameter.
pub trait Tuple: ShapeParts {
    /// The claim that enough is known of `R`: a scalar broadcasts with any shape.
    type Knows<R>;
    /// The claim that `R` has at least as many axes as this shape.
    type Within<R: Shape>;
    /// The axes of `R` before this shape's first, and then as many of `A` (the last) to `F` as this shape has.
    /// The lengths wait for `F`.
    type Joined<R: Shape, A: Dim, B: Dim, C: Dim, D: Dim, E: Dim, F: Dim>: Shape;
}

macro_rules! pushed {
    ($front:ty;) => { $front };
    ($front:ty; $next:ident $($rest:ident)*) => { pushed!(Push<$front, $next>; $($rest)*) };
}

macro_rules! ranks {
    ($(($($dim:ident)*) $at_first:ty, $($out:ident)*;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($dim: Dim),*> Tuple for ($($dim,)*) {
            type Knows<R> = IsTuple<R>;
            type Within<R: Shape> = NotScalar<$at_first>;
            type Joined<R: Shape, A: Dim, B: Dim, C: Dim, D: Dim, E: Dim, F: Dim> =
                Awaiting<F, pushed!(Init<$at_first>; $($out)*)>;
        }

        impl<$($dim),*> Claim for NotScalar<($($dim,)*)> {
            type Out = Done;
        }
    )*};
}

ranks! {
    (U) R, A;
    (U V) Init<R>, B A;
    (U V W) Init2<R>, C B A;
    (U V W X) Init3<R>, D C B A;
    (U V W X Y) Init4<R>, E D C B A;
    (U V W X Y Z) Init5<R>, F E D C B A;
}

#[diagnostic::do_not_recommend]
impl Tuple for () {
    type Knows<R> = Yes;
    type Within<R: Shape> = Yes;
    type Joined<R: Shape, A: Dim, B: Dim, C: Dim, D: Dim, E: Dim, F: Dim> = After<F, R>;
}

impl<S: Tuple<Knows<()> = Witness>, Witness> Claim for IsTuple<S> {
    type Out = After<Witness, S>;
}

/// The last axis of `A`, or that of `B` in place of a `Unit`.
pub type Met<A, B> = Or<Last<A>, Last<B>>;

/// Implements both rules. Each row is an axis, from the last: what is left of a shape there, the output that it waits
/// for, and its own output.
macro_rules! broadcasts {
    ($($rest:ident, $wait:ident $out:ident;)*) => {
        #[doc(hidden)]
        impl<L: ShapeParts, R: OrElse<()>, Left: Tuple, Start, $($out: Dim),*> Broadcast<R> for L
        where
            Checked<R>: NotDynamic<L>,
            After<R, IsTuple<L>>: Spelt<L, R, Out = Left>,
            Left::Knows<R::Shape>: Spelt<L, R, Out = Start>,
            $(After<$wait, EachAxis>: Meets<
                L, R, Last<$rest<L>>, Last<$rest<R::Shape>>, Met<$rest<L>, $rest<R::Shape>>, Met<$rest<R::Shape>, $rest<L>>, Out = $out,
            >,)*
        {
            const SEALED: Sealed = Sealed;
            type Out = Left::Joined<R::Shape, $($out),*>;
        }

        #[doc(hidden)]
        impl<L: ShapeParts, R: Shape, Left: Tuple, Known, Start, $($out),*> BroadcastInto<R> for L
        where
            After<R, IsTuple<L>>: Spelt<L, R, Out = Left>,
            Left::Knows<R>: Spelt<L, R, Out = Known>,
            After<Known, Left::Within<R>>: NoMoreAxes<L, R, Out = Start>,
            $(After<$wait, EachAxis>: Becomes<L, R, Last<$rest<L>>, Last<$rest<R>>, Met<$rest<L>, $rest<R>>, Last<$rest<R>>, Out = $out>,)*
        {
            const SEALED: Sealed = Sealed;
        }
    };
}

type Whole<S> = S;

broadcasts! {
    Whole, Start A;
    Init, A B;
    Init2, B C;
    Init3, C D;
    Init4, D E;
    Init5, E F;
}
