//! Losses, dropout, models and optimisers.

#![cfg(all(feature = "autodiff", feature = "rayon"))]

mod dropout;
#[cfg(feature = "safetensors")]
mod files;
mod losses;
mod models;
mod optimizers;
mod resuming;
#[path = "../support/mod.rs"]
mod support;

use shapebound::{ErrorKind, Result};

fn cases(is_loss: bool) -> Vec<support::Case> {
    let mut all = support::cases(include_str!("cases.jsonl"));
    all.retain(|case| case.op.contains('_') == is_loss);
    assert!(all.len() > 30);
    all
}

#[track_caller]
fn assert_refused<X>(result: Result<X>, kind: ErrorKind, words: &str) {
    let error = result.err().expect("an error");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}
