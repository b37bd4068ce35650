//! What can be an operand of a fused expression, or its result.
//!
//! A chain names only these traits' associated types. Each trait has an impl that never applies, as in `shape/require.rs`,
//! which leaves those types unknown for an operand that is refused, so that it causes no further errors.

use core::marker::PhantomData;

use super::list::{Given, List, ReadList};
use crate::exec::elementwise::Movable;
use crate::ops::zipped::{Reading, Updating, reading, updating};
use crate::shape::require::{Claim, Never};
use crate::tensor::{Keep, Residence, SourceMut};
use crate::{Operand, TensorBase};

/// The operand is a variable, which is borrowed whatever references it holds itself.
pub struct ByReference;
/// The operand is an expression, whose value is kept.
pub struct ByValue;

#[diagnostic::on_unimplemented(
    message = "an operand of a fused expression must be a scalar, or a tensor whose elements are `Copy`",
    label = "this is neither",
    note = "leave any other variable out of the list, and the body captures it",
    note = "a `Result` needs its `?` first, a fused expression its `to_tensor()`, and a slice `View::from_slice`"
)]
pub trait Input<How, T> {
    type Held: ReadList;
    type Shape;
    type Residence: Residence;

    fn hold(self) -> Self::Held;
}

#[diagnostic::do_not_recommend]
impl<T: Movable, R: Operand<T>> Input<ByValue, T> for R {
    type Held = Given<T, R>;
    type Shape = R::Shape;
    type Residence = <R::Storage as Keep<bool>>::Residence;

    #[inline(always)]
    fn hold(self) -> Given<T, R> {
        Given(self, PhantomData)
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Movable, R: Operand<T>> Input<ByReference, T> for &'a R {
    type Held = Reading<'a, T, R>;
    type Shape = R::Shape;
    type Residence = <R::Storage as Keep<bool>>::Residence;

    #[inline(always)]
    fn hold(self) -> Reading<'a, T, R> {
        reading(self)
    }
}

#[diagnostic::on_unimplemented(
    message = "a `mut` operand must be a tensor or a mutable view, whose elements are `Copy`",
    label = "this cannot be changed",
    note = "a `View` only reads: borrow the owner with `at_mut` or another `_mut` method"
)]
pub trait InputMut<T> {
    type Held: List;
    type Shape;

    fn hold(self) -> Self::Held;
}

#[diagnostic::do_not_recommend]
impl<'a, T: Movable, R: Operand<T> + SourceMut<T>> InputMut<T> for &'a mut R {
    type Held = Updating<'a, T, R>;
    type Shape = R::Shape;

    #[inline(always)]
    fn hold(self) -> Updating<'a, T, R> {
        updating(self)
    }
}

#[diagnostic::do_not_recommend]
impl<How, T, R> Input<How, T> for R
where
    Never<R>: Claim,
{
    type Held = Given<u8, u8>;
    type Shape = ();
    type Residence = <crate::kinds::Heap<u8> as Keep<bool>>::Residence;

    fn hold(self) -> Self::Held {
        unreachable!()
    }
}

#[diagnostic::do_not_recommend]
impl<T, R> InputMut<T> for R
where
    Never<R>: Claim,
{
    type Held = Given<u8, u8>;
    type Shape = ();

    fn hold(self) -> Self::Held {
        unreachable!()
    }
}

/// What a body may give.
#[diagnostic::on_unimplemented(
    message = "the body of `fuse!` gives `{Self}`, but its results must be `Copy`",
    label = "threads must also be able to share them",
    note = "`map` and `zip_map` work for any type"
)]
pub trait Fusable {
    /// `Next`, but only for such a type, so that any other causes no further errors.
    type Then<Next>;

    fn then<Next>(next: Next) -> Self::Then<Next>;
}

#[diagnostic::do_not_recommend]
impl<U: Movable> Fusable for U {
    type Then<Next> = Next;

    #[inline(always)]
    fn then<Next>(next: Next) -> Next {
        next
    }
}

#[diagnostic::do_not_recommend]
impl<U> Fusable for U
where
    Never<U>: Claim,
{
    type Then<Next> = ();

    fn then<Next>(_: Next) {}
}

impl<T, S, K> TensorBase<T, S, K> {
    /// For `fuse_mut!`. Only a method call borrows a tensor and reborrows a `&mut` alike.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __changed(&mut self) -> &mut Self {
        self
    }
}

#[cfg(feature = "alloc")]
impl<T, K> crate::DynBase<T, K> {
    /// As for a fixed shape.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __changed(&mut self) -> &mut Self {
        self
    }
}
