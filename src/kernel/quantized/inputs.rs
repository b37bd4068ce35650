//! The left operand of a product with quantised weights, as blocks of 16-bit integers.

use crate::element::blocks::{BLOCK, Format, largest_magnitude};
use crate::kernel::simd::{pairs::Pair, vectorized_to_256};
use crate::storage::{BlankPlane, Plane, Written};

/// A block of inputs, as multiples of a power of two.
#[derive(Clone, Copy)]
pub(crate) struct Inputs {
    /// Of each 16 inputs, the even ones and then the odd ones. So the weights fall, when their bytes are widened in place.
    pub(super) pairs: [[Pair; 4]; 4],
    pub(super) scale: f32,
    /// What a sum of products starts from, since the weights' integers are stored with an offset.
    start: i32,
}

impl Inputs {
    /// The largest input keeps 15 bits, so none moves by more than 2^-15 of that, or by 2^-127 if that is more.
    #[inline(always)]
    fn new<Q: Format>(values: &[f32; BLOCK]) -> Self {
        /// A sum with this has its nearest integer in the low bits.
        const ROUNDER: f32 = (3 << 22) as f32;
        let largest = largest_magnitude(values);
        if !largest.is_finite() {
            return Self::not_finite::<Q>(values, largest);
        }
        let exponent = (largest.to_bits() >> 23).max(15) - 14;
        let (scale, inverse) = (f32::from_bits(exponent << 23), f32::from_bits((254 - exponent) << 23));
        let mut integers = [0; BLOCK];
        for (integer, &value) in integers.iter_mut().zip(values) {
            *integer = ((value * inverse + ROUNDER).to_bits() as i32 - ROUNDER.to_bits() as i32).min(i16::MAX.into());
        }
        Self::of_integers::<Q>(&integers, scale)
    }

    /// The scale is NaN or infinity, and only the infinities count.
    #[cold]
    fn not_finite<Q: Format>(values: &[f32; BLOCK], scale: f32) -> Self {
        Self::of_integers::<Q>(&values.map(|value| i32::from(value > f32::MAX) - i32::from(value < f32::MIN)), scale)
    }

    #[inline(always)]
    pub(super) fn start<Q: Format>(&self) -> i32 {
        if const { Q::ZERO == 0 } { 0 } else { self.start }
    }

    #[inline(always)]
    fn of_integers<Q: Format>(integers: &[i32; BLOCK], scale: f32) -> Self {
        let mut pairs = [[Pair::default(); 4]; 4];
        for (number, &[a, b, c, d]) in integers.as_chunks().0.iter().enumerate() {
            pairs[number / 4 * 2][number % 4] = Pair([a as i16, c as i16]);
            pairs[number / 4 * 2 + 1][number % 4] = Pair([b as i16, d as i16]);
        }
        Self { pairs, scale, start: -Q::ZERO * integers.iter().sum::<i32>() }
    }
}

/// Writes a row for each block of columns of `x`, with that block of each of its rows. The rows of `x` must be dense.
#[inline(never)]
pub(crate) fn round_inputs<'a, Q: Format>(x: Plane<'_, f32>, out: BlankPlane<'a, Inputs>) -> Written<'a> {
    vectorized_to_256!(_ => out.each(
        #[inline(always)]
        |block, row| Inputs::new::<Q>(&x.row(row).as_chunks().0[block]),
    ))
}
