//! Rolls, differences and repeats along one axis.

use crate::TensorBase;
use crate::element::Number;
use crate::error::OrPanic;
use crate::exec::arrange as exec;
use crate::kinds::{Owned, Storage};
use crate::shape::{Axis, Diff, Interleave, Resize, Shape, at_build};
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{
    DynBase, DynTensor, Element, Operand, Result, Tensor,
    kinds::DynStorage,
    shape::{BroadcastInto, Dim, Dyn},
    tensor::same_named_lengths,
};

type Interleaved<S, const AXIS: isize, const COUNT: usize> = <S as Interleave<AXIS, COUNT>>::Out;

/// # Rolls, differences and repeats
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Moves each position of an axis `shift` places on, or back if that is negative. What leaves one end enters at the
    /// other.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3, 4].roll::<0>(1), tensor![4, 1, 2, 3]);
    /// ```
    #[track_caller]
    pub fn roll<const AXIS: isize>(&self, shift: isize) -> Owned<T, S, K>
    where
        T: Clone,
        S: Axis<AXIS>,
    {
        exec::roll(self.strided(), AXIS, shift).and_then(Target::build).or_panic()
    }

    /// Each position of an axis less the one before it. Integers wrap. A `Dyn<Name>` axis becomes `Dyn<Less<Name>>`, as
    /// it does in a subscript, and stays empty if it is.
    ///
    /// # Panics
    /// If the result gives one `Dyn` name two lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 4, 9].diff::<0>(), tensor![3, 5]);
    /// ```
    #[track_caller]
    pub fn diff<const AXIS: isize>(&self) -> Owned<T, <S as Diff<AXIS>>::Out, K>
    where
        T: Number,
        S: Diff<AXIS>,
    {
        exec::diff("diff", self.strided(), AXIS).and_then(Target::build).or_panic()
    }

    /// As [`diff`](Self::diff), for any number and for generic code. `cargo build` checks the result's shape `Out`.
    ///
    /// # Panics
    /// If the result gives one `Dyn` name two lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let _: Tensor<u8, shape![5002]> = Tensor::<u8, shape![5003]>::ones().diff_as::<0, _>();
    /// ```
    #[track_caller]
    pub fn diff_as<const AXIS: isize, Out: Shape>(&self) -> Owned<T, Out, K>
    where
        T: Number,
        S: Resize<AXIS, Out>,
    {
        const { at_build::diff(S::LENS, S::AXIS_INDEX, Out::LENS) };
        at_build::keep_the_call!(S);
        exec::diff("diff_as", self.strided(), AXIS).and_then(Target::build).or_panic()
    }

    /// Gives each position of an axis `COUNT` times in a row, as NumPy's `repeat` does, where our
    /// [`repeat`](Self::repeat) tiles. A `Dyn` axis keeps its name.
    ///
    /// # Panics
    /// If the result does not fit in memory, or gives one `Dyn` name two lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].repeat_interleave::<0, 3>(), tensor![1, 1, 1, 2, 2, 2]);
    /// ```
    #[track_caller]
    pub fn repeat_interleave<const AXIS: isize, const COUNT: usize>(&self) -> Owned<T, Interleaved<S, AXIS, COUNT>, K>
    where
        T: Clone,
        S: Interleave<AXIS, COUNT>,
    {
        exec::repeat_interleave("repeat_interleave", self.strided(), AXIS, COUNT).and_then(Target::build).or_panic()
    }

    /// As [`repeat_interleave`](Self::repeat_interleave), for any number and for generic code. `cargo build` checks the
    /// result's shape `Out`.
    ///
    /// # Panics
    /// If the result does not fit in memory, or gives one `Dyn` name two lengths.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let _: Tensor<u8, shape![10006]> = Tensor::<u8, shape![5003]>::ones().repeat_interleave_as::<0, 2, _>();
    /// ```
    #[track_caller]
    pub fn repeat_interleave_as<const AXIS: isize, const COUNT: usize, Out: Shape>(&self) -> Owned<T, Out, K>
    where
        T: Clone,
        S: Resize<AXIS, Out>,
    {
        const { at_build::interleave(S::LENS, S::AXIS_INDEX, COUNT, Out::LENS) };
        at_build::keep_the_call!(S);
        exec::repeat_interleave("repeat_interleave_as", self.strided(), AXIS, COUNT).and_then(Target::build).or_panic()
    }

    /// As [`repeat_interleave`](Self::repeat_interleave), with a run-time count, or a vector of one for each position.
    /// The axis becomes `Dyn<Name>`.
    ///
    /// # Errors
    /// If two lengths of one `Dyn` name differ, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Samples;
    /// let samples = tensor![7, 8, 9].repeat_interleave_by::<0, Samples>(tensor![2, 0, 1])?;
    /// assert_eq!(samples.to_vec(), [7, 7, 9]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[cfg(feature = "alloc")]
    pub fn repeat_interleave_by<const AXIS: isize, Name>(
        &self,
        counts: impl Operand<usize, Shape: BroadcastInto<(S::Dim,)>>,
    ) -> Result<Tensor<T, S::With<Dyn<Name>>>>
    where
        T: Element,
        S: Axis<AXIS>,
    {
        fn lens<A: Source<usize>>(_: &A) -> &'static [Option<usize>] {
            A::LENS
        }
        let (own, given) = ([self.dims()[S::INDEX]], counts.strided());
        same_named_lengths("repeat_interleave_by", (lens(&counts), given.dims()), (&[S::Dim::LEN], &own))?;
        Target::build(exec::repeat_interleave_by(self.strided(), AXIS, &given)?)
    }
}

/// # Rolls, differences and repeats
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// Moves each position of an axis `shift` places on, or back if that is negative. What leaves one end enters at the
    /// other.
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3, 4].into_dyn().roll(0, -1)?.to_vec(), [2, 3, 4, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn roll(&self, axis: isize, shift: isize) -> Result<DynTensor<T>>
    where
        T: Clone,
    {
        Target::build(exec::roll(self.strided(), axis, shift)?)
    }

    /// Each position of an axis less the one before it. Integers wrap, and an empty axis stays so.
    ///
    /// # Errors
    /// If the axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 4, 9].into_dyn().diff(0)?.to_vec(), [3, 5]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn diff(&self, axis: isize) -> Result<DynTensor<T>>
    where
        T: Number,
    {
        Target::build(exec::diff("diff", self.strided(), axis)?)
    }

    /// Gives each position of an axis `count` times in a row, as NumPy's `repeat` does.
    ///
    /// # Errors
    /// If the axis is missing, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].into_dyn().repeat_interleave(0, 2)?.to_vec(), [1, 1, 2, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn repeat_interleave(&self, axis: isize, count: usize) -> Result<DynTensor<T>>
    where
        T: Clone,
    {
        Target::build(exec::repeat_interleave("repeat_interleave", self.strided(), axis, count)?)
    }

    /// As [`repeat_interleave`](Self::repeat_interleave), with a count for each position.
    ///
    /// # Errors
    /// If the axis is missing, the counts do not broadcast to a vector as long as it, or the result does not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![7, 8, 9].into_dyn().repeat_interleave_by(0, tensor![2, 0, 1])?.to_vec(), [7, 7, 9]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn repeat_interleave_by(&self, axis: isize, counts: impl Operand<usize>) -> Result<DynTensor<T>>
    where
        T: Element,
    {
        Target::build(exec::repeat_interleave_by(self.strided(), axis, &counts.strided())?)
    }
}
