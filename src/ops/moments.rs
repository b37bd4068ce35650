//! Variances with a correction, covariances and correlations.

use crate::element::{Float, Inexact};
use crate::error::{OrPanic, Result};
use crate::exec::moments::{self as exec, Pairs};
use crate::kinds::{Owned, Storage};
use crate::layout::per_axis_with;
use crate::shape::{Axis, Dim, Observations, Shape};
use crate::storage::Strided;
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage, layout::rules};
use crate::{Inline, TensorBase};

fn whole<T: Float, const ROOT: bool>(op: &'static str, src: Strided<'_, T>, correction: f64) -> Result<T> {
    let axes = per_axis_with(src.dims().len(), |axis| axis);
    Ok(Inline::<T, ()>::build(exec::spread::<T, ROOT>(op, src, (&axes, false), correction)?)?.into_array())
}

macro_rules! example {
    ($($assertion:expr),+) => {
        concat!(
            "\n\n```\n# use shapebound::prelude::*;\nlet a = tensor![[1.0, 3.0, 5.0]];\nassert_eq!(a.", $($assertion),+,
            ");\n# Ok::<(), shapebound::Error>(())\n```"
        )
    };
}

macro_rules! corrected {
    ($($plain:ident: $name:ident $keepdim:ident $all:ident, $root:literal => $result:literal;)+) => {
        /// # Variances with a correction
        ///
        /// These divide by `n - correction`, NumPy's `ddof`: 1 gives the variance of a sample, and PyTorch's default. Where
        /// that is not positive, the result is infinite or NaN.
        impl<T: Float, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {$(
            #[doc = concat!("[`", stringify!($plain), "`](Self::", stringify!($plain), "), dividing by `n - correction`.")]
            #[doc = example!(stringify!($name), "::<1>(1.0), tensor![", $result, "]")]
            #[track_caller]
            pub fn $name<const AXIS: isize>(&self, correction: f64) -> Owned<T, S::Without, K>
            where
                S: Axis<AXIS>,
            {
                let job = exec::spread::<T, $root>(stringify!($name), self.strided(), (&[S::INDEX], false), correction);
                job.and_then(Target::build).or_panic()
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), "), leaving a `Unit` axis that broadcasts back.")]
            #[doc = example!(stringify!($keepdim), "::<1>(1.0).dims(), [1, 1]")]
            #[track_caller]
            pub fn $keepdim<const AXIS: isize>(&self, correction: f64) -> Owned<T, S::Kept, K>
            where
                S: Axis<AXIS>,
            {
                let job = exec::spread::<T, $root>(stringify!($keepdim), self.strided(), (&[S::INDEX], true), correction);
                job.and_then(Target::build).or_panic()
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") of all the elements.")]
            #[doc = example!(stringify!($all), "(1.0), ", $result)]
            #[track_caller]
            pub fn $all(&self, correction: f64) -> T {
                whole::<T, $root>(stringify!($all), self.strided(), correction).or_panic()
            }
        )+}

        /// # Variances with a correction
        #[cfg(feature = "alloc")]
        impl<T: Float, K: DynStorage<T>> DynBase<T, K> {$(
            #[doc = concat!("[`", stringify!($plain), "`](Self::", stringify!($plain), "), dividing by `n - correction`.")]
            #[doc = "\n\n# Errors\nIf the axis is missing."]
            #[doc = example!("into_dyn().", stringify!($name), "(1, 1.0)?.to_vec(), [", $result, "]")]
            pub fn $name(&self, axis: isize, correction: f64) -> Result<DynTensor<T>> {
                let axes = [rules::axis(stringify!($name), self.dims(), axis)?];
                Target::build(exec::spread::<T, $root>(stringify!($name), self.strided(), (&axes, false), correction)?)
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), "), leaving an axis of length one.")]
            #[doc = "\n\n# Errors\nIf the axis is missing."]
            #[doc = example!("into_dyn().", stringify!($keepdim), "(1, 1.0)?.dims(), [1, 1]")]
            pub fn $keepdim(&self, axis: isize, correction: f64) -> Result<DynTensor<T>> {
                let axes = [rules::axis(stringify!($keepdim), self.dims(), axis)?];
                Target::build(exec::spread::<T, $root>(stringify!($keepdim), self.strided(), (&axes, true), correction)?)
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") of all the elements.")]
            #[doc = example!("into_dyn().", stringify!($all), "(1.0), ", $result)]
            #[track_caller]
            pub fn $all(&self, correction: f64) -> T {
                whole::<T, $root>(stringify!($all), self.strided(), correction).or_panic()
            }
        )+}
    };
}

corrected! {
    var: var_corrected var_corrected_keepdim var_corrected_all, false => "4.0";
    std: std_corrected std_corrected_keepdim std_corrected_all, true => "2.0";
}

// Each names its result with a parameter, or method lookup would report another rank in the compiler's words.
/// # Covariance and correlation
///
/// As in NumPy, each row is a variable and each column an observation: call these on the `t()` of a table with a row for
/// each observation. They work on a centred copy, which beyond 16 KiB needs an allocator.
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The covariance of each pair of rows, dividing by `n - 1`. Of complex rows, the second is conjugated. `V` is always
    /// inferred.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[0.0, 1.0, 2.0], [4.0, 2.0, 0.0]].cov(), tensor![[1.0, -2.0], [-2.0, 4.0]]);
    /// ```
    #[track_caller]
    pub fn cov<V: Dim>(&self) -> Owned<T, (V, V), K>
    where
        T: Inexact,
        S: Observations<Variables = V>,
    {
        exec::of_rows("cov", self.strided(), Pairs::Covariance { correction: 1.0 }).and_then(Target::build).or_panic()
    }

    /// [`cov`](Self::cov), dividing by `n - correction`.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1.0, 5.0]].cov_corrected(0.0), tensor![[4.0]]);
    /// ```
    #[track_caller]
    pub fn cov_corrected<V: Dim>(&self, correction: f64) -> Owned<T, (V, V), K>
    where
        T: Inexact,
        S: Observations<Variables = V>,
    {
        let job = exec::of_rows("cov_corrected", self.strided(), Pairs::Covariance { correction });
        job.and_then(Target::build).or_panic()
    }

    /// Pearson's correlation of each pair of rows, from -1 to 1. A constant row gives NaN.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[0.0, 1.0, 2.0], [4.0, 2.0, 0.0]].corrcoef(), tensor![[1.0, -1.0], [-1.0, 1.0]]);
    /// ```
    #[track_caller]
    pub fn corrcoef<V: Dim>(&self) -> Owned<T, (V, V), K>
    where
        T: Inexact,
        S: Observations<Variables = V>,
    {
        exec::of_rows("corrcoef", self.strided(), Pairs::Correlation).and_then(Target::build).or_panic()
    }
}

/// # Covariance and correlation
#[cfg(feature = "alloc")]
impl<T: Inexact, K: DynStorage<T>> DynBase<T, K> {
    /// The covariance of each pair of rows, as in [`TensorBase::cov`].
    ///
    /// # Errors
    /// Unless this is a matrix, and there is enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1.0, 5.0]].into_dyn().cov()?.to_vec(), [8.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn cov(&self) -> Result<DynTensor<T>> {
        Target::build(exec::of_rows("cov", self.strided(), Pairs::Covariance { correction: 1.0 })?)
    }

    /// [`cov`](Self::cov), dividing by `n - correction`.
    ///
    /// # Errors
    /// Unless this is a matrix, and there is enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1.0, 5.0]].into_dyn().cov_corrected(0.0)?.to_vec(), [4.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn cov_corrected(&self, correction: f64) -> Result<DynTensor<T>> {
        Target::build(exec::of_rows("cov_corrected", self.strided(), Pairs::Covariance { correction })?)
    }

    /// Pearson's correlation of each pair of rows, as in [`TensorBase::corrcoef`].
    ///
    /// # Errors
    /// Unless this is a matrix, and there is enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1.0, 5.0], [2.0, 0.0]].into_dyn().corrcoef()?.to_vec(), [1.0, -1.0, -1.0, 1.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn corrcoef(&self) -> Result<DynTensor<T>> {
        Target::build(exec::of_rows("corrcoef", self.strided(), Pairs::Correlation)?)
    }
}
