//! sin, cos and atan2.

use core::f64::consts::FRAC_2_PI;

use num_traits::{One, PrimInt, Zero};

use super::format::{Format, flip_sign, mul_add, polynomial};

/// The sine of `a` plus `extra` quarter turns, for `0 <= a <= REDUCIBLE`.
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

/// `near`, or `far(x)` for an angle too large to reduce, in a form that leaves the caller's loop free to vectorise.
///
/// A reduction for every angle would cost each element several times the rest of the work. LLVM vectorises around
/// std's `sin` and `cos`, which it knows to be pure, but for that reason calls them for every lane, branch or not. It
/// may not do so with an integer division, which can trap: that keeps a test for each lane, and what only it uses moves
/// behind the test too. So the far result passes through a remainder that changes nothing.
#[inline(always)]
pub(super) fn or_far<T: Format>(near: T, x: T, far: impl Fn(T) -> T) -> T {
    if x.abs() > T::REDUCIBLE {
        // The exponent's top bit is set here, which makes this one of the three largest integers.
        let above_any_result = (x.bits() << 1).signed_shr(T::WIDTH as u32 - 3) | T::Bits::one();
        T::with_bits(far(x).bits() % above_any_result)
    } else {
        near
    }
}

#[inline(always)]
pub(super) fn atan2<T: Format, const FMA: bool>(y: T, x: T) -> T {
    let (zero, one) = (T::of(0.0), T::of(1.0));
    let steep = y.abs() > x.abs();
    let (short, long) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };

    // In the first octant the angle is `eighths pi / 4 + atan(t)`. Above a slope of 1/2 it is measured from the
    // diagonal, where the difference is exact, and halving keeps the sum finite.
    let shallow = short <= long - short;
    let scale = if long > one { T::of(0.5) } else { one };
    let (rise, run) = if shallow { (short, long) } else { ((short - long) * scale, short * scale + long * scale) };
    // Two zeros and two infinities have no quotient.
    let t = if short == long { zero } else { rise / run };
    let eighths = if shallow { zero } else { one };

    // Reflect in the diagonal, and then in the y axis.
    let (eighths, t) = if steep { (T::of(2.0) - eighths, -t) } else { (eighths, t) };
    let eighths = flip_sign(eighths - T::of(2.0), x.bits()) + T::of(2.0);
    let t = flip_sign(t, x.bits());

    let z = t * t;
    let small = mul_add::<T, FMA>(t * z, polynomial::<T, FMA>(z, T::ATAN), eighths * T::QUARTER_PI[1]);
    flip_sign(mul_add::<T, FMA>(eighths, T::QUARTER_PI[0], t + small), y.bits())
}
