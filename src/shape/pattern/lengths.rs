//! Multiplying and dividing dimensions, `Dyn` ones among them.
//!
//! A length is held as a name, or none, times a fraction. The fraction is reduced before it goes back into a `Dyn`'s
//! name, so that a split undoes a merge. Names hold empty arrays, so as to inherit the mark of `Sliced`.

use core::ops::{Div, Mul, Rem};

use typenum::{Gcd, IsEqual, Prod, Quot, U0, U1, UInt};

use crate::shape::number::{Choose, Length, Number};
use crate::shape::require::{Claim, Never, No, Yes, terms};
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
    /// The claim that a [`Measure`] can be spelt as a dimension. It gives that.
    Spelt<M>;
    /// The claim that a list of dimensions can be multiplied. It gives the product, which for one is itself.
    Merged<List>;
    /// The claim that the compiler can judge a [`Ratio`]. It gives two verdicts: whether that may be whole, and 1.
    Judged<R>;
}

impl<N> Number for Raw<N> {
    type Num = N;
}

/// A length, as `Base * Above / Below`.
pub trait Measure {
    type Base;
    type Above;
    type Below;
}

/// The bases of a product and of a ratio.
pub trait Combine<Other> {
    type Times;
    type Over;
}

impl<Base> Combine<Nameless> for Base {
    type Times = Base;
    type Over = Base;
}

impl<B> Combine<Named<B>> for Nameless {
    type Times = Named<B>;
    type Over = Named<Quotient<Unit, B>>;
}

impl<A, B> Combine<Named<B>> for Named<A> {
    type Times = Named<Product<A, B>>;
    type Over = Named<Quotient<A, B>>;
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

type Base<M> = <M as Measure>::Base;
type Above<M> = <M as Measure>::Above;
type Below<M> = <M as Measure>::Below;

measures! {
    [] () => Nameless, U1, U1;
    [] Unit => Nameless, U1, U1;
    [const N: usize] Fixed<N> where [Self: Number] => Nameless, <Self as Number>::Num, U1;
    [Name] Dyn<Name> where [NameOf<Name>: Measure] => Base<NameOf<Name>>, Above<NameOf<Name>>, Below<NameOf<Name>>;
    [Name: Unpin] NameOf<Name> => Named<Name>, U1, U1;
    [Name, const K: usize] NameOf<Times<Name, K>> where [(NameOf<Name>, Fixed<K>): Measure]
        => Base<(NameOf<Name>, Fixed<K>)>, Above<(NameOf<Name>, Fixed<K>)>, Below<(NameOf<Name>, Fixed<K>)>;
    [Name, const K: usize] NameOf<Per<Name, K>> where [Ratio<NameOf<Name>, Fixed<K>>: Measure]
        => Base<Ratio<NameOf<Name>, Fixed<K>>>, Above<Ratio<NameOf<Name>, Fixed<K>>>, Below<Ratio<NameOf<Name>, Fixed<K>>>;
    [X: Measure<Base: Combine<Y::Base>, Above: Mul<Y::Above>, Below: Mul<Y::Below>>, Y: Measure] (X, Y)
        => <X::Base as Combine<Y::Base>>::Times, Prod<X::Above, Y::Above>, Prod<X::Below, Y::Below>;
    [X: Measure<Base: Combine<Y::Base>, Above: Mul<Y::Below>, Below: Mul<Y::Above>>, Y: Measure] Ratio<X, Y>
        => <X::Base as Combine<Y::Base>>::Over, Prod<X::Above, Y::Below>, Prod<X::Below, Y::Above>;
}

/// A base, as the dimension that is `Above / Below` times as long.
pub trait Scale<Above, Below> {
    type Dim;
}

impl<Above: Div<Below>, Below, Out> Scale<Above, Below> for Nameless
where
    Length<Raw<Quot<Above, Below>>>: Claim<Out = Out>,
{
    type Dim = Out;
}

impl<Name, Above, Below, Common, Up: Factor, Down: Factor> Scale<Above, Below> for Named<Name>
where
    Above: Gcd<Below, Output = Common> + Div<Common, Output = Up>,
    Below: Div<Common, Output = Down>,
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

impl<M: Measure<Base: Scale<M::Above, M::Below, Dim = Out>>, Out> Claim for Spelt<M> {
    type Out = Out;
}

impl Claim for Merged<()> {
    type Out = Unit;
}

impl<X> Claim for Merged<(X, ())> {
    type Out = X;
}

impl<X, Y, Rest, Out> Claim for Merged<(X, (Y, Rest))>
where
    Spelt<(X, (Y, Rest))>: Claim<Out = Out>,
{
    type Out = Out;
}

/// Whether `Above / Below` times a base may be whole, and may be 1. With a name, only run time can tell.
pub trait Judge<Above, Below> {
    type Verdicts;
}

impl<Name, Above, High, Low> Judge<Above, UInt<High, Low>> for Named<Name> {
    type Verdicts = (Yes, Yes);
}

impl<Above, High, Low, Whole: Choose, One: Choose> Judge<Above, UInt<High, Low>> for Nameless
where
    Above: Rem<UInt<High, Low>, Output: IsEqual<U0, Output = Whole>> + IsEqual<UInt<High, Low>, Output = One>,
{
    type Verdicts = (Whole::Either<Yes, No>, One::Either<Yes, No>);
}

impl<Base, Above: IsEqual<U0, Output: Choose>> Judge<Above, U0> for Base {
    type Verdicts = (No, <Above::Output as Choose>::Either<Yes, No>);
}

impl<R: Measure<Base: Judge<R::Above, R::Below, Verdicts = Out>>, Out> Claim for Judged<R> {
    type Out = Out;
}
