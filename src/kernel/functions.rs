//! The element-wise functions, as types.

use core::marker::PhantomData;

use num_traits::Float as _;

use super::elementwise::{Binary, BinaryRow, Unary, UnaryRow};
use super::halves;
use crate::element::math::{BASELINE_FMA, Math};
use crate::element::{Arithmetic, Bits, Element, Float, Integer, Number, Ordered, Real, cast};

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
    Pow<T: Real> -> T, |a, b| T::power(a, b), const COST: usize = 32;;
    Atan2<T: Float> -> T, |y, x| cast(T::Work::atan2_of::<BASELINE_FMA>(cast(y), cast(x))), const COST: usize = 8;;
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
unary! {
    Neg<T: Number> -> T, |x| T::negated(x);
    Not<T: Bits> -> T, |x| !x;
    Abs<T: Real> -> T, |x| T::magnitude(x);
    Relu<T: Real> -> T, |x| if T::precedes(x, T::zero()) { T::zero() } else { x };
    Square<T: Number> -> T, |x| T::times(x, x);
    Recip<T: Number> -> T, |x| T::quotient(T::one(), x);
    Sqrt<T: Float> -> T, |x| cast(T::Work::sqrt_of::<false>(cast(x)));
    IsNan<T: Float> -> bool, |x| x.is_nan();
    IsFinite<T: Float> -> bool, |x| x.is_finite();
    IsNonNegative<T: Real> -> bool, |x| T::precedes_or_ties(T::zero(), x);
    Cube<T: Real> -> T, |x| cast(T::Acc::times(T::Acc::times(cast(x), cast(x)), cast(x)));
    HalfPower<T: Real> -> T, |x| cast(half_power::<T::Acc>(cast(x)));
    MinusHalfPower<T: Real> -> T, |x| cast(T::Acc::quotient(cast(1u8), half_power(cast(x))));
}

/// A float's square root, except that -0 gives 0 and -∞ gives ∞, as in C's `pow`.
#[inline(always)]
fn half_power<T: Number>(x: T) -> T {
    #[inline(always)]
    fn of<F: Float + Math>(x: F) -> F {
        F::sqrt_of::<false>(if x == F::neg_infinity() { F::infinity() } else { x + F::zero() })
    }
    if const { size_of::<T>() == 4 } { cast(of::<f32>(cast(x))) } else { cast(of::<f64>(cast(x))) }
}

macro_rules! maths {
    ($($name:ident $cost:literal $near:ident $($far:ident)? $(, or $usual:ident if $is_usual:ident)?;)+) => {$(
        #[derive(Clone, Copy, Default)]
        pub(crate) struct $name;

        impl<T: Float> Unary<T> for $name {
            type Out = T;
            const ROW: Option<UnaryRow<T, T>> = halves::unary_row::<T, Self>();
            const COST: usize = $cost;

            #[inline(always)]
            fn apply<const FMA: bool>(self, x: T) -> T {
                cast(T::Work::$near::<FMA>(cast(x)))
            }

            $(
                const HAS_SHORTCUT: bool = true;

                #[inline(always)]
                fn apply_usual<const FMA: bool>(self, x: T) -> T {
                    cast(T::Work::$usual::<FMA>(cast(x)))
                }

                #[inline(always)]
                fn is_usual(x: T) -> bool {
                    T::Work::$is_usual(cast(x))
                }
            )?

            $(
                #[inline(always)]
                fn is_special(x: T) -> bool {
                    cast::<T, T::Work>(x).abs() > T::Work::TRIG_LIMIT
                }

                fn apply_slowly(self, x: T) -> T {
                    cast(T::Work::$far(cast(x)))
                }
            )?
        }
    )+};
}
maths! {
    Floor 1 floor_of;
    Ceil 1 ceil_of;
    Round 1 round_of;
    Exp 3 exp_of, or exp_usual_of if exp_is_usual;
    Ln 4 ln_of, or ln_usual_of if ln_is_usual;
    Sin 4 sin_of sin_far_of;
    Cos 4 cos_of cos_far_of;
    Tanh 5 tanh_of;
    Erf 6 erf_of;
    Sigmoid 4 sigmoid_of;
    Silu 4 silu_of;
    Gelu 7 gelu_of;
    GeluTanh 5 gelu_tanh_of;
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
