//! Convolution of each channel with a filter of its own.
//!
//! A band of several channels is interleaved, one in each lane of a vector. Every load is then a whole, aligned vector,
//! and a plane of any size fills them.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

use alloc::vec::Vec;
use core::ops::Range;

use super::bands::{
    Banded, COPY_COST, Divided, Kernel, Layer, MOST_BYTES, Part, Room, Wide, bias_lanes, offsets_for, read, write,
};
use super::interleave::{interleave, transpose};
use super::{Bias, Slide};
use crate::element::Number;
use crate::kernel::{copy::write_plane, simd::vector::Vectors};
use crate::storage::{BlankPlane, NoMemory, Plane, Written};

/// The windows whose sums are in registers together: enough to hide the latency of two multipliers.
const TILE: usize = 8;
/// A band's results should stay in a first-level cache.
const RESULT_BYTES: usize = 16 << 10;
/// A band has at least this many rows for each that it shares with the next, and so interleaves again.
const ROWS_PER_SHARED: usize = 3;

/// Its layer has one channel, and an output for each channel of the image.
pub(crate) struct Depthwise {
    layer: Layer,
    /// The pixels of an interleaved row, with its padding.
    pitch: usize,
    /// The elements of all interleaved rows.
    pixels_len: usize,
    /// Where each weight's element lies, from the start of its window.
    offsets: Vec<usize>,
}

impl Depthwise {
    /// Nothing for a stride above 2, or if a band would take too much memory.
    pub(crate) fn plan<T: Wide>(layer: Layer) -> Option<Self> {
        let plan = Self { layer, pitch: 0, pixels_len: 0, offsets: Vec::new() };
        let [rows, cols] = plan.reach(Divided::<T>::most_windows(&plan).min(layer.windows()));
        let bytes = rows.checked_mul(cols)?.checked_mul(T::lanes() * size_of::<T>())?;
        (layer.slides[1].stride <= 2 && bytes <= MOST_BYTES).then_some(plan)
    }

    /// The rows and columns of the padded image that so many windows cover.
    #[inline]
    fn reach(&self, windows: usize) -> [usize; 2] {
        let extent = self.layer.extent(windows);
        [0, 1].map(|axis| (extent[axis] - 1) * self.layer.slides[axis].stride + self.layer.slides[axis].span() + 1)
    }
}

impl<T: Wide> Divided<T> for Depthwise {
    fn units(&self) -> [usize; 2] {
        [T::lanes(), self.layer.band_unit()]
    }

    fn most_windows(&self) -> usize {
        let ([down, across], unit) = (self.layer.slides, self.layer.band_unit());
        let shared = if down.output == 1 { across.span() } else { (down.span() / down.stride).saturating_mul(unit) };
        let windows = (RESULT_BYTES / (T::lanes() * size_of::<T>())).max(shared.saturating_mul(ROWS_PER_SHARED));
        windows.min(self.layer.windows()).next_multiple_of(unit)
    }

    fn cost(&self, [outputs, windows]: [usize; 2]) -> f64 {
        // Transposing one vector, which goes by pieces of 32 bytes at most.
        let transposing = 11.0 * (T::lanes() * size_of::<T>()).div_ceil(32) as f64;
        let [rows, cols] = self.reach(windows).map(|len| len as f64);
        let copies = if self.layer.slides[1].padding == 0 { 1.0 } else { rows };
        let each = windows as f64 * (1.3 * self.layer.depth() as f64 + transposing) + rows * cols * transposing;
        outputs.div_ceil(T::lanes()) as f64 * (each + (4.0 + copies) * COPY_COST)
    }

    fn prepare(&mut self, windows: usize) -> Result<usize, NoMemory> {
        let ([rows, pitch], [down, across], lanes) = (self.reach(windows), self.layer.slides, T::lanes());
        self.offsets = offsets_for(self.layer.depth())?;
        for row in (0..down.taps).map(|tap| tap * down.dilation) {
            self.offsets.extend((0..across.taps).map(|tap| (row * pitch + tap * across.dilation) * lanes));
        }
        // The last tile of a row may pass its end.
        (self.pitch, self.pixels_len) = (pitch, (rows * pitch + 2 * TILE) * lanes);
        Ok(self.pixels_len + (self.layer.depth() + windows + TILE) * lanes)
    }
}

impl<T: Wide> Banded<T> for Depthwise {
    fn write<'o>(&self, room: &mut Room<'_, T>, part: Part<'_, T>, out: BlankPlane<'o, T>) -> Written<'o> {
        let (Part { image, filters, bias, windows }, [down, across], lanes) = (part, self.layer.slides, T::lanes());
        let (pixels, rest) = room.elements.split_at_mut(self.pixels_len);
        let (weights, results) = rest.split_at_mut(filters.cols() * lanes);

        let (first_row, [rows, cols]) = (windows.start / across.output, self.layer.extent(windows.len()));
        let (corner, reach) =
            ([first_row * down.stride, windows.start % across.output * across.stride], self.reach(windows.len()));
        let held = [down.held(corner[0], reach[0]), across.held(corner[1], reach[1])];
        // Rows in the padding are never read, and the columns there are the same in every band, unless a row is cut.
        if down.output == 1 && held[1].len() < reach[1] {
            pixels.fill(T::zero());
        }
        out.by_tiles([lanes, windows.len()], |[first, _], out| {
            let channels = first..first + out.rows();
            if !held[0].is_empty() && !held[1].is_empty() {
                let [top, left] =
                    [held[0].start + down.padding - corner[0], held[1].start + across.padding - corner[1]];
                let to = &mut pixels[(top * self.pitch + left) * lanes..];
                interleave(image, channels.clone(), held.clone(), to, [self.pitch * lanes, lanes]);
            }
            transpose(filters.block(channels.clone(), 0..filters.cols()), weights, lanes);
            let bias = bias.part(channels.clone());
            T::run(Sums { plan: self, rows: first_row..first_row + rows, cols, pixels, weights, bias, results });
            let results = Plane::from_slice(results, windows.len(), lanes).block(0..windows.len(), 0..channels.len());
            write_plane(out, results.t(), false)
        })
    }
}

/// Takes interleaved pixels and weights to interleaved results.
struct Sums<'a, T> {
    plan: &'a Depthwise,
    rows: Range<usize>,
    cols: usize,
    pixels: &'a [T],
    weights: &'a [T],
    bias: Bias<'a, T>,
    results: &'a mut [T],
}

impl<T: Number> Kernel<T> for Sums<'_, T> {
    type Out = ();

    #[inline(always)]
    fn run<I: Vectors<T>>(self, isa: I) {
        if self.plan.layer.slides[1].stride == 1 { self.at_stride::<I, 1>(isa) } else { self.at_stride::<I, 2>(isa) }
    }
}

impl<T: Number> Sums<'_, T> {
    #[inline(always)]
    fn at_stride<I: Vectors<T>, const STRIDE: usize>(self, isa: I) {
        let Self { plan, rows, cols, pixels, weights, bias, results } = self;
        let bias = bias_lanes(isa, bias, 0);
        let [down, Slide { taps: width, .. }] = plan.layer.slides;
        for (number, row) in rows.enumerate() {
            let is_inside = down.source(row, 0) < down.input && down.source(row, down.taps - 1) < down.input;
            let live = if is_inside { 0..down.taps } else { down.live_taps(&(row..row + 1)) };
            let taps = live.start.min(live.end) * width..live.end * width;
            let (offsets, weights) = (&plan.offsets[taps.clone()], &weights[taps.start * I::LANES..]);
            // What a tile writes past the end of its row, the next row replaces.
            for col in (0..cols).step_by(TILE) {
                let pixels = &pixels[(number * down.stride * plan.pitch + col * STRIDE) * I::LANES..];
                let mut sums = [bias; TILE];
                for (&offset, weight) in offsets.iter().zip(weights.chunks_exact(I::LANES)) {
                    let (weight, pixels) = (read(isa, weight, 0), &pixels[offset..][..TILE * STRIDE * I::LANES]);
                    for at in 0..TILE {
                        sums[at] = isa.mul_add(weight, read(isa, pixels, at * STRIDE * I::LANES), sums[at]);
                    }
                }
                let results = &mut results[(number * cols + col) * I::LANES..][..TILE * I::LANES];
                for at in 0..TILE {
                    write(isa, results, at * I::LANES, sums[at]);
                }
            }
        }
    }
}
