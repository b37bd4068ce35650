//! Products of matrices and of vectors.

use super::operand::{copied, hold_pair};
use super::{DynVar, Held, Sink, Var, VarOperand, record};
use crate::error::Result;
use crate::shape::{Cross, Dot, Linear, MatMul, Outer, Shape};
use crate::tensor::same_named_lengths;
use crate::{DynTensor, DynView, Float};

fn matmul<'t, T: Float>([a, b]: [Held<'t, T>; 2]) -> Result<DynVar<'t, T>> {
    let ranks = [a.dims().len(), b.dims().len()];
    let kept = [a.kept_if(b.is_tracked()), b.kept_if(a.is_tracked())];
    record("matmul", &[&a, &b], a.view().matmul(b.view())?, kept, move |[a, b], dy, to| {
        // A vector becomes the row or the column that it stood for.
        let dy = if ranks[1] == 1 { dy.view().unsqueeze(-1)? } else { dy.view() };
        let dy = if ranks[0] == 1 { dy.unsqueeze(-2)? } else { dy };
        if let Some(b) = b {
            let b = if ranks[1] == 1 { b.view().unsqueeze(0)? } else { b.view().t()? };
            add_product(to, 0, &dy, &b)?;
        }
        let Some(a) = a else { return Ok(()) };
        let a = if ranks[0] == 1 { a.view().unsqueeze(0)? } else { a.view().clone() };
        match ranks[1] {
            1 => with_rows([&dy, &a], |[dy, a]| to.add(1, dy.t()?.matmul(&a)?)),
            2 => with_rows([&a, &dy], |[a, dy]| add_product(to, 1, &a.t()?, &dy)),
            _ => add_product(to, 1, &a.t()?, &dy),
        }
    })
}

fn linear<'t, T: Float>([x, weight, bias]: [Held<'t, T>; 3]) -> Result<DynVar<'t, T>> {
    let y = x.view().linear(weight.view(), bias.view())?;
    let kept = [x.kept_if(weight.is_tracked()), weight.kept_if(x.is_tracked())];
    record("linear", &[&x, &weight, &bias], y, kept, |[x, weight], dy, to| {
        let dy = &dy.view();
        to.add_view(2, dy)?;
        if let Some(x) = x {
            with_rows([dy, x.view()], |[dy, x]| add_product(to, 1, &dy.t()?, &x))?;
        }
        weight.as_ref().map_or(Ok(()), |weight| to.add(0, dy.matmul(weight.view())?))
    })
}

/// Adds `a.matmul(b)` to an input's gradient. For a transposed view it multiplies the other way, and so copies nothing.
pub(super) fn add_product<T: Float>(
    to: &mut Sink<'_, T>,
    input: usize,
    a: &DynView<'_, T>,
    b: &DynView<'_, T>,
) -> Result<()> {
    if to.is_transposed(input) {
        to.add_transposed(input, b.t()?.matmul(&a.t()?)?)
    } else {
        to.add(input, a.matmul(b)?)
    }
}

/// Lends each operand as a matrix, with all but its last axis as the rows. One product then sums over a whole batch.
pub(super) fn with_rows<T: Float>(
    operands: [&DynView<'_, T>; 2],
    body: impl FnOnce([DynView<'_, T>; 2]) -> Result<()>,
) -> Result<()> {
    fn rows<'a, T: Float>(operand: &DynView<'a, T>, copy: &'a mut Option<DynTensor<T>>) -> Result<DynView<'a, T>> {
        let (&cols, front) = operand.dims().split_last().expect("an axis");
        let dims = [front.iter().product(), cols];
        operand.reshape_view(&dims).or_else(|_| copy.insert(copied("backward", operand)?).reshape_view(&dims))
    }
    let [mut first, mut second] = [None, None];
    body([rows(operands[0], &mut first)?, rows(operands[1], &mut second)?])
}

fn dot<'t, T: Float>([a, b]: [Held<'t, T>; 2]) -> Result<DynVar<'t, T>> {
    let factors = [b.kept_if(a.is_tracked()), a.kept_if(b.is_tracked())];
    record("dot", &[&a, &b], Held::scalar(a.view().dot(b.view())?), factors, |factors, dy, to| {
        for_each_kept(factors, |input, other| to.add(input, other.try_mul(dy.view())?))
    })
}

fn outer<'t, T: Float>([a, b]: [Held<'t, T>; 2]) -> Result<DynVar<'t, T>> {
    let factors = [b.kept_if(a.is_tracked()), a.kept_if(b.is_tracked())];
    record("outer", &[&a, &b], a.view().outer(b.view())?, factors, |factors, dy, to| {
        let dy = &dy.view();
        for_each_kept(factors, |input, other| {
            to.add(input, if input == 0 { dy.matmul(other) } else { other.matmul(dy) }?)
        })
    })
}

fn cross<'t, T: Float>([a, b]: [Held<'t, T>; 2]) -> Result<DynVar<'t, T>> {
    let factors = [b.kept_if(a.is_tracked()), a.kept_if(b.is_tracked())];
    record("cross", &[&a, &b], a.view().cross(b.view())?, factors, |factors, dy, to| {
        for_each_kept(factors, |input, other| {
            let (dy, other) = (&dy.view(), &other.broadcast_to(dy.dims())?);
            to.add(input, if input == 0 { other.cross(dy) } else { dy.cross(other) }?)
        })
    })
}

/// Calls `body` with each input that wants a gradient, and the other factor.
fn for_each_kept<T: Float>(
    factors: &[Option<Held<'_, T>>; 2],
    mut body: impl FnMut(usize, &DynView<'_, T>) -> Result<()>,
) -> Result<()> {
    (0..2).try_for_each(|input| factors[input].as_ref().map_or(Ok(()), |other| body(input, other.view())))
}

/// Holds two operands whose axes before the last two are to be broadcast.
pub(super) fn hold_batches<'t, T: Float, A: VarOperand<'t, T>, B: VarOperand<'t, T>>(
    op: &'static str,
    a: A,
    b: B,
) -> Result<[Held<'t, T>; 2]> {
    fn batch<X>(axes: &[X]) -> &[X] {
        &axes[..axes.len().saturating_sub(2)]
    }
    let (a, b) = (a.hold(op)?, b.hold(op)?);
    same_named_lengths(op, (batch(A::LENS), batch(a.dims())), (batch(B::LENS), batch(b.dims())))?;
    Ok([a, b])
}

/// # Products
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let (tape, x) = (Tape::new(), tensor![[1.0, 2.0], [3.0, 4.0]]);
/// let (weight, bias) = (tape.var(tensor![[0.5, 0.5]]), tape.var(tensor![0.0]));
/// let grads = tape.constant(&x).linear(weight, bias).sum_all().backward();
/// assert_eq!((grads.of(weight), grads.of(bias)), (tensor![[4.0, 6.0]], tensor![2.0]));
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// As [`TensorBase::matmul`](crate::TensorBase::matmul).
    #[track_caller]
    pub fn matmul<R: VarOperand<'t, T>>(self, rhs: R) -> Var<'t, T, <S as MatMul<R::Shape>>::Out>
    where
        S: MatMul<R::Shape>,
    {
        Var::of("matmul", hold_batches("matmul", self, rhs).and_then(matmul))
    }

    /// As [`TensorBase::linear`](crate::TensorBase::linear).
    #[track_caller]
    pub fn linear<W: VarOperand<'t, T>, B: VarOperand<'t, T>>(self, weight: W, bias: B) -> Affine<'t, T, S, W, B>
    where
        S: Linear<W::Shape, B::Shape>,
    {
        Var::of("linear", self.into_dyn().linear(weight, bias))
    }

    /// As [`TensorBase::dot`](crate::TensorBase::dot), giving a variable of rank 0.
    #[track_caller]
    pub fn dot<R: VarOperand<'t, T>>(self, rhs: R) -> Var<'t, T, ()>
    where
        S: Dot<R::Shape>,
    {
        Var::of("dot", self.into_dyn().dot(rhs))
    }

    /// As [`TensorBase::outer`](crate::TensorBase::outer).
    #[track_caller]
    pub fn outer<R: VarOperand<'t, T>>(self, rhs: R) -> Var<'t, T, <S as Outer<R::Shape>>::Out>
    where
        S: Outer<R::Shape>,
    {
        Var::of("outer", self.into_dyn().outer(rhs))
    }

    /// As [`TensorBase::cross`](crate::TensorBase::cross).
    #[track_caller]
    pub fn cross<R: VarOperand<'t, T>>(self, rhs: R) -> Self
    where
        S: Cross<R::Shape>,
    {
        Var::of("cross", hold_pair("cross", self, rhs).and_then(cross))
    }
}

type Affine<'t, T, S, W, B> =
    Var<'t, T, <S as Linear<<W as VarOperand<'t, T>>::Shape, <B as VarOperand<'t, T>>::Shape>>::Out>;

/// # Products
impl<'t, T: Float> DynVar<'t, T> {
    /// As [`DynBase::matmul`](crate::DynBase::matmul).
    pub fn matmul(self, rhs: impl VarOperand<'t, T>) -> Result<Self> {
        matmul(hold_batches("matmul", self, rhs)?)
    }

    /// As [`DynBase::linear`](crate::DynBase::linear).
    pub fn linear(self, weight: impl VarOperand<'t, T>, bias: impl VarOperand<'t, T>) -> Result<Self> {
        linear([self.hold("linear")?, weight.hold("linear")?, bias.hold("linear")?])
    }

    /// As [`DynBase::dot`](crate::DynBase::dot), giving a variable of rank 0.
    pub fn dot(self, rhs: impl VarOperand<'t, T>) -> Result<Self> {
        dot(hold_pair("dot", self, rhs)?)
    }

    /// As [`DynBase::outer`](crate::DynBase::outer).
    pub fn outer(self, rhs: impl VarOperand<'t, T>) -> Result<Self> {
        outer(hold_pair("outer", self, rhs)?)
    }

    /// As [`DynBase::cross`](crate::DynBase::cross).
    pub fn cross(self, rhs: impl VarOperand<'t, T>) -> Result<Self> {
        cross(hold_pair("cross", self, rhs)?)
    }
}
