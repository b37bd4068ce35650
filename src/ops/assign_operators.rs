//! `+=` and its kin, as operators and as methods.

use core::ops;

use super::assign::Assignable;
use crate::TensorBase;
use crate::element::{Bits, Integer, Number, Real};
use crate::error::{OrPanic, Result};
use crate::kernel::functions;
use crate::kinds::{Storage, StorageMut};
use crate::shape::{BroadcastInto, Shape};
#[cfg(feature = "alloc")]
use crate::{DynBase, kinds::DynStorage, kinds::DynStorageMut};

/// The bounds come from the table as they are written there, which keeps errors short: see `table/README.md`.
macro_rules! fixed_methods {
    (
        [rhs: [$($operand:tt)+], where $($rule:tt)+]
        $symbol:literal $bound:tt: $kernel:ident $assign:ident $try_assign:ident, $fails:literal, $example:literal
    ) => {
        #[doc = concat!("`self ", $symbol, "= rhs`, where `rhs` broadcasts to this shape.")]
        ///
        /// # Panics
        #[doc = concat!("If two lengths of one `Dyn` name differ", $fails, ". Nothing is changed then.")]
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// let mut a = tensor![6, 7];
        #[doc = concat!("a.view_mut().", stringify!($assign), "(2);\nassert_eq!(a, tensor!", $example, ");")]
        /// ```
        #[inline(always)]
        #[track_caller]
        pub fn $assign<R: $($operand)+>(&mut self, rhs: R)
        where
            T: $bound,
            $($rule)+,
        {
            self.$try_assign(rhs).or_panic()
        }

        #[doc = concat!("[`", stringify!($assign), "`](Self::", stringify!($assign), "), returning its error.")]
        ///
        /// # Errors
        #[doc = concat!("If two lengths of one `Dyn` name differ", $fails, ". Nothing is changed then.")]
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// let mut a = tensor![6, 7];
        #[doc = concat!("a.", stringify!($try_assign), "(2)?;\nassert_eq!(a, tensor!", $example, ");")]
        /// # Ok::<(), shapebound::Error>(())
        /// ```
        #[inline(always)]
        pub fn $try_assign<R: $($operand)+>(&mut self, rhs: R) -> Result<()>
        where
            T: $bound,
            $($rule)+,
        {
            rhs.update(stringify!($assign), functions::$kernel, self)
        }
    };
}

macro_rules! assign_operators {
    ($bounds:tt $(
        $symbol:literal $bound:tt: $trait:ident, $assign_trait:ident $assign:ident $try_assign:ident,
        $fails:literal, $example:literal;
    )+) => {
        $(
            impl<T: $bound, S: Shape, K: StorageMut<T, S>, R: Assignable<T, Shape: BroadcastInto<S>>> ops::$assign_trait<R>
                for TensorBase<T, S, K>
            {
                #[inline(always)]
                #[track_caller]
                fn $assign(&mut self, rhs: R) {
                    self.$try_assign(rhs).or_panic()
                }
            }

            #[cfg(feature = "alloc")]
            impl<T: $bound, K: DynStorageMut<T>, R: Assignable<T>> ops::$assign_trait<R> for DynBase<T, K> {
                #[inline]
                #[track_caller]
                fn $assign(&mut self, rhs: R) {
                    self.$try_assign(rhs).or_panic()
                }
            }
        )+

        /// # Assign operators as methods
        ///
        /// `+=` needs a variable on its left. These also work on a view that was just made, as in
        /// `a.at_mut(ix![1..-1]).add_assign(x)`.
        impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {$(
            fixed_methods!($bounds $symbol $bound: $trait $assign $try_assign, $fails, $example);
        )+}

        /// # Assign operators as methods
        #[cfg(feature = "alloc")]
        impl<T, K: DynStorage<T>> DynBase<T, K> {$(
            #[doc = concat!("`self ", $symbol, "= rhs`, for a view that was just made.")]
            ///
            /// # Panics
            #[doc = concat!("As the operator does, where [`", stringify!($try_assign), "`](Self::", stringify!($try_assign), ") fails.")]
            ///
            /// ```
            /// # use shapebound::prelude::*;
            /// let mut a = tensor![6, 7].into_dyn();
            #[doc = concat!("a.view_mut().", stringify!($assign), "(2);\nassert_eq!(a.to_vec(), ", $example, ");")]
            /// ```
            #[inline]
            #[track_caller]
            pub fn $assign(&mut self, rhs: impl Assignable<T>)
            where
                T: $bound,
                K: DynStorageMut<T>,
            {
                self.$try_assign(rhs).or_panic()
            }

            #[doc = concat!("`self ", $symbol, "= rhs`, returning its error.")]
            ///
            /// # Errors
            #[doc = concat!("If `rhs` does not broadcast to this shape", $fails, ". Nothing is changed then.")]
            ///
            /// ```
            /// # use shapebound::prelude::*;
            /// let mut a = tensor![6, 7].into_dyn();
            #[doc = concat!("a.", stringify!($try_assign), "(2)?;\nassert_eq!(a.to_vec(), ", $example, ");")]
            /// # Ok::<(), shapebound::Error>(())
            /// ```
            #[inline]
            pub fn $try_assign(&mut self, rhs: impl Assignable<T>) -> Result<()>
            where
                T: $bound,
                K: DynStorageMut<T>,
            {
                rhs.update(stringify!($assign), functions::$trait, self)
            }
        )+}
    };
}

assign_operators! {
    [rhs: [Assignable<T, Shape: BroadcastInto<S>>], where K: StorageMut<T, S>]
    "+" Number: Add, AddAssign add_assign try_add_assign, "", "[8, 9]";
    "-" Number: Sub, SubAssign sub_assign try_sub_assign, "", "[4, 5]";
    "*" Number: Mul, MulAssign mul_assign try_mul_assign, "", "[12, 14]";
    "/" Number: Div, DivAssign div_assign try_div_assign, ", or an integer divisor is zero", "[3, 3]";
    "%" Real: Rem, RemAssign rem_assign try_rem_assign, ", or an integer divisor is zero", "[0, 1]";
    "&" Bits: BitAnd, BitAndAssign bitand_assign try_bitand_assign, "", "[2, 2]";
    "|" Bits: BitOr, BitOrAssign bitor_assign try_bitor_assign, "", "[6, 7]";
    "^" Bits: BitXor, BitXorAssign bitxor_assign try_bitxor_assign, "", "[4, 5]";
    "<<" Integer: Shl, ShlAssign shl_assign try_shl_assign, "", "[24, 28]";
    ">>" Integer: Shr, ShrAssign shr_assign try_shr_assign, "", "[1, 1]";
}
