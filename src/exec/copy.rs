//! Copies between layouts.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use super::{Job, job, tiles};
use crate::element::{Element, is_plain};
use crate::error::Result;
use crate::kernel::copy::copy_bytes;
use crate::layout::{PerAxis, per_axis, rules};
use crate::storage::{Blank, NoMemory, Strided, StridedMut, Written, fresh, with_buffer, with_scratch, write_into};

/// A row-major copy with the lengths `dims`, which must hold as many elements as `src`.
pub(crate) fn cloned<'a, T: Clone>(op: &'static str, src: Strided<'a, T>, dims: &[usize]) -> impl Job<T> + use<'a, T> {
    job(op, per_axis(dims), move |out| clone_into(out, &src))
}

/// Writes all of `out` with clones of `src`'s elements, in row-major order.
pub(crate) fn clone_into<T: Clone>(out: &mut [MaybeUninit<T>], src: &Strided<'_, T>) {
    if !copy_if_plain(StridedMut::from_slice(out, src.dims()), src) {
        match src.as_slice() {
            Some(dense) => fresh::write_all(out, dense.iter().cloned()),
            None => fresh::write_all(out, src.iter().cloned()),
        }
    }
}

/// Lends the elements in row-major order, from a copy if they do not lie so.
pub(super) fn with_dense<T: Element>(source: &Strided<'_, T>, body: &mut dyn FnMut(&[T])) {
    #[cold]
    fn copied<T: Element>(source: &Strided<'_, T>, body: &mut dyn FnMut(&[T])) {
        with_scratch(source.layout().len(), |dense| {
            clone_into(dense, source);
            // SAFETY: just written.
            body(unsafe { dense.assume_init_ref() });
        });
    }
    match source.as_slice() {
        Some(dense) => body(dense),
        None => copied(source, body),
    }
}

/// Writes every element of `dst` from `src`, which must broadcast to it, on the parallel kernels.
/// Does nothing and returns `false` unless `T` [`is_plain`].
pub(crate) fn copy_if_plain<T>(dst: StridedMut<'_, MaybeUninit<T>>, src: &Strided<'_, T>) -> bool {
    /// # Safety
    /// `T` must be plain, and exactly as wide and at least as aligned as `Word`.
    unsafe fn as_words<T, Word>(
        dst: StridedMut<'_, MaybeUninit<T>>,
        src: &Strided<'_, T>,
        copy: fn(StridedMut<'_, MaybeUninit<Word>>, &Strided<'_, Word>),
    ) {
        let (to, from) = (dst.shared().layout(), src.layout());
        let rebased = |layout: &crate::layout::Layout| crate::layout::Layout::new(layout.dims(), layout.strides());
        // SAFETY: the same elements, as words that hold all of their bits.
        unsafe {
            let dst = StridedMut::new(dst.shared().origin().cast_mut().cast(), rebased(to));
            copy(dst, &Strided::new(src.origin().cast(), rebased(from)));
        }
    }

    if !is_plain::<T>() {
        return false;
    }
    // SAFETY: `T` is plain, and each arm checks the width and alignment.
    unsafe {
        match const { (size_of::<T>(), align_of::<T>()) } {
            (1, _) => as_words(dst, src, copy_1),
            (2, 2) => as_words(dst, src, copy_2),
            (4, 4) => as_words(dst, src, copy_4),
            (8, align) if align == align_of::<u64>() => as_words(dst, src, copy_8),
            #[cfg(feature = "complex")]
            (8, 4) => as_words(dst, src, tiles::copy::<num_complex::Complex<f32>>),
            #[cfg(feature = "complex")]
            (16, align) if align == align_of::<f64>() => as_words(dst, src, tiles::copy::<num_complex::Complex<f64>>),
            _ => return false,
        }
    }
    true
}

/// Writes all of `out` in `rounds` rounds of one block from each part, in the order of its memory.
/// Does nothing and returns `false` unless `T` [`is_plain`] and every part is row-major.
pub(crate) fn interleave_if_plain<T>(out: &mut [MaybeUninit<T>], parts: &[Strided<'_, T>], rounds: usize) -> bool {
    type Byte = MaybeUninit<u8>;
    const LINE: usize = 64;

    fn interleave(out: &mut [Byte], parts: &[&[Byte]], rounds: usize) {
        assert!(parts.iter().all(|part| part.len().is_multiple_of(rounds)));
        assert!(parts.iter().map(|part| part.len()).sum::<usize>() == out.len());
        let (round_len, work) = (out.len() / rounds, out.len().saturating_mul(2));
        super::parallel::chunks(out, LINE, work, &|line, mut run| {
            let (mut round, mut skipped) = (line * LINE / round_len, line * LINE % round_len);
            while !run.is_empty() {
                for part in parts {
                    let len = part.len() / rounds;
                    let block = &part[round * len..][skipped.min(len)..len];
                    let (front, rest) = run.split_at_mut(block.len().min(run.len()));
                    copy_bytes(front, &block[..front.len()]);
                    (run, skipped) = (rest, skipped.saturating_sub(len));
                }
                round += 1;
            }
        });
    }

    if !is_plain::<T>() || parts.iter().any(|part| part.as_slice().is_none()) {
        return false;
    }
    // SAFETY: `T` is plain, so its bytes are all there is to it.
    let bytes = |part: &[T]| unsafe { core::slice::from_raw_parts(part.as_ptr().cast::<Byte>(), size_of_val(part)) };
    let parts: PerAxis<_> = parts.iter().filter_map(Strided::as_slice).map(bytes).collect();
    // SAFETY: the same memory, which may hold any bytes.
    interleave(unsafe { core::slice::from_raw_parts_mut(out.as_mut_ptr().cast(), size_of_val(out)) }, &parts, rounds);
    true
}

/// Not generic, so that they are compiled once, in this crate.
macro_rules! widths {
    ($($name:ident $word:ty),+) => {$(
        #[inline(never)]
        fn $name(dst: StridedMut<'_, MaybeUninit<$word>>, src: &Strided<'_, $word>) {
            tiles::copy(dst, src);
        }
    )+};
}
widths!(copy_1 u8, copy_2 u16, copy_4 u32, copy_8 u64);

/// Writes every element of `dst` from `src`, which must broadcast to it.
pub(crate) fn copy<T: Element>(dst: StridedMut<'_, MaybeUninit<T>>, src: &Strided<'_, T>) {
    assert!(copy_if_plain(dst, src));
}

/// Replaces the elements of `dst` by clones of those of `src`.
pub(crate) fn assign<T: Clone>(op: &'static str, dst: StridedMut<'_, T>, mut src: Strided<'_, T>) -> Result<()> {
    rules::broadcast_into(op, src.dims(), dst.dims())?;
    if is_plain::<T>() {
        // SAFETY: a copy writes only initialised values.
        assert!(copy_if_plain(unsafe { dst.into_uninit() }, &src));
    } else {
        src.broadcast_to(op, dst.dims())?;
        dst.into_elements().zip(src.iter()).for_each(|(old, new)| old.clone_from(new));
    }
    Ok(())
}

/// Writes all of `out` with clones of one value.
#[inline]
pub(crate) fn fill<T: Clone>(out: &mut [MaybeUninit<T>], value: &T) {
    #[inline(never)]
    fn on_threads<T>(out: &mut [MaybeUninit<T>], value: &T) -> bool {
        let len = out.len();
        copy_if_plain(StridedMut::from_slice(out, &[len]), &Strided::scalar(value))
    }
    if !(size_of_val(out) >= super::parallel::PARALLEL_FROM && on_threads(out, value)) {
        fresh::write_all(out, (0..out.len()).map(|_| value.clone()));
    }
}

/// Writes all of `out` with the element for each index, in row-major order. `out` must not be empty.
///
/// The loops carry no index from one turn to the next, so with constant lengths they unroll into plain moves. If
/// `element` panics, what was written is not dropped.
#[inline(always)]
pub(crate) fn tabulate<T, I: Copy + AsRef<[usize]> + AsMut<[usize]>>(
    out: &mut [MaybeUninit<T>],
    dims: I,
    mut element: impl FnMut(I) -> T,
) {
    let (&cols, outer) = dims.as_ref().split_last().unwrap_or((&1, &[]));
    assert!(out.len().is_multiple_of(cols));
    for row in 0..out.len() / cols {
        let (mut index, mut rest) = (dims, row);
        for axis in (0..outer.len()).rev() {
            (index.as_mut()[axis], rest) = (if axis == 0 { rest } else { rest % outer[axis] }, rest / outer[axis]);
        }
        for col in 0..cols {
            if let Some(last) = index.as_mut().last_mut() {
                *last = col;
            }
            out[row * cols + col].write(element(index));
        }
    }
}

/// Lends the elements in row-major order, from a copy if they do not lie so.
#[allow(dead_code)]
pub(super) fn with_slice<T: Element, R>(
    source: &Strided<'_, T>,
    body: impl FnOnce(&[T]) -> core::result::Result<R, NoMemory>,
) -> core::result::Result<R, NoMemory> {
    match source.as_slice() {
        Some(dense) => body(dense),
        None => with_buffer(source.layout().len(), |room| body(write_into(room, |out| write_clones(out, source)))),
    }
}

/// Writes clones of `src`'s elements, in row-major order.
pub(crate) fn write_clones<'a, T: Clone>(out: Blank<'a, T>, src: &Strided<'_, T>) -> Written<'a> {
    // SAFETY: `clone_into` writes every element.
    let (slots, written) = unsafe { out.assume_written() };
    clone_into(slots, src);
    written
}

/// Writes clones of one value, on several threads if they are many.
#[inline]
#[allow(dead_code)]
pub(crate) fn write_repeated<'a, T: Clone>(out: Blank<'a, T>, value: &T) -> Written<'a> {
    // SAFETY: `fill` writes every element.
    let (slots, written) = unsafe { out.assume_written() };
    fill(slots, value);
    written
}
