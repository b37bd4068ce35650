//! exp, and the functions that are a quotient of exponentials.

use core::f64::consts::{FRAC_2_SQRT_PI, LN_2, LOG2_E, SQRT_2};

use num_traits::{WrappingAdd, WrappingSub};

use super::format::{Format, at_least, at_most, flip_sign, mul_add, polynomial};

/// Writes `x` as `n ln 2 + r` with `|r| <= ln(2) / 2`. Gives `r`, and bits whose low end holds `n + offset`.
#[inline(always)]
pub(super) fn reduce<T: Format, const FMA: bool>(x: T, offset: f64) -> (T, T::Bits) {
    let rounder = T::of(T::ROUNDER + offset);
    let rounded = mul_add::<T, FMA>(x, T::of(LOG2_E), rounder);
    let n = rounded - rounder;
    (mul_add::<T, FMA>(n, -T::LN_2[1], mul_add::<T, FMA>(n, -T::LN_2[0], x)), rounded.bits())
}

/// `1 + r + r^2 P(r)`.
#[inline(always)]
pub(super) fn exp_reduced<T: Format, const FMA: bool>(r: T, coefficients: &[T]) -> T {
    let one = T::of(1.0);
    mul_add::<T, FMA>(mul_add::<T, FMA>(polynomial::<T, FMA>(r, coefficients), r, one), r, one)
}

/// Limits the argument of an exponential to what [`scaled`] takes. At the lower limit both of its factors are zero, so
/// that a hugely negative argument gives zero with no slow underflow.
#[inline(always)]
pub(super) fn scalable<T: Format>(x: T) -> T {
    at_most(at_least(x, T::of(-2.0 * T::BIAS * LN_2)), T::of((T::BIAS + 2.0) * LN_2))
}

/// `x 2^n`, from bits whose low end holds `n + 2 BIAS`. Two factors reach the subnormal numbers and the last binade.
#[inline(always)]
pub(super) fn scaled<T: Format>(x: T, exponents: T::Bits) -> T {
    let first = (exponents >> 1) << T::FRACTION;
    let second = (exponents << T::FRACTION).wrapping_sub(&first);
    x * T::with_bits(first) * T::with_bits(second)
}

#[inline(always)]
pub(super) fn exp<T: Format, const FMA: bool>(x: T) -> T {
    let (r, exponents) = reduce::<T, FMA>(scalable(x), 2.0 * T::BIAS);
    scaled(exp_reduced::<T, FMA>(r, T::EXP), exponents)
}

/// Whether `e^x` is well inside the normal numbers.
#[inline(always)]
pub(super) fn exp_is_usual<T: Format>(x: T) -> bool {
    x.abs() < T::of((T::BIAS - 2.0) * LN_2)
}

/// With nothing to clamp, `n` is simply added to the exponent.
#[inline(always)]
pub(super) fn exp_usual<T: Format, const FMA: bool>(x: T) -> T {
    let (r, exponent) = reduce::<T, FMA>(x, 0.0);
    T::with_bits(exp_reduced::<T, FMA>(r, T::EXP).bits().wrapping_add(&(exponent << T::FRACTION)))
}

/// exp with 2^n as one factor: zero where `n` is `-BIAS`, and infinite where it is `BIAS + 1`, which must be its limits.
#[inline(always)]
pub(super) fn exp_in_range<T: Format, const FMA: bool>(x: T) -> T {
    let (r, exponent) = reduce::<T, FMA>(x, T::BIAS);
    exp_reduced::<T, FMA>(r, T::EXP_QUICK) * T::with_bits(exponent << T::FRACTION)
}

#[inline(always)]
pub(super) fn exp_nonpositive<T: Format, const FMA: bool>(x: T) -> T {
    exp_in_range::<T, FMA>(at_least(x, T::of(-T::BIAS * LN_2)))
}

/// `1 + e^x`.
#[inline(always)]
fn one_plus_exp<T: Format, const FMA: bool>(x: T) -> T {
    // Below the lower clamp the sum is 1 anyway.
    let x = at_most(at_least(x, T::of(-64.0)), T::of((T::BIAS + 1.0) * LN_2));
    let (r, exponent) = reduce::<T, FMA>(x, T::BIAS);
    mul_add::<T, FMA>(exp_reduced::<T, FMA>(r, T::EXP_QUICK), T::with_bits(exponent << T::FRACTION), T::of(1.0))
}

#[inline(always)]
pub(super) fn sigmoid<T: Format, const FMA: bool>(x: T) -> T {
    T::of(1.0) / one_plus_exp::<T, FMA>(-x)
}

#[inline(always)]
pub(super) fn silu<T: Format, const FMA: bool>(x: T) -> T {
    x / one_plus_exp::<T, FMA>(-x)
}

/// `x (1 + tanh(u)) / 2` as `x / (1 + e^(-2u))`, which does not cancel for negative `x`.
#[inline(always)]
pub(super) fn gelu_tanh<T: Format, const FMA: bool>(x: T) -> T {
    const LINEAR: f64 = -SQRT_2 * FRAC_2_SQRT_PI;
    x / one_plus_exp::<T, FMA>(x * mul_add::<T, FMA>(x * x, T::of(0.044715 * LINEAR), T::of(LINEAR)))
}

/// `m / (m + 2)` with `m = e^(2|x|) - 1`, which is computed without forming the exponential.
#[inline(always)]
pub(super) fn tanh<T: Format, const FMA: bool>(x: T) -> T {
    let a = at_most(x.abs(), T::of(20.0));
    let (r, exponent) = reduce::<T, FMA>(a + a, T::BIAS);
    let scale = T::with_bits(exponent << T::FRACTION);
    let reduced = mul_add::<T, FMA>(polynomial::<T, FMA>(r, T::EXP) * r, r, r);
    let m = mul_add::<T, FMA>(reduced, scale, scale - T::of(1.0));
    flip_sign(m / (m + T::of(2.0)), x.bits())
}

/// `e^x - 1`. It is computed halved, so that the power of two is finite in the last binade.
#[inline(always)]
pub(super) fn exp_m1<T: Format, const FMA: bool>(x: T) -> T {
    let clamped = at_most(at_least(x, T::of(-64.0)), T::of((T::BIAS + 1.25) * LN_2));
    let (r, exponent) = reduce::<T, FMA>(clamped, T::BIAS - 1.0);
    let scale = T::with_bits(exponent << T::FRACTION);
    let reduced = mul_add::<T, FMA>(polynomial::<T, FMA>(r, T::EXP), r * r, r);
    let half = mul_add::<T, FMA>(reduced, scale, scale - T::of(0.5));
    // Halving would cost a subnormal number its last bit.
    if x.abs() < T::epsilon() * T::of(0.25) { x } else { half + half }
}
