//! The gradient of a convolution's weights: for each tap and output, the sum over all windows of the element under the
//! tap times the gradient of the window's result. It is taken a [staged](super::staged) band at a time.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

use alloc::vec::Vec;
use core::ops::Range;

use super::bands::{Images, Kernel, Layer, Wide, read, spread, write};
use super::interleave::{interleave, transpose};
use super::staged::{Gathered, STRIP, Staged, Staging, panel_for};
use crate::element::Number;
use crate::kernel::{copy::write_plane, simd::vector::Vectors};
use crate::storage::{BlankPlane, NoMemory, Plane, Planes, Written};

/// The most windows of a band, or its most rows where vectors run along those.
const BAND: usize = 256;
/// The gradients of one panel of a band should stay in a first-level cache.
const PANEL_BYTES: usize = 32 << 10;
/// The sums of a block should stay in a second-level cache, and so should its staged channels.
const BLOCK_BYTES: usize = 160 << 10;
const BLOCK_OUTPUTS: usize = 64;
/// The taps that are summed together along rows, and across channels.
const ROW_TAPS: usize = 4;
const CHANNEL_TAPS: usize = 9;

/// Which way vectors run.
#[derive(Clone, Copy, PartialEq)]
enum Run {
    /// Images of any size fill them.
    Outputs,
    /// There are too few outputs.
    Rows,
    /// Each output reads a channel of its own. The band is staged with those side by side.
    Channels,
}

/// No sum depends on how the outputs and channels are cut into blocks.
pub(crate) struct WeightGradient {
    layer: Layer,
    batch: usize,
    run: Run,
    /// It has several images only if it has them whole.
    staged: Staged,
    /// The outputs that are summed together.
    panel: usize,
    /// The outputs and channels of a block.
    block: [usize; 2],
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
    /// A layer that `is_depthwise` has one channel, and an output for each channel of the image.
    pub(crate) fn plan<T: Wide>(layer: Layer, batch: usize, is_depthwise: bool) -> Result<Self, NoMemory> {
        let (Layer { channels, outputs, slides: [down, across], .. }, lanes) = (layer, T::lanes());
        let (run, panel, unit) = if is_depthwise {
            (Run::Channels, lanes, CHANNEL_TAPS)
        } else if outputs < lanes && 3 * outputs * across.output.div_ceil(lanes) <= 2 * across.output {
            (Run::Rows, 1, ROW_TAPS)
        } else {
            (Run::Outputs, panel_for::<T>(outputs), STRIP)
        };
        let most = if run == Run::Rows {
            BAND * across.output.min(4)
        } else {
            BAND.min(PANEL_BYTES / (panel * size_of::<T>()))
        };
        let cols = even_part(across.output, most);
        let rows = if cols < across.output { 1 } else { even_part(down.output, most / cols) };
        let images = if rows * cols < layer.windows() { 1 } else { even_part(batch, most / (rows * cols)) };
        let staged =
            Staged { images, axes: [Staging::new(down, rows, false), Staging::new(across, cols, run == Run::Rows)] };

        let (taps, channel_len) = (down.taps * across.taps, staged.channel_len::<T>());
        let outputs = if is_depthwise { lanes } else { even_part(outputs, BLOCK_OUTPUTS).next_multiple_of(panel) };
        let channels = even_part(channels, BLOCK_BYTES / size_of::<T>() / channel_len.max(outputs * taps));
        let (offsets, read) = (staged.offsets::<T>(channels, unit)?, if is_depthwise { lanes } else { channels });
        let lens = [read * channel_len, images * rows * cols * panel, outputs * offsets.len()].map(spread::<T>);
        Ok(Self { layer, batch, run, staged, panel, block: [outputs, channels], offsets, lens })
    }

    /// The rows and columns of a block of the weights.
    #[inline]
    pub(crate) fn block(&self) -> [usize; 2] {
        [self.block[0], self.block[1] * (self.layer.depth() / self.layer.channels)]
    }

    #[inline]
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
    #[inline]
    fn per_image(&self) -> [usize; 2] {
        self.staged.axes.map(|axis| axis.slide.output.div_ceil(axis.windows))
    }

    #[inline]
    pub(crate) fn bands(&self) -> usize {
        self.batch.div_ceil(self.staged.images) * self.per_image()[0] * self.per_image()[1]
    }

    /// The images, rows and columns of the windows of a band.
    #[inline]
    fn band(&self, number: usize) -> [Range<usize>; 3] {
        let ([down, across], [rows, cols]) = (self.per_image(), self.staged.axes);
        let part = |number: usize, len: usize, end: usize| number * len..end.min((number + 1) * len);
        [
            part(number / across / down, self.staged.images, self.batch),
            part(number / across % down, rows.windows, rows.slide.output),
            part(number % across, cols.windows, cols.slide.output),
        ]
    }

    /// Writes the sums of one block over some bands, with a row for each output.
    pub(crate) fn write<'o, T: Wide>(
        &self,
        room: &mut [T],
        [inputs, gradients]: [Images<'_, T>; 2],
        bands: Range<usize>,
        out: BlankPlane<'o, T>,
    ) -> Written<'o> {
        let (pixels, rest) = room.split_at_mut(self.lens[0]);
        let (turned, sums) = rest.split_at_mut(self.lens[1]);
        sums.fill(T::zero());
        let (outputs, depth, panel_len) = (out.rows(), out.cols(), self.panel * self.offsets.len());
        let width_for = |outputs: usize| panel_for::<T>(outputs).min(self.panel);

        let (mut places, mut last) = ([0; BAND], None);
        for [images, rows, cols] in bands.map(|band| self.band(band)) {
            let corner = [rows.start, cols.start];
            let listed = [images.len(), rows.len(), if self.run == Run::Rows { 1 } else { cols.len() }];
            let before = last.replace((corner, listed));
            if before.is_none_or(|before| before.0 != corner) {
                pixels.fill(T::zero());
            }
            if before.is_none_or(|before| before.1 != listed) {
                self.staged.list_places(listed, &mut places);
            }
            for (number, image) in images.clone().map(inputs).enumerate() {
                match self.run {
                    Run::Channels => self.stage_side_by_side(image, number, corner, pixels),
                    _ => self.staged.copy(image, number, corner, pixels),
                }
            }
            for (first, sums) in (0..outputs).step_by(self.panel).zip(sums.chunks_mut(panel_len)) {
                let own = first..outputs.min(first + self.panel);
                let (width, len) = (width_for(own.len()), cols.len());
                for (image, to) in images.clone().map(gradients).zip(turned.chunks_mut(rows.len() * len * width)) {
                    interleave(image, own.clone(), [rows.clone(), cols.clone()], to, [len * width, width]);
                }
                let terms = &places[..listed.iter().product()];
                let product =
                    Gathered { a: pixels, rows: &self.offsets, count: depth, terms, width, b: turned, c: sums };
                match self.run {
                    Run::Outputs => T::run(product),
                    Run::Rows => T::run(AlongRows(product, len)),
                    Run::Channels => T::run(LaneByLane(product)),
                }
            }
        }
        out.by_tiles([self.panel, depth], |[first, _], out| {
            let sums = Plane::from_slice(&sums[first / self.panel * panel_len..], depth, width_for(out.rows()));
            let sums = sums.block(0..depth, 0..out.rows());
            write_plane(out, sums.t(), false)
        })
    }

    /// As [`Staged::copy`], with a vector of channels in the place of each element.
    fn stage_side_by_side<T: Copy>(&self, image: Planes<'_, T>, number: usize, corner: [usize; 2], pixels: &mut [T]) {
        let ([down, across], [channels, _, width]) = (self.staged.axes, image.dims());
        for (rows, top, row_step) in down.copies(corner[0]) {
            for (cols, left, col_step) in across.copies(corner[1]) {
                for (at, row) in rows.clone().enumerate() {
                    let from = image.row_of_each(top + at * row_step).block(0..channels, left..width);
                    let to = &mut pixels[((number * down.len + row) * across.len + cols.start) * self.panel..];
                    transpose(from.stepped([channels, cols.len()], [1, col_step]), to, self.panel);
                }
            }
        }
    }
}

/// The product with one column, where each term stands for a run of so many.
struct AlongRows<'a, T>(Gathered<'a, T>, usize);

impl<T: Number> Kernel<T> for AlongRows<'_, T> {
    type Out = ();

    #[inline(always)]
    fn run<I: Vectors<T>>(self, isa: I) {
        let Self(Gathered { a, rows, count, terms, b, c, .. }, len) = self;
        let whole = len - len % I::LANES;
        for first in (0..count).step_by(ROW_TAPS) {
            let mut sums = [isa.splat(T::zero()); ROW_TAPS];
            for (number, &term) in terms.iter().enumerate() {
                let (right, mut left) = (&b[number * len..][..len], [&a[..len]; ROW_TAPS]);
                for r in 0..ROW_TAPS {
                    left[r] = &a[rows[first + r] + term..][..len];
                }
                for at in (0..whole).step_by(I::LANES) {
                    for r in 0..ROW_TAPS {
                        sums[r] = isa.mul_add(read(isa, left[r], at), read(isa, right, at), sums[r]);
                    }
                }
                if whole < len {
                    let right = isa.read_short(&right[whole..]);
                    for r in 0..ROW_TAPS {
                        sums[r] = isa.mul_add(isa.read_short(&left[r][whole..]), right, sums[r]);
                    }
                }
            }
            c[first..].iter_mut().zip(isa.totals(sums)).for_each(|(sum, total)| *sum += total);
        }
    }
}

/// The product whose elements of `a` are vectors too, with a lane for each column.
struct LaneByLane<'a, T>(Gathered<'a, T>);

impl<T: Number> Kernel<T> for LaneByLane<'_, T> {
    type Out = ();

    #[inline(always)]
    fn run<I: Vectors<T>>(self, isa: I) {
        let Gathered { a, rows, count, terms, b, c, .. } = self.0;
        let reach = terms.last().map_or(0, |last| last + 1) * I::LANES;
        for first in (0..count).step_by(CHANNEL_TAPS) {
            let (mut left, mut sums) = ([&a[..reach]; CHANNEL_TAPS], [isa.splat(T::zero()); CHANNEL_TAPS]);
            for r in 0..CHANNEL_TAPS {
                left[r] = &a[rows[first + r] * I::LANES..][..reach];
            }
            for (&term, right) in terms.iter().zip(b.chunks_exact(I::LANES)) {
                for r in 0..CHANNEL_TAPS {
                    sums[r] = isa.mul_add(read(isa, left[r], term * I::LANES), read(isa, right, 0), sums[r]);
                }
            }
            for r in 0..CHANNEL_TAPS {
                let at = (first + r) * I::LANES;
                write(isa, c, at, isa.add(read(isa, c, at), sums[r]));
            }
        }
    }
}
