//! Conversion between element types, as Rust's `as` does it.

#![allow(unsafe_code)]

use core::any::Any;
use core::hint::select_unpredictable;

#[cfg(feature = "half")]
use super::halves::Half;

/// A built-in element's exact value. Both halves of a conversion are inlined, so this never exists at run time.
#[derive(Clone, Copy)]
pub enum Value {
    Signed(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
    Complex(f64, f64),
}

pub trait Convert: Copy + 'static {
    /// Whether this is a user's type, of which a [`Value`] holds only a part.
    const IS_CUSTOM: bool = false;

    fn to_value(element: Self) -> Value;
    fn from_value(value: Value) -> Self;
}

#[inline(always)]
pub(crate) fn cast<From: Convert, To: Convert>(element: From) -> To {
    if const { From::IS_CUSTOM } { cast_custom(element) } else { To::from_value(From::to_value(element)) }
}

/// Kernels cast to a type's accumulator, which for a user's type is itself, and must keep all of it.
#[inline]
fn cast_custom<From: Convert, To: Convert>(element: From) -> To {
    (&element as &dyn Any).downcast_ref().copied().unwrap_or_else(|| To::from_value(From::to_value(element)))
}

/// What `as` gives, in a form that the compiler vectorises.
macro_rules! saturated {
    ($x:ident: $float:ty) => {{
        let (low, high) = (Self::MIN as $float, Self::MAX as $float);
        let inside = if low < $x && $x < high { $x } else { 0.0 };
        // SAFETY: it is strictly between the limits. `high` may have been rounded up, but only to the next float.
        let truncated: Self = unsafe { inside.to_int_unchecked() };
        select_unpredictable($x >= high, Self::MAX, select_unpredictable($x <= low, Self::MIN, truncated))
    }};
}

macro_rules! rounded {
    ($x:ident: $float:ty) => {
        $x as Self
    };
}

macro_rules! primitives {
    ($($variant:ident $from_float:ident: $($type:ty),+;)+) => {$($(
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
                    Value::Single(x) => $from_float!(x: f32),
                    Value::Double(x) | Value::Complex(x, _) => $from_float!(x: f64),
                }
            }
        }
    )+)+};
}
primitives! {
    Signed saturated: i8, i16, i32, i64;
    Unsigned saturated: u8, u16, u32, u64, usize;
    Single rounded: f32;
    Double rounded: f64;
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
                Value::Single(Self::widened(element))
            }

            #[inline(always)]
            fn from_value(value: Value) -> Self {
                Self::narrowed(match value {
                    Value::Single(x) => x,
                    Value::Double(x) | Value::Complex(x, _) => round_to_odd(x),
                    Value::Signed(x) => round_to_odd(within_53_bits(x.unsigned_abs()).copysign(x as f64)),
                    Value::Unsigned(x) => round_to_odd(within_53_bits(x)),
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
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > x.abs());
    select_unpredictable((f64::from(nearest) == x) | !nearest.is_finite(), nearest, f32::from_bits(toward_zero | 1))
}

/// As [`round_to_odd`], for an integer that `f64` may not hold.
#[cfg(feature = "half")]
#[inline(always)]
fn within_53_bits(x: u64) -> f64 {
    const EXCESS: u64 = (1 << 11) - 1;
    (if x >> 53 == 0 { x } else { (x | ((x & EXCESS) + EXCESS)) & !EXCESS }) as f64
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

#[cfg(test)]
mod tests {
    use super::cast;

    #[test]
    fn floats_become_integers_as_with_as() {
        macro_rules! check {
            ($float:ty: $($integer:ty),+) => {$(
                let edges = [<$integer>::MIN as $float, <$integer>::MAX as $float, 0.0, 1.0, -1.0, <$float>::MAX, <$float>::MIN];
                let near = |x: $float| [x, x.next_up(), x.next_down(), x + 0.5, x - 0.5, x + 1.0, x - 1.0];
                for x in edges.into_iter().flat_map(near).chain([<$float>::NAN]) {
                    assert_eq!(cast::<$float, $integer>(x), x as $integer, "{x}");
                }
            )+};
        }
        check!(f32: i8, i16, i32, i64, u8, u16, u32, u64, usize);
        check!(f64: i8, i16, i32, i64, u8, u16, u32, u64, usize);
    }
}
