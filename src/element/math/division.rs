//! Python's `//` and `%` of floats: a quotient that is rounded down, and the remainder that goes with it.

use super::Math;
use super::format::{Format, flip_sign, is_fused, leading, mul_add, unless};

/// Whether [`floored`] is right: both are finite, and the quotient is short enough for exact products.
#[inline(always)]
pub(super) fn is_short<T: Format>(a: T, b: T) -> bool {
    let limit = T::of(f64::from(1 << if T::WIDTH == 32 { 21 } else { 26 }));
    (a.abs() < b.abs() * limit) & (b.abs() < T::max_value() / (limit + limit))
}

/// `a - n b`, exactly, for a whole `n` within 1 of `a / b`.
#[inline(always)]
fn left_over<T: Format, const FMA: bool>(a: T, b: T, n: T) -> T {
    if const { is_fused(FMA) } {
        return mul_add::<T, FMA>(-n, b, a);
    }
    let (a, b, n): (f64, f64, f64) = (a.into(), b.into(), n.into());
    T::of(if T::WIDTH == 32 { a - n * b } else { a - n * leading(b, 26) - n * (b - leading(b, 26)) })
}

/// The quotient and the remainder, where [`is_short`].
#[inline(always)]
pub(super) fn floored<T: Format + Math, const FMA: bool>(a: T, b: T) -> (T, T) {
    let (zero, one, divisor, signs) = (T::of(0.0), T::of(1.0), b.abs(), a.bits() ^ b.bits());
    let n = T::floor_of::<FMA>(a.abs() / divisor);
    let rest = left_over::<T, FMA>(a.abs(), divisor, n);
    // The quotient may have been rounded up to a whole number.
    let (n, rest) = (n - unless(rest >= zero, one), rest + unless(rest >= zero, divisor));
    // Between opposite signs, down is away from zero.
    let is_beyond = flip_sign(rest, signs) < zero;
    (flip_sign(n + unless(!is_beyond, one), signs), if is_beyond { divisor - rest } else { rest }.copysign(b))
}

/// The same for any two floats, by a library call. A long quotient has the roundings that NumPy's has.
#[inline]
pub(super) fn floored_slowly<T: Format>(a: T, b: T) -> (T, T) {
    let (zero, one, rest) = (T::of(0.0), T::of(1.0), a % b);
    if b == zero {
        return (a / b, rest);
    }
    let near = (a - rest) / b;
    let (near, rest) = if rest != zero && (rest < zero) != (b < zero) { (near - one, rest + b) } else { (near, rest) };
    let whole = near.floor() + unless(near - near.floor() <= T::of(0.5) || near.is_infinite(), one);
    (if near == zero { zero.copysign(a / b) } else { whole }, rest.copysign(b))
}
