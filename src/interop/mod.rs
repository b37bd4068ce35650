//! Conversions to and from the types of `std` and of other crates. `docs/other-crates.md` lists them.

#[cfg(feature = "approx")]
mod approx;
#[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
mod checked;
#[cfg(feature = "faer")]
mod faer;
mod iterators;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
mod raw;
#[cfg(feature = "serde")]
mod serde;
mod slices;

pub use iterators::InlineIter;
