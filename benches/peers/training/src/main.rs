//! The Rust half of ../compare.py, which starts it with a network's name, a batch size and the network's sizes.
//!
//! It prints `idle` and waits for a line. It then prints the losses of its first steps. After that it answers `train`
//! with one turn's microseconds for a step, and any other line with those for inference through a tape and without one.

mod models;
#[allow(dead_code)]
#[path = "../../src/timing.rs"]
mod timing;

use std::io::stdin;
use std::time::{Duration, Instant};

use models::{Cnn, Mlp, Network, Transformer};
use shapebound::autodiff::{Adam, AdamW, Optimizer, Sgd, Tape};
use shapebound::{Result, prelude::*};
use timing::Timed;

const BATCHES: usize = 4;
const CHECKED_STEPS: usize = 20;
const TURN: Duration = Duration::from_millis(60);

/// Numbers of 24 bits, which depend only on their position and the name. models.py has the same formula.
fn bits(name: &str) -> impl Iterator<Item = u32> {
    let seed = name.bytes().fold(0u32, |seed, byte| seed.wrapping_mul(0x0100_0193).wrapping_add(byte.into()));
    (0u32..).map(move |position| {
        let mixed = (position.wrapping_mul(0x9E37_79B1) ^ seed).wrapping_mul(0xC2B2_AE35);
        let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x85EB_CA6B);
        (mixed ^ (mixed >> 13)) >> 8
    })
}

fn noise(name: &str) -> impl Iterator<Item = f32> {
    bits(name).map(|bits| bits as f32 / (1 << 23) as f32 - 1.0)
}

fn below(end: usize, name: &str) -> impl Iterator<Item = u32> {
    bits(name).map(move |bits| bits % end as u32)
}

fn filled<T>(dims: &[usize], mut values: impl Iterator<Item = T>) -> Result<DynTensor<T>> {
    DynTensor::from_fn(dims, |_| values.next().expect("endless values"))
}

fn serve<N: Network>(
    mut network: N,
    optimizer: impl Fn(&N) -> Result<Optimizer<f32>>,
    input: impl Fn(&str) -> Result<N::Input>,
    labels: impl Fn(&str) -> Result<DynTensor<u32>>,
) -> Result<()> {
    for (name, mut parameter) in network.parameters_mut() {
        let (inputs, is_gain) =
            (parameter.len() / parameter.dims()[0], parameter.rank() == 1 && name.ends_with("weight"));
        let scale = if parameter.rank() == 1 { 0.1 } else { (inputs as f32).sqrt().recip() };
        parameter.iter_mut().zip(noise(&name)).for_each(|(value, noise)| *value = noise * scale + f32::from(is_gain));
    }
    let batch = |number| Ok((input(&format!("{number} input"))?, labels(&format!("{number} labels"))?));
    let batches = (0..BATCHES).map(batch).collect::<Result<Vec<_>>>()?;

    let mut optimizer = optimizer(&network)?;
    let mut step = |network: &mut N| -> Result<f32> {
        let (tape, (input, labels)) = (Tape::new(), &batches[optimizer.steps() as usize % BATCHES]);
        let loss = network.forward(&tape, input)?.cross_entropy(labels)?;
        let (value, grads) = (loss.item()?, loss.backward()?);
        optimizer.step(network, &grads).map(|()| value)
    };
    println!("{:?}", (0..CHECKED_STEPS).map(|_| step(&mut network)).collect::<Result<Vec<_>>>()?);

    for line in stdin().lines().map_while(std::io::Result::ok) {
        if line == "train" {
            step(&mut network)?;
            let (start, mut steps) = (Instant::now(), 0);
            while start.elapsed() < TURN {
                step(&mut network)?;
                steps += 1;
            }
            println!("{}", start.elapsed().as_secs_f64() * 1e6 / f64::from(steps));
        } else {
            let input = &batches[0].0;
            assert!(network.forward(&Tape::inference(), input)?.value() == network.plain(input)?);
            let mut taped = Timed::new(|| network.forward(&Tape::inference(), input).map(|y| y.value().len()));
            let mut plain = Timed::new(|| network.plain(input));
            timing::interleave(&mut [&mut taped, &mut plain]);
            println!("[{}, {}]", taped.micros(), plain.micros());
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let sizes: Vec<usize> = arguments.iter().skip(1).map(|size| size.parse().expect("a size")).collect();
    println!("idle");
    stdin().lines().next();
    match (arguments.first().map(String::as_str), &sizes[..]) {
        (Some("mlp"), &[batch, inputs, first, second, classes]) => serve(
            Mlp::new([inputs, first, second, classes])?,
            |network| Adam::default().build(network),
            |name| filled(&[batch, inputs], noise(name)),
            |name| filled(&[batch], below(classes, name)),
        ),
        (Some("cnn"), &[batch, channels, side, first, second, classes]) => serve(
            Cnn::new([channels, side, first, second, classes])?,
            |network| Sgd::new(0.01).momentum(0.9).build(network),
            |name| filled(&[batch, channels, side, side], noise(name)),
            |name| filled(&[batch], below(classes, name)),
        ),
        (Some("transformer"), &[batch, length, width, heads, words]) => serve(
            Transformer::new([length, width, heads, words])?,
            |network| AdamW::default().build(network),
            |name| filled(&[batch, length], below(words, name)),
            |name| filled(&[batch, length], below(words, name)),
        ),
        _ => panic!("run compare.py, which gives the arguments"),
    }
}
