//! Projections by frozen weights of any kind, and by weights that are variables.

use super::products::{add_product, with_rows};
use super::{DynVar, Held, Var, VarOperand, record};
use crate::error::Result;
use crate::exec::project as exec;
use crate::exec::weights::{Blocks, Encoding, Floats};
use crate::ops::FloatKind;
use crate::shape::{AnyRank, Project, Shape};
use crate::storage::Strided;
use crate::tensor::{Source, Target};
use crate::{DynQuantized, DynQuantizedView, DynTensor, DynView, Inline, Quantization, Quantized, QuantizedView};
use crate::{Tensor, View, WeightOperand};

const OP: &str = "project";

/// What [`Var::project`] takes: a variable of `f32`, or as a constant any weight that a tensor's `project` takes. This
/// trait is sealed.
///
/// ```
/// # use shapebound::{autodiff::*, prelude::*};
/// fn head<'t>(x: DynVar<'t, f32>, weight: impl VarWeight<'t>) -> shapebound::Result<DynVar<'t, f32>> {
///     x.project(weight)
/// }
/// let tape = Tape::new();
/// assert_eq!(head(tape.var(tensor![3.0, 4.0]).into_dyn(), tensor![[1.0, 1.0]])?.item()?, 7.0);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot project with a weight of type `{Self}`",
    label = "expected a variable of `f32`, a matrix of `f32`, `bf16` or `f16`, or a `Quantized`",
    note = "for other element types, write `x.matmul(weight.t())`"
)]
pub trait VarWeight<'t>: Sized {
    /// Its shape, which is [`AnyRank`] for a dynamic one.
    type Shape;

    #[doc(hidden)]
    fn applied_to(self, x: Held<'t, f32>) -> Result<DynVar<'t, f32>>;
}

fn by_variable<'t>(x: Held<'t, f32>, weight: Held<'t, f32>) -> Result<DynVar<'t, f32>> {
    let kept = [x.kept_if(weight.is_tracked()), weight.kept_if(x.is_tracked())];
    record(OP, &[&x, &weight], x.view().project(weight.view())?, kept, |[x, weight], dy, to| {
        let dy = &dy.view();
        if let Some(x) = x {
            with_rows([dy, x.view()], |[dy, x]| add_product(to, 1, &dy.t()?, &x))?;
        }
        weight.as_ref().map_or(Ok(()), |weight| to.add(0, dy.matmul(weight.view())?))
    })
}

fn by_lent<'t, E: Encoding>(x: Held<'t, f32>, units: Strided<'t, E::Unit>) -> Result<DynVar<'t, f32>> {
    let y = DynTensor::build(exec::project::<E>(&x.strided(), &units)?)?;
    record(OP, &[&x], y, units, |units, dy, to| to.add(0, backward::<E>(&dy, units)?))
}

fn by_owned<'t, E: Encoding>(x: Held<'t, f32>, units: DynTensor<E::Unit>) -> Result<DynVar<'t, f32>> {
    let y = DynTensor::build(exec::project::<E>(&x.strided(), &units.strided())?)?;
    record(OP, &[&x], y, (), move |(), dy, to| to.add(0, backward::<E>(&dy, &units.strided())?))
}

fn backward<E: Encoding>(dy: &DynTensor<f32>, units: &Strided<'_, E::Unit>) -> Result<DynTensor<f32>> {
    Target::build(exec::project_back::<E>(&dy.strided(), units))
}

macro_rules! weights {
    ($([$($generics:tt)*] $type:ty: $shape:ty, |$x:ident, $weight:ident| $result:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<'t, $($generics)*> VarWeight<'t> for $type {
            type Shape = $shape;

            fn applied_to(self, $x: Held<'t, f32>) -> Result<DynVar<'t, f32>> {
                let $weight = self;
                $result
            }
        }
    )+};
}
weights! {
    ['a: 't, S: Shape] Var<'a, f32, S>: S, |x, weight| by_variable(x, weight.hold(OP)?);
    ['a: 't, S: Shape] &Var<'a, f32, S>: S, |x, weight| by_variable(x, weight.hold(OP)?);
    ['a: 't] DynVar<'a, f32>: AnyRank, |x, weight| by_variable(x, weight.hold(OP)?);
    ['a: 't] &DynVar<'a, f32>: AnyRank, |x, weight| by_variable(x, weight.hold(OP)?);
    ['a: 't, W: WeightOperand] &'a W: W::Shape, |x, weight| by_lent::<W::Encoding>(x, W::stored_units(weight));
    ['a: 't, T: FloatKind, S: Shape] View<'a, T, S>: S, |x, weight| weight.into_dyn().applied_to(x);
    ['a: 't, T: FloatKind] DynView<'a, T>: AnyRank, |x, weight| by_lent::<Floats<T>>(x, weight.into_strided());
    [T: FloatKind, S: Shape] Inline<T, S>: S, |x, weight| weight.into_dyn().applied_to(x);
    [T: FloatKind, S: Shape] Tensor<T, S>: S, |x, weight| weight.into_dyn().applied_to(x);
    [T: FloatKind] DynTensor<T>: AnyRank, |x, weight| by_owned::<Floats<T>>(x, weight);
    ['a: 't, Q: Quantization, S: Shape] QuantizedView<'a, Q, S>: S, |x, weight| weight.into_dyn().applied_to(x);
    ['a: 't, Q: Quantization] DynQuantizedView<'a, Q>: AnyRank, |x, weight| by_lent::<Blocks<Q>>(x, weight.into_byte_rows());
    [Q: Quantization, S: Shape] Quantized<Q, S>: S, |x, weight| weight.into_dyn().applied_to(x);
    [Q: Quantization] DynQuantized<Q>: AnyRank, |x, weight| by_owned::<Blocks<Q>>(x, weight.into_byte_tensor());
}

/// # Projecting with narrow weights
impl<'t, S: Shape> Var<'t, f32, S> {
    /// As [`TensorBase::project`](crate::TensorBase::project). A frozen weight is never widened whole, in either pass, and
    /// the gradient ignores the rounding of the inputs.
    ///
    /// ```
    /// # use shapebound::{Q4, autodiff::Tape, prelude::*};
    /// let (tape, frozen) = (Tape::new(), Tensor::<f32, shape![3, 32]>::ones().quantize::<Q4>());
    /// let x = tape.var(Tensor::<f32, shape![32]>::zeros());
    /// assert_eq!(x.project(&frozen).sum_all().backward().of(x).to_vec(), [3.0; 32]);
    /// ```
    #[track_caller]
    pub fn project<W: VarWeight<'t>>(self, weight: W) -> Var<'t, f32, <S as Project<W::Shape>>::Out>
    where
        S: Project<W::Shape>,
    {
        Var::of(OP, self.into_dyn().project(weight))
    }
}

/// # Projecting with narrow weights
impl<'t> DynVar<'t, f32> {
    /// As [`Var::project`], with the errors of [`DynBase::project`](crate::DynBase::project).
    pub fn project(self, weight: impl VarWeight<'t>) -> Result<Self> {
        weight.applied_to(self.hold(OP)?)
    }
}
