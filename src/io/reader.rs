//! Files of named tensors.

use std::boxed::Box;
use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

use super::entry::{Entry, Place, Wanted};
use super::tensors::{self, Load, Save};
use crate::element::Element;
use crate::error::{ErrorKind, Result};
use crate::tensor::DynTensor;

/// Where a format keeps its tensors' bytes.
pub(super) trait Source: Send + Sync {
    /// Calls `consume` with the entry's data. `part` is the index of its shard or archive member.
    fn read(&self, place: Place<'_>, part: usize, entry: &Entry, consume: Consume<'_>) -> Result<()>;
}
pub(super) type Consume<'a> = &'a mut dyn FnMut(&mut dyn Read) -> Result<()>;

/// An open npz archive or safetensors checkpoint.
///
/// It holds only the headers. Each load reads one tensor, straight into its result. Its methods are on [`ReaderBase`].
///
/// ```
/// # #[cfg(feature = "safetensors")] {
/// # use shapebound::{io, prelude::*};
/// let file = io::safetensors::open("tests/files/mixed.safetensors").unwrap();
/// let fixed: Tensor<f32, shape![3, 4]> = file.load("layer.f32").unwrap();
/// let any_shape: DynTensor<i64> = file.load("layer.i64").unwrap();
/// let widened: Tensor<f32, shape![3, 4]> = file.load_cast("layer.bf16").unwrap();
///
/// assert_eq!(file.entries().len(), 5);
/// assert_eq!(file.entry("layer.u8").unwrap().dims(), [3, 4]);
/// assert_eq!(file.metadata()["format"], "pt");
/// # }
/// ```
pub type Reader = ReaderBase<'static>;

/// A [`Reader`] that may borrow its bytes for `'a`. It has the methods of both.
///
/// ```
/// # #[cfg(feature = "safetensors")] {
/// # use shapebound::{io, prelude::*};
/// fn weight(file: &io::ReaderBase<'_>) -> shapebound::Result<Tensor<f32, shape![3, 4]>> {
///     file.load("layer.f32")
/// }
/// let path = "tests/files/mixed.safetensors";
/// let bytes = std::fs::read(path)?;
/// assert_eq!(weight(&io::safetensors::open_bytes(&bytes)?)?, weight(&io::safetensors::open(path)?)?);
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ReaderBase<'a> {
    pub(super) path: PathBuf,
    /// Each entry, with the index of its shard or archive member, in the order of their names.
    pub(super) entries: Vec<(usize, Entry)>,
    pub(super) metadata: BTreeMap<String, String>,
    pub(super) source: Box<dyn Source + 'a>,
}

impl ReaderBase<'_> {
    /// Reads a tensor as a `Tensor` or a `DynTensor`.
    ///
    /// ```
    /// # #[cfg(feature = "safetensors")] {
    /// # use shapebound::{io, prelude::*};
    /// let file = io::safetensors::open("tests/files/mixed.safetensors")?;
    /// let weight: Tensor<f32, shape![3, 4]> = file.load("layer.f32")?;
    /// assert_eq!(weight[[2, 1]], 9.0);
    /// # }
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the name is missing, the element type or shape is not the result's, or the data cannot be read.
    pub fn load<L: Load>(&self, name: &str) -> Result<L> {
        self.read("load", name, L::wanted(false)).and_then(L::from_loaded)
    }

    /// Like [`load`](Self::load), but converts from any stored element type, as `cast` does. For
    /// [quantised weights](crate::Quantized), floats are quantised as they are read.
    ///
    /// ```
    /// # #[cfg(feature = "safetensors")] {
    /// # use shapebound::{io, prelude::*};
    /// let file = io::safetensors::open("tests/files/mixed.safetensors")?;
    /// let weight: Tensor<f32, shape![3, 4]> = file.load_cast("layer.bf16")?;
    /// assert_eq!(weight[[2, 1]], 9.0);
    /// # }
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the name is missing, the shape is not the result's, or the data cannot be read.
    pub fn load_cast<L: Load>(&self, name: &str) -> Result<L> {
        self.load_cast_for("load_cast", name)
    }

    /// As [`Self::load_cast`], with errors that name the caller's operation.
    pub(crate) fn load_cast_for<L: Load>(&self, op: &'static str, name: &str) -> Result<L> {
        self.read(op, name, L::wanted(true)).and_then(L::from_loaded)
    }

    /// Describes every tensor, in the order of their names.
    ///
    /// ```
    /// # #[cfg(feature = "safetensors")] {
    /// # use shapebound::io;
    /// let file = io::safetensors::open("tests/files/mixed.safetensors")?;
    /// assert_eq!(file.entries().next().unwrap().to_string(), "layer.bf16: bf16 [3, 4]");
    /// # }
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn entries(&self) -> impl ExactSizeIterator<Item = &Entry> + DoubleEndedIterator + Clone {
        self.entries.iter().map(|(_, entry)| entry)
    }

    /// Describes one tensor, if the file has it.
    ///
    /// ```
    /// # #[cfg(feature = "safetensors")] {
    /// # use shapebound::io;
    /// let file = io::safetensors::open("tests/files/mixed.safetensors")?;
    /// assert_eq!(file.entry("layer.u8").unwrap().dims(), [3, 4]);
    /// assert_eq!(file.entry("absent"), None);
    /// # }
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        named(&self.entries, name).map(|(_, entry)| entry)
    }

    /// The free text in a safetensors header. An npz archive has none.
    ///
    /// ```
    /// # #[cfg(feature = "safetensors")] {
    /// # use shapebound::io;
    /// let file = io::safetensors::open("tests/files/mixed.safetensors")?;
    /// assert_eq!(file.metadata()["format"], "pt");
    /// # }
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.metadata
    }

    fn read<T: Element>(&self, op: &'static str, name: &str, wanted: Wanted) -> Result<DynTensor<T>> {
        let (place, part, entry) = self.find(op, name)?;
        let stored = entry.check(place, wanted)?;
        let mut loaded = None;
        self.source.read(place, part, entry, &mut |data| {
            loaded = Some(tensors::read(place, entry, (stored, wanted), data)?);
            Ok(())
        })?;
        Ok(loaded.expect("a source calls its consumer or fails"))
    }

    pub(super) fn find<'a>(&'a self, op: &'static str, name: &str) -> Result<(Place<'a>, usize, &'a Entry)> {
        let place = Place::new(op, &self.path);
        match named(&self.entries, name) {
            Some((part, entry)) => Ok((place.tensor(&entry.name), *part, entry)),
            None if self.entries.is_empty() => {
                Err(place
                    .error(ErrorKind::MissingTensor, format_args!("no tensor is named {name:?}; the file has none")))
            }
            None => {
                let nearest = nearest(name, self.entries().map(Entry::name));
                let detail = format_args!("no tensor is named {name:?}; the nearest names are {nearest:?}");
                Err(place.error(ErrorKind::MissingTensor, detail))
            }
        }
    }
}

impl fmt::Debug for ReaderBase<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("path", &self.path).field("tensors", &self.entries.len()).finish()
    }
}

/// Searches entries that are in the order of their names.
pub(super) fn named<'a>(entries: &'a [(usize, Entry)], name: &str) -> Option<&'a (usize, Entry)> {
    entries.binary_search_by_key(&name, |(_, entry)| entry.name()).ok().map(|at| &entries[at])
}

/// Up to three names. One that only adds or drops a prefix comes first, as that is the usual mistake.
fn nearest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    // The distance takes time in the product of the lengths.
    let start = |name: &'a str| &name[..name.floor_char_boundary(200)];
    let short = &wanted[..wanted.floor_char_boundary(200)];
    let differs = |name: &str| !name.ends_with(wanted) && !wanted.ends_with(name);
    let mut ranked: Vec<_> = names.map(|name| (differs(name), strsim::levenshtein(short, start(name)), name)).collect();
    ranked.sort_unstable();
    ranked.iter().take(3).map(|&(_, _, name)| start(name)).collect()
}

/// Refuses a list in which one tensor would hide another.
pub(super) fn check_distinct(op: &'static str, path: &Path, tensors: &[(&str, &dyn Save)]) -> Result<()> {
    let mut seen = std::collections::BTreeSet::new();
    match tensors.iter().find(|(name, _)| !seen.insert(name)) {
        Some((name, _)) => Err(Place::new(op, path).tensor(name).error(ErrorKind::Argument, "the name is given twice")),
        None => Ok(()),
    }
}
