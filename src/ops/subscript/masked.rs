//! Masks as subscripts: NumPy's `a[m]` and `a[m] = x`.

use crate::element::Element;
use crate::error::{OrPanic, Result};
use crate::exec::masked_write as exec;
use crate::kinds::StorageMut;
use crate::shape::at_build::keep_the_call;
use crate::shape::subscript::{MaskOf, OneForEach, refuse_unclear_rank};
use crate::shape::{BroadcastInto, Shape};
use crate::tensor::{SourceMut, same_named_lengths};
#[cfg(feature = "alloc")]
use crate::{
    Axis, Dyn, DynBase, DynTensor, Tensor,
    error::error,
    exec::{compact, index},
    kinds::{DynStorage, DynStorageMut, Storage},
    shape::subscript::MaskOfRows,
    storage::Strided,
    tensor::{Source, Target},
};
use crate::{Operand, TensorBase};

#[cfg(feature = "alloc")]
fn filter_rows<T: Element, Out: Target<T>>(src: Strided<'_, T>, mask: Strided<'_, bool>) -> Result<Out> {
    let (dims, flags) = (src.dims(), mask.dims());
    if flags.len() != 1 || flags.first() != dims.first() {
        let detail = "must be a vector as long as the first axis of shape";
        return Err(error!(Shape, "filter_rows", "a mask of shape {flags:?} {detail} {dims:?}"));
    }
    if dims.len() == 1 {
        return Out::build(compact::masked_select(src, mask)?);
    }
    let rows = DynTensor::build(compact::nonzero(mask)?)?.into_vec();
    Out::build(index::index_select(src, 0, &Strided::from_slice(&rows, &[rows.len()]))?)
}

/// # Masks as subscripts
impl<T: Element, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// Overwrites the elements where the mask is true. As in NumPy's `a[m] = x`, the mask has this shape or that of the
    /// first axes, and does not broadcast.
    ///
    /// | `value` | in NumPy |
    /// |---|---|
    /// | a scalar, or a tensor that broadcasts to the axes after the mask's | `a[m] = x` |
    /// | a tensor with every axis, which broadcasts to this shape | `a[m] = broadcast_to(x, a.shape)[m]` |
    ///
    /// NumPy would take a tensor of a rank between those for one value for each true flag, so `cargo build` refuses it.
    /// That form is [`assign_selected`](Self::assign_selected).
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[1, -2], [-3, 4]];
    /// a.assign_where(a.less(0), 0);
    /// a.assign_where(a.greater(2), &a * 10);
    /// assert_eq!(a, tensor![[1, 0], [0, 40]]);
    /// a.assign_where(tensor![true, false], tensor![7, 8]);
    /// assert_eq!(a, tensor![[7, 8], [0, 40]]);
    /// ```
    #[track_caller]
    #[doc(alias = "masked_fill_", alias = "putmask", alias = "copyto")]
    pub fn assign_where<M, X>(&mut self, mask: M, value: X)
    where
        M: Operand<bool, Shape: MaskOf<S>>,
        X: Operand<T, Shape: BroadcastInto<S>>,
    {
        const { refuse_unclear_rank(S::LENS, M::LENS, X::LENS) };
        keep_the_call!(S);
        let dims = self.dims();
        same_named_lengths("assign_where", (S::LENS, dims.as_ref()), (X::LENS, value.lengths().as_ref())).or_panic();
        exec::assign_where(self.strided_mut(), mask.strided(), value.strided()).or_panic();
    }

    /// Overwrites the places where the mask is true with `values`, one each, in row-major order: NumPy's
    /// `a[m] = values`. The mask is as for [`assign_where`](Self::assign_where), and `values` has the shape of `a[m]`.
    ///
    /// # Errors
    /// Unless the first length of `values` is the number of true flags, or if two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[1, -2], [-3, 4]];
    /// a.assign_selected(a.less(0), tensor![20, 30])?;
    /// assert_eq!(a, tensor![[1, 20], [30, 4]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "masked_scatter", alias = "place")]
    pub fn assign_selected<M, V>(&mut self, mask: M, values: V) -> Result<()>
    where
        M: Operand<bool>,
        V: Operand<T, Shape: OneForEach<M::Shape, S>>,
    {
        exec::assign_selected(self.strided_mut(), mask.strided(), values.strided())
    }
}

#[cfg(feature = "alloc")]
impl<T: Element, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// A copy of the positions of the first axis where the mask, a vector, is true: NumPy's `a[m]`. Their number is a
    /// `Dyn` length of the given name.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Kept;
    /// let a = tensor![[1, 2], [-3, 4], [5, 6]];
    /// let kept: Tensor<i32, shape![dyn Kept, 2]> = a.filter_rows(a.at(ix![.., 0]).greater(0));
    /// assert_eq!(kept.to_vec(), [1, 2, 5, 6]);
    /// ```
    #[track_caller]
    #[doc(alias = "compress")]
    pub fn filter_rows<Name>(&self, mask: impl Operand<bool, Shape: MaskOfRows<S>>) -> Tensor<T, S::With<Dyn<Name>>>
    where
        S: Axis<0>,
    {
        filter_rows(self.strided(), mask.strided()).or_panic()
    }
}

/// # Masks as subscripts
#[cfg(feature = "alloc")]
impl<T: Element, K: DynStorageMut<T>> DynBase<T, K> {
    /// Overwrites the elements where the mask is true. The mask and the value are as for
    /// [`TensorBase::assign_where`].
    ///
    /// # Errors
    /// Unless the mask has this shape or that of the first axes, and the value broadcasts, either with every axis or with
    /// none of the mask's.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, -2, 3].into_dyn();
    /// d.assign_where(d.less(0)?, 0)?;
    /// assert_eq!(d.to_vec(), [1, 0, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "masked_fill_", alias = "putmask", alias = "copyto")]
    pub fn assign_where(&mut self, mask: impl Operand<bool>, value: impl Operand<T>) -> Result<()> {
        exec::assign_where(self.strided_mut(), mask.strided(), value.strided())
    }

    /// Overwrites the places where the mask is true with `values`, one each, in row-major order: NumPy's
    /// `a[m] = values`.
    ///
    /// # Errors
    /// Unless the mask has this shape or that of the first axes, and `values` has the shape of `a[m]`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, -2, -3].into_dyn();
    /// d.assign_selected(d.less(0)?, tensor![20, 30])?;
    /// assert_eq!(d.to_vec(), [1, 20, 30]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "masked_scatter", alias = "place")]
    pub fn assign_selected(&mut self, mask: impl Operand<bool>, values: impl Operand<T>) -> Result<()> {
        exec::assign_selected(self.strided_mut(), mask.strided(), values.strided())
    }
}

#[cfg(feature = "alloc")]
impl<T: Element, K: DynStorage<T>> DynBase<T, K> {
    /// A copy of the positions of the first axis where the mask is true: NumPy's `a[m]`.
    ///
    /// # Errors
    /// Unless the mask is a vector as long as the first axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().filter_rows(tensor![false, true])?.to_vec(), [3, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "compress")]
    pub fn filter_rows(&self, mask: impl Operand<bool>) -> Result<DynTensor<T>> {
        filter_rows(self.strided(), mask.strided())
    }
}
