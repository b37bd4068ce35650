//! Workloads that only move elements.

use ndarray::{Axis, Ix4};
use shapebound::prelude::*;

use super::Sink;
use crate::input::{Input, Matrix};
use crate::row::Row;

pub fn transpose(sink: Sink<'_>) {
    let x = Matrix::<2048, 2048>::new(1);
    let (nalgebra, faer) = (x.nalgebra(), x.faer());
    sink(
        Row::new(|| x.ours.t().to_tensor())
            .peer("ndarray", || x.ndarray.t().as_standard_layout().into_owned())
            .peer("candle", || x.candle.t()?.contiguous())
            .peer("nalgebra", || nalgebra.transpose())
            .peer("faer", || faer.transpose().to_owned()),
    );
}

pub fn permute(sink: Sink<'_>) {
    let x = Input::<shape![32, 128, 12, 64], Ix4>::new(1);
    let permuted = || x.ndarray.view().permuted_axes([0, 2, 1, 3]);
    let assigned = || {
        let mut out = ndarray::Array::zeros(permuted().raw_dim());
        out.assign(&permuted());
        out
    };
    sink(
        Row::new(|| x.ours.permute::<0, 2, 1, 3>().to_tensor())
            .peer("ndarray", || permuted().as_standard_layout().into_owned())
            .peer("ndarray", assigned)
            .peer("candle", || x.candle.permute((0, 2, 1, 3))?.contiguous()),
    );
}

pub fn cat(sink: Sink<'_>) {
    let [a, b] = [1, 2].map(Matrix::<1024, 1024>::new);
    sink(
        Row::new(|| a.ours.cat::<1>(&b.ours))
            .peer("ndarray", || ndarray::concatenate![Axis(1), a.ndarray, b.ndarray])
            .peer("candle", || candle_core::Tensor::cat(&[&a.candle, &b.candle], 1)),
    );
}

/// The limit of `cat`: the same bytes, in one call to `memcpy`.
pub fn cat_beside_a_copy(sink: Sink<'_>) {
    let [a, b] = [1, 2].map(Matrix::<1024, 1024>::new);
    let joined = ndarray::Array::from_vec(a.ours.cat::<1>(&b.ours).into_vec());
    sink(Row::new(|| a.ours.cat::<1>(&b.ours)).peer("ndarray", || joined.clone()));
}

pub fn index_select(sink: Sink<'_>) {
    let table = Matrix::<30522, 384>::new(1);
    let ours = Tensor::<u32, shape![4096]>::from_fn(|[at]| (at * 7919 % 30522) as u32);
    let ndarray = ours.cast::<usize>().into_vec();
    let candle = candle_core::Tensor::new(ours.to_vec(), &candle_core::Device::Cpu).expect("a vector");
    sink(
        Row::new(|| table.ours.index_select::<0>(&ours).expect("rows of the table"))
            .peer("ndarray", || table.ndarray.select(Axis(0), &ndarray))
            .peer("candle", || table.candle.index_select(&candle, 0)),
    );
}
