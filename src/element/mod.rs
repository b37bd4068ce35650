//! Element types and their scalar rules.

mod arithmetic;
#[cfg(any(feature = "alloc", feature = "half"))]
pub(crate) mod binary16;
#[cfg(feature = "alloc")]
pub(crate) mod blocks;
mod convert;
mod custom;
mod dtype;
mod field;
#[cfg(feature = "half")]
mod halves;
pub(crate) mod math;
mod parts;
mod solvable;

use core::fmt::{Debug, Display, LowerExp};
use core::iter::{Product, Sum};
use core::ops::{BitAnd, BitOr, BitXor, Not};

pub(crate) use arithmetic::{Arithmetic, BuiltIn, Floating, Order, RealRules, Shift};
pub(crate) use convert::{Convert, Value, cast};
pub use custom::CustomNumber;
pub use dtype::DType;
pub(crate) use dtype::is_element;
pub(crate) use field::{Factorable, Field, Re};
#[cfg(feature = "complex")]
pub(crate) use parts::{Component, from_parts};
pub(crate) use parts::{HasParts, Work, is_complex, parts};
pub use solvable::Solvable;
pub(crate) use solvable::{Division, Solver};

/// An element type that the kernels know: `bool`, the 8- to 64-bit integers, `usize`, `f32` and `f64`; `f16` and
/// `bf16` with the feature `half`; `Complex<f32>` and `Complex<f64>` with `complex`; and your own [`CustomNumber`].
///
/// Making, viewing, permuting, joining and `map` work for any other type too. This trait and its subtraits are sealed:
/// `CustomNumber` is the way in.
///
/// ```
/// # use shapebound::prelude::*;
/// fn count_equal<T: Element, S: Shape>(x: &Tensor<T, S>, value: T) -> usize {
///     x.equal(value).cast::<usize>().sum_all()
/// }
/// assert_eq!(count_equal(&tensor![1, 2, 1], 1), 2);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a built-in element type",
    label = "this operation needs a number or `bool`",
    note = "`map` and `zip_map` work for any type; a number type of your own needs `impl shapebound::CustomNumber`"
)]
pub trait Element: Copy + Default + PartialEq + Debug + Display + Send + Sync + 'static + Convert {
    /// This type's name at run time.
    const DTYPE: DType;
}

/// An element with an order: every built-in one but the complex numbers.
///
/// ```
/// # use shapebound::prelude::*;
/// fn best<T: Ordered, const N: usize>(scores: &Tensor<T, shape![N]>) -> usize {
///     scores.argmax_all()
/// }
/// assert_eq!(best(&tensor![false, true]), 1);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements have no order",
    label = "this needs real numbers or `bool`",
    note = "compare complex numbers by their `magnitude()`, `re()` or `im()`"
)]
pub trait Ordered: Element + PartialOrd + Order {}

/// An element with `+`, `-`, `*` and `/`: every one but `bool`. For a type of your own, implement [`CustomNumber`].
///
/// ```
/// # use shapebound::prelude::*;
/// fn double<T: Number, S: Shape>(x: &Tensor<T, S>) -> Tensor<T, S> {
///     x * T::lit(2.0)
/// }
/// assert_eq!(double(&tensor![1, 2]), tensor![2, 4]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements have no arithmetic",
    label = "this needs numbers",
    note = "combine masks with `&`, `|` and `!`, or count one by `cast::<usize>()`; a number type of your own needs `impl shapebound::CustomNumber`"
)]
pub trait Number: Element + num_traits::NumAssign + Sum + Product + Arithmetic + Division {
    /// A literal in code that is generic over the element type. It converts as `as` does, or by a
    /// [`CustomNumber`]'s `from_f64`, and panics if that gives `None`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!((f32::lit(0.5), u8::lit(2.5)), (0.5, 2));
    /// ```
    #[inline(always)]
    fn lit(value: f64) -> Self {
        cast(value)
    }
}

/// An integer, a float or a complex number: what `pow` and `sign` need. It is every [`Number`] but your own.
///
/// ```
/// # use shapebound::prelude::*;
/// fn fourth<T: RealOrComplex, S: Shape>(x: &Tensor<T, S>) -> Tensor<T, S> {
///     x.pow(T::lit(4.0))
/// }
/// assert_eq!(fourth(&tensor![1, -2]), tensor![1, 16]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements are not real or complex numbers",
    label = "this needs integers, floats or complex numbers",
    note = "a mask needs `cast`; `map` takes the methods of a number type of your own"
)]
pub trait RealOrComplex: Number + BuiltIn {}

/// An integer or a float.
///
/// ```
/// # use shapebound::prelude::*;
/// fn l1<T: Real, S: Shape>(x: &Tensor<T, S>) -> T {
///     x.abs().sum_all()
/// }
/// assert_eq!(l1(&tensor![1, -2]), 3);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements are not real numbers",
    label = "this needs integers or floats",
    note = "of complex numbers, `magnitude()` is the absolute value, and `re()` and `im()` are the parts; a mask needs `cast`"
)]
pub trait Real: RealOrComplex + Ordered + RealRules {}

/// A float or a complex number: what a mean and most maths functions need.
///
/// ```
/// # use shapebound::prelude::*;
/// fn centre<T: Inexact, S: Shape>(x: &Tensor<T, S>) -> Tensor<T, S> {
///     x - x.mean_all()
/// }
/// assert_eq!(centre(&tensor![1.0, 3.0]), tensor![-1.0, 1.0]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements cannot hold fractions",
    label = "this needs floats or complex numbers",
    note = "convert with `cast::<f64>()`; `f32` would round integers beyond 2^24"
)]
pub trait Inexact: RealOrComplex + HasParts + Solvable + Factorable {}

/// `f32`, `f64`, `f16` or `bf16`. The last two compute in `f32`.
///
/// ```
/// # use shapebound::prelude::*;
/// fn decay<T: Float, S: Shape>(x: &Tensor<T, S>) -> Tensor<T, S> {
///     Scalar(T::one()) - (x * T::lit(-0.5)).exp()
/// }
/// assert_eq!(decay(&tensor![0.0f32]), tensor![0.0]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements are not floats",
    label = "this needs `f32`, `f64`, `f16` or `bf16`",
    note = "convert integers with `cast::<f64>()`, but not complex numbers, which would lose their imaginary part: `map` takes their own methods"
)]
pub trait Float: Real + Inexact<Part = Self> + num_traits::Float + LowerExp + Floating {}

/// An integer or `bool`: what `&`, `|`, `^` and `!` need.
///
/// ```
/// # use shapebound::prelude::*;
/// fn nand<T: Bits, S: Shape>(a: &Tensor<T, S>, b: &Tensor<T, S>) -> Tensor<T, S> {
///     !(a & b)
/// }
/// assert_eq!(nand(&tensor![true], &tensor![false]), tensor![true]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements have no bit operations",
    label = "this needs integers or `bool`"
)]
pub trait Bits:
    Ordered + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

/// An 8- to 64-bit integer or `usize`. Arithmetic on tensors of them wraps, in debug and release alike.
///
/// ```
/// # use shapebound::prelude::*;
/// fn halve<T: Integer, S: Shape>(x: &Tensor<T, S>) -> Tensor<T, S> {
///     x >> T::one()
/// }
/// assert_eq!(halve(&tensor![8u8]), tensor![4]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements are not integers",
    label = "this needs integers",
    note = "floats need `round()` before `cast::<i64>()`, which truncates; the positions of a mask are its `nonzero()`"
)]
pub trait Integer: Real + Bits + num_traits::PrimInt + Shift {}

macro_rules! classify {
    ($($trait:ident),+: $types:tt) => { $(classify!(@ $trait $types);)+ };
    (@ $trait:ident Complex) => { #[diagnostic::do_not_recommend] impl<F: Component> $trait for num_complex::Complex<F> {} };
    (@ $trait:ident [$($type:ty),+]) => { $(#[diagnostic::do_not_recommend] impl $trait for $type {})+ };
}
classify!(Ordered, Bits: [bool]);
classify!(BuiltIn, Ordered, Number, RealOrComplex, Real, Bits, Integer: [i8, i16, i32, i64, u8, u16, u32, u64, usize]);
classify!(BuiltIn, Ordered, Number, RealOrComplex, Real, Inexact, Solvable, Float: [f32, f64]);
#[cfg(feature = "half")]
classify!(BuiltIn, Ordered, Number, RealOrComplex, Real, Inexact, Solvable, Float: [half::f16, half::bf16]);
#[cfg(feature = "complex")]
classify!(BuiltIn, Number, RealOrComplex, Inexact, Solvable: Complex);
