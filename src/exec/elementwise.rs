//! Element-wise operations. Sources must already be known to broadcast to the destination.
//!
//! The `_small` forms are for operands that need no loop planning and no threads.

use core::hint::select_unpredictable;
use core::mem::MaybeUninit;

use super::parallel::{PARALLEL_FROM, shares_in_a_streak};
use super::tiles::{self, Sources};
use super::{Job, job};
use crate::element::{Element, Number};
use crate::error::Result;
use crate::kernel::elementwise as kernel;
pub(crate) use crate::kernel::elementwise::{Binary, Unary};
use crate::layout::{per_axis, rules};
use crate::storage::{Plane, PlaneMut, Strided, StridedMut};

/// The bound keeps every inline tensor, of at most 16,384 elements, off the thread pool.
const fn work_per_element(bytes: usize, cost: usize) -> usize {
    if bytes * cost < 96 { bytes * cost } else { 96 }
}

const fn unary_work<T: Element, F: Unary<T>>() -> usize {
    work_per_element(size_of::<T>() + size_of::<F::Out>(), F::COST)
}

const fn binary_work<T: Element, F: Binary<T>>() -> usize {
    work_per_element(2 * size_of::<T>() + size_of::<F::Out>(), F::COST)
}

/// Whether [`map_small`] suits this many elements.
#[inline]
pub(crate) fn is_small_map<T: Element, F: Unary<T>>(len: usize) -> bool {
    len < const { PARALLEL_FROM / unary_work::<T, F>() }
        && !shares_in_a_streak(len * (size_of::<T>() + size_of::<F::Out>()))
}

/// A dense operand as a plane over a dense result of the lengths `dims`, if that is small, and the operand is a whole
/// tensor, a scalar, a row or a column. These need no loop planning.
#[inline(always)]
pub(crate) fn small_operand<'a, T: Element, F: Binary<T>>(
    (elements, own_dims): (&'a [T], &[usize]),
    dims: &[usize],
) -> Option<Plane<'a, T>> {
    let len: usize = dims.iter().product();
    if F::DIVIDES_INTEGERS
        || len >= const { PARALLEL_FROM / binary_work::<T, F>() }
        || !rules::stretches(own_dims, dims)
    {
        return None;
    }
    let trailing = |matches: fn(usize, usize) -> bool| -> usize {
        own_dims
            .iter()
            .rev()
            .zip(dims.iter().rev())
            .take_while(|&(&own, &len)| matches(own, len))
            .map(|(_, len)| len)
            .product()
    };
    let plane = match elements.len() {
        own if own == len => Plane::from_slice(elements, 1, len),
        1 => Plane::repeated_row(elements, len).t(),
        _ if len == 0 => return None,
        own if own == trailing(|own, len| own == len) => Plane::repeated_row(elements, len / own),
        own if own * trailing(|own, _| own == 1) == len => Plane::repeated_row(elements, len / own).t(),
        _ => return None,
    };
    let has_long_rows = plane.rows() <= tiles::SHORT_ROW || plane.cols() >= tiles::SHORT_ROW;
    (has_long_rows && !shares_in_a_streak(len * (size_of::<T>() + size_of::<F::Out>()))).then_some(plane)
}

#[inline]
pub(crate) fn map_small<T: Element, F: Unary<T>>(f: F, out: &mut [MaybeUninit<F::Out>], src: &[T]) {
    kernel::map(f, PlaneMut::from_slice(out, 1, out.len()), Plane::from_slice(src, 1, src.len()));
}

/// `other` comes from [`small_operand`], and is the left operand if `swapped`.
#[inline(always)]
pub(crate) fn zip_small<T: Element, F: Binary<T>>(
    f: F,
    out: &mut [MaybeUninit<F::Out>],
    whole: &[T],
    other: Plane<'_, T>,
    swapped: bool,
) {
    let (out, whole) =
        (PlaneMut::from_slice(out, other.rows(), other.cols()), Plane::from_slice(whole, other.rows(), other.cols()));
    if swapped { kernel::zip(f, out, other, whole) } else { kernel::zip(f, out, whole, other) }
}

/// `src` comes from [`small_operand`].
#[inline(always)]
pub(crate) fn update_small<T: Element, F: Binary<T, Out = T>>(f: F, dst: &mut [T], src: Plane<'_, T>) {
    kernel::update(f, PlaneMut::from_slice(dst, src.rows(), src.cols()), src);
}

pub(crate) fn map<T: Element, F: Unary<T>>(f: F, out: &mut [MaybeUninit<F::Out>], src: &Strided<'_, T>) {
    let none = &Strided::scalar(&());
    let sources = Sources { a: src, b: none, c: none, may_repeat: false, work_per_element: unary_work::<T, F>() };
    tiles::write(StridedMut::from_slice(out, src.dims()), sources, &|out, src, _, _| kernel::map(f, out, src));
}

pub(crate) fn zip<T: Element, F: Binary<T>>(
    f: F,
    out: StridedMut<'_, MaybeUninit<F::Out>>,
    a: &Strided<'_, T>,
    b: &Strided<'_, T>,
) {
    let sources = Sources { a, b, c: &Strided::scalar(&()), may_repeat: true, work_per_element: binary_work::<T, F>() };
    tiles::write(out, sources, &|out, a, b, _| kernel::zip(f, out, a, b));
}

pub(crate) fn update<T: Element, F: Binary<T, Out = T>>(f: F, dst: StridedMut<'_, T>, src: &Strided<'_, T>) {
    let none = &Strided::scalar(&());
    let sources = Sources { a: src, b: none, c: none, may_repeat: true, work_per_element: binary_work::<T, F>() };
    tiles::update(dst, sources, &|dst, src, _, _| kernel::update(f, dst, src));
}

fn zip3<A: Element, T: Element>(
    f: impl Fn(A, T, T) -> T + Copy + Sync,
    out: StridedMut<'_, MaybeUninit<T>>,
    a: &Strided<'_, A>,
    [b, c]: [&Strided<'_, T>; 2],
) {
    let sources = Sources { a, b, c, may_repeat: false, work_per_element: size_of::<A>() + 3 * size_of::<T>() };
    tiles::write(out, sources, &|out, a, b, c| kernel::zip3(f, out, a, [b, c]));
}

/// Takes from the first choice where `test` holds of the condition, and else from the second.
pub(crate) fn select<C: Element, T: Element, F: Unary<C, Out = bool>>(
    test: F,
    out: StridedMut<'_, MaybeUninit<T>>,
    condition: &Strided<'_, C>,
    choices: [&Strided<'_, T>; 2],
) {
    zip3(
        #[inline(always)]
        move |condition, yes, no| select_unpredictable(test.apply::<false>(condition), yes, no),
        out,
        condition,
        choices,
    );
}

pub(crate) fn scale_shift<'a, T: Number>(
    x: Strided<'a, T>,
    [factor, term]: [Strided<'a, T>; 2],
) -> Result<impl Job<T>> {
    rules::broadcast_into("scale_shift", factor.dims(), x.dims())?;
    rules::broadcast_into("scale_shift", term.dims(), x.dims())?;
    Ok(job("scale_shift", per_axis(x.dims()), move |out| {
        let out = StridedMut::from_slice(out, x.dims());
        zip3(
            #[inline(always)]
            |x, factor, term| T::plus(T::times(x, factor), term),
            out,
            &x,
            [&factor, &term],
        );
    }))
}
