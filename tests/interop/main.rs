//! Conversions to and from `std` and other crates. Each crate's tests need its feature.

#[cfg(feature = "approx")]
mod approx;
#[cfg(feature = "bytemuck")]
mod bytemuck;
#[cfg(feature = "faer")]
mod faer;
#[cfg(all(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
mod interleaved;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(all(feature = "faer", feature = "nalgebra", feature = "rand", feature = "rayon"))]
mod preludes;
#[cfg(feature = "serde")]
mod serde;
mod standard;

struct Rows;
