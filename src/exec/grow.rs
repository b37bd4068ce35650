//! A row-major buffer with spare room at the end of one axis.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::copy;
use crate::element::Element;
use crate::error::{Result, error};
use crate::layout::{Layout, PerAxis, per_axis, rules};
use crate::storage::{Strided, StridedMut, fresh};

/// The positions of `axis` before `len` are initialised.
pub(crate) struct Buffer<T> {
    elements: Vec<MaybeUninit<T>>,
    /// The lengths of `elements`, with the capacity at `axis`.
    room: PerAxis<usize>,
    axis: usize,
    len: usize,
}

impl<T: Element> Buffer<T> {
    /// An empty buffer whose other axes have the lengths `others`.
    pub(crate) fn new(op: &'static str, others: &[usize], axis: usize) -> Result<Self> {
        let mut room = per_axis(others);
        room.insert(axis, 0);
        rules::count(op, &room)?;
        Ok(Self { elements: Vec::new(), room, axis, len: 0 })
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn capacity(&self) -> usize {
        self.room[self.axis]
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// The lengths with `len` positions on the growing axis.
    pub(crate) fn dims_at(&self, len: usize) -> PerAxis<usize> {
        let mut dims = self.room.clone();
        dims[self.axis] = len;
        dims
    }

    fn layout(&self) -> Layout {
        Layout::new(&self.dims_at(self.len), Layout::row_major(&self.room).strides())
    }

    pub(crate) fn strided(&self) -> Strided<'_, T> {
        // SAFETY: these positions are inside the buffer, and initialised.
        unsafe { Strided::new(self.elements.as_ptr().cast(), self.layout()) }
    }

    pub(crate) fn strided_mut(&mut self) -> StridedMut<'_, T> {
        // SAFETY: as above, and row-major positions are distinct.
        unsafe { StridedMut::new(self.elements.as_mut_ptr().cast(), self.layout()) }
    }

    /// Growth at least doubles the capacity, so that each position is moved less than once on average.
    pub(crate) fn reserve(&mut self, op: &'static str, additional: usize) -> Result<()> {
        let needed = self.len.saturating_add(additional);
        if needed > self.capacity() {
            let doubled = self.with_capacity(op, needed.max(self.capacity().saturating_mul(2)));
            *self = doubled.or_else(|_| self.with_capacity(op, needed))?;
        }
        Ok(())
    }

    /// A copy, with room for at least what it holds.
    pub(crate) fn with_capacity(&self, op: &'static str, capacity: usize) -> Result<Self> {
        let room = self.dims_at(capacity);
        // A `MaybeUninit` needs no value, and pages that are never written take no memory.
        let elements = fresh::filled_vec::<MaybeUninit<T>>(op, &room, |_| ())?;
        let mut copy = Self { elements, room, axis: self.axis, len: 0 };
        copy.append(op, &self.strided())?;
        Ok(copy)
    }

    pub(crate) fn append(&mut self, op: &'static str, part: &Strided<'_, T>) -> Result<()> {
        let (axis, given) = (self.axis, part.dims());
        let Some(&added) = given.get(axis).filter(|&&added| *given == *self.dims_at(added)) else {
            let dims = &self.dims_at(self.len)[..];
            return Err(error!(Shape, op, "cannot append shape {given:?} to {dims:?} along axis {axis}"));
        };
        self.reserve(op, added)?;
        let mut end = StridedMut::from_slice(&mut self.elements, &self.room);
        end.window().narrow(op, axis, self.len, added)?;
        copy::copy(end, part);
        self.len += added;
        Ok(())
    }
}
