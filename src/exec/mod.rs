//! Operations on erased shapes: each checks its rule, merges axes, picks loops and splits the work.

pub(crate) mod arrange;
pub(crate) mod attention;
#[cfg(feature = "alloc")]
pub(crate) mod compact;
pub(crate) mod contract;
pub(crate) mod copy;
pub(crate) mod elementwise;
#[cfg(feature = "fft")]
pub(crate) mod fourier;
pub(crate) mod group_norm;
#[cfg(feature = "alloc")]
pub(crate) mod grow;
#[cfg(feature = "alloc")]
pub(crate) mod histogram;
pub(crate) mod index;
pub(crate) mod index_add;
pub(crate) mod interpolate;
mod job;
pub(crate) mod join;
pub(crate) mod lanes;
pub(crate) mod linalg;
pub(crate) mod make;
pub(crate) mod map;
pub(crate) mod mask;
pub(crate) mod masked_write;
pub(crate) mod matmul;
pub(crate) mod moments;
#[cfg(feature = "rand")]
pub(crate) mod multinomial;
pub(crate) mod padding;
pub(crate) mod parallel;
pub(crate) mod pattern;
pub(crate) mod positions;
#[cfg(feature = "alloc")]
pub(crate) mod project;
pub(crate) mod quantile;
pub(crate) mod reduce;
#[cfg(feature = "alloc")]
pub(crate) mod rotary;
pub(crate) mod search;
pub(crate) mod sequence;
pub(crate) mod slices;
#[cfg(feature = "autodiff")]
pub(crate) mod slopes;
pub(crate) mod sort;
mod split;
mod stage;
mod tiles;
#[cfg(feature = "autodiff")]
pub(crate) mod training;
#[cfg(feature = "alloc")]
pub(crate) mod unique;
pub(crate) mod vectors;
#[cfg(feature = "alloc")]
pub(crate) mod weights;
pub(crate) mod window;

pub(crate) use job::Job;
