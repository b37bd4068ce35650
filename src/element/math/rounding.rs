//! Rounding by addition, for processors and builds in which the standard functions are library calls; and steps between floats.

use num_traits::{One, WrappingAdd, WrappingSub};

use super::format::{Format, unless};

/// Rounds halves to even, as the addition does.
#[inline(always)]
pub(super) fn round<T: Format>(x: T) -> T {
    let rounder = unless(x.abs() >= T::of(T::WHOLE), T::of(T::WHOLE));
    (x.abs() + rounder - rounder).copysign(x)
}

#[inline(always)]
pub(super) fn floor<T: Format>(x: T) -> T {
    let nearest = round(x);
    nearest - unless(nearest <= x, T::of(1.0))
}

#[inline(always)]
pub(super) fn ceil<T: Format>(x: T) -> T {
    -floor(-x)
}

#[inline(always)]
pub(super) fn trunc<T: Format>(x: T) -> T {
    floor(x.abs()).copysign(x)
}

#[inline(always)]
pub(super) fn neighbour<T: Format>(x: T, above: bool) -> T {
    let (zero, one) = (T::of(0.0), T::Bits::one());
    let from = if x != zero {
        x
    } else if above {
        zero
    } else {
        -zero
    };
    T::with_bits(if above == from.is_sign_positive() {
        from.bits().wrapping_add(&one)
    } else {
        from.bits().wrapping_sub(&one)
    })
}
