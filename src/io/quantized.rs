//! Quantised weights in files, as tensors of `u8` whose last axis holds the blocks of a row.

use std::io::{self, Read, Write};
use std::vec::Vec;

use super::codec;
use super::entry::{Entry, Place, Wanted};
use super::tensors::{self, Load, Loadable, Savable, Save};
use crate::element::blocks::Quantization;
use crate::element::{DType, Element};
use crate::error::Result;
use crate::exec::weights::{Blocks, byte_dims, weight_dims};
use crate::shape::{Shape, project::whole_blocks};
use crate::storage::fresh;
use crate::tensor::{DynQuantized, DynTensor, DynView, Quantized, shape_from};

/// What loading needs to know of `Q8` or `Q4`.
#[derive(Clone, Copy)]
pub(super) struct BlockFormat {
    pub(super) name: &'static str,
    /// Of one block.
    pub(super) bytes: usize,
    quantize: fn(&[f32]) -> Result<Vec<u8>>,
}

impl BlockFormat {
    /// The bytes of the blocks of an entry of floats. Unless those must be transposed, few are in memory at once.
    pub(super) fn read_floats<Byte: Element>(
        self,
        place: Place<'_>,
        entry: &Entry,
        stored: DType,
        data: &mut dyn Read,
    ) -> Result<DynTensor<Byte>> {
        let dims = byte_dims(place.op, &entry.dims, self.bytes)?;
        let mut blocks = codec::room_for(place, &dims, fresh::with_exact_capacity)?;
        let mut add = |floats: &[f32]| (self.quantize)(floats).map(|new| codec::decode(&new, DType::U8, &mut blocks));
        if entry.column_major {
            add(&tensors::row_major(place, entry, stored, data)?.into_vec())?;
        } else {
            let mut floats = Vec::new();
            codec::read_pieces(place, entry, stored, data, &mut |bytes| {
                floats.clear();
                codec::decode(bytes, stored, &mut floats);
                add(&floats)
            })?;
        }
        Ok(DynTensor::from_vec(blocks, &dims)?)
    }
}

/// Takes bytes of the lengths `dims` as the blocks of weights of the shape `S`.
fn typed<Q: Quantization, S: Shape, B: AsRef<[u8]>>(
    op: &'static str,
    bytes: B,
    dims: &[usize],
) -> Result<Quantized<Q, S, B>> {
    const { whole_blocks(S::LENS) };
    Ok(Quantized::new(op, bytes, shape_from(op, &weight_dims::<Blocks<Q>>(dims))?)?)
}

/// Whether bytes of these lengths are whole blocks.
fn are_blocks<Q: Quantization>(dims: &[usize]) -> bool {
    dims.last().is_some_and(|bytes| bytes.is_multiple_of(Q::BYTES))
}

#[diagnostic::do_not_recommend]
impl<Q: Quantization, S: Shape> Load for Quantized<Q, S> {}
impl<Q: Quantization, S: Shape> Loadable for Quantized<Q, S> {
    type Element = u8;
    fn wanted(cast: bool) -> Wanted {
        let fits = |dims: &[usize]| are_blocks::<Q>(dims) && S::from_dims(&weight_dims::<Blocks<Q>>(dims)).is_some();
        Wanted { lens: Some(S::LENS), fits, ..DynQuantized::<Q>::wanted(cast) }
    }
    fn from_loaded(bytes: DynTensor<u8>) -> Result<Self> {
        let (bytes, dims) = bytes.into_parts();
        typed("load", bytes, &dims)
    }
}

#[diagnostic::do_not_recommend]
impl<Q: Quantization> Load for DynQuantized<Q> {}
impl<Q: Quantization> Loadable for DynQuantized<Q> {
    type Element = u8;
    fn wanted(cast: bool) -> Wanted {
        let quantize = |floats: &[f32]| Ok(DynView::from_slice(floats, &[floats.len()])?.quantize::<Q>()?.into_bytes());
        let format = BlockFormat { name: Q::NAME, bytes: Q::BYTES, quantize };
        Wanted { fits: are_blocks::<Q>, blocks: Some(format), ..DynTensor::<u8>::wanted(cast) }
    }
    fn from_loaded(bytes: DynTensor<u8>) -> Result<Self> {
        let (bytes, dims) = bytes.into_parts();
        Ok(Self::new("load", bytes, &weight_dims::<Blocks<Q>>(&dims))?)
    }
}

#[diagnostic::do_not_recommend]
impl<Q: Quantization, B: AsRef<[u8]>> Save for DynQuantized<Q, B> {}
impl<Q: Quantization, B: AsRef<[u8]>> Savable for DynQuantized<Q, B> {
    fn describe(&self) -> (DType, Vec<usize>) {
        (DType::U8, self.byte_rows().dims().into())
    }
    fn write_elements(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.as_bytes())
    }
}

#[diagnostic::do_not_recommend]
impl<Q: Quantization, S: Shape, B: AsRef<[u8]>> Save for Quantized<Q, S, B> {}
impl<Q: Quantization, S: Shape, B: AsRef<[u8]>> Savable for Quantized<Q, S, B> {
    fn describe(&self) -> (DType, Vec<usize>) {
        self.blocks().describe()
    }
    fn write_elements(&self, out: &mut dyn Write) -> io::Result<()> {
        self.blocks().write_elements(out)
    }
}

#[cfg(feature = "safetensors")]
impl super::mapped::MappedBase<'_> {
    /// Lends quantised weights with no copy. The file holds them as `save` writes them: as `u8`, with the blocks of a
    /// row on the last axis.
    ///
    /// ```
    /// # use shapebound::{Q8, QuantizedView, io, prelude::*};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("model.safetensors");
    /// let weight = Tensor::<f32, shape![3, 64]>::ones().quantize::<Q8>();
    /// io::safetensors::save(&path, &[("weight", &weight)])?;
    /// // SAFETY: nothing writes to this file.
    /// let file = unsafe { io::safetensors::map(&path) }?;
    /// let mapped: QuantizedView<'_, Q8, shape![3, 64]> = file.view_quantized("weight")?;
    /// assert_eq!(mapped, weight);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the name is missing, or its tensor is not the bytes of weights of this format and shape.
    pub fn view_quantized<Q: Quantization, S: Shape>(&self, name: &str) -> Result<crate::QuantizedView<'_, Q, S>> {
        let (bytes, dims) = self.elements("view_quantized", name, Quantized::<Q, S>::wanted(false))?;
        typed("view_quantized", bytes, dims)
    }
}
