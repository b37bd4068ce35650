//! Conversions from other crates that check a length or a stride.

use crate::error::Result;
use crate::layout::rules;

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
