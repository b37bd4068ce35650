//! GPT-2, with a key-value cache.

use shapebound::Result;
use shapebound::prelude::*;

use crate::layers::{Batch, Hidden, Ids, LayerNorm, Linear, Weights, embedding};

pub const REPOSITORY: &str = "distilbert/distilgpt2";
pub type DistilGpt2 = Gpt2<50_257, 768, 12, 64, 2304, 3072>;
pub const CONTEXT: usize = 1024;
const LAYERS: usize = 6;
const EPS: f64 = 1e-5;

/// Every token so far, of which `Seq` counts the newest.
pub struct Seen;
/// One layer's keys and values.
pub type Cache<const H: usize, const E: usize> = [Growing<f32, shape![dyn Batch, H, dyn Seen, E], 2>; 2];

/// Width `D` is `H` heads of `E`, `QKV` is three times `D`, and `F` is the width of the feed-forward step.
struct Block<const D: usize, const H: usize, const E: usize, const QKV: usize, const F: usize> {
    attention_norm: LayerNorm<D>,
    project: Linear<D, QKV>,
    merge: Linear<D, D>,
    output_norm: LayerNorm<D>,
    up: Linear<D, F>,
    down: Linear<F, D>,
}

impl<const D: usize, const H: usize, const E: usize, const QKV: usize, const F: usize> Block<D, H, E, QKV, F> {
    fn load(w: Weights) -> Result<Self> {
        Ok(Self {
            attention_norm: LayerNorm::load(w.at("ln_1"), EPS)?,
            project: Linear::load_transposed(w.at("attn.c_attn"))?,
            merge: Linear::load_transposed(w.at("attn.c_proj"))?,
            output_norm: LayerNorm::load(w.at("ln_2"), EPS)?,
            up: Linear::load_transposed(w.at("mlp.c_fc"))?,
            down: Linear::load_transposed(w.at("mlp.c_proj"))?,
        })
    }

    fn forward(&self, x: Hidden<D>, cache: &mut Cache<H, E>) -> Hidden<D> {
        let [keys, values] = cache;
        let qkv = self.project.forward(&self.attention_norm.forward(&x));
        let [q, k, v] =
            rearrange!(&qkv, "b s (n h e) -> n b h s e" as shape![3, _, H, _, E], n = 3, h = H).unbind::<0>();
        keys.append(k);
        values.append(v);
        let mixed = rearrange!(q.causal_attention(keys.view(), values.view()), "b h s e -> b s (h e)" as _);
        let x = self.merge.forward(&mixed) + x;
        self.down.forward(&self.up.forward(&self.output_norm.forward(&x)).gelu_tanh()) + x
    }
}

pub struct Gpt2<const VOCAB: usize, const D: usize, const H: usize, const E: usize, const QKV: usize, const F: usize> {
    words: Tensor<f32, shape![VOCAB, D]>,
    positions: Tensor<f32, shape![CONTEXT, D]>,
    blocks: Vec<Block<D, H, E, QKV, F>>,
    norm: LayerNorm<D>,
}

impl<const VOCAB: usize, const D: usize, const H: usize, const E: usize, const QKV: usize, const F: usize>
    Gpt2<VOCAB, D, H, E, QKV, F>
{
    pub fn load(w: Weights) -> Result<Self> {
        let w = w.at("transformer");
        Ok(Self {
            words: w.get("wte.weight")?,
            positions: w.get("wpe.weight")?,
            blocks: (0..LAYERS).map(|n| Block::load(w.at("h").at(n))).collect::<Result<_>>()?,
            norm: LayerNorm::load(w.at("ln_f"), EPS)?,
        })
    }

    /// The logits of the token after `ids`, which follow the tokens in the caches.
    fn forward(&self, ids: &Ids, caches: &mut [Cache<H, E>]) -> Result<Tensor<f32, shape![dyn Batch, VOCAB]>> {
        let (seq, past) = (ids.shape().1, caches[0][0].len());
        let mut x = embedding(&self.words, ids)? + self.positions.narrow_in::<0, _>(past, seq)?;
        for (block, cache) in self.blocks.iter().zip(caches) {
            x = block.forward(x, cache);
        }
        Ok(self.norm.forward(&x).index_axis::<1>(seq.len() - 1)?.matmul(self.words.t()))
    }

    /// The likeliest next token, again and again, each with the logits that chose it. The prompt must not be empty.
    pub fn greedy(&self, prompt: &[u32]) -> impl Iterator<Item = Result<(u32, Tensor<f32, shape![VOCAB]>)>> {
        let batch = Dyn::new(1);
        let mut caches = [(); LAYERS].map(|()| [(); 2].map(|()| Growing::new_in((batch, Fixed, Fixed))));
        let mut unread = prompt.to_vec();
        std::iter::repeat_with(move || {
            let ids = Ids::from_fn_with([1, unread.len()], |[_, at]| unread[at]);
            let logits = self.forward(&ids, &mut caches)?.into_reshape_in((Fixed,));
            unread = vec![logits.argmax_all() as u32];
            Ok((unread[0], logits))
        })
    }
}
