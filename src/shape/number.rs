//! Arithmetic on lengths, through the number table.
//!
//! Stable Rust cannot compute with const generics, so a table takes `Fixed<N>` to a typenum number and back. Rules
//! spell a sum as a term, such as `Plus<Fixed<3>, Fixed<4>>`, and typenum appears only inside the claims here, where
//! no message can print it.

use core::ops::{Add, Div, Mul, Rem, Sub};

use typenum::{B0, B1, IsEqual, IsLessOrEqual, U1, UInt, UTerm};

use super::dim::{Dim, Dyn, Fixed, Unit};
use super::require::{Claim, No, Yes, terms};

/// The table, from a length to its number.
pub trait Tabled {
    type Num;
}

/// The table, from a number's low bits (`Self`) and high bits to its length.
pub trait Entry<High> {
    type Dim;
}

/// Five low bits, lowest first, as the type that has their entries.
pub trait Bucketed {
    type Bucket;
}

mod table {
    use super::{B0, B1, Bucketed, Entry, Fixed, Tabled, UInt, UTerm};

    include!(concat!(env!("OUT_DIR"), "/number_table.rs"));
}

pub trait Halve {
    type Half: Halve;
    type Bit;
}

impl Halve for UTerm {
    type Half = UTerm;
    type Bit = B0;
}

impl<Half: Halve, Bit> Halve for UInt<Half, Bit> {
    type Half = Half;
    type Bit = Bit;
}

type Half<N> = <N as Halve>::Half;
type Quarter<N> = Half<Half<N>>;
type Bit<N> = <N as Halve>::Bit;
type LowBits<N> = (Bit<N>, Bit<Half<N>>, Bit<Quarter<N>>, Bit<Half<Quarter<N>>>, Bit<Quarter<Quarter<N>>>);
type HighBits<N> = Half<Quarter<Quarter<N>>>;

/// A term whose value the compiler can work out.
pub trait Number {
    type Num;
}

impl<const N: usize> Number for Fixed<N>
where
    Self: Tabled,
{
    type Num = <Self as Tabled>::Num;
}

impl Number for Unit {
    type Num = U1;
}

macro_rules! operators {
    ($($term:ident $op:ident,)*) => {$(
        terms!($term<A, B>;);

        impl<A: Number<Num: $op<B::Num>>, B: Number> Number for $term<A, B> {
            type Num = <A::Num as $op<B::Num>>::Output;
        }
    )*};
}

operators! {
    Plus Add,
    Minus Sub,
    Times Mul,
    Over Div,
    Modulo Rem,
}

terms! {
    /// The sum of a shape's lengths.
    Total<S>;
    /// The product of a shape's lengths.
    Count<S>;
    /// The claim that a term's value is in the table. It gives that `Fixed`.
    Length<Term>;
    /// `Length<Term>` where `X` is fixed. A `Dyn` stays itself: its new length is computed at run time.
    Resized<X, Term>;
    /// `X` times `By`. Times 1, it is `X` whatever that is.
    Scaled<X, By>;
    /// The claim that the compiler can compare two terms. It gives `Yes` or `No`.
    Equal<A, B>;
    /// As `Equal`, for `A <= B`.
    AtMost<A, B>;
    /// As `Equal`, for whether `X` is a multiple of `By`, which is not 0. Everything is a multiple of 1.
    Multiple<X, By>;
}

macro_rules! folds {
    ($last:ident) => {
        impl<$last: Number> Number for Total<($last,)> {
            type Num = $last::Num;
        }
        impl<$last: Number> Number for Count<($last,)> {
            type Num = $last::Num;
        }
    };
    ($first:ident $($rest:ident)+) => {
        impl<$first, $($rest),+> Number for Total<($first, $($rest),+)>
        where
            Plus<$first, Total<($($rest,)+)>>: Number,
        {
            type Num = <Plus<$first, Total<($($rest,)+)>> as Number>::Num;
        }
        impl<$first, $($rest),+> Number for Count<($first, $($rest),+)>
        where
            Times<$first, Count<($($rest,)+)>>: Number,
        {
            type Num = <Times<$first, Count<($($rest,)+)>> as Number>::Num;
        }
        folds!($($rest)+);
    };
}
folds!(A B C D E F G H);

impl Number for Total<()> {
    type Num = UTerm;
}

impl Number for Count<()> {
    type Num = U1;
}

impl<Term: Number<Num = N>, N: Halve, Bucket: Entry<HighBits<N>>> Claim for Length<Term>
where
    LowBits<N>: Bucketed<Bucket = Bucket>,
{
    type Out = Bucket::Dim;
}

impl<Name, Term> Claim for Resized<Dyn<Name>, Term> {
    type Out = Dyn<Name>;
}

impl<const N: usize, Term> Claim for Resized<Fixed<N>, Term>
where
    Length<Term>: Claim,
{
    type Out = <Length<Term> as Claim>::Out;
}

impl<Term> Claim for Resized<Unit, Term>
where
    Length<Term>: Claim,
{
    type Out = <Length<Term> as Claim>::Out;
}

/// Branches on a typenum bit.
pub trait Choose {
    type Either<IfSet, IfClear>;
}

impl Choose for B1 {
    type Either<IfSet, IfClear> = IfSet;
}

impl Choose for B0 {
    type Either<IfSet, IfClear> = IfClear;
}

impl<A: Number<Num: IsEqual<B::Num, Output = Bit>>, B: Number, Bit: Choose> Claim for Equal<A, B> {
    type Out = Bit::Either<Yes, No>;
}

impl<A: Number<Num: IsLessOrEqual<B::Num, Output = Bit>>, B: Number, Bit: Choose> Claim for AtMost<A, B> {
    type Out = Bit::Either<Yes, No>;
}

terms! {
    /// The claim that always holds, and gives `T`.
    Just<T>;
}

impl<T> Claim for Just<T> {
    type Out = T;
}

impl<X: Dim, By: Number<Num: IsEqual<U1, Output = One>>, One: Choose, Out> Claim for Scaled<X, By>
where
    One::Either<Just<X>, Resized<X, Times<X, By>>>: Claim<Out = Out>,
{
    type Out = Out;
}

impl<X, By: Number<Num: IsEqual<U1, Output = One>>, One: Choose, Out> Claim for Multiple<X, By>
where
    One::Either<Just<Yes>, Equal<Modulo<X, By>, Fixed<0>>>: Claim<Out = Out>,
{
    type Out = Out;
}

/// The typenum numbers other than 1.
pub trait NotU1 {}
impl NotU1 for UTerm {}
impl<High, A, B> NotU1 for UInt<UInt<High, A>, B> {}
