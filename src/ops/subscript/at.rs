//! Subscripts of tensors whose shape is a type.

use super::{explained, or_panic};
use crate::error::Result;
use crate::kinds::{Lent, Storage, StorageMut, Viewed};
use crate::layout::subscript::Fault;
use crate::shape::Shape;
use crate::shape::at_build::keep_the_call;
use crate::shape::subscript::{Lending, Loose, Subscript, at_build};
use crate::{TensorBase, ViewMut};

type Either<I, S, Copied, Borrowed> = <<I as Subscript<S>>::Lending as Lending>::Either<Copied, Borrowed>;

/// A `View`, or an `Inline` if the receiver is one and every length stays fixed.
type Part<'a, T, I, S, K> =
    Either<I, S, Lent<'a, T, <I as Subscript<S>>::Out, S, K>, Viewed<'a, T, <I as Subscript<S>>::Out, S, K>>;

/// # Subscripts
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// A view of the part that a subscript keeps: `a.at(ix![1..-1, j])` is NumPy's `a[1:-1, j]`. [`ix!`](crate::ix!)
    /// lists the entries. An `Inline` gives an `Inline` copy, unless a length is known only at run time.
    ///
    /// # Panics
    /// If an entry is outside its axis, a range ends before it starts, or a step is 0.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(a.at(ix![.., 1..]) - a.at(ix![.., ..-1]), tensor![[1, 1], [1, 1]]);
    /// for j in 0..3 {
    ///     assert_eq!(a.at(ix![.., j]), tensor![1, 4] + j);
    /// }
    /// ```
    #[inline(always)]
    #[track_caller]
    #[doc(alias = "subscript", alias = "getitem")]
    pub fn at<I: Subscript<S>>(&self, subscript: I) -> Part<'_, T, I, S, K> {
        const { at_build(S::LENS, I::NEEDS) };
        keep_the_call!(S);
        or_panic(self.part_or_copy(&subscript), "at", self.shape().dims(), &subscript)
    }

    /// As [`at`](Self::at), for entries that come from data.
    ///
    /// # Errors
    /// Where `at` panics.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (a, end) = (tensor![1, 2, 3], 4);
    /// let error = a.try_at(ix![1..end]).unwrap_err();
    /// assert_eq!(error.to_string(), "at: range 1..4 is outside axis 0, of length 3, in shape [3]");
    /// ```
    #[inline(always)]
    pub fn try_at<I: Subscript<S>>(&self, subscript: I) -> Result<Part<'_, T, I, S, K>> {
        const { at_build(S::LENS, I::NEEDS) };
        keep_the_call!(S);
        self.part_or_copy(&subscript).map_err(|fault| explained(fault, "at", self.shape().dims(), &subscript))
    }

    /// As [`at`](Self::at), for generic code and unusual numbers: a trimmed axis becomes a `Dyn`, whose name says how
    /// much was cut from which dimension. An `Inline` lends a `View` here.
    ///
    /// # Panics
    /// As for [`at`](Self::at).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// fn roughness<D: Dim>(x: View<'_, f32, shape![type D]>) -> f32 {
    ///     (x.at_dyn(ix![1..]) - x.at_dyn(ix![..-1])).abs().sum_all()
    /// }
    /// assert_eq!(roughness(tensor![1.0, 3.0, 2.0].view()), 3.0);
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn at_dyn<I: Subscript<S, Loose>>(&self, subscript: I) -> Viewed<'_, T, I::Out, S, K> {
        or_panic(K::view_part(self, &subscript), "at_dyn", self.shape().dims(), &subscript)
    }

    #[inline(always)]
    fn part_or_copy<I: Subscript<S>>(&self, subscript: &I) -> Result<Part<'_, T, I, S, K>, Fault> {
        I::Lending::either(
            #[inline(always)]
            || K::lend_part::<I::Out>(self, subscript),
            #[inline(always)]
            || K::view_part::<I::Out>(self, subscript),
        )
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// As [`at`](Self::at), to write through.
    ///
    /// # Panics
    /// As for [`at`](Self::at).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[1, 2, 3], [4, 5, 6]];
    /// a.at_mut(ix![-1, 1..]).assign(tensor![8, 9]);
    /// assert_eq!(a, tensor![[1, 2, 3], [4, 8, 9]]);
    /// ```
    #[inline(always)]
    #[track_caller]
    #[doc(alias = "setitem")]
    pub fn at_mut<I: Subscript<S>>(&mut self, subscript: I) -> ViewMut<'_, T, I::Out> {
        const { at_build(S::LENS, I::NEEDS) };
        keep_the_call!(S);
        let dims = self.shape().dims();
        or_panic(self.view_mut().part_mut(&subscript), "at_mut", dims, &subscript).0
    }

    /// As [`try_at`](Self::try_at), to write through.
    ///
    /// # Errors
    /// Where [`at`](Self::at) panics.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (mut a, start) = (tensor![1, 2, 3], 1);
    /// a.try_at_mut(ix![start..])?.fill(0);
    /// assert_eq!(a, tensor![1, 0, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[inline(always)]
    pub fn try_at_mut<I: Subscript<S>>(&mut self, subscript: I) -> Result<ViewMut<'_, T, I::Out>> {
        const { at_build(S::LENS, I::NEEDS) };
        keep_the_call!(S);
        let dims = self.shape().dims();
        match self.view_mut().part_mut(&subscript) {
            Ok((part, _)) => Ok(part),
            Err(fault) => Err(explained(fault, "at_mut", dims, &subscript)),
        }
    }

    /// As [`at_dyn`](Self::at_dyn), to write through.
    ///
    /// # Panics
    /// As for [`at`](Self::at).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// fn clear_inside<const N: usize>(x: &mut Tensor<i32, shape![N]>) {
    ///     x.at_dyn_mut(ix![1..-1]).fill(0);
    /// }
    /// let mut a = tensor![1, 2, 3, 4];
    /// clear_inside(&mut a);
    /// assert_eq!(a, tensor![1, 0, 0, 4]);
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn at_dyn_mut<I: Subscript<S, Loose>>(&mut self, subscript: I) -> ViewMut<'_, T, I::Out> {
        let dims = self.shape().dims();
        or_panic(self.view_mut().part_mut(&subscript), "at_dyn_mut", dims, &subscript).0
    }
}
