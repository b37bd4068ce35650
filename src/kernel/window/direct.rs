//! Convolution with no patches, for any window.
//!
//! A band of each channel is copied into its padding, split by the remainders of its rows and columns under the stride.
//! Each tap is then one fixed offset from a window's place, also from one row to the next, so the band is one long run.

use alloc::vec::Vec;
use core::ops::Range;

use super::Slide;
use super::bands::{Banded, COPY_COST, Divided, Layer, MOST_BYTES, Part, Room, STORE_COST, Wide, offsets_for, spread};
use super::phase::copy_phase;
use super::shifted::{STRIP, Shifted, Skips};
use crate::kernel::copy::write_plane;
use crate::storage::{BlankPlane, NoMemory, Plane, PlaneMut, Planes, Written};

const MOST_PHASES: usize = 4;
/// Terms are summed this many at a time, which keeps the rounding error of a deep sum down.
const BLOCK_DEPTH: usize = 384;
/// The results of a strip should stay in a first-level cache, and so should a band that few outputs read.
const FIRST_CACHE_BYTES: usize = 20 << 10;
/// Any other band should stay in a second-level cache.
const SECOND_CACHE_BYTES: usize = 256 << 10;
/// A band has at least this many windows, over which to spread the cost of reading the weights.
const FEWEST_WINDOWS: usize = 192;

/// For each axis and phase, the places of a band that are inside the input.
pub(super) type Placement = [[Range<usize>; MOST_PHASES]; 2];

/// A phase is the elements whose padded row and column leave the same remainders under the stride.
pub(crate) struct Direct {
    layer: Layer,
    phases: [usize; 2],
    /// The rows and columns of a phase beyond its windows'.
    margins: [usize; 2],
    /// The distance between the rows of a phase, where there are several rows of windows.
    shared_pitch: usize,
    band: Band,
    /// Where each weight's element lies, from the place of its window.
    offsets: Vec<usize>,
}

/// The lengths of the working memory, in elements.
#[derive(Clone, Copy, Default)]
struct Band {
    rows: usize,
    pitch: usize,
    channel_len: usize,
    padded_len: usize,
    /// The places from the first window to the last, in whole vectors.
    run: usize,
}

/// Which of `count` places from `first` are inside the input, in one phase.
#[inline]
fn inside(slide: &Slide, phase: usize, first: usize, count: usize) -> Range<usize> {
    match (Slide { dilation: 1, ..*slide }).inside(phase, &(first..first + count)) {
        places if places.is_empty() => 0..0,
        places => places.start - first..places.end - first,
    }
}

impl Direct {
    /// Nothing if a band would have too many phases, or take too much memory.
    pub(crate) fn plan<T: Wide>(layer: Layer) -> Option<Self> {
        let spans = layer.slides.map(|slide| slide.span());
        let phases = [0, 1].map(|axis| layer.slides[axis].stride.min(spans[axis] + 1));
        let margins = [0, 1].map(|axis| spans[axis] / layer.slides[axis].stride);
        if phases[0].max(phases[1]) > MOST_PHASES {
            return None;
        }
        let [down, across] = layer.slides;
        let width = across.output + margins[1];
        // The padding before a row also serves as that after the row above.
        let filled = (0..phases[1]).map(|phase| inside(&across, phase, 0, width)).filter(|cols| !cols.is_empty());
        let shared_pitch = filled.fold(across.output, |pitch, cols| pitch.max(cols.end).max(width - cols.start));

        let cols = if down.output == 1 { FEWEST_WINDOWS + margins[1] } else { width };
        let lens = [layer.channels, phases[0] * phases[1], margins[0] + FEWEST_WINDOWS.div_ceil(cols), cols];
        let bytes = lens.into_iter().try_fold(size_of::<T>(), usize::checked_mul)?;
        let band = Band::default();
        (bytes <= MOST_BYTES).then_some(Self { layer, phases, margins, shared_pitch, band, offsets: Vec::new() })
    }

    /// Whether rows of taps in the padding are many enough to skip. The image is then always one band, so that no
    /// division among threads changes which are.
    #[inline]
    fn skips_padding(&self) -> bool {
        let [down, across] = self.layer.slides;
        let is_deep = self.layer.depth() >= BLOCK_DEPTH / 2 && down.taps * across.taps <= BLOCK_DEPTH;
        is_deep && down.padded_share() > 0.07 && self.layer.windows() <= 2 * FEWEST_WINDOWS
    }

    fn band<T: Wide>(&self, windows: usize) -> Band {
        let [rows, cols] = self.layer.extent(windows);
        let pitch = if self.layer.slides[0].output == 1 { cols + self.margins[1] } else { self.shared_pitch };
        let channel_len = spread::<T>(self.phases[0] * self.phases[1] * (rows + self.margins[0]) * pitch);
        let padded_len = self.layer.channels * channel_len + spread::<T>(self.margins[1] + T::lanes());
        let run = ((rows - 1) * pitch + cols).next_multiple_of(T::lanes());
        Band { rows: rows + self.margins[0], pitch, channel_len, padded_len, run }
    }

    /// Copies what the windows from `first` on need.
    fn pad<T: Wide>(&self, room: &mut Room<'_, T>, image: Planes<'_, T>, first: [usize; 2], extent: [usize; 2]) {
        let (Self { layer: Layer { slides, channels, .. }, phases, margins, band, .. }, mut placement) =
            (self, Placement::default());
        for axis in 0..2 {
            for (phase, places) in placement[axis][..phases[axis]].iter_mut().enumerate() {
                *places = inside(&slides[axis], phase, first[axis], extent[axis] + margins[axis]);
            }
        }
        let padded = &mut room.elements[..band.padded_len];
        if room.placement.replace(placement.clone()).is_some_and(|last| last != placement) {
            padded.fill(T::zero());
        }

        let start = |axis: usize, phase: usize, place: usize| {
            (first[axis] + place) * slides[axis].stride + phase - slides[axis].padding
        };
        for channel in 0..*channels {
            let (input, padded) = (image.plane(channel), &mut padded[channel * band.channel_len..]);
            for (row_phase, rows) in placement[0].iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
                for (col_phase, cols) in placement[1].iter().enumerate().filter(|(_, cols)| !cols.is_empty()) {
                    let [top, left] = [start(0, row_phase, rows.start), start(1, col_phase, cols.start)];
                    let from = input.block(top..slides[0].input, left..slides[1].input);
                    let phase = &mut padded[(row_phase * phases[1] + col_phase) * band.rows * band.pitch..];
                    let to = PlaneMut::from_slice(phase, band.rows, band.pitch).block(rows.clone(), cols.clone());
                    copy_phase(to, from, [slides[0].stride, slides[1].stride]);
                }
            }
        }
    }
}

impl<T: Wide> Divided<T> for Direct {
    fn units(&self) -> [usize; 2] {
        [2, if self.skips_padding() { self.layer.windows() } else { self.layer.band_unit() }]
    }

    fn most_windows(&self) -> usize {
        let Layer { channels, outputs, .. } = self.layer;
        let per_window = (channels * self.phases[0] * self.phases[1] + outputs.min(STRIP)) * size_of::<T>();
        let fitting = if outputs <= 2 { FIRST_CACHE_BYTES } else { SECOND_CACHE_BYTES } / per_window;
        fitting.min(FIRST_CACHE_BYTES / (outputs.min(STRIP) * size_of::<T>())).max(FEWEST_WINDOWS)
    }

    fn cost(&self, [outputs, windows]: [usize; 2]) -> f64 {
        let (band, [rows, cols], lanes) = (self.band::<T>(windows), self.layer.extent(windows), T::lanes());
        let copy = |rows: usize, row_cost: usize| COPY_COST + rows as f64 * (4 + row_cost) as f64;
        let row_cost = if self.layer.slides[1].stride == 1 { 3 * band.pitch / lanes } else { 12 + band.pitch };
        let phases = self.layer.channels * self.phases[0] * self.phases[1];
        // Loads that are not aligned slow the arithmetic, and more so if few taps share what leaves the second-level
        // cache. With one output they take longer than it does.
        let is_far = band.padded_len * size_of::<T>() > 2 * FIRST_CACHE_BYTES && self.layer.depth() < 4 * phases;
        let kept = if self.skips_padding() { 1.0 - 0.6 * self.layer.slides[0].padded_share() } else { 1.0 };
        let sums = kept * (if is_far { 1.25 } else { 1.08 }) * self.layer.depth() as f64 + 2.0 * STORE_COST;
        // An odd vector has a tile to itself, which waits for its loads.
        let vectors = (band.run / lanes) as f64 + 0.5 * (band.run / lanes % 2) as f64;
        vectors * sums * outputs.max(2) as f64
            + phases as f64 * copy(band.rows, row_cost)
            + outputs as f64 * copy(rows, 2 * cols / lanes)
    }

    fn prepare(&mut self, windows: usize) -> Result<usize, NoMemory> {
        let (band, [down, across], depth) = (self.band::<T>(windows), self.layer.slides, self.layer.depth());
        let mut offsets = offsets_for(depth)?;
        for row in (0..down.taps).map(|tap| tap * down.dilation) {
            for col in (0..across.taps).map(|tap| tap * across.dilation) {
                let phase = row % down.stride * self.phases[1] + col % across.stride;
                offsets.push((phase * band.rows + row / down.stride) * band.pitch + col / across.stride);
            }
        }
        for before in 0..depth - offsets.len() {
            offsets.push(offsets[before] + band.channel_len);
        }
        (self.band, self.offsets) = (band, offsets);
        Ok(band.padded_len + STRIP.min(self.layer.outputs) * band.run + band.pitch)
    }
}

impl<T: Wide> Banded<T> for Direct {
    fn write<'o>(&self, room: &mut Room<'_, T>, part: Part<'_, T>, out: BlankPlane<'o, T>) -> Written<'o> {
        let Part { image, filters, bias, windows } = part;
        let ([rows, cols], width, pitch) =
            (self.layer.extent(windows.len()), self.layer.slides[1].output, self.band.pitch);
        self.pad(room, image, [windows.start / width, windows.start % width], [rows, cols]);

        let (padded, results) = room.elements.split_at_mut(self.band.padded_len);
        let (run, [outputs, depth]) = (((rows - 1) * pitch + cols).next_multiple_of(T::lanes()), filters.dims());
        let [down, across] = self.layer.slides;
        let kept = &|places: Range<usize>| {
            let live = down.live_taps(&((places.start / pitch).min(rows - 1)..places.end.div_ceil(pitch).min(rows)));
            live.start.min(live.end) * across.taps..live.end * across.taps
        };
        let skips = self.skips_padding().then_some(Skips { period: down.taps * across.taps, kept });
        let block_depth = skips.map_or(BLOCK_DEPTH, |skips| BLOCK_DEPTH / skips.period * skips.period);
        out.by_tiles([STRIP, windows.len()], |[first, _], out| {
            let end = first + out.rows();
            let targets: [_; STRIP] = core::array::from_fn(|output| out.address(output, 0));
            for k in (0..depth).step_by(block_depth) {
                let terms = k..depth.min(k + block_depth);
                let targets = if terms.end == depth { &targets[..] } else { &[] };
                let (a, offsets) = (filters.block(first..end, terms.clone()), &self.offsets[terms.clone()]);
                let ahead = filters.block(end..outputs.min(end + STRIP), terms);
                T::run(Shifted {
                    a,
                    b: padded,
                    offsets,
                    c: results,
                    cols: run,
                    adds: k > 0,
                    bias: bias.part(first..end),
                    ahead,
                    fetched: 0,
                    targets,
                    skips,
                });
            }
            out.by_rows(|output, out| {
                let kept = Plane::from_slice(&results[output * run..], rows, pitch).block(0..rows, 0..cols);
                write_plane(out.plane(rows, cols), kept, false)
            })
        })
    }
}
