//! Copies one strided plane into another.

#![allow(unsafe_code)]

#[cfg(test)]
mod tests;
mod transpose;

use core::{mem::MaybeUninit, ptr, slice};

use super::simd::vectorized_to_256;
use crate::element::is_element;
use crate::storage::{Blank, BlankPlane, Plane, PlaneMut, Written};

/// Copies between planes of equal lengths and any strides. `exceeds_cache` is for [`copy_part`].
#[inline]
pub(crate) fn write_plane<'a, T: Copy>(out: BlankPlane<'a, T>, src: Plane<'_, T>, exceeds_cache: bool) -> Written<'a> {
    // SAFETY: the copy checks that the lengths are equal, and writes every element.
    let (dst, written) = unsafe { out.assume_written() };
    copy_part(src, dst, exceeds_cache);
    written
}

/// Writes every element of `dst` from the same position of `src`. If the whole of which this is part `exceeds_cache`,
/// a transposition writes past the cache.
#[inline]
pub(crate) fn copy_part<T: Copy>(src: Plane<'_, T>, mut dst: PlaneMut<'_, MaybeUninit<T>>, exceeds_cache: bool) {
    let to = dst.address(0, 0).cast::<T>();
    let dst = dst.shared();
    assert!(src.rows() == dst.rows() && src.cols() == dst.cols());
    if src.rows() == 0 || src.cols() == 0 || size_of::<T>() == 0 {
        return;
    }
    let job = Transfer {
        from: src.address(0, 0),
        to,
        rows: Extent { len: src.rows(), from: src.row_stride(), to: dst.row_stride() },
        cols: Extent { len: src.cols(), from: src.col_stride(), to: dst.col_stride() },
    };
    // SAFETY: the planes vouch for every position, and an element is as many initialised bytes as it is wide. Other
    // types may hold padding or pointers, which must not pass through integer registers.
    unsafe {
        match size_of::<T>() {
            1 if is_element::<T>() => copy_1(job.cast(), exceeds_cache),
            2 if is_element::<T>() => copy_2(job.cast(), exceeds_cache),
            4 if is_element::<T>() => copy_4(job.cast(), exceeds_cache),
            8 if is_element::<T>() => copy_8(job.cast(), exceeds_cache),
            _ => job.normalized().copy_any(),
        }
    }
}

/// Entry points that are not generic, so that they are compiled once, in this crate.
macro_rules! widths {
    ($($name:ident: $width:literal, $per_lane:literal;)+) => {$(
        #[inline(never)]
        unsafe fn $name(job: Transfer<[u8; $width]>, exceeds_cache: bool) {
            let job = job.normalized();
            // SAFETY: the caller vouches for the transfer.
            unsafe {
                if job.cols.to == 1 && job.cols.from == 1 {
                    copy_dense_rows(job.cast(), $width);
                } else if job.cols.to == 1 && job.rows.from == 1 && job.cols.from != 0 && job.rows.len > 1 {
                    transpose::transpose::<$width, $per_lane>(job, exceeds_cache);
                } else {
                    vectorized_to_256!(_ => job.copy_stepped());
                }
            }
        }
    )+};
}
widths! {
    copy_1: 1, 16;
    copy_2: 2, 8;
    copy_4: 4, 4;
    copy_8: 8, 2;
}

/// One axis of a transfer: its length, and its stride on each side.
#[derive(Clone, Copy)]
struct Extent {
    len: usize,
    from: isize,
    to: isize,
}

/// A copy that is not empty. Its unsafe functions require that every position be readable at `from` and writable at
/// `to`, and that the two sides not overlap.
#[derive(Clone, Copy)]
struct Transfer<T> {
    from: *const T,
    to: *mut T,
    rows: Extent,
    cols: Extent,
}

impl<T: Copy> Transfer<T> {
    #[inline(always)]
    fn cast<U>(self) -> Transfer<U> {
        Transfer { from: self.from.cast(), to: self.to.cast(), rows: self.rows, cols: self.cols }
    }

    #[inline(always)]
    fn addresses(&self, row: usize, col: usize) -> (*const T, *mut T) {
        let (row, col) = (row as isize, col as isize);
        let from = self.from.wrapping_offset(row * self.rows.from + col * self.cols.from);
        (from, self.to.wrapping_offset(row * self.rows.to + col * self.cols.to))
    }

    /// At most `rows` by `cols` positions, starting from one that exists.
    #[inline(always)]
    fn tile(self, [row, col]: [usize; 2], [rows, cols]: [usize; 2]) -> Self {
        let (from, to) = self.addresses(row, col);
        let rows = Extent { len: rows.min(self.rows.len - row), ..self.rows };
        Self { from, to, rows, cols: Extent { len: cols.min(self.cols.len - col), ..self.cols } }
    }

    /// The same copy, with the destination's rows as long and dense as they can be, and walked forwards.
    #[inline(always)]
    fn normalized(mut self) -> Self {
        if self.cols.len == 1 || (self.rows.len > 1 && self.rows.to.unsigned_abs() < self.cols.to.unsigned_abs()) {
            (self.rows, self.cols) = (self.cols, self.rows);
        }
        if self.cols.len == 1 {
            self.cols = Extent { len: 1, from: 1, to: 1 };
        }
        if self.rows.len == 1 {
            self.rows = Extent { len: 1, from: 0, to: 0 };
        }
        if self.cols.to < 0 {
            (self.from, self.to) = self.addresses(0, self.cols.len - 1);
            (self.cols.from, self.cols.to) = (-self.cols.from, -self.cols.to);
        }
        let len = self.cols.len as isize;
        if self.rows.from == self.cols.from.wrapping_mul(len) && self.rows.to == self.cols.to.wrapping_mul(len) {
            self.cols.len *= self.rows.len;
            self.rows = Extent { len: 1, from: 0, to: 0 };
        } else if self.rows.from == -1 {
            (self.from, self.to) = self.addresses(self.rows.len - 1, 0);
            (self.rows.from, self.rows.to) = (1, -self.rows.to);
        }
        self
    }

    unsafe fn copy_any(self) {
        // SAFETY: the caller vouches for the transfer.
        unsafe {
            if self.cols.to == 1 && self.cols.from == 1 {
                copy_dense_rows(self.cast(), size_of::<T>());
            } else {
                self.copy_elements();
            }
        }
    }

    /// Gives the common steps loops of their own, which the compiler vectorizes.
    #[inline(always)]
    unsafe fn copy_stepped(self) {
        // SAFETY: the caller vouches for the transfer, and each arm passes its true strides.
        unsafe {
            match (self.cols.from, self.cols.to) {
                (0, 1) => self.fill_rows(),
                (-1, 1) if self.cols.len >= 8 => self.copy_rows(-1, 1),
                (2, 1) if self.cols.len >= 8 => self.copy_rows(2, 1),
                (3, 1) if self.cols.len >= 8 => self.copy_rows(3, 1),
                _ => self.copy_elements(),
            }
        }
    }

    #[inline(always)]
    unsafe fn copy_rows(self, from_step: isize, to_step: isize) {
        for row in 0..self.rows.len {
            let (from, to) = self.addresses(row, 0);
            for col in 0..self.cols.len as isize {
                // SAFETY: the position is inside the transfer.
                unsafe { to.offset(col * to_step).write(from.offset(col * from_step).read()) }
            }
        }
    }

    /// Repeats one element along each dense row.
    #[inline(always)]
    unsafe fn fill_rows(self) {
        #[inline(always)]
        unsafe fn by<T: Copy, const N: usize>(job: Transfer<T>) {
            for row in 0..job.rows.len {
                let (from, to) = job.addresses(row, 0);
                // SAFETY: a row has at least `N` elements, and each piece lies inside it.
                unsafe {
                    let piece = [from.read(); N];
                    to.cast::<[T; N]>().write(piece);
                    to.add(job.cols.len - N).cast::<[T; N]>().write(piece);
                }
            }
        }
        // SAFETY: the caller vouches for the transfer, and two pieces cover a row.
        unsafe {
            match self.cols.len {
                2..=4 => by::<T, 2>(self),
                5..=8 => by::<T, 4>(self),
                9..=16 => by::<T, 8>(self),
                17..=32 => by::<T, 16>(self),
                len => {
                    for row in 0..self.rows.len {
                        let (from, to) = self.addresses(row, 0);
                        slice::from_raw_parts_mut(to.cast(), len).fill(MaybeUninit::new(from.read()));
                    }
                }
            }
        }
    }

    /// Takes any strides. Works in tiles when the sides disagree on which axis is the near one, or rows are short.
    #[inline(never)]
    unsafe fn copy_elements(self) {
        const TILE: usize = 32;
        let is_short = self.cols.len < 8 && self.rows.len > self.cols.len;
        let is_crossed = self.rows.from != 0 && self.rows.from.unsigned_abs() < self.cols.from.unsigned_abs();
        let size = if is_short {
            [8 * TILE, TILE]
        } else if is_crossed {
            [TILE, TILE]
        } else {
            [self.rows.len, self.cols.len]
        };
        for row in (0..self.rows.len).step_by(size[0]) {
            for col in (0..self.cols.len).step_by(size[1]) {
                let mut tile = self.tile([row, col], size);
                if is_short {
                    (tile.rows, tile.cols) = (tile.cols, tile.rows);
                }
                // SAFETY: the tile is part of the transfer.
                unsafe { tile.copy_rows(tile.cols.from, tile.cols.to) }
            }
        }
    }
}

/// Panics unless the lengths are equal.
#[inline]
pub(crate) fn write_run<'a, T: Copy>(out: Blank<'a, T>, src: &[T]) -> Written<'a> {
    assert!(out.len() == src.len());
    // SAFETY: every byte of every element is copied.
    unsafe {
        let ((slots, written), bytes) = (out.assume_written(), size_of_val(src));
        copy_bytes(
            slice::from_raw_parts_mut(slots.as_mut_ptr().cast(), bytes),
            slice::from_raw_parts(src.as_ptr().cast(), bytes),
        );
        written
    }
}

/// `dst.copy_from_slice(src)`, but for one trap. glibc copies from about 2 KiB up with `rep movsb`, which on AMD's Zen runs
/// over ten times slower where the destination is a few bytes further into its page than the source.
#[inline]
fn copy_bytes(dst: &mut [MaybeUninit<u8>], src: &[MaybeUninit<u8>]) {
    let lead = dst.as_ptr().addr().wrapping_sub(src.as_ptr().addr()) % 4096;
    if cfg!(target_arch = "x86_64") && src.len() > 2048 && (1..32).contains(&lead) {
        copy_bytes_by_vectors(dst, src);
    } else {
        dst.copy_from_slice(src);
    }
}

#[inline(never)]
fn copy_bytes_by_vectors(dst: &mut [MaybeUninit<u8>], src: &[MaybeUninit<u8>]) {
    assert!(dst.len() == src.len());
    let ((dst_blocks, dst_rest), (src_blocks, src_rest)) = (dst.as_chunks_mut::<128>(), src.as_chunks::<128>());
    // Without `black_box`, the compiler turns the loop back into `memcpy`.
    dst_blocks.iter_mut().zip(src_blocks).for_each(|(to, from)| *to = *core::hint::black_box(from));
    dst_rest.copy_from_slice(src_rest);
}

/// Copies rows that are dense on both sides. Lengths and strides count elements of `width` bytes.
#[inline(never)]
unsafe fn copy_dense_rows(job: Transfer<MaybeUninit<u8>>, width: usize) {
    /// Rows up to this many bytes are copied faster than `memcpy` is called.
    const SHORT: usize = 512;
    let len = job.cols.len * width;
    let rows = Extent { len: job.rows.len, from: job.rows.from * width as isize, to: job.rows.to * width as isize };
    let job = Transfer { rows, cols: Extent { len, from: 1, to: 1 }, ..job };

    // SAFETY: the caller vouches for the transfer, and no piece is longer than a row.
    unsafe {
        if rows.len == 1 || len > SHORT || len == 1 {
            for row in 0..rows.len {
                let (from, to) = job.addresses(row, 0);
                copy_bytes(slice::from_raw_parts_mut(to, len), slice::from_raw_parts(from, len));
            }
        } else if rows.from == 0 && rows.to == len as isize && rows.len >= 64 && len < 32 {
            repeat_row(job);
        } else {
            vectorized_to_256!(_ => match len {
                ..4 => copy_ends::<2>(job),
                4..8 => copy_ends::<4>(job),
                8..16 => copy_ends::<8>(job),
                16..32 => copy_ends::<16>(job),
                32..=64 => copy_ends::<32>(job),
                65..=128 => copy_ends::<64>(job),
                129..=256 => copy_ends::<128>(job),
                _ => copy_ends::<256>(job),
            });
        }
    }
}

/// Copies rows of `N` to `2 * N` bytes as two pieces, which may overlap.
#[inline(always)]
unsafe fn copy_ends<const N: usize>(job: Transfer<MaybeUninit<u8>>) {
    let last = job.cols.len - N;
    for row in 0..job.rows.len {
        let (from, to) = job.addresses(row, 0);
        // SAFETY: both pieces lie inside the row.
        unsafe {
            ptr::copy_nonoverlapping(from, to, N);
            ptr::copy_nonoverlapping(from.add(last), to.add(last), N);
        }
    }
}

/// Fills a dense destination with copies of one row, by doubling what is written while that stays in the cache.
unsafe fn repeat_row(job: Transfer<MaybeUninit<u8>>) {
    let total = job.rows.len * job.cols.len;
    let (mut done, mut piece) = (job.cols.len, job.cols.len);
    // SAFETY: the destination is `total` adjacent bytes, and each piece is read from the part already written.
    unsafe {
        ptr::copy_nonoverlapping(job.from, job.to, done);
        while done < total {
            ptr::copy_nonoverlapping(job.to, job.to.add(done), piece.min(total - done));
            done += piece;
            if done <= 8192 {
                piece = done;
            }
        }
    }
}
