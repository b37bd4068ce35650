//! Drawing positions by their weights.

use rand::{Rng, RngExt};

use crate::exec::multinomial as exec;
pub use crate::exec::multinomial::Replacement;
use crate::kinds::{Owned, Storage};
use crate::shape::{Axis, Fixed, Shape};
use crate::tensor::{Source, Target};
#[cfg(feature = "alloc")]
use crate::{Dim, DynBase, DynTensor, Tensor, kinds::DynStorage};
use crate::{Real, Result, TensorBase};

fn multinomial<T: Real, Out: Target<usize>>(
    weights: &impl Source<T>,
    count: usize,
    replacement: Replacement,
    rng: &mut (impl Rng + ?Sized),
) -> Result<Out> {
    Out::build(exec::multinomial(weights.strided(), count, replacement, &mut || rng.random())?)
}

/// # Sampling
impl<T: Real, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Draws `COUNT` positions from each lane of the last axis, each as likely as its share of the lane's weights. They
    /// need not add up to 1, and a weight of 0 is never drawn. The same seed gives the same draws.
    ///
    /// # Errors
    /// If a weight is negative, infinite or NaN, or a lane has too few above 0: none, or without replacement fewer than
    /// `COUNT`. Nothing is taken from `rng` then.
    ///
    /// ```
    /// # use rand::{SeedableRng, rngs::SmallRng};
    /// # use shapebound::{Replacement, prelude::*};
    /// let (logits, temperature) = (tensor![[0.0f32, 90.0, 1.0], [90.0, 2.0, 0.0]], 0.8);
    /// let mut rng = SmallRng::seed_from_u64(7);
    /// let tokens = (logits / temperature).softmax::<-1>().multinomial::<1>(Replacement::With, &mut rng)?;
    /// assert_eq!(tokens, tensor![[1], [0]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "choice", alias = "categorical")]
    pub fn multinomial<const COUNT: usize>(
        &self,
        replacement: Replacement,
        rng: &mut (impl Rng + ?Sized),
    ) -> Result<Owned<usize, S::With<Fixed<COUNT>>, K>>
    where
        S: Axis<-1>,
    {
        multinomial(self, COUNT, replacement, rng)
    }

    /// As [`multinomial`](Self::multinomial), where the count is a dimension value. The result is always on the heap.
    ///
    /// # Errors
    /// As for [`multinomial`](Self::multinomial).
    ///
    /// ```
    /// # use rand::{SeedableRng, rngs::SmallRng};
    /// # use shapebound::{Replacement, prelude::*};
    /// struct Draws;
    /// let mut rng = SmallRng::seed_from_u64(7);
    /// let drawn = tensor![3, 0, 1].multinomial_in(Dyn::<Draws>::new(2), Replacement::Without, &mut rng)?;
    /// assert_eq!(drawn.sort::<0>().to_vec(), [0, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[cfg(feature = "alloc")]
    pub fn multinomial_in<D: Dim>(
        &self,
        count: D,
        replacement: Replacement,
        rng: &mut (impl Rng + ?Sized),
    ) -> Result<Tensor<usize, S::With<D>>>
    where
        S: Axis<-1>,
    {
        multinomial(self, count.len(), replacement, rng)
    }
}

/// # Sampling
#[cfg(feature = "alloc")]
impl<T: Real, K: DynStorage<T>> DynBase<T, K> {
    /// Draws `count` positions from each lane of the last axis, as in [`TensorBase::multinomial`].
    ///
    /// # Errors
    /// If there is no axis, a weight is negative, infinite or NaN, or a lane has too few above 0.
    ///
    /// ```
    /// # use rand::{SeedableRng, rngs::SmallRng};
    /// # use shapebound::{Replacement, prelude::*};
    /// let mut rng = SmallRng::seed_from_u64(7);
    /// assert_eq!(tensor![0.0, 2.0].into_dyn().multinomial(3, Replacement::With, &mut rng)?.to_vec(), [1, 1, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn multinomial(
        &self,
        count: usize,
        replacement: Replacement,
        rng: &mut (impl Rng + ?Sized),
    ) -> Result<DynTensor<usize>> {
        multinomial(self, count, replacement, rng)
    }
}
