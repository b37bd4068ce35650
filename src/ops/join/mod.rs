//! Operations that copy tensors into a larger one.

// The docs list methods in the order of their modules.
mod cat;
mod parts;
#[cfg(feature = "alloc")]
mod slices;

mod extend;
mod mesh;

pub use cat::{Concat, Join};
pub use mesh::Meshgrid;
#[cfg(feature = "alloc")]
pub use slices::JoinSlice;
