//! Batches, the types of results, and the edges of the rules.

use shapebound::prelude::*;
use shapebound::{ErrorKind, MatrixNorm, Result};

use crate::{kind, message, scattered};

struct Batch;
struct Samples;

#[test]
fn a_batch_is_its_matrices_one_by_one() -> Result<()> {
    let a = Tensor::<f64, shape![dyn Batch, 3, 3]>::try_from(scattered(15, 3).reshape(&[5, 3, 3])?.to_tensor())?;
    let b = a.narrow::<2, 0, 2>();
    let (x, inverse): (Tensor<f64, shape![dyn Batch, 3, 2]>, _) = (a.solve(b)?, a.inverse()?);
    let (det, rank): (Tensor<f64, shape![dyn Batch]>, Tensor<usize, shape![dyn Batch]>) =
        (a.det_batch(), b.matrix_rank()?);
    let (u, s, _): (Tensor<f64, shape![dyn Batch, 3, 2]>, _, Tensor<f64, shape![dyn Batch, 2, 2]>) = b.svd()?;
    let (fit, crossed): (Tensor<f64, shape![dyn Batch, 2, 3]>, _) = (b.lstsq(&a)?, a.cross(inline![1.0, 2.0, 3.0]));
    for at in 0..5 {
        let (a, b) = (a.at(ix![at]).to_inline(), b.at(ix![at]).to_inline());
        assert_eq!((x.at(ix![at]).to_inline(), inverse.at(ix![at]).to_inline()), (a.solve(b)?, a.inverse()?));
        assert_eq!((det[[at]], rank[[at]], fit.at(ix![at]).to_inline()), (a.det(), 2, b.lstsq(a)?));
        assert_eq!((u.at(ix![at]).to_inline(), s.at(ix![at]).to_inline()), (b.svd()?.0, b.svdvals()?));
        assert_eq!(crossed.at(ix![at, 1]), a.at(ix![1]).cross(inline![1.0, 2.0, 3.0]));
    }
    assert_eq!(inline![[2.0]].solve(inline![[[4.0]], [[6.0]]])?, inline![[[2.0]], [[3.0]]]);
    Ok(())
}

#[cfg(feature = "rayon")]
#[test]
fn threads_change_neither_the_bits_nor_the_error() -> Result<()> {
    let mut a = scattered(5 * 600, 5).reshape(&[20, 30, 5, 5])?.to_tensor();
    let pools = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    assert_eq!(pools[0].install(|| a.svd())?, pools[1].install(|| a.svd())?);
    (a[[19, 2, 0, 0]], a[[7, 29, 4, 4]]) = (f64::NAN, f64::NAN);
    for pool in &pools {
        assert_eq!(message(pool.install(|| a.svd())), "svd: at [7, 29] of the batch, the matrix holds NaN or infinity");
    }
    Ok(())
}

#[test]
fn generic_code_needs_no_bounds() -> Result<()> {
    fn spread<T: Float, D: Dim, const N: usize>(x: &Tensor<T, shape![type D, N]>) -> Result<Tensor<T, shape![N]>> {
        let (values, _) = x.t().matmul(x).eigh()?;
        Ok(x.svdvals_as::<Fixed<N>>()? + values + x.lstsq(x.sum::<1>())? + x.pinv()?.vector_norm::<1>(1.0)?)
    }
    fn inverted<S: shape::Square>(a: &Tensor<f64, S>) -> Result<Tensor<f64, S>> {
        a.cholesky()?.inverse()
    }
    assert_eq!(spread(&tensor![[2.0], [0.0]])?, tensor![7.5]);
    assert_eq!(inverted(&tensor![[4.0]])?, tensor![[0.5]]);
    Ok(())
}

#[test]
fn run_time_shapes_and_arguments_are_checked() -> Result<()> {
    let (wide, vector) = (scattered(2, 3), tensor![1.0, 2.0].into_dyn());
    assert_eq!(message(vector.qr()), "qr: shape [2] is not a matrix, or a batch of them");
    assert_eq!(message(wide.eigh()), "eigh: shape [2, 3] is not a square matrix, or a batch of them");
    assert_eq!(
        message(wide.lstsq(tensor![1.0])),
        "lstsq: shape [2, 3] needs a right-hand side of [2] or [2, K], not [1]"
    );
    assert_eq!(kind(DynTensor::<f64>::ones(&[2, 1, 1])?.solve(DynTensor::ones(&[3, 1, 1])?)), Some(ErrorKind::Shape));
    assert_eq!(message(wide.pinv_rtol(-1.0)), "pinv: the tolerance must be zero or more, not -1");
    assert_eq!(kind(wide.vector_norm(0, f64::NAN)), Some(ErrorKind::Argument));
    assert_eq!(kind(wide.vector_norm(2, 1.0)), Some(ErrorKind::Axis));
    assert_eq!(kind(inline![[2]].matrix_power(-1)), Some(ErrorKind::Argument));

    let short = Tensor::<f64, shape![dyn Samples, 3]>::try_from(wide)?;
    assert_eq!(message(short.svd_as::<Fixed<3>>()), "svd_as: the shorter side of a matrix of shape [2, 3] is not 3");
    assert_eq!(short.svdvals_as::<Dyn<()>>()?.dims(), [2]);
    let [one, two] = [1, 2].map(|len| Tensor::<f64, shape![dyn Batch, 1, 1]>::ones_with([len]));
    assert_eq!(kind(one.solve(&two)), Some(ErrorKind::Shape));
    Ok(())
}

#[test]
fn empty_matrices_and_batches_follow_numpy() -> Result<()> {
    let (flat, none) = (DynTensor::<f64>::zeros(&[0, 3])?, DynTensor::<f64>::zeros(&[0, 2, 2])?);
    let ((q, r), (u, s, vt)) = (flat.qr()?, flat.t()?.svd()?);
    assert_eq!(
        [q.dims(), r.dims(), u.dims(), vt.dims(), flat.pinv()?.dims()],
        [[0, 0], [0, 3], [3, 0], [0, 0], [3, 0]]
    );
    assert_eq!((s.dims(), flat.matrix_rank()?.to_vec()), (&[0][..], vec![0]));
    assert_eq!(flat.lstsq(DynTensor::zeros(&[0])?)?.to_vec(), [0.0; 3]);
    assert_eq!([none.inverse()?.dims(), none.eigh()?.1.dims(), none.matrix_power(0)?.dims()], [[0, 2, 2]; 3]);
    assert_eq!(DynTensor::<f64>::zeros(&[2, 0, 0])?.det_batch()?.to_vec(), [1.0; 2]);
    for norm in [MatrixNorm::Frobenius, MatrixNorm::Nuclear, MatrixNorm::Two, MatrixNorm::Infinity] {
        assert_eq!(flat.matrix_norm(norm)?.to_vec(), [0.0]);
    }
    assert_eq!(kind(flat.matrix_norm(MatrixNorm::MinusTwo)), Some(ErrorKind::Empty));
    assert_eq!(kind(flat.vector_norm(0, f64::NEG_INFINITY)), Some(ErrorKind::Empty));
    assert_eq!(flat.vector_norm(0, 2.0)?.to_vec(), [0.0; 3]);
    Ok(())
}

#[test]
fn norms_keep_their_range_and_spread_nan() -> Result<()> {
    for scale in [1e300f64, 1e-300] {
        let a = (tensor![[3.0f64, 4.0]] * scale).into_dyn();
        let norms = [a.matrix_norm(MatrixNorm::Frobenius)?, a.vector_norm(1, 2.0)?, a.vector_norm(1, -2.0)?];
        for (norm, want) in norms.iter().zip([5.0f64, 5.0, 2.4]) {
            assert!((norm.to_vec()[0] / scale / want - 1.0).abs() < 4.0 * f64::EPSILON, "{norm}");
        }
    }
    let long = scattered(70, 21);
    for (a, axis) in [(long.view(), 0), (long.view(), 1), (long.t()?.to_tensor().view(), 0)] {
        assert!((a.vector_norm(axis, 2.0)? - a.norm(axis)?).norm_all() < 1e-13);
    }
    for order in [1.0, 2.0, 3.0, f64::INFINITY, f64::NEG_INFINITY] {
        assert!(tensor![1.0, f64::NAN, 2.0].into_dyn().vector_norm(0, order)?.to_vec()[0].is_nan(), "{order}");
    }
    Ok(())
}

#[cfg(feature = "half")]
#[test]
fn half_floats_decompose_in_f32() -> Result<()> {
    let a = inline![[3.0f32, 1.0], [1.0, 7.0]];
    assert_eq!(a.cast::<half::f16>().svdvals()?, a.svdvals()?.cast::<half::f16>());
    Ok(())
}
