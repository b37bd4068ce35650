//! Operations that turn each lane along an axis into a new one of the same length.

use super::functions::formula;
use super::{DynVar, Held, Var, VarOperand, record};
use crate::error::Result;
use crate::exec::slopes;
use crate::layout::rules;
use crate::shape::{Axis, AxisWeight, Shape};
use crate::{DynTensor, Float, math};

/// `softmax`, or with `LOG` its logarithm.
fn softmax<T: Float, const LOG: bool>(x: DynVar<'_, T>, axis: isize) -> Result<DynVar<'_, T>> {
    let op = if LOG { "log_softmax" } else { "softmax" };
    let x = x.hold(op)?;
    let y = Held::from(if LOG { x.view().log_softmax(axis) } else { x.view().softmax(axis) }?);
    let place = rules::axis(op, x.dims(), axis)?;
    record(op, &[&x], y.clone(), y, move |y, mut dy, to| {
        let (y, len) = (y.view(), y.dims()[place]);
        if place + 1 == y.rank() && len >= slopes::SHORTEST_ROW {
            slopes::softmax::<T, LOG>(dy.as_mut_slice().expect("a tensor"), y.as_slice().expect("a result"), len);
            return to.add(0, dy);
        }
        let sums = if LOG { dy.sum_keepdim(axis) } else { dy.try_mul(y)?.sum_keepdim(axis) }?;
        let dx = formula(
            [&dy.view(), y, &sums.view()],
            #[inline(always)]
            |dy, y, sum| if LOG { dy - math::exp(y) * sum } else { y * (dy - sum) },
        );
        to.add(0, dx?)
    })
}

/// Layer normalisation, or without a bias, RMS normalisation.
fn normalize<'t, T: Float>(
    op: &'static str,
    [x, weight]: [Held<'t, T>; 2],
    bias: Option<Held<'t, T>>,
    eps: f64,
) -> Result<DynVar<'t, T>> {
    let is_centred = bias.is_some();
    let (y, inputs): (_, &[_]) = match &bias {
        Some(bias) => (x.view().layer_norm(weight.view(), bias.view(), eps)?, &[&x, &weight, bias]),
        None => (x.view().rms_norm(weight.view(), eps)?, &[&x, &weight]),
    };
    record(op, inputs, y, [x.clone(), weight.clone()], move |[x, weight], mut dy, to| {
        if dy.is_empty() {
            return Ok(());
        }
        let width = weight.dims()[0];
        let mut sums = DynTensor::zeros(&[(dy.len() / width).div_ceil(slopes::ROWS_AT_ONCE), 3, width])?;
        let written = [&mut dy, &mut sums].map(|each| each.as_mut_slice().expect("a tensor"));
        slopes::normalize(written, &x.strided(), &weight.strided(), (is_centred, eps))
            .map_err(|lack| lack.in_op(op))?;
        to.add_view(1, &sums.index_axis(1, 0)?)?;
        if is_centred {
            to.add_view(2, &sums.index_axis(1, 1)?)?;
        }
        to.add(0, dy)
    })
}

/// # Along an axis
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![0.0, 0.0]);
/// assert_eq!(x.softmax::<0>().at(ix![0]).backward().of(x), tensor![0.25, -0.25]);
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// As [`TensorBase::cumsum`](crate::TensorBase::cumsum).
    #[track_caller]
    pub fn cumsum<const AXIS: isize>(self) -> Self
    where
        S: Axis<AXIS>,
    {
        Self::of("cumsum", self.into_dyn().cumsum(AXIS))
    }

    /// As [`TensorBase::softmax`](crate::TensorBase::softmax).
    #[track_caller]
    pub fn softmax<const AXIS: isize>(self) -> Self
    where
        S: Axis<AXIS>,
    {
        Self::of("softmax", self.into_dyn().softmax(AXIS))
    }

    /// As [`TensorBase::log_softmax`](crate::TensorBase::log_softmax).
    #[track_caller]
    pub fn log_softmax<const AXIS: isize>(self) -> Self
    where
        S: Axis<AXIS>,
    {
        Self::of("log_softmax", self.into_dyn().log_softmax(AXIS))
    }

    /// As [`TensorBase::layer_norm`](crate::TensorBase::layer_norm).
    #[track_caller]
    pub fn layer_norm<W: VarOperand<'t, T>, B: VarOperand<'t, T>>(self, weight: W, bias: B, eps: f64) -> Self
    where
        S: AxisWeight<W::Shape, -1, B::Shape>,
    {
        Self::of("layer_norm", self.into_dyn().layer_norm(weight, bias, eps))
    }

    /// As [`TensorBase::rms_norm`](crate::TensorBase::rms_norm).
    #[track_caller]
    pub fn rms_norm<W: VarOperand<'t, T>>(self, weight: W, eps: f64) -> Self
    where
        S: AxisWeight<W::Shape, -1>,
    {
        Self::of("rms_norm", self.into_dyn().rms_norm(weight, eps))
    }
}

/// # Along an axis
impl<'t, T: Float> DynVar<'t, T> {
    /// As [`DynBase::cumsum`](crate::DynBase::cumsum).
    pub fn cumsum(self, axis: isize) -> Result<Self> {
        let x = self.hold("cumsum")?;
        record("cumsum", &[&x], x.view().cumsum(axis)?, (), move |_, dy, to| {
            to.add_view(0, &dy.flip(axis)?.cumsum(axis)?.flip(axis)?)
        })
    }

    /// As [`DynBase::softmax`](crate::DynBase::softmax).
    pub fn softmax(self, axis: isize) -> Result<Self> {
        softmax::<T, false>(self, axis)
    }

    /// As [`DynBase::log_softmax`](crate::DynBase::log_softmax).
    pub fn log_softmax(self, axis: isize) -> Result<Self> {
        softmax::<T, true>(self, axis)
    }

    /// As [`DynBase::layer_norm`](crate::DynBase::layer_norm).
    pub fn layer_norm(self, weight: impl VarOperand<'t, T>, bias: impl VarOperand<'t, T>, eps: f64) -> Result<Self> {
        let op = "layer_norm";
        normalize(op, [self.hold(op)?, weight.hold(op)?], Some(bias.hold(op)?), eps)
    }

    /// As [`DynBase::rms_norm`](crate::DynBase::rms_norm).
    pub fn rms_norm(self, weight: impl VarOperand<'t, T>, eps: f64) -> Result<Self> {
        let op = "rms_norm";
        normalize(op, [self.hold(op)?, weight.hold(op)?], None, eps)
    }
}
