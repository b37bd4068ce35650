//! Element-wise loops, which the compiler vectorises for each instruction set.
//!
//! Destinations have dense rows. A source's rows are dense too, unless a function says that they may repeat one element.

use core::mem::MaybeUninit;

use super::simd::{Isa, cache::prefetch_run, vectorized};
use crate::storage::{Plane, PlaneMut};

/// A function of one element. It is a type of its own, not a closure, so that it does not depend on any shape.
pub(crate) trait Unary<T: Copy>: Copy + Sync {
    type Out: Copy + Send + Sync;
    /// Its time, as a multiple of a copy's.
    const COST: usize = 1;
    /// Whether it is a few instructions, with one result on every instruction set, so that it may be inlined anywhere.
    const SIMPLE: bool = false;
    /// Whether [`Self::apply_usual`] is faster than `apply`.
    const HAS_SHORTCUT: bool = false;

    fn apply<const FMA: bool>(self, x: T) -> Self::Out;

    /// Whether [`Self::apply_usual`] gives the same bits as `apply` for this input.
    #[inline(always)]
    fn is_usual(_: T) -> bool {
        true
    }

    #[inline(always)]
    fn apply_usual<const FMA: bool>(self, x: T) -> Self::Out {
        self.apply::<FMA>(x)
    }

    /// Whether `apply` is wrong for this rare input, which then goes to [`Self::apply_slowly`].
    #[inline(always)]
    fn is_special(_: T) -> bool {
        false
    }

    fn apply_slowly(self, x: T) -> Self::Out {
        self.apply::<false>(x)
    }
}

/// A function of two elements.
pub(crate) trait Binary<A: Copy, B: Copy = A>: Copy + Sync {
    type Out: Copy + Send + Sync;
    /// Its time, as a multiple of an addition's.
    const COST: usize = 1;
    /// Whether a zero on the right must be refused.
    const DIVIDES_INTEGERS: bool = false;

    fn apply(self, a: A, b: B) -> Self::Out;
}

pub(crate) fn map<T: Copy, F: Unary<T>>(f: F, mut out: PlaneMut<'_, MaybeUninit<F::Out>>, src: Plane<'_, T>) {
    vectorized!(isa => {
        for row in 0..src.rows() {
            if const { F::HAS_SHORTCUT } {
                map_row_by_shortcut(isa, f, out.row(row), src.row(row));
            } else {
                map_row(isa, f, out.row(row), src.row(row));
            }
        }
    })
}

/// Takes the shortcut for each block whose inputs are all usual.
#[inline(always)]
fn map_row_by_shortcut<I: Isa, T: Copy, F: Unary<T>>(isa: I, f: F, out: &mut [MaybeUninit<F::Out>], src: &[T]) {
    const BLOCK: usize = 256;
    assert!(out.len() == src.len());
    for (out, src) in out.chunks_mut(BLOCK).zip(src.chunks(BLOCK)) {
        prefetch_run(src.as_ptr().wrapping_add(2 * BLOCK), BLOCK * size_of::<T>());
        // Counting vectorises better than `all` does.
        let mut unusual = 0u32;
        for &x in src {
            unusual = unusual.wrapping_add(u32::from(!F::is_usual(x)));
        }
        if unusual > 0 {
            map_row(isa, f, out, src);
            continue;
        }
        for (out, &x) in out.iter_mut().zip(src) {
            out.write(if I::FMA { f.apply_usual::<true>(x) } else { f.apply_usual::<false>(x) });
        }
    }
}

#[inline(always)]
fn map_row<I: Isa, T: Copy, F: Unary<T>>(_: I, f: F, out: &mut [MaybeUninit<F::Out>], src: &[T]) {
    assert!(out.len() == src.len());
    let mut any_special = false;
    for (out, &x) in out.iter_mut().zip(src) {
        out.write(if I::FMA { f.apply::<true>(x) } else { f.apply::<false>(x) });
        any_special |= F::is_special(x);
    }
    if any_special {
        for (out, &x) in out.iter_mut().zip(src).filter(|(_, x)| F::is_special(**x)) {
            out.write(f.apply_slowly(x));
        }
    }
}

/// The rows of `a` or of `b` may repeat.
pub(crate) fn zip<A: Copy, B: Copy, F: Binary<A, B>>(
    f: F,
    mut out: PlaneMut<'_, MaybeUninit<F::Out>>,
    a: Plane<'_, A>,
    b: Plane<'_, B>,
) {
    assert!(a.cols() == out.shared().cols() && b.cols() == a.cols());
    // Moving the planes would read back what the caller has just written, in wider pieces, and stall.
    let (out, a, b) = (&mut out, &a, &b);
    vectorized!(_ => {
        let (mut out, a, b) = (out.reborrow(), *a, *b);
        for row in 0..out.shared().rows() {
            if !b.has_dense_rows() {
                let b = *b.at(row, 0);
                each(out.row(row), a.row(row), #[inline(always)] |out, a| _ = out.write(f.apply(a, b)));
            } else if !a.has_dense_rows() {
                let a = *a.at(row, 0);
                each(out.row(row), b.row(row), #[inline(always)] |out, b| _ = out.write(f.apply(a, b)));
            } else {
                zip_aligned(f, out.row(row), a.row(row), b.row(row));
            }
        }
    })
}

/// The allocator aligns to 16 bytes, so every other 32-byte store could straddle two cache lines. Writing the first
/// elements apart lets the rest start on a boundary.
#[inline(always)]
fn zip_aligned<A: Copy, B: Copy, F: Binary<A, B>>(f: F, out: &mut [MaybeUninit<F::Out>], a: &[A], b: &[B]) {
    const END: usize = 32;
    let mut body = 0..out.len();
    if const { F::COST == 1 } && size_of_val(out) >= 2048 && out.len() >= 2 * END {
        // Likewise the last elements, which the shift would otherwise leave to scalar code.
        for at in [0, out.len() - END] {
            // Through an array, since the compiler cannot tell that `out` overlaps no operand.
            let mut end = [MaybeUninit::uninit(); END];
            zip_row(f, &mut end, &a[at..][..END], &b[at..][..END]);
            out[at..][..END].copy_from_slice(&end);
        }
        let start = out.as_ptr().addr().wrapping_neg() % 32 / size_of::<F::Out>();
        body = start..out.len() - (out.len() - start) % END;
    }
    zip_row(f, &mut out[body.clone()], &a[body.clone()], &b[body]);
}

#[inline(always)]
fn zip_row<A: Copy, B: Copy, F: Binary<A, B>>(f: F, out: &mut [MaybeUninit<F::Out>], a: &[A], b: &[B]) {
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        out.write(f.apply(a, b));
    }
}

/// Replaces each element of `dst` by `f` of it and the source's. The source's rows may repeat.
pub(crate) fn update<T: Copy, B: Copy, F: Binary<T, B, Out = T>>(f: F, mut dst: PlaneMut<'_, T>, src: Plane<'_, B>) {
    vectorized!(_ => {
        for row in 0..src.rows() {
            if src.has_dense_rows() {
                each(dst.row(row), src.row(row), #[inline(always)] |dst, src| *dst = f.apply(*dst, src));
            } else {
                let src = *src.at(row, 0);
                for dst in dst.row(row) {
                    *dst = f.apply(*dst, src);
                }
            }
        }
    })
}

#[inline(always)]
fn each<D, T: Copy>(dst: &mut [D], src: &[T], f: impl Fn(&mut D, T)) {
    for (dst, &src) in dst.iter_mut().zip(src) {
        f(dst, src);
    }
}

/// `f` must not depend on any shape, even through its type.
pub(crate) fn zip3<A: Copy, T: Copy>(
    f: impl Fn(A, T, T) -> T,
    mut out: PlaneMut<'_, MaybeUninit<T>>,
    a: Plane<'_, A>,
    [b, c]: [Plane<'_, T>; 2],
) {
    assert!([a.cols(), b.cols(), c.cols()] == [out.shared().cols(); 3]);
    vectorized!(_ => {
        for row in 0..out.shared().rows() {
            for (((out, &a), &b), &c) in out.row(row).iter_mut().zip(a.row(row)).zip(b.row(row)).zip(c.row(row)) {
                out.write(f(a, b, c));
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::kernel::functions::{Exp, Ln};

    fn mapped<F: Unary<f32, Out = f32>>(f: F, src: &[f32]) -> Vec<u32> {
        let mut out = std::vec![MaybeUninit::new(0.0); src.len()];
        map(f, PlaneMut::from_slice(&mut out, 1, src.len()), Plane::from_slice(src, 1, src.len()));
        // SAFETY: the vector was filled when it was made.
        #[allow(unsafe_code)]
        out.iter().map(|x| unsafe { x.assume_init() }.to_bits()).collect()
    }

    #[test]
    fn one_unusual_input_is_right_and_changes_no_neighbour() {
        fn check<F: Unary<f32, Out = f32>>(f: F, unusual: f32, want: f32) {
            let usual: Vec<f32> = (1..1300).map(|at| at as f32 / 20.0).collect();
            for at in [0, 255, 256, 1298] {
                let (mut src, mut expected) = (usual.clone(), mapped(f, &usual));
                (src[at], expected[at]) = (unusual, want.to_bits());
                assert_eq!(mapped(f, &src), expected);
            }
        }
        check(Exp, f32::NEG_INFINITY, 0.0);
        check(Exp, 89.0, f32::INFINITY);
        check(Ln, 0.0, f32::NEG_INFINITY);
    }
}
