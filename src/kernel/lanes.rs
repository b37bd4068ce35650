//! Functions of whole lanes, which are the rows of a plane or, in the `_columns` forms, its columns. Rows are dense and
//! not empty.

use core::mem::MaybeUninit;

use num_traits::{Float as _, One, Zero};

use super::reduce::{PAIRWISE_ROWS, PAIRWISE_RUN, choose_in_run, fold_columns, fold_run};
use super::simd::{Isa, cache::prefetch_run, vectorized};
use crate::element::math::Math;
use crate::element::{Arithmetic, Float, Number, cast};
use crate::storage::{Plane, PlaneMut, Scratch, TILE_BYTES};

/// The most columns that one call takes.
pub(crate) const MOST_COLUMNS: usize = TILE_BYTES / 16;

/// Sums in blocks, and the blocks in `f64`, so that long rows stay accurate.
#[inline(always)]
fn total<T: Float>(row: &[T], term: impl Fn(T::Work) -> T::Work + Copy) -> f64 {
    let mut total = 0.0;
    for block in row.chunks(PAIRWISE_RUN) {
        total += cast::<_, f64>(fold_run(
            (block, None),
            T::Work::zero(),
            #[inline(always)]
            |x| term(cast(x)),
            T::Work::plus,
        ));
    }
    total
}

/// The largest element. It may miss a NaN, which spoils the sum of exponentials anyway.
#[inline(always)]
fn peak<T: Float>(row: &[T]) -> T::Work {
    choose_in_run((row, None), cast::<T, T::Work>, |best, x| if best > x { best } else { x })
}

#[inline(always)]
fn exp<I: Isa, W: Math>(x: W) -> W {
    if I::FMA { W::exp_nonpositive_of::<true>(x) } else { W::exp_nonpositive_of::<false>(x) }
}

#[inline(always)]
fn mul_add<I: Isa, W: Math>(a: W, b: W, c: W) -> W {
    if I::FMA { W::mul_add_of::<true>(a, b, c) } else { W::mul_add_of::<false>(a, b, c) }
}

#[inline(always)]
#[allow(unsafe_code)]
fn write<'o, T: Float>(out: &'o mut [MaybeUninit<T>], row: &[T], f: impl Fn(T::Work) -> T::Work) -> &'o mut [T] {
    assert!(out.len() == row.len());
    for (out, &x) in out.iter_mut().zip(row) {
        out.write(cast(f(cast(x))));
    }
    // SAFETY: just written.
    unsafe { out.assume_init_mut() }
}

/// As [`write`], for slow work, during which the next row has time to arrive.
#[inline(always)]
#[allow(unsafe_code)]
fn write_fetching<'o, T: Float>(
    out: &'o mut [MaybeUninit<T>],
    row: &[T],
    f: impl Fn(T::Work) -> T::Work + Copy,
) -> &'o mut [T] {
    const PIECE: usize = 256;
    assert!(out.len() == row.len());
    for (out, piece) in out.chunks_mut(PIECE).zip(row.chunks(PIECE)) {
        prefetch_run(piece.as_ptr().wrapping_add(row.len()), size_of_val(piece));
        write(out, piece, f);
    }
    // SAFETY: just written.
    unsafe { out.assume_init_mut() }
}

macro_rules! each_row {
    ($out:ident, $src:ident, $row_function:ident $(, $argument:ident)*) => {
        vectorized!(isa => {
            for row in 0..$src.rows() {
                $row_function(isa, $out.row(row), $src.row(row) $(, $argument)*);
            }
        })
    };
}

pub(crate) fn softmax<T: Float>(mut out: PlaneMut<'_, MaybeUninit<T>>, src: Plane<'_, T>) {
    each_row!(out, src, softmax_row);
}

#[inline(always)]
fn softmax_row<I: Isa, T: Float>(_: I, out: &mut [MaybeUninit<T>], row: &[T]) {
    let peak = peak(row);
    if const { size_of::<T>() < size_of::<T::Work>() } {
        // Storing the exponentials in half precision would round them twice.
        let scale: T::Work = cast(
            1.0 / total(
                row,
                #[inline(always)]
                |x| exp::<I, _>(x - peak),
            ),
        );
        write(
            out,
            row,
            #[inline(always)]
            |x| exp::<I, _>(x - peak) * scale,
        );
    } else {
        let weights = write_fetching(
            out,
            row,
            #[inline(always)]
            |x| exp::<I, _>(x - peak),
        );
        let scale: T = cast(1.0 / total(weights, core::convert::identity));
        for weight in weights {
            *weight *= scale;
        }
    }
}

pub(crate) fn log_softmax<T: Float>(mut out: PlaneMut<'_, MaybeUninit<T>>, src: Plane<'_, T>) {
    each_row!(out, src, log_softmax_row);
}

#[inline(always)]
fn log_softmax_row<I: Isa, T: Float>(_: I, out: &mut [MaybeUninit<T>], row: &[T]) {
    let peak = peak(row);
    let log_total: T::Work = cast(f64::ln_of::<false>(total(
        row,
        #[inline(always)]
        |x| exp::<I, _>(x - peak),
    )));
    write(out, row, |x| x - peak - log_total);
}

pub(crate) fn layer_norm<T: Float>(
    mut out: PlaneMut<'_, MaybeUninit<T>>,
    src: Plane<'_, T>,
    weight: &[T],
    bias: &[T],
    eps: f64,
) {
    each_row!(out, src, layer_norm_row, weight, bias, eps);
}

/// Distances are taken from the first element, so that a large mean costs no precision.
#[inline(always)]
fn layer_norm_row<I: Isa, T: Float>(_: I, out: &mut [MaybeUninit<T>], row: &[T], weight: &[T], bias: &[T], eps: f64) {
    assert!([row.len(), weight.len(), bias.len()] == [out.len(); 3]);
    let (pivot, per_element) = (cast::<T, T::Work>(row[0]), 1.0 / row.len() as f64);
    let shift: T::Work = cast(total(row, |x| x - pivot) * per_element);
    let variance = total(row, |x| (x - pivot - shift) * (x - pivot - shift)) * per_element;
    let scale = T::Work::one() / cast::<_, T::Work>(variance + eps).sqrt();
    for (((out, &x), &weight), &bias) in out.iter_mut().zip(row).zip(weight).zip(bias) {
        out.write(cast(mul_add::<I, T::Work>(
            (cast::<T, T::Work>(x) - pivot - shift) * scale,
            cast(weight),
            cast(bias),
        )));
    }
}

pub(crate) fn rms_norm<T: Float>(mut out: PlaneMut<'_, MaybeUninit<T>>, src: Plane<'_, T>, weight: &[T], eps: f64) {
    each_row!(out, src, rms_norm_row, weight, eps);
}

#[inline(always)]
fn rms_norm_row<I: Isa, T: Float>(_: I, out: &mut [MaybeUninit<T>], row: &[T], weight: &[T], eps: f64) {
    assert!([row.len(), weight.len()] == [out.len(); 2]);
    let scale = T::Work::one() / cast::<_, T::Work>(total(row, |x| x * x) / row.len() as f64 + eps).sqrt();
    for ((out, &x), &weight) in out.iter_mut().zip(row).zip(weight) {
        out.write(cast(cast::<T, T::Work>(x) * scale * cast(weight)));
    }
}

/// Totals start from negative zero, which leaves the first element as it is.
pub(crate) fn cumsum<T: Number>(mut out: PlaneMut<'_, MaybeUninit<T>>, src: Plane<'_, T>) {
    assert!(out.shared().cols() == src.cols());
    for row in 0..src.rows() {
        let mut total = T::Running::negated(T::Running::zero());
        for (out, &x) in out.row(row).iter_mut().zip(src.row(row)) {
            total = T::Running::plus(total, cast(x));
            out.write(cast(total));
        }
    }
}

pub(crate) fn cumsum_columns<T: Number>(mut out: PlaneMut<'_, MaybeUninit<T>>, src: Plane<'_, T>) {
    assert!(out.shared().cols() == src.cols());
    vectorized!(_ => {
        let mut room = Scratch::<T::Running>::new();
        let totals = room.filled(src.cols(), T::Running::negated(T::Running::zero()));
        for row in 0..src.rows() {
            for ((out, &x), total) in out.row(row).iter_mut().zip(src.row(row)).zip(&mut *totals) {
                *total = T::Running::plus(*total, cast(x));
                out.write(cast(*total));
            }
        }
    })
}

pub(crate) fn softmax_columns<T: Float>(out: PlaneMut<'_, MaybeUninit<T>>, src: Plane<'_, T>) {
    vectorized!(isa => exponential_columns::<_, T, false>(isa, out, src))
}

pub(crate) fn log_softmax_columns<T: Float>(out: PlaneMut<'_, MaybeUninit<T>>, src: Plane<'_, T>) {
    vectorized!(isa => exponential_columns::<_, T, true>(isa, out, src))
}

/// The same steps as for a row, with one peak and one total for each column.
#[inline(always)]
#[allow(unsafe_code)]
fn exponential_columns<I: Isa, T: Float, const LOG: bool>(
    _: I,
    mut out: PlaneMut<'_, MaybeUninit<T>>,
    src: Plane<'_, T>,
) {
    type PerColumn<X> = Scratch<X, { 8 * MOST_COLUMNS }>;
    let (cols, zero) = (src.cols(), T::Work::zero());
    assert!(out.shared().cols() == cols);
    let keeps_weights = !LOG && size_of::<T>() == size_of::<T::Work>();
    let (mut peaks, mut sums, mut totals) = (PerColumn::new(), PerColumn::new(), PerColumn::new());
    let (peaks, sums, totals) = (peaks.filled(cols, zero), sums.filled(cols, zero), totals.filled(cols, 0.0f64));
    fold_columns(src, peaks, |x, _| cast(x), |best, x| if best > x { best } else { x });

    for row in 0..src.rows() {
        for (((out, &x), &peak), sum) in out.row(row).iter_mut().zip(src.row(row)).zip(&*peaks).zip(&mut *sums) {
            let weight = exp::<I, _>(cast::<T, T::Work>(x) - peak);
            *sum += weight;
            if keeps_weights {
                out.write(cast(weight));
            }
        }
        if (row + 1) % PAIRWISE_ROWS == 0 || row + 1 == src.rows() {
            for (total, sum) in totals.iter_mut().zip(&mut *sums) {
                *total += cast::<_, f64>(core::mem::replace(sum, zero));
            }
        }
    }

    let factors = sums;
    for (factor, &total) in factors.iter_mut().zip(&*totals) {
        *factor = if LOG { T::Work::ln_of::<false>(cast(total)) } else { T::Work::one() / cast(total) };
    }
    for row in 0..src.rows() {
        for (((out, &x), &peak), &factor) in out.row(row).iter_mut().zip(src.row(row)).zip(&*peaks).zip(&*factors) {
            let below_peak = cast::<T, T::Work>(x) - peak;
            out.write(cast(match (LOG, keeps_weights) {
                (true, _) => below_peak - factor,
                // SAFETY: written above.
                (_, true) => cast::<T, T::Work>(unsafe { out.assume_init() }) * factor,
                _ => exp::<I, _>(below_peak) * factor,
            }));
        }
    }
}
