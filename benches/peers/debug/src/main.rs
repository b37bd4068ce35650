//! Run it without `--release`.

use std::hint::black_box;
use std::time::Instant;

use ndarray::{Array2, Axis, NdFloat};
use shapebound::prelude::*;

const SIDE: usize = 200;

fn seconds<R>(work: impl Fn() -> R) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

fn compare<T: Float + NdFloat>(name: &str, ours: impl Fn() -> Vec<T>, theirs: impl Fn() -> Vec<T>) {
    let (found, wanted) = (ours(), theirs());
    let agree = |(&a, &b): (&T, &T)| (a - b).abs() <= T::lit(1e-4) * b.abs();
    assert!(found.len() == wanted.len() && found.iter().zip(&wanted).all(agree), "{name}");
    let (mut our_time, mut their_time) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..20 {
        (our_time, their_time) = (our_time.min(seconds(&ours)), their_time.min(seconds(&theirs)));
    }
    let element = std::any::type_name::<T>();
    println!(
        "{name:8} {element} {:8.0} µs, ndarray {:8.0} µs: {:6.2}x",
        1e6 * our_time,
        1e6 * their_time,
        their_time / our_time
    );
}

fn compare_all<T: Float + NdFloat>() {
    fn elements<T, D: ndarray::Dimension>(array: ndarray::Array<T, D>) -> Vec<T> {
        array.into_raw_vec_and_offset().0
    }

    let value = |row: usize, col: usize| T::lit(((31 * row + 17 * col) % 101) as f64 / 50.0 + 0.5);
    let x = Tensor::<T, shape![SIDE, SIDE]>::from_fn(|[row, col]| value(row, col));
    let y = Array2::from_shape_fn((SIDE, SIDE), |(row, col)| value(row, col));
    compare("add", || (&x + &x).into_vec(), || elements(&y + &y));
    compare("scale", || (&x * T::lit(3.0)).into_vec(), || elements(&y * T::lit(3.0)));
    compare("exp", || x.exp().into_vec(), || elements(y.exp()));
    compare("tanh", || x.tanh().into_vec(), || elements(y.tanh()));
    compare("sum", || x.sum::<0>().into_vec(), || elements(y.sum_axis(Axis(0))));
    compare("matmul", || x.matmul(&x).into_vec(), || elements(y.dot(&y)));
    let softmax = || {
        let peaks = y.fold_axis(Axis(1), T::neg_infinity(), |&peak, &x| peak.max(x));
        let weights = (&y - &peaks.insert_axis(Axis(1))).exp();
        elements(&weights / &weights.sum_axis(Axis(1)).insert_axis(Axis(1)))
    };
    compare("softmax", || x.softmax::<1>().into_vec(), softmax);
}

fn main() {
    compare_all::<f32>();
    compare_all::<f64>();
}
