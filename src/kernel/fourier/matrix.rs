//! Real transforms of many short rows, as one product with the matrix of the transform.

use std::rc::Rc;
use std::vec::Vec;

use num_complex::Complex;

use super::{Room, as_run, gathered, kept, real_bins};
use crate::element::{Float, cast};
use crate::kernel::gemm::{self, Method, Product};
use crate::kernel::simd::vectorized;
use crate::storage::{Blank, BlankPlane, Plane, Written};

/// Whether `n` operations for each point, in full vectors, are less than realfft would take.
pub(crate) fn suits<F>(lanes: usize, points: usize) -> bool {
    // It pays for a call on each row, and does an odd length as a complex one.
    let is_short = points <= 128 / size_of::<F>() * (1 + points % 2);
    // rustfft has no radix for a larger prime, and does it as a convolution.
    let has_large_prime = || {
        let mut rest = points;
        for radix in [2, 3, 5, 7, 11] {
            while rest.is_multiple_of(radix) {
                rest /= radix;
            }
        }
        rest > 1
    };
    lanes >= 16 && (is_short || (points <= 128 && has_large_prime()))
}

/// A row for each point, and two columns for each bin.
pub(crate) struct FromReal<F>(Vec<F>);
/// Two rows for each bin to the highest frequency, and a column for each point.
pub(crate) struct ToReal<F>(Vec<F>);

/// The parts of each power of the root of unity. Quarter turns are exact.
fn roots(points: usize, is_inverse: bool) -> Vec<[f64; 2]> {
    let root = |power: usize| {
        let (quarters, rest) = (4 * power / points, 4 * power % points);
        let (sin, cos) = libm::sincos(core::f64::consts::FRAC_PI_2 * rest as f64 / points as f64);
        let [re, im] = [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]][quarters];
        [re, if is_inverse { im } else { -im }]
    };
    (0..points).map(root).collect()
}

pub(crate) fn from_real_plan<F: Float>(points: usize, is_inverse: bool) -> Rc<FromReal<F>> {
    kept::plan((points, is_inverse), || {
        let roots = roots(points, is_inverse);
        let powers = (0..points * points).map(|at| (at / points) * (at % points) % points);
        FromReal(powers.flat_map(|power| roots[power]).map(cast).collect())
    })
}

pub(crate) fn to_real_plan<F: Float>(points: usize, is_inverse: bool) -> Rc<ToReal<F>> {
    kept::plan((points, is_inverse), || {
        let roots = roots(points, !is_inverse);
        let entry = |at: usize| {
            let (bin, part, point) = (at / points / 2, at / points % 2, at % points);
            // Each bin but the ends stands for its conjugate too.
            let weight = if bin == 0 || 2 * bin == points { 1.0 } else { 2.0 };
            cast(weight * roots[bin * point % points][part])
        };
        ToReal((0..2 * (points / 2 + 1) * points).map(entry).collect())
    })
}

fn multiply<'a, F: Float>(c: BlankPlane<'a, F>, a: Plane<'_, F>, b: Plane<'_, F>) -> Written<'a> {
    gemm::multiply(Method::choose(a, b), Product { a, b, bias: None, c })
}

/// The result's transpose, if its lanes lie side by side. The product is then turned too, and nothing is transposed.
fn side_by_side<T>(out: BlankPlane<'_, T>) -> Result<BlankPlane<'_, T>, BlankPlane<'_, T>> {
    let turned = out.t();
    if turned.cols() > 1 && turned.has_dense_rows() { Ok(turned) } else { Err(turned.t()) }
}

fn with_dense_rows<'r, T: Copy>(src: Plane<'r, T>, room: &'r mut [T]) -> Plane<'r, T> {
    if src.has_dense_rows() { src } else { Plane::from_slice(gathered(src, room), src.rows(), src.cols()) }
}

/// As [`super::from_real`]. The room's reals must hold the source and the parts of the result.
pub(crate) fn from_real<'a, F: Float>(
    (FromReal(matrix), factor): (&FromReal<F>, F),
    out: BlankPlane<'a, Complex<F>>,
    src: Plane<'_, F>,
    room: &mut Room<'_, F>,
) -> Written<'a> {
    let ([rows, points], bins) = (src.dims(), out.cols());
    let (parts, staging) = room.reals.split_at_mut(2 * rows * bins);
    let matrix = Plane::from_slice(matrix, points, 2 * points).block(0..points, 0..2 * bins);
    let out = match side_by_side(out) {
        Err(out) => out,
        Ok(out) => {
            let signals = with_dense_rows(src.t(), staging);
            Blank::overwrite(parts, |parts| multiply(parts.plane(2 * bins, rows), matrix.t(), signals));
            let parts = &*parts;
            return vectorized!(_ => out.by_rows(#[inline(always)] |bin, row| {
                let (re, im) = parts[2 * bin * rows..][..2 * rows].split_at(rows);
                row.each(#[inline(always)] |at| Complex::new(re[at] * factor, im[at] * factor))
            }));
        }
    };
    let signals = with_dense_rows(src, staging);
    Blank::overwrite(parts, |parts| multiply(parts.plane(rows, 2 * bins), signals, matrix));
    let pairs = parts.as_chunks().0;
    as_run(
        out,
        room.points,
        (|run| vectorized!(_ => run.map(pairs, |&[re, im]| Complex::new(re * factor, im * factor))), |_| {}),
    )
}

/// As [`super::to_real`]. The room's reals must also hold the parts of the source.
pub(crate) fn to_real<'a, F: Float>(
    (ToReal(matrix), factor): (&ToReal<F>, F),
    out: BlankPlane<'a, F>,
    src: Plane<'_, Complex<F>>,
    room: &mut Room<'_, F>,
) -> Written<'a> {
    let ([rows, bins], points) = (src.dims(), out.cols());
    let (parts, staging) = room.reals.split_at_mut(2 * rows * bins);
    let matrix = Plane::from_slice(matrix, 2 * bins, points);
    let out = match side_by_side(out) {
        Err(out) => out,
        Ok(out) => {
            let (spectra, split) = (with_dense_rows(src.t(), room.points), parts.chunks_exact_mut(2 * rows));
            vectorized!(_ => for (bin, both) in split.enumerate() {
                let (re, im) = both.split_at_mut(rows);
                for ((re, im), z) in re.iter_mut().zip(im).zip(spectra.row(bin)) {
                    (*re, *im) = (z.re * factor, z.im * factor);
                }
            });
            real_bins(points).into_iter().for_each(|bin| parts[(2 * bin + 1) * rows..][..rows].fill(F::zero()));
            return multiply(out, matrix.t(), Plane::from_slice(parts, 2 * bins, rows));
        }
    };
    let spectra = if src.is_dense() { src.as_slice() } else { gathered(src, room.points) };
    let pairs = parts.as_chunks_mut().0.iter_mut().zip(spectra);
    vectorized!(_ => for (pair, z) in pairs {
        *pair = [z.re * factor, z.im * factor];
    });
    // The matrix has zeros for these, but a NaN must be ignored too.
    for row in parts.chunks_exact_mut(2 * bins) {
        real_bins(points).into_iter().for_each(|bin| row[2 * bin + 1] = F::zero());
    }
    let spectra = Plane::from_slice(parts, rows, 2 * bins);
    as_run(out, staging, (|run| multiply(run.plane(rows, points), spectra, matrix), |_| {}))
}
