//! Tensors whose rank and lengths are checked by the compiler, with NumPy's rules and results.
//!
//! ```
//! use shapebound::prelude::*;
//! struct Batch; // any type can name a length that is known only at run time
//!
//! let images = Tensor::<f32, shape![dyn Batch, 784]>::ones_with([32]);
//! let weight = Tensor::<f32, shape![10, 784]>::zeros();
//! let logits: Tensor<f32, shape![dyn Batch, 10]> = images.matmul(weight.t()); // with no `t()`, this does not compile
//! assert_eq!(logits.softmax::<-1>().dims(), [32, 10]);
//! ```
//!
//! # Kinds of tensor
//!
//! | type | holds |
//! |---|---|
//! | [`Tensor`] | row-major elements on the heap; [`tensor!`] writes one out |
//! | [`View`], [`ViewMut`] | a borrow, with any strides |
//! | [`Inline`] | nested arrays: `Copy`, and no allocator; [`inline!`] writes one out |
//!
//! The methods of all four are on [`TensorBase`], and each takes any kind as an operand. A result is `Inline` when every
//! operand is, and else a `Tensor`, unless its method says otherwise. Where even the rank is known only at run time, [`DynTensor`], [`DynView`] and
//! [`DynViewMut`] have the same methods, on [`DynBase`].
//!
//! # Shapes
//!
//! A shape is a tuple of up to six dimensions, spelt with [`shape!`]: a number is [`Fixed`], `dyn Name` is a [`Dyn`], and
//! [`Unit`] is a 1 that broadcasts against anything. Generic code takes `const N: usize` or a [`Dim`], and an element
//! trait such as [`Float`]. Axes are const arguments, and count from -1 at the end.
//!
//! | a name that ends in | means |
//! |---|---|
//! | `_with` | it takes the `Dyn` lengths, in order |
//! | `_in` | it takes a shape value, such as `x.shape()` |
//! | `_as` | you name the result's shape, and `cargo build` checks it: for generic code and unusual numbers |
//! | `_mut` | it gives a [`ViewMut`] |
//! | `_all`, `_keepdim` | it reduces the whole tensor, or keeps the axis as a `Unit` |
//!
//! # Methods
//!
#![doc = include_str!("families.md")]
//!
//! In a signature, read `Owned` and `Joint` as a new tensor, and `Lent` as a view; [`kinds`] has the details. A bound
//! such as `S: MatMul<R>` is the shape rule, which the compiler checks for you.
//!
//! # Failure
//!
//! - A broken rule among fixed shapes does not compile.
//! - What data can cause gives an [`Error`]: files, indices, `from_vec`, and every rule of a `DynTensor`. Operators panic
//!   with the same text, and each has a `try_` method.
//! - Two lengths of one `Dyn` name that differ are a bug in the caller, and panic at the caller's line. So does a result
//!   that does not fit in memory, where the method returns no `Result`.
//! - An operation that fails changes nothing, and a conversion that consumes elements hands them back in [`Rejected`].
//!
//! # Features
//!
//! | feature | adds |
//! |---|---|
//! | `std`, `rayon` (default) | the choice of vector instructions at run time; threads |
//! | `alloc` | the heap types, without `std` |
//! | `half`, `complex`, `rand` | `f16` and `bf16`; complex numbers; random tensors |
//! | `autodiff` | gradients, losses and optimisers, in the module `autodiff` |
//! | `fft` | Fourier transforms, on rustfft and realfft |
//! | `linalg` | faer, for the linear algebra of large matrices |
//! | `npy`, `npz`, `safetensors` | files, in the module `io` |
//! | `ndarray`, `nalgebra`, `faer`, `serde`, `approx`, `bytemuck` | conversions and traits |
//!
//! # Stability
//!
//! A program that keeps to what these pages show will compile and work with every later release.
//!
//! - Not promised: hidden items, the items of traits that you cannot name, the wording of errors, and the last bits of a
//!   float. A corrected wrong result is no break.
//! - Each feature stands for one version of its crate for good: rayon 1, half 2, num-complex 0.4, rand 0.10, ndarray 0.17,
//!   nalgebra 0.35, faer 0.24, serde 1, approx 0.5 and bytemuck 1. A newer version gets a feature of its own. The element
//!   traits build on num-traits 0.2.

#![no_std]
#![cfg_attr(not(feature = "alloc"), allow(clippy::clone_on_copy, reason = "lists of axes are `Copy` only here"))]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

// The docs list methods in the order of their modules.
mod element;
mod error;
mod exec;
mod indirect;
mod kernel;
mod layout;
mod sealed;
pub mod shape;
mod storage;
mod tensor;

mod ops;

pub mod math;

#[cfg(feature = "autodiff")]
pub mod autodiff;

mod interop;
#[cfg(any(feature = "npy", feature = "safetensors"))]
pub mod io;

pub use element::{
    Bits, CustomNumber, DType, Element, Float, Inexact, Integer, Number, Ordered, Real, RealOrComplex, Solvable,
};
pub use error::{Error, ErrorKind, Rejected, Result};
pub use ops::ComplexNorm;
#[cfg(feature = "alloc")]
pub use ops::DynComplexNorm;
pub use ops::MaskOrBias;
pub use ops::MatrixNorm;
#[cfg(feature = "rand")]
pub use ops::Replacement;
#[cfg(feature = "alloc")]
pub use ops::fuse::DynFused;
pub use ops::fuse::Fused;
pub use ops::subscript::Subscripts;
pub use ops::{Assignable, ByIndex, IndexOperand};
pub use ops::{Concat, Contract, Join, Meshgrid, broadcast_shapes};
pub use ops::{ConvOptions, Convolve, Filters, PoolOptions};
pub use ops::{Interpolation, Padding};
#[cfg(feature = "alloc")]
pub use ops::{JoinSlice, Rotary, RotaryPairs, broadcast_dims};
#[doc(no_inline)]
pub use shape::subscript::{Less, LessBy, Sliced};
#[doc(no_inline)]
pub use shape::{Axis, Dim, Dyn, Fixed, FixedShape, Shape, Unit};
#[cfg(feature = "alloc")]
pub use tensor::{DynBase, DynTensor, DynView, DynViewMut, Growing, Tensor};
pub use tensor::{Inline, Operand, Scalar, TensorBase, View, ViewMut, kinds};
#[cfg(feature = "alloc")]
pub use {
    element::blocks::{Q4, Q8, Quantization},
    ops::{Quantize, Weight, WeightKind, WeightOperand},
    tensor::{DynQuantized, DynQuantizedView, Quantized, QuantizedView},
};
#[cfg(feature = "fft")]
pub use {
    exec::fourier::FftNorm,
    ops::{FftElement, FftFloat},
};

/// What the macros expand to.
#[doc(hidden)]
pub use shape::subscript::__ix_items;

#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "autodiff")]
    pub use crate::autodiff::model::{Field, Named, NoModel, any, nested};
    pub use crate::ops::fuse::{ByReference, ByValue, Start};
    pub use crate::ops::pattern::expansion as pattern;
}

/// The iterators that tensors return.
pub mod iter {
    pub use crate::interop::InlineIter;
    pub use crate::storage::{Iter, IterMut};
}

/// Everything that most programs need: `use shapebound::prelude::*`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::ComplexNorm as _;
    #[cfg(feature = "alloc")]
    #[doc(no_inline)]
    pub use crate::DynComplexNorm as _;
    #[cfg(feature = "alloc")]
    #[doc(no_inline)]
    pub use crate::JoinSlice;
    #[cfg(feature = "autodiff")]
    #[doc(no_inline)]
    pub use crate::autodiff::{VarByIndex as _, VarConcat as _, VarConvolve as _, VarJoin as _, VarJoinSlice as _};
    #[doc(no_inline)]
    pub use crate::{Axis, Dim, Dyn, Fixed, FixedShape, Inline, Scalar, Shape, Unit, View, ViewMut};
    #[doc(no_inline)]
    pub use crate::{Bits, Element, Float, Inexact, Integer, Number, Ordered, Real, RealOrComplex};
    #[doc(no_inline)]
    pub use crate::{ByIndex, Concat, ConvOptions, Convolve, Join, PoolOptions};
    #[doc(no_inline)]
    pub use crate::{Contract as _, Meshgrid as _};
    #[cfg(feature = "alloc")]
    #[doc(no_inline)]
    pub use crate::{DynTensor, DynView, DynViewMut, Growing, Tensor, tensor};
    #[cfg(feature = "alloc")]
    #[doc(no_inline)]
    pub use crate::{Quantize as _, Weight as _};
    #[doc(no_inline)]
    pub use crate::{axes, einsum, fuse, fuse_mut, inline, ix, rearrange, reduce, shape};
}

#[cfg(all(doctest, feature = "alloc"))]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(all(doctest, feature = "autodiff", feature = "rand", feature = "safetensors"))]
#[doc = include_str!("../docs/guide.md")]
mod guide_page {}

#[cfg(all(doctest, feature = "alloc"))]
#[doc = include_str!("../docs/porting.md")]
mod porting_page {}

#[cfg(all(doctest, feature = "alloc"))]
#[doc = include_str!("../docs/numerics.md")]
mod numerics_page {}

#[cfg(all(doctest, feature = "npz", feature = "safetensors"))]
#[doc = include_str!("../docs/files.md")]
mod files_page {}

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/shapes.md")]
mod shapes_page {}

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/subscripts.md")]
mod subscripts_page {}

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/fusion.md")]
mod fusion_page {}

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/patterns.md")]
mod patterns_page {}

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/own-numbers.md")]
mod own_numbers_page {}

#[cfg(all(doctest, feature = "safetensors", feature = "rand"))]
#[doc = include_str!("../docs/models.md")]
mod models_page {}

#[cfg(all(doctest, feature = "fft"))]
#[doc = include_str!("../docs/fourier.md")]
mod fourier_page {}

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/errors.md")]
mod errors_page {}

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/testing-your-api.md")]
mod testing_your_api_page {}

#[cfg(all(doctest, feature = "approx", feature = "bytemuck", feature = "faer"))]
#[cfg(all(feature = "nalgebra", feature = "ndarray", feature = "serde"))]
#[doc = include_str!("../docs/other-crates.md")]
mod other_crates_page {}

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/small-tensors.md")]
mod small_tensors_page {}

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/linear-algebra.md")]
mod linear_algebra_page {}
