//! What the maths functions need to know about `f32` and `f64`, so that each function is written once.

use core::hint::select_unpredictable;

use num_traits::{Float, PrimInt, WrappingAdd, WrappingSub};

/// Fitted constants. Polynomials are listed from the constant term up.
pub trait Tables: Sized + 'static {
    /// ln 2 in two parts. The first is short enough that its product with any exponent is exact.
    const LN_2: &[Self];
    /// The decimal logarithm of 2, likewise.
    const LOG10_2: &[Self];
    /// `(e^r - 1 - r) / r^2`, for `|r| <= ln(2) / 2`.
    const EXP: &[Self];
    /// The same, with the fewest terms that stay within 2 ULP.
    const EXP_QUICK: &[Self];
    /// `(2 atanh(s) / s - 2) / s^2` in `s^2`, for `|s| <= 3 - sqrt(8)`.
    const LN: &[Self];
    /// `erf(x) / x - 1` in `x^2`, for `|x| <= 7/8`.
    const ERF: &[Self];
    /// The numerator of `P(X > a) e^(a^2 / 2)` for a standard normal `X`, for `0 <= a <= TAIL_END`.
    const TAIL_ABOVE: &[Self];
    /// Its denominator.
    const TAIL_BELOW: &[Self];
    /// Where `e^(-a^2 / 2)` is `2^-BIAS`, which `exp_in_range` gives as zero.
    const TAIL_END: Self;
    /// The largest angle that the parts of pi / 2 reduce accurately.
    const REDUCIBLE: Self;
    /// pi / 2 in parts of full width, for fused multiplication.
    const HALF_PI_FUSED: &[Self];
    /// pi / 2 in parts whose products with a count of quarter turns are exact, but for the last.
    const HALF_PI_SHORT: &[Self];
    /// `(sin(r) / r - 1) / r^2` in `r^2`, for `|r| <= pi / 4`.
    const SIN: &[Self];
    /// `(cos(r) - 1 + r^2 / 2) / r^4` in `r^2`, for `|r| <= pi / 4`.
    const COS: &[Self];
    /// pi / 4 in two parts. The first is short enough that its product with 3 is exact.
    const QUARTER_PI: &[Self];
    /// `(atan(t) / t - 1) / t^2` in `t^2`, for `|t| <= 1/2`.
    const ATAN: &[Self];
    /// `(asin(s) / s - 1) / s^2` in `s^2`, for `|s| <= 1/2`.
    const ASIN: &[Self];
}

/// A binary floating-point format.
pub trait Format: Float + Tables + Into<f64> {
    type Bits: PrimInt + WrappingAdd + WrappingSub;
    const WIDTH: usize = 8 * size_of::<Self>();
    /// The number of stored fraction bits.
    const FRACTION: usize;
    /// What is added to an exponent to store it.
    const BIAS: f64;
    /// 2^FRACTION: from here up every float is whole, and up to its double the fraction bits count units.
    const WHOLE: f64 = (1u64 << Self::FRACTION) as f64;
    /// Adding this rounds a small number of either sign to a whole one, which is left in the low bits.
    const ROUNDER: f64 = 1.5 * Self::WHOLE;

    fn of(value: f64) -> Self;
    fn bits(self) -> Self::Bits;
    fn with_bits(bits: Self::Bits) -> Self;
}

macro_rules! formats {
    ($($float:ident: $bits:ty),+) => {$(
        impl Format for $float {
            type Bits = $bits;
            const FRACTION: usize = $float::MANTISSA_DIGITS as usize - 1;
            const BIAS: f64 = ($float::MAX_EXP - 1) as f64;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $float
            }
            #[inline(always)]
            fn bits(self) -> $bits {
                self.to_bits()
            }
            #[inline(always)]
            fn with_bits(bits: $bits) -> Self {
                Self::from_bits(bits)
            }
        }
    )+};
}
formats!(f32: u32, f64: u64);

/// Whether [`mul_add`] rounds only once. Without std, that is a library call even where the instruction exists.
pub(super) const fn is_fused(fma: bool) -> bool {
    fma && cfg!(feature = "std")
}

#[inline(always)]
pub(super) fn mul_add<T: Format, const FMA: bool>(a: T, b: T, c: T) -> T {
    if const { is_fused(FMA) } { a.mul_add(b, c) } else { a * b + c }
}

/// Horner's rule. The loops unroll, since the coefficients are constants.
#[inline(always)]
pub(super) fn polynomial<T: Format, const FMA: bool>(x: T, coefficients: &[T]) -> T {
    let mut left = coefficients.len() - 1;
    let mut sum = coefficients[left];
    // A long chain of dependent steps leaves the processor waiting, so it is halved by taking terms in pairs.
    let in_pairs = if left > 7 { left & !1 } else { 0 };
    while left > in_pairs {
        left -= 1;
        sum = mul_add::<T, FMA>(sum, x, coefficients[left]);
    }
    while left > 0 {
        left -= 2;
        sum = mul_add::<T, FMA>(sum, x * x, mul_add::<T, FMA>(coefficients[left + 1], x, coefficients[left]));
    }
    sum
}

/// Unlike `max`, keeps NaN, and is one instruction.
#[inline(always)]
pub(super) fn at_least<T: Format>(x: T, low: T) -> T {
    if x < low { low } else { x }
}

/// Unlike `min`, keeps NaN, and is one instruction.
#[inline(always)]
pub(super) fn at_most<T: Format>(x: T, high: T) -> T {
    if x > high { high } else { x }
}

/// Negates `x` if the top bit of `sign` is set.
#[inline(always)]
pub(super) fn flip_sign<T: Format>(x: T, sign: T::Bits) -> T {
    T::with_bits(x.bits() ^ (sign & T::of(-0.0).bits()))
}

/// Zero if `condition` holds, and else `x`: one instruction, where SSE2 takes three to choose between two values.
#[inline(always)]
pub(super) fn unless<T: Format>(condition: bool, x: T) -> T {
    select_unpredictable(condition, T::of(0.0), x)
}

/// The first `count` significant bits. Products of such numbers are exact while their counts add up to 53 at most.
#[inline(always)]
pub(super) fn leading(x: f64, count: u32) -> f64 {
    f64::from_bits(x.to_bits() & (u64::MAX << (f64::MANTISSA_DIGITS - count)))
}

/// `1 / power`, for a power of two whose reciprocal is normal too.
#[inline(always)]
pub(super) fn inverse_power<T: Format>(power: T) -> T {
    T::with_bits((T::of(1.0).bits() << 1).wrapping_sub(&power.bits()))
}
