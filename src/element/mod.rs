//! Element types and their scalar rules.

pub(crate) mod math;
