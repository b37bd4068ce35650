//! Buffers, and strided borrows of them.

mod plane;

pub(crate) use plane::{Plane, PlaneMut};
