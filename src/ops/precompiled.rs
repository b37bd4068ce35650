//! Compiles the common kernels here, where a debug build optimises this package alone.
//!
//! A generic kernel is otherwise compiled by the crate that calls it, at that crate's level. Rust reuses an instance from a
//! dependency if it is `inline(never)`, as each kernel's entry is, and no kernel depends on a shape. So it is enough to name
//! them: nothing calls these functions.

use core::hint::black_box;

use crate::{DynTensor, Float, Real};

#[used]
static INSTANCES: (fn(DynTensor<f32>), fn(DynTensor<f64>), fn(DynTensor<i32>), fn(DynTensor<i64>)) =
    (of_floats, of_floats, of_numbers, of_numbers);

fn of_numbers<T: Real>(x: DynTensor<T>) {
    _ = black_box((&x + &x, &x - &x, &x * &x, x.clone() + &x, x.clone() - &x, x.clone() * &x));
    _ = black_box((x.sum(0).ok(), x.max(0).ok(), x.argmax(0).ok()));
}

fn of_floats<T: Float>(x: DynTensor<T>) {
    _ = black_box((&x / &x, x.clone() / &x, x.abs(), x.relu(), x.square(), x.sqrt()));
    _ = black_box((x.exp(), x.ln(), x.sin(), x.cos(), x.tanh(), x.sigmoid(), x.gelu()));
    _ = black_box((x.mean(0).ok(), x.softmax(0).ok(), x.log_softmax(0).ok(), x.layer_norm(&x, &x, 0.0).ok()));
    _ = black_box(x.attention(&x, &x).ok());
    of_numbers(x);
}
