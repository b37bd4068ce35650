//! Layer and RMS normalisation.

use num_traits::Float as _;

use super::total;
use crate::element::math::Math;
use crate::element::{Float, cast};
use crate::kernel::reduce::rescale::{self, Centre, Measured, is_trusted};
use crate::kernel::simd::Isa;
use crate::storage::{Blank, BlankPlane, Plane, Written};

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

/// Distances are taken from the first element, so that a large mean costs no precision.
#[inline(always)]
fn layer_norm_row<'a, I: Isa, T: Float>(
    _: I,
    out: Blank<'a, T>,
    row: &[T],
    weight: &[T],
    bias: &[T],
    eps: f64,
) -> Written<'a> {
    let (pivot, per_element) = (cast::<T, T::Work>(row[0]), 1.0 / row.len() as f64);
    let shift: T::Work = cast(total(row, |x| x - pivot) * per_element);
    let square: T::Work = cast(total(row, |x| (x - pivot - shift) * (x - pivot - shift)) * per_element + eps);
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

pub(crate) fn rms_norm<'a, T: Float>(out: BlankPlane<'a, T>, src: Plane<'_, T>, weight: &[T], eps: f64) -> Written<'a> {
    each_row!(out, src, rms_norm_row, weight, eps)
}

#[inline(always)]
fn rms_norm_row<'a, I: Isa, T: Float>(_: I, out: Blank<'a, T>, row: &[T], weight: &[T], eps: f64) -> Written<'a> {
    let square: T::Work = cast(total(row, |x| x * x) / row.len() as f64 + eps);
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

/// Measures a row again, unless the trouble is in the arguments and not in the range.
#[cold]
#[inline(never)]
fn measured<T: Float>(row: &[T], centre: Centre, eps: f64) -> Option<Measured> {
    let peak = rescale::peak(row);
    (peak.is_finite() && eps >= 0.0).then(|| rescale::measure(Plane::from_slice(row, 1, row.len()), peak, centre))
}

#[cold]
#[inline(never)]
fn write_rescaled<'a, T: Float>(
    out: Blank<'a, T>,
    row: &[T],
    Measured { unit, pivot, shift, squares }: Measured,
    (weight, bias): (&[T], Option<&[T]>),
    eps: f64,
) -> Written<'a> {
    let (root, wide) = (f64::sqrt_of::<false>, cast::<T, f64>);
    // However small it is in this unit, an `eps` keeps a row of equal elements from 0 / 0.
    let floor = if eps > 0.0 { (root(eps) / unit).max(f64::MIN_POSITIVE) } else { 0.0 };
    let deviation = libm::hypot(root(squares / row.len() as f64), floor);
    out.each(|at| {
        let scaled = (wide(row[at]) / unit - pivot - shift) / deviation * wide(weight[at]);
        cast(bias.map_or(scaled, |bias| scaled + wide(bias[at])))
    })
}
