//! How a rule gives one error with the right cause.
//!
//! A rule such as `Cat` is a list of requirements. A requirement is a trait with its own message, whose parameters
//! are the whole shapes, for the message to print. It is asked of a [`Claim`], a type that spells what the compiler
//! must prove. Each waits for the one before it through [`After`], so only the first that fails is reported.

use core::marker::PhantomData;

use super::dim::Dim;
use super::tuple::Shape;

/// A statement about dimensions or shapes. It is implemented where the statement is true and the compiler can tell.
pub trait Claim {
    /// What the claim computes along the way, or `Done`.
    type Out;
}

/// `T`, once the compiler has worked out `Earlier`. If `Earlier` is the output of a requirement that failed, it never
/// does, and stays silent about whatever is asked of this type.
pub type After<Earlier, T> = <Earlier as Gate<T>>::Then;

pub trait Gate<T> {
    type Then;
}

impl<Earlier, T> Gate<T> for Earlier {
    type Then = T;
}

/// The output of a claim that computes nothing.
pub struct Done;

/// A claim that never holds.
pub struct Never<C>(PhantomData<C>);

/// Declares requirement traits, each implemented for every [`Claim`] that holds.
///
/// The second impl never applies. With a lone impl the compiler would commit to it unseen, and report some step of
/// the proof; with two, it first tries the claim as a whole.
macro_rules! requirements {
    ($($(#[$attr:meta])* $name:ident<$($ty:ident),* $(; $(const $value:ident: $kind:ty),*)?>;)*) => {$(
        $(#[$attr])*
        pub trait $name<$($ty,)* $($(const $value: $kind,)*)?> {
            type Out;
        }

        #[diagnostic::do_not_recommend]
        impl<C, Proved, $($ty,)* $($(const $value: $kind,)*)?> $name<$($ty,)* $($($value,)*)?> for C
        where
            C: $crate::shape::require::Claim<Out = Proved>,
        {
            type Out = Proved;
        }

        #[diagnostic::do_not_recommend]
        impl<C, $($ty,)* $($(const $value: $kind,)*)?> $name<$($ty,)* $($($value,)*)?> for C
        where
            $crate::shape::require::Never<C>: $crate::shape::require::Claim,
        {
            type Out = C;
        }
    )*};
}
pub(super) use requirements;

/// Declares the types that spell claims and sums. They are never made.
macro_rules! terms {
    ($($(#[$attr:meta])* $name:ident<$($ty:ident),* $(; const $value:ident: $kind:ty)?>;)*) => {$(
        $(#[$attr])*
        pub struct $name<$($ty,)* $(const $value: $kind)?>(core::marker::PhantomData<($($ty,)*)>);
    )*};
}
pub(super) use terms;

/// A verdict, as the claim that it is yes.
pub struct Yes;
pub struct No;

impl Claim for Yes {
    type Out = Done;
}

impl<A: Claim, B: Claim> Claim for (A, B) {
    type Out = After<A::Out, After<B::Out, (A::Out, B::Out)>>;
}

pub trait Same<Rhs> {
    type Out;
}

impl<T> Same<T> for T {
    type Out = Done;
}

// Never used. It keeps the compiler from guessing an `Rhs` that it has yet to infer.
impl<T> Same<Never<T>> for T {
    type Out = Done;
}

terms! {
    /// Two dimensions are one, where `Unit` equals `Fixed<1>`.
    SameDim<X, Y>;
    /// Two shapes are one, where `Unit` equals `Fixed<1>`.
    SameDims<L, R>;
}

impl<X: Dim<Plain: Same<Y::Plain, Out = Proved>>, Y: Dim, Proved> Claim for SameDim<X, Y> {
    type Out = Proved;
}

impl<L: Shape<Plain: Same<R::Plain, Out = Proved>>, R: Shape, Proved> Claim for SameDims<L, R> {
    type Out = Proved;
}
