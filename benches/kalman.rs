//! A Kalman step and small linear algebra, beside nalgebra: `cargo bench --bench kalman --features nalgebra`.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

#[allow(dead_code)]
#[path = "../examples/kalman.rs"]
mod example;
#[path = "../tests/allocations/peer.rs"]
mod peer;

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use example::{Kalman, Matrix, Vector, noise};
use nalgebra::{Const, DimMin, SMatrix, SVector};

/// Times both sides. Each stores its result, so that none is optimised away.
fn beside<A, B>(c: &mut Criterion, name: &str, mut ours: impl FnMut() -> A, mut theirs: impl FnMut() -> B) {
    let mut group = c.benchmark_group(name);
    group.bench_function("shapebound", |b| b.iter(|| _ = black_box(&ours())));
    group.bench_function("nalgebra", |b| b.iter(|| _ = black_box(&theirs())));
}

fn step<const N: usize, const M: usize>(c: &mut Criterion) {
    let mut ours = Kalman::<N, M>::for_point(0.2, 10.0);
    let mut theirs = peer::Kalman::like(&ours);
    let mut noise = noise();
    let measured: [Vector<M>; 16] = std::array::from_fn(|_| Vector::from_fn(|_| noise()));
    let (mut our_input, mut their_input) = (measured.iter().cycle(), measured.iter().cycle());
    beside(
        c,
        &format!("step_{N}_{M}"),
        || black_box(&mut ours).step(*our_input.next().unwrap()).unwrap(),
        || black_box(&mut theirs).step((*their_input.next().unwrap()).into()).unwrap(),
    );
}

fn linear_algebra<const N: usize>(c: &mut Criterion)
where
    Const<N>: DimMin<Const<N>, Output = Const<N>>,
{
    let mut noise = noise();
    let (a, b) = (Matrix::<N, N>::from_fn(|_| noise()), Vector::<N>::from_fn(|_| noise()));
    let definite = a.matmul(a.t());
    let (their_a, their_b, their_definite) = (SMatrix::from(a), SVector::from(b), SMatrix::from(definite));
    beside(c, &format!("det_{N}"), || black_box(&a).det(), || black_box(&their_a).determinant());
    beside(
        c,
        &format!("solve_{N}"),
        || black_box(&a).solve(black_box(&b)),
        || black_box(&their_a).lu().solve(black_box(&their_b)),
    );
    beside(c, &format!("inverse_{N}"), || black_box(&a).inverse(), || black_box(&their_a).try_inverse());
    beside(
        c,
        &format!("cholesky_{N}"),
        || black_box(&definite).cholesky(),
        || black_box(&their_definite).cholesky().map(|l| l.unpack()),
    );
}

fn large(c: &mut Criterion) {
    let mut noise = noise();
    let a = shapebound::Tensor::<f64, shapebound::shape![300, 300]>::from_fn(|_| noise());
    let definite = a.matmul(a.t());
    let (their_a, their_definite) = (nalgebra::DMatrix::from(a.view()), nalgebra::DMatrix::from(definite.view()));
    beside(c, "det_300", || a.det(), || their_a.determinant());
    beside(c, "inverse_300", || a.inverse(), || their_a.clone().try_inverse());
    beside(c, "cholesky_300", || definite.cholesky(), || their_definite.clone().cholesky());
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1)).nresamples(10_000);
    targets = step<4, 2>, step<6, 3>, step<9, 3>, linear_algebra<2>, linear_algebra<3>, linear_algebra<4>, linear_algebra<6>, large
}
criterion_main!(benches);
