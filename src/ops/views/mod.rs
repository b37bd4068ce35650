//! Operations that give the same elements another layout.

// The docs list methods in the order of their modules.
mod reorder;

mod moved;
mod permute;
mod reshape;
#[cfg(feature = "alloc")]
mod reshape_dynamic;
mod retype;

mod axes;
mod cut;
mod together;

mod block;
mod diagonal;
mod pieces;
mod unfold;

mod iterate;

#[cfg(feature = "alloc")]
pub use together::broadcast_dims;
pub use together::broadcast_shapes;
#[cfg(feature = "autodiff")]
pub(crate) use {diagonal::keep_diagonal, moved::Diagonals, pieces::collect, reshape::inferred};

use crate::error::Result;
#[cfg(feature = "alloc")]
use crate::kinds::{DynLent, DynStorage, DynStorageMut};
use crate::kinds::{Lent, Storage, StorageMut, Viewed};
use crate::layout::Relayout;
use crate::shape::Shape;
use crate::tensor::SourceMut;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynViewMut};
use crate::{TensorBase, ViewMut};

impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    #[inline]
    fn changed<To: Shape>(
        &self,
        op: &'static str,
        change: impl FnOnce(&'static str, Relayout<'_>) -> Result<()>,
    ) -> Result<Lent<'_, T, To, S, K>> {
        K::lend(self, op, |view| change(op, view.relayout()))
    }

    /// As `changed`, for a change that cannot fail. A tiny `Inline` skips the layout, and is copied by a loop that
    /// unrolls: `source` turns a position of the result into one of `self`, which starts as all zeros.
    #[inline(always)]
    fn picked<To: Shape>(
        &self,
        op: &'static str,
        change: impl FnOnce(&'static str, Relayout<'_>) -> Result<()>,
        source: impl Fn(&[usize], &mut [usize]),
    ) -> Result<Lent<'_, T, To, S, K>> {
        K::pick(self, op, |view| change(op, view.relayout()), source)
    }

    /// As `changed`, for a result with a run-time length, which an `Inline` can only lend.
    #[inline]
    fn viewed<To: Shape>(
        &self,
        op: &'static str,
        change: impl FnOnce(&'static str, Relayout<'_>) -> Result<()>,
    ) -> Result<Viewed<'_, T, To, S, K>> {
        K::view(self, op, |view| change(op, view.relayout()))
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    #[inline]
    fn changed_mut<To: Shape>(
        &mut self,
        op: &'static str,
        change: impl FnOnce(&'static str, Relayout<'_>) -> Result<()>,
    ) -> Result<ViewMut<'_, T, To>> {
        let mut strided = self.strided_mut();
        change(op, strided.relayout())?;
        ViewMut::from_strided_mut(op, strided)
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    fn changed(
        &self,
        op: &'static str,
        change: impl FnOnce(&'static str, Relayout<'_>) -> Result<()>,
    ) -> Result<DynLent<'_, T, K>> {
        self.lend(|view| change(op, view.relayout()))
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorageMut<T>> DynBase<T, K> {
    fn changed_mut(
        &mut self,
        op: &'static str,
        change: impl FnOnce(&'static str, Relayout<'_>) -> Result<()>,
    ) -> Result<DynViewMut<'_, T>> {
        let mut strided = self.strided_mut();
        change(op, strided.relayout())?;
        Ok(DynViewMut::from_strided_mut(strided))
    }
}

/// Copies a position from an index with `axis` to one without, or back.
#[inline(always)]
fn copy_around(axis: usize, from: &[usize], to: &mut [usize]) {
    let after = from.len().min(to.len()) - axis;
    let (from_end, to_end) = (from.len() - after, to.len() - after);
    to[..axis].copy_from_slice(&from[..axis]);
    to[to_end..].copy_from_slice(&from[from_end..]);
}
