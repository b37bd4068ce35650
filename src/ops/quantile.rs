//! Medians and quantiles: along an axis, or of the whole tensor.

use crate::TensorBase;
use crate::element::Float;
use crate::error::{OrPanic, Result};
use crate::exec::quantile::{self as exec, QuantileAxis, Ranks};
use crate::kinds::{Owned, Storage};
use crate::shape::{Axis, Shape};
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{Dim, DynBase, DynTensor, Operand, Tensor, kinds::DynStorage, layout::rules, shape::NewAxis};

fn along<T: Float, Out: Target<T>>(
    op: &'static str,
    src: &impl Source<T>,
    axis: usize,
    ranks: Ranks<'_>,
    keep: bool,
) -> Result<Out> {
    let quantile_axis = if keep { QuantileAxis::InPlace } else { QuantileAxis::None };
    Out::build(exec::quantiles(op, src.strided(), Some(axis), ranks, quantile_axis)?)
}

#[cfg(feature = "alloc")]
fn along_dynamic<T: Float>(
    op: &'static str,
    src: &impl Source<T>,
    axis: isize,
    ranks: Ranks<'_>,
    keep: bool,
) -> Result<DynTensor<T>> {
    along(op, src, rules::axis(op, src.lengths().as_ref(), axis)?, ranks, keep)
}

#[cfg(feature = "alloc")]
fn listed(q: impl Source<f64>) -> alloc::vec::Vec<f64> {
    q.strided().iter().copied().collect()
}

#[cfg(feature = "alloc")]
fn several<T: Float, Out: Target<T>>(
    op: &'static str,
    src: &impl Source<T>,
    axis: Option<usize>,
    q: &[f64],
) -> Result<Out> {
    Out::build(exec::quantiles(op, src.strided(), axis, Ranks::Quantiles(q), QuantileAxis::First)?)
}

/// # Medians and quantiles
///
/// A lane that holds a NaN gives NaN. Between two elements a quantile is interpolated linearly, as NumPy does by default,
/// so next to an infinite element it may be NaN. Integers need `cast::<f64>()` first.
impl<T: Float, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The middle element of each lane along an axis, or the mean of the middle two. The result lacks the axis. An
    /// empty lane gives NaN.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[3.0, 9.0, 1.0], [5.0, 5.0, 7.0]].median::<1>(), tensor![3.0, 5.0]);
    /// ```
    #[track_caller]
    pub fn median<const AXIS: isize>(&self) -> Owned<T, S::Without, K>
    where
        S: Axis<AXIS>,
    {
        along("median", self, S::INDEX, Ranks::Median, false).or_panic()
    }

    /// [`median`](Self::median), leaving a `Unit` axis that broadcasts back.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[3.0, 9.0, 1.0]];
    /// assert_eq!(&a - a.median_keepdim::<-1>(), tensor![[0.0, 6.0, -2.0]]);
    /// ```
    #[track_caller]
    pub fn median_keepdim<const AXIS: isize>(&self) -> Owned<T, S::Kept, K>
    where
        S: Axis<AXIS>,
    {
        along("median_keepdim", self, S::INDEX, Ranks::Median, true).or_panic()
    }

    /// [`median`](Self::median) of all the elements.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[4.0, 1.0], [2.0, 9.0]].median_all(), 3.0);
    /// ```
    #[track_caller]
    pub fn median_all(&self) -> T {
        exec::whole("median_all", self.strided(), Ranks::Median).or_panic()
    }

    /// The value below which the fraction `q` of each lane along an axis lies. The result lacks the axis.
    ///
    /// # Errors
    /// If `q` is not between 0 and 1, or the axis is empty.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[0.0, 8.0, 4.0]].quantile::<1>(0.75)?, tensor![6.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias("percentile"))]
    pub fn quantile<const AXIS: isize>(&self, q: f64) -> Result<Owned<T, S::Without, K>>
    where
        S: Axis<AXIS>,
    {
        along("quantile", self, S::INDEX, Ranks::Quantiles(&[q]), false)
    }

    /// [`quantile`](Self::quantile), leaving a `Unit` axis that broadcasts back.
    ///
    /// # Errors
    /// If `q` is not between 0 and 1, or the axis is empty.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[0.0, 8.0, 4.0]].quantile_keepdim::<1>(0.75)?.dims(), [1, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn quantile_keepdim<const AXIS: isize>(&self, q: f64) -> Result<Owned<T, S::Kept, K>>
    where
        S: Axis<AXIS>,
    {
        along("quantile_keepdim", self, S::INDEX, Ranks::Quantiles(&[q]), true)
    }

    /// [`quantile`](Self::quantile) of all the elements.
    ///
    /// # Errors
    /// If `q` is not between 0 and 1, or there are no elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[4.0, 1.0], [2.0, 9.0]].quantile_all(0.25)?, 1.75);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn quantile_all(&self, q: f64) -> Result<T> {
        exec::whole("quantile_all", self.strided(), Ranks::Quantiles(&[q]))
    }

    /// Several quantiles of each lane, in one selection. The result lacks the axis, and its first axis is that of `q`.
    /// It is always on the heap.
    ///
    /// # Errors
    /// If a quantile is not between 0 and 1, or the axis is empty.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[0.0, 8.0, 4.0], [1.0, 2.0, 3.0]];
    /// assert_eq!(a.quantiles::<1, _>(inline![0.0, 0.75])?, tensor![[0.0, 1.0], [6.0, 2.5]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[cfg(feature = "alloc")]
    pub fn quantiles<const AXIS: isize, D: Dim>(
        &self,
        q: impl Operand<f64, Shape = (D,)>,
    ) -> Result<Tensor<T, <S::Without as NewAxis<0>>::With<D>>>
    where
        S: Axis<AXIS, Without: NewAxis<0>>,
    {
        several("quantiles", self, Some(<S as Axis<AXIS>>::INDEX), &listed(q))
    }

    /// [`quantiles`](Self::quantiles) of all the elements.
    ///
    /// # Errors
    /// If a quantile is not between 0 and 1, or there are no elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[4.0, 1.0], [2.0, 9.0]].quantiles_all(inline![0.5, 1.0])?, tensor![3.0, 9.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[cfg(feature = "alloc")]
    pub fn quantiles_all<D: Dim>(&self, q: impl Operand<f64, Shape = (D,)>) -> Result<Tensor<T, (D,)>> {
        several("quantiles_all", self, None, &listed(q))
    }
}

/// # Medians and quantiles
///
/// A lane that holds a NaN gives NaN. Between two elements a quantile is interpolated linearly, as NumPy does by default,
/// so next to an infinite element it may be NaN. Integers need `cast::<f64>()` first.
#[cfg(feature = "alloc")]
impl<T: Float, K: DynStorage<T>> DynBase<T, K> {
    /// The middle element of each lane along an axis, or the mean of the middle two. The result lacks the axis. An
    /// empty lane gives NaN.
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[3.0, 9.0, 1.0], [5.0, 5.0, 7.0]].into_dyn().median(1)?.to_vec(), [3.0, 5.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn median(&self, axis: isize) -> Result<DynTensor<T>> {
        along_dynamic("median", self, axis, Ranks::Median, false)
    }

    /// [`median`](Self::median), leaving an axis of length one.
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[3.0, 9.0, 1.0]].into_dyn().median_keepdim(-1)?.dims(), [1, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn median_keepdim(&self, axis: isize) -> Result<DynTensor<T>> {
        along_dynamic("median_keepdim", self, axis, Ranks::Median, true)
    }

    /// [`median`](Self::median) of all the elements.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[4.0, 1.0], [2.0, 9.0]].into_dyn().median_all(), 3.0);
    /// ```
    #[track_caller]
    pub fn median_all(&self) -> T {
        exec::whole("median_all", self.strided(), Ranks::Median).or_panic()
    }

    /// The value below which the fraction `q` of each lane along an axis lies. The result lacks the axis.
    ///
    /// # Errors
    /// If `q` is not between 0 and 1, or the axis is missing or empty.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[0.0, 8.0, 4.0]].into_dyn().quantile(1, 0.75)?.to_vec(), [6.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias("percentile"))]
    pub fn quantile(&self, axis: isize, q: f64) -> Result<DynTensor<T>> {
        along_dynamic("quantile", self, axis, Ranks::Quantiles(&[q]), false)
    }

    /// [`quantile`](Self::quantile), leaving an axis of length one.
    ///
    /// # Errors
    /// If `q` is not between 0 and 1, or the axis is missing or empty.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[0.0, 8.0, 4.0]].into_dyn().quantile_keepdim(1, 0.75)?.dims(), [1, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn quantile_keepdim(&self, axis: isize, q: f64) -> Result<DynTensor<T>> {
        along_dynamic("quantile_keepdim", self, axis, Ranks::Quantiles(&[q]), true)
    }

    /// [`quantile`](Self::quantile) of all the elements.
    ///
    /// # Errors
    /// If `q` is not between 0 and 1, or there are no elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[4.0, 1.0], [2.0, 9.0]].into_dyn().quantile_all(0.25)?, 1.75);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn quantile_all(&self, q: f64) -> Result<T> {
        exec::whole("quantile_all", self.strided(), Ranks::Quantiles(&[q]))
    }

    /// Several quantiles of each lane, in one selection. The result lacks the axis, and its first axis is that of `q`.
    ///
    /// # Errors
    /// If a quantile is not between 0 and 1, or the axis is missing or empty.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[0.0, 8.0, 4.0], [1.0, 2.0, 3.0]].into_dyn();
    /// assert_eq!(a.quantiles(1, &[0.0, 0.75])?.to_vec(), [0.0, 1.0, 6.0, 2.5]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn quantiles(&self, axis: isize, q: &[f64]) -> Result<DynTensor<T>> {
        several("quantiles", self, Some(rules::axis("quantiles", self.dims(), axis)?), q)
    }

    /// [`quantiles`](Self::quantiles) of all the elements.
    ///
    /// # Errors
    /// If a quantile is not between 0 and 1, or there are no elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[4.0, 1.0], [2.0, 9.0]].into_dyn().quantiles_all(&[0.5, 1.0])?.to_vec(), [3.0, 9.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn quantiles_all(&self, q: &[f64]) -> Result<DynTensor<T>> {
        several("quantiles_all", self, None, q)
    }
}
