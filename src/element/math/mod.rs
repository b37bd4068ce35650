//! Maths functions of floats, written so that a plain loop over a slice becomes vector code.
//!
//! `FMA` says whether `mul_add` is one instruction. The bounds below hold either way; they are in units in the last
//! place (ULP) of the exact result, and docs/accuracy.md has them in full.

#[cfg(feature = "complex")]
pub(crate) mod complex;
mod division;
mod exponential;
mod format;
mod gaussian;
mod hyperbolic;
mod logarithm;
mod power;
mod rounding;
mod tables;
#[cfg(test)]
mod tests;
mod trigonometric;
mod turns;

/// Whether every processor that the build may run on has a fused multiply-add. Code that does not know which instruction
/// set it is inlined into must pass this as `FMA`.
pub(crate) const BASELINE_FMA: bool =
    cfg!(any(all(target_arch = "aarch64", target_feature = "neon"), target_feature = "fma"));

/// The maths functions of `f32` and `f64`. NaN gives NaN, but for the powers that C defines as 1.
pub trait Math: Copy {
    /// This type, as the functions in `complex` take it.
    type Format: format::Format + super::Convert;
    /// The largest magnitude for which `sin_of`, `cos_of` and `tan_of` are right.
    const TRIG_LIMIT: Self;

    /// `a * b + c`, rounded once or twice, whichever is faster.
    fn mul_add_of<const FMA: bool>(a: Self, b: Self, c: Self) -> Self;
    /// Within 1.5 ULP, subnormal results included.
    fn exp_of<const FMA: bool>(x: Self) -> Self;
    /// A cheaper exp for `x <= 0`, within 3 ULP. Subnormal results may be zero.
    fn exp_nonpositive_of<const FMA: bool>(x: Self) -> Self;
    /// Within 1.5 ULP.
    fn ln_of<const FMA: bool>(x: Self) -> Self;
    /// The same bits as `exp_of` in fewer steps, where `exp_is_usual`.
    fn exp_usual_of<const FMA: bool>(x: Self) -> Self;
    /// Whether `e^x` is well inside the normal numbers.
    fn exp_is_usual(x: Self) -> bool;
    /// The same bits as `ln_of` in fewer steps, where `ln_is_usual`.
    fn ln_usual_of<const FMA: bool>(x: Self) -> Self;
    /// Whether `x` is positive and normal.
    fn ln_is_usual(x: Self) -> bool;
    /// Within 2.5 ULP.
    fn exp_m1_of<const FMA: bool>(x: Self) -> Self;
    /// Within 2 ULP.
    fn ln_1p_of<const FMA: bool>(x: Self) -> Self;
    /// Within 2 ULP.
    fn log2_of<const FMA: bool>(x: Self) -> Self;
    /// Within 2 ULP.
    fn log10_of<const FMA: bool>(x: Self) -> Self;
    /// As `ln_usual_of` is to `ln_of`.
    fn log2_usual_of<const FMA: bool>(x: Self) -> Self;
    /// Likewise.
    fn log10_usual_of<const FMA: bool>(x: Self) -> Self;
    /// Within 2.5 ULP.
    fn sinh_of<const FMA: bool>(x: Self) -> Self;
    /// Within 2 ULP.
    fn cosh_of<const FMA: bool>(x: Self) -> Self;
    /// Within 2.5 ULP.
    fn asinh_of<const FMA: bool>(x: Self) -> Self;
    /// Within 3 ULP.
    fn acosh_of<const FMA: bool>(x: Self) -> Self;
    /// Within 3 ULP.
    fn atanh_of<const FMA: bool>(x: Self) -> Self;
    /// Within 3 ULP.
    fn tanh_of<const FMA: bool>(x: Self) -> Self;
    /// Within 2.5 ULP.
    fn erf_of<const FMA: bool>(x: Self) -> Self;
    /// Within 4 ULP. Subnormal results may be zero.
    fn sigmoid_of<const FMA: bool>(x: Self) -> Self;
    /// Within 4.5 ULP, and zero where the sigmoid is.
    fn silu_of<const FMA: bool>(x: Self) -> Self;
    /// Within 5 ULP above zero and `10 + x^2` below, and zero where `e^(-x^2 / 2)` is subnormal.
    fn gelu_of<const FMA: bool>(x: Self) -> Self;
    /// The derivative of `gelu_of`.
    #[cfg(feature = "autodiff")]
    fn gelu_slope_of<const FMA: bool>(x: Self) -> Self;
    /// Within 3 ULP above zero and `5 + 5 |x| + |x|^3 / 4` below, and zero where its factor is subnormal.
    fn gelu_tanh_of<const FMA: bool>(x: Self) -> Self;
    /// Within 3 ULP up to `TRIG_LIMIT`, and meaningless beyond.
    fn sin_of<const FMA: bool>(x: Self) -> Self;
    /// Within 3 ULP up to `TRIG_LIMIT`, and meaningless beyond.
    fn cos_of<const FMA: bool>(x: Self) -> Self;
    /// Within 4.5 ULP up to `TRIG_LIMIT`, and meaningless beyond.
    fn tan_of<const FMA: bool>(x: Self) -> Self;
    /// The tangent of any angle, by a library call.
    fn tan_far_of(x: Self) -> Self;
    /// The sine of any angle, by a library call.
    fn sin_far_of(x: Self) -> Self;
    /// The cosine of any angle, by a library call.
    fn cos_far_of(x: Self) -> Self;
    /// Within 3 ULP for any angle, and slower than `sin_of`: for loops that cannot make a second pass.
    fn sin_anywhere_of<const FMA: bool>(x: Self) -> Self;
    /// Likewise.
    fn cos_anywhere_of<const FMA: bool>(x: Self) -> Self;
    /// Likewise, within 4.5 ULP.
    fn tan_anywhere_of<const FMA: bool>(x: Self) -> Self;
    /// Within 2.5 ULP.
    fn asin_of<const FMA: bool>(x: Self) -> Self;
    /// Within 2 ULP.
    fn acos_of<const FMA: bool>(x: Self) -> Self;
    /// Within 2 ULP.
    fn atan_of<const FMA: bool>(x: Self) -> Self;
    /// Within 1.5 ULP.
    fn hypot_of(x: Self, y: Self) -> Self;
    /// Within 2 ULP of the larger of the result and 1.
    fn logaddexp_of<const FMA: bool>(a: Self, b: Self) -> Self;
    /// Python's `a // b` and `a % b`, where `quotient_is_short`.
    fn floored_of<const FMA: bool>(a: Self, b: Self) -> (Self, Self);
    /// Whether both are finite, and their quotient has few whole digits.
    fn quotient_is_short(a: Self, b: Self) -> bool;
    /// As `floored_of` for any two, by a library call.
    fn floored_slowly_of(a: Self, b: Self) -> (Self, Self);
    /// Within 2 ULP.
    fn atan2_of<const FMA: bool>(y: Self, x: Self) -> Self;
    /// Within 1.5 ULP, and exact where the power is a normal float.
    fn pow_of<const FMA: bool>(x: Self, y: Self) -> Self;
    /// The same bits in fewer steps, where `ln_is_usual(x)` and `|y| <= 2^64`.
    fn pow_usual_of<const FMA: bool>(x: Self, y: Self) -> Self;
    /// Exact.
    fn floor_of<const FMA: bool>(x: Self) -> Self;
    /// Exact.
    fn ceil_of<const FMA: bool>(x: Self) -> Self;
    /// Exact.
    fn trunc_of<const FMA: bool>(x: Self) -> Self;
    /// Exact. Halves go to the even neighbour.
    fn round_of<const FMA: bool>(x: Self) -> Self;
    /// The next float above or below a number that is not NaN, nor infinite in that direction.
    fn neighbour_of(x: Self, above: bool) -> Self;
    /// Correctly rounded.
    fn sqrt_of<const FMA: bool>(x: Self) -> Self;
}

macro_rules! forward {
    ($($name:ident => $module:ident::$function:ident $(($base:expr))?),+ $(,)?) => {$(
        #[inline(always)]
        fn $name<const FMA: bool>(x: Self) -> Self {
            $module::$function::<Self, FMA $(, { $base })?>(x)
        }
    )+};
}

/// Every processor with a fused multiply-add can also round a vector, but only std gives access to that.
macro_rules! forward_rounding {
    ($($name:ident => $native:ident or $function:ident),+ $(,)?) => {$(
        #[inline(always)]
        fn $name<const FMA: bool>(x: Self) -> Self {
            #[cfg(feature = "std")]
            if FMA {
                return x.$native();
            }
            rounding::$function(x)
        }
    )+};
}

macro_rules! impl_math {
    ($($float:ty),+) => {$(
        impl Math for $float {
            type Format = Self;
            const TRIG_LIMIT: Self = <Self as format::Tables>::REDUCIBLE;

            forward! {
                exp_of => exponential::exp,
                exp_nonpositive_of => exponential::exp_nonpositive,
                exp_m1_of => exponential::exp_m1,
                ln_of => logarithm::log(logarithm::NATURAL),
                log2_of => logarithm::log(2),
                log10_of => logarithm::log(10),
                ln_1p_of => logarithm::ln_1p,
                exp_usual_of => exponential::exp_usual,
                ln_usual_of => logarithm::log_usual(logarithm::NATURAL),
                log2_usual_of => logarithm::log_usual(2),
                log10_usual_of => logarithm::log_usual(10),
                sinh_of => hyperbolic::sinh,
                cosh_of => hyperbolic::cosh,
                asinh_of => hyperbolic::asinh,
                acosh_of => hyperbolic::acosh,
                atanh_of => hyperbolic::atanh,
                tanh_of => exponential::tanh,
                sigmoid_of => exponential::sigmoid,
                silu_of => exponential::silu,
                gelu_tanh_of => exponential::gelu_tanh,
                erf_of => gaussian::erf,
                gelu_of => gaussian::gelu,
                sin_of => trigonometric::sin,
                cos_of => trigonometric::cos,
                tan_of => trigonometric::tan,
                asin_of => trigonometric::asin,
                acos_of => trigonometric::acos,
                atan_of => trigonometric::atan,
            }
            #[cfg(feature = "autodiff")]
            forward!(gelu_slope_of => gaussian::gelu_slope);
            forward_rounding! {
                floor_of => floor or floor,
                ceil_of => ceil or ceil,
                trunc_of => trunc or trunc,
                round_of => round_ties_even or round,
            }

            #[inline(always)]
            fn mul_add_of<const FMA: bool>(a: Self, b: Self, c: Self) -> Self {
                format::mul_add::<Self, FMA>(a, b, c)
            }
            #[inline(always)]
            fn sqrt_of<const FMA: bool>(x: Self) -> Self {
                num_traits::Float::sqrt(x)
            }
            #[inline(always)]
            fn exp_is_usual(x: Self) -> bool {
                exponential::exp_is_usual(x)
            }
            #[inline(always)]
            fn ln_is_usual(x: Self) -> bool {
                logarithm::ln_is_usual(x)
            }
            #[inline(always)]
            fn sin_anywhere_of<const FMA: bool>(x: Self) -> Self {
                trigonometric::AnyAngle::sin::<FMA>(x)
            }
            #[inline(always)]
            fn cos_anywhere_of<const FMA: bool>(x: Self) -> Self {
                trigonometric::AnyAngle::cos::<FMA>(x)
            }
            #[inline(always)]
            fn tan_anywhere_of<const FMA: bool>(x: Self) -> Self {
                trigonometric::AnyAngle::tan::<FMA>(x)
            }
            #[inline(always)]
            fn neighbour_of(x: Self, above: bool) -> Self {
                rounding::neighbour(x, above)
            }
            #[inline(always)]
            fn hypot_of(x: Self, y: Self) -> Self {
                trigonometric::hypot(x, y)
            }
            #[inline(always)]
            fn logaddexp_of<const FMA: bool>(a: Self, b: Self) -> Self {
                logarithm::logaddexp::<Self, FMA>(a, b)
            }
            #[inline(always)]
            fn floored_of<const FMA: bool>(a: Self, b: Self) -> (Self, Self) {
                division::floored::<Self, FMA>(a, b)
            }
            #[inline(always)]
            fn quotient_is_short(a: Self, b: Self) -> bool {
                division::is_short(a, b)
            }
            #[inline]
            fn floored_slowly_of(a: Self, b: Self) -> (Self, Self) {
                division::floored_slowly(a, b)
            }
            #[inline(always)]
            fn atan2_of<const FMA: bool>(y: Self, x: Self) -> Self {
                trigonometric::atan2::<Self, FMA>(y, x)
            }
            #[inline(always)]
            fn pow_of<const FMA: bool>(x: Self, y: Self) -> Self {
                power::pow::<Self, FMA>(x, y)
            }
            #[inline(always)]
            fn pow_usual_of<const FMA: bool>(x: Self, y: Self) -> Self {
                power::Power::of_positive::<FMA>(x, y)
            }
            #[inline]
            fn tan_far_of(x: Self) -> Self {
                libm::Libm::<Self>::tan(x)
            }
            fn sin_far_of(x: Self) -> Self {
                libm::Libm::<Self>::sin(x)
            }
            fn cos_far_of(x: Self) -> Self {
                libm::Libm::<Self>::cos(x)
            }
        }
    )+};
}
impl_math!(f32, f64);
