//! Operations that copy tensors into a larger one.

mod cat;
mod extend;
mod parts;
#[cfg(feature = "alloc")]
mod slices;

pub use cat::{Concat, Join};
#[cfg(feature = "alloc")]
pub use slices::JoinSlice;
