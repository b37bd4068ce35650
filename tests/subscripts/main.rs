//! What the oracle cannot say about subscripts: their types, lifetimes, messages and use in whole programs.

#![cfg(feature = "std")]

mod failures;
mod masks;
mod programs;
mod types;

use shapebound::prelude::*;

/// The numbers from 0, in row-major order.
fn counting<S: Shape>(shape: S) -> Tensor<i64, S> {
    let mut tensor = Tensor::zeros_in(shape);
    tensor.iter_mut().zip(0..).for_each(|(element, count)| *element = count);
    tensor
}
