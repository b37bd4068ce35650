//! Functions of each element: the methods for the rows of `table/unary.rs`, and `cast`.

use core::marker::PhantomData;

use super::apply;
use crate::TensorBase;
use crate::element::*;
use crate::error::OrPanic;
use crate::kernel::functions::{self, Cast};
use crate::kinds::{Owned, Storage};
use crate::shape::Shape;
use crate::tensor::Keep;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};

macro_rules! unary_rows {
    ($(
        $(#[$doc:meta])+
        fn $name:ident($($argument:ident),*): $bound:tt -> $out:ty = $kernel:ident,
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
            pub fn $name(&self $(, $argument: T)*) -> Owned<$out, S, K>
            where
                T: $bound,
            {
                apply::map(stringify!($name), functions::$kernel { $($argument),* }, self).or_panic()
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
            pub fn $name(&self $(, $argument: T)*) -> DynTensor<$out>
            where
                T: $bound,
            {
                apply::map(stringify!($name), functions::$kernel { $($argument),* }, self).or_panic()
            }
        )+}
    };
}
include!("table/unary.rs");

impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Converts as `as` does: from floats it saturates, and NaN becomes 0. To `bool`, anything but zero is true.
    /// A complex number loses its imaginary part.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![-1.9, 300.0].cast::<i8>(), tensor![-1, 127]);
    /// ```
    #[doc(alias = "astype")]
    #[inline]
    #[track_caller]
    pub fn cast<U: Element>(&self) -> Owned<U, S, K>
    where
        T: Element,
        K: Keep<U>,
    {
        apply::map("cast", Cast(PhantomData), self).or_panic()
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// Converts each element, as [`TensorBase::cast`] does.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![-1.9, 300.0].into_dyn().cast::<i8>().to_vec(), [-1, 127]);
    /// ```
    #[doc(alias = "astype")]
    #[inline]
    #[track_caller]
    pub fn cast<U: Element>(&self) -> DynTensor<U>
    where
        T: Element,
    {
        apply::map("cast", Cast(PhantomData), self).or_panic()
    }
}
