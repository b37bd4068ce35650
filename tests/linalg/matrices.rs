//! Matrices to try, the layouts to try them in, and measures of error. All are complex here, whatever is tested.

use num_complex::Complex;
use shapebound::Result;
use shapebound::prelude::*;

pub type C = Complex<f64>;
pub type Matrix = DynTensor<C>;

pub fn wide<T: Element>(x: &DynTensor<T>) -> Matrix {
    DynTensor::from_vec(x.iter().map(|&x| inline![x].cast::<C>()[[0]]).collect(), x.dims()).unwrap()
}

pub fn narrow<T: Element>(x: &Matrix) -> DynTensor<T> {
    DynTensor::from_vec(x.iter().map(|&x| inline![x].cast::<T>()[[0]]).collect(), x.dims()).unwrap()
}

pub fn matrix(rows: usize, cols: usize, element: impl Fn(usize, usize) -> C) -> Matrix {
    DynTensor::from_fn(&[rows, cols], |at| element(at[0], at[1])).unwrap()
}

pub fn identity(n: usize) -> Matrix {
    matrix(n, n, |i, j| f64::from(i == j).into())
}

pub fn adjoint(a: &Matrix) -> Matrix {
    matrix(a.dims()[1], a.dims()[0], |i, j| a[[j, i]].conj())
}

pub fn times(a: &Matrix, b: &Matrix) -> Matrix {
    a.matmul(b).unwrap()
}

/// The Frobenius norm, or NaN if there is one.
pub fn size(a: &Matrix) -> f64 {
    a.iter().fold(0.0, |norm, x| x.norm().hypot(norm))
}

#[track_caller]
pub fn assert_near(what: &str, got: &Matrix, want: &Matrix, bound: f64) {
    assert_eq!(got.dims(), want.dims(), "{what}");
    let error = size(&(got - want));
    assert!(error <= bound, "{what}: an error of {error:e} exceeds {bound:e}");
}

/// An element type under test.
#[derive(Clone, Copy)]
pub struct Precision {
    pub is_complex: bool,
    pub epsilon: f64,
    /// Elements of this size, or its reciprocal, have squares out of range.
    pub huge: f64,
}

pub const DOUBLE: Precision = Precision { is_complex: false, epsilon: f64::EPSILON, huge: 1e200 };
pub const COMPLEX_SINGLE: Precision = Precision { is_complex: true, epsilon: f32::EPSILON as f64, huge: 1e25 };

impl Precision {
    /// The relative error that a backward stable method may leave.
    pub fn rounding(self, a: &Matrix) -> f64 {
        8.0 * a.dims().iter().copied().max().unwrap() as f64 * self.epsilon
    }

    pub fn random(self, rows: usize, cols: usize) -> Matrix {
        let parts = crate::scattered(2 * rows, cols);
        matrix(rows, cols, |i, j| C::new(parts[[i, j]], if self.is_complex { parts[[rows + i, j]] } else { 0.0 }))
    }

    /// Regular, ill-conditioned, rank-deficient and badly scaled matrices, with their names.
    pub fn trials(self, rows: usize, cols: usize) -> Vec<(String, Matrix)> {
        let (random, rank) = (self.random(rows, cols), rows.min(cols) / 2);
        let graded = |at: usize| self.epsilon.powf(at as f64 / cols as f64);
        let trials = [
            ("Hilbert", matrix(rows, cols, |i, j| (1.0 / (i + j + 1) as f64).into())),
            ("graded", matrix(rows, cols, |i, j| random[[i, j]] * graded(j))),
            ("half rank", times(&self.random(rows, rank), &self.random(rank, cols))),
            ("ones", matrix(rows, cols, |_, _| 1.0.into())),
            ("zeros", matrix(rows, cols, |_, _| 0.0.into())),
            ("cycle", matrix(rows, cols, |i, j| f64::from((i + 1) % cols == j).into())),
            ("Jordan", matrix(rows, cols, |i, j| f64::from(i == j || i == j + 1).into())),
            ("huge", matrix(rows, cols, |i, j| random[[i, j]] * self.huge)),
            ("tiny", matrix(rows, cols, |i, j| random[[i, j]] / self.huge)),
            ("random", random),
        ];
        trials.map(|(name, a)| (format!("{name} {rows}x{cols}"), a)).into()
    }
}

/// Lends the same elements dense, transposed in memory, stepped and reversed.
pub fn in_every_layout<T: Element>(
    a: &DynTensor<T>,
    check: &mut dyn FnMut(DynView<'_, T>) -> Result<()>,
) -> Result<()> {
    let rank = a.dims().len();
    let stored = |dims: &[usize], source: &dyn Fn(&mut Vec<usize>)| {
        DynTensor::from_fn(dims, |at| {
            let mut at = at.to_vec();
            source(&mut at);
            a[&at[..]]
        })
    };
    let mut swapped = a.dims().to_vec();
    swapped.swap(rank - 2, rank - 1);
    check(a.view())?;
    check(stored(&swapped, &|at| at.swap(rank - 2, rank - 1))?.t()?)?;
    check(stored(&[a.dims(), &[2]].concat(), &|at| at.truncate(rank))?.index_axis(-1, 1)?)?;
    check(stored(a.dims(), &|at| at[0] = a.dims()[0] - 1 - at[0])?.flip(0)?)
}
