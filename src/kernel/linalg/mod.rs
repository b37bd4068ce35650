//! Factorisations of dense matrices, real or complex.
//!
//! A function is compiled two ways: `UNROLLED` into a caller whose lengths are small constants, and once for any
//! length. Both round alike, with no fused multiplication, so results have the same bits everywhere.

/// Calls a kernel inlined if it is `UNROLLED`, and else its one copy for any length, with wide vectors.
macro_rules! unrolled_or_wide {
    ($kernel:ident($($argument:ident: $type:ty),+) -> $out:ty) => {{
        #[inline(never)]
        fn wide<W: Field>($($argument: $type),+) -> $out {
            $crate::kernel::simd::vectorized_to_256!(_ => $kernel::<W, false>($($argument),+))
        }
        if const { UNROLLED } { $kernel::<W, true>($($argument),+) } else { wide::<W>($($argument),+) }
    }};
}

pub(crate) mod cofactors;
pub(crate) mod determinant;
pub(crate) mod elimination;
pub(crate) mod hermitian;
pub(crate) mod householder;
pub(crate) mod pivots;
pub(crate) mod plain;
mod rotations;
#[cfg(feature = "complex")]
pub(crate) mod schur;
pub(crate) mod singular;

use core::ops::Range;

use num_traits::Zero;

use crate::element::{Field, Float, Re, cast};
use crate::storage::Alike;

/// The longest side that may be `UNROLLED`.
pub(crate) const MOST_UNROLLED: usize = 8;

/// The largest [`Field::size`]. It passes over NaN.
#[inline(always)]
pub(crate) fn largest<W: Field>(elements: &[W]) -> W::Re {
    elements.iter().fold(Re::<W>::zero(), |largest, x| greater(x.size(), largest))
}

/// As `max`, in one instruction. It gives `b` if either is NaN.
#[inline(always)]
pub(crate) fn greater<R: Float>(a: R, b: R) -> R {
    if a > b { a } else { b }
}

/// The power of two that brings `size` between 2 and 4, or as near as the type allows. For infinity it is zero.
#[inline(always)]
pub(crate) fn unit_scale<R: Float>(size: R) -> R {
    let size = cast::<R, f64>(greater(size, R::min_positive_value()));
    cast(f64::from_bits(!size.to_bits() & f64::INFINITY.to_bits()))
}

/// Whether a sum of squares has kept its digits, and leaves room to go on.
#[inline(always)]
fn is_middling<R: Float>(squares: R) -> bool {
    (squares > R::min_positive_value() / R::epsilon()) & (squares < R::max_value() * R::epsilon())
}

/// Multiplies a matrix by its [`unit_scale`], and gives that. There is none if an element is not finite.
#[inline(always)]
pub(crate) fn normalise<W: Field>(a: &mut [W]) -> Option<W::Re> {
    let (scale, mut is_finite) = (unit_scale(largest(a)), true);
    for x in a {
        *x = x.scaled(scale);
        is_finite &= !x.holds_nan();
    }
    is_finite.then_some(scale)
}

/// Takes `len` elements from the start of `room`.
#[inline(always)]
pub(crate) fn take<'r, W>(room: &mut &'r mut [W], len: usize) -> &'r mut [W] {
    room.split_off_mut(..len).expect("enough room")
}

/// As [`take`], as room for real numbers.
#[inline(always)]
pub(crate) fn take_reals<'r, W: Field>(room: &mut &'r mut [W], len: usize) -> &'r mut [W::Re] {
    &mut Alike::new().expect("a number is its parts").slice_mut(take(room, len))[..len]
}

/// Two rows of a row-major matrix, or two columns of a column-major one, of which `first` comes first.
#[inline(always)]
fn two_lines<W>(matrix: &mut [W], len: usize, first: usize, second: usize) -> (&mut [W], &mut [W]) {
    let (before, after) = matrix.split_at_mut(second * len);
    (&mut before[first * len..][..len], &mut after[..len])
}

#[inline(always)]
fn swap_lines<W>(matrix: &mut [W], len: usize, first: usize, second: usize) {
    let (first, second) = two_lines(matrix, len, first, second);
    first.iter_mut().zip(second).for_each(|(x, y)| core::mem::swap(x, y));
}

/// Calls `step` with each position while it returns `true`. The compiler will not unroll triangular loops by itself.
#[inline(always)]
fn each<const UNROLLED: bool>(positions: Range<usize>, mut step: impl FnMut(usize) -> bool) -> bool {
    if const { UNROLLED && !cfg!(debug_assertions) } {
        assert!(positions.end <= MOST_UNROLLED);
        macro_rules! unrolled {
            ($($at:literal)+) => { $((!positions.contains(&$at) || step($at)))&&+ };
        }
        return unrolled!(0 1 2 3 4 5 6 7);
    }
    for at in positions {
        if !step(at) {
            return false;
        }
    }
    true
}
