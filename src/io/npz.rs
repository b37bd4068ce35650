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

use std::boxed::Box;
use std::collections::BTreeMap;
use std::format;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::vec::Vec;

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::entry::{Entry, Place};
use super::reader::{self, Consume, Reader, Source};
use super::tensors::Save;
use super::{codec, disk, npy};
use crate::error::{Error, ErrorKind, Result};

const DEFAULT_LIMIT: u64 = 4 << 30;
/// Deflate spends at least two bits on a run of 258 bytes.
const MAX_DEFLATE_RATIO: u64 = 1032;
const SUFFIX: &str = ".npy";

/// Opens an archive and reads its arrays' headers. Other members are ignored. See the [module](self) for an example.
///
/// # Errors
/// If the file cannot be read or is malformed, or its compressed arrays unpack to more than 4 GiB in all.
/// [`open_with_limit`] allows more.
pub fn open(path: impl AsRef<Path>) -> Result<Reader> {
    open_with_limit(path, DEFAULT_LIMIT)
}

/// Like [`open`], with your own limit on the bytes that the compressed arrays unpack to.
///
/// # Errors
/// If the file cannot be read, is malformed, or unpacks past the limit.
pub fn open_with_limit(path: impl AsRef<Path>, unpacked_bytes: u64) -> Result<Reader> {
    read_archive(Place::new("open", path.as_ref()), unpacked_bytes)
}

/// Writes tensors or views by name, as `numpy.savez` does. An existing file is replaced only once the new one is whole.
///
/// # Errors
/// If the file cannot be written; a name is repeated, has a NUL or is over 65,531 bytes; or [`npy::save`] would refuse
/// a tensor.
pub fn save(path: impl AsRef<Path>, tensors: &[(&str, &dyn Save)]) -> Result<()> {
    write_archive(Place::new("save", path.as_ref()), tensors, CompressionMethod::Stored)
}

/// Like [`save`], but compressed, as by `numpy.savez_compressed`.
///
/// # Errors
/// As for [`save`].
pub fn save_compressed(path: impl AsRef<Path>, tensors: &[(&str, &dyn Save)]) -> Result<()> {
    write_archive(Place::new("save_compressed", path.as_ref()), tensors, CompressionMethod::Deflated)
}

fn zip_error(place: Place<'_>, error: ZipError) -> Error {
    match error {
        // A made-up offset fails as an invalid seek.
        ZipError::Io(error) if error.kind() != io::ErrorKind::InvalidInput => place.io(error),
        error => place.malformed(format_args!("it is not a usable npz archive: {error}")),
    }
}

fn read_archive(place: Place<'_>, limit: u64) -> Result<Reader> {
    let (file, len) = disk::open(place)?;
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(|error| zip_error(place, error))?;

    // Every size is checked before anything is unpacked.
    let (mut arrays, mut packed, mut unpacked) = (Vec::new(), 0u128, 0u128);
    for index in 0..archive.len() {
        let member = archive.by_index_data(index).map_err(|error| zip_error(place, error))?;
        let name = member.name().map_err(|error| zip_error(place, error))?;
        let Some(name) = name.strip_suffix(SUFFIX) else { continue };
        let ratio = if member.compression() == CompressionMethod::Stored { 1 } else { MAX_DEFLATE_RATIO };
        packed += u128::from(member.compressed_size());
        unpacked += if ratio > 1 { u128::from(member.size()) } else { 0 };
        if packed > len.into() || member.size() > member.compressed_size().saturating_mul(ratio) {
            let detail = format_args!("it claims {} bytes, which is more than the archive holds", member.size());
            return Err(place.tensor(name).malformed(detail));
        }
        arrays.push((index, std::string::String::from(name), member.size()));
    }
    if unpacked > limit.into() {
        let detail = format_args!("it unpacks to {unpacked} bytes, past the limit of {limit}; see `open_with_limit`");
        return Err(place.error(ErrorKind::Limit, detail));
    }

    let mut entries = BTreeMap::new();
    for (index, name, size) in arrays {
        let place = place.tensor(&name);
        let mut member = archive.by_index(index).map_err(|error| zip_error(place, error))?;
        let entry = npy::read_header(place, &mut member, size)?;
        entries.insert(name, (index, entry));
    }
    let source = Box::new(Archive(Mutex::new(archive)));
    Ok(Reader { path: place.path.into(), entries, metadata: BTreeMap::new(), source })
}

struct Archive(Mutex<ZipArchive<BufReader<File>>>);

impl Source for Archive {
    fn read(&self, place: Place<'_>, part: usize, entry: &Entry, consume: Consume<'_>) -> Result<()> {
        let mut archive = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut member = archive.by_index(part).map_err(|error| zip_error(place, error))?;
        let size = member.size();
        let skip = |from: &mut dyn Read, count| io::copy(&mut from.take(count), &mut io::sink());
        let damaged = |error| place.malformed(format_args!("its data is damaged: {error}"));
        skip(&mut member, entry.offset).map_err(damaged)?;
        consume(&mut member)?;
        // The checksum is compared only by a read at the end.
        match skip(&mut member, size).map_err(damaged)? {
            left if left == size => Err(place.malformed("it unpacks to more than its stated size")),
            _ => Ok(()),
        }
    }
}

fn write_archive(place: Place<'_>, tensors: &[(&str, &dyn Save)], method: CompressionMethod) -> Result<()> {
    reader::check_distinct(place.op, place.path, tensors)?;
    let header = |&(name, tensor): &(&str, &dyn Save)| {
        let place = place.tensor(name);
        if name.contains('\0') || name.len() + SUFFIX.len() > usize::from(u16::MAX) {
            return Err(place.error(ErrorKind::Argument, "a name in an archive has no NUL and at most 65,531 bytes"));
        }
        npy::header_for(place, tensor)
    };
    let headers = tensors.iter().map(header).collect::<Result<Vec<_>>>()?;

    disk::replace(place, |out| {
        let mut archive = ZipWriter::new(out);
        for ((name, tensor), header) in tensors.iter().zip(&headers) {
            let (dtype, dims) = tensor.describe();
            // Half of the 32-bit range leaves room for the header, and for data that deflate makes longer.
            let large = codec::stored_bytes(dtype, &dims) >= 1 << 31;
            let options = SimpleFileOptions::default().compression_method(method).large_file(large);
            archive.start_file(format!("{name}{SUFFIX}"), options)?;
            archive.write_all(header)?;
            tensor.write_elements(&mut archive)?;
        }
        archive.finish()?;
        Ok(())
    })
}
