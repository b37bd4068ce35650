//! Matrix products. The column-major crates hold each operand transposed, so they multiply in the other order.

use std::hint::black_box;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use ndarray::{Array3, Ix3, Zip, linalg::general_mat_mul};
use shapebound::prelude::*;

use super::Sink;
use crate::input::{Input, Matrix};
use crate::row::Row;

fn faer_product(a: MatRef<'_, f32>, b: MatRef<'_, f32>, threads: Par) -> Mat<f32> {
    let mut out = Mat::zeros(a.nrows(), b.ncols());
    matmul(&mut out, Accum::Replace, a, b, 1.0, threads);
    out
}

fn with_faer<'a>(row: Row<'a>, a: MatRef<'a, f32>, b: MatRef<'a, f32>) -> Row<'a> {
    row.peer("faer", move || faer_product(b, a, Par::Seq))
        .parallel_peer("faer", move || faer_product(b, a, Par::rayon(0)))
}

fn inline_row<const N: usize>([a, b]: &[Matrix<N, N>; 2]) -> Row<'_> {
    let ours = [a, b].map(|x| x.ours.to_inline());
    let nalgebra = [a, b].map(|x| nalgebra::SMatrix::<f32, N, N>::from_column_slice(x.data()));
    let faer = [a.faer(), b.faer()];
    Row::new(move || black_box(&ours[0]).matmul(black_box(&ours[1])))
        .peer("nalgebra", move || black_box(&nalgebra[1]) * black_box(&nalgebra[0]))
        .peer("faer", move || faer_product(faer[1].as_ref(), faer[0].as_ref(), Par::Seq))
        .peer("ndarray", || a.ndarray.dot(&b.ndarray))
        .peer("candle", || a.candle.matmul(&b.candle))
}

pub fn inline_4(sink: Sink<'_>) {
    let inputs = [1, 2].map(Matrix::<4, 4>::new);
    let glam = inputs.each_ref().map(|x| glam::Mat4::from_cols_slice(x.data()));
    sink(inline_row(&inputs).peer("glam", || *black_box(&glam[1]) * *black_box(&glam[0])));
}

pub fn inline<const N: usize>(sink: Sink<'_>) {
    sink(inline_row(&[1, 2].map(Matrix::<N, N>::new)));
}

pub fn plain<const M: usize, const K: usize, const N: usize>(sink: Sink<'_>) {
    let (a, b) = (Matrix::<M, K>::new(1), Matrix::<K, N>::new(2));
    let (nalgebra, faer) = ([a.nalgebra(), b.nalgebra()], [a.faer(), b.faer()]);
    let row = Row::new(|| a.ours.matmul(&b.ours))
        .peer("ndarray", || a.ndarray.dot(&b.ndarray))
        .peer("candle", || a.candle.matmul(&b.candle))
        .peer("nalgebra", || &nalgebra[1] * &nalgebra[0]);
    sink(with_faer(row, faer[0].as_ref(), faer[1].as_ref()));
}

pub fn transposed(sink: Sink<'_>) {
    let (a, b) = (Matrix::<128, 384>::new(1), Matrix::<1536, 384>::new(2));
    let faer = [a.faer(), b.faer()];
    let row = Row::new(|| a.ours.matmul(b.ours.t()))
        .peer("ndarray", || a.ndarray.dot(&b.ndarray.t()))
        .peer("candle", || a.candle.matmul(&b.candle.t()?));
    sink(with_faer(row, faer[0].as_ref(), faer[1].transpose()));
}

pub fn batched(sink: Sink<'_>) {
    let (a, b) = (Input::<shape![12, 128, 32], Ix3>::new(1), Input::<shape![12, 32, 128], Ix3>::new(2));
    let ndarray = |in_parallel: bool| {
        let mut out = Array3::zeros((12, 128, 128));
        let batches = Zip::from(out.outer_iter_mut()).and(a.ndarray.outer_iter()).and(b.ndarray.outer_iter());
        if in_parallel {
            batches.par_for_each(|mut out, a, b| general_mat_mul(1.0, &a, &b, 0.0, &mut out));
        } else {
            batches.for_each(|mut out, a, b| general_mat_mul(1.0, &a, &b, 0.0, &mut out));
        }
        out
    };
    let (left, right) = (a.faer(), b.faer());
    let faer = |in_parallel: bool| {
        use rayon::prelude::*;
        let mut out = Mat::zeros(128, 12 * 128);
        let product = |(batch, out)| {
            matmul(out, Accum::Replace, right.subcols(32 * batch, 32), left.subcols(128 * batch, 128), 1.0, Par::Seq)
        };
        if in_parallel {
            out.as_mut().par_col_chunks_mut(128).enumerate().for_each(product);
        } else {
            (0..12).for_each(|batch| {
                let out = out.as_mut().subcols_mut(128 * batch, 128);
                matmul(
                    out,
                    Accum::Replace,
                    right.subcols(32 * batch, 32),
                    left.subcols(128 * batch, 128),
                    1.0,
                    Par::Seq,
                );
            });
        }
        out
    };
    sink(
        Row::new(|| a.ours.matmul(&b.ours))
            .peer("ndarray", || ndarray(false))
            .parallel_peer("ndarray", || ndarray(true))
            .peer("faer", || faer(false))
            .parallel_peer("faer", || faer(true))
            .peer("candle", || a.candle.matmul(&b.candle)),
    );
}
