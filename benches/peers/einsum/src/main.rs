//! The Rust half of ../compare.py, which starts it.
//!
//! It describes each contraction in a line of JSON. It then answers each `time` with one turn's microseconds, for
//! `einsum!` and for the quickest hand-written form, until any other line moves it on.

mod contractions;
#[allow(dead_code)]
#[path = "../../src/timing.rs"]
mod timing;

use std::hint::black_box;

use shapebound::prelude::*;
use shapebound::{TensorBase, kinds::Storage};
use timing::Timed;

/// Numbers in -1..1 that depend only on their position and the seed. compare.py has the same formula.
fn noise<S: FixedShape>(seed: u32) -> Tensor<f32, S> {
    let mut values = Tensor::zeros();
    for (value, position) in values.iter_mut().zip(seed << 26..) {
        let mixed = position.wrapping_mul(0x9E37_79B1);
        let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x85EB_CA6B);
        *value = ((mixed ^ (mixed >> 13)) >> 8) as f32 / (1 << 23) as f32 - 1.0;
    }
    values
}

/// One way to compute a contraction.
struct Form<'a> {
    dims: Vec<usize>,
    values: Vec<f32>,
    timed: Timed<'a>,
}

impl<'a> Form<'a> {
    fn new<X: Copy + 'a, S: Shape, K: Storage<f32, S>>(
        operands: X,
        call: impl Fn(X) -> TensorBase<f32, S, K> + 'a,
    ) -> Self {
        let result = call(operands);
        let timed = Timed::new(move || call(black_box(operands)));
        Self { dims: result.dims().as_ref().to_vec(), values: result.to_vec(), timed }
    }
}

fn serve(name: &str, pattern: &str, shapes: &[&[usize]], mut ours: Form<'_>, by_hand: &mut [Form<'_>]) {
    let largest = ours.values.iter().fold(0.0, |largest, value| value.abs().max(largest));
    for form in &*by_hand {
        let agrees = ours.values.iter().zip(&form.values).all(|(a, b)| (a - b).abs() <= 1e-4 * largest);
        assert!(form.dims == ours.dims && agrees, "{name}: a hand-written form gives another result");
    }
    let step = ours.values.len().div_ceil(997);
    let (dims, values) = (&ours.dims, ours.values.iter().step_by(step).collect::<Vec<_>>());
    println!(
        r#"{{"name": {name:?}, "pattern": {pattern:?}, "shapes": {shapes:?}, "dims": {dims:?}, "step": {step}, "values": {values:?}}}"#
    );
    for _ in std::io::stdin().lines().map_while(Result::ok).take_while(|line| line == "time") {
        let ours = ours.timed.sample();
        println!("[{ours}, {}]", by_hand.iter_mut().map(|form| form.timed.sample()).fold(f64::INFINITY, f64::min));
    }
}

fn main() {
    contractions::serve_all();
}
