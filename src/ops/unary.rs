//! Functions of each element.

use core::marker::PhantomData;

use super::apply;
use crate::TensorBase;
use crate::element::{Element, Float, Inexact, Real};
use crate::error::OrPanic;
use crate::kernel::functions::{self, Cast, Clamp};
use crate::kinds::{Owned, Storage};
use crate::shape::Shape;
use crate::tensor::Keep;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};

macro_rules! unary {
    ($(
        $(#[$doc:meta])+
        fn $name:ident$(<$generic:ident>)?($($argument:ident),*): $bound:ident -> $out:ty = $function:expr,
        $input:literal $call:literal $output:literal;
    )+) => {
        /// # Functions of each element
        ///
        /// These panic only if there is no memory for the result.
        impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {$(
            $(#[$doc])+
            ///
            /// ```
            /// # use shapebound::prelude::*;
            #[doc = concat!("assert_eq!(tensor!", $input, ".", stringify!($name), $call, ", tensor!", $output, ");")]
            /// ```
            #[inline]
            #[track_caller]
            pub fn $name$(<$generic: Element>)?(&self $(, $argument: T)*) -> Owned<$out, S, K>
            where
                T: $bound,
                $(K: Keep<$generic>,)?
            {
                apply::map(stringify!($name), $function, self).or_panic()
            }
        )+}

        /// # Functions of each element
        ///
        /// These panic only if there is no memory for the result.
        #[cfg(feature = "alloc")]
        impl<T, K: DynStorage<T>> DynBase<T, K> {$(
            $(#[$doc])+
            ///
            /// ```
            /// # use shapebound::prelude::*;
            #[doc = concat!("assert_eq!(tensor!", $input, ".into_dyn().", stringify!($name), $call, ".to_vec(), ", $output, ");")]
            /// ```
            #[inline]
            #[track_caller]
            pub fn $name$(<$generic: Element>)?(&self $(, $argument: T)*) -> DynTensor<$out>
            where
                T: $bound,
            {
                apply::map(stringify!($name), $function, self).or_panic()
            }
        )+}
    };
}

unary! {
    /// Converts as `as` does: from floats it saturates, and NaN becomes 0. To `bool`, anything but zero is true.
    /// A complex number loses its imaginary part.
    #[doc(alias = "astype")]
    fn cast<U>(): Element -> U = Cast(PhantomData), "[-1.9, 300.0]" "::<i8>()" "[-1, 127]";
    /// The absolute value. The most negative integer wraps to itself.
    fn abs(): Real -> T = functions::Abs, "[-2, 3]" "()" "[2, 3]";
    /// Limits each element to `min..=max`. NaN stays; if `min > max`, the result is `max`, as in NumPy.
    #[doc(alias = "clip")]
    fn clamp(min, max): Real -> T = Clamp { min, max }, "[-5, 1, 9]" "(0, 2)" "[0, 1, 2]";
    /// `max(x, 0)`. NaN stays.
    fn relu(): Real -> T = functions::Relu, "[-2.0, 3.0]" "()" "[0.0, 3.0]";
    /// `x * x`, far faster than `pow`.
    fn square(): Real -> T = functions::Square, "[-2, 3]" "()" "[4, 9]";
    /// Rounds down.
    fn floor(): Float -> T = functions::Floor, "[-0.5, 1.5]" "()" "[-1.0, 1.0]";
    /// Rounds up.
    fn ceil(): Float -> T = functions::Ceil, "[-1.5, 1.5]" "()" "[-1.0, 2.0]";
    /// Rounds to the nearest integer, and halves to the even one, as NumPy does and `f32::round` does not.
    fn round(): Float -> T = functions::Round, "[0.5, 1.5, 2.6]" "()" "[0.0, 2.0, 3.0]";
    /// `1 / x`.
    fn recip(): Inexact -> T = functions::Recip, "[4.0]" "()" "[0.25]";
    /// The square root, correctly rounded.
    fn sqrt(): Float -> T = functions::Sqrt, "[9.0]" "()" "[3.0]";
    /// `e` to the power of each element, within 1.5 ULP.
    fn exp(): Float -> T = functions::Exp, "[0.0, f32::NEG_INFINITY]" "()" "[1.0, 0.0]";
    /// The natural logarithm, within 1.5 ULP.
    #[doc(alias = "log")]
    fn ln(): Float -> T = functions::Ln, "[1.0, 0.0]" "()" "[0.0, f32::NEG_INFINITY]";
    /// The sine of an angle in radians, within 3 ULP.
    fn sin(): Float -> T = functions::Sin, "[0.0]" "()" "[0.0]";
    /// The cosine of an angle in radians, within 3 ULP.
    fn cos(): Float -> T = functions::Cos, "[0.0]" "()" "[1.0]";
    /// The hyperbolic tangent, within 3 ULP.
    fn tanh(): Float -> T = functions::Tanh, "[0.0, -99.0]" "()" "[0.0, -1.0]";
    /// The error function, within 2.5 ULP.
    fn erf(): Float -> T = functions::Erf, "[0.0, 99.0]" "()" "[0.0, 1.0]";
    /// `1 / (1 + exp(-x))`, within 4 ULP. Subnormal results may be zero.
    fn sigmoid(): Float -> T = functions::Sigmoid, "[0.0, 99.0]" "()" "[0.5, 1.0]";
    /// `x * sigmoid(x)`, within 4.5 ULP, and zero where the sigmoid is.
    #[doc(alias = "swish")]
    fn silu(): Float -> T = functions::Silu, "[0.0, 99.0]" "()" "[0.0, 99.0]";
    /// `x * (1 + erf(x / sqrt(2))) / 2`, within 5 ULP above zero and `10 + x^2` below.
    fn gelu(): Float -> T = functions::Gelu, "[0.0, 99.0]" "()" "[0.0, 99.0]";
    /// GPT-2's approximation of `gelu`, within 3 ULP of its formula above zero and `5 + 5 |x| + |x|^3 / 4` below.
    fn gelu_tanh(): Float -> T = functions::GeluTanh, "[0.0, 99.0]" "()" "[0.0, 99.0]";
    /// Whether each element is NaN.
    fn is_nan(): Float -> bool = functions::IsNan, "[1.0, f32::NAN]" "()" "[false, true]";
    /// Whether each element is neither infinite nor NaN.
    fn is_finite(): Float -> bool = functions::IsFinite, "[1.0, f32::INFINITY]" "()" "[true, false]";
}
