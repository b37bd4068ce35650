//! Operations that users define.

use alloc::{vec, vec::Vec};

use super::operand::Form;
use super::{DynVar, Held, Sink, Tape, Var, VarOf, VarOperand, record};
use crate::error::{OrPanic, Result, error};
use crate::shape::{AnyRank, Shape};
use crate::tensor::{Source, Target};
use crate::{DynTensor, Float};

const OP: &str = "custom";

type ViewOf<'a, T, S> = <S as Form>::View<'a, T>;
type TensorOf<T, S> = <S as Form>::Tensor<T>;

impl Tape {
    /// An operation of your own, on one variable or a tuple of up to four operands.
    ///
    /// `forward` gets a view of each input, and returns a tensor or a scalar. `backward` gets those views, a view of that
    /// result, and the result's gradient. It returns each input's gradient, as a `Tensor` or `DynTensor` of the input's
    /// shape. It runs later, so it must own what it captures. Views of several inputs, and their gradients, are tuples.
    ///
    /// # Panics
    /// If an input is on another tape. `backward` fails if a gradient has other lengths than its input.
    ///
    /// ```
    /// # use shapebound::{autodiff::*, prelude::*};
    /// /// Rounds, and passes the gradient on as if it had not.
    /// fn straight_through<'t, S: Shape>(x: Var<'t, f32, S>) -> Var<'t, f32, S> {
    ///     x.tape().custom(x, |x| x.round(), |_x, _y, dy| dy)
    /// }
    /// let tape = Tape::new();
    /// let x = tape.var(tensor![0.4, 2.6]);
    /// assert_eq!(straight_through(x).square().sum_all().backward().of(x), tensor![0.0, 6.0]);
    /// ```
    #[track_caller]
    pub fn custom<'t, T: Float, I: Inputs<'t, T>, R: VarOperand<'t, T>>(
        &'t self,
        inputs: I,
        forward: impl FnOnce(I::Views<'_>) -> R,
        backward: impl Fn(I::Views<'_>, ViewOf<'_, T, R::Shape>, TensorOf<T, R::Shape>) -> I::Gradients + 'static,
    ) -> VarOf<'t, T, R::Shape> {
        let inputs = inputs.hold_all().or_panic();
        let result = forward(I::views(&inputs).or_panic()).hold(OP).or_panic();
        // As one more input, this constant makes sure of the tape.
        let witness = self.constant(T::zero()).hold(OP).or_panic();
        let all: Vec<_> = inputs.iter().chain([&witness]).collect();
        let recorded = record(OP, &all, result.clone(), (inputs.clone(), result), move |(inputs, y), dy, to| {
            let (elements, dims) = dy.into_parts();
            let (y, dy) = (R::Shape::view(OP, y.view().clone())?, Target::adopt(OP, elements, &dims)?);
            I::add_all(backward(I::views(inputs)?, y, dy), to)
        });
        R::Shape::var(OP, recorded.or_panic()).or_panic()
    }
}

/// The inputs of a [`custom`](Tape::custom) operation: a variable, or a tuple of two to four [`VarOperand`]s. This trait
/// is sealed.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let (a, b) = (tape.var(tensor![1.0, 2.0]), tape.var(tensor![3.0, 4.0]));
/// let product = tape.custom((a, b), |(a, b)| a * b, |(a, b), _, dy| (&dy * b, dy * a));
/// assert_eq!(product.sum_all().backward().of(a), tensor![3.0, 4.0]);
/// ```
pub trait Inputs<'t, T> {
    /// A `View` or `DynView` of each.
    type Views<'a>
    where
        T: 'a;
    /// A `Tensor` or `DynTensor` for each.
    type Gradients;

    #[doc(hidden)]
    fn hold_all(self) -> Result<Vec<Held<'t, T>>>;
    #[doc(hidden)]
    fn views<'a>(held: &'a [Held<'_, T>]) -> Result<Self::Views<'a>>;
    #[doc(hidden)]
    fn add_all(gradients: Self::Gradients, to: &mut Sink<'_, T>) -> Result<()>;
}

fn add<T: Float>(to: &mut Sink<'_, T>, input: usize, gradient: impl Source<T>) -> Result<()> {
    if !to.wants(input) {
        return Ok(());
    }
    let dims = to.dims(input);
    if gradient.lengths().as_ref() != dims {
        let found = gradient.lengths();
        return Err(error!(Shape, OP, "input {input} has shape {dims:?}, but its gradient has {:?}", found.as_ref()));
    }
    to.add(input, DynTensor::from_parts(gradient.into_buffer(), dims))
}

macro_rules! inputs {
    ($([$($generics:tt)*] $inputs:ty: $($shape:ty, $at:tt $(.$field:tt)?);+ => $views:ty, $gradients:ty;)+) => {$(
        #[allow(unused_parens, clippy::needless_question_mark, reason = "one input is no tuple")]
        impl<'t, T: Float, $($generics)*> Inputs<'t, T> for $inputs {
            type Views<'a> = $views;
            type Gradients = $gradients;

            fn hold_all(self) -> Result<Vec<Held<'t, T>>> {
                Ok(vec![$(self$(.$field)?.hold(OP)?),+])
            }
            fn views<'a>(held: &'a [Held<'_, T>]) -> Result<Self::Views<'a>> {
                Ok(($(<$shape>::view(OP, held[$at].view().clone())?),+))
            }
            fn add_all(gradients: Self::Gradients, to: &mut Sink<'_, T>) -> Result<()> {
                $(add(to, $at, gradients$(.$field)?)?;)+
                Ok(())
            }
        }
    )+};
}

macro_rules! tuples {
    ($(($($input:ident $at:tt),+))+) => {$(
        inputs! {
            [$($input: VarOperand<'t, T>),+] ($($input,)+): $($input::Shape, $at .$at);+
                => ($(ViewOf<'a, T, $input::Shape>,)+), ($(TensorOf<T, $input::Shape>,)+);
        }
    )+};
}

inputs! {
    [S: Shape] Var<'t, T, S>: S, 0 => ViewOf<'a, T, S>, TensorOf<T, S>;
    [] DynVar<'t, T>: AnyRank, 0 => ViewOf<'a, T, AnyRank>, TensorOf<T, AnyRank>;
}
tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
}
