//! Subscripts.
