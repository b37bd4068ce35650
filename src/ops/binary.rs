//! Functions of pairs of elements: the methods for the rows of `table/binary.rs`, and `scale_shift`.

use super::apply;
use crate::element::*;
use crate::error::OrPanic;
use crate::kernel::functions;
use crate::kinds::{Joint, Storage, StorageOf};
use crate::shape::{Broadcast, BroadcastInto, Broadcasted, Shape};
use crate::tensor::Keep;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, Result, kinds::DynStorage};
use crate::{Operand, TensorBase};

type Paired<U, T, S, K, R> = Joint<U, Broadcasted<S, <R as Operand<T>>::Shape>, K, StorageOf<R, T>>;

macro_rules! binary_rows {
    ($bounds:tt $(
        $(#[$doc:meta])+
        fn $name:ident $arguments:tt: $bound:tt -> $out:ty = $kernel:ident, $input:literal $call:literal $output:literal;
    )+) => {
        /// # Functions of pairs of elements
        ///
        /// The other operand is a tensor or a scalar, and broadcasts as with an operator.
        impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {$(
            fixed_method! {
                $(#[$doc])+
                ///
                /// # Panics
                /// If two lengths of one `Dyn` name differ.
                ///
                /// ```
                /// # use shapebound::prelude::*;
                #[doc = concat!("assert_eq!(tensor!", $input, ".", stringify!($name), $call, ", tensor!", $output, ");")]
                /// ```
                fn $name $arguments: $bound -> $out = $kernel, $bounds
            }
        )+}

        /// # Functions of pairs of elements
        ///
        /// The other operand is any kind of tensor, fixed or dynamic, or a scalar.
        #[cfg(feature = "alloc")]
        impl<T, K: DynStorage<T>> DynBase<T, K> {$(
            dynamic_method! {
                $(#[$doc])+
                ///
                /// # Errors
                /// If the shapes do not broadcast.
                ///
                /// ```
                /// # use shapebound::prelude::*;
                #[doc = concat!("assert_eq!(tensor!", $input, ".into_dyn().", stringify!($name), $call, "?.to_vec(), ", $output, ");")]
                /// # Ok::<(), shapebound::Error>(())
                /// ```
                fn $name $arguments: $bound -> $out = $kernel, $bounds
            }
        )+}
    };
}

macro_rules! zip {
    ($op:expr, Pow {}, $a:expr, $b:expr) => {
        apply::power($op, $a, $b)
    };
    ($op:expr, $kernel:ident $fields:tt, $a:expr, $b:expr) => {
        apply::zip($op, functions::$kernel $fields, $a, $b)
    };
}

macro_rules! fixed_method {
    (
        $(#[$doc:meta])+ fn $name:ident($rhs:ident $(, $argument:ident)*): $bound:tt -> $out:ty = $kernel:ident,
        [rhs: [$($operand:tt)+], where $($rule:tt)+]
    ) => {
        $(#[$doc])+
        #[inline]
        #[track_caller]
        pub fn $name<R: $($operand)+>(&self, $rhs: R $(, $argument: T)*) -> Paired<$out, T, S, K, R>
        where
            $($rule)+,
            T: $bound,
        {
            zip!(stringify!($name), $kernel { $($argument),* }, self, &$rhs).or_panic()
        }
    };
}

#[cfg(feature = "alloc")]
macro_rules! dynamic_method {
    (
        $(#[$doc:meta])+ fn $name:ident($rhs:ident $(, $argument:ident)*): $bound:tt -> $out:ty = $kernel:ident,
        [rhs: [$($operand:tt)+], where $($rule:tt)+]
    ) => {
        $(#[$doc])+
        #[inline]
        pub fn $name(&self, $rhs: impl $($operand)+ $(, $argument: T)*) -> Result<DynTensor<$out>>
        where
            T: $bound,
        {
            zip!(stringify!($name), $kernel { $($argument),* }, self, &$rhs)
        }
    };
}
include!("table/binary.rs");

impl<T: Number, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// `self * factor + term` in one pass over memory, with the same two roundings. Both broadcast to this shape.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].scale_shift(tensor![10, 100], 1), tensor![[11, 201], [31, 401]]);
    /// ```
    #[track_caller]
    #[doc(alias = "mul_add", alias = "addcmul")]
    pub fn scale_shift<A, B>(
        &self,
        factor: A,
        term: B,
    ) -> Joint<T, S, K, <StorageOf<A, T> as Keep<T>>::Both<StorageOf<B, T>, S>>
    where
        A: Operand<T, Shape: BroadcastInto<S>>,
        B: Operand<T, Shape: BroadcastInto<S>>,
    {
        apply::scale_shift(self, &factor, &term).or_panic()
    }
}

#[cfg(feature = "alloc")]
impl<T: Number, K: DynStorage<T>> DynBase<T, K> {
    /// `self * factor + term` in one pass over memory, with the same two roundings.
    ///
    /// # Errors
    /// Unless both broadcast to this shape.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].into_dyn().scale_shift(tensor![10, 100], 1)?.to_vec(), [11, 201]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn scale_shift(&self, factor: impl Operand<T>, term: impl Operand<T>) -> Result<DynTensor<T>> {
        apply::scale_shift(self, &factor, &term)
    }
}
