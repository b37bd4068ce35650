//! Seals the traits that have a type parameter.
//!
//! A private supertrait on `Self` would not do, since a user may write `impl MatMul<Mine> for (Fixed<2>,)`.

/// Users cannot name this type, so they cannot implement a trait that has a constant of it.
pub struct Sealed;
