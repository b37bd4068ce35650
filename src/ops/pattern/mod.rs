//! `einsum!`, `rearrange!` and `reduce!`, and their forms for patterns that are known only at run time.

#![allow(missing_docs, reason = "only the macros name these items")]

pub(crate) mod argument;
mod at_build;
#[cfg(feature = "alloc")]
pub(crate) mod dynamic;
pub(crate) mod einsum;
mod macros;
pub mod reductions;
pub(crate) mod regroup;
pub(crate) mod results;
mod spelling;

/// What the macros expand to.
pub mod expansion {
    pub use super::einsum::{Einsum, FittingFormula, HasFormula};
    pub use super::reductions;
    pub use super::regroup::{FittingRecipe, HasRecipe, Needs, rearrange, rearrange_as, reduce, reduce_as};
    pub use super::spelling::{EinsumSpelling, RegroupSpelling};
    pub use crate::exec::pattern::{Formula, Recipe};
    pub use crate::shape::pattern::*;
}
