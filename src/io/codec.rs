//! Elements to and from bytes. Going through a small buffer makes alignment and the host's byte order irrelevant.

use std::io::{self, Read, Write};
use std::vec;
use std::vec::Vec;

use half::{bf16, f16};

use super::entry::{Entry, Place};
use crate::element::{DType, Element, Value, cast};
use crate::error::{ErrorKind, Result};
use crate::exec::copy::with_piece;
use crate::layout::Pieces;
use crate::storage::downcast_ref;
use crate::storage::{Strided, fresh};

/// Small enough to stay in cache, and a multiple of the size of every element and block of them.
const BUFFER_BYTES: usize = 64 << 10;
/// A view is gathered this much at a time, which is enough rows of a transposed matrix to use whole cache lines.
const GATHERED_BYTES: usize = 2 << 20;

/// The bytes of one element in a file. No file holds a custom number.
pub(super) fn stored_size(dtype: DType) -> usize {
    match dtype {
        DType::Bool | DType::I8 | DType::U8 => 1,
        DType::I16 | DType::U16 | DType::F16 | DType::BF16 => 2,
        DType::I32 | DType::U32 | DType::F32 => 4,
        DType::I64 | DType::U64 | DType::Usize | DType::F64 | DType::ComplexF32 => 8,
        DType::ComplexF64 => 16,
        DType::Custom => 0,
    }
}

/// The bytes of a whole tensor in a file. A count that saturates is more than any file holds.
pub(super) fn stored_bytes(dtype: DType, dims: &[usize]) -> u128 {
    dims.iter().fold(stored_size(dtype) as u128, |bytes, &len| bytes.saturating_mul(len as u128))
}

/// Whether loading needs no conversion. Files hold a `usize` as a `u64`.
pub(super) fn is_same(stored: DType, wanted: DType) -> bool {
    stored == wanted || (stored, wanted, usize::BITS) == (DType::U64, DType::Usize, 64)
}

/// A cast that keeps even a NaN's bits when the types are the same.
#[inline(always)]
fn convert<From: Element, To: Element>(element: From) -> To {
    downcast_ref(&element).copied().unwrap_or_else(|| cast(element))
}

/// Reads an entry's elements, in the order in which they are stored.
pub(super) fn read<T: Element>(place: Place<'_>, entry: &Entry, stored: DType, data: &mut dyn Read) -> Result<Vec<T>> {
    let mut elements = room_for(place, &entry.dims, fresh::with_capacity)?;
    read_pieces(place, entry, stored, data, &mut |bytes| {
        decode(bytes, stored, &mut elements);
        Ok(())
    })?;
    Ok(elements)
}

pub(super) fn room_for<T>(place: Place<'_>, dims: &[usize], allocate: fn(usize) -> Option<Vec<T>>) -> Result<Vec<T>> {
    let too_large = || place.error(ErrorKind::OutOfMemory, format_args!("cannot allocate shape {dims:?}"));
    allocate(place.count(dims)?).ok_or_else(too_large)
}

/// Hands over an entry's bytes, little-endian, a full buffer at a time but for the last.
pub(super) fn read_pieces(
    place: Place<'_>,
    entry: &Entry,
    stored: DType,
    data: &mut dyn Read,
    consume: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (count, size) = (place.count(&entry.dims)?, stored_size(stored));
    let part = if matches!(stored, DType::ComplexF32 | DType::ComplexF64) { size / 2 } else { size };
    let mut buffer = vec![0; count.min(BUFFER_BYTES / size) * size];
    for done in (0..count).step_by(BUFFER_BYTES / size) {
        let bytes = &mut buffer[..(count - done).min(BUFFER_BYTES / size) * size];
        data.read_exact(bytes).map_err(|error| place.io(error))?;
        if entry.big_endian {
            bytes.chunks_exact_mut(part).for_each(<[u8]>::reverse);
        }
        consume(bytes)?;
    }
    Ok(())
}

pub(super) fn decode<T: Element>(bytes: &[u8], stored: DType, out: &mut Vec<T>) {
    macro_rules! reals {
        ($type:ty) => {
            out.extend(bytes.as_chunks().0.iter().map(|&bytes| convert::<_, T>(<$type>::from_le_bytes(bytes))))
        };
    }
    macro_rules! pairs {
        ($type:ty) => {{
            let part = |bytes| <$type>::from_le_bytes(bytes).into();
            let pairs = bytes.as_chunks().0.as_chunks().0.iter();
            out.extend(pairs.map(|&[re, im]| T::from_value(Value::Complex(part(re), part(im)))))
        }};
    }
    match stored {
        DType::Bool => out.extend(bytes.iter().map(|&byte| cast::<_, T>(byte != 0))),
        DType::I8 => reals!(i8),
        DType::I16 => reals!(i16),
        DType::I32 => reals!(i32),
        DType::I64 => reals!(i64),
        DType::U8 => reals!(u8),
        DType::U16 => reals!(u16),
        DType::U32 => reals!(u32),
        DType::U64 | DType::Usize => reals!(u64),
        DType::F16 => reals!(f16),
        DType::BF16 => reals!(bf16),
        DType::F32 => reals!(f32),
        DType::F64 => reals!(f64),
        DType::ComplexF32 => pairs!(f32),
        DType::ComplexF64 => pairs!(f64),
        DType::Custom => unreachable!("no header names it"),
    }
}

/// Writes the elements in row-major order, little-endian.
pub(super) fn write<T: Element>(elements: &Strided<'_, T>, out: &mut dyn Write) -> io::Result<()> {
    let per_buffer = BUFFER_BYTES / stored_size(T::DTYPE);
    let mut bytes = Vec::new();
    let mut write_run = |run: &[T]| {
        bytes.clear();
        encode(run, &mut bytes);
        out.write_all(&bytes)
    };
    if let Some(contiguous) = elements.as_slice() {
        return contiguous.chunks(per_buffer).try_for_each(write_run);
    }
    let pieces = Pieces::new(elements.dims(), GATHERED_BYTES / size_of::<T>());
    for number in 0..pieces.count() {
        with_piece(elements, (&pieces, number), |piece| Ok(piece.chunks(per_buffer).try_for_each(&mut write_run)))
            .map_err(|_| io::ErrorKind::OutOfMemory)??;
    }
    Ok(())
}

fn encode<T: Element>(elements: &[T], out: &mut Vec<u8>) {
    macro_rules! reals {
        ($type:ty) => {
            out.extend(elements.iter().flat_map(|&element| convert::<T, $type>(element).to_le_bytes()))
        };
    }
    macro_rules! pairs {
        ($type:ty) => {
            for &element in elements {
                if let Value::Complex(re, im) = T::to_value(element) {
                    out.extend([re, im].map(|part| cast::<f64, $type>(part).to_le_bytes()).as_flattened());
                }
            }
        };
    }
    match T::DTYPE {
        DType::I8 => reals!(i8),
        DType::I16 => reals!(i16),
        DType::I32 => reals!(i32),
        DType::I64 => reals!(i64),
        DType::U8 | DType::Bool => reals!(u8),
        DType::U16 => reals!(u16),
        DType::U32 => reals!(u32),
        DType::U64 | DType::Usize => reals!(u64),
        DType::F16 => reals!(f16),
        DType::BF16 => reals!(bf16),
        DType::F32 => reals!(f32),
        DType::F64 => reals!(f64),
        DType::ComplexF32 => pairs!(f32),
        DType::ComplexF64 => pairs!(f64),
        DType::Custom => unreachable!("it is refused with the header"),
    }
}
