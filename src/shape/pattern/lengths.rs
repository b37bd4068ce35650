//! Multiplying and dividing dimensions, `Dyn` ones among them.
//!
//! A length is held as a name, or none, times a fraction. The fraction is reduced before it goes back into a `Dyn`'s
//! name, so that a split undoes a merge. Names hold empty arrays, so as to inherit the mark of `Sliced`.

use typenum::{B0, B1, Gcd, U0, U1, UInt};

use super::natural::{Flag, Natural};
use crate::shape::number::{Length, Number, Tabled};
use crate::shape::require::{Claim, Never, terms};
use crate::shape::{Dyn, Fixed, Unit};

/// The name of a `Dyn` that is `K` times as long as `Name`: what a pattern gets by merging that with fixed axes.
///
/// ```
/// # use shapebound::{prelude::*, shape::Times};
/// struct Batch;
/// let x = Tensor::<f32, shape![dyn Batch, 4, 9]>::ones_with([2]);
/// let folded: View<f32, shape![dyn Times<Batch, 4>, 9]> = rearrange!(&x, "b w c -> (b w) c");
/// let _: View<f32, shape![dyn Batch, 4, 9]> = rearrange!(folded, "(b w) c -> b w c", w = 4);
/// ```
pub struct Times<Name, const K: usize>([Name; 0]);

/// The name of a `Dyn` that is `K` times shorter than `Name`: what a pattern gets by splitting fixed axes off that.
///
/// ```
/// # use shapebound::{prelude::*, shape::Per};
/// struct Samples;
/// let x = Tensor::<f32, shape![dyn Samples]>::ones_with([480]);
/// let frames: View<f32, shape![dyn Per<Samples, 160>, 160]> = rearrange!(&x, "(f n) -> f n", n = 160);
/// let _: Tensor<f32, shape![dyn Samples]> = rearrange!(frames, "f n -> (f n)");
/// ```
pub struct Per<Name, const K: usize>([Name; 0]);

/// The name of two `Dyn` axes that a pattern has merged.
///
/// ```
/// # use shapebound::{prelude::*, shape::Product};
/// struct Batch;
/// struct Seq;
/// let x = Tensor::<f32, shape![dyn Batch, dyn Seq]>::ones_with([2, 5]);
/// let _: View<f32, shape![dyn Product<Batch, Seq>]> = rearrange!(&x, "b s -> (b s)");
/// ```
pub struct Product<A, B>([A; 0], [B; 0]);

/// The name of what is left of `A` when a pattern splits a `Dyn` named `B` off it.
///
/// ```
/// # use shapebound::{prelude::*, shape::Quotient};
/// struct Tokens;
/// struct Batch;
/// let (x, batch) = (Tensor::<f32, shape![dyn Tokens]>::ones_with([10]), Dyn::<Batch>::new(2));
/// let _: View<f32, shape![dyn Batch, dyn Quotient<Tokens, Batch>]> = rearrange!(&x, "(b s) -> b s", b = dyn batch);
/// ```
pub struct Quotient<A, B>([A; 0], [B; 0]);

// Any type can be a name, and an impl cannot say "any type but these two". It can ask for an auto trait, which these
// impls take away from the two.
impl<Name, const K: usize> Unpin for Times<Name, K> where Never<Name>: Claim {}
impl<Name, const K: usize> Unpin for Per<Name, K> where Never<Name>: Claim {}

/// The base of a fixed length.
pub struct Nameless;

terms! {
    /// The base of a `Dyn` length.
    Named<Name>;
    /// A `Dyn`'s name, as a length.
    NameOf<Name>;
    Ratio<X, By>;
    /// A typenum number, as a term.
    Raw<N>;
}

impl<N> Number for Raw<N> {
    type Num = N;
}

pub trait Base {
    type Times<Other: Base>: Base;
    type Over<Other: Base>: Base;
    /// The same two, where this is on the right and a name on the left.
    type Multiplying<Name>: Base;
    type Dividing<Name>: Base;
    type Inverse: Base;
    /// Whether `Above / Below` times this may be a whole number, and may be 1. With a name, only run time can tell.
    type IsWhole<Above: Natural, Below: Natural>: Flag;
    type IsOne<Above: Natural, Below: Natural>: Flag;
}

impl Base for Nameless {
    type Times<Other: Base> = Other;
    type Over<Other: Base> = Other::Inverse;
    type Multiplying<Name> = Named<Name>;
    type Dividing<Name> = Named<Name>;
    type Inverse = Self;
    type IsWhole<Above: Natural, Below: Natural> =
        <<Below::IsZero as Flag>::Not as Flag>::And<Above::Equals<Below::Times<Below::Dividing<Above>>>>;
    type IsOne<Above: Natural, Below: Natural> = Above::Equals<Below>;
}

impl<Own> Base for Named<Own> {
    type Times<Other: Base> = Other::Multiplying<Own>;
    type Over<Other: Base> = Other::Dividing<Own>;
    type Multiplying<Name> = Named<Product<Name, Own>>;
    type Dividing<Name> = Named<Quotient<Name, Own>>;
    type Inverse = Named<Quotient<Unit, Own>>;
    type IsWhole<Above: Natural, Below: Natural> = <Below::IsZero as Flag>::Not;
    type IsOne<Above: Natural, Below: Natural> = B1;
}

/// A length, or the product of a list of them, as `Base * Above / Below`.
pub trait Measure {
    type Base: Base;
    type Above: Natural;
    type Below: Natural;
}

macro_rules! measures {
    ($([$($generics:tt)*] $length:ty $(where [$($bounds:tt)*])? => $base:ty, $above:ty, $below:ty;)*) => {$(
        impl<$($generics)*> Measure for $length $(where $($bounds)*)? {
            type Base = $base;
            type Above = $above;
            type Below = $below;
        }
    )*};
}

type BaseOf<M> = <M as Measure>::Base;
type Above<M> = <M as Measure>::Above;
type Below<M> = <M as Measure>::Below;
type Mul<A, B> = <A as Natural>::Times<B>;
type IsWhole<M> = <BaseOf<M> as Base>::IsWhole<Above<M>, Below<M>>;
pub type IsOne<M> = <BaseOf<M> as Base>::IsOne<Above<M>, Below<M>>;

measures! {
    [] () => Nameless, U1, U1;
    [] Unit => Nameless, U1, U1;
    [const N: usize] Fixed<N> where [Self: Tabled<Num: Natural>] => Nameless, <Self as Tabled>::Num, U1;
    [Name] Dyn<Name> where [NameOf<Name>: Measure] => BaseOf<NameOf<Name>>, Above<NameOf<Name>>, Below<NameOf<Name>>;
    [Name: Unpin] NameOf<Name> => Named<Name>, U1, U1;
    [Name, const K: usize] NameOf<Times<Name, K>> where [NameOf<Name>: Measure, Fixed<K>: Measure]
        => BaseOf<NameOf<Name>>, Mul<Above<NameOf<Name>>, Above<Fixed<K>>>, Below<NameOf<Name>>;
    [Name, const K: usize] NameOf<Per<Name, K>> where [NameOf<Name>: Measure, Fixed<K>: Measure]
        => BaseOf<NameOf<Name>>, Above<NameOf<Name>>, Mul<Below<NameOf<Name>>, Above<Fixed<K>>>;
    [X: Measure, Rest: Measure] (X, Rest)
        => <X::Base as Base>::Times<Rest::Base>, Mul<Rest::Above, X::Above>, Mul<Rest::Below, X::Below>;
    [X: Measure, By: Measure] Ratio<X, By>
        => <X::Base as Base>::Over<By::Base>, Mul<By::Below, X::Above>, Mul<X::Below, By::Above>;
}

/// A base, as the dimension that is `Above / Below` times as long. `Whole` says whether there may be one.
pub trait Scale<Whole, Above, Below> {
    type Dim;
}

/// The dimension of a [`Measure`].
type Scaled<Whole, M> = <BaseOf<M> as Scale<Whole, Above<M>, Below<M>>>::Dim;

impl<Any, Above, Below> Scale<B0, Above, Below> for Any {
    type Dim = Unit;
}

impl<Above: Natural, Below: Natural> Scale<B1, Above, Below> for Nameless
where
    Length<Raw<Below::Dividing<Above>>>: Claim,
{
    type Dim = <Length<Raw<Below::Dividing<Above>>> as Claim>::Out;
}

impl<Name, Above: Factor> Scale<B1, Above, U1> for Named<Name> {
    type Dim = Dyn<Above::Times<Name>>;
}

impl<Name, Above, High, A, B, Common, Up: Factor, Down: Factor> Scale<B1, Above, UInt<UInt<High, A>, B>> for Named<Name>
where
    Above: Natural + Gcd<UInt<UInt<High, A>, B>, Output = Common>,
    UInt<UInt<High, A>, B>: Natural,
    Common: Natural<Dividing<Above> = Up, Dividing<UInt<UInt<High, A>, B>> = Down>,
{
    type Dim = Dyn<Down::Per<Up::Times<Name>>>;
}

/// A number, as what it makes of a name. A 1 leaves the name as it is.
pub trait Factor {
    type Times<Name>;
    type Per<Name>;
}

impl<const K: usize> Factor for Fixed<K> {
    type Times<Name> = Times<Name, K>;
    type Per<Name> = Per<Name, K>;
}

impl Factor for U0 {
    type Times<Name> = Times<Name, 0>;
    type Per<Name> = Per<Name, 0>;
}

impl Factor for U1 {
    type Times<Name> = Name;
    type Per<Name> = Name;
}

impl<High, A, B, K: Factor> Factor for UInt<UInt<High, A>, B>
where
    Length<Raw<Self>>: Claim<Out = K>,
{
    type Times<Name> = K::Times<Name>;
    type Per<Name> = K::Per<Name>;
}

/// A list of dimensions that can be multiplied. The product of one is itself, with no arithmetic.
pub trait Factors {
    type Product;
}

impl Factors for () {
    type Product = Unit;
}

impl<X> Factors for (X, ()) {
    type Product = X;
}

impl<X, Y, Rest> Factors for (X, (Y, Rest))
where
    Self: Measure,
    BaseOf<Self>: Scale<B1, Above<Self>, Below<Self>>,
{
    type Product = Scaled<B1, Self>;
}

/// A length that can be divided by the product of a list.
pub trait Dividend<By> {
    type IsWhole: Flag;
    type Left;
}

impl<X, By> Dividend<By> for X
where
    Ratio<X, By>: Measure,
    BaseOf<Ratio<X, By>>: Scale<IsWhole<Ratio<X, By>>, Above<Ratio<X, By>>, Below<Ratio<X, By>>>,
{
    type IsWhole = IsWhole<Ratio<X, By>>;
    type Left = Scaled<IsWhole<Ratio<X, By>>, Ratio<X, By>>;
}
