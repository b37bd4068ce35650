//! What a header says about one tensor, and the checks made on it before any data is read.

use core::fmt::{self, Display};
use std::path::Path;
use std::string::{String, ToString};
use std::vec::Vec;

use super::codec;
use super::quantized::BlockFormat;
use crate::element::DType;
use crate::error::{Error, ErrorKind, Result};
use crate::exec::weights::byte_dims;
use crate::layout::rules;

/// NumPy's limit.
pub(super) const MAX_RANK: usize = 64;

/// The name, element type and shape of a tensor in a file.
///
/// ```
/// # #[cfg(feature = "npy")] {
/// let entry = shapebound::io::npy::entry("tests/files/plain.npy").unwrap();
/// assert_eq!((entry.dtype(), entry.dims()), (Some(shapebound::DType::F32), &[2, 3, 4][..]));
/// assert_eq!(entry.to_string(), "f32 [2, 3, 4]");
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub(super) name: String,
    /// The element type, or a description of one that this crate lacks.
    pub(super) dtype: Result<DType, String>,
    pub(super) dims: Vec<usize>,
    pub(super) big_endian: bool,
    pub(super) column_major: bool,
    /// Where the data starts in its file or archive member.
    pub(super) offset: u64,
}

impl Entry {
    /// The tensor's name, which is empty in an npy file.
    ///
    /// ```
    /// # #[cfg(feature = "safetensors")] {
    /// # use shapebound::io;
    /// let file = io::safetensors::open("tests/files/mixed.safetensors")?;
    /// assert!(file.entries().all(|entry| entry.name().starts_with("layer.")));
    /// # }
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The element type, or `None` for one that cannot be loaded, such as text or 8-bit floats.
    ///
    /// ```
    /// # #[cfg(feature = "npy")] {
    /// # use shapebound::{DType, io::npy};
    /// assert_eq!(npy::entry("tests/files/plain.npy")?.dtype(), Some(DType::F32));
    /// assert_eq!(npy::entry("tests/files/objects.npy")?.dtype(), None);
    /// # }
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn dtype(&self) -> Option<DType> {
        self.dtype.as_ref().ok().copied()
    }

    /// The length of each axis.
    ///
    /// ```
    /// # #[cfg(feature = "npy")] {
    /// # use shapebound::io::npy;
    /// assert_eq!(npy::entry("tests/files/plain.npy")?.dims(), [2, 3, 4]);
    /// # }
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn dims(&self) -> &[usize] {
        &self.dims
    }

    /// An entry that is listed, but cannot be loaded.
    #[cfg(feature = "npz")]
    pub(super) fn unusable(name: &str, what: &str) -> Self {
        let (name, dtype) = (name.into(), Err(what.into()));
        Self { name, dtype, dims: Vec::new(), big_endian: false, column_major: false, offset: 0 }
    }

    /// The stored element type, if the tensor can be had as `wanted`.
    pub(super) fn check(&self, place: Place<'_>, wanted: Wanted) -> Result<DType> {
        let stored = match &self.dtype {
            Ok(stored) => *stored,
            Err(what) => return Err(place.error(ErrorKind::ElementType, format_args!("it holds {what}"))),
        };
        let is_float = matches!(stored, DType::F16 | DType::BF16 | DType::F32 | DType::F64);
        let (kind, hint) = if let Some(format) = wanted.blocks.filter(|_| wanted.cast && is_float) {
            match byte_dims(place.op, &self.dims, format.bytes) {
                Ok(dims) if (wanted.fits)(&dims) => return Ok(stored),
                Ok(_) => (ErrorKind::Shape, ""),
                Err(_) => (ErrorKind::Shape, "; the last axis must be a multiple of 32"),
            }
        } else if wanted.blocks.is_some() && stored != DType::U8 {
            (ErrorKind::ElementType, if is_float { "; `load_cast` quantises floats" } else { "" })
        } else if !(wanted.fits)(&self.dims) {
            let lens = wanted.lens.unwrap_or_default();
            let fixed_agree = wanted.blocks.is_none()
                && lens.len() == self.dims.len()
                && lens.iter().zip(&self.dims).all(|(len, &found)| len.is_none_or(|len| len == found));
            (ErrorKind::Shape, if fixed_agree { "; axes of one name must be equal" } else { "" })
        } else if wanted.dtype == DType::Custom {
            (ErrorKind::ElementType, "; load the type that the file holds, and `map` that")
        } else if !wanted.cast && !codec::is_same(stored, wanted.dtype) {
            (ErrorKind::ElementType, "; `load_cast` converts, which can round, saturate or drop an imaginary part")
        } else {
            return Ok(stored);
        };
        Err(place.error(kind, format_args!("expected {wanted}, found {stored} {:?}{hint}", self.dims)))
    }
}

/// Prints as `name: f32 [2, 3]`, with any control characters in the name escaped.
impl Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.name.is_empty() {
            write!(f, "{}: ", self.name.escape_debug())?;
        }
        match &self.dtype {
            Ok(dtype) => write!(f, "{dtype} {:?}", self.dims),
            Err(what) => f.write_str(what),
        }
    }
}

/// What a caller's type asks of an entry.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub(super) dtype: DType,
    pub(super) cast: bool,
    /// The format, if the elements are the bytes of quantised blocks.
    pub(super) blocks: Option<BlockFormat>,
    /// The lengths that the type fixes, or `None` if it takes any rank.
    pub(super) lens: Option<&'static [Option<usize>]>,
    pub(super) fits: fn(&[usize]) -> bool,
}

impl Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.blocks {
            Some(format) => write!(f, "the bytes of {}", format.name)?,
            None => write!(f, "{}", self.dtype)?,
        }
        let Some(lens) = self.lens else { return Ok(()) };
        let lens: Vec<_> = lens.iter().map(|len| len.map_or("dyn".into(), |len| len.to_string())).collect();
        write!(f, " [{}]", lens.join(", "))
    }
}

/// The operation, file and tensor that an error is about.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) op: &'static str,
    pub(super) path: &'a Path,
    pub(super) tensor: Option<&'a str>,
}

impl<'a> Place<'a> {
    pub(super) fn new(op: &'static str, path: &'a Path) -> Self {
        Self { op, path, tensor: None }
    }

    /// A file's contents in memory, which have no path.
    pub(super) fn bytes(op: &'static str) -> Self {
        Self::new(op, Path::new("<bytes>"))
    }

    #[cfg(any(feature = "npz", feature = "safetensors"))]
    pub(super) fn tensor(self, name: &'a str) -> Self {
        Self { tensor: Some(name), ..self }
    }

    pub(super) fn error(self, kind: ErrorKind, detail: impl Display) -> Error {
        let path = self.path.display();
        match self.tensor {
            Some(name) => Error::new(kind, self.op, format_args!("tensor {name:?} in {path}: {detail}")),
            None => Error::new(kind, self.op, format_args!("{path}: {detail}")),
        }
    }

    pub(super) fn malformed(self, detail: impl Display) -> Error {
        self.error(ErrorKind::Format, detail)
    }

    pub(super) fn check_rank(self, dims: &[usize]) -> Result<()> {
        match dims.len() {
            ..=MAX_RANK => Ok(()),
            rank => Err(self.error(ErrorKind::Limit, format_args!("it has {rank} axes, and the limit is {MAX_RANK}"))),
        }
    }

    /// The number of elements. Lengths beside a zero can be too large though the file holds all of their data.
    pub(super) fn count(self, dims: &[usize]) -> Result<usize> {
        let detail = format_args!("the lengths {dims:?} multiply to more than {} elements", isize::MAX);
        rules::count(self.op, dims).map_err(|_| self.error(ErrorKind::Shape, detail))
    }

    pub(super) fn io(self, error: std::io::Error) -> Error {
        use std::io::ErrorKind::{InvalidData, NotFound, OutOfMemory, UnexpectedEof};
        match error.kind() {
            UnexpectedEof => self.malformed("it ends too soon"),
            InvalidData => self.malformed(error),
            NotFound => self.error(ErrorKind::NotFound, error),
            OutOfMemory => self.error(ErrorKind::OutOfMemory, error),
            _ => self.error(ErrorKind::Io, error),
        }
    }
}
