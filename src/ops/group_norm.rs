//! Normalising groups of channels.

use crate::error::OrPanic;
use crate::exec::group_norm as exec;
use crate::kinds::{Owned, Storage};
use crate::shape::{PerChannel, Shape, at_build, layers::check_groups};
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, Result, kinds::DynStorage};
use crate::{Float, Operand, TensorBase};

/// # Normalising layers
impl<T: Float, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// `(x - mean) / sqrt(variance + eps) * weight + bias` over `[batch, channels, ..]`. Each sample's channels are cut into
    /// `GROUPS` groups, each with its own mean and variance. With a group for each channel, this is the instance norm.
    ///
    /// The build fails if `GROUPS` does not divide a fixed number of channels. The result is an `Inline` if this is one.
    ///
    /// # Panics
    /// If `GROUPS` does not divide a `Dyn` number of channels, or two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let x = tensor![[[1.0, 3.0], [10.0, 50.0]]];
    /// let y = x.group_norm::<2>(tensor![1.0, 2.0], tensor![0.0, 1.0], 0.0);
    /// assert_eq!(y.round(), tensor![[[-1.0, 1.0], [-1.0, 3.0]]]);
    /// ```
    #[doc(alias = "instance_norm")]
    #[track_caller]
    pub fn group_norm<const GROUPS: usize>(
        &self,
        weight: impl Operand<T, Shape: PerChannel<S>>,
        bias: impl Operand<T, Shape: PerChannel<S>>,
        eps: f64,
    ) -> Owned<T, S, K> {
        const { check_groups(S::LENS, GROUPS) };
        at_build::keep_the_call!(S);
        exec::group_norm(self.strided(), GROUPS, (weight.strided(), bias.strided()), eps)
            .and_then(Target::build)
            .or_panic()
    }
}

/// # Normalising layers
#[cfg(feature = "alloc")]
impl<T: Float, K: DynStorage<T>> DynBase<T, K> {
    /// Normalises `[batch, channels, ..]` in groups of channels, as in [`TensorBase::group_norm`].
    ///
    /// # Errors
    /// Unless `groups` divides the channels, and the weight and the bias are vectors with an element for each channel.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let x = tensor![[[1.0], [5.0]]].into_dyn();
    /// assert_eq!(x.group_norm(1, tensor![2.0, 2.0], tensor![0.0, 1.0], 0.0)?.to_vec(), [-2.0, 3.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn group_norm(
        &self,
        groups: usize,
        weight: impl Operand<T>,
        bias: impl Operand<T>,
        eps: f64,
    ) -> Result<DynTensor<T>> {
        Target::build(exec::group_norm(self.strided(), groups, (weight.strided(), bias.strided()), eps)?)
    }
}
