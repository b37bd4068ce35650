//! Buffers, and strided borrows of them.

pub(crate) mod fresh;
mod plane;
mod planes;
mod scratch;
mod strided;

pub(crate) use plane::{Plane, PlaneMut};
pub(crate) use planes::Planes;
pub(crate) use scratch::{Scratch, TILE_BYTES, with_room, with_scratch};
pub(crate) use strided::{Disjoint, Strided, StridedMut};
pub use strided::{Iter, IterMut};
