//! Functions of pairs of elements: a method for each row of `ops/table/binary.rs`, and `scale_shift`.

use super::functions::formula;
use super::operand::hold_pair;
use super::{DynVar, Held, Var, VarOperand, record};
use crate::error::{OrPanic, Result};
use crate::exec::elementwise::Binary;
use crate::kernel::functions;
use crate::kernel::slopes::Partials;
use crate::ops::apply;
use crate::shape::{Broadcast, BroadcastInto, Broadcasted, Shape};
use crate::tensor::{Target, same_named_lengths};
use crate::{DynTensor, DynView, Float, Tensor};

pub(super) fn paired<'t, T: Float, F: Partials + Binary<T, Out = T>>(
    op: &'static str,
    f: F,
    [a, b]: [Held<'t, T>; 2],
) -> Result<DynVar<'t, T>> {
    let y: DynTensor<T> = apply::zip(op, f, a.view(), b.view())?;
    record(op, &[&a, &b], y, [a.clone(), b.clone()], |[a, b], dy, to| {
        let operands = [&dy.view(), a.view(), b.view()];
        if to.wants(0) {
            to.add(0, partial::<T, F, true>(operands)?)?;
        }
        if to.wants(1) { to.add(1, partial::<T, F, false>(operands)?) } else { Ok(()) }
    })
}

fn partial<T: Float, F: Partials, const LEFT: bool>(operands: [&DynView<'_, T>; 3]) -> Result<DynTensor<T>> {
    formula(
        operands,
        #[inline(always)]
        |dy, a, b| F::chained::<T, LEFT>(dy, a, b),
    )
}

/// The base's gradient takes a power too, so that a common exponent has its shortcut both ways.
fn power<'t, T: Float>([a, b]: [Held<'t, T>; 2]) -> Result<DynVar<'t, T>> {
    record("pow", &[&a, &b], a.view().pow(b.view())?, [a.clone(), b.clone()], |[a, b], dy, to| {
        if to.wants(0) {
            let lower = a.view().pow(b.view().try_sub(T::one())?.view())?;
            to.add(0, partial::<T, functions::Pow, true>([&dy.view(), &lower.view(), b.view()])?)?;
        }
        if !to.wants(1) {
            return Ok(());
        }
        to.add(1, partial::<T, functions::Pow, false>([&dy.view(), a.view(), b.view()])?)
    })
}

fn compared<T: Float, Out: Target<bool>>(
    op: &'static str,
    f: impl Binary<T, Out = bool>,
    [a, b]: [Held<'_, T>; 2],
) -> Result<Out> {
    apply::zip(op, f, a.view(), b.view())
}

/// A row's function on two operands.
macro_rules! apply {
    ($name:ident -> T = Pow, $a:expr, $b:expr) => {
        hold_pair("pow", $a, $b).and_then(power)
    };
    ($name:ident -> T = $kernel:ident, $a:expr, $b:expr) => {
        hold_pair(stringify!($name), $a, $b).and_then(|pair| paired(stringify!($name), functions::$kernel {}, pair))
    };
    ($name:ident -> bool = $kernel:ident, $a:expr, $b:expr) => {
        hold_pair(stringify!($name), $a, $b).and_then(|pair| compared(stringify!($name), functions::$kernel {}, pair))
    };
}

macro_rules! fixed_method {
    ($(#[$doc:meta])+ fn $name:ident -> T = $kernel:ident, [rhs: $plain:tt, where $($rule:tt)+]) => {
        $(#[$doc])+
        #[track_caller]
        pub fn $name<R: VarOperand<'t, T>>(self, rhs: R) -> Var<'t, T, Broadcasted<S, R::Shape>>
        where
            $($rule)+,
        {
            Var::of(stringify!($name), apply!($name -> T = $kernel, self, rhs))
        }
    };
    ($(#[$doc:meta])+ fn $name:ident -> bool = $kernel:ident, [rhs: $plain:tt, where $($rule:tt)+]) => {
        $(#[$doc])+
        #[track_caller]
        pub fn $name<R: VarOperand<'t, T>>(self, rhs: R) -> Tensor<bool, Broadcasted<S, R::Shape>>
        where
            $($rule)+,
        {
            apply!($name -> bool = $kernel, self, rhs).or_panic()
        }
    };
}

macro_rules! result {
    (T) => { Self };
    (bool) => { DynTensor<bool> };
}

macro_rules! binary_rows {
    ($bounds:tt $(
        $(#[$doc:meta])+
        fn $name:ident($rhs:ident): $bound:tt -> $out:tt = $kernel:ident, $input:literal $call:literal $output:literal;
    )+) => {
        /// # Functions of pairs of elements
        ///
        /// At a kink the slopes are PyTorch's, so a tie shares the gradient. A comparison gives a plain mask.
        ///
        /// ```
        /// # use shapebound::{autodiff::Tape, prelude::*};
        /// let tape = Tape::new();
        /// let x = tape.var(tensor![1.0, 2.0, 3.0]);
        /// assert_eq!(x.maximum(2.0).sum_all().backward().of(x), tensor![0.0, 0.5, 1.0]);
        /// assert_eq!(x.greater(2.0), tensor![false, false, true]);
        /// ```
        impl<'t, T: Float, S: Shape> Var<'t, T, S> {$(
            fixed_method!($(#[$doc])+ fn $name -> $out = $kernel, $bounds);
        )+}

        /// # Functions of pairs of elements
        impl<'t, T: Float> DynVar<'t, T> {$(
            $(#[$doc])+
            pub fn $name(self, rhs: impl VarOperand<'t, T>) -> Result<result!($out)> {
                apply!($name -> $out = $kernel, self, rhs)
            }
        )+}
    };
}
include!("../ops/table/binary.rs");

fn scale_shift<'t, T: Float, X: VarOperand<'t, T>, A: VarOperand<'t, T>, B: VarOperand<'t, T>>(
    x: X,
    factor: A,
    term: B,
) -> Result<DynVar<'t, T>> {
    let op = "scale_shift";
    let ([x, factor], term) = (hold_pair(op, x, factor)?, term.hold(op)?);
    same_named_lengths(op, (X::LENS, x.dims()), (B::LENS, term.dims()))?;
    scaled_and_shifted([x, factor, term])
}

fn scaled_and_shifted<'t, T: Float>([x, factor, term]: [Held<'t, T>; 3]) -> Result<DynVar<'t, T>> {
    let y = x.view().scale_shift(factor.view(), term.view())?;
    let kept = [factor.kept_if(x.is_tracked()), x.kept_if(factor.is_tracked())];
    record("scale_shift", &[&x, &factor, &term], y, kept, |[factor, x], dy, to| {
        to.add_view(2, &dy.view())?;
        if let Some(x) = x {
            to.add(1, dy.try_mul(x.view())?)?;
        }
        factor.as_ref().map_or(Ok(()), |factor| to.add(0, dy * factor.view()))
    })
}

impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// As [`TensorBase::scale_shift`](crate::TensorBase::scale_shift).
    #[track_caller]
    pub fn scale_shift<A, B>(self, factor: A, term: B) -> Self
    where
        A: VarOperand<'t, T, Shape: BroadcastInto<S>>,
        B: VarOperand<'t, T, Shape: BroadcastInto<S>>,
    {
        Self::of("scale_shift", scale_shift(self, factor, term))
    }
}

impl<'t, T: Float> DynVar<'t, T> {
    /// As [`DynBase::scale_shift`](crate::DynBase::scale_shift).
    pub fn scale_shift(self, factor: impl VarOperand<'t, T>, term: impl VarOperand<'t, T>) -> Result<Self> {
        scale_shift(self, factor, term)
    }
}
