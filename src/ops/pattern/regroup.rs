//! What `rearrange!` and `reduce!` call.

use core::marker::PhantomData;

use super::argument::{Argument, KindOf};
use super::at_build;
use super::reductions::Reduction;
use super::results::{Chooses, Owns, Report, Way};
use super::spelling::MOST_GIVEN;
use crate::error::{OrPanic, Result};
use crate::exec::pattern::{Recipe, Regrouping};
use crate::kinds::Owned;
use crate::ops::follower::Plain;
use crate::shape::pattern::{After, Gives, Regroup};
use crate::shape::{Dim, Shape};
use crate::tensor::Source;

/// A type that each use of a macro declares, to carry its pattern.
pub trait HasRecipe {
    const RECIPE: &'static Recipe<'static>;
}

/// What it takes to make a pattern's result: one of the constants in `results`.
pub struct Needs<const NEEDS: u8>;

/// A length beside a pattern.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a length", label = "expected a `usize` or a dimension")]
pub trait Length: Copy {
    const LEN: Option<usize>;

    fn get(self) -> usize;
}

#[diagnostic::do_not_recommend]
impl<D: Dim> Length for D {
    const LEN: Option<usize> = D::LEN;

    fn get(self) -> usize {
        self.len()
    }
}

#[diagnostic::do_not_recommend]
impl Length for usize {
    const LEN: Option<usize> = None;

    fn get(self) -> usize {
        self
    }
}

/// The lengths beside a pattern, as pairs of the first and the rest.
pub trait Lengths: Copy {
    const LENS: [Option<usize>; MOST_GIVEN];

    fn write(self, lens: &mut [usize]);
}

impl Lengths for () {
    const LENS: [Option<usize>; MOST_GIVEN] = [None; MOST_GIVEN];

    fn write(self, _: &mut [usize]) {}
}

impl<First: Length, Rest: Lengths> Lengths for (First, Rest) {
    const LENS: [Option<usize>; MOST_GIVEN] = {
        let mut lens = [First::LEN; MOST_GIVEN];
        lens.split_at_mut(1).1.copy_from_slice(Rest::LENS.split_at(MOST_GIVEN - 1).0);
        lens
    };

    fn write(self, lens: &mut [usize]) {
        lens[0] = self.0.get();
        self.1.write(&mut lens[1..]);
    }
}

fn plan<T>(
    op: &'static str,
    recipe: &'static Recipe<'static>,
    operand: &impl Source<T>,
    lengths: impl Lengths,
) -> Result<Regrouping<'static>> {
    let mut given = [0; MOST_GIVEN];
    lengths.write(&mut given);
    Regrouping::new(op, recipe, operand.lengths().as_ref(), &given)
}

/// The build's check of a named result. The macro makes it in a `const` block, so that an error points at the pattern.
pub struct FittingRecipe<T, P, A, L, To>(PhantomData<fn(T, P, A, L, To)>);

impl<T, P: HasRecipe, A: Source<T>, L: Lengths, To: Shape> FittingRecipe<T, P, A, L, To> {
    #[track_caller]
    pub const fn check() -> Self {
        at_build::regroup(P::RECIPE, A::LENS, &L::LENS, To::LENS);
        Self(PhantomData)
    }
}

// Shape rules stand first in the lists of parameters, where an error quotes them in one line.
#[inline]
#[track_caller]
pub fn rearrange<T, A: Argument<T, Dims: Regroup<P, L, Shape = To>>, L: Lengths, P, To, W, const NEEDS: u8>(
    operand: A,
    lengths: L,
    _: (P, Needs<NEEDS>),
) -> To::Reported<W::Tensor>
where
    After<To, A::Judged>: Chooses<NEEDS, Way = W>,
    W: Way<T, A::Judged, To, A::Follower>,
    P: HasRecipe,
    To: Report,
{
    let operand = operand.judged();
    To::report(plan("rearrange", P::RECIPE, &operand, lengths).and_then(|plan| W::follow(operand, &plan)))
}

#[inline]
#[track_caller]
pub fn rearrange_as<To: Shape, T, A: Argument<T, Dims: Gives<P, To>>, L: Lengths, P: HasRecipe, W, const NEEDS: u8>(
    operand: A,
    lengths: L,
    _: (P, Needs<NEEDS>),
    _: FittingRecipe<T, P, A::Judged, L, To>,
) -> W::Tensor
where
    A::Judged: Chooses<NEEDS, Way = W>,
    W: Way<T, A::Judged, To, A::Follower>,
{
    let operand = operand.judged();
    plan("rearrange", P::RECIPE, &operand, lengths).and_then(|plan| W::follow(operand, &plan)).or_panic()
}

#[inline]
#[track_caller]
pub fn reduce<T, A: Argument<T, Dims: Regroup<P, L, Shape = To>>, L: Lengths, P: HasRecipe, To>(
    operand: A,
    lengths: L,
    _: (P, impl Sized),
    reduction: fn() -> Reduction<T, Owning<T, A, To>>,
) -> To::Reported<Reduced<T, A, To, Owning<T, A, To>>>
where
    To: Owns<T, KindOf<T, A>, To>,
    A::Follower: Reduces<T, A::Judged, To, Owning<T, A, To>>,
{
    let operand = operand.judged();
    To::report(
        plan("reduce", P::RECIPE, &operand, lengths).and_then(|plan| A::Follower::reduce(operand, &plan, reduction())),
    )
}

#[inline]
#[track_caller]
pub fn reduce_as<To: Shape, T, A: Argument<T, Dims: Gives<P, To>>, L: Lengths, P: HasRecipe>(
    operand: A,
    lengths: L,
    _: (P, impl Sized),
    reduction: fn() -> Reduction<T, Owned<T, To, KindOf<T, A>>>,
    _: FittingRecipe<T, P, A::Judged, L, To>,
) -> Reduced<T, A, To, Owned<T, To, KindOf<T, A>>>
where
    A::Follower: Reduces<T, A::Judged, To, Owned<T, To, KindOf<T, A>>>,
{
    let operand = operand.judged();
    plan("reduce", P::RECIPE, &operand, lengths)
        .and_then(|plan| A::Follower::reduce(operand, &plan, reduction()))
        .or_panic()
}

/// One of the functions in [`reductions`](super::reductions).
type Owning<T, A, To> = <To as Owns<T, KindOf<T, A>, To>>::Tensor;
type Reduced<T, A, To, Out> = <<A as Argument<T>>::Follower as Reduces<T, <A as Argument<T>>::Judged, To, Out>>::Result;

/// A follower that computes a `reduce!` of shape `To`. A plain operand would give an `Out`.
pub trait Reduces<T, A, To, Out> {
    type Result;

    fn reduce(operand: A, plan: &Regrouping<'_>, reduction: Reduction<T, Out>) -> Result<Self::Result>
    where
        A: Source<T>;
}

impl<T, A, To, Out> Reduces<T, A, To, Out> for Plain {
    type Result = Out;

    #[inline]
    fn reduce(operand: A, plan: &Regrouping<'_>, reduction: Reduction<T, Out>) -> Result<Out>
    where
        A: Source<T>,
    {
        (reduction.run)(operand.strided(), plan)
    }
}
