//! Subscripts, and the other ways to read or write a part of a tensor.

// The docs list methods in the order of their modules.
mod at;

mod disjoint;
#[cfg(feature = "alloc")]
mod dynamic;

mod within;

mod masked;

pub use disjoint::Subscripts;

use crate::error::{Error, fail};
use crate::layout::subscript::{Entries, Fault};

/// The error of a subscript. It copies what it prints: were the caller's values lent to the cold function, they would
/// be stored in memory on the path that succeeds too.
#[inline(always)]
fn explained(fault: Fault, op: &'static str, dims: impl AsRef<[usize]>, subscript: &impl Entries) -> Error {
    let copy = *subscript;
    fault.explain(op, dims.as_ref(), copy.entries(), &[])
}

#[inline(always)]
#[track_caller]
fn or_panic<V>(result: Result<V, Fault>, op: &'static str, dims: impl AsRef<[usize]>, subscript: &impl Entries) -> V {
    match result {
        Ok(value) => value,
        Err(fault) => fail(explained(fault, op, dims, subscript)),
    }
}
