//! Choosing elements by a condition, or by their place in a matrix.

use core::marker::PhantomData;

use super::follower::{Follower, Plain};
use crate::element::{Element, Real};
use crate::error::{OrPanic, Result};
use crate::exec::elementwise::Unary;
use crate::exec::mask::{self as exec, Triangle};
use crate::kernel::functions::{Cast, IsNonNegative};
use crate::kinds::{Joint, Owned, Storage, StorageOf};
use crate::layout::rules;
use crate::shape::{Axis, Broadcast, Broadcasted, Claim, Mask, Never, Shape};
use crate::tensor::{Keep, Source, Stored, Target, same_named_lengths};
#[cfg(feature = "alloc")]
use crate::{Dyn, DynBase, DynTensor, Tensor, exec::compact, kinds::DynStorage};
use crate::{Operand, TensorBase};

const IS_TRUE: Cast<bool> = Cast(PhantomData);

/// The shape to which a condition of shape `S` and the operands `X` and `Y` broadcast.
type Met<S, X, Y> = Broadcasted<Broadcasted<S, X>, Y>;
/// An `Inline` if the condition and both operands are, and else a `Tensor`.
type Joined<T, S, K, X, Y, To> = Joint<T, To, K, <StorageOf<X, T> as Keep<T>>::Both<StorageOf<Y, T>, S>>;
type Selected<T, S, K, X, Y> = Joined<T, S, K, X, Y, Met<S, <X as Operand<T>>::Shape, <Y as Operand<T>>::Shape>>;

type FollowerOf<T, X, Y> = <<X as Choice<T>>::Follower as Follower>::Or<<Y as Choice<T>>::Follower>;
type ShapeOf<T, S, X, Y> = Met<S, <X as Choice<T>>::Shape, <Y as Choice<T>>::Shape>;
type Chosen<T, S, K, X, Y> = <FollowerOf<T, X, Y> as Selects<T, S, K, X, Y, ShapeOf<T, S, X, Y>>>::Result;

/// What `select` chooses from: any [`Operand`], or a value of a higher layer.
#[diagnostic::on_unimplemented(
    message = "expected `{T}` or a tensor of `{T}`, found `{Self}`",
    label = "element types must be equal: for floats write `2.0`, not `2`, or `T::lit(2.0)` where the type is generic",
    note = "`cast` a tensor of another type; a `Result` needs its `?` first, and a `Fused` its `to_tensor()`"
)]
pub trait Choice<T> {
    type Shape;
    type Follower: Follower;
}

#[diagnostic::do_not_recommend]
impl<T, X: Operand<T> + Stored> Choice<T> for X {
    type Shape = X::Shape;
    type Follower = Plain;
}

// Never applies. With one impl the compiler would commit to it, and report a wrong operand again for each later bound.
#[diagnostic::do_not_recommend]
impl<T, X> Choice<T> for X
where
    Never<X>: Claim,
{
    type Shape = ();
    type Follower = Plain;
}

/// A follower that computes a `select` of shape `To`.
pub trait Selects<T, S, K, X, Y, To> {
    type Result;

    fn select(mask: &TensorBase<bool, S, K>, x: X, y: Y) -> Result<Self::Result>
    where
        T: Element;
}

impl<T, S: Shape, K, X: Operand<T>, Y: Operand<T>, To: Shape> Selects<T, S, K, X, Y, To> for Plain
where
    K: Storage<bool, S> + Keep<T>,
{
    type Result = Joined<T, S, K, X, Y, To>;

    #[inline]
    fn select(mask: &TensorBase<bool, S, K>, x: X, y: Y) -> Result<Self::Result>
    where
        T: Element,
    {
        select("select", IS_TRUE, (mask, &x, &y))
    }
}

#[inline]
fn select<C: Element, T: Element, M: Source<C>, X: Source<T>, Y: Source<T>, Out: Target<T>>(
    op: &'static str,
    test: impl Unary<C, Out = bool>,
    (condition, x, y): (&M, &X, &Y),
) -> Result<Out> {
    let (condition, x, y) = (condition.strided(), x.strided(), y.strided());
    same_named_lengths(op, (M::LENS, condition.dims()), (X::LENS, x.dims()))?;
    same_named_lengths(op, (M::LENS, condition.dims()), (Y::LENS, y.dims()))?;
    same_named_lengths(op, (X::LENS, x.dims()), (Y::LENS, y.dims()))?;
    Out::build(exec::select(op, test, condition, [x, y])?)
}

#[inline]
fn masked_fill<T: Element, Out: Target<T>>(src: &impl Source<T>, mask: impl Source<bool>, value: T) -> Result<Out> {
    rules::broadcast_into("masked_fill", mask.lengths().as_ref(), src.lengths().as_ref())?;
    select("masked_fill", IS_TRUE, (&mask, &value, src))
}

/// # Masks
impl<S: Shape, K: Storage<bool, S>> TensorBase<bool, S, K> {
    /// Takes `x` where this mask is true, and else `y`. Each is a tensor or a scalar, and all three broadcast together.
    /// With the feature `autodiff` either may be a variable, and the result then is one.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![true, false].select(tensor![[1, 2], [3, 4]], 0), tensor![[1, 0], [3, 0]]);
    /// ```
    #[track_caller]
    #[doc(alias = "where")]
    pub fn select<T: Element, X: Choice<T>, Y: Choice<T>>(&self, x: X, y: Y) -> Chosen<T, S, K, X, Y>
    where
        S: Broadcast<X::Shape>,
        Broadcasted<S, X::Shape>: Broadcast<Y::Shape>,
        FollowerOf<T, X, Y>: Selects<T, S, K, X, Y, ShapeOf<T, S, X, Y>>,
    {
        FollowerOf::<T, X, Y>::select(self, x, y).or_panic()
    }
}

impl<T: Element, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Takes `x` where this tensor is zero or more, and `y` where it is negative or NaN. All three broadcast together.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![0.0, -1.0].conditional_select(tensor![1, 2], 9), tensor![1, 9]);
    /// ```
    #[track_caller]
    pub fn conditional_select<U: Element, X: Operand<U>, Y: Operand<U>>(&self, x: X, y: Y) -> Selected<U, S, K, X, Y>
    where
        T: Real,
        S: Broadcast<X::Shape>,
        Broadcasted<S, X::Shape>: Broadcast<Y::Shape>,
        K: Keep<U>,
    {
        select("conditional_select", IsNonNegative, (self, &x, &y)).or_panic()
    }

    /// A copy with `value` wherever the mask, which broadcasts to this shape, is true.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].masked_fill(tensor![false, true], 0), tensor![[1, 0], [3, 0]]);
    /// ```
    #[track_caller]
    pub fn masked_fill<M>(&self, mask: M, value: T) -> Joint<T, S, K, StorageOf<M, bool>>
    where
        M: Operand<bool, Shape: Mask<S>, Storage: Keep<T>>,
    {
        masked_fill(self, mask, value).or_panic()
    }

    /// The elements where the mask, which broadcasts to this shape, is true: a vector in row-major order, whose `Dyn`
    /// length has the given name.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Large;
    /// let a = tensor![[1, 8], [9, 2]];
    /// assert_eq!(a.masked_select::<Large>(a.greater(5)).to_vec(), [8, 9]);
    /// ```
    #[cfg(feature = "alloc")]
    #[track_caller]
    pub fn masked_select<Name>(&self, mask: impl Operand<bool, Shape: Mask<S>>) -> Tensor<T, (Dyn<Name>,)> {
        fn named<M: Source<bool>>(mask: &M, own: (&[Option<usize>], &[usize])) -> Result<()> {
            same_named_lengths("masked_select", (M::LENS, mask.lengths().as_ref()), own)
        }
        named(&mask, (S::LENS, self.dims().as_ref())).or_panic();
        compact::masked_select(self.strided(), mask.strided()).and_then(Target::build).or_panic()
    }

    /// A row with the index of each element that is not zero or `false`, in row-major order. The number of rows is a
    /// `Dyn` length of the given name, and that of columns is this tensor's rank.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Hits;
    /// let found: Tensor<usize, shape![dyn Hits, 2]> = tensor![[0, 7], [7, 0]].nonzero();
    /// assert_eq!(found.to_vec(), [0, 1, 1, 0]);
    /// ```
    #[cfg(feature = "alloc")]
    #[track_caller]
    #[doc(alias = "argwhere")]
    pub fn nonzero<Name>(&self) -> Tensor<usize, (Dyn<Name>, S::Rank)> {
        compact::nonzero(self.strided()).and_then(Target::build).or_panic()
    }

    /// Each matrix of the last two axes, with zeros above a diagonal: 0 is the main one, and 1 the one above it.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].tril(0), tensor![[1, 0], [3, 4]]);
    /// ```
    #[track_caller]
    pub fn tril(&self, diagonal: isize) -> Owned<T, S, K>
    where
        S: Axis<-2>,
    {
        exec::triangle("tril", self.strided(), Triangle::Lower, diagonal).and_then(Target::build).or_panic()
    }

    /// Each matrix of the last two axes, with zeros below a diagonal: 0 is the main one, and 1 the one above it.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].triu(1), tensor![[0, 2], [0, 0]]);
    /// ```
    #[track_caller]
    pub fn triu(&self, diagonal: isize) -> Owned<T, S, K>
    where
        S: Axis<-2>,
    {
        exec::triangle("triu", self.strided(), Triangle::Upper, diagonal).and_then(Target::build).or_panic()
    }
}

/// # Masks
#[cfg(feature = "alloc")]
impl<K: DynStorage<bool>> DynBase<bool, K> {
    /// Takes `x` where this mask is true, and else `y`. Each is a tensor or a scalar.
    ///
    /// # Errors
    /// If the three shapes do not broadcast together.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![true, false].into_dyn().select(tensor![1, 2], 0)?.to_vec(), [1, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn select<T: Element>(&self, x: impl Operand<T>, y: impl Operand<T>) -> Result<DynTensor<T>> {
        select("select", IS_TRUE, (self, &x, &y))
    }
}

#[cfg(feature = "alloc")]
impl<T: Element, K: DynStorage<T>> DynBase<T, K> {
    /// Takes `x` where this tensor is zero or more, and `y` where it is negative or NaN.
    ///
    /// # Errors
    /// If the three shapes do not broadcast together.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![0.0, -1.0].into_dyn().conditional_select(tensor![1, 2], 9)?.to_vec(), [1, 9]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn conditional_select<U: Element>(&self, x: impl Operand<U>, y: impl Operand<U>) -> Result<DynTensor<U>>
    where
        T: Real,
    {
        select("conditional_select", IsNonNegative, (self, &x, &y))
    }

    /// A copy with `value` wherever the mask is true.
    ///
    /// # Errors
    /// If the mask does not broadcast to this shape.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].into_dyn().masked_fill(tensor![false, true], 0)?.to_vec(), [1, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn masked_fill(&self, mask: impl Operand<bool>, value: T) -> Result<DynTensor<T>> {
        masked_fill(self, mask, value)
    }

    /// The elements where the mask is true, as a vector in row-major order.
    ///
    /// # Errors
    /// If the mask does not broadcast to this shape.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1, 8], [9, 2]].into_dyn();
    /// assert_eq!(a.masked_select(a.greater(5)?)?.to_vec(), [8, 9]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn masked_select(&self, mask: impl Operand<bool>) -> Result<DynTensor<T>> {
        Target::build(compact::masked_select(self.strided(), mask.strided())?)
    }

    /// A row with the index of each element that is not zero or `false`, in row-major order.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[0, 7], [7, 0]].into_dyn().nonzero().to_vec(), [0, 1, 1, 0]);
    /// ```
    #[track_caller]
    pub fn nonzero(&self) -> DynTensor<usize> {
        compact::nonzero(self.strided()).and_then(Target::build).or_panic()
    }

    /// Each matrix of the last two axes, with zeros above a diagonal: 0 is the main one, and 1 the one above it.
    ///
    /// # Errors
    /// If there are fewer than two axes.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().tril(0)?.to_vec(), [1, 0, 3, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn tril(&self, diagonal: isize) -> Result<DynTensor<T>> {
        Target::build(exec::triangle("tril", self.strided(), Triangle::Lower, diagonal)?)
    }

    /// Each matrix of the last two axes, with zeros below a diagonal: 0 is the main one, and 1 the one above it.
    ///
    /// # Errors
    /// If there are fewer than two axes.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().triu(1)?.to_vec(), [0, 2, 0, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn triu(&self, diagonal: isize) -> Result<DynTensor<T>> {
        Target::build(exec::triangle("triu", self.strided(), Triangle::Upper, diagonal)?)
    }
}
