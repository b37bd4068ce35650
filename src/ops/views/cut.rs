//! Views of a part of one axis.

use core::ops::RangeBounds;

use super::copy_around;
use crate::error::{OrPanic, Result};
#[cfg(feature = "alloc")]
use crate::kinds::{DynLent, DynStorage, DynStorageMut};
use crate::kinds::{Lent, Storage, StorageMut, Viewed};
use crate::layout::views::{self, span};
use crate::shape::{Axis, Dim, Dyn, Narrow, Resize, Shape, at_build};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynViewMut};
use crate::{TensorBase, ViewMut};

type Sliced<'a, T, S, const AXIS: isize, Name, K> = Viewed<'a, T, <S as Axis<AXIS>>::With<Dyn<Name>>, S, K>;
type Narrowed<S, const AXIS: isize, const START: usize, const LEN: usize> = <S as Narrow<AXIS, START, LEN>>::Out;

/// # Slicing one axis
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The `LEN` positions from `START` along an axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].narrow::<1, 1, 2>(), tensor![[2, 3], [5, 6]]);
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn narrow<const AXIS: isize, const START: usize, const LEN: usize>(
        &self,
    ) -> Lent<'_, T, Narrowed<S, AXIS, START, LEN>, S, K>
    where
        S: Narrow<AXIS, START, LEN>,
    {
        self.fixed_part("narrow", S::AXIS_INDEX, START).or_panic()
    }

    /// As [`narrow`](Self::narrow), for any number and for generic code. The result's shape gives the length, and
    /// `cargo build` checks the bounds.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![5003, 2]>::zeros();
    /// let _: View<'_, u8, shape![5000, 2]> = a.narrow_as::<0, 3, _>();
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn narrow_as<const AXIS: isize, const START: usize, Out: Shape>(&self) -> Lent<'_, T, Out, S, K>
    where
        S: Resize<AXIS, Out>,
    {
        const { at_build::narrow(S::LENS, S::AXIS_INDEX, START, Out::LENS) };
        at_build::keep_the_call!(S);
        self.fixed_part("narrow_as", S::AXIS_INDEX, START).or_panic()
    }

    /// The positions from `start` of an axis, which has a fixed length in `Out`.
    #[inline(always)]
    pub(super) fn fixed_part<Out: Shape>(
        &self,
        op: &'static str,
        axis: usize,
        start: usize,
    ) -> Result<Lent<'_, T, Out, S, K>> {
        let len = Out::LENS[axis].expect("the rules ask for a fixed length");
        let source = |at: &[usize], source: &mut [usize]| {
            source.copy_from_slice(at);
            source[axis] += start;
        };
        self.picked(op, |op, mut window| window.narrow(op, axis, start, len), source)
    }

    /// As [`narrow`](Self::narrow), from a run-time start. The length is a dimension value: `Fixed::<2>`, or
    /// `x.shape().0`. For a `Dyn` length of an `Inline`, call this on its `view()`.
    ///
    /// # Errors
    /// If the range is not within the axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].narrow_in::<0, _>(1, Fixed::<2>)?, tensor![2, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline]
    pub fn narrow_in<const AXIS: isize, D: Dim>(&self, start: usize, len: D) -> Result<Lent<'_, T, S::With<D>, S, K>>
    where
        S: Axis<AXIS>,
    {
        self.changed("narrow_in", |op, window| views::narrow(op, window, AXIS, start, len.len()))
    }

    /// A range of positions along an axis, which becomes `Dyn<Name>`. An `Inline` lends a `View` here.
    ///
    /// # Errors
    /// If the range is not within the axis. Unlike NumPy's, it is not clamped.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Part;
    /// assert_eq!(tensor![1, 2, 3].slice::<0, Part>(1..)?.to_vec(), [2, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn slice<const AXIS: isize, Name>(
        &self,
        range: impl RangeBounds<usize>,
    ) -> Result<Sliced<'_, T, S, AXIS, Name, K>>
    where
        S: Axis<AXIS>,
    {
        self.viewed("slice", |op, window| views::slice(op, window, AXIS, span(range), 1))
    }

    /// Every `step`th position of a range. A negative step starts at the range's last position.
    ///
    /// # Errors
    /// If the range is not within the axis, or the step is 0.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Part;
    /// let a = tensor![1, 2, 3, 4, 5];
    /// assert_eq!(a.slice_step::<0, Part>(.., 2)?.to_vec(), [1, 3, 5]);
    /// assert_eq!(a.slice_step::<0, Part>(..4, -2)?.to_vec(), [4, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn slice_step<const AXIS: isize, Name>(
        &self,
        range: impl RangeBounds<usize>,
        step: isize,
    ) -> Result<Sliced<'_, T, S, AXIS, Name, K>>
    where
        S: Axis<AXIS>,
    {
        self.viewed("slice_step", |op, window| views::slice(op, window, AXIS, span(range), step))
    }

    /// One position along an axis, without that axis: a row or a column of a matrix.
    ///
    /// # Errors
    /// If the position is outside the axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].index_axis::<1>(2)?, tensor![3, 6]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "row", alias = "column")]
    #[inline(always)]
    pub fn index_axis<const AXIS: isize>(&self, at: usize) -> Result<Lent<'_, T, S::Without, S, K>>
    where
        S: Axis<AXIS>,
    {
        if at >= self.dims().as_ref()[S::INDEX] {
            return Err(views::outside("index_axis", self.dims().as_ref(), S::INDEX, at));
        }
        let source = |others: &[usize], source: &mut [usize]| {
            copy_around(S::INDEX, others, source);
            source[S::INDEX] = at;
        };
        self.picked("index_axis", |op, window| views::index_axis(op, window, AXIS, at), source)
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// As [`narrow`](Self::narrow), to write through.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 2, 3];
    /// a.narrow_mut::<0, 1, 2>().fill(0);
    /// assert_eq!(a, tensor![1, 0, 0]);
    /// ```
    #[track_caller]
    pub fn narrow_mut<const AXIS: isize, const START: usize, const LEN: usize>(
        &mut self,
    ) -> ViewMut<'_, T, Narrowed<S, AXIS, START, LEN>>
    where
        S: Narrow<AXIS, START, LEN>,
    {
        self.changed_mut("narrow_mut", |op, window| views::narrow(op, window, AXIS, START, LEN)).or_panic()
    }

    /// As [`narrow_in`](Self::narrow_in), to write through.
    ///
    /// # Errors
    /// If the range is not within the axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 2, 3];
    /// a.narrow_in_mut::<0, _>(1, Fixed::<2>)?.fill(0);
    /// assert_eq!(a, tensor![1, 0, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn narrow_in_mut<const AXIS: isize, D: Dim>(
        &mut self,
        start: usize,
        len: D,
    ) -> Result<ViewMut<'_, T, S::With<D>>>
    where
        S: Axis<AXIS>,
    {
        self.changed_mut("narrow_in_mut", |op, window| views::narrow(op, window, AXIS, start, len.len()))
    }

    /// As [`slice`](Self::slice), to write through.
    ///
    /// # Errors
    /// If the range is not within the axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Part;
    /// let mut a = tensor![1, 2, 3];
    /// a.slice_mut::<0, Part>(..2)?.fill(0);
    /// assert_eq!(a, tensor![0, 0, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn slice_mut<const AXIS: isize, Name>(
        &mut self,
        range: impl RangeBounds<usize>,
    ) -> Result<ViewMut<'_, T, S::With<Dyn<Name>>>>
    where
        S: Axis<AXIS>,
    {
        self.changed_mut("slice_mut", |op, window| views::slice(op, window, AXIS, span(range), 1))
    }

    /// As [`slice_step`](Self::slice_step), to write through.
    ///
    /// # Errors
    /// If the range is not within the axis, or the step is 0.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Part;
    /// let mut a = tensor![1, 2, 3];
    /// a.slice_step_mut::<0, Part>(.., 2)?.fill(0);
    /// assert_eq!(a, tensor![0, 2, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn slice_step_mut<const AXIS: isize, Name>(
        &mut self,
        range: impl RangeBounds<usize>,
        step: isize,
    ) -> Result<ViewMut<'_, T, S::With<Dyn<Name>>>>
    where
        S: Axis<AXIS>,
    {
        self.changed_mut("slice_step_mut", |op, window| views::slice(op, window, AXIS, span(range), step))
    }

    /// As [`index_axis`](Self::index_axis), to write through.
    ///
    /// # Errors
    /// If the position is outside the axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[1, 2], [3, 4]];
    /// a.index_axis_mut::<0>(1)?.fill(0);
    /// assert_eq!(a, tensor![[1, 2], [0, 0]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn index_axis_mut<const AXIS: isize>(&mut self, at: usize) -> Result<ViewMut<'_, T, S::Without>>
    where
        S: Axis<AXIS>,
    {
        self.changed_mut("index_axis_mut", |op, window| views::index_axis(op, window, AXIS, at))
    }
}

/// # Slicing one axis
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// The `len` positions from `start` along an axis.
    ///
    /// # Errors
    /// If the axis is missing, or the range is not within it.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].into_dyn().narrow(0, 1, 2)?.to_vec(), [2, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn narrow(&self, axis: isize, start: usize, len: usize) -> Result<DynLent<'_, T, K>> {
        self.changed("narrow", |op, window| views::narrow(op, window, axis, start, len))
    }

    /// A range of positions along an axis.
    ///
    /// # Errors
    /// If the axis is missing, or the range is not within it.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].into_dyn().slice(0, 1..)?.to_vec(), [2, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn slice(&self, axis: isize, range: impl RangeBounds<usize>) -> Result<DynLent<'_, T, K>> {
        self.changed("slice", |op, window| views::slice(op, window, axis, span(range), 1))
    }

    /// Every `step`th position of a range. A negative step starts at the range's last position.
    ///
    /// # Errors
    /// If the axis is missing, the range is not within it, or the step is 0.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].into_dyn().slice_step(0, .., -2)?.to_vec(), [3, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn slice_step(&self, axis: isize, range: impl RangeBounds<usize>, step: isize) -> Result<DynLent<'_, T, K>> {
        self.changed("slice_step", |op, window| views::slice(op, window, axis, span(range), step))
    }

    /// One position along an axis, without that axis.
    ///
    /// # Errors
    /// If the axis is missing, or the position is outside it.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().index_axis(1, 0)?.to_vec(), [1, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn index_axis(&self, axis: isize, at: usize) -> Result<DynLent<'_, T, K>> {
        self.changed("index_axis", |op, window| views::index_axis(op, window, axis, at))
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorageMut<T>> DynBase<T, K> {
    /// As [`narrow`](Self::narrow), to write through.
    ///
    /// # Errors
    /// As for [`narrow`](Self::narrow).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, 2, 3].into_dyn();
    /// d.narrow_mut(0, 1, 2)?.fill(0);
    /// assert_eq!(d.to_vec(), [1, 0, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn narrow_mut(&mut self, axis: isize, start: usize, len: usize) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("narrow_mut", |op, window| views::narrow(op, window, axis, start, len))
    }

    /// As [`slice`](Self::slice), to write through.
    ///
    /// # Errors
    /// As for [`slice`](Self::slice).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, 2, 3].into_dyn();
    /// d.slice_mut(0, ..2)?.fill(0);
    /// assert_eq!(d.to_vec(), [0, 0, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn slice_mut(&mut self, axis: isize, range: impl RangeBounds<usize>) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("slice_mut", |op, window| views::slice(op, window, axis, span(range), 1))
    }

    /// As [`slice_step`](Self::slice_step), to write through.
    ///
    /// # Errors
    /// As for [`slice_step`](Self::slice_step).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, 2, 3].into_dyn();
    /// d.slice_step_mut(0, .., 2)?.fill(0);
    /// assert_eq!(d.to_vec(), [0, 2, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn slice_step_mut(
        &mut self,
        axis: isize,
        range: impl RangeBounds<usize>,
        step: isize,
    ) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("slice_step_mut", |op, window| views::slice(op, window, axis, span(range), step))
    }

    /// As [`index_axis`](Self::index_axis), to write through.
    ///
    /// # Errors
    /// As for [`index_axis`](Self::index_axis).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, 2, 3].into_dyn();
    /// d.index_axis_mut(0, 1)?.fill(0);
    /// assert_eq!(d.to_vec(), [1, 0, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn index_axis_mut(&mut self, axis: isize, at: usize) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("index_axis_mut", |op, window| views::index_axis(op, window, axis, at))
    }
}
