//! Variables as the operands of patterns, and `rearrange!` and `reduce!` as views and reductions.

use core::marker::PhantomData;

use super::operand::{Form, OnTape};
use super::reductions::{self, Along};
use super::{DynVar, Held, Var, VarOperand};
use crate::error::{OrPanic, Result};
use crate::exec::pattern::Regrouping;
use crate::kinds::Heap;
use crate::layout::PerAxis;
use crate::ops::pattern::argument::Argument;
use crate::ops::pattern::dynamic::plan;
use crate::ops::pattern::reductions::{Kind, Reduction};
use crate::ops::pattern::regroup::Reduces;
use crate::ops::pattern::results::{Chooses, Copying, RUNS, STRIDES, Way};
use crate::shape::{AnyRank, Shape};
use crate::storage::Strided;
use crate::tensor::{Source, Stored};
use crate::{Float, Operand};

/// A variable in a pattern, which reads it as it does a tensor. Only the macros make one, and they do not return it.
pub struct Traced<'t, T, S> {
    var: DynVar<'t, T>,
    held: Held<'t, T>,
    shape: PhantomData<S>,
}

impl<T, S> Stored for Traced<'_, T, S> {}

impl<T: Float, S: Form> Source<T> for Traced<'_, T, S> {
    const RANK: Option<usize> = None;
    const LENS: &'static [Option<usize>] = S::FIXED_LENS;

    fn lengths(&self) -> impl AsRef<[usize]> {
        self.held.dims()
    }
    fn strided(&self) -> Strided<'_, T> {
        self.held.strided()
    }
    fn dense(&self) -> Option<&[T]> {
        self.held.view().as_slice()
    }
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<T: Float, S: Form> Operand<T> for Traced<'_, T, S> {
    type Shape = S;
    type Storage = Heap<T>;
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<'t, 'a: 't, T: Float, S: Form> VarOperand<'t, T> for Traced<'a, T, S> {
    type Shape = S;
    type Follower = OnTape<'a>;

    fn hold(self, _: &'static str) -> Result<Held<'t, T>> {
        Ok(self.held)
    }
}

macro_rules! arguments {
    ($([$($generics:tt)*] $argument:ty: $shape:ty, |$own:ident| $erased:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<'t, T: Float, $($generics)*> Argument<T> for $argument {
            type Judged = Traced<'t, T, $shape>;
            type Dims = $shape;
            type Follower = OnTape<'t>;

            fn judged(self) -> Self::Judged {
                let $own = self;
                let var: DynVar<'t, T> = $erased;
                Traced { var, held: var.hold("pattern").or_panic(), shape: PhantomData }
            }
        }
    )+};
}
arguments! {
    [S: Shape] Var<'t, T, S>: S, |var| var.into_dyn();
    [S: Shape] &Var<'t, T, S>: S, |var| var.into_dyn();
    [] DynVar<'t, T>: AnyRank, |var| var;
    [] &DynVar<'t, T>: AnyRank, |var| *var;
}

#[diagnostic::do_not_recommend]
impl<T, S> Chooses<STRIDES> for Traced<'_, T, S> {
    type Way = Copying;
}

#[diagnostic::do_not_recommend]
impl<T, S> Chooses<RUNS> for Traced<'_, T, S> {
    type Way = Copying;
}

/// A fixed result is spelt as a `Var`, so that the type which the caller wants can stand for the shape of `as _`.
macro_rules! results {
    ($([$($generics:tt)*] $from:ty => $to:ty: $result:ty;)+) => {$(
        impl<'t, T: Float, $($generics)*> Way<T, Traced<'t, T, $from>, $to, OnTape<'t>> for Copying {
            type Tensor = $result;

            fn follow(operand: Traced<'t, T, $from>, plan: &Regrouping<'_>) -> Result<$result> {
                <$to>::var(plan.op, rearranged(operand.var, plan)?)
            }
        }

        impl<'t, T: Float, Out, $($generics)*> Reduces<T, Traced<'t, T, $from>, $to, Out> for OnTape<'t> {
            type Result = $result;

            fn reduce(operand: Traced<'t, T, $from>, plan: &Regrouping<'_>, reduction: Reduction<T, Out>) -> Result<$result> {
                <$to>::var(plan.op, reduced(operand.var, plan, rule(reduction.kind))?)
            }
        }
    )+};
}
results! {
    [S: Shape, To: Shape] S => To: Var<'t, T, To>;
    [] AnyRank => AnyRank: DynVar<'t, T>;
}

type Rule<T> = for<'t> fn(DynVar<'t, T>, Along) -> Result<DynVar<'t, T>>;

#[inline]
fn rule<T: Float>(kind: Kind) -> Rule<T> {
    match kind {
        Kind::Sum => reductions::sum,
        Kind::Prod => reductions::prod,
        Kind::Mean => reductions::mean,
        Kind::Max => reductions::max,
        Kind::Min => reductions::min,
    }
}

/// The pattern's middle: see [`Regrouping`].
fn arranged<'t, T: Float>(x: DynVar<'t, T>, plan: &Regrouping<'_>) -> Result<DynVar<'t, T>> {
    let x = x.viewed(plan.op, |op, mut window| {
        window.reshape(op, &plan.split).and_then(|()| window.permute(op, &plan.order))
    })?;
    if x.dims() == &plan.middle[..] { Ok(x) } else { x.stretched(plan.op, &plan.middle) }
}

fn rearranged<'t, T: Float>(x: DynVar<'t, T>, plan: &Regrouping<'_>) -> Result<DynVar<'t, T>> {
    arranged(x, plan)?.reshaped(plan.op, &plan.dims)
}

fn reduced<'t, T: Float>(x: DynVar<'t, T>, plan: &Regrouping<'_>, rule: Rule<T>) -> Result<DynVar<'t, T>> {
    let axes: PerAxis<usize> = (plan.kept..plan.middle.len()).collect();
    rule(arranged(x, plan)?, Along::new(plan.op, &axes, false))?.reshaped(plan.op, &plan.dims)
}

macro_rules! reductions {
    ($($method:ident $rule:ident),+) => {$(
        #[doc = concat!("As [`DynBase::", stringify!($method), "`](crate::DynBase::", stringify!($method), ").")]
        pub fn $method(self, pattern: &str, lengths: &[(&str, usize)]) -> Result<Self> {
            reduced(self, &plan("reduce", pattern, lengths, self.dims())?, reductions::$rule)
        }
    )+};
}

/// # Patterns that are known only at run time
///
/// The macros [`einsum!`](crate::einsum), [`rearrange!`](crate::rearrange) and [`reduce!`](crate::reduce) take variables
/// as they take tensors.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![1.0, 2.0, 5.0, 3.0].into_dyn());
/// let loss = x.reduce_max("(n k) -> n", &[("k", 2)])?.sum_all();
/// assert_eq!(loss.backward()?.of(x).to_vec(), [0.0, 1.0, 1.0, 0.0]);
/// # Ok::<(), shapebound::Error>(())
/// ```
impl<T: Float> DynVar<'_, T> {
    /// As [`DynBase::rearrange`](crate::DynBase::rearrange).
    pub fn rearrange(self, pattern: &str, lengths: &[(&str, usize)]) -> Result<Self> {
        rearranged(self, &plan("rearrange", pattern, lengths, self.dims())?)
    }

    reductions!(reduce_sum sum, reduce_prod prod, reduce_mean mean, reduce_max max, reduce_min min);
}
