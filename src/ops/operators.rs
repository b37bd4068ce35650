//! The operators, and the `try_` method of each.

use core::ops;

use super::apply;
use crate::element::{Bits, Integer, Number, Real};
use crate::error::{OrPanic, Result};
use crate::indirect::indirect;
use crate::kernel::functions;
#[cfg(feature = "alloc")]
use crate::kinds::DynStorage;
use crate::kinds::{Joint, Owned, Storage, StorageOf};
use crate::shape::{Broadcast, Broadcasted, Shape};
use crate::tensor::Stored;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor};
use crate::{Operand, Scalar, TensorBase};

/// Implements one binary operator for one pair of operand types. `$left` picks the operand out of `self`.
macro_rules! operator {
    ($trait:ident $method:ident, $(#[$attribute:meta])* [$($generics:tt)*] $lhs:ty, $rhs:ty => $out:ty $(, .$left:tt)?) => {
        $(#[$attribute])*
        impl<$($generics)*> ops::$trait<$rhs> for $lhs {
            type Output = $out;

            #[inline(always)]
            #[track_caller]
            fn $method(self, rhs: $rhs) -> $out {
                indirect!(apply::zip_reusing, stringify!($method), functions::$trait, self$(.$left)?, rhs).or_panic()
            }
        }
    };
}

/// A scalar on the left of each form of tensor.
macro_rules! scalar_on_the_left {
    ($trait:ident $method:ident, [$($generic:tt)*] $scalar:ty, $element:ty $(, .$left:tt)?) => {
        operator!($trait $method, #[doc(hidden)] [$($generic)* S: Shape, K: Storage<$element, S>]
            $scalar, TensorBase<$element, S, K> => Owned<$element, S, K> $(, .$left)?);
        operator!($trait $method, #[doc(hidden)] [$($generic)* S: Shape, K: Storage<$element, S>]
            $scalar, &TensorBase<$element, S, K> => Owned<$element, S, K> $(, .$left)?);
        operator!($trait $method, #[doc(hidden)] #[cfg(feature = "alloc")] [$($generic)* K: DynStorage<$element>]
            $scalar, DynBase<$element, K> => DynTensor<$element> $(, .$left)?);
        operator!($trait $method, #[doc(hidden)] #[cfg(feature = "alloc")] [$($generic)* K: DynStorage<$element>]
            $scalar, &DynBase<$element, K> => DynTensor<$element> $(, .$left)?);
    };
}

/// The orphan rule allows a bare scalar on the left only for one type at a time.
macro_rules! each_scalar {
    ($trait:ident $method:ident, Number) => {
        each_scalar!($trait $method, Real);
        #[cfg(feature = "complex")]
        each_scalar!($trait $method: num_complex::Complex<f32>, num_complex::Complex<f64>);
    };
    ($trait:ident $method:ident, Real) => {
        each_scalar!($trait $method, Integer);
        each_scalar!($trait $method: f32, f64);
        #[cfg(feature = "half")]
        each_scalar!($trait $method: half::f16, half::bf16);
    };
    ($trait:ident $method:ident, Bits) => {
        each_scalar!($trait $method, Integer);
        each_scalar!($trait $method: bool);
    };
    ($trait:ident $method:ident, Integer) => {
        each_scalar!($trait $method: i8, i16, i32, i64, u8, u16, u32, u64, usize);
    };
    ($trait:ident $method:ident: $($scalar:ty),+) => {
        $(scalar_on_the_left!($trait $method, [] $scalar, $scalar);)+
    };
}

macro_rules! fixed_method {
    ($(#[$doc:meta])+ fn $try:ident: $bound:tt = $kernel:ident $op:ident, [rhs: [$($operand:tt)+], where $($rule:tt)+]) => {
        $(#[$doc])+
        #[inline]
        pub fn $try<R: $($operand)+>(&self, rhs: R) -> Result<Joint<T, Broadcasted<S, R::Shape>, K, StorageOf<R, T>>>
        where
            T: $bound,
            $($rule)+,
        {
            apply::zip(stringify!($op), functions::$kernel, self, &rhs)
        }
    };
}

#[cfg(feature = "alloc")]
macro_rules! dynamic_method {
    ($(#[$doc:meta])+ fn $try:ident: $bound:tt = $kernel:ident $op:ident, [rhs: [$($operand:tt)+], where $($rule:tt)+]) => {
        $(#[$doc])+
        #[inline]
        pub fn $try(&self, rhs: impl $($operand)+) -> Result<DynTensor<T>>
        where
            T: $bound,
        {
            apply::zip(stringify!($op), functions::$kernel, self, &rhs)
        }
    };
}

// `Stored` follows from `Operand`. It is spelt out so that a higher layer can add right operands of its own.
macro_rules! operators {
    ($bounds:tt $(
        $symbol:literal $bound:tt: $trait:ident $method:ident $try:ident,
        $rule:literal, $fails:literal, $example:literal;
    )+) => {
        $(
            operator!($trait $method, [T: $bound, S: Shape + Broadcast<R::Shape>, K: Storage<T, S>, R: Operand<T> + Stored]
                TensorBase<T, S, K>, R => Joint<T, Broadcasted<S, R::Shape>, K, StorageOf<R, T>>);
            operator!($trait $method, [T: $bound, S: Shape + Broadcast<R::Shape>, K: Storage<T, S>, R: Operand<T> + Stored]
                &TensorBase<T, S, K>, R => Joint<T, Broadcasted<S, R::Shape>, K, StorageOf<R, T>>);
            operator!($trait $method, #[cfg(feature = "alloc")] [T: $bound, K: DynStorage<T>, R: Operand<T> + Stored]
                DynBase<T, K>, R => DynTensor<T>);
            operator!($trait $method, #[cfg(feature = "alloc")] [T: $bound, K: DynStorage<T>, R: Operand<T> + Stored]
                &DynBase<T, K>, R => DynTensor<T>);
            scalar_on_the_left!($trait $method, [T: $bound,] Scalar<T>, T, .0);
            each_scalar!($trait $method, $bound);
        )+

        /// # Operators that return their error
        ///
        /// Each operator broadcasts as NumPy does, and takes any kind of tensor, owned or borrowed, or a scalar on either
        /// side. An owned operand's buffer is reused. Where an operator panics, its method here returns the same text.
        impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {$(
            fixed_method! {
                #[doc = concat!("`&self ", $symbol, " rhs`. ", $rule)]
                ///
                /// # Errors
                #[doc = concat!("If two lengths of one `Dyn` name differ", $fails, ".")]
                ///
                /// ```
                /// # use shapebound::prelude::*;
                #[doc = concat!("assert_eq!(tensor![6, 7].", stringify!($try), "(2)?, tensor!", $example, ");")]
                /// # Ok::<(), shapebound::Error>(())
                /// ```
                fn $try: $bound = $trait $method, $bounds
            }
        )+}

        /// # Operators that return their error
        ///
        /// The right operand may be any kind of tensor, fixed or dynamic, or a scalar. Where an operator panics, its
        /// method here returns the same text.
        #[cfg(feature = "alloc")]
        impl<T, K: DynStorage<T>> DynBase<T, K> {$(
            dynamic_method! {
                #[doc = concat!("`&self ", $symbol, " rhs`. ", $rule)]
                ///
                /// # Errors
                #[doc = concat!("If the shapes do not broadcast", $fails, ".")]
                ///
                /// ```
                /// # use shapebound::prelude::*;
                #[doc = concat!("assert_eq!(tensor![6, 7].into_dyn().", stringify!($try), "(2)?.to_vec(), ", $example, ");")]
                /// # Ok::<(), shapebound::Error>(())
                /// ```
                fn $try: $bound = $trait $method, $bounds
            }
        )+}
    };
}

// The bounds stand here to keep errors short, as `table/README.md` explains.
operators! {
    [rhs: [Operand<T>], where S: Broadcast<R::Shape>]

    "+" Number: Add add try_add, "Integers wrap.", "", "[8, 9]";
    "-" Number: Sub sub try_sub, "Integers wrap.", "", "[4, 5]";
    "*" Number: Mul mul try_mul, "Element by element; integers wrap.", "", "[12, 14]";
    "/" Number: Div div try_div,
        "Integers truncate toward zero.", ", or an integer divisor is zero", "[3, 3]";
    "%" Real: Rem rem try_rem,
        "The result has the dividend's sign.", ", or an integer divisor is zero", "[0, 1]";
    "&" Bits: BitAnd bitand try_bitand, "", "", "[2, 2]";
    "|" Bits: BitOr bitor try_bitor, "", "", "[6, 7]";
    "^" Bits: BitXor bitxor try_bitxor, "", "", "[4, 5]";
    "<<" Integer: Shl shl try_shl,
        "A count that is negative, or the width or more, gives 0.", "", "[24, 28]";
    ">>" Integer: Shr shr try_shr,
        "A count that is negative, or the width or more, gives 0, or -1 for a negative number.", "", "[1, 1]";
}

macro_rules! prefix_operators {
    ($($bound:ident: $trait:ident $method:ident;)+) => {$(
        prefix_operators!(@ $trait $method [T: $bound, S: Shape, K: Storage<T, S>] TensorBase<T, S, K> => Owned<T, S, K>);
        prefix_operators!(@ $trait $method [T: $bound, S: Shape, K: Storage<T, S>] &TensorBase<T, S, K> => Owned<T, S, K>);
        #[cfg(feature = "alloc")]
        prefix_operators!(@ $trait $method [T: $bound, K: DynStorage<T>] DynBase<T, K> => DynTensor<T>);
        #[cfg(feature = "alloc")]
        prefix_operators!(@ $trait $method [T: $bound, K: DynStorage<T>] &DynBase<T, K> => DynTensor<T>);
    )+};
    (@ $trait:ident $method:ident [$($generics:tt)*] $operand:ty => $out:ty) => {
        impl<$($generics)*> ops::$trait for $operand {
            type Output = $out;

            #[inline(always)]
            #[track_caller]
            fn $method(self) -> $out {
                apply::map_reusing(stringify!($method), functions::$trait, self).or_panic()
            }
        }
    };
}
prefix_operators! {
    Number: Neg neg;
    Bits: Not not;
}
