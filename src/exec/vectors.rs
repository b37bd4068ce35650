//! Products of two vectors, each given as one row of any stride.

use super::job::Job;
use super::make;
use crate::element::{Arithmetic, Number, cast};
use crate::error::{Result, error};
use crate::kernel::dot as kernel;
use crate::layout::rules;
use crate::storage::{Plane, Strided};

/// The lengths of two vectors, if they satisfy `rule`, which `needs` puts into words.
#[inline(always)]
pub(crate) fn lengths(
    op: &'static str,
    (left, right): (&[usize], &[usize]),
    needs: &'static str,
    rule: impl FnOnce(usize, usize) -> bool,
) -> Result<[usize; 2]> {
    match (left, right) {
        (&[left], &[right]) if rule(left, right) => Ok([left, right]),
        _ => Err(error!(Shape, op, "shapes {left:?} and {right:?} are not {needs}")),
    }
}

/// A dot product that is inlined with its constant length.
#[inline(always)]
pub(crate) fn tiny_dot<T: Number>(a: &[T], b: &[T]) -> T {
    let sum = a.iter().zip(b).map(|(&x, &y)| kernel::term(x, y)).reduce(T::Acc::plus).map_or(T::zero(), cast);
    if T::left_the_range(sum) { dense_dot_again(sum, a, b) } else { sum }
}

/// Out of line, or its caller would build the planes ahead of the test.
#[cold]
#[inline(never)]
fn dense_dot_again<T: Number>(sum: T, a: &[T], b: &[T]) -> T {
    dot_within_range(sum, Plane::from_slice(a, 1, a.len()), Plane::from_slice(b, 1, b.len()))
}

/// The dot product, unless the vectors are long enough to repay planning a matrix product.
#[inline(always)]
pub(crate) fn short_dot<T: Number>(a: Plane<'_, T>, b: Plane<'_, T>) -> Option<T> {
    if a.cols() <= kernel::LONGEST { Some(cast(kernel::dot(a, b))) } else { None }
}

/// The dot product `sum`, computed again if its terms may have overflowed.
#[inline(always)]
pub(crate) fn dot_within_range<T: Number>(sum: T, a: Plane<'_, T>, b: Plane<'_, T>) -> T {
    if T::left_the_range(sum) { kernel::rescaled(a, b).unwrap_or(sum) } else { sum }
}

#[inline(always)]
pub(crate) fn cross<T: Number>(a: Plane<'_, T>, b: Plane<'_, T>) -> impl Job<T> + use<T> {
    let (a, b) = ([*a.at(0, 0), *a.at(0, 1), *a.at(0, 2)], [*b.at(0, 0), *b.at(0, 1), *b.at(0, 2)]);
    let product = kernel::cross(a, b);
    make::each(
        "cross",
        [3],
        #[inline(always)]
        move |at| product[at],
    )
}

/// The cross products along the last axis. The axes before it broadcast.
pub(crate) fn crosses<'a, T: Number>(mut a: Strided<'a, T>, mut b: Strided<'a, T>) -> Result<impl Job<T> + use<'a, T>> {
    let (op, left, right) = ("cross", a.dims(), b.dims());
    if left.last() != Some(&3) || right.last() != Some(&3) {
        return Err(error!(Shape, op, "shapes {left:?} and {right:?} are not two vectors of length 3"));
    }
    let dims = rules::broadcast(op, left, right)?;
    for operand in [&mut a, &mut b] {
        operand.broadcast_to(op, &dims)?;
        operand.relayout().insert_axis(0);
    }
    Ok(make::marked(op, dims, T::zero(), move |out| {
        let rows = a.dims()[a.dims().len() - 2];
        for (position, out) in out.as_chunks_mut::<3>().0.chunks_mut(rows).enumerate() {
            let (a, b) = (a.plane(position), b.plane(position));
            for (row, out) in out.iter_mut().enumerate() {
                let vector = |of: Plane<'_, T>| [*of.at(row, 0), *of.at(row, 1), *of.at(row, 2)];
                *out = kernel::cross(vector(a), vector(b));
            }
        }
    }))
}
