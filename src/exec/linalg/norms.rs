//! Norms of matrices and of vectors. Sums are of `f64`.

use super::Work;
use super::batch::{Outputs, Routine, Task};
use super::factors::{LARGE_FROM, Singular};
use super::fault::Fault;
use crate::element::{Arithmetic, Field, Inexact, Order, cast};
use crate::error::{Result, error};
use crate::storage::Plane;

/// Which norm [`matrix_norm`](crate::TensorBase::matrix_norm) takes.
///
/// ```
/// # use shapebound::{MatrixNorm, prelude::*};
/// assert_eq!(inline![[1.0, -2.0], [3.0, 4.0]].matrix_norm(MatrixNorm::Infinity)?.item(), 7.0);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MatrixNorm {
    /// The root of the sum of the squared magnitudes: NumPy's `ord="fro"`.
    #[default]
    Frobenius,
    /// The sum of the singular values: `ord="nuc"`.
    Nuclear,
    /// The largest sum of a column's magnitudes: `ord=1`.
    One,
    /// The largest singular value, or spectral norm: `ord=2`.
    Two,
    /// The largest sum of a row's magnitudes: `ord=inf`.
    Infinity,
    /// The least sum of a column's magnitudes: `ord=-1`.
    MinusOne,
    /// The least singular value: `ord=-2`.
    MinusTwo,
    /// The least sum of a row's magnitudes: `ord=-inf`.
    MinusInfinity,
}

pub(crate) struct Norm(pub(crate) MatrixNorm);

impl Norm {
    fn decomposes(&self) -> bool {
        matches!(self.0, MatrixNorm::Nuclear | MatrixNorm::Two | MatrixNorm::MinusTwo)
    }
}

impl<T: Inexact> Routine<T> for Norm {
    type Work = Work<T>;
    type First = T::Part;
    type Second = ();
    type Third = ();
    const COST: usize = 2;
    const MOST_UNROLLED: usize = 0;
    const LARGE_FROM: usize = LARGE_FROM;

    fn op(&self) -> &'static str {
        "matrix_norm"
    }

    fn room(&self, dims: [usize; 2], _: usize) -> usize {
        if self.decomposes() { Singular::<Work<T>>::room(dims) } else { 0 }
    }

    fn depth(&self, [rows, cols]: [usize; 2]) -> usize {
        if self.decomposes() { 6 * (rows.min(cols) + 8) } else { 2 }
    }

    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        task: Task<'_, T, Work<T>>,
        out: Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let a = task.a;
        let norm = match self.0 {
            MatrixNorm::Frobenius => Some(norm_of(a, 2.0, sum_of(a, |x| x.squared()))),
            MatrixNorm::One => column_sums(a, f64::larger).or(Some(0.0)),
            MatrixNorm::Infinity => column_sums(a.t(), f64::larger).or(Some(0.0)),
            MatrixNorm::MinusOne => column_sums(a, f64::smaller),
            MatrixNorm::MinusInfinity => column_sums(a.t(), f64::smaller),
            MatrixNorm::Nuclear | MatrixNorm::Two | MatrixNorm::MinusTwo => {
                let factors = Singular::of::<T, false, LARGE>(task, false)?;
                let mut values = factors.values.iter().map(|&value| cast::<_, f64>(value));
                let scaled = match self.0 {
                    MatrixNorm::Nuclear => Some(values.fold(0.0, |sum, value| sum + value)),
                    MatrixNorm::Two => values.next().or(Some(0.0)),
                    _ => values.next_back(),
                };
                scaled.map(|norm| norm / cast::<_, f64>(factors.scale))
            }
        };
        out.0[0] = cast(norm.ok_or(Fault::Empty)?);
        Ok(())
    }
}

/// The norm of each column.
pub(crate) struct ColumnNorms(f64);

impl ColumnNorms {
    pub(crate) fn new(order: f64) -> Result<Self> {
        if order.is_nan() { Err(error!(Argument, "vector_norm", "the order is NaN")) } else { Ok(Self(order)) }
    }
}

impl<T: Inexact> Routine<T> for ColumnNorms {
    type Work = Work<T>;
    type First = T::Part;
    type Second = ();
    type Third = ();
    const COST: usize = 2;
    const MOST_UNROLLED: usize = 0;
    const LARGE_FROM: usize = usize::MAX;

    fn op(&self) -> &'static str {
        "vector_norm"
    }

    fn room(&self, _: [usize; 2], _: usize) -> usize {
        0
    }

    fn depth(&self, _: [usize; 2]) -> usize {
        2
    }

    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        Task { a, .. }: Task<'_, T, Work<T>>,
        out: Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let mut store = |col: usize, norm: f64| out.0[col] = cast(norm);
        let mut store_root =
            |col: usize, sum: f64| store(col, norm_of(a.block(0..a.rows(), col..col + 1), self.0, sum));
        match self.0 {
            0.0 => fold_columns(a, 0.0, |x| f64::from(x != cast(0.0)), f64::plus, &mut store),
            1.0 => fold_columns(a, 0.0, Field::modulus, f64::plus, &mut store),
            2.0 => fold_columns(a, 0.0, Field::squared, f64::plus, &mut store_root),
            f64::INFINITY => fold_columns(a, 0.0, Field::modulus, f64::larger, &mut store),
            f64::NEG_INFINITY if a.rows() == 0 => return Err(Fault::Empty),
            f64::NEG_INFINITY => fold_columns(a, f64::INFINITY, Field::modulus, f64::smaller, &mut store),
            order => fold_columns(a, 0.0, |x| libm::pow(x.modulus(), order), f64::plus, &mut store_root),
        }
        Ok(())
    }
}

type Wide<T> = <Work<T> as Field>::Wide;

/// Folds a `term` of each element down each column, and gives each result to `see`.
#[inline(always)]
fn fold_columns<T: Inexact>(
    a: Plane<'_, T>,
    start: f64,
    term: impl Fn(Wide<T>) -> f64,
    fold: impl Fn(f64, f64) -> f64,
    see: &mut dyn FnMut(usize, f64),
) {
    /// The running results of one dense column, and the columns that are folded at one time otherwise.
    const LANES: usize = 8;
    const BAND: usize = 64;
    if a.t().has_dense_rows() {
        for col in 0..a.cols() {
            let ((whole, rest), mut lanes) = (a.t().row(col).as_chunks::<LANES>(), [start; LANES]);
            for chunk in whole {
                (0..LANES).for_each(|lane| lanes[lane] = fold(lanes[lane], term(cast(chunk[lane]))));
            }
            let so_far = if whole.is_empty() { start } else { lanes.into_iter().fold(start, &fold) };
            see(col, rest.iter().fold(so_far, |so_far, &x| fold(so_far, term(cast(x)))));
        }
        return;
    }
    for first in (0..a.cols()).step_by(BAND) {
        let (band, mut results) = (a.block(0..a.rows(), first..a.cols().min(first + BAND)), [start; BAND]);
        let results = &mut results[..band.cols()];
        for row in 0..band.rows() {
            if band.has_dense_rows() {
                results.iter_mut().zip(band.row(row)).for_each(|(result, &x)| *result = fold(*result, term(cast(x))));
            } else {
                let with = |(col, result): (usize, &mut f64)| *result = fold(*result, term(cast(*band.at(row, col))));
                results.iter_mut().enumerate().for_each(with);
            }
        }
        results.iter().enumerate().for_each(|(col, &result)| see(first + col, result));
    }
}

/// Folds each column, and then `choose`s among the results. There is none if there is no column.
#[inline(always)]
fn fold_twice<T: Inexact>(
    a: Plane<'_, T>,
    start: f64,
    term: impl Fn(Wide<T>) -> f64,
    fold: impl Fn(f64, f64) -> f64,
    choose: fn(f64, f64) -> f64,
) -> Option<f64> {
    // With no rows, every column has the result of the first, and there may be very many.
    let (a, mut chosen) = (if a.rows() == 0 { a.block(0..0, 0..a.cols().min(1)) } else { a }, None);
    if a.cols() > 0 {
        fold_columns(a, start, term, fold, &mut |_, next| {
            chosen = Some(chosen.map_or(next, |so_far| choose(so_far, next)))
        });
    }
    chosen
}

fn column_sums<T: Inexact>(a: Plane<'_, T>, choose: fn(f64, f64) -> f64) -> Option<f64> {
    fold_twice(a, 0.0, Field::modulus, f64::plus, choose)
}

#[inline(always)]
fn sum_of<T: Inexact>(a: Plane<'_, T>, term: impl Fn(Wide<T>) -> f64) -> f64 {
    fold_twice(if a.has_dense_rows() { a.t() } else { a }, 0.0, term, f64::plus, f64::plus).unwrap_or(0.0)
}

fn root(sum: f64, order: f64) -> f64 {
    if order == 2.0 { num_traits::Float::sqrt(sum) } else { libm::pow(sum, 1.0 / order) }
}

/// The norm of all the elements, given the `sum` of their powers, which may have left the range.
#[inline(always)]
fn norm_of<T: Inexact>(a: Plane<'_, T>, order: f64, sum: f64) -> f64 {
    if sum > f64::MIN_POSITIVE / f64::EPSILON && sum < f64::INFINITY {
        root(sum, order)
    } else {
        rescaled(a, order, sum)
    }
}

/// Divides by the element whose power is the largest.
#[cold]
fn rescaled<T: Inexact>(a: Plane<'_, T>, order: f64, sum: f64) -> f64 {
    let (start, choose): (_, fn(f64, f64) -> f64) =
        if order > 0.0 { (0.0, f64::larger) } else { (f64::INFINITY, f64::smaller) };
    let unit = fold_twice(a, start, Field::modulus, choose, choose).unwrap_or(start);
    if unit == 0.0 || !unit.is_finite() {
        return root(sum, order);
    }
    root(sum_of(a, |x| libm::pow(x.modulus() / unit, order)), order) * unit
}
