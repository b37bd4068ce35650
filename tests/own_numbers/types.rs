//! Number types as a user would write them.

use std::num::NonZeroU32;
use std::{fmt, iter, ops};

use num_traits::{FromPrimitive, Num, One, ToPrimitive, Zero};
use shapebound::CustomNumber;

/// Everything that num-traits asks, from the four operations and two conversions.
macro_rules! number {
    ($type:ty, |$x:ident| $from:expr, |$y:ident| $to:expr, |$a:ident, $b:ident| $add:expr, $sub:expr, $mul:expr, $div:expr) => {
        number!(@ $type, $a $b, Add add AddAssign add_assign $add, Sub sub SubAssign sub_assign $sub,
            Mul mul MulAssign mul_assign $mul, Div div DivAssign div_assign $div,
            Rem rem RemAssign rem_assign $a - $b * Self::from_f64(($a / $b).to_f64().unwrap().trunc()).unwrap());

        impl FromPrimitive for $type {
            fn from_f64($x: f64) -> Option<Self> { $from }
            fn from_i64(x: i64) -> Option<Self> { Self::from_f64(x as f64) }
            fn from_u64(x: u64) -> Option<Self> { Self::from_f64(x as f64) }
        }
        impl ToPrimitive for $type {
            fn to_f64(&self) -> Option<f64> { let $y = *self; Some($to) }
            fn to_i64(&self) -> Option<i64> { self.to_f64()?.to_i64() }
            fn to_u64(&self) -> Option<u64> { self.to_f64()?.to_u64() }
        }
        impl Zero for $type {
            fn zero() -> Self { Self::from_f64(0.0).unwrap() }
            fn is_zero(&self) -> bool { *self == Self::zero() }
        }
        impl One for $type {
            fn one() -> Self { Self::from_f64(1.0).unwrap() }
        }
        impl Num for $type {
            type FromStrRadixErr = ();
            fn from_str_radix(text: &str, radix: u32) -> Result<Self, ()> {
                f64::from_str_radix(text, radix).ok().and_then(Self::from_f64).ok_or(())
            }
        }
        impl iter::Sum for $type {
            fn sum<I: Iterator<Item = Self>>(terms: I) -> Self { terms.fold(Self::zero(), ops::Add::add) }
        }
        impl iter::Product for $type {
            fn product<I: Iterator<Item = Self>>(terms: I) -> Self { terms.fold(Self::one(), ops::Mul::mul) }
        }
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result { self.to_f64().unwrap().fmt(f) }
        }
    };
    (@ $type:ty, $a:ident $b:ident, $($trait:ident $method:ident $assign_trait:ident $assign:ident $body:expr),+) => {$(
        #[allow(clippy::suspicious_arithmetic_impl)]
        impl ops::$trait for $type {
            type Output = Self;
            fn $method(self, $b: Self) -> Self { let $a = self; $body }
        }
        impl ops::$assign_trait for $type {
            fn $assign(&mut self, other: Self) { *self = ops::$trait::$method(*self, other) }
        }
    )+};
}

/// A value and its derivative.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dual(pub f64, pub f64);
impl CustomNumber for Dual {}
number!(
    Dual,
    |x| Some(Self(x, 0.0)),
    |x| x.0,
    |a, b| Self(a.0 + b.0, a.1 + b.1),
    Self(a.0 - b.0, a.1 - b.1),
    Self(a.0 * b.0, a.0 * b.1 + a.1 * b.0),
    Self(a.0 / b.0, (a.1 * b.0 - a.0 * b.1) / (b.0 * b.0))
);

/// Bounds, which each operation rounds outwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval(pub f64, pub f64);
impl CustomNumber for Interval {
    fn pivot_size(&self) -> f64 {
        self.0.max(-self.1).max(0.0)
    }
}
impl Interval {
    fn around(self, other: Self, f: fn(f64, f64) -> f64) -> Self {
        let ends = [f(self.0, other.0), f(self.0, other.1), f(self.1, other.0), f(self.1, other.1)].into_iter();
        Self(ends.clone().fold(f64::MAX, f64::min).next_down(), ends.fold(f64::MIN, f64::max).next_up())
    }
    pub fn holds(self, x: f64) -> bool {
        self.0 <= x && x <= self.1
    }
}
number!(
    Interval,
    |x| Some(Self(x, x)),
    |x| x.0.midpoint(x.1),
    |a, b| a.around(b, |x, y| x + y),
    a.around(b, |x, y| x - y),
    a.around(b, |x, y| x * y),
    if b.holds(0.0) { Self(f64::NEG_INFINITY, f64::INFINITY) } else { a.around(b, |x, y| x / y) }
);

/// Fixed point with eight bits of fraction, which panics on overflow. It has the size of an `f32`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Q8(pub i32);
impl CustomNumber for Q8 {}
impl Q8 {
    fn checked(raw: i64) -> Self {
        Self(raw.try_into().unwrap_or_else(|_| panic!("Q8 overflows")))
    }
}
number!(
    Q8,
    |x| (x * 256.0).to_i32().map(Self),
    |x| f64::from(x.0) / 256.0,
    |a, b| Self::checked(i64::from(a.0) + i64::from(b.0)),
    Self::checked(i64::from(a.0) - i64::from(b.0)),
    Self::checked((i64::from(a.0) * i64::from(b.0)) >> 8),
    Self::checked((i64::from(a.0) << 8) / i64::from(b.0))
);

/// Integers modulo a prime. It has padding, a pointer and invalid bit patterns; neither zero bytes nor its default are
/// its zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Residue(NonZeroU32, &'static u64, bool);
impl CustomNumber for Residue {}
impl Residue {
    fn new(x: u64) -> Self {
        Self(NonZeroU32::MIN.saturating_add((x % 10_007) as u32), &10_007, true)
    }
    fn get(self) -> u64 {
        assert!(*self.1 == 10_007 && self.2);
        u64::from(self.0.get() - 1)
    }
}
impl Default for Residue {
    fn default() -> Self {
        Self::new(77)
    }
}
number!(
    Residue,
    |x| Some(Self::new(x.rem_euclid(10_007.0) as u64)),
    |x| x.get() as f64,
    |a, b| Self::new(a.get() + b.get()),
    Self::new(a.get() + a.1 - b.get()),
    Self::new(a.get() * b.get()),
    a * num_traits::pow(b, 10_005)
);

/// A dual number of the largest size and alignment that are allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Bulky(pub Dual, [u64; 29]);
impl CustomNumber for Bulky {}
impl Bulky {
    pub fn new(x: Dual) -> Self {
        Self(x, [0; 29])
    }
}
number!(
    Bulky,
    |x| Some(Self::new(Dual(x, 0.0))),
    |x| x.0.0,
    |a, b| Self::new(a.0 + b.0),
    Self::new(a.0 - b.0),
    Self::new(a.0 * b.0),
    Self::new(a.0 / b.0)
);
