//! The type of a pattern's result.
