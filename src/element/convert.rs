//! Conversion between element types, as Rust's `as` does it.

/// Any element's exact value. Both halves of a conversion are inlined, so this never exists at run time.
#[derive(Clone, Copy)]
pub enum Value {
    Signed(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
    Complex(f64, f64),
}

pub trait Convert {
    fn to_value(element: Self) -> Value;
    fn from_value(value: Value) -> Self;
}

#[inline(always)]
pub(crate) fn cast<From: Convert, To: Convert>(element: From) -> To {
    To::from_value(From::to_value(element))
}

macro_rules! primitives {
    ($($variant:ident: $($type:ty),+;)+) => {$($(
        #[allow(clippy::unnecessary_cast)]
        impl Convert for $type {
            #[inline(always)]
            fn to_value(element: Self) -> Value {
                Value::$variant(element as _)
            }

            #[inline(always)]
            fn from_value(value: Value) -> Self {
                match value {
                    Value::Signed(x) => x as Self,
                    Value::Unsigned(x) => x as Self,
                    Value::Single(x) => x as Self,
                    Value::Double(x) | Value::Complex(x, _) => x as Self,
                }
            }
        }
    )+)+};
}
primitives! {
    Signed: i8, i16, i32, i64;
    Unsigned: u8, u16, u32, u64, usize;
    Single: f32;
    Double: f64;
}

impl Convert for bool {
    #[inline(always)]
    fn to_value(element: Self) -> Value {
        Value::Unsigned(element.into())
    }

    #[inline(always)]
    fn from_value(value: Value) -> Self {
        match value {
            Value::Signed(x) => x != 0,
            Value::Unsigned(x) => x != 0,
            Value::Single(x) => x != 0.0,
            Value::Double(x) => x != 0.0,
            Value::Complex(re, im) => re != 0.0 || im != 0.0,
        }
    }
}

#[cfg(feature = "half")]
macro_rules! halves {
    ($($type:ty),+) => {$(
        impl Convert for $type {
            #[inline(always)]
            fn to_value(element: Self) -> Value {
                Value::Single(element.to_f32())
            }

            #[inline(always)]
            fn from_value(value: Value) -> Self {
                Self::from_f32(match value {
                    Value::Single(x) => x,
                    wider => round_to_odd(f64::from_value(wider)),
                })
            }
        }
    )+};
}
#[cfg(feature = "half")]
halves!(half::f16, half::bf16);

/// Narrows so that rounding again, to fewer bits, gives what one rounding would. `half`'s own `from_f64` rounds twice.
#[cfg(feature = "half")]
#[inline(always)]
fn round_to_odd(x: f64) -> f32 {
    let nearest = x as f32;
    if f64::from(nearest) == x || !nearest.is_finite() {
        return nearest;
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > x.abs());
    f32::from_bits(toward_zero | 1)
}

#[cfg(feature = "complex")]
impl<Part: Convert + Default> Convert for num_complex::Complex<Part> {
    #[inline(always)]
    fn to_value(element: Self) -> Value {
        Value::Complex(cast(element.re), cast(element.im))
    }

    #[inline(always)]
    fn from_value(value: Value) -> Self {
        match value {
            Value::Complex(re, im) => Self::new(cast(re), cast(im)),
            real => Self::new(Part::from_value(real), Part::default()),
        }
    }
}
