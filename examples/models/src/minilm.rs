//! A BERT encoder that gives sentence embeddings.

use shapebound::Result;
use shapebound::prelude::*;

use crate::layers::{Batch, Hidden, Ids, LayerNorm, Linear, Seq, Weights, embedding};

pub const REPOSITORY: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub type MiniLm = Bert<30_522, 384, 12, 32, 1536>;
const LAYERS: usize = 6;
const EPS: f64 = 1e-12;

/// Width `D` is `H` heads of `E`, and `F` is the width of the feed-forward step.
struct Layer<const D: usize, const H: usize, const E: usize, const F: usize> {
    query: Linear<D, D>,
    key: Linear<D, D>,
    value: Linear<D, D>,
    merge: Linear<D, D>,
    attention_norm: LayerNorm<D>,
    up: Linear<D, F>,
    down: Linear<F, D>,
    output_norm: LayerNorm<D>,
}

impl<const D: usize, const H: usize, const E: usize, const F: usize> Layer<D, H, E, F> {
    fn load(w: Weights) -> Result<Self> {
        Ok(Self {
            query: Linear::load(w.at("attention.self.query"))?,
            key: Linear::load(w.at("attention.self.key"))?,
            value: Linear::load(w.at("attention.self.value"))?,
            merge: Linear::load(w.at("attention.output.dense"))?,
            attention_norm: LayerNorm::load(w.at("attention.output.LayerNorm"), EPS)?,
            up: Linear::load(w.at("intermediate.dense"))?,
            down: Linear::load(w.at("output.dense"))?,
            output_norm: LayerNorm::load(w.at("output.LayerNorm"), EPS)?,
        })
    }

    fn forward(&self, x: Hidden<D>, padding: View<f32, shape![dyn Batch, Unit, Unit, dyn Seq]>) -> Hidden<D> {
        let projected =
            [self.query.forward(&x) * (E as f32).sqrt().recip(), self.key.forward(&x), self.value.forward(&x)];
        let [q, k, v] =
            projected.each_ref().map(|x| rearrange!(x, "b s (h e) -> b h s e" as shape![_, H, _, E], h = H));
        let scores = q.matmul(k.t()) + padding;
        let mixed = rearrange!(scores.softmax::<-1>().matmul(v), "b h s e -> b s (h e)" as _);
        let x = self.attention_norm.forward(&(self.merge.forward(&mixed) + x));
        self.output_norm.forward(&(self.down.forward(&self.up.forward(&x).gelu()) + x))
    }
}

pub struct Bert<const VOCAB: usize, const D: usize, const H: usize, const E: usize, const F: usize> {
    words: Tensor<f32, shape![VOCAB, D]>,
    positions: Tensor<f32, shape![512, D]>,
    segments: Tensor<f32, shape![2, D]>,
    norm: LayerNorm<D>,
    layers: Vec<Layer<D, H, E, F>>,
}

impl<const VOCAB: usize, const D: usize, const H: usize, const E: usize, const F: usize> Bert<VOCAB, D, H, E, F> {
    pub fn load(w: Weights) -> Result<Self> {
        Ok(Self {
            words: w.get("embeddings.word_embeddings.weight")?,
            positions: w.get("embeddings.position_embeddings.weight")?,
            segments: w.get("embeddings.token_type_embeddings.weight")?,
            norm: LayerNorm::load(w.at("embeddings.LayerNorm"), EPS)?,
            layers: (0..LAYERS).map(|n| Layer::load(w.at("encoder.layer").at(n))).collect::<Result<_>>()?,
        })
    }

    /// One vector of length 1 for each text. The mask is 1 at tokens and 0 at padding.
    pub fn forward(&self, ids: &Ids, mask: &Ids) -> Result<Tensor<f32, shape![dyn Batch, D]>> {
        let mask = mask.cast::<f32>();
        let padding = (1.0 - &mask) * f32::MIN;
        let positions = self.positions.narrow_in::<0, _>(0, ids.shape().1)?;
        let mut x = self.norm.forward(&(embedding(&self.words, ids)? + self.segments.index_axis::<0>(0)? + positions));
        for layer in &self.layers {
            x = layer.forward(x, padding.new_axis::<1>().new_axis::<1>());
        }
        let mean = (x * mask.new_axis::<-1>()).sum::<1>() / mask.sum_keepdim::<1>();
        Ok(&mean / mean.norm_keepdim::<-1>())
    }
}
