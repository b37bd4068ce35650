//! From the user's text or image to a model's input, and from its output to the screen.

use std::io::{Write, stdout};
use std::path::Path;

use anyhow::{Context, Error, Result, ensure};
use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageReader, RgbImage};
use serde_json::{Value, json};
use shapebound::prelude::*;
use tokenizers::{Encoding, PaddingParams, TruncationParams};

use crate::hub::Files;
use crate::layers::{Ids, Weights};
use crate::{Options, gpt2, minilm, resnet};

/// Bounds the memory that attention takes.
const TEXTS_PER_BATCH: usize = 8;
const CLASSES: &str = include_str!("imagenet_classes.txt");

pub fn print_json(entries: impl IntoIterator<Item = Value>) -> Result<()> {
    Ok(writeln!(stdout(), "{}", Value::from_iter(entries))?)
}

pub fn embed(texts: &[String], options: &Options) -> Result<()> {
    struct Text;
    let files = Files { repository: minilm::REPOSITORY, folder: options.model_dir.as_deref() };
    let mut tokenizer = files.tokenizer()?;
    let cut = TruncationParams { max_length: 256, ..Default::default() };
    tokenizer.with_padding(Some(PaddingParams::default())).with_truncation(Some(cut)).map_err(Error::from_boxed)?;
    let model = minilm::MiniLm::load(Weights::new(&files.weights()?))?;

    let mut embeddings = Growing::<f32, shape![dyn Text, 384], 0>::new();
    for batch in texts.chunks(TEXTS_PER_BATCH) {
        let rows = tokenizer.encode_batch(batch.to_vec(), true).map_err(Error::from_boxed)?;
        let table = |field: fn(&Encoding) -> &[u32]| {
            Ids::from_fn_with([rows.len(), rows[0].len()], |[row, at]| field(&rows[row])[at])
        };
        embeddings.append(model.forward(&table(Encoding::get_ids), &table(Encoding::get_attention_mask))?);
    }
    let embeddings = embeddings.view();
    if options.json {
        let rows = texts.iter().zip(embeddings.axis_iter::<0>());
        return print_json(rows.map(|(text, row)| json!({ "text": text, "embedding": row.to_vec() })));
    }

    let mut similarity = embeddings.matmul(embeddings.t());
    writeln!(stdout(), "   {}", (1..=texts.len()).map(|number| format!("{number:6}")).collect::<String>())?;
    for ((number, text), row) in (1..).zip(texts).zip(similarity.axis_iter::<0>()) {
        writeln!(stdout(), "{number:3}{}  {text:?}", row.iter().map(|x| format!("{x:6.2}")).collect::<String>())?;
    }
    if texts.len() > 1 {
        (0..texts.len()).for_each(|own| similarity[[own, own]] = f32::NEG_INFINITY);
        for (own, &other) in similarity.argmax::<1>().iter().enumerate() {
            let (text, nearest, score) = (&texts[own], &texts[other], similarity[[own, other]]);
            writeln!(stdout(), "\n{text:?}\n  is nearest to {nearest:?} ({score:.2})")?;
        }
    }
    Ok(())
}

pub fn generate(prompt: &str, count: usize, options: &Options) -> Result<()> {
    ensure!(!prompt.is_empty(), "the prompt is empty; give some text to continue");
    let files = Files { repository: gpt2::REPOSITORY, folder: options.model_dir.as_deref() };
    let tokenizer = files.tokenizer()?;
    let ids = tokenizer.encode(prompt, false).map_err(Error::from_boxed)?.get_ids().to_vec();
    let (given, context) = (ids.len(), gpt2::CONTEXT);
    ensure!(
        (1..=context.saturating_sub(count)).contains(&given),
        "the prompt has {given} tokens and --tokens asks for {count} more, but the model's context holds {context}"
    );
    let model = gpt2::DistilGpt2::load(Weights::new(&files.weights()?))?;

    let show = |text: &str| if options.json { Ok(()) } else { write!(stdout(), "{text}").and(stdout().flush()) };
    show(prompt)?;
    let (mut tokens, mut text, mut shown, mut margin) = (Vec::new(), String::new(), 0, f32::INFINITY);
    for step in model.greedy(&ids).take(count) {
        let (token, logits) = step?;
        let (best, _) = logits.topk::<0, 2>();
        margin = margin.min(best[[0]] - best[[1]]);
        tokens.push(token);
        text = tokenizer.decode(&tokens, false).map_err(Error::from_boxed)?;
        // A character can span tokens, so an unfinished one waits.
        let finished = text.trim_end_matches(char::REPLACEMENT_CHARACTER);
        show(&finished[shown..])?;
        shown = finished.len();
    }
    if options.json {
        return print_json([json!({ "prompt": prompt, "tokens": tokens, "text": text, "least_margin": margin })]);
    }
    Ok(writeln!(stdout(), "{}", &text[shown..])?)
}

pub fn classify(path: &Path, options: &Options) -> Result<()> {
    let image = read_image(path).with_context(|| format!("cannot read the image {}", path.display()))?;
    let pixels = Tensor::<u8, shape![224, 224, 3]>::from_vec(image.into_raw())?.cast::<f32>();
    let pixels = (pixels / 255.0 - tensor![0.485, 0.456, 0.406]) / tensor![0.229, 0.224, 0.225];
    let files = Files { repository: resnet::REPOSITORY, folder: options.model_dir.as_deref() };
    let model = resnet::ResNet18::load(Weights::new(&files.weights()?))?;

    let logits = model.forward(&pixels.permute::<2, 0, 1>().reshape_as());
    let (best, classes) = logits.topk::<1, 5>();
    if options.json {
        let image = path.to_string_lossy();
        return print_json([json!({ "image": image, "classes": classes.to_vec(), "logits": best.to_vec() })]);
    }
    let (chances, names) = (logits.softmax::<1>(), Vec::from_iter(CLASSES.lines()));
    for &class in classes.iter() {
        writeln!(stdout(), "{:5.1}%  {}", 100.0 * chances[[0, class]], names[class])?;
    }
    Ok(())
}

/// Any size but 224 by 224 is cut to the middle 95% of its shorter side and resized, as in the model's evaluation.
fn read_image(path: &Path) -> Result<RgbImage> {
    let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let (width, height) = (image.width(), image.height());
    if (width, height) != (224, 224) {
        let side = width.min(height) - width.min(height) / 20;
        let middle = image.crop_imm((width - side) / 2, (height - side) / 2, side, side);
        image = middle.resize_exact(224, 224, FilterType::CatmullRom);
    }
    Ok(image.into_rgb8())
}
