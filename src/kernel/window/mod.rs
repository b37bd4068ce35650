//! Windows that slide over a plane.

#[cfg(feature = "alloc")]
mod across;
#[cfg(feature = "alloc")]
mod bands;
mod bins;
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
mod pairs;
mod patches;
mod phase;
#[cfg(feature = "autodiff")]
pub(crate) mod pool_gradient;
#[cfg(feature = "alloc")]
mod shifted;
#[cfg(feature = "alloc")]
mod spread;
#[cfg(feature = "alloc")]
mod staged;
#[cfg(all(test, feature = "std"))]
mod tests;
#[cfg(feature = "autodiff")]
mod weight_gradient;
#[cfg(feature = "alloc")]
mod winograd;

use core::ops::Range;

pub(crate) use bins::mean_of_bins;
pub(crate) use fold::{Largest, Mean, Weighted, WindowFold, fold_windows};
pub(crate) use padded::Padded;
pub(crate) use pairs::{are_pairs, fold_pairs};
pub(crate) use patches::Patches;
#[cfg(feature = "autodiff")]
pub(crate) use weight_gradient::WeightGradient;
#[cfg(feature = "alloc")]
pub(crate) use {
    across::Across,
    bands::{Banded, Batched, Divided, ImagesPart, Layer, Part, Room, Wide},
    depthwise::Depthwise,
    direct::Direct,
    lines::Lines,
    spread::{MOST_ADDED, add_windows},
    winograd::{BatchedWinograd, Winograd},
};

use crate::element::Number;
use crate::storage::Plane;

/// A column with a number to add to each output of a convolution, or none.
#[derive(Clone, Copy)]
pub(crate) struct Bias<'a, T>(pub(crate) Option<Plane<'a, T>>);

impl<'a, T: Number> Bias<'a, T> {
    #[inline]
    pub(crate) fn part(self, outputs: Range<usize>) -> Self {
        Self(self.0.map(|column| column.block(outputs, 0..1)))
    }

    #[inline(always)]
    pub(crate) fn at(self, output: usize) -> T {
        if let Some(column) = self.0 { *column.at(output, 0) } else { T::zero() }
    }

    /// As a product takes it, with a column for each window.
    #[inline]
    pub(crate) fn repeated(self, windows: usize) -> Option<Plane<'a, T>> {
        self.0.map(|column| column.stepped([column.rows(), windows], [1, 0]))
    }
}

/// How a window moves along one axis. The padding stands before the input, and whatever the windows reach after it is
/// padding too. Every padded position fits an `isize`.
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
    /// An axis of one position.
    pub(crate) const STILL: Self = Self { input: 1, output: 1, taps: 1, stride: 1, padding: 0, dilation: 1 };

    /// Whether each position is a window of its own.
    #[inline]
    pub(crate) fn is_pointwise(&self) -> bool {
        [self.taps, self.stride, self.padding, self.output] == [1, 1, 0, self.input]
    }

    /// The distance from a window's first tap to its last.
    #[inline]
    pub(crate) fn span(&self) -> usize {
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
