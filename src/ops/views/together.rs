//! Broadcasts shapes or tensors against each other, with no operation.

use crate::TensorBase;
use crate::error::{OrPanic, Result};
use crate::kinds::{Storage, Viewed};
use crate::layout::rules;
use crate::shape::{Broadcast, Broadcasted, Shape};
use crate::tensor::{same_named_lengths, shape_from};
#[cfg(feature = "alloc")]
use crate::{DynBase, kinds::DynLent, kinds::DynStorage};

fn joint<L: Shape + Broadcast<R>, R: Shape>(op: &'static str, left: L, right: R) -> Result<Broadcasted<L, R>> {
    let (left, right) = (left.dims(), right.dims());
    same_named_lengths(op, (L::LENS, left.as_ref()), (R::LENS, right.as_ref()))?;
    shape_from(op, &rules::broadcast(op, left.as_ref(), right.as_ref())?)
}

/// The shape value to which two others broadcast.
///
/// # Panics
/// If two lengths of one `Dyn` name differ.
///
/// ```
/// # use shapebound::{broadcast_shapes, prelude::*};
/// struct Batch;
/// assert_eq!(broadcast_shapes((Dyn::<Batch>::new(5), Unit), (Fixed::<3>,)), (Dyn::new(5), Fixed::<3>));
/// ```
#[track_caller]
pub fn broadcast_shapes<L: Shape + Broadcast<R>, R: Shape>(left: L, right: R) -> Broadcasted<L, R> {
    joint("broadcast_shapes", left, right).or_panic()
}

/// The lengths to which any number of dynamic shapes broadcast.
///
/// # Errors
/// If they do not.
///
/// ```
/// assert_eq!(shapebound::broadcast_dims(&[&[5, 1], &[3], &[]])?, [5, 3]);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[cfg(feature = "alloc")]
pub fn broadcast_dims(shapes: &[&[usize]]) -> Result<alloc::vec::Vec<usize>> {
    let step = |all: crate::layout::PerAxis<usize>, dims: &&[usize]| rules::broadcast("broadcast_dims", &all, dims);
    Ok(shapes.iter().try_fold(Default::default(), step)?.to_vec())
}

impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Views of this tensor and another, each stretched to the shape that they broadcast to. For more than two, give
    /// [`broadcast_shapes`] to [`broadcast_to_in`](Self::broadcast_to_in).
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ, or the shape has more than `isize::MAX` elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (column, row) = (tensor![[1], [2]], tensor![true, false]);
    /// let (numbers, flags) = column.broadcast_tensors(&row);
    /// assert_eq!(numbers, tensor![[1, 1], [2, 2]]);
    /// assert_eq!(flags, tensor![[true, false], [true, false]]);
    /// ```
    #[doc(alias = "broadcast_arrays")]
    #[track_caller]
    pub fn broadcast_tensors<'a, U, R: Shape, L: Storage<U, R>>(
        &self,
        other: &'a TensorBase<U, R, L>,
    ) -> (Viewed<'_, T, Broadcasted<S, R>, S, K>, Viewed<'a, U, Broadcasted<S, R>, R, L>)
    where
        S: Broadcast<R>,
    {
        let op = "broadcast_tensors";
        let dims = joint(op, self.shape(), other.shape()).or_panic().dims();
        let own = K::view(self, op, |view| view.broadcast_to(op, dims.as_ref())).or_panic();
        (own, L::view(other, op, |view| view.broadcast_to(op, dims.as_ref())).or_panic())
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// Views of this tensor and another, each stretched to the shape that they broadcast to. For more than two, give
    /// [`broadcast_dims`] to [`broadcast_to`](Self::broadcast_to).
    ///
    /// # Errors
    /// If the shapes do not broadcast, or the product of the lengths overflows.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (column, row) = (tensor![[1], [2]].into_dyn(), tensor![0.5, 1.5, 2.5].into_dyn());
    /// assert_eq!(column.broadcast_tensors(&row)?.1.dims(), [2, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "broadcast_arrays")]
    pub fn broadcast_tensors<'a, U, L: DynStorage<U>>(
        &self,
        other: &'a DynBase<U, L>,
    ) -> Result<(DynLent<'_, T, K>, DynLent<'a, U, L>)> {
        let op = "broadcast_tensors";
        let dims = rules::broadcast(op, self.dims(), other.dims())?;
        Ok((self.lend(|view| view.broadcast_to(op, &dims))?, other.lend(|view| view.broadcast_to(op, &dims))?))
    }
}
