//! sin and cos of angles up to `Tables::REDUCIBLE`.

use core::f64::consts::FRAC_2_PI;

use num_traits::{One, Zero};

use super::format::{Format, flip_sign, mul_add, polynomial};

/// The sine of `a` plus `extra` quarter turns, for `a >= 0`.
#[inline(always)]
fn turned_sine<T: Format, const FMA: bool>(a: T, extra: f64) -> T {
    let rounder = T::of(T::ROUNDER + extra);
    let rounded = mul_add::<T, FMA>(a, T::of(FRAC_2_PI), rounder);
    let quarters = rounded - rounder;
    let mut r = a;
    for &part in if FMA && cfg!(feature = "std") { T::HALF_PI_FUSED } else { T::HALF_PI_SHORT } {
        r = mul_add::<T, FMA>(quarters, -part, r);
    }

    let z = r * r;
    let sine = mul_add::<T, FMA>(r * z, polynomial::<T, FMA>(z, T::SIN), r);
    let cosine = mul_add::<T, FMA>(z, mul_add::<T, FMA>(z, polynomial::<T, FMA>(z, T::COS), T::of(-0.5)), T::of(1.0));
    let even = (rounded.bits() & T::Bits::one()).is_zero();
    flip_sign(if even { sine } else { cosine }, rounded.bits() << (T::WIDTH - 2))
}

#[inline(always)]
pub(super) fn sin<T: Format, const FMA: bool>(x: T) -> T {
    flip_sign(turned_sine::<T, FMA>(x.abs(), 0.0), x.bits())
}

#[inline(always)]
pub(super) fn cos<T: Format, const FMA: bool>(x: T) -> T {
    turned_sine::<T, FMA>(x.abs(), 1.0)
}
