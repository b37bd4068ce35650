//! Turns pairs of elements by tabulated angles.

use super::simd::{Isa, cache::prefetch_run, halves::widened, vectorized_to_256};
use crate::element::{Float, cast};
use crate::storage::{Blank, Plane, Written};

/// Which two elements of a head a [`Rotary`](crate::Rotary) turns together. A model's weights suit only one way.
///
/// ```
/// # use shapebound::{Rotary, RotaryPairs, prelude::*};
/// let x = tensor![[1.0, 0.0, 0.0, 0.0]];
/// let turned = |pairs| x.rotary(&Rotary::new(Fixed::<4>, pairs, 1e4, 2)?, 1);
/// assert_eq!(turned(RotaryPairs::Halves)?.greater(0.0), tensor![[true, false, true, false]]);
/// assert_eq!(turned(RotaryPairs::Interleaved)?.greater(0.0), tensor![[true, true, false, false]]);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RotaryPairs {
    /// Of `n` pairs, pair `i` is the elements `i` and `n + i`, as in GPT-NeoX and in Hugging Face's Llama.
    Halves,
    /// Pair `i` is the elements `2 * i` and `2 * i + 1`, as in GPT-J and in Llama's GGUF files.
    Interleaved,
}

/// Turns each dense row by its row of `angles`, which holds the cosines and then the sines. Each sine is multiplied by
/// `sense`. Elements beyond the pairs are copied.
pub(crate) fn turn_rows<'a, T: Float>(
    out: Blank<'a, T>,
    src: Plane<'_, T>,
    angles: Plane<'_, T::Work>,
    (pairs, sense): (RotaryPairs, T::Work),
) -> Written<'a> {
    /// Heads that were cut from wider rows lie too far apart for the processor to find the next by itself.
    const ROWS_AHEAD: usize = 4;
    let bytes = if src.is_dense() { 0 } else { (src.cols() * size_of::<T>()).min(512) };
    vectorized_to_256!(isa => out.chunks(src.cols(), #[inline(always)] |row, out| {
        prefetch_run(src.address(row + ROWS_AHEAD, 0), bytes);
        turn_row(isa, out, src.row(row), angles.row(row), (pairs, sense))
    }))
}

#[inline(always)]
fn turn_row<'a, T: Float>(
    isa: impl Isa,
    out: Blank<'a, T>,
    row: &[T],
    angles: &[T::Work],
    (pairs, sense): (RotaryPairs, T::Work),
) -> Written<'a> {
    let (count, mut out) = (angles.len() / 2, out.writer());
    let ((cosines, sines), (row, rest)) = (angles.split_at(count), row.split_at(2 * count));
    let angles = cosines.iter().zip(sines);
    let turned = |own: T, other: T, cosine: T::Work, sine: T::Work| -> T {
        cast(widened::<_, _, T::Work>(isa, own) * cosine + widened::<_, _, T::Work>(isa, other) * sine)
    };
    match pairs {
        RotaryPairs::Halves => {
            let (front, back) = row.split_at(count);
            for (own, other, sense) in [(front, back, -sense), (back, front, sense)] {
                let items = own.iter().zip(other).zip(angles.clone());
                out.part(count, |out| out.map(items, |((&x, &y), (&cos, &sin))| turned(x, y, cos, sin * sense)));
            }
        }
        RotaryPairs::Interleaved => {
            let items = row.as_chunks().0.iter().zip(angles);
            out.part(2 * count, |out| {
                out.arrays().map(items, |(&[x, y], (&cos, &sin))| {
                    [turned(x, y, cos, -sin * sense), turned(y, x, cos, sin * sense)]
                })
            });
        }
    }
    out.map(rest, |&x| x);
    out.finish()
}
