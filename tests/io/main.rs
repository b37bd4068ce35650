//! Reading and writing npy, npz and safetensors files.

#![cfg(all(feature = "npz", feature = "safetensors"))]
#![allow(unsafe_code)]

mod archives;
mod bytes;
mod damaged;
mod fuzz;
mod headers;
mod old_files;
mod reading;
#[cfg(target_os = "linux")]
mod replacing;
mod writing;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::path::{Path, PathBuf};

use shapebound::{ErrorKind, Result};

thread_local!(static LARGEST: Cell<usize> = const { Cell::new(0) });

struct Watching;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watching {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.set(LARGEST.get().max(layout.size()));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watching = Watching;

/// The result, and the size of the largest allocation that this thread asked for on the way.
fn watched<R>(run: impl FnOnce() -> R) -> (R, usize) {
    LARGEST.set(0);
    (run(), LARGEST.get())
}

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

/// A folder that is removed when the test ends.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Every file that a test makes up, whole or damaged, must also read the same from memory.
    fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), &bytes).unwrap();
        bytes::assert_read_alike(&self.path(name), bytes.as_ref());
        self.path(name)
    }
}

#[track_caller]
fn refused<T>(result: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let Err(error) = result else { panic!("accepted, but should fail with {parts:?}") };
    assert!(error.kind() == kind && parts.iter().all(|part| error.to_string().contains(part)), "{error:?}");
}

fn npy_bytes(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    npy_with_header(&format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}\n"), data)
}

fn npy_with_header(header: &str, data: &[u8]) -> Vec<u8> {
    match u16::try_from(header.len()) {
        Ok(len) => [b"\x93NUMPY\x01\x00", &len.to_le_bytes()[..], header.as_bytes(), data].concat(),
        Err(_) => [b"\x93NUMPY\x02\x00", &(header.len() as u32).to_le_bytes()[..], header.as_bytes(), data].concat(),
    }
}

fn npz_bytes(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn safetensors_bytes(dtype: &str, shape: &str, end: u64, data: &[u8]) -> Vec<u8> {
    let header = format!(r#"{{"x": {{"dtype": "{dtype}", "shape": {shape}, "data_offsets": [0, {end}]}}}}"#);
    let padding = " ".repeat(header.len().next_multiple_of(8) - header.len());
    [&((header.len() + padding.len()) as u64).to_le_bytes(), header.as_bytes(), padding.as_bytes(), data].concat()
}
