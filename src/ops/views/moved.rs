//! Views with one axis in another place, or with the last two replaced by a diagonal.

use crate::error::OrPanic;
use crate::kinds::{Lent, Storage, StorageMut, Viewed};
use crate::layout::views;
use crate::shape::{Axis, Dyn, MoveAxis, Shape, ShapeParts};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynViewMut, Result, kinds::DynLent, kinds::DynStorage, kinds::DynStorageMut};
use crate::{TensorBase, ViewMut};

type Moved<S, const FROM: isize, const TO: isize> = <S as MoveAxis<FROM, TO>>::Out;
/// `S`, with `Dyn<Name>` in place of its last two axes.
pub(crate) type Diagonals<S, Name> = <<<S as ShapeParts>::Init as ShapeParts>::Init as ShapeParts>::Push<Dyn<Name>>;

impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Moves axis `FROM` to position `TO` of the result. The others keep their order.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = Tensor::<u8, shape![3, 480, 640]>::zeros();
    /// let _: View<'_, u8, shape![480, 640, 3]> = image.moveaxis::<0, -1>();
    /// ```
    #[doc(alias = "movedim")]
    #[inline]
    #[track_caller]
    pub fn moveaxis<const FROM: isize, const TO: isize>(&self) -> Lent<'_, T, Moved<S, FROM, TO>, S, K>
    where
        S: MoveAxis<FROM, TO>,
    {
        let source = |at: &[usize], source: &mut [usize]| {
            let [from, to] = [FROM, TO].map(|axis| axis.rem_euclid(S::RANK as isize) as usize);
            source.copy_from_slice(at);
            (from..to).rev().chain(to..from).for_each(|axis| source.swap(axis, axis + 1));
        };
        self.picked("moveaxis", |op, window| views::moveaxis(op, window, FROM, TO), source).or_panic()
    }

    /// The elements `[.., i, i + offset]` of each matrix in the last two axes, which need not be square. They make a last
    /// axis of `Dyn<Name>`, which is empty if the offset is outside the matrix.
    ///
    /// # Panics
    /// If the result gives one `Dyn` name two lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Above;
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].diagonal_at::<Above>(1).to_vec(), [2, 6]);
    /// ```
    #[track_caller]
    pub fn diagonal_at<Name>(&self, offset: isize) -> Viewed<'_, T, Diagonals<S, Name>, S, K>
    where
        S: Axis<-2>,
    {
        self.viewed("diagonal_at", |op, window| views::diagonal_at(op, window, offset)).or_panic()
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// As [`moveaxis`](Self::moveaxis), to write through.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[[1, 2]]];
    /// a.moveaxis_mut::<-1, 0>()[[1, 0, 0]] = 7;
    /// assert_eq!(a, tensor![[[1, 7]]]);
    /// ```
    #[track_caller]
    pub fn moveaxis_mut<const FROM: isize, const TO: isize>(&mut self) -> ViewMut<'_, T, Moved<S, FROM, TO>>
    where
        S: MoveAxis<FROM, TO>,
    {
        self.changed_mut("moveaxis_mut", |op, window| views::moveaxis(op, window, FROM, TO)).or_panic()
    }

    /// As [`diagonal_at`](Self::diagonal_at), to write through.
    ///
    /// # Panics
    /// If the result gives one `Dyn` name two lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[0, 0], [0, 0]];
    /// a.diagonal_at_mut::<()>(-1).fill(7);
    /// assert_eq!(a, tensor![[0, 0], [7, 0]]);
    /// ```
    #[track_caller]
    pub fn diagonal_at_mut<Name>(&mut self, offset: isize) -> ViewMut<'_, T, Diagonals<S, Name>>
    where
        S: Axis<-2>,
    {
        self.changed_mut("diagonal_at_mut", |op, window| views::diagonal_at(op, window, offset)).or_panic()
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// Moves axis `from` to position `to` of the result. The others keep their order.
    ///
    /// # Errors
    /// If either is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[2, 3, 4])?.moveaxis(0, -1)?.dims(), [3, 4, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "movedim")]
    pub fn moveaxis(&self, from: isize, to: isize) -> Result<DynLent<'_, T, K>> {
        self.changed("moveaxis", |op, window| views::moveaxis(op, window, from, to))
    }

    /// The elements `[.., i, i + offset]` of each matrix in the last two axes, as in [`TensorBase::diagonal_at`].
    ///
    /// # Errors
    /// If there are fewer than two axes.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].into_dyn().diagonal_at(1)?.to_vec(), [2, 6]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn diagonal_at(&self, offset: isize) -> Result<DynLent<'_, T, K>> {
        self.changed("diagonal_at", |op, window| views::diagonal_at(op, window, offset))
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorageMut<T>> DynBase<T, K> {
    /// As [`moveaxis`](Self::moveaxis), to write through.
    ///
    /// # Errors
    /// If either axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![[[1, 2]]].into_dyn();
    /// d.moveaxis_mut(-1, 0)?[[1, 0, 0]] = 7;
    /// assert_eq!(d.to_vec(), [1, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn moveaxis_mut(&mut self, from: isize, to: isize) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("moveaxis_mut", |op, window| views::moveaxis(op, window, from, to))
    }

    /// As [`diagonal_at`](Self::diagonal_at), to write through.
    ///
    /// # Errors
    /// If there are fewer than two axes.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![[0, 0], [0, 0]].into_dyn();
    /// d.diagonal_at_mut(1)?.fill(7);
    /// assert_eq!(d.to_vec(), [0, 7, 0, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn diagonal_at_mut(&mut self, offset: isize) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("diagonal_at_mut", |op, window| views::diagonal_at(op, window, offset))
    }
}
