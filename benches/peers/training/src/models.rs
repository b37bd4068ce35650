//! The three networks of ../models.py. Their sizes come from the command line, so their tensors are dynamic.
//!
//! `forward` serves training and inference. `plain` is the same function without a tape, to compare with.

use shapebound::autodiff::{DynVar, Model, Tape};
use shapebound::{Result, model, prelude::*};

type Array = DynTensor<f32>;
type Value<'t> = Result<DynVar<'t, f32>>;

const EPS: f64 = 1e-5;

pub trait Network: Model<f32> {
    type Input;

    fn forward<'t>(&'t self, tape: &'t Tape, input: &'t Self::Input) -> Value<'t>;
    fn plain(&self, input: &Self::Input) -> Result<Array>;
}

/// A linear layer, a convolution or a norm.
struct Layer {
    weight: Array,
    bias: Array,
}
model!(impl Model<f32> for Layer { weight, bias });

impl Layer {
    fn new(dims: &[usize]) -> Result<Self> {
        Ok(Self { weight: Array::zeros(dims)?, bias: Array::zeros(&dims[..1])? })
    }

    fn linear<'t>(&'t self, x: DynVar<'t, f32>) -> Value<'t> {
        x.linear(x.tape().var(&self.weight), x.tape().var(&self.bias))
    }

    fn norm<'t>(&'t self, x: DynVar<'t, f32>) -> Value<'t> {
        x.layer_norm(x.tape().var(&self.weight), x.tape().var(&self.bias), EPS)
    }

    fn plain_linear(&self, x: DynView<'_, f32>) -> Result<Array> {
        x.linear(&self.weight, &self.bias)
    }

    fn plain_norm(&self, x: &Array) -> Result<Array> {
        x.layer_norm(&self.weight, &self.bias, EPS)
    }
}

pub struct Mlp {
    layers: [Layer; 3],
}
model!(impl Model<f32> for Mlp { layers });

impl Mlp {
    pub fn new([inputs, first, second, classes]: [usize; 4]) -> Result<Self> {
        let layers = [Layer::new(&[first, inputs])?, Layer::new(&[second, first])?, Layer::new(&[classes, second])?];
        Ok(Self { layers })
    }
}

impl Network for Mlp {
    type Input = Array;

    fn forward<'t>(&'t self, tape: &'t Tape, x: &'t Array) -> Value<'t> {
        let [first, second, last] = &self.layers;
        last.linear(second.linear(first.linear(tape.constant(x))?.relu())?.relu())
    }

    fn plain(&self, x: &Array) -> Result<Array> {
        let [first, second, last] = &self.layers;
        let x = first.plain_linear(x.view())?.relu();
        let x = second.plain_linear(x.view())?.relu();
        last.plain_linear(x.view())
    }
}

pub struct Cnn {
    convolutions: [Layer; 2],
    head: Layer,
}
model!(impl Model<f32> for Cnn { convolutions, head });

impl Cnn {
    const PADDED: ConvOptions<2> = ConvOptions::new().padding([1, 1]);
    const HALVED: PoolOptions<2> = PoolOptions::new([2, 2]);

    pub fn new([channels, side, first, second, classes]: [usize; 5]) -> Result<Self> {
        let convolutions = [Layer::new(&[first, channels, 3, 3])?, Layer::new(&[second, first, 3, 3])?];
        Ok(Self { convolutions, head: Layer::new(&[classes, second * (side / 4).pow(2)])? })
    }
}

impl Network for Cnn {
    type Input = Array;

    fn forward<'t>(&'t self, tape: &'t Tape, images: &'t Array) -> Value<'t> {
        let mut x = tape.constant(images);
        for Layer { weight, bias } in &self.convolutions {
            let filters = (tape.var(weight), tape.var(bias));
            x = tape.scope(|| x.conv2d(filters, Self::PADDED)?.relu().max_pool2d(Self::HALVED))?;
        }
        self.head.linear(x.flatten_from(1)?)
    }

    fn plain(&self, images: &Array) -> Result<Array> {
        let layer = |x: &Array, Layer { weight, bias }: &Layer| {
            x.conv2d((weight, bias), Self::PADDED)?.relu().max_pool2d(Self::HALVED)
        };
        let x = layer(&layer(images, &self.convolutions[0])?, &self.convolutions[1])?;
        self.head.plain_linear(x.flatten_from(1)?)
    }
}

struct Block {
    norms: [Layer; 2],
    query_key_value: Layer,
    mix: Layer,
    up: Layer,
    down: Layer,
}
model!(impl Model<f32> for Block { norms, query_key_value, mix, up, down });

pub struct Transformer {
    tokens: Array,
    positions: Array,
    blocks: [Block; 2],
    norm: Layer,
    head: Layer,
    heads: usize,
}
model!(impl Model<f32> for Transformer { tokens, positions, blocks, norm, head, .. });

impl Transformer {
    pub fn new([length, width, heads, words]: [usize; 4]) -> Result<Self> {
        let block = || -> Result<_> {
            Ok(Block {
                norms: [Layer::new(&[width])?, Layer::new(&[width])?],
                query_key_value: Layer::new(&[3 * width, width])?,
                mix: Layer::new(&[width, width])?,
                up: Layer::new(&[4 * width, width])?,
                down: Layer::new(&[width, 4 * width])?,
            })
        };
        let (tokens, positions) = (Array::zeros(&[words, width])?, Array::zeros(&[length, width])?);
        let (norm, head) = (Layer::new(&[width])?, Layer::new(&[words, width])?);
        Ok(Self { tokens, positions, blocks: [block()?, block()?], norm, head, heads })
    }

    /// The lengths of the queries, keys and values together.
    fn three_by_heads(&self, tokens: &[usize]) -> [usize; 5] {
        [tokens[0], tokens[1], 3, self.heads, tokens[2] / self.heads]
    }
}

impl Network for Transformer {
    type Input = DynTensor<u32>;

    fn forward<'t>(&'t self, tape: &'t Tape, ids: &'t Self::Input) -> Value<'t> {
        let mut x = tape.scope(|| tape.var(&self.tokens).embedding(ids)?.try_add(tape.var(&self.positions)))?;
        for block in &self.blocks {
            x = tape.scope(|| {
                let three = block.query_key_value.linear(block.norms[0].norm(x)?)?;
                let three = three.reshape(&self.three_by_heads(x.dims()))?.permute(&[2, 0, 3, 1, 4])?.unbind(0)?;
                let attended = three[0].causal_attention(three[1], three[2])?.transpose(1, 2)?.reshape(x.dims())?;
                x.try_add(block.mix.linear(attended)?)
            })?;
            x = tape.scope(|| x.try_add(block.down.linear(block.up.linear(block.norms[1].norm(x)?)?.gelu())?))?;
        }
        self.head.linear(self.norm.norm(x)?)
    }

    fn plain(&self, ids: &Self::Input) -> Result<Array> {
        let mut x = self.tokens.embedding(ids)? + &self.positions;
        for block in &self.blocks {
            x += {
                let three = block.query_key_value.plain_linear(block.norms[0].plain_norm(&x)?.view())?;
                let three = three.reshape(&self.three_by_heads(x.dims()))?.permute(&[2, 0, 3, 1, 4])?.unbind(0)?;
                let attended = three[0].causal_attention(&three[1], &three[2])?.transpose(1, 2)?.reshape(x.dims())?;
                block.mix.plain_linear(attended.view())?
            };
            let hidden = block.up.plain_linear(block.norms[1].plain_norm(&x)?.view())?.gelu();
            x += block.down.plain_linear(hidden.view())?;
        }
        self.head.plain_linear(self.norm.plain_norm(&x)?.view())
    }
}
