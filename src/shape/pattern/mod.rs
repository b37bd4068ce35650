//! The rules of `einsum!`, `rearrange!` and `reduce!`.
//!
//! A macro parses its pattern in a constant, and spells what it found as const arguments of the types here. A pattern
//! always fills six places for each shape; those past its last axis hold what asks nothing and gives `Unit`.

mod einsum;
mod frame;
mod lengths;
mod named;
mod natural;
mod regroup;

pub(crate) use super::require::{After, Claim, Never};
pub use einsum::{Admit, Conclude, Letter, Letters, Output, Place, Unchecked};
pub use frame::{CLOSED, Frame, Outline};
pub use lengths::{Per, Product, Quotient, Times};
pub use named::{COMPUTED, Carried, Gives};
pub use regroup::{Merge, Regroup, Sides, Split};

/// A type that each use of a macro declares. Rules reach their const arguments through it, which keeps those out of
/// error messages.
pub trait Spelling {
    type Arguments;
}

/// `Arguments`, once a constant has found the pattern sound. If that fails, the rule says nothing more.
pub type IfSound<const CHECKED: bool, Arguments> = <Sound<CHECKED> as Release<Arguments>>::Released;

pub struct Sound<const CHECKED: bool>;

pub trait Release<Arguments> {
    type Released;
}

impl<Arguments> Release<Arguments> for Sound<true> {
    type Released = Arguments;
}

// Never used. It keeps the compiler from guessing the value of a constant that failed.
impl<Arguments> Release<Arguments> for Sound<false> {
    type Released = Arguments;
}
