//! Writes the number table, the bridge between const generics and typenum. See `src/shape/number.rs`.
//!
//! A script and not a macro, because literals are cheaper for the compiler than constant expressions.

use std::fmt::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

/// Vocabularies of common models, and other lengths that the ranges below miss.
const EXTRA: [usize; 24] = [
    21_128, 21_843, 28_996, 30_522, 32_001, 50_257, 50_265, 50_277, 50_280, 51_865, 51_866, 100_000, 100_277, 119_547,
    128_256, 150_528, 151_643, 151_936, 152_064, 200_019, 250_002, 256_000, 262_208, 1_000_000,
];

/// The compiler compares every two impls of a trait on one self type, so the way back from typenum is spread over
/// this many self types, by a number's low bits.
const BUCKET_BITS: usize = 5;

/// Each number once. A set would be slower to compile.
fn numbers() -> Vec<usize> {
    let is_regular = |&n: &usize| n <= 4096 || (n <= 65_536 && (n % 64 == 0 || n % 1000 == 0));
    let others = (0..32).map(|bit| 1 << bit).chain(EXTRA).filter(|n| !is_regular(n));
    (0..=65_536).filter(is_regular).chain(others).collect()
}

/// The typenum type of `front` followed by the lowest `bits` bits of `n`.
fn spell(front: &str, n: usize, bits: usize) -> String {
    (0..bits).rev().fold(front.into(), |front, bit| format!("UInt<{front}, B{}>", n >> bit & 1))
}

fn spell_whole(n: usize) -> String {
    spell("UTerm", n, (usize::BITS - n.leading_zeros()) as usize)
}

fn table() -> Result<String, fmt::Error> {
    let mut out = String::new();
    let mut highs = Vec::new();
    for low in 0..1 << BUCKET_BITS {
        let bits: String = (0..BUCKET_BITS).map(|bit| format!("B{},", low >> bit & 1)).collect();
        writeln!(out, "pub struct Low{low}; impl Bucketed for ({bits}) {{ type Bucket = Low{low}; }}")?;
        writeln!(out, "type Then{low}<High> = {};", spell("High", low, BUCKET_BITS))?;
    }
    for n in numbers() {
        let (high, low) = (n >> BUCKET_BITS, n % (1 << BUCKET_BITS));
        if !highs.contains(&high) {
            highs.push(high);
            writeln!(out, "type High{high} = {};", spell_whole(high))?;
        }
        let number = if high == 0 { spell_whole(n) } else { format!("Then{low}<High{high}>") };
        writeln!(out, "impl Tabled for Fixed<{n}> {{ type Num = {number}; }}")?;
        writeln!(out, "impl Entry<High{high}> for Low{low} {{ type Dim = Fixed<{n}>; }}")?;
    }
    Ok(out)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(precompiled, unoptimised)");
    match (&*env::var("PROFILE")?, &*env::var("OPT_LEVEL")?) {
        // Nothing will be vectorised or unrolled, so copies made for that are left out. See `src/kernel/simd/mod.rs`.
        ("debug", "0") => println!("cargo::rustc-cfg=unoptimised"),
        // A debug build that optimises this package. See `src/ops/precompiled.rs`.
        ("debug", "2" | "3") => println!("cargo::rustc-cfg=precompiled"),
        _ => {}
    }
    // For `tests/compiler`, which must ask Cargo for this very build.
    println!("cargo::rustc-env=SHAPEBOUND_FEATURES={}", env::var("CARGO_CFG_FEATURE")?);
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    Ok(fs::write(out_dir.join("number_table.rs"), table()?)?)
}
