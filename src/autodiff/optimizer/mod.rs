//! Applies gradients to a model.

mod settings;
mod state;

use core::fmt;
use std::collections::BTreeSet;
use std::string::String;
use std::vec::Vec;

use settings::Settings;
pub use settings::{Adam, AdamW, Sgd};

use super::model::{Named, spoken};
use super::{Gradients, Model};
use crate::error::{Result, error};
use crate::exec::training::{self, Update};
use crate::{DynTensor, DynView, DynViewMut, Float};

/// Trains one [`Model`] by [`Sgd`], [`Adam`] or [`AdamW`], whose `build` makes it. It borrows nothing.
///
/// ```
/// # use shapebound::{autodiff::*, prelude::*};
/// let mut point = tensor![0.0f32, 0.0];
/// let mut optimizer = Sgd::new(0.5).build(&point)?;
/// for _ in 0..30 {
///     let grads = Tape::new().var(&point).mse_loss(tensor![3.0, 4.0]).backward();
///     optimizer.step(&mut point, &grads)?;
/// }
/// assert!((point - tensor![3.0, 4.0]).norm_all() < 1e-5);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "Optimiser")]
pub struct Optimizer<T> {
    settings: Settings,
    steps: u64,
    slots: Vec<Slot<T>>,
}

/// What is kept of one parameter.
#[derive(Clone)]
struct Slot<T> {
    name: String,
    dims: Vec<usize>,
    /// How many gradients it has had.
    steps: u64,
    /// They are made with the first gradient, so a frozen parameter costs no memory.
    moments: Vec<DynTensor<T>>,
}

/// # Stepping
impl<T: Float> Optimizer<T> {
    fn new(op: &'static str, settings: Settings, parameters: Named<DynView<'_, T>>) -> Result<Self> {
        if size_of::<T>() < 4 {
            return Err(error!(ElementType, op, "{} would round small updates away: train in f32 or f64", T::DTYPE));
        }
        let mut names = BTreeSet::new();
        if let Some((name, _)) = parameters.iter().find(|(name, _)| !names.insert(name)) {
            return Err(error!(Argument, op, "the model has two parameters named {name:?}"));
        }
        let slot =
            |(name, view): (_, DynView<'_, T>)| Slot { name, dims: view.dims().into(), steps: 0, moments: Vec::new() };
        Ok(Self { settings: settings.checked::<T>(op)?, steps: 0, slots: parameters.into_iter().map(slot).collect() })
    }

    /// Updates each parameter that has a gradient: each that was lent to `tape.var`, and that the loss depends on. The
    /// others stay as they are, and so do their moments.
    ///
    /// # Errors
    /// If there is no gradient at all, one belongs to no parameter of this model, a parameter has changed since `backward`,
    /// or the model has other names or shapes than it had at `build`. Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::{autodiff::*, prelude::*};
    /// let mut model = (tensor![1.0], tensor![1.0]);
    /// let mut optimizer = Sgd::new(0.25).build(&model)?;
    /// let grads = Tape::new().var(&model.0).sum_all().backward();
    /// optimizer.step(&mut model, &grads)?;
    /// assert_eq!(model, (tensor![0.75], tensor![1.0]));
    /// assert!(optimizer.step(&mut model, &grads).is_err()); // the gradient is stale now
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn step(&mut self, model: &mut (impl Model<T> + ?Sized), gradients: &Gradients<T>) -> Result<()> {
        self.update("step", model.parameters_mut(), gradients, false)
    }

    /// As [`step`](Self::step), where the loss has other variables too: those of another model or optimiser, or an input.
    ///
    /// # Errors
    /// As for `step`, but other gradients are an error only if none at all belongs to `part`.
    ///
    /// ```
    /// # use shapebound::{autodiff::*, prelude::*};
    /// let (mut body, mut head) = (tensor![1.0], tensor![1.0]);
    /// let (mut slow, mut fast) = (Sgd::new(0.25).build(&body)?, Sgd::new(0.5).build(&head)?);
    /// let tape = Tape::new();
    /// let grads = tape.var(&body).dot(tape.var(&head)).backward();
    /// slow.step_part(&mut body, &grads)?;
    /// fast.step_part(&mut head, &grads)?;
    /// assert_eq!((body, head), (tensor![0.75], tensor![0.5]));
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn step_part(&mut self, part: &mut (impl Model<T> + ?Sized), gradients: &Gradients<T>) -> Result<()> {
        self.update("step_part", part.parameters_mut(), gradients, true)
    }

    fn update(
        &mut self,
        op: &'static str,
        mut parameters: Named<DynViewMut<'_, T>>,
        gradients: &Gradients<T>,
        is_part: bool,
    ) -> Result<()> {
        if parameters.len() != self.slots.len() {
            let (found, known) = (parameters.len(), self.slots.len());
            return Err(error!(
                Argument,
                op, "the model has {found} parameters, and the optimiser was built for {known}"
            ));
        }
        if gradients.totals.is_empty() && parameters.iter().any(|(_, parameter)| !parameter.is_empty()) {
            let advice = "lend each parameter with `tape.var(&tensor)`, since a plain tensor is a constant";
            return Err(error!(Argument, op, "the loss depends on no variable: {advice}"));
        }
        let mut updates = Vec::new();
        for (slot, (name, parameter)) in self.slots.iter_mut().zip(&mut parameters) {
            slot.check(op, name, parameter.dims())?;
            let Some(values) = parameter.as_mut_slice() else {
                return Err(error!(Argument, op, "{} is a view whose elements are not row-major", spoken(name)));
            };
            let spoken = fmt::from_fn(|f| f.write_str(&spoken(name)));
            let gradient = gradients.of_elements(op, spoken, "run the forward and backward passes again", values)?;
            updates.extend(gradient.map(|gradient| (slot, values, gradient)));
        }
        let others = gradients.totals.iter().filter(|total| !total.is_empty()).count() - updates.len();
        if others > 0 && (!is_part || updates.is_empty()) {
            let cause = "of another model, of a copy, or of an `Inline` that has moved since `tape.var(&tensor)`";
            let advice = if updates.is_empty() { "" } else { "; `step_part` passes over them" };
            let all = others + updates.len();
            return Err(error!(
                Argument,
                op, "{others} of the {all} gradients are not of this model, but {cause}{advice}"
            ));
        }
        for (slot, ..) in &mut updates {
            while slot.moments.len() < self.settings.moments().len() {
                slot.moments.push(DynTensor::zeros(&slot.dims)?);
            }
        }

        self.steps += 1;
        let updates = updates.into_iter().map(|(slot, values, gradient)| {
            slot.steps += 1;
            let mut moments = slot.moments.iter_mut().filter_map(|moment| moment.as_mut_slice());
            let moments = [(); 2].map(|()| moments.next().unwrap_or_default());
            Update { descent: self.settings.descent(slot.steps), values, gradient, moments }
        });
        training::step(updates.collect());
        Ok(())
    }

    /// How many steps it has taken. It is part of the saved state, and so a seed for [`Tape::seeded`](super::Tape::seeded)
    /// that a resumed run picks up.
    ///
    /// ```
    /// # use shapebound::{autodiff::Adam, prelude::*};
    /// assert_eq!(Adam::default().build(&tensor![1.0])?.steps(), 0);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The learning rate of the next step.
    ///
    /// ```
    /// # use shapebound::{autodiff::Adam, prelude::*};
    /// assert_eq!(Adam::default().build(&tensor![1.0])?.learning_rate(), 0.001);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn learning_rate(&self) -> f64 {
        self.settings.learning_rate
    }

    /// Changes the learning rate, as a schedule does between steps.
    ///
    /// # Errors
    /// If it is negative or not finite.
    ///
    /// ```
    /// # use shapebound::{autodiff::Adam, prelude::*};
    /// let mut optimizer = Adam::new(0.5).build(&tensor![1.0])?;
    /// optimizer.set_learning_rate(optimizer.learning_rate() / 2.0)?;
    /// assert_eq!(optimizer.learning_rate(), 0.25);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn set_learning_rate(&mut self, learning_rate: f64) -> Result<()> {
        self.settings = Settings { learning_rate, ..self.settings }.checked::<T>("set_learning_rate")?;
        Ok(())
    }
}

impl<T> Slot<T> {
    fn check(&self, op: &'static str, name: &str, dims: &[usize]) -> Result<()> {
        if name != self.name {
            return Err(error!(
                Argument,
                op, "the model has {name:?} where the optimiser was built for {:?}", self.name
            ));
        } else if dims != self.dims {
            let (name, known) = (spoken(name), &self.dims);
            return Err(error!(Shape, op, "{name} has shape {dims:?}, and the optimiser was built for {known:?}"));
        }
        Ok(())
    }
}

impl<T> fmt::Debug for Optimizer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { settings, steps, slots } = self;
        f.debug_struct("Optimizer")
            .field("settings", settings)
            .field("steps", steps)
            .field("parameters", &slots.len())
            .finish()
    }
}
