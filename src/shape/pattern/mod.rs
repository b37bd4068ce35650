//! The rules of `einsum!`, `rearrange!` and `reduce!`.
//!
//! A macro parses its pattern in a constant, and spells what it found as const arguments of the types here. A pattern
//! always fills six places for each shape; those past its last axis hold what asks nothing and gives `Unit`.

mod einsum;
mod frame;
mod lengths;
mod regroup;

pub use einsum::{Admit, Conclude, Letter, Letters, NoOperand, Output, Place, Unchecked};
pub use frame::{CLOSED, Frame, Outline};
pub use lengths::{Per, Product, Quotient, Times};
pub use regroup::{Merge, Regroup, Sides, Split};
