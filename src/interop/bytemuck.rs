//! Inline tensors as plain bytes.

#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};

use crate::{FixedShape, Inline};

// SAFETY: an `Inline` of a fixed shape is `repr(C)` around nested arrays of `T`. Its other fields have no size, an
// alignment of one, and exactly one value.
unsafe impl<T: Zeroable + Copy, S: FixedShape> Zeroable for Inline<T, S> {}
// SAFETY: as above, and arrays have no padding.
unsafe impl<T: Pod, S: FixedShape + 'static> Pod for Inline<T, S> {}
