//! Views that add, drop or stretch axes of length one.

use super::copy_around;
#[cfg(feature = "alloc")]
use crate::DynBase;
use crate::TensorBase;
use crate::error::{OrPanic, Result};
#[cfg(feature = "alloc")]
use crate::kinds::{DynLent, DynStorage};
use crate::kinds::{Lent, Retyped, Storage};
use crate::layout::{PerAxis, per_axis, views};
use crate::shape::{BroadcastInto, Dim, Fixed, FixedShape, NewAxis, Shape, Squeeze, Unit};
use crate::tensor::same_named_lengths;

type Squeezed<S, const AXIS: isize> = <S as Squeeze<AXIS>>::Out;

/// # Adding, removing and stretching axes
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Drops an axis of length 1.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2]].squeeze::<0>(), tensor![1, 2]);
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn squeeze<const AXIS: isize>(&self) -> Lent<'_, T, Squeezed<S, AXIS>, S, K>
    where
        S: Squeeze<AXIS>,
    {
        let source = |at: &[usize], source: &mut [usize]| copy_around(S::AXIS_INDEX, at, source);
        self.picked("squeeze", |op, window| views::squeeze(op, window, AXIS), source).or_panic()
    }

    /// Adds an axis of length `Fixed<1>`, at position `AXIS` of the result. To broadcast along it, prefer
    /// [`new_axis`](Self::new_axis).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].unsqueeze::<1>(), tensor![[1], [2]]);
    /// ```
    #[doc(alias = "expand_dims", alias = "insert_axis")]
    #[inline(always)]
    #[track_caller]
    pub fn unsqueeze<const AXIS: isize>(&self) -> Lent<'_, T, S::With<Fixed<1>>, S, K>
    where
        S: NewAxis<AXIS>,
    {
        self.inserted::<AXIS, _>("unsqueeze").or_panic()
    }

    /// Adds a [`Unit`] axis, which broadcasts against any length, at position `AXIS` of the result.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![1, 2];
    /// assert_eq!(a.new_axis::<1>() * &a, tensor![[1, 2], [2, 4]]);
    /// ```
    #[doc(alias = "newaxis")]
    #[inline(always)]
    #[track_caller]
    pub fn new_axis<const AXIS: isize>(&self) -> Lent<'_, T, S::With<Unit>, S, K>
    where
        S: NewAxis<AXIS>,
    {
        self.inserted::<AXIS, _>("new_axis").or_panic()
    }

    #[inline(always)]
    fn inserted<const AXIS: isize, One: Dim>(&self, op: &'static str) -> Result<Lent<'_, T, S::With<One>, S, K>>
    where
        S: NewAxis<AXIS>,
    {
        let source = |at: &[usize], source: &mut [usize]| copy_around(S::INDEX, at, source);
        self.picked(op, |op, window| views::unsqueeze(op, window, AXIS), source)
    }

    /// As [`squeeze`](Self::squeeze), but it consumes the tensor and keeps its kind.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let row: Tensor<i32, shape![2]> = tensor![[1, 2]].into_squeeze::<0>();
    /// ```
    #[inline]
    #[track_caller]
    pub fn into_squeeze<const AXIS: isize>(self) -> Retyped<T, Squeezed<S, AXIS>, S, K>
    where
        S: Squeeze<AXIS>,
    {
        let mut dims = <Squeezed<S, AXIS> as Shape>::Index::default();
        copy_around(S::AXIS_INDEX, self.dims().as_ref(), dims.as_mut());
        K::retype(self, "into_squeeze", dims.as_ref()).or_panic()
    }

    /// As [`unsqueeze`](Self::unsqueeze), but it consumes the tensor and keeps its kind.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let batch: Tensor<i32, shape![1, 2]> = tensor![1, 2].into_unsqueeze::<0>();
    /// ```
    #[inline]
    #[track_caller]
    pub fn into_unsqueeze<const AXIS: isize>(self) -> Retyped<T, S::With<Fixed<1>>, S, K>
    where
        S: NewAxis<AXIS>,
    {
        let dims = with_one(self.dims().as_ref(), S::INDEX);
        K::retype(self, "into_unsqueeze", &dims).or_panic()
    }

    /// As [`new_axis`](Self::new_axis), but it consumes the tensor and keeps its kind.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let column: Tensor<i32, shape![2, Unit]> = tensor![1, 2].into_new_axis::<1>();
    /// ```
    #[inline]
    #[track_caller]
    pub fn into_new_axis<const AXIS: isize>(self) -> Retyped<T, S::With<Unit>, S, K>
    where
        S: NewAxis<AXIS>,
    {
        let dims = with_one(self.dims().as_ref(), S::INDEX);
        K::retype(self, "into_new_axis", &dims).or_panic()
    }

    /// Stretches axes of length 1, and adds leading ones, without copying.
    ///
    /// # Panics
    /// If the result would have more than `isize::MAX` elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].broadcast_to::<shape![2, 2]>(), tensor![[1, 2], [1, 2]]);
    /// ```
    #[doc(alias = "expand", alias = "broadcast")]
    #[inline]
    #[track_caller]
    pub fn broadcast_to<To: FixedShape>(&self) -> Lent<'_, T, To, S, K>
    where
        S: BroadcastInto<To>,
    {
        self.broadcast_to_in(To::SHAPE)
    }

    /// As [`broadcast_to`](Self::broadcast_to), to a shape value.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ, or the result would have more than `isize::MAX` elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Batch;
    /// assert_eq!(tensor![1, 2].broadcast_to_in((Dyn::<Batch>::new(3), Fixed::<2>)).dims(), [3, 2]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn broadcast_to_in<To: Shape>(&self, shape: To) -> Lent<'_, T, To, S, K>
    where
        S: BroadcastInto<To>,
    {
        let (op, dims) = ("broadcast_to", shape.dims());
        same_named_lengths(op, (S::LENS, self.dims().as_ref()), (To::LENS, dims.as_ref())).or_panic();
        let source = |at: &[usize], source: &mut [usize]| {
            let kept = at[To::RANK - S::RANK..].iter().zip(self.dims());
            source.iter_mut().zip(kept).for_each(|(source, (&at, len))| *source = if len == 1 { 0 } else { at });
        };
        K::pick(self, op, |view| view.broadcast_to(op, dims.as_ref()), source).or_panic()
    }
}

#[inline]
fn with_one(dims: &[usize], axis: usize) -> PerAxis<usize> {
    let mut dims = per_axis(dims);
    dims.insert(axis, 1);
    dims
}

/// # Adding, removing and stretching axes
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// Drops an axis of length 1.
    ///
    /// # Errors
    /// If the axis is missing, or has another length.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[1, 2, 1])?.squeeze(0)?.dims(), [2, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn squeeze(&self, axis: isize) -> Result<DynLent<'_, T, K>> {
        self.changed("squeeze", |op, window| views::squeeze(op, window, axis))
    }

    /// Drops every axis of length 1.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[1, 2, 1])?.squeeze_all().dims(), [2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[track_caller]
    pub fn squeeze_all(&self) -> DynLent<'_, T, K> {
        let dims: PerAxis<usize> = self.dims().iter().copied().filter(|&len| len != 1).collect();
        self.changed("squeeze_all", |op, mut window| window.reshape(op, &dims)).or_panic()
    }

    /// Adds an axis of length 1, at position `axis` of the result.
    ///
    /// # Errors
    /// If the result has no such position.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[2, 3])?.unsqueeze(-1)?.dims(), [2, 3, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "new_axis", alias = "expand_dims")]
    pub fn unsqueeze(&self, axis: isize) -> Result<DynLent<'_, T, K>> {
        self.changed("unsqueeze", |op, window| views::unsqueeze(op, window, axis))
    }

    /// Stretches axes of length 1, and adds leading ones, without copying.
    ///
    /// # Errors
    /// If the shape does not broadcast to `dims`, or their product overflows.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].into_dyn().broadcast_to(&[2, 2])?.to_vec(), [1, 2, 1, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn broadcast_to(&self, dims: &[usize]) -> Result<DynLent<'_, T, K>> {
        self.lend(|view| view.broadcast_to("broadcast_to", dims))
    }
}
