//! Real and complex numbers as one kind, so that linear algebra is written once for both.

use core::ops::Neg;

#[cfg(feature = "complex")]
use num_complex::Complex;
use num_traits::{Float as _, Zero};

#[cfg(feature = "complex")]
use super::{Component, Inexact};
use super::{Float, Number};

/// What linear algebra needs to know of an [`Inexact`](super::Inexact) element.
pub trait Factorable {
    /// What it computes in.
    type Field: Field;
    /// The complex numbers that hold the eigenvalues of its matrices.
    #[cfg(feature = "complex")]
    type Eigenvalue: Inexact;
}

/// The real numbers of a field.
pub(crate) type Re<W> = <W as Field>::Re;

/// `f32`, `f64`, or a complex number of either. No method does arithmetic on a real number's imaginary part.
pub trait Field: Number + Neg<Output = Self> + FaerField {
    type Re: Float + Field<Re = Self::Re> + FaerReal;
    /// The same kind of number, of `f64`.
    type Wide: Field<Re = f64>;
    /// The complex numbers of the same precision.
    #[cfg(feature = "complex")]
    type Closure: Field<Re = Self::Re>;
    const IS_COMPLEX: bool;

    /// A real number drops `imag`.
    fn of_parts(real: Self::Re, imag: Self::Re) -> Self;
    fn real(self) -> Self::Re;
    fn imag(self) -> Self::Re;

    #[inline(always)]
    fn of_real(real: Self::Re) -> Self {
        Self::of_parts(real, Zero::zero())
    }

    #[inline(always)]
    fn conjugate(self) -> Self {
        Self::of_parts(self.real(), -self.imag())
    }

    #[inline(always)]
    fn scaled(self, factor: Self::Re) -> Self {
        Self::of_parts(self.real() * factor, self.imag() * factor)
    }

    #[inline(always)]
    fn unscaled(self, divisor: Self::Re) -> Self {
        Self::of_parts(self.real() / divisor, self.imag() / divisor)
    }

    /// The magnitude of the larger part: near enough to the modulus to compare by, and it cannot overflow.
    #[inline(always)]
    fn size(self) -> Self::Re {
        let (real, imag) = (self.real().abs(), self.imag().abs());
        if Self::IS_COMPLEX && imag > real { imag } else { real }
    }

    /// The square of the modulus.
    #[inline(always)]
    fn squared(self) -> Self::Re {
        let square = self.real() * self.real();
        if Self::IS_COMPLEX { square + self.imag() * self.imag() } else { square }
    }

    #[inline(always)]
    fn modulus(self) -> Self::Re {
        if Self::IS_COMPLEX { self.real().hypot(self.imag()) } else { self.real().abs() }
    }

    #[inline(always)]
    fn holds_nan(self) -> bool {
        self.real().is_nan() | self.imag().is_nan()
    }

    /// Whether it is finite.
    #[inline(always)]
    fn is_bounded(self) -> bool {
        (self.real().abs() < Self::Re::infinity()) & (self.imag().abs() < Self::Re::infinity())
    }
}

#[cfg(feature = "linalg")]
pub use faer::traits::{ComplexField as FaerField, RealField as FaerReal};
#[cfg(not(feature = "linalg"))]
pub use {Sized as FaerField, Sized as FaerReal};

macro_rules! fields {
    ($($real:ty),+) => {$(
        impl Field for $real {
            type Re = Self;
            type Wide = f64;
            #[cfg(feature = "complex")]
            type Closure = Complex<Self>;
            const IS_COMPLEX: bool = false;

            #[inline(always)]
            fn of_parts(real: Self, _: Self) -> Self {
                real
            }
            #[inline(always)]
            fn real(self) -> Self {
                self
            }
            #[inline(always)]
            fn imag(self) -> Self {
                0.0
            }
        }

        #[cfg(feature = "complex")]
        impl Field for Complex<$real> {
            type Re = $real;
            type Wide = Complex<f64>;
            type Closure = Self;
            const IS_COMPLEX: bool = true;

            #[inline(always)]
            fn of_parts(real: $real, imag: $real) -> Self {
                Self::new(real, imag)
            }
            #[inline(always)]
            fn real(self) -> $real {
                self.re
            }
            #[inline(always)]
            fn imag(self) -> $real {
                self.im
            }
        }
    )+};
}
fields!(f32, f64);

/// Each row is an element, its field, and the parts of its eigenvalues.
macro_rules! factorable {
    ($($element:ty: $field:ty, $part:ty;)+) => {$(
        impl Factorable for $element {
            type Field = $field;
            #[cfg(feature = "complex")]
            type Eigenvalue = Complex<$part>;
        }
    )+};
}
factorable! {
    f32: f32, f32;
    f64: f64, f64;
}
#[cfg(feature = "half")]
factorable! {
    half::f16: f32, f32;
    half::bf16: f32, f32;
}

// The field is a parameter, since the compiler cannot prove faer's bounds of a projection.
#[cfg(feature = "complex")]
impl<F: Component<Field: Field<Closure = W>>, W: Field> Factorable for Complex<F> {
    type Field = W;
    type Eigenvalue = Self;
}
