//! The functions of a complex number, given as its two parts, with the branch cuts and special values of C and NumPy.
//!
//! Those that take the sine of a part are right only up to `REDUCIBLE`, unless they are `FAR`, which does not vectorise.

use core::f64::consts::{FRAC_PI_2, LOG2_E, LOG10_E};

use super::format::{Format, at_least, at_most, flip_sign, mul_add, unless};
use super::hyperbolic::{asinh_doubled, sinh_cosh};
use super::logarithm::{exponent_and_fraction, ln_1p_doubled, normal_and_shift};
use super::trigonometric::{atan2, hypot, sin_cos};
use super::{exponential, rounding};

#[inline(always)]
fn is_infinite<T: Format>(x: T) -> bool {
    x.abs() == T::infinity()
}

#[inline(always)]
fn is_zero<T: Format>(x: T) -> bool {
    x == T::of(0.0)
}

#[inline(always)]
pub(crate) fn round<T: Format, const FMA: bool>([x, y]: [T; 2]) -> [T; 2] {
    [rounding::round(x), rounding::round(y)]
}

/// Whether `e^x` is near enough to overflow that it is applied as two factors, which a small sine may make up for.
#[inline(always)]
fn is_steep<T: Format>(x: T) -> bool {
    x > T::of(T::BIAS * 0.68)
}

/// `e^x (cosine + i sine)`, where those are of `y`.
#[inline(always)]
fn polar<T: Format, const FMA: bool>([x, y]: [T; 2], (sine, cosine): (T, T)) -> [T; 2] {
    let first = exponential::exp::<T, FMA>(if is_steep(x) { x * T::of(0.5) } else { x });
    let second = if is_steep(x) { first } else { T::of(1.0) };
    // An infinite or zero length needs no direction.
    let is_lost = is_infinite(x) & sine.is_nan();
    let (re, im) = (cosine * first * second, sine * first * second);
    [if is_lost { first } else { re }, if is_zero(y) { y } else { unless(is_lost & is_zero(first), im) }]
}

#[inline(always)]
pub(crate) fn exp<T: Format, const FMA: bool, const FAR: bool>(z: [T; 2]) -> [T; 2] {
    polar::<T, FMA>(z, sin_cos::<T, FMA, FAR>(z[1]))
}

#[inline(always)]
pub(crate) fn exp_m1<T: Format, const FMA: bool, const FAR: bool>([x, y]: [T; 2]) -> [T; 2] {
    let (one, (sine, cosine)) = (T::of(1.0), sin_cos::<T, FMA, FAR>(y));
    let [re, im] = polar::<T, FMA>([x, y], (sine, cosine));
    let versine = if cosine > T::of(0.0) { sine * sine / (one + cosine) } else { one - cosine };
    let near = mul_add::<T, FMA>(exponential::exp_m1::<T, FMA>(x), cosine, -versine);
    [if x.abs() < one { near } else { re - one }, im]
}

/// `sinh` and `cosh`.
#[inline(always)]
fn hyperbolic<T: Format, const FMA: bool, const FAR: bool>([x, y]: [T; 2]) -> [[T; 2]; 2] {
    let (sine, cosine) = sin_cos::<T, FMA, FAR>(y);
    let (sinh, cosh) = sinh_cosh::<T, FMA>(if is_steep(x.abs()) { x * T::of(0.5) } else { x });
    let second = if is_steep(x.abs()) { cosh + cosh } else { T::of(1.0) };
    // A zero or an infinity outweighs a factor that is not a number, and a zero outweighs an infinity.
    let is_lost = sine.is_nan();
    let cosine = if is_lost & is_infinite(x) { T::of(1.0) } else { cosine };
    let both_zero = flip_sign(flip_sign(T::of(0.0), x.bits()), sine.bits());
    [
        [
            if is_lost & (is_zero(x) | is_infinite(x)) { x.abs() } else { sinh * cosine * second },
            if is_zero(y) { y } else { cosh * sine * second },
        ],
        [cosh * cosine * second, if is_zero(x) | is_zero(y) { both_zero } else { sinh * sine * second }],
    ]
}

#[inline(always)]
pub(crate) fn sinh<T: Format, const FMA: bool, const FAR: bool>(z: [T; 2]) -> [T; 2] {
    hyperbolic::<T, FMA, FAR>(z)[0]
}

#[inline(always)]
pub(crate) fn cosh<T: Format, const FMA: bool, const FAR: bool>(z: [T; 2]) -> [T; 2] {
    hyperbolic::<T, FMA, FAR>(z)[1]
}

/// `(sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y)`, in which nothing cancels.
#[inline(always)]
pub(crate) fn tanh<T: Format, const FMA: bool, const FAR: bool>([x, y]: [T; 2]) -> [T; 2] {
    // From here up the real part is 1, and the other only decays.
    let a = at_most(x.abs(), T::of(20.0));
    let ((sine, cosine), (sinh, cosh)) = (sin_cos::<T, FMA, FAR>(y), sinh_cosh::<T, FMA>(a));
    let below = mul_add::<T, FMA>(sinh, sinh, cosine * cosine);
    let decay = exponential::exp::<T, FMA>((a - x.abs()) * T::of(2.0));
    let is_flat = (x.abs() > a) & (is_infinite(x) | !sine.is_nan());
    let re = if is_flat { T::of(1.0) } else { unless(is_zero(x), sinh * cosh / below) };
    let im = unless(is_flat & sine.is_nan(), sine * cosine / below * decay);
    [flip_sign(re, x.bits()), if is_zero(y) { y } else { im }]
}

#[inline(always)]
pub(crate) fn cos<T: Format, const FMA: bool, const FAR: bool>([x, y]: [T; 2]) -> [T; 2] {
    cosh::<T, FMA, FAR>([-y, x])
}

/// Swapping the parts of argument and result turns an odd hyperbolic function into its circular one, and back.
macro_rules! swapped {
    ($($name:ident = $other:ident $(, $far:ident)?;)+) => {$(
        #[inline(always)]
        pub(crate) fn $name<T: Format, const FMA: bool $(, const $far: bool)?>([x, y]: [T; 2]) -> [T; 2] {
            let [im, re] = $other::<T, FMA $(, $far)?>([y, x]);
            [re, im]
        }
    )+};
}
swapped! {
    sin = sinh, FAR;
    tan = tanh, FAR;
    asinh = asin;
    atan = atanh;
}

/// `m` and `n` such that `x^2 + y^2 = 2^n (1 + m)`, for a finite number that is not zero.
#[inline(always)]
fn squared_length<T: Format, const FMA: bool>([x, y]: [T; 2]) -> (T, T) {
    let (short, long) = if x.abs() < y.abs() { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let (normal, shift) = normal_and_shift(long);
    let (n, f) = exponent_and_fraction(normal, shift);
    let side = short / long * (f + T::of(1.0));
    (mul_add::<T, FMA>(side, side, mul_add::<T, FMA>(f, f, f + f)), n + n)
}

/// The logarithm of `x + i y`, given its [`squared_length`].
#[inline(always)]
fn logarithm<T: Format, const FMA: bool>([x, y]: [T; 2], (m, n): (T, T)) -> [T; 2] {
    let finite = ln_1p_doubled::<T, FMA>(m, n) * T::of(0.5);
    let bounded = if is_zero(x) & is_zero(y) { T::neg_infinity() } else { finite };
    [if is_infinite(x) | is_infinite(y) { T::infinity() } else { bounded }, atan2::<T, FMA>(y, x)]
}

#[inline(always)]
pub(crate) fn ln<T: Format, const FMA: bool>(z: [T; 2]) -> [T; 2] {
    logarithm::<T, FMA>(z, squared_length::<T, FMA>(z))
}

#[inline(always)]
pub(crate) fn log2<T: Format, const FMA: bool>(z: [T; 2]) -> [T; 2] {
    let [re, im] = ln::<T, FMA>(z);
    [re * T::of(LOG2_E), im * T::of(LOG2_E)]
}

#[inline(always)]
pub(crate) fn log10<T: Format, const FMA: bool>(z: [T; 2]) -> [T; 2] {
    let [re, im] = ln::<T, FMA>(z);
    [re * T::of(LOG10_E), im * T::of(LOG10_E)]
}

#[inline(always)]
pub(crate) fn ln_1p<T: Format, const FMA: bool>([x, y]: [T; 2]) -> [T; 2] {
    let sum = [x + T::of(1.0), y];
    let (m, n) = squared_length::<T, FMA>(sum);
    let is_near = (x > T::of(-0.5)) & (x.abs() + y.abs() < T::of(4.0));
    let near = mul_add::<T, FMA>(y, y, mul_add::<T, FMA>(x, x, x + x));
    logarithm::<T, FMA>(sum, (if is_near { near } else { m }, unless(is_near, n)))
}

/// The second is a factor that takes both parts away from the ends of the range. The first undoes it in a root.
#[inline(always)]
fn rescaling<T: Format>([x, y]: [T; 2]) -> (T, T) {
    let is_small = at_least(x.abs(), y.abs()) < T::of(1.0);
    if is_small { (T::of(1.0 / T::WHOLE), T::of(T::WHOLE * T::WHOLE)) } else { (T::of(2.0), T::of(0.25)) }
}

#[inline(always)]
pub(crate) fn sqrt<T: Format>([x, y]: [T; 2]) -> [T; 2] {
    let (undo, scale) = rescaling([x, y]);
    let long = ((x.abs() * scale + hypot(x * scale, y * scale)) * T::of(0.5)).sqrt() * undo;
    let short = unless(is_zero(long), y.abs() / (long + long));
    let (re, im) = if x < T::of(0.0) { (short, long) } else { (long, short) };
    if is_infinite(y) { [T::infinity(), y] } else { [re, im.copysign(y)] }
}

/// `z / |z|`, and zero for zero. One infinite part gives the direction of its axis.
#[inline(always)]
pub(crate) fn sign<T: Format>([x, y]: [T; 2]) -> [T; 2] {
    let scale = rescaling([x, y]).1;
    let length = hypot(x * scale, y * scale);
    let part = |own: T, other: T| {
        let unbounded = if is_infinite(other) { T::nan() } else { T::of(1.0).copysign(own) };
        let bounded = unless(is_zero(length) | is_infinite(other), own * scale / length);
        if is_infinite(own) { unbounded } else { bounded }
    };
    [part(x, y), part(y, x)]
}

/// `rise`, `run` and `height` such that `asin(z) = atan2(rise, run) + i height`, by Kahan's products of the roots of `1 - z`
/// and `1 + z`, in which nothing cancels.
#[inline(always)]
fn arc<T: Format, const FMA: bool>([x, y]: [T; 2]) -> (T, T, T) {
    // The 1 is lost beside a number so large that a product might overflow, so such a one may be shrunk.
    let is_huge = at_least(x.abs(), y.abs()) > T::max_value() * T::of(0.125);
    let (one, scale) = (T::of(1.0), if is_huge { T::of(0.25) } else { T::of(1.0) });
    let (across, up) = (x * scale, y.abs() * scale);
    let ([a, b], [c, d]) = (sqrt([one - across, up]), sqrt([one + across, up]));
    let is_unbounded = is_infinite(x) | is_infinite(y);
    let run = if is_unbounded { up } else { mul_add::<T, FMA>(a, c, b * d) };
    let sinh = if is_unbounded { T::infinity() } else { mul_add::<T, FMA>(a, d, b * c) };
    let height = asinh_doubled::<T, FMA>(sinh, unless(!is_huge, T::of(2.0)));
    (across, if is_zero(x) { one } else { run }, height.copysign(y))
}

#[inline(always)]
pub(crate) fn asin<T: Format, const FMA: bool>(z: [T; 2]) -> [T; 2] {
    let (rise, run, height) = arc::<T, FMA>(z);
    [atan2::<T, FMA>(rise, run), height]
}

#[inline(always)]
pub(crate) fn acos<T: Format, const FMA: bool>(z: [T; 2]) -> [T; 2] {
    let (rise, run, height) = arc::<T, FMA>(z);
    [atan2::<T, FMA>(run, rise), -height]
}

#[inline(always)]
pub(crate) fn acosh<T: Format, const FMA: bool>(z: [T; 2]) -> [T; 2] {
    let [re, im] = acos::<T, FMA>(z);
    [im.abs(), re.copysign(z[1])]
}

#[inline(always)]
pub(crate) fn atanh<T: Format, const FMA: bool>([x, y]: [T; 2]) -> [T; 2] {
    let (a, b, one, epsilon) = (x.abs(), y.abs(), T::of(1.0), T::epsilon());
    let gap = one - a;
    // Beside a pole the square of `b` may vanish, and the real part is `ln(2 / b) / 2`.
    let is_at_pole = is_zero(gap) & (b < epsilon * epsilon);
    let (above, below) = if is_at_pole { (epsilon, b) } else { (a * T::of(4.0), mul_add::<T, FMA>(gap, gap, b * b)) };
    let ln = ln_1p_doubled::<T, FMA>(above / below, unless(!is_at_pole, T::of(T::FRACTION as f64 + 1.0)));
    let re = if is_zero(below) { T::infinity() } else { ln * T::of(if is_at_pole { 0.5 } else { 0.25 }) };
    let im = atan2::<T, FMA>(b + b, mul_add::<T, FMA>(gap, one + a, -b * b)) * T::of(0.5);

    // Far out, where squares may overflow, it is `1 / z` and a quarter turn.
    let (is_far, length) = ((a > T::of(4.0 * T::WHOLE)) | (b > T::of(4.0 * T::WHOLE)), hypot(a, b));
    let re = if is_far { unless(is_infinite(length), a / length / length) } else { unless(is_zero(a), re) };
    let is_lost = y.is_nan() | (x.is_nan() & !is_infinite(y));
    [re.copysign(x), if is_far & !is_lost { T::of(FRAC_PI_2) } else { im }.copysign(y)]
}

#[inline(always)]
fn product([a, b]: [f64; 2], [c, d]: [f64; 2]) -> [f64; 2] {
    [a * c - b * d, a * d + b * c]
}

/// Whether [`pow`] is right without being `FAR`: the angle is surely small, and the base is not zero.
#[inline(always)]
pub(crate) fn pow_is_usual([x, y]: [f64; 2], [u, v]: [f64; 2]) -> bool {
    (u.abs() + v.abs() < 32768.0) & (x.abs() + y.abs() > 0.0) & (x.abs() + y.abs() < f64::INFINITY)
}

/// `e^(w ln z)`.
#[inline(always)]
pub(crate) fn pow<const FMA: bool, const FAR: bool>(z: [f64; 2], w: [f64; 2]) -> [f64; 2] {
    if FAR && z == [0.0; 2] {
        return [if w[0] > 0.0 { 0.0 } else { f64::NAN }; 2];
    }
    exp::<f64, FMA, FAR>(product(w, ln::<f64, FMA>(z)))
}
