//! A BERT encoder that gives sentence embeddings.

use shapebound::Result;
use shapebound::prelude::*;

use crate::layers::{Batch, Hidden, Ids, LayerNorm, Linear, Seq, Tokens, Weights, embedding};

pub const REPOSITORY: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub type MiniLm = Bert<30_522, 384, 12, 32, 1152, 1536>;
const LAYERS: usize = 6;
const EPS: f64 = 1e-12;

/// Width `D` is `H` heads of `E`, `QKV` is three times `D`, and `F` is the width of the feed-forward step.
struct Layer<const D: usize, const H: usize, const E: usize, const QKV: usize, const F: usize> {
    project: Linear<D, QKV>,
    merge: Linear<D, D>,
    attention_norm: LayerNorm<D>,
    up: Linear<D, F>,
    down: Linear<F, D>,
    output_norm: LayerNorm<D>,
}

impl<const D: usize, const H: usize, const E: usize, const QKV: usize, const F: usize> Layer<D, H, E, QKV, F> {
    fn load(w: Weights) -> Result<Self> {
        let part = |name| Linear::<D, D>::load(w.at("attention.self").at(name));
        let parts = [part("query")?, part("key")?, part("value")?];
        Ok(Self {
            project: Linear {
                weight: parts.each_ref().map(|part| &part.weight).cat_all_as::<0, _>(),
                bias: parts.each_ref().map(|part| &part.bias).cat_all_as::<0, _>(),
            },
            merge: Linear::load(w.at("attention.output.dense"))?,
            attention_norm: LayerNorm::load(w.at("attention.output.LayerNorm"), EPS)?,
            up: Linear::load(w.at("intermediate.dense"))?,
            down: Linear::load(w.at("output.dense"))?,
            output_norm: LayerNorm::load(w.at("output.LayerNorm"), EPS)?,
        })
    }

    fn forward(&self, x: Hidden<D>, is_token: View<bool, shape![dyn Batch, Unit, Unit, dyn Seq]>) -> Hidden<D> {
        let qkv = self.project.forward(&x);
        let [q, k, v] =
            rearrange!(&qkv, "b s (n h e) -> n b h s e" as shape![3, _, H, _, E], n = 3, h = H).unbind::<0>();
        let mixed = rearrange!(q.masked_attention(k, v, is_token, None), "b h s e -> b s (h e)" as _);
        let x = self.attention_norm.forward(&(self.merge.forward(&mixed) + x));
        self.output_norm.forward(&self.feed_forward(&x))
    }

    fn feed_forward(&self, x: &Hidden<D>) -> Hidden<D> {
        let tokens = x.reshape_as::<shape![dyn Tokens, D]>();
        if !(16..D).contains(&tokens.dims()[0]) {
            return self.down.forward(&self.up.forward(x).gelu()) + x;
        }
        // The same, transposed. A product packs its right operand, and these tokens are smaller than a weight, yet
        // enough to fill vectors.
        let wide = (self.up.weight.matmul(tokens.t()) + self.up.bias.new_axis::<1>()).gelu();
        let narrow = self.down.weight.matmul(wide);
        fuse!(y = narrow.t(), bias = &self.down.bias, tokens => y + bias + tokens)
            .to_tensor()
            .into_reshape_in(x.shape())
    }
}

pub struct Bert<const VOCAB: usize, const D: usize, const H: usize, const E: usize, const QKV: usize, const F: usize> {
    words: Tensor<f32, shape![VOCAB, D]>,
    positions: Tensor<f32, shape![512, D]>,
    segments: Tensor<f32, shape![2, D]>,
    norm: LayerNorm<D>,
    layers: Vec<Layer<D, H, E, QKV, F>>,
}

impl<const VOCAB: usize, const D: usize, const H: usize, const E: usize, const QKV: usize, const F: usize>
    Bert<VOCAB, D, H, E, QKV, F>
{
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
        let (is_token, mask) = (mask.not_equal(0), mask.cast::<f32>());
        let positions = self.positions.narrow_in::<0, _>(0, ids.shape().1)?;
        let mut x = self.norm.forward(&(embedding(&self.words, ids)? + self.segments.index_axis::<0>(0)? + positions));
        for layer in &self.layers {
            x = layer.forward(x, is_token.new_axis::<1>().new_axis::<1>());
        }
        let mean = (x * mask.new_axis::<-1>()).sum::<1>() / mask.sum_keepdim::<1>();
        Ok(&mean / mean.norm_keepdim::<-1>())
    }
}
