//! The rules of `einsum!`, `rearrange!` and `reduce!`.
//!
//! A macro parses its pattern in a constant, and spells what it found as const arguments of the types here. A pattern
//! always fills six places for each shape; those past its last axis hold what asks nothing and gives `Unit`.

mod einsum;
mod frame;
mod lengths;
mod named;
mod regroup;

pub(crate) use super::require::After;
pub use einsum::{Admit, Conclude, Letter, Letters, NoOperand, Output, Place, Unchecked};
pub use frame::{CLOSED, Frame, Outline};
pub use lengths::{Per, Product, Quotient, Times};
pub use named::{COMPUTED, Carried, Gives};
pub use regroup::{Merge, Regroup, Sides, Split};

/// Holds a rule back until a constant has found the pattern sound. If that fails, the rule says nothing more.
pub struct Sound<const CHECKED: bool>;

/// The rule `R`, for a sound pattern.
pub type IfSound<const CHECKED: bool, R> = <Sound<CHECKED> as Release<R>>::Rule;

pub trait Release<R> {
    type Rule;
}

impl<R> Release<R> for Sound<true> {
    type Rule = R;
}

// Never used. It keeps the compiler from guessing the value of a constant that failed.
impl<R> Release<R> for Sound<false> {
    type Rule = R;
}
