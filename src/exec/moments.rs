//! Variances with a correction, covariances and correlations.

use core::mem::MaybeUninit;

use super::elementwise::{self, Applied, Each};
use super::job::{Job, try_job};
use super::matmul;
use super::reduce::{self, Sum};
use crate::element::{Arithmetic, Float, Inexact, Number, cast};
use crate::error::{Result, error};
use crate::kernel::moments::{self as kernel, Distance};
use crate::kernel::reduce::Spread;
use crate::layout::rules;
use crate::storage::{Blank, NoMemory, Strided, Written, try_write_into, with_buffer, write_into};

const CHECKED: &str = "checked with the result's lengths";

/// What a sum of squares is divided by. As in NumPy it is never negative.
fn freedom(count: usize, correction: f64) -> f64 {
    let left = count as f64 - correction;
    if left < 0.0 { 0.0 } else { left }
}

/// The variance, or with `ROOT` the standard deviation, over resolved axes.
///
/// Corrections of 0 and 1 have their own reducers, and so one rounding. Any other rescales the result of one of them.
pub(crate) fn spread<'a, T: Float, const ROOT: bool>(
    op: &'static str,
    src: Strided<'a, T>,
    (axes, keep): (&[usize], bool),
    correction: f64,
) -> Result<impl Job<T> + use<'a, T, ROOT>> {
    let (count, is_sample) = (axes.iter().map(|&axis| src.dims()[axis]).product(), correction >= 1.0);
    let ratio = freedom(count, if is_sample { 1.0 } else { 0.0 }) / freedom(count, correction);
    let factor = if ROOT { num_traits::Float::sqrt(ratio) } else { ratio };
    let of_all = reduce::along::<T, Spread<ROOT, 0>>(op, src.clone(), axes, keep)?;
    let of_sample = reduce::along::<T, Spread<ROOT, 1>>(op, src, axes, keep)?;
    Ok(try_job(op, crate::layout::per_axis(of_all.dims()), move |out| {
        let (results, written) =
            out.try_lend(|out| if is_sample { of_sample.write(out) } else { of_all.write(out) })?;
        if factor != 1.0 {
            results.iter_mut().for_each(|x| *x = kernel::scaled(*x, |x| x * factor));
        }
        Ok(written)
    }))
}

/// What is made of the sums of products of distances from the mean.
#[derive(Clone, Copy)]
pub(crate) enum Pairs {
    Covariance { correction: f64 },
    Correlation,
}

/// One result for each pair of rows.
pub(crate) fn of_rows<'a, T: Inexact>(
    op: &'static str,
    src: Strided<'a, T>,
    pairs: Pairs,
) -> Result<impl Job<T> + use<'a, T>> {
    let &[rows, cols] = src.dims() else {
        let (dims, rule) = (src.dims(), "a row for each variable, and a column for each observation");
        return Err(error!(Shape, op, "shape {dims:?} is not a matrix with {rule}"));
    };
    rules::count(op, &[rows, rows])?;
    Ok(try_job(op, [rows, rows], move |out| {
        let (len, copies) = (rows * cols, 1 + usize::from(kernel::is_complex::<T>()));
        with_buffer((len * copies).saturating_add(out.len()), |room| {
            let (sums, room) = room.split_at_mut(out.len());
            let (left, right) = room.split_at_mut(len);
            let left = centred(left, &src, matches!(pairs, Pairs::Correlation))?;
            let right = match right {
                [] => &*left,
                _ => write_into(right, |out| out.map(&*left, |&x| kernel::conjugate(x))),
            };
            Ok(finish(out, &Triangle::of_products(sums, [left, right], [rows, cols]), cols, pairs))
        })
    }))
}

/// Each row less its mean. Distances are first taken from the row's first element, so that a large mean costs no precision.
fn centred<'r, T: Number>(
    room: &'r mut [MaybeUninit<T::Acc>],
    src: &Strided<'_, T>,
    may_rescale: bool,
) -> Result<&'r mut [T::Acc], NoMemory> {
    let (cols, mut pivots) = (src.dims()[1], src.clone());
    if cols == 0 {
        return Ok(&mut []);
    }
    pivots.relayout().narrow("cov", 1, 0, 1).expect(CHECKED);
    let all =
        write_into(room, |out| elementwise::write(out, (src.dims(), false), (src, &pivots), &Each(Applied(Distance))));
    for row in all.chunks_mut(cols) {
        if may_rescale {
            kernel::bring_into_range(row);
        }
        let sum = reduce::along::<T::Acc, Sum>("cov", Strided::from_slice(row, &[cols]), &[0], false).expect(CHECKED);
        let sum = try_write_into(&mut [MaybeUninit::uninit()], |out| sum.write(out))?[0];
        let mean = kernel::scaled(sum, |sum| sum / cols as f64);
        row.iter_mut().for_each(|x| *x = T::Acc::minus(*x, mean));
    }
    Ok(all)
}

/// The upper part of a Hermitian matrix, as bands of columns that each end at the diagonal. The rest is never computed.
struct Triangle<'r, A> {
    bands: &'r [A],
    rows: usize,
    /// The logarithm of a band's width.
    shift: u32,
}

impl<'r, A: Number> Triangle<'r, A> {
    /// The sums of products of each row of one dense matrix with each of another. `room` holds the whole square.
    fn of_products(room: &'r mut [MaybeUninit<A>], [left, right]: [&[A]; 2], [rows, cols]: [usize; 2]) -> Self {
        // Eight bands save nearly half of the work, and products of fewer than 64 columns are slower.
        let width = (rows / 8).next_power_of_two().max(64);
        let bands = || (0..rows).step_by(width).map(|first| first..rows.min(first + width));
        let len = bands().map(|band| band.end * band.len()).sum();
        let bands = write_into(&mut room[..len], |out| {
            let mut out = out.writer();
            for band in bands() {
                let left = Strided::from_slice(&left[..band.end * cols], &[band.end, cols]);
                let mut right = Strided::from_slice(&right[band.start * cols..band.end * cols], &[band.len(), cols]);
                right.relayout().swap(0, 1);
                let product = matmul::matmul(&left, &right).expect(CHECKED);
                out.part(band.end * band.len(), |out| product.write(out).expect("a product needs no working memory"));
            }
            out.finish()
        });
        Self { bands, rows, shift: width.ilog2() }
    }

    #[inline(always)]
    fn at(&self, row: usize, col: usize) -> A {
        let (upper, right, width) = (row.min(col), row.max(col), 1 << self.shift);
        let first = right >> self.shift << self.shift;
        let sum = self.bands[first * (first + width) / 2 + upper * width.min(self.rows - first) + right - first];
        if row > col { kernel::conjugate(sum) } else { sum }
    }
}

fn finish<'o, T: Number>(out: Blank<'o, T>, sums: &Triangle<'_, T::Acc>, cols: usize, pairs: Pairs) -> Written<'o> {
    let out = out.plane(sums.rows, sums.rows);
    if let Pairs::Covariance { correction } = pairs {
        let freedom = freedom(cols, correction);
        return out.each(|row, col| cast(kernel::scaled(sums.at(row, col), |sum| sum / freedom)));
    }
    let squares = |row: usize| cast::<T::Acc, f64>(sums.at(row, row));
    out.each(|row, col| {
        let scale = num_traits::Float::sqrt(squares(row) * squares(col));
        cast(kernel::scaled(sums.at(row, col), |sum| (sum / scale).clamp(-1.0, 1.0)))
    })
}
