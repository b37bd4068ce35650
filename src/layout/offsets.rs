//! Walks a layout in row-major order.

use core::ops::Range;

use super::{Layout, Loop, Nest};

/// The offsets of a layout's elements from its first.
#[derive(Clone, Debug)]
pub(crate) struct Offsets {
    rows: Nest,
    row: Loop,
    /// Flat positions that are still to come.
    remaining: Range<usize>,
    next: isize,
    left_in_row: usize,
}

impl Offsets {
    pub(crate) fn new(layout: &Layout) -> Self {
        let loops = layout.dims().iter().zip(layout.strides());
        let mut rows = Nest::new(loops.map(|(&len, &stride)| Loop { len, strides: [stride, 0, 0, 0] }));
        Self { row: rows.take_innermost(), rows, remaining: 0..layout.len(), next: 0, left_in_row: 0 }
    }

    /// Those of `len` adjacent elements, with no planning.
    #[inline]
    pub(crate) fn dense(len: usize) -> Self {
        let row = Loop { len, strides: [1, 0, 0, 0] };
        Self { rows: Nest::default(), row, remaining: 0..len, next: 0, left_in_row: len }
    }

    fn offset_at(&self, position: usize) -> isize {
        self.row.advanced(self.rows.offsets(position / self.row.len), position % self.row.len)[0]
    }

    /// How many of the next offsets are evenly spaced. It is zero only at the end.
    #[inline]
    pub(crate) fn run_len(&mut self) -> usize {
        if self.left_in_row == 0 && !self.remaining.is_empty() {
            self.seek(self.remaining.start);
        }
        self.left_in_row.min(self.remaining.len())
    }

    /// Takes up to `most` of those, as a counted loop, which the compiler can unroll and vectorise.
    #[inline]
    pub(crate) fn run(&mut self, most: usize) -> impl Iterator<Item = isize> + use<> {
        let len = self.run_len().min(most);
        let (first, stride) = (self.next, self.row.strides[0]);
        self.next = first.wrapping_add(stride.wrapping_mul(len as isize));
        (self.remaining.start, self.left_in_row) = (self.remaining.start + len, self.left_in_row - len);
        (0..len).map(move |turn| first + turn as isize * stride)
    }

    fn seek(&mut self, position: usize) {
        self.next = self.offset_at(position);
        self.left_in_row = self.row.len - position % self.row.len;
    }
}

impl Iterator for Offsets {
    type Item = isize;

    #[inline]
    fn next(&mut self) -> Option<isize> {
        let position = self.remaining.next()?;
        if self.left_in_row == 0 {
            self.seek(position);
        }
        let offset = self.next;
        self.next = offset.wrapping_add(self.row.strides[0]);
        self.left_in_row -= 1;
        Some(offset)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.remaining.size_hint()
    }

    fn nth(&mut self, n: usize) -> Option<isize> {
        self.remaining.start += n.min(self.remaining.len());
        self.left_in_row = 0;
        self.next()
    }

    #[inline]
    fn fold<B, F: FnMut(B, isize) -> B>(mut self, mut state: B, mut f: F) -> B {
        while !self.remaining.is_empty() {
            state = self.run(usize::MAX).fold(state, &mut f);
        }
        state
    }
}

impl DoubleEndedIterator for Offsets {
    fn next_back(&mut self) -> Option<isize> {
        self.remaining.next_back().map(|position| self.offset_at(position))
    }
}
