//! Planes of a source of any rank, whose axes are merged into loops.

#![allow(unsafe_code)]

use core::{marker::PhantomData, ops::Range};

use super::{Plane, Strided};
use crate::layout::{Loop, Nest};

/// A source's axes in two groups. One loop of each group forms the rows or the columns of planes, and the other loops
/// choose a plane. In every loop, operand 0 is the source and operand 1 is the caller's own.
pub(crate) struct Blocks<'a, T> {
    origin: *const T,
    outer: [Nest; 2],
    inner: [Loop; 2],
    borrow: PhantomData<&'a T>,
}

// SAFETY: this is a set of `&T`.
unsafe impl<T: Sync> Sync for Blocks<'_, T> {}

impl<'a, T> Blocks<'a, T> {
    /// `axis` gives each axis's group, 0 for rows and 1 for columns, and its stride in operand 1. The loops keep the
    /// order of the axes unless `in_memory_order`. `enough` is for [`Nest::take_long`]. The source must not be empty.
    #[inline]
    pub(crate) fn new(
        src: &Strided<'a, T>,
        axis: &dyn Fn(usize) -> (usize, isize),
        in_memory_order: bool,
        enough: usize,
    ) -> Self {
        let (outer, inner) = group(src.dims(), src.layout().strides(), axis, in_memory_order, enough);
        Self { origin: src.origin(), outer, inner, borrow: PhantomData }
    }

    /// The loops that choose a plane, of each group.
    #[inline]
    pub(crate) fn outer(&self) -> &[Nest; 2] {
        &self.outer
    }

    /// The loops over a plane's rows and columns.
    #[inline]
    pub(crate) fn inner(&self) -> &[Loop; 2] {
        &self.inner
    }

    /// Part of the plane at a turn of each group's outer loops, and for each group operand 1's offset at its corner.
    #[inline]
    pub(crate) fn block(
        &self,
        turns: [usize; 2],
        rows: Range<usize>,
        cols: Range<usize>,
    ) -> (Plane<'a, T>, [isize; 2]) {
        let ([down, across], [first, second]) = (&self.inner, [0, 1].map(|at| self.outer[at].offsets(turns[at])));
        let origin = self.origin.wrapping_offset(first[0].wrapping_add(second[0]));
        // SAFETY: the loops together are the source's axes, and `Nest::offsets` stays inside each of its own.
        let plane = unsafe { Plane::new(origin, [down.len, across.len], [down.strides[0], across.strides[0]]) };
        let own = [down.advanced(first, rows.start)[1], across.advanced(second, cols.start)[1]];
        (plane.block(rows, cols), own)
    }
}

fn group(
    dims: &[usize],
    strides: &[isize],
    axis: &dyn Fn(usize) -> (usize, isize),
    in_memory_order: bool,
    enough: usize,
) -> ([Nest; 2], [Loop; 2]) {
    assert!(!dims.contains(&0));
    // Asked once, so that no axis can be in both groups.
    let axes = crate::layout::per_axis_with(dims.len(), axis);
    let mut outer = [0, 1].map(|group| {
        let loops = (0..dims.len()).filter(|&at| axes[at].0 == group).map(|at| {
            let mut each = Loop { len: dims[at], ..Loop::ONCE };
            (each.strides[0], each.strides[1]) = (strides[at], axes[at].1);
            each
        });
        if in_memory_order { Nest::in_memory_order(loops) } else { Nest::new(loops) }
    });
    let inner = outer.each_mut().map(|nest| nest.take_long(enough));
    (outer, inner)
}
