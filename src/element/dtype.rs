//! Element types by name.

use core::fmt;

use super::Element;

macro_rules! element {
    (ComplexF32 $type:ty) => {};
    (ComplexF64 $type:ty) => {
        #[diagnostic::do_not_recommend]
        impl<F: super::Component> Element for num_complex::Complex<F> {
            const DTYPE: DType = if matches!(F::DTYPE, DType::F32) { DType::ComplexF32 } else { DType::ComplexF64 };
        }
    };
    ($variant:ident $type:ty) => {
        #[diagnostic::do_not_recommend]
        impl Element for $type {
            const DTYPE: DType = DType::$variant;
        }
    };
}

macro_rules! dtypes {
    ($($(#[$gate:meta])? $variant:ident $name:literal $type:ty;)+) => {
        /// An element type's name at run time, whether or not its feature is on. It prints as Rust spells the type.
        ///
        /// ```
        /// # use shapebound::{DType, prelude::*};
        /// assert_eq!(f32::DTYPE, DType::F32);
        /// assert_eq!(DType::F32.to_string(), "f32");
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DType {
            $(#[doc = concat!("`", $name, "`")] $variant,)+
            /// Any [`CustomNumber`](crate::CustomNumber)
            Custom,
        }

        impl fmt::Display for DType {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $name,)+
                    Self::Custom => "custom number",
                })
            }
        }

        $(
            $(#[$gate])?
            element!($variant $type);
        )+

        /// Whether `T` is a built-in [`Element`], and so `Copy + Send + Sync` with no padding. A user's number is not.
        #[inline]
        pub(crate) fn is_element<T>() -> bool {
            $(
                $(#[$gate])?
                if typeid::of::<T>() == typeid::of::<$type>() {
                    return true;
                }
            )+
            false
        }
    };
}

dtypes! {
    Bool "bool" bool;
    I8 "i8" i8;
    I16 "i16" i16;
    I32 "i32" i32;
    I64 "i64" i64;
    U8 "u8" u8;
    U16 "u16" u16;
    U32 "u32" u32;
    U64 "u64" u64;
    Usize "usize" usize;
    #[cfg(feature = "half")] F16 "f16" half::f16;
    #[cfg(feature = "half")] BF16 "bf16" half::bf16;
    F32 "f32" f32;
    F64 "f64" f64;
    #[cfg(feature = "complex")] ComplexF32 "Complex<f32>" num_complex::Complex<f32>;
    #[cfg(feature = "complex")] ComplexF64 "Complex<f64>" num_complex::Complex<f64>;
}
