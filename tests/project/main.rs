//! `project`, quantised weights, and code that is generic over the kind of weight.

#![cfg(all(feature = "half", feature = "rayon"))]

#[path = "../support/mod.rs"]
mod support;

mod blocks;
#[cfg(all(feature = "autodiff", feature = "safetensors"))]
mod composition;
#[cfg(feature = "safetensors")]
mod files;
#[cfg(feature = "autodiff")]
mod gradients;
mod kinds;
mod products;

fn cases(op: &str) -> impl Iterator<Item = support::Case> {
    support::cases(include_str!("cases.jsonl")).into_iter().filter(move |case| case.op == op)
}

/// Equal bits, which tells the zeros apart and lets NaN equal itself.
fn bits(values: &shapebound::DynTensor<f32>) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}
