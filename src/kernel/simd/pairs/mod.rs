//! Vectors with a pair of 16-bit integers for each lane of `f32`, whose products add up exactly in 32 bits.
//!
//! Each lane has a line of bytes to itself. As they are read, four lanes hold 16 bytes of one line, and the lines take turns
//! over four vectors. [`Pairs::transposed`] and [`Pairs::folded`] bring each line's words or sums to its own lane.

#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
#[cfg(not(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")))]
mod portable;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86;

use core::marker::PhantomData;

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(crate) use x86::Vnni;

use super::vector::Vectors;
use crate::storage::Plane;

const MOST_LANES: usize = 16;

/// The `f32` vector of an instruction set.
pub(crate) type Floats<I> = <<I as Pairs>::Isa as Vectors<f32>>::Vector;

pub(crate) trait Pairs: Copy {
    type Isa: Vectors<f32>;
    /// Four bytes in each lane, which are also two little-endian halves.
    type Words: Copy;
    /// An `i32` in each lane.
    type Sums: Copy;
    const LANES: usize = Self::Isa::LANES;
    /// How many rows of two sums the registers hold beside their operands: 4, 6 or 8.
    const STRIP_ROWS: usize = 4;

    fn isa(self) -> Self::Isa;

    /// Runs `kernel` as a function of its own, compiled for this instruction set.
    #[inline(always)]
    fn enter_pairs<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.isa().outlined(kernel)
    }

    fn zeros(self) -> Self::Words;
    /// The 16 bytes from `offset` of each line. Panics unless the lines have them.
    fn read_words(self, lines: &Lines<'_>, offset: usize) -> [Self::Words; 4];
    /// The first word of each line, the second, and so on.
    fn transposed(self, words: [Self::Words; 4]) -> [Self::Words; 4];
    /// The little-endian `f16` at `offset` of each line. Panics unless the lines have it.
    fn read_scales(self, lines: &Lines<'_>, offset: usize) -> Floats<Self>;

    /// The low byte of each half, and the high one, as signed numbers.
    fn bytes(self, words: Self::Words) -> [Self::Words; 2];
    /// The four nibbles of each half, from the lowest, as unsigned numbers.
    fn nibbles(self, words: Self::Words) -> [Self::Words; 4];

    fn sums(self, start: i32) -> Self::Sums;
    /// Adds each lane's dot product with `pair`, for words that are transposed. No sum may overflow.
    fn add_products(self, sums: Self::Sums, words: Self::Words, pair: &Pair) -> Self::Sums;
    /// Adds each line's dot product with `pairs`, for words that are not. It is spread over the line's four lanes.
    fn add_line_products(self, sums: Self::Sums, words: Self::Words, pairs: &[Pair; 4]) -> Self::Sums;
    /// The total of each line's four lanes, plus `start`.
    fn folded(self, sums: [Self::Sums; 4], start: i32) -> Self::Sums;
    /// The nearest `f32`.
    fn to_floats(self, sums: Self::Sums) -> Floats<Self>;
}

/// Two factors, which one load brings to every lane.
#[derive(Clone, Copy, Default)]
#[repr(C, align(4))]
pub(crate) struct Pair(pub(crate) [i16; 2]);

/// A row of bytes for each lane.
pub(crate) struct Lines<'a> {
    starts: [*const u8; MOST_LANES],
    len: usize,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> Lines<'a> {
    /// Every `step`th row from `first` on. They must be dense. Lanes past the last row read that one again.
    #[inline(always)]
    pub(crate) fn new(rows: Plane<'a, u8>, first: usize, step: usize) -> Self {
        assert!(rows.has_dense_rows() && rows.rows() > 0);
        let mut starts = [core::ptr::null(); MOST_LANES];
        for lane in 0..MOST_LANES {
            starts[lane] = rows.address((first + lane * step).min(rows.rows() - 1), 0);
        }
        Self { starts, len: rows.cols(), borrow: PhantomData }
    }

    /// Gives the `N` bytes from `offset` of any lane's line.
    #[inline(always)]
    fn at<const N: usize>(&self, offset: usize) -> impl Fn(usize) -> [u8; N] {
        assert!(self.len >= N && offset <= self.len - N);
        #[inline(always)]
        // SAFETY: each line is `len` readable bytes, among which these lie.
        move |lane| unsafe { self.starts[lane].add(offset).cast::<[u8; N]>().read() }
    }
}

/// As [`vectorized!`](super::vectorized), for a kernel that is generic over [`Pairs`].
macro_rules! with_pairs {
    ($isa:ident => $body:expr) => {{
        use $crate::kernel::simd::{self, Level};
        match simd::level() {
            Level::Baseline($isa) => $body,
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2($isa) => $body,
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx512(wide) => match simd::pairs::Vnni::new(wide).ok_or(simd::Avx2::from(wide)) {
                Ok($isa) => $body,
                Err($isa) => $body,
            },
        }
    }};
}
pub(crate) use with_pairs;
