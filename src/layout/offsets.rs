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

    /// A counted inner loop, which the compiler can unroll and vectorise.
    #[inline]
    fn fold<B, F: FnMut(B, isize) -> B>(mut self, mut state: B, mut f: F) -> B {
        while !self.remaining.is_empty() {
            if self.left_in_row == 0 {
                self.seek(self.remaining.start);
            }
            let (first, stride, len) = (self.next, self.row.strides[0], self.left_in_row.min(self.remaining.len()));
            state = (0..len as isize).fold(state, |state, turn| f(state, first + turn * stride));
            (self.remaining.start, self.left_in_row) = (self.remaining.start + len, 0);
        }
        state
    }
}

impl DoubleEndedIterator for Offsets {
    fn next_back(&mut self) -> Option<isize> {
        self.remaining.next_back().map(|position| self.offset_at(position))
    }
}
