//! Layer, group and RMS normalisation.

use num_traits::{Float as _, Zero};

use super::{MOST_COLUMNS, SHORT_LANE, total};
use crate::element::math::Math;
use crate::element::{Arithmetic, Float, cast};
use crate::kernel::reduce::fold_columns;
use crate::kernel::reduce::rescale::{self, Centre, Measured, is_trusted};
use crate::kernel::simd::{Isa, vectorized};
use crate::storage::{Blank, BlankPlane, Plane, PlaneMut, Scratch, Written};

#[inline(always)]
fn mul_add<I: Isa, W: Math>(a: W, b: W, c: W) -> W {
    if I::FMA { W::mul_add_of::<true>(a, b, c) } else { W::mul_add_of::<false>(a, b, c) }
}

pub(crate) fn layer_norm<'a, T: Float>(
    out: BlankPlane<'a, T>,
    src: Plane<'_, T>,
    weight: &[T],
    bias: &[T],
    eps: f64,
) -> Written<'a> {
    each_row!(out, src, layer_norm_row, weight, bias, eps)
}

/// The first element, the mean's distance from it, and the variance plus `eps`. Taking distances from an element keeps a
/// large mean from costing precision.
#[inline(always)]
pub(super) fn centred<T: Float>(isa: impl Isa, row: &[T], eps: f64) -> [T::Work; 3] {
    let (pivot, per_element) = (cast::<T, T::Work>(row[0]), 1.0 / row.len() as f64);
    let shift: T::Work = cast(total(isa, row, |x| x - pivot) * per_element);
    [pivot, shift, cast(total(isa, row, |x| (x - pivot - shift) * (x - pivot - shift)) * per_element + eps)]
}

#[inline(always)]
fn layer_norm_row<'a, I: Isa, T: Float>(
    isa: I,
    out: Blank<'a, T>,
    row: &[T],
    weight: &[T],
    bias: &[T],
    eps: f64,
) -> Written<'a> {
    let [pivot, shift, square] = centred(isa, row, eps);
    if !is_trusted(square)
        && let Some(lane) = measured(row, Centre::Mean, eps)
    {
        return write_rescaled(out, row, lane, (weight, Some(bias)), eps);
    }
    let scale = square.sqrt().recip();
    out.map(
        row.iter().zip(weight).zip(bias),
        #[inline(always)]
        |((&x, &weight), &bias)| {
            cast(mul_add::<I, T::Work>((cast::<T, T::Work>(x) - pivot - shift) * scale, cast(weight), cast(bias)))
        },
    )
}

/// As [`layer_norm`] of one row, which is a run of elements for each weight and bias.
pub(crate) fn group_norm<'a, T: Float>(
    out: Blank<'a, T>,
    row: &[T],
    weight: &[T],
    bias: &[T],
    eps: f64,
) -> Written<'a> {
    vectorized!(isa => group_norm_row(isa, out, row, (weight, bias), eps))
}

#[inline(always)]
fn group_norm_row<'a, I: Isa, T: Float>(
    isa: I,
    out: Blank<'a, T>,
    row: &[T],
    (weight, bias): (&[T], &[T]),
    eps: f64,
) -> Written<'a> {
    let [pivot, shift, square] = centred(isa, row, eps);
    if !is_trusted(square)
        && let Some(lane) = measured(row, Centre::Mean, eps)
    {
        return write_rescaled(out, row, lane, (weight, Some(bias)), eps);
    }
    let (scale, run, wide) = (square.sqrt().recip(), row.len() / weight.len(), cast::<T, T::Work>);
    out.chunks(
        run,
        #[inline(always)]
        |channel, out| {
            let (weight, bias) = (wide(weight[channel]), wide(bias[channel]));
            out.map(
                &row[channel * run..][..run],
                #[inline(always)]
                |&x| cast(mul_add::<I, T::Work>((wide(x) - pivot - shift) * scale, weight, bias)),
            )
        },
    )
}

pub(crate) fn rms_norm<'a, T: Float>(out: BlankPlane<'a, T>, src: Plane<'_, T>, weight: &[T], eps: f64) -> Written<'a> {
    each_row!(out, src, rms_norm_row, weight, eps)
}

#[inline(always)]
fn rms_norm_row<'a, I: Isa, T: Float>(isa: I, out: Blank<'a, T>, row: &[T], weight: &[T], eps: f64) -> Written<'a> {
    let square: T::Work = cast(total(isa, row, |x| x * x) / row.len() as f64 + eps);
    if !is_trusted(square)
        && let Some(lane) = measured(row, Centre::Zero, eps)
    {
        return write_rescaled(out, row, lane, (weight, None), eps);
    }
    let scale = square.sqrt().recip();
    out.map(
        row.iter().zip(weight),
        #[inline(always)]
        |(&x, &weight)| cast(cast::<T, T::Work>(x) * scale * cast(weight)),
    )
}

/// For lanes shorter than [`SHORT_LANE`]. With no bias it is the RMS norm, and takes no centre.
pub(crate) fn normalize_columns<'a, T: Float>(
    out: BlankPlane<'a, T>,
    src: Plane<'_, T>,
    (weight, bias): (&[T], Option<&[T]>),
    eps: f64,
) -> Written<'a> {
    out.by_tiles([src.rows(), AT_ONCE], |[_, col], out| {
        let src = src.block(0..src.rows(), col..col + out.cols());
        normalize_tile(out, src, (weight, bias), eps)
    })
}

/// Few columns, since the stack may hold four tiles already.
const AT_ONCE: usize = MOST_COLUMNS / 8;

fn normalize_tile<'a, T: Float>(
    out: BlankPlane<'a, T>,
    src: Plane<'_, T>,
    (weight, bias): (&[T], Option<&[T]>),
    eps: f64,
) -> Written<'a> {
    type PerColumn<X> = Scratch<X, { 8 * AT_ONCE }>;
    let mut shifts = PerColumn::new();
    let mut scales = PerColumn::new();
    let (zero, count, wide) = (T::Work::zero(), cast::<_, T::Work>(src.rows()), cast::<T, T::Work>);
    let (shifts, scales) = (shifts.filled(src.cols(), zero), scales.filled(src.cols(), zero));
    let (pivots, is_centred) = (&src.row(0)[..shifts.len()], bias.is_some());
    let from_pivot = |x: T, pivot: T| wide(x) - if is_centred { wide(pivot) } else { zero };
    vectorized!(_ => {
        if is_centred {
            fold_columns(src, shifts, #[inline(always)] |x, col| from_pivot(x, pivots[col]), T::Work::plus);
            shifts.iter_mut().for_each(|shift| *shift /= count);
        }
        let distance = |x, col: usize| from_pivot(x, pivots[col]) - shifts[col];
        fold_columns(src, scales, #[inline(always)] |x, col| distance(x, col) * distance(x, col), T::Work::plus);
        let mut all_trusted = true;
        for scale in &mut *scales {
            let square = *scale / count + cast(eps);
            all_trusted &= is_trusted(square);
            *scale = if is_trusted(square) { square.sqrt().recip() } else { T::Work::nan() };
        }
        let (mut out, written) = out.lend(#[inline(always)] |out| out.by_rows(#[inline(always)] |row, out| {
            let (weight, bias) = (wide(weight[row]), bias.map_or(-zero, |bias| wide(bias[row])));
            let columns = src.row(row).iter().zip(pivots).zip(&*shifts).zip(&*scales);
            out.map(columns, #[inline(always)] |(((&x, &pivot), &shift), &scale)| {
                cast((from_pivot(x, pivot) - shift) * scale * weight + bias)
            })
        }));
        if !all_trusted {
            for col in (0..scales.len()).filter(|&col| scales[col].is_nan()) {
                redo_column(&mut out, src, col, (weight, bias), eps);
            }
        }
        written
    })
}

#[cold]
#[inline(never)]
fn redo_column<T: Float>(
    out: &mut PlaneMut<'_, T>,
    src: Plane<'_, T>,
    col: usize,
    (weight, bias): (&[T], Option<&[T]>),
    eps: f64,
) {
    let (len, mut result) = (src.rows(), [T::zero(); SHORT_LANE]);
    let lane: [T; SHORT_LANE] = core::array::from_fn(|row| *src.at(row.min(len - 1), col));
    let lane = Plane::from_slice(&lane, 1, len);
    Blank::overwrite(&mut result[..len], |out| match bias {
        Some(bias) => layer_norm(out.plane(1, len), lane, weight, bias, eps),
        None => rms_norm(out.plane(1, len), lane, weight, eps),
    });
    (0..len).for_each(|row| *out.at(row, col) = result[row]);
}

/// Measures a row again, unless the trouble is in the arguments and not in the range.
#[cold]
#[inline(never)]
pub(super) fn measured<T: Float>(row: &[T], centre: Centre, eps: f64) -> Option<Measured> {
    let peak = rescale::peak(row);
    (peak.is_finite() && eps >= 0.0).then(|| rescale::measure(Plane::from_slice(row, 1, row.len()), peak, centre))
}

/// The root of the variance plus `eps`, in the unit of a lane of `len` elements.
pub(super) fn deviation(lane: &Measured, len: usize, eps: f64) -> f64 {
    let root = f64::sqrt_of::<false>;
    // However small it is in this unit, an `eps` keeps a row of equal elements from 0 / 0.
    let floor = if eps > 0.0 { (root(eps) / lane.unit).max(f64::MIN_POSITIVE) } else { 0.0 };
    libm::hypot(root(lane.squares / len as f64), floor)
}

#[cold]
#[inline(never)]
fn write_rescaled<'a, T: Float>(
    out: Blank<'a, T>,
    row: &[T],
    lane @ Measured { unit, pivot, shift, .. }: Measured,
    (weight, bias): (&[T], Option<&[T]>),
    eps: f64,
) -> Written<'a> {
    let (deviation, run, wide) = (deviation(&lane, row.len(), eps), row.len() / weight.len(), cast::<T, f64>);
    out.each(|at| {
        let scaled = (wide(row[at]) / unit - pivot - shift) / deviation * wide(weight[at / run]);
        cast(bias.map_or(scaled, |bias| scaled + wide(bias[at / run])))
    })
}
