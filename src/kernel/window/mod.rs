//! Windows that slide over a plane.

#[cfg(feature = "alloc")]
mod bands;
#[cfg(feature = "alloc")]
mod depthwise;
#[cfg(feature = "alloc")]
mod direct;
mod fold;
#[cfg(feature = "alloc")]
mod interleave;
#[cfg(feature = "alloc")]
mod lines;
mod padded;
mod patches;
mod phase;
#[cfg(feature = "alloc")]
mod shifted;
#[cfg(all(test, feature = "std"))]
mod tests;
#[cfg(feature = "alloc")]
mod winograd;

use core::ops::Range;

pub(crate) use fold::{Largest, Mean, Weighted, WindowFold, fold_windows};
pub(crate) use padded::Padded;
pub(crate) use patches::Patches;
#[cfg(feature = "alloc")]
pub(crate) use {
    bands::{Banded, Layer, Part, Room, Wide},
    depthwise::Depthwise,
    direct::Direct,
    lines::Lines,
    winograd::Winograd,
};

/// How a window moves along one axis. The padded length fits an `isize`, and every window lies within it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slide {
    pub(crate) input: usize,
    pub(crate) output: usize,
    pub(crate) taps: usize,
    pub(crate) stride: usize,
    pub(crate) padding: usize,
    pub(crate) dilation: usize,
}

impl Slide {
    /// Whether each position is a window of its own.
    #[inline]
    pub(crate) fn is_pointwise(&self) -> bool {
        [self.taps, self.stride, self.padding] == [1, 1, 0]
    }

    /// The distance from a window's first tap to its last.
    #[inline]
    fn span(&self) -> usize {
        (self.taps - 1) * self.dilation
    }

    /// The part of the input that is among `len` padded positions from `first`.
    #[cfg(feature = "alloc")]
    #[inline]
    fn held(&self, first: usize, len: usize) -> Range<usize> {
        let unpadded = |position: usize| position.saturating_sub(self.padding).min(self.input);
        unpadded(first)..unpadded(first + len)
    }

    /// About what share of all windows' taps falls in the padding.
    #[cfg(feature = "alloc")]
    #[inline]
    fn padded_share(&self) -> f64 {
        let padding = self.padding as f64;
        (padding * (padding + 1.0) / self.taps as f64 / self.input.max(1) as f64).min(1.0)
    }

    /// Where a tap of a window falls in the input. In the padding this wraps, and so is never below `self.input`.
    #[inline(always)]
    fn source(&self, window: usize, tap: usize) -> usize {
        (window * self.stride + tap * self.dilation).wrapping_sub(self.padding)
    }

    /// Leaves out taps that fall before the input in all of `windows`, or after it. There must be a window.
    #[inline]
    fn live_taps(&self, windows: &Range<usize>) -> Range<usize> {
        let reaching =
            |position: usize, window: usize| position.saturating_sub(window * self.stride).div_ceil(self.dilation);
        reaching(self.padding, windows.end - 1)..reaching(self.padding + self.input, windows.start).min(self.taps)
    }

    /// Those of `windows` whose `tap` falls inside the input.
    #[inline]
    fn inside(&self, tap: usize, windows: &Range<usize>) -> Range<usize> {
        let reaching = |position: usize| position.saturating_sub(tap * self.dilation).div_ceil(self.stride);
        reaching(self.padding).max(windows.start)..reaching(self.padding + self.input).min(windows.end)
    }
}
