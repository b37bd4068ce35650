//! Folds the windows of narrow planes, whose rows alone are too short for vectors.
//!
//! A band of a plane is copied into its padding, split by the remainders of its rows and columns under the stride. Each
//! tap is then one fixed offset from a window's place, also from one row to the next, so the band is one long run.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps the states in registers")]

use core::ops::Range;

use super::phase::copy_phase;
use super::{Slide, WindowFold};
use crate::kernel::copy::write_plane;
use crate::kernel::simd::vectorized_to_256;
use crate::storage::{Blank, Plane, PlaneMut, Scratch, Written};

/// The windows whose states stay in registers.
const LANES: usize = 32;
const MOST_TAPS: usize = 128;
const MOST_PHASES: usize = 4;

/// The room for a band. A phase is the elements whose padded row and column leave the same remainders under the stride.
#[derive(Clone, Copy)]
pub(crate) struct Padded {
    wanted: [Slide; 2],
    /// The windows that are folded, which may include those that the stride skips.
    slides: [Slide; 2],
    phases: [usize; 2],
    /// The rows of windows in a band.
    band: usize,
    /// The rows of a phase beyond its windows'.
    margin: usize,
    pitch: usize,
}

impl Padded {
    /// Nothing if too few rows fit, or most of the run would be margins.
    pub(crate) fn plan<T: Copy>(wanted: &[Slide; 2]) -> Option<Self> {
        // Within so short a reach, folding the skipped windows too costs less than splitting the phases.
        let unstrided = |slide: Slide, most: usize| match (slide.output - 1) * slide.stride + 1 {
            output if output <= most => Slide { output, stride: 1, ..slide },
            _ => slide,
        };
        let slides = [unstrided(wanted[0], 1), unstrided(wanted[1], LANES / 2)];
        let [down, across] = slides;
        let spans = slides.map(|slide| slide.span());
        let phases = [0, 1].map(|axis| slides[axis].stride.min(spans[axis] + 1));
        let (margin, pitch) = (spans[0] / down.stride, across.output + spans[1] / across.stride);
        if phases.iter().any(|&phases| phases > MOST_PHASES)
            || down.taps.saturating_mul(across.taps) > MOST_TAPS
            || pitch / 4 > across.output + LANES
        {
            return None;
        }
        let rows = Scratch::<T>::CAPACITY.checked_sub(LANES)? / (phases[0] * phases[1]) / pitch;
        let band = rows.saturating_sub(margin).min(down.output);
        (band >= margin.clamp(1, down.output)).then_some(Self { wanted: *wanted, slides, phases, band, margin, pitch })
    }

    /// The time for one plane, in the terms of [`Divided::cost`](super::Divided::cost).
    #[cfg(feature = "alloc")]
    pub(crate) fn cost<T>(&self) -> f64 {
        let ([down, across], phases) = (self.slides, (self.phases[0] * self.phases[1]) as f64);
        let vectors = down.output as f64 * (self.pitch * size_of::<T>()) as f64 / 32.0;
        let starts = down.output.div_ceil(self.band) as f64 * (3.0 + 2.0 * phases) * super::bands::COPY_COST;
        // A tap takes a load that is not aligned, a product and a sum.
        starts
            + vectors * (2.1 * (down.taps * across.taps) as f64 + 6.0 + phases * (1 + 6 * across.stride.min(2)) as f64)
    }

    fn phase_len(&self) -> usize {
        (self.band + self.margin) * self.pitch
    }

    /// For each phase of an axis, which of `count` places from `first` are inside the input, and where those start there.
    fn inside(&self, axis: usize, first: usize, count: usize) -> [(Range<usize>, usize); MOST_PHASES] {
        let slide = Slide { dilation: 1, ..self.slides[axis] };
        core::array::from_fn(|phase| match slide.inside(phase, &(first..first + count)) {
            places if places.is_empty() => (0..0, 0),
            places => (places.start - first..places.end - first, slide.source(places.start, phase)),
        })
    }

    /// Writes whole rows of results from `first_row` on, which counts through all planes. `plane` gives each one's fold and
    /// input. `neutral` must leave every state as it is.
    pub(crate) fn fold<'o, 'p, T: Copy + 'p, F: WindowFold<T>>(
        &self,
        neutral: T,
        plane: impl Fn(usize) -> (F, Plane<'p, T>),
        first_row: usize,
        out: Blank<'o, T>,
    ) -> Written<'o> {
        let (Self { slides: [down, across], phases, pitch, .. }, phase_len) = (*self, self.phase_len());
        let mut padded = Scratch::<T>::new();
        let padded = padded.filled(phases[0] * phases[1] * phase_len + LANES, neutral);
        let mut results = Scratch::<T>::new();
        let results = results.filled((self.band * pitch).next_multiple_of(LANES), neutral);

        let (mut number, mut row) = (first_row / down.output, first_row % down.output);
        let mut taps = [(0, plane(number).0.tap(0, 0)); MOST_TAPS];
        let taps = &mut taps[..down.taps * across.taps];
        for (at, (offset, _)) in taps.iter_mut().enumerate() {
            let (row, col) = (at / across.taps * down.dilation, at % across.taps * across.dilation);
            let phase = row % down.stride * phases[1] + col % across.stride;
            *offset = phase * phase_len + row / down.stride * pitch + col / across.stride;
        }
        let inside_cols = self.inside(1, 0, pitch);
        let (mut held_row, mut inside_rows) = (row, self.inside(0, row, self.band + self.margin));

        let (width, step) = (self.wanted[1].output, self.wanted[1].stride / across.stride);
        let (mut rows_left, mut out) = (out.len() / width, out.writer());
        while rows_left > 0 {
            let ((fold, input), rows) = (plane(number), self.band.min(down.output - row).min(rows_left));
            let is_moved = core::mem::replace(&mut held_row, row) != row;
            if is_moved {
                inside_rows = self.inside(0, row, self.band + self.margin);
            }
            for (row_phase, (rows, top)) in inside_rows[..phases[0]].iter().enumerate() {
                for (col_phase, (cols, left)) in inside_cols[..phases[1]].iter().enumerate() {
                    let phase = &mut padded[(row_phase * phases[1] + col_phase) * phase_len..][..phase_len];
                    if is_moved {
                        phase[..rows.start * pitch].fill(neutral);
                        phase[rows.end * pitch..].fill(neutral);
                    }
                    if !rows.is_empty() && !cols.is_empty() {
                        let from = input.block(*top..down.input, *left..across.input);
                        let to = PlaneMut::from_slice(phase, self.band + self.margin, pitch);
                        copy_phase(to.block(rows.clone(), cols.clone()), from, [down.stride, across.stride]);
                    }
                }
            }
            for (tap_row, taps) in taps.chunks_mut(across.taps).enumerate() {
                taps.iter_mut().enumerate().for_each(|(tap_col, (_, tap))| *tap = fold.tap(tap_row, tap_col));
            }
            let runs = ((rows - 1) * pitch + across.output).div_ceil(LANES);
            fold_run(fold, taps, padded, &mut results.as_chunks_mut().0[..runs]);

            let kept = Plane::from_slice(results, rows, pitch).stepped([rows, width], [1, step]);
            let kept = out.part(rows * width, |out| write_plane(out.plane(rows, width), kept, false));
            fold.rescue(input, &self.wanted, [row..row + rows, 0..width], kept);
            (number, row) = if row + rows == down.output { (number + 1, 0) } else { (number, row + rows) };
            rows_left -= rows;
        }
        out.finish()
    }
}

fn fold_run<T: Copy, F: WindowFold<T>>(fold: F, taps: &[(usize, F::Tap)], padded: &[T], results: &mut [[T; LANES]]) {
    vectorized_to_256!(_ => {
        for (run, results) in results.iter_mut().enumerate() {
            let (padded, mut states) = (&padded[run * LANES..], [fold.start(); LANES]);
            for &(offset, tap) in taps {
                let values: &[T; LANES] = padded[offset..].first_chunk().expect("room past the last window");
                for lane in 0..LANES {
                    states[lane] = F::add(states[lane], tap, values[lane]);
                }
            }
            for lane in 0..LANES {
                results[lane] = fold.finish(states[lane]);
            }
        }
    });
}
