//! Concatenating and stacking a run-time number of tensors.

use alloc::vec::Vec;

use crate::error::Result;
use crate::exec::join;
use crate::shape::{Axis, Dyn, NewAxis};
use crate::storage::{NoMemory, Strided, fresh};
use crate::tensor::{Operand, Target};
use crate::{DynTensor, Tensor};

type Replaced<S, const AXIS: isize, Name> = <S as Axis<AXIS>>::With<Dyn<Name>>;
type Inserted<S, const AXIS: isize, Name> = <S as NewAxis<AXIS>>::With<Dyn<Name>>;

pub(super) fn erased<'a, T, P: Operand<T>>(op: &'static str, parts: &'a [P]) -> Result<Vec<Strided<'a, T>>> {
    let lacking = NoMemory(parts.len().saturating_mul(size_of::<Strided<'a, T>>()));
    let mut list = fresh::with_capacity(parts.len()).ok_or_else(|| lacking.in_op(op))?;
    list.extend(parts.iter().map(P::strided));
    Ok(list)
}

/// Joins a slice or a `Vec` of fixed-shape tensors. The joined axis is `Dyn<Name>`. This trait is in the prelude.
///
/// ```
/// # use shapebound::prelude::*;
/// struct Batch;
/// let rows = vec![tensor![1, 2], tensor![3, 4]];
/// let batch: Tensor<i32, shape![dyn Batch, 2]> = rows.stack_slice::<0, _>()?;
/// # Ok::<(), shapebound::Error>(())
/// ```
pub trait JoinSlice<T: Clone, P: Operand<T>>: AsRef<[P]> + sealed::Slice {
    /// Joins the parts along an axis.
    ///
    /// # Errors
    /// If there are no parts, a `Dyn` length differs on another axis, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct All;
    /// assert_eq!([tensor![1, 2], tensor![3, 4]].cat_slice::<0, All>()?.to_vec(), [1, 2, 3, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    fn cat_slice<const AXIS: isize, Name>(&self) -> Result<Tensor<T, Replaced<P::Shape, AXIS, Name>>>
    where
        P::Shape: Axis<AXIS>,
    {
        Target::build(join::cat("cat_slice", erased("cat_slice", self.as_ref())?, AXIS)?)
    }

    /// Joins the parts along a new axis, at position `AXIS` of the result.
    ///
    /// # Errors
    /// If there are no parts, a `Dyn` length differs among them, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Batch;
    /// assert_eq!([tensor![1, 2], tensor![3, 4]].stack_slice::<1, Batch>()?.to_vec(), [1, 3, 2, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    fn stack_slice<const AXIS: isize, Name>(&self) -> Result<Tensor<T, Inserted<P::Shape, AXIS, Name>>>
    where
        P::Shape: NewAxis<AXIS>,
    {
        Target::build(join::stack("stack_slice", erased("stack_slice", self.as_ref())?, AXIS)?)
    }
}

impl<T: Clone, P: Operand<T>> JoinSlice<T, P> for [P] {}

mod sealed {
    pub trait Slice {}
    impl<P> Slice for [P] {}
}

impl<T: Clone> DynTensor<T> {
    /// Joins any number of tensors along an axis.
    ///
    /// # Errors
    /// If there are no parts, the axis is missing, another axis differs, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let d = tensor![1, 2].into_dyn();
    /// assert_eq!(DynTensor::cat_all(0, &[d.view(), d.flip(0)?])?.to_vec(), [1, 2, 2, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn cat_all(axis: isize, parts: &[impl Operand<T>]) -> Result<Self> {
        Target::build(join::cat("cat_all", erased("cat_all", parts)?, axis)?)
    }

    /// Joins tensors of one shape along a new axis, at position `axis` of the result.
    ///
    /// # Errors
    /// If there are no parts, the result has no such position, the shapes differ, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let d = tensor![1, 2].into_dyn();
    /// assert_eq!(DynTensor::stack(0, &[&d, &d, &d])?.dims(), [3, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn stack(axis: isize, parts: &[impl Operand<T>]) -> Result<Self> {
        Target::build(join::stack("stack", erased("stack", parts)?, axis)?)
    }
}
