//! SmolLM2-135M, a Llama, on weights of any kind and with a key-value cache.

use half::bf16;
use shapebound::io::Reader;
use shapebound::prelude::*;
use shapebound::{Q4, Q8, Result, Rotary, RotaryPairs, WeightKind, math};

pub const REPOSITORY: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
pub const CONTEXT: usize = 8192;
/// A long text is read in pieces of this many tokens, which bounds the memory of its activations.
pub const PIECE: usize = 128;
pub const VOCAB: usize = 49_152;
const LAYERS: usize = 30;
const EPS: f64 = 1e-5;

/// The tokens being read.
pub struct Seq;
/// Every token so far, those of `Seq` included.
struct Seen;

pub type Hidden = Tensor<f32, shape![dyn Seq, 576]>;
pub type Logits = Tensor<f32, shape![dyn Seq, VOCAB]>;
type Cache = Growing<f32, shape![3, dyn Seen, 64], 1>;
type Angles = Rotary<f32, Fixed<64>>;

fn angles(positions: usize) -> Result<Angles> {
    Rotary::new(Fixed, RotaryPairs::Halves, 100_000.0, positions)
}

/// Nine heads of queries share three of keys and values.
struct Block<K: WeightKind> {
    attention_norm: Tensor<f32, shape![576]>,
    query: K::Matrix<shape![576, 576]>,
    key: K::Matrix<shape![192, 576]>,
    value: K::Matrix<shape![192, 576]>,
    merge: K::Matrix<shape![576, 576]>,
    output_norm: Tensor<f32, shape![576]>,
    gate: K::Matrix<shape![1536, 576]>,
    up: K::Matrix<shape![1536, 576]>,
    down: K::Matrix<shape![576, 1536]>,
    keys: Cache,
    values: Cache,
}

impl<K: WeightKind> Block<K> {
    fn load(file: &Reader, layer: usize) -> Result<Self> {
        let name = |part| format!("model.layers.{layer}.{part}.weight");
        // Room that is not yet filled takes no memory.
        let (mut keys, mut values) = (Cache::new(), Cache::new());
        keys.reserve(CONTEXT)?;
        values.reserve(CONTEXT)?;
        Ok(Self {
            attention_norm: file.load_cast(&name("input_layernorm"))?,
            query: file.load_cast(&name("self_attn.q_proj"))?,
            key: file.load_cast(&name("self_attn.k_proj"))?,
            value: file.load_cast(&name("self_attn.v_proj"))?,
            merge: file.load_cast(&name("self_attn.o_proj"))?,
            output_norm: file.load_cast(&name("post_attention_layernorm"))?,
            gate: file.load_cast(&name("mlp.gate_proj"))?,
            up: file.load_cast(&name("mlp.up_proj"))?,
            down: file.load_cast(&name("mlp.down_proj"))?,
            keys,
            values,
        })
    }

    fn forward(&mut self, mut x: Hidden, angles: &Angles) -> Result<Hidden> {
        x += self.attend(x.rms_norm(&self.attention_norm, EPS), angles)?;
        x += self.feed(x.rms_norm(&self.output_norm, EPS));
        Ok(x)
    }

    fn attend(&mut self, x: Hidden, angles: &Angles) -> Result<Hidden> {
        let (start, k, v) = (self.keys.len(), x.project(&self.key), x.project(&self.value));
        self.keys.append(rearrange!(&k, "s (h e) -> h s e", e = 64).rotary(angles, start)?);
        self.values.append(rearrange!(&v, "s (h e) -> h s e", e = 64));
        let q = rearrange!(&x.project(&self.query), "s (h e) -> h s e", e = 64).rotary(angles, start)?;
        let mixed = q.causal_attention(self.keys.view(), self.values.view());
        Ok(rearrange!(mixed, "h s e -> s (h e)").project(&self.merge))
    }

    fn feed(&self, x: Hidden) -> Hidden {
        let mut gate = x.project(&self.gate);
        fuse_mut!(mut gate, up = x.project(&self.up) => *gate = math::silu(*gate) * up);
        gate.project(&self.down)
    }
}

struct SmolLm<K: WeightKind> {
    words: K::Matrix<shape![VOCAB, 576]>,
    blocks: Vec<Block<K>>,
    norm: Tensor<f32, shape![576]>,
    /// Made for `positions`, which doubles as it is needed.
    angles: Angles,
    positions: usize,
}

impl<K: WeightKind> SmolLm<K> {
    fn load(file: &Reader) -> Result<Self> {
        Ok(Self {
            words: file.load_cast("model.embed_tokens.weight")?,
            blocks: (0..LAYERS).map(|layer| Block::load(file, layer)).collect::<Result<_>>()?,
            norm: file.load_cast("model.norm.weight")?,
            angles: angles(4 * PIECE)?,
            positions: 4 * PIECE,
        })
    }
}

/// The model, with its kind of weights chosen at run time.
pub trait Model {
    /// Adds `ids` to the cache, and gives the last layer's output for each.
    fn read(&mut self, ids: &[u32]) -> Result<Hidden>;
    /// For each row, the logits of the token that follows it.
    fn logits(&self, x: View<f32, shape![dyn Seq, 576]>) -> Logits;
    /// How many tokens the cache holds.
    fn seen(&self) -> usize;
    /// Empties the cache.
    fn forget(&mut self);

    /// Reads `ids`, which must not be empty, and gives the logits of the token after them.
    fn predict(&mut self, ids: &[u32]) -> Result<Tensor<f32, shape![VOCAB]>> {
        let mut pieces = ids.chunks(PIECE);
        let last = pieces.next_back().unwrap_or_default();
        pieces.try_for_each(|piece| self.read(piece).map(drop))?;
        let x = self.read(last)?;
        Ok(self.logits(x.narrow_in::<0, _>(last.len() - 1, Dyn::new(1))?).into_reshape_in((Fixed,)))
    }
}

impl<K: WeightKind> Model for SmolLm<K> {
    fn read(&mut self, ids: &[u32]) -> Result<Hidden> {
        if self.seen() + ids.len() > self.positions {
            self.positions = (self.seen() + ids.len()).next_power_of_two();
            self.angles = angles(self.positions)?;
        }
        let x = self.words.embedding(Tensor::<u32, shape![dyn Seq]>::from_fn_with([ids.len()], |[at]| ids[at]))?;
        self.blocks.iter_mut().try_fold(x, |x, block| block.forward(x, &self.angles))
    }

    fn logits(&self, x: View<f32, shape![dyn Seq, 576]>) -> Logits {
        x.rms_norm(&self.norm, EPS).project(&self.words)
    }

    fn seen(&self) -> usize {
        self.blocks[0].keys.len()
    }

    fn forget(&mut self) {
        for block in &mut self.blocks {
            block.keys.truncate(0);
            block.values.truncate(0);
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Kind {
    F32,
    Bf16,
    Q8,
    Q4,
}

pub fn load(file: &Reader, kind: Kind) -> Result<Box<dyn Model>> {
    Ok(match kind {
        Kind::F32 => Box::new(SmolLm::<f32>::load(file)?),
        Kind::Bf16 => Box::new(SmolLm::<bf16>::load(file)?),
        Kind::Q8 => Box::new(SmolLm::<Q8>::load(file)?),
        Kind::Q4 => Box::new(SmolLm::<Q4>::load(file)?),
    })
}
