//! The element-wise functions, for one element at a time.
//!
//! A loop that calls these compiles to vector instructions, where one that calls `f64::exp` or `f64::sin` goes to the C
//! library for every element. Use them in the body of a fused loop, or in any loop of your own.
//!
//! ```
//! use shapebound::{Float, math};
//!
//! fn damp<T: Float>(times: &mut [T], rate: T) {
//!     for t in times {
//!         *t = math::exp(-rate * *t) * math::cos(*t);
//!     }
//! }
//! let mut times = [0.0, 1e300];
//! damp(&mut times, 0.5);
//! assert_eq!(times, [1.0, 0.0]);
//! ```
//!
//! Each has the rules and the error bound of the tensor method of its name. The last bits can differ from the method's:
//! these use fused multiply-add only if the whole build may, as on AArch64 or with `-C target-cpu=native`. They cannot
//! fail, so [`div_floor`] and [`mod_floor`] give zero for an integer divisor of zero.
//!
//! What stays one element at a time:
//!
//! - [`sin`], [`cos`] and [`tan`] of an `f32` beyond 2^15, which std computes. The other elements stay on vectors.
//! - [`pow`] of integers, and [`div_floor`] and [`mod_floor`] of floats and of 64-bit integers.
//! - Of complex numbers: [`pow`], [`exp`], [`exp_m1`], and the trigonometric and hyperbolic functions.
//! - [`cast`] between floats and 64-bit integers, on x86 without AVX-512.
//! - Without the feature `std`, a loop that takes a square root, as [`hypot`] and most inverse functions do too, or
//!   [`sin`], [`cos`] or [`tan`] of an `f32`.
//!
//! A loop of your own has the vectors that your build allows, which on x86-64 are by default half as wide as a fused
//! loop's. At that width `f64`'s [`sin`], [`cos`] and [`ln`] are no faster than std's, and [`pow`] is slower. The first two
//! read a table, so give such a loop a function that takes its output as `&mut [f64]`, which cannot overlap the table.

#[cfg(feature = "complex")]
use num_complex::Complex;

use crate::element::math::{BASELINE_FMA, Math};
use crate::element::{self, *};
use crate::kernel::elementwise::{Binary, Unary};
use crate::kernel::functions;

#[inline(always)]
fn apply<T: Copy, F: Unary<T>>(f: F, x: T) -> F::Out {
    if F::is_special(x) { f.apply_slowly(x) } else { f.apply::<BASELINE_FMA>(x) }
}

/// A row's kernel on one element. The slow paths for large angles would keep a loop from vectorising.
macro_rules! unary {
    (Sin {}, $x:ident) => {
        unary!(Sin, sin_anywhere_of, $x)
    };
    (Cos {}, $x:ident) => {
        unary!(Cos, cos_anywhere_of, $x)
    };
    (Tan {}, $x:ident) => {
        unary!(Tan, tan_anywhere_of, $x)
    };
    ($kernel:ident, $anywhere:ident, $x:ident) => {
        if const { is_complex::<T>() } {
            apply(functions::$kernel, $x)
        } else {
            cast(Work::<T>::$anywhere::<BASELINE_FMA>(cast($x)))
        }
    };
    ($kernel:ident $fields:tt, $x:ident) => {
        apply(functions::$kernel $fields, $x)
    };
}

/// A row's example. `$call` is the tuple of the arguments that follow the element.
macro_rules! example {
    ($name:ident(), $input:literal $call:literal $output:literal) => {
        concat!("assert_eq!(", $input, ".map(math::", stringify!($name), "), ", $output, ");")
    };
    ($name:ident($($argument:ident),+), $input:literal $call:literal $output:literal) => {
        concat!(
            "let ", stringify!(($($argument),+)), " = ", $call, ";\n",
            "assert_eq!(", $input, ".map(|x| math::", stringify!($name(x, $($argument),+)), "), ", $output, ");"
        )
    };
}

macro_rules! unary_rows {
    ($(
        $(#[$doc:meta])+
        fn $name:ident($($argument:ident),*): $bound:tt -> $out:ty = $kernel:ident,
        $input:literal $call:literal $output:literal;
    )+) => {$(
        $(#[$doc])+
        ///
        /// ```
        /// # use shapebound::math;
        #[doc = example!($name($($argument),*), $input $call $output)]
        /// ```
        #[inline(always)]
        pub fn $name<T: $bound>(x: T $(, $argument: T)*) -> $out {
            unary!($kernel { $($argument),* }, x)
        }
    )+};
}
include!("ops/table/unary.rs");

macro_rules! binary_rows {
    ($bounds:tt $(
        $(#[$doc:meta])+
        fn $name:ident($rhs:ident $(, $argument:ident)*): $bound:tt -> $out:ty = $kernel:ident,
        $input:literal $call:literal $output:literal;
    )+) => {$(
        $(#[$doc])+
        ///
        /// ```
        /// # use shapebound::math;
        #[doc = example!($name($rhs $(, $argument)*), $input $call $output)]
        /// ```
        #[inline(always)]
        pub fn $name<T: $bound>(lhs: T, $rhs: T $(, $argument: T)*) -> $out {
            Binary::apply(functions::$kernel { $($argument),* }, lhs, $rhs)
        }
    )+};
}
include!("ops/table/binary.rs");

#[cfg(feature = "complex")]
macro_rules! complex_rows {
    ($(
        $(#[$doc:meta])+
        fn $name:ident(): $bound:tt -> $out:ty = $kernel:ident, $input:literal $call:literal $output:literal;
    )+) => {$(
        $(#[$doc])+
        ///
        /// ```
        /// # use {num_complex::Complex, shapebound::math};
        #[doc = example!($name(), $input $call $output)]
        /// ```
        #[inline(always)]
        pub fn $name<T: $bound>(z: Complex<T>) -> $out {
            apply(crate::kernel::complex::$kernel, z)
        }
    )+};
}
#[cfg(feature = "complex")]
include!("ops/table/complex.rs");

/// Converts as `as` does: from floats it saturates, and NaN becomes 0. To `bool`, anything but zero is true.
/// A complex number loses its imaginary part. Unlike `as`, it vectorises from floats to integers.
///
/// ```
/// # use shapebound::math;
/// assert_eq!([-1.9, 300.0, f32::NAN].map(|x| math::cast::<i8>(x)), [-1, 127, 0]);
/// ```
#[inline(always)]
pub fn cast<U: Element>(x: impl Element) -> U {
    element::cast(x)
}

#[cfg(test)]
mod tests {
    #[test]
    fn large_angles_are_right() {
        // Computed with mpmath. The second angle is within 5e-18 of a multiple of pi / 2.
        let near = |got: f64, want: f64, epsilon: f64| assert!((got / want - 1.0).abs() <= 3.0 * epsilon, "{got:e}");
        near(super::sin(1e22), -0.8522008497671888, f64::EPSILON);
        near(super::cos(1.5986289000543612e74), -4.796584752012325e-18, f64::EPSILON);
        near(super::sin(-1e10f32).into(), 0.4875060250875107, f32::EPSILON.into());
        near(super::cos(1e10f32).into(), 0.873119622676856, f32::EPSILON.into());
    }
}
