//! `einsum!`, `rearrange!` and `reduce!`: their types, their errors, and their parser. The oracle has their values.

#![cfg(feature = "std")]

mod errors;
mod fuzz;
mod generic;
mod stories;
mod types;

use shapebound::prelude::*;

struct Batch;
struct Seq;

/// 0, 1, 2 and so on, in row-major order.
fn counting<S: Shape>(shape: S) -> Tensor<i32, S> {
    let mut x = Tensor::zeros_in(shape);
    x.iter_mut().zip(0..).for_each(|(element, count)| *element = count);
    x
}

fn fixed<S: FixedShape>() -> Tensor<i32, S> {
    counting(S::SHAPE)
}
