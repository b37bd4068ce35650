//! Every operation, against NumPy's and PyTorch's results, against a naive reference, and fixed against dynamic.
//!
//! One test binary, so that each kernel is compiled once. README.md has the format of the cases.

mod arranging;
mod array;
mod cases;
mod complex;
mod dispatch;
mod errors;
mod fixed;
#[cfg(feature = "fft")]
mod fourier;
mod order;
mod patterns;
mod placement;
mod properties;
mod subscripts;
#[path = "../support/mod.rs"]
mod support;
mod table;
