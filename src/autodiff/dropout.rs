//! Dropout. Its mask is a function of a key and the row-major position, so nothing stores it.

use super::operand::copied;
use super::{DynVar, Tape, Var, record};
use crate::error::{OrPanic, Result, error};
use crate::exec::training::{self, draw};
use crate::{DynTensor, Float, Shape};

const OP: &str = "dropout";

fn dropped<T: Float>(mut tensor: DynTensor<T>, key: u64, probability: f64) -> DynTensor<T> {
    training::dropout(tensor.as_mut_slice().expect("a tensor"), key, probability);
    tensor
}

impl Tape {
    /// An empty tape on which [`dropout`](Var::dropout) may run. The masks depend only on the seed and the order of the
    /// calls, so give each tape its own seed, such as the optimiser's [`steps`](super::Optimizer::steps). With `n` tapes
    /// for a step, take `n * steps + k` for tape `k`.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let mask = |seed| Tape::seeded(seed).var(Tensor::<f32, shape![64]>::ones()).dropout(0.5).to_tensor();
    /// assert!(mask(1) == mask(1) && mask(1) != mask(2));
    /// ```
    pub fn seeded(seed: u64) -> Self {
        let tape = Self::new();
        tape.seed.set(Some(seed));
        tape
    }

    /// An empty tape that records, and on which [`dropout`](Var::dropout) does nothing. It gives the gradients of a model as
    /// it runs in inference, as for a saliency map.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let tape = Tape::without_dropout();
    /// let x = tape.var(tensor![1.0, 2.0]);
    /// assert_eq!(x.dropout(0.9).sum_all().backward().of(x), tensor![1.0, 1.0]);
    /// ```
    #[doc(alias = "eval")]
    pub fn without_dropout() -> Self {
        let mut tape = Self::new();
        tape.skips_dropout = true;
        tape
    }

    fn next_key(&self) -> Option<u64> {
        let seed = self.seed.get()?;
        self.seed.set(Some(draw(seed, 0)));
        Some(draw(seed, 1))
    }
}

/// # Dropout
impl<T: Float, S: Shape> Var<'_, T, S> {
    /// Zeroes each element with the given probability, and divides the others by one minus that. On a tape for
    /// [inference](Tape::inference), or one [without dropout](Tape::without_dropout), it does nothing. The mask is the same
    /// for any strides, element type and thread count.
    ///
    /// # Panics
    /// If the probability is not from 0 to 1. Also if it is above 0 on a tape from `Tape::new`, which has no
    /// [seed](Tape::seeded).
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let x = tensor![1.0, 1.0, 1.0];
    /// assert!(Tape::seeded(0).var(&x).dropout(0.5).value().iter().all(|&y| y == 0.0 || y == 2.0));
    /// assert_eq!(Tape::inference().var(&x).dropout(0.5).value(), x);
    /// ```
    #[track_caller]
    pub fn dropout(self, probability: f64) -> Self {
        self.try_dropout(probability).or_panic()
    }

    /// As [`dropout`](Self::dropout), with an error where that panics.
    ///
    /// ```
    /// assert!(shapebound::autodiff::Tape::seeded(0).var(1.0).try_dropout(1.5).is_err());
    /// ```
    pub fn try_dropout(self, probability: f64) -> Result<Self> {
        Self::new(OP, self.into_dyn().dropout(probability)?)
    }
}

/// # Dropout
impl<T: Float> DynVar<'_, T> {
    /// As [`Var::try_dropout`].
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// assert_eq!(Tape::seeded(0).var(tensor![3.0].into_dyn()).dropout(1.0)?.item()?, 0.0);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn dropout(self, probability: f64) -> Result<Self> {
        if !(0.0..=1.0).contains(&probability) {
            return Err(error!(Argument, OP, "the probability is {probability:?}, and must be from 0 to 1"));
        }
        if probability == 0.0 || self.tape().skips_dropout {
            return Ok(self);
        }
        let x = self.hold(OP)?;
        let Some(key) = self.tape().next_key() else {
            let advice = "make it with `Tape::seeded(optimizer.steps())`, or with `Tape::without_dropout()`";
            return Err(error!(Argument, OP, "the tape has no seed: {advice}"));
        };
        let y = dropped(copied(OP, x.view())?, key, probability);
        record(OP, &[&x], y, (), move |_, dy, to| to.add(0, dropped(dy, key, probability)))
    }
}
