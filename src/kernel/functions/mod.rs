//! The element-wise functions, as types.

use core::marker::PhantomData;

use num_traits::Float as _;

use super::elementwise::{Binary, BinaryRow, Unary, UnaryRow};
use super::halves;
use crate::element::math::{BASELINE_FMA, Math};
use crate::element::{
    Bits, Element, Float, Inexact, Integer, Number, Ordered, Real, RealOrComplex, Work, cast, is_complex, parts,
};

macro_rules! binary {
    ($($name:ident<T: $bound:ident> -> $out:ty, |$a:ident, $b:ident| $body:expr $(, $constant:item)*;)+) => {$(
        #[derive(Clone, Copy, Default)]
        pub(crate) struct $name;

        impl<T: $bound> Binary<T> for $name {
            type Out = $out;
            $($constant)*

            #[inline(always)]
            fn apply(self, $a: T, $b: T) -> $out {
                $body
            }
        }
    )+};
}
binary! {
    Add<T: Number> -> T, |a, b| T::plus(a, b), const ROW: Option<BinaryRow<T, T, T>> = halves::binary_row::<T, Self>();;
    Sub<T: Number> -> T, |a, b| T::minus(a, b), const ROW: Option<BinaryRow<T, T, T>> = halves::binary_row::<T, Self>();;
    Mul<T: Number> -> T, |a, b| T::times(a, b), const ROW: Option<BinaryRow<T, T, T>> = halves::binary_row::<T, Self>();;
    Div<T: Number> -> T, |a, b| T::quotient(a, b), const ROW: Option<BinaryRow<T, T, T>> = halves::binary_row::<T, Self>();,
        const COST: usize = if T::IS_INTEGER { 32 } else { 1 };, const DIVIDES_INTEGERS: bool = T::IS_INTEGER;;
    Rem<T: Real> -> T, |a, b| T::remainder(a, b), const COST: usize = 32;, const DIVIDES_INTEGERS: bool = T::IS_INTEGER;;
    Hypot<T: Float> -> T, |a, b| cast(T::Work::hypot_of(cast(a), cast(b))), const COST: usize = 3;;
    Copysign<T: Float> -> T, |a, b| if a.is_sign_negative() == b.is_sign_negative() { a } else { -a };
    NextAfter<T: Float> -> T, |a, b| next_after(a, b), const COST: usize = 2;;
    Right<T: Element> -> T, |_replaced, b| b;
    BitAnd<T: Bits> -> T, |a, b| a & b;
    BitOr<T: Bits> -> T, |a, b| a | b;
    BitXor<T: Bits> -> T, |a, b| a ^ b;
    Shl<T: Integer> -> T, |a, b| T::shifted_left(a, b);
    Shr<T: Integer> -> T, |a, b| T::shifted_right(a, b);
    Maximum<T: Ordered> -> T, |a, b| T::larger(a, b);
    Minimum<T: Ordered> -> T, |a, b| T::smaller(a, b);
    Equal<T: Element> -> bool, |a, b| a == b;
    NotEqual<T: Element> -> bool, |a, b| a != b;
    Less<T: Ordered> -> bool, |a, b| T::precedes(a, b);
    LessEqual<T: Ordered> -> bool, |a, b| T::precedes_or_ties(a, b);
    Greater<T: Ordered> -> bool, |a, b| T::precedes(b, a);
    GreaterEqual<T: Ordered> -> bool, |a, b| T::precedes_or_ties(b, a);
}

macro_rules! smooth_pairs {
    ($($name:ident $cost:literal $function:ident;)+) => {$(
        #[derive(Clone, Copy)]
        pub(crate) struct $name;

        impl<T: Float> Binary<T> for $name {
            type Out = T;
            const COST: usize = $cost;
            const SIMPLE: bool = false;

            #[inline(always)]
            fn apply(self, a: T, b: T) -> T {
                self.apply_quickly::<BASELINE_FMA>(a, b)
            }

            #[inline(always)]
            fn apply_quickly<const FMA: bool>(self, a: T, b: T) -> T {
                cast(T::Work::$function::<FMA>(cast(a), cast(b)))
            }
        }
    )+};
}
smooth_pairs! {
    Atan2 8 atan2_of;
    LogAddExp 9 logaddexp_of;
}

/// Swaps the operands, so that the right one can be updated in place.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy)]
pub(crate) struct Swapped<F>(pub(crate) F);

#[cfg(feature = "alloc")]
impl<T: Copy, F: Binary<T>> Binary<T> for Swapped<F> {
    type Out = F::Out;
    const COST: usize = F::COST;
    const ROW: Option<BinaryRow<T, T, F::Out>> =
        if F::ROW.is_some() { Some(|out, a, b| F::ROW.expect("a function of rows")(out, b, a)) } else { None };

    #[inline(always)]
    fn apply(self, a: T, b: T) -> F::Out {
        self.0.apply(b, a)
    }
}

/// Ignores the right operand, so that a function of one element can update in place.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy)]
pub(crate) struct OfLeft<F>(pub(crate) F);

#[cfg(feature = "alloc")]
impl<T: Copy, F: Unary<T>> Binary<T> for OfLeft<F> {
    type Out = F::Out;

    #[inline(always)]
    fn apply(self, a: T, _: T) -> F::Out {
        self.0.apply::<false>(a)
    }
}

macro_rules! unary {
    ($($name:ident<T: $bound:ident> -> $out:ty, |$x:ident| $body:expr;)+) => {$(
        #[derive(Clone, Copy)]
        pub(crate) struct $name;

        impl<T: $bound> Unary<T> for $name {
            type Out = $out;
            const SIMPLE: bool = true;

            #[inline(always)]
            fn apply<const FMA: bool>(self, $x: T) -> $out {
                $body
            }
        }
    )+};
}

// These come after the macro, which they use.
mod floored;
mod paired;
mod powers;
mod smooth;

pub(crate) use floored::{DivFloor, ModFloor};
pub(crate) use paired::Paired;
pub(crate) use powers::{Cube, HalfPower, MinusHalfPower, Pow, PowerOf};
pub(crate) use smooth::*;

unary! {
    Neg<T: Number> -> T, |x| T::negated(x);
    Not<T: Bits> -> T, |x| !x;
    Abs<T: Real> -> T, |x| T::magnitude(x);
    Relu<T: Real> -> T, |x| if T::precedes(x, T::zero()) { T::zero() } else { x };
    Square<T: Number> -> T, |x| T::times(x, x);
    Recip<T: Number> -> T, |x| T::quotient(T::one(), x);
    Sign<T: RealOrComplex> -> T, |x| sign(x);
    Length<T: Inexact> -> T::Part, |x| length(x);
    IsNan<T: Inexact> -> bool, |x| any_part(x, T::Part::is_nan);
    IsInfinite<T: Inexact> -> bool, |x| any_part(x, T::Part::is_infinite);
    IsFinite<T: Inexact> -> bool, |x| !T::left_the_range(x);
    IsSignNegative<T: Float> -> bool, |x| x.is_sign_negative();
    IsNonNegative<T: Real> -> bool, |x| T::precedes_or_ties(T::zero(), x);
}

/// -1, 0 or 1, NaN for NaN, and `z / |z|` of a complex number.
#[inline(always)]
fn sign<T: RealOrComplex>(x: T) -> T {
    #[cfg(feature = "complex")]
    if const { is_complex::<T>() } {
        return crate::element::from_parts(crate::element::math::complex::sign::<f64>(parts(x)));
    }
    #[inline(always)]
    fn of<R: Real>(x: R) -> R {
        let negative = if x < R::zero() { R::negated(R::one()) } else { R::zero() };
        R::nan_or(x, if x > R::zero() { R::one() } else { negative })
    }
    if const { T::IS_INTEGER } {
        // Only an unsigned integer is positive after a negation of 1.
        let is_unsigned = cast::<T, f64>(T::negated(T::one())) > 0.0;
        if is_unsigned { cast(!x.is_zero()) } else { cast(of::<i64>(cast(x))) }
    } else if const { size_of::<T>() <= 4 } {
        cast(of::<f32>(cast(x)))
    } else {
        cast(of::<f64>(cast(x)))
    }
}

/// The distance from zero.
#[inline(always)]
fn length<T: Inexact>(x: T) -> T::Part {
    let [re, im] = parts(x);
    cast(if const { is_complex::<T>() } { Work::<T>::hypot_of(re, im) } else { re.abs() })
}

/// Whether `test` holds of a float, or of either part of a complex number.
#[inline(always)]
fn any_part<T: Inexact>(x: T, test: impl Fn(T::Part) -> bool) -> bool {
    let [re, im] = parts(x);
    test(re) | (const { is_complex::<T>() } && test(im))
}

#[inline(always)]
fn next_after<T: Float>(x: T, toward: T) -> T {
    let rises = T::precedes(x, toward);
    let stepped = if const { size_of::<T>() == 2 } {
        // Five eighths of an epsilon are between a half and five quarters of the last place, and so round to one.
        let (x, epsilon) = (cast::<T, f32>(x), cast::<T, f32>(T::epsilon()));
        let step = (x.abs() * (0.625 * epsilon)).max(cast::<T, f32>(T::min_positive_value()) * epsilon);
        let moved = if rises { x + step } else { x - step };
        let bounded = if x.is_infinite() { cast(T::max_value()) } else { moved };
        cast(if x == 0.0 { moved } else { bounded.copysign(x) })
    } else {
        cast(T::Work::neighbour_of(cast(x), rises))
    };
    T::nan_or(x, T::nan_or(toward, if x == toward { toward } else { stepped }))
}

#[derive(Clone, Copy)]
pub(crate) struct Clamp<T> {
    pub(crate) min: T,
    pub(crate) max: T,
}

impl<T: Real> Unary<T> for Clamp<T> {
    type Out = T;
    const SIMPLE: bool = true;

    #[inline(always)]
    fn apply<const FMA: bool>(self, x: T) -> T {
        T::smaller(T::larger(x, self.min), self.max)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Cast<To>(pub(crate) PhantomData<To>);

impl<T: Element, To: Element> Unary<T> for Cast<To> {
    type Out = To;
    const ROW: Option<UnaryRow<T, To>> = halves::cast_row();
    const SIMPLE: bool = true;

    #[inline(always)]
    fn apply<const FMA: bool>(self, x: T) -> To {
        cast(x)
    }
}
