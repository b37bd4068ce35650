//! Decompositions, by what defines them. With the feature `linalg`, sides from 32 and systems from 96 go to faer, which
//! is slow to compile, so only two element types get dynamic shapes.

use num_complex::Complex;
use shapebound::prelude::*;
use shapebound::{ErrorKind, MatrixNorm, Result};

use crate::kind;
use crate::matrices::*;

const SHAPES: [[usize; 2]; 11] =
    [[1, 1], [2, 2], [3, 3], [1, 4], [5, 3], [4, 7], [12, 12], [33, 33], [32, 37], [70, 32], [0, 0]];

/// Runs a generic test on both types.
macro_rules! both {
    ($test:ident) => {
        $test::<f64>(DOUBLE).and($test::<Complex<f32>>(COMPLEX_SINGLE))
    };
}

/// Lends each trial as it is stored, and the random one in every layout.
fn each_trial<T: Element>(
    p: Precision,
    shapes: &[[usize; 2]],
    check: &dyn Fn(&str, &Matrix, DynView<'_, T>) -> Result<()>,
) -> Result<()> {
    for (name, a) in shapes.iter().flat_map(|&[rows, cols]| p.trials(rows, cols)) {
        let stored = narrow::<T>(&a);
        let a = wide(&stored);
        if name.starts_with("random") {
            in_every_layout(&stored, &mut |view| check(&name, &a, view))?;
        } else {
            check(&name, &a, stored.view())?;
        }
    }
    Ok(())
}

fn squares() -> Vec<[usize; 2]> {
    SHAPES.into_iter().filter(|[rows, cols]| rows == cols).collect()
}

fn assert_orthonormal(p: Precision, name: &str, q: &Matrix) {
    assert_near(name, &times(&adjoint(q), q), &identity(q.dims()[1]), p.rounding(q));
}

fn check_qr(p: Precision, name: &str, a: &Matrix, [q, r]: [Matrix; 2]) {
    assert_orthonormal(p, name, &q);
    assert_near(name, &times(&q, &r), a, p.rounding(a) * size(a));
    assert!((0..r.dims()[0]).all(|i| r[[i, i]].im == 0.0 && (0..i).all(|j| r[[i, j]] == C::ZERO)), "{name}");
}

fn check_svd(p: Precision, name: &str, a: &Matrix, [u, s, vt, alone]: [Matrix; 4]) {
    assert_orthonormal(p, name, &u);
    assert_orthonormal(p, name, &adjoint(&vt));
    assert_near(name, &times(&(&u * &s), &vt), a, p.rounding(a) * size(a));
    assert_near(name, &alone, &s, p.rounding(a) * size(a));
    assert!(s.iter().is_sorted_by(|x, y| x.re >= y.re) && s.iter().all(|x| x.re >= 0.0), "{name}");
}

/// The Hermitian matrix of the lower triangle.
fn mirrored(a: &Matrix) -> Matrix {
    let element = |i: usize, j: usize| if i > j { a[[i, j]] } else { a[[j, i]].conj() };
    matrix(a.dims()[0], a.dims()[0], |i, j| if i == j { a[[i, i]].re.into() } else { element(i, j) })
}

fn check_eigh(p: Precision, name: &str, a: &Matrix, [w, v, alone]: [Matrix; 3]) {
    let a = mirrored(a);
    assert_orthonormal(p, name, &v);
    assert_near(name, &times(&a, &v), &(&v * &w), p.rounding(&a) * size(&a));
    assert_near(name, &alone, &w, p.rounding(&a) * size(&a));
    assert!(w.iter().is_sorted_by(|x, y| x.re <= y.re), "{name}");
}

#[test]
fn qr_factors_are_orthonormal_and_triangular() -> Result<()> {
    fn test<T: Inexact>(p: Precision) -> Result<()> {
        each_trial::<T>(p, &SHAPES, &|name, a, view| view.qr().map(|(q, r)| check_qr(p, name, a, [wide(&q), wide(&r)])))
    }
    both!(test)
}

#[test]
fn singular_factors_are_orthonormal_and_give_the_matrix() -> Result<()> {
    fn test<T: Inexact>(p: Precision) -> Result<()> {
        each_trial::<T>(p, &SHAPES, &|name, a, view| {
            let (u, s, vt) = view.svd()?;
            view.svdvals().map(|alone| check_svd(p, name, a, [wide(&u), wide(&s), wide(&vt), wide(&alone)]))
        })
    }
    both!(test)
}

#[test]
fn hermitian_eigenvectors_are_those_of_the_lower_triangle() -> Result<()> {
    fn test<T: Inexact>(p: Precision) -> Result<()> {
        each_trial::<T>(p, &squares(), &|name, a, view| {
            let (w, v) = view.eigh()?;
            view.eigvalsh().map(|alone| check_eigh(p, name, a, [wide(&w), wide(&v), wide(&alone)]))
        })
    }
    both!(test)
}

#[test]
fn eigenvectors_have_length_one_and_leave_small_residuals() -> Result<()> {
    fn test<T: Inexact>(p: Precision) -> Result<()> {
        each_trial::<T>(p, &squares(), &|name, a, view| {
            let (w, v) = view.eig()?;
            let (w, v, n) = (wide(&w), wide(&v), a.dims()[0]);
            assert_near(name, &times(a, &v), &(&v * &w), p.rounding(a) * size(a));
            assert!((size(&v) - (n as f64).sqrt()).abs() <= p.rounding(a), "{name}");
            let excess = wide(&view.eigvals()?).iter().sum::<C>() - (0..n).map(|i| a[[i, i]]).sum::<C>();
            assert!(excess.norm() <= p.rounding(a) * size(a), "{name}");
            assert!(p.is_complex || w.iter().all(|x| w.iter().any(|y| *y == x.conj())), "{name}");
            Ok(())
        })
    }
    both!(test)
}

#[test]
fn least_squares_solutions_are_the_best_and_the_shortest() -> Result<()> {
    fn test<T: Inexact>(p: Precision) -> Result<()> {
        for [m, n, rank] in [[5, 3, 3], [3, 5, 3], [6, 6, 2], [9, 4, 2], [4, 9, 0], [70, 36, 33], [33, 40, 33]] {
            // Orthonormal factors of a known rank give the pseudo-inverse with no decomposition of the product.
            let basis = |rows| narrow::<T>(&p.random(rows, rank)).qr().map(|(q, _)| wide(&q));
            let (u, v) = (basis(m)?, basis(n)?);
            let s = matrix(1, rank, |_, j| (1.0 + (j % 3) as f64).into());
            let (a, inverse) = (times(&(&u * &s), &adjoint(&v)), times(&(&v / &s), &adjoint(&u)));
            let (b, name) = (p.random(m, 2), format!("{m}x{n} of rank {rank}"));
            let bound = 9.0 * p.rounding(&a) * size(&inverse);
            in_every_layout(&narrow::<T>(&a), &mut |view| {
                assert_eq!(view.matrix_rank()?.to_vec(), [rank], "{name}");
                assert_near(&name, &wide(&view.pinv()?), &inverse, bound);
                assert_near(&name, &wide(&view.lstsq(narrow::<T>(&b))?), &times(&inverse, &b), bound * size(&b));
                Ok(())
            })?;
        }
        Ok(())
    }
    both!(test)
}

#[test]
fn systems_of_every_size_leave_small_residuals() -> Result<()> {
    fn test<T: Inexact>(p: Precision) -> Result<()> {
        for n in [1, 2, 3, 4, 7, 20, 97] {
            let a = wide(&narrow::<T>(&(p.random(n, n) + identity(n) * C::from(2.0 * (n as f64).sqrt()))));
            let (b, name) = (narrow::<T>(&p.random(n, 3)), format!("side {n}"));
            let solves = |a: &Matrix, x: DynTensor<T>, b: &Matrix| {
                assert_near(&name, &times(a, &wide(&x)), b, p.rounding(a) * size(a) * size(&wide(&x)));
            };
            let part = |keep: fn(usize, usize) -> bool| matrix(n, n, |i, j| a[[i, j]] * f64::from(keep(i, j)));
            in_every_layout(&narrow::<T>(&a), &mut |view| {
                solves(&a, view.solve(&b)?, &wide(&b));
                solves(&part(|i, j| j <= i), view.solve_lower(&b)?, &wide(&b));
                solves(&part(|i, j| i <= j), view.solve_upper(&b)?, &wide(&b));
                Ok(())
            })?;
            let (stored, definite) = (narrow::<T>(&a), narrow::<T>(&times(&a, &adjoint(&a))));
            solves(&a, stored.inverse()?, &identity(n));
            let (l, definite) = (wide(&definite.cholesky()?), wide(&definite));
            assert_near(&name, &times(&l, &adjoint(&l)), &definite, p.rounding(&a) * size(&definite));
            let (sign, logarithm) = stored.slogdet()?;
            let by_factor = (0..n).map(|i| l[[i, i]].ln()).sum::<C>();
            assert!((wide(&logarithm).to_vec()[0] - by_factor).norm() <= 8.0 * p.rounding(&a), "{name}");
            assert!((size(&wide(&sign)) - 1.0).abs() <= 2.0 * p.epsilon, "{name}");

            let singular = narrow::<T>(&matrix(n, n, |i, j| a[[i, j]] * f64::from(j != n / 2)));
            assert_eq!(kind(singular.solve(&b)), Some(ErrorKind::Singular), "{name}");
            assert_eq!(kind(singular.cholesky()), Some(ErrorKind::NotPositiveDefinite), "{name}");
            assert_eq!(singular.det()?, T::zero(), "{name}");
        }
        Ok(())
    }
    both!(test)
}

#[test]
fn inline_matrices_decompose_as_dynamic_ones_do() -> Result<()> {
    fn test<T: Inexact, const M: usize, const N: usize, const K: usize>(p: Precision) -> Result<()> {
        fn all<T: Element>(elements: Vec<T>, dims: &[usize]) -> Matrix {
            wide(&DynTensor::from_vec(elements, dims).unwrap())
        }
        macro_rules! widened {
            ($($x:expr),+) => { [$(all($x.to_vec(), &$x.dims())),+] };
        }
        each_trial::<T>(p, &[[M, N]], &|name, a, view| {
            let small = Inline::<T, shape![M, N]>::from_fn(|at| view[at]);
            let ((q, r), (u, s, vt)) = (small.qr_as::<Fixed<K>>(), small.svd_as::<Fixed<K>>()?);
            check_qr(p, name, a, widened![q, r]);
            check_svd(p, name, a, widened![u, s, vt, small.svdvals_as::<Fixed<K>>()?]);
            let corner = Inline::<T, shape![K, K]>::from_fn(|at| view[at]);
            let (w, v) = corner.eigh()?;
            check_eigh(p, name, &matrix(K, K, |i, j| a[[i, j]]), widened![w, v, corner.eigvalsh()?]);
            Ok(())
        })
    }
    test::<f32, 3, 3, 3>(Precision { is_complex: false, ..COMPLEX_SINGLE })?;
    test::<C, 2, 4, 2>(Precision { is_complex: true, ..DOUBLE })?;
    test::<f64, 40, 36, 36>(DOUBLE)
}

#[test]
fn values_that_are_not_finite_end_every_iteration() -> Result<()> {
    for (n, bad) in [(3, f64::NAN), (3, f64::INFINITY), (33, f64::NAN), (33, f64::NEG_INFINITY)] {
        let mut a = crate::scattered(n, n);
        a[[2, 1]] = bad;
        let b = crate::scattered(n, 1);
        let values = [kind(a.svd()), kind(a.svdvals()), kind(a.eigh()), kind(a.eigvalsh()), kind(a.eig())];
        let others = [kind(a.lstsq(&b)), kind(a.pinv()), kind(a.matrix_rank()), kind(a.matrix_norm(MatrixNorm::Two))];
        assert_eq!((values, others), ([Some(ErrorKind::NotFinite); 5], [Some(ErrorKind::NotFinite); 4]));
        assert_eq!([kind(b.lstsq(&a)), kind(a.solve_lower(&b))], [Some(ErrorKind::NotFinite); 2]);
        assert!(a.qr()?.1.iter().any(|x| !x.is_finite()) && a.slogdet()?.1.to_vec()[0].is_nan());
        assert!(a.t()?.eigh().is_ok() && a.solve_upper(&b).is_ok());
    }
    Ok(())
}

#[cfg(feature = "linalg")]
#[test]
fn a_matrix_that_faer_divides_and_conquers_is_decomposed() -> Result<()> {
    let before = faer::get_global_parallelism();
    let a = times(&DOUBLE.random(131, 70), &DOUBLE.random(70, 131));
    let stored = narrow::<f64>(&a);
    let ((u, s, vt), (w, v)) = (stored.svd()?, stored.eigh()?);
    check_svd(DOUBLE, "svd", &a, [wide(&u), wide(&s), wide(&vt), wide(&stored.svdvals()?)]);
    check_eigh(DOUBLE, "eigh", &a, [wide(&w), wide(&v), wide(&stored.eigvalsh()?)]);
    assert_eq!(faer::get_global_parallelism(), before);
    Ok(())
}
