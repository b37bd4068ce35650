//! Normalises groups of channels.

use super::copy::with_slice;
use super::job::{Job, try_job};
use super::split;
use crate::element::Float;
use crate::error::{Result, error};
use crate::kernel::lanes as kernel;
use crate::layout::per_axis;
use crate::storage::{Plane, Strided};

const OP: &str = "group_norm";

pub(crate) fn group_norm<'a, T: Float>(
    src: Strided<'a, T>,
    groups: usize,
    (weight, bias): (Strided<'a, T>, Strided<'a, T>),
    eps: f64,
) -> Result<impl Job<T>> {
    let channels = channels_per_group(src.dims(), groups, [weight.dims(), bias.dims()])?;
    Ok(try_job(OP, per_axis(src.dims()), move |out| {
        let len = out.len() / src.dims()[0] / groups;
        // The bound keeps every inline tensor off the thread pool.
        let work = out.len().saturating_mul((6 * size_of::<T>()).min(96));
        let write = |src: &[T], weight: &[T], bias: &[T]| {
            split::chunks(out, len, work, &|first, out| {
                out.chunks(len, |later, out| {
                    let (row, start) = (&src[(first + later) * len..][..len], (first + later) % groups * channels);
                    let (weight, bias) = (&weight[start..][..channels], &bias[start..][..channels]);
                    if len == channels {
                        kernel::layer_norm(out.plane(1, len), Plane::from_slice(row, 1, len), weight, bias, eps)
                    } else {
                        kernel::group_norm(out, row, weight, bias, eps)
                    }
                })
            })
        };
        with_slice(&src, |src| with_slice(&weight, |weight| with_slice(&bias, |bias| Ok(write(src, weight, bias)))))
    }))
}

/// Turns the result's gradient into that of `x`, which is not empty. `sums` gets the gradients of each channel's weight and
/// bias, side by side, for each sample.
#[cfg(feature = "autodiff")]
pub(crate) fn slopes<T: Float>(
    [gradient, sums]: [&mut [T]; 2],
    x: &Strided<'_, T>,
    weight: &Strided<'_, T>,
    (groups, eps): (usize, f64),
) -> core::result::Result<(), crate::storage::NoMemory> {
    let (len, channels) = (gradient.len() / x.dims()[0] / groups, x.dims()[1] / groups);
    let work = size_of_val(gradient).saturating_mul(12);
    let mut parts: alloc::vec::Vec<_> = gradient.chunks_mut(len).zip(sums.chunks_mut(2 * channels)).collect();
    with_slice(x, |x| {
        with_slice(weight, |weight| {
            split::slices(&mut parts, 1, work, &|first, parts| {
                for (number, (gradient, sums)) in (first..).zip(parts) {
                    let weight = &weight[number % groups * channels..][..channels];
                    kernel::group_slopes([gradient, sums], &x[number * len..][..len], weight, eps);
                }
            });
            Ok(())
        })
    })
}

fn channels_per_group(dims: &[usize], groups: usize, [weight, bias]: [&[usize]; 2]) -> Result<usize> {
    let &[_, channels, ..] = dims else {
        return Err(error!(Shape, OP, "shape {dims:?} must start with a batch and its channels"));
    };
    if groups == 0 || channels % groups != 0 {
        return Err(error!(Shape, OP, "the {channels} channels of shape {dims:?} do not divide into {groups} groups"));
    }
    match [("weight", weight), ("bias", bias)].into_iter().find(|(_, given)| *given != [channels]) {
        Some((name, given)) => {
            Err(error!(Shape, OP, "the {name} has shape {given:?}, and must match axis 1 of {dims:?}"))
        }
        None => Ok(channels / groups),
    }
}
