//! Loops over slices and planes, on one thread.

pub(crate) mod simd;
