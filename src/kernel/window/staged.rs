//! A band of windows, of one image or several, copied so that each element lies at the place of its window plus the
//! offset of its tap. Unlike a band of [`Direct`](super::Direct), it is read an element at a time, so it has no gaps.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

use alloc::vec::Vec;
use core::ops::Range;

use super::Slide;
use super::bands::{Kernel, Wide, offsets_for, read, spread, write};
use super::phase::copy_phase;
use crate::element::Number;
use crate::kernel::simd::vector::Vectors;
use crate::storage::{NoMemory, PlaneMut, Planes};

/// The rows of a [`Gathered`] whose sums are in registers together, unless half as many are left.
pub(super) const STRIP: usize = 6;

/// How one axis of a band is staged: as the run of the padded input that it reaches, or with a copy for each tap.
#[derive(Clone, Copy)]
pub(super) struct Staging {
    pub(super) slide: Slide,
    pub(super) windows: usize,
    is_unfolded: bool,
    pub(super) len: usize,
}

impl Staging {
    /// Takes the shorter way, unless successive windows `must_be_adjacent`.
    #[inline]
    pub(super) fn new(slide: Slide, windows: usize, must_be_adjacent: bool) -> Self {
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
    pub(super) fn copies(self, first: usize) -> impl Iterator<Item = (Range<usize>, usize, usize)> {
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

/// Each channel has a plane for each image.
#[derive(Clone, Copy)]
pub(super) struct Staged {
    pub(super) images: usize,
    pub(super) axes: [Staging; 2],
}

impl Staged {
    #[inline]
    pub(super) fn plane_len(&self) -> usize {
        self.axes[0].len * self.axes[1].len
    }

    pub(super) fn channel_len<T>(&self) -> usize {
        spread::<T>(self.images * self.plane_len())
    }

    /// The rising offsets of the taps of so many channels, and then zeros up to a multiple of `unit`.
    pub(super) fn offsets<T>(&self, channels: usize, unit: usize) -> Result<Vec<usize>, NoMemory> {
        let [down, across] = self.axes;
        let len = (channels * down.slide.taps * across.slide.taps).next_multiple_of(unit);
        let mut offsets = offsets_for(len)?;
        for channel in (0..channels).map(|channel| channel * self.channel_len::<T>()) {
            for row in (0..down.slide.taps).map(|tap| channel + down.place(0, tap) * across.len) {
                offsets.extend((0..across.slide.taps).map(|tap| row + across.place(0, tap)));
            }
        }
        offsets.resize(len, 0);
        Ok(offsets)
    }

    /// Lists the rising places of so many images, rows and columns of windows.
    #[inline]
    pub(super) fn list_places(&self, [images, rows, cols]: [usize; 3], places: &mut [usize]) {
        let [down, across] = self.axes;
        for (line, places) in places[..images * rows * cols].chunks_mut(cols).enumerate() {
            let start = (line / rows * down.len + down.place(line % rows, 0)) * across.len;
            (0..).zip(places).for_each(|(col, place)| *place = start + across.place(col, 0));
        }
    }

    /// Copies what the windows from `corner` on need of one image, and leaves the padding as it is.
    pub(super) fn copy<T: Copy>(&self, image: Planes<'_, T>, number: usize, corner: [usize; 2], pixels: &mut [T]) {
        let ([down, across], [channels, height, width]) = (self.axes, image.dims());
        let (pixels, channel_len) = (&mut pixels[number * self.plane_len()..], self.channel_len::<T>());
        for (rows, top, row_step) in down.copies(corner[0]) {
            for (cols, left, col_step) in across.copies(corner[1]) {
                // Starting a copy takes longer than a short row, so each is a row of all channels, or else a channel.
                let by_rows = rows.len() < channels;
                for at in 0..rows.len().min(channels) {
                    let (from, start, count, pitch, step) = if by_rows {
                        let from = image.row_of_each(top + at * row_step).block(0..channels, left..width);
                        (from, at * across.len, channels, channel_len, 1)
                    } else {
                        (
                            image.plane(at).block(top..height, left..width),
                            at * channel_len,
                            rows.len(),
                            across.len,
                            row_step,
                        )
                    };
                    let to = &mut pixels[start + rows.start * across.len + cols.start..];
                    copy_phase(PlaneMut::from_rows(to, [count, cols.len()], pitch), from, [step, col_step]);
                }
            }
        }
    }
}

/// The most columns of a [`Gathered`] for so many outputs.
pub(super) fn panel_for<T: Wide>(outputs: usize) -> usize {
    // Only AVX-512 has the registers for four vectors in a row.
    let most = if T::lanes() * size_of::<T>() == 64 { 4 } else { 2 };
    outputs.div_ceil(T::lanes()).min(most).next_power_of_two() * T::lanes()
}

/// `c += a * b`, where the element of `a` in a row and a column lies at the sum of their offsets.
pub(super) struct Gathered<'a, T> {
    pub(super) a: &'a [T],
    /// The offsets of `count` rows, and then harmless ones up to a whole strip. `c` has room for those rows too.
    pub(super) rows: &'a [usize],
    pub(super) count: usize,
    /// Rising.
    pub(super) terms: &'a [usize],
    /// The columns of `b` and `c`, from [`panel_for`].
    pub(super) width: usize,
    pub(super) b: &'a [T],
    pub(super) c: &'a mut [T],
}

impl<T: Number> Kernel<T> for Gathered<'_, T> {
    type Out = ();

    #[inline(always)]
    fn run<I: Vectors<T>>(mut self, isa: I) {
        if const { I::REGISTERS >= 32 } && self.width == 4 * I::LANES {
            self.strips::<I, 4>(isa);
        } else if self.width == 2 * I::LANES {
            self.strips::<I, 2>(isa);
        } else {
            self.strips::<I, 1>(isa);
        }
    }
}

impl<T: Number> Gathered<'_, T> {
    #[inline(always)]
    fn strips<I: Vectors<T>, const V: usize>(&mut self, isa: I) {
        assert!(self.width == V * I::LANES);
        for first in (0..self.count).step_by(STRIP) {
            if V == 1 || self.count - first > STRIP / 2 {
                self.tile::<I, STRIP, V>(isa, first);
            } else if const { V > 1 } {
                self.tile::<I, { STRIP / 2 }, V>(isa, first);
            }
        }
    }

    /// `R` rows by `V` vectors.
    #[inline]
    fn tile<I: Vectors<T>, const R: usize, const V: usize>(&mut self, isa: I, first: usize) {
        isa.outlined(
            #[inline(always)]
            move || {
                // Equal lengths let one comparison check a term for every row.
                let reach = self.terms.last().map_or(0, |last| last + 1);
                let mut rows = [&self.a[..reach]; R];
                for r in 0..R {
                    rows[r] = &self.a[self.rows[first + r]..][..reach];
                }
                let mut sums = [[isa.splat(T::zero()); V]; R];
                for (&term, b) in self.terms.iter().zip(self.b.chunks_exact(V * I::LANES)) {
                    let mut right = [read(isa, b, 0); V];
                    for v in 1..V {
                        right[v] = read(isa, b, v * I::LANES);
                    }
                    for r in 0..R {
                        let left = isa.splat(rows[r][term]);
                        for v in 0..V {
                            sums[r][v] = isa.in_register(isa.mul_add(left, right[v], sums[r][v]));
                        }
                    }
                }
                let c = &mut self.c[first * V * I::LANES..][..R * V * I::LANES];
                for r in 0..R {
                    for v in 0..V {
                        let at = (r * V + v) * I::LANES;
                        write(isa, c, at, isa.add(read(isa, c, at), sums[r][v]));
                    }
                }
            },
        );
    }
}
