//! Collects the operands of a fused expression one at a time, and checks each one's shape against those before it.

use core::marker::PhantomData;

#[cfg(feature = "alloc")]
use super::DynFused;
use super::Fused;
use super::input::{Fusable, Input, InputMut};
use super::list::{self, Closure, List};
use crate::error::{OrPanic, Result};
use crate::exec::elementwise::{self as exec, Each, Roles, Zipped};
use crate::shape::{Broadcast, BroadcastInto, Broadcasted, SameShape, Shape};
use crate::tensor::tiny::{FixedDims, TINY_LEN};
use crate::tensor::{Residence, shape_from};

type Elements<'e, L> = <<L as Zipped>::Roles as Roles>::Elements<'e>;
type Begun<R, How, T> =
    <<R as Input<How, T>>::Shape as First>::Reads<<R as Input<How, T>>::Held, <R as Input<How, T>>::Residence>;
type Extended<L, S, K, R, How, T> = Reads<
    (L, <R as Input<How, T>>::Held),
    Broadcasted<S, <R as Input<How, T>>::Shape>,
    <K as Residence>::With<<R as Input<How, T>>::Residence>,
>;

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
    pub fn and<How, T, R: Input<How, T, Shape: First>>(self, next: R) -> Begun<R, How, T> {
        R::Shape::reads(next.hold())
    }

    #[inline(always)]
    pub fn and_mut<T, R: InputMut<T, Shape: First>>(self, next: R) -> <R::Shape as First>::Writes<R::Held> {
        R::Shape::writes(next.hold())
    }
}

impl<L, S: Shape, K: Residence> Reads<L, S, K> {
    #[inline(always)]
    #[rustfmt::skip] // Errors quote this, and one line keeps them short.
    pub fn and<How, T, R: Input<How, T>>(self, next: R) -> Extended<L, S, K, R, How, T> where S: Broadcast<R::Shape> {
        Reads((self.0, next.hold()), PhantomData)
    }

    #[inline(always)]
    pub fn and_mut<T, R: InputMut<T>>(self, next: R) -> Writes<(L, R::Held), R::Shape>
    where
        S: BroadcastInto<R::Shape>,
    {
        Writes((self.0, next.hold()), PhantomData)
    }

    #[inline(always)]
    #[track_caller]
    pub fn fuse<U, F: Fn(Elements<'_, L>) -> U + Sync>(self, body: F) -> U::Then<Fused<U, S, L, K, F>>
    where
        L: List,
        U: Fusable,
    {
        let mut dims = S::Index::default();
        list::broadcast("fuse", &self.0, dims.as_mut()).or_panic();
        U::then(Fused::new(self.0, shape_from("fuse", dims.as_ref()).or_panic(), body))
    }
}

impl<L, S: Shape> Writes<L, S> {
    #[inline(always)]
    pub fn and<How, T, R: Input<How, T, Shape: BroadcastInto<S>>>(self, next: R) -> Writes<(L, R::Held), S> {
        Writes((self.0, next.hold()), PhantomData)
    }

    #[inline(always)]
    pub fn and_mut<T, R: InputMut<T, Shape: SameShape<S>>>(self, next: R) -> Writes<(L, R::Held), S> {
        Writes((self.0, next.hold()), PhantomData)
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
    pub fn and<How, T, R: Input<How, T>>(self, next: R) -> Dynamic<(L, R::Held)> {
        Dynamic((self.0, next.hold()))
    }

    #[inline(always)]
    pub fn and_mut<T, R: InputMut<T>>(self, next: R) -> Dynamic<(L, R::Held)> {
        Dynamic((self.0, next.hold()))
    }

    #[inline]
    pub fn fuse<U, F: Fn(Elements<'_, L>) -> U + Sync>(self, body: F) -> U::Then<DynFused<U, L, F>>
    where
        L: List,
        U: Fusable,
    {
        U::then(DynFused::new(self.0, body))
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
