//! Convolution of a batch of small images, whose rows are too short to fill vectors.
//!
//! Vectors run across the outputs instead. That needs the weights transposed, which several images repay together.

use alloc::vec::Vec;

use super::bands::{Batched, COPY_COST, Divided, ImagesPart, Layer, MOST_BYTES, Wide, offsets_for, spread};
use super::interleave::transpose;
use super::staged::{Gathered, STRIP, Staged, Staging, panel_for};
use crate::kernel::copy::write_plane;
use crate::storage::{BlankPlane, NoMemory, Plane, Written};

/// Terms are summed this many at a time, so that their weights stay in a first-level cache.
const BLOCK_DEPTH: usize = 288;
/// A band should stay in a second-level cache.
const BAND_BYTES: usize = 192 << 10;
/// A band has about this many windows at least, over which to spread the cost of transposing the weights.
const FEWEST_WINDOWS: usize = 128;
const MOST_WINDOWS: usize = 512;

pub(crate) struct Across {
    layer: Layer,
    staged: Staged,
    offsets: Vec<usize>,
    places: Vec<usize>,
}

impl Across {
    /// Nothing if one image is too large for a band.
    pub(crate) fn plan<T: Wide>(layer: Layer) -> Option<Self> {
        if layer.windows() > MOST_WINDOWS {
            return None;
        }
        let staged = Staged { images: 1, axes: layer.slides.map(|slide| Staging::new(slide, slide.output, false)) };
        let fits = layer.channels.checked_mul(staged.plane_len())?
            <= MOST_BYTES / FEWEST_WINDOWS / size_of::<T>() * layer.windows();
        fits.then_some(Self { layer, staged, offsets: Vec::new(), places: Vec::new() })
    }

    /// The lengths of the staged band, and of a panel's weights and sums.
    fn lens<T: Wide>(&self) -> [usize; 3] {
        let panel = panel_for::<T>(self.layer.outputs);
        [self.layer.channels * self.staged.channel_len::<T>(), BLOCK_DEPTH * panel, self.places.len() * panel]
            .map(spread::<T>)
    }
}

impl<T: Wide> Divided<T> for Across {
    fn units(&self) -> [usize; 2] {
        [panel_for::<T>(self.layer.outputs), self.layer.windows()]
    }

    fn most_windows(&self) -> usize {
        let images = BAND_BYTES / size_of::<T>() / (self.layer.channels * self.staged.plane_len());
        (images * self.layer.windows()).clamp(FEWEST_WINDOWS, MOST_WINDOWS)
    }

    fn cost(&self, [outputs, windows]: [usize; 2]) -> f64 {
        /// Transposing one vector of weights, or beginning and transposing one of sums.
        const TURN: f64 = 14.0;
        let (Layer { channels, .. }, [down, across], lanes) = (self.layer, self.staged.axes, T::lanes());
        let (panel, depth) = (panel_for::<T>(outputs), self.layer.depth());
        let last = (outputs - 1) % panel + 1;
        let vectors = ((outputs - last + panel_for::<T>(last)) / lanes) as f64;
        // A single vector waits for its own sums.
        let term = if panel == lanes { 1.4 } else { 1.03 };
        let sums = term * depth as f64 + 7.0 * depth.div_ceil(BLOCK_DEPTH) as f64 + TURN;
        let copies = (down.len.min(channels) + outputs.div_ceil(panel)) as f64 * COPY_COST;
        let staging = copies + (channels * down.len * (6 + 3 * across.len / lanes)) as f64;
        vectors * (windows.next_multiple_of(STRIP / 2) as f64 * sums + TURN * depth as f64)
            + (windows / self.layer.windows()) as f64 * staging
    }

    fn prepare(&mut self, windows: usize) -> Result<usize, NoMemory> {
        let [down, across] = self.layer.slides;
        self.staged.images = windows / self.layer.windows();
        self.offsets = self.staged.offsets::<T>(self.layer.channels, 1)?;
        self.places = offsets_for(windows + STRIP)?;
        self.places.resize(windows + STRIP, 0);
        self.staged.list_places([self.staged.images, down.output, across.output], &mut self.places);
        Ok(self.lens::<T>().iter().sum())
    }
}

impl<T: Wide> Batched<T> for Across {
    fn write<'o>(&self, room: &mut [T], part: ImagesPart<'_, T>, out: BlankPlane<'o, T>) -> Written<'o> {
        let (ImagesPart { image, filters, bias }, images, windows) = (part, out.rows(), self.layer.windows());
        let (pixels, rest) = room.split_at_mut(self.lens::<T>()[0]);
        let (weights, sums) = rest.split_at_mut(self.lens::<T>()[1]);
        (0..images).for_each(|number| self.staged.copy(image(number), number, [0, 0], pixels));

        let (count, depth) = (images * windows, filters.cols());
        out.by_tiles([images, panel_for::<T>(self.layer.outputs) * windows], |[_, first], out| {
            let outputs = first / windows..(first + out.cols()) / windows;
            let width = panel_for::<T>(outputs.len());
            sums.iter_mut().zip(outputs.clone()).for_each(|(sum, output)| *sum = bias.at(output));
            for rows in (0..count.next_power_of_two().ilog2()).map(|doubling| 1 << doubling) {
                sums.copy_within(..rows.min(count - rows) * width, rows * width);
            }
            for terms in (0..depth).step_by(BLOCK_DEPTH).map(|first| first..depth.min(first + BLOCK_DEPTH)) {
                transpose(filters.block(outputs.clone(), terms.clone()), weights, width);
                T::run(Gathered {
                    a: pixels,
                    rows: &self.places,
                    count,
                    terms: &self.offsets[terms],
                    width,
                    b: weights,
                    c: sums,
                });
            }
            out.by_rows(|image, out| {
                let sums = Plane::from_slice(&sums[image * windows * width..], windows, width);
                write_plane(out.plane(outputs.len(), windows), sums.block(0..windows, 0..outputs.len()).t(), false)
            })
        })
    }
}
