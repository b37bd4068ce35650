//! The public operations, a file for each family.

mod along;
mod apply;
mod assign;
mod binary;
mod convolve;
mod map;
mod matmul;
mod operators;
mod pool;
mod reduce;
mod unary;

pub use convolve::{ConvOptions, Convolve};
pub use pool::PoolOptions;
