//! Tensors from nested arrays.

use super::Inline;
use crate::shape::Fixed;

/// Makes a [`Tensor`](crate::Tensor) from a literal of rank 1 to 6, and infers its shape.
///
/// ```
/// # use shapebound::prelude::*;
/// let a: Tensor<f32, shape![2, 3]> = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
/// assert_eq!(tensor![[7; 2]; 1], tensor![[7, 7]]);
/// ```
#[cfg(feature = "alloc")]
#[macro_export]
macro_rules! tensor {
    ($($elements:tt)+) => {
        <$crate::Tensor<_, $crate::__literal_shape![[] [$($elements)+]]> as ::core::convert::From<_>>::from([$($elements)+])
    };
}

/// Makes an [`Inline`](crate::Inline) from a literal of rank 1 to 6, and infers its shape. It works in a `const`.
///
/// ```
/// # use shapebound::prelude::*;
/// const AXIS: Inline<f32, shape![3]> = inline![0.0, 0.0, 1.0];
/// assert_eq!(AXIS[[2]], 1.0);
/// ```
#[macro_export]
macro_rules! inline {
    ($($elements:tt)+) => {
        $crate::Inline::<_, $crate::__literal_shape![[] [$($elements)+]]>::new([$($elements)+])
    };
}

/// One inferred length for each opening bracket before the first element.
#[doc(hidden)]
#[macro_export]
macro_rules! __literal_shape {
    ([$($dims:tt)*] [$($first:tt)*] $(, $($rest:tt)*)?) => { $crate::__literal_shape![[$($dims)* $crate::Fixed<_>,] $($first)*] };
    ([$($dims:tt)*] [$($first:tt)*]; $($count:tt)*) => { $crate::__literal_shape![[$($dims)* $crate::Fixed<_>,] $($first)*] };
    ([$($dims:tt)*] $($element:tt)*) => { ($($dims)*) };
}

macro_rules! nested {
    ($element:ty;) => { $element };
    ($element:ty; $first:ident $($rest:ident)*) => { [nested!($element; $($rest)*); $first] };
}

macro_rules! from_arrays {
    ($($first:ident $($rest:ident)*;)+) => {$(
        #[cfg(feature = "alloc")]
        impl<T, const $first: usize, $(const $rest: usize),*> From<nested!(T; $first $($rest)*)>
            for super::Tensor<T, (Fixed<$first>, $(Fixed<$rest>),*)>
        {
            fn from(elements: nested!(T; $first $($rest)*)) -> Self {
                use crate::error::OrPanic;
                let flat = alloc::vec::Vec::from(elements);
                $(let flat = flat.into_flattened(); let _ = $rest;)*
                super::Target::adopt("from", flat, &[$first, $($rest),*]).or_panic()
            }
        }

        impl<T: Copy, const $first: usize, $(const $rest: usize),*> From<nested!(T; $first $($rest)*)>
            for Inline<T, (Fixed<$first>, $(Fixed<$rest>),*)>
        {
            #[inline]
            fn from(elements: nested!(T; $first $($rest)*)) -> Self {
                Self::new(elements)
            }
        }

        impl<T: Copy, const $first: usize, $(const $rest: usize),*> From<Inline<T, (Fixed<$first>, $(Fixed<$rest>),*)>>
            for nested!(T; $first $($rest)*)
        {
            #[inline]
            fn from(tensor: Inline<T, (Fixed<$first>, $(Fixed<$rest>),*)>) -> Self {
                tensor.into_array()
            }
        }
    )+};
}
from_arrays!(A; A B; A B C; A B C D; A B C D E; A B C D E F;);
