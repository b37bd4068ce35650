//! Scalar rules. None of them panics, and none takes `self`, so that they never hide a user's methods.

use super::{Float, Number, math::Math};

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
    fn over(a: Self, b: Self) -> Self;
    fn negated(a: Self) -> Self;
}

pub trait RealRules: Sized {
    fn remainder(a: Self, b: Self) -> Self;
    fn magnitude(a: Self) -> Self;
    fn power(base: Self, exponent: Self) -> Self;
}

/// An order in which NaN wins both ways.
pub trait Order: Copy + PartialOrd {
    #[inline(always)]
    fn unordered(a: Self) -> bool {
        a.partial_cmp(&a).is_none()
    }

    #[inline(always)]
    fn larger(a: Self, b: Self) -> Self {
        Self::nan_or(b, if b > a { b } else { a })
    }

    #[inline(always)]
    fn smaller(a: Self, b: Self) -> Self {
        Self::nan_or(b, if b < a { b } else { a })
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
            fn over(a: Self, b: Self) -> Self {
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
            #[inline]
            fn power(base: Self, exponent: Self) -> Self {
                // A reciprocal truncates to zero, except that of 1 or -1, which is itself.
                if exponent < 0 && Self::magnitude(base) != 1 {
                    return 0;
                }
                let (mut result, mut square, mut bits): (Self, _, _) = (1, base, exponent as u64);
                while bits != 0 {
                    if bits & 1 == 1 {
                        result = result.wrapping_mul(square);
                    }
                    square = square.wrapping_mul(square);
                    bits >>= 1;
                }
                result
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
    ($type:ty, $acc:ty, $running:ty, $divide:expr) => {
        impl Arithmetic for $type {
            type Acc = $acc;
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
            fn over(a: Self, b: Self) -> Self {
                $divide(a, b)
            }
            #[inline(always)]
            fn negated(a: Self) -> Self {
                -a
            }
        }
    };
}

macro_rules! floats {
    ($($type:ty: $work:ty, $bits:ty;)+) => {$(
        inexact!($type, $work, f64, core::ops::Div::div);

        impl Floating for $type {
            type Work = $work;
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
            #[inline(always)]
            fn power(base: Self, exponent: Self) -> Self {
                num_traits::Float::powf(base, exponent)
            }
        }
    )+};
}
floats! {
    f32: f32, u32;
    f64: f64, u64;
}
#[cfg(feature = "half")]
floats! {
    half::f16: f32, u16;
    half::bf16: f32, u16;
}

#[cfg(feature = "complex")]
mod complex {
    use super::{Arithmetic, Float};
    use num_complex::Complex;

    inexact!(Complex<f32>, Self, Complex<f64>, divide);
    inexact!(Complex<f64>, Self, Self, divide);

    /// Smith's method, as in NumPy: squaring the divisor, as `num-complex` does, overflows early.
    #[inline(always)]
    fn divide<F: Float>(a: Complex<F>, b: Complex<F>) -> Complex<F> {
        if b.re == F::zero() && b.im == F::zero() {
            Complex::new(a.re / F::zero(), a.im / F::zero())
        } else if b.re.abs() >= b.im.abs() {
            let ratio = b.im / b.re;
            Complex::new(a.re + a.im * ratio, a.im - a.re * ratio).unscale(b.re + b.im * ratio)
        } else {
            let ratio = b.re / b.im;
            Complex::new(a.re * ratio + a.im, a.im * ratio - a.re).unscale(b.im + b.re * ratio)
        }
    }
}
