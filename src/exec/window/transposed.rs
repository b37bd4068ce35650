//! Transposed convolution, which is also the gradient of a convolution's input.
//!
//! A phase is the results whose positions leave the same remainders under the stride. They all meet the same few taps,
//! so each phase is an ordinary convolution at stride 1, with those taps in reverse. No zeros are put into the input.

use core::iter::{Rev, StepBy};
use core::ops::Range;

use super::convolve::{write_bias, write_convolution};
use super::{Filters, Geometry, as_column, as_images};
use crate::element::Number;
use crate::exec::copy::with_slice;
use crate::exec::job::{Job, try_job};
use crate::exec::matmul::may_be_inline;
use crate::exec::split;
use crate::kernel::window::{Bias, Slide};
use crate::storage::{Blank, NoMemory, Outcome, Plane, Strided, Written, try_write_into, with_buffer};

/// Images are taken together until their results fill this much, so that each phase finds those in a cache.
const RUN_BYTES: usize = 2 << 20;
/// The channels whose weights are turned together, each as a stream through memory.
const TURNED_CHANNELS: usize = 16;
/// The taps whose places in a window are listed at once.
const TURNED_TAPS: usize = 64;
/// The work, as `parallel` counts it, of moving one element by itself.
const WORK_PER_MOVE: usize = 32;

/// A phase along one axis.
#[derive(Clone)]
struct Phase {
    /// Its results lie `step` apart, from `first` on.
    first: usize,
    step: usize,
    taps: Rev<StepBy<Range<usize>>>,
    /// The positions at the start of the input that it never meets. `slide` moves over the rest.
    skipped: usize,
    slide: Slide,
}

/// The phases that meet some of the input, which is the output of `forward`.
fn phases_along(forward: Slide) -> impl Iterator<Item = Phase> + Clone {
    let Slide { input: results, output: input, taps, padding, dilation, .. } = forward;
    // One position never takes a stride, and with this one no tap falls in the padding.
    let step = if input == 1 { results + 2 * padding } else { forward.stride };
    let common = greatest_common_divisor(step, dilation);
    (0..taps.min(step / common)).filter_map(move |first_tap| {
        let taps = (first_tap..taps).step_by(step / common).rev();
        let first = (first_tap * dilation + (step - padding % step)) % step;
        let output = results.saturating_sub(first).div_ceil(step);
        // Where the window of the first result starts in the input.
        let start = ((first + padding) as i128 - (taps.clone().next()? * dilation) as i128) / step as i128;
        let (skipped, padding) = (start.max(0) as usize, (-start).max(0) as usize);
        let (input, dilation) = (input.saturating_sub(skipped), if taps.len() == 1 { 1 } else { dilation / common });
        let slide = Slide { input, output, taps: taps.len(), stride: 1, padding, dilation };
        (input > 0 && output > 0).then_some(Phase { first, step, taps, skipped, slide })
    })
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

impl Geometry {
    /// Takes the shape of the convolution's result to that of its input.
    pub(crate) fn convolve_transposed<'a, T: Number>(
        self,
        input: Strided<'a, T>,
        weight: Strided<'a, T>,
        bias: Option<Strided<'a, T>>,
    ) -> impl Job<T> + use<'a, T> {
        try_job(self.op, self.dims([self.batch, self.channels], |slide| slide.input), move |out| {
            let (input, bias) = (as_images(input), as_column(bias));
            if self.outputs == 0 {
                return Ok(write_bias(bias, [self.channels, self.slides[0].input * self.slides[1].input], out));
            }
            let stays_local = may_be_inline::<T>([input.layout().len(), weight.layout().len(), out.len()]);
            // Narrower floats would round each tap's sum, and a single phase may take Winograd's method.
            #[cfg(feature = "alloc")]
            if const { matches!(T::DTYPE, crate::DType::F32 | crate::DType::F64) }
                && !stays_local
                && self.suits_spreading()
                && self.only_phase().is_none()
            {
                return with_slice(&weight, |weight| self.spread(&input, (weight, bias), out));
            }
            with_buffer(self.phases().map(|phase| self.channels * self.depth(&phase)).sum(), |room| {
                let weights = try_write_into(room, |out| {
                    with_slice(&weight, |weight| Ok(self.write_weights(weight, stays_local, out)))
                })?;
                Transposed { geometry: self, weights, bias, stays_local }.write(&input, out)
            })
        })
    }

    fn phases(&self) -> impl Iterator<Item = [Phase; 2]> {
        let across = phases_along(self.slides[1]);
        phases_along(self.slides[0]).flat_map(move |down| across.clone().map(move |across| [down.clone(), across]))
    }

    /// The phase that has every result, if one does.
    fn only_phase(&self) -> Option<[Phase; 2]> {
        self.phases().next().filter(|phase| (0..2).all(|axis| phase[axis].slide.output == self.slides[axis].input))
    }

    /// Writes the results of so many images at a time.
    pub(super) fn in_runs<'o, T>(
        &self,
        input: &Strided<'_, T>,
        run: usize,
        out: Blank<'o, T>,
        write: &dyn for<'b> Fn(Strided<'_, T>, Blank<'b, T>) -> Outcome<'b>,
    ) -> Outcome<'o> {
        let (image_len, mut out) = (out.len() / self.batch, out.writer());
        for first in (0..self.batch).step_by(run) {
            let (mut images, count) = (input.clone(), run.min(self.batch - first));
            images.relayout().narrow(self.op, 0, first, count).expect("a part of the batch");
            out.try_part(count * image_len, |out| write(images, out))?;
        }
        Ok(out.finish())
    }

    /// The weights of one result of a phase.
    fn depth(&self, [down, across]: &[Phase; 2]) -> usize {
        self.outputs / self.groups * down.slide.taps * across.slide.taps
    }

    /// Writes the filters of each phase in turn, from a row-major weight.
    fn write_weights<'o, T: Number>(&self, weight: &[T], stays_local: bool, out: Blank<'o, T>) -> Written<'o> {
        let (reads, writes) = (self.outputs / self.groups, self.channels / self.groups);
        let (width, window) = (self.slides[1].taps, self.slides[0].taps * self.slides[1].taps);
        let mut out = out.writer();
        for phase in self.phases() {
            let (depth, [down, across]) = (self.depth(&phase), &phase);
            let (taps, len) = (depth / reads, self.channels * depth);
            let sources = down.taps.clone().flat_map(|row| across.taps.clone().map(move |col| row * width + col));
            let filters = out.part(len, |out| out.fill(T::zero()));
            for first_tap in (0..taps).step_by(TURNED_TAPS) {
                let mut table = [0; TURNED_TAPS];
                let count = table.iter_mut().zip(sources.clone().skip(first_tap)).map(|(slot, at)| *slot = at).count();
                split::slices(filters, depth, work(len, stays_local), &|first_filter, filters| {
                    for first in (0..reads).step_by(TURNED_CHANNELS) {
                        for (filter, out) in (first_filter..).zip(filters.chunks_mut(depth)) {
                            let start = (filter / writes * reads * writes + filter % writes) * window;
                            for channel in first..reads.min(first + TURNED_CHANNELS) {
                                let (from, to) = (
                                    &weight[start + channel * writes * window..],
                                    &mut out[channel * taps + first_tap..],
                                );
                                to.iter_mut().zip(&table[..count]).for_each(|(to, &at)| *to = from[at]);
                            }
                        }
                    }
                });
            }
        }
        out.finish()
    }
}

fn work(moves: usize, stays_local: bool) -> usize {
    if stays_local { 0 } else { moves.saturating_mul(WORK_PER_MOVE) }
}

struct Transposed<'a, T> {
    geometry: Geometry,
    /// The filters of each phase in turn.
    weights: &'a [T],
    bias: Bias<'a, T>,
    stays_local: bool,
}

impl<T: Number> Transposed<'_, T> {
    fn write<'o>(&self, input: &Strided<'_, T>, out: Blank<'o, T>) -> Outcome<'o> {
        if let Some(phase) = self.geometry.only_phase() {
            return self.write_phase(input.clone(), &phase, self.weights, out);
        }
        let Geometry { batch, channels, slides, .. } = self.geometry;
        let run = (RUN_BYTES / size_of::<T>() / (out.len() / batch)).max(1);
        self.geometry.in_runs(input, run, out, &|images, out| {
            let (results, written) =
                out.lend(|out| write_bias(self.bias, [channels, slides[0].input * slides[1].input], out));
            self.place_phases(&images, results).map(|()| written)
        })
    }

    /// Replaces the results that meet some of the input.
    fn place_phases(&self, images: &Strided<'_, T>, results: &mut [T]) -> Result<(), NoMemory> {
        let (Geometry { channels, slides, .. }, mut weights) = (self.geometry, self.weights);
        let (width, plane_len) = (slides[1].input, slides[0].input * slides[1].input);
        for phase in self.geometry.phases() {
            let [down, across] = &phase;
            let (cols, phase_len) = (across.slide.output, down.slide.output * across.slide.output);
            with_buffer(results.len() / plane_len * phase_len, |room| {
                let found = &*try_write_into(room, |out| self.write_phase(images.clone(), &phase, weights, out))?;
                split::slices(results, plane_len, work(found.len(), self.stays_local), &|first, planes| {
                    for (plane, found) in planes.chunks_mut(plane_len).zip(found[first * phase_len..].chunks(phase_len))
                    {
                        for (row, found) in found.chunks(cols).enumerate() {
                            let results = &mut plane[(down.first + row * down.step) * width + across.first..];
                            (0..).zip(found).for_each(|(col, &value)| results[col * across.step] = value);
                        }
                    }
                });
                Ok(())
            })?;
            weights = &weights[channels * self.geometry.depth(&phase)..];
        }
        Ok(())
    }

    fn write_phase<'o>(
        &self,
        mut input: Strided<'_, T>,
        phase: &[Phase; 2],
        weights: &[T],
        out: Blank<'o, T>,
    ) -> Outcome<'o> {
        let Geometry { op, channels, groups, .. } = self.geometry;
        for (axis, Phase { skipped, slide, .. }) in (2..).zip(phase) {
            input.relayout().narrow(op, axis, *skipped, slide.input).expect("a part of the input");
        }
        let weights = Plane::from_slice(weights, channels, self.geometry.depth(phase));
        let slides = [phase[0].slide, phase[1].slide];
        write_convolution(&input, Filters { weights, bias: self.bias }, slides, groups, self.stays_local, out)
    }
}
