//! Pretrained models whose shapes the compiler checks.

#![forbid(unsafe_code)]

mod chat;
mod commands;
mod gpt2;
mod hub;
mod layers;
mod minilm;
mod resnet;
mod smollm;
mod spelling;
mod timing;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

/// Runs pretrained models on shapebound. Weights are downloaded from Hugging Face on first use.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
struct Options {
    /// Print only a JSON array of results
    #[arg(long, global = true)]
    json: bool,
    /// A folder with model.safetensors and, for the text models, tokenizer.json; nothing is downloaded
    #[arg(long, global = true, value_name = "FOLDER")]
    model_dir: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Answer a prompt or hold a conversation, with SmolLM2-135M-Instruct
    Chat(chat::Settings),
    /// Measure how well SmolLM2-135M-Instruct predicts a text file; lower is better
    Perplexity {
        /// How the weights are kept in memory
        #[arg(long, default_value = "bf16", value_name = "KIND")]
        weights: smollm::Kind,
        file: PathBuf,
    },
    /// Compare texts by meaning, with all-MiniLM-L6-v2
    Embed {
        #[arg(required = true, value_name = "TEXT")]
        texts: Vec<String>,
    },
    /// Continue a text greedily, with distilgpt2
    Generate {
        /// How many tokens to add
        #[arg(long, default_value_t = 32, value_name = "N")]
        tokens: usize,
        prompt: String,
    },
    /// Name what a PNG or JPEG image shows, with ResNet-18
    Classify { image: PathBuf },
    #[command(hide = true)]
    Time { model: timing::Model },
    #[command(hide = true)]
    TimeChat { weights: smollm::Kind, prompt: usize, answer: usize },
}

fn main() -> ExitCode {
    let Arguments { command, options } = Arguments::parse();
    let outcome = match command {
        Command::Chat(settings) => chat::chat(&settings, &options),
        Command::Perplexity { weights, file } => chat::perplexity(&file, weights, &options),
        Command::Embed { texts } => commands::embed(&texts, &options),
        Command::Generate { tokens, prompt } => commands::generate(&prompt, tokens, &options),
        Command::Classify { image } => commands::classify(&image, &options),
        Command::Time { model } => timing::serve(model, options.model_dir.as_deref()),
        Command::TimeChat { weights, prompt, answer } => {
            timing::chat(weights, prompt, answer, options.model_dir.as_deref())
        }
    };
    match outcome {
        // A closed pipe only means that the reader, such as `head`, has seen enough.
        Err(error) if error.downcast_ref().map(io::Error::kind) != Some(io::ErrorKind::BrokenPipe) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
