//! Quantised weights in files, as tensors of `u8` whose last axis holds the blocks of a row.

use std::io::{self, Write};
use std::vec::Vec;

use super::entry::Wanted;
use super::tensors::{Load, Loadable, Savable, Save};
use crate::element::DType;
use crate::element::blocks::Quantization;
use crate::error::Result;
use crate::exec::weights::{Blocks, weight_dims};
use crate::shape::{Shape, project::whole_blocks};
use crate::tensor::{DynQuantized, DynTensor, Quantized, shape_from};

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
    /// Never casts, since no other type holds blocks.
    fn wanted(_: bool) -> Wanted {
        Wanted { fits: are_blocks::<Q>, blocks: Some(Q::NAME), ..DynTensor::<u8>::wanted(false) }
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
