//! Concatenating and stacking a number of tensors that the compiler knows.

use super::parts::Operands;
use crate::TensorBase;
use crate::error::{OrPanic, Result};
use crate::exec::join;
#[cfg(feature = "alloc")]
use crate::kinds::DynStorage;
use crate::kinds::{Joint, Owned, OwnedStorage, Storage};
use crate::sealed::Sealed;
use crate::shape::{Cat, CatAll, CatAllAs, Shape, ShapeList, Stack, at_build};
use crate::tensor::{Operand, Source, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor};

/// Whether the parts get a new axis.
#[derive(Clone, Copy)]
enum Along {
    OldAxis,
    NewAxis,
}

#[inline(always)]
fn joined<T: Clone, Out: Shape, K: OwnedStorage<T, Out>>(
    op: &'static str,
    parts: &impl Operands<T>,
    along: Along,
    axis: usize,
) -> Result<TensorBase<T, Out, K>> {
    if <TensorBase<T, Out, K>>::TINY {
        return Target::build(join::tiny(op, const { <TensorBase<T, Out, K>>::FIXED }, parts.inline().as_ref(), axis));
    }
    match along {
        Along::OldAxis => Target::build(join::cat(op, parts.strided(), axis as isize)?),
        Along::NewAxis => Target::build(join::stack(op, parts.strided(), axis as isize)?),
    }
}

/// Gives every fixed-shape tensor `cat` and `cat_as`. This trait is in the prelude, and sealed.
///
/// It is a trait so that the other operand's type `R` is inferred, and a call names only the axis.
///
/// ```
/// # use shapebound::prelude::*;
/// assert_eq!(tensor![1].cat::<0>(&tensor![2, 3]), tensor![1, 2, 3]);
/// ```
pub trait Concat<T, S: Shape, K: Storage<T, S>, R: Operand<T>>: Source<T> {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// Joins two tensors along an axis. All other axes must be equal.
    ///
    /// A `Dyn` axis joins a fixed one, or one of its own name, and the result has that name.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ on another axis, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2]].cat::<0>(&tensor![[3, 4]]), tensor![[1, 2], [3, 4]]);
    /// ```
    #[doc(alias = "concatenate", alias = "concat", alias = "hstack", alias = "vstack")]
    #[track_caller]
    fn cat<const AXIS: isize>(&self, other: R) -> Joint<T, <S as Cat<R::Shape, AXIS>>::Out, K, R::Storage>
    where
        S: Cat<R::Shape, AXIS>;

    /// As [`cat`](Self::cat), for any number, generic code and different `Dyn` names. `Out` is the result's shape, and
    /// `cargo build` checks its length along the axis.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ on another axis, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![5003]>::zeros();
    /// let _: Tensor<u8, shape![10006]> = a.cat_as::<0, _>(&a);
    /// ```
    #[track_caller]
    fn cat_as<const AXIS: isize, Out: Shape>(&self, other: R) -> Joint<T, Out, K, R::Storage>
    where
        (S, R::Shape): CatAllAs<AXIS, Out>;
}

impl<T: Clone, S: Shape, K: Storage<T, S>, R: Operand<T>> Concat<T, S, K, R> for TensorBase<T, S, K> {
    const SEALED: Sealed = Sealed;

    #[inline]
    fn cat<const AXIS: isize>(&self, other: R) -> Joint<T, <S as Cat<R::Shape, AXIS>>::Out, K, R::Storage>
    where
        S: Cat<R::Shape, AXIS>,
    {
        joined("cat", &(self, other), Along::OldAxis, S::AXIS_INDEX).or_panic()
    }

    #[inline]
    fn cat_as<const AXIS: isize, Out: Shape>(&self, other: R) -> Joint<T, Out, K, R::Storage>
    where
        (S, R::Shape): CatAllAs<AXIS, Out>,
    {
        const { at_build::cat(<(S, R::Shape)>::SHAPES, 2, <(S, R::Shape)>::AXIS_INDEX, Out::LENS) };
        at_build::keep_the_call!(S);
        joined("cat_as", &(self, other), Along::OldAxis, <(S, R::Shape)>::AXIS_INDEX).or_panic()
    }
}

/// Joins an array of tensors, or a tuple of two to eight in any mix of kinds. This trait is in the prelude, and sealed.
///
/// ```
/// # use shapebound::prelude::*;
/// let (a, b) = (tensor![1, 2], inline![3, 4]);
/// assert_eq!((&a, b, a.flip::<0>()).stack::<0>(), tensor![[1, 2], [3, 4], [2, 1]]);
/// ```
pub trait Join<T: Clone>: Operands<T> + Sized {
    /// Joins the parts along an axis, by the rule of [`cat`](Concat::cat).
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ on another axis, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1], [2]];
    /// assert_eq!((&a, &a, &a).cat_all::<1>(), tensor![[1, 1, 1], [2, 2, 2]]);
    /// ```
    #[inline]
    #[track_caller]
    fn cat_all<const AXIS: isize>(&self) -> Owned<T, <Self::Shapes as CatAll<AXIS>>::Out, Self::Storage>
    where
        Self::Shapes: CatAll<AXIS>,
    {
        joined("cat_all", self, Along::OldAxis, Self::Shapes::AXIS_INDEX).or_panic()
    }

    /// As [`cat_all`](Self::cat_all), by the rule of [`cat_as`](Concat::cat_as).
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ on another axis, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![5003]>::zeros();
    /// let _: Tensor<u8, shape![15009]> = [&a; 3].cat_all_as::<0, _>();
    /// ```
    #[inline]
    #[track_caller]
    fn cat_all_as<const AXIS: isize, Out: Shape>(&self) -> Owned<T, Out, Self::Storage>
    where
        Self::Shapes: CatAllAs<AXIS, Out>,
    {
        const { at_build::cat(Self::Shapes::SHAPES, Self::Shapes::COUNT, Self::Shapes::AXIS_INDEX, Out::LENS) };
        at_build::keep_the_call!(Out);
        joined("cat_all_as", self, Along::OldAxis, Self::Shapes::AXIS_INDEX).or_panic()
    }

    /// Joins parts of one shape along a new axis, at position `AXIS` of the result.
    ///
    /// # Panics
    /// If the array is empty, two lengths of one `Dyn` name differ, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!([tensor![1, 2], tensor![3, 4]].stack::<1>(), tensor![[1, 3], [2, 4]]);
    /// ```
    #[inline]
    #[track_caller]
    fn stack<const AXIS: isize>(&self) -> Owned<T, <Self::Shapes as Stack<AXIS>>::Out, Self::Storage>
    where
        Self::Shapes: Stack<AXIS>,
    {
        joined("stack", self, Along::NewAxis, Self::Shapes::AXIS_INDEX).or_panic()
    }
}

impl<T: Clone, P: Operands<T>> Join<T> for P {}

/// # Joining
#[cfg(feature = "alloc")]
impl<T: Clone, K: DynStorage<T>> DynBase<T, K> {
    /// Joins two tensors along an axis. For more, see [`DynTensor::cat_all`].
    ///
    /// # Errors
    /// If the axis is missing, another axis differs, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let d = tensor![1, 2].into_dyn();
    /// assert_eq!(d.cat(0, &d)?.to_vec(), [1, 2, 1, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn cat(&self, axis: isize, other: impl Operand<T>) -> Result<DynTensor<T>> {
        Target::build(join::cat("cat", [self.strided(), other.strided()], axis)?)
    }
}
