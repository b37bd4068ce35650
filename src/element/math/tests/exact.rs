//! Reference values to about 100 bits, from series in double-double arithmetic. Shares nothing with the code under test.

use core::f64::consts;
use core::ops::{Add, Div, Mul, Neg, Sub};

/// The sum of a float and a far smaller one.
#[derive(Clone, Copy, Debug)]
pub struct Wide(pub f64, pub f64);

pub const ONE: Wide = Wide(1.0, 0.0);
pub const LN_2: Wide = Wide(consts::LN_2, 2.3190468138462996e-17);
const TWO_OVER_ROOT_PI: Wide = Wide(consts::FRAC_2_SQRT_PI, 1.533545961316588e-17);
const ROOT_HALF: Wide = Wide(consts::FRAC_1_SQRT_2, -4.833646656726457e-17);
const HALF_PI: [f64; 3] = [consts::FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];

pub fn wide(x: f64) -> Wide {
    Wide(x, 0.0)
}

/// `x 2^n`.
pub fn scaled(x: Wide, n: i32) -> Wide {
    Wide(libm::scalbn(x.0, n), libm::scalbn(x.1, n))
}

fn exact_sum(a: f64, b: f64) -> Wide {
    let sum = a + b;
    let from_b = sum - a;
    Wide(sum, (a - (sum - from_b)) + (b - from_b))
}

impl Add for Wide {
    type Output = Wide;
    fn add(self, other: Wide) -> Wide {
        let (high, low) = (exact_sum(self.0, other.0), exact_sum(self.1, other.1));
        let partial = exact_sum(high.0, high.1 + low.0);
        exact_sum(partial.0, partial.1 + low.1)
    }
}

impl Neg for Wide {
    type Output = Wide;
    fn neg(self) -> Wide {
        Wide(-self.0, -self.1)
    }
}

impl Sub for Wide {
    type Output = Wide;
    fn sub(self, other: Wide) -> Wide {
        self + -other
    }
}

impl Mul for Wide {
    type Output = Wide;
    fn mul(self, other: Wide) -> Wide {
        let product = self.0 * other.0;
        exact_sum(product, self.0.mul_add(other.0, -product) + self.0 * other.1 + self.1 * other.0)
    }
}

impl Div for Wide {
    type Output = Wide;
    fn div(self, other: Wide) -> Wide {
        let first = self.0 / other.0;
        exact_sum(first, (self - other * wide(first)).0 / other.0)
    }
}

/// Sums terms, each `ratio(k)` times the one before, until they no longer matter.
fn series(first: Wide, ratio: impl Fn(f64) -> Wide) -> Wide {
    let (mut sum, mut term, mut k) = (first, first, 1.0);
    while term.0.abs() > sum.0.abs() * 1e-30 {
        term = term * ratio(k);
        sum = sum + term;
        k += 1.0;
    }
    sum
}

pub fn exp_minus_one(x: Wide) -> Wide {
    if x.0.abs() < 0.5 { series(x, |k| x / wide(k + 1.0)) } else { exp(x) - ONE }
}

pub fn exp(x: Wide) -> Wide {
    let n = (x.0 / LN_2.0).round();
    scaled(ONE + exp_minus_one(x - LN_2 * wide(n)), n as i32)
}

pub fn ln(x: Wide) -> Wide {
    let n = x.0.log2().round();
    let m = scaled(x, -n as i32);
    let s = (m - ONE) / (m + ONE);
    LN_2 * wide(n) + series(s + s, |k| s * s * wide(2.0 * k - 1.0) / wide(2.0 * k + 1.0))
}

pub fn ln_1p(x: Wide) -> Wide {
    if x.0.abs() < 1e-20 { x - x * x * wide(0.5) } else { ln(ONE + x) }
}

pub fn sqrt(x: Wide) -> Wide {
    let rough = wide(x.0.sqrt());
    if x.0 == 0.0 { x } else { rough + (x - rough * rough) / (rough + rough) }
}

pub fn sinh(x: Wide) -> Wide {
    if x.0.abs() < 1.0 {
        series(x, |k| x * x / wide(2.0 * k * (2.0 * k + 1.0)))
    } else {
        exp(x - LN_2) - exp(-x - LN_2)
    }
}

pub fn cosh(x: Wide) -> Wide {
    exp(x - LN_2) + exp(-x - LN_2)
}

pub fn asinh(x: Wide) -> Wide {
    match x.0 {
        ..0.0 => -asinh(-x),
        ..1e30 => ln_1p(x + x * x / (ONE + sqrt(ONE + x * x))),
        _ => ln(x) + LN_2,
    }
}

pub fn acosh(x: Wide) -> Wide {
    if x.0 < 1e30 { ln(x + sqrt((x - ONE) * (x + ONE))) } else { ln(x) + LN_2 }
}

pub fn atanh(x: Wide) -> Wide {
    (ln_1p(x) - ln_1p(-x)) * wide(0.5)
}

pub fn tanh(x: Wide) -> Wide {
    let m = exp_minus_one(x + x);
    m / (m + wide(2.0))
}

pub fn sigmoid(x: Wide) -> Wide {
    if x.0 < 0.0 { exp(x) / (ONE + exp(x)) } else { ONE / (ONE + exp(-x)) }
}

pub fn erf(x: Wide) -> Wide {
    TWO_OVER_ROOT_PI * exp(-x * x) * series(x, |k| x * x / wide(k + 0.5))
}

fn erfc(x: Wide) -> Wide {
    if x.0 < -4.0 {
        wide(2.0) - erfc(-x)
    } else if x.0 <= 4.0 {
        ONE - erf(x)
    } else {
        let fraction = (1..50).rev().fold(x, |below, k| x + wide(f64::from(k) / 2.0) / below);
        TWO_OVER_ROOT_PI / (fraction + fraction) * exp(-x * x)
    }
}

pub fn gelu(x: Wide) -> Wide {
    x * (wide(0.5) * erfc(-x * ROOT_HALF))
}

pub fn gelu_tanh(x: Wide) -> Wide {
    x * sigmoid(wide(2.0) * TWO_OVER_ROOT_PI * ROOT_HALF * (x + x * x * x * wide(44715.0) / wide(1e6)))
}

/// The sine of `x` plus `extra` quarter turns. Where three parts of pi / 2 are too few, it is `libm`'s, within 1 ULP.
pub fn turned_sine(x: Wide, extra: i64) -> Wide {
    if x.0.abs() > 1e11 {
        return wide(if extra == 0 { libm::sin(x.0) } else { libm::cos(x.0) });
    }
    let quarters = (x.0 / HALF_PI[0]).round();
    let r = HALF_PI.iter().fold(x, |r, &part| r - wide(quarters) * wide(part));
    let quadrant = quarters as i64 + extra;
    let (first, odd) = if quadrant & 1 == 0 { (r, 1.0) } else { (ONE, -1.0) };
    let value = series(first, |k| -r * r / wide(2.0 * k * (2.0 * k + odd)));
    if quadrant & 2 == 0 { value } else { -value }
}

/// `libm`'s angle, plus the tangent of what is left once the point is turned back by it.
pub fn atan2(y: Wide, x: Wide) -> Wide {
    let (rough, scale) = (wide(libm::atan2(y.0, x.0)), -libm::ilogb(y.0.abs().max(x.0.abs())));
    // Far from both ends of the range, so that the smaller coordinate keeps its bits.
    let (y, x) = (scaled(y, scale + 500), scaled(x, scale + 500));
    let (sine, cosine) = (turned_sine(rough, 0), turned_sine(rough, 1));
    rough + (y * cosine - x * sine) / (x * cosine + y * sine)
}
