//! `Inline` beside nalgebra's fixed matrices.

use std::hint::black_box;

use nalgebra::SMatrix;
use shapebound::prelude::*;

use crate::{Table, noise};

/// The number of steps depends on the matrix, so a row times this many.
const MATRICES: usize = 32;

fn in_turn<M, R>(matrices: &[M], call: impl Fn(&M) -> R) -> impl FnMut() {
    move || matrices.iter().for_each(|matrix| _ = black_box(&call(black_box(matrix))))
}

macro_rules! rows {
    ($table:ident: $($n:literal)+) => {$(
        let mut next = noise();
        let ours: [Inline<f64, shape![$n, $n]>; MATRICES] = std::array::from_fn(|_| Inline::from_fn(|_| next()));
        let symmetric = ours.map(|a| a + a.t());
        let [theirs, their_symmetric] =
            [ours, symmetric].map(|all| all.map(|a| SMatrix::<f64, $n, $n>::from_fn(|i, j| a[[i, j]])));
        $table.row(format!("{MATRICES} qr {}", $n), in_turn(&ours, |a| a.qr()), in_turn(&theirs, |a| a.qr().unpack()));
        $table.row(
            format!("{MATRICES} eigh {}", $n),
            in_turn(&symmetric, |a| a.eigh()),
            in_turn(&their_symmetric, |a| a.symmetric_eigen()),
        );
        $table.row(format!("{MATRICES} svd {}", $n), in_turn(&ours, |a| a.svd()), in_turn(&theirs, |a| a.svd(true, true)));
    )+};
}

pub fn table() -> Table {
    let mut table = Table::default();
    rows!(table: 2 3 4 6);
    table
}
