//! Sums of products over chosen axes, as a matrix product or a fused reduction.

use core::mem::MaybeUninit;

use super::elementwise::{Applied, Each};
use super::job::{Job, try_job};
use super::reduce::{self, Sum, Terms};
use super::{copy, matmul, split};
use crate::element::Number;
use crate::error::{Result, error};
use crate::kernel::dot;
use crate::kernel::lanes::SHORT_LANE;
use crate::kernel::moments::{ConjugateTimes, is_complex};
use crate::kernel::reduce::{PAIRWISE_ROWS, PAIRWISE_RUN};
use crate::layout::{PerAxis, Relayout, per_axis, per_axis_with, rules};
use crate::storage::{Blank, Blocks, Outcome, Strided, Written, with_buffer, write_into};

const CHECKED: &str = "checked with the result's lengths";

/// `summed` holds each side's axes, resolved and distinct.
pub(crate) fn tensordot<'a, T: Number>(
    (mut a, mut b): (Strided<'a, T>, Strided<'a, T>),
    summed: [&[usize]; 2],
) -> Result<impl Job<T> + use<'a, T>> {
    let dims = pair_up(a.relayout(), b.relayout(), summed)?;
    let splits = [a.dims().len() - summed[0].len(), summed[1].len()];
    Ok(try_job("tensordot", dims, move |out| {
        if a.layout().len() == 0 {
            return Ok(out.fill(T::zero()));
        }
        // One buffer for both copies, since a product needs much stack of its own.
        let copied = [fold(&mut a, splits[0]), fold(&mut b, splits[1])];
        let [first, second] = copied.map(|dims| dims.map_or(0, |[rows, cols]| rows * cols));
        with_buffer(first + second, |room| {
            let (left, right) = room.split_at_mut(first);
            matmul::matmul(&as_matrix(a, copied[0], left), &as_matrix(b, copied[1], right)).expect(CHECKED).write(out)
        })
    }))
}

/// Puts the summed axes last on the left and first on the right, and gives the result's lengths.
fn pair_up(mut left: Relayout<'_>, mut right: Relayout<'_>, [own, other]: [&[usize]; 2]) -> Result<PerAxis<usize>> {
    const OP: &str = "tensordot";
    let (a, b) = (per_axis(left.dims()), per_axis(right.dims()));
    let (a, b) = (&a[..], &b[..]);
    if !own.iter().map(|&axis| a[axis]).eq(other.iter().map(|&axis| b[axis])) {
        return Err(error!(
            Shape,
            OP, "axes {own:?} of shape {a:?} and axes {other:?} of shape {b:?} must have the same lengths, in order"
        ));
    }
    let free = |rank: usize, summed: &[usize]| (0..rank).filter(|axis| !summed.contains(axis)).collect::<PerAxis<_>>();
    let (rows, cols) = (free(a.len(), own), free(b.len(), other));
    let dims: PerAxis<usize> = rows.iter().map(|&axis| a[axis]).chain(cols.iter().map(|&axis| b[axis])).collect();
    rules::count(OP, &dims)?;
    let order = |front: &[usize], back| front.iter().chain(back).map(|&axis| axis as isize).collect::<PerAxis<_>>();
    left.permute(OP, &order(&rows, own))?;
    right.permute(OP, &order(other, &cols))?;
    Ok(dims)
}

/// Makes the matrix whose rows are the axes before `split`. Where no strides can, it gives the lengths for a copy.
fn fold<T>(src: &mut Strided<'_, T>, split: usize) -> Option<[usize; 2]> {
    let (rows, cols) = src.dims().split_at(split);
    let dims = [rows.iter().product(), cols.iter().product()];
    // Asked first, since a refusal would allocate its message.
    let is_folded = src.folded(src.dims(), split).is_some() && src.relayout().reshape("tensordot", &dims).is_ok();
    (!is_folded).then_some(dims)
}

fn as_matrix<'r, T: Number>(
    src: Strided<'r, T>,
    copied: Option<[usize; 2]>,
    room: &'r mut [MaybeUninit<T>],
) -> Strided<'r, T> {
    match copied {
        Some(dims) => Strided::from_slice(write_into(room, |out| copy::write_clones(out, &src)), &dims),
        None => src,
    }
}

/// Each side comes with the lengths that its type fixes, since a `Dyn` must not stretch.
pub(crate) fn vecdot<'a, T: Number>(
    (mut a, a_lens): (Strided<'a, T>, &[Option<usize>]),
    (mut b, b_lens): (Strided<'a, T>, &[Option<usize>]),
    axis: isize,
) -> Result<impl Job<T> + use<'a, T>> {
    let all = line_up((a.relayout(), a_lens), (b.relayout(), b_lens), axis)?;
    Ok(try_job("vecdot", per_axis(&all[..all.len() - 1]), move |out| write_dots(out, &all, a, b)))
}

/// Puts each side's axis last, and gives the lengths to which they then broadcast.
fn line_up(
    (mut left, left_lens): (Relayout<'_>, &[Option<usize>]),
    (mut right, right_lens): (Relayout<'_>, &[Option<usize>]),
    axis: isize,
) -> Result<PerAxis<usize>> {
    const OP: &str = "vecdot";
    let (a, b) = (per_axis(left.dims()), per_axis(right.dims()));
    let (a, b) = (&a[..], &b[..]);
    let (own, other) = (rules::axis(OP, a, axis)?, rules::axis(OP, b, axis)?);
    let refuse =
        |rule| error!(Shape, OP, "cannot take dot products along axis {axis} of shapes {a:?} and {b:?}: {rule}");
    if a[own] != b[other] {
        return Err(refuse("both need one length on that axis"));
    }
    let others = |dims: &[usize], lens: &[Option<usize>], skipped: usize| {
        let axis = |place: usize| place + usize::from(place >= skipped);
        per_axis_with(dims.len() - 1, |place| (dims[axis(place)], lens.get(axis(place)) == Some(&None)))
    };
    let (ours, theirs) = (others(a, left_lens, own), others(b, right_lens, other));
    if ours.iter().rev().zip(theirs.iter().rev()).any(|(x, y)| x.1 && y.1 && x.0 != y.0) {
        return Err(refuse("lengths with one `Dyn` name must be equal"));
    }
    left.move_axis(own, a.len() - 1);
    right.move_axis(other, b.len() - 1);
    let all = rules::broadcast(OP, left.dims(), right.dims())
        .map_err(|_| refuse("on the other axes, from the last, lengths must be equal or 1"))?;
    rules::count(OP, &all)?;
    Ok(all)
}

fn write_dots<'o, T: Number>(out: Blank<'o, T>, all: &[usize], a: Strided<'_, T>, b: Strided<'_, T>) -> Outcome<'o> {
    const OP: &str = "vecdot";
    let last = all.len() - 1;
    if all[last] == 0 {
        return Ok(out.fill(T::zero()));
    }
    // A matrix product does not round the terms of 16-bit floats.
    if const { size_of::<T>() < size_of::<T::Acc>() } {
        let (ranks, mut a, mut b) = ([a.dims().len(), b.dims().len()], a, b);
        a.relayout().insert_axis(ranks[0] - 1);
        b.relayout().insert_axis(ranks[1]);
        return matmul::matmul(&a, &b).expect(CHECKED).write(out);
    }
    let direct = if T::IS_CUSTOM || is_complex::<T>() { Err(out) } else { write_dots_directly(out, all, &a, &b) };
    let out = match direct {
        Ok(written) => return Ok(written),
        Err(out) => out,
    };
    let sum = |terms: Terms<'_, T>| match terms {
        Terms::Few(terms) => {
            Ok(reduce::along::<T, Sum>(OP, Strided::from_slice(terms, all), &[last], false)?.write(out))
        }
        Terms::Many(terms) => Ok(reduce::along_computed::<T, Sum>(OP, terms, &[last], false).write(out)),
    };
    reduce::with_terms((OP, all, false), (&a, &b), &Each(Applied(ConjugateTimes)), sum).expect(CHECKED)
}

/// Multiplies and adds in registers, where a fused reduction stores its terms and plans each block. That suits dense lanes
/// and small planes; otherwise it hands `out` back.
fn write_dots_directly<'o, T: Number>(
    out: Blank<'o, T>,
    all: &[usize],
    a: &Strided<'_, T>,
    b: &Strided<'_, T>,
) -> Result<Written<'o>, Blank<'o, T>> {
    let mut sides = [a.clone(), b.clone()];
    sides.iter_mut().for_each(|side| side.broadcast_to("vecdot", all).expect(CHECKED));
    // Each side's loops carry the other's strides, so that both merge the same axes.
    let blocks = [0, 1].map(|own| {
        let axis = |axis: usize| (usize::from(axis + 1 == all.len()), sides[1 - own].layout().strides()[axis]);
        Blocks::new(&sides[own], &axis, false, 0)
    });
    let &[lanes, lane] = blocks[0].inner();
    let are_few = lanes.len < dot::SIDE_BY_SIDE && lane.len <= dot::LONGEST;
    let by_rows = lane.len >= SHORT_LANE && (lane.strides[..2] == [1, 1] || are_few);
    let is_small = lane.len <= PAIRWISE_ROWS && lanes.len * lane.len <= 2 * PAIRWISE_RUN;
    if !(by_rows || (is_small && lanes.len >= dot::SIDE_BY_SIDE && lanes.strides[..2] == [1, 1])) {
        return Err(out);
    }
    let work = (out.len() * lane.len).saturating_mul(2 * size_of::<T>());
    Ok(split::chunks(out, 1, work, &|first, out| {
        let (mut turn, mut start, mut out) = (first / lanes.len, first % lanes.len, out.writer());
        while out.room() > 0 {
            let count = out.room().min(lanes.len - start);
            let [a, b] = blocks.each_ref().map(|side| side.block([turn, 0], start..start + count, 0..lane.len).0);
            out.part(count, |out| if by_rows { dot::of_rows(out, a, b) } else { dot::side_by_side(out, a.t(), b.t()) });
            (turn, start) = (turn + 1, 0);
        }
        out.finish()
    }))
}
