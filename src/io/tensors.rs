//! The tensor types as sources and results of files.

use std::io::{self, Read, Write};
use std::vec::Vec;

use super::codec;
use super::entry::{Entry, Place, Wanted};
use crate::element::{DType, Element};
use crate::error::Result;
use crate::kinds::{DynStorage, Storage};
use crate::shape::Shape;
use crate::tensor::{DynBase, DynTensor, Source, Tensor, TensorBase};

/// What can be loaded from a file: a [`Tensor`] or a [`DynTensor`] of a built-in element type, or
/// [quantised weights](crate::Quantized). This trait is sealed.
///
/// ```
/// # #[cfg(feature = "npy")] {
/// # use shapebound::{io, prelude::*};
/// fn sample<L: io::Load>(name: &str) -> shapebound::Result<L> {
///     io::npy::load(format!("tests/files/{name}.npy"))
/// }
/// assert!(sample::<Tensor<f32, shape![2, 3, 4]>>("plain").is_ok());
/// # }
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot load a `{Self}` from a file",
    label = "expected a `Tensor` or a `DynTensor` of numbers or `bool`",
    note = "for an `Inline`, load a `Tensor` and call `to_inline`"
)]
pub trait Load: Loadable {}

/// What can be saved: any tensor or view of a built-in element type, and [quantised weights](crate::Quantized).
/// This trait is sealed.
///
/// ```
/// # #[cfg(feature = "npz")] {
/// # use shapebound::{io::{Save, npz}, prelude::*};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("a.npz");
/// let (weight, mask) = (tensor![[1.0f32, 2.0]], tensor![true, false]);
/// let named: Vec<(&str, &dyn Save)> = vec![("weight", &weight), ("mask", &mask)];
/// npz::save(&path, &named)?;
/// assert_eq!(npz::open(&path)?.entries().len(), 2);
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot save a `{Self}` to a file",
    label = "expected a tensor or a view of numbers or `bool`"
)]
pub trait Save: Savable {}

pub trait Loadable: Sized {
    type Element: Element;
    fn wanted(cast: bool) -> Wanted;
    fn from_loaded(tensor: DynTensor<Self::Element>) -> Result<Self>;
}

pub trait Savable {
    fn describe(&self) -> (DType, Vec<usize>);
    fn write_elements(&self, out: &mut dyn Write) -> io::Result<()>;
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> Load for Tensor<T, S> {}
impl<T: Element, S: Shape> Loadable for Tensor<T, S> {
    type Element = T;
    fn wanted(cast: bool) -> Wanted {
        Wanted { dtype: T::DTYPE, cast, blocks: None, lens: Some(S::LENS), fits: |dims| S::from_dims(dims).is_some() }
    }
    fn from_loaded(tensor: DynTensor<T>) -> Result<Self> {
        Ok(tensor.try_into()?)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element> Load for DynTensor<T> {}
impl<T: Element> Loadable for DynTensor<T> {
    type Element = T;
    fn wanted(cast: bool) -> Wanted {
        Wanted { dtype: T::DTYPE, cast, blocks: None, lens: None, fits: |_| true }
    }
    fn from_loaded(tensor: Self) -> Result<Self> {
        Ok(tensor)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape, K: Storage<T, S>> Save for TensorBase<T, S, K> {}
impl<T: Element, S: Shape, K: Storage<T, S>> Savable for TensorBase<T, S, K> {
    fn describe(&self) -> (DType, Vec<usize>) {
        (T::DTYPE, self.dims().as_ref().into())
    }
    fn write_elements(&self, out: &mut dyn Write) -> io::Result<()> {
        codec::write(&self.strided(), out)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, K: DynStorage<T>> Save for DynBase<T, K> {}
impl<T: Element, K: DynStorage<T>> Savable for DynBase<T, K> {
    fn describe(&self) -> (DType, Vec<usize>) {
        (T::DTYPE, self.dims().into())
    }
    fn write_elements(&self, out: &mut dyn Write) -> io::Result<()> {
        codec::write(&self.strided(), out)
    }
}

/// The bytes of a tensor's elements in a file.
#[cfg(feature = "npy")]
pub(super) fn stored_bytes(tensor: &dyn Save) -> u128 {
    let (dtype, dims) = tensor.describe();
    codec::stored_bytes(dtype, &dims)
}

/// Reads an entry that has passed the check for `wanted`.
pub(super) fn read<T: Element>(
    place: Place<'_>,
    entry: &Entry,
    (stored, wanted): (DType, Wanted),
    data: &mut dyn Read,
) -> Result<DynTensor<T>> {
    match wanted.blocks {
        Some(format) if const { matches!(T::DTYPE, DType::U8) } && stored != DType::U8 => {
            format.read_floats(place, entry, stored, data)
        }
        _ => row_major(place, entry, stored, data),
    }
}

pub(super) fn row_major<T: Element>(
    place: Place<'_>,
    entry: &Entry,
    stored: DType,
    data: &mut dyn Read,
) -> Result<DynTensor<T>> {
    let elements = codec::read(place, entry, stored, data)?;
    if !entry.column_major {
        return Ok(DynTensor::from_vec(elements, &entry.dims)?);
    }
    let dims: Vec<_> = entry.dims.iter().rev().copied().collect();
    let axes: Vec<_> = (0..dims.len() as isize).rev().collect();
    DynTensor::from_vec(elements, &dims)?
        .lend(|view| view.relayout().permute(place.op, &axes))?
        .reshaped(place.op, &entry.dims)
}
