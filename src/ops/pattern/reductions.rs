//! The reductions, under the names that `reduce!` takes. They are written out, since an error would quote a macro.

use crate::element::{Inexact, Number, Ordered};
use crate::error::Result;
use crate::exec::pattern::Regrouping;
use crate::exec::reduce::{Max, Mean, Min, Prod, Sum};
use crate::storage::Strided;
use crate::tensor::Target;

pub fn sum<T: Number, Out: Target<T>>(operand: Strided<'_, T>, plan: &Regrouping<'_>) -> Result<Out> {
    Out::build(plan.reduced::<T, Sum>(operand)?)
}

pub fn prod<T: Number, Out: Target<T>>(operand: Strided<'_, T>, plan: &Regrouping<'_>) -> Result<Out> {
    Out::build(plan.reduced::<T, Prod>(operand)?)
}

pub fn mean<T: Inexact, Out: Target<T>>(operand: Strided<'_, T>, plan: &Regrouping<'_>) -> Result<Out> {
    Out::build(plan.reduced::<T, Mean>(operand)?)
}

pub fn max<T: Ordered, Out: Target<T>>(operand: Strided<'_, T>, plan: &Regrouping<'_>) -> Result<Out> {
    Out::build(plan.reduced::<T, Max>(operand)?)
}

pub fn min<T: Ordered, Out: Target<T>>(operand: Strided<'_, T>, plan: &Regrouping<'_>) -> Result<Out> {
    Out::build(plan.reduced::<T, Min>(operand)?)
}
