//! Views of safetensors files that are mapped into memory, or already lie there.

#![allow(unsafe_code)]

use std::path::Path;
use std::sync::Arc;
use std::vec::Vec;
use std::{fmt, vec};

use memmap2::Mmap;

use super::codec;
use super::entry::{Place, Wanted};
use super::reader::ReaderBase;
use super::safetensors::{Checkpoint, Contents, read_bytes};
use super::tensors::Loadable;
use crate::element::{DType, Element};
use crate::error::{ErrorKind, Result};
use crate::shape::Shape;
use crate::tensor::{DynTensor, DynView, Tensor, View};

/// Maps a checkpoint into memory, so that its tensors can be viewed with no copy. It takes the same paths as
/// [`open`](super::safetensors::open).
///
/// ```
/// # use shapebound::io;
/// // SAFETY: nothing writes to this file.
/// let file = unsafe { io::safetensors::map("tests/files/mixed.safetensors") }?;
/// assert_eq!(file.view_dyn::<f32>("layer.f32")?.dims(), [3, 4]);
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Safety
/// No program may change or shorten the files until the result is dropped. Renaming another file over one, as this
/// crate's `save` functions do, is fine.
///
/// # Errors
/// As for [`open`](super::safetensors::open), or if the system cannot map a file.
pub unsafe fn map(path: impl AsRef<Path>) -> Result<Mapped> {
    let place = Place::new("map", path.as_ref());
    let checkpoint = Checkpoint::open(place)?;
    let mut shards = Vec::<Contents<'_>>::new();
    for file in &checkpoint.shards {
        // SAFETY: the caller keeps the files as they are.
        shards.push(Arc::new(unsafe { Mmap::map(file) }.map_err(|error| place.io(error))?));
    }
    Ok(Mapped { shards, reader: checkpoint.into_reader(place.path) })
}

/// Like [`map`], for one file's contents, which it borrows or owns. Views of them need an address that is a multiple of the
/// element's size. `include_bytes!` alone does not promise one, but this does:
///
/// ```
/// # use shapebound::{io, prelude::*};
/// #[repr(C, align(8))]
/// struct Aligned<Bytes: ?Sized>(Bytes);
/// static WEIGHTS: &Aligned<[u8]> =
///     &Aligned(*include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/mixed.safetensors")));
///
/// let file = io::safetensors::map_bytes(&WEIGHTS.0)?;
/// let weight: View<'_, f32, shape![3, 4]> = file.view("layer.f32")?;
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// As for [`open_bytes`](super::safetensors::open_bytes).
pub fn map_bytes<'a>(bytes: impl AsRef<[u8]> + Send + Sync + 'a) -> Result<MappedBase<'a>> {
    let contents: Contents<'a> = Arc::new(bytes);
    Ok(MappedBase { reader: read_bytes(Place::bytes("map"), contents.clone())?, shards: vec![contents] })
}

/// A safetensors checkpoint in mapped memory. Its methods are on [`MappedBase`].
///
/// ```
/// # use shapebound::{io, prelude::*};
/// // SAFETY: nothing writes to this file.
/// let file = unsafe { io::safetensors::map("tests/files/mixed.safetensors") }?;
/// let weight: View<'_, f32, shape![3, 4]> = file.view("layer.f32")?;
/// assert_eq!(file.view_dyn::<i64>("layer.i64")?.dims(), [3, 4]);
/// assert_eq!(file.reader().entries().len(), 5);
/// # Ok::<(), shapebound::Error>(())
/// ```
pub type Mapped = MappedBase<'static>;

/// A [`Mapped`] that may borrow its bytes for `'a`.
///
/// ```
/// # use shapebound::{io::safetensors, prelude::*};
/// let bytes = safetensors::save_bytes(&[("labels", &tensor![7u8, 9])])?;
/// let file: safetensors::MappedBase<'_> = safetensors::map_bytes(&bytes)?;
/// assert_eq!(file.view_dyn::<u8>("labels")?.to_vec(), [7, 9]);
/// # Ok::<(), shapebound::Error>(())
/// ```
pub struct MappedBase<'a> {
    shards: Vec<Contents<'a>>,
    reader: ReaderBase<'a>,
}

impl fmt::Debug for MappedBase<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mapped").field("reader", &self.reader).finish_non_exhaustive()
    }
}

impl<'a> MappedBase<'a> {
    /// Lends a tensor with no copy.
    ///
    /// ```
    /// # use shapebound::{io, prelude::*};
    /// // SAFETY: nothing writes to this file.
    /// let file = unsafe { io::safetensors::map("tests/files/mixed.safetensors") }?;
    /// let weight: View<'_, f32, shape![3, 4]> = file.view("layer.f32")?;
    /// assert_eq!(weight[[2, 1]], 9.0);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the name is missing, or the element type or shape is not the view's. Also if the bytes cannot serve as they
    /// lie: they are misaligned, as older writers left them, or the machine is big-endian, or a `bool` is not 0 or 1.
    /// [`ReaderBase::load`] copies such a tensor.
    pub fn view<T: Element, S: Shape>(&self, name: &str) -> Result<View<'_, T, S>> {
        let (elements, dims) = self.elements("view", name, Tensor::<T, S>::wanted(false))?;
        DynView::from_slice(elements, dims)?.try_into()
    }

    /// Like [`view`](Self::view), for a tensor of any shape.
    ///
    /// ```
    /// # use shapebound::io;
    /// // SAFETY: nothing writes to this file.
    /// let file = unsafe { io::safetensors::map("tests/files/mixed.safetensors") }?;
    /// assert_eq!(file.view_dyn::<i64>("layer.i64")?.dims(), [3, 4]);
    /// assert!(file.view_dyn::<f32>("layer.i64").is_err());
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`view`](Self::view).
    pub fn view_dyn<T: Element>(&self, name: &str) -> Result<DynView<'_, T>> {
        let (elements, dims) = self.elements("view_dyn", name, DynTensor::<T>::wanted(false))?;
        DynView::from_slice(elements, dims)
    }

    /// The same checkpoint, for listing, and for loading copies.
    ///
    /// ```
    /// # use shapebound::{io, prelude::*};
    /// // SAFETY: nothing writes to this file.
    /// let file = unsafe { io::safetensors::map("tests/files/mixed.safetensors") }?;
    /// let widened: DynTensor<f32> = file.reader().load_cast("layer.bf16")?;
    /// assert_eq!(widened.dims(), [3, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn reader(&self) -> &ReaderBase<'a> {
        &self.reader
    }

    pub(super) fn elements<T: Element>(
        &self,
        op: &'static str,
        name: &str,
        wanted: Wanted,
    ) -> Result<(&[T], &[usize])> {
        let (place, shard, entry) = self.reader.find(op, name)?;
        let stored = entry.check(place, wanted)?;
        place.count(&entry.dims)?;
        let bytes = &(*self.shards[shard]).as_ref()[entry.offset as usize..]
            [..codec::stored_bytes(stored, &entry.dims) as usize];
        assert!(!T::IS_CUSTOM, "`check` refuses it");
        let start = bytes.as_ptr().cast::<T>();
        let obstacle = if bytes.is_empty() {
            return Ok((&[], &entry.dims));
        } else if !start.is_aligned() {
            "its data is not aligned"
        } else if cfg!(target_endian = "big") && size_of::<T>() > 1 {
            "this machine is big-endian"
        } else if T::DTYPE == DType::Bool && bytes.iter().any(|&byte| byte > 1) {
            "it has bytes other than 0 and 1"
        } else {
            // SAFETY: the bytes are aligned, live as long as `self`, and do not change, as `map`'s caller promised of a file.
            // Every built-in `Element` but `bool`, which was just checked, is valid for any bits.
            return Ok((unsafe { core::slice::from_raw_parts(start, bytes.len() / size_of::<T>()) }, &entry.dims));
        };
        Err(place.error(ErrorKind::Format, format_args!("{obstacle}, so it cannot be viewed; `load` copies it")))
    }
}
