//! Reads and writes elements at a block of listed positions. A position outside the source panics.

use super::copy::write_plane;
use super::elementwise::Binary;
use super::simd::{cache::prefetch_run, vectorized_to_256};
use crate::element::{Element, Integer, Number, cast};
use crate::storage::{AxisSlices, Blank, Iter, Targets, TargetsMut, Written};

/// The start of a listed slice is fetched early, and the processor finds the rest.
const PREFETCHED_BYTES: usize = 2048;
/// Slices that all lie within this many bytes are soon in the cache by themselves.
const CACHED_BYTES: usize = 64 << 10;
/// A list of this many positions takes much longer to copy than to start.
const JOINED_LIST: usize = 128;
/// A plane of this many elements is copied before a faster way could be chosen.
const SMALL_PLANE: usize = 32;

/// Copies what lies at each position of the axis, at one turn of the axes before it.
#[inline]
pub(crate) fn copy_slices<'o, T: Element>(
    out: Blank<'o, T>,
    slices: &AxisSlices<'_, T>,
    turn: usize,
    block: &[usize],
) -> Written<'o> {
    let ([count, rows, cols], first) = (slices.slice_dims(), slices.planes(turn, 0));
    let slice_len = count * rows * cols;
    if slice_len == 1 {
        return out.map(block, |&at| *first.plane(at).at(0, 0));
    }
    let out = out.plane(block.len(), slice_len);
    if slice_len == cols && first.strides()[2] == 1 {
        let bytes = slice_len * size_of::<T>();
        let ahead = (PREFETCHED_BYTES / bytes).clamp(2, 16);
        return out.by_rows(|number, out| {
            if let Some(&later) = block.get(number + ahead) {
                prefetch_run(first.plane(later).address(0, 0), bytes.min(PREFETCHED_BYTES) + 1);
            }
            out.copy_from(first.plane(block[number]).row(0))
        });
    }
    out.by_rows(|number, out| {
        out.chunks(rows * cols, |plane, out| {
            let planes = if plane == 0 { first } else { slices.planes(turn, plane) };
            let (out, plane) = (out.plane(rows, cols), planes.plane(block[number]));
            if rows * cols <= SMALL_PLANE {
                out.each(|row, col| *plane.at(row, col))
            } else {
                write_plane(out, plane, false)
            }
        })
    })
}

/// As [`copy_slices_of_turns`], from row-major elements that start at the first turn. The axis has `len` positions.
#[inline(never)]
pub(crate) fn copy_dense_slices<'o, T: Element>(
    out: Blank<'o, T>,
    src: &[T],
    [len, slice_len]: [usize; 2],
    block: &[usize],
) -> Written<'o> {
    #[inline(always)]
    fn arrays<'o, T: Element, const N: usize>(out: Blank<'o, T>, src: &[T], block: &[usize]) -> Written<'o> {
        let slices = src.as_chunks::<N>().0;
        out.arrays::<N>().map(block, |&at| slices[at])
    }

    // Several turns of a short list are one turn of a longer one.
    let mut room = [0; JOINED_LIST];
    let turns = (JOINED_LIST / block.len()).clamp(1, out.len() / slice_len / block.len());
    let (len, block) = if turns > 1 {
        let joined = (0..turns).flat_map(|turn| block.iter().map(move |&at| turn * len + at));
        room.iter_mut().zip(joined).for_each(|(slot, at)| *slot = at);
        (turns * len, &room[..turns * block.len()])
    } else {
        (len, block)
    };
    let bytes = slice_len * size_of::<T>();
    let ahead = if len * bytes > CACHED_BYTES { (PREFETCHED_BYTES / bytes).clamp(2, 16) } else { block.len() };
    out.chunks(block.len() * slice_len, |turn, out| {
        let (src, block) = (&src[turn * len * slice_len..], &block[..out.len() / slice_len]);
        match slice_len {
            1 => arrays::<T, 1>(out, src, block),
            2 => arrays::<T, 2>(out, src, block),
            3 => arrays::<T, 3>(out, src, block),
            4 => arrays::<T, 4>(out, src, block),
            _ => out.chunks(slice_len, |number, out| {
                if let Some(&later) = block.get(number + ahead) {
                    prefetch_run(src.as_ptr().wrapping_add(later * slice_len), bytes.min(PREFETCHED_BYTES) + 1);
                }
                out.copy_from(&src[block[number] * slice_len..][..slice_len])
            }),
        }
    })
}

/// As [`copy_slices`], for as many turns from `turn` on as `out` has room for.
#[inline]
pub(crate) fn copy_slices_of_turns<'o, T: Element>(
    out: Blank<'o, T>,
    slices: &AxisSlices<'_, T>,
    mut turn: usize,
    block: &[usize],
) -> Written<'o> {
    let slice_len: usize = slices.slice_dims().iter().product();
    if slice_len > 1 {
        return out.chunks(block.len() * slice_len, |later, out| copy_slices(out, slices, turn + later, block));
    }
    let mut out = out.writer();
    while out.room() > 0 {
        let lanes = slices.rows_from(turn);
        let rows = lanes.rows().min(out.room() / block.len());
        out.part(rows * block.len(), |out| {
            out.plane(rows, block.len()).by_rows(|row, out| out.map(block, |&at| *lanes.at(row, at)))
        });
        turn += rows;
    }
    out.finish()
}

#[inline]
pub(crate) fn take_dense<'o, T: Element>(out: Blank<'o, T>, elements: &[T], block: &[usize]) -> Written<'o> {
    out.map(block, |&at| elements[at])
}

/// Each turn of `elements` is one element.
#[inline]
pub(crate) fn take<'o, T: Element>(out: Blank<'o, T>, elements: &AxisSlices<'_, T>, block: &[usize]) -> Written<'o> {
    out.map(block, |&at| *elements.element(at))
}

/// The block starts at the index's row-major place `first`.
#[inline]
pub(crate) fn gather<'o, T: Element>(
    out: Blank<'o, T>,
    targets: &Targets<'_, T>,
    first: usize,
    block: &[usize],
) -> Written<'o> {
    let mut out = out.writer();
    targets.runs(first, block, |lanes, run| {
        if lanes.row_stride() == 0 && lanes.has_dense_rows() {
            out.part(run.len(), |out| take_dense(out, lanes.row(0), run));
        } else {
            out.part(run.len(), |out| out.map(run.iter().zip(0..lanes.rows()), |(&at, lane)| *lanes.at(lane, at)));
        }
    });
    out.finish()
}

/// Replaces each target by `f` of it and of the value for its place.
#[inline(never)]
pub(crate) fn spread<T: Element, F: Binary<T, Out = T>>(
    f: F,
    targets: &mut TargetsMut<'_, T>,
    first: usize,
    block: &[usize],
    values: &[T],
) {
    let mut values = values[..block.len()].iter();
    targets.each(first, block, |target| *target = f.apply(*target, *values.next().expect("a value for each")));
}

/// Adds one of `slices` for each position, to the slice of `dst` that lies `shift` further on, if there is one.
#[inline(never)]
pub(crate) fn add_slices<T: Number>(dst: &mut [T], shift: usize, block: &[usize], slices: &[T]) {
    let (slice_len, targets) = (slices.len() / block.len(), block.iter().map(move |at| at.wrapping_add(shift)));
    let count = dst.len() / slice_len;
    if slice_len == 1 {
        for (at, &value) in targets.zip(slices) {
            if let Some(sum) = dst.get_mut(at) {
                *sum = T::plus(*sum, value);
            }
        }
        return;
    }
    vectorized_to_256!(_ => {
        for (at, slice) in targets.zip(slices.chunks_exact(slice_len)) {
            if at < count {
                for (sum, &value) in dst[at * slice_len..][..slice_len].iter_mut().zip(slice) {
                    *sum = T::plus(*sum, value);
                }
            }
        }
    });
}

/// Fills `room` with the next elements, of which there must be enough.
#[inline]
pub(crate) fn next_values<'r, T: Copy>(elements: &mut Iter<'_, T>, room: &'r mut [T]) -> &'r [T] {
    let mut rest = &mut *room;
    while let len @ 1.. = elements.run_len().min(rest.len()) {
        let run = rest.split_off_mut(..len).expect("a part of the room");
        run.iter_mut().zip(elements.run(len)).for_each(|(slot, &element)| *slot = element);
    }
    assert!(rest.is_empty());
    room
}

pub(crate) fn widen<I: Integer>(out: &mut [usize], positions: &[I]) {
    vectorized_to_256!(_ => {
        for (out, &at) in out.iter_mut().zip(positions) {
            *out = cast(at);
        }
    });
}

/// Whether every position is in `0..len`. It compares in the index's own type, so that narrow ones fill the vectors.
pub(crate) fn all_below<I: Integer>(positions: &[I], len: usize) -> bool {
    let Some(last) = len.checked_sub(1) else { return positions.is_empty() };
    let last: I = num_traits::NumCast::from(last).unwrap_or(I::max_value());
    vectorized_to_256!(_ => {
        let mut any_outside = I::zero();
        for &at in positions {
            any_outside = any_outside | cast::<bool, I>((at < I::zero()) | (at > last));
        }
        any_outside == I::zero()
    })
}

/// Sets one element of each row to one.
#[inline]
pub(crate) fn mark<T: Element>(rows: &mut [T], width: usize, block: &[usize]) {
    rows.chunks_exact_mut(width).zip(block).for_each(|(row, &at)| row[at] = cast(true));
}
