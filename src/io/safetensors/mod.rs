//! Safetensors checkpoints, whole or sharded.
//!
//! ```
//! # use shapebound::{io::safetensors, prelude::*};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("a.safetensors");
//! let (weight, bias) = (tensor![[1.0f32, 2.0], [3.0, 4.0]], tensor![0.5f32, 1.5]);
//! safetensors::save_with_metadata(&path, &[("weight", &weight), ("bias", &bias)], &[("format", "pt")])?;
//! let bias: Tensor<f32, shape![2]> = safetensors::open(&path)?.load("bias")?;
//! assert_eq!(bias.to_vec(), [0.5, 1.5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod header;

use core::cmp::Reverse;
use core::fmt::Display;
use std::boxed::Box;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path};
use std::string::String;
use std::sync::{Arc, Mutex, PoisonError};
use std::vec;
use std::vec::Vec;

use ::safetensors::Dtype;
use ::safetensors::tensor::TensorInfo;
use serde::ser::{SerializeMap, Serializer};

use self::header::{Header, MAX_NAMES, METADATA};
use super::destination::{Destination, Disk, Memory};
use super::entry::{Entry, Place};
pub use super::mapped::{Mapped, MappedBase, map, map_bytes};
use super::reader::{self, Consume, Reader, ReaderBase, Source};
use super::tensors::Save;
use super::{codec, disk};
use crate::element::DType;
use crate::error::{ErrorKind, Result};

/// The format's limit on a header, which serves for an index too.
const MAX_HEADER_BYTES: u64 = 100_000_000;

const TYPES: [(Dtype, DType); 15] = [
    (Dtype::BOOL, DType::Bool),
    (Dtype::I8, DType::I8),
    (Dtype::I16, DType::I16),
    (Dtype::I32, DType::I32),
    (Dtype::I64, DType::I64),
    (Dtype::U8, DType::U8),
    (Dtype::U16, DType::U16),
    (Dtype::U32, DType::U32),
    (Dtype::U64, DType::U64),
    (Dtype::U64, DType::Usize),
    (Dtype::F16, DType::F16),
    (Dtype::BF16, DType::BF16),
    (Dtype::F32, DType::F32),
    (Dtype::F64, DType::F64),
    (Dtype::C64, DType::ComplexF32),
];

/// Opens a checkpoint and reads its headers.
///
/// A path that ends in `.json` is the index of a sharded checkpoint, such as `model.safetensors.index.json`.
///
/// ```
/// # use shapebound::{io::safetensors, prelude::*};
/// let file = safetensors::open("tests/files/mixed.safetensors")?;
/// assert_eq!(file.load::<DynTensor<f32>>("layer.f32")?.dims(), [3, 4]);
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// If a file cannot be read or is malformed; a header or an index has more than 100 MB or 2,000,000 names; or an index
/// names a shard outside its folder or a tensor that its shard lacks.
pub fn open(path: impl AsRef<Path>) -> Result<Reader> {
    Ok(Checkpoint::open(Place::new("open", path.as_ref()))?.into_reader(path.as_ref()))
}

/// Like [`open`], from one file's contents, which it borrows or owns and does not copy. They may have any alignment. Owned
/// and `'static` bytes give a plain [`Reader`].
///
/// ```
/// # use shapebound::{io::safetensors, prelude::*};
/// let file = safetensors::open_bytes(std::fs::read("tests/files/mixed.safetensors")?)?; // or `include_bytes!`
/// assert_eq!(file.load::<DynTensor<f32>>("layer.f32")?.dims(), [3, 4]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the bytes are malformed, or their header has more than 100 MB or 2,000,000 names.
pub fn open_bytes<'a>(bytes: impl AsRef<[u8]> + Send + Sync + 'a) -> Result<ReaderBase<'a>> {
    read_bytes(Place::bytes("open"), Arc::new(bytes))
}

/// Writes tensors or views by name. An existing file is replaced only once the new one is whole.
///
/// ```
/// # use shapebound::{io::safetensors, prelude::*};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("a.safetensors");
/// safetensors::save(&path, &[("bias", &tensor![0.5f32, 1.5])])?;
/// assert_eq!(safetensors::open(&path)?.load::<DynTensor<f32>>("bias")?.to_vec(), [0.5, 1.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the file cannot be written, a name is repeated or is `__metadata__`, a rank is above 64, or an element type is
/// `Complex<f64>`, which the format lacks.
pub fn save(path: impl AsRef<Path>, tensors: &[(&str, &dyn Save)]) -> Result<()> {
    save_with_metadata(path, tensors, &[])
}

/// Like [`save`], with free text for the header, as pairs of key and value. Of two pairs with one key, the last is kept.
///
/// ```
/// # use shapebound::{io::safetensors, prelude::*};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("a.safetensors");
/// safetensors::save_with_metadata(&path, &[("bias", &tensor![0.5f32])], &[("epoch", "3")])?;
/// assert_eq!(safetensors::open(&path)?.metadata()["epoch"], "3");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As for [`save`].
pub fn save_with_metadata(
    path: impl AsRef<Path>,
    tensors: &[(&str, &dyn Save)],
    metadata: &[(&str, &str)],
) -> Result<()> {
    write::<Disk>(Place::new("save", path.as_ref()), tensors, metadata)
}

/// The bytes that [`save`] would write.
///
/// ```
/// # use shapebound::{io::safetensors, prelude::*};
/// let bytes = safetensors::save_bytes(&[("bias", &tensor![0.5f32, 1.5])])?;
/// assert_eq!(safetensors::open_bytes(bytes)?.load("bias"), Ok(tensor![0.5f32, 1.5]));
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// If [`save`] would refuse a name or a tensor, or the bytes do not fit in memory.
pub fn save_bytes(tensors: &[(&str, &dyn Save)]) -> Result<Vec<u8>> {
    save_bytes_with_metadata(tensors, &[])
}

/// The bytes that [`save_with_metadata`] would write.
///
/// ```
/// # use shapebound::io::safetensors;
/// let bytes = safetensors::save_bytes_with_metadata(&[], &[("epoch", "3")])?;
/// assert_eq!(safetensors::open_bytes(bytes)?.metadata()["epoch"], "3");
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// As for [`save_bytes`].
pub fn save_bytes_with_metadata(tensors: &[(&str, &dyn Save)], metadata: &[(&str, &str)]) -> Result<Vec<u8>> {
    write::<Memory>(Place::bytes("save"), tensors, metadata)
}

#[derive(Default)]
pub(super) struct Checkpoint {
    pub(super) shards: Vec<File>,
    /// As in a [`Reader`].
    entries: Vec<(usize, Entry)>,
    metadata: BTreeMap<String, String>,
}

impl Checkpoint {
    pub(super) fn open(place: Place<'_>) -> Result<Self> {
        let sharded = place.path.extension().is_some_and(|extension| extension == "json");
        if sharded { Self::open_index(place) } else { Self::open_file(place) }
    }

    pub(super) fn into_reader(self, path: &Path) -> Reader {
        let source = Box::new(Shards(self.shards.into_iter().map(Mutex::new).collect()));
        Reader { path: path.into(), entries: self.entries, metadata: self.metadata, source }
    }

    fn open_file(place: Place<'_>) -> Result<Self> {
        let (mut file, len) = disk::open(place)?;
        let Header { entries, metadata, .. } = read_header(place, &mut file, len)?;
        Ok(Self { shards: vec![file], entries, metadata })
    }

    fn open_index(place: Place<'_>) -> Result<Self> {
        let (mut file, len) = disk::open(place)?;
        check_size(place, "index", len)?;
        let weight_map = header::read_index(place, &mut file, len)?;

        let mut names_by_shard = BTreeMap::<&Path, Vec<&String>>::new();
        for (name, shard) in &weight_map {
            let downward = |part: Component<'_>| matches!(part, Component::Normal(_) | Component::CurDir);
            let path = Path::new(shard);
            if path.file_name().is_none() || !path.components().all(downward) {
                return Err(place
                    .tensor(name)
                    .malformed(format_args!("{shard:?} is not a file in the index's folder")));
            }
            names_by_shard.entry(path).or_default().push(name);
        }

        let mut whole = Self::default();
        for (shard, names) in names_by_shard {
            let path = place.path.with_file_name(shard);
            let place = Place::new(place.op, &path);
            let mut shard = Self::open_file(place)?;
            for name in names {
                let missing = || place.tensor(name).malformed("the index lists it, but this shard lacks it");
                let (_, entry) = reader::named(&shard.entries, name).ok_or_else(missing)?;
                whole.entries.push((whole.shards.len(), entry.clone()));
            }
            whole.shards.append(&mut shard.shards);
            whole.metadata.append(&mut shard.metadata);
        }
        whole.entries.sort_unstable_by(|(_, a), (_, b)| a.name.cmp(&b.name));
        Ok(whole)
    }
}

/// Reads up to the data, and checks that a file of `len` bytes holds exactly that.
fn read_header(place: Place<'_>, file: &mut dyn Read, len: u64) -> Result<Header> {
    let foreign = |why: &dyn Display| place.malformed(format_args!("it is not a safetensors file: {why}"));
    if len < 8 {
        return Err(foreign(&format_args!("it has only {len} bytes")));
    }
    let mut start = [0; 8];
    file.read_exact(&mut start).map_err(|error| place.io(error))?;
    let header_len = u64::from_le_bytes(start);
    if &start == b"version " {
        return Err(foreign(&"it is a Git LFS pointer, which `git lfs pull` replaces with the real file"));
    } else if header_len > len - 8 {
        return Err(foreign(&format_args!("its header claims {header_len} bytes, in a file of {len}")));
    }
    check_size(place, "header", header_len)?;

    let header = header::read(place, file, header_len)?;
    let (data_len, held) = (header.data_len, len - 8 - header_len);
    if data_len != held {
        return Err(place.malformed(format_args!("its header claims {data_len} bytes of data, and it has {held}")));
    }
    Ok(header)
}

fn check_size(place: Place<'_>, what: &str, bytes: u64) -> Result<()> {
    if bytes <= MAX_HEADER_BYTES {
        return Ok(());
    }
    Err(place
        .error(ErrorKind::Limit, format_args!("the {what} takes {bytes} bytes, and the limit is {MAX_HEADER_BYTES}")))
}

struct Shards(Vec<Mutex<File>>);

impl Source for Shards {
    fn read(&self, place: Place<'_>, part: usize, entry: &Entry, consume: Consume<'_>) -> Result<()> {
        let mut file = self.0[part].lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(entry.offset)).map_err(|error| place.io(error))?;
        consume(&mut *file)
    }
}

/// One file's contents.
pub(super) type Contents<'a> = Arc<dyn AsRef<[u8]> + Send + Sync + 'a>;

pub(super) fn read_bytes<'a>(place: Place<'_>, contents: Contents<'a>) -> Result<ReaderBase<'a>> {
    let bytes = (*contents).as_ref();
    let Header { entries, metadata, .. } = read_header(place, &mut { bytes }, bytes.len() as u64)?;
    Ok(ReaderBase { path: place.path.into(), entries, metadata, source: Box::new(contents) })
}

impl Source for Contents<'_> {
    fn read(&self, _: Place<'_>, _: usize, entry: &Entry, consume: Consume<'_>) -> Result<()> {
        consume(&mut &(**self).as_ref()[entry.offset as usize..])
    }
}

/// The library's own writer wants each tensor as one block of bytes, makes files that only their owner can read, and
/// gives the metadata another order each time.
fn write<To: Destination>(
    place: Place<'_>,
    tensors: &[(&str, &dyn Save)],
    metadata: &[(&str, &str)],
) -> Result<To::Saved> {
    reader::check_distinct(place.op, place.path, tensors)?;
    // With the widest elements first, every tensor is aligned, so that it can be viewed in a mapped file.
    let mut tensors = tensors.to_vec();
    tensors.sort_by_cached_key(|&(name, tensor)| (Reverse(codec::stored_size(tensor.describe().0)), name));

    let (mut infos, mut start) = (Vec::new(), 0);
    for &(name, tensor) in &tensors {
        let (place, (dtype, shape)) = (place.tensor(name), tensor.describe());
        if name == METADATA {
            return Err(place.error(ErrorKind::Argument, "the format reserves this name"));
        }
        place.check_rank(&shape)?;
        let Some(&(stored, _)) = TYPES.iter().find(|&&(_, known)| known == dtype) else {
            return Err(place.error(ErrorKind::ElementType, format_args!("safetensors has no {dtype}; cast it")));
        };
        let end = usize::try_from(start as u128 + codec::stored_bytes(dtype, &shape)).ok();
        // Readers count the bits in 64 of them.
        let end = end.filter(|&end| end as u64 <= u64::MAX / 8);
        let end = end.ok_or_else(|| place.error(ErrorKind::Limit, "the file would be too large"))?;
        infos.push((name, TensorInfo { dtype: stored, shape, data_offsets: (start, end) }));
        start = end;
    }

    let metadata: BTreeMap<_, _> = metadata.iter().copied().collect();
    let names = infos.len() + metadata.len();
    if names > MAX_NAMES {
        let detail = format_args!("it has {names} tensors and metadata keys, and the limit is {MAX_NAMES}");
        return Err(place.error(ErrorKind::Limit, detail));
    }
    let header = header_bytes(&infos, &metadata).map_err(|error| place.io(error.into()))?;
    check_size(place, "header", header.len() as u64)?;
    To::save(place, 8 + header.len() as u128 + start as u128, &|out| {
        out.write_all(&(header.len() as u64).to_le_bytes())?;
        out.write_all(&header)?;
        tensors.iter().try_for_each(|(_, tensor)| tensor.write_elements(out))
    })
}

fn header_bytes(tensors: &[(&str, TensorInfo)], metadata: &BTreeMap<&str, &str>) -> serde_json::Result<Vec<u8>> {
    let mut json = serde_json::Serializer::new(Vec::new());
    let mut object = json.serialize_map(None)?;
    if !metadata.is_empty() {
        object.serialize_entry(METADATA, metadata)?;
    }
    tensors.iter().try_for_each(|(name, info)| object.serialize_entry(name, info))?;
    object.end()?;
    let mut bytes = json.into_inner();
    bytes.resize(bytes.len().next_multiple_of(8), b' ');
    Ok(bytes)
}
