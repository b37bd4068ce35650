//! Every operation against a naive reference, over random ranks, lengths, strides and element types.
//!
//! `SHAPEBOUND_TRIALS` sets the number of trials of each operation, and `SHAPEBOUND_SEED` picks other ones.

#[cfg(feature = "rayon")]
mod definitions;
mod draw;
mod elementwise;
mod indexing;
mod lanes;
mod naive;
mod products;
mod views;

use serde_json::Value;
use shapebound::DType;

use crate::array::{Array, DTYPES, Tolerance};
use crate::dispatch::Call;
use draw::Draw;

/// An operation's arguments, and the results that they must give.
type Expected = (Value, Vec<Array>);

/// Names of operations, their element types, and a function that draws the operands and works out the results.
type Family<'a> = (&'static str, &'a [DType], fn(&mut Draw, &str) -> Expected);

const fn types(start: usize, end: usize) -> &'static [DType] {
    DTYPES.split_at(end).0.split_at(start).1
}
const EVERY: &[DType] = &DTYPES;
const BOOL: &[DType] = types(0, 1);
const BITS: &[DType] = types(0, 10);
const ORDERED: &[DType] = types(0, 14);
const INTEGERS: &[DType] = types(1, 10);
const SIGNED: &[DType] = types(1, 5);
const REALS: &[DType] = types(1, 14);
const NUMBERS: &[DType] = types(1, 16);
const FLOATS: &[DType] = types(10, 14);
const INEXACT: &[DType] = types(10, 16);
const COMPLEX: &[DType] = types(14, 16);

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn trial(op: &str, mut draw: Draw, expect: fn(&mut Draw, &str) -> Expected) -> Result<(), String> {
    let (args, wanted) = expect(&mut draw, op);
    let Draw { inputs, placements, form, floor, dtype, .. } = draw;
    let relative = match dtype {
        DType::F16 => 2e-3,
        DType::BF16 => 8e-3,
        DType::F32 | DType::ComplexF32 => 4e-6,
        _ => 1e-13,
    };
    let tolerance = floor.map_or(Tolerance::EXACT, |floor| Tolerance { relative, floor });
    let call = Call { op: op.into(), args, inputs, placements, form };
    let outcome = call.run().and_then(|got| match got {
        Ok(got) if got.len() != wanted.len() => Err(format!("got {} results, want {}", got.len(), wanted.len())),
        Ok(got) => got.iter().zip(&wanted).try_for_each(|(got, want)| got.check_against(want, tolerance)),
        Err(error) => Err(error.to_string()),
    });
    let shapes: Vec<_> = call.inputs.iter().map(|input| &input.shape).collect();
    outcome.map_err(|why| format!("{dtype} {shapes:?} {} {form:?} {:?}: {why}", call.args, call.placements))
}

fn check(families: &[Family]) {
    let (trials, seed) = (setting("SHAPEBOUND_TRIALS", 32), setting("SHAPEBOUND_SEED", 0));
    let mut failures = Vec::new();
    for &(ops, dtypes, expect) in families {
        for op in ops.split_whitespace() {
            let seed = op.bytes().fold(seed, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()));
            failures.extend((0..trials).find_map(|number| {
                // Each operation starts on another type, so that few trials still reach them all.
                let dtype = dtypes[(seed.wrapping_add(number) % dtypes.len() as u64) as usize];
                let draw = Draw::new(seed.rotate_left(32) ^ number, dtype);
                trial(op, draw, expect).err().map(|why| format!("{op}, trial {number}: {why}"))
            }));
        }
    }
    assert!(failures.is_empty(), "{} operations fail:\n{}", failures.len(), failures.join("\n"));
}
