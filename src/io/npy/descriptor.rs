//! NumPy's names for element types.

use core::ffi::c_long;
use std::format;
use std::string::String;

use crate::element::DType;

/// Each type's code, which NumPy writes, and the other spellings that it reads.
const TYPES: [(DType, &str, &[&str]); 14] = [
    (DType::Bool, "b1", &["?", "bool", "bool_", "bool8"]),
    (DType::I8, "i1", &["b", "int8", "byte"]),
    (DType::I16, "i2", &["h", "int16", "short"]),
    (DType::I32, "i4", &["i", "int32", "intc"]),
    (DType::I64, "i8", &["q", "int64", "longlong"]),
    (DType::U8, "u1", &["B", "uint8", "ubyte"]),
    (DType::U16, "u2", &["H", "uint16", "ushort"]),
    (DType::U32, "u4", &["I", "uint32", "uintc"]),
    (DType::U64, "u8", &["Q", "uint64", "ulonglong"]),
    (DType::F16, "f2", &["e", "float16", "half"]),
    (DType::F32, "f4", &["f", "float32", "single"]),
    (DType::F64, "f8", &["d", "float64", "double", "float", "float_"]),
    (DType::ComplexF32, "c8", &["F", "complex64", "csingle"]),
    (DType::ComplexF64, "c16", &["D", "complex128", "cdouble", "complex", "complex_"]),
];

pub(super) const RECORDS: &str = "records, not numbers";

pub(super) fn code_of(dtype: DType) -> Option<&'static str> {
    let stored = if dtype == DType::Usize { DType::U64 } else { dtype };
    TYPES.iter().find(|(known, ..)| *known == stored).map(|&(_, code, _)| code)
}

pub(super) fn is_big_endian(descriptor: &str) -> bool {
    descriptor.starts_with('>') || cfg!(target_endian = "big") && !descriptor.starts_with('<')
}

/// The element type, or a description of one that this crate lacks.
pub(super) fn dtype(descriptor: &str) -> Result<DType, String> {
    let name = descriptor.strip_prefix(['<', '>', '|', '=']).unwrap_or(descriptor);
    // As in NumPy, these have the sizes of the machine that reads them.
    let name = match name {
        "l" | "long" => &format!("i{}", size_of::<c_long>()),
        "L" | "ulong" => &format!("u{}", size_of::<c_long>()),
        "n" | "p" | "int" | "int_" | "intp" => &format!("i{}", size_of::<usize>()),
        "N" | "P" | "uint" | "uintp" => &format!("u{}", size_of::<usize>()),
        name => name,
    };
    let begins = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    match TYPES.iter().find(|(_, code, others)| *code == name || others.contains(&name)) {
        Some(&(dtype, ..)) => Ok(dtype),
        None if name.contains(',') => Err(RECORDS.into()),
        None if begins(&["O", "object"]) => Err("pickled Python objects".into()),
        None if begins(&["U", "S", "str", "unicode", "bytes"]) => Err("text, not numbers".into()),
        None => {
            Err(format!("elements of the unsupported type {:?}", &descriptor[..descriptor.floor_char_boundary(40)]))
        }
    }
}
