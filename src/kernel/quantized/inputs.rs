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
        let (largest, signs) = (largest_magnitude(values), &mut None);
        let (values, scale, inverse) = if largest.is_finite() {
            let exponent = (largest.to_bits() >> 23).max(15) - 14;
            (values, f32::from_bits(exponent << 23), f32::from_bits((254 - exponent) << 23))
        } else {
            (&*signs.insert(signs_of_infinities(values)), largest, 1.0)
        };
        let (mut integers, mut sum) = ([0; BLOCK], 0);
        for (integer, &value) in integers.iter_mut().zip(values) {
            let nearest =
                ((value * inverse + ROUNDER).to_bits() as i32 - ROUNDER.to_bits() as i32).min(i16::MAX.into());
            (*integer, sum) = (nearest as i16, sum + nearest);
        }
        let mut pairs = [[Pair::default(); 4]; 4];
        for (number, &[a, b, c, d]) in integers.as_chunks().0.iter().enumerate() {
            pairs[number / 4 * 2][number % 4] = Pair([a, c]);
            pairs[number / 4 * 2 + 1][number % 4] = Pair([b, d]);
        }
        Self { pairs, scale, start: -Q::ZERO * sum }
    }

    #[inline(always)]
    pub(super) fn start<Q: Format>(&self) -> i32 {
        if const { Q::ZERO == 0 } { 0 } else { self.start }
    }
}

/// Beside a scale that is NaN or infinity, no finite input counts.
#[cold]
fn signs_of_infinities(values: &[f32; BLOCK]) -> [f32; BLOCK] {
    values.map(|value| if value.is_infinite() { value.signum() } else { 0.0 })
}

/// Writes a row for each block of columns of `x`, with that block of each of its rows. The rows of `x` must be dense.
#[inline(never)]
pub(crate) fn round_inputs<'a, Q: Format>(x: Plane<'_, f32>, out: BlankPlane<'a, Inputs>) -> Written<'a> {
    vectorized_to_256!(_ => out.each(
        #[inline(always)]
        |block, row| Inputs::new::<Q>(&x.row(row).as_chunks().0[block]),
    ))
}
