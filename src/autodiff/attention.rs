//! Attention.

use alloc::vec::Vec;
use core::any::Any;
use std::sync::PoisonError;

use super::operand::{Form, copied};
use super::{DynVar, Held, Var, VarOperand, record};
use crate::error::Result;
use crate::exec::attention::Hiding;
use crate::layout::{PerAxis, per_axis};
use crate::ops::attention::{Names, UNNAMED, checked};
use crate::shape::{Attend, BroadcastInto, Shape, at_build, heads_divide};
use crate::tensor::{Source, Target};
use crate::{DynTensor, DynView, Float, Operand};

/// What [`Var::masked_attention`] takes: any tensor of `bool` as a mask, or any [`VarOperand`] as a bias. `M` is its
/// element type. This trait is sealed.
///
/// ```
/// # use shapebound::{autodiff::*, prelude::*};
/// fn check<'t, M>(_: impl VarMaskOrBias<'t, f32, M>) {}
/// check(tensor![true, false]);
/// check(Tape::new().var(tensor![0.5f32, 0.0]));
/// ```
#[diagnostic::on_unimplemented(
    message = "attention on `{T}` takes a mask of `bool` or a bias of `{T}`, not `{Self}`",
    label = "for ones and zeros, `not_equal(0)` makes the mask; `cast` a bias of another float type"
)]
pub trait VarMaskOrBias<'t, T, M> {
    /// Its shape.
    type Shape: Form;

    #[doc(hidden)]
    fn hold_as_mask(self, op: &'static str) -> Result<Hider<'t, T>>;
}

#[diagnostic::do_not_recommend]
impl<'t, T: Float, R: Operand<bool, Shape: Form>> VarMaskOrBias<'t, T, bool> for R {
    type Shape = R::Shape;

    fn hold_as_mask(self, op: &'static str) -> Result<Hider<'t, T>> {
        let mask = self.strided();
        let distinct = copied(op, &DynView::from_strided(mask.without_repeats()))?;
        Ok(Hider { rule: Rule::Mask(distinct, per_axis(mask.dims())), bias: None })
    }
}

#[diagnostic::do_not_recommend]
impl<'t, T: Float, R: VarOperand<'t, T>> VarMaskOrBias<'t, T, T> for R {
    type Shape = R::Shape;

    fn hold_as_mask(self, op: &'static str) -> Result<Hider<'t, T>> {
        Ok(Hider { rule: Rule::Nothing, bias: Some(self.hold(op)?) })
    }
}

/// A [`Hiding`] that lasts until the backward pass.
pub struct Hider<'t, T> {
    rule: Rule,
    bias: Option<Held<'t, T>>,
}

enum Rule {
    Nothing,
    Future,
    /// Its distinct elements, and its lengths.
    Mask(DynTensor<bool>, PerAxis<usize>),
}

impl Rule {
    fn hiding<'a, T: Float>(&'a self, bias: &'a Option<Held<'_, T>>) -> Result<Hiding<'a, T>> {
        Ok(match self {
            Self::Nothing => bias.as_ref().map_or(Hiding::Nothing, |bias| Hiding::Bias(bias.strided())),
            Self::Future => Hiding::Future,
            Self::Mask(distinct, dims) => Hiding::Mask(distinct.broadcast_to(dims)?.into_strided()),
        })
    }
}

impl<T> From<Rule> for Hider<'_, T> {
    fn from(rule: Rule) -> Self {
        Self { rule, bias: None }
    }
}

fn attend<'t, T: Float>(
    op: &'static str,
    operands: [Result<Held<'t, T>>; 3],
    hider: Result<Hider<'t, T>>,
    scale: Option<f64>,
    names: Names,
) -> Result<DynVar<'t, T>> {
    let [queries, keys, values] = operands;
    let (operands, Hider { rule, bias }) = ([queries?, keys?, values?], hider?);
    let inputs: Vec<_> = operands.iter().chain(&bias).collect();
    let attention = checked(op, operands.each_ref().map(Held::strided), rule.hiding(&bias)?, scale, names)?;
    if !inputs.iter().any(|input| input.is_tracked()) {
        return record(op, &inputs, DynTensor::build(attention.job(false))?, (), |(), _, _| Ok(()));
    }
    let softmaxes = attention.softmaxes()?;
    let y = Held::from(DynTensor::build(attention.recording_job(&softmaxes))?);
    drop(attention);
    let softmaxes = softmaxes.into_inner().unwrap_or_else(PoisonError::into_inner);

    record(op, &inputs, y.clone(), (operands.clone(), bias.clone(), y), move |(operands, bias, y), dy, to| {
        let attention = checked(op, operands.each_ref().map(Held::strided), rule.hiding(bias)?, scale, UNNAMED)?;
        let wanted = [to.wants(0), to.wants(1), to.wants(2), bias.is_some() && to.wants(3)];
        let dense = [y.view().dense(), dy.dense()].map(|each| each.expect("a new tensor"));
        let gradients = attention.gradients(&softmaxes, dense, bias.as_ref().map_or(&[], Held::dims), wanted)?;
        drop(dy);
        let mut gradients = gradients.into_iter().enumerate().filter(|&(input, _)| wanted[input]);
        gradients.try_for_each(|(input, (sums, dims))| to.add(input, narrowed(DynTensor::from_parts(sums, &dims))))
    })
}

/// As `cast`, with no copy if the types are one.
fn narrowed<T: Float>(sums: DynTensor<T::Work>) -> DynTensor<T> {
    let mut sums = Some(sums);
    let same = (&mut sums as &mut dyn Any).downcast_mut().and_then(Option::take);
    same.or_else(|| Some(sums?.cast())).expect("one of the two")
}

/// # Attention
///
/// The backward pass computes the weights again, so its memory too is linear in the sequence. A bias may be a variable.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let (tape, x) = (Tape::new(), tensor![[1.0], [1.0]]);
/// let (v, bias) = (tape.var(tensor![[2.0], [4.0]]), tape.var(tensor![0.0, 0.0]));
/// assert_eq!(tape.constant(&x).causal_attention(&x, v).sum_all().backward().of(v), tensor![[1.5], [0.5]]);
/// assert_eq!(tape.constant(&x).masked_attention(&x, v, bias, None).sum_all().backward().of(bias), tensor![-1.0, 1.0]);
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// As [`TensorBase::attention`](crate::TensorBase::attention).
    #[track_caller]
    pub fn attention<Keys: VarOperand<'t, T>, Values: VarOperand<'t, T>>(
        self,
        keys: Keys,
        values: Values,
    ) -> Attended<'t, T, S, Keys, Values>
    where
        S: Attend<Keys::Shape, Values::Shape>,
    {
        const OP: &str = "attention";
        const { heads_divide(S::LENS, S::KEY_LENS) };
        at_build::keep_the_call!(S);
        let operands = [self.hold(OP), keys.hold(OP), values.hold(OP)];
        Var::of(OP, attend(OP, operands, Ok(Rule::Nothing.into()), None, (S::names_agree, &[])))
    }

    /// As [`TensorBase::causal_attention`](crate::TensorBase::causal_attention).
    #[track_caller]
    pub fn causal_attention<Keys: VarOperand<'t, T>, Values: VarOperand<'t, T>>(
        self,
        keys: Keys,
        values: Values,
    ) -> Attended<'t, T, S, Keys, Values>
    where
        S: Attend<Keys::Shape, Values::Shape>,
    {
        const OP: &str = "causal_attention";
        const { heads_divide(S::LENS, S::KEY_LENS) };
        at_build::keep_the_call!(S);
        let operands = [self.hold(OP), keys.hold(OP), values.hold(OP)];
        Var::of(OP, attend(OP, operands, Ok(Rule::Future.into()), None, (S::names_agree, &[])))
    }

    /// As [`TensorBase::masked_attention`](crate::TensorBase::masked_attention). A mask of `bool` is copied.
    #[track_caller]
    pub fn masked_attention<Keys: VarOperand<'t, T>, Values: VarOperand<'t, T>, M, Mask: VarMaskOrBias<'t, T, M>>(
        self,
        keys: Keys,
        values: Values,
        mask: Mask,
        scale: impl Into<Option<f64>>,
    ) -> Attended<'t, T, S, Keys, Values>
    where
        S: Attend<Keys::Shape, Values::Shape>,
        Mask::Shape: BroadcastInto<S::Scores>,
    {
        const OP: &str = "masked_attention";
        const { heads_divide(S::LENS, S::KEY_LENS) };
        at_build::keep_the_call!(S);
        let operands = [self.hold(OP), keys.hold(OP), values.hold(OP)];
        Var::of(
            OP,
            attend(OP, operands, mask.hold_as_mask(OP), scale.into(), (S::names_agree, Mask::Shape::FIXED_LENS)),
        )
    }
}

type Attended<'t, T, S, Keys, Values> =
    Var<'t, T, <S as Attend<<Keys as VarOperand<'t, T>>::Shape, <Values as VarOperand<'t, T>>::Shape>>::Out>;

/// # Attention
impl<'t, T: Float> DynVar<'t, T> {
    /// As [`DynBase::attention`](crate::DynBase::attention).
    pub fn attention(self, keys: impl VarOperand<'t, T>, values: impl VarOperand<'t, T>) -> Result<Self> {
        const OP: &str = "attention";
        attend(OP, [self.hold(OP), keys.hold(OP), values.hold(OP)], Ok(Rule::Nothing.into()), None, UNNAMED)
    }

    /// As [`DynBase::causal_attention`](crate::DynBase::causal_attention).
    pub fn causal_attention(self, keys: impl VarOperand<'t, T>, values: impl VarOperand<'t, T>) -> Result<Self> {
        const OP: &str = "causal_attention";
        attend(OP, [self.hold(OP), keys.hold(OP), values.hold(OP)], Ok(Rule::Future.into()), None, UNNAMED)
    }

    /// As [`DynBase::masked_attention`](crate::DynBase::masked_attention). A mask of `bool` is copied.
    pub fn masked_attention<M>(
        self,
        keys: impl VarOperand<'t, T>,
        values: impl VarOperand<'t, T>,
        mask: impl VarMaskOrBias<'t, T, M>,
        scale: impl Into<Option<f64>>,
    ) -> Result<Self> {
        const OP: &str = "masked_attention";
        attend(OP, [self.hold(OP), keys.hold(OP), values.hold(OP)], mask.hold_as_mask(OP), scale.into(), UNNAMED)
    }
}
