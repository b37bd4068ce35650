//! Values at the ends of a type's range, sorts and reductions of awkward data, and the stack that operations take.

#![cfg(feature = "std")]

mod halves;
mod ranges;
mod sequences;
mod sorts;
mod stack;
mod views;
