//! Damages the sample files at random. A reader may refuse the result, but may not panic or allocate much.
//! `SHAPEBOUND_FUZZ=N` tries `N` mutants.

use shapebound::io::{Reader, npy, npz, safetensors};
use shapebound::prelude::*;

use crate::*;

const PIECES: &[&str] = &[
    "0",
    "1",
    "-",
    "+",
    ",",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ":",
    "'",
    "\"",
    "\\",
    "\\x",
    "\\777",
    "\\ud800",
    "\\N{",
    "\n",
    "é",
    "1e999",
    "2j",
    "0x",
    "_",
    ".",
    "b'",
    "True",
    "None",
    "null",
    "4294967296,",
    "18446744073709551615",
    "9223372036854775808,",
    "0,",
    ">",
    "c16",
    "BOOL",
    "F4",
    "../",
];

struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % end
    }

    fn damage(&mut self, bytes: &mut Vec<u8>) {
        for _ in 0..=self.below(3) {
            let at = self.below(bytes.len() + 1);
            let end = (at + self.below(9)).min(bytes.len());
            let piece = PIECES[self.below(PIECES.len())].bytes();
            match self.below(8) {
                0 => drop(bytes.drain(at..end)),
                1 => drop(bytes.splice(at..end, piece)),
                2 => drop(bytes.splice(at..at, piece)),
                3 => bytes[at..end].fill([0, 0x7f, 0xff][self.below(3)]),
                4 | 5 => bytes[at..].iter_mut().zip(piece).for_each(|(byte, new)| *byte = new),
                _ => bytes[at..].iter_mut().take(1).for_each(|byte| *byte ^= 1 << self.below(8)),
            }
        }
    }

    /// Damages only the header's text and mends its length, so that the parser is reached.
    fn damage_header(&mut self, bytes: &mut Vec<u8>, field: std::ops::Range<usize>) {
        let len = usize::from(u16::from_le_bytes([bytes[field.start], bytes[field.start + 1]]));
        let mut text = bytes[field.end..][..len].trim_ascii_end().to_vec();
        self.damage(&mut text);
        bytes[field.start..][..2].copy_from_slice(&(text.len() as u16).to_le_bytes());
        bytes.splice(field.end..field.end + len, text);
    }
}

fn load_all(file: &Reader) -> bool {
    file.entries().filter(|entry| file.load_cast::<DynTensor<f64>>(entry.name()).is_ok()).count() > 0
}

fn read(path: &Path) -> bool {
    match path.extension().unwrap().to_str().unwrap() {
        "npy" => npy::load_cast::<DynTensor<f64>>(path).is_ok(),
        "npz" => npz::open(path).is_ok_and(|file| load_all(&file)),
        // SAFETY: the file is rewritten only after this has been dropped.
        _ => unsafe { safetensors::map(path) }.is_ok_and(|file| {
            for entry in file.reader().entries() {
                drop(file.view_dyn::<f32>(entry.name()).map(|view| view.to_vec()));
                drop(file.view_dyn::<bool>(entry.name()).map(|view| view.to_vec()));
            }
            load_all(file.reader())
        }),
    }
}

#[test]
fn damaged_files_never_panic_or_allocate_much() {
    let scratch = Scratch::new();
    let names = [
        "plain.npy",
        "fortran_order.npy",
        "empty.npy",
        "records.npy",
        "stored.npz",
        "compressed.npz",
        "mixed.safetensors",
    ];
    let mut seeds = names.map(|name| (name, std::fs::read(sample(name)).unwrap())).to_vec();
    scratch.file("shard", &seeds[6].1);
    seeds.push(("index.json", br#"{"weight_map": {"layer.u8": "shard", "layer.f32": "shard"}}"#.to_vec()));

    let count = std::env::var("SHAPEBOUND_FUZZ").map_or(4000, |count| count.parse().unwrap());
    let (mut random, mut accepted) = (Random(1), 0);
    for round in 0..count {
        let (name, mut bytes) = seeds[round % seeds.len()].clone();
        match random.below(2) {
            0 if name.ends_with(".npy") => random.damage_header(&mut bytes, 8..10),
            0 if name.ends_with(".safetensors") => random.damage_header(&mut bytes, 0..8),
            _ => random.damage(&mut bytes),
        }
        let (outcome, largest) = watched(|| std::panic::catch_unwind(|| read(&scratch.file(name, &bytes))));
        assert!(outcome.is_ok() && largest < 1 << 20, "{name}, {largest} bytes allocated: {}", bytes.escape_ascii());
        accepted += usize::from(outcome.unwrap());
        std::fs::remove_file(scratch.path(name)).unwrap();
    }
    assert!((count / 50..count / 2).contains(&accepted), "{accepted} of {count} mutants loaded");
}
