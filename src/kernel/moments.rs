//! The steps of inner products and covariances, for real and complex numbers alike.

use super::elementwise::Binary;
use crate::element::{Arithmetic, Number, Value, cast};

/// Applies `f` to a real number, or `f` and `g` to the parts of a complex one.
#[inline(always)]
fn by_parts<T: Number>(x: T, f: impl Fn(f64) -> f64, g: impl Fn(f64) -> f64) -> T {
    match T::to_value(x) {
        Value::Complex(re, im) => T::from_value(Value::Complex(f(re), g(im))),
        _ => cast(f(cast(x))),
    }
}

#[inline(always)]
pub(crate) fn is_complex<T: Number>() -> bool {
    matches!(T::to_value(T::zero()), Value::Complex(..))
}

#[inline(always)]
pub(crate) fn conjugate<T: Number>(x: T) -> T {
    if is_complex::<T>() { by_parts(x, |re| re, |im| -im) } else { x }
}

/// `a.conj() * b`.
#[derive(Clone, Copy)]
pub(crate) struct ConjugateTimes;

impl<T: Number> Binary<T> for ConjugateTimes {
    type Out = T;

    #[inline(always)]
    fn apply(self, a: T, b: T) -> T {
        T::times(conjugate(a), b)
    }
}

/// `a - b`, in the type that sums accumulate in.
#[derive(Clone, Copy)]
pub(crate) struct Distance;

impl<T: Number> Binary<T> for Distance {
    type Out = T::Acc;

    #[inline(always)]
    fn apply(self, a: T, b: T) -> T::Acc {
        T::Acc::minus(cast(a), cast(b))
    }
}

/// Applies `f` to each part, in `f64`, and rounds once.
#[inline(always)]
pub(crate) fn scaled<T: Number>(x: T, f: impl Fn(f64) -> f64) -> T {
    by_parts(x, &f, &f)
}

/// Scales a row whose squares could leave the range of `f32` to about 1.
pub(crate) fn bring_into_range<T: Number>(row: &mut [T]) {
    let size = |x: T| match T::to_value(x) {
        Value::Complex(re, im) => re.abs().max(im.abs()),
        _ => cast::<T, f64>(x).abs(),
    };
    // Neither test stops early, so both vectorise.
    let any_above = |bound: f64| row.iter().fold(false, |any, &x| any | (size(x) > bound));
    if any_above(1e9) || !any_above(1e-9) {
        let peak = row.iter().map(|&x| size(x)).fold(0.0, f64::max);
        row.iter_mut().for_each(|x| *x = scaled(*x, |part| part / peak));
    }
}
