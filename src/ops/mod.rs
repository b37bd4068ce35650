//! The public operations, a file for each family.

mod along;
mod apply;
mod assign;
mod binary;
#[cfg(feature = "complex")]
mod complex;
mod convolve;
mod index;
#[cfg(feature = "alloc")]
mod index_dynamic;
mod join;
mod linalg;
mod map;
mod mask;
mod matmul;
mod operators;
mod pool;
#[cfg(feature = "rand")]
mod random;
mod reduce;
mod sequence;
mod sort;
mod unary;
mod vectors;
mod views;

pub use convolve::{ConvOptions, Convolve};
pub use index::ByIndex;
#[cfg(feature = "alloc")]
pub use join::JoinSlice;
pub use join::{Concat, Join};
pub use pool::PoolOptions;
