use shapebound::ErrorKind::{Format, Io, Limit, Shape};
use shapebound::io::{npy, npz, safetensors};
use shapebound::prelude::*;

use crate::*;

#[track_caller]
fn refused_cheaply<T>(read: impl FnOnce() -> Result<T>, kind: ErrorKind, cause: &str) {
    let (result, largest) = watched(read);
    refused(result, kind, &[cause]);
    assert!(largest < 1 << 20, "allocated {largest} bytes");
}

#[test]
fn npy_headers_that_claim_too_much() {
    let scratch = Scratch::new();
    let load = |bytes: &[u8]| npy::load::<DynTensor<f32>>(scratch.file("a.npy", bytes));
    for shape in
        ["(1000000000,)", "(4294967295, 4294967295, 4294967295, 4294967295, 4294967295)", "(2147483648, 2147483648, 4)"]
    {
        refused_cheaply(|| load(&npy_bytes("<f4", shape, &[0; 8])), Format, "fewer bytes than its shape needs");
    }
    for shape in ["(-1,)", "(1.5,)", "3", "(99999999999999999999999,)", &"{".repeat(5000), &"(".repeat(5000)] {
        refused_cheaply(|| load(&npy_bytes("<f4", shape, &[0; 8])), Format, "its header does not give");
    }
    let sum = format!("({}+1.5,)", "9".repeat(400));
    refused_cheaply(|| load(&npy_bytes("<f4", &sum, &[])), Format, "its header does not give");
    refused_cheaply(|| load(&npy_bytes("<f4", "(0, 4294967295, 4294967295)", &[])), Shape, "multiply to more");
    refused_cheaply(|| load(&npy_bytes("<f4", &format!("({})", "1,".repeat(65)), &[0; 4])), Limit, "65 axes");
    refused_cheaply(|| load(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{"), Limit, "claims 4294967295 bytes");
    refused_cheaply(|| load(b"\x93NUMPY\x01\x00\x50\x00{"), Format, "ends too soon");
    refused_cheaply(|| load(b"\x93NUMPY\x04\x00"), Format, "version 4.0");
    refused_cheaply(|| load(b""), Format, "not an npy file");
    refused_cheaply(|| npy::entry(scratch.path("")), Io, "not a regular file");
}

#[test]
fn safetensors_headers_that_claim_too_much() {
    let scratch = Scratch::new();
    let open = |bytes: &[u8]| safetensors::open(scratch.file("a", bytes));
    refused_cheaply(|| open(&safetensors_bytes("U8", "[400000000]", 400_000_000, &[0; 8])), Format, "and it has 8");
    refused_cheaply(|| open(&safetensors_bytes("F32", "[400000000]", 8, &[0; 8])), Format, "invalid shape");
    refused_cheaply(|| open(&safetensors_bytes("F32", "[4294967295, 4294967295]", 8, &[0; 8])), Format, "overflow");
    refused_cheaply(|| open(&90_000_000u64.to_le_bytes()), Format, "claims 90000000 bytes, in a file of 8");
    refused_cheaply(|| open(&u64::MAX.to_le_bytes()), Format, "not a safetensors file");
    refused_cheaply(|| open(b""), Format, "only 0 bytes");
    refused_cheaply(|| safetensors::open(sample("lfs_pointer.safetensors")), Format, "git lfs pull");
}

#[test]
fn archives_unpack_only_up_to_the_limit() {
    let scratch = Scratch::new();
    let zeros = Tensor::<u8, shape![2_000_000]>::zeros();
    npz::save_compressed(scratch.path("a"), &[("a", &zeros), ("b", &zeros)]).unwrap();
    refused_cheaply(|| npz::open_with_limit(scratch.path("a"), 4_000_255), Limit, "unpacks to 4000256 bytes");
    let file = npz::open_with_limit(scratch.path("a"), 4_000_256).unwrap();
    assert_eq!(file.load::<DynTensor<u8>>("b").unwrap().dims(), [2_000_000]);
    npz::save(scratch.path("stored"), &[("a", &zeros)]).unwrap();
    assert!(npz::open_with_limit(scratch.path("stored"), 0).is_ok());
}

/// Overwrites a field of the first member's record in the central directory.
fn forged(mut archive: Vec<u8>, field: usize, value: u32) -> Vec<u8> {
    let record = archive.windows(4).position(|magic| magic == b"PK\x01\x02").unwrap();
    archive[record + field..][..4].copy_from_slice(&value.to_le_bytes());
    archive
}

#[test]
fn archives_that_lie() {
    const CHECKSUM: usize = 16;
    const PACKED: usize = 20;
    const UNPACKED: usize = 24;
    let scratch = Scratch::new();
    let load = |bytes: Vec<u8>| npz::open(scratch.file("a", bytes))?.load::<DynTensor<u8>>("a");
    let huge = || npz_bytes(&[("a.npy", &npy_bytes("|u1", "(1000000000,)", &[0; 8]))]);
    refused_cheaply(|| load(huge()), Format, "fewer bytes than its shape needs");
    refused_cheaply(|| load(forged(huge(), UNPACKED, 2_000_000_000)), Format, "more than the archive holds");
    let both = forged(forged(huge(), UNPACKED, 2_000_000_000), PACKED, 2_000_000_000);
    refused_cheaply(|| load(both), Format, "archive");

    let small = npz_bytes(&[("a.npy", &npy_bytes("|u1", "(8,)", &[0; 8]))]);
    assert!(load(small.clone()).is_ok());
    refused_cheaply(|| load(forged(small.clone(), CHECKSUM, 1)), Format, "checksum");
    refused_cheaply(|| load(small[..small.len() - 30].to_vec()), Format, "not a usable npz archive");
    let long = npz_bytes(&[("a.npy", &npy_bytes("|u1", "(8,)", &[0; 100_000]))]);
    refused_cheaply(|| load(forged(long, UNPACKED, 200)), Format, "\"a\"");
}

#[test]
fn a_file_cut_after_opening_is_an_error() {
    let scratch = Scratch::new();
    let path = scratch.file("a", safetensors_bytes("U8", "[4]", 4, &[0; 4]));
    let file = safetensors::open(&path).unwrap();
    scratch.file("a", "");
    refused(file.load::<DynTensor<u8>>("x"), Format, &["ends too soon"]);
}
