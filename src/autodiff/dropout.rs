//! Dropout. Its mask is a function of a key and the row-major position, so nothing stores it.

use super::operand::copied;
use super::{DynVar, Tape, Var, record};
use crate::error::{OrPanic, Result, error};
use crate::exec::split;
use crate::kernel::simd::vectorized_to_256;
use crate::{DynTensor, Float, Shape};

const OP: &str = "dropout";
/// So many positions share 64 bits of key, and are told apart by arithmetic on 32.
const RUN: usize = 4096;

/// Draw `number` of the SplitMix64 generator that starts at `state`.
fn draw(state: u64, number: u64) -> u64 {
    let mut bits = state.wrapping_add(number.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

#[derive(Clone, Copy)]
struct Mask<T> {
    key: u64,
    /// An element stays if its hash is at least this.
    threshold: u32,
    scale: T,
}

impl<T: Float> Mask<T> {
    fn applied(self, mut tensor: DynTensor<T>) -> DynTensor<T> {
        let elements = tensor.as_mut_slice().expect("a tensor");
        split::slices(elements, RUN, size_of_val(elements).saturating_mul(6), &|first, runs| {
            for (number, run) in (first as u64..).zip(runs.chunks_mut(RUN)) {
                self.apply_to_run(draw(self.key, number), run);
            }
        });
        tensor
    }

    /// A dropped element is multiplied by zero, as in PyTorch, so that a NaN still shows.
    fn apply_to_run(self, key: u64, run: &mut [T]) {
        vectorized_to_256!(_ => {
            let mut counter = key as u32;
            for element in run {
                counter = counter.wrapping_add(0x9E37_79B9);
                let hash = (counter ^ counter >> 16).wrapping_mul(0x85EB_CA6B) ^ (key >> 32) as u32;
                let hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
                *element *= if hash ^ hash >> 16 >= self.threshold { self.scale } else { T::zero() };
            }
        })
    }
}

impl Tape {
    /// An empty tape on which [`dropout`](Var::dropout) may run. The masks depend only on the seed and the order of the
    /// calls, so give each step its own seed, such as the optimiser's [`steps`](super::Optimizer::steps).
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

    fn next_key(&self) -> Option<u64> {
        let seed = self.seed.get()?;
        self.seed.set(Some(draw(seed, 0)));
        Some(draw(seed, 1))
    }
}

/// # Dropout
impl<T: Float, S: Shape> Var<'_, T, S> {
    /// Zeroes each element with the given probability, and divides the others by one minus that. On a tape for
    /// [inference](Tape::inference) it does nothing. The mask is the same for any strides, element type and thread count.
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
        if probability == 0.0 || self.tape().is_inference() {
            return Ok(self);
        }
        let x = self.hold(OP)?;
        let Some(key) = self.tape().next_key() else {
            let advice = "make it with `Tape::seeded(optimizer.steps())`, or with `Tape::inference()` to drop nothing";
            return Err(error!(Argument, OP, "the tape has no seed: {advice}"));
        };
        let scale = T::lit(if probability < 1.0 { 1.0 / (1.0 - probability) } else { 0.0 });
        let mask = Mask { key, threshold: (probability * (1u64 << 32) as f64) as u32, scale };
        record(OP, &[&x], mask.applied(copied(OP, x.view())?), (), move |_, dy, to| to.add(0, mask.applied(dy)))
    }
}
