//! Keys: signed integers as wide as the elements, and in their order. Everything that orders elements orders these.
//!
//! Every NaN has the largest key and both zeros have one, so equal keys are equal elements, and any sort of keys serves.

#![allow(unsafe_code)]

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod lanes;
mod quick;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86;

use core::mem::transmute_copy;

pub(crate) use quick::{divide, sort_first, sort_where};

use crate::element::{DType, Integer, Ordered, cast};
use crate::kernel::simd::vectorized;

/// Evaluates the body with `$K` as the key type of `$T`. The other widths are not compiled.
macro_rules! with_key {
    ($T:ty, $K:ident => $body:expr) => {
        if const { size_of::<$T>() == 1 } {
            type $K = i8;
            $body
        } else if const { size_of::<$T>() == 2 } {
            type $K = i16;
            $body
        } else if const { size_of::<$T>() == 4 } {
            type $K = i32;
            $body
        } else {
            type $K = i64;
            $body
        }
    };
}
pub(crate) use with_key;

enum Coding {
    Signed,
    Unsigned,
    /// With the bits of infinity.
    Float(i64),
}

const fn coding<T: Ordered>() -> Coding {
    match T::DTYPE {
        DType::I8 | DType::I16 | DType::I32 | DType::I64 => Coding::Signed,
        DType::F16 => Coding::Float(0x1F << 10),
        DType::BF16 => Coding::Float(0xFF << 7),
        DType::F32 => Coding::Float(0xFF << 23),
        DType::F64 => Coding::Float(0x7FF << 52),
        _ => Coding::Unsigned,
    }
}

/// The key of the element with these bits.
#[inline(always)]
pub(super) fn encoded<T: Ordered, K: Integer>(bits: K) -> K {
    match const { coding::<T>() } {
        Coding::Signed => bits,
        Coding::Unsigned => bits ^ K::min_value(),
        Coding::Float(infinity) => {
            let magnitude = bits & K::max_value();
            let signed = if bits < K::zero() { K::negated(magnitude) } else { magnitude };
            if magnitude > cast(infinity) { K::max_value() } else { signed }
        }
    }
}

/// The bits of an element with this key.
#[inline(always)]
pub(super) fn decoded<T: Ordered, K: Integer>(key: K) -> K {
    match const { coding::<T>() } {
        Coding::Signed => key,
        Coding::Unsigned => key ^ K::min_value(),
        Coding::Float(_) if key < K::zero() => K::minus(K::min_value(), key),
        Coding::Float(_) => key,
    }
}

#[inline(always)]
pub(super) fn key<T: Ordered, K: Integer>(x: T) -> K {
    assert!(size_of::<T>() == size_of::<K>());
    // SAFETY: the sizes are equal, an element has no padding, and an integer takes any bits.
    encoded::<T, K>(unsafe { transmute_copy(&x) })
}

/// An element with this key.
#[inline(always)]
pub(crate) fn element<T: Ordered, K: Integer>(key: K) -> T {
    assert!(size_of::<T>() == size_of::<K>());
    let bits = decoded::<T, K>(key);
    // SAFETY: the sizes are equal, and every ordered element but `bool` takes any bits.
    if const { matches!(T::DTYPE, DType::Bool) } { cast(bits) } else { unsafe { transmute_copy(&bits) } }
}

/// The least key and the largest. Of no elements, they are the largest and the least of the type.
pub(crate) fn extremes<T: Ordered, K: Integer>(elements: &[T]) -> (K, K) {
    vectorized!(_ => {
        let (mut least, mut most) = (K::max_value(), K::min_value());
        for &x in elements {
            (least, most) = (least.min(key(x)), most.max(key(x)));
        }
        (least, most)
    })
}
