//! Writing one tensor into another.

use super::apply;
use crate::element::Element;
use crate::error::{OrPanic, Result};
use crate::exec::copy;
use crate::exec::elementwise::{Binary, assign_if_small};
use crate::kinds::StorageMut;
use crate::shape::{BroadcastInto, Shape};
use crate::tensor::tiny::TINY_LEN;
use crate::tensor::{SourceMut, Stored};
#[cfg(feature = "alloc")]
use crate::{DynBase, kinds::DynStorageMut};
use crate::{Operand, TensorBase};

/// What `assign` and the assign operators take: any [`Operand`], or a [`Fused`](crate::Fused) expression, by value or by
/// reference. This trait is sealed.
///
/// ```
/// # use shapebound::prelude::*;
/// let (mut a, b) = (tensor![0, 0], tensor![1, 2]);
/// a.assign(&b);
/// a += fuse!(b => b * 10);
/// assert_eq!(a, tensor![11, 22]);
/// ```
#[diagnostic::on_unimplemented(
    message = "expected `{T}` or a tensor of `{T}`, found `{Self}`",
    label = "element types must be equal: for floats write `2.0`, not `2`, or `T::lit(2.0)` where the type is generic",
    note = "`cast` the narrower tensor to the wider type, since the other way drops fractions or imaginary parts; a comparison such as `greater` makes a mask; a real scalar after complex numbers is `Scalar(2.0)` or `Complex::from(2.0)`",
    note = "a `Result` needs its `?` first; an array is written `tensor![..]`, and a slice or `Vec` is lent with `View::from_slice`"
)]
pub trait Assignable<T>: Assign<T> {
    /// As [`Operand::Shape`].
    type Shape;
}

pub trait Assign<T> {
    fn assign_to<D: SourceMut<T>>(&self, target: &mut D) -> Result<()>
    where
        T: Clone;

    /// Replaces each element of `target` by `f` of it and of this one's, or fails and changes nothing.
    fn update<D: SourceMut<T>, F: Binary<T, Out = T>>(&self, op: &'static str, f: F, target: &mut D) -> Result<()>
    where
        T: Element;
}

#[diagnostic::do_not_recommend]
impl<T, R: Operand<T> + Stored> Assignable<T> for R {
    type Shape = R::Shape;
}

impl<T, R: Operand<T> + Stored> Assign<T> for R {
    #[inline(always)]
    fn assign_to<D: SourceMut<T>>(&self, target: &mut D) -> Result<()>
    where
        T: Clone,
    {
        let dims = apply::target_lengths("assign", target, (R::LENS, self.lengths().as_ref()))?;
        let (split, is_tiny) =
            (dims.len().saturating_sub(1), const { D::RANK.is_some() && D::FIXED.count() <= TINY_LEN });
        if let (Some(to), Some(from)) = (target.plane_mut(split), self.plane(&dims, split))
            && assign_if_small(to, from, is_tiny)
        {
            return Ok(());
        }
        copy::assign("assign", target.strided_mut(), self.strided())
    }

    #[inline(always)]
    fn update<D: SourceMut<T>, F: Binary<T, Out = T>>(&self, op: &'static str, f: F, target: &mut D) -> Result<()>
    where
        T: Element,
    {
        apply::update(op, f, target, self)
    }
}

/// # Assigning
impl<T: Clone, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// Overwrites the elements with those of `source`, which broadcasts to this shape.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[0, 0], [0, 0]];
    /// a.assign(tensor![1, 2]);
    /// assert_eq!(a, tensor![[1, 2], [1, 2]]);
    /// ```
    #[inline]
    #[track_caller]
    #[doc(alias = "copy_")]
    pub fn assign<R: Assignable<T, Shape: BroadcastInto<S>>>(&mut self, source: R) {
        source.assign_to(self).or_panic()
    }
}

/// # Assigning
#[cfg(feature = "alloc")]
impl<T: Clone, K: DynStorageMut<T>> DynBase<T, K> {
    /// Overwrites the elements with those of `source`.
    ///
    /// # Errors
    /// If `source` does not broadcast to this shape. Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = DynTensor::zeros(&[2, 2])?;
    /// a.assign(tensor![1, 2])?;
    /// assert_eq!(a.to_vec(), [1, 2, 1, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn assign(&mut self, source: impl Assignable<T>) -> Result<()> {
        source.assign_to(self)
    }
}
