//! The functions of a complex element, as types.

use num_complex::Complex;

use super::elementwise::Unary;
use crate::element::math::Math;
use crate::element::{Float, cast};

macro_rules! functions {
    ($($name:ident $cost:literal -> $out:ty, |$z:ident| $body:expr;)+) => {$(
        #[derive(Clone, Copy)]
        pub(crate) struct $name;

        impl<F: Float> Unary<Complex<F>> for $name {
            type Out = $out;
            const COST: usize = $cost;
            const SIMPLE: bool = $cost < 8;

            #[inline(always)]
            fn apply<const FMA: bool>(self, $z: Complex<F>) -> $out {
                $body
            }
        }
    )+};
}
functions! {
    Conj 1 -> Complex<F>, |z| z.conj();
    Re 1 -> F, |z| z.re;
    Im 1 -> F, |z| z.im;
    Magnitude 3 -> F, |z| cast(F::Work::hypot_of(cast(z.re), cast(z.im)));
    Angle 8 -> F, |z| cast(F::Work::atan2_of::<FMA>(cast(z.im), cast(z.re)));
}
