//! Putting tensors on a tape, and freeing values early.

use alloc::{boxed::Box, vec::Vec};
use core::fmt;

use super::graph::Role;
use super::operand::Form;
use super::{DynVar, Tape, Var, VarOf, VarOperand};
use crate::error::OrPanic;
use crate::{Float, Shape};

impl Tape {
    /// An empty tape.
    ///
    /// ```
    /// assert!(!shapebound::autodiff::Tape::new().var(1.0).is_constant());
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// A tape whose [`var`](Self::var) gives constants, so that a forward function records nothing.
    ///
    /// ```
    /// assert!(shapebound::autodiff::Tape::inference().var(1.0).is_constant());
    /// ```
    #[doc(alias = "no_grad")]
    pub fn inference() -> Self {
        let mut tape = Self::without_dropout();
        tape.is_inference = true;
        tape
    }

    /// Whether it was made by [`inference`](Self::inference).
    ///
    /// ```
    /// assert!(!shapebound::autodiff::Tape::new().is_inference());
    /// ```
    pub fn is_inference(&self) -> bool {
        self.is_inference
    }

    /// A variable, whose gradient `backward` will find. It borrows a reference or a view, and takes over an owned tensor.
    /// A dynamic tensor gives a [`DynVar`].
    ///
    /// ```
    /// # use shapebound::{autodiff::*, prelude::*};
    /// let (tape, weight) = (Tape::new(), tensor![1.0, 2.0]);
    /// let w: Var<'_, f32, shape![2]> = tape.var(&weight);
    /// assert_eq!(w.value().as_slice().unwrap().as_ptr(), weight.as_slice().unwrap().as_ptr());
    /// ```
    #[doc(alias = "requires_grad")]
    #[track_caller]
    pub fn var<'t, T: Float, R: VarOperand<'t, T>>(&'t self, value: R) -> VarOf<'t, T, R::Shape> {
        let value = value.hold("var").or_panic();
        let role = if self.is_inference { Role::Constant } else { Role::Variable { is_lent: value.is_lent() } };
        R::Shape::var("var", self.push(value, role, Box::default())).or_panic()
    }

    /// As [`var`](Self::var), with no gradient. Only the receiver of a method needs this: elsewhere a plain tensor is a
    /// constant already.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let (tape, x) = (Tape::new(), tensor![[3.0, 4.0]]);
    /// let w = tape.var(tensor![1.0, 2.0]);
    /// assert_eq!(tape.constant(&x).matmul(w).sum_all().backward().of(w), tensor![3.0, 4.0]);
    /// ```
    #[track_caller]
    pub fn constant<'t, T: Float, R: VarOperand<'t, T>>(&'t self, value: R) -> VarOf<'t, T, R::Shape> {
        R::Shape::var("constant", self.push(value.hold("constant").or_panic(), Role::Constant, Box::default()))
            .or_panic()
    }

    /// Runs `body`, and then frees each value that it made, unless it returns that value or a gradient needs it. Put it
    /// around each layer of a deep model. Gradients pass through it as they would without it.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let tape = Tape::inference();
    /// let mut x = tape.constant(tensor![1.0, -1.0]);
    /// for _ in 0..3 {
    ///     x = tape.scope(|| x + (x * 0.5).relu());
    /// }
    /// assert_eq!(x.value(), tensor![3.375, -1.0]);
    /// ```
    pub fn scope<V: Vars>(&self, body: impl FnOnce() -> V) -> V {
        let (first, results, mut spared) = (self.len(), body(), Vec::new());
        results.spare(&mut Spared(&mut spared));
        self.release_from(first, spared);
        results
    }

    fn release_from(&self, first: usize, mut spared: Vec<usize>) {
        spared.sort_unstable();
        (first..self.len()).filter(|index| spared.binary_search(index).is_err()).for_each(|index| self.release(index));
    }
}

impl fmt::Debug for Tape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tape").field("values", &self.len()).field("is_inference", &self.is_inference).finish()
    }
}

/// What a [`scope`](Tape::scope) may return: a variable, or an array, `Vec`, `Option`, `Result` or tuple of up to four of
/// them. This trait is sealed.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![1.0, 2.0]);
/// let (double, square) = tape.scope(|| (x + x, x * x));
/// assert_eq!((double + square).value(), tensor![3.0, 8.0]);
/// ```
#[diagnostic::on_unimplemented(
    message = "a scope cannot return `{Self}`",
    label = "return a variable, or an array, `Vec`, `Option`, `Result` or tuple of up to four"
)]
pub trait Vars {
    #[doc(hidden)]
    fn spare(&self, spared: &mut Spared<'_>);
}

/// The places on the tape of what a scope returns.
pub struct Spared<'a>(&'a mut Vec<usize>);

macro_rules! vars {
    ($([$($generics:tt)*] $type:ty, |$own:pat_param, $spared:pat_param| $body:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Vars for $type {
            fn spare(&self, $spared: &mut Spared<'_>) {
                let $own = self;
                $body
            }
        }
    )+};
}
vars! {
    [T: Float] DynVar<'_, T>, |var, spared| {
        let node = var.parts().1;
        node.claim.strengthen();
        spared.0.push(node.index);
    };
    [T: Float, S: Shape] Var<'_, T, S>, |var, spared| var.into_dyn().spare(spared);
    [] (), |_, _| ();
    [V: Vars] Option<V>, |all, spared| all.iter().for_each(|each| each.spare(spared));
    [V: Vars, E] Result<V, E>, |all, spared| all.iter().for_each(|each| each.spare(spared));
    [V: Vars] Vec<V>, |all, spared| all.iter().for_each(|each| each.spare(spared));
    [V: Vars, const N: usize] [V; N], |all, spared| all.iter().for_each(|each| each.spare(spared));
    [A: Vars, B: Vars] (A, B), |(a, b), spared| _ = (a.spare(spared), b.spare(spared));
    [A: Vars, B: Vars, C: Vars] (A, B, C), |(a, b, c), spared| _ = (a.spare(spared), b.spare(spared), c.spare(spared));
    [A: Vars, B: Vars, C: Vars, D: Vars] (A, B, C, D), |(a, b, c, d), spared| {
        _ = (a.spare(spared), b.spare(spared), c.spare(spared), d.spare(spared));
    };
}
