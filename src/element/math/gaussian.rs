//! erf and gelu, from the tail of the normal distribution.

use core::f64::consts::SQRT_2;

use super::exponential::exp_in_range;
use super::format::{Format, at_least, at_most, flip_sign, mul_add, polynomial};

/// `P(X > a) e^(a^2 / 2)` for a standard normal `X`. All coefficients are positive, so nothing cancels.
#[inline(always)]
fn scaled_tail<T: Format, const FMA: bool>(a: T) -> T {
    polynomial::<T, FMA>(a, T::TAIL_ABOVE) / polynomial::<T, FMA>(a, T::TAIL_BELOW)
}

#[inline(always)]
pub(super) fn erf<T: Format, const FMA: bool>(x: T) -> T {
    // From 6 up the result rounds to 1.
    let a = at_most(x.abs(), T::of(6.0));
    let square = a * a;
    let near = mul_add::<T, FMA>(a, polynomial::<T, FMA>(square, T::ERF), a);
    let tail = scaled_tail::<T, FMA>(a * T::of(SQRT_2));
    let far = mul_add::<T, FMA>(tail * T::of(-2.0), exp_in_range::<T, FMA>(-square), T::of(1.0));
    flip_sign(if a < T::of(0.875) { near } else { far }, x.bits())
}

/// `max(x, 0) - |x| P(X > |x|)`. Unlike `x (1 + erf(x / sqrt(2))) / 2`, this does not cancel for negative `x`.
#[inline(always)]
pub(super) fn gelu<T: Format, const FMA: bool>(x: T) -> T {
    let a = at_most(x.abs(), T::TAIL_END);
    let shortfall = exp_in_range::<T, FMA>(a * T::of(-0.5) * a) * -a;
    mul_add::<T, FMA>(shortfall, scaled_tail::<T, FMA>(a), at_least(x, T::of(-0.0)))
}

/// `P(X < x)` plus `x` times the density there. One exponential serves both.
#[cfg(feature = "autodiff")]
#[inline(always)]
pub(super) fn gelu_slope<T: Format, const FMA: bool>(x: T) -> T {
    let (a, peak) = (at_most(x.abs(), T::TAIL_END), core::f64::consts::FRAC_2_SQRT_PI / (2.0 * SQRT_2));
    let below =
        exp_in_range::<T, FMA>(a * T::of(-0.5) * a) * mul_add::<T, FMA>(a, T::of(-peak), scaled_tail::<T, FMA>(a));
    if x < T::of(0.0) { below } else { T::of(1.0) - below }
}
