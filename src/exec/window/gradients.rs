//! The gradients of a convolution's weight and of pooling. That of a convolution's input is the transposed convolution.

use super::bands::{WORK_PER_COST, plane_loops, with_zeros};
use super::pool::{pooling_slides, write_pooled};
use super::{Geometry, Movement, as_images};
use crate::element::{DType, Float, cast};
use crate::error::Result;
use crate::exec::job::{Job, job, try_job};
use crate::exec::split::{self, Grid};
use crate::exec::{parallel, reduce};
use crate::kernel::window::pool_gradient::{self, Choice};
use crate::kernel::window::{Layer, WeightGradient, Wide, are_pairs};
use crate::layout::per_axis;
use crate::storage::{Alike, Blank, Outcome, Planes, Strided, Written, try_write_into, with_buffer, write_into};

/// A weight of fewer blocks than this is summed in several parts, so that threads have as many tasks to share.
const TASKS: usize = 16;
/// A part has at least this many windows, over which to spread the cost of its own sums.
const FEWEST_WINDOWS: usize = 512;
/// The work, as [`parallel`] counts it, for one element of a pooled input.
const WORK_PER_POOLED: usize = 32;
/// Small planes are cleared together, up to this many elements.
const CLEARED: usize = 2048;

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
        let Self { op, batch, slides, .. } = *self;
        let is_depthwise = self.channels == self.groups && self.outputs == self.groups && 2 * self.groups > E::lanes();
        let (groups, channels) = (if is_depthwise { 1 } else { self.groups }, self.channels / self.groups);
        let layer = Layer { channels, outputs: self.outputs / groups, slides, is_dense: false };
        let (method, alike) =
            (WeightGradient::plan::<E>(layer, batch, is_depthwise)?, Alike::<T, E>::new().expect("f32 or f64"));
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
                        let outputs = outputs + tile.rows.start..outputs + tile.rows.end;
                        let ranges = [if is_depthwise { outputs.clone() } else { channels }, outputs];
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

/// The gradient of the input of [`max_pool`](super::max_pool), from the row-major one of its result.
pub(crate) fn max_pool<'a, T: Float>(
    op: &'static str,
    (input, gradient): (Strided<'a, T>, &'a [T]),
    window: [usize; 2],
    movement: Movement<2>,
) -> Result<impl Job<T> + use<'a, T>> {
    let (slides, lens) = (pooling_slides(op, input.dims(), window, &movement)?, [input.dims()[2], input.dims()[3]]);
    Ok(try_job(op, per_axis(input.dims()), move |out| {
        let joined = input.folded(input.dims(), 3).filter(|rows| rows.has_dense_rows() && lens[0].is_multiple_of(2));
        if let Some(rows) = joined.filter(|_| are_pairs(&slides)) {
            return Ok(sum_runs(gradient, [2, lens[1]], out, &|first, gradient, sums| {
                pool_gradient::of_pairs(
                    rows.block(2 * first..2 * first + sums.len() / lens[1], 0..lens[1]),
                    gradient,
                    sums,
                );
            }));
        }
        let Some(choice) = Choice::new::<T>(&slides) else {
            return Ok(sum_planes(gradient, lens, out, &|plane, gradient, sums| {
                pool_gradient::of_largest(input.plane(plane), gradient, &slides, sums);
            }));
        };
        with_buffer(gradient.len(), |room| {
            let choices = &*write_into(room, |out| write_pooled(&input, &slides, (choice, T::neg_infinity()), out));
            Ok(sum_planes(gradient, lens, out, &|plane, gradient, sums| {
                pool_gradient::of_choices(&choices[plane * gradient.len()..], gradient, &slides, sums);
            }))
        })
    }))
}

/// The same for [`avg_pool`](super::avg_pool), whose input has these lengths.
pub(crate) fn avg_pool<'a, T: Float>(
    op: &'static str,
    (dims, gradient): (&[usize], &'a [T]),
    window: [usize; 2],
    movement: Movement<2>,
) -> Result<impl Job<T> + use<'a, T>> {
    let (slides, lens) = (pooling_slides(op, dims, window, &movement)?, [dims[2], dims[3]]);
    Ok(job(op, per_axis(dims), move |out| {
        sum_planes(gradient, lens, out, &|_, gradient, sums| pool_gradient::of_windows(gradient, &slides, sums))
    }))
}

/// The same for [`adaptive_avg_pool`](super::adaptive_avg_pool).
pub(crate) fn adaptive_avg_pool<'a, T: Float>(
    op: &'static str,
    (dims, gradient): (&[usize], &'a [T]),
    bins: [usize; 2],
) -> impl Job<T> + use<'a, T> {
    let lens = [dims[2], dims[3]];
    job(op, per_axis(dims), move |out| match (bins, lens[0] * lens[1]) {
        ([0, _] | [_, 0], _) => out.fill(T::zero()),
        ([1, 1], len) => {
            let work = out.len() * size_of::<T>();
            split::chunks(out, len, work, &|first, out| {
                out.chunks(len, |plane, out| out.fill(pool_gradient::divided(gradient[first + plane], cast(len))))
            })
        }
        _ => sum_planes(gradient, lens, out, &|_, gradient, sums| pool_gradient::of_bins(gradient, bins, lens, sums)),
    })
}

/// Gets the number of a plane, its part of the gradient, and its elements as zeros.
type Add<'f, T> = dyn Fn(usize, &[T], &mut [T]) + Sync + 'f;

fn sum_planes<'o, T: Float>(gradient: &[T], lens: [usize; 2], out: Blank<'o, T>, add: &Add<'_, T>) -> Written<'o> {
    sum_runs(gradient, lens, out, &|first, gradient, sums| {
        let planes = sums.chunks_mut(lens[0] * lens[1]);
        let pooled_len = gradient.len() / planes.len();
        for (number, sums) in planes.enumerate() {
            add(first + number, &gradient[number * pooled_len..][..pooled_len], sums);
        }
    })
}

/// As [`sum_planes`], where `add` gets the planes that follow too, as far as they are cleared together.
fn sum_runs<'o, T: Float>(gradient: &[T], lens: [usize; 2], out: Blank<'o, T>, add: &Add<'_, T>) -> Written<'o> {
    let (len, work) = (lens[0] * lens[1], out.len().saturating_mul(WORK_PER_POOLED));
    let (pooled_len, run) = (gradient.len() / (out.len() / len), (CLEARED / len).max(1));
    split::chunks(out, len, work, &|first, out| {
        out.chunks(run * len, |number, out| {
            let (first, (sums, written)) = (first + number * run, out.lend(|out| out.fill(T::zero())));
            add(first, &gradient[first * pooled_len..][..sums.len() / len * pooled_len], sums);
            written
        })
    })
}
