//! The tensor types: making, converting, indexing and printing.

/// Writes methods once, for fixed shapes with the first kind of storage and for dynamic ones with the second.
macro_rules! fixed_and_dynamic {
    ($(#[$heading:meta])* impl<$T:ident $(: $bound:path)?> $fixed:ident, $dynamic:ident { $($items:tt)* }) => {
        $(#[$heading])*
        impl<$T $(: $bound)?, S: $crate::Shape, K: $crate::kinds::$fixed<$T, S>> $crate::TensorBase<$T, S, K> {
            $($items)*
        }
        $(#[$heading])*
        #[cfg(feature = "alloc")]
        impl<$T $(: $bound)?, K: $crate::kinds::$dynamic<$T>> $crate::DynBase<$T, K> {
            $($items)*
        }
    };
}
pub(crate) use fixed_and_dynamic;

// The docs list methods in the order of their modules.
mod literal;
mod make;
#[cfg(feature = "alloc")]
mod make_dynamic;

#[cfg(feature = "alloc")]
mod dynamic;
mod fixed;

mod access;
#[cfg(feature = "alloc")]
mod convert;
#[cfg(feature = "alloc")]
mod growing;
pub mod kinds;
mod operand;
mod print;
#[cfg(feature = "alloc")]
mod quantized;
#[cfg(feature = "alloc")]
mod quantized_dynamic;
pub(crate) mod tiny;

#[cfg(feature = "alloc")]
pub use dynamic::{DynBase, DynTensor, DynView, DynViewMut};
#[cfg(feature = "alloc")]
pub use fixed::Tensor;
pub use fixed::{Inline, TensorBase, View, ViewMut};
#[cfg(feature = "alloc")]
pub use growing::Growing;
pub use operand::{Operand, Scalar};
pub(crate) use {
    fixed::{Build, Keep, Parts, Residence, shape_from},
    operand::{Source, SourceMut, Stored, Target, same_named_lengths},
    print::ShapeText,
    tiny::TINY_LEN,
};
#[cfg(feature = "alloc")]
pub use {
    quantized::{Quantized, QuantizedView},
    quantized_dynamic::{DynQuantized, DynQuantizedView},
};
