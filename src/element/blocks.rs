//! Blocks of 32 weights that share one scale, in the formats of GGUF.
//!
//! A block is its scale, a little-endian `f16`, and then an integer for each weight.

use core::fmt::Debug;

use super::{binary16, cast};

/// The weights in a block.
pub(crate) const BLOCK: usize = 32;
pub(crate) const SCALE_BYTES: usize = 2;

/// GGUF's `Q8_0`, of 8.5 bits a weight. A block of 32 is an `f16` scale and a signed byte for each.
///
/// ```
/// # use shapebound::{Q8, prelude::*};
/// assert_eq!(Tensor::<f32, shape![1, 32]>::ones().quantize::<Q8>().as_bytes().len(), 34);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Q8;

/// GGUF's `Q4_0`, of 4.5 bits a weight. A block of 32 is an `f16` scale and an integer from -8 to 7 for each.
///
/// ```
/// # use shapebound::{Q4, prelude::*};
/// assert_eq!(Tensor::<f32, shape![1, 32]>::ones().quantize::<Q4>().as_bytes().len(), 18);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Q4;

/// A format of blocks: [`Q8`] or [`Q4`]. This trait is sealed.
///
/// ```
/// # use shapebound::{Q4, Q8, Quantization, prelude::*};
/// fn worst_error<Q: Quantization>(weight: &Tensor<f32, shape![1, 32]>) -> f32 {
///     (weight.quantize::<Q>().dequantize() - weight).abs().max_all()
/// }
/// let weight = Tensor::from_fn(|[_, at]| (at as f32).sin());
/// assert!(worst_error::<Q8>(&weight) < worst_error::<Q4>(&weight));
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` is no format of quantised blocks", label = "expected `Q8` or `Q4`")]
pub trait Quantization: Copy + Debug + Default + Eq + Send + Sync + 'static + Format {}

impl Quantization for Q8 {}
impl Quantization for Q4 {}

/// The machinery of [`Quantization`]. Users cannot name it, which seals that.
pub trait Format {
    const NAME: &'static str;
    /// The bits of each integer.
    const BITS: usize;
    /// The stored integer that stands for zero.
    const ZERO: i32;
    /// The size of a block.
    const BYTES: usize = SCALE_BYTES + BLOCK * Self::BITS / 8;

    /// Stores the integers, and gives their scale.
    fn round(weights: &[f32; BLOCK], stored: &mut [u8]) -> f32;
    /// The multiples of the scale that the weights are.
    fn integers(stored: &[u8]) -> [i8; BLOCK];
}

impl Format for Q8 {
    const NAME: &'static str = "Q8";
    const BITS: usize = 8;
    const ZERO: i32 = 0;

    #[inline(always)]
    fn round(weights: &[f32; BLOCK], stored: &mut [u8]) -> f32 {
        let scale = largest_magnitude(weights) / 127.0;
        let inverse = inverse(scale);
        for (byte, &weight) in stored[..BLOCK].iter_mut().zip(weights) {
            // Halves round away from zero. A whole half would also carry the number just below one upward.
            let steps = weight * inverse;
            *byte = truncated(steps + 0.5f32.next_down().copysign(steps)) as u8;
        }
        scale
    }

    #[inline(always)]
    fn integers(stored: &[u8]) -> [i8; BLOCK] {
        let stored = &stored[..BLOCK];
        core::array::from_fn(|at| stored[at] as i8)
    }
}

/// Byte `i` holds weight `i` in its low half, and weight `16 + i` in its high one.
impl Format for Q4 {
    const NAME: &'static str = "Q4";
    const BITS: usize = 4;
    const ZERO: i32 = 8;

    #[inline(always)]
    fn round(weights: &[f32; BLOCK], stored: &mut [u8]) -> f32 {
        let largest = largest_magnitude(weights);
        let scale = weights.iter().copied().find(|weight| weight.abs() == largest).unwrap_or(largest) / -8.0;
        let inverse = inverse(scale);
        let nibble = |weight: f32| truncated(weight * inverse + 8.5).min(15) as u8;
        for (at, byte) in stored[..BLOCK / 2].iter_mut().enumerate() {
            *byte = nibble(weights[at]) | nibble(weights[at + BLOCK / 2]) << 4;
        }
        scale
    }

    #[inline(always)]
    fn integers(stored: &[u8]) -> [i8; BLOCK] {
        let mut integers = [0; BLOCK];
        for (at, &byte) in stored[..BLOCK / 2].iter().enumerate() {
            (integers[at], integers[at + BLOCK / 2]) = ((byte & 15) as i8 - 8, (byte >> 4) as i8 - 8);
        }
        integers
    }
}

/// It is NaN if any value is.
#[inline(always)]
pub(crate) fn largest_magnitude(values: &[f32; BLOCK]) -> f32 {
    f32::from_bits(values.iter().fold(0, |largest, value| largest.max(value.abs().to_bits() as i32)) as u32)
}

#[inline(always)]
fn inverse(scale: f32) -> f32 {
    if scale == 0.0 { 0.0 } else { 1.0 / scale }
}

/// What is not finite gives zero. Only a block whose `f16` scale is zero or not finite has such steps.
#[inline(always)]
fn truncated(steps: f32) -> i32 {
    cast(if steps.is_finite() { steps } else { 0.0 })
}

#[inline(always)]
pub(crate) fn encode<Q: Format>(weights: &[f32; BLOCK], block: &mut [u8]) {
    let (scale, stored) = block.split_at_mut(SCALE_BYTES);
    scale.copy_from_slice(&binary16::narrowed(Q::round(weights, stored)).to_le_bytes());
}

#[inline(always)]
pub(crate) fn decode<Q: Format>(block: &[u8]) -> [f32; BLOCK] {
    let (scale, mut weights) = (binary16::widened(u16::from_le_bytes([block[0], block[1]])), [0.0; BLOCK]);
    for (weight, &integer) in weights.iter_mut().zip(&Q::integers(&block[SCALE_BYTES..])) {
        *weight = scale * f32::from(integer);
    }
    weights
}
