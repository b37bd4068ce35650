//! Conversions to and from the types of `std` and of other crates. `docs/other-crates.md` lists them.

#[cfg(feature = "approx")]
mod approx;
#[cfg(feature = "bytemuck")]
mod bytemuck;
#[cfg(feature = "faer")]
mod faer;
mod iterators;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
mod raw;
#[cfg(feature = "serde")]
mod serde;
mod slices;

pub use iterators::InlineIter;
