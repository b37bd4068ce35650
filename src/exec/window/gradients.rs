//! The gradients of a convolution's weight and of pooling. That of a convolution's input is the transposed convolution.

use super::bands::{WORK_PER_COST, plane_loops, with_zeros};
use super::pool::pooling_slides;
use super::{Geometry, Movement, as_images};
use crate::element::{DType, Float};
use crate::error::Result;
use crate::exec::job::{Job, job, try_job};
use crate::exec::split::{self, Grid};
use crate::exec::{parallel, reduce};
use crate::kernel::window::{Layer, WeightGradient, Wide, pool_gradient};
use crate::layout::{PerAxis, per_axis};
use crate::storage::{Alike, Blank, Outcome, Planes, Strided, try_write_into, with_buffer};

/// A weight of fewer blocks than this is summed in several parts, so that threads have as many tasks to share.
const TASKS: usize = 16;
/// A part has at least this many windows, over which to spread the cost of its own sums.
const FEWEST_WINDOWS: usize = 512;
/// The work, as [`parallel`] counts it, for one element of a pooled input.
const WORK_PER_POOLED: usize = 32;

impl Geometry {
    /// The gradient of the weight, from the convolution's input and the gradient of its result. `T` is `f32` or `f64`.
    pub(crate) fn weight_gradient<'a, T: Float>(
        self,
        input: Strided<'a, T>,
        gradient: Strided<'a, T>,
    ) -> impl Job<T> + use<'a, T> {
        try_job(self.op, self.dims([self.outputs, self.channels / self.groups], |slide| slide.taps), move |out| {
            let operands = [as_images(input), as_images(gradient)];
            if operands[0].layout().len() == 0 {
                Ok(out.fill(T::zero()))
            } else if const { matches!(T::DTYPE, DType::F32) } {
                self.write_weight_gradient::<T, f32>(&operands, out)
            } else {
                self.write_weight_gradient::<T, f64>(&operands, out)
            }
        })
    }

    /// The parts of the sum rest on the lengths, and never on the threads, since they decide the last bits.
    fn write_weight_gradient<'o, T: Float, E: Wide>(
        &self,
        operands: &[Strided<'_, T>; 2],
        out: Blank<'o, T>,
    ) -> Outcome<'o> {
        let Self { op, batch, groups, slides, .. } = *self;
        let layer = Layer { channels: self.channels / groups, outputs: self.outputs / groups, slides, is_dense: false };
        let (method, alike) = (WeightGradient::plan::<E>(layer, batch)?, Alike::<T, E>::new().expect("f32 or f64"));
        let (tile, taps, bands) = (method.block(), slides[0].taps * slides[1].taps, method.bands());
        let blocks = groups * layer.outputs.div_ceil(tile[0]) * layer.depth().div_ceil(tile[1]);
        let parts = (TASKS / blocks).min(bands).min(batch * layer.windows() / FEWEST_WINDOWS).max(1);
        let threads = parallel::threads((groups as f64 * method.cost::<E>() * WORK_PER_COST) as usize);
        let shares = if threads == 1 { 1 } else { threads * TASKS };

        let (outer, inner) = &plane_loops([parts * groups, layer.outputs, layer.depth()]);
        let grid = Grid { outer, inner: *inner, operand: 0, tile };
        let write_parts: &dyn for<'b> Fn(Blank<'b, T>) -> Outcome<'b> = &|out| {
            grid.write_in_shares(out, [threads, (parts * blocks).div_ceil(shares)], &|share| {
                with_zeros(method.room_len(), |room| {
                    share.each(|tile, out| {
                        let (part, group) = (tile.turn / groups, tile.turn % groups);
                        let (channels, outputs) = (group * layer.channels, group * layer.outputs);
                        let channels = channels + tile.cols.start / taps..channels + tile.cols.end / taps;
                        let ranges = [channels, outputs + tile.rows.start..outputs + tile.rows.end];
                        let planes =
                            |side: usize, image| alike.planes(Planes::of(&operands[side], image, ranges[side].clone()));
                        let own = part * bands / parts..(part + 1) * bands / parts;
                        alike.write_plane(out, |out| {
                            method.write(room, [&|image| planes(0, image), &|image| planes(1, image)], own, out)
                        })
                    })
                })
            })
        };
        if parts == 1 {
            return write_parts(out);
        }
        with_buffer(parts * out.len(), |room| {
            let sums = Strided::from_slice(try_write_into(room, write_parts)?, &[parts, out.len()]);
            reduce::along::<T, reduce::Sum>(op, sums, &[0], false).expect("a sum").write(out)
        })
    }
}

/// The gradient of the input of [`max_pool`](super::max_pool), from that of its result.
pub(crate) fn max_pool<'a, T: Float>(
    op: &'static str,
    [input, gradient]: [Strided<'a, T>; 2],
    window: [usize; 2],
    movement: Movement<2>,
) -> Result<impl Job<T> + use<'a, T>> {
    let (slides, dims) = (pooling_slides(op, input.dims(), window, &movement)?, per_axis(input.dims()));
    Ok(by_planes(op, dims, move |plane, sums| {
        pool_gradient::of_largest(input.plane(plane), gradient.plane(plane), &slides, sums);
    }))
}

/// The same for [`avg_pool`](super::avg_pool), whose input has these lengths.
pub(crate) fn avg_pool<'a, T: Float>(
    op: &'static str,
    (dims, gradient): (&[usize], Strided<'a, T>),
    window: [usize; 2],
    movement: Movement<2>,
) -> Result<impl Job<T> + use<'a, T>> {
    let slides = pooling_slides(op, dims, window, &movement)?;
    Ok(by_planes(op, per_axis(dims), move |plane, sums| {
        pool_gradient::of_windows(gradient.plane(plane), &slides, sums)
    }))
}

/// The same for [`adaptive_avg_pool`](super::adaptive_avg_pool).
pub(crate) fn adaptive_avg_pool<'a, T: Float>(
    op: &'static str,
    (dims, gradient): (&[usize], Strided<'a, T>),
) -> impl Job<T> + use<'a, T> {
    let lens = [dims[2], dims[3]];
    by_planes(op, per_axis(dims), move |plane, sums| pool_gradient::of_bins(gradient.plane(plane), lens, sums))
}

/// `add` gets the number of each plane, and its elements as zeros.
fn by_planes<T: Float>(op: &'static str, dims: PerAxis<usize>, add: impl Fn(usize, &mut [T]) + Sync) -> impl Job<T> {
    job(op, dims.clone(), move |out| {
        let (len, work) = (dims[2] * dims[3], out.len().saturating_mul(WORK_PER_POOLED));
        split::chunks(out, len, work, &|first, out| {
            out.chunks(len, |plane, out| {
                let (sums, written) = out.lend(|out| out.fill(T::zero()));
                add(first + plane, sums);
                written
            })
        })
    })
}
