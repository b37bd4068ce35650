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
