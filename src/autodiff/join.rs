//! Concatenating and stacking.

use alloc::{vec, vec::Vec};

use super::operand::OnTape;
use super::{DynVar, Held, Var, VarOperand, record};
use crate::error::Result;
use crate::exec::join;
use crate::layout::rules;
use crate::ops::follower::{Follower, Plain};
use crate::sealed::Sealed;
use crate::shape::{Axis, Cat, CatAll, CatAllAs, Dyn, NewAxis, Shape, ShapeList, Stack, at_build};
use crate::tensor::Target;
use crate::{DynTensor, Float};

fn cat<'t, T: Float>(op: &'static str, parts: impl Parts<'t, T>, axis: isize) -> Result<DynVar<'t, T>> {
    joined(op, parts.hold_all(op)?, axis, false)
}

fn stack<'t, T: Float>(op: &'static str, parts: impl Parts<'t, T>, axis: isize) -> Result<DynVar<'t, T>> {
    joined(op, parts.hold_all(op)?, axis, true)
}

fn joined<'t, T: Float>(op: &'static str, parts: Vec<Held<'t, T>>, axis: isize, is_new: bool) -> Result<DynVar<'t, T>> {
    let list: Vec<_> = parts.iter().map(Held::strided).collect();
    let y = if is_new {
        DynTensor::build(join::stack(op, list, axis)?)?
    } else {
        DynTensor::build(join::cat(op, list, axis)?)?
    };
    let place = rules::axis(op, y.dims(), axis)?;
    let lens: Vec<_> = parts.iter().map(|part| if is_new { 1 } else { part.dims()[place] }).collect();
    record(op, &parts.iter().collect::<Vec<_>>(), y, (), move |_, dy, to| {
        for (input, part) in dy.split(axis, &lens)?.into_iter().enumerate() {
            to.add_view(input, &if is_new { part.squeeze(axis)? } else { part })?;
        }
        Ok(())
    })
}

/// A tuple, array or slice of operands.
pub trait Parts<'t, T>: Sized {
    type Shapes;
    type Follower;

    fn hold_all(self, op: &'static str) -> Result<Vec<Held<'t, T>>>;
}

impl<'t, T, P: VarOperand<'t, T>, const N: usize> Parts<'t, T> for [P; N] {
    type Shapes = [P::Shape; N];
    type Follower = P::Follower;

    fn hold_all(self, op: &'static str) -> Result<Vec<Held<'t, T>>> {
        self.into_iter().map(|part| part.hold(op)).collect()
    }
}

/// A run-time number of operands.
struct Listed<'a, P>(&'a [P]);

impl<'t, T, P: VarOperand<'t, T> + Copy> Parts<'t, T> for Listed<'_, P> {
    type Shapes = ();
    type Follower = P::Follower;

    fn hold_all(self, op: &'static str) -> Result<Vec<Held<'t, T>>> {
        self.0.iter().map(|&part| part.hold(op)).collect()
    }
}

macro_rules! follower {
    () => { Plain };
    ($first:ident $($rest:ident)*) => { <$first::Follower as Follower>::Or<follower!($($rest)*)> };
}

macro_rules! tuples {
    ($(($($part:ident $at:tt),+))+) => {$(
        impl<'t, T, $($part: VarOperand<'t, T>),+> Parts<'t, T> for ($($part,)+) {
            type Shapes = ($($part::Shape,)+);
            type Follower = follower!($($part)+);

            fn hold_all(self, op: &'static str) -> Result<Vec<Held<'t, T>>> {
                Ok(vec![$(self.$at.hold(op)?),+])
            }
        }
    )+};
}

tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

/// [`Concat`](crate::Concat) for a variable. The prelude brings its methods. This trait is sealed.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![1.0, 2.0]);
/// assert_eq!(x.cat::<0>(tensor![3.0]).prod_all().backward().of(x), tensor![6.0, 3.0]);
/// ```
pub trait VarConcat<'t, T, S: Shape, R: VarOperand<'t, T>> {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// As [`Concat::cat`](crate::Concat::cat).
    #[track_caller]
    fn cat<const AXIS: isize>(self, other: R) -> Var<'t, T, <S as Cat<R::Shape, AXIS>>::Out>
    where
        S: Cat<R::Shape, AXIS>;

    /// As [`Concat::cat_as`](crate::Concat::cat_as).
    #[track_caller]
    fn cat_as<const AXIS: isize, Out: Shape>(self, other: R) -> Var<'t, T, Out>
    where
        (S, R::Shape): CatAllAs<AXIS, Out>;
}

impl<'t, T: Float, S: Shape, R: VarOperand<'t, T>> VarConcat<'t, T, S, R> for Var<'t, T, S> {
    const SEALED: Sealed = Sealed;

    fn cat<const AXIS: isize>(self, other: R) -> Var<'t, T, <S as Cat<R::Shape, AXIS>>::Out>
    where
        S: Cat<R::Shape, AXIS>,
    {
        Var::of("cat", self.into_dyn().cat(AXIS, other))
    }

    fn cat_as<const AXIS: isize, Out: Shape>(self, other: R) -> Var<'t, T, Out>
    where
        (S, R::Shape): CatAllAs<AXIS, Out>,
    {
        const { at_build::cat(<(S, R::Shape)>::SHAPES, 2, <(S, R::Shape)>::AXIS_INDEX, Out::LENS) };
        at_build::keep_the_call!(S);
        Var::of("cat_as", cat("cat_as", (self, other), AXIS))
    }
}

/// [`Join`](crate::Join) for an array of variables, or a tuple that has one. The prelude brings its methods. This trait is
/// sealed.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![1.0, 2.0]);
/// assert_eq!((tensor![3.0, 4.0], x).stack::<0>().prod::<0>().sum_all().backward().of(x), tensor![3.0, 4.0]);
/// ```
pub trait VarJoin<'t, T: Float>: Parts<'t, T> {
    /// As [`Join::cat_all`](crate::Join::cat_all).
    #[track_caller]
    fn cat_all<const AXIS: isize>(self) -> Var<'t, T, <Self::Shapes as CatAll<AXIS>>::Out>
    where
        Self::Shapes: CatAll<AXIS>,
    {
        Var::of("cat_all", cat("cat_all", self, AXIS))
    }

    /// As [`Join::cat_all_as`](crate::Join::cat_all_as).
    #[track_caller]
    fn cat_all_as<const AXIS: isize, Out: Shape>(self) -> Var<'t, T, Out>
    where
        Self::Shapes: CatAllAs<AXIS, Out>,
    {
        const { at_build::cat(Self::Shapes::SHAPES, Self::Shapes::COUNT, Self::Shapes::AXIS_INDEX, Out::LENS) };
        at_build::keep_the_call!(Out);
        Var::of("cat_all_as", cat("cat_all_as", self, AXIS))
    }

    /// As [`Join::stack`](crate::Join::stack).
    #[track_caller]
    fn stack<const AXIS: isize>(self) -> Var<'t, T, <Self::Shapes as Stack<AXIS>>::Out>
    where
        Self::Shapes: Stack<AXIS>,
    {
        Var::of("stack", stack("stack", self, AXIS))
    }
}

impl<'t, 'any, T: Float, P: Parts<'t, T, Follower = OnTape<'any>>> VarJoin<'t, T> for P {}

/// [`JoinSlice`](crate::JoinSlice) for a slice or `Vec` of variables. The prelude brings its methods. This trait is sealed.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// struct Steps;
/// let tape = Tape::new();
/// let x = tape.var(2.0);
/// let states = vec![x, x * x];
/// assert_eq!(states.stack_slice::<0, Steps>()?.sum_all().backward().of(x).item(), 5.0);
/// # Ok::<(), shapebound::Error>(())
/// ```
pub trait VarJoinSlice<'t, T: Float, S: Shape>: AsRef<[Var<'t, T, S>]> {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// As [`JoinSlice::cat_slice`](crate::JoinSlice::cat_slice).
    fn cat_slice<const AXIS: isize, Name>(&self) -> Result<Var<'t, T, <S as Axis<AXIS>>::With<Dyn<Name>>>>
    where
        S: Axis<AXIS>,
    {
        Var::new("cat_slice", cat("cat_slice", Listed(self.as_ref()), AXIS)?)
    }

    /// As [`JoinSlice::stack_slice`](crate::JoinSlice::stack_slice).
    fn stack_slice<const AXIS: isize, Name>(&self) -> Result<Var<'t, T, <S as NewAxis<AXIS>>::With<Dyn<Name>>>>
    where
        S: NewAxis<AXIS>,
    {
        Var::new("stack_slice", stack("stack_slice", Listed(self.as_ref()), AXIS)?)
    }
}

impl<'t, T: Float, S: Shape> VarJoinSlice<'t, T, S> for [Var<'t, T, S>] {
    const SEALED: Sealed = Sealed;
}

/// # Joining
impl<'t, T: Float> DynVar<'t, T> {
    /// As [`DynBase::cat`](crate::DynBase::cat).
    pub fn cat(self, axis: isize, other: impl VarOperand<'t, T>) -> Result<Self> {
        cat("cat", (self, other), axis)
    }

    /// As [`DynTensor::cat_all`], for variables.
    pub fn cat_all(axis: isize, parts: &[impl VarOperand<'t, T> + Copy]) -> Result<Self> {
        cat("cat_all", Listed(parts), axis)
    }

    /// As [`DynTensor::stack`], for variables.
    pub fn stack(axis: isize, parts: &[impl VarOperand<'t, T> + Copy]) -> Result<Self> {
        stack("stack", Listed(parts), axis)
    }
}
