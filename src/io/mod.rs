//! Reading and writing tensor files. Each format has a module and a feature of its own name.
//!
//! | format | read | write |
//! |---|---|---|
//! | `npy`, one array | `npy::load`, `npy::load_cast`, `npy::entry` | `npy::save` |
//! | `npz`, an archive of named arrays | `npz::open`, which gives a [`Reader`] | `npz::save`, `npz::save_compressed` |
//! | `safetensors`, whole or sharded | `safetensors::open`, which gives a [`Reader`]; `safetensors::map` | `safetensors::save` |
//!
//! Loading checks the element type and the shape against the type that you ask for, before it reads any data. Saving
//! takes any tensor or view, and replaces an existing file only once the new one is whole.
//!
//! Each function has a twin with `_bytes` in its name, for a file's contents in memory: from `include_bytes!`, a download,
//! or a browser.

mod codec;
mod destination;
mod disk;
mod entry;
#[cfg(feature = "safetensors")]
mod mapped;
mod quantized;
#[cfg(any(feature = "npz", feature = "safetensors"))]
mod reader;
mod tensors;

#[cfg(feature = "npy")]
pub mod npy;
#[cfg(feature = "npz")]
pub mod npz;
#[cfg(feature = "safetensors")]
pub mod safetensors;

pub use entry::Entry;
#[cfg(any(feature = "npz", feature = "safetensors"))]
pub use reader::{Reader, ReaderBase};
pub use tensors::{Load, Save};
