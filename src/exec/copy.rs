//! Copies between layouts.

use super::job::{Job, job};
use super::{parallel, split, tiles};
use crate::element::{Element, is_element};
use crate::error::Result;
use crate::kernel::copy::write_run;
use crate::layout::{Layout, Loop, Nest, PerAxis, per_axis, rules};
use crate::storage::{
    Alike, Blank, BlankStrided, NoMemory, Runs, Strided, StridedMut, TILE_BYTES, Written, with_buffer, write_into,
};

/// A row-major copy with the lengths `dims`, which must hold as many elements as `src`.
pub(crate) fn cloned<'a, T: Clone>(op: &'static str, src: Strided<'a, T>, dims: &[usize]) -> impl Job<T> + use<'a, T> {
    job(op, per_axis(dims), move |out| write_clones(out, &src))
}

/// As [`cloned`], where the caller keeps the source and the lengths.
#[inline]
pub(crate) fn cloned_in<T: Clone>(op: &'static str, src: &Strided<'_, T>, dims: &[usize]) -> impl Job<T> {
    job(op, dims, |out| write_clones(out, src))
}

/// Writes clones of `src`'s elements, in row-major order.
pub(crate) fn write_clones<'a, T: Clone>(out: Blank<'a, T>, src: &Strided<'_, T>) -> Written<'a> {
    /// Planning a copy takes about as long as moving this many bytes.
    const FEW_BYTES: usize = 4096;
    match src.as_slice() {
        Some(dense) if size_of_val(dense) <= FEW_BYTES || !is_element::<T>() => out.clone_from(dense),
        _ if is_element::<T>() => write_elements(out.strided(src.dims()), src),
        _ => out.map(src.iter(), T::clone),
    }
}

/// Writes clones of one value, on several threads if they are many.
#[inline]
pub(crate) fn write_repeated<'a, T: Clone>(out: Blank<'a, T>, value: &T) -> Written<'a> {
    #[inline(never)]
    fn on_threads<'a, T>(out: Blank<'a, T>, value: &T) -> Written<'a> {
        let len = out.len();
        write_elements(out.strided(&[len]), &Strided::scalar(value))
    }
    let len = out.len();
    if len * size_of::<T>() >= parallel::PARALLEL_FROM && is_element::<T>() {
        on_threads(out, value)
    } else {
        out.map(0..len, |_| value.clone())
    }
}

/// Lends the elements in row-major order, from a copy if they do not lie so.
#[inline]
pub(super) fn with_slice<T: Element, R>(
    source: &Strided<'_, T>,
    body: impl FnOnce(&[T]) -> core::result::Result<R, NoMemory>,
) -> core::result::Result<R, NoMemory> {
    match source.as_slice() {
        Some(dense) => body(dense),
        None => with_buffer(source.layout().len(), |room| body(write_into(room, |out| write_clones(out, source)))),
    }
}

/// As [`with_slice`], for one piece of the source.
#[cfg(feature = "alloc")]
pub(crate) fn with_piece<T: Element, R>(
    source: &Strided<'_, T>,
    (pieces, number): (&crate::layout::Pieces, usize),
    body: impl FnOnce(&[T]) -> core::result::Result<R, NoMemory>,
) -> core::result::Result<R, NoMemory> {
    let mut piece = source.clone();
    pieces.narrow(piece.relayout(), number);
    with_slice(&piece, body)
}

/// Copies `src`, which must broadcast to `out`, on the parallel kernels. Panics unless `T` is an [`Element`].
pub(super) fn write_elements<'a, T>(out: BlankStrided<'a, T>, src: &Strided<'_, T>) -> Written<'a> {
    #[inline(always)]
    fn through<'a, T, Word: Element>(
        copy: for<'b> fn(BlankStrided<'b, Word>, &Strided<'_, Word>) -> Written<'b>,
        out: BlankStrided<'a, T>,
        src: &Strided<'_, T>,
    ) -> Written<'a> {
        let alike = Alike::<T, Word>::new().expect("an element type");
        alike.write_strided(out, |out| copy(out, &alike.strided(src)))
    }

    match const { (size_of::<T>(), align_of::<T>()) } {
        (1, _) if Alike::<T, bool>::new().is_some() => through(copy_bools, out, src),
        (1, _) => through(copy_1, out, src),
        (2, _) => through(copy_2, out, src),
        (4, _) => through(copy_4, out, src),
        (8, align) if align == align_of::<u64>() => through(copy_8, out, src),
        #[cfg(feature = "complex")]
        (8, _) => through(tiles::copy::<num_complex::Complex<f32>>, out, src),
        #[cfg(feature = "complex")]
        (16, _) => through(tiles::copy::<num_complex::Complex<f64>>, out, src),
        _ => unreachable!("an element type"),
    }
}

/// Tiles have two axes. Where every axis that would suit one is short, runs of several are gathered instead.
fn by_runs_or_tiles<'a, T: Element>(out: BlankStrided<'a, T>, src: &Strided<'_, T>) -> Written<'a> {
    let Some(run_len) = run_of_short_axes(src.layout()) else { return tiles::copy(out, src) };
    match out.into_run(src.dims()) {
        Ok(out) => by_runs(out, src, run_len),
        Err(out) => tiles::copy(out, src),
    }
}

/// The most elements of a run, whose offsets are listed on the stack.
const LONGEST_RUN: usize = TILE_BYTES / 32;

/// The length of the runs in which a row-major copy is best gathered, if any.
fn run_of_short_axes(src: &Layout) -> Option<usize> {
    /// With fewer elements, a tile or a run spends its time starting.
    const WORTH_STARTING: usize = 64;

    if src.dims().len() < 3 || src.len() < 4 * WORTH_STARTING {
        return None;
    }
    let mut outer =
        Nest::new(src.dims().iter().zip(src.strides()).map(|(&len, &stride)| Loop { len, strides: [stride, 0, 0, 0] }));
    let cols = outer.take_innermost();
    let nearest = outer.loops().iter().filter(|each| each.reach(0) != 0).min_by_key(|each| each.reach(0))?;
    let is_copied_by_rows = cols.reach(0) == 1 && cols.len >= 8;
    if is_copied_by_rows || nearest.len.saturating_mul(cols.len) >= WORTH_STARTING {
        return None;
    }
    // Listing the offsets costs as much as copying one run.
    let most = LONGEST_RUN.min(src.len() / 4);
    let lens = outer.loops().iter().rev().scan(cols.len, |len, each| {
        *len *= each.len;
        Some(*len)
    });
    lens.take_while(|&len| len <= most).last().filter(|&len| len >= WORTH_STARTING / 2)
}

#[inline(never)]
fn by_runs<'a, T: Element>(out: Blank<'a, T>, src: &Strided<'_, T>, run_len: usize) -> Written<'a> {
    let mut table = [0; LONGEST_RUN];
    let runs = Runs::new(src, &mut table[..run_len]);
    let work = out.len().saturating_mul(48);
    split::chunks(out, runs.run_len(), work, &|first, out| {
        out.chunks(runs.run_len(), |number, out| out.map(runs.run(first + number), |&element| element))
    })
}

/// Not generic, so that they are compiled once, in this crate.
macro_rules! widths {
    ($($name:ident $word:ty),+) => {$(
        #[inline(never)]
        fn $name<'a>(out: BlankStrided<'a, $word>, src: &Strided<'_, $word>) -> Written<'a> {
            by_runs_or_tiles(out, src)
        }
    )+};
}
widths!(copy_bools bool, copy_1 u8, copy_2 u16, copy_4 u32, copy_8 u64);

/// Writes `rounds` rounds of one block from each part. Panics unless `T` is an [`Element`] and every part is row-major.
pub(super) fn interleave<'a, T>(out: Blank<'a, T>, parts: &[Strided<'_, T>], rounds: usize) -> Written<'a> {
    const LINE: usize = 64;

    fn by_bytes<'a, Byte: Element>(out: Blank<'a, Byte>, parts: &[&[Byte]], rounds: usize) -> Written<'a> {
        assert!(parts.iter().all(|part| part.len().is_multiple_of(rounds)));
        assert!(parts.iter().map(|part| part.len()).sum::<usize>() == out.len());
        let (round_len, work) = (out.len() / rounds, out.len().saturating_mul(2));
        split::chunks(out, LINE, work, &|line, run| {
            let (mut round, mut skipped, mut run) = (line * LINE / round_len, line * LINE % round_len, run.writer());
            while run.room() > 0 {
                for part in parts {
                    let len = part.len() / rounds;
                    let block = &part[round * len..][skipped.min(len)..len];
                    let block = &block[..block.len().min(run.room())];
                    run.part(block.len(), |out| write_run(out, block));
                    skipped = skipped.saturating_sub(len);
                }
                round += 1;
            }
            run.finish()
        })
    }

    #[inline]
    fn through<'a, T, Byte: Element>(out: Blank<'a, T>, parts: &[Strided<'_, T>], rounds: usize) -> Written<'a> {
        let alike = Alike::<T, Byte>::new().expect("an element type");
        let parts: PerAxis<_> = parts.iter().map(|part| alike.slice(part.as_slice().expect("a dense part"))).collect();
        alike.write(out, |out| by_bytes(out, &parts, rounds))
    }

    if const { size_of::<T>() == 1 } && Alike::<T, bool>::new().is_some() {
        through::<T, bool>(out, parts, rounds)
    } else {
        through::<T, u8>(out, parts, rounds)
    }
}

/// Replaces the elements of `dst` by clones of those of `src`.
pub(crate) fn assign<T: Clone>(op: &'static str, dst: StridedMut<'_, T>, mut src: Strided<'_, T>) -> Result<()> {
    rules::broadcast_into(op, src.dims(), dst.dims())?;
    if is_element::<T>() {
        BlankStrided::overwrite(dst, |out| write_elements(out, &src));
    } else {
        src.broadcast_to(op, dst.dims())?;
        dst.into_elements().zip(src.iter()).for_each(|(old, new)| old.clone_from(new));
    }
    Ok(())
}
