//! Windows of 3 by 3 by Winograd's F(2x2, 3x3): a tile of 2 by 2 results takes 16 products for each channel, not 36.
//!
//! Along one axis, four inputs `d` and three weights `g` give the products
//! `m = [(d0 - d2) g0, (d1 + d2) (g0 + g2 + g1), (d2 - d1) (g0 + g2 - g1), (d3 - d1) g2]`, and the two results are
//! `m0 + (m1 + m2) / 2` and `m3 + (m1 - m2) / 2`. Neither meets an input outside its own window. Larger tiles would
//! save more products, but lose that property, and several times the accuracy.
//!
//! Vectors run across channels or outputs, so an image of any size fills them.

mod transforms;

use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use self::transforms::{Inputs, Results, Weights};
use super::Bias;
use super::bands::{Banded, Batched, COPY_COST, Divided, ImagesPart, Layer, MOST_BYTES, Part, Room, Wide, spread};
use super::interleave::{interleave, transpose};
use super::shifted::Shifted;
use crate::kernel::copy::write_plane;
use crate::storage::{BlankPlane, NoMemory, Plane, Planes, Written};

/// The products of a tile.
const POINTS: usize = 16;
/// The rows of a panel that one channel's weights take: an odd number, so that those of a point use every cache set.
const WEIGHT_ROWS: usize = POINTS + 1;
/// The channels that are transformed, and then summed, together.
const BLOCK: usize = 64;
/// The channels whose weights are transposed together, within the first-level cache.
const TRANSPOSED: usize = 16;
/// A band's transformed inputs and its sums should be about the size of a second-level cache.
const BAND_BYTES: usize = 640 << 10;
/// Each band transforms every weight again, which takes as long as the products of about six tiles.
const FEWEST_TILES: usize = 64;

pub(crate) struct Winograd {
    layer: Layer,
    /// The outputs that are summed together: two vectors.
    panel: usize,
    /// The distance between the channels of one pixel or tile and those of the next.
    pitch: usize,
    tiles_across: usize,
    /// The most rows of tiles that a band has of one image, and its most images.
    band: usize,
    images: usize,
    /// Where each channel's row lies in the weights of a point.
    offsets: [usize; BLOCK],
    has_non_finite: AtomicBool,
}

impl Winograd {
    pub(crate) fn plan<T: Wide>(layer: Layer) -> Option<Self> {
        let suits = layer.slides.iter().all(|slide| [slide.taps, slide.stride, slide.dilation] == [3, 1, 1]);
        let (tiles_across, panel) = (layer.slides[1].output.div_ceil(2), 2 * T::lanes());
        let bytes = [tiles_across.max(FEWEST_TILES), layer.channels + panel].map(|len| len as u128);
        (suits && bytes[0] * bytes[1] <= (MOST_BYTES / POINTS / size_of::<T>()) as u128).then(|| Self {
            layer,
            panel,
            pitch: layer.channels.min(BLOCK).next_multiple_of(T::lanes()),
            tiles_across,
            band: 0,
            images: 1,
            offsets: core::array::from_fn(|channel| channel * WEIGHT_ROWS * panel),
            has_non_finite: AtomicBool::new(false),
        })
    }

    /// Whether a result was infinite or NaN. It may then be wrong, since sums of inputs can overflow, and infinities cancel.
    pub(crate) fn has_non_finite(&self) -> bool {
        self.has_non_finite.load(Relaxed)
    }

    /// The lengths of a point's inputs for a block, of a block's weights, of a point's sums, and of the staging room.
    fn lens<T>(&self) -> [usize; 4] {
        let (tiles, pitch, panel) = (self.band * self.tiles_across, self.pitch, self.panel);
        let pixels = (2 * self.band + 2) * self.layer.slides[1].input + 1;
        let staged = (pixels * pitch).max(9 * TRANSPOSED * panel).max(4 * tiles * panel);
        let tiles = self.images * tiles;
        [spread::<T>(tiles * pitch), spread::<T>(pitch * WEIGHT_ROWS * panel), spread::<T>(tiles * panel), staged]
    }

    fn blocks(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.layer.channels).step_by(BLOCK).map(|first| first..self.layer.channels.min(first + BLOCK))
    }

    fn most_tiles<T>(&self) -> usize {
        (BAND_BYTES / (POINTS * (self.layer.channels + self.panel) * size_of::<T>()))
            .clamp(FEWEST_TILES, 2 * FEWEST_TILES)
    }

    fn cost_of_tiles<T: Wide>(&self, outputs: usize, tiles: usize) -> f64 {
        /// Transposing and transforming one vector of weights.
        const WEIGHTS: f64 = 100.0;
        /// The same for a tile's inputs or results, which also pass through the second-level cache.
        const TILE: f64 = 240.0;
        let (tiles, channels, lanes) = (tiles as f64, self.layer.channels as f64, T::lanes());
        let [reads, writes] = [self.layer.channels, outputs].map(|len| len.div_ceil(lanes) as f64);
        // Each block of channels also loads and stores the sums.
        let products = tiles * writes * POINTS as f64 * (channels + 4.0 * (channels / BLOCK as f64).max(1.0));
        products + WEIGHTS * channels * writes + TILE * tiles * (reads + writes) + 20.0 * COPY_COST * (reads + writes)
    }

    fn band_in<'a, T>(&'a self, room: &'a mut [T]) -> Band<'a, T> {
        let lens = self.lens::<T>();
        let (inputs, rest) = room.split_at_mut(POINTS * self.layer.channels.div_ceil(BLOCK) * lens[0]);
        let (weights, rest) = rest.split_at_mut(lens[1]);
        let (sums, staged) = rest.split_at_mut(POINTS * lens[2]);
        Band { plan: self, inputs, weights, sums, staged, lens }
    }
}

impl<T: Wide> Divided<T> for Winograd {
    fn units(&self) -> [usize; 2] {
        [self.panel, 2 * self.layer.slides[1].output]
    }

    fn most_windows(&self) -> usize {
        (self.most_tiles::<T>() / self.tiles_across).max(1) * 2 * self.layer.slides[1].output
    }

    fn cost(&self, [outputs, windows]: [usize; 2]) -> f64 {
        self.cost_of_tiles::<T>(outputs, windows.div_ceil(2 * self.layer.slides[1].output) * self.tiles_across)
    }

    fn prepare(&mut self, windows: usize) -> Result<usize, NoMemory> {
        self.band = windows.div_ceil(2 * self.layer.slides[1].output);
        let [inputs, weights, sums, staged] = self.lens::<T>();
        Ok(POINTS * (self.layer.channels.div_ceil(BLOCK) * inputs + sums) + weights + staged)
    }
}

impl<T: Wide> Banded<T> for Winograd {
    fn write<'o>(&self, room: &mut Room<'_, T>, part: Part<'_, T>, out: BlankPlane<'o, T>) -> Written<'o> {
        let (Part { image, filters, bias, windows }, width) = (part, self.layer.slides[1].output);
        let (mut band, rows) = (self.band_in(room.elements), windows.start / width..windows.end / width);
        band.transform_inputs(image, rows.clone(), 0);
        out.by_tiles([self.panel, windows.len()], |[first, _], out| {
            band.multiply(filters, first, rows.len().div_ceil(2) * self.tiles_across);
            band.write_results(0, bias.part(first..first + out.rows()), out)
        })
    }
}

/// For small images, several of which share the cost of transforming the weights.
pub(crate) struct BatchedWinograd(pub(crate) Winograd);

impl BatchedWinograd {
    pub(crate) fn plan<T: Wide>(layer: Layer) -> Option<Self> {
        Winograd::plan::<T>(layer).map(Self).filter(|plan| 2 * plan.tiles() <= plan.0.most_tiles::<T>())
    }

    /// Those of one image.
    #[inline]
    fn tiles(&self) -> usize {
        self.0.layer.slides[0].output.div_ceil(2) * self.0.tiles_across
    }
}

impl<T: Wide> Divided<T> for BatchedWinograd {
    fn units(&self) -> [usize; 2] {
        [self.0.panel, self.0.layer.windows()]
    }

    fn most_windows(&self) -> usize {
        self.0.most_tiles::<T>() / self.tiles() * self.0.layer.windows()
    }

    fn cost(&self, [outputs, windows]: [usize; 2]) -> f64 {
        let (images, copies) =
            (windows / self.0.layer.windows(), self.0.blocks().count() + outputs.div_ceil(self.0.panel));
        self.0.cost_of_tiles::<T>(outputs, images * self.tiles()) + (2 * images * copies) as f64 * COPY_COST
    }

    fn prepare(&mut self, windows: usize) -> Result<usize, NoMemory> {
        self.0.images = windows / self.0.layer.windows();
        let windows = self.0.layer.windows();
        Divided::<T>::prepare(&mut self.0, windows)
    }
}

impl<T: Wide> Batched<T> for BatchedWinograd {
    fn write<'o>(&self, room: &mut [T], part: ImagesPart<'_, T>, out: BlankPlane<'o, T>) -> Written<'o> {
        let (ImagesPart { image, filters, bias }, images, layer) = (part, out.rows(), self.0.layer);
        let (mut band, windows) = (self.0.band_in(room), layer.windows());
        for number in 0..images {
            band.transform_inputs(image(number), 0..layer.slides[0].output, number * self.tiles());
        }
        out.by_tiles([images, self.0.panel * windows], |[_, first], out| {
            let outputs = first / windows..(first + out.cols()) / windows;
            band.multiply(filters, outputs.start, images * self.tiles());
            out.by_rows(|number, out| {
                band.write_results(number * self.tiles(), bias.part(outputs.clone()), out.plane(outputs.len(), windows))
            })
        })
    }
}

/// The working memory of a band, with the lengths of [`Winograd::lens`].
struct Band<'a, T> {
    plan: &'a Winograd,
    inputs: &'a mut [T],
    weights: &'a mut [T],
    sums: &'a mut [T],
    staged: &'a mut [T],
    lens: [usize; 4],
}

impl<T: Wide> Band<'_, T> {
    /// Transforms the tiles of these rows of results, for each block of channels.
    fn transform_inputs(&mut self, image: Planes<'_, T>, rows: Range<usize>, first_tile: usize) {
        let (plan, staged, point_len) = (self.plan, &mut *self.staged, self.lens[0]);
        let ([down, across], pitch) = (plan.layer.slides, plan.pitch);
        let (held, width) = (down.held(rows.start, rows.len() + 2), across.input);
        let pixels = held.len() * width;
        staged[pixels * pitch..][..pitch].fill(T::zero());
        for (channels, inputs) in plan.blocks().zip(self.inputs.chunks_mut(POINTS * point_len)) {
            if pixels > 0 {
                interleave(image, channels.clone(), [held.clone(), 0..width], staged, [width * pitch, pitch]);
            }
            let (rows, held, channels) = (rows.clone(), held.clone(), channels.len());
            T::run(Inputs { plan, rows, held, channels, staged, inputs: &mut inputs[first_tile * pitch..], point_len });
        }
    }

    /// Finds each point's sums for the panel of outputs from `first` on.
    fn multiply(&mut self, filters: Plane<'_, T>, first: usize, tiles: usize) {
        let Self { plan, inputs, weights, sums, staged, lens: [inputs_len, _, sums_len, _] } = self;
        let (inputs_len, sums_len, panel) = (*inputs_len, *sums_len, plan.panel);
        let weights_of = |first: usize, channel: usize| {
            let outputs = first.min(filters.rows())..filters.rows().min(first + panel);
            filters.block(outputs, 9 * channel..filters.cols().min(9 * (channel + BLOCK)))
        };
        let outputs = panel.min(filters.rows() - first);
        let cols = outputs.next_multiple_of(T::lanes());
        for (channels, inputs) in plan.blocks().zip(inputs.chunks(POINTS * inputs_len)) {
            let block = weights_of(first, channels.start);
            for at in (0..channels.len()).step_by(TRANSPOSED) {
                let channels = TRANSPOSED.min(channels.len() - at);
                transpose(block.block(0..outputs, 9 * at..9 * (at + channels)), staged, panel);
                let (staged, weights) = (&staged[..9 * channels * panel], &mut weights[at * WEIGHT_ROWS * panel..]);
                T::run(Weights { staged, cols, weights });
            }
            let is_last = channels.end == plan.layer.channels;
            let next = if is_last { weights_of(first + panel, 0) } else { weights_of(first, channels.end) };
            for point in 0..POINTS {
                let a = Plane::from_slice(&inputs[point * inputs_len..], tiles, plan.pitch);
                T::run(Shifted {
                    a: a.block(0..tiles, 0..channels.len()),
                    b: &weights[point * panel..],
                    offsets: &plan.offsets[..channels.len()],
                    c: &mut sums[point * sums_len..],
                    cols,
                    adds: channels.start > 0,
                    bias: Bias(None),
                    fetched: 0,
                    targets: &[],
                    skips: None,
                    ahead: next.block(point * next.rows() / POINTS..(point + 1) * next.rows() / POINTS, 0..next.cols()),
                });
            }
        }
    }

    /// Writes whole rows of results for the last panel, from the sums of the tiles from `first_tile` on.
    fn write_results<'o>(&mut self, first_tile: usize, bias: Bias<'_, T>, out: BlankPlane<'o, T>) -> Written<'o> {
        let (outputs, windows, width) = (out.rows(), out.cols(), self.plan.layer.slides[1].output);
        let (cols, staged) = (outputs.next_multiple_of(T::lanes()), &mut *self.staged);
        let (sums, point_len) = (&self.sums[first_tile * cols..], self.lens[2]);
        if !T::run(Results { extent: [windows / width, width], outputs, bias, sums, point_len, staged }) {
            self.plan.has_non_finite.store(true, Relaxed);
        }
        write_plane(out, Plane::from_slice(staged, windows, cols).block(0..windows, 0..outputs).t(), false)
    }
}
