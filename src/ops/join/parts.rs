//! Tuples and arrays of operands, as lists of erased parts.

use crate::kinds::StorageOf;
use crate::storage::Strided;
use crate::tensor::{Keep, Operand};

/// A tuple or an array of tensors with elements of type `T`.
pub trait Operands<T> {
    /// The same tuple or array, of their shapes.
    type Shapes;
    /// Inline if every part is.
    type Storage: Keep<T>;

    fn strided<'a>(&'a self) -> impl AsRef<[Strided<'a, T>]> + AsMut<[Strided<'a, T>]>
    where
        T: 'a;

    /// The row-major elements of parts that are all inline.
    fn inline<'a>(&'a self) -> impl AsRef<[&'a [T]]>
    where
        T: 'a;
}

impl<T, P: Operand<T>, const N: usize> Operands<T> for [P; N] {
    type Shapes = [P::Shape; N];
    type Storage = StorageOf<P, T>;

    #[inline]
    fn strided<'a>(&'a self) -> impl AsRef<[Strided<'a, T>]> + AsMut<[Strided<'a, T>]>
    where
        T: 'a,
    {
        self.each_ref().map(P::strided)
    }

    #[inline(always)]
    fn inline<'a>(&'a self) -> impl AsRef<[&'a [T]]>
    where
        T: 'a,
    {
        core::array::from_fn::<_, N, _>(|part| self[part].dense().unwrap_or_default())
    }
}

macro_rules! joint {
    ($last:ident) => { StorageOf<$last, T> };
    ($first:ident $($rest:ident)+) => { <StorageOf<$first, T> as Keep<T>>::Both<joint!($($rest)+), ()> };
}

macro_rules! tuples {
    ($(($($part:ident $at:tt),+))+) => {$(
        impl<T, $($part: Operand<T>),+> Operands<T> for ($($part,)+) {
            type Shapes = ($($part::Shape,)+);
            type Storage = joint!($($part)+);

            #[inline]
            fn strided<'a>(&'a self) -> impl AsRef<[Strided<'a, T>]> + AsMut<[Strided<'a, T>]>
            where
                T: 'a,
            {
                [$(self.$at.strided()),+]
            }

            #[inline(always)]
            fn inline<'a>(&'a self) -> impl AsRef<[&'a [T]]>
            where
                T: 'a,
            {
                [$(self.$at.dense().unwrap_or_default()),+]
            }
        }
    )+};
}

tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
