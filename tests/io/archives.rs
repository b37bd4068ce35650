//! The zip container of npz files, as NumPy and other tools write it.

use std::io::Cursor;

use shapebound::ErrorKind::{ElementType, Format, Limit, MissingTensor};
use shapebound::io::{Entry, Reader, Save, npz};
use shapebound::prelude::*;

use crate::*;

// Positions in a record of the central directory.
const FLAGS: usize = 8;
const METHOD: usize = 10;
const CHECKSUM: usize = 16;
const UNPACKED: usize = 24;
const NAME: usize = 46;

fn array(value: u8) -> Vec<u8> {
    npy_bytes("|u1", "(1,)", &[value])
}

fn names(file: &Reader) -> Vec<&str> {
    file.entries().map(Entry::name).collect()
}

fn value(file: &Reader, name: &str) -> u8 {
    file.load::<Tensor<u8, shape![1]>>(name).unwrap().to_vec()[0]
}

/// Overwrites a field of the last member's record.
fn patched(mut archive: Vec<u8>, field: usize, bytes: &[u8]) -> Vec<u8> {
    let record = archive.windows(4).rposition(|magic| magic == b"PK\x01\x02").unwrap();
    archive[record + field..][..bytes.len()].copy_from_slice(bytes);
    archive
}

#[test]
fn what_a_desktop_adds_is_ignored() {
    let scratch = Scratch::new();
    let attributes = b"\0\x05\x16\x07\0\x02\0\0Mac OS X        ";
    let members: [(&str, &[u8]); 7] = [
        ("run/", b""),
        ("run/a.npy", &array(1)),
        ("run/.DS_Store", b"\0\0\0\x01Bud1"),
        ("run/old.npy/", b""),
        ("__MACOSX/", b""),
        ("__MACOSX/run/._a.npy", attributes),
        ("._real.npy", &array(2)),
    ];
    let file = npz::open(scratch.file("a", npz_bytes(&members))).unwrap();
    assert_eq!(names(&file), ["._real", "run/a"]);
    assert_eq!((value(&file, "run/a"), value(&file, "._real")), (1, 2));
}

#[test]
fn contents_make_an_array() {
    let scratch = Scratch::new();
    let members: [(&str, &[u8]); 5] =
        [("a", &array(1)), ("a.npy", &array(2)), ("b.npy", &array(3)), ("b", b"notes"), ("c.npy", b"notes")];
    let path = scratch.file("a", npz_bytes(&members));
    let file = npz::open(&path).unwrap();
    assert_eq!(names(&file), ["a", "b", "c"]);
    assert_eq!((value(&file, "a"), value(&file, "b")), (1, 3));
    refused(file.load::<DynTensor<u8>>("c"), ElementType, &["\"c\"", "not an npy array"]);
    refused(npz::open_with_limit(scratch.file("b", npz_bytes(&members[..1])), 10), Limit, &["unpacks to"]);
}

#[test]
fn the_last_member_of_a_name_wins() {
    let scratch = Scratch::new();
    let archive = patched(npz_bytes(&[("a.npy", &array(1)), ("b.npy", &array(2))]), NAME, b"a");
    let file = npz::open(scratch.file("a", archive)).unwrap();
    assert_eq!((names(&file), value(&file, "a")), (vec!["a"], 2));
}

#[test]
fn old_names_are_in_code_page_437() {
    let scratch = Scratch::new();
    let file = npz::open(scratch.file("a", patched(npz_bytes(&[("a.npy", &array(1))]), NAME, b"\x82"))).unwrap();
    assert_eq!(value(&file, "é"), 1);
}

#[test]
fn the_longest_name_is_saved() {
    let (scratch, name) = (Scratch::new(), "a".repeat(65_457));
    npz::save(scratch.path("a"), &[(&name, &tensor![1u8])]).unwrap();
    assert_eq!(value(&npz::open(scratch.path("a")).unwrap(), &name), 1);
}

#[test]
fn members_that_cannot_be_unpacked_say_why() {
    let scratch = Scratch::new();
    for (field, byte, cause) in [(FLAGS, 1, "encrypted"), (METHOD, 12, "Bzip2"), (METHOD, 14, "Lzma")] {
        let with = |name| patched(npz_bytes(&[("a.npy", &array(1)), (name, &array(2))]), field, &[byte]);
        refused(npz::open(scratch.file("a", with("b.npy"))), Format, &["\"b\"", cause]);
        assert_eq!(names(&npz::open(scratch.file("a", with("notes"))).unwrap()), ["a"]);
        // These methods can beat deflate's ratio, so a large size is no lie.
        let dense = patched(with("b.npy"), UNPACKED, &1_000_000u32.to_le_bytes());
        refused(npz::open(scratch.file("a", dense)), Format, &[cause]);
    }
}

#[test]
fn damage_is_an_error_of_format() {
    let scratch = Scratch::new();
    let load = |bytes: Vec<u8>| npz::open(scratch.file("a", bytes))?.load::<DynTensor<u8>>("a");

    // Deflate has no block of type 3.
    let mut broken = npz_bytes(&[("a.npy", &array(1))]);
    let start = zip::ZipArchive::new(Cursor::new(&broken)).unwrap().by_index(0).unwrap().data_start().unwrap();
    broken[start as usize] |= 0b110;
    refused(load(broken), Format, &["\"a\"", "damaged"]);

    let short = npz_bytes(&[("a.npy", &npy_bytes("|u1", "(1000,)", &[0; 8]))]);
    refused(load(patched(short, UNPACKED, &2000u32.to_le_bytes())), Format, &["ends too soon"]);

    // The checksum is reached when there are no elements, and when bytes follow them.
    for (shape, data) in [("(0,)", &[][..]), ("(1,)", &[0; 100_000])] {
        let archive = npz_bytes(&[("a.npy", &npy_bytes("|u1", shape, data))]);
        assert!(load(archive.clone()).is_ok());
        refused(load(patched(archive, CHECKSUM, &[1; 4])), Format, &["checksum"]);
    }

    npz::save(scratch.path("stored"), &[("a", &tensor![b'w', b'x', b'y', b'z'])]).unwrap();
    let mut stored = std::fs::read(scratch.path("stored")).unwrap();
    let data = stored.windows(4).position(|bytes| bytes == b"wxyz").unwrap();
    stored[data] ^= 1;
    refused(load(stored), Format, &["checksum"]);
}

#[test]
fn an_archive_may_be_empty() {
    let scratch = Scratch::new();
    npz::save(scratch.path("a"), &[]).unwrap();
    assert_eq!(std::fs::read(scratch.path("a")).unwrap(), [&b"PK\x05\x06"[..], &[0; 18]].concat());
    refused(npz::open(scratch.path("a")).unwrap().load::<DynTensor<u8>>("x"), MissingTensor, &["the file has none"]);
    refused(npz::open(scratch.file("b", "")), Format, &["not a usable npz archive"]);
}

#[test]
fn more_members_than_16_bits_count() {
    let (scratch, one) = (Scratch::new(), tensor![1u8]);
    let keys: Vec<_> = (0..65_536).map(|index| index.to_string()).collect();
    let named: Vec<_> = keys.iter().map(|key| (key.as_str(), &one as &dyn Save)).collect();
    npz::save(scratch.path("a"), &named).unwrap();
    let file = npz::open(scratch.path("a")).unwrap();
    assert_eq!((file.entries().len(), value(&file, "65535")), (65_536, 1));
}

/// Writes `images`, of `len` bytes that are a hole in the file, and then `labels`. As in Python's `zipfile`, zip64
/// takes over from 2 GiB, while the old end record keeps every value that fits it.
#[cfg(unix)]
fn large_archive(path: &Path, len: u64) {
    use std::io::{Seek, SeekFrom};
    let fields = |fields: &[(u64, usize)]| -> Vec<u8> {
        fields.iter().flat_map(|&(value, width)| value.to_le_bytes().into_iter().take(width)).collect()
    };
    let (mut file, mut directory) = (std::fs::File::create(path).unwrap(), Vec::new());
    let images = npy_bytes("|u1", &format!("({}, 1024)", len / 1024), &[]);
    for (name, bytes, hole) in [("images.npy", images, len), ("labels.npy", array(7), 0)] {
        let crc = zip::ZipArchive::new(Cursor::new(npz_bytes(&[(name, &bytes)]))).unwrap().by_index(0).unwrap().crc32();
        let (start, size) = (file.stream_position().unwrap(), bytes.len() as u64 + hole);
        let narrow = |value: u64| (if value >> 31 > 0 { u64::MAX } else { value }, 4);
        let common = fields(&[(45, 2), (0, 8), (crc.into(), 4), narrow(size), narrow(size), (name.len() as u64, 2)]);
        file.write_all(&[b"PK\x03\x04", &common[..], &[0; 2], name.as_bytes(), &bytes].concat()).unwrap();
        file.seek(SeekFrom::Current(hole as i64)).unwrap();

        let wide = if hole > 0 { fields(&[(size, 8), (size, 8)]) } else { fields(&[(start, 8)]) };
        let rest = fields(&[(wide.len() as u64 + 4, 2), (0, 6), (0, 4), narrow(start)]);
        let tag = fields(&[(1, 2), (wide.len() as u64, 2)]);
        directory.extend([b"PK\x01\x02\x2d\x03", &common[..], &rest, name.as_bytes(), &tag, &wide].concat());
    }
    let (start, size) = (file.stream_position().unwrap(), directory.len() as u64);
    let end64 = fields(&[(44, 8), (45, 2), (45, 2), (0, 8), (2, 8), (2, 8), (size, 8), (start, 8)]);
    let locator = fields(&[(0, 4), (start + size, 8), (1, 4)]);
    let end = fields(&[(0, 4), (2, 2), (2, 2), (size, 4), (start.min(u32::MAX.into()), 4), (0, 2)]);
    let tail = [&directory[..], b"PK\x06\x06", &end64, b"PK\x06\x07", &locator, b"PK\x05\x06", &end];
    file.write_all(&tail.concat()).unwrap();
}

/// At 3 GiB, the first directory record is as long as the zip64 end records, so a reader that counts back from the end
/// finds the second record, and takes it for the first.
#[test]
#[cfg(unix)]
fn archives_above_2_and_4_gib_open() {
    let scratch = Scratch::new();
    for len in [3u64 << 30, 5 << 30] {
        large_archive(&scratch.path("a"), len);
        let file = npz::open(scratch.path("a")).unwrap();
        assert_eq!(file.entry("images").unwrap().dims(), [(len / 1024) as usize, 1024]);
        assert_eq!(value(&file, "labels"), 7);
    }
}
