//! Values at the ends of a type's range, long sorts, and the stack that operations take.

#![cfg(feature = "std")]

mod ranges;
mod sequences;
mod sorts;
mod stack;
