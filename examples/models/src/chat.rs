//! Talking with SmolLM2, and measuring how well it predicts a text.

use std::fs;
use std::io::{IsTerminal, Write, stdin, stdout};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Error, Result, ensure};
use clap::Args;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde_json::{Value, json};
use shapebound::Replacement;
use shapebound::prelude::*;
use tokenizers::Tokenizer;

use crate::Options;
use crate::commands::print_json;
use crate::hub::Files;
use crate::smollm::{self, CONTEXT, Kind, Model, PIECE, VOCAB};
use crate::spelling::Spelling;

/// How the model's chat template opens a conversation that has no system message.
const OPENING: &str = "<|im_start|>system\nYou are a helpful AI assistant named SmolLM, trained by Hugging Face";
/// The id of `<|im_end|>`.
const END: u32 = 2;
/// In bytes.
const LONGEST_TOKEN: usize = 81;

#[derive(Args)]
pub struct Settings {
    /// The most tokens in an answer
    #[arg(long, default_value_t = 512, value_name = "N")]
    tokens: usize,
    /// How the weights are kept in memory
    #[arg(long, default_value = "bf16", value_name = "KIND")]
    weights: Kind,
    /// Sample at this temperature; 0 takes the likeliest token
    #[arg(long, default_value_t = 0.0, value_name = "T", allow_negative_numbers = true)]
    temperature: f32,
    /// Makes sampling repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// With none, each line of standard input is a turn of one conversation
    prompt: Option<String>,
}

enum Input {
    Prompt(Vec<u32>),
    Lines(Box<Tokenizer>),
}

pub fn chat(settings: &Settings, options: &Options) -> Result<()> {
    let temperature = settings.temperature;
    ensure!((0.0..f32::INFINITY).contains(&temperature), "--temperature must be finite and 0 or more: {temperature}");
    let files = Files { repository: smollm::REPOSITORY, folder: options.model_dir.as_deref() };
    let tokenizer = files.byte_pair_tokenizer()?;
    let spelling = Spelling::new(&tokenizer, VOCAB);
    // A lone prompt is checked before the weights load, and then needs no tokenizer, whose memory they can use.
    let input = match &settings.prompt {
        Some(prompt) => {
            let ids = turn(&tokenizer, prompt, 0)?;
            drop(tokenizer);
            Input::Prompt(ids)
        }
        None => Input::Lines(Box::new(tokenizer)),
    };
    let mut conversation = Conversation {
        model: smollm::load(&files.weights()?, settings.weights)?,
        spelling,
        settings,
        streams: !options.json,
        random: settings.seed.map_or_else(rand::make_rng, Xoshiro256PlusPlus::seed_from_u64),
        unread: Vec::new(),
        answers: Vec::new(),
    };
    let outcome = match input {
        Input::Prompt(ids) => conversation.answer(&ids),
        Input::Lines(tokenizer) => conversation.follow_input(&tokenizer),
    };
    // What was answered before an error is not lost.
    if options.json && (outcome.is_ok() || !conversation.answers.is_empty()) {
        print_json(conversation.answers)?;
    }
    outcome
}

/// The tokens that close the last message, give the user's, and open the answer. `past` tokens come before them.
fn turn(tokenizer: &Tokenizer, message: &str, past: usize) -> Result<Vec<u32>> {
    let opening = if past == 0 { OPENING } else { "" };
    let text = format!("{opening}<|im_end|>\n<|im_start|>user\n{message}<|im_end|>\n<|im_start|>assistant\n");
    encode(tokenizer, &text, past, if past == 0 { "the prompt" } else { "the conversation" })
}

fn encode(tokenizer: &Tokenizer, text: &str, past: usize, what: &str) -> Result<Vec<u32>> {
    let too_long = |size| format!("{what} is too long: it has {size}, but the model's context holds {CONTEXT} tokens");
    ensure!(text.len() <= CONTEXT * LONGEST_TOKEN, too_long(format!("over {} bytes", CONTEXT * LONGEST_TOKEN)));
    let ids = tokenizer.encode_fast(text, false).map_err(Error::from_boxed)?.get_ids().to_vec();
    ensure!(past + ids.len() <= CONTEXT, too_long(format!("{} tokens", past + ids.len())));
    Ok(ids)
}

struct Conversation<'a> {
    model: Box<dyn Model>,
    spelling: Spelling,
    settings: &'a Settings,
    streams: bool,
    random: Xoshiro256PlusPlus,
    /// The tokens that follow those in the model's cache.
    unread: Vec<u32>,
    answers: Vec<Value>,
}

impl Conversation<'_> {
    fn follow_input(&mut self, tokenizer: &Tokenizer) -> Result<()> {
        let say = |text| stdin().is_terminal().then(|| eprint!("{text}"));
        say("Type a message, or Ctrl-D to leave.\n> ");
        for line in stdin().lines() {
            let line = line.context("cannot read standard input")?;
            if !line.trim().is_empty() {
                self.answer(&turn(tokenizer, &line, self.model.seen() + self.unread.len())?)?;
            }
            say("> ");
        }
        say("\n");
        Ok(())
    }

    fn answer(&mut self, turn: &[u32]) -> Result<()> {
        let show = |text: &str| if self.streams { write!(stdout(), "{text}").and(stdout().flush()) } else { Ok(()) };
        let (mut tokens, mut shown, mut seconds) = (Vec::new(), 0, Vec::new());
        self.unread.extend(turn);
        let full = loop {
            let wants_more = tokens.len() < self.settings.tokens;
            if !wants_more || self.model.seen() + self.unread.len() > CONTEXT {
                break wants_more;
            }
            let start = Instant::now();
            let logits = self.model.predict(&std::mem::take(&mut self.unread))?;
            let token = choose(logits, self.settings.temperature, &mut self.random)?;
            seconds.push(start.elapsed().as_secs_f64());
            if token == END {
                break false;
            }
            tokens.push(token);
            self.unread.push(token);
            // A character can span tokens, so an unfinished one waits.
            let piece = self.spelling.decode(&tokens[shown..])?;
            if !piece.ends_with(char::REPLACEMENT_CHARACTER) {
                show(&piece)?;
                shown = tokens.len();
            }
        };
        show(&(self.spelling.decode(&tokens[shown..])? + "\n"))?;

        // The first step also reads the prompt, so it counts only if there is no other.
        let steps = &seconds[usize::from(seconds.len() > 1)..];
        let rate = if steps.is_empty() { 0.0 } else { steps.len() as f64 / steps.iter().sum::<f64>() };
        let text = self.spelling.decode(&tokens)?;
        self.answers.push(json!({ "tokens": tokens, "text": text, "tokens_per_second": rate }));
        ensure!(!full, "the answer was cut short: the model's context holds {CONTEXT} tokens, and is full");
        Ok(())
    }
}

fn choose<const N: usize>(
    logits: Tensor<f32, shape![N]>,
    temperature: f32,
    random: &mut Xoshiro256PlusPlus,
) -> Result<u32> {
    if temperature == 0.0 {
        return Ok(logits.argmax_all() as u32);
    }
    let best = logits.max_all();
    Ok(((logits - best) / temperature).exp().multinomial::<1>(Replacement::With, random)?[[0]] as u32)
}

pub fn perplexity(path: &Path, weights: Kind, options: &Options) -> Result<()> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let files = Files { repository: smollm::REPOSITORY, folder: options.model_dir.as_deref() };
    let ids = encode(&files.byte_pair_tokenizer()?, &text, 0, "the text")?;
    ensure!(ids.len() > 1, "the text needs at least two tokens");
    let mut model = smollm::load(&files.weights()?, weights)?;

    let (given, following) = (&ids[..ids.len() - 1], &ids[1..]);
    let mut surprise = 0.0;
    for (given, following) in given.chunks(PIECE).zip(following.chunks(PIECE)) {
        let x = model.read(given)?;
        let chances = model.logits(x.view()).log_softmax::<1>();
        surprise -= following.iter().enumerate().map(|(at, &id)| f64::from(chances[[at, id as usize]])).sum::<f64>();
    }
    let (tokens, perplexity) = (ids.len(), (surprise / following.len() as f64).exp());
    if options.json {
        return print_json([json!({ "file": path.to_string_lossy(), "tokens": tokens, "perplexity": perplexity })]);
    }
    Ok(writeln!(stdout(), "{perplexity:.3} over {tokens} tokens")?)
}
