//! Views that reorder, reshape or retype, and the one rule of all views.
//!
//! A view of a tracked value does to a [`Selection`] of that value's gradient what it does to the value's layout. It needs
//! no gradient of its own, however many views there are.

use alloc::boxed::Box;

use super::graph::Role;
use super::operand::copied;
use super::{DynVar, Held, Var, record};
use crate::error::{OrPanic, Result};
use crate::layout::{PerAxis, Relayout, rules, views};
use crate::ops::views::inferred;
use crate::shape::{Axis, BroadcastInto, Dim, Fit, Fixed, FixedShape, Flatten, MoveAxis, NewAxis, Permute};
use crate::shape::{Reshape, Shape, Squeeze, Transpose, Unit, at_build};
use crate::storage::Selection;
use crate::tensor::same_named_lengths;
use crate::{DynTensor, Float, axes};

type Change<'c> = &'c dyn Fn(&'static str, Relayout<'_>) -> Result<()>;

impl<'t, T: Float> DynVar<'t, T> {
    /// A view. `change` may be called again, on another layout of the same lengths.
    pub(super) fn viewed(
        self,
        op: &'static str,
        change: impl Fn(&'static str, Relayout<'_>) -> Result<()>,
    ) -> Result<Self> {
        self.viewed_by(op, &change)
    }

    fn viewed_by(self, op: &'static str, change: Change<'_>) -> Result<Self> {
        let whole = self.hold(op)?;
        let (value, (tape, node)) = (whole.changed(|view| change(op, view.relayout()))?, self.parts());
        let (base, mut part) = match &node.role {
            Role::Constant => return Ok(self.constant_of(value).released()),
            Role::View(part) => (node.inputs[0], part.clone()),
            _ => (Some(node), Box::new(Selection::whole(node.dims()))),
        };
        match (change(op, part.relayout()), &node.role) {
            (Ok(()), _) => Ok(tape.push(value, Role::View(part), Box::new([base])).released()),
            // The value's strides allow a reshape that those of the gradient do not.
            (Err(_), Role::View(_)) => passed_on(op, &whole, whole.clone())?.viewed_by(op, change),
            (Err(error), _) => Err(error),
        }
    }

    /// A view leaves it to its base to keep the elements.
    fn released(self) -> Self {
        self.parts().1.release();
        self
    }

    /// A view if the strides allow it, and else a copy.
    pub(super) fn reshaped(self, op: &'static str, dims: &[usize]) -> Result<Self> {
        rules::reshape(op, self.dims(), dims)?;
        self.viewed(op, |op, mut window| window.reshape(op, dims)).or_else(|_| {
            let x = self.hold(op)?;
            let copy: DynTensor<T> = copied(op, x.view())?;
            passed_on(op, &x, DynTensor::from_parts(copy.into_vec(), dims).into())
        })
    }

    pub(super) fn stretched(self, op: &'static str, dims: &[usize]) -> Result<Self> {
        let x = self.hold(op)?;
        passed_on(op, &x, x.changed(|view| view.broadcast_to(op, dims))?)
    }
}

/// Records `y`, which has the elements of `x` in row-major order, or is `x` broadcast.
fn passed_on<'t, T: Float>(op: &'static str, x: &Held<'t, T>, y: Held<'t, T>) -> Result<DynVar<'t, T>> {
    record(op, &[x], y, (), |_, dy, to| to.add(0, dy))
}

/// # Views
///
/// A view copies nothing, unless it is a reshape that no strides can express. Since a variable is `Copy`, each `into_` form
/// is the same as the plain one.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![[1.0, 2.0], [3.0, 4.0]]);
/// let loss = x.t().flatten().dot(tensor![1.0, 2.0, 3.0, 4.0]);
/// assert_eq!(loss.backward().of(x), tensor![[1.0, 3.0], [2.0, 4.0]]);
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    #[track_caller]
    fn reshaped<To: Shape>(self, op: &'static str) -> Var<'t, T, To> {
        Var::of(op, inferred::<S, To>(op, self.shape()).and_then(|dims| self.into_dyn().reshaped(op, dims.as_ref())))
    }

    /// As [`TensorBase::t`](crate::TensorBase::t).
    #[track_caller]
    pub fn t<Out: Shape>(self) -> Var<'t, T, Out>
    where
        S: Transpose<-2, -1, Out = Out>,
    {
        Var::of("t", self.into_dyn().t())
    }

    /// As [`TensorBase::transpose`](crate::TensorBase::transpose).
    #[track_caller]
    pub fn transpose<const A: isize, const B: isize>(self) -> Var<'t, T, <S as Transpose<A, B>>::Out>
    where
        S: Transpose<A, B>,
    {
        Var::of("transpose", self.into_dyn().transpose(A, B))
    }

    /// As [`TensorBase::moveaxis`](crate::TensorBase::moveaxis).
    #[track_caller]
    pub fn moveaxis<const FROM: isize, const TO: isize>(self) -> Var<'t, T, <S as MoveAxis<FROM, TO>>::Out>
    where
        S: MoveAxis<FROM, TO>,
    {
        Var::of("moveaxis", self.into_dyn().moveaxis(FROM, TO))
    }

    /// As [`TensorBase::flip`](crate::TensorBase::flip).
    #[track_caller]
    pub fn flip<const AXIS: isize>(self) -> Self
    where
        S: Axis<AXIS>,
    {
        Var::of("flip", self.into_dyn().flip(AXIS))
    }

    /// As [`TensorBase::reshape`](crate::TensorBase::reshape).
    #[track_caller]
    pub fn reshape<To: Shape>(self) -> Var<'t, T, To>
    where
        S: Reshape<To>,
    {
        self.reshaped("reshape")
    }

    /// As [`TensorBase::reshape_as`](crate::TensorBase::reshape_as).
    #[track_caller]
    pub fn reshape_as<To: Shape>(self) -> Var<'t, T, To> {
        const { at_build::reshape(S::LENS, To::LENS) };
        at_build::keep_the_call!(S);
        self.reshaped("reshape_as")
    }

    /// As [`TensorBase::reshape_in`](crate::TensorBase::reshape_in).
    #[track_caller]
    pub fn reshape_in<To: Shape>(self, shape: To) -> Var<'t, T, To> {
        Var::of("reshape_in", self.into_dyn().reshaped("reshape_in", shape.dims().as_ref()))
    }

    /// As [`reshape`](Self::reshape).
    #[track_caller]
    pub fn into_reshape<To: Shape>(self) -> Var<'t, T, To>
    where
        S: Reshape<To>,
    {
        self.reshaped("into_reshape")
    }

    /// As [`reshape_as`](Self::reshape_as).
    #[track_caller]
    pub fn into_reshape_as<To: Shape>(self) -> Var<'t, T, To> {
        const { at_build::reshape(S::LENS, To::LENS) };
        at_build::keep_the_call!(S);
        self.reshaped("into_reshape_as")
    }

    /// As [`reshape_in`](Self::reshape_in).
    #[track_caller]
    pub fn into_reshape_in<To: Shape>(self, shape: To) -> Var<'t, T, To> {
        self.reshape_in(shape)
    }

    /// As [`TensorBase::flatten`](crate::TensorBase::flatten).
    #[track_caller]
    pub fn flatten<Out: Shape>(self) -> Var<'t, T, Out>
    where
        S: Flatten<0, Out = Out>,
    {
        self.flatten_from::<0>()
    }

    /// As [`TensorBase::flatten_from`](crate::TensorBase::flatten_from).
    #[track_caller]
    pub fn flatten_from<const AXIS: isize>(self) -> Var<'t, T, <S as Flatten<AXIS>>::Out>
    where
        S: Flatten<AXIS>,
    {
        Var::of("flatten", self.into_dyn().reshaped("flatten", &views::flattened(self.dims().as_ref(), S::AXIS_INDEX)))
    }

    /// As [`TensorBase::fit`](crate::TensorBase::fit).
    #[track_caller]
    pub fn fit<To: Shape>(self) -> Var<'t, T, To>
    where
        S: Fit<To>,
    {
        Var::new("fit", self.into_dyn()).or_panic()
    }

    /// As [`fit`](Self::fit).
    #[track_caller]
    pub fn into_fit<To: Shape>(self) -> Var<'t, T, To>
    where
        S: Fit<To>,
    {
        self.fit()
    }

    /// As [`TensorBase::try_fit`](crate::TensorBase::try_fit).
    pub fn try_fit<To: Shape>(self) -> Result<Var<'t, T, To>> {
        Var::new("try_fit", self.into_dyn())
    }

    /// As [`TensorBase::squeeze`](crate::TensorBase::squeeze).
    #[track_caller]
    pub fn squeeze<const AXIS: isize>(self) -> Var<'t, T, <S as Squeeze<AXIS>>::Out>
    where
        S: Squeeze<AXIS>,
    {
        Var::of("squeeze", self.into_dyn().squeeze(AXIS))
    }

    /// As [`TensorBase::unsqueeze`](crate::TensorBase::unsqueeze).
    #[track_caller]
    pub fn unsqueeze<const AXIS: isize>(self) -> Var<'t, T, S::With<Fixed<1>>>
    where
        S: NewAxis<AXIS>,
    {
        Var::of("unsqueeze", self.into_dyn().unsqueeze(AXIS))
    }

    /// As [`TensorBase::new_axis`](crate::TensorBase::new_axis).
    #[track_caller]
    pub fn new_axis<const AXIS: isize>(self) -> Var<'t, T, S::With<Unit>>
    where
        S: NewAxis<AXIS>,
    {
        Var::of("new_axis", self.into_dyn().unsqueeze(AXIS))
    }

    /// As [`squeeze`](Self::squeeze).
    #[track_caller]
    pub fn into_squeeze<const AXIS: isize>(self) -> Var<'t, T, <S as Squeeze<AXIS>>::Out>
    where
        S: Squeeze<AXIS>,
    {
        self.squeeze::<AXIS>()
    }

    /// As [`unsqueeze`](Self::unsqueeze).
    #[track_caller]
    pub fn into_unsqueeze<const AXIS: isize>(self) -> Var<'t, T, S::With<Fixed<1>>>
    where
        S: NewAxis<AXIS>,
    {
        self.unsqueeze::<AXIS>()
    }

    /// As [`new_axis`](Self::new_axis).
    #[track_caller]
    pub fn into_new_axis<const AXIS: isize>(self) -> Var<'t, T, S::With<Unit>>
    where
        S: NewAxis<AXIS>,
    {
        self.new_axis::<AXIS>()
    }

    /// As [`TensorBase::broadcast_to`](crate::TensorBase::broadcast_to).
    #[track_caller]
    pub fn broadcast_to<To: FixedShape>(self) -> Var<'t, T, To>
    where
        S: BroadcastInto<To>,
    {
        self.broadcast_to_in(To::SHAPE)
    }

    /// As [`TensorBase::broadcast_to_in`](crate::TensorBase::broadcast_to_in).
    #[track_caller]
    pub fn broadcast_to_in<To: Shape>(self, shape: To) -> Var<'t, T, To>
    where
        S: BroadcastInto<To>,
    {
        let (op, dims) = ("broadcast_to", shape.dims());
        same_named_lengths(op, (S::LENS, self.dims().as_ref()), (To::LENS, dims.as_ref())).or_panic();
        Var::of(op, self.into_dyn().broadcast_to(dims.as_ref()))
    }
}

macro_rules! permutes {
    ($($shape:ty: $($dim:ident $axis:ident),+ where $($rule:tt)+)?) => {$(
        impl<'t, T: Float, $($dim: Dim),+> Var<'t, T, $shape> {
            /// As [`TensorBase::permute`](crate::TensorBase#permuting-axes).
            #[track_caller]
            pub fn permute<$(const $axis: isize),+>(self) -> Var<'t, T, <$shape as Permute<axes![$($axis),+]>>::Out>
            where
                $($rule)+,
            {
                Var::of("permute", self.into_dyn().permute(&[$($axis),+]))
            }
        }
    )?};
}
// Each bound stands here to keep its error short.
permutes!((A,): A U where (A,): Permute<axes![U]>);
permutes!((A, B): A U, B V where (A, B): Permute<axes![U, V]>);
permutes!((A, B, C): A U, B V, C W where (A, B, C): Permute<axes![U, V, W]>);
permutes!((A, B, C, D): A U, B V, C W, D X where (A, B, C, D): Permute<axes![U, V, W, X]>);
permutes!((A, B, C, D, E): A U, B V, C W, D X, E Y where (A, B, C, D, E): Permute<axes![U, V, W, X, Y]>);
permutes!((A, B, C, D, E, F): A U, B V, C W, D X, E Y, F Z where (A, B, C, D, E, F): Permute<axes![U, V, W, X, Y, Z]>);

/// # Views
impl<T: Float> DynVar<'_, T> {
    /// As [`DynBase::permute`](crate::DynBase::permute).
    pub fn permute(self, axes: &[isize]) -> Result<Self> {
        self.viewed("permute", |op, mut window| window.permute(op, axes))
    }

    /// As [`DynBase::t`](crate::DynBase::t).
    pub fn t(self) -> Result<Self> {
        self.viewed("t", |op, window| views::transpose(op, window, -2, -1))
    }

    /// As [`DynBase::transpose`](crate::DynBase::transpose).
    pub fn transpose(self, a: isize, b: isize) -> Result<Self> {
        self.viewed("transpose", |op, window| views::transpose(op, window, a, b))
    }

    /// As [`DynBase::moveaxis`](crate::DynBase::moveaxis).
    pub fn moveaxis(self, from: isize, to: isize) -> Result<Self> {
        self.viewed("moveaxis", |op, window| views::moveaxis(op, window, from, to))
    }

    /// As [`DynBase::flip`](crate::DynBase::flip).
    pub fn flip(self, axis: isize) -> Result<Self> {
        self.viewed("flip", |op, window| views::flip(op, window, axis))
    }

    /// As [`DynBase::reshape`](crate::DynBase::reshape).
    pub fn reshape(self, dims: &[usize]) -> Result<Self> {
        self.reshaped("reshape", dims)
    }

    /// As [`reshape`](Self::reshape).
    pub fn into_reshape(self, dims: &[usize]) -> Result<Self> {
        self.reshaped("into_reshape", dims)
    }

    /// As [`DynBase::flatten`](crate::DynBase::flatten).
    #[track_caller]
    pub fn flatten(self) -> Self {
        self.reshaped("flatten", &[self.len()]).or_panic()
    }

    /// As [`DynBase::flatten_from`](crate::DynBase::flatten_from).
    pub fn flatten_from(self, axis: isize) -> Result<Self> {
        let axis = rules::axis("flatten_from", self.dims(), axis)?;
        self.reshaped("flatten_from", &views::flattened(self.dims(), axis))
    }

    /// As [`DynBase::squeeze`](crate::DynBase::squeeze).
    pub fn squeeze(self, axis: isize) -> Result<Self> {
        self.viewed("squeeze", |op, window| views::squeeze(op, window, axis))
    }

    /// As [`DynBase::squeeze_all`](crate::DynBase::squeeze_all).
    #[track_caller]
    pub fn squeeze_all(self) -> Self {
        let dims: PerAxis<usize> = self.dims().iter().copied().filter(|&len| len != 1).collect();
        self.reshaped("squeeze_all", &dims).or_panic()
    }

    /// As [`DynBase::unsqueeze`](crate::DynBase::unsqueeze).
    pub fn unsqueeze(self, axis: isize) -> Result<Self> {
        self.viewed("unsqueeze", |op, window| views::unsqueeze(op, window, axis))
    }

    /// As [`DynBase::broadcast_to`](crate::DynBase::broadcast_to).
    pub fn broadcast_to(self, dims: &[usize]) -> Result<Self> {
        self.stretched("broadcast_to", dims)
    }
}
