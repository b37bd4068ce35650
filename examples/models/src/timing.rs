//! Our side of benchmark.py and benchmark_chat.py.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use crate::hub::Files;
use crate::layers::{Ids, Weights};
use crate::{gpt2, minilm, resnet, smollm};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Model {
    Minilm,
    Gpt2,
    Resnet,
}

/// For each line of input, runs a model for half a second and prints the least time. The inputs are those of peers.py.
pub fn serve(model: Model, folder: Option<&Path>) -> Result<()> {
    let weights = |repository| Files { repository, folder }.weights();
    match model {
        Model::Minilm => {
            let model = minilm::MiniLm::load(Weights::new(&weights(minilm::REPOSITORY)?))?;
            let (ids, mask) = (Ids::from_fn_with([1, 128], |[_, at]| 1000 + 37 * at as u32), Ids::ones_with([1, 128]));
            take_turns(|| Ok(model.forward(&ids, &mask)?.into_vec()))
        }
        Model::Gpt2 => {
            let model = gpt2::DistilGpt2::load(Weights::new(&weights(gpt2::REPOSITORY)?))?;
            let prompt = [464, 1266, 835, 284, 2193, 257, 649, 3303, 318];
            take_turns(|| model.greedy(&prompt).take(32).map(|step| Ok(step?.0 as f32)).collect())
        }
        Model::Resnet => {
            let model = resnet::ResNet18::load(Weights::new(&weights(resnet::REPOSITORY)?))?;
            let pixels = (0..3 * 224 * 224).map(|at| (at % 251) as f32 / 125.0 - 1.0);
            let image = resnet::Maps::from_vec(pixels.collect())?;
            take_turns(|| Ok(model.forward(&image).into_vec()))
        }
    }
}

fn take_turns(run: impl Fn() -> Result<Vec<f32>>) -> Result<()> {
    for line in std::io::stdin().lines() {
        line?;
        let (turn, mut least, mut result) = (Instant::now(), Duration::MAX, Vec::new());
        while turn.elapsed() < Duration::from_millis(500) {
            let start = Instant::now();
            result = run()?;
            least = least.min(start.elapsed());
        }
        println!("{}", json!({ "seconds": least.as_secs_f64(), "result": result }));
    }
    Ok(())
}

/// Prints the tokens a second of a prompt and of an answer. As in llama-bench, each starts from an empty cache, its
/// tokens are arbitrary, and the prompt has been read once before.
pub fn chat(weights: smollm::Kind, prompt: usize, answer: usize, folder: Option<&Path>) -> Result<()> {
    let mut model = smollm::load(&Files { repository: smollm::REPOSITORY, folder }.weights()?, weights)?;
    let mut rate = |count: usize, at_once: usize| -> Result<f64> {
        let ids = Vec::from_iter((0..count as u32).map(|at| 1000 + 5 * at));
        model.forget();
        let start = Instant::now();
        ids.chunks(at_once.max(1)).try_for_each(|ids| model.predict(ids).map(drop))?;
        Ok(count as f64 / start.elapsed().as_secs_f64())
    };
    rate(prompt, prompt)?;
    println!("{}", json!({ "prompt": rate(prompt, prompt)?, "answer": rate(answer, 1)? }));
    Ok(())
}
