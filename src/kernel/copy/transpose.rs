//! Copies whose source is dense down the columns, and whose destination is dense along the rows.
//!
//! Elements are `W` bytes wide, and `N` of them fill a 16-byte lane.

use super::{Extent, Transfer};
use crate::kernel::packing::{has_large_room, with_packing_room};
use crate::kernel::simd::shuffle::{Shuffle, finish_streaming, stream_line};
use crate::kernel::simd::{Baseline, cache::prefetch_run, vectorized_to_256};

const STAGE_ROWS: usize = 128;
const RUN_BYTES: usize = 512;
/// An odd number of cache lines, so that the stage's rows use every cache set.
const PITCH_BYTES: usize = RUN_BYTES + 64;

pub(super) unsafe fn transpose<const W: usize, const N: usize>(job: Transfer<[u8; W]>, exceeds_cache: bool) {
    let is_large = job.rows.len * job.cols.len * W > 64 * 1024;
    // SAFETY: the caller vouches for the transfer.
    unsafe {
        if is_large && job.rows.len >= 16 && job.cols.len * W > 64 {
            // Half as many rows fit a small stack.
            let rows = if has_large_room() { STAGE_ROWS } else { STAGE_ROWS / 2 };
            with_packing_room::<[u8; W]>(rows * PITCH_BYTES / W, &mut |stage| {
                transpose_staged::<W, N>(job, exceeds_cache, stage.as_mut_ptr().cast(), rows);
            });
        } else {
            transpose_tile::<W, N>(job);
        }
    }
}

/// Passes tiles through a dense buffer, so that both sides are met in long runs. Far-apart rows often share a cache
/// set, and would evict each other if they were written a register at a time.
#[inline(never)]
unsafe fn transpose_staged<const W: usize, const N: usize>(
    job: Transfer<[u8; W]>,
    exceeds_cache: bool,
    stage: *mut [u8; W],
    stage_rows: usize,
) {
    let streams = exceeds_cache && cfg!(all(target_arch = "x86_64", target_feature = "sse2", not(miri)));
    // Streamed tiles overlap by a line, so that each row can be cut where its own lines start.
    let (size, pitch) = ([stage_rows, if streams { PITCH_BYTES } else { RUN_BYTES } / W], PITCH_BYTES / W);
    for col in (0..job.cols.len).step_by(RUN_BYTES / W) {
        for row in (0..job.rows.len).step_by(stage_rows) {
            let tile = job.tile([row, col], size);
            let inward = Transfer { to: stage, rows: Extent { to: pitch as isize, ..tile.rows }, ..tile };
            let outward = Transfer { from: stage, rows: Extent { from: pitch as isize, ..tile.rows }, ..tile };
            // SAFETY: the tile is part of the transfer, and fits the stage at this pitch.
            unsafe {
                transpose_tile::<W, N>(inward);
                if streams { stream_rows(outward, col == 0) } else { copy_rows(outward) }
            }
        }
    }
}

#[inline(always)]
unsafe fn copy_rows<const W: usize>(job: Transfer<[u8; W]>) {
    for row in 0..job.rows.len {
        let (from, to) = job.addresses(row, 0);
        // Runs this short end before the processor would begin to fetch them.
        prefetch_run(to.wrapping_offset(job.rows.to.wrapping_mul(2)), RUN_BYTES + 1);
        // SAFETY: the caller vouches for the transfer, whose rows are dense.
        unsafe { to.copy_from_nonoverlapping(from, job.cols.len) }
    }
}

/// Copies up to `RUN_BYTES` of each dense row, from its first whole cache line on, and in a first tile also what lies
/// before that. Whole lines go straight to memory: reading them in first would take as long as the rest.
#[inline(always)]
unsafe fn stream_rows<const W: usize>(job: Transfer<[u8; W]>, is_first: bool) {
    let len = job.cols.len * W;
    for row in 0..job.rows.len {
        let (from, to) = job.addresses(row, 0);
        let (from, to) = (from.cast::<u8>(), to.cast::<u8>());
        let start = (to.addr().wrapping_neg() % 64).min(len);
        let end = len.min(start + RUN_BYTES);
        let lines_end = end - (end - start) % 64;
        // SAFETY: the pieces lie in the row, and the middle one is whole lines, which nothing uses before the fence.
        unsafe {
            if is_first {
                to.copy_from_nonoverlapping(from, start);
            }
            for line in 0..(end - start) / 64 {
                stream_line(to.add(start + 64 * line), from.add(start + 64 * line));
            }
            if lines_end < end {
                to.add(lines_end).copy_from_nonoverlapping(from.add(lines_end), end - lines_end);
            }
        }
    }
    finish_streaming();
}

#[inline(never)]
unsafe fn transpose_tile<const W: usize, const N: usize>(job: Transfer<[u8; W]>) {
    let (rows, cols) = (job.rows.len, job.cols.len);
    let (is_source_dense, is_target_dense) = (job.cols.from == rows as isize, job.rows.to == cols as isize);
    // SAFETY: the caller vouches for the transfer, and each arm's guard is its function's requirement.
    unsafe {
        vectorized_to_256!(isa => match (rows, cols) {
            (2, _) if is_source_dense => deinterleave::<W, 2>(job),
            (3, _) if is_source_dense => deinterleave::<W, 3>(job),
            (4, _) if is_source_dense && N > 4 => deinterleave::<W, 4>(job),
            (_, 2) if is_target_dense => interleave::<W, 2>(job),
            (_, 3) if is_target_dense => interleave::<W, 3>(job),
            (_, 4) if is_target_dense && N > 4 => interleave::<W, 4>(job),
            _ if rows >= N && cols >= 2 * N => blocks::<_, W, N>(isa, job),
            _ if rows >= N && cols >= N => blocks::<_, W, N>(Baseline, job),
            _ if is_source_dense && rows < N && cols >= 3 * N => cut_blocks::<_, W, N>(isa, job),
            _ => job.copy_elements(),
        });
    }
}

/// Splits a dense source into `K` rows.
#[inline(always)]
unsafe fn deinterleave<const W: usize, const K: usize>(job: Transfer<[u8; W]>) {
    for col in 0..job.cols.len {
        for row in 0..K {
            // SAFETY: the position is inside the transfer.
            unsafe { job.to.offset(row as isize * job.rows.to).add(col).write(job.from.add(col * K + row).read()) }
        }
    }
}

/// Merges `K` columns into a dense destination.
#[inline(always)]
unsafe fn interleave<const W: usize, const K: usize>(job: Transfer<[u8; W]>) {
    for row in 0..job.rows.len {
        for col in 0..K {
            // SAFETY: the position is inside the transfer.
            unsafe { job.to.add(row * K + col).write(job.from.offset(col as isize * job.cols.from).add(row).read()) }
        }
    }
}

/// For a dense source with fewer rows than a block. Blocks read on into the next columns, and leave out those rows.
#[inline(always)]
unsafe fn cut_blocks<I: Shuffle, const W: usize, const N: usize>(isa: I, job: Transfer<[u8; W]>) {
    let width = N * I::LANES;
    let blocked = (job.cols.len - N / job.rows.len) / width * width;
    // SAFETY: a lane ends within `N / rows` columns after its own, and the transfer has those.
    unsafe {
        for col in (0..blocked).step_by(width) {
            let (from, to) = job.addresses(0, col);
            let steps = [job.cols.from * W as isize, job.rows.to * W as isize];
            block::<I, W, N>(isa, from.cast(), to.cast(), steps, job.rows.len);
        }
        job.tile([0, blocked], [N, usize::MAX]).copy_elements();
    }
}

/// Covers a transfer of at least one block with blocks. The last along each axis overlaps its neighbour.
#[inline(always)]
unsafe fn blocks<I: Shuffle, const W: usize, const N: usize>(isa: I, job: Transfer<[u8; W]>) {
    let width = N * I::LANES;
    let (last_row, last_col) = (job.rows.len - N, job.cols.len - width);
    let steps = [job.cols.from * W as isize, job.rows.to * W as isize];
    // A dense source is one stream, but is read too jumpily for the processor to see that.
    let streamed_bytes = if job.cols.from == job.rows.len as isize { width * job.rows.len * W } else { 0 };
    let mut col = 0;
    loop {
        let (mut from, mut to) = job.addresses(0, col);
        prefetch_run(from.wrapping_byte_add(4096), streamed_bytes);
        // SAFETY: each block lies inside the transfer.
        unsafe {
            for _ in 0..last_row.div_ceil(N) {
                block::<I, W, N>(isa, from.cast(), to.cast(), steps, N);
                (from, to) = (from.add(N), to.wrapping_offset(N as isize * job.rows.to));
            }
            let (from, to) = job.addresses(last_row, col);
            block::<I, W, N>(isa, from.cast(), to.cast(), steps, N);
        }
        if col == last_col {
            break;
        }
        col = last_col.min(col + width);
    }
}

/// Writes up to `N` rows of one register each.
#[inline(always)]
unsafe fn block<I: Shuffle, const W: usize, const N: usize>(
    isa: I,
    from: *const u8,
    to: *mut u8,
    steps: [isize; 2],
    rows: usize,
) {
    // SAFETY: the caller vouches for the block.
    unsafe {
        let mut lines = [isa.load_lanes(from, N as isize * steps[0]); N];
        for (i, line) in lines.iter_mut().enumerate().skip(1) {
            *line = isa.load_lanes(from.offset(i as isize * steps[0]), N as isize * steps[0]);
        }
        for (i, line) in isa.transpose_lanes::<W, N>(lines).into_iter().enumerate() {
            if i < rows {
                isa.store(to.offset(i as isize * steps[1]), line);
            }
        }
    }
}
