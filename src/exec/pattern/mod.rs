//! `einsum`, `rearrange` and `reduce`: parsing a pattern, planning on lengths, and lowering to the other jobs.
//!
//! The parsers also run in the compiler's interpreter, where a call costs as much as dozens of operators. So their loops
//! match on bytes, and call little.

mod contract;
mod factor;
mod fault;
mod formula;
mod labels;
mod order;
mod pairing;
mod recipe;
mod regroup;
mod tiny;

pub(crate) use contract::einsum;
pub(crate) use fault::{Fault, Piece, Span};
pub use formula::Formula;
pub(crate) use formula::{Binding, LABELS, Term};
pub use recipe::Recipe;
pub(crate) use recipe::{ABSENT, Length, Name};
pub use regroup::Regrouping;
pub(crate) use tiny::Tiny;

/// Stands for a `Dyn` length while the compiler checks a pattern. No axis is this long.
pub(crate) const UNKNOWN: usize = usize::MAX;

/// The most operands that the macro `einsum!` takes.
pub(crate) const MACRO_OPERANDS: usize = 8;

/// The most axes that a view has with no allocator.
#[cfg(not(feature = "alloc"))]
const MOST_AXES: usize = 8;

/// The set of one label or name.
#[inline(always)]
const fn bit(member: usize) -> u64 {
    1 << member
}

/// The lengths of a shape's `LENS`, with [`UNKNOWN`] for each `Dyn`, filled up with zeros.
pub(crate) const fn known_dims<const ROOM: usize>(lens: &[Option<usize>]) -> [usize; ROOM] {
    let (mut dims, mut axis) = ([0; ROOM], 0);
    while axis < lens.len() {
        dims[axis] = match lens[axis] {
            Some(len) => len,
            None => UNKNOWN,
        };
        axis += 1;
    }
    dims
}
