//! How each kind of storage lends the part that a subscript keeps.

use crate::TensorBase;
use crate::kinds::{Borrowed, BorrowedMut, Heap, Lent, Nested, Viewed};
use crate::layout::subscript::{Entries, Fault};
use crate::shape::Shape;
use crate::tensor::Parts;

pub trait Lend<T, S: Shape>: Parts<T, S> {
    fn view_part<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        subscript: &impl Entries,
    ) -> Result<Viewed<'s, T, To, S, Self>, Fault>;

    /// As `view_part`, but an `Inline` is copied.
    fn lend_part<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        subscript: &impl Entries,
    ) -> Result<Lent<'s, T, To, S, Self>, Fault>;
}

macro_rules! lends {
    ($($kind:ty $(where T: $bound:ident)?: |$tensor:ident| $whole:expr, |$part:ident| $lent:expr;)*) => {$(
        impl<T $(: $bound)?, S: Shape> Lend<T, S> for $kind {
            #[inline(always)]
            fn view_part<'s, To: Shape>(
                $tensor: &'s TensorBase<T, S, Self>,
                subscript: &impl Entries,
            ) -> Result<Viewed<'s, T, To, S, Self>, Fault> {
                Ok($whole.part(subscript)?.0)
            }

            #[inline(always)]
            fn lend_part<'s, To: Shape>(
                tensor: &'s TensorBase<T, S, Self>,
                subscript: &impl Entries,
            ) -> Result<Lent<'s, T, To, S, Self>, Fault> {
                let $part = Self::view_part::<To>(tensor, subscript)?;
                Ok($lent)
            }
        }
    )*};
}
lends! {
    Heap<T>: |tensor| tensor.view(), |part| part;
    Borrowed<'_, T, S>: |view| *view, |part| part;
    BorrowedMut<'_, T, S>: |view| view.view(), |part| part;
    Nested<T, S> where T: Copy: |inline| inline.view(), |part| part.to_inline();
}
