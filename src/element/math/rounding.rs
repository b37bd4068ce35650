//! Rounding by addition, for processors and builds in which the standard functions are library calls.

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
