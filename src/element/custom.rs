//! Users' own number types.
//!
//! Nothing that an impl says is trusted for memory safety. Code that reads elements as bytes or vectors asks
//! [`is_element`](super::is_element) or the `DTYPE` first, and a user can reach neither.

use core::any::type_name;
use core::fmt::{Debug, Display};
use core::iter::{Product, Sum};

use num_traits::{FromPrimitive, NumAssign, ToPrimitive};

use super::{Arithmetic, Convert, DType, Element, Number, Value};

/// Makes a type of your own a [`Number`]: a dual number, an interval, a fixed-point number.
///
/// Every kind of tensor of it then has `+`, `-`, `*` and `/`, `matmul`, sums, `solve`, and whatever else asks for a
/// `Number` or an [`Element`], apart from files. The type must take 1 to 256 bytes, aligned to at most 64.
///
/// Sums and products are regrouped, so `+` and `*` should commute and associate, up to rounding. `-x` is `zero() - x`.
/// `lit` and `cast` go through `from_f64` and `to_f64`. Write both: those that num-traits provides drop the fraction.
///
/// For a type that has the supertraits, the impl is `impl CustomNumber for Dual {}`. The manual's page
/// `docs/own-numbers.md` has a whole one. The built-in numbers do not implement this, so generic code asks for `Number`:
///
/// ```
/// # use shapebound::prelude::*;
/// fn energy<T: Number, const N: usize>(k: &Tensor<T, shape![N, N]>, x: &Tensor<T, shape![N]>) -> T {
///     k.matmul(x).dot(x) * T::lit(0.5)
/// }
/// assert_eq!(energy(&tensor![[4.0]], &tensor![3.0]), 18.0);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number type of your own",
    label = "this needs an impl of `CustomNumber`",
    note = "generic code should ask for `Number` or `Element`, which take the built-in types too"
)]
pub trait CustomNumber:
    Copy + Default + Debug + Display + Send + Sync + 'static + NumAssign + Sum + Product + FromPrimitive + ToPrimitive
{
    /// How good a divisor this is. `solve` pivots on the largest, and calls the matrix singular if that is zero.
    ///
    /// It is the absolute value of `to_f64`, unless you write another: an interval should give its distance from zero.
    ///
    /// ```
    /// fn can_divide_by(x: impl shapebound::CustomNumber) -> bool {
    ///     x.pivot_size() > 0.0
    /// }
    /// ```
    #[inline]
    fn pivot_size(&self) -> f64 {
        to_f64(*self).abs()
    }
}

fn to_f64<T: CustomNumber>(x: T) -> f64 {
    x.to_f64().unwrap_or(if x.is_zero() { 0.0 } else { f64::NAN })
}

// If these were recommended, the compiler would tell generic code that lacks `T: Number` to add `T: CustomNumber`.
#[diagnostic::do_not_recommend]
impl<T: CustomNumber> Element for T {
    const DTYPE: DType = DType::Custom;
}

#[diagnostic::do_not_recommend]
impl<T: CustomNumber> Number for T {}

impl<T: CustomNumber> Convert for T {
    // The smallest tile must hold two, and the lanes of a sum must fit the stack.
    const IS_CUSTOM: bool = {
        assert!(
            matches!(size_of::<T>(), 1..=256) && align_of::<T>() <= 64,
            "a `CustomNumber` must take 1 to 256 bytes, aligned to at most 64"
        );
        true
    };

    #[inline]
    fn to_value(element: Self) -> Value {
        Value::Double(to_f64(element))
    }

    #[inline]
    fn from_value(value: Value) -> Self {
        fn held<T>(element: Option<T>, value: impl Debug) -> T {
            element.unwrap_or_else(|| panic!("`{}` cannot hold {value:?}", type_name::<T>()))
        }
        match value {
            Value::Unsigned(0) => T::zero(),
            Value::Unsigned(1) => T::one(),
            Value::Unsigned(x) => held(T::from_u64(x), x),
            Value::Signed(x) => held(T::from_i64(x), x),
            Value::Single(x) => held(T::from_f32(x), x),
            Value::Double(x) | Value::Complex(x, _) => held(T::from_f64(x), x),
        }
    }
}

impl<T: CustomNumber> Arithmetic for T {
    type Acc = Self;
    type Running = Self;

    #[inline]
    fn plus(a: Self, b: Self) -> Self {
        a + b
    }
    #[inline]
    fn minus(a: Self, b: Self) -> Self {
        a - b
    }
    #[inline]
    fn times(a: Self, b: Self) -> Self {
        a * b
    }
    #[inline]
    fn quotient(a: Self, b: Self) -> Self {
        a / b
    }
    #[inline]
    fn negated(a: Self) -> Self {
        T::zero() - a
    }
    #[inline]
    fn times_real(a: Self, factor: f64) -> Self {
        a * T::lit(factor)
    }
}
