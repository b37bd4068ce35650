//! What the models share.

use shapebound::Result;
use shapebound::io::{Load, Reader};
use shapebound::prelude::*;

pub struct Batch;
pub struct Seq;
/// All the tokens of a batch, in one row.
pub struct Tokens;

pub type Ids = Tensor<u32, shape![dyn Batch, dyn Seq]>;
pub type Hidden<const D: usize> = Tensor<f32, shape![dyn Batch, dyn Seq, D]>;

/// The weights whose names start with a prefix.
pub struct Weights<'a>(&'a Reader, String);

impl<'a> Weights<'a> {
    pub fn new(file: &'a Reader) -> Self {
        Self(file, String::new())
    }

    pub fn at(&self, part: impl std::fmt::Display) -> Self {
        Self(self.0, format!("{}{part}.", self.1))
    }

    pub fn get<L: Load>(&self, name: &str) -> Result<L> {
        self.0.load_cast(&format!("{}{name}", self.1))
    }
}

pub struct Linear<const IN: usize, const OUT: usize> {
    pub weight: Tensor<f32, shape![OUT, IN]>,
    pub bias: Tensor<f32, shape![OUT]>,
}

impl<const IN: usize, const OUT: usize> Linear<IN, OUT> {
    pub fn load(w: Weights) -> Result<Self> {
        Ok(Self { weight: w.get("weight")?, bias: w.get("bias")? })
    }

    /// GPT-2 stores its weights as `[in, out]`.
    pub fn load_transposed(w: Weights) -> Result<Self> {
        Ok(Self { weight: w.get::<Tensor<f32, shape![IN, OUT]>>("weight")?.t().to_tensor(), bias: w.get("bias")? })
    }

    pub fn forward(&self, x: &Hidden<IN>) -> Hidden<OUT> {
        x.linear(&self.weight, &self.bias)
    }
}

pub struct LayerNorm<const D: usize> {
    weight: Tensor<f32, shape![D]>,
    bias: Tensor<f32, shape![D]>,
    eps: f64,
}

impl<const D: usize> LayerNorm<D> {
    pub fn load(w: Weights, eps: f64) -> Result<Self> {
        Ok(Self { weight: w.get("weight")?, bias: w.get("bias")?, eps })
    }

    pub fn forward(&self, x: &Hidden<D>) -> Hidden<D> {
        x.layer_norm(&self.weight, &self.bias, self.eps)
    }
}

pub fn embedding<const N: usize, const D: usize>(table: &Tensor<f32, shape![N, D]>, ids: &Ids) -> Result<Hidden<D>> {
    let (batch, seq) = ids.shape();
    Ok(table.index_select::<0>(ids.reshape_as::<shape![dyn Tokens]>())?.into_reshape_in((batch, seq, Fixed)))
}
