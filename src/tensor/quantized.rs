//! Quantised weights whose shape is a type.

use alloc::vec::Vec;
use core::fmt::{self, Debug};

use super::{DynQuantized, DynQuantizedView, Target, Tensor, shape_from};
use crate::element::blocks::Quantization;
use crate::error::{Error, OrPanic, Rejected, Result};
use crate::exec::weights;
use crate::shape::{FixedShape, Shape, at_build::keep_the_call, project::whole_blocks};

/// Weights of shape `S`, in blocks of 32 along the last axis that each have one scale. The format `Q` is
/// [`Q8`](crate::Q8) or [`Q4`](crate::Q4). [`quantize`](crate::TensorBase::quantize) makes them, and
/// [`project`](crate::TensorBase::project) and [`embedding`](Self::embedding) read them.
///
/// The bytes are those of a GGUF file's tensor, and any bytes are valid. They are owned, or borrowed by a [`QuantizedView`].
///
/// ```
/// # use shapebound::{Q4, Quantized, prelude::*};
/// let weight: Quantized<Q4, shape![2, 32]> = Tensor::<f32, _>::ones().quantize();
/// assert_eq!(Tensor::<f32, shape![32]>::ones().project(&weight), tensor![32.0, 32.0]);
/// ```
#[derive(Clone)]
#[must_use = "quantising gives new weights, and leaves the old ones as they were"]
pub struct Quantized<Q, S, B = Vec<u8>> {
    blocks: DynQuantized<Q, B>,
    shape: S,
}

/// A [`Quantized`] that borrows its bytes, as from a mapped file or `include_bytes!`.
///
/// ```
/// # use shapebound::{Q8, QuantizedView, prelude::*};
/// static BYTES: [u8; 68] = [0; 68];
/// let weight: QuantizedView<'static, Q8, shape![2, 32]> = QuantizedView::from_slice(&BYTES)?;
/// # Ok::<(), shapebound::Error>(())
/// ```
pub type QuantizedView<'a, Q, S> = Quantized<Q, S, &'a [u8]>;

impl<Q: Quantization, S: Shape> Quantized<Q, S> {
    /// Takes the bytes of blocks, with no copy.
    ///
    /// # Errors
    /// If the bytes are too many or too few. The error hands them back.
    ///
    /// ```
    /// # use shapebound::{Q8, Quantized, prelude::*};
    /// // The scale is 1.0 as an `f16`, and each integer 3.
    /// let bytes = [&[0x00, 0x3c][..], &[3; 32]].concat();
    /// assert_eq!(Quantized::<Q8, shape![32]>::from_bytes(bytes)?.dequantize().to_vec(), [3.0; 32]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Rejected<Vec<u8>>>
    where
        S: FixedShape,
    {
        const { whole_blocks(S::LENS) };
        keep_the_call!(S);
        Self::new("from_bytes", bytes, S::SHAPE)
    }

    /// Takes the bytes of blocks, with no copy, given a shape value.
    ///
    /// # Errors
    /// If 32 does not divide the last length, or the bytes are too many or too few. The error hands them back.
    ///
    /// ```
    /// # use shapebound::{Q4, Quantized, prelude::*};
    /// # struct Words;
    /// let table = Quantized::<Q4, _>::from_bytes_in(vec![0; 90], (Dyn::<Words>::new(5), Fixed::<32>))?;
    /// assert_eq!(table.dims(), [5, 32]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_bytes_in(bytes: Vec<u8>, shape: S) -> Result<Self, Rejected<Vec<u8>>> {
        const { whole_blocks(S::LENS) };
        keep_the_call!(S);
        Self::new("from_bytes_in", bytes, shape)
    }

    /// The bytes of the blocks, with no copy.
    ///
    /// ```
    /// # use shapebound::{Q8, prelude::*};
    /// assert_eq!(Tensor::<f32, shape![32]>::zeros().quantize::<Q8>().into_bytes(), [0; 34]);
    /// ```
    pub fn into_bytes(self) -> Vec<u8> {
        self.blocks.into_bytes()
    }
}

impl<'a, Q: Quantization, S: Shape> QuantizedView<'a, Q, S> {
    /// Borrows the bytes of blocks, which need no alignment.
    ///
    /// # Errors
    /// If the bytes are too many or too few.
    ///
    /// ```
    /// # use shapebound::{Q4, QuantizedView, prelude::*};
    /// let error = QuantizedView::<Q4, shape![2, 32]>::from_slice(&[0; 68]).unwrap_err();
    /// assert_eq!(error.to_string(), "from_slice: shape [2, 32] takes 36 bytes as Q4, not 68");
    /// ```
    pub fn from_slice(bytes: &'a [u8]) -> Result<Self>
    where
        S: FixedShape,
    {
        const { whole_blocks(S::LENS) };
        keep_the_call!(S);
        Ok(Self::new("from_slice", bytes, S::SHAPE)?)
    }

    /// Borrows the bytes of blocks, given a shape value.
    ///
    /// # Errors
    /// If 32 does not divide the last length, or the bytes are too many or too few.
    ///
    /// ```
    /// # use shapebound::{Q4, QuantizedView, prelude::*};
    /// # struct Width;
    /// assert!(QuantizedView::<Q4, _>::from_slice_in(&[0; 36], (Dyn::<Width>::new(64),)).is_ok());
    /// ```
    pub fn from_slice_in(bytes: &'a [u8], shape: S) -> Result<Self> {
        const { whole_blocks(S::LENS) };
        keep_the_call!(S);
        Ok(Self::new("from_slice_in", bytes, shape)?)
    }
}

impl<Q: Quantization, S: Shape, B: AsRef<[u8]>> Quantized<Q, S, B> {
    pub(crate) fn new(op: &'static str, bytes: B, shape: S) -> Result<Self, Rejected<B>> {
        match shape_from::<S>(op, shape.dims().as_ref()) {
            Ok(shape) => Ok(Self { blocks: DynQuantized::new(op, bytes, shape.dims().as_ref())?, shape }),
            Err(error) => Err(Rejected::new(error, bytes)),
        }
    }

    pub(crate) fn blocks(&self) -> &DynQuantized<Q, B> {
        &self.blocks
    }

    /// The shape as a value.
    ///
    /// ```
    /// # use shapebound::{Q8, prelude::*};
    /// assert_eq!(Tensor::<f32, shape![32]>::ones().quantize::<Q8>().shape(), (Fixed::<32>,));
    /// ```
    pub fn shape(&self) -> S {
        self.shape
    }

    /// The length of each axis.
    ///
    /// ```
    /// # use shapebound::{Q8, prelude::*};
    /// assert_eq!(Tensor::<f32, shape![3, 64]>::ones().quantize::<Q8>().dims(), [3, 64]);
    /// ```
    pub fn dims(&self) -> S::Index {
        self.shape.dims()
    }

    /// The bytes of the blocks, as a GGUF file holds them.
    ///
    /// ```
    /// # use shapebound::{Q8, prelude::*};
    /// assert_eq!(Tensor::<f32, shape![32]>::full(127.0).quantize::<Q8>().as_bytes()[..3], [0x00, 0x3c, 127]);
    /// ```
    pub fn as_bytes(&self) -> &[u8] {
        self.blocks.as_bytes()
    }

    /// The weights: each integer times its block's scale, which is exact.
    ///
    /// ```
    /// # use shapebound::{Q4, prelude::*};
    /// let weight = Tensor::<f32, shape![32]>::from_fn(|[at]| (at % 16) as f32 - 8.0);
    /// assert_eq!(weight.quantize::<Q4>().dequantize(), weight);
    /// ```
    ///
    /// # Panics
    /// If there is no memory for the result.
    #[track_caller]
    pub fn dequantize(&self) -> Tensor<f32, S> {
        Target::build(weights::dequantize::<Q>(self.as_bytes(), self.blocks.dims())).or_panic()
    }

    /// Forgets the shape's type, with no copy. `try_from` goes back.
    ///
    /// ```
    /// # use shapebound::{Q8, Quantized, prelude::*};
    /// let dynamic = Tensor::<f32, shape![3, 64]>::ones().quantize::<Q8>().into_dyn();
    /// assert!(Quantized::<Q8, shape![3, 64]>::try_from(dynamic).is_ok());
    /// ```
    pub fn into_dyn(self) -> DynQuantized<Q, B> {
        self.blocks
    }
}

/// Checks the shape, with no copy. The error shows both shapes, and hands the weights back.
impl<Q: Quantization, S: Shape> TryFrom<DynQuantized<Q>> for Quantized<Q, S> {
    type Error = Rejected<DynQuantized<Q>>;

    fn try_from(blocks: DynQuantized<Q>) -> Result<Self, Self::Error> {
        const { whole_blocks(S::LENS) };
        match shape_from("try_from", blocks.dims()) {
            Ok(shape) => Ok(Self { blocks, shape }),
            Err(error) => Err(Rejected::new(error, blocks)),
        }
    }
}

/// Checks the shape. The error shows both shapes.
impl<'a, Q: Quantization, S: Shape> TryFrom<DynQuantizedView<'a, Q>> for QuantizedView<'a, Q, S> {
    type Error = Error;

    fn try_from(blocks: DynQuantizedView<'a, Q>) -> Result<Self> {
        const { whole_blocks(S::LENS) };
        Ok(Self { shape: shape_from("try_from", blocks.dims())?, blocks })
    }
}

/// Compares the lengths and the bytes.
impl<Q, S, B: AsRef<[u8]>, C: AsRef<[u8]>> PartialEq<Quantized<Q, S, C>> for Quantized<Q, S, B> {
    fn eq(&self, other: &Quantized<Q, S, C>) -> bool {
        self.blocks == other.blocks
    }
}

impl<Q, S, B: AsRef<[u8]>> Eq for Quantized<Q, S, B> {}

/// Prints the format and the lengths, as in `Q8 [3, 64]`.
impl<Q: Quantization, S, B> Debug for Quantized<Q, S, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.blocks.fmt(f)
    }
}
