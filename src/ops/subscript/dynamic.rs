//! Subscripts of tensors whose shape is a value.

use super::disjoint::for_tuples;
use super::explained;
use crate::error::Result;
use crate::kinds::{DynLent, DynStorage, DynStorageMut};
use crate::layout::PerAxis;
use crate::layout::subscript::{Beside, Entries, Entry, Run};
use crate::shape::subscript::Ix;
use crate::storage::Strided;
use crate::tensor::SourceMut;
use crate::{DynBase, DynView, DynViewMut};

/// One subscript, or a tuple of up to eight.
#[diagnostic::on_unimplemented(
    message = "expected a subscript or a tuple of subscripts, found `{Self}`",
    label = "write the entries in `ix![..]`, as in `ix![i, 1..-1]`"
)]
pub trait DynSubscripts {
    type Views<'a, T: 'a>;

    fn views<'a, T>(self, rest: &Beside<Strided<'a, T>, PerAxis<Run>>, written: &[Entry])
    -> Result<Self::Views<'a, T>>;
}

#[diagnostic::do_not_recommend]
impl<Kinds, Probes, const AXES: usize, const LEN: usize> DynSubscripts for Ix<Kinds, Probes, AXES, LEN> {
    type Views<'a, T: 'a> = DynView<'a, T>;

    fn views<'a, T>(self, rest: &Beside<Strided<'a, T>, PerAxis<Run>>, written: &[Entry]) -> Result<DynView<'a, T>> {
        let explain = |fault: super::Fault| fault.explain("at_disjoint", rest.whole.dims(), self.entries(), written);
        rest.read(&self).map(DynView::from_strided).map_err(explain)
    }
}

macro_rules! tuples {
    ($(($($member:ident $at:tt),+))+) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($member: DynSubscripts),+> DynSubscripts for ($($member,)+) {
            type Views<'a, T: 'a> = ($($member::Views<'a, T>,)+);

            fn views<'a, T>(
                self,
                rest: &Beside<Strided<'a, T>, PerAxis<Run>>,
                written: &[Entry],
            ) -> Result<Self::Views<'a, T>> {
                Ok(($(self.$at.views(rest, written)?,)+))
            }
        }
    )+};
}
for_tuples!(tuples);

/// # Subscripts
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// A view of the part that a subscript keeps: `a.at(ix![1..-1, j])?` is NumPy's `a[1:-1, j]`. [`ix!`](crate::ix!)
    /// lists the entries.
    ///
    /// # Errors
    /// If the subscript takes more axes than there are, an entry is outside its axis, a range ends before it starts, or a
    /// step is 0.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].into_dyn().at(ix![-1, 1..])?.to_vec(), [5, 6]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "subscript", alias = "getitem")]
    pub fn at(&self, subscript: impl Entries) -> Result<DynLent<'_, T, K>> {
        self.lend(|view| match view.relayout().subscript(&subscript) {
            Ok(_) => Ok(()),
            Err(fault) => Err(explained(fault, "at", view.dims(), &subscript)),
        })
    }

    /// The same as [`at`](Self::at), which returns its error already.
    ///
    /// # Errors
    /// As for [`at`](Self::at).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert!(tensor![1, 2, 3].into_dyn().try_at(ix![3]).is_err());
    /// ```
    pub fn try_at(&self, subscript: impl Entries) -> Result<DynLent<'_, T, K>> {
        self.at(subscript)
    }

    /// The same as [`at`](Self::at), since every length is a run-time one already.
    ///
    /// # Errors
    /// As for [`at`](Self::at).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].into_dyn().at_dyn(ix![1..])?.to_vec(), [2, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn at_dyn(&self, subscript: impl Entries) -> Result<DynLent<'_, T, K>> {
        self.at(subscript)
    }
}

impl<T, K: DynStorageMut<T>> DynBase<T, K> {
    /// As [`at`](Self::at), to write through.
    ///
    /// # Errors
    /// As for [`at`](Self::at).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, 2, 3].into_dyn();
    /// d.at_mut(ix![..;2])?.fill(0);
    /// assert_eq!(d.to_vec(), [0, 2, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "setitem")]
    pub fn at_mut(&mut self, subscript: impl Entries) -> Result<DynViewMut<'_, T>> {
        let mut view = self.strided_mut();
        match view.relayout().subscript(&subscript) {
            Ok(_) => Ok(DynViewMut::from_strided_mut(view)),
            Err(fault) => Err(explained(fault, "at_mut", view.dims(), &subscript)),
        }
    }

    /// The same as [`at_mut`](Self::at_mut), since every length is a run-time one already.
    ///
    /// # Errors
    /// As for [`at`](Self::at).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, 2, 3].into_dyn();
    /// d.at_dyn_mut(ix![1..])?.fill(0);
    /// assert_eq!(d.to_vec(), [1, 0, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn at_dyn_mut(&mut self, subscript: impl Entries) -> Result<DynViewMut<'_, T>> {
        self.at_mut(subscript)
    }

    /// A part to write, and at the same time a part to read, or a tuple of them.
    ///
    /// # Errors
    /// As for [`at`](Self::at), and if a part to read shares an element with the part to write.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, 2, 3, 4].into_dyn();
    /// let (mut even, odd) = d.at_disjoint(ix![..;2], ix![1..;2])?;
    /// even += odd;
    /// assert_eq!(d.to_vec(), [3, 2, 7, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "multi_slice_mut")]
    pub fn at_disjoint<R: DynSubscripts>(
        &mut self,
        write: impl Entries,
        read: R,
    ) -> Result<(DynViewMut<'_, T>, R::Views<'_, T>)> {
        let dims = crate::layout::per_axis(self.dims());
        let parts = self.strided_mut().part_mut(&write);
        let (part, rest) = parts.map_err(|fault| explained(fault, "at_disjoint", dims, &write))?;
        Ok((DynViewMut::from_strided_mut(part), read.views(&rest, write.entries())?))
    }
}
