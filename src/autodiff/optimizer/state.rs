//! An optimiser's state as named tensors. Their names are a stored format, which docs/gradients.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::format;
#[cfg(feature = "safetensors")]
use std::path::Path;
use std::string::String;
use std::vec::Vec;

use super::{Optimizer, Slot};
#[cfg(feature = "safetensors")]
use crate::autodiff::files::savable;
use crate::autodiff::model::{Named, dotted};
use crate::error::{Result, error};
#[cfg(feature = "safetensors")]
use crate::io::{Reader, safetensors};
use crate::{DynTensor, DynView, Element, Float};

/// Every count up to this is exact in an `f64`.
const MOST_STEPS: f64 = (1u64 << 53) as f64;

/// # Saving and resuming
///
/// The state is the method, its settings, the counts of steps, and the moments. With the model's parameters, it lets a
/// run go on with the bits of an unbroken one.
impl<T: Float> Optimizer<T> {
    /// A copy of the state. It is in `f64`, which holds every moment and count exactly.
    ///
    /// ```
    /// # use shapebound::{autodiff::Adam, prelude::*};
    /// let state = Adam::new(0.5).build(&tensor![1.0f32])?.state();
    /// assert_eq!(state["adam.learning_rate"].item()?, 0.5);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "state_dict")]
    pub fn state(&self) -> BTreeMap<String, DynTensor<f64>> {
        self.moments().into_iter().map(|(name, moment)| (name, moment.cast())).chain(self.numbers()).collect()
    }

    /// Takes on what [`state`](Self::state) gave, the learning rate and the other settings included.
    ///
    /// # Errors
    /// If it is the state of another method, or of a model with other names or shapes, or holds a bad setting or count.
    /// Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::{autodiff::Adam, prelude::*};
    /// let model = tensor![1.0f32];
    /// let mut optimizer = Adam::default().build(&model)?;
    /// optimizer.load_state(&Adam::new(0.5).build(&model)?.state())?;
    /// assert_eq!(optimizer.learning_rate(), 0.5);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "load_state_dict")]
    pub fn load_state(&mut self, state: &BTreeMap<String, DynTensor<f64>>) -> Result<()> {
        self.restored("load_state", state).map(|restored| *self = restored)
    }

    /// Writes the state to a safetensors file, with the moments as `T`.
    ///
    /// # Errors
    /// As for [`safetensors::save`].
    ///
    /// ```
    /// # use shapebound::{autodiff::Adam, io::safetensors, prelude::*};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("optimizer.safetensors");
    /// Adam::default().build(&tensor![1.0f32])?.save(&path)?;
    /// assert!(safetensors::open(&path)?.entry("adam.beta1").is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "safetensors")]
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        safetensors::save(path, &savable(&self.numbers()).chain(savable(&self.moments())).collect::<Vec<_>>())
    }

    /// As [`load_state`](Self::load_state), from a file that [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// As for `load_state`, or if the file cannot be read. Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::{autodiff::Adam, prelude::*};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("optimizer.safetensors");
    /// Adam::default().build(&[tensor![1.0f32]])?.save(&path)?;
    /// Adam::default().build(&[tensor![0.0f32]])?.load(&path)?;
    /// assert!(Adam::default().build(&[tensor![0.0f32], tensor![0.0]])?.load(&path).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "safetensors")]
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.restored("load", &safetensors::open(path)?).map(|restored| *self = restored)
    }

    fn numbers(&self) -> Named<DynTensor<f64>> {
        let (mut settings, method) = (self.settings, self.settings.method_name());
        let settings = settings.numbers().map(|(name, &mut value)| (dotted(method, name), value));
        let counts = self.slots.iter().map(|slot| (slot.key("step"), slot.steps as f64));
        let numbers = settings.chain(counts).chain([("steps".into(), self.steps as f64)]);
        numbers.map(|(name, value)| (name, DynTensor::from_parts([value].into(), &[]))).collect()
    }

    fn moments(&self) -> Named<DynView<'_, T>> {
        let mut all = Vec::new();
        for slot in self.slots.iter().filter(|slot| slot.steps > 0) {
            let moments = self.settings.moments().iter().zip(&slot.moments);
            all.extend(moments.map(|(kind, moment)| (slot.key(kind), moment.view())));
        }
        all
    }

    fn restored(&self, op: &'static str, state: &impl Stored) -> Result<Self> {
        let (mut settings, method) = (self.settings, self.settings.method_name());
        if let Some(other) = state.names().find_map(|name| name.strip_suffix(".learning_rate"))
            && other != method
        {
            return Err(error!(Argument, op, "the state is of the method {other:?}, and this optimiser is {method:?}"));
        }
        let mut unread = Unread { op, state, names: state.names().collect() };
        for (name, value) in settings.numbers() {
            *value = unread.tensor(&dotted(method, name), &[])?.item()?;
        }
        let mut restored =
            Self { settings: settings.checked::<T>(op)?, steps: unread.count("steps")?, slots: Vec::new() };
        for slot in &self.slots {
            let steps = unread.count(&slot.key("step"))?;
            let kinds = if steps > 0 { settings.moments() } else { &[] };
            let moments = kinds.iter().map(|kind| unread.tensor(&slot.key(kind), &slot.dims)).collect::<Result<_>>()?;
            restored.slots.push(Slot { name: slot.name.clone(), dims: slot.dims.clone(), steps, moments });
        }
        match unread.names.first() {
            Some(name) => Err(error!(Format, op, "the state has a tensor {name:?}, which this model has no use for")),
            None => Ok(restored),
        }
    }
}

impl<T> Slot<T> {
    fn key(&self, kind: &str) -> String {
        format!("{}.{kind}", dotted("state", &self.name))
    }
}

/// Named tensors, in memory or in a file. A name that is asked for is one of `names`.
trait Stored {
    fn names(&self) -> impl Iterator<Item = &str>;
    fn dims(&self, name: &str) -> &[usize];
    fn read<T: Element>(&self, name: &str) -> Result<DynTensor<T>>;
}

impl Stored for BTreeMap<String, DynTensor<f64>> {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.keys().map(String::as_str)
    }
    fn dims(&self, name: &str) -> &[usize] {
        self[name].dims()
    }
    fn read<T: Element>(&self, name: &str) -> Result<DynTensor<T>> {
        Ok(self[name].cast())
    }
}

#[cfg(feature = "safetensors")]
impl Stored for Reader {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.entries().map(|entry| entry.name())
    }
    fn dims(&self, name: &str) -> &[usize] {
        self.entry(name).expect("a listed name").dims()
    }
    fn read<T: Element>(&self, name: &str) -> Result<DynTensor<T>> {
        self.load_cast_for("load", name)
    }
}

/// A state, and those of its names that are yet to be read.
struct Unread<'a, S> {
    op: &'static str,
    state: &'a S,
    names: BTreeSet<&'a str>,
}

impl<S: Stored> Unread<'_, S> {
    fn tensor<T: Element>(&mut self, name: &str, dims: &[usize]) -> Result<DynTensor<T>> {
        if !self.names.remove(name) {
            return Err(error!(
                MissingTensor,
                self.op, "the state has no {name:?}, so it is not of this model's optimiser"
            ));
        }
        match self.state.dims(name) {
            found if found == dims => self.state.read(name),
            found => Err(error!(Shape, self.op, "{name:?} has shape {found:?} in the state, and must have {dims:?}")),
        }
    }

    fn count(&mut self, name: &str) -> Result<u64> {
        match self.tensor::<f64>(name, &[])?.item()? {
            count if (0.0..=MOST_STEPS).contains(&count) && count.fract() == 0.0 => Ok(count as u64),
            other => Err(error!(Format, self.op, "{name:?} is {other:?} in the state, and must be a count of steps")),
        }
    }
}
