//! Reduces a view whose kept axes are permuted or broadcast: each distinct result once, in the order of the source's memory,
//! where axes merge into long loops. Only the results, which are fewer, are then put in their places.

use super::plan;
use super::source::Supply;
use crate::element::Element;
use crate::exec::copy::write_clones;
use crate::kernel::reduce::Loops;
use crate::layout::{PerAxis, per_axis_with};
use crate::storage::{Blank, INLINE_BYTES, NoMemory, Outcome, Strided, fresh, try_write_into};

/// The order of axes that puts the kept ones in memory order, if that or dropping their repeats changes anything.
pub(super) fn worthwhile_order<T>(src: &Strided<'_, T>, reduced: &[bool]) -> Option<PerAxis<isize>> {
    // Inline tensors allocate nothing, and for a small source an allocation would show.
    if src.layout().len().saturating_mul(size_of::<T>()) <= 2 * INLINE_BYTES {
        return None;
    }
    let reach = |&axis: &usize| core::cmp::Reverse(src.layout().strides()[axis].unsigned_abs());
    let kept: PerAxis<usize> = (0..reduced.len()).filter(|&axis| !reduced[axis] && src.dims()[axis] > 1).collect();
    if kept.is_sorted_by_key(reach) && kept.iter().all(|axis| reach(axis).0 != 0) {
        return None;
    }
    let (mut sorted, mut order) = (kept.clone(), per_axis_with(reduced.len(), |axis| axis as isize));
    sorted.sort_unstable_by_key(reach);
    kept.iter().zip(&sorted).for_each(|(&place, &axis)| order[place] = axis as isize);
    Some(order)
}

pub(super) fn run<'a, T: Element, Partial: Copy + Default + Send + Sync, Out: Copy + Send>(
    src: &Strided<'_, T>,
    (reduced, order): (&[bool], &[isize]),
    loops: &Loops<T, Partial, Out>,
    out: Blank<'a, Out>,
) -> Outcome<'a> {
    const OP: &str = "reduce";
    let kept_dims = |of: &[usize]| per_axis_with(of.len(), |axis| if reduced[axis] { 1 } else { of[axis] });
    let mut distinct = src.clone();
    for axis in (0..reduced.len()).filter(|&axis| !reduced[axis] && src.layout().strides()[axis] == 0) {
        distinct.relayout().narrow(OP, axis, 0, 1).expect("an axis that is not empty");
    }
    distinct.relayout().permute(OP, order).expect("each axis once");

    let dims = kept_dims(distinct.dims());
    let len: usize = dims.iter().product();
    let mut room = fresh::with_capacity(len).ok_or(NoMemory(len.saturating_mul(size_of::<Out>())))?;
    let results = try_write_into(&mut room.spare_capacity_mut()[..len], |out| {
        plan::run(Supply::Stored(&distinct), reduced, loops, out)
    })?;

    let (mut results, mut back) = (Strided::from_slice(results, &dims), per_axis_with(order.len(), |_| 0));
    order.iter().zip(0..).for_each(|(&axis, place)| back[axis as usize] = place);
    results.relayout().permute(OP, &back).expect("each axis once");
    results.broadcast_to(OP, &kept_dims(src.dims())).expect("only repeats were dropped");
    let written = write_clones(out, &results);
    fresh::release(room);
    Ok(written)
}
