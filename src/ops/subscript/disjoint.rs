//! A part of a tensor to write, beside parts to read.

use super::or_panic;
use crate::error::fail;
use crate::kinds::StorageMut;
use crate::layout::subscript::{Beside, Entries, Run};
use crate::shape::Shape;
use crate::shape::at_build::keep_the_call;
use crate::shape::subscript::{Ix, Subscript, at_build};
use crate::{TensorBase, View, ViewMut};

/// One subscript of the shape `S`, or a tuple of up to eight: what `at_disjoint` reads. This trait is sealed.
///
/// ```
/// # use shapebound::prelude::*;
/// fn check(_: impl shapebound::Subscripts<shape![3, 3]>) {}
/// check(ix![0]);
/// check((ix![0], ix![1.., 0]));
/// ```
pub trait Subscripts<S: Shape>: Group {
    /// A `View`, or a tuple of them.
    type Views<'a, T: 'a>;

    /// Fails the build if a literal is outside its axis.
    #[doc(hidden)]
    const FIT: ();

    #[doc(hidden)]
    #[track_caller]
    fn views<'a, T>(self, rest: &Beside<View<'a, T, S>, [Run; 6]>, written: &impl Entries) -> Self::Views<'a, T>;
}

/// A subscript or a tuple, whatever the shape. What is neither gets this error alone, with no list of tuples.
#[diagnostic::on_unimplemented(
    message = "expected a subscript or a tuple of subscripts, found `{Self}`",
    label = "write the entries in `ix![..]`, as in `ix![i, 1..-1]`"
)]
pub trait Group {
    /// `Self`.
    type Checked;

    fn checked(self) -> Self::Checked;
}

/// [`Subscripts`], for what is known to be a [`Group`].
pub trait Members<S: Shape> {
    type Views<'a, T: 'a>;
    const FIT: ();

    #[track_caller]
    fn views<'a, T>(self, rest: &Beside<View<'a, T, S>, [Run; 6]>, written: &impl Entries) -> Self::Views<'a, T>;
}

#[doc(hidden)]
impl<S: Shape, R: Group<Checked = G>, G: Members<S>> Subscripts<S> for R {
    type Views<'a, T: 'a> = G::Views<'a, T>;
    const FIT: () = G::FIT;

    #[inline(always)]
    fn views<'a, T>(self, rest: &Beside<View<'a, T, S>, [Run; 6]>, written: &impl Entries) -> Self::Views<'a, T> {
        self.checked().views(rest, written)
    }
}

#[inline(always)]
#[track_caller]
fn read<'a, T, S: Shape, I: Subscript<S>>(
    subscript: I,
    rest: &Beside<View<'a, T, S>, [Run; 6]>,
    written: &impl Entries,
) -> View<'a, T, I::Out> {
    match rest.read(&subscript) {
        Ok(view) => view,
        Err(fault) => {
            // Copies, for the reason given at `explained`.
            let (dims, read, written) = (rest.whole.shape().dims(), subscript, *written);
            fail(fault.explain("at_disjoint", dims.as_ref(), read.entries(), written.entries()))
        }
    }
}

#[diagnostic::do_not_recommend]
impl<Kinds, Probes, const AXES: usize, const LEN: usize> Group for Ix<Kinds, Probes, AXES, LEN> {
    type Checked = Self;

    #[inline(always)]
    fn checked(self) -> Self {
        self
    }
}

impl<S: Shape, Kinds, Probes, const AXES: usize, const LEN: usize> Members<S> for Ix<Kinds, Probes, AXES, LEN>
where
    Self: Subscript<S>,
{
    type Views<'a, T: 'a> = View<'a, T, <Self as Subscript<S>>::Out>;
    const FIT: () = at_build(S::LENS, Self::NEEDS);

    #[inline(always)]
    fn views<'a, T>(self, rest: &Beside<View<'a, T, S>, [Run; 6]>, written: &impl Entries) -> Self::Views<'a, T> {
        read(self, rest, written)
    }
}

/// Calls a macro with the members of each tuple of subscripts.
macro_rules! for_tuples {
    ($then:ident) => {
        $then! {
            (A 0)
            (A 0, B 1)
            (A 0, B 1, C 2)
            (A 0, B 1, C 2, D 3)
            (A 0, B 1, C 2, D 3, E 4)
            (A 0, B 1, C 2, D 3, E 4, F 5)
            (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
            (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
        }
    };
}
#[cfg(feature = "alloc")]
pub(super) use for_tuples;

macro_rules! tuples {
    ($(($($member:ident $at:tt),+))+) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($member),+> Group for ($($member,)+) {
            type Checked = Self;

            #[inline(always)]
            fn checked(self) -> Self {
                self
            }
        }

        impl<S: Shape, $($member: Subscript<S>),+> Members<S> for ($($member,)+) {
            type Views<'a, T: 'a> = ($(View<'a, T, $member::Out>,)+);
            const FIT: () = { $(at_build(S::LENS, $member::NEEDS);)+ };

            #[inline(always)]
            fn views<'a, T>(
                self,
                rest: &Beside<View<'a, T, S>, [Run; 6]>,
                written: &impl Entries,
            ) -> Self::Views<'a, T> {
                ($(read(self.$at, rest, written),)+)
            }
        }
    )+};
}
for_tuples!(tuples);

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// A part to write, and at the same time a part to read, or a tuple of them.
    ///
    /// # Panics
    /// As for [`at`](Self::at), and if a part to read shares an element with the part to write. Parts may interleave,
    /// as `..;2` and `1..;2` do.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[1, 2], [3, 4], [5, 6]];
    /// let (mut below, top) = a.at_disjoint(ix![1..], ix![0]);
    /// below -= top;
    /// let (mut middle, (top, bottom)) = a.at_disjoint(ix![1], (ix![0], ix![2]));
    /// middle += top * bottom;
    /// assert_eq!(a, tensor![[1, 2], [6, 10], [4, 4]]);
    /// ```
    #[inline(always)]
    #[track_caller]
    #[doc(alias = "multi_slice_mut")]
    pub fn at_disjoint<W: Subscript<S>, R: Subscripts<S>>(
        &mut self,
        write: W,
        read: R,
    ) -> (ViewMut<'_, T, W::Out>, R::Views<'_, T>) {
        const { at_build(S::LENS, W::NEEDS) };
        let () = R::FIT;
        keep_the_call!(S);
        let dims = self.shape().dims();
        let (part, rest) = or_panic(self.view_mut().part_mut(&write), "at_disjoint", dims, &write);
        (part, read.views(&rest, &write))
    }
}
