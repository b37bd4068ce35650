//! Reductions, softmax and layer norm.

use ndarray::parallel::prelude::*;
use ndarray::{Array2, ArrayView1, ArrayViewMut1, Axis, Zip};

use super::Sink;
use crate::input::{Matrix, Vector, noise};
use crate::row::Row;

pub fn sum_all(sink: Sink<'_>) {
    // Not centred on zero, where peers' rounding errors would swamp the sum.
    let x = Vector::<{ 1 << 22 }>::from_fn(|position| noise(1, position) + 0.125);
    let (nalgebra, faer) = (x.nalgebra(), x.faer());
    sink(
        Row::new(|| x.ours.sum_all())
            .peer("ndarray", || x.ndarray.sum())
            .parallel_peer("ndarray", || {
                x.ndarray.axis_chunks_iter(Axis(0), 1 << 16).into_par_iter().map(|chunk| chunk.sum()).sum::<f32>()
            })
            .peer("candle", || x.candle.sum_all())
            .peer("nalgebra", || nalgebra.sum())
            .peer("faer", || faer.sum()),
    );
}

pub fn sum_down(sink: Sink<'_>) {
    let x = Matrix::<2048, 2048>::new(1);
    let nalgebra = x.nalgebra();
    let in_parallel = || {
        let blocks = x.ndarray.axis_chunks_iter(Axis(0), 128).into_par_iter();
        blocks.map(|block| block.sum_axis(Axis(0))).reduce_with(|a, b| a + b).expect("some rows")
    };
    sink(
        Row::new(|| x.ours.sum::<0>())
            .peer("ndarray", || x.ndarray.sum_axis(Axis(0)))
            .parallel_peer("ndarray", in_parallel)
            .peer("candle", || x.candle.sum(0))
            .peer("nalgebra", || nalgebra.column_sum()),
    );
}

pub fn sum_across(sink: Sink<'_>) {
    let x = Matrix::<2048, 2048>::new(1);
    let nalgebra = x.nalgebra();
    sink(
        Row::new(|| x.ours.sum::<1>())
            .peer("ndarray", || x.ndarray.sum_axis(Axis(1)))
            .parallel_peer("ndarray", || Zip::from(x.ndarray.rows()).par_map_collect(|row| row.sum()))
            .peer("candle", || x.candle.sum(1))
            .peer("nalgebra", || nalgebra.row_sum()),
    );
}

/// ndarray has no argmax. This is the usual fold, over a slice where the lane is one.
fn argmax(lane: ArrayView1<'_, f32>) -> usize {
    let keep = |best: (usize, f32), (at, &x): (usize, &f32)| if x > best.1 { (at, x) } else { best };
    match lane.as_slice() {
        Some(slice) => slice.iter().enumerate().fold((0, f32::NEG_INFINITY), keep).0,
        None => lane.iter().enumerate().fold((0, f32::NEG_INFINITY), keep).0,
    }
}

pub fn argmax_all(sink: Sink<'_>) {
    let x = Vector::<{ 1 << 22 }>::new(1);
    let nalgebra = nalgebra::DVector::from_column_slice(x.data());
    sink(
        Row::new(|| x.ours.argmax_all())
            .peer("ndarray", || argmax(x.ndarray.view()))
            .peer("candle", || x.candle.argmax(0))
            .peer("nalgebra", || nalgebra.imax()),
    );
}

pub fn argmax_down(sink: Sink<'_>) {
    let x = Matrix::<2048, 2048>::new(1);
    sink(
        Row::new(|| x.ours.argmax::<0>())
            .peer("ndarray", || x.ndarray.map_axis(Axis(0), argmax))
            .parallel_peer("ndarray", || Zip::from(x.ndarray.columns()).par_map_collect(argmax))
            .peer("candle", || x.candle.argmax(0)),
    );
}

/// A kernel of one's own, written with ndarray's `Zip` so that it reads memory in order.
pub fn argmax_down_by_rows(sink: Sink<'_>) {
    let x = Matrix::<2048, 2048>::new(1);
    sink(Row::new(|| x.ours.argmax::<0>()).peer("ndarray", || {
        let (mut best, mut best_row) = (x.ndarray.row(0).to_owned(), ndarray::Array1::<u32>::zeros(2048));
        for (row, at) in x.ndarray.rows().into_iter().zip(0..) {
            Zip::from(&mut best).and(&mut best_row).and(row).for_each(|best, best_row, &x| {
                (*best, *best_row) = if x > *best { (x, at) } else { (*best, *best_row) };
            });
        }
        best_row.mapv(|row| row as usize)
    }));
}

pub fn argmax_across<const R: usize, const C: usize>(sink: Sink<'_>) {
    let x = Matrix::<R, C>::new(1);
    sink(
        Row::new(|| x.ours.argmax::<1>())
            .peer("ndarray", || x.ndarray.map_axis(Axis(1), argmax))
            .parallel_peer("ndarray", || Zip::from(x.ndarray.rows()).par_map_collect(argmax))
            .peer("candle", || x.candle.argmax(1)),
    );
}

/// ndarray's form of a row-wise function: one copy, changed in place while each row is in cache.
fn with_rows<'a>(
    row: Row<'a>,
    x: &'a Array2<f32>,
    f: impl Fn(ArrayViewMut1<'_, f32>) + Copy + Send + Sync + 'a,
) -> Row<'a> {
    let changed = move |in_parallel: bool| {
        let mut out = x.clone();
        if in_parallel {
            Zip::from(out.rows_mut()).par_for_each(f)
        } else {
            Zip::from(out.rows_mut()).for_each(f)
        }
        out
    };
    row.peer("ndarray", move || changed(false)).parallel_peer("ndarray", move || changed(true))
}

pub fn softmax(sink: Sink<'_>) {
    let x = Matrix::<1024, 1024>::new(1);
    let row = with_rows(Row::new(|| x.ours.softmax::<-1>()), &x.ndarray, |mut row| {
        let peak = row.fold(f32::NEG_INFINITY, |peak, &x| peak.max(x));
        row.mapv_inplace(|x| (x - peak).exp());
        row *= 1.0 / row.sum();
    });
    sink(row.peer("candle", || candle_nn::ops::softmax_last_dim(&x.candle)));
}

pub fn layer_norm(sink: Sink<'_>) {
    let (x, weight, bias) = (Matrix::<512, 768>::new(1), Vector::<768>::new(2), Vector::<768>::new(3));
    let row = with_rows(Row::new(|| x.ours.layer_norm(&weight.ours, &bias.ours, 1e-5)), &x.ndarray, |mut row| {
        row -= row.sum() / 768.0;
        let scale = 1.0 / (row.dot(&row) / 768.0 + 1e-5).sqrt();
        Zip::from(row).and(&weight.ndarray).and(&bias.ndarray).for_each(|x, w, b| *x = *x * scale * w + b);
    });
    sink(row.peer("candle", || candle_nn::ops::layer_norm(&x.candle, &weight.candle, &bias.candle, 1e-5)));
}
