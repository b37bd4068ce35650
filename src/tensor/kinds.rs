//! The kinds of storage, as they appear in signatures.
//!
//! Programs need not name any of this: write [`Tensor`](crate::Tensor), [`View`](crate::View),
//! [`ViewMut`](crate::ViewMut) or [`Inline`](crate::Inline), and take a `View` where any kind should do. To read a
//! signature, three aliases are enough:
//!
//! | alias | is |
//! |---|---|
//! | [`Owned`] | an `Inline` if the receiver is one, and else a `Tensor` |
//! | [`Joint`] | an `Inline` if both operands are, and else a `Tensor` |
//! | [`Lent`] | a `View`, or a copy if the receiver is an `Inline` |
//!
//! Every trait here is sealed.

use core::fmt;

#[cfg(feature = "alloc")]
pub use super::dynamic::{DynBorrowed, DynBorrowedMut, DynHeap, DynStorage, DynStorageMut};
pub use super::fixed::{Borrowed, BorrowedMut, Heap, Keep, Nested, OwnedStorage, Storage, StorageMut};
use super::{Operand, Parts, TensorBase};
use crate::shape::Shape;

/// Prints only the name. It lets a struct that is generic over storage derive `Debug`.
macro_rules! named {
    ($([$($generics:tt)*] $name:ident<$($parameter:tt),+>;)+) => {$(
        impl<$($generics)*> fmt::Debug for $name<$($parameter),+> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(stringify!($name))
            }
        }
    )+};
}
named! {
    [T] Heap<T>;
    [T, S: Shape] Borrowed<'_, T, S>;
    [T, S: Shape] BorrowedMut<'_, T, S>;
    [T: Copy, S: Shape] Nested<T, S>;
}
#[cfg(feature = "alloc")]
named! {
    [T] DynHeap<T>;
    [T] DynBorrowed<'_, T>;
    [T] DynBorrowedMut<'_, T>;
}

/// A new tensor of `T` and shape `S`: an `Inline` if the storage `K` is inline, and else a `Tensor`.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: Owned<i32, shape![1], Heap<i32>> = tensor![1];
/// ```
pub type Owned<T, S, K> = TensorBase<T, S, <K as Keep<T>>::Own<S>>;

/// A new tensor of `T` and shape `S`: an `Inline` if the storages `K` and `L` are both inline, and else a `Tensor`.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: Joint<i32, shape![1], Nested<i32, shape![1]>, Heap<i32>> = inline![1] + tensor![2];
/// ```
pub type Joint<T, S, K, L> = TensorBase<T, S, <K as Keep<T>>::Both<L, S>>;

/// The storage of an operand.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: Owned<i32, shape![1], StorageOf<&Inline<i32, shape![3]>, i32>> = inline![1];
/// ```
pub type StorageOf<R, T> = <R as Operand<T>>::Storage;

/// A `View` of shape `To`, of a tensor of shape `S` and storage `K`. A view of a `View` keeps the owner's lifetime, and
/// an `Inline` gives an `Inline` copy.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: Lent<'_, i32, shape![2, 1], shape![1, 2], Heap<i32>> = tensor![[1, 2]].t();
/// ```
pub type Lent<'a, T, To, S, K> = TensorBase<T, To, <K as Parts<T, S>>::Lent<'a, To>>;

/// As [`Lent`], but an `Inline` gives a `View` too.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: Viewed<'_, i32, shape![dyn ()], shape![2], Nested<i32, shape![2]>> = inline![1, 2].slice::<0, ()>(1..)?;
/// # Ok::<(), shapebound::Error>(())
/// ```
pub type Viewed<'a, T, To, S, K> = TensorBase<T, To, <K as Parts<T, S>>::Viewed<'a, To>>;

/// What `reshape` gives: a `View` of a `Tensor`, a copied `Tensor` of a view, and an `Inline` of an `Inline`.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: Reshaped<'_, i32, shape![2], shape![1, 2], Heap<i32>> = tensor![[1, 2]].flatten();
/// ```
pub type Reshaped<'a, T, To, S, K> = TensorBase<T, To, <K as Parts<T, S>>::Reshaped<'a, To>>;

/// The same kind of tensor, with the shape `To` in place of `S`.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: Retyped<i32, shape![Unit], shape![1], Heap<i32>> = tensor![1].into_fit();
/// ```
pub type Retyped<T, To, S, K> = TensorBase<T, To, <K as Parts<T, S>>::Same<To>>;

/// A `DynView` of a tensor with the storage `K`. A view of a `DynView` keeps the owner's lifetime.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: DynLent<'_, i32, DynHeap<i32>> = tensor![[1, 2]].into_dyn().t()?;
/// # Ok::<(), shapebound::Error>(())
/// ```
#[cfg(feature = "alloc")]
pub type DynLent<'a, T, K> = super::DynBase<T, <K as super::dynamic::DynParts<T>>::Lent<'a>>;

/// What a dynamic `reshape` gives: a `DynView` of a `DynTensor`, and a copied `DynTensor` of a view.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: DynReshaped<'_, i32, DynHeap<i32>> = tensor![[1, 2]].into_dyn().flatten();
/// ```
#[cfg(feature = "alloc")]
pub type DynReshaped<'a, T, K> = super::DynBase<T, <K as super::dynamic::DynParts<T>>::Reshaped<'a>>;
