//! Element-wise workloads.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};
use std::hint::black_box;

use ndarray::Zip;
use shapebound::fuse;

use super::Sink;
use crate::input::{Matrix, Vector};
use crate::row::Row;

pub fn add_inline(sink: Sink<'_>) {
    let inputs = [Matrix::<4, 4>::new(1), Matrix::new(2)];
    let ours = inputs.each_ref().map(|x| x.ours.to_inline());
    let glam = inputs.each_ref().map(|x| glam::Mat4::from_cols_slice(x.data()));
    let nalgebra = inputs.each_ref().map(|x| nalgebra::Matrix4::from_column_slice(x.data()));
    sink(
        Row::new(|| *black_box(&ours[0]) + *black_box(&ours[1]))
            .peer("glam", || *black_box(&glam[0]) + *black_box(&glam[1]))
            .peer("nalgebra", || black_box(&nalgebra[0]) + black_box(&nalgebra[1]))
            .peer("ndarray", || &inputs[0].ndarray + &inputs[1].ndarray)
            .peer("candle", || &inputs[0].candle + &inputs[1].candle),
    );
}

pub fn add<const N: usize>(sink: Sink<'_>) {
    let (a, b) = (Vector::<N>::new(1), Vector::<N>::new(2));
    let (nalgebra, faer) = ([a.nalgebra(), b.nalgebra()], [a.faer(), b.faer()]);
    sink(
        Row::new(|| black_box(&a.ours) + &b.ours)
            .peer("ndarray", || black_box(&a.ndarray) + &b.ndarray)
            .parallel_peer("ndarray", || Zip::from(&a.ndarray).and(&b.ndarray).par_map_collect(|a, b| a + b))
            .peer("candle", || &a.candle + &b.candle)
            .peer("nalgebra", || black_box(&nalgebra[0]) + &nalgebra[1])
            .peer("faer", || black_box(&faer[0]) + &faer[1]),
    );
}

pub fn add_row<const R: usize, const C: usize>(sink: Sink<'_>) {
    let (a, b) = (Matrix::<R, C>::new(1), Vector::<C>::new(2));
    sink(
        Row::new(|| &a.ours + &b.ours)
            .peer("ndarray", || &a.ndarray + &b.ndarray)
            .parallel_peer("ndarray", || Zip::from(&a.ndarray).and_broadcast(&b.ndarray).par_map_collect(|a, b| a + b))
            .peer("candle", || a.candle.broadcast_add(&b.candle)),
    );
}

pub fn add_outer(sink: Sink<'_>) {
    let (a, b) = (Matrix::<1024, 1>::new(1), Matrix::<1, 1024>::new(2));
    let tall = a.ndarray.broadcast((1024, 1024)).expect("a column stretches");
    sink(
        Row::new(|| &a.ours + &b.ours)
            .peer("ndarray", || &a.ndarray + &b.ndarray)
            .parallel_peer("ndarray", || Zip::from(&tall).and_broadcast(&b.ndarray).par_map_collect(|a, b| a + b))
            .peer("candle", || a.candle.broadcast_add(&b.candle)),
    );
}

/// With operators, which take two passes over memory in every crate.
pub fn chain(sink: Sink<'_>) {
    let [a, b, c] = [1, 2, 3].map(Vector::<{ 1 << 22 }>::new);
    sink(
        Row::new(|| &a.ours * &b.ours + &c.ours)
            .peer("ndarray", || &a.ndarray * &b.ndarray + &c.ndarray)
            .peer("candle", || (&a.candle * &b.candle)? + &c.candle),
    );
}

/// The same in one pass.
pub fn chain_fused(sink: Sink<'_>) {
    let [x, y, z] = [1, 2, 3].map(Vector::<{ 1 << 22 }>::new);
    let (a, b, c) = (x.ours, y.ours, z.ours);
    let zipped = || Zip::from(&x.ndarray).and(&y.ndarray).and(&z.ndarray);
    sink(
        Row::new(|| fuse!(a, b, c => a * b + c).to_tensor())
            .peer("ndarray", || zipped().map_collect(|a, b, c| a * b + c))
            .parallel_peer("ndarray", || zipped().par_map_collect(|a, b, c| a * b + c)),
    );
}

/// ndarray has no functions of its own, so it maps a scalar one.
fn with_mapped<'a>(
    row: Row<'a>,
    x: &'a Vector<{ 1 << 20 }>,
    f: impl Fn(f32) -> f32 + Copy + Send + Sync + 'a,
) -> Row<'a> {
    row.peer("ndarray", move || x.ndarray.mapv(f))
        .parallel_peer("ndarray", move || Zip::from(&x.ndarray).par_map_collect(|&x| f(x)))
}

fn activations() -> Vector<{ 1 << 20 }> {
    Vector::from_fn(|position| 4.0 * crate::input::noise(1, position))
}

pub fn exp(sink: Sink<'_>) {
    let x = activations();
    sink(with_mapped(Row::new(|| x.ours.exp()), &x, f32::exp).peer("candle", || x.candle.exp()));
}

pub fn gelu_erf(sink: Sink<'_>) {
    let x = activations();
    let gelu = |x: f32| 0.5 * x * (1.0 + libm::erff(x * FRAC_1_SQRT_2));
    sink(with_mapped(Row::new(|| x.ours.gelu()), &x, gelu).peer("candle", || x.candle.gelu_erf()));
}

pub fn gelu_tanh(sink: Sink<'_>) {
    let x = activations();
    let gelu = |x: f32| 0.5 * x * (1.0 + (FRAC_2_SQRT_PI * FRAC_1_SQRT_2 * (x + 0.044715 * x * x * x)).tanh());
    sink(with_mapped(Row::new(|| x.ours.gelu_tanh()), &x, gelu).peer("candle", || x.candle.gelu()));
}
