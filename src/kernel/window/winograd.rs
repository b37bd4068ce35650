//! Windows of 3 by 3 by Winograd's F(2x2, 3x3): a tile of 2 by 2 results takes 16 products for each channel, not 36.
//!
//! Along one axis, four inputs `d` and three weights `g` give the products
//! `m = [(d0 - d2) g0, (d1 + d2) (g0 + g2 + g1), (d2 - d1) (g0 + g2 - g1), (d3 - d1) g2]`, and the two results are
//! `m0 + (m1 + m2) / 2` and `m3 + (m1 - m2) / 2`. Neither meets an input outside its own window. Larger tiles would
//! save more products, but lose that property, and several times the accuracy.
//!
//! Vectors run across channels or outputs, so an image of any size fills them.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Bias;
use super::bands::{Banded, COPY_COST, Kernel, Layer, MOST_BYTES, Part, Room, Wide, bias_lanes, read, spread, write};
use super::interleave::{interleave, transpose};
use super::shifted::Shifted;
use crate::element::{Number, cast};
use crate::kernel::{copy::write_plane, simd::vector::Vectors};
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
    /// The most rows of tiles in a band.
    band: usize,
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
        [spread::<T>(tiles * pitch), spread::<T>(pitch * WEIGHT_ROWS * panel), spread::<T>(tiles * panel), staged]
    }

    fn blocks(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.layer.channels).step_by(BLOCK).map(|first| first..self.layer.channels.min(first + BLOCK))
    }

    /// Transforms the tiles of these rows of results, for each block of channels.
    fn transform_inputs<T: Wide>(&self, image: Planes<'_, T>, rows: Range<usize>, staged: &mut [T], inputs: &mut [T]) {
        let ([down, across], pitch, point_len) = (self.layer.slides, self.pitch, self.lens::<T>()[0]);
        let (held, width) = (down.held(rows.start, rows.len() + 2), across.input);
        let pixels = held.len() * width;
        staged[pixels * pitch..][..pitch].fill(T::zero());
        for (channels, inputs) in self.blocks().zip(inputs.chunks_mut(POINTS * point_len)) {
            if pixels > 0 {
                interleave(image, channels.clone(), [held.clone(), 0..width], staged, [width * pitch, pitch]);
            }
            let (rows, held, channels) = (rows.clone(), held.clone(), channels.len());
            T::run(Inputs { plan: self, rows, held, channels, staged, inputs, point_len });
        }
    }
}

impl<T: Wide> Banded<T> for Winograd {
    fn units(&self) -> [usize; 2] {
        [self.panel, 2 * self.layer.slides[1].output]
    }

    fn most_windows(&self) -> usize {
        let tiles = BAND_BYTES / (POINTS * (self.layer.channels + self.panel) * size_of::<T>());
        (tiles.clamp(FEWEST_TILES, 2 * FEWEST_TILES) / self.tiles_across).max(1) * 2 * self.layer.slides[1].output
    }

    fn cost(&self, [outputs, windows]: [usize; 2]) -> f64 {
        /// Transposing and transforming one vector of weights.
        const WEIGHTS: f64 = 100.0;
        /// The same for a tile's inputs or results, which also pass through the second-level cache.
        const TILE: f64 = 240.0;
        let tiles = (windows.div_ceil(2 * self.layer.slides[1].output) * self.tiles_across) as f64;
        let (channels, lanes) = (self.layer.channels as f64, T::lanes());
        let [reads, writes] = [self.layer.channels, outputs].map(|len| len.div_ceil(lanes) as f64);
        // Each block of channels also loads and stores the sums.
        let products = tiles * writes * POINTS as f64 * (channels + 4.0 * (channels / BLOCK as f64).max(1.0));
        products + WEIGHTS * channels * writes + TILE * tiles * (reads + writes) + 20.0 * COPY_COST * (reads + writes)
    }

    fn prepare(&mut self, windows: usize) -> Result<usize, NoMemory> {
        self.band = windows.div_ceil(2 * self.layer.slides[1].output);
        let [inputs, weights, sums, staged] = self.lens::<T>();
        Ok(POINTS * (self.layer.channels.div_ceil(BLOCK) * inputs + sums) + weights + staged)
    }

    fn write<'o>(&self, room: &mut Room<'_, T>, part: Part<'_, T>, out: BlankPlane<'o, T>) -> Written<'o> {
        let (Part { image, filters, bias, windows }, width) = (part, self.layer.slides[1].output);
        let ([inputs_len, weights_len, sums_len, _], panel) = (self.lens::<T>(), self.panel);
        let (inputs, rest) = room.elements.split_at_mut(POINTS * self.layer.channels.div_ceil(BLOCK) * inputs_len);
        let (weights, rest) = rest.split_at_mut(weights_len);
        let (sums, staged) = rest.split_at_mut(POINTS * sums_len);

        let rows = windows.start / width..windows.end / width;
        let tiles = rows.len().div_ceil(2) * self.tiles_across;
        self.transform_inputs(image, rows.clone(), staged, inputs);
        let weights_of = |first: usize, channel: usize| {
            let outputs = first.min(filters.rows())..filters.rows().min(first + panel);
            filters.block(outputs, 9 * channel..filters.cols().min(9 * (channel + BLOCK)))
        };
        out.by_tiles([panel, windows.len()], |[first, _], out| {
            let (outputs, cols) = (out.rows(), out.rows().next_multiple_of(T::lanes()));
            for (channels, inputs) in self.blocks().zip(inputs.chunks(POINTS * inputs_len)) {
                let block = weights_of(first, channels.start);
                for at in (0..channels.len()).step_by(TRANSPOSED) {
                    let channels = TRANSPOSED.min(channels.len() - at);
                    transpose(block.block(0..outputs, 9 * at..9 * (at + channels)), staged, panel);
                    let (staged, weights) = (&staged[..9 * channels * panel], &mut weights[at * WEIGHT_ROWS * panel..]);
                    T::run(Weights { staged, cols, weights });
                }
                let is_last = channels.end == self.layer.channels;
                let next = if is_last { weights_of(first + panel, 0) } else { weights_of(first, channels.end) };
                for point in 0..POINTS {
                    let a = Plane::from_slice(&inputs[point * inputs_len..], tiles, self.pitch);
                    T::run(Shifted {
                        a: a.block(0..tiles, 0..channels.len()),
                        b: &weights[point * panel..],
                        offsets: &self.offsets[..channels.len()],
                        c: &mut sums[point * sums_len..],
                        cols,
                        adds: channels.start > 0,
                        bias: Bias(None),
                        fetched: 0,
                        targets: &[],
                        skips: None,
                        ahead: next
                            .block(point * next.rows() / POINTS..(point + 1) * next.rows() / POINTS, 0..next.cols()),
                    });
                }
            }
            let bias = bias.part(first..first + outputs);
            if !T::run(Results { extent: [rows.len(), width], outputs, bias, sums, point_len: sums_len, staged }) {
                self.has_non_finite.store(true, Relaxed);
            }
            write_plane(
                out,
                Plane::from_slice(staged, windows.len(), cols).block(0..windows.len(), 0..outputs).t(),
                false,
            )
        })
    }
}

#[inline(always)]
fn minus<T: Number, I: Vectors<T>>(isa: I, a: I::Vector, b: I::Vector) -> I::Vector {
    isa.mul_add(b, isa.splat(cast(-1.0f32)), a)
}

/// Takes pixels with their channels side by side, and then one of zeros, to each point's row for each tile.
struct Inputs<'a, T> {
    plan: &'a Winograd,
    rows: Range<usize>,
    /// The rows of the image that are staged.
    held: Range<usize>,
    channels: usize,
    staged: &'a [T],
    inputs: &'a mut [T],
    point_len: usize,
}

impl<T: Number> Kernel<T> for Inputs<'_, T> {
    type Out = ();

    #[inline(always)]
    fn run<I: Vectors<T>>(self, isa: I) {
        #[inline(always)]
        fn along<T: Number, I: Vectors<T>>(isa: I, d: [I::Vector; 4]) -> [I::Vector; 4] {
            [minus(isa, d[0], d[2]), isa.add(d[1], d[2]), minus(isa, d[2], d[1]), minus(isa, d[3], d[1])]
        }
        let Self { plan, rows, held, channels, staged, inputs, point_len } = self;
        let ([down, across], pitch) = (plan.layer.slides, plan.pitch);
        let (zeros, mut to) = (held.len() * across.input, 0);
        for top in rows.step_by(2) {
            for left in (0..across.output).step_by(2) {
                let mut starts = [[0; 4]; 4];
                for i in 0..4 {
                    for j in 0..4 {
                        let row = (top + i).wrapping_sub(down.padding).wrapping_sub(held.start);
                        let col = (left + j).wrapping_sub(across.padding);
                        let is_inside = row < held.len() && col < across.input;
                        starts[i][j] = if is_inside { row * across.input + col } else { zeros } * pitch;
                    }
                }
                for lane in (0..channels).step_by(I::LANES) {
                    let mut tile = [[isa.splat(T::zero()); 4]; 4];
                    for i in 0..4 {
                        for j in 0..4 {
                            tile[i][j] = read(isa, staged, starts[i][j] + lane);
                        }
                        tile[i] = along(isa, tile[i]);
                    }
                    for j in 0..4 {
                        let points = along(isa, [tile[0][j], tile[1][j], tile[2][j], tile[3][j]]);
                        for i in 0..4 {
                            write(isa, inputs, (4 * i + j) * point_len + to + lane, points[i]);
                        }
                    }
                }
                to += pitch;
            }
        }
    }
}

/// Takes nine rows of a panel for each channel to one row for each point.
struct Weights<'a, T> {
    staged: &'a [T],
    cols: usize,
    weights: &'a mut [T],
}

impl<T: Number> Kernel<T> for Weights<'_, T> {
    type Out = ();

    #[inline(always)]
    fn run<I: Vectors<T>>(self, isa: I) {
        #[inline(always)]
        fn along<T: Number, I: Vectors<T>>(isa: I, g: [I::Vector; 3]) -> [I::Vector; 4] {
            let ends = isa.add(g[0], g[2]);
            [g[0], isa.add(ends, g[1]), minus(isa, ends, g[1]), g[2]]
        }
        let (Self { staged, cols, weights }, panel) = (self, 2 * I::LANES);
        for (taps, weights) in staged.chunks_exact(9 * panel).zip(weights.chunks_exact_mut(WEIGHT_ROWS * panel)) {
            for lane in [0, I::LANES] {
                if lane >= cols {
                    break;
                }
                let mut rows = [[isa.splat(T::zero()); 4]; 3];
                for i in 0..3 {
                    let at = 3 * i * panel + lane;
                    let g = [read(isa, taps, at), read(isa, taps, at + panel), read(isa, taps, at + 2 * panel)];
                    rows[i] = along(isa, g);
                }
                for j in 0..4 {
                    let points = along(isa, [rows[0][j], rows[1][j], rows[2][j]]);
                    for i in 0..4 {
                        write(isa, weights, (4 * i + j) * panel + lane, points[i]);
                    }
                }
            }
        }
    }
}

/// Takes each point's sums to pixels with their outputs side by side. Tells whether all of those are finite.
struct Results<'a, T> {
    extent: [usize; 2],
    outputs: usize,
    bias: Bias<'a, T>,
    sums: &'a [T],
    point_len: usize,
    staged: &'a mut [T],
}

impl<T: Number> Kernel<T> for Results<'_, T> {
    type Out = bool;

    #[inline(always)]
    fn run<I: Vectors<T>>(self, isa: I) -> bool {
        #[inline(always)]
        fn along<T: Number, I: Vectors<T>>(isa: I, m: [I::Vector; 4]) -> [I::Vector; 2] {
            let half = isa.splat(cast(0.5f32));
            [isa.mul_add(isa.add(m[1], m[2]), half, m[0]), isa.mul_add(minus(isa, m[1], m[2]), half, m[3])]
        }
        let Self { extent: [height, width], outputs, bias, sums, point_len, staged } = self;
        let (cols, zero, mut is_finite) = (outputs.next_multiple_of(I::LANES), isa.splat(T::zero()), true);
        for lane in (0..cols).step_by(I::LANES) {
            let bias = bias_lanes(isa, bias, lane);
            // Stays zero unless a result times zero is NaN.
            let (mut probe, mut from) = (zero, lane);
            for top in (0..height).step_by(2) {
                for left in (0..width).step_by(2) {
                    let mut rows = [[zero; 2]; 4];
                    for i in 0..4 {
                        let mut points = [zero; 4];
                        for j in 0..4 {
                            points[j] = read(isa, sums, (4 * i + j) * point_len + from);
                        }
                        rows[i] = along(isa, points);
                    }
                    for j in 0..2 {
                        let results = along(isa, [rows[0][j], rows[1][j], rows[2][j], rows[3][j]]);
                        for i in 0..2 {
                            if top + i < height && left + j < width {
                                write(
                                    isa,
                                    staged,
                                    ((top + i) * width + left + j) * cols + lane,
                                    isa.add(results[i], bias),
                                );
                                probe = isa.mul_add(results[i], zero, probe);
                            }
                        }
                    }
                    from += cols;
                }
            }
            // The lanes past the last output hold whatever was there before.
            let mut probes = [T::zero(); 16];
            write(isa, &mut probes, 0, probe);
            is_finite &= probes.iter().take(outputs - lane).all(|&probe| probe == T::zero());
        }
        is_finite
    }
}
