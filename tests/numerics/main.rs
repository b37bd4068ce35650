//! Values at the ends of a type's range, and the stack that reductions take.

#![cfg(feature = "std")]

mod ranges;
mod sequences;
mod stack;
