//! Fourier transforms of the rows of a plane, on rustfft and realfft. None is normalised but by its `factor`.

mod kept;
pub(crate) mod matrix;

use num_complex::Complex;
use realfft::{ComplexToReal, RealToComplex};
use rustfft::{Fft, FftNum};

pub(crate) use kept::{Room, complex_plan, from_real_plan, to_real_plan, with_room};

use super::copy::write_plane;
use super::simd::vectorized;
use crate::element::Float;
use crate::storage::{Blank, BlankPlane, Plane, TILE_BYTES, Written};

/// Has `out` written as one run: in its place if it is one, and else in `staging`, which is then scattered.
fn as_run<'a, T: Copy>(
    out: BlankPlane<'a, T>,
    staging: &mut [T],
    (start, finish): (impl for<'b> FnOnce(Blank<'b, T>) -> Written<'b>, impl FnOnce(&mut [T])),
) -> Written<'a> {
    match out.into_run() {
        Ok(out) => {
            let (run, written) = out.lend(start);
            finish(run);
            written
        }
        Err(out) => {
            let (rows, cols) = (out.rows(), out.cols());
            let run = &mut staging[..rows * cols];
            Blank::overwrite(run, start);
            finish(run);
            write_plane(out, Plane::from_slice(run, rows, cols), false)
        }
    }
}

/// A row-major copy at the start of `room`.
fn gathered<'r, T: Copy>(src: Plane<'_, T>, room: &'r mut [T]) -> &'r mut [T] {
    let run = &mut room[..src.rows() * src.cols()];
    Blank::overwrite(run, |run| write_plane(run.plane(src.rows(), src.cols()), src, false));
    run
}

/// Multiplies the real and the imaginary parts, each by its own factor.
fn scale_parts<F: Float>(run: &mut [Complex<F>], [re, im]: [F; 2]) {
    if re != F::one() || im != F::one() {
        vectorized!(_ => for z in run {
            *z = Complex::new(z.re * re, z.im * im);
        });
    }
}

/// The bins that are real in the spectrum of any real signal. NumPy ignores their imaginary parts, and realfft refuses
/// them.
#[inline]
fn real_bins(points: usize) -> [usize; 2] {
    [0, if points.is_multiple_of(2) { points / 2 } else { 0 }]
}

/// Whether a dense source is read where it lies, since zeros cost less than a copy. Long rows are better transformed in
/// place, in half the cache.
fn reads_source<F: FftNum>(plan: &dyn Fft<F>) -> bool {
    plan.len() <= TILE_BYTES / 2 / size_of::<Complex<F>>()
}

/// The scratch that [`complex`] needs.
pub(crate) fn complex_scratch<F: FftNum>(plan: &dyn Fft<F>) -> usize {
    plan.get_inplace_scratch_len().max(if reads_source(plan) { plan.get_immutable_scratch_len() } else { 0 })
}

/// The room must stage `out`, unless that is one run.
pub(crate) fn complex<'a, F: Float + FftNum>(
    (plan, factor): (&dyn Fft<F>, F),
    out: BlankPlane<'a, Complex<F>>,
    src: Plane<'_, Complex<F>>,
    room: &mut Room<'_, F>,
) -> Written<'a> {
    if src.is_dense() && reads_source(plan) {
        let signals = src.as_slice();
        return as_run(
            out,
            room.points,
            (
                |run| run.fill(Complex::default()),
                |run| {
                    plan.process_immutable_with_scratch(signals, run, room.scratch);
                    scale_parts(run, [factor; 2]);
                },
            ),
        );
    }
    as_run(
        out,
        room.points,
        (
            |run| write_plane(run.plane(src.rows(), src.cols()), src, false),
            |run| {
                plan.process_with_scratch(run, room.scratch);
                scale_parts(run, [factor; 2]);
            },
        ),
    )
}

/// Rows of `out` hold the bins to the highest frequency, or all of them. The room must hold the source's reals, and
/// stage `out` unless that is one run.
pub(crate) fn from_real<'a, F: Float + FftNum>(
    (plan, factors): (&dyn RealToComplex<F>, [F; 2]),
    out: BlankPlane<'a, Complex<F>>,
    src: Plane<'_, F>,
    room: &mut Room<'_, F>,
) -> Written<'a> {
    let (signals, cols, bins) = (gathered(src, room.reals), out.cols(), plan.complex_len());
    as_run(
        out,
        room.points,
        (
            |run| run.fill(Complex::default()),
            |run| {
                for (signal, row) in signals.chunks_exact_mut(src.cols()).zip(run.chunks_exact_mut(cols)) {
                    let (half, mirrored) = row.split_at_mut(bins);
                    plan.process_with_scratch(signal, half, room.scratch).expect("the plan's lengths");
                    scale_parts(half, factors);
                    mirrored.iter_mut().rev().zip(&half[1..]).for_each(|(to, from)| *to = from.conj());
                }
            },
        ),
    )
}

/// The bins are conjugated if `sign` is -1. The room must hold them, and stage `out` unless that is one run.
pub(crate) fn to_real<'a, F: Float + FftNum>(
    (plan, factor, sign): (&dyn ComplexToReal<F>, F, F),
    out: BlankPlane<'a, F>,
    src: Plane<'_, Complex<F>>,
    room: &mut Room<'_, F>,
) -> Written<'a> {
    let (spectra, len) = (gathered(src, room.points), out.cols());
    scale_parts(spectra, [F::one(), sign]);
    as_run(
        out,
        room.reals,
        (
            |run| run.fill(F::zero()),
            |run| {
                for (bins, row) in spectra.chunks_exact_mut(src.cols()).zip(run.chunks_exact_mut(len)) {
                    real_bins(len).into_iter().for_each(|bin| bins[bin].im = F::zero());
                    plan.process_with_scratch(bins, row, room.scratch).expect("the plan's lengths");
                }
                if factor != F::one() {
                    vectorized!(_ => for x in run {
                        *x *= factor;
                    });
                }
            },
        ),
    )
}
