//! Cuts a shape into boxes that follow each other in row-major order.

use core::ops::Range;

use super::{PerAxis, Relayout, per_axis};

/// Each piece is one position of the axes before `axis`, a range of that one, and all of the later ones.
pub(crate) struct Pieces {
    dims: PerAxis<usize>,
    axis: usize,
    /// The most positions of `axis` in a piece.
    positions: usize,
    /// The elements at one of those.
    later: usize,
}

impl Pieces {
    /// Pieces of at most `most` elements, which must not be zero.
    pub(crate) fn new(dims: &[usize], most: usize) -> Self {
        let (mut axis, mut later) = (dims.len().saturating_sub(1), 1);
        while axis > 0 && (1..=most / later).contains(&dims[axis]) {
            (axis, later) = (axis - 1, later * dims[axis]);
        }
        Self { dims: per_axis(dims), axis, positions: most / later, later }
    }

    fn axis_len(&self) -> usize {
        self.dims.get(self.axis).copied().unwrap_or(1)
    }

    pub(crate) fn count(&self) -> usize {
        if self.dims.contains(&0) {
            return 0;
        }
        self.dims[..self.axis].iter().product::<usize>() * self.axis_len().div_ceil(self.positions)
    }

    /// A piece's row-major position among the earlier axes, and its range of `axis`.
    fn locate(&self, number: usize) -> (usize, Range<usize>) {
        let per_turn = self.axis_len().div_ceil(self.positions);
        let start = number % per_turn * self.positions;
        (number / per_turn, start..start + self.positions.min(self.axis_len() - start))
    }

    /// The flat positions of a piece.
    pub(crate) fn places(&self, number: usize) -> Range<usize> {
        let (turn, Range { start, end }) = self.locate(number);
        let first = turn * self.axis_len();
        (first + start) * self.later..(first + end) * self.later
    }

    /// Keeps one piece of a layout that has these lengths.
    pub(crate) fn narrow(&self, mut layout: Relayout<'_>, number: usize) {
        let (mut turn, mut range) = self.locate(number);
        for axis in (0..self.dims.len().min(self.axis + 1)).rev() {
            if axis < self.axis {
                let at = turn % self.dims[axis];
                (turn, range) = (turn / self.dims[axis], at..at + 1);
            }
            layout.narrow("narrow", axis, range.start, range.len()).expect("a part of the axis");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::storage::Strided;

    #[test]
    fn pieces_hold_each_element_once_and_in_order() {
        for dims in [&[][..], &[7], &[0, 3], &[3, 0], &[2, 3, 5], &[4, 1, 9, 2]] {
            let all: Vec<usize> = (0..dims.iter().product()).collect();
            for most in [1, 2, 5, 6, 16, 100] {
                let (pieces, mut seen) = (Pieces::new(dims, most), Vec::new());
                for number in 0..pieces.count() {
                    let mut piece = Strided::from_slice(&all, dims);
                    pieces.narrow(piece.relayout(), number);
                    assert!(piece.iter().copied().eq(pieces.places(number)) && piece.layout().len() <= most);
                    seen.extend(pieces.places(number));
                }
                assert_eq!(seen, all);
            }
        }
    }
}
