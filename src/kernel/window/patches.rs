//! An image as the right operand of a product, with one window in each column. That matrix never exists: each block
//! of it is gathered as the product packs it.

#![allow(unsafe_code)]

use core::ops::Range;

use super::Slide;
use crate::element::Number;
use crate::kernel::{gemm::Pack, simd::vector::Vectors};
use crate::storage::{Alike, Planes};

/// The most lanes that two vectors have.
const MAX_WIDTH: usize = 32;

/// Has a row for each tap of each channel, and a column for each of `windows`, which count in row-major order.
pub(crate) struct Patches<'a, T> {
    pub(crate) image: Planes<'a, T>,
    pub(crate) slides: [Slide; 2],
    pub(crate) windows: Range<usize>,
    pub(crate) stays_on_stack: bool,
}

/// The windows of one panel. Arithmetic on them wraps, since a window may start in the padding.
struct Lanes {
    /// Where each window starts, by row and column, and as an offset within a channel.
    rows: [usize; MAX_WIDTH],
    cols: [usize; MAX_WIDTH],
    offsets: [isize; MAX_WIDTH],
    /// A bit for each lane that has a window.
    used: u32,
    /// The distance between the offsets, if they are evenly spaced.
    step: Option<isize>,
}

impl Lanes {
    /// A bit for each window whose `tap` along one axis falls inside the image.
    #[inline(always)]
    fn within(&self, starts: &[usize; MAX_WIDTH], width: usize, tap: usize, slide: &Slide) -> u32 {
        let mut mask = 0;
        for (lane, start) in starts[..width].iter().enumerate() {
            mask |= u32::from(start.wrapping_add(tap * slide.dilation) < slide.input) << lane;
        }
        mask & self.used
    }
}

// SAFETY: `pack_tap` writes whole rows of a panel, and the taps cover the rows.
unsafe impl<T: Number> Pack<T> for Patches<'_, T> {
    fn dims(&self) -> [usize; 2] {
        [self.image.dims()[0] * self.slides[0].taps * self.slides[1].taps, self.windows.len()]
    }

    fn stays_on_stack(&self) -> bool {
        self.stays_on_stack
    }

    #[inline(never)]
    unsafe fn pack<I: Vectors<T>>(&self, isa: I, rows: Range<usize>, cols: Range<usize>, to: *mut T) {
        const { assert!(2 * I::LANES <= MAX_WIDTH) };
        let ([down, across], width) = (self.slides, 2 * I::LANES);
        assert!(self.image.dims()[1..] == [down.input, across.input]);
        let taps = down.taps * across.taps;
        let first_tap = (rows.start / taps, rows.start % taps / across.taps, rows.start % across.taps);
        let (passes, extra_rows) = (rows.len() / taps, rows.len() % taps);
        isa.outlined(
            #[inline(always)]
            move || {
                for col in (0..cols.len()).step_by(width) {
                    let lanes = self.lanes(self.windows.start + cols.start + col, width.min(cols.len() - col));
                    let (mut channel, mut tap_row, mut tap_col) = first_tap;
                    let col_mask = |tap: usize| lanes.within(&lanes.cols, width, tap, &across);
                    let mut col_masks = [0; 8];
                    for (tap, mask) in col_masks.iter_mut().enumerate().take(across.taps) {
                        *mask = col_mask(tap);
                    }
                    let mut row_mask = 0;
                    // Rows that are `taps` apart are one tap of successive channels, and share their pattern.
                    for row in 0..taps.min(rows.len()) {
                        if row == 0 || tap_col == 0 {
                            row_mask = lanes.within(&lanes.rows, width, tap_row, &down);
                        }
                        let inside = row_mask & col_masks.get(tap_col).copied().unwrap_or_else(|| col_mask(tap_col));
                        let channels = channel..channel + passes + usize::from(row < extra_rows);
                        // SAFETY: those rows are inside the block, and so the channels inside the image.
                        unsafe {
                            let to = to.add(col * rows.len() + row * width);
                            self.pack_tap::<I>(&lanes, [tap_row, tap_col], inside, channels, to, taps * width);
                        }
                        (channel, tap_row, tap_col) = match (tap_row + 1 == down.taps, tap_col + 1 == across.taps) {
                            (_, false) => (channel, tap_row, tap_col + 1),
                            (false, true) => (channel, tap_row + 1, 0),
                            (true, true) => (channel + 1, 0, 0),
                        };
                    }
                }
            },
        );
    }
}

impl<'a, T: Number> Patches<'a, T> {
    #[inline(always)]
    pub(crate) fn cast<E: Number>(alike: &Alike<T, E>, patches: Self) -> Patches<'a, E> {
        let Self { image, slides, windows, stays_on_stack } = patches;
        Patches { image: alike.planes(image), slides, windows, stays_on_stack }
    }

    #[inline(always)]
    fn offset(&self, row: usize, col: usize) -> isize {
        let [_, row_stride, col_stride] = self.image.strides();
        (row as isize).wrapping_mul(row_stride).wrapping_add((col as isize).wrapping_mul(col_stride))
    }

    #[inline(always)]
    fn lanes(&self, first: usize, count: usize) -> Lanes {
        let [down, across] = self.slides;
        let (mut rows, mut cols, mut offsets) = ([0; MAX_WIDTH], [0; MAX_WIDTH], [0; MAX_WIDTH]);
        let (mut row, mut col) = (first / across.output, first % across.output);
        for lane in 0..count {
            (rows[lane], cols[lane]) = (down.source(row, 0), across.source(col, 0));
            offsets[lane] = self.offset(rows[lane], cols[lane]);
            (row, col) = if col + 1 == across.output { (row + 1, 0) } else { (row, col + 1) };
        }
        let step = if count > 1 { offsets[1].wrapping_sub(offsets[0]) } else { 1 };
        let is_even = offsets[..count].windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step);
        Lanes { rows, cols, offsets, used: u32::MAX >> (32 - count), step: is_even.then_some(step) }
    }

    /// Writes one row of a panel for each channel, `pitch` elements apart. Lanes not `inside` are zero.
    #[inline(always)]
    unsafe fn pack_tap<I: Vectors<T>>(
        &self,
        lanes: &Lanes,
        tap: [usize; 2],
        inside: u32,
        channels: Range<usize>,
        to: *mut T,
        pitch: usize,
    ) {
        let (width, [count, height, breadth], channel_stride) =
            (2 * I::LANES, self.image.dims(), self.image.strides()[0]);
        let [down, across] = [tap[0] * self.slides[0].dilation, tap[1] * self.slides[1].dilation];
        let outside = !inside & (u32::MAX >> (32 - width));
        let (origin, shift) = (self.image.origin(), self.offset(down, across));
        let start_of = |channel: usize| (channel as isize).wrapping_mul(channel_stride).wrapping_add(shift);
        let row_of = |channel: usize| to.wrapping_add((channel - channels.start) * pitch);

        // Lanes in the padding may read any element of a dense image, since they are cleared afterwards.
        let dense_len = if self.image.is_dense() { count * height * breadth } else { 0 };
        let can_read = |channel: usize, step: usize| {
            let first = start_of(channel).wrapping_add(lanes.offsets[0]);
            (outside == 0 && step == 1) || (first >= 0 && first as usize + width * step <= dense_len)
        };
        // SAFETY: a lane that is `inside` addresses an element of its channel, and `can_read` vouches for the others.
        unsafe {
            for channel in channels.clone() {
                let (from, to) = (origin.wrapping_offset(start_of(channel)), row_of(channel));
                match lanes.step {
                    Some(1) if can_read(channel, 1) => {
                        from.wrapping_offset(lanes.offsets[0]).copy_to_nonoverlapping(to, width);
                    }
                    Some(2) if can_read(channel, 2) => {
                        let mut pairs = [[T::zero(); 2]; MAX_WIDTH];
                        from.wrapping_offset(lanes.offsets[0])
                            .copy_to_nonoverlapping(pairs.as_mut_ptr().cast(), 2 * width);
                        for (lane, pair) in pairs[..width].iter().enumerate() {
                            to.add(lane).write(pair[0]);
                        }
                    }
                    _ => {
                        for lane in (0..width).filter(|lane| inside >> lane & 1 == 1) {
                            to.add(lane).write(from.wrapping_offset(lanes.offsets[lane]).read());
                        }
                    }
                }
            }
            let mut left = outside;
            while left != 0 {
                for channel in channels.clone() {
                    row_of(channel).add(left.trailing_zeros() as usize).write(T::zero());
                }
                left &= left - 1;
            }
        }
    }
}
