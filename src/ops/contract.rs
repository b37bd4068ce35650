//! Sums of products over chosen axes.

use crate::element::Number;
use crate::error::{OrPanic, Result};
use crate::exec::contract as exec;
use crate::kinds::{Joint, Storage};
use crate::sealed::Sealed;
use crate::shape::{Shape, TensorDot, VecDot};
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage, layout::rules};
use crate::{Operand, TensorBase};

/// Gives every fixed-shape tensor `tensordot` and `vecdot`. The prelude gives its methods. This trait is sealed.
///
/// It is a trait so that the other operand's type `R` is inferred, and a call names only the axes.
///
/// ```
/// # use shapebound::prelude::*;
/// assert_eq!(tensor![[1, 2], [3, 4]].vecdot::<-1>(tensor![1, 10]), tensor![21, 43]);
/// ```
pub trait Contract<T, S: Shape, K: Storage<T, S>, R: Operand<T>>: Source<T> {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// Sums the products over the axes `Own` of this tensor, paired in order with the axes `Other` of `rhs`. The result has
    /// the remaining axes of this one, and then those of `rhs`. Complex numbers are not conjugated.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ, or there is no memory for the result.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (a, b) = (Tensor::<i32, shape![2, 3, 4]>::ones(), Tensor::<i32, shape![4, 3, 1]>::ones());
    /// assert_eq!(a.tensordot::<axes![1, 2], axes![1, 0]>(&b), tensor![[12], [12]]);
    /// ```
    #[track_caller]
    fn tensordot<Own, Other>(&self, rhs: R) -> Joint<T, <S as TensorDot<R::Shape, Own, Other>>::Out, K, R::Storage>
    where
        T: Number,
        S: TensorDot<R::Shape, Own, Other>;

    /// The dot products of the lanes along an axis of each operand, with this one's conjugated if they are complex. The
    /// other axes broadcast.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ, or there is no memory for the result.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1, 2], [3, 4]];
    /// assert_eq!(a.vecdot::<0>(&a), tensor![10, 20]);
    /// ```
    #[doc(alias = "vdot")]
    #[track_caller]
    fn vecdot<const AXIS: isize>(&self, rhs: R) -> Joint<T, <S as VecDot<R::Shape, AXIS>>::Out, K, R::Storage>
    where
        T: Number,
        S: VecDot<R::Shape, AXIS>;
}

impl<T, S: Shape, K: Storage<T, S>, R: Operand<T>> Contract<T, S, K, R> for TensorBase<T, S, K> {
    const SEALED: Sealed = Sealed;

    fn tensordot<Own, Other>(&self, rhs: R) -> Joint<T, <S as TensorDot<R::Shape, Own, Other>>::Out, K, R::Storage>
    where
        T: Number,
        S: TensorDot<R::Shape, Own, Other>,
    {
        exec::tensordot((self.strided(), rhs.strided()), S::INDICES).and_then(Target::build).or_panic()
    }

    fn vecdot<const AXIS: isize>(&self, rhs: R) -> Joint<T, <S as VecDot<R::Shape, AXIS>>::Out, K, R::Storage>
    where
        T: Number,
        S: VecDot<R::Shape, AXIS>,
    {
        vecdot(self, &rhs, AXIS).or_panic()
    }
}

fn vecdot<T: Number, A: Source<T>, B: Source<T>, Out: Target<T>>(a: &A, b: &B, axis: isize) -> Result<Out> {
    Out::build(exec::vecdot((a.strided(), A::LENS), (b.strided(), B::LENS), axis)?)
}

/// # Products over chosen axes
#[cfg(feature = "alloc")]
impl<T: Number, K: DynStorage<T>> DynBase<T, K> {
    /// Sums the products over the axes `own` of this tensor and `other` of `rhs`, as in [`Contract::tensordot`].
    ///
    /// # Errors
    /// If an axis is missing or named twice, or the two lists differ in their lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1, 2], [3, 4]].into_dyn();
    /// assert_eq!(a.tensordot(&[0], &[0], &a)?.to_vec(), [10, 14, 14, 20]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn tensordot(&self, own: &[isize], other: &[isize], rhs: impl Operand<T>) -> Result<DynTensor<T>> {
        let (a, b) = (self.strided(), rhs.strided());
        let own = rules::distinct_axes("tensordot", a.dims(), own)?;
        let other = rules::distinct_axes("tensordot", b.dims(), other)?;
        Target::build(exec::tensordot((a, b), [&own, &other])?)
    }

    /// The dot products of the lanes along an axis of each operand, as in [`Contract::vecdot`].
    ///
    /// # Errors
    /// Unless both have the axis, with one length, and their other axes broadcast.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().vecdot(-1, tensor![1, 10])?.to_vec(), [21, 43]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn vecdot(&self, axis: isize, rhs: impl Operand<T>) -> Result<DynTensor<T>> {
        vecdot(self, &rhs, axis)
    }
}
