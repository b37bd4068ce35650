//! Powers of every kind of number, and the shortcuts for common exponents.

#[cfg(feature = "complex")]
use crate::element::math::complex;
use crate::element::math::{BASELINE_FMA, Math};
use crate::element::{Arithmetic, Float, Number, RealOrComplex, cast, is_complex};
#[cfg(feature = "complex")]
use crate::element::{from_parts, parts};
use crate::kernel::elementwise::{Binary, Unary};

#[derive(Clone, Copy)]
pub(crate) struct Pow;

/// Complex powers are worked out in `f64`, since the exponent magnifies the error of the logarithm.
impl<T: RealOrComplex> Binary<T> for Pow {
    type Out = T;
    const COST: usize = if is_complex::<T>() { 64 } else { 32 };
    const SIMPLE: bool = T::IS_INTEGER;

    #[inline(always)]
    fn apply(self, base: T, exponent: T) -> T {
        #[cfg(feature = "complex")]
        if const { is_complex::<T>() } && Self::is_special(base, exponent) {
            return special_power(base, exponent);
        }
        self.apply_quickly::<BASELINE_FMA>(base, exponent)
    }

    #[inline(always)]
    fn apply_quickly<const FMA: bool>(self, base: T, exponent: T) -> T {
        #[cfg(feature = "complex")]
        if const { is_complex::<T>() } {
            return from_parts(complex::pow::<FMA, false>(parts(base), parts(exponent)));
        }
        if const { T::IS_INTEGER } {
            // A reciprocal truncates to zero, except that of 1 or -1, which is itself.
            let vanishes = cast::<T, f64>(exponent) < 0.0 && cast::<T, i64>(base).unsigned_abs() != 1;
            if vanishes { T::zero() } else { repeated_product(base, cast(exponent)) }
        } else if const { size_of::<T>() <= 4 } {
            cast(f32::pow_of::<FMA>(cast(base), cast(exponent)))
        } else {
            cast(f64::pow_of::<FMA>(cast(base), cast(exponent)))
        }
    }

    #[cfg(feature = "complex")]
    #[inline(always)]
    fn is_special(base: T, exponent: T) -> bool {
        is_complex::<T>()
            && (is_small_and_whole(parts(exponent)) | !complex::pow_is_usual(parts(base), parts(exponent)))
    }
}

/// One exponent for every float. Positive bases skip the special cases.
#[derive(Clone, Copy)]
pub(crate) struct PowerOf(pub(crate) f64);

impl PowerOf {
    #[inline(always)]
    pub(crate) fn takes(exponent: f64) -> bool {
        num_traits::Float::abs(exponent) <= u64::MAX as f64
    }
}

impl<T: RealOrComplex> Unary<T> for PowerOf {
    type Out = T;
    const COST: usize = 16;
    const HAS_SHORTCUT: bool = true;

    #[inline(always)]
    fn apply<const FMA: bool>(self, base: T) -> T {
        Pow.apply_quickly::<FMA>(base, cast(self.0))
    }

    #[inline(always)]
    fn is_usual(base: T) -> bool {
        if const { size_of::<T>() <= 4 } { f32::ln_is_usual(cast(base)) } else { f64::ln_is_usual(cast(base)) }
    }

    #[inline(always)]
    fn apply_usual<const FMA: bool>(self, base: T) -> T {
        if const { size_of::<T>() <= 4 } {
            cast(f32::pow_usual_of::<FMA>(cast(base), cast(self.0)))
        } else {
            cast(f64::pow_usual_of::<FMA>(cast(base), self.0))
        }
    }
}

/// By squaring. Integers wrap.
#[inline]
fn repeated_product<T: Number>(base: T, mut count: u64) -> T {
    if count == 0 {
        return T::one();
    }
    // A complex infinity would not survive a product with 1.
    let mut square = base;
    while count & 1 == 0 {
        (square, count) = (T::times(square, square), count >> 1);
    }
    let mut result = square;
    while count > 1 {
        (square, count) = (T::times(square, square), count >> 1);
        if count & 1 == 1 {
            result = T::times(result, square);
        }
    }
    result
}

/// The exponents that NumPy multiplies out, so that `i^2` is exactly -1.
#[cfg(feature = "complex")]
#[inline(always)]
fn is_small_and_whole([re, im]: [f64; 2]) -> bool {
    (im == 0.0) & (num_traits::Float::abs(re) < 100.0) & (f64::round_of::<false>(re) == re)
}

#[cfg(feature = "complex")]
#[inline(never)]
fn special_power<T: Number>(base: T, exponent: T) -> T {
    if exponent.is_zero() {
        return T::one();
    } else if base.is_zero() || !is_small_and_whole(parts(exponent)) {
        return from_parts(complex::pow::<false, true>(parts(base), parts(exponent)));
    }
    let (base, count): (T::Running, i64) = (cast(base), cast(exponent));
    let factor = if count < 0 { T::Running::quotient(cast(1u8), base) } else { base };
    cast(repeated_product(factor, count.unsigned_abs()))
}

unary! {
    Cube<T: Number> -> T, |x| cast(T::Acc::times(T::Acc::times(cast(x), cast(x)), cast(x)));
    HalfPower<T: Number> -> T, |x| cast(half_power::<T::Acc>(cast(x)));
    MinusHalfPower<T: Number> -> T, |x| cast(T::Acc::quotient(cast(1u8), half_power(cast(x))));
}

/// A float's square root, except that -0 gives 0 and -∞ gives ∞, as in C's `pow`.
#[inline(always)]
fn half_power<T: Number>(x: T) -> T {
    #[inline(always)]
    fn of<F: Float + Math>(x: F) -> F {
        F::sqrt_of::<false>(if x == F::neg_infinity() { F::infinity() } else { x + F::zero() })
    }
    if const { size_of::<T>() == 4 } { cast(of::<f32>(cast(x))) } else { cast(of::<f64>(cast(x))) }
}
