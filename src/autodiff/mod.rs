#![doc = include_str!("../../docs/gradients.md")]

// The docs list methods in the order of their modules.
mod graph;
mod operand;
mod tape;
mod var;

mod backward;
mod gradients;

mod operators;

mod functions;
mod pairs;
mod products;
mod project;

mod reductions;

mod along;
mod views;

mod cut;
mod join;

mod extend;
mod index;
mod layers;
mod mask;
mod resample;

mod attention;
mod convolve;
mod pool;

mod custom;
mod einsum;
mod patterns;
mod solve;

mod dropout;
mod loss;

#[cfg(any(feature = "npz", feature = "safetensors"))]
mod files;
pub(crate) mod model;
mod optimizer;
mod stepping;

pub use attention::VarMaskOrBias;
pub use backward::Loss;
pub use convolve::{VarConvolve, VarFilters};
pub use custom::Inputs;
pub use gradients::{Gradients, Variable};
pub use graph::{DynVar, Tape};
pub use index::VarByIndex;
pub use join::{VarConcat, VarJoin, VarJoinSlice};
pub use model::Model;
pub use operand::{VarOf, VarOperand};
pub use optimizer::{Adam, AdamW, Optimizer, Sgd};
pub use project::VarWeight;
pub use tape::Vars;
pub use var::Var;

use backward::Sink;
use graph::{Held, record};
