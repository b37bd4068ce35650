//! sin, cos and atan2.

use core::f64::consts::FRAC_2_PI;

use num_traits::{Float, One, Zero};

use super::format::{Format, Tables, flip_sign, mul_add, polynomial, unless};
use super::turns::quarter_turns;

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
    sine_in_quadrant::<T, FMA>(r, rounded.bits() << (T::WIDTH - 2))
}

/// The sine of `r` plus as many quarter turns as the top two bits of `quarters` say, for `|r| <= pi / 4`.
#[inline(always)]
fn sine_in_quadrant<T: Format, const FMA: bool>(r: T, quarters: T::Bits) -> T {
    let z = r * r;
    let sine = mul_add::<T, FMA>(r * z, polynomial::<T, FMA>(z, T::SIN), r);
    let cosine = mul_add::<T, FMA>(z, mul_add::<T, FMA>(z, polynomial::<T, FMA>(z, T::COS), T::of(-0.5)), T::of(1.0));
    let even = (quarters & T::Bits::one() << (T::WIDTH - 2)).is_zero();
    flip_sign(if even { sine } else { cosine }, quarters)
}

#[inline(always)]
pub(super) fn sin<T: Format, const FMA: bool>(x: T) -> T {
    flip_sign(turned_sine::<T, FMA>(x.abs(), 0.0), x.bits())
}

#[inline(always)]
pub(super) fn cos<T: Format, const FMA: bool>(x: T) -> T {
    turned_sine::<T, FMA>(x.abs(), 1.0)
}

/// sin and cos of any angle, in one pass that vectorises.
pub(super) trait AnyAngle {
    fn sin<const FMA: bool>(x: Self) -> Self;
    fn cos<const FMA: bool>(x: Self) -> Self;
}

/// `near`, or `far(x)` for an angle too large to reduce. That is cheaper than a reduction for every angle.
///
/// LLVM vectorises around std's `sin` and `cos`, which it knows to be pure, but for that reason calls them for every lane,
/// branch or not. It may not do so with an integer division, which can trap: that keeps a test for each lane, and what
/// only it uses moves behind the test too. So the far result passes through a remainder that changes nothing.
#[inline(always)]
fn or_far(near: f32, x: f32, far: impl Fn(f32) -> f32) -> f32 {
    if x.abs() > f32::REDUCIBLE {
        // The exponent's top bit is set here, which makes this one of the three largest integers.
        let above_any_result = ((x.to_bits() << 1).cast_signed() >> 29).cast_unsigned() | 1;
        f32::from_bits(far(x).to_bits() % above_any_result)
    } else {
        near
    }
}

impl AnyAngle for f32 {
    #[inline(always)]
    fn sin<const FMA: bool>(x: f32) -> f32 {
        or_far(sin::<f32, FMA>(x), x, Float::sin)
    }

    #[inline(always)]
    fn cos<const FMA: bool>(x: f32) -> f32 {
        or_far(cos::<f32, FMA>(x), x, Float::cos)
    }
}

/// Here std is no help: next to some large multiples of pi / 2, glibc's results are 10^5 ULP off.
impl AnyAngle for f64 {
    #[inline(always)]
    fn sin<const FMA: bool>(x: f64) -> f64 {
        let (r, quarters) = quarter_turns(x.abs());
        flip_sign(sine_in_quadrant::<f64, FMA>(r, quarters), x.to_bits())
    }

    #[inline(always)]
    fn cos<const FMA: bool>(x: f64) -> f64 {
        let (r, quarters) = quarter_turns(x.abs());
        sine_in_quadrant::<f64, FMA>(r, quarters.wrapping_add(1 << 62))
    }
}

#[inline(always)]
pub(super) fn atan2<T: Format, const FMA: bool>(y: T, x: T) -> T {
    let one = T::of(1.0);
    let steep = y.abs() > x.abs();
    let (short, long) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };

    // In the first octant the angle is `eighths pi / 4 + atan(t)`. Above a slope of 1/2 it is measured from the
    // diagonal, where the difference is exact, and halving keeps a huge sum finite.
    let shallow = short <= long - short;
    let scale = if long > T::of(1e30) { T::of(0.5) } else { one };
    let (rise, run) = ((short - unless(shallow, long)) * scale, long * scale + unless(shallow, short * scale));
    // Two zeros and two infinities have no quotient.
    let t = unless(short == long, rise / run);
    let eighths = unless(shallow, one);

    // Reflect in the diagonal, and then in the y axis.
    let (eighths, t) = if steep { (T::of(2.0) - eighths, -t) } else { (eighths, t) };
    let eighths = flip_sign(eighths - T::of(2.0), x.bits()) + T::of(2.0);
    let t = flip_sign(t, x.bits());

    let z = t * t;
    let small = mul_add::<T, FMA>(t * z, polynomial::<T, FMA>(z, T::ATAN), eighths * T::QUARTER_PI[1]);
    flip_sign(mul_add::<T, FMA>(eighths, T::QUARTER_PI[0], t + small), y.bits())
}
