//! Softmax and its logarithm.

use num_traits::Zero;

use super::{MOST_COLUMNS, total};
use crate::element::math::Math;
use crate::element::{Float, cast};
use crate::kernel::halves::{BLOCK_LEN, in_f32};
use crate::kernel::reduce::{PAIRWISE_ROWS, choose_in_run, fold_columns};
use crate::kernel::simd::halves::{is_f16, map_narrowed, widened};
use crate::kernel::simd::{Isa, auto_vectorized, cache::prefetch_run};
use crate::storage::{Blank, BlankPlane, Plane, Scratch, Written};

/// It may miss a NaN, which spoils the sum of exponentials anyway.
#[inline(always)]
pub(crate) fn larger<W: Float>(best: W, x: W) -> W {
    if best > x { best } else { x }
}

#[inline(always)]
pub(crate) fn exp<I: Isa, W: Math>(x: W) -> W {
    if I::FMA { W::exp_nonpositive_of::<true>(x) } else { W::exp_nonpositive_of::<false>(x) }
}

/// Whether the result can hold the exponentials until they are scaled. In half precision that would round them twice.
const fn holds_weights<T: Float>() -> bool {
    size_of::<T>() == size_of::<T::Work>()
}

#[inline(always)]
fn write<'a, T: Float>(isa: impl Isa, out: Blank<'a, T>, row: &[T], f: impl Fn(T::Work) -> T::Work) -> Written<'a> {
    map_narrowed(
        isa,
        out,
        #[inline(always)]
        |part| row[part].iter(),
        #[inline(always)]
        |&x| f(widened(isa, x)),
    )
}

/// As [`write`], for slow work, during which the next row has time to arrive.
#[inline(always)]
fn write_fetching<'a, T: Float>(
    isa: impl Isa,
    out: Blank<'a, T>,
    row: &[T],
    f: impl Fn(T::Work) -> T::Work + Copy,
) -> Written<'a> {
    const PIECE: usize = 256;
    out.chunks(
        PIECE,
        #[inline(always)]
        |number, out| {
            let piece = &row[number * PIECE..][..out.len()];
            prefetch_run(piece.as_ptr().wrapping_add(row.len()), size_of_val(piece));
            write(isa, out, piece, f)
        },
    )
}

/// Runs the kernel of `f32` on blocks of whole rows, so that each exponential is computed once.
fn by_blocks<'a, T: Float>(
    out: BlankPlane<'a, T>,
    src: Plane<'_, T>,
    kernel: for<'b> fn(BlankPlane<'b, f32>, Plane<'_, f32>) -> Written<'b>,
) -> Written<'a> {
    out.by_tiles([BLOCK_LEN / src.cols(), src.cols()], |[row, _], out| {
        let src = src.block(row..row + out.rows(), 0..out.cols());
        in_f32(out, src, &kernel)
    })
}

pub(crate) fn softmax<'a, T: Float>(out: BlankPlane<'a, T>, src: Plane<'_, T>) -> Written<'a> {
    if const { is_f16::<T>() } && src.cols() <= BLOCK_LEN {
        return by_blocks(out, src, softmax);
    }
    each_row!(out, src, softmax_row)
}

#[inline(always)]
fn softmax_row<'a, I: Isa, T: Float>(isa: I, out: Blank<'a, T>, row: &[T]) -> Written<'a> {
    let peak = choose_in_run(
        (row, None),
        #[inline(always)]
        |x| widened::<_, T, T::Work>(isa, x),
        larger,
    );
    if const { holds_weights::<T>() } {
        let (weights, written) = out.lend(
            #[inline(always)]
            |out| {
                write_fetching(
                    isa,
                    out,
                    row,
                    #[inline(always)]
                    |x| exp::<I, _>(x - peak),
                )
            },
        );
        let scale: T = cast(1.0 / total(isa, weights, core::convert::identity));
        for weight in weights {
            *weight *= scale;
        }
        written
    } else {
        let scale: T::Work = cast(
            1.0 / total(
                isa,
                row,
                #[inline(always)]
                |x| exp::<I, _>(x - peak),
            ),
        );
        write(
            isa,
            out,
            row,
            #[inline(always)]
            |x| exp::<I, _>(x - peak) * scale,
        )
    }
}

pub(crate) fn log_softmax<'a, T: Float>(out: BlankPlane<'a, T>, src: Plane<'_, T>) -> Written<'a> {
    each_row!(out, src, log_softmax_row)
}

#[inline(always)]
fn log_softmax_row<'a, I: Isa, T: Float>(isa: I, out: Blank<'a, T>, row: &[T]) -> Written<'a> {
    let peak = choose_in_run(
        (row, None),
        #[inline(always)]
        |x| widened::<_, T, T::Work>(isa, x),
        larger,
    );
    let log_total: T::Work = cast(f64::ln_of::<false>(total(
        isa,
        row,
        #[inline(always)]
        |x| exp::<I, _>(x - peak),
    )));
    write(isa, out, row, |x| x - peak - log_total)
}

pub(crate) fn softmax_columns<'a, T: Float>(out: BlankPlane<'a, T>, src: Plane<'_, T>) -> Written<'a> {
    auto_vectorized!(isa => exponential_columns::<_, T, false>(isa, out, src))
}

pub(crate) fn log_softmax_columns<'a, T: Float>(out: BlankPlane<'a, T>, src: Plane<'_, T>) -> Written<'a> {
    auto_vectorized!(isa => exponential_columns::<_, T, true>(isa, out, src))
}

/// The same steps as for a row, with one peak and one total for each column.
#[inline(always)]
fn exponential_columns<'a, I: Isa, T: Float, const LOG: bool>(
    isa: I,
    out: BlankPlane<'a, T>,
    src: Plane<'_, T>,
) -> Written<'a> {
    type PerColumn<X> = Scratch<X, { 8 * MOST_COLUMNS }>;
    let (cols, zero) = (src.cols(), T::Work::zero());
    let mut peaks = PerColumn::new();
    let mut sums = PerColumn::new();
    let mut totals = PerColumn::new();
    let (peaks, sums, totals) = (peaks.filled(cols, zero), sums.filled(cols, zero), totals.filled(cols, 0.0f64));
    fold_columns(
        src,
        peaks,
        #[inline(always)]
        |x, _| widened(isa, x),
        larger,
    );

    if const { !LOG && holds_weights::<T>() } {
        let (mut weights, written) = out.lend(
            #[inline(always)]
            |out| {
                out.by_rows(
                    #[inline(always)]
                    |row, out| {
                        let columns = src.row(row).iter().zip(&*peaks).zip(&mut *sums);
                        let written = out.map(
                            columns,
                            #[inline(always)]
                            |((&x, &peak), sum)| cast(weigh(isa, x, peak, sum)),
                        );
                        end_row(row, src.rows(), sums, totals);
                        written
                    },
                )
            },
        );
        let factors = factors::<_, false>(totals, sums);
        for row in 0..src.rows() {
            for (weight, &factor) in weights.row(row).iter_mut().zip(factors) {
                *weight *= cast(factor);
            }
        }
        return written;
    }
    for row in 0..src.rows() {
        for ((&x, &peak), sum) in src.row(row).iter().zip(&*peaks).zip(&mut *sums) {
            weigh(isa, x, peak, sum);
        }
        end_row(row, src.rows(), sums, totals);
    }
    let factors = factors::<_, LOG>(totals, sums);
    out.by_rows(
        #[inline(always)]
        |row, out| {
            map_narrowed(
                isa,
                out,
                #[inline(always)]
                |part| src.row(row)[part.clone()].iter().zip(&peaks[part.clone()]).zip(&factors[part]),
                #[inline(always)]
                |((&x, &peak), &factor)| {
                    let below_peak = widened::<_, T, T::Work>(isa, x) - peak;
                    if LOG { below_peak - factor } else { exp::<I, _>(below_peak) * factor }
                },
            )
        },
    )
}

/// An element's exponential, which it also adds to `sum`.
#[inline(always)]
fn weigh<I: Isa, T: Float>(isa: I, x: T, peak: T::Work, sum: &mut T::Work) -> T::Work {
    let weight = exp::<I, _>(widened::<_, T, T::Work>(isa, x) - peak);
    *sum += weight;
    weight
}

/// Moves the sums into the totals after each block of rows.
#[inline(always)]
fn end_row<W: Float>(row: usize, rows: usize, sums: &mut [W], totals: &mut [f64]) {
    if (row + 1).is_multiple_of(PAIRWISE_ROWS) || row + 1 == rows {
        for (total, sum) in totals.iter_mut().zip(sums) {
            *total += cast::<_, f64>(core::mem::replace(sum, W::zero()));
        }
    }
}

/// The logarithm or the reciprocal of each total.
#[inline(always)]
fn factors<'r, W: Float + Math, const LOG: bool>(totals: &[f64], room: &'r mut [W]) -> &'r [W] {
    for (factor, &total) in room.iter_mut().zip(totals) {
        *factor = if LOG { W::ln_of::<false>(cast(total)) } else { W::one() / cast(total) };
    }
    room
}
