//! Linear algebra: against NumPy, and on matrices that have no answer.

mod batches;
#[cfg(feature = "complex")]
mod matrices;
mod numpy;
#[cfg(feature = "complex")]
mod oracle;
#[cfg(feature = "complex")]
mod residuals;

use shapebound::prelude::*;
use shapebound::{ErrorKind, Result};

struct Side;

fn kind<V>(result: Result<V>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

fn message<V>(result: Result<V>) -> String {
    result.err().map(|error| error.to_string()).unwrap_or_default()
}

/// Elements between -1 and 1 with no pattern.
fn scattered(rows: usize, cols: usize) -> DynTensor<f64> {
    let mut state = cols as u64;
    let next = |_: &[usize]| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        state as i64 as f64 / i64::MAX as f64
    };
    DynTensor::from_fn(&[rows, cols], next).unwrap()
}

#[test]
fn large_systems_leave_small_residuals() -> Result<()> {
    for (n, width) in [(15, 1), (16, 3), (17, 61), (33, 33), (100, 5)] {
        let (a, b) = (scattered(n, n), scattered(n, width) + 0.5);
        let x = a.solve(&b)?;
        let bound = n as f64 * f64::EPSILON * x.norm_all() * a.norm_all();
        assert!((a.matmul(&x)? - &b).norm_all() < bound, "{n}");
        assert_eq!(a.t()?.inverse()?, a.t()?.to_tensor().inverse()?);

        let definite = a.matmul(a.t()?)?;
        let l = definite.cholesky()?;
        assert!((l.matmul(l.t()?)? - &definite).norm_all() < n as f64 * f64::EPSILON * definite.norm_all(), "{n}");
        assert!((l.diagonal()?.prod_all() / a.det()?.abs() - 1.0).abs() < 1e-8, "{n}");
    }
    Ok(())
}

#[test]
fn singular_matrices_are_errors() {
    let rounded_off_zero = inline![[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]];
    let counting = inline![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]];
    let equal_rows = inline![[0.3, 49.0, 7.0], [1.0, 2.0, 5.0], [0.3, 49.0, 7.0]];
    for a in [rounded_off_zero, counting, counting * 1e200, counting * 1e-200, equal_rows, Inline::zeros()] {
        assert_eq!(kind(a.inverse()), Some(ErrorKind::Singular), "{a}");
        assert_eq!(kind(a.solve(inline![1.0, 2.0, 3.0])), Some(ErrorKind::Singular), "{a}");
        assert_eq!(kind(a.into_dyn().inverse()), Some(ErrorKind::Singular), "{a}");
    }
    assert_eq!(kind(counting.cast::<f32>().inverse()), Some(ErrorKind::Singular));
    assert_eq!(f64::to_bits(equal_rows.det()), 0);
    assert_eq!(message(counting.inverse()), "inverse: the matrix is singular, to the precision of its elements");
}

/// Products of small integers are exact, so these matrices are singular as stored. Most leave no pivot at zero.
#[test]
fn every_matrix_of_lower_rank_is_refused() {
    fn check<T: Float>(seed: usize, n: usize, rank: usize) -> Result<()> {
        let whole = |rows: usize, cols: usize, skip: usize| {
            let values = scattered(1, skip + rows * cols).into_vec().split_off(skip);
            DynTensor::from_vec(values.into_iter().map(|x| T::lit((x * 9.5).round())).collect(), &[rows, cols]).unwrap()
        };
        let a = whole(n, rank, seed).matmul(whole(rank, n, seed + 1))?;
        let singular = Some(ErrorKind::Singular);
        assert_eq!((kind(a.inverse()), kind(a.solve(whole(n, 1, 0)))), (singular, singular), "{a}");
        if n == 4 {
            assert_eq!(kind(Tensor::<T, shape![4, 4]>::try_from(a).unwrap().to_inline().inverse()), singular);
        }
        Ok(())
    }
    for (n, count) in [(2, 100), (3, 1000), (4, 1000), (5, 500), (8, 300), (20, 40), (40, 10)] {
        for (seed, rank) in (0..count).flat_map(|seed| [(seed, n - 1), (seed, n / 2)]) {
            check::<f32>(seed, n, rank).and(check::<f64>(seed, n, rank)).unwrap();
        }
    }
}

#[test]
fn matrices_near_to_singular_are_solved_while_digits_remain() -> Result<()> {
    let hilbert = DynTensor::from_fn(&[10, 10], |at| 1.0 / (at[0] + at[1] + 1) as f64)?;
    assert!((hilbert.inverse()?[[0, 0]] - 100.0).abs() < 0.1);
    let close = inline![
        [1.0, 1.0, 0.0, 0.0],
        [1.0, 1.0 + 2f64.powi(-45), 0.0, 0.0],
        [0.0, 0.0, 1.0, 1.0],
        [0.0, 0.0, 0.0, 1e-99]
    ];
    assert_eq!(close.solve(inline![2.0, 2.0 + 2f64.powi(-45), 2.0, 1e-99])?, inline![1.0; 4]);
    let large = scattered(150, 150).cast::<f32>();
    assert!((large.inverse()?.matmul(&large)? - DynTensor::eye(150, 150)?).abs().max_all()? < 0.01);
    Ok(())
}

#[test]
fn dot_products_of_every_length_and_stride_are_right() -> Result<()> {
    for len in (0..70).chain([255, 256, 257, 263, 1023, 1024, 1025]) {
        let pairs = DynTensor::from_fn(&[len, 2], |at| ((at[0] * (3 + at[1])) % 17) as f32 - 8.0)?;
        let want = (0..len).map(|at| pairs[[at, 0]] * pairs[[at, 1]]).sum::<f32>();
        let (a, b) = (pairs.index_axis(1, 0)?, pairs.index_axis(1, 1)?);
        assert_eq!([a.dot(&b)?, a.to_tensor().dot(&b)?, a.to_tensor().dot(b.to_tensor())?], [want; 3], "{len}");
    }
    Ok(())
}

#[test]
fn indefinite_matrices_are_errors() {
    let rank_one = inline![0.1, 0.7].outer(inline![0.1, 0.7]);
    for a in [inline![[1.0, 2.0], [2.0, 1.0]], inline![[-1.0, 0.0], [0.0, 1.0]], rank_one, Inline::zeros()] {
        assert_eq!(kind(a.cholesky()), Some(ErrorKind::NotPositiveDefinite), "{a}");
    }
    assert_eq!(kind(inline![[1e-300, 0.0], [1e300, 1.0]].cholesky()), Some(ErrorKind::NotPositiveDefinite));
}

#[test]
fn values_that_are_not_finite_are_errors_wherever_they_stand() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for base in [inline![[4.0, 1.0, 0.0], [1.0, 4.0, 0.0], [0.0, 0.0, 4.0]], Inline::zeros()] {
            for [i, j] in (0..9).map(|at| [at / 3, at % 3]) {
                let mut a = base;
                a[[i, j]] = bad;
                assert_eq!(kind(a.inverse()), Some(ErrorKind::NotFinite), "{a}");
                assert_eq!(kind(a.solve(inline![0.0; 3])), Some(ErrorKind::NotFinite), "{a}");
                assert_eq!(kind(a.cholesky()), if j <= i { Some(ErrorKind::NotFinite) } else { kind(base.cholesky()) });
                assert!(a.det().is_nan(), "{a}");
            }
        }
        assert_eq!(message(inline![[1.0]].solve(inline![bad])), "solve: the right-hand side holds NaN or infinity");
    }
    assert_eq!(message(inline![[1e-40f32]].inverse()), "inverse: the result is too large for its element type");
}

#[test]
fn extreme_scales_work() -> Result<()> {
    assert_eq!(inline![[1.0, 1e20], [1.0, 1.0]].solve(inline![1e20, 2.0])?, inline![1.0, 1.0]);
    assert_eq!(inline![[f64::MAX, 0.0], [0.0, 5e-324]].solve(inline![f64::MAX, 5e-324])?, inline![1.0, 1.0]);
    assert_eq!(inline![[f32::MAX, 0.0], [0.0, 1e-45]].solve(inline![f32::MAX, 1e-45])?, inline![1.0, 1.0]);
    let powers = [900, 900, -900, -899];
    let a = Inline::<f64, shape![4, 4]>::from_fn(|[i, j]| if i == j { 2f64.powi(powers[i]) } else { 0.0 });
    assert_eq!(a.det(), 2.0);
    assert_eq!(inline![[1e200, 0.0], [0.0, -1e200]].det(), f64::NEG_INFINITY);
    Ok(())
}

#[test]
fn closed_formulas_give_way_where_they_would_be_wrong() -> Result<()> {
    // Two small singular values: every digit of the formula's terms cancels.
    let nearly_flat = Inline::<f64, shape![3, 3]>::full(0.3) + Inline::<f64, shape![3, 3]>::eye() * 1e-9;
    assert!((nearly_flat.det() / 9e-19 - 1.0).abs() < 1e-6);

    // Scaling rows by powers of two scales the results exactly, though cofactors underflow or overflow.
    let core = inline![[2.0f32, 1.0, 0.0], [1.0, 1.0, 1.0], [1.0, 0.0, 1.0]];
    for powers in [[-80, -80, 120], [120, -80, -80], [-120, 80, 80], [80, 80, -120], [-40, -40, -40]] {
        let scales = Inline::<f32, shape![3]>::new(powers.map(|power| 2f32.powi(power)));
        let scaled = core * scales.new_axis::<1>();
        assert_eq!(scaled.inverse()? * scales, core.inverse()?, "{powers:?}");
        assert_eq!(scaled.det(), core.det() * 2f32.powi(powers.iter().sum()), "{powers:?}");
    }
    assert_eq!(inline![[2f32.powi(-80), 0.0], [0.0, 2f32.powi(-80)]].inverse()?[[1, 1]], 2f32.powi(80));
    Ok(())
}

#[test]
fn empty_matrices_follow_numpy() -> Result<()> {
    let a = Inline::<f32, shape![0, 0]>::zeros();
    assert_eq!((a.det(), a.trace(), a.inverse()?, a.cholesky()?), (1.0, 0.0, a, a));
    assert_eq!(a.into_dyn().solve(DynTensor::zeros(&[0, 3])?)?.dims(), [0, 3]);
    assert_eq!(tensor![[2.0]].solve(Tensor::<f64, shape![1, 0]>::zeros())?.dims(), [1, 0]);
    assert_eq!((a.diagonal().dot(a.diagonal()), a.to_tensor().diagonal().dot(a.diagonal())), (0.0, 0.0));
    Ok(())
}

#[test]
fn products_of_vectors_agree_on_every_kind() -> Result<()> {
    let (a, b) = (inline![2, -3, 5], inline![7, 11, -13]);
    let spread = Tensor::<i32, shape![3, 3]>::from_fn(|[i, j]| if i == j { a[[i]] } else { 99 });
    let (stepped, dynamic) = (spread.diagonal(), a.into_dyn());
    assert_eq!([a.dot(b), stepped.dot(b), dynamic.dot(b)?], [-84; 3]);
    assert_eq!([spread.to_inline().trace(), spread.trace(), spread.view().into_dyn().trace()?], [4; 3]);
    for cross in [a.cross(b).to_vec(), stepped.cross(b).to_vec(), dynamic.cross(b)?.to_vec()] {
        assert_eq!(cross, [-16, 61, 43]);
    }
    let c = inline![1, 10];
    for outer in [a.outer(c).to_vec(), stepped.outer(c).to_vec(), dynamic.outer(c)?.to_vec()] {
        assert_eq!(outer, [2, 20, -3, -30, 5, 50]);
    }
    assert_eq!(inline![200u8, 100].dot(inline![2, 1]), 244);
    Ok(())
}

#[test]
fn run_time_shapes_are_checked() {
    let (wide, square, vector) = (scattered(2, 3), scattered(2, 2), tensor![1.0, 2.0].into_dyn());
    assert_eq!(message(wide.det()), "det: shape [2, 3] is not a square matrix");
    for kind in [kind(wide.trace()), kind(wide.diagonal()), kind(vector.inverse()), kind(wide.cholesky())] {
        assert_eq!(kind, Some(ErrorKind::Shape));
    }
    assert_eq!(
        message(square.solve(tensor![1.0])),
        "solve: shape [2, 2] needs a right-hand side of [2] or [2, K], not [1]"
    );
    assert_eq!(message(vector.dot(tensor![1.0])), "dot: shapes [2] and [1] are not two vectors of one length");
    assert_eq!(message(vector.outer(&square)), "outer: shapes [2] and [2, 2] are not two vectors");
    assert_eq!(message(vector.cross(&vector)), "cross: shapes [2] and [2] are not two vectors of length 3");

    let named = Tensor::<f64, shape![dyn Side, dyn Side]>::try_from(square).unwrap();
    assert_eq!(kind(named.solve(Tensor::<f64, shape![dyn Side]>::zeros_with([3]))), Some(ErrorKind::Shape));
}

#[test]
fn generic_code_needs_no_bounds() -> Result<()> {
    fn whiten<T: Float, D: Dim>(c: &Tensor<T, (D, D)>, x: &Tensor<T, (D,)>) -> Result<(Tensor<T, (D,)>, T)> {
        Ok((c.cholesky()?.solve(x)?, x.dot(c.diagonal()) + x.outer(x).trace() + c.inverse()?.det()))
    }
    assert_eq!(whiten(&tensor![[4.0, 0.0], [0.0, 1.0]], &tensor![2.0, 3.0])?, (tensor![1.0, 3.0], 24.25));
    Ok(())
}

#[test]
fn a_large_fixed_matrix_is_not_copied_to_the_stack() {
    assert_eq!(kind(Tensor::<f64, shape![600, 600]>::zeros().cholesky()), Some(ErrorKind::NotPositiveDefinite));
}

#[cfg(feature = "half")]
#[test]
fn half_floats_compute_in_f32() -> Result<()> {
    let a = inline![[3.0f32, 1.0], [1.0, 7.0]];
    assert_eq!(a.cast::<half::f16>().inverse()?, a.inverse()?.cast::<half::f16>());
    assert_eq!(kind(inline![[1e-6f32]].cast::<half::f16>().inverse()), Some(ErrorKind::NotFinite));
    Ok(())
}
