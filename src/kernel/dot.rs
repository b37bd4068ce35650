//! Dot and cross products of vectors, each given as a row of any stride.

use num_traits::Zero;

use super::reduce::{PAIRWISE_RUN, rescale::pairwise};
use super::simd::vectorized;
use crate::element::{Arithmetic, Number, cast};
use crate::storage::{Blank, Plane, Written};

/// The longest vectors that [`dot`] takes.
pub(crate) const LONGEST: usize = 1024;
/// As in a pairwise sum, no accumulator takes more than 64 terms.
const STRIDED_BLOCK: usize = 4 * 64;
/// Dense vectors from this length repay the choice of an instruction set.
const VECTORISED_FROM: usize = 16;

#[inline(always)]
pub(crate) fn term<T: Number>(x: T, y: T) -> T::Acc {
    T::Acc::times(cast(x), cast(y))
}

/// The order of the additions is the same on every instruction set.
#[inline]
pub(crate) fn dot<T: Number>(a: Plane<'_, T>, b: Plane<'_, T>) -> T::Acc {
    let len = a.cols();
    assert!(len <= LONGEST && b.cols() == len && a.rows() == 1 && b.rows() == 1);
    if len >= VECTORISED_FROM && a.has_dense_rows() && b.has_dense_rows() {
        return dense(a.row(0), b.row(0));
    }
    let (mut total, mut at) = (T::Acc::zero(), 0);
    while at + 4 <= len {
        let (mut sums, end) = ([T::Acc::zero(); 4], len.min(at + STRIDED_BLOCK));
        while at + 4 <= end {
            let (a, b) = (a.block(0..1, at..at + 4), b.block(0..1, at..at + 4));
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum = T::Acc::plus(*sum, term(*a.at(0, lane), *b.at(0, lane)));
            }
            at += 4;
        }
        total = T::Acc::plus(total, T::Acc::plus(T::Acc::plus(sums[0], sums[2]), T::Acc::plus(sums[1], sums[3])));
    }
    (at..len).fold(total, |total, at| T::Acc::plus(total, term(*a.at(0, at), *b.at(0, at))))
}

#[inline(never)]
fn dense<T: Number>(a: &[T], b: &[T]) -> T::Acc {
    vectorized!(_ => {
        let (mut wide, mut narrow, mut one) = ([T::Acc::zero(); 32], [T::Acc::zero(); 8], [T::Acc::zero()]);
        let rest = accumulate(&mut wide, (a, b));
        for (lane, sum) in narrow.iter_mut().enumerate() {
            let [front, back] = [T::Acc::plus(wide[lane], wide[lane + 8]), T::Acc::plus(wide[lane + 16], wide[lane + 24])];
            *sum = T::Acc::plus(front, back);
        }
        // Otherwise the vectoriser starts from the halving below, and narrows the loop above to match it.
        narrow = core::hint::black_box(narrow);
        accumulate(&mut one, accumulate(&mut narrow, rest));
        for half in [4, 2, 1] {
            for lane in 0..half {
                narrow[lane] = T::Acc::plus(narrow[lane], narrow[lane + half]);
            }
        }
        T::Acc::plus(narrow[0], one[0])
    })
}

/// The dot product of each pair of rows. Only dense ones may be longer than [`LONGEST`].
pub(crate) fn of_rows<'o, T: Number>(out: Blank<'o, T>, a: Plane<'_, T>, b: Plane<'_, T>) -> Written<'o> {
    fn by_halves<T: Number>(a: &[T], b: &[T]) -> T::Acc {
        if a.len() <= PAIRWISE_RUN {
            return dense(a, b);
        }
        let half = (a.len() / 2).next_multiple_of(32);
        T::Acc::plus(by_halves(&a[..half], &b[..half]), by_halves(&a[half..], &b[half..]))
    }
    if a.has_dense_rows() && b.has_dense_rows() {
        return out.each(|row| cast(by_halves(a.row(row), b.row(row))));
    }
    out.each(|row| cast(dot(a.block(row..row + 1, 0..a.cols()), b.block(row..row + 1, 0..a.cols()))))
}

/// How many results [`side_by_side`] keeps in a vector.
pub(crate) const SIDE_BY_SIDE: usize = 8;

/// The dot product of each pair of columns, of planes with a few dense rows. Terms are added in order.
pub(crate) fn side_by_side<'o, T: Number>(out: Blank<'o, T>, a: Plane<'_, T>, b: Plane<'_, T>) -> Written<'o> {
    /// The first `N` of the last `left` columns.
    #[inline(always)]
    fn group<'o, T: Number, const N: usize>(out: Blank<'o, T>, left: usize, [a, b]: [Plane<'_, T>; 2]) -> Written<'o> {
        let (first, mut sums) = (a.cols() - left, [T::Acc::zero(); N]);
        for row in 0..a.rows() {
            accumulate(&mut sums, (&a.row(row)[first..][..N], &b.row(row)[first..][..N]));
        }
        out.map(&sums, |&sum| cast(sum))
    }
    vectorized!(_ => {
        let mut out = out.writer();
        while let left @ SIDE_BY_SIDE.. = out.room() {
            out.part(SIDE_BY_SIDE, #[inline(always)] |out| group::<T, SIDE_BY_SIDE>(out, left, [a, b]));
        }
        while let left @ 1.. = out.room() {
            out.part(1, #[inline(always)] |out| group::<T, 1>(out, left, [a, b]));
        }
        out.finish()
    })
}

/// Adds the terms of whole groups of `N`, and gives the rest.
#[inline(always)]
fn accumulate<'v, T: Number, const N: usize>(sums: &mut [T::Acc; N], (a, b): (&'v [T], &'v [T])) -> (&'v [T], &'v [T]) {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<N>(), b.as_chunks::<N>());
    for (a, b) in a.iter().zip(b) {
        for lane in 0..N {
            sums[lane] = T::Acc::plus(sums[lane], term(a[lane], b[lane]));
        }
    }
    (a_rest, b_rest)
}

/// The dot product of any length, in a range that holds every term and sum. There is none if an element is not finite.
#[cold]
#[inline(never)]
pub(crate) fn rescaled<T: Number>(a: Plane<'_, T>, b: Plane<'_, T>) -> Option<T> {
    // Two of the largest `f64` in this unit have a product of 2^960, and no count of those overflows.
    let unit = if size_of::<T>() < size_of::<T::Running>() { 1.0 } else { libm::scalbn(1.0, 544) };
    let in_units = |x: &T| T::Running::times_real(cast(*x), 1.0 / unit);
    let sum = pairwise(0, a.cols(), &|at| T::Running::times(in_units(a.at(0, at)), in_units(b.at(0, at))));
    (!T::Running::left_the_range(sum)).then(|| cast(T::Running::times_real(T::Running::times_real(sum, unit), unit)))
}

#[inline(always)]
pub(crate) fn cross<T: Number>(a: [T; 3], b: [T; 3]) -> [T; 3] {
    let minor = |i: usize, j: usize| T::Acc::minus(term(a[i], b[j]), term(a[j], b[i]));
    let [x, y, z] = [minor(1, 2), minor(2, 0), minor(0, 1)];
    let mut product = [cast(x), cast(y), cast(z)];
    if T::Acc::left_the_range(T::Acc::plus(T::Acc::plus(x, y), z)) {
        let again = |minor: T, i: usize, j: usize| minor_within_range(minor, a[i], b[j], a[j], b[i]);
        product = [again(product[0], 1, 2), again(product[1], 2, 0), again(product[2], 0, 1)];
    }
    product
}

/// `minor` is `a * b - c * d`. The arguments are scalars, so that the caller's stay in registers.
#[cold]
#[inline(never)]
fn minor_within_range<T: Number>(minor: T, a: T, b: T, c: T, d: T) -> T {
    let again = || rescaled(Plane::from_slice(&[a, T::negated(c)], 1, 2), Plane::from_slice(&[b, d], 1, 2));
    T::left_the_range(minor).then(again).flatten().unwrap_or(minor)
}
