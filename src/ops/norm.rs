//! `norm` where the elements may be complex.
//!
//! These are traits, which a call reaches only if the elements are not known to be floats. One method for both would
//! return `T::Part`, from which the compiler could no longer infer `T`.

use super::zipped::reading;
use crate::TensorBase;
use crate::element::Inexact;
use crate::error::{OrPanic, Result};
use crate::exec::elementwise::{Applied, Each};
use crate::exec::reduce::{self as exec, Norm, Terms};
use crate::kernel::functions::Length;
use crate::kinds::{Owned, Storage};
use crate::shape::{Axis, Shape};
use crate::storage::Strided;
use crate::tensor::{Keep, Source, Stored, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage, layout::rules};

fn along<T: Inexact, Out: Target<T::Part>>(
    op: &'static str,
    src: &impl Source<T>,
    axes: &[usize],
    keep: bool,
) -> Result<Out> {
    let dims = src.lengths();
    let dims = dims.as_ref();
    exec::with_terms((op, dims, false), reading(src), &Each(Applied(Length)), |terms| match terms {
        Terms::Few(dense) => Out::build(exec::along::<_, Norm>(op, Strided::from_slice(dense, dims), axes, keep)?),
        Terms::Many(computation) => Out::build(exec::along_computed::<_, Norm>(op, computation, axes, keep)),
    })
}

fn whole<T: Inexact>(src: &impl Source<T>) -> Result<T::Part> {
    const OP: &str = "norm_all";
    let dims = src.lengths();
    let dims = dims.as_ref();
    exec::with_terms((OP, dims, false), reading(src), &Each(Applied(Length)), |terms| match terms {
        Terms::Few(dense) => exec::whole::<_, Norm>(OP, Strided::from_slice(dense, dims)),
        Terms::Many(computation) => exec::whole_computed::<_, Norm>(OP, computation),
    })
}

/// The Euclidean norm of complex numbers, which is real, and of any [`Inexact`] type in generic code. The prelude brings
/// its methods. This trait is sealed.
///
/// `T::Part` is the type of a complex number's parts, or a float itself. A norm overflows or vanishes only if it must.
///
/// ```
/// # use shapebound::prelude::*;
/// fn is_unit<T: Inexact, S: Shape>(x: &Tensor<T, S>) -> bool {
///     x.norm_all() == Number::lit(1.0)
/// }
/// assert!(is_unit(&tensor![0.0, -1.0]));
/// ```
pub trait ComplexNorm<T, S: Shape, K>: Stored {
    /// As [`TensorBase::norm`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(shapebound::ComplexNorm::norm::<1>(&tensor![[3.0, 4.0]]), tensor![5.0]);
    /// ```
    fn norm<const AXIS: isize>(&self) -> Owned<T::Part, S::Without, K>
    where
        T: Inexact,
        S: Axis<AXIS>,
        K: Keep<T::Part>;

    /// As [`TensorBase::norm_keepdim`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(shapebound::ComplexNorm::norm_keepdim::<1>(&tensor![[3.0, 4.0]]).dims(), [1, 1]);
    /// ```
    fn norm_keepdim<const AXIS: isize>(&self) -> Owned<T::Part, S::Kept, K>
    where
        T: Inexact,
        S: Axis<AXIS>,
        K: Keep<T::Part>;

    /// As [`TensorBase::norm_all`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(shapebound::ComplexNorm::norm_all(&tensor![3.0, 4.0]), 5.0);
    /// ```
    fn norm_all(&self) -> T::Part
    where
        T: Inexact;
}

impl<T, S: Shape, K: Storage<T, S>> ComplexNorm<T, S, K> for TensorBase<T, S, K> {
    #[track_caller]
    fn norm<const AXIS: isize>(&self) -> Owned<T::Part, S::Without, K>
    where
        T: Inexact,
        S: Axis<AXIS>,
        K: Keep<T::Part>,
    {
        along("norm", self, &[S::INDEX], false).or_panic()
    }

    #[track_caller]
    fn norm_keepdim<const AXIS: isize>(&self) -> Owned<T::Part, S::Kept, K>
    where
        T: Inexact,
        S: Axis<AXIS>,
        K: Keep<T::Part>,
    {
        along("norm_keepdim", self, &[S::INDEX], true).or_panic()
    }

    #[track_caller]
    fn norm_all(&self) -> T::Part
    where
        T: Inexact,
    {
        whole(self).or_panic()
    }
}

/// [`ComplexNorm`] for dynamic tensors. This trait is sealed.
///
/// ```
/// # use shapebound::prelude::*;
/// fn is_unit<T: Inexact>(x: &DynTensor<T>) -> bool {
///     x.norm_all() == Number::lit(1.0)
/// }
/// assert!(is_unit(&tensor![0.0, -1.0].into_dyn()));
/// ```
#[cfg(feature = "alloc")]
pub trait DynComplexNorm<T>: Stored {
    /// As [`DynBase::norm`].
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(shapebound::DynComplexNorm::norm(&tensor![[3.0, 4.0]].into_dyn(), 1)?.to_vec(), [5.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    fn norm(&self, axis: isize) -> Result<DynTensor<T::Part>>
    where
        T: Inexact;

    /// As [`DynBase::norm_keepdim`].
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(shapebound::DynComplexNorm::norm_keepdim(&tensor![[3.0, 4.0]].into_dyn(), 1)?.dims(), [1, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    fn norm_keepdim(&self, axis: isize) -> Result<DynTensor<T::Part>>
    where
        T: Inexact;

    /// As [`DynBase::norm_all`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(shapebound::DynComplexNorm::norm_all(&tensor![3.0, 4.0].into_dyn()), 5.0);
    /// ```
    fn norm_all(&self) -> T::Part
    where
        T: Inexact;
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynComplexNorm<T> for DynBase<T, K> {
    fn norm(&self, axis: isize) -> Result<DynTensor<T::Part>>
    where
        T: Inexact,
    {
        along("norm", self, &rules::distinct_axes("norm", self.dims(), &[axis])?, false)
    }

    fn norm_keepdim(&self, axis: isize) -> Result<DynTensor<T::Part>>
    where
        T: Inexact,
    {
        along("norm_keepdim", self, &rules::distinct_axes("norm_keepdim", self.dims(), &[axis])?, true)
    }

    #[track_caller]
    fn norm_all(&self) -> T::Part
    where
        T: Inexact,
    {
        whole(self).or_panic()
    }
}
