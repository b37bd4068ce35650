//! Loops over slices and planes, on one thread.

pub(crate) mod attention;
#[cfg(feature = "alloc")]
pub(crate) mod compact;
#[cfg(feature = "complex")]
pub(crate) mod complex;
pub(crate) mod copy;
pub(crate) mod dot;
pub(crate) mod each;
pub(crate) mod elementwise;
#[cfg(feature = "fft")]
pub(crate) mod fourier;
pub(crate) mod functions;
pub(crate) mod gemm;
mod halves;
pub(crate) mod index;
pub(crate) mod lanes;
#[cfg(all(test, target_arch = "x86_64"))]
mod level_test;
pub(crate) mod linalg;
pub(crate) mod moments;
mod packing;
pub(crate) mod padding;
#[cfg(feature = "alloc")]
pub(crate) mod quantized;
pub(crate) mod reduce;
pub(crate) mod resample;
#[cfg(feature = "alloc")]
pub(crate) mod rotary;
pub(crate) mod simd;
#[cfg(feature = "autodiff")]
pub(crate) mod slopes;
pub(crate) mod sort;
#[cfg(feature = "autodiff")]
pub(crate) mod training;
pub(crate) mod window;
