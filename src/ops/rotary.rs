//! Rotary position embeddings.

use core::{fmt, marker::PhantomData};

use crate::exec::rotary::{self as exec, Angles};
pub use crate::kernel::rotary::RotaryPairs;
use crate::kinds::{DynStorage, Owned, Storage};
use crate::shape::{Dim, Rotate, Shape};
use crate::tensor::{Source, Target};
use crate::{DynBase, DynTensor, Float, Result, TensorBase};

/// The angles of a rotary position embedding, for heads of length `Width`. Make it once, and lend it to every layer's
/// [`rotary`](TensorBase::rotary).
///
/// Angles are computed in `f64`, so late positions are as accurate as early ones. Their sines and cosines are kept in
/// `f32`, unless `T` is `f64`.
///
/// ```
/// # use shapebound::{Rotary, RotaryPairs, prelude::*};
/// let table = Rotary::new(Fixed::<64>, RotaryPairs::Halves, 10_000.0, 2048)?;
/// let keys = Tensor::<f32, shape![3, 1, 64]>::ones(); // 3 heads of one token
/// let cached = 17;
/// let keys: Tensor<f32, shape![3, 1, 64]> = keys.rotary(&table, cached)?;
/// # Ok::<(), shapebound::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "rope")]
pub struct Rotary<T: Float, Width> {
    pub(crate) angles: Angles<T>,
    width: PhantomData<Width>,
}

impl<T: Float, Width: Dim> Rotary<T, Width> {
    /// The usual angles, for the positions `0..positions`. At position `p`, pair `i` turns by `p * base^(-2 i / width)`.
    /// Hugging Face's configurations call the base `rope_theta`.
    ///
    /// # Errors
    /// If the width is odd, the base is not finite and above 0, or the table does not fit in memory.
    ///
    /// ```
    /// # use shapebound::{Rotary, RotaryPairs, prelude::*};
    /// assert!(Rotary::<f32, _>::new(Fixed::<7>, RotaryPairs::Halves, 10_000.0, 512).is_err());
    /// ```
    pub fn new(width: Width, pairs: RotaryPairs, base: f64, positions: usize) -> Result<Self> {
        const OP: &str = "Rotary::new";
        let angles = Angles::new(OP, width.len(), pairs, &exec::frequencies(OP, width.len(), base)?, positions)?;
        Ok(Self { angles, width: PhantomData })
    }

    /// At position `p`, pair `i` turns by `p * frequencies[i]`. This is for models that rescale their frequencies, and for
    /// those that turn only the start of each head: elements past the first `2 * frequencies.len()` stay as they are.
    ///
    /// # Errors
    /// If there are more frequencies than pairs, an angle is not finite, or the table does not fit in memory.
    ///
    /// ```
    /// # use shapebound::{Rotary, RotaryPairs, prelude::*};
    /// let table = Rotary::from_frequencies(Fixed::<3>, RotaryPairs::Interleaved, &[std::f64::consts::FRAC_PI_2], 8)?;
    /// assert_eq!(tensor![[1.0f32, 2.0, 3.0]].rotary(&table, 1)?, tensor![[-2.0, 1.0, 3.0]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_frequencies(width: Width, pairs: RotaryPairs, frequencies: &[f64], positions: usize) -> Result<Self> {
        let angles = Angles::new("Rotary::from_frequencies", width.len(), pairs, frequencies, positions)?;
        Ok(Self { angles, width: PhantomData })
    }
}

impl<T: Float, Width> fmt::Debug for Rotary<T, Width> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Angles { pairs, positions, .. } = &self.angles;
        f.debug_struct("Rotary").field("pairs", pairs).field("positions", positions).finish_non_exhaustive()
    }
}

/// # Rotary embeddings
impl<T: Float, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Turns each head of `[.., positions, head]` by the angles of its position. The first is at position `start`, which in
    /// a decoder is the length of the cache.
    ///
    /// # Errors
    /// If a position is past the table's last, or a `Dyn` head is not as long as the table's.
    ///
    /// ```
    /// # use shapebound::{Rotary, RotaryPairs, prelude::*};
    /// let table = Rotary::new(Fixed::<2>, RotaryPairs::Halves, 10_000.0, 16)?;
    /// let turned = tensor![[1.0f32, 0.0], [1.0, 0.0]].rotary(&table, 0)?;
    /// assert_eq!((turned * 100.0).round(), tensor![[100.0, 0.0], [54.0, 84.0]]); // by 0 radians, and by 1
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "rope", alias = "apply_rotary_pos_emb")]
    pub fn rotary<Width>(&self, table: &Rotary<T, Width>, start: usize) -> Result<Owned<T, S, K>>
    where
        S: Rotate<Width>,
    {
        Target::build(table.angles.turn(self.strided(), start, 1.0)?)
    }
}

/// # Rotary embeddings
impl<T: Float, K: DynStorage<T>> DynBase<T, K> {
    /// Turns each head of `[.., positions, head]` by the angles of its position. The first is at position `start`.
    ///
    /// # Errors
    /// If there is no axis of positions, the head is not as long as the table's, or a position is past the table's last.
    ///
    /// ```
    /// # use shapebound::{Rotary, RotaryPairs, prelude::*};
    /// let table = Rotary::new(Dyn::<()>::new(8), RotaryPairs::Interleaved, 10_000.0, 16)?;
    /// let x = DynTensor::<f32>::ones(&[2, 5, 8])?;
    /// assert!(x.rotary(&table, 11).is_ok() && x.rotary(&table, 12).is_err());
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn rotary<Width>(&self, table: &Rotary<T, Width>, start: usize) -> Result<DynTensor<T>> {
        Target::build(table.angles.turn(self.strided(), start, 1.0)?)
    }
}
