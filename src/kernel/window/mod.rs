//! Windows that slide over a plane.

mod fold;
mod padded;
mod patches;

use core::ops::Range;

pub(crate) use fold::{Largest, Mean, Weighted, WindowFold, fold_windows};
pub(crate) use padded::Padded;
pub(crate) use patches::Patches;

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
