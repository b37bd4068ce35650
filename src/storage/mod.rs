//! Buffers, and strided borrows of them.

mod alike;
mod blank;
#[cfg(feature = "alloc")]
pub(crate) mod fresh;
mod plane;
mod scratch;
#[cfg(feature = "std")]
mod spare;
mod strided;
mod walk;

pub(crate) use alike::{Alike, downcast_ref};
#[cfg(feature = "alloc")]
pub(crate) use blank::Writer;
pub(crate) use blank::{Blank, BlankPlane, BlankStrided, NoMemory, Outcome, Reused, Written};
pub(crate) use blank::{slots_in, try_write_into, write_into};
pub(crate) use plane::{Plane, PlaneMut, Planes};
pub(crate) use scratch::{INLINE_BYTES, Scratch, TILE_BYTES, with_buffer, with_defaults};
#[cfg(feature = "autodiff")]
pub(crate) use strided::Selection;
pub(crate) use strided::{Disjoint, Strided, StridedMut};
pub use strided::{Iter, IterMut};
pub(crate) use walk::{AxisSlices, Blocks, Runs, Targets, TargetsMut};
