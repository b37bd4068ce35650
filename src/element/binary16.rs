//! The conversions of `f16`, on its bits: quantised blocks hold one whether or not the feature `half` is on.

use core::hint::select_unpredictable;

const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0xff << 23;
/// How many more bits of fraction `f32` has than `f16`.
const EXTRA_BITS: u32 = f32::MANTISSA_DIGITS - 11;
const QUIET_NAN: u32 = 0x7e00;
const LEAST_NORMAL: f32 = two_to(-14);

const fn two_to(exponent: i32) -> f32 {
    f32::from_bits(((127 + exponent) as u32) << 23)
}

#[inline(always)]
pub(crate) fn widened(bits: u16) -> f32 {
    let bits = (i32::from(bits as i16) << EXTRA_BITS) as u32;
    // With its three new bits set, the exponent of infinity or NaN is all ones, and any other is 112 too high.
    let normal = f32::from_bits((bits & !SIGN) | (0b111 << 28)) * const { two_to(-112) };
    // This takes away the leading one that a subnormal lacks. For any other number it is no smaller.
    let subnormal = normal + normal - LEAST_NORMAL;
    let magnitude = if subnormal < normal { subnormal } else { normal };
    f32::from_bits(magnitude.to_bits() | (bits & SIGN))
}

#[inline(always)]
pub(crate) fn narrowed(x: f32) -> u16 {
    let bits = x.to_bits();
    // 2^16 becomes infinity.
    let magnitude = (bits & !SIGN).min(const { two_to(16).to_bits() });
    let exponent = (magnitude & EXPONENT).max(LEAST_NORMAL.to_bits());
    // The sum's last place is the result's, so the addition rounds, and leaves the significand in the low bits.
    let significand = (f32::from_bits(magnitude) + f32::from_bits(exponent + (EXTRA_BITS << 23))).to_bits();
    // The leading one, and any carry, count toward the exponent.
    let number = ((exponent - LEAST_NORMAL.to_bits()) >> EXTRA_BITS) + significand;
    let nan = ((bits >> EXTRA_BITS) & 0x7fff) | QUIET_NAN;
    (select_unpredictable(x.is_nan(), nan, number) | ((bits & SIGN) >> 16)) as u16
}
