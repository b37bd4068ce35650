//! Sliding windows, padding and interpolation. Each reads some positions several times, and their gradients add up.

use super::operand::copied;
use super::{DynVar, Var, record};
use crate::error::Result;
use crate::layout::{per_axis, rules};
use crate::shape::{FixedShape, Interpolate, PadAxes, PadAxesAs, Shape, Unfold, UnfoldAs};
use crate::shape::{at_build, padding::check_widths, unfold::check_windows};
use crate::{DynTensor, DynViewMut, Float, Interpolation, Padding};

/// # Sliding windows, padding and resampling
///
/// ```
/// # use shapebound::{Padding, autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![1.0, 2.0, 3.0]);
/// let windows = x.pad_axes::<(shape![1, 0],)>(Padding::Reflect).unfold::<0, 2, 1>(); // [[2, 1], [1, 2], [2, 3]]
/// assert_eq!(windows.sum_all().backward().of(x), tensor![2.0, 3.0, 1.0]);
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// As [`TensorBase::unfold`](crate::TensorBase::unfold).
    #[track_caller]
    pub fn unfold<const AXIS: isize, const SIZE: usize, const STEP: usize>(
        self,
    ) -> Var<'t, T, <S as Unfold<AXIS, SIZE, STEP>>::Out>
    where
        S: Unfold<AXIS, SIZE, STEP>,
    {
        Var::of("unfold", self.into_dyn().unfold(AXIS, SIZE, STEP))
    }

    /// As [`TensorBase::unfold_as`](crate::TensorBase::unfold_as).
    #[track_caller]
    pub fn unfold_as<const AXIS: isize, const SIZE: usize, const STEP: usize, Out: Shape>(self) -> Var<'t, T, Out>
    where
        S: UnfoldAs<AXIS, Out>,
    {
        const { check_windows(S::LENS, S::AXIS_INDEX, [SIZE, STEP], Out::LENS) };
        at_build::keep_the_call!(S);
        Var::of("unfold_as", self.into_dyn().unfold(AXIS, SIZE, STEP))
    }

    /// As [`TensorBase::pad_axes`](crate::TensorBase::pad_axes).
    #[track_caller]
    pub fn pad_axes<Widths>(self, padding: Padding<T>) -> Var<'t, T, <S as PadAxes<Widths>>::Out>
    where
        S: PadAxes<Widths>,
    {
        Var::of("pad_axes", self.into_dyn().pad_axes(S::PAIRS, padding))
    }

    /// As [`TensorBase::pad_axes_as`](crate::TensorBase::pad_axes_as).
    #[track_caller]
    pub fn pad_axes_as<Widths, Out: Shape>(self, padding: Padding<T>) -> Var<'t, T, Out>
    where
        S: PadAxesAs<Widths, Out>,
    {
        const { check_widths(S::LENS, S::PAIRS, Out::LENS) };
        at_build::keep_the_call!(S);
        Var::of("pad_axes_as", self.into_dyn().pad_axes(S::PAIRS, padding))
    }

    /// As [`TensorBase::interpolate`](crate::TensorBase::interpolate).
    #[track_caller]
    pub fn interpolate<Size: FixedShape>(self, mode: Interpolation) -> Var<'t, T, <S as Interpolate<Size>>::Out>
    where
        S: Interpolate<Size>,
    {
        Var::of("interpolate", self.into_dyn().interpolate(Size::SHAPE.dims().as_ref(), mode))
    }

    /// As [`TensorBase::interpolate_in`](crate::TensorBase::interpolate_in).
    pub fn interpolate_in<Size: Shape>(
        self,
        size: Size,
        mode: Interpolation,
    ) -> Result<Var<'t, T, <S as Interpolate<Size>>::Out>>
    where
        S: Interpolate<Size>,
    {
        Var::new("interpolate", self.into_dyn().interpolate(size.dims().as_ref(), mode)?)
    }
}

/// # Sliding windows, padding and resampling
impl<T: Float> DynVar<'_, T> {
    /// As [`DynBase::unfold`](crate::DynBase::unfold).
    pub fn unfold(self, axis: isize, size: usize, step: usize) -> Result<Self> {
        let op = "unfold";
        let x = self.hold(op)?;
        let (y, axis) = (x.changed(|view| view.unfold(op, axis, size, step))?, rules::axis(op, x.dims(), axis)?);
        record(op, &[&x], y, (), move |_, dy, to| {
            if dy.is_empty() { Ok(()) } else { add_windows(to.total(0)?, &dy, axis, [size, step]) }
        })
    }

    /// As [`DynBase::pad_axes`](crate::DynBase::pad_axes).
    pub fn pad_axes(self, widths: &[[usize; 2]], padding: Padding<T>) -> Result<Self> {
        let x = self.hold("pad_axes")?;
        let (y, widths) = (x.view().pad_axes(widths, padding)?, per_axis(widths));
        record("pad_axes", &[&x], y, (), move |_, dy, to| {
            if to.dims(0).contains(&0) {
                return Ok(());
            }
            let mut padded = (dy.rank() - widths.len()..).zip(&widths).filter(|(_, widths)| **widths != [0, 0]);
            to.add(0, padded.try_fold(dy, |dy, (axis, &widths)| fold_margins(&dy, axis, widths, padding))?)
        })
    }

    /// As [`DynBase::interpolate`](crate::DynBase::interpolate).
    pub fn interpolate(self, size: &[usize], mode: Interpolation) -> Result<Self> {
        let x = self.hold("interpolate")?;
        record("interpolate", &[&x], x.view().interpolate(size, mode)?, (), move |_, dy, to| {
            if dy.is_empty() {
                return Ok(());
            }
            let dx = to.dims(0).iter().enumerate().try_fold(dy, |dy, (axis, &len)| share_out(dy, axis, len, mode))?;
            to.add(0, dx)
        })
    }
}

/// Adds each window's gradient where it lies: a window at a time, or one place of every window, whichever is fewer steps.
fn add_windows<T: Float>(
    mut total: DynViewMut<'_, T>,
    dy: &DynTensor<T>,
    axis: usize,
    [size, step]: [usize; 2],
) -> Result<()> {
    let (count, axis) = (dy.dims()[axis], axis as isize);
    if count <= size {
        return (0..count).try_for_each(|window| {
            let gradient = dy.index_axis(axis, window)?.moveaxis(-1, axis)?;
            total.narrow_mut(axis, window * step, size)?.try_add_assign(&gradient)
        });
    }
    (0..size).try_for_each(|place| {
        let mut places = total.slice_step_mut(axis, place..=place + (count - 1) * step, step as isize)?;
        places.try_add_assign(&dy.index_axis(-1, place)?)
    })
}

/// The gradient before one axis was padded: that of the middle, and that of each margin where it was copied from.
fn fold_margins<T: Float>(
    dy: &DynTensor<T>,
    axis: usize,
    [before, after]: [usize; 2],
    padding: Padding<T>,
) -> Result<DynTensor<T>> {
    let (len, axis) = (dy.dims()[axis] - before - after, axis as isize);
    let mut dx: DynTensor<T> = copied("backward", &dy.narrow(axis, before, len)?)?;
    if !matches!(padding, Padding::Constant(_)) {
        for (start, width) in [(0, before), (before + len, after)] {
            let sources =
                DynTensor::from_fn(&[width], |at| padding.source(start + at[0], before, len).expect("a copy"))?;
            dx.index_add_assign(axis, &sources, &dy.narrow(axis, start, width)?)?;
        }
    }
    Ok(dx)
}

/// The gradient before one axis of `len` positions was resampled: each position gives its own to those that it read.
fn share_out<T: Float>(dy: DynTensor<T>, axis: usize, len: usize, mode: Interpolation) -> Result<DynTensor<T>> {
    let mut dims = per_axis(dy.dims());
    let new = core::mem::replace(&mut dims[axis], len);
    if new == len {
        return Ok(dy);
    }
    let (mut dx, axis) = (DynTensor::zeros(&dims)?, axis as isize);
    let taps = DynTensor::from_fn(&[new], |at| mode.tap::<T>(at[0], [len, new]))?;
    let neighbours = |side: usize| taps.map(|tap| tap.at[side]);
    if mode == Interpolation::Nearest {
        return dx.index_add_assign(axis, neighbours(0), &dy).map(|()| dx);
    }
    let along_axis = &[new, 1][..dims.len() - axis as usize];
    for side in [0, 1] {
        let shares = taps.map(|tap| if side == 0 { T::one() - tap.share } else { tap.share });
        dx.index_add_assign(axis, neighbours(side), dy.try_mul(&shares.reshape(along_axis)?)?)?;
    }
    Ok(dx)
}
