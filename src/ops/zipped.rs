//! Tensors as operands of the element-wise driver.

use core::marker::PhantomData;

use crate::exec::elementwise::{Movable, PlaneSet, Read, StridedSet, Update, Zipped};
use crate::tensor::{Source, SourceMut};

/// A tensor or scalar whose elements of type `T` are read.
pub struct Reading<'a, T, A>(pub(super) &'a A, PhantomData<fn() -> T>);

/// A tensor whose elements of type `T` are updated.
pub struct Updating<'a, T, A>(pub(super) &'a mut A, PhantomData<fn() -> T>);

#[inline(always)]
pub(super) fn reading<T, A: Source<T>>(src: &A) -> Reading<'_, T, A> {
    Reading(src, PhantomData)
}

#[inline(always)]
pub(super) fn updating<T, A: SourceMut<T>>(dst: &mut A) -> Updating<'_, T, A> {
    Updating(dst, PhantomData)
}

impl<T: Movable, A: Source<T>> Zipped for Reading<'_, T, A> {
    type Roles = Read<T>;
    const RANK: Option<usize> = A::RANK;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn plane_set(&mut self, dims: &[usize], split: usize) -> Option<PlaneSet<'_, Read<T>>> {
        self.0.plane(dims, split).map(PlaneSet::read)
    }
    #[cfg_attr(not(unoptimised), inline(always))]
    fn strided_set(&mut self) -> StridedSet<'_, Read<T>> {
        StridedSet::read(&self.0.strided())
    }
}

impl<T: Movable, A: SourceMut<T>> Zipped for Updating<'_, T, A> {
    type Roles = Update<T>;
    const RANK: Option<usize> = A::RANK;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn plane_set(&mut self, _: &[usize], split: usize) -> Option<PlaneSet<'_, Update<T>>> {
        self.0.plane_mut(split).map(PlaneSet::update)
    }
    #[cfg_attr(not(unoptimised), inline(always))]
    fn strided_set(&mut self) -> StridedSet<'_, Update<T>> {
        StridedSet::update(self.0.strided_mut())
    }
}
