//! Rounding by addition, for processors and builds in which the standard functions are library calls.

use super::format::Format;

/// Rounds halves to even, as the addition does.
#[inline(always)]
pub(super) fn round<T: Format>(x: T) -> T {
    let (a, whole) = (x.abs(), T::of(T::WHOLE));
    if a < whole { (a + whole - whole).copysign(x) } else { x }
}

#[inline(always)]
pub(super) fn floor<T: Format>(x: T) -> T {
    let nearest = round(x);
    if nearest > x { nearest - T::of(1.0) } else { nearest }
}

#[inline(always)]
pub(super) fn ceil<T: Format>(x: T) -> T {
    -floor(-x)
}
