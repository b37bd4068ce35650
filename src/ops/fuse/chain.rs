//! Collects the operands of a fused expression one at a time, and checks each one's shape against those before it.

use core::marker::PhantomData;

#[cfg(feature = "alloc")]
use super::DynFused;
use super::Fused;
use super::list::{self, Changed, Closure, Given, List};
use crate::Operand;
use crate::error::{OrPanic, Result};
use crate::exec::elementwise::{self as exec, Each, Movable, Roles, Zipped};
use crate::shape::{Broadcast, BroadcastInto, Broadcasted, SameShape, Shape};
use crate::tensor::tiny::{FixedDims, TINY_LEN};
use crate::tensor::{Keep, Residence, SourceMut, shape_from};

type Elements<'e, L> = <<L as Zipped>::Roles as Roles>::Elements<'e>;
type ResidenceOf<R, T> = <<R as Operand<T>>::Storage as Keep<bool>>::Residence;

/// No operand yet.
pub struct Start;
/// Operands that are read, and broadcast to `S`. `K` says where results live.
pub struct Reads<L, S, K>(L, PhantomData<(S, K)>);
/// Operands of which some are changed, and have the shape `S`.
pub struct Writes<L, S>(L, PhantomData<S>);
/// Operands whose shapes are checked at run time.
#[cfg(feature = "alloc")]
pub struct Dynamic<L>(L);

/// The first operand's shape decides how the others are checked.
pub trait First {
    type Reads<L, K>;
    type Writes<L>;

    fn reads<L, K>(list: L) -> Self::Reads<L, K>;
    fn writes<L>(list: L) -> Self::Writes<L>;
}

impl<S: Shape> First for S {
    type Reads<L, K> = Reads<L, S, K>;
    type Writes<L> = Writes<L, S>;

    #[inline(always)]
    fn reads<L, K>(list: L) -> Reads<L, S, K> {
        Reads(list, PhantomData)
    }
    #[inline(always)]
    fn writes<L>(list: L) -> Writes<L, S> {
        Writes(list, PhantomData)
    }
}

#[cfg(feature = "alloc")]
impl First for crate::shape::AnyRank {
    type Reads<L, K> = Dynamic<L>;
    type Writes<L> = Dynamic<L>;

    fn reads<L, K>(list: L) -> Dynamic<L> {
        Dynamic(list)
    }
    fn writes<L>(list: L) -> Dynamic<L> {
        Dynamic(list)
    }
}

#[allow(missing_docs)]
impl Start {
    #[inline(always)]
    pub fn and<T, R: Operand<T, Shape: First>>(
        self,
        next: R,
    ) -> <R::Shape as First>::Reads<Given<T, R>, ResidenceOf<R, T>> {
        R::Shape::reads(Given(next, PhantomData))
    }

    #[inline(always)]
    pub fn and_mut<T, R: Operand<T, Shape: First>>(self, next: R) -> <R::Shape as First>::Writes<Changed<T, R>> {
        R::Shape::writes(Changed(next, PhantomData))
    }
}

impl<L, S: Shape, K: Residence> Reads<L, S, K> {
    #[inline(always)]
    pub fn and<T, R>(self, next: R) -> Reads<(L, Given<T, R>), Broadcasted<S, R::Shape>, K::With<ResidenceOf<R, T>>>
    where
        R: Operand<T>,
        S: Broadcast<R::Shape>,
    {
        Reads((self.0, Given(next, PhantomData)), PhantomData)
    }

    #[inline(always)]
    pub fn and_mut<T, R: Operand<T>>(self, next: R) -> Writes<(L, Changed<T, R>), R::Shape>
    where
        S: BroadcastInto<R::Shape>,
    {
        Writes((self.0, Changed(next, PhantomData)), PhantomData)
    }

    #[inline(always)]
    #[track_caller]
    pub fn fuse<U, F: Fn(Elements<'_, L>) -> U>(self, body: F) -> Fused<U, S, L, K, F>
    where
        L: List,
        U: Movable,
        F: Sync,
    {
        let mut dims = S::Index::default();
        list::broadcast("fuse", &self.0, dims.as_mut()).or_panic();
        Fused::new(self.0, shape_from("fuse", dims.as_ref()).or_panic(), body)
    }
}

impl<L, S: Shape> Writes<L, S> {
    #[inline(always)]
    pub fn and<T, R: Operand<T, Shape: BroadcastInto<S>>>(self, next: R) -> Writes<(L, Given<T, R>), S> {
        Writes((self.0, Given(next, PhantomData)), PhantomData)
    }

    #[inline(always)]
    pub fn and_mut<T, R: Operand<T, Shape: SameShape<S>> + SourceMut<T>>(
        self,
        next: R,
    ) -> Writes<(L, Changed<T, R>), S> {
        Writes((self.0, Changed(next, PhantomData)), PhantomData)
    }

    #[inline(always)]
    #[track_caller]
    pub fn run<F: Fn(Elements<'_, L>) + Sync>(self, body: F)
    where
        L: List,
    {
        let is_tiny = const { FixedDims::of(S::LENS).count() <= TINY_LEN };
        update(self.0, (S::Index::default().as_mut(), is_tiny), &body).or_panic();
    }
}

#[cfg(feature = "alloc")]
impl<L> Dynamic<L> {
    #[inline(always)]
    pub fn and<T, R: Operand<T>>(self, next: R) -> Dynamic<(L, Given<T, R>)> {
        Dynamic((self.0, Given(next, PhantomData)))
    }

    #[inline(always)]
    pub fn and_mut<T, R: Operand<T>>(self, next: R) -> Dynamic<(L, Changed<T, R>)> {
        Dynamic((self.0, Changed(next, PhantomData)))
    }

    #[inline]
    pub fn fuse<U, F: Fn(Elements<'_, L>) -> U>(self, body: F) -> DynFused<U, L, F>
    where
        L: List,
        U: Movable,
        F: Sync,
    {
        DynFused::new(self.0, body)
    }

    #[inline]
    pub fn run<F: Fn(Elements<'_, L>) + Sync>(self, body: F) -> Result<()>
    where
        L: List,
    {
        let mut dims = crate::layout::per_axis_with(list::rank(&self.0), |_| 1);
        update(self.0, (&mut dims, false), &body)
    }
}

#[inline(always)]
fn update<L: List, F: Fn(Elements<'_, L>) + Sync>(
    list: L,
    (dims, is_tiny): (&mut [usize], bool),
    body: &F,
) -> Result<()> {
    list::broadcast("fuse_mut", &list, dims)?;
    exec::update((dims, is_tiny), list, &Each(Closure::<L, F>::new(body)));
    Ok(())
}
