//! Writing one tensor into another.

use super::apply::fixed_count;
use crate::error::OrPanic;
use crate::exec::copy;
use crate::kinds::StorageMut;
use crate::layout::advance;
use crate::shape::{BroadcastInto, Shape};
use crate::tensor::TINY_LEN;
use crate::tensor::{SourceMut, same_named_lengths};
#[cfg(feature = "alloc")]
use crate::{DynBase, Result, kinds::DynStorageMut};
use crate::{Operand, TensorBase};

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
    pub fn assign<R: Operand<T, Shape: BroadcastInto<S>>>(&mut self, source: R) {
        same_named_lengths("assign", (S::LENS, self.dims().as_ref()), (R::LENS, source.lengths().as_ref())).or_panic();
        match source.dense() {
            Some(dense) if const { fixed_count(S::LENS) <= TINY_LEN } && dense.len() == self.len() => {
                let (dims, mut at) = (self.dims(), S::Index::default());
                for element in dense {
                    self.get_mut(at).expect("inside the shape").clone_from(element);
                    advance(at.as_mut(), dims.as_ref());
                }
            }
            _ => copy::assign("assign", self.strided_mut(), source.strided()).or_panic(),
        }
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
    pub fn assign(&mut self, source: impl Operand<T>) -> Result<()> {
        copy::assign("assign", self.strided_mut(), source.strided())
    }
}
