//! The conversions and scalar rules of `f16` and `bf16`. They give the bits that `half` does, but have no branches, so
//! that loops vectorise.

use core::hint::select_unpredictable;

use half::{bf16, f16};

use super::{Arithmetic, Floating, Order, RealRules, binary16};

pub(super) trait Half {
    fn widened(x: Self) -> f32;
    /// Rounds to the nearest, and ties to even.
    fn narrowed(x: f32) -> Self;
}

impl Half for f16 {
    #[inline(always)]
    fn widened(x: f16) -> f32 {
        binary16::widened(x.to_bits())
    }

    #[inline(always)]
    fn narrowed(x: f32) -> f16 {
        f16::from_bits(binary16::narrowed(x))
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
