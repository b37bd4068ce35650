//! pow, as `e^(y ln x)`. The product can be in the hundreds, so the logarithm needs a dozen more bits than the result.

use core::f64::consts::{LN_2, LOG2_E};

use super::exponential::{exp_reduced, scalable, scaled};
use super::format::{Format, Tables, at_least, at_most, flip_sign, leading, mul_add, polynomial};
use super::logarithm::{exponent_and_fraction, normal_and_shift};
use super::tables::{EXP_FOR_F32, LN_FOR_F32, LN_TAIL};

pub(super) trait Power: Format {
    /// `x^y` for a positive finite `x`, and `|y| <= 2^64`.
    fn of_positive<const FMA: bool>(x: Self, y: Self) -> Self;
}

impl Power for f32 {
    #[inline(always)]
    fn of_positive<const FMA: bool>(x: f32, y: f32) -> f32 {
        let (n, f) = exponent_and_fraction(f64::from(x), 0.0);
        let s = f / (f + 2.0);
        let ratio = mul_add::<f64, FMA>(s * s, polynomial::<f64, FMA>(s * s, LN_FOR_F32), 2.0);
        let product = at_most(at_least(f64::from(y) * mul_add::<f64, FMA>(s, ratio, n * LN_2), -200.0), 200.0);

        let rounded = mul_add::<f64, FMA>(product, LOG2_E, f64::ROUNDER);
        let power = exp_reduced::<f64, FMA>(mul_add::<f64, FMA>(rounded - f64::ROUNDER, -LN_2, product), EXP_FOR_F32);
        f64::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << f64::FRACTION)) as f32
    }
}

/// `ln(x)` to about 64 bits, as a head of 26 bits and the rest.
#[inline(always)]
fn long_ln<const FMA: bool>(x: f64) -> (f64, f64) {
    // 2/3 as 8 bits and the rest.
    const TWO_THIRDS: [f64; 2] = [171.0 / 256.0, -1.0 / 768.0];
    let mul_add = mul_add::<f64, FMA>;
    let (normal, shift) = normal_and_shift(x);
    let (n, f) = exponent_and_fraction(normal, shift);

    // s = f / (2 + f) = high + low, where the cube of `high` is exact.
    let (reciprocal, f_high) = (1.0 / (f + 2.0), leading(f, 38));
    let high = leading(f * reciprocal, 15);
    let low = (f - (high + high) - high * f_high - high * (f - f_high)) * reciprocal;
    let (s, square) = (high + low, high * high);
    let (z, cube) = (s * s, square * high);

    // ln(1 + f) = 2 s + 2 s^3 / 3 + s^5 P(s^2), and s^3 = high^3 + low (s^2 + s high + high^2).
    let exact = [n * f64::LN_2[0], high + high, cube * TWO_THIRDS[0]];
    let of_low = low * mul_add(mul_add(s, high, z + square), 2.0 / 3.0, 2.0);
    let small = mul_add(cube, TWO_THIRDS[1], mul_add(n, f64::LN_2[1], of_low));
    let rest = mul_add(s * z * z, polynomial::<f64, FMA>(z, LN_TAIL), small);
    let head = leading(exact[0] + exact[1] + exact[2] + rest, 26);
    (head, exact[0] - head + exact[1] + exact[2] + rest)
}

impl Power for f64 {
    #[inline(always)]
    fn of_positive<const FMA: bool>(x: f64, y: f64) -> f64 {
        let mul_add = mul_add::<f64, FMA>;
        let ((head, tail), y_head) = (long_ln::<FMA>(x), leading(y, 26));
        let product = scalable(y_head * head);
        let rest = if product == y_head * head { mul_add(y - y_head, head, y * tail) } else { 0.0 };

        let rounder = f64::ROUNDER + 2.0 * f64::BIAS;
        let rounded = mul_add(product, LOG2_E, rounder);
        let n = rounded - rounder;
        let (high, low) = (mul_add(n, -f64::LN_2[0], product), mul_add(n, -f64::LN_2[1], rest));

        // Only the last addition rounds by much, so that a power that is a float comes out exactly.
        let (r, sum) = (high + low, 1.0 + high);
        let small = mul_add(r * r, polynomial::<f64, FMA>(r, f64::EXP), 1.0 - sum + high + low);
        scaled(sum + small, rounded.to_bits())
    }
}

/// For `a >= 0`.
#[inline(always)]
fn is_whole<T: Format>(a: T) -> bool {
    let whole = T::of(T::WHOLE);
    (a >= whole) | (a + whole - whole == a)
}

/// With the special cases of C's `pow`.
#[inline(always)]
pub(super) fn pow<T: Power, const FMA: bool>(x: T, y: T) -> T {
    let (zero, one, infinity, a) = (T::of(0.0), T::of(1.0), T::infinity(), x.abs());
    // From here up, every base but 1 gives zero or infinity.
    let limit = T::of(u64::MAX as f64);
    let usual = T::of_positive::<FMA>(a, at_most(at_least(y, -limit), limit));

    let extreme = if (a == zero) == (y < zero) { infinity } else { zero };
    let magnitude = if (a == zero) | (a == infinity) { extreme } else { usual };
    let (whole, even) = (is_whole(y.abs()), is_whole(y.abs() * T::of(0.5)));
    let signed = flip_sign(magnitude, if whole & !even { x } else { zero }.bits());
    let undefined = x.is_nan() | y.is_nan() | ((x < zero) & (a < infinity) & !whole);
    let result = if undefined { T::nan() } else { signed };
    if (x == one) | (y == zero) { one } else { result }
}
