//! The tape, and the gradients of the tensors' own operations.

#![cfg(all(feature = "autodiff", feature = "rayon"))]

#[path = "../support/mod.rs"]
mod support;

mod by_name;
mod chains;
mod lifecycle;
mod memory;
mod oracle;
mod types;
