//! Functions of each complex element.

use num_complex::Complex;

use super::apply;
use crate::TensorBase;
use crate::element::{Element, Float};
use crate::error::OrPanic;
use crate::kernel::complex::{Conj, Im, Magnitude, Re};
use crate::kinds::{Owned, Storage};
use crate::shape::Shape;
use crate::tensor::Keep;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};

macro_rules! example {
    ($($call:expr),+) => {
        concat!(
            "\n\n```\n# use num_complex::Complex;\n# use shapebound::prelude::*;\n",
            "assert_eq!(tensor![Complex::new(3.0, 4.0)].", $($call),+, ");\n```"
        )
    };
}

macro_rules! parts {
    ($($(#[$doc:meta])+ fn $name:ident -> $out:ty = $function:ident, $output:literal;)+) => {
        /// # Functions of each complex element
        ///
        /// These panic only if there is no memory for the result.
        impl<F: Float, S: Shape, K: Storage<Complex<F>, S> + Keep<F>> TensorBase<Complex<F>, S, K>
        where
            Complex<F>: Element,
        {$(
            $(#[$doc])+
            #[doc = example!(stringify!($name), "(), tensor!", $output)]
            #[inline]
            #[track_caller]
            pub fn $name(&self) -> Owned<$out, S, K> {
                apply::map(stringify!($name), $function, self).or_panic()
            }
        )+}

        /// # Functions of each complex element
        ///
        /// These panic only if there is no memory for the result.
        #[cfg(feature = "alloc")]
        impl<F: Float, K: DynStorage<Complex<F>>> DynBase<Complex<F>, K>
        where
            Complex<F>: Element,
        {$(
            $(#[$doc])+
            #[doc = example!("into_dyn().", stringify!($name), "().to_vec(), ", $output)]
            #[inline]
            #[track_caller]
            pub fn $name(&self) -> DynTensor<$out> {
                apply::map(stringify!($name), $function, self).or_panic()
            }
        )+}
    };
}

parts! {
    /// The complex conjugate.
    fn conj -> Complex<F> = Conj, "[Complex::new(3.0, -4.0)]";
    /// The real part.
    #[doc(alias = "real")]
    fn re -> F = Re, "[3.0]";
    /// The imaginary part.
    #[doc(alias = "imag")]
    fn im -> F = Im, "[4.0]";
    /// The distance from zero, by `hypot`, so that large and small parts do not overflow or vanish.
    fn magnitude -> F = Magnitude, "[5.0]";
}
