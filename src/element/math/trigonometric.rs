//! The trigonometric functions, their inverses, and hypot.

use core::f64::consts::FRAC_2_PI;

use num_traits::{Float, One, Zero};

use super::format::{
    Format, Tables, at_least, at_most, flip_sign, inverse_power, is_fused, mul_add, polynomial, unless,
};
use super::turns::quarter_turns;

/// As [`quarter_turns`], of `a` plus `extra` quarter turns, for `0 <= a <= REDUCIBLE`.
#[inline(always)]
fn reduce<T: Format, const FMA: bool>(a: T, extra: f64) -> (T, T::Bits) {
    let rounder = T::of(T::ROUNDER + extra);
    let rounded = mul_add::<T, FMA>(a, T::of(FRAC_2_PI), rounder);
    let quarters = rounded - rounder;
    let mut r = a;
    for &part in if const { is_fused(FMA) } { T::HALF_PI_FUSED } else { T::HALF_PI_SHORT } {
        r = mul_add::<T, FMA>(quarters, -part, r);
    }
    (r, rounded.bits() << (T::WIDTH - 2))
}

/// The sine and the cosine of `r`, for `|r| <= pi / 4`, and whether the count of quarter turns is even.
#[inline(always)]
fn near_zero<T: Format, const FMA: bool>((r, quarters): (T, T::Bits)) -> (T, T, bool) {
    let z = r * r;
    let sine = mul_add::<T, FMA>(r * z, polynomial::<T, FMA>(z, T::SIN), r);
    let cosine = mul_add::<T, FMA>(z, mul_add::<T, FMA>(z, polynomial::<T, FMA>(z, T::COS), T::of(-0.5)), T::of(1.0));
    (sine, cosine, (quarters & T::Bits::one() << (T::WIDTH - 2)).is_zero())
}

/// The sine of `r` plus as many quarter turns as the top two bits of `quarters` say, for `|r| <= pi / 4`.
#[inline(always)]
fn sine_in_quadrant<T: Format, const FMA: bool>((r, quarters): (T, T::Bits)) -> T {
    let (sine, cosine, even) = near_zero::<T, FMA>((r, quarters));
    flip_sign(if even { sine } else { cosine }, quarters)
}

#[inline(always)]
fn tangent_in_quadrant<T: Format, const FMA: bool>(reduced: (T, T::Bits)) -> T {
    let (sine, cosine, even) = near_zero::<T, FMA>(reduced);
    flip_sign(if even { sine } else { cosine } / if even { cosine } else { sine }, reduced.1 << 1)
}

#[inline(always)]
pub(super) fn sin<T: Format, const FMA: bool>(x: T) -> T {
    flip_sign(sine_in_quadrant::<T, FMA>(reduce::<T, FMA>(x.abs(), 0.0)), x.bits())
}

#[inline(always)]
pub(super) fn cos<T: Format, const FMA: bool>(x: T) -> T {
    sine_in_quadrant::<T, FMA>(reduce::<T, FMA>(x.abs(), 1.0))
}

#[inline(always)]
pub(super) fn tan<T: Format, const FMA: bool>(x: T) -> T {
    flip_sign(tangent_in_quadrant::<T, FMA>(reduce::<T, FMA>(x.abs(), 0.0)), x.bits())
}

/// Both from one reduction, for `|x| <= REDUCIBLE`, or if `FAR`, for any angle by a library call.
#[cfg(feature = "complex")]
#[inline(always)]
pub(super) fn sin_cos<T: Format, const FMA: bool, const FAR: bool>(x: T) -> (T, T) {
    if FAR {
        let (sine, cosine) = libm::sincos(x.into());
        return (T::of(sine), T::of(cosine));
    }
    let (r, quarters) = reduce::<T, FMA>(x.abs(), 0.0);
    let (sine, cosine, even) = near_zero::<T, FMA>((r, quarters));
    let (sine, cosine) = if even { (sine, cosine) } else { (cosine, -sine) };
    (flip_sign(sine, quarters ^ x.bits()), flip_sign(cosine, quarters))
}

/// sin, cos and tan of any angle, in one pass that vectorises.
pub(super) trait AnyAngle {
    fn sin<const FMA: bool>(x: Self) -> Self;
    fn cos<const FMA: bool>(x: Self) -> Self;
    fn tan<const FMA: bool>(x: Self) -> Self;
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

    /// LLVM does not know std's `tan` to be pure, so this divides.
    #[inline(always)]
    fn tan<const FMA: bool>(x: f32) -> f32 {
        or_far(tan::<f32, FMA>(x), x, |x| Float::sin(x) / Float::cos(x))
    }
}

/// Here std is no help: next to some large multiples of pi / 2, glibc's results are 10^5 ULP off.
impl AnyAngle for f64 {
    #[inline(always)]
    fn sin<const FMA: bool>(x: f64) -> f64 {
        flip_sign(sine_in_quadrant::<f64, FMA>(quarter_turns(x.abs())), x.to_bits())
    }

    #[inline(always)]
    fn cos<const FMA: bool>(x: f64) -> f64 {
        let (r, quarters) = quarter_turns(x.abs());
        sine_in_quadrant::<f64, FMA>((r, quarters.wrapping_add(1 << 62)))
    }

    #[inline(always)]
    fn tan<const FMA: bool>(x: f64) -> f64 {
        flip_sign(tangent_in_quadrant::<f64, FMA>(quarter_turns(x.abs())), x.to_bits())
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
    flip_sign(angle::<T, FMA>(eighths, t, t * t, T::ATAN), y.bits())
}

/// `eighths pi / 4 + t + t z P(z)`.
#[inline(always)]
fn angle<T: Format, const FMA: bool>(eighths: T, t: T, z: T, coefficients: &[T]) -> T {
    let small = mul_add::<T, FMA>(t * z, polynomial::<T, FMA>(z, coefficients), eighths * T::QUARTER_PI[1]);
    mul_add::<T, FMA>(eighths, T::QUARTER_PI[0], t + small)
}

/// Measures from the x axis, the diagonal or the y axis, whichever is within a slope of 1/2.
#[inline(always)]
pub(super) fn atan<T: Format, const FMA: bool>(x: T) -> T {
    let (a, one) = (x.abs(), T::of(1.0));
    let (shallow, steep) = (a <= T::of(0.5), a > T::of(2.0));
    let (across, up) = (unless(steep, one), unless(shallow, one));
    let t = (unless(steep, a) - up) / (across + unless(shallow, a));
    flip_sign(angle::<T, FMA>(if steep { T::of(2.0) } else { up }, t, t * t, T::ATAN), x.bits())
}

/// For `a <= 1/2`, `a` and its square. Above, `2 s` and `s^2`, where `acos(a) = 2 asin(s)`.
#[inline(always)]
fn arc_argument<T: Format, const FMA: bool>(a: T) -> (bool, T, T) {
    let (is_small, halved) = (a <= T::of(0.5), mul_add::<T, FMA>(a, T::of(-0.5), T::of(0.5)));
    let root = halved.sqrt();
    (is_small, if is_small { a } else { root + root }, if is_small { a * a } else { halved })
}

#[inline(always)]
pub(super) fn asin<T: Format, const FMA: bool>(x: T) -> T {
    let (is_small, t, z) = arc_argument::<T, FMA>(x.abs());
    // Above 1/2 the angle is `pi / 2 - t - ..`, whose first difference is exact where it cancels.
    let (high, low) =
        (unless(is_small, T::QUARTER_PI[0] * T::of(2.0)), unless(is_small, T::QUARTER_PI[1] * T::of(2.0)));
    ((t - high) + mul_add::<T, FMA>(t * z, polynomial::<T, FMA>(z, T::ASIN), -low)).copysign(x)
}

#[inline(always)]
pub(super) fn acos<T: Format, const FMA: bool>(x: T) -> T {
    let (is_small, t, z) = arc_argument::<T, FMA>(x.abs());
    let eighths = if is_small { T::of(2.0) } else { unless(x > T::of(0.0), T::of(4.0)) };
    angle::<T, FMA>(eighths, flip_sign(if is_small { -t } else { t }, x.bits()), z, T::ASIN)
}

/// Works in units of the longer side's binade, so that no square leaves the range. With no fused step, the order of the
/// sides does not matter.
#[inline(always)]
pub(super) fn hypot<T: Format>(x: T, y: T) -> T {
    let (x, y, least) = (x.abs(), y.abs(), T::min_positive_value());
    let long = at_most(at_least(at_least(x, y), least), inverse_power(least));
    let unit = T::with_bits(long.bits() & T::infinity().bits());
    let (a, b) = (x * inverse_power(unit), y * inverse_power(unit));
    let finite = (a * a + b * b).sqrt() * unit;
    if (x == T::infinity()) | (y == T::infinity()) { T::infinity() } else { finite }
}
