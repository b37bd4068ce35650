//! The type of a subscript's result.
