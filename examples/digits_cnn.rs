//! Trains a convolutional network on handwritten digits, and tests it on rows that it has not seen.
//!
//! `cargo run --release --features autodiff,rand --example digits_cnn [SEED]`

use std::error::Error;

use rand::{RngExt, SeedableRng, rngs::SmallRng};
use shapebound::autodiff::{AdamW, Tape, Var};
use shapebound::{Padding, model, prelude::*};

const TRAIN: usize = 1500;
const TEST: usize = 297;
const BATCH: usize = 50;
const EPOCHS: usize = 20;

struct Layer<S, const OUT: usize> {
    weight: Tensor<f32, S>,
    bias: Tensor<f32, shape![OUT]>,
}
model!(impl<S: Shape, const OUT: usize> Model<f32> for Layer<S, OUT> { weight, bias });

impl<S: FixedShape, const OUT: usize> Layer<S, OUT> {
    /// He's initialisation.
    fn new(rng: &mut SmallRng) -> Self {
        let weight = Tensor::<f32, S>::normal(0.0, 1.0, rng);
        let inputs = weight.len() / OUT;
        Self { weight: weight * (2.0 / inputs as f32).sqrt(), bias: Tensor::zeros() }
    }

    fn on<'t>(&'t self, tape: &'t Tape) -> (Var<'t, f32, S>, Var<'t, f32, shape![OUT]>) {
        (tape.var(&self.weight), tape.var(&self.bias))
    }
}

struct Network {
    first: Layer<shape![32, 1, 3, 3], 32>,
    second: Layer<shape![32, 32, 3, 3], 32>,
    third: Layer<shape![64, 32, 3, 3], 64>,
    head: Layer<shape![10, 256], 10>,
}
model!(impl Model<f32> for Network { first, second, third, head });

impl Network {
    fn forward<'t, N: Dim>(&'t self, x: Var<'t, f32, shape![type N, 1, 8, 8]>) -> Var<'t, f32, shape![type N, 10]> {
        let x = x.conv2d::<1, 1, 1, 1>(self.first.on(x.tape())).relu();
        let x = x.conv2d::<1, 1, 1, 1>(self.second.on(x.tape())).relu().max_pool2d::<2, 2, 0>();
        let x = x.conv2d::<1, 1, 1, 1>(self.third.on(x.tape())).relu().max_pool2d::<2, 2, 0>();
        let (weight, bias) = self.head.on(x.tape());
        x.flatten_from::<1>().dropout(0.3).linear(weight, bias)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let numbers = include_str!("data/digits.csv").lines().flat_map(|line| line.split(',')).map(str::parse);
    let table = Tensor::<u8, shape![TRAIN + TEST, 65]>::from_vec(numbers.collect::<Result<_, _>>()?)?;
    let images = table.at(ix![.., ..-1]).cast::<f32>().into_reshape::<shape![TRAIN + TEST, 1, 8, 8]>() / 16.0;
    let labels = table.at(ix![.., -1]).cast::<usize>();
    let framed = images.pad_axes::<(shape![1, 1], shape![1, 1])>(Padding::Constant(0.0));

    let rng = &mut SmallRng::seed_from_u64(std::env::args().nth(1).map_or(Ok(0), |seed| seed.parse())?);
    let mut network =
        Network { first: Layer::new(rng), second: Layer::new(rng), third: Layer::new(rng), head: Layer::new(rng) };
    let mut optimizer = AdamW::default().weight_decay(0.1).build(&network)?;

    for epoch in 0..EPOCHS {
        optimizer.set_learning_rate(0.005 * (1.0 - epoch as f64 / EPOCHS as f64))?;
        let mut total = 0.0;
        for _ in 0..TRAIN / BATCH {
            let rows = Tensor::<usize, shape![BATCH]>::uniform(0, TRAIN, rng);
            // Shifts of a pixel keep the network from learning the training set by heart.
            let corner = [0, 0, rng.random_range(0..3), rng.random_range(0..3)];
            let shifted = framed.block::<shape![TRAIN, 1, 8, 8]>(corner)?.index_select::<0>(&rows)?;
            let tape = Tape::seeded(optimizer.steps());
            let loss = network.forward(tape.constant(shifted)).cross_entropy(labels.take(&rows)?)?;
            total += loss.item();
            let grads = loss.backward();
            optimizer.step(&mut network, &grads)?;
        }
        println!("epoch {:2}/{EPOCHS}  loss {:.4}", epoch + 1, total / (TRAIN / BATCH) as f32);
    }

    let tape = Tape::inference();
    let predictions = network.forward(tape.constant(images.narrow::<0, TRAIN, TEST>())).value().argmax::<-1>();
    println!("accuracy: {}/{TEST}", predictions.equal(labels.narrow::<0, TRAIN, TEST>()).cast::<usize>().sum_all());
    Ok(())
}
