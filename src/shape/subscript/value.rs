//! A subscript as a value.

use core::fmt;
use core::marker::PhantomData;

use crate::layout::subscript::{Entries, Entry, List};
use crate::shape::Fixed;

/// What [`ix!`](crate::ix!) gives. It is `Copy`, so one subscript can serve several tensors. Its parameters are not
/// promised.
///
/// ```
/// # use shapebound::prelude::*;
/// let i = 2;
/// assert_eq!(format!("{:?}", ix![i + 1.., ..;-1]), "ix![3.., ..;-1]");
/// ```
#[must_use = "a subscript does nothing until it is given to `at`"]
pub struct Ix<Kinds, Probes, const AXES: usize, const LEN: usize> {
    entries: [Entry; LEN],
    types: PhantomData<fn() -> (Kinds, Probes)>,
}

impl<Kinds, Probes: Copy, const AXES: usize, const LEN: usize> Ix<Kinds, Probes, AXES, LEN> {
    /// Safety does not rest on the entries agreeing with `Kinds`: a result's lengths are checked against its type.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn new(entries: [Entry; LEN], _: Probes) -> Self {
        Self { entries, types: PhantomData }
    }
}

impl<Kinds, Probes, const AXES: usize, const LEN: usize> Clone for Ix<Kinds, Probes, AXES, LEN> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Kinds, Probes, const AXES: usize, const LEN: usize> Copy for Ix<Kinds, Probes, AXES, LEN> {}

impl<Kinds, Probes, const AXES: usize, const LEN: usize> fmt::Debug for Ix<Kinds, Probes, AXES, LEN> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ix!{}", List(&self.entries))
    }
}

#[diagnostic::do_not_recommend]
impl<Kinds, Probes, const AXES: usize, const LEN: usize> Entries for Ix<Kinds, Probes, AXES, LEN> {
    const LEN: usize = LEN;
    const AXES: usize = AXES;

    #[inline(always)]
    fn entries(&self) -> &[Entry] {
        &self.entries
    }
}

#[diagnostic::on_unimplemented(
    message = "expected a subscript, found `{Self}`",
    label = "write the entries in `ix![..]`, as in `ix![i, 1..-1]`",
    note = "one element is `a[[i, j]]`, and the rows at a list of positions are `a.index_select::<0>(..)`"
)]
pub trait Typed: Entries {
    /// The types of the entries, those of the untyped literals, and the number of axes taken.
    type Summary;
}

#[diagnostic::do_not_recommend]
impl<Kinds, Probes, const AXES: usize, const LEN: usize> Typed for Ix<Kinds, Probes, AXES, LEN> {
    type Summary = (Kinds, Probes, Fixed<AXES>);
}

#[diagnostic::on_unimplemented(
    message = "expected an integer in a subscript, found `{Self}`",
    label = "a position, bound or step is an integer, and a range is written out, as in `r.start..r.end`",
    note = "a list of positions goes to `index_select`, and a mask to `filter_rows` or `masked_select`"
)]
pub trait AnyInteger: Copy {
    fn widened(self) -> i128;
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl AnyInteger for $integer {
            #[inline(always)]
            fn widened(self) -> i128 {
                i128::try_from(self).unwrap_or(i128::MAX)
            }
        }

        #[diagnostic::do_not_recommend]
        impl AnyInteger for &$integer {
            #[inline(always)]
            fn widened(self) -> i128 {
                (*self).widened()
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// Any integer, in a type that keeps a `usize` that has wrapped apart from a negative number.
#[inline(always)]
pub fn number<N: AnyInteger>(value: N) -> i128 {
    value.widened()
}
