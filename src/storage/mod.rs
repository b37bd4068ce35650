//! Buffers, and strided borrows of them.

mod alike;
#[allow(dead_code)]
mod blank;
pub(crate) mod fresh;
mod plane;
mod scratch;
#[cfg(feature = "std")]
mod spare;
mod strided;
#[allow(dead_code)]
mod walk;

pub(crate) use alike::Alike;
pub(crate) use blank::{Blank, BlankPlane, BlankStrided, NoMemory, Outcome, Reused, Writer, Written};
pub(crate) use blank::{slots_in, try_write_into, write_into};
pub(crate) use plane::{Plane, PlaneMut, Planes};
pub(crate) use scratch::{Scratch, TILE_BYTES, with_buffer, with_room, with_scratch};
pub(crate) use strided::{Disjoint, Strided, StridedMut};
pub use strided::{Iter, IterMut};
#[allow(unused_imports)]
pub(crate) use walk::{AxisSlices, Blocks, Targets, TargetsMut};
