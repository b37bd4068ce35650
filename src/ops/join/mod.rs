//! Operations that copy tensors into a larger one.

// The docs list methods in the order of their modules.
mod cat;
mod parts;
#[cfg(feature = "alloc")]
mod slices;

mod extend;

pub use cat::{Concat, Join};
#[cfg(feature = "alloc")]
pub use slices::JoinSlice;
