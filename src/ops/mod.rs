//! The public operations, a file for each family.

// The docs list methods in the order of their modules.
pub(crate) mod apply;
pub(crate) mod follower;
mod sequence;
mod zipped;

#[cfg(feature = "rand")]
mod random;
pub(crate) mod views;

pub(crate) mod subscript;

mod arrange;
mod assign;
mod assign_operators;
mod join;
mod norm;
mod operators;
mod padding;
mod unary;

mod binary;
#[cfg(feature = "complex")]
mod complex;
pub(crate) mod fuse;
mod map;
pub(crate) mod mask;
#[cfg(feature = "complex")]
mod real_scalar;
mod reduce;

mod along;
mod group_norm;
mod moments;
mod sort;

#[cfg(feature = "alloc")]
mod histogram;
mod quantile;
mod search;
#[cfg(feature = "alloc")]
mod unique;

pub(crate) mod index;
#[cfg(feature = "alloc")]
mod index_dynamic;
mod index_operand;
mod matmul;
mod vectors;

#[cfg(feature = "alloc")]
mod project;
#[cfg(feature = "alloc")]
mod quantize;
#[cfg(feature = "alloc")]
mod weights;

pub(crate) mod pattern;

mod contract;
mod trace;

mod interpolate;
#[cfg(feature = "rand")]
mod multinomial;
#[cfg(feature = "alloc")]
mod rotary;

mod linalg;

pub(crate) mod attention;
pub(crate) mod convolve;
mod pool;
#[cfg(all(precompiled, feature = "alloc"))]
mod precompiled;

#[cfg(feature = "fft")]
mod fourier;

pub use assign::Assignable;
pub use attention::MaskOrBias;
pub use contract::Contract;
pub use convolve::{ConvOptions, Convolve, Filters};
#[cfg(feature = "fft")]
pub use fourier::{FftElement, FftFloat};
pub use index::ByIndex;
pub use index_operand::IndexOperand;
pub use interpolate::Interpolation;
#[cfg(feature = "alloc")]
pub use join::JoinSlice;
pub use join::{Concat, Join, Meshgrid};
pub use linalg::MatrixNorm;
#[cfg(feature = "rand")]
pub use multinomial::Replacement;
pub use norm::ComplexNorm;
#[cfg(feature = "alloc")]
pub use norm::DynComplexNorm;
pub use padding::Padding;
pub use pool::PoolOptions;
#[cfg(feature = "alloc")]
pub use rotary::{Rotary, RotaryPairs};
#[cfg(feature = "alloc")]
pub use views::broadcast_dims;
pub use views::broadcast_shapes;
#[cfg(feature = "autodiff")]
pub(crate) use weights::FloatKind;
#[cfg(feature = "alloc")]
pub use {
    quantize::Quantize,
    weights::{Weight, WeightKind, WeightOperand},
};
