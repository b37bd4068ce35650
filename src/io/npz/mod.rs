//! NumPy's `.npz` archives of named arrays, stored or compressed.
//!
//! ```
//! # use shapebound::{io::npz, prelude::*};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("a.npz");
//! let (points, labels) = (tensor![[0.5f32, 1.5], [2.5, 3.5]], tensor![7u8, 9]);
//! npz::save_compressed(&path, &[("points", &points), ("labels", &labels)])?;
//! let labels: Tensor<u8, shape![2]> = npz::open(&path)?.load("labels")?;
//! assert!(npz::open_with_limit(&path, 100).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod write;

use std::boxed::Box;
use std::collections::BTreeMap;
use std::format;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;
use std::string::String;
use std::sync::{Mutex, PoisonError};
use std::vec::Vec;

use zip::read::{ArchiveOffset, Config};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use self::write::write_archive;
use super::destination::{Disk, Memory};
use super::entry::{Entry, Place};
use super::reader::{Consume, Reader, ReaderBase, Source};
use super::tensors::Save;
use super::{disk, npy};
use crate::error::{Error, ErrorKind, Result};

const DEFAULT_LIMIT: u64 = 4 << 30;
/// Deflate spends at least two bits on a run of 258 bytes.
const MAX_DEFLATE_RATIO: u64 = 1032;
const SUFFIX: &str = ".npy";

trait Input: Read + Seek + Send {}
impl<R: Read + Seek + Send> Input for R {}

type Zip<'a> = ZipArchive<Box<dyn Input + 'a>>;

/// Opens an archive and reads its arrays' headers. Folders and other files in it are ignored.
///
/// ```
/// # use shapebound::{io::npz, prelude::*};
/// let file = npz::open("tests/files/compressed.npz")?;
/// assert_eq!(file.load::<DynTensor<f32>>("weights")?.dims(), [2, 3, 4]);
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// If the file cannot be read or is malformed; an array is encrypted, or compressed by a method other than deflate; or
/// the compressed arrays unpack to more than 4 GiB in all. [`open_with_limit`] allows more.
pub fn open(path: impl AsRef<Path>) -> Result<Reader> {
    open_with_limit(path, DEFAULT_LIMIT)
}

/// Like [`open`], with your own limit on the bytes that the compressed arrays unpack to.
///
/// ```
/// # use shapebound::{ErrorKind, io::npz};
/// let path = "tests/files/compressed.npz";
/// assert!(npz::open_with_limit(path, 1 << 20).is_ok());
/// assert_eq!(npz::open_with_limit(path, 100).unwrap_err().kind(), ErrorKind::Limit);
/// ```
///
/// # Errors
/// As for [`open`], with this limit in place of 4 GiB.
pub fn open_with_limit(path: impl AsRef<Path>, unpacked_bytes: u64) -> Result<Reader> {
    let place = Place::new("open", path.as_ref());
    let (file, len) = disk::open(place)?;
    read_archive(place, Box::new(BufReader::new(file)), len, unpacked_bytes)
}

/// Like [`open`], from an archive's contents, which it borrows or owns and does not copy. Owned and `'static` bytes give a
/// plain [`Reader`].
///
/// ```
/// # use shapebound::{io::npz, prelude::*};
/// let file = npz::open_bytes(std::fs::read("tests/files/compressed.npz")?)?; // or `include_bytes!`
/// assert_eq!(file.load::<DynTensor<f32>>("weights")?.dims(), [2, 3, 4]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As for [`open`].
pub fn open_bytes<'a>(bytes: impl AsRef<[u8]> + Send + 'a) -> Result<ReaderBase<'a>> {
    open_bytes_with_limit(bytes, DEFAULT_LIMIT)
}

/// Like [`open_with_limit`], from an archive's contents.
///
/// ```
/// # use shapebound::{io::npz, prelude::*};
/// let bytes = npz::save_compressed_bytes(&[("zeros", &Tensor::<u8, shape![10_000]>::zeros())])?;
/// assert!(npz::open_bytes_with_limit(&bytes, 10_000).is_err());
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// As for [`open_with_limit`].
pub fn open_bytes_with_limit<'a>(bytes: impl AsRef<[u8]> + Send + 'a, unpacked_bytes: u64) -> Result<ReaderBase<'a>> {
    let len = bytes.as_ref().len() as u64;
    read_archive(Place::bytes("open"), Box::new(Cursor::new(bytes)), len, unpacked_bytes)
}

/// Writes tensors or views by name, as `numpy.savez` does. An existing file is replaced only once the new one is whole.
///
/// ```
/// # use shapebound::{io::npz, prelude::*};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("a.npz");
/// npz::save(&path, &[("points", &tensor![0.5f32, 1.5]), ("labels", &tensor![7u8, 9])])?;
/// assert_eq!(npz::open(&path)?.load::<DynTensor<u8>>("labels")?.to_vec(), [7, 9]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the file cannot be written; a name is repeated, has a NUL or is over 65,457 bytes; or [`npy::save`] would refuse
/// a tensor.
pub fn save(path: impl AsRef<Path>, tensors: &[(&str, &dyn Save)]) -> Result<()> {
    write_archive::<Disk>(Place::new("save", path.as_ref()), tensors, CompressionMethod::Stored)
}

/// Like [`save`], but compressed, as by `numpy.savez_compressed`.
///
/// ```
/// # use shapebound::{io::npz, prelude::*};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("a.npz");
/// npz::save_compressed(&path, &[("zeros", &Tensor::<u8, shape![10_000]>::zeros())])?;
/// assert!(std::fs::metadata(&path)?.len() < 1000);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As for [`save`].
pub fn save_compressed(path: impl AsRef<Path>, tensors: &[(&str, &dyn Save)]) -> Result<()> {
    write_archive::<Disk>(Place::new("save_compressed", path.as_ref()), tensors, CompressionMethod::Deflated)
}

/// The bytes that [`save`] would write.
///
/// ```
/// # use shapebound::{io::npz, prelude::*};
/// let bytes = npz::save_bytes(&[("labels", &tensor![7u8, 9])])?;
/// assert_eq!(npz::open_bytes(bytes)?.load("labels"), Ok(tensor![7u8, 9]));
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// If [`save`] would refuse a name or a tensor, or the bytes do not fit in memory.
pub fn save_bytes(tensors: &[(&str, &dyn Save)]) -> Result<Vec<u8>> {
    write_archive::<Memory>(Place::bytes("save"), tensors, CompressionMethod::Stored)
}

/// The bytes that [`save_compressed`] would write.
///
/// ```
/// # use shapebound::{io::npz, prelude::*};
/// assert!(npz::save_compressed_bytes(&[("zeros", &Tensor::<u8, shape![10_000]>::zeros())])?.len() < 1000);
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// As for [`save_bytes`].
pub fn save_compressed_bytes(tensors: &[(&str, &dyn Save)]) -> Result<Vec<u8>> {
    write_archive::<Memory>(Place::bytes("save_compressed"), tensors, CompressionMethod::Deflated)
}

fn zip_error(place: Place<'_>, error: ZipError) -> Error {
    match error {
        // A made-up offset fails as an invalid seek.
        ZipError::Io(error) if error.kind() != io::ErrorKind::InvalidInput => place.io(error),
        error => place.malformed(format_args!("it is not a usable npz archive: {error}")),
    }
}

/// A member's unpacked bytes, with errors that tell damage from a failure of the disk.
struct Unpacking<R>(R);

impl<R: Read> Read for Unpacking<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                io::Error::new(io::ErrorKind::InvalidData, format!("its data is damaged: {error}"))
            }
            _ => error,
        })
    }
}

fn unpack(place: Place<'_>, archive: &mut Zip<'_>, index: usize) -> Result<impl Read> {
    let member = archive.by_index_data(index).map_err(|error| zip_error(place, error))?;
    if member.encrypted() {
        return Err(place.malformed("it is encrypted"));
    }
    let method = member.compression();
    if !matches!(method, CompressionMethod::Stored | CompressionMethod::Deflated) {
        return Err(place.malformed(format_args!("its compression method is {method}, and only deflate is read")));
    }
    archive.by_index(index).map(Unpacking).map_err(|error| zip_error(place, error))
}

/// As in NumPy, the first bytes make a member an array, whatever its name.
fn is_array(place: Place<'_>, archive: &mut Zip<'_>, index: usize) -> Result<bool> {
    let mut start = Vec::new();
    let mut member = unpack(place, archive, index)?.take(npy::MAGIC.len() as u64);
    member.read_to_end(&mut start).map_err(|error| place.io(error))?;
    Ok(start == npy::MAGIC)
}

/// A member that is an array, or is named like one.
struct Member {
    index: usize,
    /// The unpacked size, or `None` if it is no array.
    size: Option<u64>,
}

/// Finds the arrays and checks their stated sizes, unpacking no more than each member's first bytes.
fn survey(place: Place<'_>, archive: &mut Zip<'_>, len: u64, limit: u64) -> Result<BTreeMap<String, Member>> {
    let (mut suffixed, mut bare) = (BTreeMap::new(), BTreeMap::new());
    let (mut all_packed, mut all_unpacked) = (0u128, 0u128);
    for index in 0..archive.len() {
        let member = archive.by_index_data(index).map_err(|error| zip_error(place, error))?;
        let (packed, size) = (member.compressed_size(), member.size());
        let stored = member.compression() == CompressionMethod::Stored;
        let path = member.name().map_err(|error| zip_error(place, error))?.into_owned();
        let stem = path.strip_suffix(SUFFIX);
        let name = stem.unwrap_or(&path);
        let place = place.tensor(name);
        let too_much = |size| place.malformed(format_args!("it claims {size} bytes, more than the archive holds"));

        // The sum also stops members that share their bytes from multiplying the work.
        all_packed += u128::from(packed);
        if all_packed > len.into() {
            return Err(too_much(packed));
        }
        // macOS keeps the attributes of `a.npy` in `._a.npy`.
        let expected = stem.is_some() && !path.rsplit('/').next().is_some_and(|file| file.starts_with("._"));
        let size = match is_array(place, archive, index) {
            Ok(true) if size > packed.saturating_mul(if stored { 1 } else { MAX_DEFLATE_RATIO }) => {
                return Err(too_much(size));
            }
            Ok(true) => Some(size),
            Ok(false) if expected => None,
            Err(error) if expected || error.kind() != ErrorKind::Format => return Err(error),
            _ => continue,
        };
        all_unpacked += size.filter(|_| !stored).map_or(0, u128::from);
        let members = if stem.is_some() { &mut suffixed } else { &mut bare };
        members.insert(String::from(name), Member { index, size });
    }
    if all_unpacked > limit.into() {
        let detail = format!("it unpacks to {all_unpacked} bytes, past the limit of {limit}; see `open_with_limit`");
        return Err(place.error(ErrorKind::Limit, detail));
    }
    // NumPy takes `a` over `a.npy`.
    suffixed.append(&mut bare);
    Ok(suffixed)
}

fn read_archive<'a>(place: Place<'_>, file: Box<dyn Input + 'a>, len: u64, limit: u64) -> Result<ReaderBase<'a>> {
    // From 2 to 4 GiB, Python writes zip64 end records that `zip` overlooks. They mislead its search for the start.
    let config = Config { archive_offset: ArchiveOffset::Known(0) };
    let mut archive = ZipArchive::with_config(config, file).map_err(|error| zip_error(place, error))?;

    let mut entries = Vec::new();
    for (name, Member { index, size }) in survey(place, &mut archive, len, limit)? {
        let place = place.tensor(&name);
        let entry = match size {
            Some(size) => match npy::read_header(place, &mut unpack(place, &mut archive, index)?, size) {
                Err(error) if error.kind() == ErrorKind::Limit => {
                    Entry::unusable(&name, "an array past the limit on axes or on the size of a header")
                }
                entry => entry?,
            },
            None => Entry::unusable(&name, "bytes that are not an npy array"),
        };
        entries.push((index, entry));
    }
    let source = Box::new(Archive(Mutex::new(archive)));
    Ok(ReaderBase { path: place.path.into(), entries, metadata: BTreeMap::new(), source })
}

struct Archive<'a>(Mutex<Zip<'a>>);

impl Source for Archive<'_> {
    fn read(&self, place: Place<'_>, part: usize, entry: &Entry, consume: Consume<'_>) -> Result<()> {
        let mut archive = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut member = unpack(place, &mut archive, part)?;
        let skip = |from: &mut dyn Read| io::copy(from, &mut io::sink()).map(drop).map_err(|error| place.io(error));
        skip(&mut member.by_ref().take(entry.offset))?;
        consume(&mut member)?;
        // The checksum is compared only by a read at the end. `zip` refuses to go past the stated size.
        skip(&mut member)
    }
}
