//! The public operations, a file for each family.

mod along;
mod apply;
mod assign;
mod binary;
mod convolve;
mod join;
mod map;
mod matmul;
mod operators;
mod pool;
mod reduce;
mod unary;
mod views;

pub use convolve::{ConvOptions, Convolve};
#[cfg(feature = "alloc")]
pub use join::JoinSlice;
pub use join::{Concat, Join};
pub use pool::PoolOptions;
