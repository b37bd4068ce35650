//! The reductions, under the names that `reduce!` takes. They are written out, since an error would quote a macro.

use crate::element::{Element, Inexact, Number, Ordered};
use crate::error::Result;
use crate::exec::pattern::Regrouping;
use crate::exec::reduce::{Max, Mean, Min, Prod, Reducer, Sum};
use crate::storage::Strided;
use crate::tensor::Target;

pub struct Reduction<T, Out> {
    pub kind: Kind,
    pub run: fn(Strided<'_, T>, &Regrouping<'_>) -> Result<Out>,
}

pub enum Kind {
    Sum,
    Prod,
    Mean,
    Max,
    Min,
}

fn run<T: Element, R: Reducer<T, Out = T>, Out: Target<T>>(
    operand: Strided<'_, T>,
    plan: &Regrouping<'_>,
) -> Result<Out> {
    Out::build(plan.reduced::<T, R>(operand)?)
}

pub fn sum<T: Number, Out: Target<T>>() -> Reduction<T, Out> {
    Reduction { kind: Kind::Sum, run: run::<T, Sum, Out> }
}

pub fn prod<T: Number, Out: Target<T>>() -> Reduction<T, Out> {
    Reduction { kind: Kind::Prod, run: run::<T, Prod, Out> }
}

pub fn mean<T: Inexact, Out: Target<T>>() -> Reduction<T, Out> {
    Reduction { kind: Kind::Mean, run: run::<T, Mean, Out> }
}

pub fn max<T: Ordered, Out: Target<T>>() -> Reduction<T, Out> {
    Reduction { kind: Kind::Max, run: run::<T, Max, Out> }
}

pub fn min<T: Ordered, Out: Target<T>>() -> Reduction<T, Out> {
    Reduction { kind: Kind::Min, run: run::<T, Min, Out> }
}
