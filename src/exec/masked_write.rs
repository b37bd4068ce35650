//! Writes where a mask over the first axes is true. Each check comes before the first write.

use core::hint::select_unpredictable;

use super::elementwise::{Body, Each, PlaneSet, Read, StridedSet, Update, Zipped, update};
use crate::element::Element;
use crate::error::{Result, error};
use crate::layout::{PerAxis, masks, rules};
use crate::storage::{Strided, StridedMut};

struct Overwrite;

impl<T: Element> Body<((Update<T>, Read<bool>), Read<T>)> for Overwrite {
    type Out = ();
    /// A scalar value, under a flag for each element or for each row.
    const REPEATING: [u32; 3] = [0, 0b100, 0b110];

    #[inline(always)]
    fn call(&self, ((old, flag), new): ((&mut T, bool), T)) {
        *old = select_unpredictable(flag, new, *old);
    }
}

impl<T: Element> Zipped for StridedMut<'_, T> {
    type Roles = Update<T>;

    #[inline]
    fn plane_set(&mut self, _: &[usize], _: usize) -> Option<PlaneSet<'_, Update<T>>> {
        None
    }

    #[inline]
    fn strided_set(&mut self) -> StridedSet<'_, Update<T>> {
        StridedSet::update(self.reborrow())
    }
}

/// Repeats each flag along the axes of `dims` that the mask lacks.
fn stretched<'m>(op: &'static str, mut mask: Strided<'m, bool>, dims: &[usize]) -> Result<Strided<'m, bool>> {
    masks::rest(op, dims, mask.dims())?;
    (mask.dims().len()..dims.len()).for_each(|axis| mask.relayout().insert_axis(axis));
    mask.broadcast_to(op, dims)?;
    Ok(mask)
}

pub(crate) fn assign_where<T: Element>(
    dst: StridedMut<'_, T>,
    mask: Strided<'_, bool>,
    value: Strided<'_, T>,
) -> Result<()> {
    const OP: &str = "assign_where";
    let (dims, mask_rank) = (dst.dims(), mask.dims().len());
    let mask = stretched(OP, mask, dims)?;
    if !masks::rank_is_clear(dims.len(), mask_rank, value.dims().len()) {
        return Err(error!(Shape, OP, "a value of shape {:?} for shape {dims:?}{}", value.dims(), masks::UNCLEAR_RANK));
    }
    rules::broadcast_into(OP, value.dims(), dims)?;
    update((mask.dims(), false), ((dst, &mask), &value), &Each(Overwrite));
    Ok(())
}

pub(crate) fn assign_selected<T: Element>(
    dst: StridedMut<'_, T>,
    mask: Strided<'_, bool>,
    values: Strided<'_, T>,
) -> Result<()> {
    const OP: &str = "assign_selected";
    let rest = masks::rest(OP, dst.dims(), mask.dims())?;
    let count = mask.iter().filter(|&&flag| flag).count();
    if values.dims().split_first() != Some((&count, rest)) {
        let needed: PerAxis<usize> = [count].iter().chain(rest).copied().collect();
        let (needed, given) = (&needed[..], values.dims());
        return Err(error!(Shape, OP, "a mask with {count} true needs values of shape {needed:?}, not {given:?}"));
    }
    let mask = stretched(OP, mask, dst.dims())?;
    let selected = dst.into_elements().zip(mask.iter()).filter(|(_, flag)| **flag);
    values.iter().zip(selected).for_each(|(&new, (old, _))| *old = new);
    Ok(())
}
