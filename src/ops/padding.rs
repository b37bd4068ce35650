//! Padding several axes at once.

use crate::error::OrPanic;
use crate::exec::padding as exec;
pub use crate::exec::padding::Padding;
use crate::kinds::{Owned, Storage};
use crate::shape::{PadAxes, PadAxesAs, Shape, at_build, padding::check_widths};
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, Result, kinds::DynStorage};
use crate::{Element, TensorBase};

/// # Padding several axes
impl<T: Element, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Adds margins to the last axes. `Widths` is a tuple of one `shape![before, after]` for each, in the order of the axes
    /// as in NumPy, where PyTorch starts from the last. A `Dyn` axis keeps its name.
    ///
    /// # Panics
    /// If an empty axis is to be padded with its own elements, or the result does not fit in memory or gives one `Dyn` name
    /// two lengths.
    ///
    /// ```
    /// # use shapebound::{Padding, prelude::*};
    /// let padded = tensor![[1, 2], [3, 4]].pad_axes::<(shape![1, 0], shape![0, 1])>(Padding::Reflect);
    /// assert_eq!(padded, tensor![[3, 4, 3], [1, 2, 1], [3, 4, 3]]);
    /// ```
    #[doc(alias = "reflection_pad2d", alias = "replication_pad2d")]
    #[track_caller]
    pub fn pad_axes<Widths>(&self, padding: Padding<T>) -> Owned<T, <S as PadAxes<Widths>>::Out, K>
    where
        S: PadAxes<Widths>,
    {
        exec::pad_axes("pad_axes", self.strided(), S::PAIRS, padding).and_then(Target::build).or_panic()
    }

    /// As [`pad_axes`](Self::pad_axes), for any number and for generic code. `cargo build` checks the result's shape `Out`.
    ///
    /// # Panics
    /// As `pad_axes` does.
    ///
    /// ```
    /// # use shapebound::{Padding, prelude::*};
    /// let sound = Tensor::<f32, shape![2, 5003]>::ones();
    /// let _: Tensor<f32, shape![2, 5403]> = sound.pad_axes_as::<(shape![200, 200],), _>(Padding::Edge);
    /// ```
    #[track_caller]
    pub fn pad_axes_as<Widths, Out: Shape>(&self, padding: Padding<T>) -> Owned<T, Out, K>
    where
        S: PadAxesAs<Widths, Out>,
    {
        const { check_widths(S::LENS, S::PAIRS, Out::LENS) };
        at_build::keep_the_call!(S);
        exec::pad_axes("pad_axes_as", self.strided(), S::PAIRS, padding).and_then(Target::build).or_panic()
    }
}

/// # Padding several axes
#[cfg(feature = "alloc")]
impl<T: Element, K: DynStorage<T>> DynBase<T, K> {
    /// Adds margins to the last axes. `widths` has one `[before, after]` for each, in the order of the axes.
    ///
    /// # Errors
    /// If there are more widths than axes, an empty axis is to be padded with its own elements, or the result does not fit
    /// in memory.
    ///
    /// ```
    /// # use shapebound::{Padding, prelude::*};
    /// assert_eq!(tensor![[1, 2]].into_dyn().pad_axes(&[[3, 0]], Padding::Wrap)?.to_vec(), [2, 1, 2, 1, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn pad_axes(&self, widths: &[[usize; 2]], padding: Padding<T>) -> Result<DynTensor<T>> {
        Target::build(exec::pad_axes("pad_axes", self.strided(), widths, padding)?)
    }
}
