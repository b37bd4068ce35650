//! Keeps the elements, or the indices, where a mask is not zero. A mask is hard to predict, so it is read as words of bits,
//! and no loop branches on a single one.

use super::simd::vectorized_to_256;
use crate::element::{Element, cast};
use crate::layout::per_axis_with;
use crate::storage::{Blank, Writer, Written};

const WORD: usize = u64::BITS as usize;

pub(crate) fn count<M: Element>(mask: &[M]) -> usize {
    vectorized_to_256!(_ => {
        // Counting in bytes fills the vectors.
        let ((chunks, rest), mut total) = (mask.as_chunks::<{ 255 * 32 }>(), 0);
        for chunk in chunks.iter().map(|chunk| &chunk[..]).chain([rest]) {
            let ((rows, rest), mut lanes) = (chunk.as_chunks::<32>(), [0u8; 32]);
            for row in rows {
                // Otherwise the vectoriser runs down each lane.
                let row = core::hint::black_box(row);
                (0..32).for_each(|lane| lanes[lane] += u8::from(cast::<M, bool>(row[lane])));
            }
            total += lanes.iter().map(|&hits| usize::from(hits)).sum::<usize>() + rest.iter().filter(|&&x| cast(x)).count();
        }
        total
    })
}

/// A bit for each of at most [`WORD`] elements, from the lowest up.
#[inline(always)]
fn bits<M: Element>(mask: &[M]) -> u64 {
    let mut bytes = [0; WORD];
    bytes.iter_mut().zip(mask).for_each(|(byte, &x)| *byte = cast::<M, bool>(x).into());
    // The product has the low bit of each of eight bytes in its top one.
    let packed = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    bytes.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | packed(eight))
}

/// Calls `visit` with the first position and the bits of each word.
#[inline(always)]
fn each_word<M: Element>(mask: &[M], mut visit: impl FnMut(usize, u64)) {
    let (words, rest) = mask.as_chunks::<WORD>();
    let last = bits(rest);
    for number in 0..words.len() + 1 {
        visit(number * WORD, words.get(number).map_or(last, |word| bits(word)));
    }
}

/// Takes the lowest bit out, and gives its position.
#[inline(always)]
fn take_lowest(bits: &mut u64) -> usize {
    let at = bits.trailing_zeros();
    *bits &= bits.wrapping_sub(1);
    at as usize
}

pub(crate) fn keep<'o, T: Element>(out: Blank<'o, T>, src: &[T], mask: &[bool]) -> Written<'o> {
    /// With no more misses than this in a word, the runs between them are copied whole.
    const FEW_MISSES: u32 = 4;
    vectorized_to_256!(_ => {
        let (mut out, mut run_start) = (out.writer(), None);
        let end_run = |out: &mut Writer<'_, T>, start: Option<usize>, end: usize| {
            let run = &src[start.unwrap_or(end)..end];
            out.part(run.len(), |out| out.copy_from(run));
        };
        each_word(mask, #[inline(always)] |first, mut hits| {
            if hits.count_zeros() > FEW_MISSES {
                if run_start.is_some() {
                    end_run(&mut out, run_start.take(), first);
                }
                let src = &src[first..];
                out.part(hits.count_ones() as usize, |out| out.each(|_| src[take_lowest(&mut hits)]));
                return;
            }
            let mut misses = !hits;
            run_start.get_or_insert(first);
            while misses != 0 {
                let miss = first + take_lowest(&mut misses);
                end_run(&mut out, run_start.replace(miss + 1), miss.min(src.len()));
                run_start = run_start.filter(|&start| start < src.len());
            }
        });
        out.finish()
    })
}

/// Calls `visit` with runs of the flat positions of the hits, in a mask that starts at `start`.
pub(crate) fn find<M: Element>(mask: &[M], start: usize, visit: &mut dyn FnMut(&[usize])) {
    let (mut places, mut found) = ([0; 4 * WORD], 0);
    each_word(mask, |first, mut hits| {
        while hits != 0 {
            places[found] = start + first + take_lowest(&mut hits);
            found += 1;
        }
        if found + WORD > places.len() {
            visit(&places[..core::mem::take(&mut found)]);
        }
    });
    visit(&places[..found]);
}

/// Writes the index of each of these rising flat positions.
pub(crate) fn locate(out: &mut Writer<'_, usize>, dims: &[usize], places: &[usize]) {
    let (&cols, outer_dims) = dims.split_last().expect("an axis");
    let (outer, mut row_start) = (&mut per_axis_with(outer_dims.len(), |_| 0)[..], 0);
    out.part(places.len() * dims.len(), |out| {
        out.plane(places.len(), dims.len()).by_rows(|hit, out| {
            let mut col = places[hit] - row_start;
            if col >= cols {
                let mut carry = col / cols;
                (row_start, col) = (row_start + carry * cols, col % cols);
                for (at, &len) in outer.iter_mut().zip(outer_dims).rev() {
                    (*at, carry) =
                        if *at + carry < len { (*at + carry, 0) } else { ((*at + carry) % len, (*at + carry) / len) };
                }
            }
            out.each(|axis| outer.get(axis).copied().unwrap_or(col))
        })
    });
}
