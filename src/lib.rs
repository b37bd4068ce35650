//! Tensors whose rank and lengths are checked by the compiler.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod element;
mod kernel;
pub mod shape;
mod storage;
