//! Padding, tiling, rolls and differences.

use super::{DynVar, Var, record};
use crate::Float;
use crate::error::Result;
use crate::layout::{PerAxis, per_axis, rules};
use crate::shape::{Axis, Diff, Interleave, Pad, Repeat, RepeatAs, Resize, Shape, at_build};

type Padded<S, const AXIS: isize, const BEFORE: usize, const AFTER: usize> = <S as Pad<AXIS, BEFORE, AFTER>>::Out;
type Interleaved<S, const AXIS: isize, const COUNT: usize> = <S as Interleave<AXIS, COUNT>>::Out;

/// # Padding, repeating and rolling
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![1.0, 2.0]);
/// let loss = x.pad::<0, 1, 0>(0.0).dot(tensor![1.0, 2.0, 3.0]);
/// assert_eq!(loss.backward().of(x), tensor![2.0, 3.0]);
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// As [`TensorBase::pad`](crate::TensorBase::pad).
    #[track_caller]
    pub fn pad<const AXIS: isize, const BEFORE: usize, const AFTER: usize>(
        self,
        value: T,
    ) -> Var<'t, T, Padded<S, AXIS, BEFORE, AFTER>>
    where
        S: Pad<AXIS, BEFORE, AFTER>,
    {
        Var::of("pad", self.into_dyn().pad(AXIS, BEFORE, AFTER, value))
    }

    /// As [`TensorBase::pad_as`](crate::TensorBase::pad_as).
    #[track_caller]
    pub fn pad_as<const AXIS: isize, const BEFORE: usize, const AFTER: usize, Out: Shape>(
        self,
        value: T,
    ) -> Var<'t, T, Out>
    where
        S: Resize<AXIS, Out>,
    {
        const { at_build::pad(S::LENS, S::AXIS_INDEX, BEFORE, AFTER, Out::LENS) };
        at_build::keep_the_call!(S);
        Var::of("pad_as", self.into_dyn().pad(AXIS, BEFORE, AFTER, value))
    }

    /// As [`TensorBase::repeat`](crate::TensorBase::repeat).
    #[track_caller]
    pub fn repeat<Counts: Shape>(self) -> Var<'t, T, <S as Repeat<Counts>>::Out>
    where
        S: Repeat<Counts>,
    {
        Var::of("repeat", self.into_dyn().repeat(Counts::with_lens(Default::default()).dims().as_ref()))
    }

    /// As [`TensorBase::repeat_as`](crate::TensorBase::repeat_as).
    #[track_caller]
    pub fn repeat_as<Counts: Shape, Out: Shape>(self) -> Var<'t, T, Out>
    where
        S: RepeatAs<Counts>,
    {
        const { at_build::repeat(S::LENS, Counts::LENS, Out::LENS) };
        at_build::keep_the_call!(S);
        Var::of("repeat_as", self.into_dyn().repeat(Counts::with_lens(Default::default()).dims().as_ref()))
    }

    /// As [`TensorBase::repeat_interleave`](crate::TensorBase::repeat_interleave).
    #[track_caller]
    pub fn repeat_interleave<const AXIS: isize, const COUNT: usize>(self) -> Var<'t, T, Interleaved<S, AXIS, COUNT>>
    where
        S: Interleave<AXIS, COUNT>,
    {
        Var::of("repeat_interleave", self.into_dyn().repeat_interleave(AXIS, COUNT))
    }

    /// As [`TensorBase::repeat_interleave_as`](crate::TensorBase::repeat_interleave_as).
    #[track_caller]
    pub fn repeat_interleave_as<const AXIS: isize, const COUNT: usize, Out: Shape>(self) -> Var<'t, T, Out>
    where
        S: Resize<AXIS, Out>,
    {
        const { at_build::interleave(S::LENS, S::AXIS_INDEX, COUNT, Out::LENS) };
        at_build::keep_the_call!(S);
        Var::of("repeat_interleave_as", self.into_dyn().repeat_interleave(AXIS, COUNT))
    }

    /// As [`TensorBase::roll`](crate::TensorBase::roll).
    #[track_caller]
    pub fn roll<const AXIS: isize>(self, shift: isize) -> Self
    where
        S: Axis<AXIS>,
    {
        Var::of("roll", self.into_dyn().roll(AXIS, shift))
    }

    /// As [`TensorBase::diff`](crate::TensorBase::diff).
    #[track_caller]
    pub fn diff<const AXIS: isize>(self) -> Var<'t, T, <S as Diff<AXIS>>::Out>
    where
        S: Diff<AXIS>,
    {
        Var::of("diff", self.into_dyn().diff(AXIS))
    }

    /// As [`TensorBase::diff_as`](crate::TensorBase::diff_as).
    #[track_caller]
    pub fn diff_as<const AXIS: isize, Out: Shape>(self) -> Var<'t, T, Out>
    where
        S: Resize<AXIS, Out>,
    {
        const { at_build::diff(S::LENS, S::AXIS_INDEX, Out::LENS) };
        at_build::keep_the_call!(S);
        Var::of("diff_as", self.into_dyn().diff(AXIS))
    }
}

/// # Padding, repeating and rolling
impl<T: Float> DynVar<'_, T> {
    /// As [`DynBase::pad`](crate::DynBase::pad).
    pub fn pad(self, axis: isize, before: usize, after: usize, value: T) -> Result<Self> {
        let x = self.hold("pad")?;
        let y = x.view().pad(axis, before, after, value)?;
        let len = x.dims()[rules::axis("pad", x.dims(), axis)?];
        record("pad", &[&x], y, (), move |_, dy, to| to.add_view(0, &dy.narrow(axis, before, len)?))
    }

    /// As [`DynBase::repeat`](crate::DynBase::repeat).
    pub fn repeat(self, counts: &[usize]) -> Result<Self> {
        let x = self.hold("repeat")?;
        let y = x.view().repeat(counts)?;
        let tiles: PerAxis<usize> = counts.iter().zip(x.dims()).flat_map(|(&count, &len)| [count, len]).collect();
        let axes: PerAxis<isize> = (0..tiles.len() as isize).step_by(2).collect();
        record("repeat", &[&x], y, (), move |_, dy, to| {
            if dy.is_empty() { Ok(()) } else { to.add(0, dy.reshape(&tiles)?.sum_axes(&axes)?) }
        })
    }

    /// As [`DynBase::repeat_interleave`](crate::DynBase::repeat_interleave).
    pub fn repeat_interleave(self, axis: isize, count: usize) -> Result<Self> {
        let op = "repeat_interleave";
        let x = self.hold(op)?;
        let (y, mut runs) = (x.view().repeat_interleave(axis, count)?, per_axis(x.dims()));
        let after = rules::axis(op, x.dims(), axis)? + 1;
        runs.insert(after, count);
        record(op, &[&x], y, (), move |_, dy, to| {
            if dy.is_empty() { Ok(()) } else { to.add(0, dy.reshape(&runs)?.sum(after as isize)?) }
        })
    }

    /// As [`DynBase::roll`](crate::DynBase::roll).
    pub fn roll(self, axis: isize, shift: isize) -> Result<Self> {
        let x = self.hold("roll")?;
        let y = x.view().roll(axis, shift)?;
        let back = -shift.checked_rem(x.dims()[rules::axis("roll", x.dims(), axis)?] as isize).unwrap_or(0);
        record("roll", &[&x], y, (), move |_, dy, to| to.add(0, dy.roll(axis, back)?))
    }

    /// As [`DynBase::diff`](crate::DynBase::diff).
    pub fn diff(self, axis: isize) -> Result<Self> {
        let x = self.hold("diff")?;
        let (y, place) = (x.view().diff(axis)?, rules::axis("diff", x.dims(), axis)?);
        record("diff", &[&x], y, (), move |_, dy, to| {
            if dy.is_empty() {
                return Ok(());
            }
            let (mut total, len) = (to.total(0)?, dy.dims()[place]);
            total.narrow_mut(axis, 1, len)?.try_add_assign(&dy)?;
            total.narrow_mut(axis, 0, len)?.try_sub_assign(&dy)
        })
    }
}
