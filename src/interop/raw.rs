//! Strided borrows as the pointers and strides that other crates take.

#![allow(unsafe_code)]

use crate::error::Result;
use crate::layout::{Layout, PerAxis, rules};
use crate::storage::{Strided, StridedMut};

/// The first element's address, and the strides, with nothing left that means nothing to us.
///
/// Other crates move pointers even where there is no element to reach. So an empty borrow gets an aligned address and
/// strides of zero, and an axis of length one gets a stride of one.
pub(super) fn parts<T>(strided: &Strided<'_, T>) -> (*mut T, PerAxis<isize>) {
    let axes = strided.dims().iter().zip(strided.layout().strides());
    if strided.dims().contains(&0) {
        return (core::ptr::dangling_mut(), axes.map(|_| 0).collect());
    }
    (strided.origin().cast_mut(), axes.map(|(&len, &stride)| if len == 1 { 1 } else { stride }).collect())
}

/// Fails only if strides of zero repeat elements more often than an `isize` can count.
///
/// # Safety
/// Each position, counted from `origin`, must address a `T` that may be read for `'a`.
pub(super) unsafe fn shared<'a, T>(origin: *const T, dims: &[usize], strides: &[isize]) -> Result<Strided<'a, T>> {
    rules::count("try_from", dims)?;
    // SAFETY: as the caller promises.
    Ok(unsafe { Strided::new(origin, Layout::new(dims, strides)) })
}

/// Fails as [`shared`] does.
///
/// # Safety
/// Each position, counted from `origin`, must address its own `T`, which nothing else uses during `'a`.
pub(super) unsafe fn exclusive<'a, T>(origin: *mut T, dims: &[usize], strides: &[isize]) -> Result<StridedMut<'a, T>> {
    rules::count("try_from", dims)?;
    // SAFETY: as the caller promises.
    Ok(unsafe { StridedMut::new(origin, Layout::new(dims, strides)) })
}

/// Implements `TryFrom` for a conversion whose `check` borrows the input, so that a failure can hand it back. A borrow, which
/// has a lifetime, is not handed back: see [`Rejected`](crate::Rejected).
macro_rules! try_from {
    ($(#[$doc:meta])* [$life:lifetime, $($generics:tt)*] $from:ty => $to:ty, |$input:ident| $check:expr, $convert:expr) => {
        $(#[$doc])*
        impl<$life, $($generics)*> TryFrom<$from> for $to {
            type Error = $crate::Error;

            fn try_from($input: $from) -> $crate::Result<Self> {
                $check?;
                $convert
            }
        }
    };
    ($(#[$doc:meta])* [$($generics:tt)*] $from:ty => $to:ty, |$input:ident| $check:expr, $convert:expr) => {
        $(#[$doc])*
        impl<$($generics)*> TryFrom<$from> for $to {
            type Error = $crate::Rejected<$from>;

            fn try_from($input: $from) -> $crate::Result<Self, Self::Error> {
                match $check {
                    Ok(_) => Ok($crate::error::OrPanic::or_panic($convert)),
                    Err(error) => Err($crate::Rejected::new(error, $input)),
                }
            }
        }
    };
}
pub(super) use try_from;

/// Checks that a shape type allows another crate's lengths.
pub(super) fn fits<S: crate::Shape>(dims: &[usize]) -> Result<S> {
    rules::count("try_from", dims)?;
    crate::tensor::shape_from("try_from", dims)
}
