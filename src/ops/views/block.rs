//! Views of a part of every axis at once.

use crate::error::Result;
#[cfg(feature = "alloc")]
use crate::kinds::{DynLent, DynStorage, DynStorageMut};
use crate::kinds::{Lent, Storage, StorageMut};
use crate::layout::views;
use crate::sealed::Sealed;
use crate::shape::{Block, FixedShape, Shape, at_build};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynViewMut};
use crate::{TensorBase, ViewMut};

type Blocked<S, To> = <(S, To) as Block>::Out;

/// # Blocks
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The part of shape `To` whose first element is at `start`: NumPy's `a[i:i + 2, j:j + 2]`.
    ///
    /// `cargo build` refuses a block that is longer than a fixed axis, even in a branch that is never taken. Generic code
    /// that tests the lengths itself calls [`block_in(start, To::SHAPE)`](Self::block_in), which checks at run time.
    ///
    /// # Errors
    /// If the block is not within the tensor.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].block::<shape![1, 2]>([1, 1])?, tensor![[5, 6]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "crop", alias = "submatrix")]
    #[inline]
    pub fn block<To: FixedShape>(&self, start: S::Index) -> Result<Lent<'_, T, To, S, K>>
    where
        (S, To): Block,
    {
        const { at_build::block(S::LENS, To::LENS) };
        at_build::keep_the_call!(S);
        self.changed("block", |op, window| views::block(op, window, start.as_ref(), To::SHAPE.dims().as_ref()))
    }

    /// As [`block`](Self::block), given a shape value. For a `Dyn` length of an `Inline`, call this on its `view()`.
    ///
    /// # Errors
    /// If the block is not within the tensor, or two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Rows;
    /// let shape = (Dyn::<Rows>::new(2), Fixed::<1>);
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].block_in([0, 2], shape)?.to_vec(), [3, 6]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn block_in<To>(&self, start: S::Index, shape: To) -> Result<Lent<'_, T, Blocked<S, To>, S, K>>
    where
        (S, To): Block,
    {
        let shape = (self.shape(), shape).block_shape(Sealed);
        self.changed("block_in", |op, window| views::block(op, window, start.as_ref(), shape.dims().as_ref()))
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// As [`block`](Self::block), to write through.
    ///
    /// # Errors
    /// As for [`block`](Self::block).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[1, 2, 3], [4, 5, 6]];
    /// a.block_mut::<shape![1, 2]>([1, 1])?.fill(0);
    /// assert_eq!(a, tensor![[1, 2, 3], [4, 0, 0]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn block_mut<To: FixedShape>(&mut self, start: S::Index) -> Result<ViewMut<'_, T, To>>
    where
        (S, To): Block,
    {
        const { at_build::block(S::LENS, To::LENS) };
        at_build::keep_the_call!(S);
        self.changed_mut("block_mut", |op, window| views::block(op, window, start.as_ref(), To::SHAPE.dims().as_ref()))
    }

    /// As [`block_in`](Self::block_in), to write through.
    ///
    /// # Errors
    /// As for [`block_in`](Self::block_in).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (mut canvas, patch) = (tensor![[0, 0], [0, 0]], tensor![[1], [2]]);
    /// canvas.block_in_mut([0, 1], patch.shape())?.assign(&patch);
    /// assert_eq!(canvas, tensor![[0, 1], [0, 2]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn block_in_mut<To>(&mut self, start: S::Index, shape: To) -> Result<ViewMut<'_, T, Blocked<S, To>>>
    where
        (S, To): Block,
    {
        let shape = (self.shape(), shape).block_shape(Sealed);
        self.changed_mut("block_in_mut", |op, window| views::block(op, window, start.as_ref(), shape.dims().as_ref()))
    }
}

/// # Blocks
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// The part with the lengths `dims` whose first element is at `start`.
    ///
    /// # Errors
    /// If either list has not one entry for each axis, or the block is not within the tensor.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let d = tensor![[1, 2, 3], [4, 5, 6]].into_dyn();
    /// assert_eq!(d.block(&[1, 1], &[1, 2])?.to_vec(), [5, 6]);
    /// let error = d.block(&[1, 2], &[1, 2]).unwrap_err();
    /// assert_eq!(error.to_string(), "block: a block of shape [1, 2] at [1, 2] is not within shape [2, 3]");
    /// assert!(d.block(&[1], &[1]).is_err());
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn block(&self, start: &[usize], dims: &[usize]) -> Result<DynLent<'_, T, K>> {
        self.changed("block", |op, window| views::block(op, window, start, dims))
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorageMut<T>> DynBase<T, K> {
    /// As [`block`](Self::block), to write through.
    ///
    /// # Errors
    /// As for [`block`](Self::block).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![[1, 2], [3, 4]].into_dyn();
    /// d.block_mut(&[0, 1], &[2, 1])?.fill(0);
    /// assert_eq!(d.to_vec(), [1, 0, 3, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn block_mut(&mut self, start: &[usize], dims: &[usize]) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("block_mut", |op, window| views::block(op, window, start, dims))
    }
}
