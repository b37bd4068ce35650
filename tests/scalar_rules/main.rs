//! Shortcuts in the element-wise functions, beside the general rules that they replace.

#![cfg(all(feature = "std", feature = "half"))]

mod halves;
mod powers;

use shapebound::prelude::*;

fn vector<T>(elements: impl IntoIterator<Item = T>) -> DynTensor<T> {
    let elements: Vec<T> = elements.into_iter().collect();
    let len = elements.len();
    DynTensor::from_vec(elements, &[len]).unwrap()
}

/// Tells the zeros apart, but not the NaNs, whose bits Rust leaves open.
fn same<T: Float>(a: T, b: T) -> bool {
    if a.is_nan() { b.is_nan() } else { a == b && a.is_sign_negative() == b.is_sign_negative() }
}
