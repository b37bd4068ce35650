//! The steps of attention, each on a strip of queries and a block of keys. They compute in `f32` or `f64`.

pub(crate) mod factor;
pub(crate) mod masks;
pub(crate) mod room;
#[cfg(feature = "autodiff")]
pub(crate) mod slopes;
pub(crate) mod weights;

/// The rows of a strip. They fill whole strips of registers at every instruction set.
pub(crate) const STRIP: usize = 24;
/// The most keys of a block.
pub(crate) const MOST_KEYS: usize = 256;
/// Rows of scores are padded to a multiple of this, so that their loops have no remainder.
pub(crate) const CHUNK: usize = 16;
