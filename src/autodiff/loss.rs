//! Losses. Each is a mean, and one node of the tape.

#![allow(unused_parens, reason = "`fuse!` writes them, which only its own crate is told")]

use super::functions::formula;
use super::{DynVar, Held, Var, VarOperand, record};
use crate::element::cast;
use crate::error::{Result, error};
use crate::exec::positions::Index;
use crate::shape::{Logits, Prediction, Shape};
use crate::{DynTensor, DynView, Float, IndexOperand, fuse, math};

/// A training loop often reads its predictions after `backward`, for an accuracy.
fn hold_readable<'t, T: Float>(op: &'static str, prediction: DynVar<'t, T>) -> Result<Held<'t, T>> {
    if !prediction.is_constant() {
        _ = prediction.pinned(op)?;
    }
    prediction.hold(op)
}

fn cross_entropy<'t, T: Float>(logits: DynVar<'t, T>, labels: &dyn Index) -> Result<DynVar<'t, T>> {
    const OP: &str = "cross_entropy";
    let (logits, given) = (hold_readable(OP, logits)?, labels.dims());
    let dims = logits.dims();
    let Some((&classes, _)) = dims.split_last().filter(|(_, rows)| *rows == given) else {
        let rule = "the last axis of the logits is the classes, and the labels have all the other axes";
        return Err(error!(Shape, OP, "logits of shape {dims:?} cannot have labels of shape {given:?}: {rule}"));
    };
    if let Some((place, label)) = labels.first_outside(classes) {
        return Err(error!(Index, OP, "label {label} is outside the {classes} classes (at flat position {place})"));
    }
    let logs = logits.view().log_softmax(-1)?;
    let mut places = DynTensor::zeros(given)?.into_vec();
    labels.read(0, &mut places);
    places.iter_mut().enumerate().for_each(|(row, label)| *label += row * classes);

    let elements = logs.as_slice().expect("a tensor");
    let total: f64 = places.iter().map(|&place| cast::<T, f64>(elements[place])).sum();
    let loss = Held::scalar(T::lit(0.0 - total / places.len() as f64));
    // The logits stay in any case, so keeping `logs` too would cost as much memory again.
    record(OP, &[&logits], loss, logits.clone(), move |logits, dy, to| {
        to.add(0, chances_less_labels(logits.view(), &places, share(&dy, places.len())?)?)
    })
}

/// `share` times the difference of the probabilities from 1 at `places`, and from 0 elsewhere.
fn chances_less_labels<T: Float>(logits: &DynView<'_, T>, places: &[usize], share: T) -> Result<DynTensor<T>> {
    let mut gradient = logits.softmax(-1)? * share;
    let elements = gradient.as_mut_slice().expect("a tensor");
    places.iter().for_each(|&place| elements[place] -= share);
    Ok(gradient)
}

/// The gradient of one of a mean's terms.
fn share<T: Float>(of_mean: &DynTensor<T>, terms: usize) -> Result<T> {
    Ok(T::lit(cast::<T, f64>(of_mean.item()?) / terms as f64))
}

/// A loss of one prediction and its target.
trait Pairwise: 'static {
    const OP: &'static str;
    const TAKES_PROBABILITIES: bool = false;

    fn term<T: Float>(prediction: T, target: T) -> T;
    fn by_prediction<T: Float>(prediction: T, target: T) -> T;
    fn by_target<T: Float>(prediction: T, target: T) -> T;
}

struct SquaredError;

impl Pairwise for SquaredError {
    const OP: &'static str = "mse_loss";

    #[inline(always)]
    fn term<T: Float>(prediction: T, target: T) -> T {
        (prediction - target) * (prediction - target)
    }
    #[inline(always)]
    fn by_prediction<T: Float>(prediction: T, target: T) -> T {
        (prediction - target) * T::lit(2.0)
    }
    #[inline(always)]
    fn by_target<T: Float>(prediction: T, target: T) -> T {
        (target - prediction) * T::lit(2.0)
    }
}

struct BinaryOfLogits;

impl Pairwise for BinaryOfLogits {
    const OP: &'static str = "binary_cross_entropy_with_logits";

    #[inline(always)]
    fn term<T: Float>(logit: T, target: T) -> T {
        let slope = if logit > T::zero() { T::one() - target } else { -target };
        slope * logit + math::ln_1p(math::exp(-logit.abs()))
    }
    #[inline(always)]
    fn by_prediction<T: Float>(logit: T, target: T) -> T {
        math::sigmoid(logit) - target
    }
    #[inline(always)]
    fn by_target<T: Float>(logit: T, _: T) -> T {
        -logit
    }
}

/// The two limits are PyTorch's.
struct BinaryOfProbabilities;

impl Pairwise for BinaryOfProbabilities {
    const OP: &'static str = "binary_cross_entropy";
    const TAKES_PROBABILITIES: bool = true;

    #[inline(always)]
    fn term<T: Float>(chance: T, target: T) -> T {
        let least = T::lit(-100.0);
        (target - T::one()) * math::maximum(math::ln_1p(-chance), least)
            - target * math::maximum(math::ln(chance), least)
    }
    #[inline(always)]
    fn by_prediction<T: Float>(chance: T, target: T) -> T {
        (chance - target) / math::maximum((T::one() - chance) * chance, T::lit(1e-12))
    }
    #[inline(always)]
    fn by_target<T: Float>(chance: T, _: T) -> T {
        math::ln_1p(-chance) - math::ln(chance)
    }
}

fn pairwise<'t, T: Float, L: Pairwise>(prediction: DynVar<'t, T>, target: Held<'t, T>) -> Result<DynVar<'t, T>> {
    let prediction = hold_readable(L::OP, prediction)?;
    let (x, y) = (prediction.view(), target.view());
    if x.dims() != y.dims() {
        let (x, y) = (x.dims(), y.dims());
        return Err(error!(Shape, L::OP, "the prediction has shape {x:?} and the target {y:?}, which must be equal"));
    }
    if L::TAKES_PROBABILITIES {
        let advice = "; for logits, use `binary_cross_entropy_with_logits`";
        for (name, values, advice) in [("prediction", &prediction, advice), ("target", &target, "")] {
            if let Some((place, value)) = values.strided().find(|&value| !(value >= T::zero() && value <= T::one())) {
                let found = format_args!("the {name} has {value:?} at flat position {place}");
                return Err(error!(Argument, L::OP, "{found}, and must be from 0 to 1{advice}"));
            }
        }
    }
    let loss = Held::scalar(fuse!(x, y => L::term(x, y)).mean_all()?);
    record(L::OP, &[&prediction, &target], loss, [prediction.clone(), target.clone()], |[x, y], dy, to| {
        let share = [share(&dy, x.view().len())?];
        let operands = [x.view(), y.view(), &DynView::from_slice(&share, &[])?];
        if to.wants(0) {
            to.add(
                0,
                formula(
                    operands,
                    #[inline(always)]
                    |x, y, share| L::by_prediction(x, y) * share,
                )?,
            )?;
        }
        if to.wants(1) {
            to.add(
                1,
                formula(
                    operands,
                    #[inline(always)]
                    |x, y, share| L::by_target(x, y) * share,
                )?,
            )?;
        }
        Ok(())
    })
}

/// # Losses
///
/// Each is a mean, which is NaN if there are no terms. A target has the prediction's shape, and may be a variable too.
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// The mean of `-log_softmax` along the last axis, at each row's label. The labels are integers, with the other axes.
    ///
    /// # Errors
    /// If a label is negative or not below the number of classes, or two `Dyn` lengths differ.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let tape = Tape::new();
    /// let logits = tape.var(tensor![[0.0, 0.0], [1000.0, 0.0]]);
    /// assert_eq!(logits.cross_entropy(tensor![1, 0])?.backward().of(logits), tensor![[0.25, -0.25], [0.0, 0.0]]);
    /// assert!(logits.cross_entropy(tensor![2, 0]).is_err());
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn cross_entropy<I, R: IndexOperand<I>>(self, labels: R) -> Result<Var<'t, T, ()>>
    where
        S: Logits<R::IndexShape>,
    {
        Var::new("cross_entropy", self.into_dyn().cross_entropy(labels)?)
    }

    /// The mean of the squared differences from `target`.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// assert_eq!(Tape::new().var(tensor![1.0, 5.0]).mse_loss(tensor![2.0, 2.0]).item(), 5.0);
    /// ```
    #[doc(alias = "mean_squared_error")]
    #[track_caller]
    pub fn mse_loss<R: VarOperand<'t, T>>(self, target: R) -> Var<'t, T, ()>
    where
        S: Prediction<R::Shape>,
    {
        Var::of(SquaredError::OP, self.into_dyn().mse_loss(target))
    }

    /// The binary cross-entropy of the sigmoid of these logits. Unlike the two steps, it is accurate for large ones.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let tape = Tape::new();
    /// assert_eq!(tape.var(tensor![-800.0, 800.0]).binary_cross_entropy_with_logits(tensor![1.0, 1.0]).item(), 400.0);
    /// ```
    #[track_caller]
    pub fn binary_cross_entropy_with_logits<R: VarOperand<'t, T>>(self, target: R) -> Var<'t, T, ()>
    where
        S: Prediction<R::Shape>,
    {
        Var::of(BinaryOfLogits::OP, self.into_dyn().binary_cross_entropy_with_logits(target))
    }

    /// The mean of `-y ln(p) - (1 - y) ln(1 - p)`, for probabilities `p` and targets `y`. As in PyTorch, a logarithm counts
    /// as at least -100, and the gradient's divisor `p (1 - p)` as at least 1e-12.
    ///
    /// # Errors
    /// If a probability or a target is not from 0 to 1, or two `Dyn` lengths differ.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// assert_eq!(Tape::new().var(tensor![0.0, 1.0]).binary_cross_entropy(tensor![1.0, 1.0])?.item(), 50.0);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn binary_cross_entropy<R: VarOperand<'t, T>>(self, target: R) -> Result<Var<'t, T, ()>>
    where
        S: Prediction<R::Shape>,
    {
        Var::new(BinaryOfProbabilities::OP, self.into_dyn().binary_cross_entropy(target)?)
    }
}

/// # Losses
///
/// Each also fails if the shapes do not fit.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![[1.0, 5.0]].into_dyn());
/// assert_eq!(x.mse_loss(tensor![[2.0, 2.0]])?.item()?, 5.0);
/// assert!(x.mse_loss(tensor![2.0, 2.0]).is_err());
/// # Ok::<(), shapebound::Error>(())
/// ```
impl<'t, T: Float> DynVar<'t, T> {
    /// As [`Var::cross_entropy`].
    pub fn cross_entropy<I>(self, labels: impl IndexOperand<I>) -> Result<Self> {
        cross_entropy(self, &labels.positions())
    }

    /// As [`Var::mse_loss`].
    pub fn mse_loss(self, target: impl VarOperand<'t, T>) -> Result<Self> {
        pairwise::<T, SquaredError>(self, target.hold(SquaredError::OP)?)
    }

    /// As [`Var::binary_cross_entropy_with_logits`].
    pub fn binary_cross_entropy_with_logits(self, target: impl VarOperand<'t, T>) -> Result<Self> {
        pairwise::<T, BinaryOfLogits>(self, target.hold(BinaryOfLogits::OP)?)
    }

    /// As [`Var::binary_cross_entropy`].
    pub fn binary_cross_entropy(self, target: impl VarOperand<'t, T>) -> Result<Self> {
        pairwise::<T, BinaryOfProbabilities>(self, target.hold(BinaryOfProbabilities::OP)?)
    }
}
