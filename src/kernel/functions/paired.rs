//! The kernel for a function of pairs that gains from fused multiply-add, or has special cases.

use crate::kernel::each::{Kernel, Movable, Needs, PlaneSet, Read};
use crate::kernel::elementwise::Binary;
use crate::kernel::simd::{Isa, auto_vectorized};
use crate::storage::{Blank, BlankPlane, Written};

/// Applies [`Binary::apply_quickly`], and mends its special cases. Rows must be dense.
pub(crate) struct Paired<F>(pub(crate) F);

impl<T: Movable, F: Binary<T>> Kernel<(Read<T>, Read<T>)> for Paired<F> {
    type Out = F::Out;
    const NEEDS: Needs = Needs { repeating: [0; 3], takes_strides: false, cost: F::COST, is_closure: false };

    #[inline(never)]
    fn run<'a>(&self, out: BlankPlane<'a, F::Out>, src: &mut PlaneSet<'_, (Read<T>, Read<T>)>) -> Written<'a> {
        let (f, (a, b)) = (self.0, src.split());
        let (a, b) = (a.plane(), b.plane());
        auto_vectorized!(isa => out.by_rows(#[inline(always)] |row, out| pair_row(isa, f, out, a.row(row), b.row(row))))
    }
}

#[inline(always)]
fn pair_row<'a, I: Isa, T: Copy, F: Binary<T>>(_: I, f: F, out: Blank<'a, F::Out>, a: &[T], b: &[T]) -> Written<'a> {
    let (a, b, mut any_special) = (&a[..out.len()], &b[..out.len()], false);
    let (out, written) = out.lend(
        #[inline(always)]
        |out| {
            out.map(
                a.iter().zip(b),
                #[inline(always)]
                |(&a, &b)| {
                    any_special |= F::is_special(a, b);
                    if const { I::FMA } { f.apply_quickly::<true>(a, b) } else { f.apply_quickly::<false>(a, b) }
                },
            )
        },
    );
    if any_special {
        mend(f, out, a, b);
    }
    written
}

#[inline(never)]
fn mend<T: Copy, F: Binary<T>>(f: F, out: &mut [F::Out], a: &[T], b: &[T]) {
    for (out, (&a, &b)) in out.iter_mut().zip(a.iter().zip(b)) {
        if F::is_special(a, b) {
            *out = f.apply(a, b);
        }
    }
}
