//! Appends to a buffer that has spare room at the end of one axis.

use super::{copy, tiles};
use crate::element::Element;
use crate::error::{Result, error};
use crate::layout::per_axis;
use crate::storage::{Strided, fresh::Growable};

/// An empty buffer whose other axes have the lengths `others`.
pub(crate) fn new<T: Element>(op: &'static str, others: &[usize], axis: usize) -> Result<Growable<T>> {
    let mut room = per_axis(others);
    room.insert(axis, 0);
    Growable::new(op, room, axis)
}

/// Growth at least doubles the capacity, so that each position is moved less than once on average.
pub(crate) fn reserve<T: Element>(op: &'static str, buffer: &mut Growable<T>, additional: usize) -> Result<()> {
    let needed = buffer.len().saturating_add(additional);
    if needed > buffer.capacity() {
        let doubled = copied(op, buffer, needed.max(buffer.capacity().saturating_mul(2)));
        *buffer = doubled.or_else(|_| copied(op, buffer, needed))?;
    }
    Ok(())
}

/// A copy, with room for at least what it holds.
pub(crate) fn copied<T: Element>(op: &'static str, buffer: &Growable<T>, capacity: usize) -> Result<Growable<T>> {
    let mut copy = Growable::new(op, buffer.dims_at(capacity), buffer.axis())?;
    append(op, &mut copy, &buffer.strided())?;
    Ok(copy)
}

pub(crate) fn append<T: Element>(op: &'static str, buffer: &mut Growable<T>, part: &Strided<'_, T>) -> Result<()> {
    let (axis, given) = (buffer.axis(), part.dims());
    let Some(&added) = given.get(axis).filter(|&&added| *given == *buffer.dims_at(added)) else {
        let dims = &buffer.dims_at(buffer.len())[..];
        return Err(error!(Shape, op, "cannot append shape {given:?} to {dims:?} along axis {axis}"));
    };
    reserve(op, buffer, added)?;
    buffer.extend(
        added,
        |out| if const { T::IS_CUSTOM } { tiles::copy(out, part) } else { copy::write_elements(out, part) },
    );
    Ok(())
}
