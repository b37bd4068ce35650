//! Buffers, and strided borrows of them.

#[allow(dead_code)]
mod blank;
#[allow(dead_code)]
mod blocks;
pub(crate) mod fresh;
mod plane;
mod planes;
mod scratch;
mod strided;

#[allow(unused_imports)]
pub(crate) use blank::{Blank, BlankPlane, BlankStrided, NoMemory, Outcome, Written, try_write_into, write_into};
#[allow(unused_imports)]
pub(crate) use blocks::Blocks;
pub(crate) use plane::{Plane, PlaneMut};
pub(crate) use planes::Planes;
#[allow(unused_imports)]
pub(crate) use scratch::{Scratch, TILE_BYTES, with_buffer, with_room, with_scratch};
pub(crate) use strided::{Disjoint, Strided, StridedMut};
pub use strided::{Iter, IterMut};
