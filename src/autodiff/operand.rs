//! What an operation on variables takes, and the types that go with a fixed or a dynamic shape.

use core::marker::PhantomData;

use super::{DynVar, Held, Var};
use crate::error::Result;
use crate::exec::copy;
use crate::kinds::{DynStorage, Storage};
use crate::ops::follower::{Follower, Plain};
use crate::shape::{AnyRank, Claim, Never, Shape};
use crate::tensor::{Source, Stored, Target, same_named_lengths};
use crate::{DynBase, DynTensor, DynView, Float, Inline, Tensor, TensorBase, View};

/// What an operation on variables takes beside its receiver: a variable, or as a constant any tensor or one `T`. This
/// trait is sealed.
///
/// Nothing but an `Inline` passed by value is copied. A borrowed tensor stays borrowed while the result is in use, and an
/// owned one moves to the tape.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let (tape, frozen) = (Tape::new(), tensor![3.0, 4.0]);
/// let x = tape.var(tensor![1.0, 2.0]);
/// assert_eq!((x * &frozen + 1.0).sum_all().backward().of(x), frozen);
/// ```
#[diagnostic::on_unimplemented(
    message = "expected `{T}`, or a tensor or variable of `{T}`, found `{Self}`",
    label = "element types must be equal, and floats: write `2.0`, not `2`, or `T::lit(2.0)` where the type is generic",
    note = "`cast` a tensor of another type; a `Result` needs its `?` first, and a `Fused` its `to_tensor()`"
)]
pub trait VarOperand<'t, T>: Single {
    /// Its shape: `()` for a scalar, and [`AnyRank`] for a dynamic tensor or variable.
    type Shape: Form;
    #[doc(hidden)]
    type Follower: Follower;
    #[doc(hidden)]
    const LENS: &'static [Option<usize>] = Self::Shape::FIXED_LENS;

    #[doc(hidden)]
    fn hold(self, op: &'static str) -> Result<Held<'t, T>>;
}

/// One operand. It has no parameter, so the compiler can tell that a tuple is none.
pub trait Single: Sized {}

impl<X: Stored> Single for X {}
impl<T, S> Single for Var<'_, T, S> {}
impl<T, S> Single for &Var<'_, T, S> {}
impl<T> Single for DynVar<'_, T> {}
impl<T> Single for &DynVar<'_, T> {}
impl<T, S, K> Single for &&mut TensorBase<T, S, K> {}
impl<T, K> Single for &&mut DynBase<T, K> {}

/// A [`Var`] of shape `S`, or a [`DynVar`] if that is [`AnyRank`].
///
/// ```
/// # use shapebound::{autodiff::*, prelude::*};
/// let tape = Tape::new();
/// let _: VarOf<'_, f32, shape![2]> = tape.var(tensor![1.0, 2.0]);
/// ```
pub type VarOf<'t, T, S> = <S as Form>::Var<'t, T>;

/// A shape or `AnyRank`, as the types that have it.
pub trait Form {
    const FIXED_LENS: &'static [Option<usize>];
    type Var<'t, T: 't>: Copy;
    type View<'a, T: 'a>;
    type Tensor<T>: Target<T>;

    fn var<'t, T: Float>(op: &'static str, var: DynVar<'t, T>) -> Result<Self::Var<'t, T>>;
    fn view<'a, T>(op: &'static str, view: DynView<'a, T>) -> Result<Self::View<'a, T>>;
}

impl<S: Shape> Form for S {
    const FIXED_LENS: &'static [Option<usize>] = S::LENS;
    type Var<'t, T: 't> = Var<'t, T, S>;
    type View<'a, T: 'a> = View<'a, T, S>;
    type Tensor<T> = Tensor<T, S>;

    fn var<'t, T: Float>(op: &'static str, var: DynVar<'t, T>) -> Result<Var<'t, T, S>> {
        Var::new(op, var)
    }
    fn view<'a, T>(op: &'static str, view: DynView<'a, T>) -> Result<View<'a, T, S>> {
        View::from_strided(op, &view.into_strided())
    }
}

impl Form for AnyRank {
    const FIXED_LENS: &'static [Option<usize>] = &[];
    type Var<'t, T: 't> = DynVar<'t, T>;
    type View<'a, T: 'a> = DynView<'a, T>;
    type Tensor<T> = DynTensor<T>;

    fn var<'t, T: Float>(_: &'static str, var: DynVar<'t, T>) -> Result<DynVar<'t, T>> {
        Ok(var)
    }
    fn view<'a, T>(_: &'static str, view: DynView<'a, T>) -> Result<DynView<'a, T>> {
        Ok(view)
    }
}

/// Follows an operation of which an operand is a variable.
pub struct OnTape<'t>(PhantomData<&'t ()>);

impl Follower for OnTape<'_> {
    type Or<Other: Follower> = Self;
}

/// Holds two operands that are to be broadcast.
pub(super) fn hold_pair<'t, T: Float, A: VarOperand<'t, T>, B: VarOperand<'t, T>>(
    op: &'static str,
    a: A,
    b: B,
) -> Result<[Held<'t, T>; 2]> {
    let (a, b) = (a.hold(op)?, b.hold(op)?);
    same_named_lengths(op, (A::LENS, a.dims()), (B::LENS, b.dims()))?;
    Ok([a, b])
}

/// A row-major copy.
pub(super) fn copied<T: Clone, Out: Target<T>>(op: &'static str, source: &impl Source<T>) -> Result<Out> {
    Out::build(copy::cloned(op, source.strided(), source.lengths().as_ref()))
}

macro_rules! operands {
    ($([$($generics:tt)*] $operand:ty: $shape:ty, $follower:ty, |$own:ident, $op:pat_param| $held:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<'t, $($generics)* T: Float> VarOperand<'t, T> for $operand {
            type Shape = $shape;
            type Follower = $follower;

            #[inline]
            fn hold(self, $op: &'static str) -> Result<Held<'t, T>> {
                let $own = self;
                $held
            }
        }
    )+};
}
operands! {
    [] T: (), Plain, |value, _| Ok(Held::scalar(value));
    ['a: 't, S: Shape,] Var<'a, T, S>: S, OnTape<'a>, |var, op| var.into_dyn().hold(op);
    ['a: 't, S: Shape,] &Var<'a, T, S>: S, OnTape<'a>, |var, op| var.into_dyn().hold(op);
    ['a: 't,] DynVar<'a, T>: AnyRank, OnTape<'a>, |var, op| DynVar::hold(var, op);
    ['a: 't,] &DynVar<'a, T>: AnyRank, OnTape<'a>, |var, op| DynVar::hold(*var, op);
    [S: Shape,] Tensor<T, S>: S, Plain, |tensor, _| Ok(tensor.into_dyn().into());
    [S: Shape,] Inline<T, S>: S, Plain, |inline, op| copied::<T, DynTensor<T>>(op, &inline).map(Held::from);
    ['a: 't, S: Shape,] View<'a, T, S>: S, Plain, |view, _| Ok(view.into_dyn().into());
    ['a: 't, S: Shape, K: Storage<T, S>,] &'a TensorBase<T, S, K>: S, Plain, |tensor, _| Ok(tensor.view().into_dyn().into());
    ['a: 't, S: Shape, K: Storage<T, S>,] &'a mut TensorBase<T, S, K>: S, Plain, |tensor, op| (&*tensor).hold(op);
    ['a: 't, S: Shape, K: Storage<T, S>,] &&'a TensorBase<T, S, K>: S, Plain, |tensor, op| (*tensor).hold(op);
    ['a: 't, S: Shape, K: Storage<T, S>,] &'a &mut TensorBase<T, S, K>: S, Plain, |tensor, op| (&**tensor).hold(op);
    [] DynTensor<T>: AnyRank, Plain, |tensor, _| Ok(tensor.into());
    ['a: 't,] DynView<'a, T>: AnyRank, Plain, |view, _| Ok(view.into());
    ['a: 't, K: DynStorage<T>,] &'a DynBase<T, K>: AnyRank, Plain, |tensor, _| Ok(DynBase::view(tensor).into());
    ['a: 't, K: DynStorage<T>,] &'a mut DynBase<T, K>: AnyRank, Plain, |tensor, op| (&*tensor).hold(op);
    ['a: 't, K: DynStorage<T>,] &&'a DynBase<T, K>: AnyRank, Plain, |tensor, op| (*tensor).hold(op);
    ['a: 't, K: DynStorage<T>,] &'a &mut DynBase<T, K>: AnyRank, Plain, |tensor, op| (&**tensor).hold(op);
}

// Never applies. Without it the compiler would take a wrong operand of `tape.var` for a scalar, and report that twice.
#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<'t, T, X: Single> VarOperand<'t, T> for X
where
    Never<X>: Claim,
{
    type Shape = ();
    type Follower = Plain;

    fn hold(self, _: &'static str) -> Result<Held<'t, T>> {
        unreachable!("this impl never applies")
    }
}
