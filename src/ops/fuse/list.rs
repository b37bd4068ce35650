//! The operands of a fused expression, as nested pairs.

use core::marker::PhantomData;

use crate::error::{Result, error};
use crate::exec::elementwise::{Body, Movable, PlaneSet, Read, Roles, StridedSet, Zipped};
use crate::ops::zipped::{Reading, Updating, reading};
use crate::tensor::{Source, SourceMut};

/// An operand that is owned, and read.
pub struct Given<T, R>(pub(super) R, pub(super) PhantomData<fn() -> T>);

/// An operand's lengths: those that its type fixes, and the actual ones.
pub struct Extents<'a> {
    fixed: &'static [Option<usize>],
    dims: &'a [usize],
    is_changed: bool,
}

pub trait List: Zipped {
    /// The operands that their types show to be one element.
    const SINGLE: u32;
    /// The operands that their types show to have one element in each row.
    const COLUMNS: u32;

    fn for_each(&self, visit: &mut impl FnMut(Extents<'_>));
}

/// A list that is only read, and so can be run many times.
pub trait ReadList: List {
    fn lend(&self) -> impl Zipped<Roles = Self::Roles>;
}

impl<T: Movable, R: Source<T>> Zipped for Given<T, R> {
    type Roles = Read<T>;
    const RANK: Option<usize> = R::RANK;

    #[inline(always)]
    fn plane_set(&mut self, dims: &[usize], split: usize) -> Option<PlaneSet<'_, Read<T>>> {
        self.0.plane(dims, split).map(PlaneSet::read)
    }
    #[inline(always)]
    fn strided_set(&mut self) -> StridedSet<'_, Read<T>> {
        StridedSet::read(&self.0.strided())
    }
}

macro_rules! read_operands {
    ($($operand:ty, |$self:ident| $source:expr;)+) => {$(
        impl<T: Movable, R: Source<T>> List for $operand {
            const SINGLE: u32 = (R::RANK.is_some() && R::FIXED.count() == 1) as u32;
            const COLUMNS: u32 = Self::SINGLE | matches!(R::LENS, [.., Some(1)]) as u32;

            #[inline(always)]
            fn for_each(&self, visit: &mut impl FnMut(Extents<'_>)) {
                visit(Extents { fixed: R::LENS, dims: self.0.lengths().as_ref(), is_changed: false });
            }
        }

        impl<T: Movable, R: Source<T>> ReadList for $operand {
            #[inline(always)]
            fn lend(&$self) -> impl Zipped<Roles = Read<T>> {
                reading::<T, R>($source)
            }
        }
    )+};
}
read_operands! {
    Given<T, R>, |self| &self.0;
    Reading<'_, T, R>, |self| self.0;
}

impl<T: Movable, R: SourceMut<T>> List for Updating<'_, T, R> {
    const SINGLE: u32 = 0;
    const COLUMNS: u32 = 0;

    #[inline(always)]
    fn for_each(&self, visit: &mut impl FnMut(Extents<'_>)) {
        visit(Extents { fixed: R::LENS, dims: self.0.lengths().as_ref(), is_changed: true });
    }
}

impl<A: List, B: List> List for (A, B) {
    const SINGLE: u32 = A::SINGLE | B::SINGLE << <A::Roles>::COUNT;
    const COLUMNS: u32 = A::COLUMNS | B::COLUMNS << <A::Roles>::COUNT;

    #[inline(always)]
    fn for_each(&self, visit: &mut impl FnMut(Extents<'_>)) {
        self.0.for_each(visit);
        self.1.for_each(visit);
    }
}

impl<A: ReadList, B: ReadList> ReadList for (A, B) {
    #[inline(always)]
    fn lend(&self) -> impl Zipped<Roles = Self::Roles> {
        (self.0.lend(), self.1.lend())
    }
}

/// A user's closure as the body of a loop over a list.
pub(super) struct Closure<'f, L, F>(&'f F, PhantomData<fn(L)>);

impl<'f, L, F> Closure<'f, L, F> {
    #[inline(always)]
    pub(super) fn new(body: &'f F) -> Self {
        Self(body, PhantomData)
    }
}

impl<L: List, U: Movable, F: Fn(<L::Roles as Roles>::Elements<'_>) -> U + Sync> Body<L::Roles> for Closure<'_, L, F> {
    type Out = U;
    const REPEATING: [u32; 3] = [L::SINGLE, L::COLUMNS, L::COLUMNS];
    const IS_CLOSURE: bool = true;

    #[inline(always)]
    fn call(&self, elements: <L::Roles as Roles>::Elements<'_>) -> U {
        (self.0)(elements)
    }
}

/// The highest rank in a list.
#[cfg(feature = "alloc")]
pub(super) fn rank(list: &impl List) -> usize {
    let mut rank = 0;
    list.for_each(&mut |operand| rank = rank.max(operand.dims.len()));
    rank
}

/// Sets `dims`, which has the highest rank in the list, to the lengths that the list broadcasts to.
#[inline(always)]
pub(super) fn broadcast(op: &'static str, list: &impl List, dims: &mut [usize]) -> Result<()> {
    dims.fill(1);
    list.for_each(&mut |operand| {
        for (len, &own) in dims.iter_mut().rev().zip(operand.dims.iter().rev()) {
            *len = if *len == 1 { own } else { *len };
        }
    });
    let mut all_fit = true;
    list.for_each(&mut |operand| all_fit &= operand.fits(dims));
    if all_fit { Ok(()) } else { Err(misfit(op, list, dims)) }
}

impl Extents<'_> {
    /// A `Dyn` length never stretches, and neither does an operand that is changed.
    #[inline(always)]
    fn fits(&self, dims: &[usize]) -> bool {
        let Some(added) = dims.len().checked_sub(self.dims.len()) else { return false };
        let mut fits = added == 0 || !self.is_changed;
        for (axis, &own) in self.dims.iter().enumerate() {
            let stretches = own == 1 && !self.is_changed && self.fixed.get(axis) != Some(&None);
            fits &= own == dims[added + axis] || stretches;
        }
        fits
    }
}

#[cold]
#[inline(never)]
fn misfit(op: &'static str, list: &impl List, dims: &[usize]) -> crate::Error {
    let (mut number, mut first) = (0, None);
    list.for_each(&mut |operand| {
        number += 1;
        if first.is_none() && !operand.fits(dims) {
            first = Some(operand.explain(op, number, dims));
        }
    });
    first.expect("an operand that does not fit")
}

impl Extents<'_> {
    #[cold]
    fn explain(&self, op: &'static str, number: usize, dims: &[usize]) -> crate::Error {
        let own = self.dims;
        let rule = if self.fixed.contains(&None) {
            "lengths with one `Dyn` name must be equal"
        } else if self.is_changed && crate::layout::rules::stretches(own, dims) {
            "a `mut` operand cannot stretch"
        } else {
            "from the last axis, lengths must be equal or 1"
        };
        error!(Shape, op, "cannot broadcast operand {number}, of shape {own:?}, to {dims:?}: {rule}")
    }
}
