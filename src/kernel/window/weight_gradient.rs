//! The gradient of a convolution's weights: for each tap and output, the sum over all windows of the element under the
//! tap times the gradient of the window's result.
//!
//! A band of windows is staged so that each element lies at the offset of its window plus that of its tap. Vectors run
//! across the outputs, so images of any size fill them. With few outputs they run along the rows instead.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

use alloc::vec::Vec;
use core::ops::Range;

use super::Slide;
use super::bands::{Kernel, Layer, Wide, offsets_for, read, spread, write};
use super::interleave::interleave;
use super::phase::copy_phase;
use crate::element::Number;
use crate::kernel::{copy::write_plane, simd::vector::Vectors};
use crate::storage::{BlankPlane, NoMemory, Plane, PlaneMut, Planes, Written};

/// The most windows of a band, or its most rows where vectors run along those.
const BAND: usize = 256;
/// The gradients of one panel of a band should stay in a first-level cache.
const PANEL_BYTES: usize = 32 << 10;
/// The sums of a block should stay in a second-level cache, and so should its staged channels.
const BLOCK_BYTES: usize = 160 << 10;
const BLOCK_OUTPUTS: usize = 64;
/// The taps that are summed together across outputs, unless half as many are left.
const STRIP: usize = 6;
/// The taps that are summed together along rows.
const DOTS: usize = 4;
/// A multiple of both.
const TAP_UNIT: usize = 12;

/// How one axis of a band is staged: as the run of the padded input that it reaches, or with a copy for each tap.
#[derive(Clone, Copy)]
struct Staging {
    slide: Slide,
    windows: usize,
    is_unfolded: bool,
    len: usize,
}

impl Staging {
    fn new(slide: Slide, windows: usize, must_be_adjacent: bool) -> Self {
        let (reach, unfolded) = ((windows - 1) * slide.stride + slide.span() + 1, slide.taps * windows);
        let is_unfolded = unfolded < reach || (must_be_adjacent && slide.stride > 1);
        Self { slide, windows, is_unfolded, len: if is_unfolded { unfolded } else { reach } }
    }

    #[inline]
    fn place(&self, window: usize, tap: usize) -> usize {
        if self.is_unfolded {
            tap * self.windows + window
        } else {
            window * self.slide.stride + tap * self.slide.dilation
        }
    }

    /// For the band that starts with window `first`: the places that each copy fills, and its start and step in the input.
    #[inline]
    fn copies(self, first: usize) -> impl Iterator<Item = (Range<usize>, usize, usize)> {
        let slide = self.slide;
        (0..if self.is_unfolded { slide.taps } else { 1 }).filter_map(move |tap| {
            if self.is_unfolded {
                let inside = slide.inside(tap, &(first..slide.output.min(first + self.windows)));
                let place = |window: usize| self.place(window - first, tap);
                (!inside.is_empty())
                    .then(|| (place(inside.start)..place(inside.end), slide.source(inside.start, tap), slide.stride))
            } else {
                let held = slide.held(first * slide.stride, self.len);
                let place = |position: usize| position + slide.padding - first * slide.stride;
                (!held.is_empty()).then(|| (place(held.start)..place(held.end), held.start, 1))
            }
        })
    }
}

/// Gives the planes of an image that a block needs.
type Images<'f, 'a, T> = &'f dyn Fn(usize) -> Planes<'a, T>;

/// No sum depends on how the outputs and channels are cut into blocks.
pub(crate) struct WeightGradient {
    layer: Layer,
    batch: usize,
    /// The images of a band, which has several only if it has them whole.
    images: usize,
    axes: [Staging; 2],
    /// The outputs that are summed together. It is 1 where vectors run along the rows.
    panel: usize,
    /// The outputs and channels of a block.
    block: [usize; 2],
    /// Where each weight's element lies, from the place of its window.
    offsets: Vec<usize>,
    /// The lengths of the staged band, of a panel's gradients and of a block's sums.
    lens: [usize; 3],
}

/// The length of each of the fewest equal parts, of at most `most`, that cover `len`.
#[inline]
fn even_part(len: usize, most: usize) -> usize {
    len.div_ceil(len.div_ceil(most.max(1)))
}

impl WeightGradient {
    pub(crate) fn plan<T: Wide>(layer: Layer, batch: usize) -> Result<Self, NoMemory> {
        let (Layer { channels, outputs, slides: [down, across], .. }, lanes) = (layer, T::lanes());
        let panel = match outputs.div_ceil(lanes) {
            1 if 3 * outputs * across.output.div_ceil(lanes) <= 2 * across.output => 1,
            1 => lanes,
            3.. if lanes * size_of::<T>() == 64 => 4 * lanes,
            _ => 2 * lanes,
        };
        let most =
            if panel == 1 { BAND * across.output.min(4) } else { BAND.min(PANEL_BYTES / (panel * size_of::<T>())) };
        let cols = even_part(across.output, most);
        let rows = if cols < across.output { 1 } else { even_part(down.output, most / cols) };
        let images = if rows * cols < layer.windows() { 1 } else { even_part(batch, most / (rows * cols)) };
        let axes = [Staging::new(down, rows, false), Staging::new(across, cols, panel == 1)];

        let (taps, plane_len) = (down.taps * across.taps, axes[0].len * axes[1].len);
        let outputs = even_part(outputs, BLOCK_OUTPUTS).next_multiple_of(panel);
        let channels = even_part(channels, BLOCK_BYTES / size_of::<T>() / (images * plane_len).max(outputs * taps));
        let depth = (channels * taps).next_multiple_of(TAP_UNIT);
        let mut offsets = offsets_for(depth)?;
        for channel in 0..channels {
            for row in (0..down.taps).map(|tap| channel * images * plane_len + axes[0].place(0, tap) * axes[1].len) {
                offsets.extend((0..across.taps).map(|tap| row + axes[1].place(0, tap)));
            }
        }
        offsets.resize(depth, 0);
        let lens = [channels * images * plane_len, images * rows * cols * panel, outputs * depth].map(spread::<T>);
        Ok(Self { layer, batch, images, axes, panel, block: [outputs, channels], offsets, lens })
    }

    /// The rows and columns of a block of the weights.
    pub(crate) fn block(&self) -> [usize; 2] {
        [self.block[0], self.block[1] * (self.layer.depth() / self.layer.channels)]
    }

    pub(crate) fn room_len(&self) -> usize {
        self.lens.iter().sum()
    }

    /// The time for one group, in multiply-adds of a vector.
    pub(crate) fn cost<T: Wide>(&self) -> f64 {
        /// Staging one vector of gradients.
        const STAGING: f64 = 12.0;
        let vectors = self.layer.outputs.next_multiple_of(self.panel) as f64 / T::lanes() as f64;
        self.batch as f64 * self.layer.windows() as f64 * vectors * (self.layer.depth() as f64 + STAGING)
    }

    /// How many bands an image has, down and across.
    fn per_image(&self) -> [usize; 2] {
        self.axes.map(|axis| axis.slide.output.div_ceil(axis.windows))
    }

    pub(crate) fn bands(&self) -> usize {
        self.batch.div_ceil(self.images) * self.per_image()[0] * self.per_image()[1]
    }

    /// The images, rows and columns of the windows of a band.
    fn band(&self, number: usize) -> [Range<usize>; 3] {
        let ([down, across], [rows, cols]) = (self.per_image(), self.axes);
        let part = |number: usize, len: usize, end: usize| number * len..end.min((number + 1) * len);
        [
            part(number / across / down, self.images, self.batch),
            part(number / across % down, rows.windows, rows.slide.output),
            part(number % across, cols.windows, cols.slide.output),
        ]
    }

    /// Writes the sums of one block over some bands, with a row for each output.
    pub(crate) fn write<'o, T: Wide>(
        &self,
        room: &mut [T],
        [inputs, gradients]: [Images<'_, '_, T>; 2],
        bands: Range<usize>,
        out: BlankPlane<'o, T>,
    ) -> Written<'o> {
        let (pixels, rest) = room.split_at_mut(self.lens[0]);
        let (staged, sums) = rest.split_at_mut(self.lens[1]);
        sums.fill(T::zero());
        let (outputs, depth, panel_len) = (out.rows(), out.cols(), self.panel * self.offsets.len());
        // The last panel has only as many vectors as it needs.
        let width_for = |outputs: usize| outputs.next_power_of_two().max(T::lanes()).min(self.panel);

        let (mut places, mut count, mut last) = ([0; BAND], 0, None);
        for [images, rows, cols] in bands.map(|band| self.band(band)) {
            let (corner, extent) = ([rows.start, cols.start], [images.len(), rows.len(), cols.len()]);
            let before = last.replace((corner, extent));
            if before.is_none_or(|before| before.0 != corner) {
                pixels.fill(T::zero());
            }
            if before.is_none_or(|before| before.1 != extent) {
                count = self.list_places(extent, &mut places);
            }
            for (number, image) in images.clone().enumerate() {
                self.stage(inputs(image), number, corner, pixels);
            }
            for (first, sums) in (0..outputs).step_by(self.panel).zip(sums.chunks_mut(panel_len)) {
                let own = first..outputs.min(first + self.panel);
                let (width, cols_len) = (width_for(own.len()), cols.len());
                for (image, to) in images.clone().zip(staged.chunks_mut(rows.len() * cols_len * width)) {
                    interleave(
                        gradients(image),
                        own.clone(),
                        [rows.clone(), cols.clone()],
                        to,
                        [cols_len * width, width],
                    );
                }
                let (offsets, places) = (&self.offsets[..], &places[..count]);
                T::run(Sums { pixels, offsets, depth, places, cols: cols_len, gradients: staged, width, sums });
            }
        }
        out.by_tiles([self.panel, depth], |[first, _], out| {
            let sums = Plane::from_slice(&sums[first / self.panel * panel_len..], depth, width_for(out.rows()));
            let sums = sums.block(0..depth, 0..out.rows());
            write_plane(out, sums.t(), false)
        })
    }

    /// Lists where each window of a band is staged, or else each row of windows, and gives their number.
    fn list_places(&self, [images, rows, cols]: [usize; 3], places: &mut [usize]) -> usize {
        let ([down, across], cols) = (self.axes, if self.panel == 1 { 1 } else { cols });
        for (line, places) in places[..images * rows * cols].chunks_mut(cols).enumerate() {
            let start = (line / rows * down.len + down.place(line % rows, 0)) * across.len;
            (0..).zip(places).for_each(|(col, place)| *place = start + across.place(col, 0));
        }
        images * rows * cols
    }

    /// Copies what the windows from `corner` on need of one image of a band.
    fn stage<T: Wide>(&self, image: Planes<'_, T>, number: usize, corner: [usize; 2], pixels: &mut [T]) {
        let [down, across] = self.axes;
        for (rows, top, row_step) in down.copies(corner[0]) {
            for (cols, left, col_step) in across.copies(corner[1]) {
                for channel in 0..image.dims()[0] {
                    let from = image.plane(channel).block(top..down.slide.input, left..across.slide.input);
                    let plane = &mut pixels[(channel * self.images + number) * down.len * across.len..];
                    let to = PlaneMut::from_slice(plane, down.len, across.len).block(rows.clone(), cols.clone());
                    copy_phase(to, from, [row_step, col_step]);
                }
            }
        }
    }
}

/// Adds the terms of one band to the sums of one panel. Both the gradients and the sums are rows of `width` outputs.
struct Sums<'a, T> {
    pixels: &'a [T],
    /// Those of the `depth` taps, and then some that are harmless.
    offsets: &'a [usize],
    depth: usize,
    /// Rising.
    places: &'a [usize],
    cols: usize,
    gradients: &'a [T],
    width: usize,
    sums: &'a mut [T],
}

impl<T: Number> Kernel<T> for Sums<'_, T> {
    type Out = ();

    #[inline(always)]
    fn run<I: Vectors<T>>(mut self, isa: I) {
        match self.width / I::LANES {
            0 => self.along_rows(isa),
            1 => self.across_outputs::<I, 1>(isa),
            4 if const { I::REGISTERS >= 32 } => self.across_outputs::<I, 4>(isa),
            _ => self.across_outputs::<I, 2>(isa),
        }
    }
}

impl<T: Number> Sums<'_, T> {
    #[inline(always)]
    fn across_outputs<I: Vectors<T>, const V: usize>(&mut self, isa: I) {
        assert!(self.width == V * I::LANES);
        for first in (0..self.depth).step_by(STRIP) {
            if self.depth - first > STRIP / 2 {
                self.tile::<I, STRIP, V>(isa, first);
            } else {
                self.tile::<I, { STRIP / 2 }, V>(isa, first);
            }
        }
    }

    /// `R` taps by `V` vectors.
    #[inline]
    fn tile<I: Vectors<T>, const R: usize, const V: usize>(&mut self, isa: I, first: usize) {
        isa.outlined(
            #[inline(always)]
            move || {
                // Equal lengths let one comparison check the place for every tap.
                let reach = self.places.last().map_or(0, |last| last + 1);
                let mut taps = [&self.pixels[..reach]; R];
                for r in 0..R {
                    taps[r] = &self.pixels[self.offsets[first + r]..][..reach];
                }
                let mut totals = [[isa.splat(T::zero()); V]; R];
                for (&place, gradients) in self.places.iter().zip(self.gradients.chunks_exact(V * I::LANES)) {
                    let mut right = [read(isa, gradients, 0); V];
                    for v in 1..V {
                        right[v] = read(isa, gradients, v * I::LANES);
                    }
                    for r in 0..R {
                        let left = isa.splat(taps[r][place]);
                        for v in 0..V {
                            totals[r][v] = isa.in_register(isa.mul_add(left, right[v], totals[r][v]));
                        }
                    }
                }
                let sums = &mut self.sums[first * V * I::LANES..][..R * V * I::LANES];
                for r in 0..R {
                    for v in 0..V {
                        let at = (r * V + v) * I::LANES;
                        write(isa, sums, at, isa.add(read(isa, sums, at), totals[r][v]));
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn along_rows<I: Vectors<T>>(&mut self, isa: I) {
        let (cols, whole) = (self.cols, self.cols - self.cols % I::LANES);
        for first in (0..self.depth).step_by(DOTS) {
            let mut totals = [isa.splat(T::zero()); DOTS];
            for (row, &place) in self.places.iter().enumerate() {
                let (gradients, mut taps) = (&self.gradients[row * cols..][..cols], [&self.pixels[..cols]; DOTS]);
                for r in 0..DOTS {
                    taps[r] = &self.pixels[self.offsets[first + r] + place..][..cols];
                }
                for col in (0..whole).step_by(I::LANES) {
                    for r in 0..DOTS {
                        totals[r] = isa.mul_add(read(isa, taps[r], col), read(isa, gradients, col), totals[r]);
                    }
                }
                if whole < cols {
                    let gradients = isa.read_short(&gradients[whole..]);
                    for r in 0..DOTS {
                        totals[r] = isa.mul_add(isa.read_short(&taps[r][whole..]), gradients, totals[r]);
                    }
                }
            }
            for (sum, total) in self.sums[first..].iter_mut().zip(isa.totals(totals)) {
                *sum += total;
            }
        }
    }
}
