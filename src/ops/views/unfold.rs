//! The sliding windows of an axis, as a view.

use crate::TensorBase;
use crate::error::OrPanic;
use crate::kinds::{Lent, Storage};
use crate::shape::{Shape, Unfold, UnfoldAs, at_build, unfold::check_windows};
#[cfg(feature = "alloc")]
use crate::{DynBase, Result, kinds::DynLent, kinds::DynStorage};

/// # Sliding windows
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// A view of the windows of `SIZE` positions that start at every `STEP`th, as PyTorch's `Tensor.unfold` gives. The axis
    /// then counts the windows, and a new last axis runs along each. A `Dyn` axis keeps its name.
    ///
    /// # Panics
    /// If a `Dyn` axis is shorter than `SIZE`, or the result gives one `Dyn` name two lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3, 4, 5].unfold::<0, 3, 2>(), tensor![[1, 2, 3], [3, 4, 5]]);
    /// ```
    ///
    /// Twice, it gives an image's patches. These are in the order of `F.unfold(image, 2)`:
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let image = tensor![[[[1, 2, 3], [4, 5, 6]]]];
    /// let windows = image.unfold::<2, 2, 1>().unfold::<3, 2, 1>();
    /// let patches = rearrange!(windows, "n c h w i j -> n (c i j) (h w)");
    /// assert_eq!(patches, tensor![[[1, 2], [2, 3], [4, 5], [5, 6]]]);
    /// ```
    #[doc(alias = "sliding_window_view", alias = "windows", alias = "im2col")]
    #[track_caller]
    pub fn unfold<const AXIS: isize, const SIZE: usize, const STEP: usize>(
        &self,
    ) -> Lent<'_, T, <S as Unfold<AXIS, SIZE, STEP>>::Out, S, K>
    where
        S: Unfold<AXIS, SIZE, STEP>,
    {
        K::lend(self, "unfold", |view| view.unfold("unfold", AXIS, SIZE, STEP)).or_panic()
    }

    /// As [`unfold`](Self::unfold), for any number and for generic code. `cargo build` checks the result's shape `Out`.
    ///
    /// # Panics
    /// As `unfold` does.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let sound = Tensor::<f32, shape![16_003]>::zeros();
    /// let _: View<'_, f32, shape![98, 400]> = sound.unfold_as::<0, 400, 160, _>();
    /// ```
    #[track_caller]
    pub fn unfold_as<const AXIS: isize, const SIZE: usize, const STEP: usize, Out: Shape>(
        &self,
    ) -> Lent<'_, T, Out, S, K>
    where
        S: UnfoldAs<AXIS, Out>,
    {
        const { check_windows(S::LENS, S::AXIS_INDEX, [SIZE, STEP], Out::LENS) };
        at_build::keep_the_call!(S);
        K::lend(self, "unfold_as", |view| view.unfold("unfold_as", AXIS, SIZE, STEP)).or_panic()
    }
}

/// # Sliding windows
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// A view of the windows of `size` positions that start at every `step`th. The axis then counts the windows, and a new
    /// last axis runs along each.
    ///
    /// # Errors
    /// If the axis is missing or shorter than `size`, or `step` is 0.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3, 4].into_dyn().unfold(0, 2, 1)?.sum(-1)?.to_vec(), [3, 5, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn unfold(&self, axis: isize, size: usize, step: usize) -> Result<DynLent<'_, T, K>> {
        self.lend(|view| view.unfold("unfold", axis, size, step))
    }
}
