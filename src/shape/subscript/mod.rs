//! The types of subscripts, which [`ix!`](crate::ix!) makes, the names that they give to run-time lengths, and the
//! rules of masks that stand as subscripts.

mod kinds;
mod literals;
mod masks;
mod names;
mod rule;
mod syntax;
mod value;

pub use masks::{MaskOf, MaskOfRows, OneForEach};
pub use names::{Less, LessBy, Sliced};
pub use rule::{Exact, Loose, Subscript};
pub use value::Ix;

pub(crate) use {kinds::Lending, masks::refuse_unclear_rank, names::is_sliced, rule::at_build};

/// What `ix!` expands to.
#[doc(hidden)]
pub mod __ix_items {
    pub use super::kinds::{End, Form, Named, NewUnit, Position, Rest, Then};
    pub use super::literals::{Forms, Literals, position_needs};
    pub use super::value::number;
    pub use crate::layout::subscript::Entry;
}
