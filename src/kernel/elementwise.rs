//! What a built-in element-wise function is, and the kernels that apply one.

use core::hint::select_unpredictable;
use core::ops::Range;

use super::each::{Body, Kernel, Movable, Needs, OwnLoop, PlaneSet, Read, Update};
use super::simd::{Isa, auto_vectorized, cache::prefetch_run};
use crate::element::Number;
use crate::storage::{Blank, BlankPlane, Plane, PlaneMut, Scratch, TILE_BYTES, Written};

/// Writes a function's result for each element of a row.
pub(crate) type UnaryRow<T, Out> = for<'a> fn(Blank<'a, Out>, &[T]) -> Written<'a>;
/// The same for two rows, one of which may be a single element that is repeated.
pub(crate) type BinaryRow<A, B, Out> = for<'a> fn(Blank<'a, Out>, &[A], &[B]) -> Written<'a>;

/// A function of one element. It is a type of its own, not a closure, so that it does not depend on any shape.
pub(crate) trait Unary<T: Copy>: Copy + Sync {
    type Out: Movable;
    /// Its time, as a multiple of a copy's.
    const COST: usize = 1;
    /// Whether it is a few instructions, with one result on every instruction set, so that it may be inlined anywhere.
    const SIMPLE: bool = false;
    /// Whether [`Self::apply_usual`] is faster than `apply`.
    const HAS_SHORTCUT: bool = false;
    /// A faster way to the same results than a loop over `apply`.
    const ROW: Option<UnaryRow<T, Self::Out>> = None;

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
pub trait Binary<A: Copy, B: Copy = A>: Copy + Sync {
    type Out: Movable;
    /// Its time, as a multiple of an addition's.
    const COST: usize = 1;
    /// Whether a zero on the right must be refused.
    const DIVIDES_INTEGERS: bool = false;
    /// A faster way to the same results than a loop over `apply`.
    const ROW: Option<BinaryRow<A, B, Self::Out>> = None;
    /// Whether it has one result on every instruction set, so that it may be inlined anywhere.
    const SIMPLE: bool = true;

    fn apply(self, a: A, b: B) -> Self::Out;

    /// As `apply` in a form that vectorises, unless the pair [`Self::is_special`].
    #[inline(always)]
    fn apply_quickly<const FMA: bool>(self, a: A, b: B) -> Self::Out {
        self.apply(a, b)
    }

    #[inline(always)]
    fn is_special(_: A, _: B) -> bool {
        false
    }
}

/// Applies a [`Unary::SIMPLE`] function, or a function of two elements.
pub(crate) struct Applied<F>(pub(crate) F);

impl<T: Movable, F: Unary<T>> Body<Read<T>> for Applied<F> {
    type Out = F::Out;
    const COST: usize = F::COST;
    const OWN_LOOP: Option<OwnLoop<Read<T>, F::Out>> = if F::ROW.is_some() { Some(unary_rows::<T, F>) } else { None };

    #[inline(always)]
    fn call(&self, x: T) -> F::Out {
        self.0.apply::<false>(x)
    }
}

impl<T: Movable, F: Binary<T>> Body<(Read<T>, Read<T>)> for Applied<F> {
    type Out = F::Out;
    const REPEATING: [u32; 3] = [0, 0b01, 0b10];
    const COST: usize = F::COST;
    const OWN_LOOP: Option<OwnLoop<(Read<T>, Read<T>), F::Out>> =
        if F::ROW.is_some() { Some(binary_rows::<T, F>) } else { None };

    #[inline(always)]
    fn call(&self, (a, b): (T, T)) -> F::Out {
        self.0.apply(a, b)
    }
}

impl<T: Movable, F: Binary<T, Out = T>> Body<(Update<T>, Read<T>)> for Applied<F> {
    type Out = ();
    const REPEATING: [u32; 3] = [0, 0b10, 0b10];
    const COST: usize = F::COST;
    const OWN_LOOP: Option<OwnLoop<(Update<T>, Read<T>), ()>> =
        if F::ROW.is_some() { Some(update_rows::<T, F>) } else { None };

    #[inline(always)]
    fn call(&self, (target, b): (&mut T, T)) {
        *target = self.0.apply(*target, b);
    }
}

fn unary_rows<'a, T: Movable, F: Unary<T>>(
    out: BlankPlane<'a, F::Out>,
    src: &mut PlaneSet<'_, Read<T>>,
) -> Written<'a> {
    let write = F::ROW.expect("a function of rows");
    out.by_rows(|row, out| write(out, src.plane().row(row)))
}

/// These columns of a row that is dense, or the one element of a row that repeats it.
fn run_or_element<T>(plane: Plane<'_, T>, row: usize, cols: Range<usize>) -> &[T] {
    if plane.has_dense_rows() { &plane.row(row)[cols] } else { core::slice::from_ref(plane.at(row, 0)) }
}

fn binary_rows<'a, T: Movable, F: Binary<T>>(
    out: BlankPlane<'a, F::Out>,
    operands: &mut PlaneSet<'_, (Read<T>, Read<T>)>,
) -> Written<'a> {
    let (write, (a, b), cols) = (F::ROW.expect("a function of rows"), operands.split(), out.cols());
    out.by_rows(|row, out| write(out, run_or_element(a.plane(), row, 0..cols), run_or_element(b.plane(), row, 0..cols)))
}

fn update_rows<'a, T: Movable, F: Binary<T, Out = T>>(
    out: BlankPlane<'a, ()>,
    operands: &mut PlaneSet<'_, (Update<T>, Read<T>)>,
) -> Written<'a> {
    type Old<T> = Scratch<T, { TILE_BYTES / 8 }>;
    let (write, (target, b)) = (F::ROW.expect("a function of rows"), operands.split());
    let (mut target, b) = (target.into_plane(), b.plane());
    let mut room = Old::new();
    for row in 0..b.rows() {
        for (target, start) in target.row(row).chunks_mut(Old::<T>::CAPACITY).zip((0..).step_by(Old::<T>::CAPACITY)) {
            let old = room.uninit(target.len()).write_copy_of_slice(target);
            Blank::overwrite(target, |out| write(out, old, run_or_element(b, row, start..start + old.len())));
        }
    }
    out.each(|_, _| ())
}

/// Takes the second operand where a test holds of the first, and else the third.
pub(crate) struct Select<F>(pub(crate) F);

impl<C: Movable, T: Movable, F: Unary<C, Out = bool>> Body<((Read<C>, Read<T>), Read<T>)> for Select<F> {
    type Out = T;

    #[inline(always)]
    fn call(&self, ((condition, yes), no): ((C, T), T)) -> T {
        select_unpredictable(self.0.apply::<false>(condition), yes, no)
    }
}

pub(crate) struct ScaleShift;

impl<T: Number> Body<((Read<T>, Read<T>), Read<T>)> for ScaleShift {
    type Out = T;

    #[inline(always)]
    fn call(&self, ((x, factor), term): ((T, T), T)) -> T {
        T::plus(T::times(x, factor), term)
    }
}

/// Applies any function of one element, with its shortcut, its special cases and fused multiply-add. Rows must be dense.
pub(crate) struct Mapped<F>(pub(crate) F);

impl<T: Movable, F: Unary<T>> Kernel<Read<T>> for Mapped<F> {
    type Out = F::Out;
    const NEEDS: Needs = Needs { repeating: [0; 3], takes_strides: false, cost: F::COST, is_closure: false };

    #[inline(never)]
    fn run<'a>(&self, out: BlankPlane<'a, F::Out>, src: &mut PlaneSet<'_, Read<T>>) -> Written<'a> {
        if const { F::ROW.is_some() } {
            return unary_rows::<T, F>(out, src);
        }
        let (f, src) = (self.0, src.plane());
        auto_vectorized!(isa => out.by_rows(#[inline(always)] |row, out| {
            if const { F::HAS_SHORTCUT } {
                map_row_by_shortcut(isa, f, out, src.row(row))
            } else {
                map_row(isa, f, out, src.row(row))
            }
        }))
    }
}

/// Takes the shortcut for each block whose inputs are all usual.
#[inline(always)]
fn map_row_by_shortcut<'a, I: Isa, T: Copy, F: Unary<T>>(
    isa: I,
    f: F,
    out: Blank<'a, F::Out>,
    src: &[T],
) -> Written<'a> {
    const BLOCK: usize = 256;
    out.chunks(
        BLOCK,
        #[inline(always)]
        |number, out| {
            let src = &src[number * BLOCK..][..out.len()];
            prefetch_run(src.as_ptr().wrapping_add(2 * BLOCK), BLOCK * size_of::<T>());
            // Counting vectorises better than `all` does.
            let mut unusual = 0u32;
            for &x in src {
                unusual = unusual.wrapping_add(u32::from(!F::is_usual(x)));
            }
            if unusual > 0 {
                return map_row(isa, f, out, src);
            }
            out.map(
                src,
                #[inline(always)]
                |&x| if const { I::FMA } { f.apply_usual::<true>(x) } else { f.apply_usual::<false>(x) },
            )
        },
    )
}

#[inline(always)]
fn map_row<'a, I: Isa, T: Copy, F: Unary<T>>(_: I, f: F, out: Blank<'a, F::Out>, src: &[T]) -> Written<'a> {
    let mut any_special = false;
    let (out, written) = out.lend(
        #[inline(always)]
        |out| {
            out.map(
                src,
                #[inline(always)]
                |&x| {
                    any_special |= F::is_special(x);
                    if const { I::FMA } { f.apply::<true>(x) } else { f.apply::<false>(x) }
                },
            )
        },
    );
    if any_special {
        for (out, &x) in out.iter_mut().zip(src).filter(|(_, x)| F::is_special(**x)) {
            *out = f.apply_slowly(x);
        }
    }
    written
}

#[inline(always)]
pub(crate) fn clone_elements<T: Clone>(mut to: PlaneMut<'_, T>, from: Plane<'_, T>) {
    for row in 0..from.rows() {
        for col in 0..from.cols() {
            to.at(row, col).clone_from(from.at(row, col));
        }
    }
}

/// The rows of `to` must be dense, and those of `from` dense or one repeated element.
#[inline]
pub(crate) fn clone_rows<T: Clone>(mut to: PlaneMut<'_, T>, from: Plane<'_, T>) {
    for row in 0..from.rows() {
        if from.has_dense_rows() {
            to.row(row).clone_from_slice(from.row(row));
        } else {
            let value = from.at(row, 0);
            to.row(row).iter_mut().for_each(|element| element.clone_from(value));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::kernel::functions::{Exp, Ln};
    use crate::storage::write_into;

    fn mapped<F: Unary<f32, Out = f32>>(f: F, src: &[f32]) -> Vec<u32> {
        let (mut room, src) =
            (std::vec![core::mem::MaybeUninit::uninit(); src.len()], Plane::from_slice(src, 1, src.len()));
        let out = write_into(&mut room, |out| Mapped(f).run(out.plane(1, src.cols()), &mut PlaneSet::read(src)));
        out.iter().map(|x| x.to_bits()).collect()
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
