//! Floats and complex numbers as one kind: numbers that have a real and an imaginary part.

use super::{Convert, DType, Element, Float, Floating, Value, cast};

// The message is that of `Inexact`. This comes first where a result's type names a part.
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements cannot hold fractions",
    label = "this needs floats or complex numbers",
    note = "convert with `cast::<f64>()`; `f32` would round integers beyond 2^24"
)]
pub trait HasParts {
    /// The type of each part, and of a length.
    type Part: Float;
}

// One impl for all floats, so that the compiler knows the part of a literal whose type is still open.
#[diagnostic::do_not_recommend]
impl<T: Float> HasParts for T {
    type Part = T;
}

#[cfg(feature = "complex")]
#[diagnostic::do_not_recommend]
impl<Part: Float> HasParts for num_complex::Complex<Part> {
    type Part = Part;
}

/// What a complex element is made of. Its traits have one impl for both, which code that is generic over the part can use.
#[cfg(feature = "complex")]
pub trait Component: Float {}

#[cfg(feature = "complex")]
impl Component for f32 {}
#[cfg(feature = "complex")]
impl Component for f64 {}

/// What the maths functions of a float, or of a complex number's parts, compute in.
pub(crate) type Work<T> = <<T as HasParts>::Part as Floating>::Work;

pub(crate) const fn is_complex<T: Element>() -> bool {
    matches!(T::DTYPE, DType::ComplexF32 | DType::ComplexF64)
}

/// The real and the imaginary part.
#[inline(always)]
pub(crate) fn parts<T: Convert, Part: Convert>(number: T) -> [Part; 2] {
    match T::to_value(number) {
        Value::Complex(re, im) => [cast(re), cast(im)],
        real => [Part::from_value(real), cast(0u8)],
    }
}

/// A real number drops the imaginary part.
#[cfg(feature = "complex")]
#[inline(always)]
pub(crate) fn from_parts<Part: Convert, T: Convert>([re, im]: [Part; 2]) -> T {
    T::from_value(Value::Complex(cast(re), cast(im)))
}
