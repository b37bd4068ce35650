//! The conversions and scalar rules of `f16` and `bf16`. They give the bits that `half` does, but have no branches, so
//! that loops vectorise.

use core::hint::select_unpredictable;

use half::{bf16, f16};

use super::{Arithmetic, Floating, Order, RealRules};

pub(super) trait Half {
    fn widened(x: Self) -> f32;
    /// Rounds to the nearest, and ties to even.
    fn narrowed(x: f32) -> Self;
}

const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0xff << 23;
/// How many more bits of fraction `f32` has than `f16`.
const EXTRA_BITS: u32 = f32::MANTISSA_DIGITS - f16::MANTISSA_DIGITS;
const LEAST_NORMAL: f32 = two_to(-14);

const fn two_to(exponent: i32) -> f32 {
    f32::from_bits(((127 + exponent) as u32) << 23)
}

impl Half for f16 {
    #[inline(always)]
    fn widened(x: f16) -> f32 {
        let bits = (i32::from(x.to_bits() as i16) << EXTRA_BITS) as u32;
        // With its three new bits set, the exponent of infinity or NaN is all ones, and any other is 112 too high.
        let normal = f32::from_bits((bits & !SIGN) | (0b111 << 28)) * const { two_to(-112) };
        // This takes away the leading one that a subnormal lacks. For any other number it is no smaller.
        let subnormal = normal + normal - LEAST_NORMAL;
        let magnitude = if subnormal < normal { subnormal } else { normal };
        f32::from_bits(magnitude.to_bits() | (bits & SIGN))
    }

    #[inline(always)]
    fn narrowed(x: f32) -> f16 {
        let bits = x.to_bits();
        // 2^16 becomes infinity.
        let magnitude = (bits & !SIGN).min(const { two_to(16).to_bits() });
        let exponent = (magnitude & EXPONENT).max(LEAST_NORMAL.to_bits());
        // The sum's last place is the result's, so the addition rounds, and leaves the significand in the low bits.
        let significand = (f32::from_bits(magnitude) + f32::from_bits(exponent + (EXTRA_BITS << 23))).to_bits();
        // The leading one, and any carry, count toward the exponent.
        let number = ((exponent - LEAST_NORMAL.to_bits()) >> EXTRA_BITS) + significand;
        let nan = ((bits >> EXTRA_BITS) & 0x7fff) | u32::from(f16::NAN.to_bits());
        f16::from_bits((select_unpredictable(x.is_nan(), nan, number) | ((bits & SIGN) >> 16)) as u16)
    }
}

impl Half for bf16 {
    #[inline(always)]
    fn widened(x: bf16) -> f32 {
        f32::from_bits(quieted(f32::from_bits(u32::from(x.to_bits()) << 16)))
    }

    #[inline(always)]
    fn narrowed(x: f32) -> bf16 {
        let bits = x.to_bits();
        let rounded = bits.wrapping_add(0x7fff + ((bits >> 16) & 1));
        bf16::from_bits((select_unpredictable(x.is_nan(), quieted(x), rounded) >> 16) as u16)
    }
}

#[inline(always)]
fn quieted(x: f32) -> u32 {
    x.to_bits() | select_unpredictable(x.is_nan(), 1 << 22, 0)
}

/// An integer that is in the same order as either kind of half with these bits, if that is not NaN.
#[inline(always)]
fn rank(bits: u16) -> i16 {
    let magnitude = (bits & 0x7fff) as i16;
    select_unpredictable((bits as i16) < 0, -magnitude, magnitude)
}

macro_rules! in_f32 {
    ($($rule:ident),+) => {$(
        #[inline(always)]
        fn $rule(a: Self, b: Self) -> Self {
            Self::narrowed(f32::$rule(Self::widened(a), Self::widened(b)))
        }
    )+};
}

macro_rules! rules {
    ($($type:ty),+) => {$(
        impl Floating for $type {
            type Work = f32;
        }

        impl Arithmetic for $type {
            type Acc = f32;
            type Running = f64;

            in_f32!(plus, minus, times, quotient);

            #[inline(always)]
            fn negated(a: Self) -> Self {
                -a
            }
            #[inline(always)]
            fn left_the_range(a: Self) -> bool {
                !a.is_finite()
            }
        }

        impl RealRules for $type {
            in_f32!(remainder);

            #[inline(always)]
            fn magnitude(a: Self) -> Self {
                Self::from_bits((a.to_bits() & 0x7fff) | select_unpredictable(a.is_nan(), Self::NAN.to_bits(), 0))
            }
        }

        impl Order for $type {
            #[inline(always)]
            fn unordered(a: Self) -> bool {
                a.is_nan()
            }
            #[inline(always)]
            fn precedes(a: Self, b: Self) -> bool {
                (rank(a.to_bits()) < rank(b.to_bits())) & !a.is_nan() & !b.is_nan()
            }
            #[inline(always)]
            fn precedes_or_ties(a: Self, b: Self) -> bool {
                (rank(a.to_bits()) <= rank(b.to_bits())) & !a.is_nan() & !b.is_nan()
            }
            #[inline(always)]
            fn nan_or(probe: Self, value: Self) -> Self {
                Self::from_bits(value.to_bits() | u16::from(probe.is_nan()).wrapping_neg())
            }
        }
    )+};
}
rules!(f16, bf16);
