//! A row-major buffer with spare room at the end of one axis.

use alloc::vec::Vec;

use super::copy;
use crate::element::Element;
use crate::error::{OrPanic, Result, error};
use crate::layout::{PerAxis, per_axis, rules};
use crate::storage::{BlankStrided, Strided, StridedMut, fresh};

/// The positions of `axis` before `len` are in use.
pub(crate) struct Buffer<T> {
    elements: Vec<T>,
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

    pub(crate) fn strided(&self) -> Strided<'_, T> {
        let mut used = Strided::from_slice(&self.elements, &self.room);
        used.window().narrow("view", self.axis, 0, self.len).or_panic();
        used
    }

    pub(crate) fn strided_mut(&mut self) -> StridedMut<'_, T> {
        let mut used = StridedMut::from_slice(&mut self.elements, &self.room);
        used.window().narrow("view_mut", self.axis, 0, self.len).or_panic();
        used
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
        let elements = fresh::zeroed_vec(op, &room)?;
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
        BlankStrided::overwrite(end, |out| copy::write_elements(out, part));
        self.len += added;
        Ok(())
    }
}
