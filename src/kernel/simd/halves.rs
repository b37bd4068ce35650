//! The processor's own conversions of `f16`. They give the same bits as [`cast`].

#![allow(unsafe_code)]

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use core::{arch::x86_64::*, mem::transmute_copy};

use core::ops::Range;

use super::Isa;
use crate::element::{DType, Element, cast};
use crate::storage::{Blank, Scratch, Written, write_into};

pub(crate) const fn is_f16<T: Element>() -> bool {
    matches!(T::DTYPE, DType::F16)
}

/// As [`cast`]. The compiler sees through this intrinsic, so a loop over it vectorises.
#[inline(always)]
pub(crate) fn widened<I: Isa, T: Element, W: Element>(_: I, x: T) -> W {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    if const { I::F16C && is_f16::<T>() } {
        // SAFETY: the token proves F16C, and an `f16` is 16 plain bits.
        return cast(unsafe { _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128(transmute_copy::<T, u16>(&x).into()))) });
    }
    cast(x)
}

/// Writes the [`cast`] of each element.
#[inline(always)]
pub(crate) fn narrow<'a, I: Isa, T: Element>(_: I, out: Blank<'a, T>, wide: &[f32]) -> Written<'a> {
    let mut out = out.writer();
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    if const { I::F16C && is_f16::<T>() } {
        let vectors = wide.as_chunks::<8>().0;
        out.part(
            8 * vectors.len(),
            #[inline(always)]
            |out| {
                out.arrays::<8>().map(
                    vectors,
                    #[inline(always)]
                    // SAFETY: the token proves F16C, and any 16 bytes are eight `f16`.
                    |x| unsafe { transmute_copy(&_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(transmute_copy(x))) },
                )
            },
        );
    }
    out.map(
        &wide[wide.len() - out.room()..],
        #[inline(always)]
        |&x| cast(x),
    );
    out.finish()
}

/// Writes the [`cast`] of `f` of each item. `items` gives those for a range of the result.
#[inline(always)]
pub(crate) fn map_narrowed<'a, I: Isa, T: Element, W: Element, Items: ExactSizeIterator>(
    isa: I,
    out: Blank<'a, T>,
    items: impl Fn(Range<usize>) -> Items,
    f: impl Fn(Items::Item) -> W,
) -> Written<'a> {
    /// Short, so that reading the operands and writing the result overlap.
    const LEN: usize = 128;
    if const { I::F16C && is_f16::<T>() } {
        let mut room = Scratch::<f32, { 4 * LEN }>::new();
        out.chunks(
            LEN,
            #[inline(always)]
            |number, out| {
                let items = items(number * LEN..number * LEN + out.len());
                let wide = write_into(
                    room.uninit(out.len()),
                    #[inline(always)]
                    |wide| {
                        wide.map(
                            items,
                            #[inline(always)]
                            |item| cast(f(item)),
                        )
                    },
                );
                narrow(isa, out, wide)
            },
        )
    } else {
        let items = items(0..out.len());
        out.map(
            items,
            #[inline(always)]
            |item| cast(f(item)),
        )
    }
}
