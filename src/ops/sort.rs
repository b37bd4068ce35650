//! Ordering the lanes along an axis.

use crate::TensorBase;
use crate::element::Ordered;
use crate::error::{OrPanic, Result};
use crate::exec::{index, sort as exec};
use crate::kinds::{Owned, Storage};
use crate::shape::{Axis, Fixed, Shape, at_build};
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{Dim, DynBase, DynTensor, Tensor, kinds::DynStorage, layout::rules};

fn topk<T: Ordered, Values: Target<T>, Places: Target<usize>>(
    src: &impl Source<T>,
    axis: usize,
    count: usize,
) -> Result<(Values, Places)> {
    let positions = Places::build(exec::top_positions(src.strided(), (axis, count), !Places::INLINE)?)?;
    let values = Values::build(index::gather(src.strided(), axis, &positions.strided())?)?;
    Ok((values, positions))
}

/// # Sorting
///
/// Equal elements keep their order, and NaN counts as the largest.
impl<T: Ordered, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Each lane along an axis, in ascending order.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[3, 1, 2]].sort::<-1>(), tensor![[1, 2, 3]]);
    /// ```
    #[track_caller]
    pub fn sort<const AXIS: isize>(&self) -> Owned<T, S, K>
    where
        S: Axis<AXIS>,
    {
        Target::build(exec::sort(self.strided(), S::INDEX)).or_panic()
    }

    /// The positions from which [`sort`](Self::sort) takes its elements.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![f32::NAN, 1.0, 1.0].argsort::<0>(), tensor![1, 2, 0]);
    /// ```
    #[track_caller]
    pub fn argsort<const AXIS: isize>(&self) -> Owned<usize, S, K>
    where
        S: Axis<AXIS>,
    {
        Target::build(exec::argsort(self.strided(), S::INDEX)).or_panic()
    }

    /// The `COUNT` largest elements along an axis, from the largest down, and their positions. The build fails if a
    /// fixed axis is shorter than that.
    ///
    /// # Panics
    /// If a `Dyn` axis is shorter than `COUNT`. [`topk_in`](Self::topk_in) returns an error.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![5, 9, 7, 9].topk::<0, 3>(), (tensor![9, 9, 7], tensor![1, 3, 2]));
    /// ```
    #[track_caller]
    pub fn topk<const AXIS: isize, const COUNT: usize>(
        &self,
    ) -> (Owned<T, S::With<Fixed<COUNT>>, K>, Owned<usize, S::With<Fixed<COUNT>>, K>)
    where
        S: Axis<AXIS>,
    {
        const { at_build::top_k(S::LENS, S::INDEX, COUNT) };
        at_build::keep_the_call!(S);
        topk(self, S::INDEX, COUNT).or_panic()
    }

    /// As [`topk`](Self::topk), where the count is a dimension value. The results are always on the heap.
    ///
    /// # Errors
    /// If the axis is shorter than `count`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Best;
    /// let (values, positions) = tensor![5, 9, 7].topk_in::<0, _>(Dyn::<Best>::new(2))?;
    /// assert_eq!((values.to_vec(), positions.to_vec()), (vec![9, 7], vec![1, 2]));
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[cfg(feature = "alloc")]
    pub fn topk_in<const AXIS: isize, D: Dim>(
        &self,
        count: D,
    ) -> Result<(Tensor<T, S::With<D>>, Tensor<usize, S::With<D>>)>
    where
        S: Axis<AXIS>,
    {
        topk(self, S::INDEX, count.len())
    }
}

/// # Sorting
///
/// Equal elements keep their order, and NaN counts as the largest.
#[cfg(feature = "alloc")]
impl<T: Ordered, K: DynStorage<T>> DynBase<T, K> {
    /// Each lane along an axis, in ascending order.
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![3, 1, 2].into_dyn().sort(-1)?.to_vec(), [1, 2, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn sort(&self, axis: isize) -> Result<DynTensor<T>> {
        Target::build(exec::sort(self.strided(), rules::axis("sort", self.dims(), axis)?))
    }

    /// The positions from which [`sort`](Self::sort) takes its elements.
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![3, 1, 2].into_dyn().argsort(-1)?.to_vec(), [1, 2, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn argsort(&self, axis: isize) -> Result<DynTensor<usize>> {
        Target::build(exec::argsort(self.strided(), rules::axis("argsort", self.dims(), axis)?))
    }

    /// The `count` largest elements along an axis, from the largest down, and their positions.
    ///
    /// # Errors
    /// If the axis is missing, or shorter than `count`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (values, positions) = tensor![5, 9, 7].into_dyn().topk(0, 2)?;
    /// assert_eq!((values.to_vec(), positions.to_vec()), (vec![9, 7], vec![1, 2]));
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn topk(&self, axis: isize, count: usize) -> Result<(DynTensor<T>, DynTensor<usize>)> {
        topk(self, rules::axis("topk", self.dims(), axis)?, count)
    }
}
