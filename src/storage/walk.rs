//! Walks over a borrow of any rank. Each merges the axes into loops of its own, and so can vouch for what it hands out.

#![allow(unsafe_code)]

use core::{marker::PhantomData, ops::Range};

use super::{Plane, Planes, Strided, StridedMut};
use crate::layout::{Layout, Loop, Nest, per_axis};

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

    /// One row of a plane and of up to `count - 1` planes that follow it in the columns' innermost outer loop, and operand
    /// 1's offset at the first.
    #[inline]
    pub(crate) fn row_of_planes(&self, turns: [usize; 2], row: usize, count: usize) -> (Plane<'a, T>, isize) {
        let (first, [_, own]) = self.block(turns, row..row + 1, 0..self.inner[1].len);
        let next = self.outer[1].loops().last().unwrap_or(&Loop::ONCE);
        let dims = [count.min(next.len - turns[1] % next.len), first.cols()];
        // SAFETY: the rows stay inside that loop.
        (unsafe { Plane::new(first.address(0, 0), dims, [next.strides[0], first.col_stride()]) }, own)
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

fn nest(dims: &[usize], strides: &[isize]) -> Nest {
    Nest::new(dims.iter().zip(strides).map(|(&len, &stride)| {
        let mut each = Loop { len, ..Loop::ONCE };
        each.strides[0] = stride;
        each
    }))
}

/// What lies at each position of one axis, as planes in row-major order.
pub(crate) struct AxisSlices<'a, T> {
    origin: *const T,
    /// The axes before the chosen one.
    outer: Nest,
    len: usize,
    stride: isize,
    /// The later axes, but for their last two loops.
    planes: Nest,
    plane: [Loop; 2],
    borrow: PhantomData<&'a T>,
}

// SAFETY: this is a set of `&T`.
unsafe impl<T: Sync> Sync for AxisSlices<'_, T> {}

impl<'a, T> AxisSlices<'a, T> {
    /// The source must not be empty. The axis may be one past the last, and then has one position.
    pub(crate) fn new(src: &Strided<'a, T>, axis: usize) -> Self {
        let (dims, strides) = (src.dims(), src.layout().strides());
        assert!(!dims.contains(&0));
        let (len, stride) = dims.get(axis).map_or((1, 0), |&len| (len, strides[axis]));
        let later = dims.len().min(axis + 1);
        let (outer, mut planes) = (nest(&dims[..axis], &strides[..axis]), nest(&dims[later..], &strides[later..]));
        let (cols, rows) = (planes.take_innermost(), planes.take_innermost());
        Self { origin: src.origin(), outer, len, stride, planes, plane: [rows, cols], borrow: PhantomData }
    }

    /// How many planes lie at one position, and their rows and columns.
    #[inline]
    pub(crate) fn slice_dims(&self) -> [usize; 3] {
        [self.planes.turns(), self.plane[0].len, self.plane[1].len]
    }

    /// The first element at a turn of the earlier axes.
    #[inline]
    pub(crate) fn element(&self, turn: usize) -> &'a T {
        // SAFETY: the source is not empty, and `Nest::offsets` stays inside the earlier axes.
        unsafe { &*self.origin.offset(self.outer.offsets(turn)[0]) }
    }

    /// The first element at each position of the axis, with a row for `turn` and for some of those after it.
    #[inline]
    pub(crate) fn rows_from(&self, turn: usize) -> Plane<'a, T> {
        let innermost = self.outer.loops().last().unwrap_or(&Loop::ONCE);
        let (origin, rows) =
            (self.origin.wrapping_offset(self.outer.offsets(turn)[0]), innermost.len - turn % innermost.len);
        // SAFETY: the rows are the rest of the innermost of the earlier loops, and the columns the axis.
        unsafe { Plane::new(origin, [rows, self.len], [innermost.strides[0], self.stride]) }
    }

    /// The plane with this number, at every position of the axis. `turn` counts along the earlier axes.
    #[inline]
    pub(crate) fn planes(&self, turn: usize, number: usize) -> Planes<'a, T> {
        let origin = self.origin.wrapping_offset(self.outer.offsets(turn)[0] + self.planes.offsets(number)[0]);
        let [rows, cols] = &self.plane;
        // SAFETY: the loops together are the source's axes, and `Nest::offsets` stays inside each of its own.
        unsafe { Planes::new(origin, self.len, self.stride, [rows.len, cols.len], [rows.strides[0], cols.strides[0]]) }
    }
}

/// A source as runs in row-major order, each of several short axes. The offsets within a run are listed once.
pub(crate) struct Runs<'a, T> {
    origin: *const T,
    outer: Nest,
    within: &'a [isize],
    borrow: PhantomData<&'a T>,
}

// SAFETY: this is a set of `&T`.
unsafe impl<T: Sync> Sync for Runs<'_, T> {}

impl<'a, T> Runs<'a, T> {
    /// Runs take as many of the last axes as `table` has room for. Neither that nor the source may be empty.
    pub(crate) fn new(src: &Strided<'a, T>, table: &'a mut [isize]) -> Self {
        assert!(!src.dims().contains(&0));
        let (mut outer, mut len) = (nest(src.dims(), src.layout().strides()), 1);
        table[0] = 0;
        while outer.loops().last().is_some_and(|next| next.len <= table.len() / len) {
            let next = outer.take_innermost();
            for at in len..len * next.len {
                table[at] = table[at - len] + next.strides[0];
            }
            len *= next.len;
        }
        Self { origin: src.origin(), outer, within: &table[..len], borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn run_len(&self) -> usize {
        self.within.len()
    }

    #[inline]
    pub(crate) fn run(&self, number: usize) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let start = self.origin.wrapping_offset(self.outer.offsets(number)[0]);
        // SAFETY: the loops and the table together are the source's axes, and `Nest::offsets` stays inside its own.
        self.within.iter().map(move |&offset| unsafe { &*start.offset(offset) })
    }
}

/// Where the entries of an index point, in a tensor that matches it on every axis but one.
struct Pointers {
    /// Loops over the places of the index, which move to the start of each one's lane.
    rows: Nest,
    row: Loop,
    len: usize,
    stride: isize,
}

impl Pointers {
    /// `listed` is the index's length along `axis`.
    fn new(tensor: &Layout, axis: usize, listed: usize) -> Self {
        let (mut dims, mut strides) = (per_axis(tensor.dims()), per_axis(tensor.strides()));
        let (len, stride) = (core::mem::replace(&mut dims[axis], listed), core::mem::take(&mut strides[axis]));
        let mut rows = nest(&dims, &strides);
        // An empty tensor has no element, whatever the length of this axis.
        Self { row: rows.take_innermost(), rows, len: if tensor.len() == 0 { 0 } else { len }, stride }
    }

    /// Cuts a block that starts at row-major place `first` into runs whose lanes are evenly spaced, and calls `f` with each
    /// and with the offset of its first lane.
    #[inline]
    fn runs(&self, first: usize, mut block: &[usize], mut f: impl FnMut(isize, &[usize])) {
        let (mut turn, mut col) = (first / self.row.len, first % self.row.len);
        let next = self.rows.loops().last().unwrap_or(&Loop::ONCE);
        while !block.is_empty() {
            // Finding a turn takes divisions, so it is done once for all those of the next loop.
            let mut start = self.rows.offsets(turn)[0];
            for _ in turn % next.len..next.len {
                let run = block.split_off(..block.len().min(self.row.len - col)).expect("a part of the block");
                f(start.wrapping_add(self.row.strides[0].wrapping_mul(col as isize)), run);
                if block.is_empty() {
                    return;
                }
                (start, turn, col) = (start.wrapping_add(next.strides[0]), turn + 1, 0);
            }
        }
    }
}

/// The elements that an index points at along one axis. The index matches the tensor on every other.
pub(crate) struct Targets<'a, T> {
    src: &'a Strided<'a, T>,
    pointers: Pointers,
}

impl<'a, T> Targets<'a, T> {
    /// `listed` is the index's length along `axis`.
    pub(crate) fn new(src: &'a Strided<'a, T>, axis: usize, listed: usize) -> Self {
        Self { src, pointers: Pointers::new(src.layout(), axis, listed) }
    }

    /// Cuts a block, which starts at the index's row-major place `first`, into runs. Each comes with a plane that has the
    /// lane of each of its positions as a row.
    #[inline]
    pub(crate) fn runs(&self, first: usize, block: &[usize], mut visit: impl FnMut(Plane<'a, T>, &[usize])) {
        let (origin, Pointers { row, len, stride, .. }) = (self.src.origin(), &self.pointers);
        self.pointers.runs(first, block, |offset, run| {
            let (dims, strides) = ([run.len(), *len], [row.strides[0], *stride]);
            // SAFETY: the pointers were made for this source.
            visit(unsafe { Plane::new(origin.wrapping_offset(offset), dims, strides) }, run);
        });
    }
}

/// As [`Targets`], to be changed, and for some places of the index only.
pub(crate) struct TargetsMut<'a, T> {
    origin: *mut T,
    pointers: &'a Pointers,
    places: Range<usize>,
    /// The places for one position of the axes before the chosen one.
    per_turn: usize,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: a shared reference gives only parts that do not overlap, which is sending each part.
unsafe impl<T: Send> Sync for TargetsMut<'_, T> {}

impl<T> TargetsMut<'_, T> {
    /// Lends the targets of every place. `listed` is the index's length along `axis`.
    #[inline]
    pub(crate) fn lend(dst: StridedMut<'_, T>, axis: usize, listed: usize, body: impl FnOnce(TargetsMut<'_, T>)) {
        let (origin, dims) = (dst.shared().origin().cast_mut(), dst.dims());
        let per_turn = dims[axis + 1..].iter().product::<usize>().strict_mul(listed);
        let places = 0..dims[..axis].iter().product::<usize>().strict_mul(per_turn);
        let pointers = &Pointers::new(dst.shared().layout(), axis, listed);
        body(TargetsMut { origin, pointers, places, per_turn, borrow: PhantomData });
    }

    pub(crate) fn places(&self) -> Range<usize> {
        self.places.clone()
    }

    /// How many positions of the axes before the chosen one these cover. No two share an element.
    pub(crate) fn turns(&self) -> usize {
        self.places.len().checked_div(self.per_turn).unwrap_or(0)
    }

    /// # Safety
    /// The turns must be among [`Self::turns`], and in no other live part.
    pub(crate) unsafe fn part(&self, turns: Range<usize>) -> TargetsMut<'_, T> {
        let place = |turn: usize| self.places.start + turn * self.per_turn;
        TargetsMut { places: place(turns.start)..place(turns.end), ..*self }
    }

    /// Visits the element for each position of a block, which starts at the index's row-major place `first`.
    #[inline]
    pub(crate) fn each(&mut self, first: usize, block: &[usize], mut visit: impl FnMut(&mut T)) {
        assert!(self.places.contains(&first) && block.len() <= self.places.end - first);
        let (origin, &Pointers { row, len, stride, .. }) = (self.origin, self.pointers);
        self.pointers.runs(first, block, |mut lane, run| {
            for &at in run {
                assert!(at < len);
                // SAFETY: the pointers were made for this borrow, and no other part reaches the elements of these places.
                visit(unsafe { &mut *origin.offset(lane + stride * at as isize) });
                lane = lane.wrapping_add(row.strides[0]);
            }
        });
    }
}
