//! Products of small, dense matrices whose lengths are constants, compiled for each shape.

#![allow(unsafe_code)]

use crate::element::{Arithmetic, DType, Number, cast};
use crate::kernel::simd::{Baseline, Level, vector::Vectors, vectorized_to_256};
use crate::storage::{Blank, Written};

/// The lengths of a product.
pub(crate) trait ProductDims {
    const ROWS: usize;
    const DEPTH: usize;
    const COLS: usize;
    /// Whether a [`SmallKernel`] is the fastest way.
    const IS_SMALL: bool = Self::ROWS <= 24 && Self::DEPTH <= 24 && Self::COLS <= 24 && Self::DEPTH > 0;
}

/// Up to this many 16-byte multiplications, choosing wider vectors costs more than they save.
const MOST_INLINED: usize = 32;

/// The instruction set for a small product.
#[derive(Clone, Copy)]
pub(crate) struct SmallKernel(Level);

impl SmallKernel {
    /// Runs `body` inline, or else compiled for wider vectors where they pay.
    #[inline(always)]
    pub(crate) fn with<T: Number, L: ProductDims, R>(body: impl FnOnce(Self) -> R) -> R {
        if const { is_wide::<T, L>() } {
            vectorized_to_256!(isa => body(Self(isa.into())))
        } else {
            body(Self(Level::Baseline(Baseline)))
        }
    }

    #[inline(always)]
    pub(crate) fn multiply<'c, T: Number, L: ProductDims>(self, a: &[T], b: &[T], c: Blank<'c, T>) -> Written<'c> {
        assert!(
            L::DEPTH > 0
                && a.len() == L::ROWS * L::DEPTH
                && b.len() == L::DEPTH * L::COLS
                && c.len() == L::ROWS * L::COLS
        );
        macro_rules! in_vectors {
            ($float:ty) => {{
                // SAFETY: `T` is this type, the lengths were checked, and the tiles cover `c`.
                unsafe {
                    let (c, written) = c.assume_written();
                    let (a, b, c) = (a.as_ptr().cast::<$float>(), b.as_ptr().cast(), c.as_mut_ptr().cast());
                    if const { is_wide::<T, L>() } {
                        match self.0 {
                            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
                            Level::Avx2(isa) if const { takes_half_vectors::<T, L>() } => {
                                // Two tiles and no loop, so that the result is stored in its place and not copied there.
                                let (isa, upper) = (crate::kernel::simd::vector::HalfAvx2(isa), L::ROWS / 2);
                                tile::<_, _, L, 3, true>(isa, a, b, c, upper, 0);
                                let (a, c) = (a.add(upper * L::DEPTH), c.add(upper * L::COLS));
                                tile::<_, _, L, 3, true>(isa, a, b, c, L::ROWS - upper, 0);
                            }
                            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
                            Level::Avx2(isa) => tiles::<_, _, L, true>(isa, a, b, c),
                            _ => tiles::<_, _, L, true>(Baseline, a, b, c),
                        }
                    } else {
                        tiles::<_, _, L, false>(Baseline, a, b, c);
                    }
                    written
                }
            }};
        }
        if const { matches!(T::DTYPE, DType::F32) && L::COLS > 1 } {
            in_vectors!(f32)
        } else if const { matches!(T::DTYPE, DType::F64) && L::COLS > 1 } {
            in_vectors!(f64)
        } else {
            c.plane(L::ROWS, L::COLS).each(
                #[inline(always)]
                |row, col| {
                    let term = |k: usize| T::Acc::times(cast(a[row * L::DEPTH + k]), cast(b[k * L::COLS + col]));
                    cast((1..L::DEPTH).map(term).fold(term(0), T::Acc::plus))
                },
            )
        }
    }
}

const fn is_wide<T: Number, L: ProductDims>() -> bool {
    let row_bytes = L::COLS * size_of::<T>();
    matches!(T::DTYPE, DType::F32 | DType::F64) && row_bytes >= 32 && L::ROWS * L::DEPTH * row_bytes > 16 * MOST_INLINED
}

/// Whether a short product's rows are one and a half wide vectors. Those would overlap, and a load that spans two
/// recent stores waits for both to reach the cache, which stalls a chain of products for longer than width saves.
/// With more than six rows there is enough other work to hide the wait, and wide vectors are faster.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
const fn takes_half_vectors<T, L: ProductDims>() -> bool {
    L::COLS * size_of::<T>() == 48 && L::ROWS <= 6 && L::DEPTH <= 8
}

/// `IN_ORDER` keeps the compiler from reordering the work, which helps only when registers are short.
#[inline(always)]
unsafe fn tiles<T: Number, I: Vectors<T>, L: ProductDims, const IN_ORDER: bool>(
    isa: I,
    a: *const T,
    b: *const T,
    c: *mut T,
) {
    // SAFETY: the caller vouches for the matrices, and each band is part of them.
    unsafe {
        for pair in 0..L::COLS.div_ceil(I::LANES) / 2 {
            band::<T, I, L, 2, IN_ORDER>(isa, a, b, c, pair * 2 * I::LANES);
        }
        if const { L::COLS.div_ceil(I::LANES) % 2 == 1 } {
            band::<T, I, L, 1, IN_ORDER>(isa, a, b, c, (L::COLS - 1) / I::LANES * I::LANES);
        }
    }
}

/// All rows of `V` vectors of columns.
#[inline(always)]
unsafe fn band<T: Number, I: Vectors<T>, L: ProductDims, const V: usize, const IN_ORDER: bool>(
    isa: I,
    a: *const T,
    b: *const T,
    c: *mut T,
    col: usize,
) {
    let height = const { L::ROWS.div_ceil(if L::ROWS == 0 { 1 } else { L::ROWS.div_ceil(12 / V) }) };
    let mut row = 0;
    // SAFETY: the caller vouches for the matrices, and each tile is part of them.
    unsafe {
        while row < L::ROWS && row + height <= L::ROWS {
            tile::<T, I, L, V, IN_ORDER>(isa, a.add(row * L::DEPTH), b, c.add(row * L::COLS), height, col);
            row += height;
        }
        if row < L::ROWS {
            tile::<T, I, L, V, IN_ORDER>(isa, a.add(row * L::DEPTH), b, c.add(row * L::COLS), L::ROWS - row, col);
        }
    }
}

#[inline(always)]
unsafe fn tile<T: Number, I: Vectors<T>, L: ProductDims, const V: usize, const IN_ORDER: bool>(
    isa: I,
    a: *const T,
    b: *const T,
    c: *mut T,
    rows: usize,
    col: usize,
) {
    // A long row's last vector overlaps the one before. In inlined code it is cut short instead, so that the compiler
    // can keep the result in registers.
    let last_start = if IN_ORDER { L::COLS.saturating_sub(I::LANES) } else { usize::MAX };
    let starts: [usize; V] = core::array::from_fn(|v| (col + v * I::LANES).min(last_start));
    let (is_cut, rest) = (|v: usize| starts[v] + I::LANES > L::COLS, L::COLS % I::LANES);
    let mut right = [isa.splat(T::zero()); V];
    // A sum that starts from negative zero is its first term exactly, so the compiler drops that addition.
    let mut sums = [[isa.splat(T::negated(T::zero())); V]; 12];
    // SAFETY: the caller vouches for these rows, and no vector passes the end of one.
    unsafe {
        for k in 0..L::DEPTH {
            for v in 0..V {
                let from = b.add(k * L::COLS + starts[v]);
                right[v] = if is_cut(v) { isa.load_first(from, rest) } else { isa.load(from) };
            }
            for row in 0..rows {
                let left = isa.splat(a.add(row * L::DEPTH + k).read());
                for v in 0..V {
                    let sum = isa.mul_add(left, right[v], sums[row][v]);
                    sums[row][v] = if IN_ORDER { isa.in_register(sum) } else { sum };
                }
            }
        }
        for row in 0..rows {
            for v in 0..V {
                let to = c.add(row * L::COLS + starts[v]);
                if is_cut(v) { isa.store_first(to, rest, sums[row][v]) } else { isa.store(to, sums[row][v]) }
            }
        }
    }
}
