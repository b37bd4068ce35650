//! A block of keys or values, as the right operand of attention's products.

use num_traits::{Float as _, One, Zero};

use super::{CHUNK, room::Room};
use crate::element::math::Math;
use crate::element::{Float, cast};
use crate::kernel::copy::write_plane;
use crate::kernel::gemm::{panels::Panels, short_rows};
use crate::kernel::simd::{Isa, auto_vectorized, halves::widened};
use crate::storage::{Alike, Blank, Plane, PlaneMut, Written, write_into};

/// Each product takes as many of its first rows and columns as the other operands have.
pub(crate) enum Factor<'a, T: Float> {
    /// For so few queries that packing would take longer than multiplying.
    InPlace(Plane<'a, T>),
    Packed(Panels<'a, T::Work>),
}

impl<'a, T: Float> Factor<'a, T> {
    const IS_WIDENED: bool = size_of::<T>() < size_of::<T::Work>();

    /// The piece that [`Self::new`] takes.
    pub(crate) fn room(dims: [usize; 2], is_packed: bool) -> usize {
        let copies = usize::from(is_packed) * (1 + usize::from(Self::IS_WIDENED));
        Panels::<T::Work>::room(dims).saturating_mul(copies)
    }

    pub(crate) fn new(b: Plane<'a, T>, is_packed: bool, room: &mut Room<'a, T::Work>) -> Self {
        if !is_packed {
            return Self::InPlace(b);
        }
        let (panels, stage) = room.take(Self::room(b.dims(), true)).split_at_mut(Panels::<T::Work>::room(b.dims()));
        let wide = if const { Self::IS_WIDENED } {
            let lying = if b.has_dense_rows() { b } else { b.t() };
            let wide = write_into(&mut stage[..b.rows() * b.cols()], |out| write_scaled(out, lying, T::Work::one()));
            let wide = Plane::from_slice(wide, lying.rows(), lying.cols());
            if b.has_dense_rows() { wide } else { wide.t() }
        } else {
            Alike::new().expect("one type").plane(b)
        };
        Self::Packed(Panels::new(wide, panels))
    }

    /// `c = a * self`. In place, its columns must be dense.
    pub(crate) fn write_product(&self, a: Plane<'_, T::Work>, c: PlaneMut<'_, T::Work>) {
        match self {
            Self::InPlace(b) => short_rows::write_dots(a, b.t().block(0..c.shared().cols(), 0..b.rows()), c),
            Self::Packed(b) => b.multiply(a, c, false),
        }
    }

    /// `c += a * self`. In place, its rows must be dense.
    pub(crate) fn add_product(&self, a: Plane<'_, T::Work>, c: PlaneMut<'_, T::Work>) {
        match self {
            Self::InPlace(b) => short_rows::add_multiples(a, b.block(0..a.cols(), 0..b.cols()), c),
            Self::Packed(b) => b.multiply(a, c, true),
        }
    }
}

/// One row of [`Factor::add_product`], in the same order, without the terms whose marks are minus infinity.
#[inline(never)]
pub(crate) fn add_visible<T: Float>(weights: &[T::Work], marks: &[T::Work], b: Plane<'_, T>, c: &mut [T::Work]) {
    #[inline(always)]
    fn mul_add<I: Isa, W: Math>(_: I, a: W, b: W, c: W) -> W {
        if I::FMA { W::mul_add_of::<true>(a, b, c) } else { W::mul_add_of::<false>(a, b, c) }
    }
    auto_vectorized!(isa => for (number, c) in c.chunks_mut(CHUNK).enumerate() {
        let mut sums = [T::Work::zero(); CHUNK];
        for (key, &weight) in weights.iter().enumerate().filter(|&(key, _)| marks[key] != T::Work::neg_infinity()) {
            for (col, sum) in sums[..c.len()].iter_mut().enumerate() {
                *sum = mul_add(isa, weight, widened(isa, *b.at(key, number * CHUNK + col)), *sum);
            }
        }
        c.iter_mut().zip(sums).for_each(|(c, sum)| *c += sum);
    });
}

#[inline(never)]
pub(crate) fn is_finite<T: Float>(block: Plane<'_, T>) -> bool {
    let block = match if block.has_dense_rows() { block } else { block.t() } {
        block if block.is_dense() => Plane::repeated_row(block.as_slice(), 1),
        block => block,
    };
    if !block.has_dense_rows() {
        return (0..block.rows()).all(|row| (0..block.cols()).all(|col| block.at(row, col).is_finite()));
    }
    auto_vectorized!(_isa if false => {
        let mut all = true;
        for row in 0..block.rows() {
            for x in block.row(row) {
                all &= x.is_finite();
            }
        }
        all
    })
}

/// Writes the widened elements times `scale`, in row-major order.
#[inline(never)]
pub(crate) fn write_scaled<'o, T: Float>(out: Blank<'o, T::Work>, src: Plane<'_, T>, scale: T::Work) -> Written<'o> {
    if let Some(alike) = Alike::new().filter(|_| !src.has_dense_rows()) {
        let (copy, written) = out.lend(|out| write_plane(out.plane(src.rows(), src.cols()), alike.plane(src), false));
        copy.iter_mut().for_each(|x| *x *= scale);
        return written;
    }
    let out = out.plane(src.rows(), src.cols());
    if !src.has_dense_rows() {
        return out.each(|row, col| cast::<T, T::Work>(*src.at(row, col)) * scale);
    }
    auto_vectorized!(isa => out.by_rows(
        #[inline(always)]
        |row, out| out.map(src.row(row), #[inline(always)] |&x| widened::<_, T, T::Work>(isa, x) * scale)
    ))
}
