//! Sums of squares that left the range of their type, computed again in a unit near the largest element.
//!
//! A kernel first sums as it would anyway, and comes here only with a sum that is not [`is_trusted`].

use num_traits::{Float as _, Zero};

use super::PerColumn;
use super::fold::{choose_in_run, fold_columns};
use crate::element::math::Math;
use crate::element::{Float, Number, Order, cast};
use crate::kernel::simd::vectorized;
use crate::storage::Plane;

/// `[sum, unit]` stands for `sum * unit * unit`. The unit is a power of two, and nearly always 1.
pub(super) type Squares<W> = [W; 2];

/// What distances are taken from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Centre {
    Zero,
    Mean,
}

/// A lane, in multiples of `unit`.
pub(crate) struct Measured {
    pub(crate) unit: f64,
    /// The centre is `pivot + shift`. Subtracting each in turn loses nothing to a large mean.
    pub(crate) pivot: f64,
    pub(crate) shift: f64,
    /// The sum of the squared distances from the centre.
    pub(crate) squares: f64,
}

/// Whether a sum of squares is finite, and so large that terms that underflowed do not matter.
#[inline(always)]
pub(crate) fn is_trusted<W: Float>(squares: W) -> bool {
    (squares >= least_trusted()) & (squares < W::infinity())
}

#[inline(always)]
pub(super) fn all_trusted<W: Float>(squares: &[W]) -> bool {
    squares.iter().fold(
        true,
        #[inline(always)]
        |trusted, &sum| trusted & is_trusted(sum),
    )
}

#[inline(always)]
fn least_trusted<W: Float>() -> W {
    W::min_positive_value() / W::epsilon()
}

/// Whether a sum is wrong, given the largest magnitude in its lane. It is right if an element is not finite, and so is
/// a zero where the elements are all zero, or too large to differ by so little.
#[inline(always)]
fn is_wrong<W: Float>(squares: W, peak: W) -> bool {
    let is_tiny = (peak > W::zero()) & (peak < least_trusted::<W>().sqrt() * W::lit(8.0) / W::epsilon());
    !is_trusted(squares) & (peak < W::infinity()) & (is_tiny | !squares.is_finite())
}

#[inline(always)]
fn magnitude<T: Float>(x: T) -> T::Work {
    cast::<T, T::Work>(x).abs()
}

/// The largest magnitude, or NaN.
pub(crate) fn peak<T: Float>(run: &[T]) -> T::Work {
    vectorized!(_ => choose_in_run((run, None), magnitude::<T>, T::Work::larger))
}

/// Measures a run again, if `squares` is wrong.
#[cold]
#[inline(never)]
pub(super) fn redo_run<T: Float>(run: &[T], squares: T::Work, centre: Centre) -> Option<Measured> {
    let peak = peak(run);
    is_wrong(squares, peak).then(|| measure(Plane::from_slice(run, 1, run.len()), peak, centre))
}

/// Measures again each column whose `squares` are wrong, and gives `put` its number and that.
#[cold]
#[inline(never)]
pub(super) fn redo_columns<T: Float>(
    plane: Plane<'_, T>,
    squares: &[T::Work],
    centre: Centre,
    put: &mut dyn FnMut(usize, Measured),
) {
    let mut room = PerColumn::new();
    let peaks = room.filled(squares.len(), T::Work::zero());
    let lent = &mut *peaks;
    // Columns of zeros are common, and end here.
    let any_is_wrong = vectorized!(_ => {
        fold_columns(plane, lent, #[inline(always)] |x, _| magnitude(x), T::Work::larger);
        let mut any = false;
        for (&sum, &peak) in squares.iter().zip(&*lent) {
            any |= is_wrong(sum, peak);
        }
        any
    });
    if any_is_wrong {
        for col in (0..squares.len()).filter(|&col| is_wrong(squares[col], peaks[col])) {
            put(col, measure(plane.t().block(col..col + 1, 0..plane.rows()), peaks[col], centre));
        }
    }
}

/// `lane` is one row of any stride, whose largest magnitude is the finite `peak`.
#[cold]
pub(crate) fn measure<T: Float>(lane: Plane<'_, T>, peak: T::Work, centre: Centre) -> Measured {
    let unit = unit_near(cast(peak.max(T::Work::min_positive_value())));
    let element = |at: usize| cast::<T, f64>(*lane.at(0, at)) / unit;
    let (mut pivot, mut shift) = (0.0, 0.0);
    if centre == Centre::Mean {
        pivot = element(0);
        shift = pairwise(0, lane.cols(), &|at| element(at) - pivot) / lane.cols() as f64;
    }
    let squares = pairwise(0, lane.cols(), &|at| num_traits::Float::powi(element(at) - pivot - shift, 2));
    Measured { unit, pivot, shift, squares }
}

/// The sum of `len` terms, numbered from `first`.
pub(crate) fn pairwise<A: Number>(first: usize, len: usize, term: &impl Fn(usize) -> A) -> A {
    match len {
        ..=16 => (first..first + len).map(term).sum(),
        _ => pairwise(first, len / 2, term) + pairwise(first + len / 2, len - len / 2, term),
    }
}

/// The largest power of two up to a normal number's magnitude.
#[inline]
pub(super) fn unit_near(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & f64::INFINITY.to_bits())
}

/// Whether the total of the two sums is right in the unit that they have.
#[inline(always)]
pub(super) fn can_add_plainly<W: Float>(a: Squares<W>, b: Squares<W>) -> bool {
    (a[1] == b[1]) & (a[0] + b[0] < W::infinity())
}

#[inline(always)]
pub(super) fn add<W: Float>(a: Squares<W>, b: Squares<W>) -> Squares<W> {
    if can_add_plainly(a, b) { [a[0] + b[0], a[1]] } else { add_in_a_new_unit(a, b) }
}

#[cold]
#[inline(never)]
fn add_in_a_new_unit<W: Float>(a: Squares<W>, b: Squares<W>) -> Squares<W> {
    if !(a[0].is_finite() && b[0].is_finite()) {
        return [a[0] + b[0], W::one()];
    }
    let [a, b] = [a, b].map(|squares| squares.map(cast::<W, f64>));
    let root = |[sum, unit]: Squares<f64>| f64::sqrt_of::<false>(sum) * unit;
    let unit = unit_near(root(a).max(root(b)).clamp(cast(W::min_positive_value()), cast(W::max_value())));
    let in_unit = |[sum, old]: Squares<f64>| libm::scalbn(sum, 2 * (libm::frexp(old).1 - libm::frexp(unit).1));
    [cast(in_unit(a) + in_unit(b)), cast(unit)]
}
