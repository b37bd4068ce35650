//! What `einsum!` calls: a builder that takes one operand at a time.

use core::marker::PhantomData;

use super::argument::Argument;
use super::at_build;
use super::at_build::Lens;
use super::results::Owns;
use crate::element::Number;
use crate::error::{OrPanic, Result};
use crate::exec::pattern::{self as exec, Binding, Formula, MACRO_OPERANDS, Tiny};
use crate::kinds::{Keep, Nested, Owned};
use crate::ops::follower::{Follower, Plain};
use crate::shape::Shape;
use crate::shape::pattern::{Admit, After, Conclude, Unchecked};
use crate::storage::Strided;
use crate::tensor::{Operand, Target};

/// A type that each use of the macro declares, to carry its pattern.
pub trait HasFormula {
    const FORMULA: &'static Formula<'static>;
}

/// Operands, as pairs of the earlier ones and the last.
pub trait Operands<T> {
    /// Inline if all of theirs are.
    type Storage: Keep<T>;
    type Follower: Follower;
    const COUNT: usize;
    const INLINE: bool;
    const LENS: [Lens; MACRO_OPERANDS];

    fn strided(&self, position: usize) -> Strided<'_, T>;
    /// The elements of each, which must be inline.
    fn dense(&self) -> [&[T]; MACRO_OPERANDS];
}

impl<T: Copy> Operands<T> for () {
    type Storage = Nested<T, ()>;
    type Follower = Plain;
    const COUNT: usize = 0;
    const INLINE: bool = true;
    const LENS: [Lens; MACRO_OPERANDS] = [&[]; MACRO_OPERANDS];

    fn strided(&self, _: usize) -> Strided<'_, T> {
        unreachable!("a formula has as many operands as its macro")
    }
    #[inline(always)]
    fn dense(&self) -> [&[T]; MACRO_OPERANDS] {
        [&[]; MACRO_OPERANDS]
    }
}

impl<T, Earlier: Operands<T>, R: Operand<T>, F: Follower> Operands<T> for (Earlier, R, PhantomData<F>) {
    type Storage = <Earlier::Storage as Keep<T>>::Both<R::Storage, ()>;
    type Follower = <Earlier::Follower as Follower>::Or<F>;
    const COUNT: usize = Earlier::COUNT + 1;
    const INLINE: bool = Earlier::INLINE && R::INLINE;
    const LENS: [Lens; MACRO_OPERANDS] = {
        let mut lens = Earlier::LENS;
        lens[Earlier::COUNT] = R::LENS;
        lens
    };

    #[inline]
    fn strided(&self, position: usize) -> Strided<'_, T> {
        if position == Earlier::COUNT { self.1.strided() } else { self.0.strided(position) }
    }
    #[inline(always)]
    fn dense(&self) -> [&[T]; MACRO_OPERANDS] {
        let mut all = self.0.dense();
        all[Earlier::COUNT] = self.1.dense().unwrap_or_default();
        all
    }
}

/// The pattern `P`, and its operands so far. `State` is that of the shape rule.
pub struct Einsum<T, P, State, List>(List, PhantomData<(T, P, State)>);

impl<T, P, State> Einsum<T, P, State, ()> {
    pub const START: Self = Self((), PhantomData);
}

type Next<T, P, State, List, R> =
    Einsum<T, P, State, After<State, (List, <R as Argument<T>>::Judged, PhantomData<<R as Argument<T>>::Follower>)>>;

// Bounds stand in the lists of parameters, where an error quotes them in one line.
impl<T, P: HasFormula, State, List> Einsum<T, P, State, List> {
    #[inline(always)]
    #[track_caller]
    pub fn operand<R: Argument<T, Dims: Admit<State, Next = N>>, N>(self, operand: R) -> Next<T, P, N, List, R> {
        Einsum((self.0, operand.judged(), PhantomData), PhantomData)
    }

    #[inline(always)]
    #[track_caller]
    pub fn finish<S, Out, F>(self) -> S::Reported<F::Result>
    where
        P: Conclude<State, Shape = S>,
        T: Number,
        List: Operands<T, Follower = F>,
        S: Owns<T, List::Storage, S, Tensor = Out>,
        F: Contracts<T, List, S, Out>,
    {
        S::report(F::contract::<P>(self.0))
    }
}

/// The build's check of a named result. The macro makes it in a `const` block, so that an error points at the pattern.
pub struct FittingFormula<T, P, List, To>(PhantomData<fn(T, P, List, To)>);

impl<T, P: HasFormula, List: Operands<T>, To: Shape> FittingFormula<T, P, List, To> {
    #[track_caller]
    pub const fn check() -> Self {
        at_build::einsum(P::FORMULA, &List::LENS, To::LENS);
        Self(PhantomData)
    }
}

impl<T, P: HasFormula, To, List> Einsum<T, P, Unchecked<To>, List> {
    #[inline(always)]
    #[track_caller]
    pub fn finish_as<K: Keep<T>, F>(self, _: FittingFormula<T, P, List, To>) -> F::Result
    where
        T: Number,
        List: Operands<T, Storage = K, Follower = F>,
        To: Shape,
        F: Contracts<T, List, To, Owned<T, To, K>>,
    {
        F::contract::<P>(self.0).or_panic()
    }
}

/// A follower that computes an `einsum!` of shape `To`. Plain operands would give an `Out`.
pub trait Contracts<T, List, To, Out> {
    type Result;

    fn contract<P: HasFormula>(operands: List) -> Result<Self::Result>
    where
        T: Number,
        List: Operands<T>;
}

impl<T, List, To, Out: Target<T>> Contracts<T, List, To, Out> for Plain {
    type Result = Out;

    #[inline(always)]
    fn contract<P: HasFormula>(operands: List) -> Result<Out>
    where
        T: Number,
        List: Operands<T>,
    {
        contract::<T, P, _, _>(&operands)
    }
}

#[inline(always)]
fn contract<T: Number, P: HasFormula, List: Operands<T>, Out: Target<T>>(operands: &List) -> Result<Out> {
    match const { &if List::INLINE { Tiny::new(P::FORMULA, List::LENS.split_at(List::COUNT).0) } else { None } } {
        Some(tiny) => Ok(Out::build_or_panic(tiny.job(operands.dense()))),
        None => planned(P::FORMULA, operands),
    }
}

/// Not generic over the pattern, so that patterns on operands of the same types share it.
fn planned<T: Number, List: Operands<T>, Out: Target<T>>(formula: &Formula<'_>, operands: &List) -> Result<Out> {
    Out::build(exec::einsum(formula, &|at| (operands.strided(at), List::LENS[at]), &mut Binding::new())?)
}
