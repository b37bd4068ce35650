//! Fourier transforms, and the helpers that go with them.

mod frequencies;
mod transforms;

use num_complex::Complex;

use crate::element::{Component, Float};
use crate::exec::fourier::{Precision, Signal};
use crate::storage::Strided;

/// What a Fourier transform takes: `f32`, `f64`, or a `Complex` of either. This trait is sealed.
///
/// ```
/// # use shapebound::{FftElement, prelude::*};
/// fn mean_part<T: FftElement, const N: usize>(x: &Tensor<T, shape![N]>) -> T::Real {
///     x.ifft::<0>()[[0]].re
/// }
/// assert_eq!(mean_part(&tensor![1.0f32, 3.0]), 2.0);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements have no Fourier transform",
    label = "this needs `f32`, `f64`, or a `Complex` of either",
    note = "convert other numbers with `cast::<f64>()`; generic code needs the bound `shapebound::FftFloat`"
)]
pub trait FftElement: Sized {
    /// The type itself if it is real, and else that of its parts.
    type Real: FftFloat;

    #[doc(hidden)]
    fn signal(src: Strided<'_, Self>) -> Signal<'_, Self::Real>;
}

/// What the transform of a real signal takes: `f32` or `f64`. Under this bound, `Complex<T>` is an element too. This trait is sealed.
///
/// ```
/// # use shapebound::{FftFloat, prelude::*};
/// fn round_trip<T: FftFloat, const N: usize>(x: &Tensor<T, shape![N]>) -> Tensor<T, shape![N]> {
///     x.rfft_as::<0, shape![dyn ()]>().irfft::<0, N>()
/// }
/// fn power<T: FftFloat>(x: &Tensor<T, shape![2]>) -> Tensor<T, shape![2]> {
///     (x.rfft::<0>() * Scalar(T::lit(0.5))).magnitude().square()
/// }
/// assert_eq!(power(&tensor![1.0, 3.0]), tensor![4.0, 1.0]);
/// assert_eq!(round_trip(&tensor![1.0, 3.0]), tensor![1.0, 3.0]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements have no real Fourier transform",
    label = "this needs `f32` or `f64`",
    note = "`fft` takes complex numbers; convert others with `cast::<f64>()`; generic code needs the bound `shapebound::FftFloat`"
)]
pub trait FftFloat: Float + FftElement<Real = Self> + Precision + Component {}

macro_rules! floats {
    ($($float:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl FftFloat for $float {}

        #[diagnostic::do_not_recommend]
        impl FftElement for $float {
            type Real = Self;

            #[inline]
            fn signal(src: Strided<'_, Self>) -> Signal<'_, Self> {
                Signal::Real(src)
            }
        }
    )+};
}
floats!(f32, f64);

#[diagnostic::do_not_recommend]
impl<F: FftFloat> FftElement for Complex<F> {
    type Real = F;

    #[inline]
    fn signal(src: Strided<'_, Self>) -> Signal<'_, F> {
        Signal::Complex(src)
    }
}
