//! Linear algebra. The last two axes are the matrix, and those before them are a batch.

mod systems;

mod factors;

#[cfg(feature = "complex")]
mod eigen;

mod least_squares;

mod measures;

mod run;
mod single;

pub use crate::exec::linalg::norms::MatrixNorm;
