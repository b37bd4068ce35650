//! Patch embedding and one block of a vision transformer, generic over the element type, the batch and the widths.
//!
//! The weights are made up. The result is compared with PyTorch's for the same weights.

use shapebound::prelude::*;

struct Batch;

/// A batch of `B` sequences of `S` tokens.
type Tokens<T, B, S, const WIDTH: usize> = Tensor<T, shape![type B, type S, WIDTH]>;

/// Stands in for trained weights: element `i` is `sin(seed + 0.37 i²)`.
fn made_up<T: Float, S: FixedShape>(seed: f64) -> Tensor<T, S> {
    let mut values = Tensor::zeros();
    for (i, value) in values.iter_mut().enumerate() {
        *value = T::lit((seed + 0.37 * (i * i) as f64).sin());
    }
    values
}

struct Linear<T, const IN: usize, const OUT: usize> {
    weight: Tensor<T, shape![OUT, IN]>,
    bias: Tensor<T, shape![OUT]>,
}

impl<T: Float, const IN: usize, const OUT: usize> Linear<T, IN, OUT> {
    fn new(seed: f64) -> Self {
        let weight: Tensor<T, shape![OUT, IN]> = made_up(seed);
        Self { weight: weight / T::lit(IN as f64).sqrt(), bias: made_up(seed + 0.5) }
    }

    fn forward<B: Dim, S: Dim>(&self, x: &Tokens<T, B, S, IN>) -> Tokens<T, B, S, OUT> {
        x.linear(&self.weight, &self.bias)
    }
}

/// The build fails unless `WIDTH == HEADS * HEAD`.
struct Block<T, const WIDTH: usize, const HEADS: usize, const HEAD: usize, const HIDDEN: usize> {
    query_key_value: [Linear<T, WIDTH, WIDTH>; 3],
    mix: Linear<T, WIDTH, WIDTH>,
    up: Linear<T, WIDTH, HIDDEN>,
    down: Linear<T, HIDDEN, WIDTH>,
    gain: Tensor<T, shape![WIDTH]>,
    shift: Tensor<T, shape![WIDTH]>,
}

impl<T: Float, const WIDTH: usize, const HEADS: usize, const HEAD: usize, const HIDDEN: usize>
    Block<T, WIDTH, HEADS, HEAD, HIDDEN>
{
    fn new() -> Self {
        Self {
            query_key_value: [1.0, 2.0, 3.0].map(Linear::new),
            mix: Linear::new(4.0),
            up: Linear::new(5.0),
            down: Linear::new(6.0),
            gain: Tensor::ones(),
            shift: Tensor::zeros(),
        }
    }

    fn attend<B: Dim, S: Dim>(&self, x: &Tokens<T, B, S, WIDTH>) -> Tokens<T, B, S, WIDTH> {
        let projected = self.query_key_value.each_ref().map(|linear| linear.forward(x));
        let [query, key, value] =
            projected.each_ref().map(|x| rearrange!(x, "b s (h e) -> b h s e" as shape![_, HEADS, _, HEAD], h = HEADS));
        let weights = (query.matmul(key.t()) / T::lit(HEAD as f64).sqrt()).softmax::<-1>();
        self.mix.forward(&rearrange!(weights.matmul(value), "b h s e -> b s (h e)" as _))
    }

    fn forward<B: Dim, S: Dim>(&self, x: &Tokens<T, B, S, WIDTH>) -> Tokens<T, B, S, WIDTH> {
        let normalised = |x: &Tokens<T, B, S, WIDTH>| x.layer_norm(&self.gain, &self.shift, 1e-5);
        let x = x + self.attend(&normalised(x));
        &x + self.down.forward(&self.up.forward(&normalised(&x)).gelu())
    }
}

fn main() {
    let pixel = |[image, channel, y, x]: [usize; 4]| ((image + channel * y + x) as f32).sin();
    let images = Tensor::<f32, shape![dyn Batch, 3, 16, 16]>::from_fn_with([2], pixel);

    // The compiler counts the 16 patches of 4 by 4, and the 48 values in each.
    let patches = rearrange!(&images, "b c (h p) (w q) -> b (h w) (c p q)", p = 4, q = 4);
    let embedding: Tensor<f32, shape![24, 48]> = made_up(7.0);
    let embedded = patches.matmul(embedding.t()) / 8.0;

    let class: Tensor<f32, shape![1, 24]> = made_up(8.0);
    let positions: Tensor<f32, shape![17, 24]> = made_up(9.0);
    let classes = class.broadcast_to_in((images.shape().0, Fixed::<1>, Fixed::<24>));
    let tokens = classes.cat::<1>(embedded) + positions;

    let output = Block::<f32, 24, 4, 6, 96>::new().forward(&tokens);
    println!("images {:?} -> tokens {:?} -> output {:?}", images.dims(), tokens.dims(), output.dims());

    let summary = output.at(ix![.., 0, ..4]);
    println!("each image's class token begins:\n{summary:.4}");

    // From `nn.TransformerEncoderLayer(24, 4, 96, 0.0, "gelu", batch_first=True, norm_first=True)` in float64.
    let expected = tensor![[4.10302, 0.43791, -0.598, -0.62744], [4.03516, 0.46925, -0.57141, -0.61773]];
    assert!((summary - expected.fit::<shape![dyn Batch, 4]>()).abs().max_all() < 1e-4);
}
