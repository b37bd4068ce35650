//! NumPy's `.npy` files, which hold one array.
//!
//! Every header version, both byte orders and Fortran order are read. Pickled objects and records are refused.
//!
//! ```
//! # use shapebound::{io::npy, prelude::*};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("a.npy");
//! npy::save(&path, &tensor![[1i32, 2, 3], [4, 5, 6]])?;
//! assert_eq!(npy::entry(&path)?.dims(), [2, 3]);
//! let same: Tensor<i32, shape![2, 3]> = npy::load(&path)?;
//! let floats: DynTensor<f32> = npy::load_cast(&path)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod descriptor;
mod header;

use std::io::Read;
use std::path::Path;
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use super::destination::{Destination, Disk, Memory};
use super::entry::{Entry, Place, Wanted};
use super::tensors::{self, Load, Save};
use super::{codec, disk};
use crate::element::Element;
use crate::error::{ErrorKind, Result};
use crate::tensor::DynTensor;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// An array of numbers needs under 2,000. This leaves room for records of 40,000 fields.
const MAX_HEADER_BYTES: usize = 1_000_000;

/// Reads the array as a `Tensor` or a `DynTensor`.
///
/// ```
/// # use shapebound::{io::npy, prelude::*};
/// let grid: Tensor<f32, shape![2, 3, 4]> = npy::load("tests/files/plain.npy")?;
/// assert_eq!(grid[[1, 2, 3]], 23.0);
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// If the file cannot be read or is malformed, or its element type or shape is not the result's.
pub fn load<L: Load>(path: impl AsRef<Path>) -> Result<L> {
    read_file(Place::new("load", path.as_ref()), L::wanted(false)).and_then(L::from_loaded)
}

/// Like [`load`], but converts from any stored element type, as `cast` does.
///
/// ```
/// # use shapebound::{io::npy, prelude::*};
/// let grid: Tensor<i64, shape![2, 3, 4]> = npy::load_cast("tests/files/plain.npy")?; // stored as f32
/// assert_eq!(grid[[1, 2, 3]], 23);
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// If the file cannot be read or is malformed, or its shape is not the result's.
pub fn load_cast<L: Load>(path: impl AsRef<Path>) -> Result<L> {
    read_file(Place::new("load_cast", path.as_ref()), L::wanted(true)).and_then(L::from_loaded)
}

/// Describes the array, reading only the header.
///
/// ```
/// # use shapebound::io::npy;
/// assert_eq!(npy::entry("tests/files/plain.npy")?.to_string(), "f32 [2, 3, 4]");
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// If the file cannot be read or is malformed.
pub fn entry(path: impl AsRef<Path>) -> Result<Entry> {
    let place = Place::new("entry", path.as_ref());
    let (mut file, len) = disk::open(place)?;
    read_header(place, &mut file, len)
}

/// Writes any tensor or view, in C order. An existing file is replaced only once the new one is whole.
///
/// ```
/// # use shapebound::{io::npy, prelude::*};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("a.npy");
/// npy::save(&path, &tensor![[1u8, 2], [3, 4]].t())?;
/// assert_eq!(npy::load::<DynTensor<u8>>(&path)?.to_vec(), [1, 3, 2, 4]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the file cannot be written, or NumPy has no such array: the element type is `bf16`, or the rank is above 64.
pub fn save(path: impl AsRef<Path>, tensor: &dyn Save) -> Result<()> {
    write::<Disk>(Place::new("save", path.as_ref()), tensor)
}

/// Like [`load`], from a file's contents, at any alignment.
///
/// ```
/// # use shapebound::{io::npy, prelude::*};
/// let bytes = std::fs::read("tests/files/plain.npy")?; // or `include_bytes!`
/// let grid: Tensor<f32, shape![2, 3, 4]> = npy::load_bytes(&bytes)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the bytes are malformed, or their element type or shape is not the result's.
pub fn load_bytes<L: Load>(bytes: impl AsRef<[u8]>) -> Result<L> {
    read_bytes(Place::bytes("load"), bytes.as_ref(), L::wanted(false)).and_then(L::from_loaded)
}

/// Like [`load_cast`], from a file's contents.
///
/// ```
/// # use shapebound::{io::npy, prelude::*};
/// assert_eq!(npy::load_cast_bytes(npy::save_bytes(&tensor![1u8, 2])?), Ok(tensor![1.0, 2.0]));
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// If the bytes are malformed, or their shape is not the result's.
pub fn load_cast_bytes<L: Load>(bytes: impl AsRef<[u8]>) -> Result<L> {
    read_bytes(Place::bytes("load_cast"), bytes.as_ref(), L::wanted(true)).and_then(L::from_loaded)
}

/// Like [`entry`], from a file's contents.
///
/// ```
/// # use shapebound::{io::npy, prelude::*};
/// assert_eq!(npy::entry_bytes(npy::save_bytes(&tensor![1u8, 2])?)?.to_string(), "u8 [2]");
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// If the bytes are malformed.
pub fn entry_bytes(bytes: impl AsRef<[u8]>) -> Result<Entry> {
    let bytes = bytes.as_ref();
    read_header(Place::bytes("entry"), &mut { bytes }, bytes.len() as u64)
}

/// The bytes that [`save`] would write.
///
/// ```
/// # use shapebound::{io::npy, prelude::*};
/// assert!(npy::save_bytes(&tensor![7u8, 9])?.ends_with(&[7, 9]));
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// # Errors
/// If NumPy has no such array, or the bytes do not fit in memory.
pub fn save_bytes(tensor: &dyn Save) -> Result<Vec<u8>> {
    write::<Memory>(Place::bytes("save"), tensor)
}

fn write<To: Destination>(place: Place<'_>, tensor: &dyn Save) -> Result<To::Saved> {
    let header = header_for(place, tensor)?;
    To::save(place, header.len() as u128 + tensors::stored_bytes(tensor), &|out| {
        out.write_all(&header)?;
        tensor.write_elements(out)
    })
}

fn read_file<T: Element>(place: Place<'_>, wanted: Wanted) -> Result<DynTensor<T>> {
    let (mut file, len) = disk::open(place)?;
    read(place, &mut file, len, wanted)
}

fn read_bytes<T: Element>(place: Place<'_>, bytes: &[u8], wanted: Wanted) -> Result<DynTensor<T>> {
    read(place, &mut { bytes }, bytes.len() as u64, wanted)
}

fn read<T: Element>(place: Place<'_>, file: &mut dyn Read, len: u64, wanted: Wanted) -> Result<DynTensor<T>> {
    let entry = read_header(place, file, len)?;
    let stored = entry.check(place, wanted)?;
    tensors::read(place, &entry, (stored, wanted), file)
}

/// Reads up to the data, and checks that a file of `len` bytes has room for it.
pub(super) fn read_header(place: Place<'_>, file: &mut dyn Read, len: u64) -> Result<Entry> {
    let mut take = |count: usize| {
        let mut bytes = vec![0; count];
        file.read_exact(&mut bytes).map(|()| bytes).map_err(|error| place.io(error))
    };
    let width = match take(len.min(8) as usize)?.strip_prefix(MAGIC) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        Some([major, minor]) => return Err(place.malformed(format_args!("npy version {major}.{minor} is unknown"))),
        _ => return Err(place.malformed("it is not an npy file")),
    };
    let header_len = take(width)?.iter().rev().fold(0, |len, &byte| len << 8 | usize::from(byte));
    if header_len > MAX_HEADER_BYTES {
        let detail = format_args!("its header claims {header_len} bytes, and the limit is {MAX_HEADER_BYTES}");
        return Err(place.error(ErrorKind::Limit, detail));
    }
    let offset = (8 + width + header_len) as u64;
    if offset > len {
        return Err(place.io(std::io::ErrorKind::UnexpectedEof.into()));
    }
    let entry = header::parse(&String::from_utf8_lossy(&take(header_len)?), offset)
        .ok_or_else(|| place.malformed("its header does not give an element type, an order and a shape"))?;
    place.check_rank(&entry.dims)?;

    if let Some(dtype) = entry.dtype() {
        let (dims, held) = (&entry.dims, len.saturating_sub(offset));
        if codec::stored_bytes(dtype, dims) > held.into() {
            let detail = format_args!("it has fewer bytes than its shape needs: {held} for {dtype} {dims:?}");
            return Err(place.malformed(detail));
        }
    }
    Ok(Entry { name: place.tensor.unwrap_or_default().into(), ..entry })
}

/// The bytes before the data, padded to a multiple of 64 as NumPy's are.
pub(super) fn header_for(place: Place<'_>, tensor: &dyn Save) -> Result<Vec<u8>> {
    let (dtype, dims) = tensor.describe();
    place.check_rank(&dims)?;
    let Some(code) = descriptor::code_of(dtype) else {
        let advice =
            if dtype == crate::DType::Custom { "`map` it to its parts" } else { "cast it, or save it as safetensors" };
        let detail = format_args!("NumPy has no {dtype}; {advice}");
        return Err(place.error(ErrorKind::ElementType, detail));
    };
    let order = if codec::stored_size(dtype) == 1 { '|' } else { '<' };
    let shape: String = dims.iter().map(|len| format!("{len}, ")).collect();
    let text = format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({shape}), }}");
    let width = (text.len() + 11).next_multiple_of(64) - 11;
    Ok([MAGIC, &[1, 0], &(width as u16 + 1).to_le_bytes(), format!("{text:width$}\n").as_bytes()].concat())
}
