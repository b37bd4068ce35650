//! Tensors whose rank and lengths are checked by the compiler.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod element;
mod error;
mod exec;
mod interop;
#[cfg(any(feature = "npy", feature = "safetensors"))]
pub mod io;
mod kernel;
mod layout;
mod ops;
mod sealed;
pub mod shape;
mod storage;
mod tensor;

pub use element::{Bits, DType, Element, Float, Inexact, Integer, Number, Ordered, Real};
pub use error::{Error, ErrorKind, Rejected, Result};
pub use ops::ByIndex;
#[cfg(feature = "alloc")]
pub use ops::JoinSlice;
pub use ops::{Concat, Join};
pub use ops::{ConvOptions, Convolve, PoolOptions};
#[doc(no_inline)]
pub use shape::{Axis, Dim, Dyn, Fixed, FixedShape, Shape, Unit};
#[cfg(feature = "alloc")]
pub use tensor::{DynBase, DynTensor, DynView, DynViewMut, Growing, Tensor};
pub use tensor::{Inline, Operand, Scalar, TensorBase, View, ViewMut, kinds};

/// The iterators that tensors return.
pub mod iter {
    pub use crate::interop::InlineIter;
    pub use crate::storage::{Iter, IterMut};
}

/// Everything that most programs need: `use shapebound::prelude::*`.
pub mod prelude {
    #[cfg(feature = "alloc")]
    #[doc(no_inline)]
    pub use crate::JoinSlice;
    #[doc(no_inline)]
    pub use crate::{Axis, Dim, Dyn, Fixed, FixedShape, Inline, Scalar, Shape, Unit, View, ViewMut};
    #[doc(no_inline)]
    pub use crate::{Bits, Element, Float, Inexact, Integer, Number, Ordered, Real};
    #[doc(no_inline)]
    pub use crate::{ByIndex, Concat, Convolve, Join};
    #[cfg(feature = "alloc")]
    #[doc(no_inline)]
    pub use crate::{DynTensor, DynView, DynViewMut, Growing, Tensor, tensor};
    #[doc(no_inline)]
    pub use crate::{axes, inline, shape};
}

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
#[doc = include_str!("../docs/errors.md")]
mod errors_page {}

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../docs/testing-your-api.md")]
mod testing_your_api_page {}

#[cfg(all(doctest, feature = "approx", feature = "bytemuck", feature = "faer"))]
#[cfg(all(feature = "nalgebra", feature = "ndarray", feature = "serde"))]
#[doc = include_str!("../docs/other-crates.md")]
mod other_crates_page {}
