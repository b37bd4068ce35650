//! Scalar rules. None of them panics, and none takes `self`, so that they never hide a user's methods.

use super::math::Math;
use super::{Convert, Float, Number, Value};

pub trait Arithmetic: Sized {
    /// What sums and products accumulate in.
    type Acc: Number;
    /// What a running total accumulates in, where pairwise summation cannot help.
    type Running: Number;
    const IS_INTEGER: bool = false;

    fn plus(a: Self, b: Self) -> Self;
    fn minus(a: Self, b: Self) -> Self;
    fn times(a: Self, b: Self) -> Self;
    /// An integer divided by zero gives zero: callers refuse such a divisor first.
    fn quotient(a: Self, b: Self) -> Self;
    fn negated(a: Self) -> Self;

    /// Whether a float, or a part of a complex number, is infinite or NaN.
    #[inline(always)]
    fn left_the_range(_: Self) -> bool {
        false
    }

    /// Multiplies a float, or each part of a complex number alone.
    #[inline(always)]
    fn times_real(a: Self, factor: f64) -> Self
    where
        Self: Convert,
    {
        Self::from_value(match Self::to_value(a) {
            Value::Single(x) => Value::Single(x * factor as f32),
            Value::Double(x) => Value::Double(x * factor),
            Value::Complex(re, im) => Value::Complex(re * factor, im * factor),
            integer => integer,
        })
    }
}

/// A number that is not a user's.
pub trait BuiltIn {}

pub trait RealRules: Sized {
    fn remainder(a: Self, b: Self) -> Self;
    fn magnitude(a: Self) -> Self;
}

/// An order in which NaN wins both ways.
pub trait Order: Copy + PartialOrd {
    #[inline(always)]
    fn unordered(a: Self) -> bool {
        a.partial_cmp(&a).is_none()
    }

    /// `a < b`, with no branch.
    #[inline(always)]
    fn precedes(a: Self, b: Self) -> bool {
        a < b
    }

    /// `a <= b`, with no branch.
    #[inline(always)]
    fn precedes_or_ties(a: Self, b: Self) -> bool {
        a <= b
    }

    #[inline(always)]
    fn larger(a: Self, b: Self) -> Self {
        Self::nan_or(b, if Self::precedes(a, b) { b } else { a })
    }

    #[inline(always)]
    fn smaller(a: Self, b: Self) -> Self {
        Self::nan_or(b, if Self::precedes(b, a) { b } else { a })
    }

    /// A NaN if `probe` is one, and else `value`.
    #[inline(always)]
    fn nan_or(probe: Self, value: Self) -> Self {
        if Self::unordered(probe) { probe } else { value }
    }
}

pub trait Shift: Sized {
    fn shifted_left(a: Self, count: Self) -> Self;
    fn shifted_right(a: Self, count: Self) -> Self;
}

pub trait Floating {
    /// What maths functions compute in.
    type Work: Float + Math;
}

impl Order for bool {}

macro_rules! integers {
    ($($type:ty),+) => {$(
        impl Order for $type {}

        impl Arithmetic for $type {
            type Acc = Self;
            type Running = Self;
            const IS_INTEGER: bool = true;

            #[inline(always)]
            fn plus(a: Self, b: Self) -> Self {
                a.wrapping_add(b)
            }
            #[inline(always)]
            fn minus(a: Self, b: Self) -> Self {
                a.wrapping_sub(b)
            }
            #[inline(always)]
            fn times(a: Self, b: Self) -> Self {
                a.wrapping_mul(b)
            }
            #[inline(always)]
            fn quotient(a: Self, b: Self) -> Self {
                if b == 0 { 0 } else { a.wrapping_div(b) }
            }
            #[inline(always)]
            fn negated(a: Self) -> Self {
                a.wrapping_neg()
            }
        }

        #[allow(unused_comparisons)]
        impl RealRules for $type {
            #[inline(always)]
            fn remainder(a: Self, b: Self) -> Self {
                if b == 0 { 0 } else { a.wrapping_rem(b) }
            }
            #[inline(always)]
            fn magnitude(a: Self) -> Self {
                if a < 0 { a.wrapping_neg() } else { a }
            }
        }

        // A negative count becomes a huge one, so one comparison covers both.
        impl Shift for $type {
            #[inline(always)]
            fn shifted_left(a: Self, count: Self) -> Self {
                if (count as u64) < u64::from(Self::BITS) { a << count } else { 0 }
            }
            #[inline(always)]
            fn shifted_right(a: Self, count: Self) -> Self {
                if (count as u64) < u64::from(Self::BITS) { a >> count } else { (a >> (Self::BITS - 1)) >> 1 }
            }
        }
    )+};
}
integers!(i8, i16, i32, i64, u8, u16, u32, u64, usize);

macro_rules! inexact {
    ($(<$part:ident>)? for $type:ty, $running:ty, $divide:expr, $is_finite:expr) => {
        impl$(<$part: Component>)? Arithmetic for $type {
            type Acc = Self;
            type Running = $running;

            #[inline(always)]
            fn plus(a: Self, b: Self) -> Self {
                a + b
            }
            #[inline(always)]
            fn minus(a: Self, b: Self) -> Self {
                a - b
            }
            #[inline(always)]
            fn times(a: Self, b: Self) -> Self {
                a * b
            }
            #[inline(always)]
            fn quotient(a: Self, b: Self) -> Self {
                $divide(a, b)
            }
            #[inline(always)]
            fn negated(a: Self) -> Self {
                -a
            }
            #[inline(always)]
            fn left_the_range(a: Self) -> bool {
                !$is_finite(a)
            }
        }
    };
}

macro_rules! floats {
    ($($type:ty: $bits:ty;)+) => {$(
        inexact!(for $type, f64, core::ops::Div::div, <$type>::is_finite);

        impl Floating for $type {
            type Work = Self;
        }

        impl Order for $type {
            #[inline(always)]
            fn unordered(a: Self) -> bool {
                a.is_nan()
            }

            /// All ones is a NaN, so a vector comparison's mask does in one `or` what a blend would.
            #[inline(always)]
            fn nan_or(probe: Self, value: Self) -> Self {
                Self::from_bits(value.to_bits() | <$bits>::from(probe.is_nan()).wrapping_neg())
            }
        }

        impl RealRules for $type {
            #[inline(always)]
            fn remainder(a: Self, b: Self) -> Self {
                a % b
            }
            #[inline(always)]
            fn magnitude(a: Self) -> Self {
                num_traits::Float::abs(a)
            }
        }
    )+};
}
floats! {
    f32: u32;
    f64: u64;
}

#[cfg(feature = "complex")]
mod complex {
    use crate::element::{Arithmetic, Component, Float, cast};
    use num_complex::Complex;

    inexact!(<F> for Complex<F>, Complex<f64>, divide, is_finite);

    #[inline(always)]
    fn is_finite<F: Float>(a: Complex<F>) -> bool {
        a.re.is_finite() && a.im.is_finite()
    }

    /// Smith's method, as in NumPy: squaring the divisor, as `num-complex` does, overflows early.
    #[inline(always)]
    fn divide<F: Float>(a: Complex<F>, b: Complex<F>) -> Complex<F> {
        // The method multiplies and divides up to three parts.
        let most = F::lit(if size_of::<F>() == 4 { 1e12 } else { 1e100 });
        let is_middling = |x: F| (x.abs() < most) & ((x.abs() > most.recip()) | (x == F::zero()));
        if b.re == F::zero() && b.im == F::zero() {
            Complex::new(a.re / F::zero(), a.im / F::zero())
        } else if !(is_middling(a.re) & is_middling(a.im) & is_middling(b.re) & is_middling(b.im))
            && [a.re, a.im, b.re, b.im].iter().all(|part| part.is_finite())
        {
            divide_extremes(a, b)
        } else if b.re.abs() >= b.im.abs() {
            let ratio = b.im / b.re;
            Complex::new(a.re + a.im * ratio, a.im - a.re * ratio).unscale(b.re + b.im * ratio)
        } else {
            let ratio = b.re / b.im;
            Complex::new(a.re * ratio + a.im, a.im * ratio - a.re).unscale(b.im + b.re * ratio)
        }
    }

    /// The textbook formula, with each number's exponent kept apart so that nothing leaves the range.
    #[cold]
    fn divide_extremes<F: Float>(a: Complex<F>, b: Complex<F>) -> Complex<F> {
        type Split = (f64, i32);
        fn product(x: f64, y: f64) -> Split {
            let (x, y) = (libm::frexp(x), libm::frexp(y));
            (x.0 * y.0, if x.0 * y.0 == 0.0 { i32::MIN / 2 } else { x.1 + y.1 })
        }
        fn sum(x: Split, y: Split) -> Split {
            let exponent = x.1.max(y.1);
            (libm::scalbn(x.0, x.1 - exponent) + libm::scalbn(y.0, y.1 - exponent), exponent)
        }
        let [a, b, c, d] = [a.re, a.im, b.re, b.im].map(cast::<F, f64>);
        let square = sum(product(c, c), product(d, d));
        let part = |top: Split| cast(libm::scalbn(top.0 / square.0, top.1 - square.1));
        Complex::new(part(sum(product(a, c), product(b, d))), part(sum(product(b, c), product(-a, d))))
    }
}
