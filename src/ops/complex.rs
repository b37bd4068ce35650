//! Functions of each complex element: the methods for the rows of `table/complex.rs`.

use num_complex::Complex;

use super::apply;
use crate::TensorBase;
use crate::element::{Element, Float};
use crate::error::OrPanic;
use crate::kernel::complex;
use crate::kinds::{Owned, Storage};
use crate::shape::Shape;
use crate::tensor::Keep;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};

macro_rules! example {
    ($($call:expr),+) => {
        concat!(
            "\n\n```\n# use num_complex::Complex;\n# use shapebound::prelude::*;\n",
            "assert_eq!(tensor!", $($call),+, ");\n```"
        )
    };
}

macro_rules! complex_rows {
    ($(
        $(#[$doc:meta])+
        fn $name:ident(): Float -> $out:ty = $kernel:ident, $input:literal $call:literal $output:literal;
    )+) => {
        /// # Functions of each complex element
        ///
        /// These panic only if there is no memory for the result.
        impl<T: Float, S: Shape, K: Storage<Complex<T>, S> + Keep<T>> TensorBase<Complex<T>, S, K>
        where
            Complex<T>: Element,
        {$(
            $(#[$doc])+
            #[doc = example!($input, ".", stringify!($name), $call, ", tensor!", $output)]
            #[inline]
            #[track_caller]
            pub fn $name(&self) -> Owned<$out, S, K> {
                apply::map(stringify!($name), complex::$kernel, self).or_panic()
            }
        )+}

        /// # Functions of each complex element
        ///
        /// These panic only if there is no memory for the result.
        #[cfg(feature = "alloc")]
        impl<T: Float, K: DynStorage<Complex<T>>> DynBase<Complex<T>, K>
        where
            Complex<T>: Element,
        {$(
            $(#[$doc])+
            #[doc = example!($input, ".into_dyn().", stringify!($name), $call, ".to_vec(), ", $output)]
            #[inline]
            #[track_caller]
            pub fn $name(&self) -> DynTensor<$out> {
                apply::map(stringify!($name), complex::$kernel, self).or_panic()
            }
        )+}
    };
}
include!("table/complex.rs");
