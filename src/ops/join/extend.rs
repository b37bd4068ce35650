//! Tiling and padding.

use crate::TensorBase;
use crate::error::OrPanic;
#[cfg(feature = "alloc")]
use crate::error::Result;
use crate::exec::join;
#[cfg(feature = "alloc")]
use crate::kinds::DynStorage;
use crate::kinds::{Owned, Storage};
use crate::shape::{Pad, Repeat, RepeatAs, Resize, Shape, at_build};
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor};

type Padded<S, const AXIS: isize, const BEFORE: usize, const AFTER: usize> = <S as Pad<AXIS, BEFORE, AFTER>>::Out;

/// # Repeating and padding
impl<T: Clone, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Tiles the tensor, with one count for each axis, as PyTorch's `repeat` and NumPy's `tile` do. A `Dyn` axis keeps
    /// its name.
    ///
    /// # Panics
    /// If the result does not fit in memory, or gives one `Dyn` name two lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2]].repeat::<shape![2, 2]>(), tensor![[1, 2, 1, 2], [1, 2, 1, 2]]);
    /// ```
    #[doc(alias = "tile")]
    #[track_caller]
    pub fn repeat<Counts: Shape>(&self) -> Owned<T, <S as Repeat<Counts>>::Out, K>
    where
        S: Repeat<Counts>,
    {
        self.tiled::<Counts, _>("repeat")
    }

    /// As [`repeat`](Self::repeat), for any number and for generic code. `cargo build` checks the result's shape `Out`.
    ///
    /// # Panics
    /// If the result does not fit in memory, or gives one `Dyn` name two lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let _: Tensor<u8, shape![10006]> = Tensor::<u8, shape![5003]>::zeros().repeat_as::<shape![2], _>();
    /// ```
    #[track_caller]
    pub fn repeat_as<Counts: Shape, Out: Shape>(&self) -> Owned<T, Out, K>
    where
        S: RepeatAs<Counts>,
    {
        const { at_build::repeat(S::LENS, Counts::LENS, Out::LENS) };
        at_build::keep_the_call!(S);
        self.tiled::<Counts, _>("repeat_as")
    }

    /// The rules see to it that every count is fixed.
    #[track_caller]
    fn tiled<Counts: Shape, Out: Target<T>>(&self, op: &'static str) -> Out {
        let counts = Counts::with_lens(Default::default()).dims();
        join::repeat(op, self.strided(), counts.as_ref()).and_then(Out::build).or_panic()
    }

    /// Adds `BEFORE` positions at the start of an axis and `AFTER` at its end, filled with `value`. A `Dyn` axis keeps
    /// its name.
    ///
    /// # Panics
    /// If the result does not fit in memory, or gives one `Dyn` name two lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].pad::<0, 1, 2>(0), tensor![0, 1, 2, 0, 0]);
    /// ```
    #[track_caller]
    pub fn pad<const AXIS: isize, const BEFORE: usize, const AFTER: usize>(
        &self,
        value: T,
    ) -> Owned<T, Padded<S, AXIS, BEFORE, AFTER>, K>
    where
        S: Pad<AXIS, BEFORE, AFTER>,
    {
        join::pad("pad", self.strided(), AXIS, [BEFORE, AFTER], &value).and_then(Target::build).or_panic()
    }

    /// As [`pad`](Self::pad), for any number and for generic code. `cargo build` checks the result's shape `Out`.
    ///
    /// # Panics
    /// If the result does not fit in memory, or gives one `Dyn` name two lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let _: Tensor<u8, shape![5005]> = Tensor::<u8, shape![5003]>::ones().pad_as::<0, 1, 1, _>(0);
    /// ```
    #[track_caller]
    pub fn pad_as<const AXIS: isize, const BEFORE: usize, const AFTER: usize, Out: Shape>(
        &self,
        value: T,
    ) -> Owned<T, Out, K>
    where
        S: Resize<AXIS, Out>,
    {
        const { at_build::pad(S::LENS, S::AXIS_INDEX, BEFORE, AFTER, Out::LENS) };
        at_build::keep_the_call!(S);
        join::pad("pad_as", self.strided(), AXIS, [BEFORE, AFTER], &value).and_then(Target::build).or_panic()
    }
}

/// # Repeating and padding
#[cfg(feature = "alloc")]
impl<T: Clone, K: DynStorage<T>> DynBase<T, K> {
    /// Tiles the tensor, with one count for each axis, as PyTorch's `repeat` and NumPy's `tile` do.
    ///
    /// # Errors
    /// Unless there is one count for each axis, and the result fits in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].into_dyn().repeat(&[2])?.to_vec(), [1, 2, 1, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "tile")]
    pub fn repeat(&self, counts: &[usize]) -> Result<DynTensor<T>> {
        Target::build(join::repeat("repeat", self.strided(), counts)?)
    }

    /// Adds `before` positions at the start of an axis and `after` at its end, filled with `value`.
    ///
    /// # Errors
    /// If the axis is missing, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].into_dyn().pad(0, 1, 2, 9)?.to_vec(), [9, 1, 2, 9, 9]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn pad(&self, axis: isize, before: usize, after: usize, value: T) -> Result<DynTensor<T>> {
        Target::build(join::pad("pad", self.strided(), axis, [before, after], &value)?)
    }
}
