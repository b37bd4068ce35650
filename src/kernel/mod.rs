//! Loops over slices and planes, on one thread.

pub(crate) mod copy;
pub(crate) mod simd;
