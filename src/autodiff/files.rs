//! A model's parameters in files.

use std::string::String;
use std::vec::Vec;
#[cfg(feature = "safetensors")]
use std::{collections::BTreeSet, path::Path};

use super::model::{Named, spoken};
use crate::error::{Result, error};
use crate::io::ReaderBase;
use crate::{DynTensor, DynViewMut, Element};
#[cfg(feature = "safetensors")]
use crate::{
    DynView,
    io::{Save, safetensors},
};

#[cfg(feature = "safetensors")]
pub(super) fn save_parameters<T: Element>(path: &Path, parameters: &[(String, DynView<'_, T>)]) -> Result<()> {
    safetensors::save(path, &savable(parameters).collect::<Vec<_>>())
}

#[cfg(feature = "safetensors")]
pub(super) fn savable(named: &[(String, impl Save)]) -> impl Iterator<Item = (&str, &dyn Save)> {
    named.iter().map(|(name, tensor)| (&name[..], tensor as &dyn Save))
}

#[cfg(feature = "safetensors")]
pub(super) fn load_exactly<T: Element>(path: &Path, parameters: Named<DynViewMut<'_, T>>) -> Result<()> {
    let file = safetensors::open(path)?;
    let names: BTreeSet<_> = parameters.iter().map(|(name, _)| &name[..]).collect();
    // A missing name is reported first, with the nearest that the file has.
    if names.iter().all(|name| file.entry(name).is_some())
        && let Some(extra) = file.entries().find(|entry| !names.contains(entry.name()))
    {
        let (path, extra) = (path.display(), extra.name());
        return Err(error!(
            Format,
            "load", "{path} has a tensor {extra:?}, which the model lacks; `load_from` passes over such tensors"
        ));
    }
    load_parameters("load", &file, parameters)
}

/// Reads every tensor before it changes any.
pub(super) fn load_parameters<T: Element>(
    op: &'static str,
    file: &ReaderBase<'_>,
    parameters: Named<DynViewMut<'_, T>>,
) -> Result<()> {
    let read = |(name, parameter): &(String, DynViewMut<'_, T>)| {
        let dims = parameter.dims();
        match file.entry(name).map(|entry| entry.dims()) {
            Some(found) if found != dims => {
                Err(error!(Shape, op, "{} has shape {dims:?} in the model, and {found:?} in the file", spoken(name)))
            }
            _ => file.load_cast_for(op, name),
        }
    };
    let loaded: Vec<DynTensor<T>> = parameters.iter().map(read).collect::<Result<_>>()?;
    parameters.into_iter().zip(loaded).try_for_each(|((_, mut parameter), loaded)| parameter.assign(loaded))
}
