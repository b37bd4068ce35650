//! Tensors beside faer's own matrices. Each side has its own layout, and makes every factor that the other does.

use faer::linalg::solvers::Solve;
use faer::{Mat, Par, Side};
use shapebound::prelude::*;

use crate::{Table, noise};

pub fn table() -> Table {
    let mut table = Table::default();
    if std::env::var("RAYON_NUM_THREADS").is_ok_and(|threads| threads == "1") {
        faer::set_global_parallelism(Par::Seq);
    }
    for n in [100, 400] {
        let mut noise = noise();
        let a = DynTensor::from_fn(&[n, n], |_| noise()).unwrap();
        let definite = a.matmul(a.t().unwrap()).unwrap() + DynTensor::eye(n, n).unwrap();
        let [theirs, their_definite] = [&a, &definite].map(|a| Mat::from_fn(n, n, |i, j| a[[i, j]]));
        let their_qr = || {
            let qr = theirs.qr();
            (qr.compute_thin_Q(), qr)
        };
        table.row(
            format!("solve {n}"),
            || a.solve(&definite).unwrap(),
            || theirs.partial_piv_lu().solve(&their_definite),
        );
        table.row(
            format!("cholesky {n}"),
            || definite.cholesky().unwrap(),
            || their_definite.llt(Side::Lower).unwrap(),
        );
        table.row(format!("qr {n}"), || a.qr().unwrap(), their_qr);
        table.row(format!("svd {n}"), || a.svd().unwrap(), || theirs.thin_svd().unwrap());
        table.row(
            format!("eigh {n}"),
            || definite.eigh().unwrap(),
            || their_definite.self_adjoint_eigen(Side::Lower).unwrap(),
        );
        table.row(format!("eig {n}"), || a.eig().unwrap(), || theirs.eigen().unwrap());
    }
    table
}
