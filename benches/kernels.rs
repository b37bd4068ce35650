//! Single kernels, with fixed and dynamic shapes, beside ndarray. benches/peers compares every crate.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::{Array2, ArrayView1, Axis};
use shapebound::prelude::*;

struct Matrix<const R: usize, const C: usize> {
    fixed: Tensor<f32, shape![R, C]>,
    dynamic: DynTensor<f32>,
    ndarray: Array2<f32>,
}

impl<const R: usize, const C: usize> Matrix<R, C> {
    fn new() -> Self {
        let element = |row: usize, column: usize| ((row * C + column) as f32 * 0.618).sin();
        let fixed = Tensor::from_fn(|[row, column]| element(row, column));
        let ndarray = Array2::from_shape_fn((R, C), |(row, column)| element(row, column));
        Self { dynamic: fixed.clone().into_dyn(), fixed, ndarray }
    }
}

fn compare<F, D, N>(
    criterion: &mut Criterion,
    name: &str,
    fixed: impl Fn() -> F,
    dynamic: impl Fn() -> D,
    ndarray: impl Fn() -> N,
) {
    let mut group = criterion.benchmark_group(name);
    group.bench_function("fixed", |bencher| bencher.iter(black_box(&fixed)));
    group.bench_function("dynamic", |bencher| bencher.iter(black_box(&dynamic)));
    group.bench_function("ndarray", |bencher| bencher.iter(black_box(&ndarray)));
    group.finish();
}

/// ndarray has no argmax. This is the usual fold, over a slice where the lane is one.
fn argmax(lane: ArrayView1<'_, f32>) -> usize {
    let keep = |best: (usize, f32), (at, &x): (usize, &f32)| if x > best.1 { (at, x) } else { best };
    match lane.as_slice() {
        Some(slice) => slice.iter().enumerate().fold((0, f32::NEG_INFINITY), keep).0,
        None => lane.iter().enumerate().fold((0, f32::NEG_INFINITY), keep).0,
    }
}

fn kernels(criterion: &mut Criterion) {
    let (a, b, row) = (Matrix::<256, 256>::new(), Matrix::<256, 256>::new(), Matrix::<1, 256>::new());
    compare(criterion, "add", || &a.fixed + &b.fixed, || &a.dynamic + &b.dynamic, || &a.ndarray + &b.ndarray);
    compare(
        criterion,
        "broadcast_add",
        || &a.fixed + &row.fixed,
        || &a.dynamic + &row.dynamic,
        || &a.ndarray + &row.ndarray,
    );
    compare(
        criterion,
        "matmul",
        || a.fixed.matmul(&b.fixed),
        || a.dynamic.matmul(&b.dynamic),
        || a.ndarray.dot(&b.ndarray),
    );

    let Matrix { fixed, dynamic, ndarray } = Matrix::<1024, 1024>::new();
    let flat = ndarray.view().into_shape_with_order(1 << 20).expect("a dense array");
    compare(criterion, "sum", || fixed.sum_all(), || dynamic.sum_all(), || ndarray.sum());
    compare(criterion, "argmax_all", || fixed.argmax_all(), || dynamic.argmax_all(), || argmax(flat));
    compare(
        criterion,
        "argmax_first",
        || fixed.argmax::<0>(),
        || dynamic.argmax(0),
        || ndarray.map_axis(Axis(0), argmax),
    );
    compare(
        criterion,
        "argmax_last",
        || fixed.argmax::<-1>(),
        || dynamic.argmax(-1),
        || ndarray.map_axis(Axis(1), argmax),
    );
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1)).sample_size(20);
    targets = kernels
}
criterion_main!(benches);
