//! sinh, cosh and the inverse hyperbolic functions.

use core::f64::consts::LN_2;

use super::exponential::reduce;
use super::format::{Format, at_most, flip_sign, inverse_power, mul_add, unless};
use super::logarithm::ln_1p_doubled;

/// The even or the odd terms of `EXP`, in `z = r^2`.
#[inline(always)]
fn every_other_term<T: Format, const FMA: bool>(z: T, first: usize) -> T {
    let mut at = T::EXP.len() - 1 - (T::EXP.len() - 1 - first) % 2;
    let mut sum = T::EXP[at];
    while at > first {
        at -= 2;
        sum = mul_add::<T, FMA>(sum, z, T::EXP[at]);
    }
    sum
}

/// Both functions, by the rules for the sum `n ln 2 + r`, which need no division. They are computed halved, so that the
/// powers of two are finite wherever the result is.
#[inline(always)]
pub(super) fn sinh_cosh<T: Format, const FMA: bool>(x: T) -> (T, T) {
    let mul_add = mul_add::<T, FMA>;
    let (r, exponent) = reduce::<T, FMA>(at_most(x.abs(), T::of((T::BIAS + 2.25) * LN_2)), T::BIAS - 2.0);
    let rising = T::with_bits(exponent << T::FRACTION);
    let falling = inverse_power(at_most(rising, T::of(T::WHOLE))) * T::of(0.0625);
    let (odd, even) = (rising - falling, rising + falling);

    let z = r * r;
    let (sinh_r, cosh_r_m1) =
        (mul_add(r * z, every_other_term::<T, FMA>(z, 1), r), z * every_other_term::<T, FMA>(z, 0));
    let sinh = mul_add(odd, cosh_r_m1, mul_add(even, sinh_r, odd));
    let cosh = rising + mul_add(odd, sinh_r, mul_add(even, cosh_r_m1, falling));
    // Halving would cost a subnormal number its last bit.
    (if x.abs() < T::epsilon() { x } else { flip_sign(sinh + sinh, x.bits()) }, cosh + cosh)
}

#[inline(always)]
pub(super) fn sinh<T: Format, const FMA: bool>(x: T) -> T {
    sinh_cosh::<T, FMA>(x).0
}

#[inline(always)]
pub(super) fn cosh<T: Format, const FMA: bool>(x: T) -> T {
    sinh_cosh::<T, FMA>(x).1
}

/// `ln(1 + near)`, or where `a` is so large that a square might overflow, `ln(2^doublings 2 a)`.
#[inline(always)]
fn area<T: Format, const FMA: bool>(a: T, near: T, doublings: T) -> T {
    let is_near = a < T::of(T::WHOLE);
    let finite = ln_1p_doubled::<T, FMA>(if is_near { near } else { a }, unless(is_near, doublings + T::of(1.0)));
    if a < T::infinity() { finite } else { a }
}

/// `asinh(2^doublings a)`, for `a >= 0`. Only a huge `a` may be doubled.
#[inline(always)]
pub(super) fn asinh_doubled<T: Format, const FMA: bool>(a: T, doublings: T) -> T {
    let one = T::of(1.0);
    area::<T, FMA>(a, mul_add::<T, FMA>(a, a / (one + mul_add::<T, FMA>(a, a, one).sqrt()), a), doublings)
}

#[inline(always)]
pub(super) fn asinh<T: Format, const FMA: bool>(x: T) -> T {
    flip_sign(asinh_doubled::<T, FMA>(x.abs(), T::of(0.0)), x.bits())
}

#[inline(always)]
pub(super) fn acosh<T: Format, const FMA: bool>(x: T) -> T {
    let t = x - T::of(1.0);
    let defined = area::<T, FMA>(x, t + mul_add::<T, FMA>(t, t, t + t).sqrt(), T::of(0.0));
    if x < T::of(1.0) { T::nan() } else { defined }
}

#[inline(always)]
pub(super) fn atanh<T: Format, const FMA: bool>(x: T) -> T {
    let (a, one) = (x.abs(), T::of(1.0));
    let inside = ln_1p_doubled::<T, FMA>((a + a) / (one - a), T::of(0.0)) * T::of(0.5);
    let outside = if a == one { T::infinity() } else { T::nan() };
    flip_sign(if a < one { inside } else { outside }, x.bits())
}
