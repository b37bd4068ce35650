//! Trains a small network on handwritten digits, with gradients written by hand and every shape checked.
//!
//! Try swapping the operands of any `matmul`, or dropping a `t()`: the program stops compiling.

use std::error::Error;

use shapebound::prelude::*;

const PIXELS: usize = 64;
const HIDDEN: usize = 96;
const CLASSES: usize = 10;
const TRAIN: usize = 1500;
const TEST: usize = 297;
const BATCH: usize = 25;
const EPOCHS: usize = 60;

type Matrix<const ROWS: usize, const COLUMNS: usize> = Tensor<f32, shape![ROWS, COLUMNS]>;

struct Layer<const IN: usize, const OUT: usize> {
    weight: Matrix<IN, OUT>,
    bias: Tensor<f32, shape![OUT]>,
}

impl<const IN: usize, const OUT: usize> Layer<IN, OUT> {
    /// He's initialisation, from numbers spread evenly over -1..1.
    fn new(random: &mut impl FnMut() -> f32) -> Self {
        Self { weight: Tensor::from_fn(|_| random() * (6.0 / IN as f32).sqrt()), bias: Tensor::zeros() }
    }

    fn forward<const N: usize>(&self, input: View<'_, f32, shape![N, IN]>) -> Matrix<N, OUT> {
        input.matmul(&self.weight) + &self.bias
    }

    /// Takes one step against the gradient, and returns the gradient at the input.
    fn backward<const N: usize>(
        &mut self,
        input: View<'_, f32, shape![N, IN]>,
        gradient: &Matrix<N, OUT>,
        rate: f32,
    ) -> Matrix<N, IN> {
        let at_input = gradient.matmul(self.weight.t());
        self.weight -= fuse!(slope = input.t().matmul(gradient) => slope * rate);
        self.bias -= gradient.sum::<0>() * rate;
        at_input
    }
}

struct Network {
    first: Layer<PIXELS, HIDDEN>,
    second: Layer<HIDDEN, CLASSES>,
}

impl Network {
    fn predict<const N: usize>(&self, images: View<'_, f32, shape![N, PIXELS]>) -> Tensor<usize, shape![N]> {
        self.second.forward(self.first.forward(images).relu().view()).argmax::<-1>()
    }

    /// Learns from one batch, and returns its cross-entropy.
    fn train<const N: usize>(
        &mut self,
        images: View<'_, f32, shape![N, PIXELS]>,
        targets: View<'_, f32, shape![N, CLASSES]>,
        rate: f32,
    ) -> f32 {
        let hidden = self.first.forward(images).relu();
        let logits = self.second.forward(hidden.view());
        let at_logits = fuse!(chance = logits.softmax::<-1>(), targets => (chance - targets) / N as f32).to_tensor();
        let mut at_hidden = self.second.backward(hidden.view(), &at_logits, rate);
        fuse_mut!(mut at_hidden, hidden => if hidden <= 0.0 { *at_hidden = 0.0 });
        let _ = self.first.backward(images, &at_hidden, rate);
        -(logits.log_softmax::<-1>() * targets).sum_all() / N as f32
    }
}

fn draw<const N: usize>(images: View<'_, f32, shape![N, 8, 8]>, captions: [String; N]) {
    let shades = images.map(|ink| [' ', '.', ':', '+', '#'][(ink * 4.0).round() as usize]);
    for y in 0..8 {
        let line = |digit| (0..8).flat_map(|x| [shades[[digit, y, x]]; 2]).collect::<String>();
        println!("{}", (0..N).map(line).collect::<Vec<_>>().join("    ").trim_end());
    }
    println!("{}", captions.map(|caption| format!("{caption:^16}")).join("    ").trim_end());
}

fn main() -> Result<(), Box<dyn Error>> {
    let numbers = include_str!("data/digits.csv").lines().flat_map(|line| line.split(',')).map(str::parse);
    let table = Tensor::<u8, shape![TRAIN + TEST, PIXELS + 1]>::from_vec(numbers.collect::<Result<_, _>>()?)?;
    let images = table.at(ix![.., ..-1]).cast::<f32>() / 16.0;
    let labels = table.at(ix![.., -1]).cast::<usize>();
    let classes = Tensor::<usize, shape![CLASSES]>::from_fn(|[class]| class);
    let targets = labels.at(ix![.., None]).equal(&classes).cast::<f32>();

    // A xorshift generator, so that every run is the same.
    let mut state = 0x2545_F491u32;
    let mut random = || {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        state as f32 / 2f32.powi(31) - 1.0
    };
    let mut network = Network { first: Layer::new(&mut random), second: Layer::new(&mut random) };

    for epoch in 1..=EPOCHS {
        let mut loss = 0.0;
        for start in (0..TRAIN).step_by(BATCH) {
            // Noise on the pixels keeps the network from learning the training set by heart.
            let noisy = images.narrow_in::<0, _>(start, Fixed::<BATCH>)?.map(|ink| ink + 0.35 * random());
            let rate = 0.3 * (1.0 - epoch as f32 / (EPOCHS + 1) as f32);
            loss += network.train(noisy.view(), targets.narrow_in::<0, _>(start, Fixed::<BATCH>)?, rate);
        }
        if epoch == 1 || epoch % 10 == 0 {
            println!("epoch {epoch:2}/{EPOCHS}  loss {:.4}", loss / (TRAIN / BATCH) as f32);
        }
    }

    let (images, labels) = (images.narrow::<0, TRAIN, TEST>(), labels.narrow::<0, TRAIN, TEST>());
    let predictions = network.predict(images);
    println!();
    let captions = std::array::from_fn(|at| format!("{} (label {})", predictions[[at]], labels[[at]]));
    draw(images.at(ix![..4]).reshape::<shape![4, 8, 8]>().view(), captions);
    println!("\naccuracy: {}/{TEST}", predictions.equal(labels).cast::<usize>().sum_all());
    Ok(())
}
