//! Functions of pairs of elements that have no operator.

use super::apply;
use crate::element::{Element, Ordered, Real};
use crate::error::OrPanic;
use crate::kernel::functions;
use crate::kinds::{Joint, Storage, StorageOf};
use crate::shape::{Broadcast, Broadcasted, Shape};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, Result, kinds::DynStorage};
use crate::{Operand, TensorBase};

macro_rules! binary {
    ($($(#[$doc:meta])+ fn $name:ident: $bound:ident -> $out:ty = $function:ident, $output:literal;)+) => {
        /// # Functions of pairs of elements
        ///
        /// The other operand is a tensor or a scalar, and broadcasts as with an operator. These panic if two lengths of one
        /// `Dyn` name differ.
        impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {$(
            $(#[$doc])+
            ///
            /// ```
            /// # use shapebound::prelude::*;
            #[doc = concat!("assert_eq!(tensor![1, 2, 3].", stringify!($name), "(2), tensor!", $output, ");")]
            /// ```
            #[inline]
            #[track_caller]
            pub fn $name<R: Operand<T>>(&self, rhs: R) -> Joint<$out, Broadcasted<S, R::Shape>, K, StorageOf<R, T>>
            where
                T: $bound,
                S: Broadcast<R::Shape>,
            {
                apply::zip(stringify!($name), functions::$function, self, &rhs).or_panic()
            }
        )+}

        /// # Functions of pairs of elements
        #[cfg(feature = "alloc")]
        impl<T, K: DynStorage<T>> DynBase<T, K> {$(
            $(#[$doc])+
            ///
            /// # Errors
            /// If the shapes do not broadcast.
            ///
            /// ```
            /// # use shapebound::prelude::*;
            #[doc = concat!("assert_eq!(tensor![1, 2, 3].into_dyn().", stringify!($name), "(2)?.to_vec(), ", $output, ");")]
            /// # Ok::<(), shapebound::Error>(())
            /// ```
            #[inline]
            pub fn $name(&self, rhs: impl Operand<T>) -> Result<DynTensor<$out>>
            where
                T: $bound,
            {
                apply::zip(stringify!($name), functions::$function, self, &rhs)
            }
        )+}
    };
}

binary! {
    /// The larger of each pair, or NaN if either is.
    fn maximum: Ordered -> T = Maximum, "[2, 2, 3]";
    /// The smaller of each pair, or NaN if either is.
    fn minimum: Ordered -> T = Minimum, "[1, 2, 2]";
    /// Raises to a power. Floats use `powf`. Integers wrap, and a negative exponent truncates the reciprocal.
    #[doc(alias = "powf", alias = "power")]
    fn pow: Real -> T = Pow, "[1, 4, 9]";
    /// `==` for each pair.
    #[doc(alias = "eq")]
    fn equal: Element -> bool = Equal, "[false, true, false]";
    /// `!=` for each pair.
    #[doc(alias = "ne")]
    fn not_equal: Element -> bool = NotEqual, "[true, false, true]";
    /// `<` for each pair.
    #[doc(alias = "lt")]
    fn less: Ordered -> bool = Less, "[true, false, false]";
    /// `<=` for each pair.
    #[doc(alias = "le")]
    fn less_equal: Ordered -> bool = LessEqual, "[true, true, false]";
    /// `>` for each pair.
    #[doc(alias = "gt")]
    fn greater: Ordered -> bool = Greater, "[false, false, true]";
    /// `>=` for each pair.
    #[doc(alias = "ge")]
    fn greater_equal: Ordered -> bool = GreaterEqual, "[false, true, true]";
}
