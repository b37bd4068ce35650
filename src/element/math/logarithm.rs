//! The logarithms.

use core::f64::consts::{FRAC_1_SQRT_2, LOG2_E, LOG10_E};

use num_traits::{WrappingAdd, WrappingSub};

use super::exponential::exp;
use super::format::{Format, at_least, mul_add, polynomial, unless};

/// Writes `x / 2^shift` as `2^n (1 + f)`, with `1 + f` between sqrt(1/2) and sqrt(2), for a positive normal `x`.
#[inline(always)]
pub(super) fn exponent_and_fraction<T: Format>(x: T, shift: T) -> (T, T) {
    let (one, lowest) = (T::of(1.0), T::of(FRAC_1_SQRT_2).bits());
    let moved = x.bits().wrapping_add(&(one.bits() - lowest));
    let n = T::with_bits((moved >> T::FRACTION) | T::of(T::WHOLE).bits()) - (T::of(T::WHOLE + T::BIAS) + shift);
    (n, T::with_bits((moved & !T::neg_infinity().bits()) + lowest) - one)
}

/// Writes a positive `x` as `normal / 2^shift`.
#[inline(always)]
pub(super) fn normal_and_shift<T: Format>(x: T) -> (T, T) {
    if x < T::min_positive_value() { (x * T::of(T::WHOLE), T::of(T::FRACTION as f64)) } else { (x, T::of(0.0)) }
}

/// Two factors of `ln(1 + f) - f`. `ln(1 + f) = 2 atanh(s) = f - s (f - s^2 P(s^2))`, in which the exact `f` carries
/// most of the value.
#[inline(always)]
fn beyond_linear<T: Format, const FMA: bool>(f: T) -> (T, T) {
    let s = f / (f + T::of(2.0));
    let z = s * s;
    (s, mul_add::<T, FMA>(z, polynomial::<T, FMA>(z, T::LN), -f))
}

/// The logarithm of `2^n (1 + f)`, to the base 2 or 10, or to e for any other `BASE`.
#[inline(always)]
fn of_parts<T: Format, const FMA: bool, const BASE: u8>((n, f): (T, T)) -> T {
    let (mul_add, (s, rest)) = (mul_add::<T, FMA>, beyond_linear::<T, FMA>(f));
    // The nearest power of two in each factor multiplies `f` exactly, so that only a small product is rounded.
    match BASE {
        2 => f + mul_add(f, T::of(LOG2_E - 1.0), s * T::of(LOG2_E) * rest) + n,
        10 => {
            let small = mul_add(s * T::of(LOG10_E), rest, n * T::LOG10_2[1]);
            mul_add(n, T::LOG10_2[0], mul_add(f, T::of(0.5), mul_add(f, T::of(LOG10_E - 0.5), small)))
        }
        _ => mul_add(n, T::LN_2[0], f + mul_add(s, rest, n * T::LN_2[1])),
    }
}

/// The `BASE` of natural logarithms.
pub(super) const NATURAL: u8 = 0;

/// Whether `x` is positive and normal.
#[inline(always)]
pub(super) fn ln_is_usual<T: Format>(x: T) -> bool {
    let least = T::min_positive_value().bits();
    x.bits().wrapping_sub(&least) < T::infinity().bits() - least
}

#[inline(always)]
pub(super) fn log_usual<T: Format, const FMA: bool, const BASE: u8>(x: T) -> T {
    of_parts::<T, FMA, BASE>(exponent_and_fraction(x, T::of(0.0)))
}

/// `finite`, if `x` is positive and finite, and else what any logarithm of `x` is.
#[inline(always)]
fn or_special<T: Format>(finite: T, x: T) -> T {
    let not_positive = if x == T::of(0.0) { T::neg_infinity() } else { T::nan() };
    let positive = if x < T::infinity() { finite } else { x };
    if x <= T::of(0.0) { not_positive } else { positive }
}

#[inline(always)]
pub(super) fn log<T: Format, const FMA: bool, const BASE: u8>(x: T) -> T {
    let (normal, shift) = normal_and_shift(x);
    or_special(of_parts::<T, FMA, BASE>(exponent_and_fraction(normal, shift)), x)
}

/// `ln(2^doublings (1 + x))`, for a finite `x > -1`.
#[inline(always)]
pub(super) fn ln_1p_doubled<T: Format, const FMA: bool>(x: T, doublings: T) -> T {
    // The sum only chooses `n`. The fraction is `2^-n x + (2^-n - 1)`, quadrupled so that the power is always normal.
    let (sum, one) = (x + T::of(1.0), T::of(1.0).bits());
    let binade = sum.bits().wrapping_add(&(one - T::of(FRAC_1_SQRT_2).bits())) & T::neg_infinity().bits();
    let scale = T::with_bits((T::of(4.0).bits() + one).wrapping_sub(&binade));
    let f = mul_add::<T, FMA>(x, scale, scale - T::of(4.0)) * T::of(0.25);
    of_parts::<T, FMA, NATURAL>((exponent_and_fraction(sum, -doublings).0, f))
}

#[inline(always)]
pub(super) fn ln_1p<T: Format, const FMA: bool>(x: T) -> T {
    let finite = ln_1p_doubled::<T, FMA>(x, T::of(0.0));
    or_special(if x == T::of(0.0) { x } else { finite }, x + T::of(1.0))
}

/// `ln(e^a + e^b)`.
#[inline(always)]
pub(super) fn logaddexp<T: Format, const FMA: bool>(a: T, b: T) -> T {
    // Equal infinities have no difference.
    let ratio = exp::<T, FMA>(unless(a == b, -(a - b).abs()));
    at_least(a, b) + ln_1p_doubled::<T, FMA>(ratio, T::of(0.0))
}
