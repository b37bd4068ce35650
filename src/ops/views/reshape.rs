//! Giving the elements of a fixed-shape tensor, in row-major order, other lengths.

use crate::error::{OrPanic, Result, error};
use crate::exec::{copy, make};
use crate::kinds::{Lent, Owned, Reshaped, Storage, StorageMut};
use crate::layout::{rules, views};
use crate::shape::{Flatten, Reshape, Shape, at_build};
use crate::tensor::{ShapeText, Source, Target};
use crate::{TensorBase, ViewMut};

type Flattened<S, const AXIS: isize> = <S as Flatten<AXIS>>::Out;

/// The lengths of `To` for the elements of `from`. A `Dyn` axis takes the length that its name has in `from`, and one
/// axis with a new name takes what is left.
#[inline]
pub(crate) fn inferred<S: Shape, To: Shape>(op: &'static str, from: S) -> Result<To::Index> {
    let (old, mut new) = (from.dims(), To::Index::default());
    // Axes that carry over are cancelled on both sides, so that an empty batch hides no other length.
    let (mut old_rest, mut new_rest, mut open) = (old, Some(1usize), None);
    let mut cancelled = 0u8;
    for (axis, len) in new.as_mut().iter_mut().enumerate() {
        let namesakes =
            || (0..S::RANK).filter(|&old| S::LENS[old].is_none() && S::axis_name(old) == To::axis_name(axis));
        if let Some(fixed) = To::LENS[axis] {
            *len = fixed;
        } else if let Some(at) = namesakes().find(|at| cancelled & 1 << at == 0) {
            (*len, old_rest.as_mut()[at]) = (old.as_ref()[at], 1);
            cancelled |= 1 << at;
            continue;
        } else if let Some(at) = namesakes().next() {
            *len = old.as_ref()[at];
        } else if open.replace(axis).is_none() {
            continue;
        } else {
            return Err(cannot_infer(op, old.as_ref(), To::LENS, "more than one length is new; use `reshape_in`"));
        }
        new_rest = new_rest.and_then(|product| product.checked_mul(*len));
    }
    if let Some(axis) = open {
        let count: usize = old_rest.into_iter().product();
        match new_rest {
            Some(rest) if rest != 0 && count.is_multiple_of(rest) => new.as_mut()[axis] = count / rest,
            _ => return Err(cannot_infer(op, old.as_ref(), To::LENS, "no single new length gives as many elements")),
        }
    }
    Ok(new)
}

#[cold]
fn cannot_infer(op: &'static str, from: &[usize], to: &[Option<usize>], cause: &str) -> crate::Error {
    error!(Shape, op, "cannot reshape {from:?} into {}: {cause}", ShapeText(to))
}

/// # Reshaping
impl<T: Clone, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The same elements, in row-major order, in another fixed shape. A `Tensor` lends a `View`, a view is copied into
    /// a `Tensor`, and an `Inline` gives an `Inline`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].reshape::<shape![3, 2]>(), tensor![[1, 2], [3, 4], [5, 6]]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn reshape<To: Shape>(&self) -> Reshaped<'_, T, To, S, K>
    where
        S: Reshape<To>,
    {
        self.reshaped("reshape").or_panic()
    }

    /// As [`reshape`](Self::reshape), for any number, generic code and `Dyn` axes. A `Dyn` axis keeps the length of its
    /// name, and at most one new name gets the length that is left.
    ///
    /// `cargo build` checks the fixed lengths. With as many `Dyn` axes on each side, they must multiply to the same
    /// number, unless one side's are the last few of the other's.
    ///
    /// # Panics
    /// If the run-time lengths do not give as many elements, or more than one is new.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// fn heads<S: Dim, const D: usize, const H: usize, const E: usize>(x: &Tensor<f32, shape![type S, D]>) {
    ///     let _ = x.reshape_as::<shape![type S, H, E]>();
    /// }
    /// heads::<Fixed<7>, 384, 12, 32>(&Tensor::zeros());
    /// ```
    #[inline]
    #[track_caller]
    pub fn reshape_as<To: Shape>(&self) -> Reshaped<'_, T, To, S, K> {
        const { at_build::reshape(S::LENS, To::LENS) };
        at_build::keep_the_call!(S);
        self.reshaped("reshape_as").or_panic()
    }

    /// As [`reshape`](Self::reshape), to a shape value.
    ///
    /// # Panics
    /// If the shapes hold different numbers of elements. [`reshape_view_in`](Self::reshape_view_in) returns an error
    /// instead.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Rows;
    /// struct Columns;
    /// let shape = (Dyn::<Rows>::new(2), Dyn::<Columns>::new(2));
    /// assert_eq!(tensor![1, 2, 3, 4].reshape_in(shape)[[1, 0]], 3);
    /// ```
    #[doc(alias = "unflatten")]
    #[inline]
    #[track_caller]
    pub fn reshape_in<To: Shape>(&self, shape: To) -> Reshaped<'_, T, To, S, K> {
        K::reshape(self, "reshape_in", shape.dims().as_ref()).or_panic()
    }

    /// All elements on one axis. Where a length is `Dyn` or generic, use [`reshape_as`](Self::reshape_as).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].flatten(), tensor![1, 2, 3, 4]);
    /// ```
    #[doc(alias = "ravel")]
    #[inline]
    #[track_caller]
    pub fn flatten<Out: Shape>(&self) -> Reshaped<'_, T, Out, S, K>
    where
        S: Flatten<0, Out = Out>,
    {
        self.flatten_from::<0>()
    }

    /// Merges the axes from `AXIS` on into one.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![2, 3, 4]>::zeros();
    /// let _: View<'_, u8, shape![2, 12]> = a.flatten_from::<1>();
    /// ```
    #[inline]
    #[track_caller]
    pub fn flatten_from<const AXIS: isize>(&self) -> Reshaped<'_, T, Flattened<S, AXIS>, S, K>
    where
        S: Flatten<AXIS>,
    {
        K::reshape(self, "flatten", &views::flattened(self.dims().as_ref(), S::AXIS_INDEX)).or_panic()
    }

    /// As [`reshape`](Self::reshape), but it consumes the tensor, so that a chain can start from a temporary. Only a
    /// view is copied.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a: Tensor<i32, shape![2, 2]> = tensor![1, 2, 3, 4].into_reshape();
    /// ```
    #[inline]
    #[track_caller]
    pub fn into_reshape<To: Shape>(self) -> Owned<T, To, K>
    where
        S: Reshape<To>,
    {
        let dims = inferred::<S, To>("into_reshape", self.shape()).or_panic();
        owned_with("into_reshape", self, dims.as_ref()).or_panic()
    }

    /// As [`reshape_as`](Self::reshape_as), but it consumes the tensor. Only a view is copied.
    ///
    /// # Panics
    /// If the run-time lengths do not give as many elements, or more than one is new.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Rows;
    /// let a: Tensor<i32, shape![dyn Rows, 2]> = tensor![1, 2, 3, 4].into_reshape_as();
    /// assert_eq!(a.dims(), [2, 2]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn into_reshape_as<To: Shape>(self) -> Owned<T, To, K> {
        const { at_build::reshape(S::LENS, To::LENS) };
        at_build::keep_the_call!(S);
        let dims = inferred::<S, To>("into_reshape_as", self.shape()).or_panic();
        owned_with("into_reshape_as", self, dims.as_ref()).or_panic()
    }

    /// As [`reshape_in`](Self::reshape_in), but it consumes the tensor. Only a view is copied.
    ///
    /// # Panics
    /// If the shapes hold different numbers of elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Rows;
    /// assert_eq!(tensor![1, 2, 3, 4].into_reshape_in((Dyn::<Rows>::new(2), Fixed::<2>))[[1, 0]], 3);
    /// ```
    #[inline]
    #[track_caller]
    pub fn into_reshape_in<To: Shape>(self, shape: To) -> Owned<T, To, K> {
        owned_with("into_reshape_in", self, shape.dims().as_ref()).or_panic()
    }

    #[inline]
    fn reshaped<To: Shape>(&self, op: &'static str) -> Result<Reshaped<'_, T, To, S, K>> {
        K::reshape(self, op, inferred::<S, To>(op, self.shape())?.as_ref())
    }
}

/// Moves a heap buffer, and copies anything else.
#[inline]
fn owned_with<T: Clone, From: Source<T>, To: Target<T>>(op: &'static str, from: From, dims: &[usize]) -> Result<To> {
    rules::reshape(op, from.lengths().as_ref(), dims)?;
    #[cfg(feature = "alloc")]
    if From::OWNS_HEAP {
        return To::adopt(op, from.into_buffer(), dims);
    }
    match from.dense() {
        Some(dense) if const { To::TINY } => To::build(make::cloned(op, dims, dense)),
        _ => To::build(copy::cloned_in(op, &from.strided(), dims)),
    }
}

impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// As [`reshape_as`](Self::reshape_as), but a view is never copied.
    ///
    /// # Errors
    /// If the strides cannot give the new shape, or the numbers of elements differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1, 2, 3], [4, 5, 6]];
    /// assert!(a.view().reshape_view::<shape![6]>().is_ok());
    /// assert!(a.t().reshape_view::<shape![6]>().is_err());
    /// ```
    pub fn reshape_view<To: Shape>(&self) -> Result<Lent<'_, T, To, S, K>> {
        const { at_build::reshape(S::LENS, To::LENS) };
        at_build::keep_the_call!(S);
        let dims = inferred::<S, To>("reshape_view", self.shape())?;
        self.changed("reshape_view", |op, mut window| window.reshape(op, dims.as_ref()))
    }

    /// As [`reshape_in`](Self::reshape_in), but a view is never copied.
    ///
    /// # Errors
    /// If the strides cannot give the new shape, or the numbers of elements differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Rows;
    /// assert!(tensor![1, 2, 3, 4].reshape_view_in((Dyn::<Rows>::new(3), Fixed::<2>)).is_err());
    /// ```
    pub fn reshape_view_in<To: Shape>(&self, shape: To) -> Result<Lent<'_, T, To, S, K>> {
        self.changed("reshape_view_in", |op, mut window| window.reshape(op, shape.dims().as_ref()))
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// As [`reshape_view`](Self::reshape_view), to write through.
    ///
    /// # Errors
    /// If the strides cannot give the new shape, or the numbers of elements differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 2, 3, 4];
    /// a.reshape_view_mut::<shape![2, 2]>()?[[1, 0]] = 0;
    /// assert_eq!(a, tensor![1, 2, 0, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "reshape_mut")]
    pub fn reshape_view_mut<To: Shape>(&mut self) -> Result<ViewMut<'_, T, To>> {
        const { at_build::reshape(S::LENS, To::LENS) };
        at_build::keep_the_call!(S);
        let dims = inferred::<S, To>("reshape_view_mut", self.shape())?;
        self.changed_mut("reshape_view_mut", |op, mut window| window.reshape(op, dims.as_ref()))
    }
}
