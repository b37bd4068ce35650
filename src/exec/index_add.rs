//! Adds whole slices at the positions that a list gives.

use super::copy::with_slice;
use super::positions::{self, Listed};
use super::{index, split};
use crate::element::{Integer, Number};
use crate::error::Result;
use crate::kernel::{functions::Add, index as kernel};
use crate::layout::{per_axis, rules};
use crate::storage::{Strided, StridedMut};

/// Every thread reads the whole list to find its own slices, which only slices of this many elements repay.
const LONG_SLICE: usize = 32;

/// Adds the source's slice at each place of `axis` to the slice of `dst` that the list names there, in the list's order.
pub(crate) fn index_add<T: Number, I: Integer>(
    op: &'static str,
    mut dst: StridedMut<'_, T>,
    axis: usize,
    (mut list, mut source): (Strided<'_, I>, Strided<'_, T>),
) -> Result<()> {
    index::refuse_unless_vector(op, list.dims())?;
    let mut dims = per_axis(dst.dims());
    let len = core::mem::replace(&mut dims[axis], list.dims()[0]);
    source.broadcast_to(op, &dims)?;
    positions::check_axis(op, &list, dst.dims(), axis)?;
    if rules::count(op, &dims)? == 0 {
        return Ok(());
    }
    // A copy of a broadcast source could be far larger than any operand.
    if source.without_repeats().dims() == &dims[..]
        && let Some(dense) = dst.reborrow().into_slice()
    {
        let lens = [len, dims[axis + 1..].iter().product()];
        let added = with_slice(&source, |source| {
            add_dense(dense, lens, &list, source);
            Ok(())
        });
        return added.map_err(|lack| lack.in_op(op));
    }
    (axis + 1..dims.len()).for_each(|_| list.relayout().insert_axis(1));
    list.broadcast_to(op, &dims)?;
    index::spread(op, Add, dst, axis, (&list, source))
}

/// Each turn of the earlier axes has `len` slices in `dst`, and one for each listed position in `source`.
fn add_dense<T: Number>(dst: &mut [T], [len, slice_len]: [usize; 2], list: &dyn Listed, source: &[T]) {
    let (listed, per_unit) = (list.len(), if slice_len >= LONG_SLICE { 1 } else { len });
    let work = source.len().saturating_mul((4 * size_of::<T>()).max(64 / slice_len));
    split::slices(dst, per_unit * slice_len, work, &|unit, dst| {
        let own = unit * per_unit..unit * per_unit + dst.len() / slice_len;
        list.blocks(0..listed, &mut |places, block| {
            for turn in own.start / len..own.end.div_ceil(len) {
                let slices = &source[(turn * listed + places.start) * slice_len..][..block.len() * slice_len];
                kernel::add_slices(dst, (turn * len).wrapping_sub(own.start), block, slices);
            }
        });
    });
}
