//! Rotary embeddings, sampling, `index_add`, `unfold`, `group_norm`, `interpolate` and padding.

#![cfg(feature = "rayon")]

#[path = "../support/mod.rs"]
mod support;

mod edges;
#[cfg(feature = "autodiff")]
mod gradients;
mod oracle;
mod properties;
#[cfg(feature = "rand")]
mod sampling;
mod types;

use shapebound::{ErrorKind, Result};

#[track_caller]
fn refused<T>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let Err(error) = result else { panic!("accepted, but should fail with {cause:?}") };
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
}
