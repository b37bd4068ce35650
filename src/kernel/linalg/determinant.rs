//! A product of pivots, which may leave the range of `f64` and come back.

use core::f64::consts::LN_2;

use num_traits::{One, Zero};

use crate::element::{Field, cast};

/// The mantissa times two to the exponent.
#[derive(Clone, Copy)]
pub(crate) struct Determinant<W: Field> {
    mantissa: W::Wide,
    exponent: i32,
}

impl<W: Field> Determinant<W> {
    #[inline(always)]
    pub(crate) fn of(value: W) -> Self {
        Self { mantissa: cast(value), exponent: 0 }
    }

    #[inline(always)]
    pub(crate) fn times(self, factor: W) -> Self {
        let factor: W::Wide = cast(factor);
        let mantissa = self.mantissa * factor;
        if mantissa.size().is_normal() { Self { mantissa, ..self } } else { self.times_apart(factor) }
    }

    /// Moves the powers of two out first.
    #[cold]
    fn times_apart(self, factor: W::Wide) -> Self {
        let [left, right] = [self.mantissa, factor].map(|x| libm::frexp(x.size()).1);
        let mantissa = shifted(self.mantissa, -left) * shifted(factor, -right);
        Self { mantissa, exponent: self.exponent.saturating_add(left + right) }
    }

    #[inline(always)]
    pub(crate) fn is_zero(self) -> bool {
        self.mantissa.is_zero()
    }

    #[inline(always)]
    pub(crate) fn value(self) -> W::Wide {
        // Adding zero makes a negative zero positive.
        (if self.exponent == 0 { self.mantissa } else { shifted(self.mantissa, self.exponent) }) + W::Wide::zero()
    }

    /// The value over its modulus, or zero, and the logarithm of the modulus.
    pub(crate) fn sign_and_logarithm(self) -> (W::Wide, f64) {
        if self.is_zero() {
            return (W::Wide::zero(), f64::NEG_INFINITY);
        }
        let near_one = if self.exponent == 0 && !W::IS_COMPLEX { self } else { self.times_apart(W::Wide::one()) };
        let modulus = near_one.mantissa.modulus();
        (near_one.mantissa.unscaled(modulus), libm::log(modulus) + f64::from(near_one.exponent) * LN_2)
    }
}

fn shifted<Wide: Field<Re = f64>>(x: Wide, exponent: i32) -> Wide {
    Wide::of_parts(libm::scalbn(x.real(), exponent), libm::scalbn(x.imag(), exponent))
}
