//! Rotary embeddings, `group_norm` and `index_add`.

use super::{DynVar, Var, VarOperand, record};
use crate::error::Result;
use crate::exec::group_norm;
use crate::layout::{per_axis, rules};
use crate::shape::{PerChannel, Rotate, Shape, at_build, layers::check_groups};
use crate::tensor::{Source, Target, same_named_lengths};
use crate::{DynTensor, DynView, Float, IndexOperand, Rotary};

/// # Rotary embeddings and the group norm
///
/// ```
/// # use shapebound::{Rotary, RotaryPairs, autodiff::Tape, prelude::*};
/// let (tape, table) = (Tape::new(), Rotary::new(Fixed::<2>, RotaryPairs::Halves, 1e4, 8)?);
/// let x = tape.var(tensor![[3.0f32, 4.0]]);
/// let length = x.rotary(&table, 5)?.square().sum_all(); // which turning does not change
/// assert_eq!(length.backward().of(x).round(), tensor![[6.0, 8.0]]);
/// # Ok::<(), shapebound::Error>(())
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// As [`TensorBase::rotary`](crate::TensorBase::rotary).
    pub fn rotary<Width>(self, table: &'t Rotary<T, Width>, start: usize) -> Result<Self>
    where
        S: Rotate<Width>,
    {
        Self::new("rotary", self.into_dyn().rotary(table, start)?)
    }

    /// As [`TensorBase::group_norm`](crate::TensorBase::group_norm).
    #[track_caller]
    pub fn group_norm<const GROUPS: usize>(
        self,
        weight: impl VarOperand<'t, T, Shape: PerChannel<S>>,
        bias: impl VarOperand<'t, T, Shape: PerChannel<S>>,
        eps: f64,
    ) -> Self {
        const { check_groups(S::LENS, GROUPS) };
        at_build::keep_the_call!(S);
        Self::of("group_norm", self.into_dyn().group_norm(GROUPS, weight, bias, eps))
    }
}

/// # Rotary embeddings, the group norm and `index_add`
impl<'t, T: Float> DynVar<'t, T> {
    /// As [`DynBase::rotary`](crate::DynBase::rotary).
    pub fn rotary<Width>(self, table: &'t Rotary<T, Width>, start: usize) -> Result<Self> {
        let x = self.hold("rotary")?;
        record("rotary", &[&x], x.view().rotary(table, start)?, &table.angles, move |angles, dy, to| {
            to.add(0, Target::build(angles.turn(dy.strided(), start, -1.0)?)?)
        })
    }

    /// As [`DynBase::group_norm`](crate::DynBase::group_norm).
    pub fn group_norm(
        self,
        groups: usize,
        weight: impl VarOperand<'t, T>,
        bias: impl VarOperand<'t, T>,
        eps: f64,
    ) -> Result<Self> {
        let op = "group_norm";
        let [x, weight, bias] = [self.hold(op)?, weight.hold(op)?, bias.hold(op)?];
        let y = x.view().group_norm(groups, weight.view(), bias.view(), eps)?;
        record(op, &[&x, &weight, &bias], y, [x.clone(), weight.clone()], move |[x, weight], mut dy, to| {
            if dy.is_empty() {
                return Ok(());
            }
            let mut sums = DynTensor::zeros(&[x.dims()[0], x.dims()[1], 2])?;
            let written = [&mut dy, &mut sums].map(|each| each.as_mut_slice().expect("a tensor"));
            group_norm::slopes(written, &x.strided(), &weight.strided(), (groups, eps))
                .map_err(|lack| lack.in_op(op))?;
            to.add_view(1, &sums.index_axis(2, 0)?)?;
            to.add_view(2, &sums.index_axis(2, 1)?)?;
            to.add(0, dy)
        })
    }

    /// As [`DynBase::index_add`](crate::DynBase::index_add).
    pub fn index_add<I>(
        self,
        axis: isize,
        index: impl IndexOperand<I>,
        source: impl VarOperand<'t, T>,
    ) -> Result<Self> {
        self.index_add_within(&[], axis, index, source)
    }

    /// `lens` is what the types fix of the shape that the source broadcasts to.
    pub(super) fn index_add_within<I, V: VarOperand<'t, T>>(
        self,
        lens: &[Option<usize>],
        axis: isize,
        index: impl IndexOperand<I>,
        source: V,
    ) -> Result<Self> {
        let op = "index_add";
        let (x, source, index) = (self.hold(op)?, source.hold(op)?, DynView::from_strided(index.positions()));
        let y = x.view().index_add(axis, &index, source.view())?;
        let mut dims = per_axis(x.dims());
        dims[rules::axis(op, x.dims(), axis)?] = index.len();
        same_named_lengths(op, (V::LENS, source.dims()), (lens, &dims))?;
        let index = source.is_tracked().then(|| index.cast::<usize>());
        record(op, &[&x, &source], y, (), move |_, dy, to| {
            if let Some(index) = &index {
                to.add(1, dy.index_select(axis, index)?)?;
            }
            to.add(0, dy)
        })
    }
}
