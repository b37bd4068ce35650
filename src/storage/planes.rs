//! Three-dimensional strided borrows.

#![allow(unsafe_code)]

use core::ops::Range;

use super::{Plane, Strided};

/// Equally spaced planes of one shape, such as the channels of an image.
pub(crate) struct Planes<'a, T> {
    first: Plane<'a, T>,
    count: usize,
    stride: isize,
}

impl<T> Clone for Planes<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Planes<'_, T> {}

impl<'a, T> Planes<'a, T> {
    /// Part of the second of four axes, at one position of the first.
    pub(crate) fn of(source: &Strided<'a, T>, position: usize, part: Range<usize>) -> Self {
        let &[outer, count, _, _] = source.dims() else { unreachable!("four axes") };
        assert!(position < outer && part.start <= part.end && part.end <= count);
        let first =
            if part.is_empty() { Plane::from_slice(&[], 0, 0) } else { source.plane(position * count + part.start) };
        Self { first, count: part.len(), stride: source.layout().strides()[1] }
    }

    #[inline]
    pub(crate) fn dims(&self) -> [usize; 3] {
        [self.count, self.first.rows(), self.first.cols()]
    }

    #[inline]
    pub(crate) fn strides(&self) -> [isize; 3] {
        [self.stride, self.first.row_stride(), self.first.col_stride()]
    }

    /// The first element's address, which means nothing if there is none.
    #[inline]
    pub(crate) fn origin(&self) -> *const T {
        self.first.address(0, 0)
    }

    /// Whether all elements are one row-major slice.
    #[inline]
    pub(crate) fn is_dense(&self) -> bool {
        self.first.is_dense() && (self.count <= 1 || self.stride == (self.first.rows() * self.first.cols()) as isize)
    }
}
