//! Index tensors with their integer type erased, so that a kernel is compiled once for all nine.

use core::fmt;
use core::ops::Range;

use crate::element::{Integer, cast};
use crate::error::{Result, error};
use crate::kernel;
use crate::storage::{Alike, Strided};

/// How many positions are converted at a time.
pub(super) const BLOCK: usize = if cfg!(feature = "std") { 256 } else { 32 };

/// A tensor of positions.
pub(crate) trait Listed: Sync {
    fn dims(&self) -> &[usize];

    /// Fills `out` with the positions from row-major place `first` on.
    fn read(&self, first: usize, out: &mut [usize]);

    /// All the positions, if they need no converting.
    fn as_positions(&self) -> Option<&[usize]> {
        None
    }
}

/// Positions as a user gave them.
pub(crate) trait Index: Listed {
    /// The row-major place and the value of the first that is negative, or not below `len`.
    fn first_outside(&self, len: usize) -> Option<(usize, i128)>;
}

impl dyn Listed + '_ {
    pub(super) fn len(&self) -> usize {
        self.dims().iter().product()
    }

    /// Calls `body` with runs of positions that cover `places`, each with its own places.
    pub(super) fn blocks(&self, places: Range<usize>, body: &mut dyn FnMut(Range<usize>, &[usize])) {
        let (mut room, all) = ([0; BLOCK], self.as_positions());
        for places in places.clone().step_by(BLOCK).map(|first| first..places.end.min(first + BLOCK)) {
            match all {
                Some(all) => body(places.clone(), &all[places]),
                None => {
                    self.read(places.start, &mut room[..places.len()]);
                    body(places.clone(), &room[..places.len()]);
                }
            }
        }
    }
}

impl<I: Integer> Listed for Strided<'_, I> {
    fn dims(&self) -> &[usize] {
        Strided::dims(self)
    }

    fn read(&self, first: usize, out: &mut [usize]) {
        match self.as_slice() {
            Some(dense) => kernel::index::widen(out, &dense[first..]),
            None => out.iter_mut().zip(self.iter().skip(first)).for_each(|(out, &at)| *out = cast(at)),
        }
    }

    fn as_positions(&self) -> Option<&[usize]> {
        Some(Alike::<I, usize>::new().filter(|_| size_of::<I>() == size_of::<usize>())?.slice(self.as_slice()?))
    }
}

impl<I: Integer> Index for Strided<'_, I> {
    fn first_outside(&self, len: usize) -> Option<(usize, i128)> {
        if self.as_slice().is_some_and(|dense| kernel::index::all_below(dense, len)) {
            return None;
        }
        // A negative position becomes a huge one, so one comparison covers both ends.
        let (place, at) = self.find(|&at| cast::<I, u64>(at) >= (len as u64).min(1 << 63))?;
        Some((place, at.to_i128()?))
    }
}

/// Checks that every position is below `len`. `what` names the thing that is that long.
pub(super) fn check(op: &'static str, index: &dyn Index, len: usize, what: fmt::Arguments<'_>) -> Result<()> {
    index.first_outside(len).map_or(Ok(()), |(place, at)| {
        Err(error!(Index, op, "index {at} is outside {what} (at flat position {place} of the index)"))
    })
}

/// Checks that every position is inside an axis.
pub(super) fn check_axis(op: &'static str, index: &dyn Index, dims: &[usize], axis: usize) -> Result<()> {
    check(op, index, dims[axis], format_args!("axis {axis} of shape {dims:?}"))
}

/// The positions of an axis that a list leaves out.
#[cfg(feature = "alloc")]
pub(super) struct Remaining {
    len: [usize; 1],
    /// For each listed position in order, the number of remaining ones before it.
    gaps: alloc::vec::Vec<usize>,
}

#[cfg(feature = "alloc")]
impl Remaining {
    /// Every position of `listed` must be below `len`.
    pub(super) fn new(op: &'static str, len: usize, listed: &dyn Listed) -> Result<Self> {
        let mut gaps = crate::storage::fresh::written_vec(op, &[listed.len()], |out| Ok(out.fill(0)))?;
        listed.read(0, &mut gaps);
        gaps.sort_unstable();
        gaps.dedup();
        gaps.iter_mut().enumerate().for_each(|(earlier, at)| *at -= earlier);
        Ok(Self { len: [len - gaps.len()], gaps })
    }
}

#[cfg(feature = "alloc")]
impl Listed for Remaining {
    fn dims(&self) -> &[usize] {
        &self.len
    }

    fn read(&self, first: usize, out: &mut [usize]) {
        let mut skipped = self.gaps.partition_point(|&gap| gap <= first);
        for (out, place) in out.iter_mut().zip(first..) {
            skipped += self.gaps[skipped..].iter().take_while(|&&gap| gap <= place).count();
            *out = place + skipped;
        }
    }
}
