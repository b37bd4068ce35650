//! Quantised weights whose shape is known only at run time.

use alloc::vec::Vec;
use core::fmt::{self, Debug};
use core::marker::PhantomData;

use super::{DynTensor, Target};
use crate::element::blocks::Quantization;
use crate::error::{OrPanic, Rejected, Result, error};
use crate::exec::weights;
use crate::layout::{PerAxis, per_axis};
use crate::storage::Strided;

/// A [`Quantized`](crate::Quantized) whose rank and lengths are known only at run time.
///
/// ```
/// # use shapebound::{DynQuantized, Q8, prelude::*};
/// let weight: DynQuantized<Q8> = DynTensor::<f32>::zeros(&[3, 64])?.quantize()?;
/// assert_eq!(DynTensor::ones(&[5, 64])?.project(&weight)?.dims(), [5, 3]);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "quantising gives new weights, and leaves the old ones as they were"]
pub struct DynQuantized<Q, B = Vec<u8>> {
    bytes: B,
    dims: PerAxis<usize>,
    format: PhantomData<Q>,
}

/// A [`DynQuantized`] that borrows its bytes.
///
/// ```
/// # use shapebound::{DynQuantizedView, Q4};
/// assert_eq!(DynQuantizedView::<Q4>::from_slice(&[0; 36], &[2, 32])?.dims(), [2, 32]);
/// # Ok::<(), shapebound::Error>(())
/// ```
pub type DynQuantizedView<'a, Q> = DynQuantized<Q, &'a [u8]>;

impl<Q: Quantization> DynQuantized<Q> {
    /// Takes the bytes of blocks, with no copy, given the lengths of the weights.
    ///
    /// # Errors
    /// If 32 does not divide the last length, or the bytes are too many or too few. The error hands them back.
    ///
    /// ```
    /// # use shapebound::{DynQuantized, Q8};
    /// assert!(DynQuantized::<Q8>::from_bytes(vec![0; 68], &[2, 32]).is_ok());
    /// ```
    pub fn from_bytes(bytes: Vec<u8>, dims: &[usize]) -> Result<Self, Rejected<Vec<u8>>> {
        Self::new("from_bytes", bytes, dims)
    }

    /// The bytes of the blocks, with no copy.
    ///
    /// ```
    /// # use shapebound::{DynQuantized, Q4};
    /// assert_eq!(DynQuantized::<Q4>::from_bytes(vec![7; 18], &[32])?.into_bytes(), [7; 18]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// As [`Self::byte_rows`], owned.
    #[cfg(feature = "autodiff")]
    pub(crate) fn into_byte_tensor(self) -> DynTensor<u8> {
        let dims = self.byte_dims();
        DynTensor::from_parts(self.bytes, &dims)
    }
}

impl<'a, Q: Quantization> DynQuantizedView<'a, Q> {
    /// Borrows the bytes of blocks, which need no alignment, given the lengths of the weights.
    ///
    /// # Errors
    /// If 32 does not divide the last length, or the bytes are too many or too few.
    ///
    /// ```
    /// # use shapebound::{DynQuantizedView, Q8};
    /// assert!(DynQuantizedView::<Q8>::from_slice(&[0; 68], &[3, 32]).is_err());
    /// ```
    pub fn from_slice(bytes: &'a [u8], dims: &[usize]) -> Result<Self> {
        Ok(Self::new("from_slice", bytes, dims)?)
    }

    /// As [`Self::byte_rows`], for as long as the owner lends them.
    #[cfg(feature = "autodiff")]
    pub(crate) fn into_byte_rows(self) -> Strided<'a, u8> {
        Strided::from_slice(self.bytes, &self.byte_dims())
    }
}

impl<Q: Quantization, B: AsRef<[u8]>> DynQuantized<Q, B> {
    pub(crate) fn new(op: &'static str, bytes: B, dims: &[usize]) -> Result<Self, Rejected<B>> {
        match holds(op, (Q::NAME, Q::BYTES), dims, bytes.as_ref().len()) {
            Ok(()) => Ok(Self { bytes, dims: per_axis(dims), format: PhantomData }),
            Err(error) => Err(Rejected::new(error, bytes)),
        }
    }

    /// The length of each axis.
    ///
    /// ```
    /// # use shapebound::{Q8, prelude::*};
    /// assert_eq!(DynTensor::<f32>::zeros(&[3, 64])?.quantize::<Q8>()?.dims(), [3, 64]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn dims(&self) -> &[usize] {
        &self.dims
    }

    /// The bytes of the blocks, as a GGUF file holds them.
    ///
    /// ```
    /// # use shapebound::{Q8, prelude::*};
    /// assert_eq!(DynTensor::<f32>::zeros(&[32])?.quantize::<Q8>()?.as_bytes(), [0; 34]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn as_bytes(&self) -> &[u8] {
        self.bytes.as_ref()
    }

    /// The weights, as in [`Quantized::dequantize`](crate::Quantized::dequantize).
    ///
    /// ```
    /// # use shapebound::{Q4, prelude::*};
    /// assert_eq!(DynTensor::<f32>::ones(&[32])?.quantize::<Q4>()?.dequantize().to_vec(), [1.0; 32]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Panics
    /// If there is no memory for the result.
    #[track_caller]
    pub fn dequantize(&self) -> DynTensor<f32> {
        Target::build(weights::dequantize::<Q>(self.as_bytes(), &self.dims)).or_panic()
    }

    /// The bytes, with a row's on the last axis.
    pub(crate) fn byte_rows(&self) -> Strided<'_, u8> {
        Strided::from_slice(self.as_bytes(), &self.byte_dims())
    }

    fn byte_dims(&self) -> PerAxis<usize> {
        weights::byte_dims("view", &self.dims, Q::BYTES).expect("checked when they were made")
    }
}

/// Checks that weights of these lengths take exactly `len` bytes, in a format of this name and size of block.
fn holds(op: &'static str, (name, block_bytes): (&str, usize), dims: &[usize], len: usize) -> Result<()> {
    match weights::byte_dims(op, dims, block_bytes)?.iter().product::<usize>() {
        bytes if bytes == len => Ok(()),
        bytes => Err(error!(Shape, op, "shape {dims:?} takes {bytes} bytes as {name}, not {len}")),
    }
}

/// Compares the lengths and the bytes.
impl<Q, B: AsRef<[u8]>, C: AsRef<[u8]>> PartialEq<DynQuantized<Q, C>> for DynQuantized<Q, B> {
    fn eq(&self, other: &DynQuantized<Q, C>) -> bool {
        self.dims == other.dims && self.bytes.as_ref() == other.bytes.as_ref()
    }
}

impl<Q, B: AsRef<[u8]>> Eq for DynQuantized<Q, B> {}

/// Prints the format and the lengths, as in `Q8 [3, 64]`.
impl<Q: Quantization, B> Debug for DynQuantized<Q, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_fmt(format_args!("{} {:?}", Q::NAME, &*self.dims))
    }
}
